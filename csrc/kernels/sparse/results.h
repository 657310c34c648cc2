/* From the balls of a batch to its outputs. */
#ifndef EFP_KERNELS_SPARSE_RESULTS_H
#define EFP_KERNELS_SPARSE_RESULTS_H

#include "../ball/by_weight.h"
#include "../simd/load.h"
#include "terms.h"

static size_t round_sums(const efp_sparse_sums *sums, efp_type type, double min_count, size_t n,
                         char *results, uint32_t *unproved) {
    weighted_sums in = {sums->sum, sums->is_mean ? sums->weight : (efp_balls){0}, sums->count,
                        min_count, false};
    if (type == EFP_FLOAT64) return round_by_weight(in, n, results, unproved, EFP_FLOAT64);
    if (sums->is_narrow) return round_by_weight(in, n, results, unproved, EFP_FLOAT32);
    in.wide = true;
    return round_by_weight(in, n, results, unproved, EFP_FLOAT32);
}

static void mark_empty(const double *restrict counts, double least, size_t n,
                       bool *restrict empty) {
    for (size_t i = 0; i < n; i++) empty[i] = counts[i] < least;
}

EFP_INLINE void unpack_each(const char *results, size_t size, efp_extent extent, char *to,
                            ptrdiff_t pitch, ptrdiff_t stride) {
    for (size_t row = 0; row < extent.rows; row++, results += STEPS * size) {
        char *line = to + (ptrdiff_t)row * pitch;
        if (stride == (ptrdiff_t)size && extent.columns == STEPS) {
            memcpy(line, results, STEPS * size);
            continue;
        }
        for (size_t step = 0; step < extent.columns; step++)
            memcpy(line + (ptrdiff_t)step * stride, results + step * size, size);
    }
}

#define EVEN_WORDS(i) ((i) % 2 ? STEPS + (i) - 1 : (i))
#define ODD_WORDS(i) ((i) % 2 ? STEPS + (i) : (i) + 1)

/* A vector of each row's results. Those of floats are two rows of every other step. */
EFP_INLINE vec results_at(const char *results, size_t row, int half, bool single) {
    if (!single) return load(results + (row * VECTORS + (size_t)half) * sizeof(vec));
    const wvec early = (wvec)load(results + 2 * row * sizeof(vec));
    const wvec late = (wvec)load(results + (2 * row + 1) * sizeof(vec));
    return (vec)(half ? SHUFFLE_WORDS(early, late, ODD_WORDS)
                      : SHUFFLE_WORDS(early, late, EVEN_WORDS));
}

/* There are rows for at least one vector. The last vector of them may overlap. */
EFP_INLINE void unpack_squares(const char *results, bool single, efp_extent extent, char *to,
                               ptrdiff_t stride) {
    const size_t size = single ? sizeof(float) : sizeof(double), rows = sizeof(vec) / size;
    UNROLLED for (int half = 0; half < VECTORS; half++) {
        for (size_t next = 0; next < extent.rows; next += rows) {
            const size_t row = LEAST(next, extent.rows - rows);
            vec square[WIDTH];
            UNROLLED for (size_t u = 0; u < WIDTH; u++) square[u] =
                results_at(results + row * STEPS * size, u, half, single);
            transpose(square);
            UNROLLED for (size_t u = 0; u < WIDTH; u++) {
                const size_t step = single ? 2 * u + (size_t)half : u + (size_t)half * WIDTH;
                if (step >= extent.columns) break;
                store(to + (ptrdiff_t)step * stride + row * size, square[u]);
            }
        }
    }
}

/* Truths are transposed 8 by 8, as the bits of a word. The last rows may overlap. */
static void unpack_truths(const char *results, efp_extent extent, char *to, ptrdiff_t stride) {
    for (size_t next = 0; next < extent.rows; next += 8) {
        const size_t row = LEAST(next, extent.rows - 8);
        for (size_t step = 0; step < extent.columns; step += 8) {
            uint64_t bits = 0;
            UNROLLED for (size_t u = 0; u < 8; u++) bits |=
                read_bits(results + (row + u) * STEPS + step, LEAST(STEPS, 8), false) << u;
            for (size_t u = step; u < LEAST(step + 8, extent.columns); u++, bits >>= 8) {
                const uint64_t spread = (bits & UINT8_MAX) * UINT64_C(0x0101010101010101) &
                                        UINT64_C(0x8040201008040201);
                const uint64_t bytes =
                    (spread + UINT64_C(0x7f7f7f7f7f7f7f7f)) >> 7 & UINT64_C(0x0101010101010101);
                memcpy(to + (ptrdiff_t)u * stride + row, &bytes, sizeof bytes);
            }
        }
    }
}

static void unpack(const char *results, size_t size, efp_extent extent, char *to, ptrdiff_t pitch,
                   ptrdiff_t stride) {
    const bool in_squares = pitch == (ptrdiff_t)size && extent.rows * size >= sizeof(vec);
    if (size == sizeof(double)) {
        in_squares ? unpack_squares(results, false, extent, to, stride)
                   : unpack_each(results, sizeof(double), extent, to, pitch, stride);
    } else if (size == sizeof(float)) {
        in_squares ? unpack_squares(results, true, extent, to, stride)
                   : unpack_each(results, sizeof(float), extent, to, pitch, stride);
    } else {
        size == 1 && pitch == 1 && extent.rows >= 8 ? unpack_truths(results, extent, to, stride)
        : size == 1 ? unpack_each(results, 1, extent, to, pitch, stride)
                    : unpack_each(results, size, extent, to, pitch, stride);
    }
}

#endif
