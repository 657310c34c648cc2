/* The windows that the runs of two variables leave, beside values that are far larger than theirs.
 *
 * The runs are made again, from copies in which the steps outside those windows are zero. The bound
 * then follows what remains, and tiny values are scaled (lemma "runs made again"). */
#ifndef EFP_KERNELS_SCAN_PAIR_RETRIES_H
#define EFP_KERNELS_SCAN_PAIR_RETRIES_H

#include "pair_runs.h"

#define TINY_PAIR NOT_A_BOUND(0x1p-100) /* values below it are scaled */
enum { FEW_LEFT = 3 }; /* results, which the digits take sooner than another loop takes all */

typedef struct {
    measures measured[2];
    vec scales[2];
    vec *values[2];
    uint8_t *wanted; /* the lanes whose windows the copies hold whole */
    bool is_scaled;
} pair_copies;

EFP_INLINE ivec is_wide(const measures *of) {
    const vec largest = (vec)of->largest;
    return ((vec)of->least < largest * NOT_A_BOUND(0x1p-56)) & (largest > TINY_PAIR);
}

/* A window with a fill value may be left as a tie. So that this does not spoil the rest, a variable
 * of a wide range is copied only below this. */
EFP_INLINE vec limit_of_copies(const measures *of) {
    return pick(is_wide(of), (vec)of->largest * NOT_A_BOUND(0x1p-4), splat(INFINITY));
}

static void copy_windows(const pair_inputs *in, const uint8_t *left, pair_copies *to) {
    const buffer_group group = in->group;
    const size_t lead = group.request->lead;
    const vec limits[2] = {limit_of_copies(&to->measured[0]), limit_of_copies(&to->measured[1])};
    const vec *xs = in->values[0], *ys = in->values[1];
    vec *x_copies = to->values[0], *y_copies = to->values[1];
    uint8_t *wanted = to->wanted;
    for (size_t b = 0, i = 0; b < group.buffers;
         b++, left += group.results, wanted += group.results) {
        /* Steps, from one: where the last window that is left ends, and the last value too large.
         */
        vec reach = {0}, dropped = {0}, place = {0};
        for (size_t step = 0; step < group.steps; step++, i++) {
            const vec start = place - (double)lead;
            place += 1;
            if (step < group.results)
                reach =
                    greater(reach, zero_unless(lanes_of_bits(left[step]), place + (double)lead));
            const ivec fits = (magnitude(xs[i]) < limits[0]) & (magnitude(ys[i]) < limits[1]);
            const ivec is_copied = fits & (place <= reach);
            x_copies[i] = zero_unless(is_copied, xs[i]);
            y_copies[i] = zero_unless(is_copied, ys[i]);
            dropped = greater(dropped, zero_unless(~fits, place));
            if (step >= lead)
                wanted[step - lead] = left[step - lead] & (uint8_t)lane_bits(dropped <= start);
        }
    }
}

/* Returns whether the runs may prove more from the copies than they did before. */
static bool measure_copies(pair_copies *copies, size_t n) {
    ivec gains = {0}, is_hopeless = {0};
    copies->is_scaled = false;
    for (int v = 0; v < 2; v++) {
        const vec before = (vec)copies->measured[v].largest;
        const measures own = copies->measured[v] = measure(copies->values[v], n);
        const vec largest = (vec)own.largest;
        const ivec is_some = largest != 0;
        const ivec is_tiny = is_some & (largest < TINY_PAIR);
        gains |= is_tiny | (is_some & (largest < before * NOT_A_BOUND(0.25)));
        is_hopeless |= (vec)own.least * NOT_A_BOUND(0x1p70) < largest;
        copies->scales[v] =
            pick(is_tiny, inverse_above(greater(largest, splat(NOT_A_BOUND(0x1p-1000)))), splat(1));
        copies->is_scaled |= any(is_tiny);
    }
    return any(gains) && !any(is_hopeless);
}

/* No window that is `left` has poison. Returns whether the runs were made again. */
static bool retry_pair_runs(const pair_inputs *in, const measures *measured, vec *results,
                            uint8_t *left) {
    enum { ATTEMPTS = 3 };
    const efp_scan_request *request = in->group.request;
    const size_t n = in->group.buffers * in->group.results;
    const size_t steps = in->group.buffers * in->group.steps;
    if (request->lacks_sums || !efp_loop_is_on(LOOP_PAIR_RUNS_AGAIN)) return false;
    const sum_arrays spare = sums_of(request, SUFFIXES);
    pair_copies copies = {.values = {spare.parts[0], spare.parts[1]},
                          .measured = {measured[0], measured[1]},
                          .wanted = left + n};
    pair_inputs again = {.group = in->group,
                         .values = {copies.values[0], copies.values[1]},
                         .counts = in->counts,
                         .wanted = copies.wanted};
    int attempt = 0;
    for (size_t count, before = SIZE_MAX; attempt < ATTEMPTS; attempt++, before = count) {
        count = count_bits(left, n);
        if (count <= (attempt ? FEW_LEFT : 0) || count > before / 2) break;
        copy_windows(in, left, &copies);
        if (2 * count_bits(copies.wanted, n) < count || !measure_copies(&copies, steps)) break;
        again.scales = copies.is_scaled ? copies.scales : NULL;
        bool is_in_range = true;
        for (int v = 0; v < 2 && is_in_range; v++) {
            vec *values = copies.values[v];
            for (size_t i = 0; copies.is_scaled && i < steps; i++) values[i] *= copies.scales[v];
            const terms own = terms_of(
                values, NULL, copies.is_scaled ? measure(values, steps) : copies.measured[v]);
            is_in_range = choose_pivot(&again, v, &own);
        }
        if (!is_in_range) break;
        efp_count_loop(LOOP_PAIR_RUNS_AGAIN);
        slide_pair_runs(&again, results, left);
    }
    return attempt > 0;
}

#endif
