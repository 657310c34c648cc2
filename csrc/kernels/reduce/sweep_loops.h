/* The orders in which a sweep visits a block: by rows, or down columns. Only these loops are
 * compiled for each variant. */
#ifndef EFP_KERNELS_REDUCE_SWEEP_LOOPS_H
#define EFP_KERNELS_REDUCE_SWEEP_LOOPS_H

#include <stdlib.h>

#include "chain.h"

enum {
    ALIGNED_COLUMNS = 64 * WIDTH, /* from which a row repays aligning its loads */
    ONE_AT_A_TIME = 96,           /* columns from which rows are read one after another */
    SPLIT_COLUMNS = 4096,         /* after so many, a split that has rounded gives up */
    TRANSPOSED_COLUMNS = 16,
    BAND_ROWS = 8,
    SHORT_PITCH = 512
};

/* Takes one row, or several side by side: some CPUs get the most from memory only if distant
 * streams are read at once. */
EFP_INLINE void take_together(variant how, const efp_sweep *with, chain chains[MOST_CHAINS],
                              size_t first, size_t rows) {
    const size_t step = step_columns(how), columns = with->extent.columns;
    const uintptr_t address = (uintptr_t)place_of(how, with, first, 0).x;
    const size_t head = columns >= ALIGNED_COLUMNS ? -address / element_size(how) % WIDTH : 0;
    const size_t end = columns - (columns - head) % step;
    const size_t down = rows > 1, across = down ? 0 : step;
    const size_t piece = down ? step : how.adder == SPLIT ? SPLIT_COLUMNS : end;
    for (size_t column = head; column < end; column += piece) {
        if (how.adder == SPLIT && !down && column > head && fpu_flags() & FPU_INEXACT) return;
        place at = place_of(how, with, first, column);
        const size_t steps = down ? rows : LEAST(end - column, piece) / step;
        NOT_UNROLLED for (size_t left = steps; left > 0; left--) {
            UNROLLED for (size_t u = 0; u < chains_of(how); u++)
                take(how, with, &chains[u], at, u, WIDTH, false);
            at = moved(how, with, at, down, across);
        }
    }
    for (size_t row = first; row < first + rows; row++) {
        if (head > 0) take(how, with, &chains[1], place_of(how, with, row, 0), 0, head, false);
        place at = place_of(how, with, row, end);
        for (size_t left = columns - end, n = 0; left > 0; left -= n) {
            n = LEAST(left, WIDTH);
            take(how, with, &chains[0], at, 0, n, false);
            at = moved(how, with, at, 0, WIDTH);
        }
    }
}

/* Leaves the sum of all in the first chain. */
EFP_INLINE void merge_chains(variant how, chain chains[MOST_CHAINS]) {
    UNROLLED for (size_t u = 0; u < chains_of(how); u += 2) merge(how, &chains[u], &chains[u + 1]);
    if (chains_of(how) > 2) merge(how, &chains[0], &chains[2]);
}

/* Leaves the total of rows[r] in lane r of the first. */
EFP_INLINE void merge_to_lanes(variant how, chain rows[WIDTH]) {
    UNROLLED for (int r = 0; r < WIDTH; r += 2) merge_lanes(how, &rows[r], &rows[r + 1], 1);
    UNROLLED for (int r = 0; r + 2 < WIDTH; r += 4) merge_lanes(how, &rows[r], &rows[r + 2], 2);
    if (WIDTH > 4) merge_lanes(how, &rows[0], &rows[WIDTH / 2], 4);
}

/* ALONG gives all rows to one lane. A split may leave its chains in `unmerged` instead. */
EFP_INLINE void take_long_rows(variant how, const efp_sweep *with, chain *unmerged) {
    const size_t lanes = lanes_in(with), rows = with->loop == ALONG ? with->extent.rows : 1;
    const size_t together = with->side_by_side ? rows : 1;
    for (size_t first = 0; first < lanes; first += WIDTH) {
        chain sums[WIDTH];
        NOT_UNROLLED for (size_t r = 0; r < WIDTH; r++) {
            chain chains[MOST_CHAINS];
            clear_chains(how, chains, chains_of(how));
            for (size_t row = 0; first + r < lanes && row < rows; row += together)
                take_together(how, with, chains, first + r + row, together);
            if (how.adder == SPLIT && unmerged) {
                UNROLLED for (size_t u = 0; u < chains_of(how); u++)
                    copy_chain(how, &unmerged[u], &chains[u]);
                return;
            }
            if (first + r < lanes) merge_chains(how, chains);
            copy_chain(how, &sums[r], &chains[0]);
        }
        merge_to_lanes(how, sums);
        store_chain(how, with, &sums[0], first);
    }
}

EFP_INLINE bool has_short_rows(const efp_sweep *request) {
    return request->loop == BY_ROW && request->extent.columns < ONE_AT_A_TIME;
}

/* Each row has one chain, and starts with its last vector, which may be short. */
EFP_INLINE void take_short_rows(variant how, const efp_sweep *with) {
    const size_t columns = with->extent.columns, end = (columns - 1) / WIDTH * WIDTH;
    const size_t last = with->extent.rows - 1; /* spare lanes repeat it */
    for (size_t first = 0; first <= last; first += WIDTH) {
        chain sums[WIDTH];
        clear_chains(how, sums, WIDTH);
        UNROLLED for (size_t r = 0; r < WIDTH; r++)
            take(how, with, &sums[r], place_of(how, with, LEAST(first + r, last), end), 0,
                 columns - end, true);
        for (size_t column = 0; column < end; column += WIDTH) {
            UNROLLED for (size_t r = 0; r < WIDTH; r++)
                take(how, with, &sums[r], place_of(how, with, LEAST(first + r, last), column), 0,
                     WIDTH, false);
        }
        merge_to_lanes(how, sums);
        store_chain(how, with, &sums[0], first);
    }
}

/* Merging a checked chain's lanes costs more than transposing a short row. */
EFP_INLINE bool transposes_rows(variant how, const efp_sweep *request) {
    return how.adder == CHECKED && how.filter == KEEP_ALL && how.factor == ALONE && !how.single &&
           request->loop == BY_ROW && request->extent.columns < TRANSPOSED_COLUMNS &&
           efp_loop_is_on(LOOP_TRANSPOSED_ROWS);
}

/* Each row has one lane of a chain. */
EFP_INLINE void take_transposed_rows(variant how, const efp_sweep *with) {
    const size_t columns = with->extent.columns, last = with->extent.rows - 1;
    efp_count_loop(LOOP_TRANSPOSED_ROWS);
    for (size_t first = 0; first <= last; first += WIDTH) {
        chain sums;
        clear_chains(how, &sums, 1);
        for (size_t column = 0; column < columns; column += WIDTH) {
            const size_t n = LEAST(columns - column, WIDTH);
            vec square[WIDTH];
            UNROLLED for (size_t r = 0; r < WIDTH; r++) {
                const char *from = place_of(how, with, LEAST(first + r, last), column).x;
                prefetch_for(with->x, from);
                square[r] = fetch(how, from, n);
            }
            transpose(square);
            UNROLLED for (size_t u = 0; u < WIDTH; u++) {
                if (u < n) add_term(how, &sums, square[u], square[u], square[u], false);
            }
        }
        store_chain(how, with, &sums, first);
    }
}

/* Rows `first` to `end` of a block, which are read side by side. */
typedef struct {
    size_t first, end;
} band;

/* Prefetching runs `lead` columns ahead in each row. Once it `turns`, that is in the next band, or
 * after the last band in the next block. */
EFP_INLINE ptrdiff_t ahead_in_band(efp_stream stream, size_t size, size_t lead, bool turns, band of,
                                   efp_extent block) {
    if (!stream.ahead) return 0;
    ptrdiff_t next = of.end < block.rows ? (ptrdiff_t)(of.end - of.first) * stream.pitch
                                         : stream.ahead - (ptrdiff_t)of.first * stream.pitch;
    return (ptrdiff_t)(lead * size) + (turns ? next - (ptrdiff_t)(block.columns * size) : 0);
}

/* Takes `vectors` vectors of n lanes each down a band. */
EFP_INLINE void take_band(variant how, const efp_sweep *with, band of, size_t lane, size_t vectors,
                          size_t n) {
    chain chains[MOST_CHAINS];
    clear_chains(how, chains, vectors);
    UNROLLED for (size_t u = 0; u < vectors; u++) {
        if (of.first > 0) load_chain(how, with, &chains[u], lane + u * WIDTH);
    }
    place at = place_of(how, with, of.first, lane);
    size_t left = of.end - of.first;
    do {
        UNROLLED for (size_t u = 0; u < vectors; u++) take(how, with, &chains[u], at, u, n, false);
        at = moved(how, with, at, 1, 0);
    } while (--left > 0);
    UNROLLED for (size_t u = 0; u < vectors; u++)
        store_chain(how, with, &chains[u], lane + u * WIDTH);
}

/* Memory serves about eight rows at once best. Rows that lie close are one stream to it, so they
 * are read in deeper bands, which visit the output less often. */
EFP_INLINE void take_columns(variant how, const efp_sweep *with) {
    const size_t size = element_size(how);
    const efp_extent block = with->extent;
    const size_t columns = block.columns, whole = columns - columns % step_columns(how);
    size_t depth = labs(with->x.pitch) > SHORT_PITCH ? BAND_ROWS : 4 * BAND_ROWS;
    /* Bytes that are prefetched, in all rows of a band. CPUs without AVX-512 do best with fewer. */
    const size_t ahead = WIDTH == 8 || efp_one_stream_is_fastest() ? LOOK_AHEAD : LOOK_AHEAD / 4;
    size_t lead = LEAST(ahead / depth / size, columns);
    for (band of = {0}; of.first < block.rows; of.first = of.end) {
        of.end = block.rows - of.first <= depth + depth / 2 ? block.rows : of.first + depth;
        efp_sweep here = *with;
        size_t lane = 0;
        NOT_UNROLLED for (int turns = 0; turns < 2; turns++) {
            here.x.ahead = ahead_in_band(with->x, size, lead, turns, of, block);
            here.y.ahead = ahead_in_band(with->y, size, lead, turns, of, block);
            here.w.ahead = ahead_in_band(with->w, size, lead, turns, of, block);
            here.mask.ahead = ahead_in_band(with->mask, 1, lead, turns, of, block);
            for (size_t limit = turns ? whole : LEAST(columns - lead, whole); lane < limit;
                 lane += step_columns(how))
                take_band(how, &here, of, lane, chains_of(how), WIDTH);
        }
        for (; lane < columns; lane += WIDTH)
            take_band(how, &here, of, lane, 1, LEAST(columns - lane, WIDTH));
        if (how.adder == SPLIT && fpu_flags() & FPU_INEXACT) break;
    }
}

#endif
