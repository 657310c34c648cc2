/* Minima and maxima of floats and doubles. */
#ifndef EFP_KERNELS_EXTREMES_UNIT_H
#define EFP_KERNELS_EXTREMES_UNIT_H

#include "take.h"

#define EVEN(i) (2 * (i))
#define ODD(i) (2 * (i) + 1)

/* Halves the lanes that each row takes, until it has one. */
EFP_INLINE void fold_rows(ordering by, vec *found, size_t count) {
    for (int lanes = by.single ? VECTOR_WORDS : WIDTH; lanes > 1; lanes /= 2) {
        for (size_t i = 0; i < count; i += 2) {
            vec a = found[i];
            vec b = found[LEAST(i + 1, count - 1)];
            found[i / 2] =
                by.single
                    ? greater_packed(by, (vec)SHUFFLE_WORDS((fvec)a, (fvec)b, EVEN),
                                     (vec)SHUFFLE_WORDS((fvec)a, (fvec)b, ODD))
                    : greater_packed(by, SHUFFLE(a, b, ALTERNATE, 0), SHUFFLE(a, b, ALTERNATE, 1));
        }
        count -= count / 2;
    }
}

#undef EVEN
#undef ODD

/* A row's last vector spills into the next row, which overwrites that. */
EFP_INLINE void finish_in_order(ordering by, efp_extreme_block block, char *out) {
    const vec *found = (vec *)block.found;
    if (block.folds) fold_rows(by, (vec *)block.found, block.rows);
    const size_t bytes = (block.folds ? block.rows : block.lanes) * lane_bytes(by);
    for (size_t left = block.folds ? bytes : block.rows * bytes; left > 0;
         left -= bytes, out += bytes) {
        size_t i = 0;
        for (; i < bytes && i + sizeof(vec) <= left; i += sizeof(vec))
            store(out + i, result_of(by, *found++));
        if (i >= bytes) continue;
        vec last = result_of(by, *found++);
        memcpy(out + i, &last, bytes - i);
    }
}

EFP_INLINE void merge_in_order(ordering by, const efp_extreme_block *block,
                               const efp_extreme_block *other) {
    size_t in_row = other->folds ? 1 : (other->lanes * lane_bytes(by) - 1) / sizeof(vec) + 1;
    vec *found = (vec *)block->found;
    const vec *more = (const vec *)other->found;
    for (size_t i = 0; i < other->rows * in_row; i++)
        found[i] = block->is_started ? greater_packed(by, found[i], more[i]) : more[i];
}

/* Calls `function` with the block's ordering, whose flags are constants in each branch. */
#define AS_ORDERING(is_single, skips, masked, function, ...)                                  \
    function((ordering){.single = (is_single),                                                \
                        .skips_nan = (skips),                                                 \
                        .is_masked = (masked),                                                \
                        .flip = in_each_lane(is_single, -0.0) & -(int64_t)block->is_minimum}, \
             __VA_ARGS__)
#define FOR_MASK(is_single, skips, ...)                                  \
    (block->is_masked ? AS_ORDERING(is_single, skips, true, __VA_ARGS__) \
                      : AS_ORDERING(is_single, skips, false, __VA_ARGS__))
#define FOR_NAN(is_single, ...)                                \
    (block->skips_nan ? FOR_MASK(is_single, true, __VA_ARGS__) \
                      : FOR_MASK(is_single, false, __VA_ARGS__))
#define IN_ORDER(...) (block->single ? FOR_NAN(true, __VA_ARGS__) : FOR_NAN(false, __VA_ARGS__))

static void take_extremes(efp_extreme_block *block, const efp_extreme_steps *input) {
    IN_ORDER(take_in_order, *block, *input);
    block->is_started = true;
}

static void merge_extremes(efp_extreme_block *block, const efp_extreme_block *other) {
    IN_ORDER(merge_in_order, block, other);
    block->is_started = true;
}

static void finish_extremes(const efp_extreme_block *block, char *out) {
    IN_ORDER(finish_in_order, *block, out);
}

#undef IN_ORDER
#undef FOR_NAN
#undef FOR_MASK
#undef AS_ORDERING

EFP_INLINE void gather_one(const char *from, int size, bool swapped, char *to) {
    uint64_t bits = read_bits(from, size, swapped);
    uint32_t word = (uint32_t)bits;
    memcpy(to, size == sizeof word ? (const void *)&word : &bits, (size_t)size);
}

EFP_INLINE void gather_sized(efp_source source, efp_extent extent, int size, char *restrict out) {
    for (size_t row = 0; row < extent.rows; row++, out += extent.columns * (size_t)size) {
        const char *restrict from = source.data + (ptrdiff_t)row * source.pitch;
#define GATHER(stride, swapped) \
    gather_one(from + (ptrdiff_t)i * (stride), size, swapped, out + i * (size_t)size)
        if (!source.swapped) {
            UNROLLED for (size_t i = 0; i < extent.columns; i++) GATHER(source.stride, false);
        } else if (source.stride != size) {
            for (size_t i = 0; i < extent.columns; i++) GATHER(source.stride, true);
        } else {
            FOR_EACH_I_PREFETCHING(extent.columns, beyond(from, source.ahead), size,
                                   GATHER(size, true));
        }
#undef GATHER
    }
}

static void gather_extremes(efp_source source, efp_extent extent, char *out) {
    extent = joined(extent, source.pitch, source.stride);
    source.type == EFP_FLOAT32 ? gather_sized(source, extent, sizeof(float), out)
                               : gather_sized(source, extent, sizeof(double), out);
}

const struct efp_extreme_loops FOR_THIS_TARGET(efp_extreme_loops) = {
    gather_extremes, take_extremes, merge_extremes, finish_extremes};

#endif
