/* Exact sums of two variables. A product is two doubles, and each of those is summed in a few
 * levels: every level takes what its spacing can hold, and hands the rest to the next. */
#ifndef EFP_KERNELS_PAIRS_EXACT_SUMS_H
#define EFP_KERNELS_PAIRS_EXACT_SUMS_H

#include "sums.h"

/* With terms of at most T, a level starts from T times the start of a compensated sum, and leaves
 * rests of at most LEVEL T. The last of k levels sums plainly, which is exact if its terms are
 * multiples of 2**-47 of their limit. A double is a multiple of 2**-52 of its binade, so k levels
 * are exact if the terms that are not zero span a ratio of at most 2**-5 / LEVEL**(k - 1). What a
 * product rounds away is at most 2**-53 T, and is a multiple of 2**-104 of the binades of both
 * factors, so as many levels are exact for that too. */
#define LEVEL 0x1p-45
#define ONE_LEVEL_SPAN 0x1p24 /* for floats, which are multiples of 2**-23 of their binade */
#define FEW_LEVELS_SPAN 0x1p40
#define MOST_LEVELS_SPAN 0x1p130
#define FACTOR_RANGE 0x1p400 /* within this of one, no product or level underflows or overflows */
enum { FEW_LEVELS = 2, MOST_LEVELS = 4, PRODUCT_PARTS = 2 * MOST_LEVELS };
_Static_assert(PAIR_PARTS == 3 * PRODUCT_PARTS, "a fourth power is three products");

typedef struct {
    vec least, unit;   /* powers of two around the magnitudes that are not zero */
    const vec *values; /* for an even number of steps; NULL for ones */
    int precision;
} factor;

typedef struct {
    unsigned in_use;
    vec parts[2 * PRODUCT_PARTS]; /* a weighted factor has two halves */
} exact_sum;

/* What the sums of one vector share. */
typedef struct {
    size_t steps;
    ivec is_poisoned, has_failed;
} exact_chunk;

/* Fails the lanes in which a product or a level could underflow or overflow
 * (lemma "exact pairs"). */
EFP_INLINE factor factor_of(exact_chunk *to, vec *values, limits sizes, int precision) {
    if (to->steps % 2) values[to->steps] = splat(0);
    const vec top = binade_of(sizes.greatest), bottom = binade_of(sizes.least);
    to->is_poisoned |= (ivec)opaque((vec)(top == INFINITY)); /* or GCC 12 crashes for SSE2 */
    to->has_failed |= top > OVERFLOW_BOUND(FACTOR_RANGE);
    to->has_failed |= bottom < UNDERFLOW_BOUND(1 / FACTOR_RANGE);
    return (factor){bottom, top + top, values, precision};
}

/* If only some pairs are `kept`, it copies those to `out`, which may be the variable's buffer. */
EFP_INLINE factor variable_factor(const efp_pair_steps *request, exact_chunk *to, int variable,
                                  limits sizes, const ivec *kept, vec *out) {
    vec *values = ((lane_buffers *)request->buffers)->values[variable];
    if (kept) sizes = copy_kept(values, kept, to->steps, MAGNITUDES, out);
    return factor_of(to, kept ? out : values, sizes,
                     request->of[variable].type == EFP_FLOAT32 ? FLT_MANT_DIG : DBL_MANT_DIG);
}

/* Adds a b, which a double holds, or if there is no `b`, `a` alone. */
EFP_INLINE void add_to_levels(vec sums[MOST_LEVELS], int levels, vec a, const vec *b) {
    UNROLLED for (int k = 0; k < levels - 1; k++, b = NULL) {
        vec next = b ? fused(a, *b, sums[k]) : sums[k] + a;
        a = b ? fused(a, *b, sums[k] - next) : a + minus(sums[k], next);
        sums[k] = next;
    }
    sums[levels - 1] += a;
}

/* Two chains hide the latency. Their sums add exactly, as they would have in one
 * (lemma "exact pairs"). */
EFP_INLINE void sum_in_levels(const factor *a, const factor *b, size_t steps, int levels,
                              bool multiplies, int halves, exact_sum *to, int first_part) {
    vec starts[2][MOST_LEVELS], sums[2][2][MOST_LEVELS];
    UNROLLED for (int half = 0; half < halves; half++) {
        vec start = a->unit * b->unit * sum_start();
        if (half) start *= UPPER_BOUND(0x1p-53);
        UNROLLED for (int k = 0; k < levels; k++) {
            starts[half][k] = k + 1 < levels ? opaque(start) : splat(0);
            sums[0][half][k] = sums[1][half][k] = starts[half][k];
            start *= UPPER_BOUND(LEVEL);
        }
    }
    const vec *as = a->values, *bs = b->values;
    _Pragma("GCC unroll 2") for (size_t s = 0; s < steps; s += 2) {
        UNROLLED for (size_t u = 0; u < 2; u++) {
            const vec x = opaque(as[s + u]), y = multiplies ? opaque(bs[s + u]) : x;
            const vec high = halves == 2 ? product_of(x, y) : x;
            add_to_levels(sums[u][0], levels, high, multiplies && halves == 1 ? &y : NULL);
            if (halves == 2) add_to_levels(sums[u][1], levels, fused(x, y, -high), NULL);
        }
    }
    UNROLLED for (int half = 0; half < halves; half++) {
        const int first = first_part + half * MOST_LEVELS;
        to->in_use |= ((1U << levels) - 1) << first;
        UNROLLED for (int k = 0; k < levels; k++) to->parts[first + k] =
            (sums[0][half][k] - starts[half][k]) + (sums[1][half][k] - starts[half][k]);
    }
}

/* The sum of a b, where `a` is the sum of `count` factors, in as many levels as their span needs
 * (lemma "exact pairs"). */
EFP_INLINE void sum_products(exact_chunk *of, const factor *a, int count, const factor *b,
                             exact_sum *to) {
    to->in_use = 0;
    for (int part = 0; count-- > 0; a++, part += PRODUCT_PARTS) {
        const vec least = product_of(a->least, b->least), unit = product_of(a->unit, b->unit);
        const int precision = a->precision + b->precision;
        of->has_failed |= unit > least * LOWER_BOUND(MOST_LEVELS_SPAN);
        const ivec needs_most = unit > least * LOWER_BOUND(FEW_LEVELS_SPAN);
        const ivec needs_few = unit > least * LOWER_BOUND(ONE_LEVEL_SPAN);
#define SUM(levels, multiplies, halves) \
    sum_in_levels(a, b, of->steps, levels, multiplies, halves, to, part)
#define SUM_IN(levels)                                  \
    (!b->values                 ? SUM(levels, false, 1) \
     : precision > DBL_MANT_DIG ? SUM(levels, true, 2)  \
                                : SUM(levels, true, 1))
        if (precision == FLT_MANT_DIG && !any(needs_few & ~of->is_poisoned)) {
            SUM(1, false, 1);
        } else {
            any(needs_most & ~of->is_poisoned) ? SUM_IN(MOST_LEVELS) : SUM_IN(FEW_LEVELS);
        }
#undef SUM_IN
#undef SUM
    }
}

/* Writes w u as one factor or two, and returns their number. */
static int weigh(exact_chunk *to, const factor *w, const factor *u, vec out[2][PAIR_STEPS],
                 factor halves[2]) {

    const ivec is_poisoned = to->is_poisoned; /* any new infinity is an overflow */
    const int precision = w->precision + u->precision, count = precision > DBL_MANT_DIG ? 2 : 1;
    const vec *weights = w->values, *values = u->values;
    for (int i = 0; i < count; i++) {
        limits sizes = no_limits(MAGNITUDES);
        _Pragma("GCC unroll 2") for (size_t s = 0, steps = to->steps; s < steps; s++) {
            out[i][s] =
                i ? fused(weights[s], values[s], -out[0][s]) : product_of(weights[s], values[s]);
            sizes = widened(sizes, out[i][s], MAGNITUDES);
        }
        halves[i] = factor_of(to, out[i], sizes, LEAST(precision, DBL_MANT_DIG));
    }
    to->is_poisoned = is_poisoned;
    return count;
}

/* Where the sums of a vector go. */
typedef struct {
    efp_pair_parts *parts;
    size_t lane, lanes;
} destination;

EFP_INLINE void store_part(destination to, int plane, int number, vec value) {
    efp_pair_parts *parts = to.parts;
    if (!(parts->in_use[plane] >> number & 1)) {
        parts->in_use[plane] |= 1U << number;
        parts->arrays[plane][number] = memset(parts->memory, 0, padded(to.lanes) * sizeof(double));
        parts->memory += padded(to.lanes);
    }
    store(parts->arrays[plane][number] + to.lane, value);
}

EFP_INLINE void store_sum_from(destination to, efp_quantity quantity, int first,
                               const exact_sum *sum, ivec where) {
    EACH_BIT(number, sum->in_use)
        store_part(to, plane_of(quantity, FINITE), first + number,
                   zero_unless(where, sum->parts[number]));
}

EFP_INLINE void store_sum(destination to, efp_quantity quantity, const exact_sum *sum, ivec where) {
    store_sum_from(to, quantity, 0, sum, where);
}

/* Stores the counts of elements and of poison, and returns the lanes whose sums are wanted. */
EFP_INLINE ivec store_counts(const efp_pair_steps *request, destination to,
                             const exact_chunk *chunk, vec counts) {
    if (any(chunk->is_poisoned))
        store_part(to, plane_of(efp_poisoned_pairs(request), NANS), 0,
                   ones_where(chunk->is_poisoned));
    if (needs(request, COUNT)) store_part(to, plane_of(COUNT, FINITE), 0, counts);
    if (!is_weighted(request)) store_part(to, plane_of(WEIGHT_REAL, FINITE), 0, counts);
    return ~chunk->is_poisoned & (counts != 0);
}

/* The factors and sums that do not depend on y. */
typedef struct {
    exact_chunk chunk;
    factor x, w;
    exact_sum weight, sum, squares;
} exact_covariate;

EFP_INLINE factor ones(void) { return (factor){splat(1), splat(1), NULL, 0}; }

static void sum_covariate(const efp_pair_steps *request, size_t lane, size_t n, limits sizes,
                          const ivec *kept, exact_covariate *to) {
    lane_buffers *own = (lane_buffers *)request->buffers;
    const factor one = ones();
    to->chunk.steps = request->steps;
    to->chunk.is_poisoned = to->chunk.has_failed = (ivec){0};
    to->x = variable_factor(request, &to->chunk, PAIR_X, sizes, kept, own->scratch[0]);
    to->w = one;
    to->weight.in_use = to->sum.in_use = to->squares.in_use = 0;
    if (is_weighted(request)) {
        sizes = fill_buffer(request, PAIR_WEIGHTS, lane, n, MAGNITUDES);
        to->w = variable_factor(request, &to->chunk, PAIR_WEIGHTS, sizes, kept, own->scratch[1]);
        sum_products(&to->chunk, &to->w, 1, &one, &to->weight);
    }
    factor halves[2];
    const factor *wx = to->w.values ? halves : &to->x;
    const int count =
        to->w.values ? weigh(&to->chunk, &to->w, &to->x, own->scratch + 2, halves) : 1;
    if (needs(request, COVARIATE_SUM)) sum_products(&to->chunk, wx, count, &one, &to->sum);
    if (needs(request, COVARIATE_SQUARES))
        sum_products(&to->chunk, wx, count, &to->x, &to->squares);
}

/* Adds n <= WIDTH lanes. `series` is NULL, or serves those that keep all their steps. */
EFP_INLINE bool add_exact_vector(const efp_pair_steps *request, const exact_covariate *series,
                                 limits series_sizes, destination to, size_t n) {
    lane_buffers *own = (lane_buffers *)request->buffers;
    const buffered_pairs pairs = buffer_pairs(request, to.lane, n, series_sizes, MAGNITUDES);
    exact_covariate found;
    const exact_covariate *with =
        series && are_whole(pairs.counts, request->steps) ? series : &found;
    if (with == &found) sum_covariate(request, to.lane, n, pairs.of[PAIR_X], pairs.kept, &found);
    exact_chunk chunk = with->chunk;
    const factor y =
        variable_factor(request, &chunk, PAIR_Y, pairs.of[PAIR_Y], pairs.kept, own->values[PAIR_Y]);
    factor halves[2], one = ones();
    const factor *wy = with->w.values ? halves : &y;
    const int count = with->w.values ? weigh(&chunk, &with->w, &y, own->scratch + 2, halves) : 1;
    const ivec is_summed = store_counts(request, to, &chunk, pairs.counts);
    store_sum(to, WEIGHT_REAL, &with->weight, is_summed);
    store_sum(to, COVARIATE_SUM, &with->sum, is_summed);
    store_sum(to, COVARIATE_SQUARES, &with->squares, is_summed);
    const efp_quantity quantities[] = {SUM_REAL, PRODUCTS, SQUARES};
    const factor *others[] = {&one, &with->x, &y};
    UNROLLED for (int i = 0; i < 3; i++) {
        if (!needs(request, quantities[i])) continue;
        exact_sum sum;
        sum_products(&chunk, wy, count, others[i], &sum);
        store_sum(to, quantities[i], &sum, is_summed);
    }
    return !any(chunk.has_failed & ~chunk.is_poisoned);
}

static bool add_exactly(const efp_pair_steps *request, efp_pair_parts *parts) {
    exact_covariate series;
    const limits sizes = request->has_series ? fill_buffer(request, PAIR_X, 0, WIDTH, MAGNITUDES)
                                             : no_limits(MAGNITUDES);
    bool serves =
        request->has_series && (!is_weighted(request) || request->of[PAIR_WEIGHTS].stride == 0);
    if (serves) sum_covariate(request, 0, WIDTH, sizes, NULL, &series);
    serves = serves && !any(series.chunk.is_poisoned | series.chunk.has_failed);
    memset(parts->in_use, 0, sizeof parts->in_use);
    for (destination to = {parts, 0, request->lanes}; to.lane < to.lanes; to.lane += WIDTH) {
        if (!add_exact_vector(request, serves ? &series : NULL, sizes, to,
                              LEAST(to.lanes - to.lane, WIDTH)))
            return false;
    }
    return true;
}

/* With y y = H + L, a cube is H y + L y, and a fourth power H H + 2 L H + L L. Floats have no L. */
static bool add_exact_powers(const efp_pair_steps *request, destination to, size_t n) {
    lane_buffers *own = (lane_buffers *)request->buffers;
    const buffered_pairs pairs =
        buffer_pairs(request, to.lane, n, no_limits(MAGNITUDES), MAGNITUDES);
    exact_chunk chunk = {.steps = request->steps};
    const factor y =
        variable_factor(request, &chunk, PAIR_Y, pairs.of[PAIR_Y], pairs.kept, own->values[PAIR_Y]);
    factor square[2], one = ones();
    const int count = weigh(&chunk, &y, &y, own->scratch + 2, square);
    const ivec is_summed = store_counts(request, to, &chunk, pairs.counts);
    const factor *high = square, *low = square + 1;
    const struct {
        efp_quantity quantity;
        int first_part, times;
        const factor *a, *b;
    } products[] = {{SUM_REAL, 0, 1, &y, &one},
                    {SQUARES, 0, 1, &y, &y},
                    {CUBES, 0, 1, high, &y},
                    {FOURTHS, 0, 1, high, high},
                    {CUBES, PRODUCT_PARTS, 1, low, &y},
                    {FOURTHS, PRODUCT_PARTS, 2, low, high},
                    {FOURTHS, 2 * PRODUCT_PARTS, 1, low, low}};
    const int product_count = count == 2 ? 7 : 4;
    NOT_UNROLLED for (int i = 0; i < product_count; i++) {
        if (!needs(request, products[i].quantity)) continue;
        exact_sum sum;
        sum_products(&chunk, products[i].a, 1, products[i].b, &sum);
        EACH_BIT(number, products[i].times == 2 ? sum.in_use : 0) sum.parts[number] *= 2;
        store_sum_from(to, products[i].quantity, products[i].first_part, &sum, is_summed);
    }
    return !any(chunk.has_failed & ~chunk.is_poisoned);
}

static bool add_powers_exactly(const efp_pair_steps *request, efp_pair_parts *parts) {
    clear_missing_series(request);
    memset(parts->in_use, 0, sizeof parts->in_use);
    for (destination to = {parts, 0, request->lanes}; to.lane < to.lanes; to.lane += WIDTH) {
        if (!add_exact_powers(request, to, LEAST(to.lanes - to.lane, WIDTH))) return false;
    }
    return true;
}

#endif
