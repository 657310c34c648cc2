/* Arithmetic on balls: one or two doubles, and a bound on their distance from the true value, which
 * is zero only if they are exact. A `length` is that number of doubles, and is a constant.
 *
 * The lemmas are in docs/proofs.rst, and u is 2**-53. Overflow leaves a NaN or an infinity behind,
 * and such a lane proves nothing (lemma "overflow"). */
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

/* Bounds are themselves rounded, but the true value is certainly within this of the centre
 * (lemma "ball"). */
EFP_INLINE vec radius_of(ball value) { return UPPER_BOUND(value.bound + value.bound); }

/* Operations that lose nothing, or measure what they lose. */

/* Of a product that has this value, or of the root of one (lemma "exact product"). */
EFP_INLINE ivec residual_may_underflow(vec value) {
    return magnitude(value) < UNDERFLOW_BOUND(0x1p-960);
}

/* a + b == high + low, by Knuth's TwoSum (lemma "exact sum"). */
EFP_INLINE ball two_sum(vec a, vec b) {
    vec sum = a + b;
    vec from_b = sum - a;
    return (ball){.high = sum, .low = minus(a, minus(sum, from_b)) + minus(b, from_b)};
}

/* The same for a - b. */
EFP_INLINE ball two_difference(vec a, vec b) {
    vec difference = a - b;
    vec from_b = a - difference;
    return (ball){.high = difference, .low = minus(a, difference + from_b) + minus(from_b, b)};
}

/* A number that lies beside its nearest double on the side of `rest`, cut toward zero and made odd
 * if anything was cut. It rounds to any format of up to 51 bits as the number does
 * (lemma "rounding to odd"). */
EFP_INLINE vec made_odd(vec nearest_double, vec rest) {
    uvec bits = (uvec)nearest_double;
    uvec inexact = (uvec)(magnitude(rest) > 0) & 1;
    return (vec)((bits - ((bits ^ (uvec)rest) >> 63 & inexact)) | inexact);
}

EFP_INLINE vec add_to_odd(vec a, vec b) {
    ball sum = two_sum(a, b);
    return made_odd(sum.high + 0, sum.low);
}

/* What the low part cannot hold goes into the bound (lemma "sum"). */
EFP_INLINE ball add_low(ball sum, vec term) {
    ball low = two_sum(sum.low, term);
    return (ball){sum.high, low.high, sum.bound + UPPER_BOUND(magnitude(low.low))};
}

/* What two doubles cannot hold goes into the bound. */
EFP_INLINE ball add_checked(ball sum, vec term) {
    ball high = two_sum(sum.high, term);
    sum.high = high.high;
    return add_low(sum, high.low);
}

/* Leaves |low| <= 2**-53 |high|. */
EFP_INLINE ball renormalize(ball value) {
    ball result = two_sum(value.high, value.low);
    result.bound = value.bound;
    return result;
}

/* The same value in one double (lemma "exact sum"). */
EFP_INLINE ball shortened(ball value) {
    value = renormalize(value);
    return (ball){.high = value.high, .bound = value.bound + UPPER_BOUND(magnitude(value.low))};
}

EFP_INLINE bool is_renormalized(ball value, int length) {
    const double most = length > 1 ? NOT_A_BOUND(0x1p-53) : 0;
    return !any(magnitude(value.low) > magnitude(value.high) * most);
}

/* a * b == high + low, except where the bound is not zero or the product overflows
 * (lemma "exact product"). */
EFP_INLINE ball two_product(vec a, vec b) {
    vec product = product_of(a, b);
    ivec underflows = residual_may_underflow(product) & (a != 0) & (b != 0);
    return (ball){product, fused(a, b, -product),
                  zero_unless(underflows, splat(UNDERFLOW_BOUND(DBL_MIN)))};
}

/* A bound times a magnitude, which does not underflow to a claim of exactness
 * (lemma "rounded bounds"). */
EFP_INLINE vec scale_bound(vec bound, vec factor) {
    return zero_unless(bound != 0, product_plus(bound, factor, splat(UNDERFLOW_BOUND(DBL_MIN))));
}

/* A bound of NaN proves nothing. */
EFP_INLINE ball unproved_where(ivec where, ball value) {
    return (ball){value.high, value.low, (vec)((ivec)value.bound | where)};
}

/* The operands of the rest are renormalized. With a length of 1, their low parts are zero. */

/* a * b + c. The product is left out if the compiler sees that a factor is zero. */
EFP_INLINE vec plus_product(vec c, vec a, vec b) {
    return is_constant_zero(a) || is_constant_zero(b) ? c : product_plus(a, b, c);
}

/* For a loop that bounds the loss itself. */
EFP_INLINE ball product_without_bound(ball a, ball b, int length) {
    vec high = product_of(a.high, b.high);
    if (length == 1) return (ball){.high = high};
    vec low = plus_product(fused(a.high, b.high, -high), a.low, b.high);
    return (ball){.high = high, .low = plus_product(low, a.high, b.low)};
}

/* One double loses u of the product, and two lose 13 u**2 (lemma "product"). The bound leaves room
 * for the subtraction in a determinant. */
EFP_INLINE ball multiply(ball a, ball b, int length) {
    PRECONDITION(is_renormalized(a, length) && is_renormalized(b, length));
    ball product = product_without_bound(a, b, length);
    vec a_size = is_constant_zero(a.bound) ? magnitude(a.high) : magnitude(a.high) + a.bound;
    vec b_size = is_constant_zero(b.bound) ? magnitude(b.high) : magnitude(b.high) + b.bound;
    vec underflow = zero_unless(lesser(a_size, b_size) != 0, splat(UNDERFLOW_BOUND(DBL_MIN)));
    double relative = UPPER_BOUND(0x1p-52);
    if (length > 1) relative = UPPER_BOUND(0x1p-101);
    vec bound = product_plus(magnitude(product.high), splat(relative), underflow);
    bound = plus_product(bound, a.bound, UPPER_BOUND(b_size));
    bound = plus_product(bound, b.bound, UPPER_BOUND(a_size));
    return (ball){product.high, product.low, bound};
}

/* a b - c d. The subtraction loses u of both products in one double, and 17 u**2 in two
 * (lemma "determinant"). */
EFP_INLINE ball determinant(ball a, ball b, ball c, ball d, int length) {
    ball plus = multiply(a, b, length), less = multiply(c, d, length);
    vec bound = plus.bound + less.bound;
    if (length == 1) return (ball){.high = plus.high - less.high, .bound = bound};
    ball high = two_sum(plus.high, -less.high);
    return (ball){high.high, high.low + minus(plus.low, less.low), bound};
}

/* At least 1 / |value| and at most twice that, from 2**-1022 to below 2**1023. */
EFP_INLINE vec inverse_above(vec value) {
    return (vec)(bits_of(NOT_A_BOUND(0x1p1023)) - (uvec)binade_of(value));
}

/* The ball holds nothing of a smaller magnitude, but for what its low part takes away. */
EFP_INLINE vec least_magnitude(ball value) { return magnitude(value.high) - radius_of(value); }

/* Whether the inverse of all that a ball holds is a normal double (lemma "quotient"). */
EFP_INLINE ivec is_divisor(ball value) {
    ivec is_large = least_magnitude(value) > UNDERFLOW_BOUND(0x1p-1000);
    return is_large & (magnitude(value.high) < OVERFLOW_BOUND(0x1p1000));
}

/* Whether all that a ball holds is positive, and leaves its root a residual that does not
 * underflow. */
EFP_INLINE ivec is_radicand(ball value) {
    return (value.high > radius_of(value)) & ~residual_may_underflow(value.high);
}

/* One double loses u of the quotient, and two lose 25 u**2. Twice the slack leaves room for d's low
 * part (lemma "quotient"). */
EFP_INLINE ball divide(ball n, ball d, int length) {
    PRECONDITION(is_renormalized(n, length) && is_renormalized(d, length));
    vec first = n.high / d.high, second = {0};
    if (length > 1) {
        vec inverse = 1 / d.high;
        first = product_of(n.high, inverse);
        second = product_of(fused(-first, d.low, fused(-first, d.high, n.high) + n.low), inverse);
    }
    double relative = UPPER_BOUND(0x1p-53);
    if (length > 1) relative = UPPER_BOUND(0x1p-101);
    vec slack = UPPER_BOUND(n.bound);
    slack = product_plus(magnitude(n.high), splat(relative), slack + UNDERFLOW_BOUND(DBL_MIN));
    slack = product_plus(magnitude(first), UPPER_BOUND(d.bound), slack);
    vec bound = zero_unless(magnitude(n.high) + n.bound != 0,
                            product_plus(slack + slack, inverse_above(least_magnitude(d)),
                                         splat(UNDERFLOW_BOUND(DBL_MIN))));
    return unproved_where(~is_divisor(d), (ball){first, second, bound});
}

/* A whole number below LARGEST_COUNT, and its reciprocal to 104 bits. */
#define LARGEST_COUNT 0x1p50
typedef struct {
    vec count, high, low;
} count_reciprocal;

EFP_INLINE count_reciprocal reciprocal_of_count(vec count) {
    vec high = 1 / count;
    return (count_reciprocal){count, high, product_of(fused(-count, high, splat(1)), high)};
}

/* As divide, but its loss is measured, since means of a few values are often ties. `last` is the
 * exact quotient if that is a double (lemmas "quotient by a count" and "exact quotient"). */
EFP_INLINE ball divide_by_count(ball n, count_reciprocal by, int length) {
    vec first = product_of(n.high, by.high);
    ball rest =
        length > 1 ? two_sum(fused(-first, by.count, n.high), n.low) : (ball){.high = n.high};
    vec last = fused(rest.high, by.high, product_of(rest.high, by.low));
    vec slack = UPPER_BOUND(magnitude(fused(-last, by.count, rest.high)));
    if (length > 1) slack += UPPER_BOUND(magnitude(rest.low));
    if (!is_constant_zero(n.bound)) slack += UPPER_BOUND(n.bound);
    return (ball){length > 1 ? first : last, length > 1 ? last : splat(0),
                  scale_bound(slack, magnitude(by.high))};
}

/* Below this, the product of two counts is a count, and a count times a midpoint of floats is an
 * even double. */
enum { SMALL_COUNT = 1 << 25 };

/* (n Q - S**2) / N, for the squares Q and the sum S of the same n values. It takes half the time of
 * determinant and divide_by_count, and its operands need not be renormalized. Their low parts and
 * bounds are below 2**-20 of Q and of the root of n Q, and Q is zero or above 2**-930.
 *
 * One double loses 6.1 u of n Q. Two lose 25 u**2 of it, and 7 u of what the low parts add
 * (lemma "variance by a count"). */
EFP_INLINE ball variance_by_count(ball squares, ball sum, vec count, count_reciprocal by,
                                  int length) {
    vec plus = product_of(count, squares.high), less = product_of(sum.high, sum.high);
    PRECONDITION(!any((less > 2 * plus) & ~residual_may_underflow(plus) & (by.count > 0)));
    vec above = plus - less, size = magnitude(sum.high);
    ball result = {.high = product_of(above, by.high)};
    double relative = UPPER_BOUND(0x1p-50);
    if (length > 1) {
        vec low =
            fused(count, squares.low, fused(count, squares.high, -plus)) -
            fused(fused(sum.high, splat(2), sum.low), sum.low, fused(sum.high, sum.high, -less));
        low += (plus - above) - less;
        result.low = fused(low, by.high, fused(above, by.low, fused(above, by.high, -result.high)));
        const vec of_low = splat(UPPER_BOUND(0x1p-50));
        squares.bound = product_plus(magnitude(squares.low), of_low, squares.bound);
        sum.bound = product_plus(magnitude(sum.low), of_low, sum.bound);
        size += magnitude(sum.low);
        relative = UPPER_BOUND(0x1p-101);
    }
    vec bound = product_of(count, product_plus(squares.high, splat(relative), squares.bound));
    bound = product_plus(sum.bound, product_plus(size, splat(2), sum.bound), bound);
    result.bound = product_of(UPPER_BOUND(bound), by.high);
    return result;
}

/* One double loses u of the root, and two lose 8 u**2. A change b in the square moves the root by
 * less than b / root (lemma "root"). */
EFP_INLINE ball root(ball square, int length) {
    PRECONDITION(is_renormalized(square, length));
    vec first = square_root(square.high), second = {0};
    if (length > 1) second = (fused(-first, first, square.high) + square.low) / (first + first);
    double relative = UPPER_BOUND(0x1p-52);
    if (length > 1) relative = UPPER_BOUND(0x1p-102);
    vec bound = product_plus(UPPER_BOUND(square.bound), inverse_above(first),
                             product_of(first, splat(relative)));
    if (length == 1)
        return (ball){.high = first, .bound = bound}; /* with no residual to underflow */
    ivec nonzero = magnitude(square.high) + square.bound != 0;
    return unproved_where(nonzero & ~is_radicand(square),
                          (ball){first, zero_unless(nonzero, second), bound});
}

#endif
