/* Reading blocks for running sums: their sizes, and their elements as dense doubles. */
#ifndef EFP_KERNELS_SCAN_RUNNING_PANELS_H
#define EFP_KERNELS_SCAN_RUNNING_PANELS_H

#include "../simd/load.h"
#include "grid.h"
#include "running_loops.h"

typedef enum { DOUBLES_ALONE, FLOATS_ALONE, ANY_STREAMS } block_kind;

typedef struct {
    vec x, y;
    ivec kept, dropped;
} element_vector;

EFP_INLINE vec read_stream(efp_stream stream, bool single, size_t row, size_t column, size_t n,
                           bool prefetches) {
    const char *from = stream.data + (ptrdiff_t)row * stream.pitch + column * (single ? 4 : 8);
    if (prefetches) __builtin_prefetch((const void *)beyond(from, stream.ahead));
    return opaque(load_reals(from, single, n));
}

EFP_INLINE element_vector read_elements(const efp_elements *from, block_kind kind, size_t row,
                                        size_t column, size_t n) {
    bool single = kind == ANY_STREAMS ? from->values.single : kind == FLOATS_ALONE;
    element_vector found = {.x = read_stream(from->values, single, row, column, n, true)};
    if (kind != ANY_STREAMS || from->skips_nan) found.dropped = ~is_number(found.x);
    if (kind == ANY_STREAMS && from->seconds.data)
        found.y = read_stream(from->seconds, from->seconds.single, row, column, n, true);
    if (kind == ANY_STREAMS && from->mask.data) {
        ivec set = set_bytes(from->mask.data + (ptrdiff_t)row * from->mask.pitch + column, n);
        found.dropped |= (from->mask_drops ? set : ~set) & lanes_below(n);
    }
    found.kept = n == WIDTH ? ~found.dropped : ~found.dropped & lanes_below(n);
    return found;
}

/* The first two kinds drop NaN, so they are prepared only if there is none, or it is skipped. */
EFP_INLINE block_kind kind_of_block(const efp_elements *from) {
    if (from->seconds.data || from->mask.data || from->expects_infinities) return ANY_STREAMS;
    return from->values.single ? FLOATS_ALONE : DOUBLES_ALONE;
}

typedef struct {
    vec least, greatest, second, largest;
    ivec dropped, poison, poisoned_weight;
} size_vector;

EFP_INLINE void measure_vector(const efp_elements *from, block_kind kind, bool is_alone,
                               bool ranges, efp_sizes to, size_t row, size_t column, size_t n,
                               size_vector *seen) {
    element_vector found = read_elements(from, kind, row, column, n);
    bool has_seconds = kind == ANY_STREAMS && from->seconds.data;
    vec x = found.x;
    seen->dropped |= found.dropped;
    if (kind == ANY_STREAMS) {
        ivec counts = found.kept & is_finite(x);
        seen->poison |= found.kept ^ counts;
        x = (vec)((ivec)x | ~counts); /* NaN */
    } else if (n < WIDTH) {
        x = (vec)((ivec)x | ~lanes_below(n));
    }
    if (!is_alone) seen->greatest = load(to.greatest + column);
    seen->greatest = greater(seen->greatest, ranges ? x : magnitude(x));
    if (!is_alone) store(to.greatest + column, seen->greatest);
    if (ranges) seen->least = lesser(is_alone ? seen->least : load(to.least + column), x);
    if (ranges && !is_alone) store(to.least + column, seen->least);
    if (kind != ANY_STREAMS && !is_alone) seen->largest = greater(seen->largest, magnitude(x));
    if (!has_seconds) return;
    ivec counts = found.kept & is_finite(found.y);
    seen->poisoned_weight |= found.kept ^ counts;
    if (!is_alone) seen->second = load(to.second + column);
    seen->second = larger(seen->second, zero_unless(counts, found.y));
    if (!is_alone) store(to.second + column, seen->second);
}

EFP_INLINE unsigned measure_block(efp_elements from, block_kind kind, bool is_alone, bool ranges,
                                  efp_sizes to) {
    size_vector seen = {.greatest = load(to.greatest), .second = load(to.second)};
    if (ranges) seen.least = load(to.least);
    size_t whole = from.extent.columns / WIDTH * WIDTH;
    for (size_t row = 0; row < from.extent.rows; row++) {
        for (size_t column = 0; column < whole; column += WIDTH)
            measure_vector(&from, kind, is_alone, ranges, to, row, column, WIDTH, &seen);
        if (whole < from.extent.columns)
            measure_vector(&from, kind, is_alone, ranges, to, row, whole,
                           from.extent.columns - whole, &seen);
    }
    if (is_alone) {
        if (ranges) store(to.least, seen.least);
        store(to.greatest, seen.greatest);
        store(to.second, seen.second);
    }
    ivec infinite = seen.largest == INFINITY;
    if (is_alone) infinite = (seen.greatest == INFINITY) | (seen.least == -INFINITY);
    if (any(infinite)) return HAS_UNEXPECTED_INFINITY;
    unsigned nan_flag = kind == ANY_STREAMS || from.skips_nan ? HAS_DROPPED : HAS_POISON;
    return (any(seen.dropped) ? nan_flag : 0) | (any(seen.poison) ? HAS_POISON : 0) |
           (any(seen.poisoned_weight) ? HAS_POISON | HAS_POISONED_WEIGHT : 0) |
           (from.seconds.data ? HAS_SECONDS : 0);
}

static unsigned measure(const efp_elements *elements, bool is_alone, efp_sizes sizes) {
#define MEASURE(kind, ranges)                                       \
    (is_alone ? measure_block(*elements, kind, true, ranges, sizes) \
              : measure_block(*elements, kind, false, ranges, sizes))
    block_kind kind = kind_of_block(elements);
    if (kind == ANY_STREAMS) return MEASURE(ANY_STREAMS, sizes.least != NULL);
    if (kind == FLOATS_ALONE)
        return sizes.least ? MEASURE(FLOATS_ALONE, true) : MEASURE(FLOATS_ALONE, false);
    return sizes.least ? MEASURE(DOUBLES_ALONE, true) : MEASURE(DOUBLES_ALONE, false);
#undef MEASURE
}

EFP_INLINE void prepare_vector(element_vector found, bool is_weighted, bool may_be_poison,
                               vec shift, efp_prepared to, size_t i) {
    ivec has_x = may_be_poison ? found.kept & is_finite(found.x) : found.kept;
    ivec has_y = may_be_poison ? found.kept & is_finite(found.y) : found.kept;
    store(to.x + i, zero_unless(has_x, found.x - shift));
    if (to.y) store(to.y + i, zero_unless(has_y, found.y));
    if (to.tallies[KEPT_TALLY]) store(to.tallies[KEPT_TALLY] + i, ones_where(found.kept));
    if (!may_be_poison) return;
    ivec is_poison = found.kept & ~(has_x & has_y);
    vec poison = is_weighted ? found.x * found.y : found.x;
    store(to.tallies[PLUS_TALLY] + i, ones_where(is_poison & ~(poison < 0)));
    store(to.tallies[MINUS_TALLY] + i, ones_where(is_poison & ~(poison > 0)));
}

EFP_INLINE void prepare_block(efp_elements from, block_kind kind, size_t pitch,
                              const double *shifts, efp_prepared to) {
    size_t columns = from.extent.columns;
    size_t whole = columns / WIDTH * WIDTH;
    bool may_be_poison = kind == ANY_STREAMS && to.tallies[PLUS_TALLY];
    if (kind != ANY_STREAMS) to.y = NULL;
#define PREPARE(column, n)                                                                         \
    prepare_vector(read_elements(&from, kind, row, column, n), from.is_weighted, may_be_poison,    \
                   kind == ANY_STREAMS && shifts ? line_values(shifts, column, !pitch) : splat(0), \
                   to, row * (pitch ? pitch : columns) + (column))
    for (size_t row = 0; row < from.extent.rows; row++) {
        for (size_t column = 0; column < whole; column += WIDTH) PREPARE(column, WIDTH);
        if (whole < columns) PREPARE(whole, columns - whole);
    }
#undef PREPARE
    if (!pitch)
        prepare_vector((element_vector){0}, false, may_be_poison, splat(0), to,
                       from.extent.rows * columns);
}

static void prepare(const efp_elements *elements, size_t pitch, const double *shifts,
                    efp_prepared to) {
    block_kind kind =
        shifts || to.y || to.tallies[PLUS_TALLY] ? ANY_STREAMS : kind_of_block(elements);
    if (kind == DOUBLES_ALONE) {
        prepare_block(*elements, DOUBLES_ALONE, pitch, NULL, to);
    } else if (kind == FLOATS_ALONE) {
        prepare_block(*elements, FLOATS_ALONE, pitch, NULL, to);
    } else {
        prepare_block(*elements, ANY_STREAMS, pitch, shifts, to);
    }
}

#endif
