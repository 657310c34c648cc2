/* Storing rounded results in their dtype. */
#ifndef EFP_KERNELS_SIMD_STORE_H
#define EFP_KERNELS_SIMD_STORE_H

#include "load.h"

EFP_INLINE void store_as(efp_type type, char *restrict to, ptrdiff_t step,
                         const double *restrict results, size_t n) {
    for (size_t i = 0; i < n; i++) {
        if (is_integer(type)) {
            store_integer(to + (ptrdiff_t)i * step, size_of(type), bits_of(results[i]));
        } else {
            store_float(to + (ptrdiff_t)i * step, type, results[i]);
        }
    }
}

static void store_results(efp_type type, char *to, ptrdiff_t step, const double *results,
                          size_t n) {
#define CASE(wanted)                                                                       \
    if (is_integer(type) == is_integer(wanted) && efp_types[type].size == size_of(wanted)) \
    step == size_of(wanted) ? store_as(wanted, to, size_of(wanted), results, n)            \
                            : store_as(wanted, to, step, results, n)
    CASE(EFP_FLOAT64);
    CASE(EFP_FLOAT32);
    CASE(EFP_FLOAT16);
    CASE(EFP_INT64);
    CASE(EFP_INT32);
    CASE(EFP_INT16);
    CASE(EFP_INT8);
#undef CASE
}

#endif
