/* One step of a sweep: a vector of elements is read, filtered and added to a chain. */
#ifndef EFP_KERNELS_REDUCE_CHAIN_H
#define EFP_KERNELS_REDUCE_CHAIN_H

#include "../ball/arithmetic.h"
#include "../simd/load.h"
#include "interface.h"

enum { CHAINS = 4, CHAIN_COLUMNS = CHAINS * WIDTH }; /* independent sums that hide the latency */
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

#endif
