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

/* `size` is a constant. */
EFP_INLINE void clamp_ids(const char *restrict keys, int size, size_t n, uint64_t count,
                          int64_t *restrict ids) {
#define KEY(i)                                       \
    (size == 8 ? read_bits(keys + (i) * 8, 8, false) \
               : (uint64_t)(int32_t)read_bits(keys + (i) * 4, 4, false))
    FOR_EACH_I_PREFETCHING(n, beyond(keys, LOOK_AHEAD), size,
                           ids[i] = (int64_t)LEAST(KEY(i), count));
#undef KEY
}

static void classify(efp_source keys, efp_extent extent, const efp_groups *groups, int64_t *ids,
                     double *scratch) {
    size_t n = extent.rows * extent.columns;
    bool is_dense = !keys.swapped && keys.stride == size_of(keys.type) &&
                    joined(extent, keys.pitch, keys.stride).rows == 1;
    const double *values = (const double *)keys.data;
    if (is_dense && !groups->edges && (keys.type == EFP_INT64 || keys.type == EFP_INT32)) {
        keys.type == EFP_INT64 ? clamp_ids(keys.data, 8, n, groups->count, ids)
                               : clamp_ids(keys.data, 4, n, groups->count, ids);
        return;
    }
    if (!is_dense || keys.type != EFP_FLOAT64) {
        double *upper = scratch + padded(n);
        bool has_upper = load_panel(keys, extent, scratch, upper);
        for (size_t i = 0; has_upper && i < n; i++) scratch[i] += upper[i];
        values = scratch;
    }
    if (groups->edges) {
        find_groups(values, n, *groups, ids);
    } else {
        find_groups(values, n, (efp_groups){.count = groups->count}, ids);
    }
}

static void place_ids(const int64_t *ids, efp_extent extent, efp_slot_steps steps, int64_t *slots) {
    for (size_t row = 0, i = 0; row < extent.rows; row++) {
        int64_t first = steps.first + (int64_t)row * steps.row;
        for (size_t end = i + extent.columns; i < end; i++, first += steps.column)
            slots[i] = ids[i] == steps.none ? steps.nowhere : first + ids[i] * steps.group;
    }
}

/* Shuffled slots are given up after a few. */
static size_t find_runs(const int64_t *slots, size_t n, uint32_t *ends) {
    enum { SHORTEST_RUN = 3 }; /* on average */
    size_t runs = 0;
    for (size_t first = 1; first < n; first += CHUNK) {
        size_t end = LEAST(first + CHUNK, n);
        size_t changes = 0;
        for (size_t i = first; i < end; i++) changes += slots[i] != slots[i - 1];
        if ((runs + changes) * SHORTEST_RUN > end + CHUNK / 2) return 0;
        for (size_t i = first; changes && i < end; i++) {
            ends[runs] = (uint32_t)i;
            runs += slots[i] != slots[i - 1];
        }
    }
    ends[runs] = (uint32_t)n;
    return runs + 1;
}

typedef uint64_t bin_pair __attribute__((vector_size(sizeof(efp_bin)), aligned(8), may_alias));

typedef struct {
    fold levels[2];
    vec limit;
} grid_cuts;

typedef struct {
    uvec upper, lower;
    ivec fits;
} grid_units;

EFP_INLINE grid_cuts cuts_of(efp_grid_scale scale) {
    return (grid_cuts){
        {fold_below(scale.top, scale.bits), fold_below(scale.top - scale.bits, scale.bits)},
        splat(power_of_two(scale.top))};
}

/* Zeros for a value that does not fit. */
EFP_INLINE grid_units to_units(grid_cuts cuts, vec rest) {
    ivec fits = magnitude(rest) <= cuts.limit;
    uvec upper = take_units(cuts.levels[0], &rest) - (uvec)cuts.levels[0].constant;
    vec shifted = rest + cuts.levels[1].constant;
    fits &= minus(shifted, cuts.levels[1].constant) == rest;
    uvec lower = (uvec)shifted - (uvec)cuts.levels[1].constant;
    return (grid_units){upper & (uvec)fits, lower & (uvec)fits, fits};
}

static size_t scatter_each(const double *values, const efp_places *places, efp_grid_scale scale,
                           efp_bin *bins, uint32_t *misfits) {
    grid_cuts cuts = cuts_of(scale);
    size_t n = places->n;
    size_t length = 0;
    for (size_t first = 0; first < n; first += CHUNK) {
        size_t count = LEAST(n - first, CHUNK);
        const int64_t *slots = places->slots + first;
        _Alignas(CACHE_LINE) bin_pair terms[CHUNK];
        for (size_t i = CHUNK; scale.is_sparse && i - CHUNK < CHUNK && first + i < n; i++)
            __builtin_prefetch(&bins[slots[i]], 1);
        for (size_t i = 0; i < count; i += WIDTH) {
            grid_units x = to_units(cuts, load_rest(values, first + i, n));
            prefetch_ahead(values + first + i);
            store(terms + i, SHUFFLE((vec)x.upper, (vec)x.lower, INTERLEAVED, 0));
            store(terms + i + WIDTH / 2,
                  SHUFFLE((vec)x.upper, (vec)x.lower, INTERLEAVED, WIDTH / 2));
            length = list_lanes(lane_bits(~x.fits), first + i, n, misfits, length);
        }
        UNROLLED for (size_t i = 0; i < count; i++) * (bin_pair *)&bins[slots[i]] += terms[i];
    }
    return length;
}

#define BESIDE(i, odd) ((i) - (i) % 2 + (i) % 2 * WIDTH + (odd))

/* The sums of the lanes of each. */
EFP_INLINE bin_pair pair_of_sums(vec upper, vec lower) {
    union {
        uvec whole;
        bin_pair pairs[WIDTH / 2];
    } both = {(uvec)SHUFFLE(upper, lower, BESIDE, 0) + (uvec)SHUFFLE(upper, lower, BESIDE, 1)};
    bin_pair sum = both.pairs[0];
    UNROLLED for (int i = 1; i < WIDTH / 2; i++) sum += both.pairs[i];
    return sum;
}

/* Each entry of `uppers` and `lowers` is its element plus the entry WIDTH before. So the WIDTH
 * entries before any place add up to all elements before it, and a run is a difference of two such
 * sums. They may wrap around. No branch depends on the length of a run. */
static size_t scatter_runs(const double *values, const efp_places *places, efp_grid_scale scale,
                           efp_bin *bins, uint32_t *misfits, int64_t *scratch) {
    grid_cuts cuts = cuts_of(scale);
    const efp_places to = *places;
    int64_t *uppers = scratch + LANE_PADDING;
    int64_t *lowers = uppers + padded(to.n) + LANE_PADDING;
    uvec upper = {0}, lower = {0};
    size_t length = 0;
    store(uppers - WIDTH, (vec)upper);
    store(lowers - WIDTH, (vec)lower);
    for (size_t i = 0; i < to.n; i += WIDTH) {
        grid_units x = to_units(cuts, load_rest(values, i, to.n));
        prefetch_ahead(values + i);
        store(uppers + i, (vec)(upper += x.upper));
        store(lowers + i, (vec)(lower += x.lower));
        length = list_lanes(lane_bits(~x.fits), i, to.n, misfits, length);
    }
    bin_pair before = {0};
    for (size_t run = 0; run < to.runs; run++) {
        size_t end = to.ends[run];
        bin_pair sum = pair_of_sums(load(uppers + end - WIDTH), load(lowers + end - WIDTH));
        *(bin_pair *)&bins[efp_slot_at(&to, end - 1)] += sum - before;
        before = sum;
    }
    return length;
}

static size_t scatter(const double *values, const efp_places *places, efp_grid_scale scale,
                      efp_bin *bins, uint32_t *misfits, int64_t *scratch) {
    return places->runs ? scatter_runs(values, places, scale, bins, misfits, scratch)
                        : scatter_each(values, places, scale, bins, misfits);
}

static void tally(const uint8_t *keep, const efp_places *places, int64_t *restrict counts,
                  int64_t *restrict scratch) {
    const efp_places to = *places;
    if (!to.runs && keep) {
        UNROLLED for (size_t i = 0; i < to.n; i++) counts[to.slots[i]] += keep[i];
    } else if (!to.runs) {
        UNROLLED for (size_t i = 0; i < to.n; i++) counts[to.slots[i]]++;
    }
    if (!to.runs) return;
    /* The product's bytes are the running counts of eight elements. */
    uint8_t *within = (uint8_t *)(scratch + padded(to.n));
    int64_t before = 0;
    for (size_t i = 0; keep && i < to.n; i += 8) {
        uint64_t running = read_bits((const char *)keep + i, 8, false) * 0x0101010101010101U;
        memcpy(within + i, &running, sizeof running);
        scratch[i / 8] = before;
        before += (int64_t)(running >> 56);
    }
    before = 0;
    for (size_t run = 0; run < to.runs; run++) {
        size_t last = to.ends[run] - 1;
        int64_t kept = keep ? scratch[last / 8] + within[last] : (int64_t)last + 1;
        counts[efp_slot_at(&to, last)] += kept - before;
        before = kept;
    }
}

/* For integers of up to 51 bits. */
EFP_INLINE vec whole_doubles(uvec integers) {
    return (vec)(integers + bits_of(0x1.8p52)) - 0x1.8p52;
}

static unsigned read_counts(const int64_t *counts, size_t n, double *doubles) {
    ivec used = {0};
    for (size_t i = 0; i < n; i += WIDTH) {
        ivec count = (ivec)load_rest((const double *)counts, i, n);
        store(doubles + i, whole_doubles((uvec)count));
        used |= count;
    }
    return any(used != 0);
}

/* Leaves in `value` its lowest `bits` bits, taken as signed, and returns the rest of them. */
EFP_INLINE uvec carry_out(uvec *value, int bits) {
    const uint64_t bias = UINT64_C(1) << 63;
    uvec carry = ((*value + bias + (UINT64_C(1) << (bits - 1))) >> bits) - (bias >> bits);
    *value -= carry << bits;
    return carry;
}

static unsigned read_bins(const efp_bin *bins, size_t n, efp_grid_scale scale, int sign,
                          double *pieces) {
    enum { MIDDLE_BITS = 52 };
    double unit = sign * ldexp(1, scale.top - 2 * scale.bits);
    double middle = unit * power_of_two(scale.bits);
    const double units[BIN_PIECES] = {middle * power_of_two(MIDDLE_BITS), middle, unit};
    uvec used[BIN_PIECES] = {{0}};
    for (size_t i = 0; i < n; i += WIDTH) {
        vec first = load_rest((const double *)bins, 2 * i, 2 * n);
        vec second = 2 * i + WIDTH < 2 * n ? load_rest((const double *)bins, 2 * i + WIDTH, 2 * n)
                                           : splat(0);
        uvec parts[BIN_PIECES] = {{0},
                                  (uvec)SHUFFLE(first, second, ALTERNATE, 0),
                                  (uvec)SHUFFLE(first, second, ALTERNATE, 1)};
        uvec met = parts[1] | parts[2]; /* bins that cancel still need clearing */
        parts[1] += carry_out(&parts[2], scale.bits);
        parts[0] = carry_out(&parts[1], MIDDLE_BITS);
        UNROLLED for (size_t piece = 0; piece < BIN_PIECES; piece++) {
            store(pieces + piece * padded(n) + i, whole_doubles(parts[piece]) * units[piece]);
            used[piece] |= piece == 1 ? met : parts[piece];
        }
    }
    unsigned bits = 0;
    for (int piece = 0; piece < BIN_PIECES; piece++)
        bits |= (unsigned)any(used[piece] != 0) << piece;
    return bits;
}

#endif
