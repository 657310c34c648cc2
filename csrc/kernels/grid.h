/* The grid of a running sum. A line's values are cut at the same two places, so their parts add
 * exactly in any order, and a value that leaves a window takes back just what it brought.
 *
 * With u the unit of `high`, every sum is below 2**51 u. A step changes `low` by at most 2 u, so
 * over RUNNING_BLOCK steps it can have a unit of 2**-42 u. Finer bits go into the bound. */
#ifndef EFP_GRID_H
#define EFP_GRID_H

#include "ball.h"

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

EFP_INLINE vec unit_of_low(vec grid) {
    return (vec)((uvec)grid & INFINITY_BITS) * (FINER * 0x1p-52);
}

EFP_INLINE grid_parts cut_value(vec value, vec grid) {
    vec high = on_grid(value, grid);
    vec below = minus(value, high);
    vec low = on_grid(below, product_of(grid, splat(FINER)));
    return (grid_parts){high, low, minus(below, low), below != low};
}

/* Far from both ends of the doubles, so that a quotient's residual is exact too. Sums that are too
 * large get NaN, which then fills their bounds. */
EFP_INLINE vec grid_for(vec size) {
    vec binade = (vec)((uvec)larger(splat(0x1p-700), size * (1 + 0x1p-40)) & INFINITY_BITS);
    return pick(size < 0x1p900, binade * 6, splat(NAN));
}

/* For a `high` that is a multiple of the last place of `low`. */
EFP_INLINE ball quick_two_sum(vec high, vec low) {
    vec sum = high + low;
    return (ball){.high = sum, .low = minus(low, minus(sum, high))};
}

#endif
