/* Transposing half a square, for rows that are shorter than a vector. */
#ifndef EFP_KERNELS_SIMD_HALVES_H
#define EFP_KERNELS_SIMD_HALVES_H

#include "vector.h"

enum { HALF_WIDTH = WIDTH / 2 };

EFP_INLINE vec load_halves(const double *first, const double *second) {
#if WIDTH == 8
    return _mm512_insertf64x4(_mm512_castpd256_pd512(_mm256_loadu_pd(first)),
                              _mm256_loadu_pd(second), 1);
#elif WIDTH == 4
    return _mm256_insertf128_pd(_mm256_castpd128_pd256(_mm_loadu_pd(first)), _mm_loadu_pd(second),
                                1);
#else
    return (vec){*first, *second};
#endif
}

/* Lane u of column i is from[starts[u] + i]. */
EFP_INLINE void load_columns(const double *from, const size_t starts[WIDTH],
                             vec columns[HALF_WIDTH]) {
    vec rows[WIDTH] = {{0}};
    __asm__("" : "+r"(from)); /* or the compiler keeps a pointer for each lane, and spills them */
    UNROLLED for (int u = 0; u < HALF_WIDTH; u++) rows[u] =
        load_halves(from + starts[u], from + starts[HALF_WIDTH + u]);
    if (WIDTH > 2) TRADE_LANES(rows, 1);
    if (WIDTH > 4) TRADE_LANES(rows, 2);
    UNROLLED for (int i = 0; i < HALF_WIDTH; i++) columns[i] = rows[i];
}

#endif
