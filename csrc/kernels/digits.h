/* From doubles to rows of digits, and running sums of such rows or of pairs of doubles. */
#ifndef EFP_DIGITS_H
#define EFP_DIGITS_H

#include "deep.h"

/* Each pass takes the top digit that any value still has, so gaps cost nothing. */
static bool deposit(efp_rows *rows, const double *values, size_t n, int sign, double *scratch) {
    const double to_integer = 0x1.8p52;
    double largest = largest_magnitude(values, n);
    if (largest == INFINITY) return false;
    while (largest != 0) {
        int k = digit_of_exponent(largest < DBL_MIN ? ilogb(largest) : exponent_above(largest) - 1);
        efp_rows_cover(rows, k, k + 1);
        double *row = efp_row(rows, k);
        /* The digit's weight may be out of a double's range, but its root is not. */
        vec up = splat(power_of_two(k * DIGIT_BITS / 2));
        vec down = splat(power_of_two(-k * DIGIT_BITS / 2));
        vec most = {0};
        for (size_t i = 0; i < n; i += WIDTH) {
            vec value = load_rest(values, i, n);
            vec digit = (value * down * down + to_integer) - to_integer;
            vec rest = fused(-digit * up, up, value);
            store(row + i, load(row + i) + splat(sign) * digit);
            store(scratch + i, rest);
            most = larger(most, rest);
        }
        values = scratch;
        largest = largest_lane(most);
    }
    return true;
}

/* `before` has the sum of all earlier vectors in every lane. */
EFP_INLINE vec prefixes(vec terms, vec *before) {
    const vec zero = {0};
    terms += SHUFFLE(terms, zero, MOVED_UP, 1);
    if (WIDTH > 2) terms += SHUFFLE(terms, zero, MOVED_UP, 2);
    if (WIDTH > 4) terms += SHUFFLE(terms, zero, MOVED_UP, 4);
    vec sums = terms + *before;
    *before += SHUFFLE(terms, terms, SAME, WIDTH - 1);
    return sums;
}

static void prefix_sums(double *row, size_t n) {
    vec before = {0};
    for (size_t i = 0; i < n; i += WIDTH) store(row + i, prefixes(load(row + i), &before));
}

/* Adds sign * value to `sum` in two parts, and marks `misfits` if the lower has too fine a bit. */
EFP_INLINE void add_on_grid(const fold levels[2], vec value, double sign, vec sum[2],
                            ivec *misfits) {
    vec upper = minus(value + levels[0].constant, levels[0].constant);
    vec lower = minus(value, upper);
    *misfits |= (ivec)minus(minus(lower + levels[1].constant, levels[1].constant), lower);
    sum[0] += sign * upper;
    sum[1] += sign * lower;
}

/* The upper parts are on a grid on which no prefix can round. Each lower part is at most half its
 * unit, and there are at most 2 n + 2, so a grid 42 bits finer does the same for them. */
static bool run_pairs(const double *entering, const double *leaving, size_t n, double pair[2],
                      efp_balls out) {
    _Static_assert(2 * RUNNING_BLOCK + 2 < 1 << (DBL_MANT_DIG - 42),
                   "the lower sums must be exact");
    double largest = largest_magnitude(entering, n) + (leaving ? largest_magnitude(leaving, n) : 0);
    int top = exponent_above(fabs(pair[0]) + fabs(pair[1]) + (double)n * largest);
    if (top > FOLD_LIMIT) return false;
    const fold levels[2] = {fold_below(top, FOLD_BITS), fold_below(top - FOLD_BITS, 42)};
    vec before[2] = {{0}};
    ivec misfits = {0};
    for (int part = 0; part < 2; part++)
        add_on_grid(levels, splat(pair[part]), 1, before, &misfits);
    for (size_t i = 0; i < n; i += WIDTH) {
        vec terms[2] = {{0}};
        add_on_grid(levels, load_rest(entering, i, n), 1, terms, &misfits);
        if (leaving) add_on_grid(levels, load_rest(leaving, i, n), -1, terms, &misfits);
        store(out.high + i, prefixes(terms[0], &before[0]));
        store(out.low + i, prefixes(terms[1], &before[1]));
    }
    if (any(misfits != 0)) return false;
    for (int part = 0; part < 2; part++) pair[part] = before[part][0];
    return true;
}

#endif
