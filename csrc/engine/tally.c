#include "tally.h"

#include <math.h>

/* For each quantity its slots, spare balls passed over, counts and constant; then the spare. */
enum { ARRAYS = QUANTITIES * (3 * (2 * SLOTS + 1) + PLANES_PER_QUANTITY + 1) + 3 };

static size_t array_length(size_t lanes) { return padded(lanes) + LANE_PADDING; }

size_t efp_tally_bytes(size_t lanes) { return ARRAYS * array_length(lanes) * sizeof(double); }

void efp_tally_reset(efp_tally *tally, size_t lanes) {
    tally->unused = tally->arena;
    tally->lanes = lanes;
    memset(tally->sums, 0, sizeof tally->sums);
}

static double *take(efp_tally *tally, size_t arrays) {
    double *first = tally->unused;
    tally->unused += arrays * array_length(tally->lanes);
    return first;
}

static double *take_zeros(efp_tally *tally, size_t arrays) {
    return memset(take(tally, arrays), 0, arrays * array_length(tally->lanes) * sizeof(double));
}

double *efp_tally_counts(efp_tally *tally, int quantity, int class) {
    double **counts = &tally->sums[quantity].counts[class];
    if (!*counts) *counts = take_zeros(tally, 1);
    return *counts;
}

static efp_balls balls_at(const efp_tally *tally, double *first) {
    size_t length = array_length(tally->lanes);
    return (efp_balls){first, first + length, first + 2 * length};
}

efp_balls efp_tally_spare(const efp_tally *tally) { return balls_at(tally, tally->unused); }

static void absorb(efp_tally *tally, int quantity, int slot, efp_balls term, int sign,
                   bool met_nan) {
    efp_balls *sum = &tally->sums[quantity].slots[slot];
    if (!sum->high) *sum = balls_at(tally, take_zeros(tally, 3));
    tally->sums[quantity].parts[slot] = 3;
    tally->kernel->absorb(*sum, term, tally->lanes, sign,
                          met_nan ? efp_tally_counts(tally, quantity, NANS) : NULL);
}

void efp_tally_add_spare(efp_tally *tally, int quantity, int slot, int parts, int sign,
                         bool met_nan) {
    efp_balls spare = efp_tally_spare(tally);
    efp_balls *sum = &tally->sums[quantity].slots[slot];
    if (!sum->high && sign > 0 && !met_nan) {
        *sum = balls_at(tally, take(tally, 3));
        tally->sums[quantity].parts[slot] = parts;
        return;
    }
    /* Arrays that are taken now would overwrite the spare ones, so these are passed over. */
    if (!sum->high || (met_nan && !tally->sums[quantity].counts[NANS])) take(tally, 3);
    absorb(tally, quantity, slot, spare, sign, met_nan);
}

static void add_lanes(double *restrict sums, const double *restrict terms, size_t n) {
    for (size_t lane = 0; lane < n; lane++) sums[lane] += terms[lane];
}

void efp_tally_add_kept(efp_tally *tally, int quantity, const double *counts) {
    double **kept = &tally->sums[quantity].kept;
    if (*kept) {
        add_lanes(*kept, counts, tally->lanes);
    } else {
        *kept = memcpy(take(tally, 1), counts, padded(tally->lanes) * sizeof(double));
    }
}

void efp_tally_merge(efp_tally *tally, const efp_tally *other) {
    for (int q = 0; q < QUANTITIES; q++) {
        tally->sums[q].constant += other->sums[q].constant;
        if (other->sums[q].kept) efp_tally_add_kept(tally, q, other->sums[q].kept);
        for (int slot = 0; slot < SLOTS; slot++) {
            if (other->sums[q].slots[slot].high)
                absorb(tally, q, slot, other->sums[q].slots[slot], 1, false);
        }
        for (int class = 0; class < PLANES_PER_QUANTITY; class++) {
            const double *counts = other->sums[q].counts[class];
            if (counts) add_lanes(efp_tally_counts(tally, q, class), counts, tally->lanes);
        }
    }
}

double efp_tally_count(const efp_tally *tally, int quantity, size_t lane) {
    const double *kept = tally->sums[quantity].kept;
    return tally->sums[quantity].constant + (kept ? kept[lane] : 0);
}

/* Returns false if the lane is not exact. A sum that overflowed has a bound that is NaN. */
static bool read_exact(const efp_tally *tally, size_t lane, efp_exact *exact) {
    efp_exact_clear(exact);
    for (int q = 0; q < QUANTITIES; q++) {
        const double *poison = exact->poison[q];
        for (int class = 0; class < PLANES_PER_QUANTITY; class++) {
            if (tally->sums[q].counts[class])
                exact->poison[q][class] = tally->sums[q].counts[class][lane];
        }
        if (poison[NANS] + poison[POSITIVE_INFINITIES] + poison[NEGATIVE_INFINITIES] > 0)
            continue; /* no rounding looks further */
        if (poison[FINITE] != 0) return false;
        for (int slot = 0; slot < SLOTS; slot++) {
            efp_balls sum = tally->sums[q].slots[slot];
            if (!sum.high) continue;
            if (tally->sums[q].parts[slot] > 2 && sum.bound[lane] != 0) return false;
            efp_number_add_double(&exact->finite[q], sum.high[lane]);
            efp_number_add_double(&exact->finite[q], sum.low[lane]);
        }
        efp_number_add_double(&exact->finite[q], efp_tally_count(tally, q, lane));
    }
    return true;
}

/* Moves the constant into the lanes' own counts, and returns those. */
static const double *count_lanes(efp_tally *tally, int quantity) {
    double constant = tally->sums[quantity].constant;
    double **kept = &tally->sums[quantity].kept;
    if (constant == 0) return *kept;
    if (!*kept) *kept = take_zeros(tally, 1);
    double *lanes = *kept;
    for (size_t lane = 0, n = padded(tally->lanes); lane < n; lane++) lanes[lane] += constant;
    tally->sums[quantity].constant = 0;
    return lanes;
}

efp_status efp_tally_round(efp_tally *tally, efp_rounder *rounder, const efp_formula *formula,
                           efp_lanes lanes, efp_target target, size_t *length) {
    efp_summary *summaries = rounder->summaries;
    uint32_t *left = rounder->unproved;
    for (int q = 0; q < QUANTITIES; q++) {
        efp_summary *summary = &summaries[q];
        double *const *counts = tally->sums[q].counts;
        efp_summary_clear(summary);
        efp_summary_add(summary, VALUE, count_lanes(tally, q), 1);
        for (int slot = 0; slot < SLOTS; slot++) {
            efp_summary_add(summary, VALUE, tally->sums[q].slots[slot].high, 1);
            if (tally->sums[q].parts[slot] > 1)
                efp_summary_add(summary, VALUE, tally->sums[q].slots[slot].low, 1);
            if (tally->sums[q].parts[slot] > 2)
                efp_summary_add(summary, BOUND, tally->sums[q].slots[slot].bound, 1);
        }
        efp_summary_add(summary, BOUND, counts[FINITE], 1);
        efp_summary_add(summary, NAN_COUNT, counts[NANS], 1);
        efp_summary_add(summary, BOUND, counts[POSITIVE_INFINITIES], DBL_MAX);
        efp_summary_add(summary, BOUND, counts[NEGATIVE_INFINITIES], DBL_MAX);
    }
    size_t unproved = tally->kernel->finish(formula, summaries, lanes, target, left);
    efp_status status = EFP_OK;
    *length = 0;
    for (size_t i = 0; i < unproved && !status; i++) {
        if (read_exact(tally, left[i], &rounder->exact)) {
            status = efp_exact_round(&rounder->exact, formula, target, efp_lane(lanes, left[i]));
        } else {
            left[(*length)++] = left[i];
        }
    }
    return status;
}

size_t efp_tally_drop_inexact(efp_tally *tally, uint32_t *left) {
    double *doubt = memset(efp_tally_spare(tally).high, 0, tally->lanes * sizeof(double));
    for (int q = 0; q < QUANTITIES; q++) {
        for (int slot = 0; slot <= SLOTS; slot++) {
            const double *bound =
                slot < SLOTS ? tally->sums[q].slots[slot].bound : tally->sums[q].counts[FINITE];
            for (size_t lane = 0; bound && lane < tally->lanes; lane++) doubt[lane] += bound[lane];
        }
    }
    size_t length = 0;
    for (size_t lane = 0; lane < tally->lanes; lane++) {
        if (doubt[lane] == 0) continue;
        left[length++] = (uint32_t)lane;
        for (int ball = 0; ball < QUANTITIES * SLOTS; ball++) {
            efp_balls sum = tally->sums[ball / SLOTS].slots[ball % SLOTS];
            if (sum.high) sum.high[lane] = sum.low[lane] = 0;
        }
    }
    return length;
}

bool efp_tally_deposit(efp_tally *tally, int plane, efp_rows *rows) {
    int q = plane / PLANES_PER_QUANTITY;
    const double *parts[2 * SLOTS + 1] = {plane % PLANES_PER_QUANTITY == FINITE
                                              ? count_lanes(tally, q)
                                              : tally->sums[q].counts[plane % PLANES_PER_QUANTITY]};
    for (int slot = 0; plane % PLANES_PER_QUANTITY == FINITE && slot < SLOTS; slot++) {
        parts[2 * slot + 1] = tally->sums[q].slots[slot].high;
        if (tally->sums[q].parts[slot] > 1) parts[2 * slot + 2] = tally->sums[q].slots[slot].low;
    }
    bool used = false;
    for (size_t part = 0; part < sizeof parts / sizeof *parts; part++) {
        if (parts[part])
            used |= tally->kernel->deposit(rows, parts[part], tally->lanes, 1,
                                           efp_tally_spare(tally).high);
    }
    return used;
}
