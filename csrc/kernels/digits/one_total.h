/* Adding a block of doubles of any sizes to one exact number. Needs no status flags. */
#ifndef EFP_KERNELS_DIGITS_ONE_TOTAL_H
#define EFP_KERNELS_DIGITS_ONE_TOTAL_H

#include "../simd/load.h"
#include "fold.h"
#include "interface.h"

enum { WIDEST_FOLDED = 6 * FOLD_BITS - DBL_MANT_DIG }; /* binades, past which the table is faster */
_Static_assert((int64_t)EXACT_BLOCK << FOLD_BITS <= INT64_C(1) << 62,
               "the counts must not overflow");

/* Magnitudes with the exponents of the largest value and of the least that is not zero. The largest
 * is not finite if any value is not. */
typedef struct {
    double largest, least;
} magnitudes;

EFP_INLINE double largest_of_halves(uvec halves) {
    uint64_t bits = 0;
    UNROLLED for (int i = 0; i < WIDTH; i++) bits = GREATEST(bits, halves[i]);
    return double_of(bits);
}

EFP_INLINE magnitudes magnitudes_of(const double *values, size_t n) {
    uvec largest = {0};
    uvec least = ~(uvec){0};
    size_t i = 0;
    for (; i + (size_t)2 * WIDTH <= n; i += (size_t)2 * WIDTH) { /* each step waits for the last */
        vec first = magnitude(opaque(load(values + i)));
        vec second = magnitude(opaque(load(values + i + WIDTH)));
        largest = greater_halves(largest, greater_halves((uvec)first, (uvec)second));
        least = lesser_halves(least, lesser_unless_zero((uvec)just_below(first), second));
    }
    for (; i < n; i += WIDTH) {
        vec size = magnitude(load_rest(values, i, n));
        largest = greater_halves(largest, (uvec)size);
        least = lesser_unless_zero(least, size);
    }
    return (magnitudes){largest_of_halves(largest), double_of(~bits_of(largest_of_halves(~least)))};
}

/* Counts each kind of poison in a vector, which becomes zero. */
EFP_INLINE vec take_poison(vec value, vec counts[PLANES_PER_QUANTITY]) {
    counts[NANS] += ones_where(~is_number(value));
    counts[POSITIVE_INFINITIES] += ones_where(value == INFINITY);
    counts[NEGATIVE_INFINITIES] += ones_where(value == -INFINITY);
    return zero_unless(is_finite(value), value);
}

EFP_INLINE uvec take_units(fold level, vec *rest) {
    vec shifted = *rest + level.constant;
    *rest = minus(*rest, minus(shifted, level.constant));
    return (uvec)shifted;
}

/* What two folds have taken, and the largest magnitude that they have left. */
typedef struct {
    uvec counts[2];
    vec largest;
} folded;

EFP_INLINE void fold_vector(folded *to, const fold levels[2], vec rest, double *rests, size_t i) {
    to->counts[0] += take_units(levels[0], &rest);
    to->counts[1] += take_units(levels[1], &rest);
    PRECONDITION(rests || !any(rest != 0));
    if (!rests) return;
    store(rests + i, rest);
    to->largest = larger(to->largest, rest);
}

/* Adds the top 100 bits of each value, and leaves the rest in `rests`, unless that is NULL. Returns
 * the largest of those. */
EFP_INLINE double fold_twice(efp_number *sum, const double *values, size_t n, int sign, int top,
                             double *rests) {
    fold levels[2] = {fold_below(top, FOLD_BITS), fold_below(top - FOLD_BITS, FOLD_BITS)};
    folded even = {0}, odd = {0};
    size_t i = 0;
    for (; i + (size_t)2 * WIDTH <= n; i += (size_t)2 * WIDTH) {
        prefetch_ahead(values + i);
        if (WIDTH * sizeof(double) == CACHE_LINE) prefetch_ahead(values + i + WIDTH);
        fold_vector(&even, levels, opaque(load(values + i)), rests, i);
        fold_vector(&odd, levels, opaque(load(values + i + WIDTH)), rests, i + WIDTH);
    }
    for (; i < n; i += WIDTH) fold_vector(&even, levels, load_rest(values, i, n), rests, i);
    for (int level = 0; level < 2; level++) {
        uint64_t count = sum_of_lanes(even.counts[level] + odd.counts[level]) -
                         i * bits_of(levels[level].constant[0]);
        efp_number_add_scaled(sum, (efp_int128)sign * (int64_t)count, levels[level].unit);
    }
    return largest_lane(greater(even.largest, odd.largest));
}

EFP_INLINE int exponent_of_entry(size_t entry) {
    return GREATEST((int)(entry & EXPONENT_ONES), 1) - 1 + LEAST_EXPONENT;
}

static void add_to_table(efp_number *sum, efp_table *table, const double *values, size_t n,
                         int sign, uint64_t *mantissas) {
    if (!table->in_use) memset(table->sums, 0, sizeof table->sums);
    table->in_use = true;
    uint16_t entries[EXACT_BLOCK];
    uint64_t flip = sign < 0 ? SIGN_BIT : 0;
    for (size_t i = 0; i < n; i++) {
        uint64_t bits = bits_of(element_of(values, i)) ^ flip;
        entries[i] = (uint16_t)(bits >> FRACTION_BITS);
        mantissas[i] = (bits & FRACTION_MASK) | (bits & INFINITY_BITS ? FRACTION_MASK + 1 : 0);
    }
    _Pragma("GCC unroll 4") for (size_t i = 0; i < n; i++) {
        uint64_t *entry = &table->sums[entries[i]];
        if (i % 4 == 0) prefetch_ahead(values + i);
        if (__builtin_expect(__builtin_add_overflow(*entry, mantissas[i], entry), 0)) {
            efp_number_add_scaled(sum, entries[i] > EXPONENT_ONES ? -1 : 1,
                                  exponent_of_entry(entries[i]) + 64);
        }
    }
}

static void flush_table(efp_number *sum, efp_table *table) {
    enum { RUN = 32, PIECE = 22 }; /* a run of pieces, each shifted into place, fits 63 bits */
    uint64_t *positive = table->sums;
    uint64_t *negative = table->sums + TABLE_ENTRIES / 2;
    efp_number_add_scaled(sum, (efp_int128)positive[0] - negative[0], LEAST_EXPONENT);
    positive[0] = negative[0] = 0;
    for (size_t first = 0; first < TABLE_ENTRIES / 2; first += RUN) {
        efp_int128 run = 0;
        UNROLLED for (int shift = 0; shift < 64; shift += PIECE) {
            uvec pieces = {0};
            for (size_t i = 0; i < RUN; i += WIDTH) {
                uvec plus = (uvec)load(positive + first + i) >> shift & ((1 << PIECE) - 1);
                uvec less = (uvec)load(negative + first + i) >> shift & ((1 << PIECE) - 1);
                pieces += (plus - less) << (uvec){EACH_LANE(PLUS, i)};
            }
            run += (efp_int128)(int64_t)sum_of_lanes(pieces) * (INT64_C(1) << shift);
        }
        efp_number_add_scaled(sum, run, (int)first - 1 + LEAST_EXPONENT);
    }
    table->in_use = false;
}

static void copy_finite(const double *values, size_t n, int sign,
                        double poison[PLANES_PER_QUANTITY], double *out) {
    vec counts[PLANES_PER_QUANTITY] = {{0}};
    for (size_t i = 0; i < n; i += WIDTH)
        store(out + i, take_poison(product_of(splat(sign), load_rest(values, i, n)), counts));
    for (int kind = NANS; kind < PLANES_PER_QUANTITY; kind++) {
        for (int lane = 0; lane < WIDTH; lane++) poison[kind] += counts[kind][lane];
    }
}

/* Folds until nothing is left, unless the values are huge or of very different sizes
 * (lemma "folds of one total"). */
__attribute__((nonnull)) static void add_exact(efp_number *sum, double poison[PLANES_PER_QUANTITY],
                                               efp_table *table, const double *values, size_t n,
                                               int sign, double *scratch) {
    PRECONDITION(n <= EXACT_BLOCK);
    magnitudes sizes = magnitudes_of(values, n);
    if (!isfinite(sizes.largest)) {
        copy_finite(values, n, sign, poison, scratch);
        values = scratch;
        sign = 1;
        sizes = magnitudes_of(values, n);
    }
    int top = exponent_above(sizes.largest);
    if (top <= OVERFLOW_BOUND(FOLD_LIMIT) && top - exponent_above(sizes.least) <= WIDEST_FOLDED) {
        /* Every value is a multiple of the least one's last place, so a fold that reaches that
         * leaves nothing. */
        int last_place = exponent_above(sizes.least) - DBL_MANT_DIG;
        for (double largest = sizes.largest; largest != 0; values = scratch) {
            top = exponent_above(largest);
            largest = top - 2 * FOLD_BITS <= last_place
                          ? fold_twice(sum, values, n, sign, top, NULL)
                          : fold_twice(sum, values, n, sign, top, scratch);
        }
    } else if (efp_loop_is_on(LOOP_EXPONENT_TABLE) &&
               (n >= table->fewest_values || table->in_use)) {
        efp_count_loop(LOOP_EXPONENT_TABLE);
        add_to_table(sum, table, values, n, sign, (uint64_t *)scratch + EXACT_BLOCK);
    } else {
        efp_number_add_doubles(sum, values, n, sign);
    }
}

#endif
