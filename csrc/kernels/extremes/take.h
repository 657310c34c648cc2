/* The loops that take values into a block's running maxima. To take a value twice changes nothing,
 * so a row's last vector overlaps the one before it. */
#ifndef EFP_KERNELS_EXTREMES_TAKE_H
#define EFP_KERNELS_EXTREMES_TAKE_H

#include "../simd/load.h"
#include "interface.h"
#include "maximum.h"

enum { VECTOR_WORDS = 2 * WIDTH, CHAINS = 4 /* of maxima, which hide each other's latency */ };

/* Places in the values and in the mask, or distances there. Without a mask, that one is unused. */
typedef struct {
    const char *values, *mask;
} position;
typedef struct {
    ptrdiff_t values, mask;
} distance;

/* With a mask, the flags of all the chains would not fit in 16 registers. */
EFP_INLINE size_t chains_for(ordering by) {
    return by.is_masked && WIDTH < 8 ? CHAINS / 2 : CHAINS;
}

EFP_INLINE size_t lane_bytes(ordering by) { return by.single ? sizeof(float) : sizeof(double); }

EFP_INLINE distance along_lanes(ordering by, size_t bytes) {
    return (distance){(ptrdiff_t)bytes, (ptrdiff_t)(bytes / lane_bytes(by))};
}

EFP_INLINE position moved(ordering by, position at, distance step) {
    return (position){at.values + step.values, by.is_masked ? at.mask + step.mask : NULL};
}

EFP_INLINE void prefetch(ordering by, position at, distance ahead, bool mask_too) {
    __builtin_prefetch((const void *)beyond(at.values, ahead.values));
    if (by.is_masked && mask_too) __builtin_prefetch((const void *)beyond(at.mask, ahead.mask));
}

EFP_INLINE running_maximum with_vector(ordering by, running_maximum so_far, position at,
                                       size_t words) {
    bool is_whole = __builtin_constant_p(words) && words == VECTOR_WORDS;
    vec x = is_whole ? load(at.values) : load_first_words(at.values, words);
    ivec is_empty = {0};
    if (by.is_masked && by.single) {
        wvec bytes = load_bytes_as_words(at.mask);
        is_empty = (ivec)(by.mask_drops ? bytes > 0 : bytes == 0);
    } else if (by.is_masked) {
        ivec bytes = load_bytes_as_lanes(at.mask);
        is_empty = by.mask_drops ? bytes > 0 : bytes == 0;
    }
    return merged(by, so_far, of_values(by, (vec)((ivec)x ^ by.flip), is_empty));
}

/* Takes `count` vectors of `words` that lie `step` apart. */
EFP_INLINE running_maximum with_vectors(ordering by, running_maximum so_far, position at,
                                        distance step, size_t count, size_t words, distance ahead) {
    if (count >= (size_t)2 * CHAINS) {
        running_maximum chains[CHAINS] = {so_far, of_nothing(by), of_nothing(by), of_nothing(by)};
        bool is_adjacent = __builtin_constant_p(step.values);
        for (; count >= CHAINS; count -= CHAINS) {
            UNROLLED for (int u = 0; u < CHAINS; u++, at = moved(by, at, step)) {
                if (!is_adjacent || u * step.values % CACHE_LINE == 0)
                    prefetch(by, at, ahead, !is_adjacent || u == 0);
                size_t chain = (size_t)u % chains_for(by);
                chains[chain] = with_vector(by, chains[chain], at, words);
            }
        }
        so_far = merged(by, merged(by, chains[0], chains[1]), merged(by, chains[2], chains[3]));
    }
    for (; count > 0; count--, at = moved(by, at, step)) {
        prefetch(by, at, ahead, true);
        so_far = with_vector(by, so_far, at, words);
    }
    return so_far;
}

/* Takes a row of at least a vector. Its two ends overlap an aligned middle. */
EFP_INLINE running_maximum with_row(ordering by, running_maximum so_far, position at, size_t bytes,
                                    distance ahead) {
    size_t skipped = sizeof(vec) - ((uintptr_t)at.values % sizeof(vec) & -lane_bytes(by));
    if (bytes < 16 * sizeof(vec)) skipped = sizeof(vec); /* so that all rows branch alike */
    so_far = with_vector(by, so_far, at, VECTOR_WORDS);
    so_far =
        with_vector(by, so_far, moved(by, at, along_lanes(by, bytes - sizeof(vec))), VECTOR_WORDS);
    if (bytes <= 2 * sizeof(vec)) return so_far;
    return with_vectors(by, so_far, moved(by, at, along_lanes(by, skipped)),
                        along_lanes(by, sizeof(vec)), (bytes - skipped - 1) / sizeof(vec),
                        VECTOR_WORDS, ahead);
}

EFP_INLINE running_maximum resumed(ordering by, bool is_started, const char *found) {
    return is_started ? with_packed(by, of_nothing(by), load(found)) : of_nothing(by);
}

/* Takes an adjacent vector for each chain down all the steps. */
EFP_INLINE void take_columns(ordering by, position at, distance step, size_t steps, distance ahead,
                             bool is_started, char *found) {
    running_maximum chains[CHAINS];
    UNROLLED for (size_t u = 0; u < chains_for(by); u++) chains[u] =
        resumed(by, is_started, found + u * sizeof(vec));
    for (size_t s = 0; s < steps; s++, at = moved(by, at, step)) {
        UNROLLED for (size_t u = 0; u < chains_for(by); u++) {
            position own = moved(by, at, along_lanes(by, u * sizeof(vec)));
            if (u * sizeof(vec) % CACHE_LINE == 0) prefetch(by, own, ahead, u == 0);
            chains[u] = with_vector(by, chains[u], own, VECTOR_WORDS);
        }
    }
    UNROLLED for (size_t u = 0; u < chains_for(by); u++)
        store(found + u * sizeof(vec), packed(by, chains[u]));
}

EFP_INLINE void take_rows(ordering by, efp_extreme_block block, efp_extreme_steps input) {
    const size_t bytes = block.lanes * lane_bytes(by);
    const distance pitch = {input.values.pitch, input.mask.pitch};
    const distance step = {input.values.step, input.mask.step};
    const distance ahead = {input.values.ahead, input.mask.ahead};
    position row = {input.values.data, input.mask.data};
    char *found = block.found;
#define EACH_ROW(found_bytes) \
    for (; block.rows > 0; block.rows--, row = moved(by, row, pitch), found += (found_bytes))
    if (bytes < sizeof(vec)) {
        const size_t words = bytes / sizeof(float);
        EACH_ROW(sizeof(vec)) {
            running_maximum before = resumed(by, block.is_started, found);
            running_maximum after = with_vectors(by, before, row, step, input.steps, words, ahead);
            store(found, pick((ivec)words_below(words), packed(by, after), packed(by, before)));
        }
    } else if (block.folds) {
        EACH_ROW(sizeof(vec)) {
            running_maximum so_far = resumed(by, block.is_started, found);
            position at = row;
            for (size_t s = 0; s < input.steps; s++, at = moved(by, at, step))
                so_far = with_row(by, so_far, at, bytes, ahead);
            store(found, packed(by, so_far));
        }
    } else {
        EACH_ROW(bytes + -bytes % sizeof(vec)) {
            size_t i = 0;
            for (; i + chains_for(by) * sizeof(vec) <= bytes; i += chains_for(by) * sizeof(vec))
                take_columns(by, moved(by, row, along_lanes(by, i)), step, input.steps, ahead,
                             block.is_started, found + i);
            for (; i < bytes; i += sizeof(vec)) {
                size_t own = LEAST(i, bytes - sizeof(vec));
                running_maximum so_far = with_vectors(
                    by, resumed(by, block.is_started, found + own),
                    moved(by, row, along_lanes(by, own)), step, input.steps, VECTOR_WORDS, ahead);
                store(found + own, packed(by, so_far));
            }
        }
    }
#undef EACH_ROW
}

EFP_INLINE void take_in_order(ordering by, efp_extreme_block block, efp_extreme_steps input) {
    if (by.is_masked && input.mask_drops) {
        by.mask_drops = true;
        take_rows(by, block, input);
    } else {
        take_rows(by, block, input);
    }
}

#endif
