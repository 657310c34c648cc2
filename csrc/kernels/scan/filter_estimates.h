/* The quick sums of a filter. Each starts from an anchor, a constant so large that every product is
 * rounded to the same last place. What that rounds away then takes two operations to find. */
#ifndef EFP_KERNELS_SCAN_FILTER_ESTIMATES_H
#define EFP_KERNELS_SCAN_FILTER_ESTIMATES_H

#include "../simd/load.h"
#include "inputs.h"

/* Results, which hide each other's latency in registers. Floats need only one register each. */
enum { TOGETHER = WIDTH == 8 ? 8 : 5, FLOATS_TOGETHER = 8 };

/* A run of windows in one lane buffer. */
typedef struct {
    const efp_taps *taps;
    size_t window, n;
    const vec *values;
    const vec *sizes; /* of each window, or NULL if `size` serves them all */
    vec size;
} filter_run;

/* No sum of terms below this overflows, and a scaled term is below one (lemma "taps"). */
EFP_INLINE double largest_safe_term(const efp_taps *taps) {
    const double most = OVERFLOW_BOUND(0x1p1000) / GREATEST(taps->size, 1);
    return most > 1 ? most : 0;
}

/* From about the sum of the products' magnitudes to a size that is above it, and so large that its
 * bound covers what underflows (lemma "anchored sum"). */
EFP_INLINE vec size_above(vec sum, ivec has_products) {
    const vec floor = splat(UNDERFLOW_BOUND(0x1p-700));
    return zero_unless(has_products, greater(floor, sum * UPPER_BOUND(2)));
}

EFP_INLINE vec size_of_products(vec largest, const efp_taps *taps) {
    return size_above(largest * taps->size, largest != 0);
}

/* The most that the additions which round can reach, as a part of the size
 * (lemma "anchored sum"). */
EFP_INLINE double reach_of_rounding(size_t window, int length) {
    return length == 1 ? 1 : (double)GREATEST(window, 64) * UPPER_BOUND(0x1p-51);
}

/* The most that they lose, likewise (lemma "anchored sum"). */
EFP_INLINE double loss_of_rounding(size_t window, int length) {
    const double n = (double)window;
    if (length == 1) return n * UPPER_BOUND(0x1p-53);
    return n * (n + 3) * UPPER_BOUND(0x1p-105);
}

EFP_INLINE vec anchor_of(filter_run run, size_t i, int length) {
    return length == 1 ? splat(0) : grid_for(run.sizes ? run.sizes[i] : run.size);
}

/* Adds the products of `count` adjacent vectors of windows, whose places are `step` bytes apart. */
EFP_INLINE void add_products(const efp_taps *taps, size_t window, const char *values,
                             ptrdiff_t step, vec *high, vec *low, int count, bool single,
                             int length) {
    const ptrdiff_t vector = WIDTH * (single ? sizeof(float) : sizeof(double));
    const double *weights = taps->weights, *end = weights + window;
    NOT_UNROLLED do {
        const vec weight = splat(*weights);
        UNROLLED for (int i = 0; i < count; i++) {
            const vec value = opaque(load_reals(values + i * vector, single, WIDTH));
            const vec next =
                length == 1 ? product_plus(value, weight, high[i]) : fused(value, weight, high[i]);
            if (length > 1) low[i] += fused(value, weight, high[i] - next);
            high[i] = next;
        }
        values = (const char *)beyond(values, step);
    }
    while (++weights != end);
}

EFP_INLINE void weigh_together(filter_run run, size_t first, sum_arrays to, int count, int length) {
    vec high[TOGETHER], low[TOGETHER];
    UNROLLED for (int i = 0; i < count; i++) {
        high[i] = anchor_of(run, first + (size_t)i, length);
        low[i] = splat(0);
    }
    add_products(run.taps, run.window, (const char *)(run.values + first), sizeof(vec), high, low,
                 count, false, length);
    UNROLLED for (int i = 0; i < count; i++) {
        const size_t out = first + (size_t)i;
        to.parts[0][out] = length == 1 ? high[i] : high[i] - anchor_of(run, out, length);
        if (length > 1) to.parts[1][out] = low[i];
    }
}

/* The last few may overlap those before. */
EFP_INLINE void weigh_as(filter_run run, sum_arrays to, prefetchers *ahead, int length) {
    for (size_t i = 0; run.n < TOGETHER && i < run.n; i++) {
        prefetch_step(ahead);
        weigh_together(run, i, to, 1, length);
    }
    for (size_t i = 0; run.n >= TOGETHER && i < run.n; i += TOGETHER) {
        for (int k = 0; ahead && k < TOGETHER; k++) prefetch_step(ahead);
        weigh_together(run, LEAST(i, run.n - TOGETHER), to, TOGETHER, length);
    }
}

/* Sets the parts of the sums from `first` on. */
static void weigh(const filter_run *run, sum_arrays to, size_t first, prefetchers *ahead,
                  int length) {
    to.parts[0] += first;
    to.parts[1] += first;
    length == 1 ? weigh_as(*run, to, ahead, 1) : weigh_as(*run, to, ahead, 2);
}

/* The `least` of `measures` for each window, by blocks as in slide_block. */
EFP_INLINE void least_of_windows(filter_run run, vec *to) {
    for (size_t first = 0; first < run.n; first += run.window) {
        const vec *values = run.values + first;
        const size_t n = LEAST(run.window, run.n - first);
        uvec found = no_measures().least;
        for (size_t i = run.window; i-- > 0;) {
            found = lesser_unless_zero(found, magnitude(values[i]));
            if (i < n) to[first + i] = (vec)found;
        }
        found = no_measures().least;
        for (size_t i = 1; i < n; i++) {
            found = lesser_unless_zero(found, magnitude(values[run.window + i - 1]));
            to[first + i] = (vec)lesser_halves(found, (uvec)to[first + i]);
        }
    }
}

/* The sum of the products' magnitudes, none of which underflows to zero (lemma "anchored sum"). */
static void weigh_magnitudes(filter_run run, vec *magnitudes, vec *sums) {
    const vec floor = splat(UNDERFLOW_BOUND(0x1p-900));
    const efp_taps taps = {.weights = run.taps->weights + run.window};
    for (size_t i = 0; i < run.n + run.window - 1; i++)
        magnitudes[i] = zero_unless(run.values[i] != 0, greater(floor, magnitude(run.values[i])));
    run.values = magnitudes;
    run.taps = &taps;
    weigh(&run, (sum_arrays){.parts = {sums, sums}}, 0, NULL, 1);
}

/* Where nothing rounds, since all is a multiple of one unit (lemma "anchored sum"). */
EFP_INLINE ivec sums_exactly(filter_run run, vec size, vec exact_below, int length) {
    const vec limit = lesser(splat(OVERFLOW_BOUND(DBL_MAX)), exact_below) * run.taps->unit;
    return size * reach_of_rounding(run.window, length) < LOWER_BOUND(limit);
}

/* And the sums then suit round_exact_quotient (lemma "anchored sum"). */
EFP_INLINE bool all_sum_exactly(filter_run run, vec size, vec exact_below, int length) {
    return !any(~sums_exactly(run, size, exact_below, length));
}

/* Each window gets a size from its own products, so that a huge one does not spoil its neighbours.
 * Only weights of few bits make ties, and so repay finding out where nothing rounds. */
static void bound_windows(const group_inputs *in, filter_run run, vec *sizes, vec *bounds,
                          int length) {
    const bool has_few_bits = run.taps->size < run.taps->unit * NOT_A_BOUND(0x1p24);
    const double loss = loss_of_rounding(run.window, length);
    const vec spare = spare_bits(&in->value_terms.measured);
    const efp_taps taps = *run.taps;
    run.taps = &taps;
    weigh_magnitudes(run, array_of(in->group.request, PRODUCT_BUFFER), sizes);
    if (has_few_bits) least_of_windows(run, bounds);
    for (size_t i = 0; i < run.n; i++) {
        const vec size = sizes[i] = size_above(sizes[i], sizes[i] != 0);
        const ivec is_exact =
            has_few_bits ? sums_exactly(run, size, exact_limit((uvec)bounds[i], spare), length)
                         : (ivec){0};
        bounds[i] = zero_unless(~is_exact, size * loss);
    }
}

/* The sums have no bounds if all are exact. */
static sum_arrays estimate_filter(const group_inputs *in, sum_arrays to, vec *sizes, int length) {
    const buffer_group group = in->group;
    const terms *from = &in->value_terms;
    filter_run run = {.taps = group.request->taps,
                      .window = group.request->window,
                      .n = group.results,
                      .values = from->high};
    run.size = size_of_products((vec)from->measured.largest, run.taps);
    const bool is_exact = all_sum_exactly(run, run.size, from->exact_below, length);
    for (size_t b = 0; b < group.buffers; b++, run.values += group.steps) {
        if (!is_exact) {
            bound_windows(in, run, sizes, to.bounds + b * run.n, length);
            run.sizes = sizes;
        }
        prefetch_lead(in->ahead, run.window - 1);
        weigh(&run, to, b * run.n, in->ahead, length);
    }
    return filled(to, length, !is_exact);
}

EFP_INLINE ball weight_of_window(const efp_scan_request *request) {
    ball all = {0};
    for (size_t place = 0; place < request->window; place++)
        all = add_checked(all, splat(request->taps->weights[place]));
    return all;
}

/* What is no divisor gives a ball that proves nothing, and that is not taken for poison. */
EFP_INLINE ball reciprocal_of(ball weight, int length) {
    weight = length == 1 ? shortened(weight) : renormalize(weight);
    const ball inverse = divide((ball){.high = splat(1)}, weight, length);
    const ivec is_known = is_divisor(weight);
    const ball known = {zero_unless(is_known, inverse.high), zero_unless(is_known, inverse.low),
                        inverse.bound};
    return length == 1 ? known : renormalize(known);
}

#endif
