#include "lane_sums.h"

#include <math.h>

/* For each quantity its slots, spare balls passed over, counts and constant; then the spare. */
enum { ARRAYS = QUANTITIES * (3 * (2 * SLOTS + 2) + PLANES_PER_QUANTITY + 1) + 3 };

static size_t array_length(size_t lanes) { return padded(lanes) + LANE_PADDING; }

size_t efp_lane_sums_bytes(size_t lanes) { return ARRAYS * array_length(lanes) * sizeof(double); }

void efp_lane_sums_reset(efp_lane_sums *sums, size_t lanes) {
    sums->unused = sums->arena;
    sums->lanes = lanes;
    EACH_BIT(q, sums->quantities) memset(&sums->of[q], 0, sizeof sums->of[q]);
}

static double *take(efp_lane_sums *sums, size_t arrays) {
    double *first = sums->unused;
    sums->unused += arrays * array_length(sums->lanes);
    return first;
}

static double *take_zeros(efp_lane_sums *sums, size_t arrays) {
    return memset(take(sums, arrays), 0, arrays * array_length(sums->lanes) * sizeof(double));
}

double *efp_lane_sums_counts(efp_lane_sums *sums, int quantity, int kind) {
    double **counts = &sums->of[quantity].counts[kind];
    if (!*counts) *counts = take_zeros(sums, 1);
    return *counts;
}

static efp_balls balls_at(const efp_lane_sums *sums, double *first) {
    size_t length = array_length(sums->lanes);
    return (efp_balls){first, first + length, first + 2 * length};
}

efp_balls efp_lane_sums_spare(const efp_lane_sums *sums) { return balls_at(sums, sums->unused); }

efp_balls efp_lane_sums_slot(efp_lane_sums *sums, int quantity, int slot) {
    efp_balls *sum = &sums->of[quantity].slots[slot];
    if (!sum->high) *sum = balls_at(sums, take_zeros(sums, 3));
    sums->of[quantity].parts[slot] = 3;
    return *sum;
}

static void absorb(efp_lane_sums *sums, int quantity, int slot, efp_balls term, int sign) {
    sums->kernel->reduce->absorb(efp_lane_sums_slot(sums, quantity, slot), term, sums->lanes, sign);
}

void efp_lane_sums_add_spare(efp_lane_sums *sums, int quantity, int slot, int parts, int sign,
                             unsigned raised) {
    /* Taken, so that no new array overwrites them. They are given back if none follows. */
    efp_balls spare = balls_at(sums, take(sums, 3));
    const double *end = sums->unused;
    if (raised & MET_NAN) {
        for (int kind = NANS; kind <= (raised & FPU_INVALID ? NEGATIVE_INFINITIES : NANS); kind++)
            efp_lane_sums_counts(sums, quantity, kind);
        sums->kernel->reduce->take_poison(spare, sums->lanes, sign, sums->of[quantity].counts);
    }
    if (!sums->of[quantity].slots[slot].high && sign > 0) {
        sums->of[quantity].slots[slot] = spare;
        sums->of[quantity].parts[slot] = parts;
        return;
    }
    absorb(sums, quantity, slot, spare, sign);
    if (sums->unused == end) sums->unused = spare.high;
}

static void add_lanes(double *restrict sums, const double *restrict terms, size_t n) {
    for (size_t lane = 0; lane < n; lane++) sums[lane] += terms[lane];
}

void efp_lane_sums_add_kept(efp_lane_sums *sums, int quantity, const double *counts) {
    double **kept = &sums->of[quantity].kept;
    if (*kept) {
        add_lanes(*kept, counts, sums->lanes);
    } else {
        *kept = memcpy(take(sums, 1), counts, padded(sums->lanes) * sizeof(double));
    }
}

void efp_lane_sums_merge(efp_lane_sums *sums, const efp_lane_sums *other) {
    EACH_BIT(q, sums->quantities) {
        sums->of[q].constant += other->of[q].constant;
        if (other->of[q].kept) efp_lane_sums_add_kept(sums, q, other->of[q].kept);
        for (int slot = 0; slot < SLOTS; slot++) {
            if (other->of[q].slots[slot].high) absorb(sums, q, slot, other->of[q].slots[slot], 1);
        }
        for (int kind = 0; kind < PLANES_PER_QUANTITY; kind++) {
            const double *counts = other->of[q].counts[kind];
            if (counts) add_lanes(efp_lane_sums_counts(sums, q, kind), counts, sums->lanes);
        }
    }
}

double efp_lane_sums_count(const efp_lane_sums *sums, int quantity, size_t lane) {
    const double *kept = sums->of[quantity].kept;
    return sums->of[quantity].constant + (kept ? kept[lane] : 0);
}

/* Returns false if the lane is not exact. A sum that overflowed has a bound that is NaN. */
static bool read_exact(const efp_lane_sums *sums, size_t lane, efp_exact *exact) {
    efp_exact_clear(exact);
    EACH_BIT(q, sums->quantities) {
        const double *poison = exact->poison[q];
        for (int kind = 0; kind < PLANES_PER_QUANTITY; kind++) {
            if (sums->of[q].counts[kind]) exact->poison[q][kind] = sums->of[q].counts[kind][lane];
        }
        if (poison[NANS] + poison[POSITIVE_INFINITIES] + poison[NEGATIVE_INFINITIES] > 0)
            continue; /* no rounding looks further */
        if (poison[FINITE] != 0) return false;
        for (int slot = 0; slot < SLOTS; slot++) {
            efp_balls sum = sums->of[q].slots[slot];
            if (!sum.high) continue;
            if (sums->of[q].parts[slot] > 2 && sum.bound[lane] != 0) return false;
            efp_number_add_double(&exact->finite[q], sum.high[lane]);
            efp_number_add_double(&exact->finite[q], sum.low[lane]);
        }
        efp_number_add_double(&exact->finite[q], efp_lane_sums_count(sums, q, lane));
    }
    return true;
}

/* Moves the constant into the lanes' own counts, and returns those. */
static const double *count_lanes(efp_lane_sums *sums, int quantity) {
    double constant = sums->of[quantity].constant;
    double **kept = &sums->of[quantity].kept;
    if (constant == 0) return *kept;
    if (!*kept) *kept = take_zeros(sums, 1);
    double *lanes = *kept;
    for (size_t lane = 0, n = padded(sums->lanes); lane < n; lane++) lanes[lane] += constant;
    sums->of[quantity].constant = 0;
    return lanes;
}

/* A quick look that spares most lanes read_exact. */
static bool has_bound(const efp_summary summaries[QUANTITIES], size_t lane) {
    for (int q = 0; q < QUANTITIES; q++) {
        for (int number = 0; number < summaries[q].count[BOUND]; number++) {
            if (summaries[q].parts[BOUND][number].lanes[lane] != 0) return true;
        }
    }
    return false;
}

efp_status efp_lane_sums_round(efp_lane_sums *sums, efp_rounder *rounder,
                               const efp_formula *formula, efp_lanes lanes, efp_target target,
                               size_t *length) {
    efp_summary *summaries = rounder->summaries;
    uint32_t *left = rounder->unproved;
    for (int q = 0; q < QUANTITIES; q++) efp_summary_clear(&summaries[q]);
    EACH_BIT(q, sums->quantities) {
        efp_summary *summary = &summaries[q];
        double *const *counts = sums->of[q].counts;
        efp_summary_add(summary, VALUE, count_lanes(sums, q), 1);
        for (int slot = 0; slot < SLOTS; slot++) {
            efp_summary_add(summary, VALUE, sums->of[q].slots[slot].high, 1);
            if (sums->of[q].parts[slot] > 1)
                efp_summary_add(summary, VALUE, sums->of[q].slots[slot].low, 1);
            if (sums->of[q].parts[slot] > 2)
                efp_summary_add(summary, BOUND, sums->of[q].slots[slot].bound, 1);
        }
        efp_summary_add(summary, BOUND, counts[FINITE], 1);
        for (int kind = NANS; kind < PLANES_PER_QUANTITY; kind++)
            efp_summary_add(summary, efp_count_role(kind), counts[kind], 1);
    }
    size_t unproved = sums->kernel->ball->finish(formula, summaries, lanes, target, left);
    efp_status status = EFP_OK;
    *length = 0;
    for (size_t i = 0; i < unproved && !status; i++) {
        if (!has_bound(summaries, left[i]) && read_exact(sums, left[i], &rounder->exact)) {
            status = efp_exact_round(&rounder->exact, formula, target, efp_lane(lanes, left[i]));
        } else {
            left[(*length)++] = left[i];
        }
    }
    return status;
}

size_t efp_lane_sums_drop_inexact(efp_lane_sums *sums, uint32_t *left) {
    double *doubt = NULL;
    EACH_BIT(q, sums->quantities) {
        for (int slot = 0; slot <= SLOTS; slot++) {
            if (slot < SLOTS ? sums->of[q].parts[slot] < 3 : !sums->of[q].counts[FINITE]) continue;
            if (!doubt)
                doubt = memset(efp_lane_sums_spare(sums).high, 0, sums->lanes * sizeof(double));
            add_lanes(doubt,
                      slot < SLOTS ? sums->of[q].slots[slot].bound : sums->of[q].counts[FINITE],
                      sums->lanes);
        }
    }
    size_t length = 0;
    if (!doubt || !efp_any_exceeds(doubt, sums->lanes, 0)) return 0;
    for (size_t lane = 0; lane < sums->lanes; lane++) {
        if (doubt[lane] == 0) continue;
        left[length++] = (uint32_t)lane;
        EACH_BIT(q, sums->quantities) {
            for (int slot = 0; slot < SLOTS; slot++) {
                efp_balls sum = sums->of[q].slots[slot];
                if (sum.high) sum.high[lane] = sum.low[lane] = 0;
            }
        }
    }
    return length;
}

bool efp_lane_sums_deposit(efp_lane_sums *sums, int plane, efp_rows *rows) {
    int q = plane / PLANES_PER_QUANTITY;
    const double *parts[2 * SLOTS + 1] = {plane % PLANES_PER_QUANTITY == FINITE
                                              ? count_lanes(sums, q)
                                              : sums->of[q].counts[plane % PLANES_PER_QUANTITY]};
    for (int slot = 0; plane % PLANES_PER_QUANTITY == FINITE && slot < SLOTS; slot++) {
        parts[2 * slot + 1] = sums->of[q].slots[slot].high;
        if (sums->of[q].parts[slot] > 1) parts[2 * slot + 2] = sums->of[q].slots[slot].low;
    }
    bool used = false;
    for (size_t part = 0; part < sizeof parts / sizeof *parts; part++) {
        if (parts[part])
            used |= sums->kernel->digits->deposit(rows, parts[part], sums->lanes, 1,
                                                  efp_lane_sums_spare(sums).high);
    }
    return used;
}
