/* Copying a matrix's indices. What is checked is the copy, which no other thread can change. */
#ifndef EFP_KERNELS_SPARSE_INDICES_H
#define EFP_KERNELS_SPARSE_INDICES_H

#include "../simd/load.h"
#include "interface.h"

enum { WORDS = 2 * WIDTH };
typedef uint32_t words __attribute__((vector_size(sizeof(vec))));

#define LOW_WORD(i) (2 * (i))

EFP_INLINE uint32_t read_indices_as(const char *from, size_t size, size_t n, uint64_t zero,
                                    uint32_t *to) {
    uvec greatest = {0}, all = {0};
    size_t i = 0;
    for (; i + WORDS <= n; i += WORDS, from += WORDS * size) {
        __builtin_prefetch((const void *)beyond(from, LOOK_AHEAD));
        uvec copy = (uvec)opaque(load(from));
        if (size == sizeof(int64_t)) {
            __builtin_prefetch((const void *)beyond(from, LOOK_AHEAD + sizeof(vec)));
            const uvec early = copy - zero, late = (uvec)opaque(load(from + sizeof(vec))) - zero;
            all |= early | late;
            copy = (uvec)SHUFFLE_WORDS((wvec)early, (wvec)late, LOW_WORD);
        } else {
            all |= copy & UINT64_C(0x8000000080000000);
            copy = (uvec)((words)copy - (uint32_t)zero);
        }
        greatest = greater_halves(greatest, greater_halves(copy, copy << 32));
        store(to + i, (vec)copy);
    }
    uint64_t result = any(all > INT32_MAX) || (size == sizeof(int32_t) && zero > INT32_MAX);
    result *= UINT32_MAX;
    UNROLLED for (int lane = 0; lane < WIDTH; lane++) result =
        GREATEST(result, greatest[lane] >> 32);
    const efp_indices rest = {from, size == sizeof(int64_t) ? EFP_INT64 : EFP_INT32, 0};
    NOT_UNROLLED for (const size_t first = i; i < n; i++) {
        const uint64_t index = efp_index_at(rest, i - first) - zero;
        result = GREATEST(result, index);
        to[i] = (uint32_t)index;
    }
    return result > INT32_MAX ? UINT32_MAX : (uint32_t)result;
}

static uint32_t read_indices(const efp_indices *from, size_t first, size_t n, size_t base,
                             uint32_t *to) {
    const uint64_t zero = base + (uint64_t)from->first;
    const char *data = from->data;
    return from->type == EFP_INT64
               ? read_indices_as(data + first * sizeof(int64_t), sizeof(int64_t), n, zero, to)
               : read_indices_as(data + first * sizeof(int32_t), sizeof(int32_t), n, zero, to);
}

/* With the half, a quotient is too far from any whole number for two roundings to pass one. */
static void add_quotients(const uint32_t *restrict columns, size_t n, size_t divisor,
                          uint32_t factor, uint32_t *restrict sums) {
    const double inverse = 1 / (double)divisor;
    for (size_t i = 0; i < n; i++)
        sums[i] += factor * (uint32_t)(int32_t)(((int32_t)columns[i] + 0.5) * inverse);
}

#endif
