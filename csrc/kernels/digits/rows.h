/* From doubles to rows of digits, and running sums of such rows. */
#ifndef EFP_KERNELS_DIGITS_ROWS_H
#define EFP_KERNELS_DIGITS_ROWS_H

#include "one_total.h"

/* Each pass takes the top digit that any value still has, so gaps cost nothing. */
static bool deposit(efp_rows *rows, const double *values, size_t n, int sign, double *scratch) {
    const double to_integer = 0x1.8p52;
    double largest = magnitudes_of(values, n).largest;
    if (!isfinite(largest)) return false;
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

static void prefix_sums(double *row, size_t n) {
    vec before = {0};
    for (size_t i = 0; i < n; i += WIDTH) store(row + i, prefixes(load(row + i), &before));
}

#endif
