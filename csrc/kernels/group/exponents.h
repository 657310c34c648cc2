/* Adding terms to bins by their exponent, where no addition rounds.
 *
 * A class has 16 exponents, so its terms are below some 2**top and are multiples of 2**(top - 68).
 * Each is split into a multiple of 2**(top - 34), and a rest of at most 2**(top - 35). Both parts
 * are at most 2**34 of their units, so doubles hold the sums of 2**19 of them exactly. */
#ifndef EFP_KERNELS_GROUP_EXPONENTS_H
#define EFP_KERNELS_GROUP_EXPONENTS_H

#include "bins.h"

enum { CLASS_SHIFT = FRACTION_BITS + 4 };
_Static_assert(EXPONENT_CLASSES == 1 << (63 - CLASS_SHIFT), "a class is an exponent's upper bits");

EFP_INLINE uvec class_bits(vec terms) {
    return (uvec)terms & (uint64_t)(EXPONENT_CLASSES - 1) << CLASS_SHIFT;
}

static uint64_t index_by_exponent(const efp_exponent_addition *addition, const int64_t *indices) {
    const efp_exponent_addition own = *addition;
    const uvec copies = ((uvec){EACH_LANE(PLUS, 0)} & (own.copies - 1)) * own.copy_pitch;
    const uvec class_pitch = (uvec){0} + own.copies * own.copy_pitch;
    uvec pairs = {0};
    for (size_t i = 0; i < own.n; i += WIDTH) {
        uvec classes = class_bits(load_rest(own.terms, i, own.n)) >> CLASS_SHIFT;
        uvec first = (uvec)((wvec)classes * (wvec)class_pitch);
        store(own.indices + i, (vec)(first + copies + (uvec)load(indices + i)));
        pairs |= ((uvec){0} + 1) << (classes >> 1);
    }
    uint64_t met = 0;
    UNROLLED for (int i = 0; i < WIDTH; i++) met |= pairs[i];
    return met;
}

/* The rounding constant is 1.5 * 2**(top + 18), which is 34 exponents above the class's first. */
EFP_INLINE void add_split(const efp_exponent_addition *addition, int width, size_t first,
                          size_t n) {
    const uint64_t above_class = (uint64_t)34 << FRACTION_BITS | (uint64_t)1 << (FRACTION_BITS - 1);
    vec terms = opaque(load_first(addition->terms + first, n));
    vec constant = (vec)(class_bits(terms) + above_class);
    vec upper = minus(terms + constant, constant);
    vec parts[WIDEST_BIN] = {upper, minus(terms, upper)};
    double *bins[WIDTH];
    UNROLLED for (size_t i = 0; i < WIDTH; i++) bins[i] =
        addition->bins + addition->indices[first + i] * width;
    if (width == 2) {
        vec before[2];
        add_narrow(bins, 2, 0, parts, before);
        return;
    }
    parts[2] = parts[3] = load_first(addition->counts + first, n);
    UNROLLED for (size_t k = 0; k < WIDEST_BIN; k += WIDTH) {
        transpose(parts + k);
        UNROLLED for (size_t i = 0; i < WIDTH; i++)
            store(bins[i] + k, load(bins[i] + k) + parts[k + i]);
    }
}

EFP_INLINE void add_all_split(efp_exponent_addition addition, int width) {
    size_t i = 0;
    for (; i + LINE <= addition.n; i += LINE) {
        prefetch_input(addition.upcoming, i);
        UNROLLED for (size_t k = 0; k < LINE; k += WIDTH) add_split(&addition, width, i + k, WIDTH);
    }
    for (; i < addition.n; i += WIDTH) add_split(&addition, width, i, LEAST(addition.n - i, WIDTH));
}

static void add_by_exponent(const efp_exponent_addition *addition) {
    addition->counts ? add_all_split(*addition, WIDEST_BIN) : add_all_split(*addition, 2);
}

#endif
