/* The orders in which a sweep visits a block: along it, by rows, or down columns. */
#ifndef EFP_KERNELS_REDUCE_SWEEP_LOOPS_H
#define EFP_KERNELS_REDUCE_SWEEP_LOOPS_H

#include <stdlib.h>

#include "chain.h"

enum { SHORT_CHAIN = 16, LONG_ROW = 96 };
enum { STRIP_ROWS = 8, SHORT_PITCH = 512 };
enum { CARRY_STEPS = 64, BIAS_HEADROOM = 8 };

/* What is watched of chains with a bias. */
typedef struct {
    ivec changed; /* the bits in which any has differed from it */
    size_t steps; /* since the last carry */
} watch;

EFP_INLINE void note_bits(sweep_variant how, const chain chains[CHAINS], watch *seen) {
    ivec changed = {0};
    UNROLLED for (size_t u = 0; u < CHAINS; u++) changed |=
        (ivec)chains[u].sum.high ^ (ivec)how.bias;
    seen->changed |= (ivec)opaque((vec)changed);
}

/* Follows every step. Now and then it carries what it can of `low` to `high`, exactly. */
EFP_INLINE void watch_step(sweep_variant how, chain chains[CHAINS], watch *seen) {
    if (!how.is_biased) return;
    if (how.factor != SQUARED) note_bits(how, chains, seen); /* squares cannot come back */
    if (__builtin_expect(++seen->steps < CARRY_STEPS, 1)) return;
    seen->steps = 0;
    note_bits(how, chains, seen);
    UNROLLED for (size_t u = 0; u < CHAINS; u++) {
        ball *sum = &chains[u].sum;
        vec high = sum->high + sum->low;
        sum->low -= high - sum->high;
        sum->high = high;
    }
    note_bits(how, chains, seen);
}

/* The columns before the first aligned vector of a long row, since aligned loads are faster. */
EFP_INLINE size_t head_of(sweep_variant how, const char *row, size_t columns) {
    return columns / CHAIN_COLUMNS >= SHORT_CHAIN ? -(uintptr_t)row / element_size(how) % WIDTH : 0;
}

/* Takes a row, but for the `skipped` columns that follow its `head`. */
EFP_INLINE void take_row(sweep_variant how, chain chains[CHAINS], watch *seen, size_t row,
                         size_t columns, size_t head, size_t skipped) {
    if (head > 0) {
        chains[0] = take(how, chains[0], place_of(how, row, 0), 0, head);
        watch_step(how, chains, seen);
    }
    place at = place_of(how, row, head + skipped);
    size_t left = columns - head - skipped;
    for (; left >= CHAIN_COLUMNS; left -= CHAIN_COLUMNS, at = moved(how, at, 0, CHAIN_COLUMNS)) {
        take_chains(how, chains, at);
        watch_step(how, chains, seen);
    }
    UNROLLED for (size_t u = 0; u < CHAINS; u++) {
        if (u * WIDTH < left)
            chains[u] = take(how, chains[u], at, u, LEAST(left - u * WIDTH, WIDTH));
    }
    watch_step(how, chains, seen);
}

/* Some CPUs get the most from memory only if several distant streams are read at once. */
EFP_INLINE void take_block(sweep_variant how, chain chains[CHAINS], watch *seen,
                           efp_extent extent) {
    size_t head = head_of(how, how.x.data, extent.columns);
    size_t together = 0;
    for (; extent.rows == MEMORY_STREAMS && head + together + CHAIN_COLUMNS <= extent.columns;
         together += CHAIN_COLUMNS) {
        place at = place_of(how, 0, head + together);
        _Pragma("GCC unroll 1") for (size_t row = 0; row < MEMORY_STREAMS; row++) {
            take_chains(how, chains, at);
            watch_step(how, chains, seen);
            at = moved(how, at, 1, 0);
        }
    }
    for (size_t row = 0; row < extent.rows; row++) {
        if (!together) head = head_of(how, place_of(how, row, 0).x, extent.columns);
        take_row(how, chains, seen, row, extent.columns, head, together);
    }
}

EFP_INLINE chain merge_chains(efp_adder adder, const chain chains[CHAINS]) {
    return merge(adder, merge(adder, chains[0], chains[1]), merge(adder, chains[2], chains[3]));
}

EFP_INLINE chain merge_to_one_lane(efp_adder adder, const chain chains[CHAINS]) {
    chain all = merge_chains(adder, chains);
    UNROLLED for (int lanes = WIDTH; lanes > 1; lanes /= 2) all =
        merge_neighbours(adder, all, (chain){0});
    return all;
}

EFP_INLINE size_t steps_along(efp_extent extent) {
    return extent.rows * (extent.columns / CHAIN_COLUMNS + 2);
}

/* The largest of a few terms from one end of the block to the other, or of more if those are zero.
 */
EFP_INLINE double sample_terms(sweep_variant how, efp_extent extent) {
    vec largest = {0};
    how.adder = ROUGH;
    for (size_t gaps = 3; gaps < 64 && !any(largest != 0); gaps = 4 * gaps + 1) {
        size_t down = 256 * (extent.rows - 1) / gaps;
        size_t across = (extent.columns - WIDTH) / gaps;
        for (size_t u = 0; u <= gaps; u++) {
            place at = place_of(how, (down * u + 128) / 256, across * u);
            largest = larger(largest, take(how, (chain){0}, at, 0, WIDTH).sum.high);
        }
    }
    return largest_lane(largest);
}

/* CLOSE in half the operations. Each chain starts at a bias b = 1.5 * 2**k. While it stays in that
 * binade, what a step adds is exact, and what it loses is at most 3 * 2**(k - 53). So `low` stays
 * below 2**(k - 45) for CARRY_STEPS, and the roundings of a step cost less than b * 2**-98.
 * Returns false if a chain left the binade, unless a NaN and no infinity has settled the sum. */
EFP_INLINE bool sweep_biased(sweep_variant how, efp_extent extent, unsigned *raised) {
    size_t steps = steps_along(extent);
    double guess = sample_terms(how, extent) * BIAS_HEADROOM * (double)(int64_t)steps;
    if (!(guess > 0x1p-900 && guess < 0x1p900)) return false;
    fpu_clear_flags();
    how.is_biased = true;
    how.bias = splat(1.5 * power_of_two(exponent_above(guess)));
    chain chains[CHAINS];
    watch seen = {0};
    UNROLLED for (size_t u = 0; u < CHAINS; u++) chains[u] = (chain){.sum.high = how.bias};
    take_block(how, chains, &seen, extent);
    note_bits(how, chains, &seen);
    if (any(((uvec)seen.changed >> FRACTION_BITS) != 0) &&
        (!any(~is_number(pinned(merge_chains(PLAIN, chains).sum.high))) ||
         fpu_flags() & FPU_INVALID))
        return false;
    UNROLLED for (size_t u = 0; u < CHAINS; u++) {
        chains[u].sum.high -= how.bias;
        chains[u].sum.bound = how.bias;
    }
    *raised = outcome(store_sum(how, merge_to_one_lane(CLOSE, chains), steps, 0));
    return true;
}

EFP_INLINE unsigned sweep_along(sweep_variant how, efp_extent extent) {
    if (how.adder == CLOSE && extent.columns >= CHAIN_COLUMNS &&
        steps_along(extent) > SHORT_CHAIN) {
        unsigned raised = 0;
        if (sweep_biased(how, extent, &raised)) return raised;
        fpu_clear_flags();
    }
    chain chains[CHAINS] = {0};
    take_block(how, chains, NULL, extent);
    size_t steps = steps_along(extent);
    if (keeps_bound(how.adder) || steps <= SHORT_CHAIN)
        return outcome(store_sum(how, merge_to_one_lane(how.adder, chains), steps, 0));
    /* Long chains have used up the spare bits, so they are merged once the flags are read. */
    ivec poison = {0};
    UNROLLED for (size_t u = 0; u < CHAINS; u++) {
        poison |= poison_of(chains[u]);
        pinned(chains[u].sum.low);
    }
    unsigned raised = outcome(poison);
    UNROLLED for (size_t u = 0; u < CHAINS; u++) {
        chains[u].sum = two_sum(pinned(chains[u].sum.high), pinned(chains[u].sum.low));
    }
    chain all = merge_to_one_lane(CHECKED, chains);
    if (how.adder == GRID) all.extra = merge_to_one_lane(GRID, chains).extra;
    store_sum(how, all, steps, 0);
    return raised;
}

/* Lane r of the result is the total of rows[r]. */
EFP_INLINE chain merge_to_lanes(efp_adder adder, chain rows[WIDTH]) {
    UNROLLED for (size_t left = WIDTH / 2; left >= 1; left /= 2) {
        UNROLLED for (size_t r = 0; r < WIDTH / 2; r++) {
            if (r < left) rows[r] = merge_neighbours(adder, rows[2 * r], rows[2 * r + 1]);
        }
    }
    return rows[0];
}

/* Long rows are read one after another, which memory likes best. */
EFP_INLINE chain sum_long_rows(sweep_variant how, size_t first, efp_extent extent) {
    chain rows[WIDTH];
    for (size_t r = 0; r < WIDTH; r++) {
        chain chains[CHAINS] = {0};
        if (first + r < extent.rows) {
            size_t head = head_of(how, place_of(how, first + r, 0).x, extent.columns);
            take_row(how, chains, NULL, first + r, extent.columns, head, 0);
        }
        rows[r] = merge_chains(how.adder, chains);
    }
    return merge_to_lanes(how.adder, rows);
}

EFP_INLINE chain sum_short_rows(sweep_variant how, size_t first, efp_extent extent) {
    chain rows[WIDTH] = {0};
    size_t whole = extent.columns - extent.columns % WIDTH;
    size_t last = extent.rows - 1; /* spare lanes repeat it */
    for (size_t column = 0; column < whole; column += WIDTH) {
        UNROLLED for (size_t r = 0; r < WIDTH; r++) rows[r] =
            take(how, rows[r], place_of(how, LEAST(first + r, last), column), 0, WIDTH);
    }
    if (whole < extent.columns) {
        UNROLLED for (size_t r = 0; r < WIDTH; r++) rows[r] = take(
            how, rows[r], place_of(how, LEAST(first + r, last), whole), 0, extent.columns % WIDTH);
    }
    return merge_to_lanes(how.adder, rows);
}

EFP_INLINE unsigned sweep_by_row(sweep_variant how, efp_extent extent) {
    ivec poison = {0};
    size_t steps = extent.columns / WIDTH + 2;
    if (extent.columns >= LONG_ROW) {
        for (size_t first = 0; first < extent.rows; first += WIDTH)
            poison |= store_sum(how, sum_long_rows(how, first, extent), steps, first);
    } else {
        for (size_t first = 0; first < extent.rows; first += WIDTH)
            poison |= store_sum(how, sum_short_rows(how, first, extent), steps, first);
    }
    return outcome(poison);
}

/* Prefetching runs `lead` columns ahead in each row. Once it `turns`, that is in the next strip,
 * or after the last strip in the next block. */
EFP_INLINE ptrdiff_t ahead_in_strip(efp_stream stream, size_t size, size_t lead, bool turns,
                                    size_t first, size_t end, efp_extent extent) {
    if (!stream.ahead) return 0;
    ptrdiff_t next = end < extent.rows ? (ptrdiff_t)(end - first) * stream.pitch
                                       : stream.ahead - (ptrdiff_t)first * stream.pitch;
    return (ptrdiff_t)(lead * size) + (turns ? next - (ptrdiff_t)(extent.columns * size) : 0);
}

/* Between strips, the chains wait in the output. */
EFP_INLINE chain load_chain(sweep_variant how, size_t first, size_t lane) {
    chain waiting = {0};
    if (first == 0) return waiting;
    waiting.sum = load_ball(how.out, lane);
    if (has_extras(how)) waiting.extra = load(how.extras + lane);
    return waiting;
}

EFP_INLINE ivec save_chain(sweep_variant how, chain done, size_t end, size_t rows, size_t lane) {
    if (end == rows) return store_sum(how, done, rows, lane);
    store(how.out.high + lane, done.sum.high);
    if (how.adder != PLAIN) store(how.out.low + lane, done.sum.low);
    if (keeps_bound(how.adder)) store(how.out.bound + lane, done.sum.bound);
    if (has_extras(how)) store(how.extras + lane, done.extra);
    return (ivec){0};
}

/* Takes rows first to end, from `column` for as long as a whole step starts before `limit`. */
EFP_INLINE ivec take_strip(sweep_variant how, size_t first, size_t end, size_t rows, size_t *column,
                           size_t limit) {
    ivec poison = {0};
    size_t lane = *column;
    for (; lane < limit; lane += CHAIN_COLUMNS) {
        chain chains[CHAINS];
        UNROLLED for (size_t u = 0; u < CHAINS; u++) chains[u] =
            load_chain(how, first, lane + u * WIDTH);
        place at = place_of(how, first, lane);
        size_t left = end - first;
        do {
            take_chains(how, chains, at);
            at = moved(how, at, 1, 0);
        } while (--left > 0);
        UNROLLED for (size_t u = 0; u < CHAINS; u++) poison |=
            save_chain(how, chains[u], end, rows, lane + u * WIDTH);
    }
    *column = lane;
    return poison;
}

/* Memory serves about eight rows at once best. Rows that lie close are one stream to it, so they
 * are read in deeper strips, which visit the output less often. */
EFP_INLINE unsigned sweep_by_column(sweep_variant how, efp_extent extent) {
    ivec poison = {0};
    how.by_column = true;
    size_t size = element_size(how);
    size_t whole = extent.columns - extent.columns % CHAIN_COLUMNS;
    size_t strip = labs(how.x.pitch) > SHORT_PITCH ? STRIP_ROWS : 4 * STRIP_ROWS;
    size_t lead = LEAST(LOOK_AHEAD / strip / size, extent.columns);
    for (size_t first = 0, end = 0; first < extent.rows; first = end) {
        end = extent.rows - first <= strip + strip / 2 ? extent.rows : first + strip;
        sweep_variant here = how;
        size_t column = 0;
        _Pragma("GCC unroll 1") for (int turns = 0; turns < 2; turns++) {
            here.x.ahead = ahead_in_strip(how.x, size, lead, turns, first, end, extent);
            here.y.ahead = ahead_in_strip(how.y, size, lead, turns, first, end, extent);
            here.mask.ahead = ahead_in_strip(how.mask, 1, lead, turns, first, end, extent);
            poison |= take_strip(here, first, end, extent.rows, &column,
                                 turns ? whole : LEAST(extent.columns - lead, whole));
        }
        for (; column < extent.columns; column += WIDTH) {
            chain one = load_chain(how, first, column);
            size_t n = LEAST(extent.columns - column, WIDTH);
            for (size_t row = first; row < end; row++)
                one = take(here, one, place_of(how, row, column), 0, n);
            poison |= save_chain(how, one, end, extent.rows, column);
        }
        /* A deep block that is already inexact is not worth finishing. */
        if (!keeps_bound(how.adder) && first == 0 && end < extent.rows &&
            (fpu_flags() & FPU_INEXACT))
            break;
    }
    return outcome(poison);
}

EFP_INLINE unsigned sweep_with(sweep_variant how, efp_loop loop, efp_extent extent) {
    if (loop == ALONG) return sweep_along(how, extent);
    return loop == BY_ROW ? sweep_by_row(how, extent) : sweep_by_column(how, extent);
}

#endif
