/* The grid of a running sum. A line's values are cut at the same two places, so their parts add
 * exactly in any order, and a value that leaves a window takes back just what it brought.
 *
 * With u the unit of `high`, every sum is below 2**51 u. A step changes `low` by at most 2 u, so
 * over RUNNING_BLOCK steps it can have a unit of 2**-42 u. Finer bits go into the bound. */
#ifndef EFP_KERNELS_SCAN_GRID_H
#define EFP_KERNELS_SCAN_GRID_H

#include "../ball/arithmetic.h"

#define FINER 0x1p-42
_Static_assert(2 * RUNNING_BLOCK < 1 << (DBL_MANT_DIG - 42), "the lower sums must be exact");

EFP_INLINE vec line_values(const double *lines, size_t column, bool is_alone) {
    return is_alone ? splat(*lines) : load(lines + column);
}

/* A value is high + low + rest. That is exact, and `rest` is zero, unless it `misfits`. */
typedef struct {
    vec high, low, rest;
    ivec misfits;
} grid_parts;

EFP_INLINE vec on_grid(vec value, vec grid) { return minus(value + grid, grid); }

EFP_INLINE vec unit_of_low(vec grid) { return binade_of(grid) * (FINER * 0x1p-52); }

EFP_INLINE grid_parts cut_value(vec value, vec grid) {
    vec high = on_grid(value, grid);
    vec below = minus(value, high);
    vec low = on_grid(below, product_of(grid, splat(FINER)));
    return (grid_parts){high, low, minus(below, low), below != low};
}

/* Far from both ends of the doubles, so that a quotient's residual is exact too. Sums that are too
 * large get NaN, which then fills their bounds. */
EFP_INLINE vec grid_for(vec size) {
    vec binade = binade_of(larger(splat(0x1p-700), size * (1 + 0x1p-40)));
    return pick(size < 0x1p900, binade * 6, splat(NAN));
}

/* For a `high` that is a multiple of the last place of `low`. */
EFP_INLINE ball quick_two_sum(vec high, vec low) {
    vec sum = high + low;
    return (ball){.high = sum, .low = minus(low, minus(sum, high))};
}

/* A count, and its reciprocal to 105 bits. */
typedef struct {
    vec count, high, low;
} reciprocal;

EFP_INLINE reciprocal reciprocal_of(vec count) {
    vec high = 1 / count;
    return (reciprocal){count, high, product_of(fused(-count, high, splat(1)), high)};
}

/* Exact if the quotient is a double. */
EFP_INLINE vec divided_by(vec value, reciprocal by) {
    return fused(value, by.high, product_of(value, by.low));
}

typedef struct {
    bool has_low, single, is_mean;
} sum_kind;

/* The sum is s + e exactly, since `high` is a multiple of the last place of `low`.
 *
 * For a float, s is made odd if e is not zero. With a count n below 2**27, n times any midpoint of
 * floats is an even double, so s / n is on the same side of it as the exact mean, and stays off it.
 *
 * For a double, the mean is q + t / n, with q near s / n and t = (s - q n) + e, whose first part is
 * exact. If the mean is a midpoint, t and t / n are exact. If not, it is at least a unit of `low`,
 * or a quarter of a last place of q, over n from one. A sum has at most 95 bits, so either is far
 * more than the roundings of t and t / n, which are below 2**-102 of q. */
EFP_INLINE vec rounded_parts(vec high, vec low, reciprocal by, sum_kind kind) {
    ball sum = kind.has_low ? quick_two_sum(high, low) : (ball){.high = high};
    /* A midpoint of floats ends in 28 zeros. */
    if (kind.single && kind.has_low && (kind.is_mean || any((uvec)sum.high << 36 == 0)))
        sum.high = made_odd(sum.high, sum.low);
    if (!kind.is_mean) return sum.high;
    if (kind.single) return divided_by(sum.high, by);
    vec first = product_of(sum.high, by.high);
    return first + divided_by(fused(-first, by.count, sum.high) + sum.low, by);
}

#endif
