/* One step of a sweep: a vector of elements is read, filtered and added to a chain. */
#ifndef EFP_KERNELS_REDUCE_CHAIN_H
#define EFP_KERNELS_REDUCE_CHAIN_H

#include "../simd/load.h"
#include "adders.h"

enum { MOST_CHAINS = 4 };
_Static_assert(REPEATS % (MOST_CHAINS * WIDTH) == 0, "a step must not read past the repeats");

EFP_INLINE bool reads_y(variant how) {
    return how.factor == TIMES_Y || how.factor >= SQUARED_TIMES_Y;
}

EFP_INLINE bool reads_w(variant how) {
    return how.factor == TIMES_Y_AND_W || how.factor == WEIGHTED_DIFFERENCE;
}

/* With any gap after it. */
EFP_INLINE size_t element_size(variant how) {
    return (how.single ? sizeof(float) : sizeof(double)) << (how.filter == SKIP_GAPS);
}

/* Independent chains hide the latency. Long steps need only two, and have no registers for more. */
EFP_INLINE size_t chains_of(variant how) {
    bool is_long = how.adder == CHECKED || (how.adder == COMPENSATED && how.factor != SQUARED &&
                                            how.factor != SQUARED_DIFFERENCE);
    return is_long || (how.filter == BY_MASK && (reads_y(how) || !how.single)) ? 2 : MOST_CHAINS;
}

EFP_INLINE size_t step_columns(variant how) { return chains_of(how) * WIDTH; }

EFP_INLINE size_t lanes_in(const efp_sweep *request) {
    if (request->loop == ALONG) return 1;
    return request->loop == BY_ROW ? request->extent.rows : request->extent.columns;
}

/* Where each stream has an element. */
typedef struct {
    const char *x, *y, *w, *mask;
} place;

EFP_INLINE place moved(variant how, const efp_sweep *with, place from, size_t rows,
                       size_t columns) {
    size_t size = element_size(how);
    from.x += (ptrdiff_t)rows * with->x.pitch + (ptrdiff_t)(columns * (with->x.repeats ? 0 : size));
    if (reads_y(how))
        from.y +=
            (ptrdiff_t)rows * with->y.pitch + (ptrdiff_t)(columns * (with->y.repeats ? 0 : size));
    if (reads_w(how))
        from.w +=
            (ptrdiff_t)rows * with->w.pitch + (ptrdiff_t)(columns * (with->w.repeats ? 0 : size));
    if (how.filter == BY_MASK) from.mask += (ptrdiff_t)rows * with->mask.pitch + (ptrdiff_t)columns;
    return from;
}

EFP_INLINE place place_of(variant how, const efp_sweep *with, size_t row, size_t column) {
    return moved(how, with, (place){with->x.data, with->y.data, with->w.data, with->mask.data}, row,
                 column);
}

EFP_INLINE void prefetch_for(efp_stream stream, const char *from) {
    __builtin_prefetch((const void *)beyond(from, stream.ahead));
}

/* The second load ends with the last element, since the gap after that may not be there. */
EFP_INLINE vec load_alternate(const char *from, bool single, size_t n) {
    const size_t size = single ? sizeof(float) : sizeof(double);
#define ELEMENT(i, unused) ((i) < n ? read_real(from + (i) * (2 * size), single, false) : 0)
    if (n < WIDTH) return (vec){EACH_LANE(ELEMENT, 0)};
#undef ELEMENT
    const vec first = load_reals(from, single, WIDTH);
    const vec second = load_reals(from + (WIDTH - 1) * size, single, WIDTH);
#define WITHOUT_GAPS(i, unused) (2 * (i) + (2 * (i) >= WIDTH))
    return SHUFFLE(first, second, WITHOUT_GAPS, 0);
#undef WITHOUT_GAPS
}

/* One load: the compiler would repeat it for each use, and most cross a cache line. */
EFP_INLINE vec fetch(variant how, const char *from, size_t n) {
    bool swapped = how.filter == SWAP_BYTES;
    if (how.filter == SKIP_GAPS) return opaque(load_alternate(from, how.single, n));
    if (how.single) return opaque(widen_floats(from, n, swapped));
    return opaque(swapped ? swap_bytes(load_first(from, n)) : load_first(from, n));
}

/* Adds n <= WIDTH elements, which start `turn` < MOST_CHAINS vectors after `at`. What is left out
 * becomes zero, or for a range NaN. */
EFP_INLINE void take(variant how, const efp_sweep *with, chain *to, place at, size_t turn, size_t n,
                     bool is_first) {
    size_t offset = turn * WIDTH * element_size(how);
    if (offset % CACHE_LINE == 0) prefetch_for(with->x, at.x + offset);
    if (WIDTH * element_size(how) > CACHE_LINE) prefetch_for(with->x, at.x + offset + CACHE_LINE);
    if (offset % CACHE_LINE == 0 && reads_y(how)) prefetch_for(with->y, at.y + offset);
    if (offset % CACHE_LINE == 0 && reads_w(how)) prefetch_for(with->w, at.w + offset);
    vec x = fetch(how, at.x + offset, n);
    vec y = reads_y(how) ? fetch(how, at.y + offset, n) : x;
    ivec kept = n < WIDTH ? lanes_below(n) : ~(ivec){0};
    if (how.filter == DROP_NAN) kept &= is_number(x) & is_number(y);
    if (how.filter == BY_MASK) {
        if (turn == 0) prefetch_for(with->mask, at.mask);
        kept &= kept_by_mask(at.mask + turn * WIDTH, n, with->mask_drops);
        if (!reads_y(how) && __builtin_expect(with->drops_nan, 0)) kept &= is_number(x);
    }
    if (how.adder == RANGE) {
        x = (vec)((ivec)x | ~kept);
    } else if (leaves_out(how.filter)) {
        x = zero_unless(kept, x);
        y = reads_y(how) ? zero_unless(kept, y) : x;
        to->kept -= kept;
    }
    const vec third = reads_w(how) ? fetch(how, at.w + offset, n) : x;
    if (subtracts(how)) {
        add_difference(how, to, two_difference(x, y), reads_w(how) ? &third : NULL);
    } else {
        add_term(how, to, x, y, third, is_first);
    }
}

EFP_INLINE void clear_chains(variant how, chain *chains, size_t count) {
    UNROLLED for (size_t u = 0; u < count; u++) {
        chains[u].parts[0] = splat(how.adder == RANGE ? -INFINITY : 0);
        chains[u].parts[1] = splat(how.adder == RANGE ? INFINITY : 0);
        chains[u].parts[2] = chains[u].size = splat(0);
        chains[u].kept = (ivec){0};
    }
}

/* These three move only the fields that the variant uses. */
EFP_INLINE void copy_chain(variant how, chain *to, const chain *from) {
    UNROLLED for (int k = 0; k < SUM_PARTS; k++) {
        if (k < parts_of(how) + tracks_least(how) + has_cross_terms(how))
            to->parts[k] = from->parts[k];
    }
    if (has_bound(how)) to->size = from->size;
    if (leaves_out(how.filter)) to->kept = from->kept;
}

EFP_INLINE void store_chain(variant how, const efp_sweep *with, const chain *done, size_t lane) {
    UNROLLED for (int k = 0; k < SUM_PARTS; k++) {
        if (k < parts_of(how) + tracks_least(how))
            store(with->out.parts[k] + lane, settled_part(how, done, k));
    }
    if (has_bound(how)) store(with->out.bound + lane, done->size);
    if (leaves_out(how.filter)) store(with->counts + lane, (vec)done->kept);
}

EFP_INLINE void load_chain(variant how, const efp_sweep *with, chain *to, size_t lane) {
    UNROLLED for (int k = 0; k < SUM_PARTS; k++) {
        if (k < parts_of(how) + tracks_least(how)) to->parts[k] = load(with->out.parts[k] + lane);
    }
    if (has_bound(how)) to->size = load(with->out.bound + lane);
    if (leaves_out(how.filter)) to->kept = (ivec)load(with->counts + lane);
}

#endif
