/* Taking out of a block what its bins must not get. */
#ifndef EFP_KERNELS_GROUP_TERMS_H
#define EFP_KERNELS_GROUP_TERMS_H

#include "../simd/load.h"
#include "interface.h"

EFP_INLINE void keep_numbers(vec value, double *numbers, double *counts) {
    store(numbers, zero_unless(is_number(value), value));
    store(counts, ones_where(is_number(value)));
}

EFP_INLINE void skip_nan_of(efp_stream values, bool single, size_t n, double *numbers,
                            double *counts) {
    size_t size = single ? sizeof(float) : sizeof(double);
    size_t i = 0;
    for (; i + WIDTH <= n; i += WIDTH) {
        const char *from = values.data + i * size;
        __builtin_prefetch((const void *)beyond(from, values.ahead));
        keep_numbers(load_reals(from, single, WIDTH), numbers + i, counts + i);
    }
    if (i < n)
        keep_numbers(load_reals(values.data + i * size, single, n - i), numbers + i, counts + i);
}

static void skip_nan(efp_stream values, size_t n, double *numbers, double *counts) {
    values.single ? skip_nan_of(values, true, n, numbers, counts)
                  : skip_nan_of(values, false, n, numbers, counts);
}

static size_t take_huge(const double *terms, size_t n, bool takes_poison, double *rest,
                        uint32_t *list) {
    const ivec poison_too = (ivec){0} - (int64_t)takes_poison;
    size_t length = 0;
    for (size_t i = 0; i < n; i += WIDTH) {
        vec term = load_rest(terms, i, n);
        ivec is_taken = ~(magnitude(term) < HUGE_TERM) & (is_finite(term) | poison_too);
        prefetch_ahead(terms + i);
        store(rest + i, zero_unless(~is_taken, term));
        length = list_lanes(lane_bits(is_taken), i, n, list, length);
    }
    return length;
}

#endif
