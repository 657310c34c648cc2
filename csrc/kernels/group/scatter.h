/* The vector part of sums by group: putting values on a grid, and adding them to their bins. */
#ifndef EFP_KERNELS_GROUP_SCATTER_H
#define EFP_KERNELS_GROUP_SCATTER_H

#include "../digits/fold.h"
#include "ids.h"

typedef uint64_t bin_pair __attribute__((vector_size(sizeof(efp_bin)), aligned(8), may_alias));
typedef uint64_t bin_twins __attribute__((vector_size(2 * sizeof(efp_bin)), aligned(8), may_alias));

enum { UPPER, LOWER, TWIN_UPPER, TWIN_LOWER, WORDS };

typedef enum { VALUES_ALONE, THEIR_SQUARES, THEIR_PRODUCTS } summands;

/* A request, and what one loop makes of it. */
typedef struct {
    vec constants[WORDS]; /* of each level's fold */
    vec least, limit;     /* what sizes_at gives between these fits */
    const char *values;
    const double *factors;
    const int64_t *slots;
    size_t n;
    bool skips_nan;
    bool single; /* from here on, constants once inlined */
    summands kind;
    efp_twin twin;
    size_t pitch, place; /* in bins: from one slot to the next, and to its own in a slot */
} cutter;

typedef struct {
    uvec words[WORDS];
} units;

EFP_INLINE vec load_values(const char *values, bool single, size_t i, size_t n) {
    const char *from = values + i * (single ? sizeof(float) : sizeof(double));
    return opaque(load_reals(from, single, n));
}

static efp_magnitudes measure_summands(const efp_scatter *request, double floor, double ceiling) {
    size_t n = request->places->n;
    vec least = splat(INFINITY);
    vec largest = {0};
    ivec count = {0};
    for (size_t i = 0; i < n; i += WIDTH) {
        vec size = __builtin_expect(n - i >= WIDTH, 1)
                       ? load_values(request->values, request->single, i, WIDTH)
                       : load_values(request->values, request->single, i, n - i);
        if (request->squares) size *= size;
        if (request->factors) size *= load_rest(request->factors, i, n);
        size = magnitude(size);
        ivec outside = ~((size > floor) & (size < ceiling));
        size = (vec)((ivec)size | outside);
        least = lesser(least, size);
        largest = greater(largest, size);
        count += outside + 1;
    }
    return (efp_magnitudes){-largest_lane(-least), largest_lane(largest),
                            sum_of_lanes((uvec)count)};
}

EFP_INLINE void cut_in_two(vec value, const vec *constants, uvec *words) {
    vec shifted = value + constants[0];
    words[0] = (uvec)shifted - (uvec)constants[0];
    words[1] = (uvec)((value - minus(shifted, constants[0])) + constants[1]) - (uvec)constants[1];
}

/* Up to CHUNK summands. */
typedef struct {
    const char *values;
    const double *factors;
    size_t n;
} chunk;

/* Evaluates `statement` for each vector of a chunk, which starts at `i` and has `length` lanes. */
#define EACH_IN_CHUNK(from, statement)                                         \
    do {                                                                       \
        size_t i = 0;                                                          \
        for (const size_t length = WIDTH; i + WIDTH <= (from).n; i += WIDTH) { \
            statement;                                                         \
        }                                                                      \
        const size_t length = (from).n - i;                                    \
        if (length) {                                                          \
            statement;                                                         \
        }                                                                      \
    } while (0)

/* The magnitudes of n <= WIDTH summands, or for squares of their values. A product that underflows
 * is not given as zero. */
EFP_INLINE vec sizes_at(cutter how, chunk from, size_t i, size_t n) {
    vec value = load_values(from.values, how.single, i, n);
    if (how.kind != THEIR_PRODUCTS) return magnitude(value);
    vec factor = opaque(load_first(from.factors + i, n));
    ivec is_nonzero = (ivec)lesser(magnitude(value), magnitude(factor)) > 0;
    vec size = magnitude(value * factor);
    return how.twin == RESIDUALS ? greater(size, zero_unless(is_nonzero, splat(DBL_MIN))) : size;
}

/* For a whole chunk. */
EFP_INLINE bool all_fit(cutter how, chunk from) {
    vec least = splat(INFINITY);
    vec largest = {0};
    vec sum = {0};
#pragma GCC unroll 2
    for (size_t i = 0; i < CHUNK; i += (size_t)2 * WIDTH) {
        vec first = sizes_at(how, from, i, WIDTH);
        vec second = sizes_at(how, from, i + WIDTH, WIDTH);
        least = lesser(lesser(least, just_below(first)), just_below(second));
        largest = greater(greater(largest, first), second);
        sum += first + second;
    }
    return !any((least < just_below(how.least)) | (largest >= how.limit)) &&
           (how.skips_nan || !any(~is_number(sum)));
}

EFP_INLINE uint64_t misfit_lanes(cutter how, vec size) {
    ivec is_large = how.skips_nan ? size >= how.limit : ~(size < how.limit);
    return lane_bits(is_large | ((size < how.least) & (size != 0)));
}

typedef struct {
    _Alignas(CACHE_LINE) double values[CHUNK], factors[CHUNK];
} chunk_room;

/* The chunk at `first`. If it has misfits, they are listed, and it is a copy with zeros for them.
 */
EFP_INLINE chunk fitting_chunk(cutter how, efp_scatter *request, size_t first, chunk_room *room) {
    size_t size = how.single ? sizeof(float) : sizeof(double);
    bool has_factors = how.kind == THEIR_PRODUCTS;
    chunk from = {how.values + first * size, has_factors ? how.factors + first : NULL,
                  LEAST(how.n - first, CHUNK)};
    if (request->ahead) prefetch_chunk(beyond(from.values, request->ahead), (ptrdiff_t)size);
    if (has_factors) prefetch_chunk(beyond((const char *)from.factors, LOOK_AHEAD), sizeof(double));
    if (__builtin_expect(from.n == CHUNK && all_fit(how, from), 1)) return from;
    uint64_t marks = 0;
    EACH_IN_CHUNK(from, marks |= misfit_lanes(how, sizes_at(how, from, i, length)) << i);
    if (!marks) return from;
    memcpy(room->values, from.values, from.n * size);
    if (has_factors) memcpy(room->factors, from.factors, from.n * size);
    int64_t nowhere = request->places->nowhere;
    size_t listed = request->misfit_count;
    for (; marks; marks &= marks - 1) {
        size_t i = (size_t)__builtin_ctzll(marks);
        memset((char *)room->values + i * size, 0, size);
        if (has_factors) room->factors[i] = 0;
        request->misfits[listed] = (uint32_t)(first + i);
        listed += how.slots[first + i] != nowhere;
    }
    request->misfit_count = listed;
    return (chunk){(const char *)room->values, room->factors, from.n};
}

/* Cuts n <= WIDTH summands that fit. */
EFP_INLINE units cut(cutter how, chunk from, size_t i, size_t n) {
    vec value = load_values(from.values, how.single, i, n);
    units x = {.words[TWIN_UPPER] = (uvec){0} + 1};
    if (how.kind != THEIR_PRODUCTS) {
        ivec kept = is_number(value);
        value = zero_unless(kept, value);
        x.words[TWIN_UPPER] &= (uvec)kept;
    }
    vec factor = how.kind == THEIR_PRODUCTS ? opaque(load_first(from.factors + i, n)) : value;
    vec term = how.kind == VALUES_ALONE ? value : product_of(value, factor);
    cut_in_two(term, how.constants, x.words);
    if (how.twin == RESIDUALS)
        cut_in_two(fused(value, factor, -term), how.constants + TWIN_UPPER, x.words + TWIN_UPPER);
    return x;
}

/* The even or the odd lanes of two vectors, in pairs. It is the cheapest shuffle. */
#define BESIDE(i, odd) ((i) - (i) % 2 + (i) % 2 * WIDTH + (odd))
/* Likewise for their even or odd pairs. */
#define PAIRS_BESIDE(i, odd) ((i) / 4 * 4 + (i) % 2 + (i) / 2 % 2 * WIDTH + 2 * (odd))

/* Adds the even or the odd lanes, whose words are in pairs. */
EFP_INLINE void add_lanes(cutter how, efp_bin *const *copies, const int64_t *slots, size_t odd,
                          vec own, vec twin) {
    enum { TWINS = GREATEST(WIDTH / 4, 1) }; /* in a vector */
    union {
        vec whole[2];
        bin_pair pairs[WIDTH];
        bin_twins twins[WIDTH / 2];
    } all = {{how.twin ? SHUFFLE(own, twin, PAIRS_BESIDE, 0) : own,
              SHUFFLE(own, twin, PAIRS_BESIDE, 1)}};
    UNROLLED for (size_t k = 0; k < WIDTH / 2; k++) {
        size_t lane = odd + 2 * (how.twin ? k / TWINS + k % TWINS * 2 : k);
        efp_bin *bin = copies[lane % BIN_COPIES] + (size_t)slots[lane] * how.pitch + how.place;
        if (how.twin) {
            *(bin_twins *)bin += all.twins[k];
        } else {
            *(bin_pair *)bin += all.pairs[k];
        }
    }
}

EFP_INLINE void add_units(cutter how, efp_bin *const *copies, const int64_t *slots, units x) {
#define PAIRS(first, odd) SHUFFLE((vec)x.words[first], (vec)x.words[(first) + 1], BESIDE, odd)
    add_lanes(how, copies, slots, 0, PAIRS(UPPER, 0), PAIRS(TWIN_UPPER, 0));
    add_lanes(how, copies, slots, 1, PAIRS(UPPER, 1), PAIRS(TWIN_UPPER, 1));
#undef PAIRS
}

/* What has been cut waits for the next to be, so that its additions do not wait for it. */
typedef struct {
    efp_bin *copies[BIN_COPIES];
    const int64_t *slots;
    units x;
} waiting_units;

/* `last` is `how`, or cuts the values that squares take along. */
EFP_INLINE void add_vector(cutter how, cutter last, chunk from, size_t i, size_t n,
                           const int64_t *slots, waiting_units *waiting) {
    units x = cut(how, from, i, n);
    add_units(last, waiting->copies, waiting->slots, waiting->x);
    waiting->x = last.place ? cut(last, from, i, n) : x;
    waiting->slots = slots;
    if (last.place) add_units(how, waiting->copies, slots, x);
}

EFP_INLINE bool scatter_each(cutter how, cutter last, efp_scatter *request) {
    const vec nowhere = (vec)((ivec){0} + request->places->nowhere);
    int64_t no_slots[WIDTH], last_slots[WIDTH];
    store(no_slots, nowhere);
    waiting_units waiting = {.slots = no_slots};
    UNROLLED for (size_t k = 0; k < BIN_COPIES; k++) waiting.copies[k] =
        request->bins + k * request->copy_pitch;
    size_t prefetched = request->is_sparse && how.n > CHUNK ? how.n - CHUNK : 0;
    for (size_t i = 0; request->is_sparse && i < LEAST(how.n, CHUNK); i++)
        __builtin_prefetch(request->bins + (size_t)how.slots[i] * how.pitch, 1);
    chunk_room room;
    for (size_t first = request->done; first < how.n && request->misfit_count <= request->tolerated;
         first += CHUNK) {
        chunk from = fitting_chunk(how, request, first, &room);
        const int64_t *slots = how.slots + first;
        size_t i = 0;
        for (; i + WIDTH <= from.n; i += WIDTH) {
            if (__builtin_expect(first + i + WIDTH <= prefetched, 0)) {
                UNROLLED for (size_t k = 0; k < WIDTH; k++) __builtin_prefetch(
                    waiting.copies[0] + (size_t)slots[i + CHUNK + k] * how.pitch, 1);
            }
            add_vector(how, last, from, i, WIDTH, slots + i, &waiting);
        }
        if (i < from.n) {
            store(last_slots,
                  pick(lanes_below(from.n - i), load_first(slots + i, from.n - i), nowhere));
            add_vector(how, last, from, i, from.n - i, last_slots, &waiting);
        }
        request->done = first + from.n;
    }
    add_units(last, waiting.copies, waiting.slots, waiting.x);
    return request->misfit_count <= request->tolerated;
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

EFP_INLINE void keep_sums(units *sum, units x, size_t words, int64_t *to, size_t pitch) {
    UNROLLED for (size_t k = 0; k < words; k++)
        store(to + k * pitch, (vec)(sum->words[k] += x.words[k]));
}

/* Each word has an array of running sums, in which an entry is its element plus the entry WIDTH
 * before. So the WIDTH entries before any place add up to all elements before it, and a run is a
 * difference of two such sums. They may wrap around. No branch depends on the length of a run. */
EFP_INLINE bool scatter_runs(cutter how, efp_scatter *request) {
    typedef int32_t quarters __attribute__((vector_size(sizeof(bin_pair))));
    size_t words = how.twin == RESIDUALS ? 4 : how.twin == COUNTS ? 3 : 2;
    size_t width = how.twin ? 2 : 1;
    size_t pitch = padded(how.n) + LANE_PADDING;
    int64_t *sums = request->scratch + LANE_PADDING;
    units sum = {0};
    chunk_room room;
    request->misfit_count = 0;
    for (size_t k = 0; k < words; k++) store(sums + k * pitch - WIDTH, splat(0));
    for (size_t first = 0; first < how.n; first += CHUNK) {
        chunk from = fitting_chunk(how, request, first, &room);
        if (request->misfit_count > request->tolerated) {
            request->misfit_count = 0;
            return false;
        }
        EACH_IN_CHUNK(from,
                      keep_sums(&sum, cut(how, from, i, length), words, sums + first + i, pitch));
    }
    const efp_places places = *request->places;
    bin_pair *restrict bins =
        (bin_pair *)request->bins + (size_t)places.base * how.pitch + how.place;
    bin_pair *restrict run_sums = (bin_pair *)request->run_sums;
    bin_pair before[2] = {{0}};
    for (const efp_run *run = places.runs; run < places.runs + places.run_count; run++) {
        UNROLLED for (size_t k = 0; k < width; k++) {
            const int64_t *end = sums + 2 * k * pitch + run->end - WIDTH;
            bin_pair so_far =
                pair_of_sums(load(end), 2 * k + 1 < words ? load(end + pitch) : splat(0));
            bin_pair own = (bin_pair)((quarters)(so_far - before[k]) & run->counts);
            bins[(size_t)run->slot * how.pitch + k] += own;
            if (!how.twin) *run_sums++ = own;
            before[k] = so_far;
        }
    }
    return true;
}

EFP_INLINE void set_levels(vec *constants, int top, int bits) {
    constants[0] = fold_below(top, bits).constant;
    constants[1] = fold_below(top - bits, bits).constant;
}

/* A summand of p bits that is at least 2**(p - 1) units is a whole number of them. If it is a
 * rounded product, the exact one has at most 106 bits, so the residual fits its own grid too. */
EFP_INLINE bool scatter_as(efp_scatter *request, bool single, summands kind, efp_twin twin) {
    bool takes_values = kind == THEIR_SQUARES;
    efp_grid_scale scale = request->scale;
    int unit = scale.top - 2 * scale.bits;
    int least = unit + request->precision - 1;
    if (takes_values) least = (least + 1) >> 1;
    cutter how = {.least = splat(unit > LEAST_EXPONENT ? ldexp(1, least) : 0),
                  .limit = splat(ldexp(1, takes_values ? scale.top / 2 : scale.top)),
                  .values = request->values,
                  .factors = request->factors,
                  .slots = request->places->slots,
                  .n = request->places->n,
                  .skips_nan = request->skips_nan,
                  .single = single,
                  .kind = kind,
                  .twin = twin,
                  .pitch = takes_values ? 4
                           : twin       ? 2
                                        : 1};
    set_levels(how.constants, scale.top, scale.bits);
    set_levels(how.constants + TWIN_UPPER, scale.top - DBL_MANT_DIG, scale.bits);
    cutter last = how;
    if (takes_values) {
        last.kind = VALUES_ALONE;
        last.twin = COUNTS;
        last.place = 2;
        set_levels(last.constants, scale.top / 2, scale.bits);
    }
    if (!request->places->run_count) return scatter_each(how, last, request);
    return scatter_runs(how, request) && (!takes_values || scatter_runs(last, request));
}

static bool scatter(efp_scatter *request) {
    summands kind = request->factors   ? THEIR_PRODUCTS
                    : request->squares ? THEIR_SQUARES
                                       : VALUES_ALONE;
#define CASE(its_single, its_kind, its_twin)                                                  \
    if (request->single == (its_single) && kind == (its_kind) && request->twin == (its_twin)) \
    return scatter_as(request, its_single, its_kind, its_twin)
    CASE(true, VALUES_ALONE, NO_TWIN);
    CASE(false, VALUES_ALONE, NO_TWIN);
    CASE(true, VALUES_ALONE, COUNTS);
    CASE(false, VALUES_ALONE, COUNTS);
    CASE(true, THEIR_SQUARES, NO_TWIN);
    CASE(false, THEIR_SQUARES, NO_TWIN);
    CASE(false, THEIR_SQUARES, RESIDUALS);
    CASE(false, THEIR_PRODUCTS, NO_TWIN);
#undef CASE
    return scatter_as(request, false, THEIR_PRODUCTS, RESIDUALS);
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
