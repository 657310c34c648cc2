/* The rounding test. Rounding is monotonic, so a result is proved if both ends of its ball round
 * alike. */
#ifndef EFP_KERNELS_BALL_ROUNDING_H
#define EFP_KERNELS_BALL_ROUNDING_H

#include "arithmetic.h"

typedef struct {
    efp_type type; /* a floating one. This and the next two are constants */
    int length;    /* of the ball: up to 3, if those are renormalized */
    bool is_scaled;
    /* The result is the ball times both factors, which are powers of two. `floor` is the ball that
     * they would take to the least normal double. */
    vec factors[2], floor;
} rounding;

/* Adding and subtracting `shift` rounds to the spacing of float16 in the value's binade. */
EFP_INLINE vec nearest_half(vec value) {
    vec binade = lesser(splat(0x1p16), larger(splat(0x1p-14), binade_of(value)));
    vec shift = product_of(binade, splat(0x1.8p42));
    vec rounded = lesser(splat(0x1p16), (magnitude(value) + shift) - shift);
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
    vec tail = add_to_odd(value.low, rest + margin);
    return how.type == EFP_FLOAT64 ? value.high + tail : add_to_odd(value.high, tail);
}

EFP_INLINE vec in_format(vec value, rounding how) {
    if (how.type == EFP_FLOAT64) return value;
    if (how.type == EFP_FLOAT16) return nearest_half(unscaled(value, how));
    narrow_vec floats = __builtin_convertvector(unscaled(value, how), narrow_vec);
    return load_floats(&floats, WIDTH);
}

/* Sets the nearest value of the type, as a double, and returns the lanes in which that is not
 * proved. `rest` is the third part, if there is one. The margin outlasts the inexact additions of
 * end_of_ball, which lose under 2**-52 of `size` and of the margin itself. */
EFP_INLINE ivec try_round(ball value, vec rest, rounding how, vec *result) {
    const bool is_double = how.type == EFP_FLOAT64;
    uvec sign = {0};
    vec bias = {0};
    if (is_double && how.is_scaled) {
        /* Between the floor and twice that, doubles are spaced as subnormal results are. */
        if (how.length == 2) value = renormalize(value);
        ivec is_subnormal = magnitude(value.high) < how.floor;
        sign = (uvec)(value.high + 0) & SIGN_BIT;
        bias = zero_unless(is_subnormal, (vec)((uvec)how.floor | sign));
        value = unproved_where(is_subnormal & (magnitude(value.high) < 4 * value.bound), value);
        ball high = two_sum(value.high, bias), low = two_sum(value.low, high.low);
        ball last = two_sum(rest, low.low);
        value = (ball){high.high, low.high, value.bound + magnitude(last.low)};
        rest = last.high;
        if (how.length < 3) value.bound += magnitude(rest);
        how.length = GREATEST(how.length, 2);
    }
    vec size = magnitude(how.length == 3 ? rest : how.length == 2 ? value.low : value.high);
    ivec is_inexact = value.bound != 0;
    if (how.length == 2 && !is_double) {
        size += magnitude(value.high);
        is_inexact |= value.low != 0;
    }
    vec margin =
        zero_unless(is_inexact, product_plus(size, splat(0x1p-51), value.bound + value.bound));
    vec above = end_of_ball(value, rest, margin, how);
    vec below = end_of_ball(value, rest, 0 - margin, how);
    *result = in_format(above, how);
    if (is_double && how.is_scaled) *result = (vec)((uvec)unscaled(above - bias, how) | sign);
    if (is_double) return minus(above, below) != 0;
    return ((ivec)*result != (ivec)in_format(below, how)) | ~is_finite(above);
}

/* Sets the bits of an integer, and returns the lanes in which the renormalized ball is not exactly
 * one of the type. Within its range |high| < 2**64, so |low| <= 2**10, and all that is added to
 * `shift` is below 2**33. */
EFP_INLINE ivec try_integer(ball value, const efp_type_facts *facts, vec *result) {
    const vec shift = splat(0x1.8p52);
    vec upper = product_of(value.high, splat(0x1p-32)) + shift;
    vec lower = value.high - product_of(upper - shift, splat(0x1p32));
    *result = (vec)(((uvec)upper << 32) + ((uvec)((lower + value.low) + shift) - (uvec)shift));
    return ~((value.bound == 0) & ((lower + shift) - shift == lower) &
             ((value.low + shift) - shift == value.low) &
             (value.high - (double)facts->least >= -value.low) &
             (value.high < (double)facts->greatest + 1));
}

#endif
