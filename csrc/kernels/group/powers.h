/* Adding the first four powers of each value to its bin, side by side. They are those of its
 * difference from the bin's pivot, and each has two doubles (lemma "powers in bins"). */
#ifndef EFP_KERNELS_GROUP_POWERS_H
#define EFP_KERNELS_GROUP_POWERS_H

#include "bins.h"

#define PIVOT_OF(i, bins) (bins)[i][POWER_PIVOT]

/* A bin takes its first kept value. The bits of zero mean that it has none yet. */
EFP_INLINE vec find_pivots(double *const bins[WIDTH], vec values, ivec kept) {
    const vec pivots = {EACH_LANE(PIVOT_OF, bins)};
    if (__builtin_expect(!any(kept & ((ivec)pivots == 0)), 1)) return pivots;
    const ivec offered = kept & (ivec)pick(values == 0, splat(-0.0), values);
    UNROLLED for (int i = 0; i < WIDTH; i++) {
        const uint64_t own = bits_of(bins[i][POWER_PIVOT]);
        bins[i][POWER_PIVOT] = double_of(own | ((uint64_t)offered[i] & -(uint64_t)(own == 0)));
    }
    return (vec){EACH_LANE(PIVOT_OF, bins)};
}

/* The size takes what the term and this addition may lose (lemma "powers in bins"). */
EFP_INLINE void add_power_terms(double *bin, vec high, vec low) {
    const ball sum = two_sum(opaque(load(bin)), high);
    const vec lows = load(bin + POWER_LOWS) + (sum.low + low);
    const vec size = product_plus(magnitude(lows), splat(UPPER_BOUND(0x1p49)), magnitude(high));
    store(bin, sum.high);
    store(bin + POWER_LOWS, lows);
    store(bin + POWER_SIZES, load(bin + POWER_SIZES) + size);
}

/* Adds the n <= WIDTH elements from `first` on. */
EFP_INLINE void add_power_vector(const efp_power_addition *addition, const int64_t *indices,
                                 size_t first, size_t n) {
    double *bins[WIDTH];
    UNROLLED for (size_t i = 0; i < WIDTH; i++) bins[i] =
        addition->bins + indices[first + i] * POWER_BIN;
    const vec counts = load_first(addition->counts + first, n);
    const ivec kept = counts != 0;
    ball value = {.high = opaque(load_first(addition->values + first, n))};
    if (addition->uppers) value = two_sum(load_first(addition->uppers + first, n), value.high);
    ball d = two_difference(value.high, find_pivots(bins, value.high, kept));
    if (addition->uppers) d = two_sum(d.high, d.low + value.low); /* small integers add exactly */
    d = (ball){.high = zero_unless(kept, d.high), .low = zero_unless(kept, d.low)};
    const ball square = product_without_bound(d, d, 2);
    const ball cube = product_without_bound(square, d, 2);
    const ball fourth = product_without_bound(square, square, 2);
    vec highs[] = {d.high, square.high, cube.high, fourth.high};
    vec lows[] = {d.low, square.low, cube.low, fourth.low}, unused[2];
    add_pair(bins, POWER_COUNT, (vec[]){counts, product_of(value.high, splat(0))}, unused);
    UNROLLED for (int k = 0; k < WIDEST_BIN; k += WIDTH) {
        transpose(highs + k);
        transpose(lows + k);
        UNROLLED for (int i = 0; i < WIDTH; i++)
            add_power_terms(bins[i] + k, highs[k + i], lows[k + i]);
    }
}

static void add_powers(const efp_power_addition *given, const efp_bin_indices *to) {
    const efp_power_addition addition = *given;
    const int64_t *indices = to->indices;
    const size_t n = to->n, whole = n - n % WIDTH;
    for (size_t i = 0; i < whole; i += WIDTH) {
        if (i % LINE == 0) prefetch_input(addition.upcoming, i);
        add_power_vector(&addition, indices, i, WIDTH);
    }
    if (whole < n) add_power_vector(&addition, indices, whole, n - whole);
    /* A low part that grew would loosen the bound of every later addition. */
    for (size_t i = 0; i < addition.renormalized * POWER_BIN; i += POWER_BIN) {
        UNROLLED for (int k = 0; k < WIDEST_BIN; k += WIDTH) {
            double *bin = addition.bins + i + k;
            const ball sum = two_sum(load(bin), load(bin + POWER_LOWS));
            store(bin, sum.high);
            store(bin + POWER_LOWS, sum.low);
        }
    }
}

#endif
