/* The rounding test. Rounding is monotonic, so a result is proved if both ends of its ball round
 * alike (lemma "rounding test"). */
#ifndef EFP_KERNELS_BALL_ROUNDING_H
#define EFP_KERNELS_BALL_ROUNDING_H

#include "arithmetic.h"

typedef struct {
    efp_type type; /* a floating one. This and the next two are constants */
    int length;    /* of the ball: 2 or more for a double, and if it is 3, they are renormalized */
    bool is_scaled;
    /* The result is the ball times both factors, which are powers of two. `floor` is the ball that
     * they would take to the least normal double. */
    vec factors[2], floor;
} rounding;

/* Adding and subtracting `shift` rounds to the spacing of float16 in the value's binade. */
EFP_INLINE vec nearest_half(vec value) {
    const vec least_normal = splat(NOT_A_BOUND(0x1p-14)), overflow = splat(NOT_A_BOUND(0x1p16));
    vec binade = lesser(overflow, larger(least_normal, binade_of(value)));
    vec shift = product_of(binade, splat(0x1.8p42));
    vec rounded = lesser(overflow, (magnitude(value) + shift) - shift);
    return (vec)((uvec)rounded | ((uvec)value & SIGN_BIT));
}

EFP_INLINE vec unscaled(vec value, rounding how) {
    return how.is_scaled ? product_of(product_of(value, how.factors[0]), how.factors[1]) : value;
}

/* A double for the ball's centre plus `margin`. Only the addition of the margin to the last part is
 * inexact, and for a narrow result of up to two parts their sum. Three parts are rounded to odd,
 * which then rounds as their exact sum does (Boldo and Melquiond). */
EFP_INLINE vec end_of_ball(ball value, vec rest, vec margin, rounding how) {
    if (how.length == 1) return value.high + margin;
    if (how.length == 2) return value.high + (value.low + margin);
    vec tail = is_constant_zero(rest + margin) ? value.low : add_to_odd(value.low, rest + margin);
    /* Rounding twice can only go wrong at a midpoint, and a narrow one ends in 28 zeros. */
    vec sum = value.high + tail;
    return how.type == EFP_FLOAT64 || !any((uvec)sum << 36 == 0) ? sum
                                                                 : add_to_odd(value.high, tail);
}

EFP_INLINE ivec differ_as_floats(vec a, vec b) {
    typedef int32_t words __attribute__((vector_size(4 * WIDTH)));
    words differences = (words) __builtin_convertvector(a, narrow_vec) ^
                        (words) __builtin_convertvector(b, narrow_vec);
    return load_words(&differences) != 0;
}

/* Between the floor and twice that, doubles are spaced as subnormal results are. So a ball below
 * the floor is moved there by a bias, provided that its sign is certain. Returns that bias. It may
 * cost the last part 2**-53 of itself, which any margin covers (lemma "scaled result"). */
EFP_INLINE vec bias_subnormals(ball *value, vec *rest, rounding how) {
    ball own = how.length == 2 ? renormalize(*value) : *value;
    ivec is_subnormal = magnitude(own.high) < how.floor;
    vec bias =
        zero_unless(is_subnormal, (vec)((uvec)how.floor | ((uvec)(own.high + 0) & SIGN_BIT)));
    ball high = two_sum(own.high, bias), low = two_sum(own.low, high.low);
    ball last = how.length == 3 ? two_sum(*rest, low.low) : (ball){.low = low.low};
    *rest = last.high;
    ivec has_no_sign = least_magnitude(own) < 0, lacks_margin = (last.low != 0) & (own.bound == 0);
    *value = unproved_where(is_subnormal & (has_no_sign | lacks_margin),
                            (ball){high.high, low.high, own.bound});
    return bias;
}

/* The margin outlasts the inexact additions of end_of_ball, which lose under 2**-52 of `size` and
 * of the margin itself (lemma "ends of a ball"). */
EFP_INLINE ivec ends_round_apart(ball value, vec rest, rounding how, vec *result) {
    const bool is_double = how.type == EFP_FLOAT64;
    vec bias = {0};
    if (is_double && how.is_scaled &&
        any((magnitude(value.high + value.low) <= how.floor) &
            ((value.high != 0) | (value.low != 0))))
        bias = bias_subnormals(&value, &rest, how);
    vec size = magnitude(how.length == 3 ? rest : how.length == 2 ? value.low : value.high);
    vec inexact = value.bound; /* gcc 12 can fail on a mask that two branches set */
    if (how.length == 2 && !is_double) {
        size += magnitude(value.high);
        inexact += magnitude(value.low);
    }
    vec margin = zero_unless(inexact != 0,
                             product_plus(size, splat(UPPER_BOUND(0x1p-51)), radius_of(value)));
    vec above = end_of_ball(value, rest, margin, how);
    vec below = is_constant_zero(margin) ? above : end_of_ball(value, rest, -margin, how);
    if (is_double) {
        *result = how.is_scaled ? (vec)((uvec)unscaled(above - bias, how) | ((uvec)bias & SIGN_BIT))
                                : above;
        return minus(above, below) != 0;
    }
    *result = unscaled(above, how);
    below = unscaled(below, how);
    if (how.type == EFP_FLOAT32) return differ_as_floats(*result, below) | ~is_finite(above);
    *result = nearest_half(*result);
    return ((ivec)*result != (ivec)nearest_half(below)) | ~is_finite(above);
}

/* Sets a double that converts to the nearest value of the type, and returns the lanes in which that
 * is not proved. `rest` is the third part, if there is one. */
EFP_INLINE ivec try_round(ball value, vec rest, rounding how, vec *result) {
    ivec unproved = ends_round_apart(value, rest, how, result);
#ifdef EFP_CHECKING
    for (int i = 0; i < WIDTH; i++) {
        efp_tested_ball lane = {
            {value.high[i], how.length > 1 ? value.low[i] : 0, how.length > 2 ? rest[i] : 0},
            value.bound[i],
            {how.is_scaled ? how.factors[0][i] : 1, how.is_scaled ? how.factors[1][i] : 1},
            (*result)[i],
            how.length,
            !unproved[i]};
        efp_check_ball(&lane);
        (*result)[i] = lane.result;
        unproved[i] = lane.is_proved ? 0 : -1;
    }
#endif
    return unproved;
}

/* An exact sum over a count below SMALL_COUNT needs no test, since it is a midpoint or far from any
 * (lemma "exact quotient"). The sum is below 2**98 times a power of two that divides it, and that
 * is 2**-800 or more. This gives a double that converts to the nearest value of the type. */
EFP_INLINE vec round_exact_quotient(ball sum, count_reciprocal by, efp_type type, int length) {
    PRECONDITION(!any(by.count >= SMALL_COUNT));
    if (type == EFP_FLOAT32) {
        ball odd = {.high = length > 1 ? add_to_odd(sum.high, sum.low) : sum.high};
        return divide_by_count(odd, by, 1).high;
    }
    if (length > 1) sum = renormalize(sum);
    vec first = product_of(sum.high, by.high);
    ball rest = {.high = fused(-first, by.count, sum.high) + sum.low};
    return first + divide_by_count(rest, by, 1).high;
}

/* Sets the bits of an integer, and returns the lanes in which the renormalized ball is not exactly
 * one of the type (lemma "integer result"). */
EFP_INLINE ivec try_integer(ball value, const efp_type_facts *facts, vec *result) {
    const vec shift = splat(0x1.8p52);
    vec upper = product_of(value.high, splat(NOT_A_BOUND(0x1p-32))) + shift;
    vec lower = value.high - product_of(upper - shift, splat(NOT_A_BOUND(0x1p32)));
    *result = (vec)(((uvec)upper << 32) + ((uvec)((lower + value.low) + shift) - (uvec)shift));
    return ~((value.bound == 0) & ((lower + shift) - shift == lower) &
             ((value.low + shift) - shift == value.low) &
             (value.high - (double)facts->least >= -value.low) &
             (value.high < (double)facts->greatest + 1));
}

#endif
