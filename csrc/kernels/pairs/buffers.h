/* Copying some steps of a vector of lanes into a lane buffer, and finding their range. */
#ifndef EFP_KERNELS_PAIRS_BUFFERS_H
#define EFP_KERNELS_PAIRS_BUFFERS_H

#include "../simd/load.h"
#include "interface.h"

/* Adjacent lanes may run backward if they fill the vector. */
EFP_INLINE vec load_lanes(const char *from, ptrdiff_t stride, size_t n, bool single,
                          bool adjacent) {
    if (adjacent && stride < 0)
        return mirrored(load_reals(from + (WIDTH - 1) * stride, single, WIDTH));
    if (adjacent) return opaque(load_reals(from, single, n));
    if (stride == 0 && n == WIDTH) return splat(read_real(from, single, false));
#define LANE(i, unused) ((i) < n ? read_real(from + (i) * stride, single, false) : 0)
    return (vec){EACH_LANE(LANE, 0)};
#undef LANE
}

/* WIDTH steps in the order of memory, from `first` on, where each lane has its steps side by side.
 */
EFP_INLINE void load_square(efp_pair_source source, size_t first, bool single, vec square[WIDTH]) {
    const char *from = source.data + (ptrdiff_t)first * source.step;
    UNROLLED for (int lane = 0; lane < WIDTH; lane++, from += source.lane) {
        __builtin_prefetch((const void *)beyond(from, source.ahead));
        square[lane] = load_lanes(from, 0, WIDTH, single, true);
    }
    transpose(square);
}

typedef struct {
    vec least, greatest; /* of the numbers */
} limits;

EFP_INLINE limits no_limits(void) { return (limits){splat(INFINITY), splat(-INFINITY)}; }

EFP_INLINE limits widened(limits so_far, vec value) {
    return (limits){lesser(so_far.least, value), greater(so_far.greatest, value)};
}

/* A NaN may hide its neighbour from the limits. It is then poison, or they are found again. */
EFP_INLINE limits read_steps(efp_pair_source source, size_t steps, size_t n, bool single,
                             bool adjacent, vec *restrict to) {
    limits found = no_limits();
    vec two[2];
    for (const vec *end = to + steps - steps % 2; to != end; to += 2) {
        UNROLLED for (int u = 0; u < 2; u++, source.data += source.step) {
            __builtin_prefetch((const void *)beyond(source.data, source.ahead));
            to[u] = two[u] = load_lanes(source.data, source.lane, n, single, adjacent);
        }
        found = (limits){lesser(found.least, lesser(two[0], two[1])),
                         greater(found.greatest, greater(two[0], two[1]))};
    }
    if (steps % 2 == 0) return found;
    __builtin_prefetch((const void *)beyond(source.data, source.ahead));
    return widened(found, *to = load_lanes(source.data, source.lane, n, single, adjacent));
}

static limits read_any_steps(const efp_pair_source *source, size_t first, size_t steps, size_t n,
                             vec *to) {
    efp_pair_source from = *source;
    from.data += (ptrdiff_t)first * from.lane;
    ptrdiff_t size = from.single ? sizeof(float) : sizeof(double);
    if (n < WIDTH) return read_steps(from, steps, n, from.single, from.lane == size, to);
    if (__builtin_labs(from.step) == size && steps >= WIDTH) {
        limits found = no_limits();
        for (size_t s = 0; s < steps; s += WIDTH) {
            size_t start = LEAST(s, steps - WIDTH);
            vec square[WIDTH];
            size_t lowest = start + (from.step < 0 ? WIDTH - 1 : 0);
            from.single ? load_square(from, lowest, true, square)
                        : load_square(from, lowest, false, square);
            UNROLLED for (size_t u = 0; u < WIDTH; u++) found =
                widened(found, to[start + (from.step < 0 ? WIDTH - 1 - u : u)] = square[u]);
        }
        return found;
    }
    if (from.lane == -size)
        return from.single ? read_steps(from, steps, WIDTH, true, true, to)
                           : read_steps(from, steps, WIDTH, false, true, to);
    return from.single ? read_steps(from, steps, WIDTH, true, false, to)
                       : read_steps(from, steps, WIDTH, false, false, to);
}

EFP_INLINE limits fill_buffer(const efp_pair_source *source, size_t first, size_t steps, size_t n,
                              vec *to) {
    efp_pair_source from = *source;
    from.data += (ptrdiff_t)first * from.lane;
    if (n == WIDTH && from.single && from.lane == sizeof(float))
        return read_steps(from, steps, WIDTH, true, true, to);
    if (n == WIDTH && !from.single && from.lane == sizeof(double))
        return read_steps(from, steps, WIDTH, false, true, to);
    return read_any_steps(source, first, steps, n, to);
}

EFP_INLINE ivec unmasked_lanes(efp_pair_source mask, size_t first, size_t step, size_t n) {
    const char *from = mask.data + (ptrdiff_t)first * mask.lane + (ptrdiff_t)step * mask.step;
    if (mask.lane == 1) {
        __builtin_prefetch((const void *)beyond(from, (ptrdiff_t)2 * CACHE_LINE));
        return n == WIDTH ? set_bytes(from, WIDTH) : set_bytes(from, n);
    }
#define LANE(i, unused) ((i) < n ? from[(i) * mask.lane] : 0)
    return (ivec){EACH_LANE(LANE, 0)} != 0;
#undef LANE
}

#endif
