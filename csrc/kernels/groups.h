/* The vector part of sums by group: finding each value's group, and putting it on a grid. */
#ifndef EFP_GROUPS_H
#define EFP_GROUPS_H

#include "deep.h"

/* Integers in the order of the doubles, with NaN beyond either infinity. Its own inverse. */
EFP_INLINE int64_t ordered(uint64_t bits) {
    return (int64_t)(bits ^ (uint64_t)((int64_t)bits >> 63) >> 1);
}

static void widen_range(const double *values, const uint8_t *keep, size_t n, double range[2]) {
    int64_t least = ordered(bits_of(range[0]));
    int64_t greatest = ordered(bits_of(range[1]));
    for (size_t i = 0; i < n; i += WIDTH) prefetch_ahead(values + i);
    for (size_t i = 0; i < n; i++) {
        int64_t key = ordered(bits_of(element_of(values, i)));
        int64_t dropped = keep ? (int64_t)keep[i] - 1 : 0;
        int64_t as_low = (key & ~dropped) | (INT64_MAX & dropped);
        int64_t as_high = (key & ~dropped) | (INT64_MIN & dropped);
        least = LEAST(least, as_low);
        greatest = GREATEST(greatest, as_high);
    }
    range[0] = double_of((uint64_t)ordered((uint64_t)least));
    range[1] = double_of((uint64_t)ordered((uint64_t)greatest));
    if (isnan(range[0]) || isnan(range[1])) range[0] = range[1] = NAN;
}

/* The last bin that starts at or below `value`, as NumPy chooses it. */
static int64_t search_bins(const double *edges, size_t groups, double value) {
    size_t first = 0;
    for (size_t left = groups; left > 1; left -= left / 2)
        first += edges[first + left / 2] <= value ? left / 2 : 0;
    return (int64_t)first;
}

/* Positions rise with values, so one that is not near an integer lies between the same edges. */
EFP_INLINE void find_groups(const double *values, size_t n, efp_groups groups, int64_t *ids) {
    const double to_integer = 0x1p52;
    const double *edges = groups.edges;
    double last = (double)groups.count - 1;
    double low = edges ? edges[0] : 0;
    double high = edges ? edges[groups.count] : last;
    for (size_t i = 0; i < n; i += WIDTH) {
        vec value = load_rest(values, i, n);
        vec middle = edges ? product_of(value - low, splat(groups.scale)) - 0.5 : value;
        vec guess =
            edges ? zero_unless(middle > 0, pick(middle < last, middle, splat(last))) : value;
        ivec inside = (value >= low) & (value <= high);
        guess = pick(inside, guess, splat((double)groups.count)) + to_integer;
        store(ids + i, (vec)((uvec)guess - bits_of(to_integer)));
        if (!edges) continue;
        prefetch_ahead(values + i);
        ivec is_clear = magnitude(middle - (guess - to_integer)) < 0.5 - groups.tolerance;
        for (unsigned doubts = lane_bits(inside & ~is_clear); doubts; doubts &= doubts - 1) {
            int lane = __builtin_ctz(doubts);
            int64_t *id = &ids[i + (size_t)lane];
            if (value[lane] < edges[*id] || value[lane] >= edges[*id + 1])
                *id = search_bins(edges, groups.count, value[lane]);
        }
    }
}

static void classify(const double *values, const uint8_t *keep, size_t n, const efp_groups *groups,
                     int64_t *ids) {
    int64_t none = (int64_t)groups->count;
    if (groups->edges && none > 0) {
        find_groups(values, n, *groups, ids);
    } else {
        find_groups(values, n, (efp_groups){.count = groups->count}, ids);
    }
    for (size_t i = 0; keep && i < n; i++) ids[i] = keep[i] ? ids[i] : none;
}

static size_t scatter(const double *values, const int64_t *ids, size_t n, efp_grid_scale scale,
                      efp_bin *bins, uint32_t *misfits) {
    typedef int64_t pair __attribute__((vector_size(sizeof(efp_bin)), aligned(8), may_alias));
    fold levels[2] = {fold_below(scale.top, scale.bits),
                      fold_below(scale.top - scale.bits, scale.bits)};
    size_t length = 0;
    for (size_t first = 0; first < n; first += CHUNK) {
        size_t count = LEAST(n - first, CHUNK);
        const int64_t *chunk = ids + first;
        _Alignas(CACHE_LINE) pair terms[CHUNK];
        uvec uppers = {0}, lowers = {0};
        ivec differs = {0};
        for (size_t i = CHUNK; scale.is_sparse && i - CHUNK < CHUNK && first + i < n; i++)
            __builtin_prefetch(&bins[chunk[i]], 1);
        for (size_t i = 0; i < count; i += WIDTH) {
            vec rest = load_rest(values, first + i, n);
            prefetch_ahead(values + first + i);
            ivec fits = magnitude(rest) <= power_of_two(scale.top);
            uvec upper = take_units(levels[0], &rest) - (uvec)levels[0].constant;
            uvec lower = take_units(levels[1], &rest) - (uvec)levels[1].constant;
            fits &= rest == 0;
            uppers += upper &= (uvec)fits;
            lowers += lower &= (uvec)fits;
            store(terms + i, SHUFFLE((vec)upper, (vec)lower, INTERLEAVED, 0));
            store(terms + i + WIDTH / 2, SHUFFLE((vec)upper, (vec)lower, INTERLEAVED, WIDTH / 2));
            differs |= (ivec)load(chunk + i) ^ chunk[0];
            length = list_lanes(lane_bits(~fits), first + i, n, misfits, length);
        }
        if (!any(differs != 0)) { /* one by one, each addition would wait for the last */
            *(pair *)&bins[chunk[0]] +=
                (pair){(int64_t)sum_of_lanes(uppers), (int64_t)sum_of_lanes(lowers)};
            continue;
        }
        UNROLLED for (size_t i = 0; i < count; i++) * (pair *)&bins[chunk[i]] += terms[i];
    }
    return length;
}

#endif
