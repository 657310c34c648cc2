/* The vector part of sums by group: putting values on a grid, and adding them to their bins. */
#ifndef EFP_GROUPS_H
#define EFP_GROUPS_H

#include "deep.h"
#include "group_ids.h"

typedef uint64_t bin_pair __attribute__((vector_size(sizeof(efp_bin)), aligned(8), may_alias));
typedef uint64_t bin_twins __attribute__((vector_size(2 * sizeof(efp_bin)), aligned(8), may_alias));

enum { UPPER, LOWER, TWIN_UPPER, TWIN_LOWER, WORDS };

/* A request, and what one loop makes of it. */
typedef struct {
    vec constants[WORDS]; /* of each level's fold */
    const char *values, *factors;
    const int64_t *slots;
    size_t n;
    int64_t nowhere;
    uint64_t limit; /* of the units of the upper level */
    bool skips_nan;
    bool single, is_product; /* from here on, constants once inlined */
    efp_twin twin;
    efp_care care;
} cutter;

typedef struct {
    uvec words[WORDS];
} units;

EFP_INLINE int words_of(cutter how) {
    return how.twin == RESIDUALS ? 4 : how.twin == COUNTS ? 3 : how.care == UPPER_ONLY ? 1 : 2;
}

/* What does not fit leaves bits here: in `excess` from twice the limit up, and in `rest` any but
 * the sign. */
typedef struct {
    uvec excess, rest;
} doubts;

EFP_INLINE ivec doubted_lanes(cutter how, doubts found) {
    return ((found.excess & -(2 * how.limit)) | found.rest << 1) != 0;
}

EFP_INLINE vec load_values(const char *values, bool single, size_t i, size_t n) {
    const char *from = values + i * (single ? sizeof(float) : sizeof(double));
    return opaque(single ? load_floats(from, n) : load_first(from, n));
}

static double largest_below(const efp_scatter *request, double ceiling, double floor,
                            size_t *above_floor) {
    size_t n = request->places->n;
    vec largest = {0};
    ivec count = {0};
    for (size_t i = 0; i < n; i += WIDTH) {
        size_t length = LEAST(n - i, WIDTH);
        vec size = length == WIDTH ? load_values(request->values, request->single, i, WIDTH)
                                   : load_values(request->values, request->single, i, length);
        if (request->factors) size *= load_rest(request->factors, i, n);
        size = zero_unless(magnitude(size) < ceiling, magnitude(size));
        largest = greater(largest, size);
        count -= size > floor;
    }
    *above_floor = sum_of_lanes((uvec)count);
    return largest_lane(largest);
}

/* Writes the units of one or two levels, and returns bits that are set if anything is left. */
EFP_INLINE uvec cut_levels(vec value, const vec *constants, int levels, uvec *words) {
    vec taken = {0};
    UNROLLED for (int level = 0; level < levels; level++) {
        if (level) value = value - taken;
        vec shifted = value + constants[level];
        words[level] = (uvec)shifted - (uvec)constants[level];
        taken = minus(shifted, constants[level]);
    }
    return (uvec)taken ^ (uvec)value;
}

/* Cuts n <= WIDTH values. With care, it gives zeros for misfits, and sets their bits in `marks`. */
EFP_INLINE units cut(cutter how, size_t i, size_t n, doubts *found, uint64_t *marks) {
    vec value = load_values(how.values, how.single, i, n);
    vec factor = how.is_product ? load_values(how.factors, false, i, n) : value;
    units x = {.words[TWIN_UPPER] = (uvec){0} + 1};
    uvec rest = {0};
    if (how.skips_nan) {
        ivec kept = is_number(value);
        value = zero_unless(kept, value);
        factor = zero_unless(kept, factor);
        x.words[TWIN_UPPER] &= (uvec)kept;
    }
    vec term = how.is_product ? product_of(value, factor) : value;
    /* A product that fits is too large for its residual to underflow, unless it is zero. */
    if (how.twin == RESIDUALS)
        rest = cut_levels(fused(value, factor, -term), how.constants + TWIN_UPPER, 2,
                          x.words + TWIN_UPPER) |
               (uvec)zero_unless(term == 0, lesser(magnitude(value), magnitude(factor)));
    rest |= cut_levels(term, how.constants, how.care == UPPER_ONLY ? 1 : 2, x.words);
    doubts own = {x.words[UPPER] + how.limit, rest};
    *found = (doubts){found->excess | own.excess, found->rest | own.rest};
    if (how.care != LISTS_MISFITS) return x;
    ivec misfits = doubted_lanes(how, own);
    ivec counts = (ivec)load_first(how.slots + i, n) != how.nowhere;
    *marks |= (uint64_t)lane_bits(misfits & counts) << i % CHUNK;
    int cleared = how.twin == RESIDUALS ? WORDS : 2; /* a misfit still counts */
    UNROLLED for (int k = 0; k < cleared; k++) x.words[k] &= ~(uvec)misfits;
    return x;
}

/* The even or the odd lanes of two vectors, in pairs. It is the cheapest shuffle. */
#define BESIDE(i, odd) ((i) - (i) % 2 + (i) % 2 * WIDTH + (odd))
/* Likewise for their even or odd pairs. */
#define PAIRS_BESIDE(i, odd) ((i) / 4 * 4 + (i) % 2 + (i) / 2 % 2 * WIDTH + 2 * (odd))

/* Where the units of a chunk go: side by side as in bins, or as running sums, an array for each
 * word. Each entry of those is its element plus the entry WIDTH before. So the WIDTH entries before
 * any place add up to all elements before it, and a run is a difference of two such sums. They may
 * wrap around. */
typedef struct {
    units sum;
    uint64_t *words;
    size_t pitch; /* between the arrays of running sums */
    bool runs;    /* a constant */
} store_of_units;

EFP_INLINE void keep_units(cutter how, store_of_units *to, size_t i, units x) {
    if (to->runs || words_of(how) == 1) {
        UNROLLED for (int k = 0; k < words_of(how); k++) {
            to->sum.words[k] += x.words[k];
            store(to->words + (size_t)k * to->pitch + i, (vec)(to->runs ? to->sum : x).words[k]);
        }
        return;
    }
#define KEEP_PAIRS(odd)                                                                       \
    do {                                                                                      \
        vec own = SHUFFLE((vec)x.words[UPPER], (vec)x.words[LOWER], BESIDE, odd);             \
        vec twin = SHUFFLE((vec)x.words[TWIN_UPPER], (vec)x.words[TWIN_LOWER], BESIDE, odd);  \
        size_t at = 2 * i + (size_t)(odd) * WIDTH;                                            \
        if (!how.twin) store(to->words + at, own);                                            \
        if (how.twin) store(to->words + 2 * at, SHUFFLE(own, twin, PAIRS_BESIDE, 0));         \
        if (how.twin) store(to->words + 2 * at + WIDTH, SHUFFLE(own, twin, PAIRS_BESIDE, 1)); \
    } while (0)
    KEEP_PAIRS(0);
    KEEP_PAIRS(1);
#undef KEEP_PAIRS
}

EFP_INLINE void cut_chunk(cutter how, size_t first, store_of_units *to, doubts *found,
                          efp_scatter *request) {
    size_t base = to->runs ? first : 0;
    size_t size = how.single ? sizeof(float) : sizeof(double);
    size_t n = LEAST(how.n - first, CHUNK);
    size_t i = 0;
    uint64_t marks = 0;
    if (request->ahead)
        prefetch_chunk(beyond(how.values + first * size, request->ahead), (ptrdiff_t)size);
    if (how.is_product && how.factors != how.values)
        prefetch_chunk(beyond(how.factors + first * size, LOOK_AHEAD), (ptrdiff_t)size);
#pragma GCC unroll 1
    for (; i + (size_t)2 * WIDTH <= n; i += (size_t)2 * WIDTH) {
        keep_units(how, to, base + i, cut(how, first + i, WIDTH, found, &marks));
        keep_units(how, to, base + i + WIDTH, cut(how, first + i + WIDTH, WIDTH, found, &marks));
    }
    for (; i < n; i += WIDTH)
        keep_units(how, to, base + i, cut(how, first + i, LEAST(n - i, WIDTH), found, &marks));
    size_t length = request->misfit_count;
    for (; marks; marks &= marks - 1)
        request->misfits[length++] = (uint32_t)(first + (size_t)__builtin_ctzll(marks));
    request->misfit_count = length;
}

/* The shuffles leave element i elsewhere in its vector's place. */
EFP_INLINE void add_to_bin(cutter how, efp_bin *bin, const uint64_t *terms, size_t i) {
    size_t lane = i % WIDTH;
    size_t at = i - lane + lane % 2 * WIDTH / 2;
    if (how.twin) {
        *(bin_twins *)bin += ((const bin_twins *)terms)[at + lane / 2 % 2 * WIDTH / 4 + lane / 4];
    } else if (how.care == UPPER_ONLY) {
        *(uint64_t *)&bin->upper += terms[i];
    } else {
        *(bin_pair *)bin += ((const bin_pair *)terms)[at + lane / 2];
    }
}

EFP_INLINE void add_chunk(cutter how, efp_bin *bins, size_t copy_pitch, const int64_t *slots,
                          const uint64_t *terms, bool prefetches) {
    size_t width = how.twin ? 2 : 1;
    for (size_t first = 0; first < CHUNK; first += 8, slots += 8) {
        UNROLLED for (size_t i = 0; i < 8; i++) {
            efp_bin *copy = bins + i % BIN_COPIES * copy_pitch;
            if (prefetches) __builtin_prefetch(copy + (size_t)slots[i + CHUNK] * width, 1);
            add_to_bin(how, copy + (size_t)slots[i] * width,
                       terms + first * (size_t)(how.twin ? WORDS : words_of(how)), i);
        }
    }
}

EFP_INLINE bool must_stop(cutter how, doubts found, efp_scatter *request, size_t listed) {
    if (how.care != LISTS_MISFITS) return any(doubted_lanes(how, found));
    if (request->misfit_count <= request->tolerated) return false;
    request->misfit_count = listed;
    return true;
}

/* The loops return false where they meet a misfit without care, or too many, with `done` as far as
 * they came. */
EFP_INLINE bool scatter_each(cutter how, efp_scatter *request) {
    _Alignas(CACHE_LINE) uint64_t terms[WORDS * CHUNK];
    store_of_units to = {.words = terms};
    efp_bin *restrict bins = request->bins;
    size_t width = how.twin ? 2 : 1;
    for (size_t i = 0; request->is_sparse && i < LEAST(how.n, CHUNK); i++)
        __builtin_prefetch(bins + (size_t)how.slots[i] * width, 1);
    for (size_t first = request->done; first < how.n; first += CHUNK) {
        const int64_t *restrict slots = how.slots + first;
        size_t count = LEAST(how.n - first, CHUNK);
        size_t listed = request->misfit_count;
        doubts found = {{0}, {0}};
        request->done = first;
        cut_chunk(how, first, &to, &found, request);
        if (must_stop(how, found, request, listed)) return false;
        if (count < CHUNK) {
            for (size_t i = 0; i < count; i++)
                add_to_bin(how, bins + (size_t)slots[i] * width, terms, i);
        } else if (request->is_sparse && first + (size_t)2 * CHUNK <= how.n) {
            add_chunk(how, bins, 0, slots, terms, true);
        } else {
            add_chunk(how, bins, request->copy_pitch, slots, terms, false);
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
    typedef int32_t quarters __attribute__((vector_size(sizeof(bin_pair))));
    store_of_units to = {.words = (uint64_t *)request->scratch + LANE_PADDING,
                         .pitch = padded(how.n) + LANE_PADDING,
                         .runs = true};
    doubts found = {{0}, {0}};
    for (int k = 0; k < words_of(how); k++)
        store(to.words + (size_t)k * to.pitch - WIDTH, splat(0));
    for (size_t first = 0; first < how.n; first += CHUNK) {
        cut_chunk(how, first, &to, &found, request);
        if (must_stop(how, found, request, 0)) return false;
    }
    const efp_places places = *request->places;
    int width = how.twin ? 2 : 1;
    bin_pair *restrict bins = (bin_pair *)request->bins + places.base * width;
    bin_pair *restrict run_sums = (bin_pair *)request->run_sums;
    bin_pair before[2] = {{0}};
    for (const efp_run *run = places.runs; run < places.runs + places.run_count; run++) {
        UNROLLED for (int k = 0; k < width; k++) {
            const uint64_t *end = to.words + (size_t)k * 2 * to.pitch + run->end - WIDTH;
            bin_pair sum = pair_of_sums(load(end), 2 * k + 1 < words_of(how) ? load(end + to.pitch)
                                                                             : splat(0));
            bin_pair own = (bin_pair)((quarters)(sum - before[k]) & run->counts);
            bins[run->slot * width + k] += own;
            if (!how.twin) *run_sums++ = own;
            before[k] = sum;
        }
    }
    return true;
}

EFP_INLINE bool scatter_with(efp_scatter *request, bool single, bool is_product, efp_twin twin,
                             efp_care care) {
    efp_grid_scale scale = request->scale;
    cutter how = {.values = request->values,
                  .factors = (const char *)request->factors,
                  .slots = request->places->slots,
                  .n = request->places->n,
                  .nowhere = request->places->nowhere,
                  .limit = UINT64_C(1) << scale.bits,
                  .skips_nan = request->skips_nan,
                  .single = single,
                  .is_product = is_product,
                  .twin = twin,
                  .care = care};
    UNROLLED for (int k = 0; k < WORDS; k++) how.constants[k] =
        fold_below(scale.top - k / 2 * DBL_MANT_DIG - k % 2 * scale.bits, scale.bits).constant;
    return request->places->run_count ? scatter_runs(how, request) : scatter_each(how, request);
}

EFP_INLINE bool scatter_as(efp_scatter *request, bool single, bool is_product, efp_twin twin) {
    if (request->care == UPPER_ONLY) {
        if (!is_product && !twin && scatter_with(request, single, false, NO_TWIN, UPPER_ONLY))
            return true;
        request->care++;
    }
    if (request->care == BOTH_LEVELS) {
        if (scatter_with(request, single, is_product, twin, BOTH_LEVELS)) return true;
        request->care++;
    }
    return scatter_with(request, single, is_product, twin, LISTS_MISFITS);
}

#define SCATTER(name, single, is_product, twin)                        \
    __attribute__((noinline)) static bool name(efp_scatter *request) { \
        return scatter_as(request, single, is_product, twin);          \
    }
SCATTER(scatter_floats, true, false, NO_TWIN)
SCATTER(scatter_doubles, false, false, NO_TWIN)
SCATTER(scatter_counted_floats, true, false, COUNTS)
SCATTER(scatter_counted_doubles, false, false, COUNTS)
SCATTER(scatter_short_products, false, true, NO_TWIN)
SCATTER(scatter_products, false, true, RESIDUALS)
#undef SCATTER

static bool scatter(efp_scatter *request) {
    if (request->factors)
        return (request->twin ? scatter_products : scatter_short_products)(request);
    if (request->twin)
        return (request->single ? scatter_counted_floats : scatter_counted_doubles)(request);
    return (request->single ? scatter_floats : scatter_doubles)(request);
}

EFP_INLINE void tally_each(const uint8_t *keep, efp_places to, int64_t *restrict counts,
                           size_t copy_pitch) {
    size_t i = 0;
    for (; i + BIN_COPIES <= to.n; i += BIN_COPIES) {
        UNROLLED for (size_t k = 0; k < BIN_COPIES;
                      k++)(counts + k * copy_pitch)[to.slots[i + k]] += keep ? keep[i + k] : 1;
    }
    for (; i < to.n; i++) counts[to.slots[i]] += keep ? keep[i] : 1;
}

static void tally(const uint8_t *keep, const efp_places *places, int64_t *restrict counts,
                  size_t copy_pitch, efp_bin *restrict run_sums, int64_t *restrict scratch) {
    const efp_places to = *places;
    if (!to.run_count)
        keep ? tally_each(keep, to, counts, copy_pitch) : tally_each(NULL, to, counts, copy_pitch);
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
