/* The summing loops: a panel becomes one ball, a ball for each row, or one for each column. */
#ifndef EFP_SWEEP_H
#define EFP_SWEEP_H

#include <stdlib.h>

#include "ball.h"
#include "load.h"

enum { CHAINS = 4, CHAIN_COLUMNS = CHAINS * WIDTH }; /* independent sums that hide the latency */
enum { SHORT_CHAIN = 16, LONG_ROW = 96 };
enum { STRIP_ROWS = 8, SHORT_PITCH = 512 };
enum { CARRY_STEPS = 64, BIAS_HEADROOM = 8 };
_Static_assert(REPEATS % CHAIN_COLUMNS == 0, "a step must not read past the repeats");

typedef enum { ALONE, TIMES_Y, SQUARED, SQUARED_TIMES_Y } factor_kind;

typedef struct {
    ivec flip; /* all ones if a set byte of the mask drops its element */
    vec unit, per_unit, bias;
    efp_stream x, y, mask;
    efp_balls out;
    double *extras;  /* the request's counts, or its maxima */
    efp_adder adder; /* from here on, constants once inlined */
    efp_filter filter;
    bool single;
    factor_kind factor;
    bool by_column;
    bool is_biased; /* see sweep_biased */
} sweep_variant;

/* The other adders are exact unless the inexact flag says otherwise. */
EFP_INLINE bool keeps_bound(efp_adder adder) {
    return adder == CHECKED || adder == ROUGH || adder == CLOSE;
}

EFP_INLINE bool leaves_out(sweep_variant how) {
    return how.filter == DROP_NAN || how.filter == BY_MASK;
}

EFP_INLINE bool reads_y(sweep_variant how) {
    return how.factor == TIMES_Y || how.factor == SQUARED_TIMES_Y;
}

EFP_INLINE size_t element_size(sweep_variant how) {
    return (how.single ? sizeof(float) : sizeof(double)) << (how.filter == KEEP_EVEN);
}

EFP_INLINE bool has_extras(sweep_variant how) { return leaves_out(how) || how.adder == GRID; }

/* While ROUGH and CLOSE run, `sum.bound` holds the largest partial sum m. */
typedef struct {
    ball sum;
    vec extra; /* the count of what a filter kept; for GRID, the largest magnitude */
} chain;

/* ROUGH and CLOSE. The product of two floats is exact, and of two doubles it leaves a residual. */
EFP_INLINE ball add_estimate(sweep_variant how, ball sum, vec x, vec y) {
    vec residual = {0};
    if (how.factor == SQUARED_TIMES_Y) {
        vec product = product_of(x, y);
        if (!how.single) residual = fused(x, y, -product);
        y = product;
    }
    /* A sum of squares only grows, which makes `added` and the two differences below exact even
     * if the product is fused. So does a bias. */
    bool fuses = how.adder == ROUGH || how.is_biased || how.factor == SQUARED ||
                 (how.single && how.factor == TIMES_Y);
    vec high = how.factor == ALONE ? sum.high + x
               : fuses             ? product_plus(x, y, sum.high)
                                   : sum.high + product_of(x, y);
    vec added = high - sum.high;
    if (!how.is_biased) sum.bound = how.factor == SQUARED ? high : at_least_larger(sum.bound, high);
    if (how.adder == ROUGH) return (ball){.high = high, .bound = sum.bound};
    /* TwoSum, with the product's own residual taken in by the fused operation. */
    vec lost = how.factor == ALONE ? minus(x, added) : fused(x, y, -added);
    if (!how.is_biased) lost += minus(sum.high, minus(high, added));
    if (how.factor == SQUARED_TIMES_Y && !how.single) lost = product_plus(residual, x, lost);
    return (ball){high, sum.low + lost, sum.bound};
}

EFP_INLINE ball add_term(sweep_variant how, ball sum, vec x, vec y) {
    if (how.adder == PLAIN) /* down columns, short chains hide the multiplier's latency */
        return (ball){.high = how.by_column && how.single ? product_plus(x, splat(1), sum.high)
                                                          : sum.high + x};
    if (how.adder == CHECKED) return add_checked(sum, x);
    if (how.adder == SPLIT) { /* halves of 26 and 27 bits leave room for values of many sizes */
        vec upper = (vec)((ivec)x & -(INT64_C(1) << 27));
        return (ball){.high = sum.high + upper, .low = sum.low + minus(x, upper)};
    }
    if (how.adder == GRID) {
        vec units = nearest(product_of(x, how.per_unit));
        return (ball){.high = product_plus(units, how.unit, sum.high),
                      .low = sum.low + product_plus(-units, how.unit, x)};
    }
    return add_estimate(how, sum, x, y);
}

EFP_INLINE ball merge_sums(efp_adder adder, ball a, ball b) {
    if (adder == PLAIN) return (ball){.high = a.high + b.high};
    if (!keeps_bound(adder)) return (ball){.high = a.high + b.high, .low = a.low + b.low};
    a.bound += b.bound;
    if (adder == ROUGH) return (ball){.high = a.high + b.high, .bound = a.bound};
    if (adder == CHECKED) return add_low(add_checked(a, b.high), b.low);
    ball high = two_sum(a.high, b.high);
    return (ball){high.high, a.low + b.low + high.low, a.bound};
}

EFP_INLINE chain merge(efp_adder adder, chain a, chain b) {
    return (chain){merge_sums(adder, a.sum, b.sum),
                   adder == GRID ? larger(a.extra, b.extra) : a.extra + b.extra};
}

/* The sums of neighbouring lanes: those of a, then those of b. */
EFP_INLINE chain merge_neighbours(efp_adder adder, chain a, chain b) {
#define FIELD(field, first) SHUFFLE(a.field, b.field, ALTERNATE, first)
#define LANES_FROM(first)                                                         \
    (chain) {                                                                     \
        {FIELD(sum.high, first), FIELD(sum.low, first), FIELD(sum.bound, first)}, \
            FIELD(extra, first)                                                   \
    }
    return merge(adder, LANES_FROM(0), LANES_FROM(1));
#undef LANES_FROM
#undef FIELD
}

/* Zero for a finite sum, and NaN otherwise. An infinity raises the invalid flag. */
EFP_INLINE ivec poison_of(chain done) { return (ivec)minus(done.sum.high, done.sum.high); }

EFP_INLINE unsigned outcome(ivec poison) {
    pinned((vec)poison);
    return fpu_flags() | (any((vec)poison != 0) ? MET_NAN : 0);
}

/* With u = 2**-53 and n steps, merges included: ROUGH loses at most u m in each. In CLOSE each
 * step adds less than 10 u m to `low`, so step i loses less than 10 u**2 m (i + 3). */
EFP_INLINE ivec store_sum(sweep_variant how, chain done, size_t steps, size_t lane) {
    double n = (double)(int64_t)steps + 8;
    if (how.adder == ROUGH) done.sum.bound *= n * 0x1p-53;
    if (how.adder == CLOSE) done.sum.bound *= how.is_biased ? n * 0x1p-98 : n * n * 0x1p-103;
    store_ball(how.out, lane, done.sum);
    if (has_extras(how)) store(how.extras + lane, done.extra);
    return poison_of(done);
}

/* Where each stream has an element. */
typedef struct {
    const char *x, *y, *mask;
} place;

EFP_INLINE place moved(sweep_variant how, place from, size_t rows, size_t columns) {
    size_t size = element_size(how);
    from.x += (ptrdiff_t)rows * how.x.pitch + (ptrdiff_t)(columns * (how.x.repeats ? 0 : size));
    if (reads_y(how))
        from.y += (ptrdiff_t)rows * how.y.pitch + (ptrdiff_t)(columns * (how.y.repeats ? 0 : size));
    if (how.filter == BY_MASK) from.mask += (ptrdiff_t)rows * how.mask.pitch + (ptrdiff_t)columns;
    return from;
}

EFP_INLINE place place_of(sweep_variant how, size_t row, size_t column) {
    return moved(how, (place){how.x.data, how.y.data, how.mask.data}, row, column);
}

EFP_INLINE void prefetch_for(efp_stream stream, const char *from) {
    __builtin_prefetch((const void *)beyond(from, stream.ahead));
}

/* One load: the compiler would repeat it for each use, and most cross a cache line. */
EFP_INLINE vec fetch(sweep_variant how, const char *from, size_t n) {
    bool swapped = how.filter == SWAP_BYTES;
    if (how.single) return opaque(widen_floats(from, n, swapped));
    return opaque(swapped ? swap_bytes(load_first(from, n)) : load_first(from, n));
}

/* Reads nothing past the last element that it keeps. */
EFP_INLINE vec fetch_even(sweep_variant how, const char *from, size_t n) {
    size_t span = 2 * n - 1;
    vec first = fetch(how, from, LEAST(span, WIDTH));
    vec second =
        span > WIDTH ? fetch(how, from + WIDTH * element_size(how) / 2, span - WIDTH) : (vec){0};
    return SHUFFLE(first, second, ALTERNATE, 0);
}

/* Adds n <= WIDTH elements, which start `turn` < CHAINS vectors after `at`. */
EFP_INLINE chain take(sweep_variant how, chain to, place at, size_t turn, size_t n) {
    size_t bytes = WIDTH * element_size(how);
    size_t offset = turn * bytes;
    for (size_t line = offset; offset % CACHE_LINE == 0 && line < offset + bytes;
         line += CACHE_LINE) {
        prefetch_for(how.x, at.x + line);
        if (reads_y(how)) prefetch_for(how.y, at.y + line);
    }
    vec x =
        how.filter == KEEP_EVEN ? fetch_even(how, at.x + offset, n) : fetch(how, at.x + offset, n);
    vec y = reads_y(how) ? fetch(how, at.y + offset, n) : x;
    if (how.adder == GRID && how.factor != ALONE) x = product_of(x, y);
    if (leaves_out(how)) {
        if (how.filter == BY_MASK && turn == 0) prefetch_for(how.mask, at.mask);
        ivec kept =
            how.filter == BY_MASK ? set_bytes(at.mask + turn * WIDTH, n) ^ how.flip : is_number(x);
        if (n < WIDTH) kept &= lanes_below(n);
        y = x = zero_unless(kept, x);
        to.extra = minus(to.extra, zero_unless(kept, splat(-1)));
    }
    return (chain){add_term(how, to.sum, x, y), how.adder == GRID ? larger(to.extra, x) : to.extra};
}

EFP_INLINE void take_chains(sweep_variant how, chain chains[CHAINS], place at) {
    UNROLLED for (size_t u = 0; u < CHAINS; u++) chains[u] = take(how, chains[u], at, u, WIDTH);
}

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
EFP_INLINE void take_panel(sweep_variant how, chain chains[CHAINS], watch *seen,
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

/* The largest of a few terms from one end of the panel to the other, or of more if those are zero.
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
    take_panel(how, chains, &seen, extent);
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
    take_panel(how, chains, NULL, extent);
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
 * or after the last strip in the next panel. */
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
        /* A deep panel that is already inexact is not worth finishing. */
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

/* The unit is so coarse that no plain sum of upper parts rounds. */
static double grid_unit(const efp_sweep *request) {
    efp_extent extent = request->extent;
    size_t terms = request->loop == BY_ROW ? extent.columns : extent.rows;
    if (request->loop == ALONG)
        terms =
            steps_along(extent) > SHORT_CHAIN ? steps_along(extent) : extent.rows * extent.columns;
    int spare_bits = 64 - __builtin_clzll(terms | 7);
    return power_of_two(GREATEST(request->top + spare_bits - DBL_MANT_DIG, 1 - EXPONENT_BIAS));
}

/* The combinations that are compiled: the adder, the filter, the type and the factors. */
enum { DOUBLES, FLOATS };
/* clang-format off */
#define EACH_FILTER(X, adder, single) \
    X(adder, KEEP_ALL, single, ALONE) \
    X(adder, DROP_NAN, single, ALONE) \
    X(adder, BY_MASK, single, ALONE) \
    X(adder, KEEP_EVEN, single, ALONE) \
    X(adder, SWAP_BYTES, single, ALONE)
#define UP_TO_TWO_FACTORS(X, adder, single) \
    X(adder, KEEP_ALL, single, ALONE) \
    X(adder, KEEP_ALL, single, TIMES_Y) \
    X(adder, KEEP_ALL, single, SQUARED)
#define ANY_FACTORS(X, adder, single) \
    UP_TO_TWO_FACTORS(X, adder, single) \
    X(adder, DROP_NAN, single, SQUARED) \
    X(adder, KEEP_ALL, single, SQUARED_TIMES_Y)
#define EACH_VARIANT(X) \
    EACH_FILTER(X, SPLIT, DOUBLES) \
    EACH_FILTER(X, PLAIN, FLOATS) \
    X(PLAIN, KEEP_ALL, DOUBLES, ALONE) \
    X(GRID, KEEP_ALL, DOUBLES, ALONE) \
    UP_TO_TWO_FACTORS(X, GRID, FLOATS) \
    X(CHECKED, KEEP_ALL, DOUBLES, ALONE) \
    X(CHECKED, KEEP_ALL, FLOATS, ALONE) \
    ANY_FACTORS(X, ROUGH, FLOATS) \
    ANY_FACTORS(X, CLOSE, FLOATS) \
    ANY_FACTORS(X, CLOSE, DOUBLES)
/* clang-format on */

/* Each is a function of its own, so that its loops have the registers to themselves. */
#define DEFINE_VARIANT(adder, filter, single, factor)                                         \
    __attribute__((noinline)) static unsigned sweep_##adder##filter##single##factor(          \
        const efp_sweep *request, efp_extent extent) {                                        \
        return sweep_with(variant_for(request, adder, filter, single, factor), request->loop, \
                          extent);                                                            \
    }

EFP_INLINE sweep_variant variant_for(const efp_sweep *request, efp_adder adder, efp_filter filter,
                                     bool single, factor_kind factor) {
    vec unit = splat(adder == GRID ? grid_unit(request) : 1);
    return (sweep_variant){.flip = (ivec){0} - (int64_t)request->mask_drops,
                           .unit = unit,
                           .per_unit = 1 / unit,
                           .x = request->x,
                           .y = request->y,
                           .mask = request->mask,
                           .out = request->out,
                           .extras = adder == GRID ? request->maxima : request->counts,
                           .adder = adder,
                           .filter = filter,
                           .single = single,
                           .factor = factor};
}

EACH_VARIANT(DEFINE_VARIANT)

static unsigned sweep_listed(const efp_sweep *request, efp_extent extent) {
    bool is_square = request->x.data == request->y.data && request->x.pitch == request->y.pitch &&
                     request->x.repeats == request->y.repeats;
    factor_kind factor = request->factors == 3   ? SQUARED_TIMES_Y
                         : request->factors != 2 ? ALONE
                         : is_square             ? SQUARED
                                                 : TIMES_Y;
    fpu_clear_flags();
#define TRY_VARIANT(its_adder, its_filter, is_single, its_factor)           \
    if (request->adder == (its_adder) && request->filter == (its_filter) && \
        request->x.single == (is_single) && factor == (its_factor))         \
        return sweep_##its_adder##its_filter##is_single##its_factor(request, extent);
    EACH_VARIANT(TRY_VARIANT)
    return UNLISTED_VARIANT;
}

static void repeat_first_vector(double *lanes, size_t n) {
    for (size_t i = WIDTH; i < n; i += WIDTH) store(lanes + i, load(lanes));
}

/* Weights that broadcast give every lane the same sum, so one vector of lanes is enough. */
static unsigned sweep(efp_sweep *request) {
    efp_extent extent = request->extent;
    size_t *lanes = request->loop == BY_ROW ? &extent.rows : &extent.columns;
    size_t all = *lanes;
    if (request->loop != ALONG && request->factors == 1 && request->filter == KEEP_ALL &&
        request->adder != GRID &&
        (request->loop == BY_ROW ? request->x.pitch == 0 : request->x.repeats))
        *lanes = LEAST(all, WIDTH);
    unsigned raised = sweep_listed(request, extent);
    if (*lanes < all) {
        repeat_first_vector(request->out.high, all);
        repeat_first_vector(request->out.low, all);
        repeat_first_vector(request->out.bound, all);
    }
    return raised;
}

static void absorb(efp_balls sum, efp_balls term, size_t n, int sign) {
    for (size_t i = 0; i < n; i += WIDTH) {
        ball next = load_ball(term, i);
        ball total = add_checked(load_ball(sum, i), product_of(splat(sign), next.high));
        if (any(next.low != 0)) total = add_checked(total, product_of(splat(sign), next.low));
        total.bound += next.bound;
        store_ball(sum, i, total);
    }
}

static void take_poison(efp_balls balls, size_t n, int sign,
                        double *const counts[PLANES_PER_QUANTITY]) {
    for (size_t i = 0; i < n; i += WIDTH) {
        ball sum = load_ball(balls, i);
        vec high = product_of(splat(sign), sum.high);
        ivec is_kind[] = {[NANS] = ~is_number(high),
                          [POSITIVE_INFINITIES] = high == INFINITY,
                          [NEGATIVE_INFINITIES] = high == -INFINITY};
        UNROLLED for (int kind = NANS; kind < PLANES_PER_QUANTITY; kind++) {
            if (counts[kind])
                store(counts[kind] + i,
                      load(counts[kind] + i) + zero_unless(is_kind[kind], splat(1)));
        }
        ivec finite = magnitude(high) < INFINITY;
        store_ball(balls, i,
                   (ball){zero_unless(finite, sum.high), zero_unless(finite, sum.low),
                          zero_unless(finite, sum.bound)});
    }
}

#endif
