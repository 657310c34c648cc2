/* The sums of floats against a series, in one double each and straight from memory. The floats lose
 * their first value as a pivot, and need no scale, since no square of theirs underflows. */
#ifndef EFP_KERNELS_PAIRS_PLAIN_SUMS_H
#define EFP_KERNELS_PAIRS_PLAIN_SUMS_H

#include "sums.h"

/* Of d = y - pivot: its sum, that of d d and of d times the scaled series, and the count. */
typedef struct {
    vec sum, squares, products, count;
} plain_sums;

EFP_INLINE plain_sums sum_plainly(efp_pair_source y, vec pivot, const vec *series, size_t steps,
                                  bool skips_nan) {
    plain_sums chains[2] = {0};
    for (size_t s = 0; s < steps; s += 2) {
        UNROLLED for (size_t u = 0; u < 2; u++, y.data += y.step) {
            if (u == 1 && s + 1 == steps) break;
            __builtin_prefetch((const void *)beyond(y.data, y.ahead));
            vec value = load_lanes(y.data, 0, WIDTH, y.single, true), d = value - pivot;
            if (skips_nan) d = zero_unless(is_number(value), d);
            if (skips_nan) chains[u].count += ones_where(is_number(value));
            chains[u].sum += d;
            chains[u].squares = fused(d, d, chains[u].squares);
            chains[u].products = fused(d, series[s + u], chains[u].products);
        }
    }
    return (plain_sums){chains[0].sum + chains[1].sum, chains[0].squares + chains[1].squares,
                        chains[0].products + chains[1].products,
                        skips_nan ? chains[0].count + chains[1].count : splat((double)steps)};
}

/* At least the root, and within a tenth of it: halving the bits takes a tangent of that curve. */
EFP_INLINE vec root_above(vec value) {
    return zero_unless(value != 0, (vec)(((uvec)value >> 1) + (bits_of(1) >> 1) + 1));
}

EFP_INLINE void add_plain_sum(efp_pair_sums *sums, efp_quantity quantity, size_t lane, vec sum,
                              vec bound, vec shrinkage) {
    efp_balls to = sums->of[quantity];
    if (sums->is_started) {
        sum += product_of(load(to.high + lane), number_or_zero(shrinkage));
        bound = product_plus(magnitude(sum), splat(0x1p-53),
                             bound + scale_bound(load(to.bound + lane), shrinkage));
    }
    store(to.high + lane, sum);
    store(to.bound + lane, bound);
}

/* With m steps, a term is rounded once as d, twice so in a square, and at most m / 2 + 2 times as
 * it is added. The series is below one, and the sum of |d| is at most the root of m times that of d
 * d. The products of a scaled series may underflow, by far less. */
EFP_INLINE void add_plain_vector(const efp_pair_steps *request, efp_pair_sums *sums,
                                 const lane_buffers *own, size_t lane, size_t n) {
    const double steps = (double)request->steps;
    efp_pair_source y = request->of[PAIR_Y];
    bool in_place = n == WIDTH && y.single && y.lane == sizeof(float);
    if (!in_place) fill_buffer(&y, lane, request->steps, n, own->values[PAIR_Y]);
    y.data += (ptrdiff_t)lane * y.lane;
    vec pivot = sums->is_started ? load(sums->pivots[PAIR_Y] + lane)
                                 : number_or_zero(in_place ? load_floats(y.data, WIDTH)
                                                           : own->values[PAIR_Y][0]);
    const efp_pair_source floats = {y.data, y.step, sizeof(float), y.ahead, true};
    const efp_pair_source buffer = {.data = (const char *)own->values[PAIR_Y], .step = sizeof(vec)};
#define SUM(from)                                                                            \
    (request->skips_nan ? sum_plainly(from, pivot, own->scaled_series, request->steps, true) \
                        : sum_plainly(from, pivot, own->scaled_series, request->steps, false))
    plain_sums found = in_place ? SUM(floats) : SUM(buffer);
#undef SUM
    sums->has_gaps |= any(found.count != steps);
    chunk to = chunk_of(sums, lane, found.count);
    if (lane == 0 || request->skips_nan)
        add_covariate(request, &to, &own->series, &own->series_sums);
    store(sums->pivots[PAIR_Y] + lane, pivot);
    vec relative = splat((steps / 2 + 4) * 0x1p-53);
    /* The series' sums do not serve a lane that keeps only some steps. */
    vec bound =
        (vec)((ivec)product_of(relative, root_above(product_of(found.squares, splat(steps)))) |
              ((found.count != 0) & (found.count != steps)));
    add_plain_sum(sums, SUM_REAL, lane, found.sum, bound, splat(1));
    add_plain_sum(sums, PRODUCTS, lane, found.products, zero_unless(own->series.unit != 0, bound),
                  own->series.shrinkage);
    if (needs(request, SQUARES))
        add_plain_sum(sums, SQUARES, lane, found.squares, product_of(relative, found.squares),
                      splat(1));
}

#endif
