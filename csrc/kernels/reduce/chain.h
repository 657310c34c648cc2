/* One step of a sweep: a vector of elements is read, filtered and added to a chain. */
#ifndef EFP_KERNELS_REDUCE_CHAIN_H
#define EFP_KERNELS_REDUCE_CHAIN_H

#include "../simd/load.h"
#include "adders.h"

enum { MOST_CHAINS = 4 };
_Static_assert(REPEATS % (MOST_CHAINS * WIDTH) == 0, "a step must not read past the repeats");

/* A copy of the request that can stay in registers. The variant is passed beside it, by value, so
 * that it stays a constant under sanitizers too. */
typedef struct {
    ivec flip; /* all ones if a clear byte of the mask drops its element */
    bool drops_nan;
    efp_stream x, y, mask;
    efp_sums out;
    double *counts;
} sweeper;

EFP_INLINE bool leaves_out(variant how) { return how.filter == DROP_NAN || how.filter == BY_MASK; }

EFP_INLINE bool reads_y(variant how) {
    return how.factor == TIMES_Y || how.factor == SQUARED_TIMES_Y;
}

EFP_INLINE size_t element_size(variant how) {
    return (how.single ? sizeof(float) : sizeof(double)) << (how.filter == KEEP_EVEN);
}

/* Independent chains hide the latency. Long steps need only two, and have no registers for more. */
EFP_INLINE size_t chains_of(variant how) {
    bool is_long = how.adder == CHECKED || (how.adder == COMPENSATED && how.factor != SQUARED);
    return is_long || how.filter == BY_MASK ? 2 : MOST_CHAINS;
}

EFP_INLINE size_t step_columns(variant how) { return chains_of(how) * WIDTH; }

/* Where each stream has an element. */
typedef struct {
    const char *x, *y, *mask;
} place;

EFP_INLINE place moved(variant how, const sweeper *with, place from, size_t rows, size_t columns) {
    size_t size = element_size(how);
    from.x += (ptrdiff_t)rows * with->x.pitch + (ptrdiff_t)(columns * (with->x.repeats ? 0 : size));
    if (reads_y(how))
        from.y +=
            (ptrdiff_t)rows * with->y.pitch + (ptrdiff_t)(columns * (with->y.repeats ? 0 : size));
    if (how.filter == BY_MASK) from.mask += (ptrdiff_t)rows * with->mask.pitch + (ptrdiff_t)columns;
    return from;
}

EFP_INLINE place place_of(variant how, const sweeper *with, size_t row, size_t column) {
    return moved(how, with, (place){with->x.data, with->y.data, with->mask.data}, row, column);
}

EFP_INLINE void prefetch_for(efp_stream stream, const char *from) {
    __builtin_prefetch((const void *)beyond(from, stream.ahead));
}

/* One load: the compiler would repeat it for each use, and most cross a cache line. */
EFP_INLINE vec fetch(variant how, const char *from, size_t n) {
    bool swapped = how.filter == SWAP_BYTES;
    if (how.single) return opaque(widen_floats(from, n, swapped));
    return opaque(swapped ? swap_bytes(load_first(from, n)) : load_first(from, n));
}

/* Reads nothing past the last element that it keeps. */
EFP_INLINE vec fetch_even(variant how, const char *from, size_t n) {
    size_t span = 2 * n - 1;
    vec first = fetch(how, from, LEAST(span, WIDTH));
    vec second =
        span > WIDTH ? fetch(how, from + WIDTH * element_size(how) / 2, span - WIDTH) : (vec){0};
    return SHUFFLE(first, second, ALTERNATE, 0);
}

/* Adds n <= WIDTH elements, which start `turn` < MOST_CHAINS vectors after `at`. What is left out
 * becomes zero, or for a range NaN. */
EFP_INLINE void take(variant how, const sweeper *with, chain *to, place at, size_t turn, size_t n,
                     bool is_first) {
    size_t bytes = WIDTH * element_size(how);
    size_t offset = turn * bytes;
    for (size_t line = offset; offset % CACHE_LINE == 0 && line < offset + bytes;
         line += CACHE_LINE) {
        prefetch_for(with->x, at.x + line);
        if (reads_y(how)) prefetch_for(with->y, at.y + line);
    }
    vec x =
        how.filter == KEEP_EVEN ? fetch_even(how, at.x + offset, n) : fetch(how, at.x + offset, n);
    vec y = reads_y(how) ? fetch(how, at.y + offset, n) : x;
    ivec kept = n < WIDTH ? lanes_below(n) : ~(ivec){0};
    if (how.filter == DROP_NAN) kept &= is_number(x);
    if (how.filter == BY_MASK) {
        if (turn == 0) prefetch_for(with->mask, at.mask);
        kept &= (ivec)opaque((vec)~set_bytes(at.mask + turn * WIDTH, n)) ^ with->flip;
        if (!reads_y(how) && __builtin_expect(with->drops_nan, 0)) kept &= is_number(x);
    }
    if (how.adder == RANGE) {
        x = (vec)((ivec)x | ~kept);
    } else if (leaves_out(how)) {
        x = zero_unless(kept, x);
        y = reads_y(how) ? zero_unless(kept, y) : x;
        to->kept -= kept;
    }
    add_term(how, to, x, y, is_first);
}

EFP_INLINE void take_chains(variant how, const sweeper *with, chain chains[MOST_CHAINS], place at) {
    UNROLLED for (size_t u = 0; u < chains_of(how); u++)
        take(how, with, &chains[u], at, u, WIDTH, false);
}

/* Between visits, a chain waits in the output. */
EFP_INLINE void store_chain(variant how, const sweeper *with, const chain *done, size_t lane) {
    UNROLLED for (int k = 0; k < SUM_PARTS; k++) {
        if (k < parts_of(how) + tracks_least(how)) store(with->out.parts[k] + lane, done->parts[k]);
    }
    if (has_bound(how)) store(with->out.bound + lane, done->size);
    if (leaves_out(how)) store(with->counts + lane, (vec)done->kept);
}

EFP_INLINE void load_chain(variant how, const sweeper *with, chain *to, size_t lane) {
    UNROLLED for (int k = 0; k < SUM_PARTS; k++) {
        if (k < parts_of(how) + tracks_least(how)) to->parts[k] = load(with->out.parts[k] + lane);
    }
    if (has_bound(how)) to->size = load(with->out.bound + lane);
    if (leaves_out(how)) to->kept = (ivec)load(with->counts + lane);
}

/* What the finished chains of a sweep have shown, as bits that are set in some lane. */
typedef struct {
    ivec poison, last_part, bound;
} findings;

/* Stores a chain with its bound, and its count as a double. An infinity raises the invalid flag. */
EFP_INLINE void finish_chain(variant how, const sweeper *with, chain *done, size_t steps,
                             size_t lane, findings *found) {
    found->poison |= (ivec)minus(done->parts[0], done->parts[0]);
    if (how.adder != RANGE)
        found->last_part |= (ivec)done->size | (ivec)done->parts[parts_of(how) - 1];
    if (tracks_least(how)) done->size = zero_unless(~has_never_rounded(how, done), done->size);
    if (has_bound(how)) found->bound |= tracks_least(how) ? (ivec)done->size : found->last_part;
    done->size *= bound_per_size(how, steps);
    done->kept = (ivec)((vec)(done->kept | (ivec)splat(0x1p52)) - 0x1p52);
    store_chain(how, with, done, lane);
}

#endif
