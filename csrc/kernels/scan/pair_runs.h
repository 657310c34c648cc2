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

/* Finds the windows of a buffer in which a variable is constant, and those that have poison.
 * Returns whether any lane is still `left`. */
static bool apply_rules(const pair_inputs *given, size_t b, vec *results, uint8_t *left) {
    const pair_inputs in = *given;
    const efp_formula formula = *in.group.request->formula;
    const size_t window = in.group.request->window;
    /* Places: of the last usable step, of the last whose value differs from that, and of poison. */
    ivec used = ~(ivec){0}, others[2] = {used, used}, poisoned = used, place = places_of(0);
    vec last[2] = {{0}};
    unsigned all_left = 0;
    for (size_t step = 0, i = b * in.group.steps; step < in.group.steps; step++, i++) {
        const ivec is_usable = in.usable ? (ivec)in.usable[i] : ~(ivec){0};
        UNROLLED for (int v = 0; v < 2; v++) {
            const vec value = pick(is_usable, in.values[v][i], last[v]);
            others[v] = pick_bits(value != last[v], used, others[v]);
            last[v] = value;
        }
        used = pick_bits(is_usable, place, used);
        poisoned =
            pick_bits((in.kept ? (ivec)in.kept[i] : ~(ivec){0}) & ~is_usable, place, poisoned);
        place += WIDTH;
        if (step + 1 < window) continue;
        const size_t out = b * in.group.results + step + 1 - window;
        const ivec start = place - (int64_t)window * WIDTH;
        const ivec is_decided = apply_pair_rules(
            &formula, in.counts ? in.counts[out] : splat((double)window),
            (start > others[0]) | (start > others[1]), ~(start > poisoned), results + out);
        all_left |= left[out] &= (uint8_t)~lane_bits(is_decided);
    }
    return all_left;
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

/* Sets the results, and for each vector the bits of the lanes that are `left`. Returns whether
 * there are any. Inlined, its large variables would be on the stack while others round. */
__attribute__((noinline)) static bool slide_pair_runs(const pair_inputs *in, vec *results,
                                                      uint8_t *left) {
    const buffer_group group = in->group;
    const size_t window = group.request->window, lead = window - 1;
    pair_run run;
    run.units[0] = in->units[0];
    run.units[1] = in->units[1];
    bool has_left = false;
    for (size_t b = 0; b < group.buffers; b++) {
        const size_t first = b * group.steps, out = b * group.results;
        pair_sums sums = {0};
        for (int s = 0; s < PAIR_SUMS; s++) run.of[s].bound = splat(0);
        for (size_t i = group.request->absent[0]; i < lead; i += PAIR_RUN)
            slide_run(&sums, &run, in, first + i, LEAST(lead - i, PAIR_RUN), 0);
        bool needs_rules = in->usable != in->kept;
        for (size_t i = 0; i < group.results; i += PAIR_RUN) {
            const size_t n = LEAST(group.results - i, PAIR_RUN);
            slide_run(&sums, &run, in, first + lead + i, n, window);
            set_counts(&run, in->counts ? in->counts + out + i : NULL, n, window);
            needs_rules |=
                round_pair_run(group.request->formula, &run, n, results + out + i, left + out + i);
        }
        has_left |= needs_rules && apply_rules(in, b, results, left);
    }
    return has_left;
}

#endif
