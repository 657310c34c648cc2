/* Totals and weighted means in two short loops, where `finish` takes several. This is for sums of
 * few terms. What it leaves goes to `finish`. */
#ifndef EFP_KERNELS_BALL_BY_WEIGHT_H
#define EFP_KERNELS_BALL_BY_WEIGHT_H

#include "rounding.h"

enum { WEIGHTED_BATCH = 128 };

/* Here a bound of NaN means that the result is NaN, as it is for fewer than `min_count` terms. The
 * balls of floats have no low parts, unless they are `wide`. */
typedef struct {
    efp_balls sum, weight; /* a total has no weight */
    const double *count;
    double min_count;
    bool wide; /* a constant */
} weighted_sums;

EFP_INLINE ball stored_ball(efp_balls from, size_t i, int length) {
    return (ball){load(from.high + i), length > 1 ? load(from.low + i) : splat(0),
                  load(from.bound + i)};
}

/* Exact whole numbers suit divide_by_count, which proves ties. Land has only exact zeros. */
typedef enum { ANY_WEIGHTS, WHOLE_WEIGHTS, ZERO_WEIGHTS } weight_kind;

EFP_INLINE weight_kind kind_of_weights(efp_balls weights, batch lanes, int length) {
    ivec bits = {0};
    EACH_VECTOR(i, lanes) {
        const ball weight = stored_ball(weights, lanes.first + i, length);
        if (any((nearest(weight.high) != weight.high) | (weight.low != 0) | (weight.bound != 0) |
                ~(magnitude(weight.high) < (double)SMALL_COUNT)))
            return ANY_WEIGHTS;
        bits |= (ivec)weight.high;
    }
    return any(bits != 0) ? WHOLE_WEIGHTS : ZERO_WEIGHTS;
}

EFP_INLINE void divide_sums(weighted_sums in, batch lanes, efp_balls to, bool by_counts,
                            int length) {
    EACH_VECTOR(i, lanes) {
        ball sum = stored_ball(in.sum, lanes.first + i, length);
        const ball weight = stored_ball(in.weight, lanes.first + i, length);
        const ivec is_nan =
            ~is_number(sum.bound) | ((weight.high + weight.low == 0) & (weight.bound == 0));
        if (length > 1) sum = renormalize(sum);
        sum = by_counts ? divide_by_count(sum, reciprocal_of_count(weight.high), length)
                        : divide(sum, length > 1 ? renormalize(weight) : weight, length);
        store(to.high + i, sum.high);
        if (length > 1) store(to.low + i, sum.low);
        store(to.bound + i, (vec)((ivec)lesser(splat(INFINITY), sum.bound) | is_nan));
    }
}

EFP_INLINE void store_results(char *results, size_t i, vec values, efp_type type) {
    const narrow_vec floats = __builtin_convertvector(values, narrow_vec);
    type == EFP_FLOAT64 ? store(results + i * sizeof(double), values)
                        : (void)memcpy(results + i * sizeof(float), &floats, sizeof floats);
}

/* Returns whether any lane is `left`, as each NaN is. A branch would lengthen the loop's chain. */
EFP_INLINE bool round_stored(efp_balls balls, size_t n, char *results, ivec *left, efp_type type,
                             int length) {
    /* Only the test of three parts can tell a float from a tie that is within a double's last
     * place. */
    const rounding how = {.type = type, .length = length + (length > 1 && type == EFP_FLOAT32)};
    ivec all_left = {0};
    for (size_t i = 0; i < n; i += WIDTH) {
        vec result;
        const ball own = stored_ball(balls, i, length);
        bool needs_test = how.length < 3 || any(own.bound > 0);
        IF_CHECKING(needs_test = true;)
        if (needs_test) {
            *left = try_round(how.length > 2 ? renormalize(own) : own, splat(0), how, &result);
        } else { /* lemma "rounding to odd" */
            result = add_to_odd(own.high, own.low);
            *left = ~is_finite(own.high + own.low + own.bound);
        }
        all_left |= *left++;
        store_results(results, i, result, type);
    }
    return any(all_left);
}

/* Returns whether it proves all lanes, in half the time of round_stored. A finite bound must be
 * zero, or cover the rounding of its centre (lemma "one margin"). */
EFP_INLINE bool round_all_floats(efp_balls balls, size_t n, char *results) {
    typedef int32_t float_bits __attribute__((vector_size(sizeof(narrow_vec))));
    const vec factor = splat(UPPER_BOUND(8));
    const float_bits nan = (float_bits) __builtin_convertvector(splat(NAN), narrow_vec);
    float_bits differences = {0};
    vec widest = {0};
    for (size_t i = 0; i < n; i += WIDTH) {
        const ball own = stored_ball(balls, i, 1);
        PRECONDITION(!any((own.bound > 0) &
                          (own.bound * (factor - 2) < magnitude(own.high) * NOT_A_BOUND(0x1p-51))));
        const narrow_vec above =
            __builtin_convertvector(product_plus(own.bound, factor, own.high), narrow_vec);
        const narrow_vec below =
            __builtin_convertvector(product_plus(own.bound, -factor, own.high), narrow_vec);
        differences |= (float_bits)above ^ (float_bits)below;
        widest = greater(widest, own.bound);
        const float_bits is_kept = above == above; /* NOLINT: NaN differs */
        const float_bits result = ((float_bits)above & is_kept) | (nan & ~is_kept);
        memcpy(results + i * sizeof(float), &result, sizeof result);
    }
    IF_CHECKING(widest = splat(INFINITY);) /* so that try_round shows each ball to the check */
    return !any((load_words(&differences) != 0) | (widest == INFINITY));
}

/* Writes the results that are NaN. Returns whether any other is still `left`. */
EFP_INLINE bool write_nan(const double *bounds, size_t n, char *results, ivec *left,
                          efp_type type) {
    ivec all_left = {0};
    for (size_t i = 0; i < n; i += WIDTH) {
        const ivec is_nan = ~is_number(load(bounds + i));
        all_left |= *left++ &= ~is_nan;
        const bool single = type == EFP_FLOAT32;
        const char *place = results + i * (single ? sizeof(float) : sizeof(double));
        store_results(results, i, pick(is_nan, splat(NAN), load_reals(place, single, WIDTH)), type);
    }
    return any(all_left);
}

/* Writes whole vectors of results, of a constant `type` that is float32 or float64. Lists the lanes
 * that it does not prove, and returns their number. */
EFP_INLINE size_t round_by_weight(weighted_sums in, size_t n, char *results, uint32_t *unproved,
                                  efp_type type) {
    const int length = type == EFP_FLOAT64 || in.wide ? 2 : 1;
    _Alignas(CACHE_LINE) double means[3][WEIGHTED_BATCH];
    for (size_t i = 0; i < n && in.min_count > 0; i += WIDTH) {
        const ivec is_short = load(in.count + i) < in.min_count;
        store(in.sum.bound + i, (vec)((ivec)load(in.sum.bound + i) | is_short));
    }
    size_t count = 0;
    for (batch lanes = {0, 0}; lanes.first < n; lanes.first += lanes.n) {
        lanes.n = LEAST(n - lanes.first, WEIGHTED_BATCH);
        efp_balls balls = {in.sum.high + lanes.first, in.sum.low + lanes.first,
                           in.sum.bound + lanes.first};
        char *own = results + lanes.first * (type == EFP_FLOAT64 ? sizeof(double) : sizeof(float));
        const weight_kind kind =
            in.weight.high ? kind_of_weights(in.weight, lanes, length) : ANY_WEIGHTS;
        if (kind == ZERO_WEIGHTS) {
            EACH_VECTOR(i, lanes) store_results(own, i, splat(NAN), type);
            continue;
        }
        const bool by_counts = kind == WHOLE_WEIGHTS;
        if (in.weight.high) {
            balls = (efp_balls){means[0], means[1], means[2]};
            by_counts ? divide_sums(in, lanes, balls, true, length)
                      : divide_sums(in, lanes, balls, false, length);
        }
        ivec left[WEIGHTED_BATCH / WIDTH];
        if (length == 1 && !by_counts && round_all_floats(balls, lanes.n, own)) continue;
        if (!round_stored(balls, lanes.n, own, left, type, length) ||
            !write_nan(balls.bound, lanes.n, own, left, type))
            continue;
        EACH_VECTOR(i, lanes)
        count = list_lanes(lane_bits(left[i / WIDTH]), lanes.first + i, n, unproved, count);
    }
    return count;
}

#endif
