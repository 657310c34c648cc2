/* Minima and maxima. A `vec` here holds doubles or, if `single`, twice as many floats. A minimum is
 * the maximum of the negated values, and stays negated until it is finished. */
#ifndef EFP_KERNELS_EXTREMES_UNIT_H
#define EFP_KERNELS_EXTREMES_UNIT_H

#include "../simd/load.h"
#include "interface.h"

enum { VECTOR_WORDS = 2 * WIDTH, EXTREME_CHAINS = 4 };

typedef struct {
    bool single, skips_nan; /* constants, once inlined */
    ivec flip;
} ordering;

/* The greatest number so far, and all ones where the result is NaN instead. */
typedef struct {
    vec best;
    ivec is_nan;
} contest;

EFP_INLINE ivec in_each_lane(bool single, double value) {
    return single ? (ivec)((float)value - (fvec){0}) : (ivec)splat(value);
}

EFP_INLINE ivec nan_lanes(bool single, vec x) {
    return single ? (ivec)((fvec)x != (fvec)x) : x != x; /* NOLINT: NaN differs */
}

EFP_INLINE contest no_entries(ordering by) {
    return (contest){(vec)in_each_lane(by.single, -INFINITY), (ivec){0} - (int64_t)by.skips_nan};
}

EFP_INLINE contest both_contests(ordering by, contest a, contest b) {
    return (contest){by.single ? (vec)greater_floats((fvec)a.best, (fvec)b.best)
                               : greater(a.best, b.best),
                     by.skips_nan ? a.is_nan & b.is_nan : a.is_nan | b.is_nan};
}

EFP_INLINE contest entered(ordering by, contest so_far, vec x) {
    return both_contests(by, so_far, (contest){x, nan_lanes(by.single, x)});
}

EFP_INLINE vec winner(contest of) { return (vec)((ivec)of.best | of.is_nan); }

EFP_INLINE vec winner_of_two(ordering by, vec a, vec b) {
    return winner(entered(by, entered(by, no_entries(by), a), b));
}

EFP_INLINE vec entry_at(ordering by, const char *from, size_t words) {
    bool is_whole = __builtin_constant_p(words) && words == VECTOR_WORDS;
    return (vec)((ivec)(is_whole ? load(from) : load_first_words(from, words)) ^ by.flip);
}

/* Enters `count` vectors of `words` that lie `step` apart. */
EFP_INLINE contest enter_strip(ordering by, contest so_far, const char *from, ptrdiff_t step,
                               size_t count, size_t words, ptrdiff_t ahead) {
    if (count >= (size_t)2 * EXTREME_CHAINS) {
        contest chains[EXTREME_CHAINS] = {so_far, no_entries(by), no_entries(by), no_entries(by)};
        for (; count >= EXTREME_CHAINS; count -= EXTREME_CHAINS) {
            UNROLLED for (int u = 0; u < EXTREME_CHAINS; u++, from += step) {
                if (!__builtin_constant_p(step) || u * step % CACHE_LINE == 0)
                    __builtin_prefetch((const void *)beyond(from, ahead));
                chains[u] = entered(by, chains[u], entry_at(by, from, words));
            }
        }
        so_far = both_contests(by, both_contests(by, chains[0], chains[1]),
                               both_contests(by, chains[2], chains[3]));
    }
    for (; count > 0; count--, from += step) {
        __builtin_prefetch((const void *)beyond(from, ahead));
        so_far = entered(by, so_far, entry_at(by, from, words));
    }
    return so_far;
}

/* Of at least a vector. A value may enter twice, so the two ends overlap an aligned middle. */
EFP_INLINE contest enter_row(ordering by, contest so_far, const char *from, size_t bytes,
                             ptrdiff_t ahead) {
    size_t skipped = sizeof(vec) - ((uintptr_t)from % sizeof(vec) & (by.single ? ~3U : ~7U));
    if (bytes < 16 * sizeof(vec)) skipped = sizeof(vec); /* so that all rows branch alike */
    so_far = entered(by, so_far, entry_at(by, from, VECTOR_WORDS));
    so_far = entered(by, so_far, entry_at(by, from + bytes - sizeof(vec), VECTOR_WORDS));
    if (bytes <= 2 * sizeof(vec)) return so_far;
    return enter_strip(by, so_far, from + skipped, sizeof(vec), (bytes - skipped - 1) / sizeof(vec),
                       VECTOR_WORDS, ahead);
}

/* Takes EXTREME_CHAINS adjacent vectors down all the steps. */
EFP_INLINE void take_columns(ordering by, efp_extreme_steps values, size_t offset, bool is_started,
                             vec *found) {
    contest chains[EXTREME_CHAINS];
    UNROLLED for (size_t u = 0; u < EXTREME_CHAINS; u++) chains[u] = no_entries(by);
    if (is_started) {
        UNROLLED for (size_t u = 0; u < EXTREME_CHAINS; u++) chains[u] =
            entered(by, chains[u], found[u]);
    }
    const char *from = values.data + offset;
    for (size_t s = 0; s < values.steps; s++, from += values.step) {
        UNROLLED for (size_t u = 0; u < EXTREME_CHAINS; u++) {
            if (u * sizeof(vec) % CACHE_LINE == 0)
                __builtin_prefetch((const void *)beyond(from + u * sizeof(vec), values.ahead));
            chains[u] = entered(by, chains[u], entry_at(by, from + u * sizeof(vec), VECTOR_WORDS));
        }
    }
    UNROLLED for (size_t u = 0; u < EXTREME_CHAINS; u++) found[u] = winner(chains[u]);
}

EFP_INLINE void take_in_order(ordering by, efp_extreme_block block, efp_extreme_steps values) {
    const size_t bytes = block.lanes * (by.single ? sizeof(float) : sizeof(double));
    const size_t whole = bytes - bytes % sizeof(vec);
    const size_t rest = (bytes - whole) / sizeof(float);
    const contest none = no_entries(by);
    vec *found = (vec *)block.found;
#define EACH_ROW for (; block.rows > 0; block.rows--, values.data += values.pitch)
#define SO_FAR (block.is_started ? entered(by, none, *found) : none)
#define DOWN(offset, words)                                                                  \
    winner(enter_strip(by, SO_FAR, values.data + (offset), values.step, values.steps, words, \
                       values.ahead))
    if (whole == 0) {
        ivec used = (ivec)words_below(rest);
        EACH_ROW {
            *found = pick(used, DOWN(0, rest), winner(SO_FAR));
            found++;
        }
    } else if (block.folds) {
        EACH_ROW {
            contest row = SO_FAR;
            for (size_t s = 0; s < values.steps; s++)
                row = enter_row(by, row, values.data + (ptrdiff_t)s * values.step, bytes,
                                values.ahead);
            *found++ = winner(row);
        }
    } else {
        EACH_ROW {
            size_t i = 0;
            for (; i + EXTREME_CHAINS * sizeof(vec) <= whole; i += EXTREME_CHAINS * sizeof(vec)) {
                take_columns(by, values, i, block.is_started, found);
                found += EXTREME_CHAINS;
            }
            for (; i < whole; i += sizeof(vec), found++) *found = DOWN(i, VECTOR_WORDS);
            if (rest == 0) continue;
            *found = DOWN(whole, rest);
            found++;
        }
    }
#undef DOWN
#undef SO_FAR
#undef EACH_ROW
}

EFP_INLINE size_t vectors_in_row(const efp_extreme_block *block) {
    return block->folds ? 1 : (block->lanes - 1) / (block->single ? VECTOR_WORDS : WIDTH) + 1;
}

#define EVEN(i) (2 * (i))
#define ODD(i) (2 * (i) + 1)

/* Halves the lanes that each row takes, until it has one. */
EFP_INLINE void fold_rows(ordering by, vec *found, size_t count) {
    for (int lanes = by.single ? VECTOR_WORDS : WIDTH; lanes > 1; lanes /= 2) {
        for (size_t i = 0; i < count; i += 2) {
            vec a = found[i];
            vec b = found[LEAST(i + 1, count - 1)];
            found[i / 2] = by.single ? winner_of_two(by, (vec)SHUFFLE_WORDS((fvec)a, (fvec)b, EVEN),
                                                     (vec)SHUFFLE_WORDS((fvec)a, (fvec)b, ODD))
                                     : winner_of_two(by, SHUFFLE(a, b, ALTERNATE, 0),
                                                     SHUFFLE(a, b, ALTERNATE, 1));
        }
        count -= count / 2;
    }
}

#undef EVEN
#undef ODD

EFP_INLINE vec result_at(ordering by, const vec *found) {
    vec x = (vec)((ivec)*found ^ by.flip);
    x = by.single ? (vec)((fvec)x + 0) : x + 0;
    return pick(nan_lanes(by.single, x), (vec)in_each_lane(by.single, NAN), x);
}

/* A row's last vector spills into the next row, which overwrites that. */
EFP_INLINE void finish_in_order(ordering by, efp_extreme_block block, char *out) {
    const vec *found = (vec *)block.found;
    if (block.folds) fold_rows(by, (vec *)block.found, block.rows);
    const size_t bytes =
        (block.folds ? block.rows : block.lanes) * (by.single ? sizeof(float) : sizeof(double));
    for (size_t left = block.folds ? bytes : block.rows * bytes; left > 0;
         left -= bytes, out += bytes) {
        size_t i = 0;
        for (; i < bytes && i + sizeof(vec) <= left; i += sizeof(vec))
            store(out + i, result_at(by, found++));
        if (i >= bytes) continue;
        vec last = result_at(by, found++);
        memcpy(out + i, &last, bytes - i);
    }
}

#define IN_ORDER_AS(is_single, skips, function, ...)                                          \
    function((ordering){is_single, skips, in_each_lane(is_single, -0.0) & -(int64_t)negates}, \
             __VA_ARGS__)
#define IN_ORDER(...)                                                           \
    (block->single ? (block->skips_nan ? IN_ORDER_AS(true, true, __VA_ARGS__)   \
                                       : IN_ORDER_AS(true, false, __VA_ARGS__)) \
                   : (block->skips_nan ? IN_ORDER_AS(false, true, __VA_ARGS__)  \
                                       : IN_ORDER_AS(false, false, __VA_ARGS__)))

static void take_extremes(efp_extreme_block *block, const efp_extreme_steps *values) {
    bool negates = block->is_minimum;
    IN_ORDER(take_in_order, *block, *values);
    block->is_started = true;
}

static void finish_extremes(const efp_extreme_block *block, char *out) {
    bool negates = block->is_minimum;
    IN_ORDER(finish_in_order, *block, out);
}

#undef IN_ORDER
#undef IN_ORDER_AS

static void merge_extremes(efp_extreme_block *block, const efp_extreme_block *other) {
    efp_extreme_block flat = *block;
    flat.lanes = other->rows * vectors_in_row(other) * (block->single ? VECTOR_WORDS : WIDTH);
    flat.rows = 1;
    flat.folds = flat.is_minimum = false;
    take_extremes(&flat, &(efp_extreme_steps){.data = other->found, .steps = 1});
    block->is_started = true;
}

EFP_INLINE void gather_one(const char *from, int size, bool swapped, bool is_kept,
                           uint64_t identity, char *to) {
    uint64_t bits = read_bits(from, size, swapped);
    uint32_t word = is_kept ? (uint32_t)bits : (uint32_t)identity;
    bits = is_kept ? bits : identity;
    memcpy(to, size == sizeof word ? (const void *)&word : &bits, (size_t)size);
}

EFP_INLINE void gather_rows(efp_source source, efp_extent extent, int size, ptrdiff_t stride,
                            bool swapped, bool selects, const uint8_t *restrict keep,
                            uint64_t identity, char *restrict out) {
    for (size_t row = 0, done = 0; row < extent.rows; row++, done += extent.columns) {
        const char *restrict from = source.data + (ptrdiff_t)row * source.pitch;
        FOR_EACH_I_PREFETCHING(extent.columns, beyond(from, source.ahead), stride,
                               gather_one(from + (ptrdiff_t)i * stride, size, swapped,
                                          !selects || keep[done + i], identity,
                                          out + (done + i) * (size_t)size));
    }
}

EFP_INLINE void gather_sized(efp_source source, efp_extent extent, int size, const uint8_t *keep,
                             uint64_t identity, char *out) {
#define GATHER(stride, swapped, selects) \
    gather_rows(source, extent, size, stride, swapped, selects, keep, identity, out)
    if (source.stride != size) {
        GATHER(source.stride, source.swapped, keep != NULL);
    } else if (!keep) {
        GATHER(size, source.swapped, false);
    } else {
        source.swapped ? GATHER(size, true, true) : GATHER(size, false, true);
    }
#undef GATHER
}

static void gather_extremes(const efp_extreme_block *block, efp_source source, efp_extent extent,
                            const uint8_t *keep, char *out) {
    double identity = block->skips_nan ? NAN : block->is_minimum ? INFINITY : -INFINITY;
    extent = joined(extent, source.pitch, source.stride);
    if (block->single) {
        gather_sized(source, extent, sizeof(float), keep, (uint64_t)in_each_lane(true, identity)[0],
                     out);
    } else {
        gather_sized(source, extent, sizeof(double), keep, bits_of(identity), out);
    }
}

const struct efp_extreme_loops FOR_THIS_TARGET(efp_extreme_loops) = {
    gather_extremes, take_extremes, merge_extremes, finish_extremes};

#endif
