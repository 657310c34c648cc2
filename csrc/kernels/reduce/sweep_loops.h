/* The orders in which a sweep visits a block: along it, by rows, or down columns. */
#ifndef EFP_KERNELS_REDUCE_SWEEP_LOOPS_H
#define EFP_KERNELS_REDUCE_SWEEP_LOOPS_H

#include <stdlib.h>

#include "chain.h"

enum {
    ALIGNED_COLUMNS = 64 * WIDTH, /* from which a row repays aligning its loads */
    ONE_AT_A_TIME = 96,           /* columns from which rows are read one after another */
    BAND_ROWS = 8,
    BAND_AHEAD = 1024 * WIDTH, /* bytes that are prefetched, in all rows of a band */
    SHORT_PITCH = 512
};

/* The columns before the first aligned vector of a long row. */
EFP_INLINE size_t head_of(variant how, const char *row, size_t columns) {
    return columns >= ALIGNED_COLUMNS ? -(uintptr_t)row / element_size(how) % WIDTH : 0;
}

/* Takes `rows` rows from `first` on. Some CPUs get the most from memory only if several distant
 * streams are read at once, which is why rows may be read side by side. */
EFP_INLINE void take_rows(variant how, const sweeper *with, chain chains[MOST_CHAINS], size_t first,
                          size_t rows, size_t columns, bool side_by_side) {
    const size_t step = step_columns(how);
    size_t head = head_of(how, place_of(how, with, first, 0).x, columns);
    size_t together = 0;
    for (; side_by_side && head + together + step <= columns; together += step) {
        place at = place_of(how, with, first, head + together);
        _Pragma("GCC unroll 1") for (size_t row = 0; row < rows; row++) {
            take_chains(how, with, chains, at);
            at = moved(how, with, at, 1, 0);
        }
    }
    for (size_t row = first; row < first + rows; row++) {
        if (!together) head = head_of(how, place_of(how, with, row, 0).x, columns);
        if (head > 0) take(how, with, &chains[1], place_of(how, with, row, 0), 0, head, false);
        place at = place_of(how, with, row, head + together);
        size_t left = columns - head - together;
        for (; left >= step; left -= step, at = moved(how, with, at, 0, step))
            take_chains(how, with, chains, at);
        for (size_t n = 0; left > 0; left -= n, at = moved(how, with, at, 0, n)) {
            n = LEAST(left, WIDTH);
            take(how, with, &chains[0], at, 0, n, false);
        }
    }
}

/* Leaves the sum of all in the first chain. */
EFP_INLINE void merge_chains(variant how, chain chains[MOST_CHAINS], size_t count) {
    merge(how, &chains[0], &chains[1]);
    if (count == 2) return;
    merge(how, &chains[2], &chains[3]);
    merge(how, &chains[0], &chains[2]);
}

/* Leaves the total of rows[r] in lane r of the first. */
EFP_INLINE void merge_to_lanes(variant how, chain rows[WIDTH]) {
    UNROLLED for (int r = 0; r < WIDTH; r += 2) merge_lanes(how, &rows[r], &rows[r + 1], 1);
    UNROLLED for (int r = 0; r + 2 < WIDTH; r += 4) merge_lanes(how, &rows[r], &rows[r + 2], 2);
    if (WIDTH > 4) merge_lanes(how, &rows[0], &rows[WIDTH / 2], 4);
}

EFP_INLINE void copy_chain(chain *to, const chain *from) {
    UNROLLED for (int k = 0; k < SUM_PARTS; k++) to->parts[k] = from->parts[k];
    to->size = from->size;
    to->kept = from->kept;
}

/* Returns the flags and MET_POISON, and takes the arrays that are not needed out of the request.
 * If the last part was always zero, the others are exact. */
EFP_INLINE unsigned conclude(variant how, findings found, efp_sums *out) {
    pinned((vec)found.poison);
    int parts = parts_of(how) - (how.adder != RANGE && !any(found.last_part != 0));
    for (int k = GREATEST(parts, 1); k < SUM_PARTS; k++) out->parts[k] = NULL;
    if (!any(found.bound != 0)) out->bound = NULL;
    return fpu_flags() | (any((vec)found.poison != 0) ? MET_POISON : 0);
}

/* Long chains of a split have used up their spare bits, so they are merged once the flags are
 * read, and with checks. */
__attribute__((noinline)) static unsigned conclude_split(efp_sweep *request,
                                                         chain chains[MOST_CHAINS]) {
    unsigned raised = fpu_flags();
    const variant how = {CHECKED, DROP_NAN, false, ALONE};
    const sweeper with = {.out = request->out, .counts = request->counts};
    UNROLLED for (size_t u = 0; u < MOST_CHAINS; u++) {
        ball sum = two_sum(chains[u].parts[0], chains[u].parts[1]);
        chains[u].parts[0] = sum.high;
        chains[u].parts[1] = sum.low;
    }
    merge_chains(how, chains, MOST_CHAINS);
    clear_chain(how, &chains[1]);
    UNROLLED for (int bit = 1; bit < WIDTH; bit *= 2) merge_lanes(how, &chains[0], &chains[1], bit);
    findings found = {0};
    finish_chain(how, &with, &chains[0], 0, 0, &found);
    return raised | (conclude(how, found, &request->out) & ~(unsigned)FPU_INEXACT);
}

/* ALONG gives all rows to one lane. */
EFP_INLINE unsigned sweep_long_rows(variant how, const sweeper *with, efp_sweep *request,
                                    efp_extent extent) {
    const bool is_along = request->loop == ALONG;
    size_t lanes = is_along ? 1 : extent.rows;
    size_t rows = is_along ? extent.rows : 1;
    size_t steps = rows * (extent.columns / step_columns(how) + MOST_CHAINS);
    findings found = {0};
    for (size_t first = 0; first < lanes; first += WIDTH) {
        chain sums[GREATEST(WIDTH, MOST_CHAINS)];
        _Pragma("GCC unroll 1") for (size_t r = 0; r < WIDTH; r++) {
            chain chains[MOST_CHAINS];
            UNROLLED for (size_t u = 0; u < MOST_CHAINS; u++) clear_chain(how, &chains[u]);
            if (first + r < lanes) {
                take_rows(how, with, chains, first + r, rows, extent.columns,
                          is_along && request->side_by_side);
                if (how.adder == SPLIT && is_along && rows * extent.columns >= ALIGNED_COLUMNS) {
                    UNROLLED for (size_t u = 0; u < MOST_CHAINS; u++)
                        copy_chain(&sums[u], &chains[u]);
                    return conclude_split(request, sums);
                }
                merge_chains(how, chains, chains_of(how));
            }
            copy_chain(&sums[r], &chains[0]);
        }
        merge_to_lanes(how, sums);
        finish_chain(how, with, &sums[0], steps, first, &found);
    }
    return conclude(how, found, &request->out);
}

/* Each row starts with its last vector, which may be short. */
EFP_INLINE unsigned sweep_short_rows(variant how, const sweeper *with, efp_sweep *request,
                                     efp_extent extent) {
    size_t end = (extent.columns - 1) / WIDTH * WIDTH;
    size_t last = extent.rows - 1; /* spare lanes repeat it */
    findings found = {0};
    for (size_t first = 0; first < extent.rows; first += WIDTH) {
        chain sums[WIDTH];
        UNROLLED for (size_t r = 0; r < WIDTH; r++) {
            clear_chain(how, &sums[r]);
            take(how, with, &sums[r], place_of(how, with, LEAST(first + r, last), end), 0,
                 extent.columns - end, true);
        }
        for (size_t column = 0; column < end; column += WIDTH) {
            UNROLLED for (size_t r = 0; r < WIDTH; r++)
                take(how, with, &sums[r], place_of(how, with, LEAST(first + r, last), column), 0,
                     WIDTH, false);
        }
        merge_to_lanes(how, sums);
        finish_chain(how, with, &sums[0], end / WIDTH + 1, first, &found);
    }
    return conclude(how, found, &request->out);
}

/* Rows `first` to `end` of a block of `rows`, which are read side by side. */
typedef struct {
    size_t first, end, rows;
} band;

/* Prefetching runs `lead` columns ahead in each row. Once it `turns`, that is in the next band, or
 * after the last band in the next block. */
EFP_INLINE ptrdiff_t ahead_in_band(efp_stream stream, size_t size, size_t lead, bool turns, band of,
                                   size_t columns) {
    if (!stream.ahead) return 0;
    ptrdiff_t next = of.end < of.rows ? (ptrdiff_t)(of.end - of.first) * stream.pitch
                                      : stream.ahead - (ptrdiff_t)of.first * stream.pitch;
    return (ptrdiff_t)(lead * size) + (turns ? next - (ptrdiff_t)(columns * size) : 0);
}

/* Takes `vectors` vectors of n lanes each down a band. */
EFP_INLINE void take_band(variant how, const sweeper *with, band of, size_t lane, size_t vectors,
                          size_t n, findings *found) {
    chain chains[MOST_CHAINS];
    UNROLLED for (size_t u = 0; u < vectors; u++) {
        clear_chain(how, &chains[u]);
        if (of.first > 0) load_chain(how, with, &chains[u], lane + u * WIDTH);
    }
    place at = place_of(how, with, of.first, lane);
    size_t left = of.end - of.first;
    do {
        UNROLLED for (size_t u = 0; u < vectors; u++) take(how, with, &chains[u], at, u, n, false);
        at = moved(how, with, at, 1, 0);
    } while (--left > 0);
    if (of.end < of.rows) {
        UNROLLED for (size_t u = 0; u < vectors; u++)
            store_chain(how, with, &chains[u], lane + u * WIDTH);
    } else {
        UNROLLED for (size_t u = 0; u < vectors; u++)
            finish_chain(how, with, &chains[u], of.rows, lane + u * WIDTH, found);
    }
}

/* Memory serves about eight rows at once best. Rows that lie close are one stream to it, so they
 * are read in deeper bands, which visit the output less often. */
EFP_INLINE unsigned sweep_columns(variant how, const sweeper *with, efp_sweep *request,
                                  efp_extent extent) {
    const size_t size = element_size(how);
    const size_t columns = extent.columns;
    size_t whole = columns - columns % step_columns(how);
    size_t depth = labs(with->x.pitch) > SHORT_PITCH ? BAND_ROWS : 4 * BAND_ROWS;
    size_t lead = LEAST(BAND_AHEAD / depth / size, columns);
    findings found = {0};
    for (band of = {.rows = extent.rows}; of.first < of.rows; of.first = of.end) {
        of.end = of.rows - of.first <= depth + depth / 2 ? of.rows : of.first + depth;
        sweeper here = *with;
        size_t lane = 0;
        _Pragma("GCC unroll 1") for (int turns = 0; turns < 2; turns++) {
            here.x.ahead = ahead_in_band(with->x, size, lead, turns, of, columns);
            here.y.ahead = ahead_in_band(with->y, size, lead, turns, of, columns);
            here.mask.ahead = ahead_in_band(with->mask, 1, lead, turns, of, columns);
            for (size_t limit = turns ? whole : LEAST(columns - lead, whole); lane < limit;
                 lane += step_columns(how))
                take_band(how, &here, of, lane, chains_of(how), WIDTH, &found);
        }
        for (; lane < columns; lane += WIDTH)
            take_band(how, &here, of, lane, 1, LEAST(columns - lane, WIDTH), &found);
        if (how.adder == SPLIT && fpu_flags() & FPU_INEXACT) break;
    }
    return conclude(how, found, &request->out);
}

EFP_INLINE unsigned sweep_as(variant how, efp_sweep *request, efp_extent extent) {
    const sweeper with = {.flip = (ivec){0} - (int64_t)!request->mask_drops,
                          .drops_nan = request->drops_nan,
                          .x = request->x,
                          .y = request->y,
                          .mask = request->mask,
                          .out = request->out,
                          .counts = request->counts};
    if (request->loop == BY_COLUMN) return sweep_columns(how, &with, request, extent);
    return request->loop == BY_ROW && extent.columns < ONE_AT_A_TIME
               ? sweep_short_rows(how, &with, request, extent)
               : sweep_long_rows(how, &with, request, extent);
}

#endif
