/* The summing loops: a panel becomes one ball, a ball for each row, or one for each column. */
#ifndef EFP_SWEEP_H
#define EFP_SWEEP_H

#include <stdlib.h>

#include "ball.h"
#include "load.h"

enum { CHAINS = 4, CHAIN_COLUMNS = CHAINS * WIDTH }; /* independent sums that hide the latency */
enum { SHORT_CHAIN = 16, LONG_ROW = 96 };
enum { STRIP_BYTES = 8192, FAR_APART = 32768 };

typedef enum { ALONE, TIMES_Y, SQUARED } factor_kind;

typedef struct {
    ivec flip; /* all ones if a set byte of the mask drops its element */
    vec unit, per_unit;
    efp_stream x, y, mask;
    efp_balls out;
    double *extras;  /* the request's counts, or its maxima */
    efp_adder adder; /* from here on, constants once inlined */
    efp_filter filter;
    bool single;
    factor_kind factor;
} sweep_variant;

/* The other adders are exact unless the inexact flag says otherwise. */
EFP_INLINE bool keeps_bound(efp_adder adder) {
    return adder == CHECKED || adder == ROUGH || adder == PRODUCT;
}

EFP_INLINE size_t element_size(sweep_variant how) {
    return (how.single ? sizeof(float) : sizeof(double)) << (how.filter == KEEP_EVEN);
}

EFP_INLINE bool has_extras(sweep_variant how) {
    return how.filter != KEEP_ALL || how.adder == GRID;
}

/* While ROUGH and PRODUCT run, `sum.bound` holds the largest partial sum m. */
typedef struct {
    ball sum;
    vec extra; /* the count of what a filter kept; for GRID, the largest magnitude */
} chain;

EFP_INLINE ball add_term(sweep_variant how, ball sum, vec x, vec y) {
    if (how.adder == PLAIN) return (ball){.high = sum.high + x};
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
    /* The product of two floats is exact. A sum of squares only grows, which makes `added` and
     * the two differences below exact even if the product is fused. */
    vec high = how.single || how.factor == SQUARED ? product_plus(x, y, sum.high)
                                                   : sum.high + product_of(x, y);
    vec largest = how.factor == SQUARED ? high : larger(sum.bound, high);
    if (how.adder == ROUGH) return (ball){.high = high, .bound = largest};
    /* TwoSum, with the product's own residual taken in by the fused operation. */
    vec added = high - sum.high;
    vec lost = (sum.high - minus(high, added)) + fused(x, y, -added);
    return (ball){high, sum.low + lost, largest};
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

/* With u = 2**-53 and n steps, merges included: ROUGH loses at most u m in each. In PRODUCT each
 * step adds less than 8 u m to `low`, so it loses less than 8 u**2 m (n + 2). */
EFP_INLINE ivec store_sum(sweep_variant how, chain done, size_t steps, size_t lane) {
    double n = (double)(int64_t)steps + 8;
    if (how.adder == ROUGH) done.sum.bound *= n * 0x1p-53;
    if (how.adder == PRODUCT) done.sum.bound *= n * n * 0x1p-103;
    store_ball(how.out, lane, done.sum);
    if (has_extras(how)) store(how.extras + lane, done.extra);
    return poison_of(done);
}

EFP_INLINE const char *place_in(efp_stream stream, size_t size, size_t row, size_t column,
                                bool prefetch) {
    const char *place = stream.data + (ptrdiff_t)row * stream.pitch + column * size;
    if (prefetch) __builtin_prefetch((const void *)beyond(place, stream.ahead));
    return place;
}

/* One load: the compiler would repeat it for each use, and most cross a cache line. */
EFP_INLINE vec fetch(efp_stream stream, bool single, size_t row, size_t column, size_t n,
                     bool prefetch) {
    const char *from =
        place_in(stream, single ? sizeof(float) : sizeof(double), row, column, prefetch);
    return opaque(single ? load_floats(from, n) : load_first(from, n));
}

/* Reads nothing past the last element that it keeps. */
EFP_INLINE vec fetch_even(sweep_variant how, size_t row, size_t column, size_t n) {
    size_t span = 2 * n - 1;
    vec first = fetch(how.x, how.single, row, 2 * column, LEAST(span, WIDTH), true);
    vec second = span > WIDTH
                     ? fetch(how.x, how.single, row, 2 * column + WIDTH, span - WIDTH, !how.single)
                     : first;
    return SHUFFLE(first, second, ALTERNATE, 0);
}

/* Adds n <= WIDTH elements. `turn` counts the vectors of a row, so that a line is fetched once. */
EFP_INLINE chain take(sweep_variant how, chain to, size_t row, size_t column, size_t n,
                      size_t turn) {
    bool starts_line = turn * WIDTH * element_size(how) % CACHE_LINE == 0;
    vec x = how.filter == KEEP_EVEN ? fetch_even(how, row, column, n)
                                    : fetch(how.x, how.single, row, column, n, starts_line);
    vec y = how.factor == TIMES_Y ? fetch(how.y, how.single, row, column, n, starts_line) : x;
    if (how.adder == GRID && how.factor != ALONE) x = product_of(x, y);
    if (how.filter != KEEP_ALL) {
        ivec kept = how.filter == DROP_NAN ? is_number(x) : lanes_below(WIDTH);
        if (how.filter == BY_MASK)
            kept = set_bytes(place_in(how.mask, 1, row, column, turn == 0), n) ^ how.flip;
        if (n < WIDTH) kept &= lanes_below(n);
        x = zero_unless(kept, x);
        to.extra = minus(to.extra, zero_unless(kept, splat(-1)));
    }
    return (chain){add_term(how, to.sum, x, y), how.adder == GRID ? larger(to.extra, x) : to.extra};
}

EFP_INLINE void take_chains(sweep_variant how, chain chains[CHAINS], size_t row, size_t column) {
    UNROLLED for (size_t u = 0; u < CHAINS; u++) chains[u] =
        take(how, chains[u], row, column + u * WIDTH, WIDTH, u);
}

EFP_INLINE void take_row(sweep_variant how, chain chains[CHAINS], size_t row, size_t columns) {
    size_t column = 0;
    if (columns / CHAIN_COLUMNS >= SHORT_CHAIN) { /* aligned loads are faster */
        column = -(uintptr_t)place_in(how.x, element_size(how), row, 0, false) / element_size(how) %
                 WIDTH;
        if (column > 0) chains[0] = take(how, chains[0], row, 0, column, 0);
    }
    for (; column + CHAIN_COLUMNS <= columns; column += CHAIN_COLUMNS)
        take_chains(how, chains, row, column);
    UNROLLED for (size_t u = 0; u < CHAINS; u++, column += WIDTH) {
        if (column < columns)
            chains[u] = take(how, chains[u], row, column, LEAST(columns - column, WIDTH), u);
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

EFP_INLINE unsigned sweep_along(sweep_variant how, efp_extent extent) {
    chain chains[CHAINS] = {0};
    for (size_t row = 0; row < extent.rows; row++) take_row(how, chains, row, extent.columns);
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
        if (first + r < extent.rows) take_row(how, chains, first + r, extent.columns);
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
            take(how, rows[r], LEAST(first + r, last), column, WIDTH, 0);
    }
    if (whole < extent.columns) {
        UNROLLED for (size_t r = 0; r < WIDTH; r++) rows[r] =
            take(how, rows[r], LEAST(first + r, last), whole, extent.columns % WIDTH, 0);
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

/* Prefetching runs a little ahead in each row, and near the row's end turns to the next strip. */
EFP_INLINE efp_stream leading(efp_stream stream, size_t size, size_t column, size_t first,
                              size_t end, size_t lead_bytes, efp_extent extent) {
    if (!stream.ahead) return stream;
    size_t width = extent.columns * size;
    size_t lead = LEAST(lead_bytes, width);
    ptrdiff_t next = end < extent.rows ? (ptrdiff_t)(end - first) * stream.pitch
                                       : stream.ahead - (ptrdiff_t)first * stream.pitch;
    stream.ahead = (ptrdiff_t)lead + (column * size + lead < width ? 0 : next - (ptrdiff_t)width);
    return stream;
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

/* Memory serves distant rows, and long ones that follow each other, best a few at a time. Others
 * are read in deep strips, which visit the output less often. */
EFP_INLINE size_t strip_rows(sweep_variant how, efp_extent extent) {
    size_t pitch = (size_t)labs(how.x.pitch);
    if (!keeps_bound(how.adder) && pitch >= FAR_APART) return 2;
    if (!keeps_bound(how.adder) && !how.single && pitch >= STRIP_BYTES / 4 &&
        pitch == extent.columns * element_size(how))
        return 4;
    return pitch > STRIP_BYTES / 16 ? 16 : 32;
}

EFP_INLINE unsigned sweep_by_column(sweep_variant how, efp_extent extent) {
    ivec poison = {0};
    size_t whole = extent.columns - extent.columns % CHAIN_COLUMNS;
    size_t strip = strip_rows(how, extent);
    size_t lead = STRIP_BYTES / (strip <= 4 ? 2 : strip);
    for (size_t first = 0; first < extent.rows; first += strip) {
        size_t end = LEAST(first + strip, extent.rows);
        for (size_t column = 0; column < extent.columns;
             column += column < whole ? CHAIN_COLUMNS : WIDTH) {
            sweep_variant here = how;
            here.x = leading(how.x, element_size(how), column, first, end, lead, extent);
            here.y = leading(how.y, element_size(how), column, first, end, lead, extent);
            here.mask = leading(how.mask, 1, column, first, end, lead, extent);
            if (column >= whole) {
                chain one = load_chain(how, first, column);
                for (size_t row = first; row < end; row++)
                    one = take(here, one, row, column, LEAST(extent.columns - column, WIDTH), 0);
                poison |= save_chain(how, one, end, extent.rows, column);
                continue;
            }
            chain chains[CHAINS];
            UNROLLED for (size_t u = 0; u < CHAINS; u++) chains[u] =
                load_chain(how, first, column + u * WIDTH);
            for (size_t row = first; row < end; row++) take_chains(here, chains, row, column);
            UNROLLED for (size_t u = 0; u < CHAINS; u++) poison |=
                save_chain(how, chains[u], end, extent.rows, column + u * WIDTH);
        }
    }
    return outcome(poison);
}

EFP_INLINE unsigned sweep_with(sweep_variant how, efp_loop loop, efp_extent extent) {
    if (loop == ALONG) return sweep_along(how, extent);
    return loop == BY_ROW ? sweep_by_row(how, extent) : sweep_by_column(how, extent);
}

/* The unit is so coarse that no plain sum of upper parts rounds. A sum of lower parts stays below
 * `terms` times the largest, so each addition loses at most 2**-53 of that. */
static void choose_grid(efp_sweep *request) {
    efp_extent extent = request->extent;
    size_t terms = request->loop == BY_ROW ? extent.columns : extent.rows;
    if (request->loop == ALONG)
        terms =
            steps_along(extent) > SHORT_CHAIN ? steps_along(extent) : extent.rows * extent.columns;
    int spare_bits = 64 - __builtin_clzll(terms | 7);
    request->unit =
        power_of_two(GREATEST(request->top + spare_bits - DBL_MANT_DIG, 1 - EXPONENT_BIAS));
    request->loss =
        power_of_two(spare_bits + 1 - DBL_MANT_DIG); /* merging at most doubles the additions */
}

static unsigned sweep(efp_sweep *request) {
    if (request->adder == GRID) choose_grid(request);
    vec unit = splat(request->adder == GRID ? request->unit : 1);
    bool is_square = request->x.data == request->y.data && request->x.pitch == request->y.pitch;
    factor_kind factor = !request->multiplies ? ALONE : is_square ? SQUARED : TIMES_Y;
    ivec flip = (ivec){0} - (int64_t)request->mask_drops;
    double *extras = request->adder == GRID ? request->maxima : request->counts;
    fpu_clear_flags();
#define WITH(...)                                                                           \
    sweep_with((sweep_variant){flip, unit, 1 / unit, request->x, request->y, request->mask, \
                               request->out, extras, __VA_ARGS__},                          \
               request->loop, request->extent)
#define VARIANT(kind, its_filter, is_single, other)                    \
    if (request->adder == (kind) && request->filter == (its_filter) && \
        request->x.single == (is_single) && factor == (other))         \
    return WITH(kind, its_filter, is_single, other)
    VARIANT(SPLIT, KEEP_ALL, false, ALONE);
    VARIANT(SPLIT, DROP_NAN, false, ALONE);
    VARIANT(SPLIT, BY_MASK, false, ALONE);
    VARIANT(SPLIT, KEEP_EVEN, false, ALONE);
    VARIANT(PLAIN, KEEP_EVEN, true, ALONE);
    VARIANT(PLAIN, KEEP_ALL, true, ALONE);
    VARIANT(PLAIN, DROP_NAN, true, ALONE);
    VARIANT(PLAIN, BY_MASK, true, ALONE);
    VARIANT(PLAIN, KEEP_ALL, false, ALONE);
    VARIANT(GRID, KEEP_ALL, false, ALONE);
    VARIANT(GRID, KEEP_ALL, true, ALONE);
    VARIANT(GRID, KEEP_ALL, true, TIMES_Y);
    VARIANT(GRID, KEEP_ALL, true, SQUARED);
    VARIANT(ROUGH, KEEP_ALL, true, TIMES_Y);
    VARIANT(ROUGH, KEEP_ALL, true, SQUARED);
    VARIANT(PRODUCT, KEEP_ALL, true, TIMES_Y);
    VARIANT(PRODUCT, KEEP_ALL, true, SQUARED);
    VARIANT(PRODUCT, KEEP_ALL, false, TIMES_Y);
    VARIANT(PRODUCT, KEEP_ALL, false, SQUARED);
    VARIANT(CHECKED, KEEP_ALL, false, ALONE);
    return UNLISTED_VARIANT;
#undef VARIANT
#undef WITH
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
