/* Writing products as pairs of doubles, and picking out the elements for which that fails. */
#ifndef EFP_KERNELS_DIGITS_MULTIPLY_H
#define EFP_KERNELS_DIGITS_MULTIPLY_H

#include "../ball/arithmetic.h"
#include "../simd/load.h"
#include "interface.h"

/* A residual is exact unless it raises the underflow flag, or is not finite
 * (lemma "products in two doubles"). */
static bool multiply_all(const double *x, const double *y, size_t n, double *high, double *low) {
    ivec poison = {0};
    fpu_clear_flags();
    for (size_t i = 0; i < n; i += WIDTH) {
        ball product = two_product(load_rest(x, i, n), load_rest(y, i, n));
        prefetch_ahead(x + i);
        prefetch_ahead(y + i);
        store(high + i, product.high);
        store(low + i, product.low);
        poison |= (ivec)minus(product.low, product.low);
    }
    return !any((vec)poison != 0) && !(fpu_flags() & FPU_UNDERFLOW);
}

static size_t multiply_streams(const double *const factors[2], size_t n, double *const out[2],
                               bool flags_work, uint32_t *unsafe) {
    const double *x = factors[0];
    const double *y = factors[1];
    if (y && flags_work && multiply_all(x, y, n, out[0], out[1])) return 0;
    size_t length = 0;
    for (size_t i = 0; i < n; i += WIDTH) {
        ball product = {.high = load_rest(x, i, n)};
        if (y) product = two_product(product.high, load_rest(y, i, n));
        ivec safe = (magnitude(product.high) < INFINITY) & (product.bound == 0);
        store(out[0] + i, zero_unless(safe, product.high));
        if (y) store(out[1] + i, zero_unless(safe, product.low));
        length = list_lanes(lane_bits(~safe), i, n, unsafe, length);
    }
    return length;
}

/* A finite square with no bound is exact (lemma "exact product"). */
static void split_squares(efp_squares *squares, size_t n) {
    const efp_squares with = *squares;
    ivec lows = {0}, extremes = {0};
    for (size_t i = 0; i < n; i += WIDTH) {
        ball value = {.high = load_rest(with.values, i, n)};
        if (with.uppers) value = two_sum(load_rest(with.uppers, i, n), value.high);
        const ball square = two_product(value.high, value.high);
        const ivec is_usual = (square.high < INFINITY) & (square.bound == 0) & (value.low == 0);
        const vec low = zero_unless(is_usual, square.low);
        store(with.out[0] + i, zero_unless(is_usual, value.high));
        store(with.out[1] + i, zero_unless(is_usual, square.high));
        store(with.out[2] + i, low);
        store(with.out[3] + i, low + low);
        lows |= low != 0;
        extremes |= ~is_usual & is_finite(value.high);
    }
    squares->has_low = any(lows);
    squares->has_extremes = any(extremes);
}

#endif
