/* Arithmetic on values with a rigorous error bound, which is zero only if the value is exact.
 *
 * Bounds are themselves rounded, a relative 2**-53 at a time; the rounding doubles them to cover
 * that. Overflow leaves a NaN or an infinity behind, and such a lane proves nothing. */
#ifndef EFP_KERNELS_BALL_ARITHMETIC_H
#define EFP_KERNELS_BALL_ARITHMETIC_H

#include "../simd/vector.h"

typedef struct {
    vec high, low, bound;
} ball;

EFP_INLINE ball load_ball(efp_balls balls, size_t i) {
    return (ball){load(balls.high + i), load(balls.low + i), load(balls.bound + i)};
}

EFP_INLINE void store_ball(efp_balls balls, size_t i, ball value) {
    store(balls.high + i, value.high);
    store(balls.low + i, value.low);
    store(balls.bound + i, value.bound);
}

/* Below this, the residual of a product or quotient may underflow. */
#define SMALL 0x1p-960

/* a + b == high + low (Knuth's TwoSum). */
EFP_INLINE ball two_sum(vec a, vec b) {
    vec sum = a + b;
    vec from_b = sum - a;
    return (ball){.high = sum, .low = minus(a, minus(sum, from_b)) + minus(b, from_b)};
}

/* A number that lies beside its nearest double on the side of `rest`, cut toward zero and made odd
 * if anything was cut. It rounds to a float as the number does. */
EFP_INLINE vec made_odd(vec nearest_double, vec rest) {
    uvec bits = (uvec)nearest_double;
    uvec inexact = (uvec)(magnitude(rest) > 0) & 1;
    return (vec)((bits - ((bits ^ (uvec)rest) >> 63 & inexact)) | inexact);
}

EFP_INLINE vec add_to_odd(vec a, vec b) {
    ball sum = two_sum(a, b);
    return made_odd(sum.high + 0, sum.low);
}

EFP_INLINE ball add_low(ball sum, vec term) {
    ball low = two_sum(sum.low, term);
    return (ball){sum.high, low.high, sum.bound + magnitude(low.low)};
}

/* The checked two-term add. */
EFP_INLINE ball add_checked(ball sum, vec term) {
    ball high = two_sum(sum.high, term);
    sum.high = high.high;
    return add_low(sum, high.low);
}

/* Leaves `low` within half a unit in the last place of `high`. */
EFP_INLINE ball renormalize(ball value) {
    ball result = two_sum(value.high, value.low);
    result.bound = value.bound;
    return result;
}

EFP_INLINE ivec is_small(vec value) { return (magnitude(value) < SMALL) & (value != 0); }

/* a * b == high + low, except where the bound is not zero or the product overflows. */
EFP_INLINE ball two_product(vec a, vec b) {
    vec product = product_of(a, b);
    ivec underflows = (magnitude(product) < SMALL) & (a != 0) & (b != 0);
    return (ball){product, fused(a, b, -product), zero_unless(underflows, splat(DBL_MIN))};
}

/* A bound times a magnitude, which does not underflow to a claim of exactness. */
EFP_INLINE vec scale_bound(vec bound, vec factor) {
    return zero_unless(bound != 0, bound * factor + DBL_MIN);
}

/* Of renormalized values. What the low parts add is below 2**-51 of the product, so rounding it and
 * leaving out low * low costs less than 2**-102. */
EFP_INLINE ball multiply_balls(ball a, ball b) {
    ball product = two_product(a.high, b.high);
    ivec has_low = (a.low != 0) | (b.low != 0);
    if (!any(has_low | (a.bound + b.bound != 0))) return product;
    product.low = product_plus(a.high, b.low, product_plus(a.low, b.high, product.low));
    product.bound += zero_unless(has_low, magnitude(product.high) * 0x1p-102) +
                     scale_bound(a.bound, magnitude(b.high) + b.bound) +
                     scale_bound(b.bound, magnitude(a.high));
    return product;
}

/* The low parts are rounded twice. */
EFP_INLINE ball subtract_balls(ball a, ball b) {
    ball high = two_sum(a.high, -b.high);
    vec low = minus(a.low, b.low);
    vec size = magnitude(low) + magnitude(high.low);
    return (ball){high.high, high.low + low, a.bound + b.bound + scale_bound(size, splat(0x1p-52))};
}

EFP_INLINE ball invalidate_where(ivec invalid, ball value) {
    value.bound = pick(invalid, splat(INFINITY), value.bound);
    return value;
}

/* Both must be renormalized. The residual n - (first + second) d is worked out exactly, save for
 * the parts that go into `slack`, so a quotient that is exactly a midpoint comes out exact. */
EFP_INLINE ball divide(ball n, ball d) {
    vec first = n.high / d.high;
    ball rest = two_sum(fused(-first, d.high, n.high), n.low);
    vec residual = fused(-first, d.low, rest.high);
    vec second = residual / d.high;
    vec slack = magnitude(rest.low) + magnitude(fused(-second, d.high, residual)) + n.bound +
                zero_unless(is_small(n.high) | is_small(residual), splat(DBL_MIN));
    vec size = magnitude(d.high);
    ivec valid = (size > 0x1p-1000) & (size < 0x1p1000);
    if (any((d.low != 0) | (d.bound != 0))) {
        slack += scale_bound(zero_unless(d.low != 0, splat(0x1p-50)), magnitude(residual)) +
                 scale_bound(d.bound, 2 * magnitude(first) + DBL_MIN);
        valid &= d.bound < size * 0x1p-20;
    }
    /* A power of two of at least 2 / |d|, which covers what d's own errors add. */
    vec inverse = (vec)(INFINITY_BITS - (uvec)binade_of(size));
    return invalidate_where(~valid, (ball){first, second, scale_bound(slack, inverse)});
}

/* Of a renormalized value. One Newton step is good to a relative 2**-102, and a change b in the
 * square moves the root by less than b / root. */
EFP_INLINE ball root(ball square) {
    vec first = square_root(square.high);
    vec inverse = 1 / first;
    vec residual = fused(-first, first, square.high);
    vec second = product_of(residual + square.low, 0.5 * inverse);
    vec bound = zero_unless((residual != 0) | (square.low != 0) | (square.bound != 0),
                            first * 0x1p-100 + square.bound * inverse);
    ivec nonzero = (square.high != 0) | (square.bound != 0);
    ivec valid = (square.high > SMALL) & (square.bound < square.high * 0x1p-20);
    return invalidate_where(
        nonzero & ~valid, (ball){first, zero_unless(nonzero, second), zero_unless(nonzero, bound)});
}

#endif
