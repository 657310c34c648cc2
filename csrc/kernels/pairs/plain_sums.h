/* The sums of floats in one double each, straight from memory. Each variable loses an early value
 * as a pivot. Neither needs a scale, since nothing that is made of floats can underflow. */
#ifndef EFP_KERNELS_PAIRS_PLAIN_SUMS_H
#define EFP_KERNELS_PAIRS_PLAIN_SUMS_H

#include "buffers.h"

#define SERIES_RANGE 0x1p200 /* within this of one, doubles are as safe as floats */
enum { PIVOT_STEPS = 8 };    /* that are searched for a pivot */

/* Of d = y - pivot and e = x - pivot. */
typedef struct {
    vec sums[2], squares[2], products;
    ivec count;
} plain_sums;

/* What a loop is compiled for. Unless it `sums_x`, x has no NaN. */
typedef struct {
    bool sums_x, has_mask, skips_nan;
} plain_variant;

/* Where a loop finds y and the mask: both in the input, or both in the buffers. */
typedef struct {
    efp_source y, mask;
    bool mask_drops, is_in_place;
} plain_sources;

EFP_INLINE vec value_at(efp_source from, size_t step) {
    return load_lanes(from.data + (ptrdiff_t)step * from.pitch, 0, WIDTH, from.type == EFP_FLOAT32,
                      true);
}

EFP_INLINE ivec kept_at(const plain_sources *from, size_t step) {
    return from->is_in_place ? kept_in_row(from->mask, step, from->mask_drops)
                             : ((const ivec *)from->mask.data)[step];
}

/* The buffer of x has lost its pivot. Where a step is short, two chains hide the latency. */
EFP_INLINE plain_sums sum_plainly(const plain_sources *from, const lane_buffers *own, vec pivot,
                                  size_t steps, plain_variant how) {
    efp_source y = from->y;
    plain_sums chains[2] = {0};
    for (size_t first = 0; first < steps; first += 2) {
        UNROLLED for (size_t u = 0; u < 2; u++, y.data += y.pitch) {
            const size_t s = first + u;
            if (u == 1 && s == steps) break;
            plain_sums *to = &chains[how.sums_x ? 0 : u];
            __builtin_prefetch((const void *)beyond(y.data, y.ahead));
            vec d = value_at(y, 0) - pivot;
            vec e = own->values[PAIR_X][s];
            ivec kept = how.has_mask ? kept_at(from, s) : ~(ivec){0};
            if (how.skips_nan) kept &= is_number(d) & is_number(how.sums_x ? e : d);
            d = zero_unless(kept, d);
            chains[0].count -= kept;
            to->sums[PAIR_Y] += d;
            to->squares[PAIR_Y] = fused(d, d, to->squares[PAIR_Y]);
            if (how.sums_x) {
                e = zero_unless(kept, e);
                to->sums[PAIR_X] += e;
                to->squares[PAIR_X] = fused(e, e, to->squares[PAIR_X]);
            }
            to->products = fused(d, e, to->products);
        }
    }
    if (!how.has_mask && !how.skips_nan) chains[0].count = (ivec){0} + (int64_t)steps;
    if (how.sums_x) return chains[0];
    chains[0].sums[PAIR_Y] += chains[1].sums[PAIR_Y];
    chains[0].squares[PAIR_Y] += chains[1].squares[PAIR_Y];
    chains[0].products += chains[1].products;
    return chains[0];
}

/* The first of so many steps that is finite and that any `mask` keeps, or else zero. */
EFP_INLINE vec plain_pivot(efp_pair_estimates *sums, int which, size_t lane, efp_source from,
                           const plain_sources *mask, size_t steps) {
    if (sums->is_started) return load(sums->pivots[which] + lane);
    vec pivot = {0};
    ivec lacks = (ivec){0} - (which == PAIR_Y || sums->shifts[which] == 0);
    for (size_t s = 0; s < LEAST(steps, PIVOT_STEPS); s++) {
        const vec value = value_at(from, s);
        const ivec takes = lacks & is_finite(value) & (mask ? kept_at(mask, s) : lacks);
        pivot = (vec)((ivec)pivot | (takes & (ivec)value));
        lacks ^= takes;
        if (!any(lacks)) break;
    }
    store(sums->pivots[which] + lane, pivot);
    return pivot;
}

EFP_INLINE efp_source buffer_of(const void *vectors) {
    return (efp_source){vectors, sizeof(vec), .type = EFP_FLOAT64};
}

/* Fills the buffer of x with n <= WIDTH lanes less their pivots, and returns those. */
EFP_INLINE vec pivot_covariate(const efp_pair_steps *request, efp_pair_estimates *sums, size_t lane,
                               size_t n, const plain_sources *mask) {
    vec *values = ((lane_buffers *)request->buffers)->values[PAIR_X];
    const size_t steps = request->steps;
    fill_buffer(request, PAIR_X, lane, n, NOTHING);
    const vec pivot = plain_pivot(sums, PAIR_X, lane, buffer_of(values), mask, steps);
    _Pragma("GCC unroll 4") for (size_t s = 0; s < steps; s++) values[s] -= pivot;
    return pivot;
}

EFP_INLINE void add_plain_sum(efp_pair_estimates *sums, efp_quantity quantity, size_t lane,
                              vec sum) {
    double *to = sums->of[quantity].high + lane;
    store(to, sums->is_started ? load(to) + sum : sum);
}

typedef struct {
    vec pivot, sum, squares;
    bool serves; /* every lane that keeps all its steps */
} plain_series;

/* Adds n <= WIDTH lanes. If it `is_shared`, as shares_series says, the sums of x are kept already.
 */
EFP_INLINE void add_plain_vector(const efp_pair_steps *request, efp_pair_estimates *sums,
                                 const plain_series *series, const plain_sources *from, size_t lane,
                                 size_t n, bool is_shared) {
    const lane_buffers *own = (lane_buffers *)request->buffers;
    const size_t steps = request->steps;
    const bool skips_nan = !is_shared && request->skips_nan;
    const plain_sources *mask = !is_shared && request->mask_count ? from : NULL;
    const vec pivot = plain_pivot(sums, PAIR_Y, lane, from->y, mask, is_shared ? 1 : steps);
    const vec x_pivot = is_shared || request->has_series
                            ? series->pivot
                            : pivot_covariate(request, sums, lane, n, mask);
#define SUM(sums_x, has_mask)                                                                  \
    (skips_nan ? sum_plainly(from, own, pivot, steps, (plain_variant){sums_x, has_mask, true}) \
               : sum_plainly(from, own, pivot, steps, (plain_variant){sums_x, has_mask, false}))
    plain_sums found;
    if (is_shared || series->serves) found = SUM(false, false);
    if (is_shared || (series->serves && are_whole(counted(found.count), steps))) {
        found.sums[PAIR_X] = zero_unless(found.count != 0, series->sum);
        found.squares[PAIR_X] = zero_unless(found.count != 0, series->squares);
    } else {
        found = mask ? SUM(true, true) : SUM(true, false);
    }
#undef SUM
    add_plain_sum(sums, SUM_REAL, lane, found.sums[PAIR_Y]);
    add_plain_sum(sums, SQUARES, lane, found.squares[PAIR_Y]);
    add_plain_sum(sums, PRODUCTS, lane, found.products);
    if (is_shared) return;
    store(sums->pivots[PAIR_X] + lane, x_pivot);
    add_plain_sum(sums, COVARIATE_SUM, lane, found.sums[PAIR_X]);
    add_plain_sum(sums, COVARIATE_SQUARES, lane, found.squares[PAIR_X]);
    add_counts(sums, lane, counted(found.count), steps);
}

/* Returns false if a value is out of the range that the bound needs (lemma "plain pairs"). */
static bool prepare_plain_series(const efp_pair_steps *request, efp_pair_estimates *sums,
                                 plain_series *series) {
    const lane_buffers *own = (lane_buffers *)request->buffers;
    series->pivot = pivot_covariate(request, sums, 0, WIDTH, NULL);
    for (size_t s = 0; s < request->steps; s++) {
        const vec e = own->values[PAIR_X][s];
        if (fabs(e[0]) > OVERFLOW_BOUND(SERIES_RANGE)) return false;
        if (e[0] != 0 && fabs(e[0]) < UNDERFLOW_BOUND(1 / SERIES_RANGE)) return false;
        series->sum += e;
        series->squares = fused(e, e, series->squares);
    }
    series->serves = !request->mask_count && !isnan(series->sum[0]);
    return true;
}

/* Whether whole vectors of y, and of any mask, can be read from the input. */
EFP_INLINE bool reads_floats_in_place(const efp_pair_steps *request) {
    const efp_source *y = &request->of[PAIR_Y];
    return y->type == EFP_FLOAT32 && y->stride == sizeof(float) &&
           (request->mask_count == 0 || (request->mask_count == 1 && request->masks->stride == 1));
}

static bool add_plainly(const efp_pair_steps *restrict request, efp_pair_estimates *restrict sums) {
    const lane_buffers *own = (lane_buffers *)request->buffers;
    plain_series series = {0};
    if (request->has_series && !prepare_plain_series(request, sums, &series)) return false;
    const efp_source y = request->of[PAIR_Y], mask = request->masks[0];
    const bool is_shared = shares_series(request);
    const bool is_in_place = reads_floats_in_place(request);
    const bool drops = request->mask_drops[0];
#define ADD(from, n)                                                                       \
    (is_shared && lane > 0 ? add_plain_vector(request, sums, &series, from, lane, n, true) \
                           : add_plain_vector(request, sums, &series, from, lane, n, false))
    size_t lane = 0;
    for (; is_in_place && lane + WIDTH <= request->lanes; lane += WIDTH) {
        const plain_sources from = {from_lane(y, lane), from_lane(mask, lane), drops, true};
        ADD(&from, WIDTH);
    }
    const plain_sources buffers = {buffer_of(own->values[PAIR_Y]), buffer_of(own->kept), drops,
                                   false};
    for (; lane < request->lanes; lane += WIDTH) {
        const size_t n = LEAST(request->lanes - lane, WIDTH);
        fill_buffer(request, PAIR_Y, lane, n, NOTHING);
        if (request->mask_count) read_masks(request, lane, n);
        ADD(&buffers, n);
    }
#undef ADD
    return true;
}

/* At least the root, and within a tenth of it: halving the bits takes a tangent of that curve. */
EFP_INLINE vec root_above(vec value) {
    return zero_unless(value != 0, (vec)(((uvec)value >> 1) + (bits_of(1) >> 1) + 1));
}

/* Each rounding of a term d e loses 2**-53 of it, and the sum of |d e| is at most the root of the
 * sum of d d times that of e e. For a sum of d, e is one (lemma "plain pairs"). */
static void bound_plain_sums(const efp_pair_steps *request, const efp_pair_estimates *sums) {
    PRECONDITION(sums->steps <= PLAIN_STEPS && !is_weighted(request) && !sums->folds);
    const size_t roundings = LEAST(sums->steps, PAIR_STEPS) + sums->requests + 2;
    const vec relative = splat((double)roundings * UPPER_BOUND(0x1p-53));
    const vec steps = splat((double)sums->steps);
    const bool is_shared = shares_series(request), has_squares = needs(request, SQUARES);
    const efp_balls *of = sums->of;
    const double *ys = of[SQUARES].high, *xs = of[COVARIATE_SQUARES].high;
#define BOUND_OF(a, b) product_of(relative, root_above(product_of(a, b)))
    for (size_t i = 0, n = sums->lanes; i < n; i += WIDTH) {
        const vec of_y = load(ys + i), of_x = load(xs + (is_shared ? 0 : i));
        store(of[PRODUCTS].bound + i, BOUND_OF(of_y, of_x));
        store(of[SUM_REAL].bound + i, BOUND_OF(of_y, steps));
        if (has_squares) store(of[SQUARES].bound + i, product_of(relative, of_y));
        if (is_shared && i > 0) continue;
        store(of[COVARIATE_SUM].bound + i, BOUND_OF(of_x, steps));
        store(of[COVARIATE_SQUARES].bound + i, product_of(relative, of_x));
    }
#undef BOUND_OF
}

#endif
