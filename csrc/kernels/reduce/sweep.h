/* The sweeps that are compiled: a block becomes one ball, a ball for each row, or one for each
 * column. */
#ifndef EFP_KERNELS_REDUCE_SWEEP_H
#define EFP_KERNELS_REDUCE_SWEEP_H

#include "sweep_loops.h"

/* The unit is so coarse that no plain sum of upper parts rounds. */
static double grid_unit(const efp_sweep *request) {
    efp_extent extent = request->extent;
    size_t terms = request->loop == BY_ROW ? extent.columns : extent.rows;
    if (request->loop == ALONG)
        terms =
            steps_along(extent) > SHORT_CHAIN ? steps_along(extent) : extent.rows * extent.columns;
    int spare_bits = 64 - __builtin_clzll(terms | 7);
    return power_of_two(GREATEST(request->top + spare_bits - DBL_MANT_DIG, 1 - EXPONENT_BIAS));
}

/* The combinations that are compiled: the adder, the filter, the type and the factors. */
enum { DOUBLES, FLOATS };
/* clang-format off */
#define EACH_FILTER(X, adder, single) \
    X(adder, KEEP_ALL, single, ALONE) \
    X(adder, DROP_NAN, single, ALONE) \
    X(adder, BY_MASK, single, ALONE) \
    X(adder, KEEP_EVEN, single, ALONE) \
    X(adder, SWAP_BYTES, single, ALONE)
#define UP_TO_TWO_FACTORS(X, adder, single) \
    X(adder, KEEP_ALL, single, ALONE) \
    X(adder, KEEP_ALL, single, TIMES_Y) \
    X(adder, KEEP_ALL, single, SQUARED)
#define ANY_FACTORS(X, adder, single) \
    UP_TO_TWO_FACTORS(X, adder, single) \
    X(adder, DROP_NAN, single, SQUARED) \
    X(adder, KEEP_ALL, single, SQUARED_TIMES_Y)
#define EACH_VARIANT(X) \
    EACH_FILTER(X, SPLIT, DOUBLES) \
    EACH_FILTER(X, PLAIN, FLOATS) \
    X(PLAIN, KEEP_ALL, DOUBLES, ALONE) \
    X(GRID, KEEP_ALL, DOUBLES, ALONE) \
    UP_TO_TWO_FACTORS(X, GRID, FLOATS) \
    X(CHECKED, KEEP_ALL, DOUBLES, ALONE) \
    X(CHECKED, KEEP_ALL, FLOATS, ALONE) \
    ANY_FACTORS(X, ROUGH, FLOATS) \
    ANY_FACTORS(X, CLOSE, FLOATS) \
    ANY_FACTORS(X, CLOSE, DOUBLES)
/* clang-format on */

/* Each is a function of its own, so that its loops have the registers to themselves. */
#define DEFINE_VARIANT(adder, filter, single, factor)                                         \
    __attribute__((noinline)) static unsigned sweep_##adder##filter##single##factor(          \
        const efp_sweep *request, efp_extent extent) {                                        \
        return sweep_with(variant_for(request, adder, filter, single, factor), request->loop, \
                          extent);                                                            \
    }

EFP_INLINE sweep_variant variant_for(const efp_sweep *request, efp_adder adder, efp_filter filter,
                                     bool single, factor_kind factor) {
    vec unit = splat(adder == GRID ? grid_unit(request) : 1);
    return (sweep_variant){.flip = (ivec){0} - (int64_t)request->mask_drops,
                           .unit = unit,
                           .per_unit = 1 / unit,
                           .x = request->x,
                           .y = request->y,
                           .mask = request->mask,
                           .out = request->out,
                           .extras = adder == GRID ? request->maxima : request->counts,
                           .adder = adder,
                           .filter = filter,
                           .single = single,
                           .factor = factor};
}

EACH_VARIANT(DEFINE_VARIANT)

static unsigned sweep_listed(const efp_sweep *request, efp_extent extent) {
    bool is_square = request->x.data == request->y.data && request->x.pitch == request->y.pitch &&
                     request->x.repeats == request->y.repeats;
    factor_kind factor = request->factors == 3   ? SQUARED_TIMES_Y
                         : request->factors != 2 ? ALONE
                         : is_square             ? SQUARED
                                                 : TIMES_Y;
    fpu_clear_flags();
#define TRY_VARIANT(its_adder, its_filter, is_single, its_factor)           \
    if (request->adder == (its_adder) && request->filter == (its_filter) && \
        request->x.single == (is_single) && factor == (its_factor))         \
        return sweep_##its_adder##its_filter##is_single##its_factor(request, extent);
    EACH_VARIANT(TRY_VARIANT)
    return UNLISTED_VARIANT;
}

static void repeat_first_vector(double *lanes, size_t n) {
    for (size_t i = WIDTH; i < n; i += WIDTH) store(lanes + i, load(lanes));
}

/* Weights that broadcast give every lane the same sum, so one vector of lanes is enough. */
static unsigned sweep(efp_sweep *request) {
    efp_extent extent = request->extent;
    size_t *lanes = request->loop == BY_ROW ? &extent.rows : &extent.columns;
    size_t all = *lanes;
    if (request->loop != ALONG && request->factors == 1 && request->filter == KEEP_ALL &&
        request->adder != GRID &&
        (request->loop == BY_ROW ? request->x.pitch == 0 : request->x.repeats))
        *lanes = LEAST(all, WIDTH);
    unsigned raised = sweep_listed(request, extent);
    if (*lanes < all) {
        repeat_first_vector(request->out.high, all);
        repeat_first_vector(request->out.low, all);
        repeat_first_vector(request->out.bound, all);
    }
    return raised;
}

static void absorb(efp_balls sum, efp_balls term, size_t n, int sign) {
    for (size_t i = 0; i < n; i += WIDTH) {
        ball next = load_ball(term, i);
        ball total = add_checked(load_ball(sum, i), product_of(splat(sign), next.high));
        if (any(next.low != 0)) total = add_checked(total, product_of(splat(sign), next.low));
        total.bound += next.bound;
        store_ball(sum, i, total);
    }
}

static void take_poison(efp_balls balls, size_t n, int sign,
                        double *const counts[PLANES_PER_QUANTITY]) {
    for (size_t i = 0; i < n; i += WIDTH) {
        ball sum = load_ball(balls, i);
        vec high = product_of(splat(sign), sum.high);
        ivec is_kind[] = {[NANS] = ~is_number(high),
                          [POSITIVE_INFINITIES] = high == INFINITY,
                          [NEGATIVE_INFINITIES] = high == -INFINITY};
        UNROLLED for (int kind = NANS; kind < PLANES_PER_QUANTITY; kind++) {
            if (counts[kind])
                store(counts[kind] + i, load(counts[kind] + i) + ones_where(is_kind[kind]));
        }
        ivec finite = magnitude(high) < INFINITY;
        store_ball(balls, i,
                   (ball){zero_unless(finite, sum.high), zero_unless(finite, sum.low),
                          zero_unless(finite, sum.bound)});
    }
}

#endif
