/* The vector part of sums by group: putting values on a grid, and adding them to their bins. */
#ifndef EFP_GROUPS_H
#define EFP_GROUPS_H

#include "deep.h"
#include "group_ids.h"

typedef uint64_t bin_pair __attribute__((vector_size(sizeof(efp_bin)), aligned(8), may_alias));

/* A request, and what one loop makes of it. */
typedef struct {
    fold levels[2];
    const char *values;
    size_t n;
    uint64_t limit; /* of the units of the upper level */
    bool single;    /* from here on, constants once inlined */
    efp_care care;
} cutter;

typedef struct {
    uvec upper, lower;
} units;

/* What does not fit leaves bits here: in `excess` from twice the limit up, and in `rest` any but
 * the sign. */
typedef struct {
    uvec excess, rest;
} doubts;

EFP_INLINE ivec doubted_lanes(cutter how, doubts found) {
    return ((found.excess & -(2 * how.limit)) | found.rest << 1) != 0;
}

/* Cuts n <= WIDTH values. With care, it gives zeros for misfits, and sets their bits in `marks`. */
EFP_INLINE units cut(cutter how, size_t i, size_t n, doubts *found, uint64_t *marks) {
    const char *from = how.values + i * (how.single ? sizeof(float) : sizeof(double));
    vec value = opaque(how.single ? load_floats(from, n) : load_first(from, n));
    vec shifted = value + how.levels[0].constant;
    units x = {.upper = (uvec)shifted - (uvec)how.levels[0].constant};
    vec taken = minus(shifted, how.levels[0].constant);
    if (how.care != UPPER_ONLY) {
        value = value - taken;
        shifted = value + how.levels[1].constant;
        x.lower = (uvec)shifted - (uvec)how.levels[1].constant;
        taken = minus(shifted, how.levels[1].constant);
    }
    doubts own = {x.upper + how.limit, (uvec)taken ^ (uvec)value};
    *found = (doubts){found->excess | own.excess, found->rest | own.rest};
    if (how.care != LISTS_MISFITS) return x;
    ivec misfits = doubted_lanes(how, own);
    *marks |= (uint64_t)lane_bits(misfits) << i % CHUNK;
    return (units){x.upper & ~(uvec)misfits, x.lower & ~(uvec)misfits};
}

/* The even or the odd lanes of two vectors, in pairs. It is the cheapest shuffle. */
#define BESIDE(i, odd) ((i) - (i) % 2 + (i) % 2 * WIDTH + (odd))

/* Where the units of a chunk go: in pairs, or as running sums. Each entry of those is its
 * element plus the entry WIDTH before. So the WIDTH entries before any place add up to all elements
 * before it, and a run is a difference of two such sums. They may wrap around. */
typedef struct {
    units sum;
    uint64_t *uppers, *lowers;
    bool runs; /* a constant */
} store_of_units;

EFP_INLINE void keep_units(cutter how, store_of_units *to, size_t i, units x) {
    if (to->runs) x = to->sum = (units){to->sum.upper + x.upper, to->sum.lower + x.lower};
    if (to->runs || how.care == UPPER_ONLY) {
        store(to->uppers + i, (vec)x.upper);
        if (how.care != UPPER_ONLY) store(to->lowers + i, (vec)x.lower);
        return;
    }
    store(to->uppers + 2 * i, SHUFFLE((vec)x.upper, (vec)x.lower, BESIDE, 0));
    store(to->uppers + 2 * i + WIDTH, SHUFFLE((vec)x.upper, (vec)x.lower, BESIDE, 1));
}

EFP_INLINE void cut_chunk(cutter how, size_t first, store_of_units *to, doubts *found,
                          efp_scatter *request) {
    size_t base = to->runs ? first : 0;
    size_t size = how.single ? sizeof(float) : sizeof(double);
    uint64_t marks = 0;
    if (request->ahead)
        prefetch_chunk(beyond(how.values + first * size, request->ahead), (ptrdiff_t)size);
    if (first + CHUNK <= how.n) {
        UNROLLED for (size_t i = 0; i < CHUNK; i += WIDTH)
            keep_units(how, to, base + i, cut(how, first + i, WIDTH, found, &marks));
    } else {
        for (size_t i = 0; first + i < how.n; i += WIDTH)
            keep_units(how, to, base + i,
                       cut(how, first + i, LEAST(how.n - first - i, WIDTH), found, &marks));
    }
    size_t length = request->misfit_count;
    for (; marks; marks &= marks - 1)
        request->misfits[length++] = (uint32_t)(first + (size_t)__builtin_ctzll(marks));
    request->misfit_count = length;
}

EFP_INLINE void add_to_bin(cutter how, efp_bin *bin, const uint64_t *terms, size_t i) {
    if (how.care == UPPER_ONLY) {
        *(uint64_t *)&bin->upper += terms[i];
    } else {
        *(bin_pair *)bin +=
            ((const bin_pair *)terms)[i - i % WIDTH + i % 2 * WIDTH / 2 + i % WIDTH / 2];
    }
}

EFP_INLINE void add_chunk(cutter how, efp_bin *bins, const int64_t *slots, const uint64_t *terms,
                          bool prefetches) {
    for (size_t first = 0; first < CHUNK; first += 8, slots += 8) {
        UNROLLED for (size_t i = 0; i < 8; i++) {
            if (prefetches) __builtin_prefetch(&bins[slots[i + CHUNK]], 1);
            add_to_bin(how, &bins[slots[i]], terms + first * (how.care == UPPER_ONLY ? 1 : 2), i);
        }
    }
}

/* The loops return false where they meet a misfit without care, with `done` as far as they came. */
EFP_INLINE bool scatter_each(cutter how, efp_scatter *request) {
    _Alignas(CACHE_LINE) uint64_t terms[2 * CHUNK];
    store_of_units to = {.uppers = terms};
    efp_bin *restrict bins = request->bins;
    for (size_t i = 0; request->is_sparse && i < LEAST(how.n, CHUNK); i++)
        __builtin_prefetch(&bins[request->places->slots[i]], 1);
    for (size_t first = request->done; first < how.n; first += CHUNK) {
        const int64_t *restrict slots = request->places->slots + first;
        size_t count = LEAST(how.n - first, CHUNK);
        doubts found = {{0}, {0}};
        request->done = first;
        cut_chunk(how, first, &to, &found, request);
        if (how.care != LISTS_MISFITS && any(doubted_lanes(how, found))) return false;
        if (count < CHUNK) {
            for (size_t i = 0; i < count; i++) add_to_bin(how, &bins[slots[i]], terms, i);
        } else if (request->is_sparse && first + (size_t)2 * CHUNK <= how.n) {
            add_chunk(how, bins, slots, terms, true);
        } else {
            add_chunk(how, bins, slots, terms, false);
        }
    }
    return true;
}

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

/* No branch depends on the length of a run. */
EFP_INLINE bool scatter_runs(cutter how, efp_scatter *request) {
    uint64_t *uppers = (uint64_t *)request->scratch + LANE_PADDING;
    store_of_units to = {
        .uppers = uppers, .lowers = uppers + padded(how.n) + LANE_PADDING, .runs = true};
    doubts found = {{0}, {0}};
    store(to.uppers - WIDTH, splat(0));
    store(to.lowers - WIDTH, splat(0));
    for (size_t first = 0; first < how.n; first += CHUNK)
        cut_chunk(how, first, &to, &found, request);
    if (how.care != LISTS_MISFITS && any(doubted_lanes(how, found))) return false;
    const efp_places places = *request->places;
    efp_bin *restrict bins = request->bins + places.base;
    bin_pair *restrict run_sums = (bin_pair *)request->run_sums;
    bin_pair before = {0};
    for (const efp_run *run = places.runs; run < places.runs + places.run_count; run++) {
        bin_pair sum =
            pair_of_sums(load(to.uppers + run->end - WIDTH),
                         how.care == UPPER_ONLY ? splat(0) : load(to.lowers + run->end - WIDTH));
        typedef int32_t quarters __attribute__((vector_size(sizeof(bin_pair))));
        *(bin_pair *)&bins[run->slot] += *run_sums++ =
            (bin_pair)((quarters)(sum - before) & run->counts);
        before = sum;
    }
    return true;
}

EFP_INLINE bool scatter_with(efp_scatter *request, bool single, efp_care care) {
    efp_grid_scale scale = request->scale;
    cutter how = {.levels = {fold_below(scale.top, scale.bits),
                             fold_below(scale.top - scale.bits, scale.bits)},
                  .values = request->values,
                  .n = request->places->n,
                  .limit = UINT64_C(1) << scale.bits,
                  .single = single,
                  .care = care};
    return request->places->run_count ? scatter_runs(how, request) : scatter_each(how, request);
}

static void scatter(efp_scatter *request) {
    request->done = request->misfit_count = 0;
#define TRY(its_care)                                                \
    if (request->care == (its_care) &&                               \
        !(request->single ? scatter_with(request, true, its_care)    \
                          : scatter_with(request, false, its_care))) \
    request->care++
    TRY(UPPER_ONLY);
    TRY(BOTH_LEVELS);
    TRY(LISTS_MISFITS);
#undef TRY
}

static void tally(const uint8_t *keep, const efp_places *places, int64_t *restrict counts,
                  efp_bin *restrict run_sums, int64_t *restrict scratch) {
    const efp_places to = *places;
    if (!to.run_count && keep) {
        UNROLLED for (size_t i = 0; i < to.n; i++) counts[to.slots[i]] += keep[i];
    } else if (!to.run_count) {
        UNROLLED for (size_t i = 0; i < to.n; i++) counts[to.slots[i]]++;
    }
    if (!to.run_count) return;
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
    counts += to.base;
    for (const efp_run *run = to.runs; run < to.runs + to.run_count; run++) {
        size_t last = run->end - 1;
        int64_t kept = keep ? scratch[last / 8] + within[last] : run->end;
        counts[run->slot] += run_sums++->upper = (kept - before) & run->counts;
        before = kept;
    }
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
        for (size_t k = 0; k < WIDTH; k += 4) prefetch_ahead((const double *)bins + 2 * (i + k));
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
