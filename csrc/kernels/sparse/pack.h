/* Copying the steps of each column side by side. */
#ifndef EFP_KERNELS_SPARSE_PACK_H
#define EFP_KERNELS_SPARSE_PACK_H

#include "../simd/load.h"
#include "terms.h"

/* Lanes that have no step repeat the last one. */
EFP_INLINE const char *line_of(efp_source source, efp_column_squares squares, size_t step) {
    return source.data + (ptrdiff_t)LEAST(step, squares.steps - 1) * source.stride;
}

/* Steps are often a multiple of 4 KiB apart, so a cache set must hold a line of all that are read
 * together. */
EFP_INLINE void pack_squares(efp_source source, efp_column_squares squares, bool single,
                             double *pack) {
    const size_t size = single ? sizeof(float) : sizeof(double);
    NOT_UNROLLED for (size_t step = 0; step < STEPS; step += WIDTH) {
        const char *lines[WIDTH];
        UNROLLED for (size_t u = 0; u < WIDTH; u++) lines[u] = line_of(source, squares, step + u);
        double *to = pack + step;
        for (size_t i = 0; i < squares.count; i++, to += (size_t)SQUARE_COLUMNS * STEPS) {
            const ptrdiff_t at = squares.offsets[i];
            UNROLLED for (size_t column = 0; column < SQUARE_COLUMNS; column += WIDTH) {
                vec square[WIDTH];
                UNROLLED for (size_t u = 0; u < WIDTH; u++) square[u] =
                    load_reals(lines[u] + at + column * size, single, WIDTH);
                transpose(square);
                UNROLLED for (size_t u = 0; u < WIDTH; u++)
                    store(to + (column + u) * STEPS, square[u]);
            }
        }
    }
}

EFP_INLINE double real_at(const char *from, bool single) {
    const uint64_t bits = read_bits(from, single ? sizeof(float) : sizeof(double), false);
    return convert(bits, single ? EFP_FLOAT32 : EFP_FLOAT64);
}

EFP_INLINE void pack_columns(efp_source source, efp_column_squares squares, bool single,
                             double *to) {
    const ptrdiff_t size = single ? sizeof(float) : sizeof(double);
    for (size_t i = 0; i < squares.count; i++, to += STEPS) {
        const ptrdiff_t at = squares.offsets[i];
        if (source.stride != size || squares.steps < STEPS) {
            for (size_t step = 0; step < STEPS; step++)
                to[step] = real_at(line_of(source, squares, step) + at, single);
            continue;
        }
        UNROLLED for (ptrdiff_t step = 0; step < STEPS; step += WIDTH)
            store(to + step, load_reals(source.data + at + step * size, single, WIDTH));
    }
}

static void pack(const efp_source *values, const efp_column_squares *squares, double *to) {
#define PACK(loop)                                                   \
    (values->type == EFP_FLOAT32 ? loop(*values, *squares, true, to) \
                                 : loop(*values, *squares, false, to))
    squares->columns == 1 ? PACK(pack_columns) : PACK(pack_squares);
#undef PACK
}

/* Byte i is for column i. */
EFP_INLINE uint64_t mask_of_square(const char *from, ptrdiff_t pitch, size_t columns) {
    if (pitch == 1 && columns == SQUARE_COLUMNS) return read_bits(from, SQUARE_COLUMNS, false);
    uint64_t bytes = 0;
    for (size_t i = 0; i < columns; i++)
        bytes |= (uint64_t)(uint8_t)from[(ptrdiff_t)i * pitch] << 8 * i;
    return bytes;
}

/* What is left out becomes all ones. So the first mask changes any NaN that has those bits. */
static void pack_mask(const efp_source *given, const efp_column_squares *list, bool drops,
                      bool is_first, double *to) {
    const efp_source mask = *given;
    const efp_column_squares squares = *list;
    const ivec keeps = (ivec){0} - (int64_t)!drops, last_bit = (ivec){0} + (int64_t)is_first;
    for (size_t i = 0; i < squares.count; i++, to += squares.columns * STEPS) {
        const ptrdiff_t at = squares.offsets[i];
        UNROLLED for (size_t step = 0; step < STEPS; step += WIDTH) {
#define BYTES(lane, first) \
    mask_of_square(line_of(mask, squares, (first) + (lane)) + at, mask.pitch, squares.columns)
            uvec bytes = mask.stride ? (uvec){EACH_LANE(BYTES, step)} : (uvec){0} + BYTES(0, 0);
#undef BYTES
            for (size_t column = 0; column < squares.columns; column++, bytes >>= 8) {
                double *place = to + column * STEPS + step;
                ivec bits = (ivec)load(place);
                bits ^= (bits == -1) & last_bit;
                store(place, (vec)(bits | (((bytes & UINT8_MAX) != 0) ^ keeps)));
            }
        }
    }
}

#endif
