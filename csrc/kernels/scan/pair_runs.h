/* Two variables in windows of one length, by adding what enters and subtracting what leaves.
 *
 * That takes a quarter of the operations of blocks. But a value leaves its rounding errors behind,
 * so the bound follows the largest values of the lane buffer, and not those of the window. */
#ifndef EFP_KERNELS_SCAN_PAIR_RUNS_H
#define EFP_KERNELS_SCAN_PAIR_RUNS_H

#include "../ball/pairs_by_count.h"
#include "uneven.h"

/* Deviations whose largest lies between these have no comoment that overflows, and a bound that
 * covers any underflow. */
#define LEAST_SPREAD 0x1p-170
#define GREATEST_SPREAD 0x1p170

typedef struct {
    vec pivots[2], spreads[2]; /* each value less the pivot is a double, and within the spread */
    vec units[2];
    buffer_group group;
    const vec *values[2];
    const mask_vec *kept;   /* or NULL if all are */
    const mask_vec *usable; /* those that are kept and finite, or NULL likewise */
    const vec *counts;      /* of the kept, or NULL likewise */
    const uint8_t *wanted;  /* the bits of the lanes of each result, or NULL likewise */
    const vec *scales;      /* as in pair_run */
    prefetchers *ahead[2];
} pair_inputs;

/* Values within a factor of four lose a pivot that is within a factor of two of each, which is
 * exact (lemma "sums on a moving grid"). Returns whether the spread is in range. */
static bool choose_pivot(pair_inputs *in, int variable, const terms *of) {
    const size_t n = in->group.buffers * in->group.steps;
    const vec largest = (vec)of->measured.largest, *values = in->values[variable];
    const ivec is_narrow = (largest <= (vec)of->measured.least * LOWER_BOUND(4)) & (largest != 0);
    vec pivot = {0}, spread = largest;
    if (any(is_narrow)) {
        vec least[2] = {splat(INFINITY), splat(INFINITY)}, greatest[2] = {-least[0], -least[0]};
        for (size_t i = 0; i < n; i += 2) {
            UNROLLED for (size_t k = 0; k < 2; k++) { /* two chains hide the latency */
                const size_t own = LEAST(i + k, n - 1);
                const vec value =
                    in->usable ? (vec)((ivec)values[own] | ~in->usable[own]) : values[own];
                least[k] = lesser(least[k], value); /* which passes over NaN */
                greatest[k] = greater(greatest[k], value);
            }
        }
        const vec low = lesser(least[0], least[1]), high = greater(greatest[0], greatest[1]);
        const vec middle = (low + high) * NOT_A_BOUND(0.5);
        const ivec has_pivot = is_narrow & (low <= high) & ((low > 0) | (high < 0));
        pivot = zero_unless(has_pivot,
                            pick(low > 0, lesser(middle, low + low), greater(middle, high + high)));
        spread = pick(has_pivot, greater(high - pivot, pivot - low), largest);
    }
    in->pivots[variable] = pivot;
    in->spreads[variable] = spread;
    in->units[variable] = unit_of(exact_limit_of_squares(of, n)) * NOT_A_BOUND(0.5);
    const ivec is_large = ~(spread < OVERFLOW_BOUND(GREATEST_SPREAD));
    return !any(is_large | ((spread != 0) & (spread < UNDERFLOW_BOUND(LEAST_SPREAD))));
}

/* `high` is the sum plus the grid, so that each addition cuts its term at the grid's last place. */
typedef struct {
    vec high, low, grid;
} gridded_sum;

typedef struct {
    gridded_sum of[PAIR_SUMS];
} pair_sums;

/* These are constants. */
typedef struct {
    int sums;
    bool has_gaps;
} pair_kind;

EFP_INLINE comoment_sums factors_of(int sum) {
    return sum == OF_XY ? COMOMENT_XY : sum == OF_XX ? COMOMENT_XX : COMOMENT_YY;
}

/* Adds the terms of a step, or subtracts them. */
EFP_INLINE void add_pair(pair_sums *sums, const pair_inputs *in, size_t i, bool enters,
                         pair_kind kind) {
    vec values[2];
    UNROLLED for (int v = 0; v < 2; v++) {
        values[v] = minus(in->values[v][i], in->pivots[v]);
        if (kind.has_gaps) values[v] = zero_unless(in->usable[i], values[v]);
        const vec before = sums->of[v].high;
        const vec after = sums->of[v].high = enters ? before + values[v] : before - values[v];
        const vec rest =
            enters ? minus(values[v], after - before) : minus(before - after, values[v]);
        sums->of[v].low += rest;
    }
    UNROLLED for (int s = OF_XY; s < kind.sums; s++) {
        const vec first = values[factors_of(s).first], second = values[factors_of(s).second];
        const vec before = sums->of[s].high, factor = enters ? first : -first;
        const vec after = sums->of[s].high = fused(factor, second, before);
        sums->of[s].low += fused(factor, second, before - after);
    }
}

/* Gives each sum a grid that holds it for one more run, and adds what that run can lose to its
 * bound (lemma "sums on a moving grid"). */
static void start_run(pair_sums *sums, pair_run *run, const pair_inputs *in, int count) {
    for (int s = 0; s < count; s++) {
        gridded_sum *sum = &sums->of[s];
        const comoment_sums factors = factors_of(s);
        const vec term =
            s < OF_XY ? in->spreads[s] : in->spreads[factors.first] * in->spreads[factors.second];
        const vec high = sum->high - sum->grid, whole = high + sum->low;
        const vec size = lesser(product_plus(term, splat(2 * PAIR_RUN + 2), magnitude(whole)),
                                term * (double)(in->group.request->window + 1));
        sum->grid = grid_for(run->of[s].size = size);
        sum->high = whole + sum->grid;
        sum->low += high - (sum->high - sum->grid);
        run->of[s].bound =
            product_plus(binade_of(size), splat(UPPER_BOUND(0x1p-92)), run->of[s].bound);
    }
}

/* The n steps from `i` on enter. With `window`, each makes a result, whose first step then leaves.
 */
EFP_INLINE void slide_run_as(pair_sums *given, pair_run *run, const pair_inputs *from, size_t i,
                             size_t n, size_t window, pair_kind kind) {
    const pair_inputs in = *from;
    pair_sums sums;
    UNROLLED for (int s = 0; s < kind.sums; s++) sums.of[s] = given->of[s];
    for (size_t k = 0; k < n; k++, i++) {
        window ? prefetch_step(in.ahead[0]) : prefetch_lead(in.ahead[0], 1);
        prefetch_lead(in.ahead[1], 1);
        add_pair(&sums, &in, i, true, kind);
        if (!window) continue;
        UNROLLED for (int s = 0; s < kind.sums; s++) {
            run->of[s].high[k] = sums.of[s].high - given->of[s].grid;
            run->of[s].low[k] = sums.of[s].low;
        }
        add_pair(&sums, &in, i + 1 - window, false, kind);
    }
    UNROLLED for (int s = 0; s < kind.sums; s++) {
        given->of[s].high = sums.of[s].high;
        given->of[s].low = sums.of[s].low;
    }
}

static void slide_run(pair_sums *sums, pair_run *run, const pair_inputs *in, size_t i, size_t n,
                      size_t window) {
    const bool has_squares = in->group.request->formula->form == CORRELATION;
    start_run(sums, run, in, has_squares ? PAIR_SUMS : OF_XX);
#define SLIDE(count)                                                                  \
    (in->usable ? slide_run_as(sums, run, in, i, n, window, (pair_kind){count, true}) \
                : slide_run_as(sums, run, in, i, n, window, (pair_kind){count, false}))
    has_squares ? SLIDE(PAIR_SUMS) : SLIDE(OF_XX);
#undef SLIDE
}

EFP_INLINE ivec lanes_of_bits(unsigned bits) {
#define BIT_OF(i, unused) (INT64_C(1) << (i))
    return ((ivec){EACH_LANE(BIT_OF, 0)} & bits) != 0;
#undef BIT_OF
}

/* Finds the steps that are usable. Only the windows that have no poison are `left`, and the others
 * give NaN. */
static void mark_poison(const pair_inputs *given, mask_vec *restrict usable, vec *restrict results,
                        uint8_t *restrict left) {
    const pair_inputs in = *given;
    const size_t lead = in.group.request->lead;
    for (size_t b = 0, i = 0, out = 0; b < in.group.buffers; b++) {
        /* The steps at which a window ends, and before which it has poison. */
        vec place = {0}, clean = {0};
        for (size_t step = 0; step < in.group.steps; step++, i++, place += 1) {
            const ivec kept = in.kept ? (ivec)in.kept[i] : ~(ivec){0};
            const ivec are_finite = is_finite(in.values[0][i]) & is_finite(in.values[1][i]);
            usable[i] = kept & are_finite;
            clean = greater(clean, zero_unless(kept & ~are_finite, place + (double)(lead + 1)));
            if (step < lead) continue;
            results[out] = splat(NAN);
            left[out++] = (uint8_t)lane_bits(place >= clean);
        }
    }
}

/* Of the windows of a buffer that are `left`, settles those in which a variable is constant. */
EFP_INLINE void mark_constants(pair_inputs in, size_t b, vec *restrict results,
                               uint8_t *restrict left, bool has_gaps) {
    const efp_formula *formula = in.group.request->formula;
    const size_t window = in.group.request->window;
    size_t end = in.group.results;
    while (end > 0 && !left[b * in.group.results + end - 1]) end--;
    /* Steps: the last usable one, and the last whose value differs from that. */
    vec used = splat(-1), others[2] = {used, used}, last[2] = {{0}}, place = {0};
    for (size_t step = 0, i = b * in.group.steps; end && step < end + window - 1; step++, i++) {
        UNROLLED for (int v = 0; v < 2; v++) {
            const vec value =
                has_gaps ? pick(in.usable[i], in.values[v][i], last[v]) : in.values[v][i];
            others[v] = greater(others[v], pick(value != last[v], used, splat(-1)));
            last[v] = value;
        }
        used = has_gaps ? pick(in.usable[i], place, used) : place;
        place += 1;
        const size_t out = b * in.group.results + step + 1 - window;
        if (step + 1 < window) continue;
        const ivec is_constant = place - (double)window > lesser(others[0], others[1]);
        const unsigned bits = lane_bits(is_constant) & left[out];
        if (!bits) continue;
        const vec count = in.counts ? in.counts[out] : splat((double)window);
        results[out] = pick(lanes_of_bits(bits), pair_of_constant(formula, count), results[out]);
        left[out] &= (uint8_t)~bits;
    }
}

static void settle_constants(const pair_inputs *in, vec *results, uint8_t *left) {
    for (size_t b = 0; b < in->group.buffers; b++)
        in->usable ? mark_constants(*in, b, results, left, true)
                   : mark_constants(*in, b, results, left, false);
}

/* `counts` is NULL if all windows are full, and the run's is too if all of its own are. */
EFP_INLINE void set_counts(pair_run *run, const vec *counts, size_t n, size_t window) {
    const vec full = splat((double)window);
    vec least = full, most = counts ? splat(0) : full;
    for (size_t i = 0; counts && i < n; i++) {
        least = lesser(least, counts[i]);
        most = greater(most, counts[i]);
    }
    run->count = most;
    run->counts = any(least != full) ? counts : NULL;
}

/* Of the n results from `out` on, sets those that are wanted and proved. */
static bool round_wanted(const pair_inputs *in, const pair_run *run, size_t out, size_t n,
                         vec *restrict results, uint8_t *left) {
    vec found[PAIR_RUN];
    uint8_t unproved[PAIR_RUN];
    round_pair_run(in->group.request->formula, run, n, found, unproved);
    const uint8_t *wanted = in->wanted;
    unsigned all_left = 0;
    for (size_t i = 0; i < n; i++, out++) {
        const unsigned bits = wanted[out] & ~(unsigned)unproved[i];
        results[out] = pick(lanes_of_bits(bits), found[i], results[out]);
        all_left |= left[out] &= (uint8_t)~bits;
    }
    return all_left;
}

/* The length of the run from result `out` on, of at most `most`. It is not rounded if `is_idle`. */
EFP_INLINE size_t length_of_run(const uint8_t *wanted, size_t out, size_t most, bool *is_idle) {
    enum { SHORTEST = 8 }; /* idle results that repay a run of their own */
    size_t idle = 0, n = most;
    while (wanted && idle < most && !wanted[out + idle]) idle++;
    *is_idle = idle >= SHORTEST;
    if (!wanted || *is_idle) return wanted ? idle : most;
    while (n > 0 && !wanted[out + n - 1]) n--;
    return most - n >= SHORTEST ? n : most;
}

/* Sets the results, and for each vector the bits of the lanes that are `left`. Returns whether
 * there are any. If only some are wanted, it leaves the others as they are. Inlined, its large
 * variables would be on the stack while others round. */
__attribute__((noinline)) static bool slide_pair_runs(const pair_inputs *in, vec *results,
                                                      uint8_t *left) {
    const buffer_group group = in->group;
    const size_t window = group.request->window, lead = window - 1;
    const uint8_t *wanted = in->wanted;
    pair_run run;
    run.units[0] = in->units[0];
    run.units[1] = in->units[1];
    run.scales = in->scales;
    bool has_left = false, is_idle = false;
    efp_count_loop(LOOP_PAIRS_IN_RUNS);
    for (size_t b = 0; b < group.buffers; b++) {
        const size_t first = b * group.steps, out = b * group.results;
        size_t begin = 0, end = group.results;
        while (wanted && end > 0 && !wanted[out + end - 1]) end--;
        while (wanted && begin < end && !wanted[out + begin]) begin++;
        if (end == 0) continue;
        pair_sums sums;
        const vec zero = opaque(splat(0)); /* or a short line would wait for memset */
        for (int s = 0; s < PAIR_SUMS; s++)
            run.of[s].bound = sums.of[s].high = sums.of[s].low = sums.of[s].grid = zero;
        for (size_t i = GREATEST(begin, group.request->absent[0]); i < begin + lead; i += PAIR_RUN)
            slide_run(&sums, &run, in, first + i, LEAST(begin + lead - i, PAIR_RUN), 0);
        for (size_t i = begin, n; i < end; i += n) {
            n = length_of_run(wanted, out + i, LEAST(end - i, PAIR_RUN), &is_idle);
            slide_run(&sums, &run, in, first + lead + i, n, window);
            if (is_idle) continue;
            set_counts(&run, in->counts ? in->counts + out + i : NULL, n, window);
            has_left |= wanted ? round_wanted(in, &run, out + i, n, results, left)
                               : round_pair_run(group.request->formula, &run, n, results + out + i,
                                                left + out + i);
        }
    }
    return has_left;
}

EFP_INLINE size_t count_bits(const uint8_t *bytes, size_t n) {
    size_t count = 0, i = 0;
    for (; i + 8 <= n; i += 8)
        count += (size_t)__builtin_popcountll(read_bits((const char *)bytes + i, 8, false));
    for (; i < n; i++) count += (size_t)__builtin_popcount(bytes[i]);
    return count;
}

#endif
