/* All the sums of two variables from one reading of them.
 *
 * A strip, one vector wide, is copied into the first-level cache. Each variable's values there are
 * written as a pivot and one or two parts, each lane on grids of its own. Sums of products of such
 * parts are exact in two doubles by construction, so no status flag is needed. */
#ifndef EFP_PAIRS_H
#define EFP_PAIRS_H

#include "ball.h"
#include "load.h"
#include "pair_sweep.h"

/* A part fits if its values are multiples of top * PART_UNIT. PAIR_STEPS of them add exactly. */
#define PART_UNIT 0x1p-45
_Static_assert(PAIR_STEPS == 1 << (DBL_MANT_DIG - 45), "the sum of a part must be exact");

enum { STEP_CHAINS = 4 }; /* strips are filled up with zeros to a multiple of this */
#define EACH_STEP(s, u, steps)                            \
    for (size_t s = 0; (s) < (steps); (s) += STEP_CHAINS) \
    UNROLLED for (size_t u = 0; (u) < STEP_CHAINS; (u)++)

typedef struct {
    vec sum, largest; /* a plain sum, so it is not finite if a value is not */
} survey;

typedef struct {
    const vec *values;
    vec top;      /* a power of two that no magnitude exceeds */
    ivec misfits; /* the lanes whose products come with a bound */
    ball sum;
} strip_part;

/* Each value that is kept is the pivot plus its parts. The others are zero in the parts. */
typedef struct {
    vec *values, *spare;
    survey all;
    bool has_pivot;
    int parts;
    vec pivot; /* of 24 bits, so that a count times it is exact */
    strip_part part[2];
    ivec poisoned, out_of_range; /* such lanes are all zeros */
} variable;

EFP_INLINE survey surveyed(survey so_far, vec value) {
    return (survey){so_far.sum + value, larger(so_far.largest, value)};
}

EFP_INLINE survey both_surveys(const survey chains[2]) {
    return (survey){chains[0].sum + chains[1].sum, larger(chains[0].largest, chains[1].largest)};
}

EFP_INLINE vec top_of(vec largest) { return 2 * (vec)((uvec)largest & INFINITY_BITS); }

/* Adding and subtracting this rounds a value of up to `top` to a multiple of top * PART_UNIT. */
EFP_INLINE vec grid_shift(vec top) { return top * (0x1.8p52 * PART_UNIT); }

EFP_INLINE double element_at(const char *from, bool single) {
    return convert(read_bits(from, single ? sizeof(float) : sizeof(double), false),
                   single ? EFP_FLOAT32 : EFP_FLOAT64);
}

EFP_INLINE vec load_lanes(const char *from, ptrdiff_t stride, size_t n, bool single,
                          bool adjacent) {
    if (adjacent) return opaque(single ? load_floats(from, n) : load_first(from, n));
#define LANE(i, unused) ((i) < n ? element_at(from + (i) * stride, single) : 0)
    return (vec){EACH_LANE(LANE, 0)};
#undef LANE
}

EFP_INLINE survey copy_lanes(efp_pair_source source, size_t steps, size_t n, bool single,
                             bool adjacent, vec *restrict to) {
    survey chains[2] = {0};
    uintptr_t wanted = beyond(source.data, source.ahead);
    for (size_t s = 0; s < steps; s += 2) {
        UNROLLED for (size_t u = 0; u < 2; u++) {
            if (u == 1 && s + 1 == steps) break;
            __builtin_prefetch((const void *)wanted);
            to[s + u] = load_lanes(source.data, source.lane, n, single, adjacent);
            chains[u] = surveyed(chains[u], to[s + u]);
            source.data += source.step;
            wanted += (uintptr_t)source.step_ahead;
        }
    }
    for (size_t s = steps; s % STEP_CHAINS; s++) to[s] = (vec){0};
    return both_surveys(chains);
}

/* Copies `n` lanes from `first` on. */
static survey copy_strip(const efp_pair_sweep *request, efp_pair_source source, size_t first,
                         size_t n, vec *to) {
    ptrdiff_t size = source.single ? sizeof(float) : sizeof(double);
    size_t steps = request->steps;
    source.data += (ptrdiff_t)first * source.lane;
    if (source.lane != size) { /* the next strip's lanes are asked for, one after another */
        source.ahead = WIDTH * source.lane;
        if (source.step == size) source.step_ahead = WIDTH * size;
    } else if (source.ahead && !request->folds) { /* along the row, and then in the next panel */
        ptrdiff_t width = (ptrdiff_t)request->lanes * size;
        ptrdiff_t lead = LEAST(4 * CACHE_LINE, width);
        source.ahead = lead + ((ptrdiff_t)first * size + lead < width ? 0 : source.ahead - width);
    }
    if (n < WIDTH) return copy_lanes(source, steps, n, source.single, source.lane == size, to);
#define WITH(adjacent)                                                    \
    (source.single ? copy_lanes(source, steps, WIDTH, true, adjacent, to) \
                   : copy_lanes(source, steps, WIDTH, false, adjacent, to))
    return source.lane == size ? WITH(true) : WITH(false);
#undef WITH
}

EFP_INLINE ivec unmasked_lanes(efp_pair_source mask, size_t first, size_t step, size_t n) {
    const char *from = mask.data + (ptrdiff_t)first * mask.lane + (ptrdiff_t)step * mask.step;
    if (mask.lane == 1) {
        __builtin_prefetch((const void *)beyond(from, 2 * CACHE_LINE));
        return n == WIDTH ? set_bytes(from, WIDTH) : set_bytes(from, n);
    }
#define LANE(i, unused) ((i) < n ? from[(i) * mask.lane] : 0)
    return (ivec){EACH_LANE(LANE, 0)} != 0;
#undef LANE
}

/* Puts zeros for the pairs that are left out, and counts the rest. `given` has the first's values.
 */
EFP_INLINE vec drop_pairs(const efp_pair_sweep *request, bool has_mask, size_t first, size_t n,
                          const vec *given, variable *x, variable *y) {
    const efp_pair_source mask = request->mask;
    const ivec flip = (ivec){0} - (int64_t)request->mask_drops;
    const ivec keeps_nan = (ivec){0} - (int64_t)!request->skips_nan;
    const ivec lanes = lanes_below(n);
    vec *xs = x->values;
    vec *ys = y->values;
    survey of_x = {0};
    survey of_y = {0};
    vec count = {0};
    size_t s = 0;
    for (size_t steps = request->steps; s < steps; s++) {
        vec a = given[s];
        vec b = ys[s];
        ivec kept = is_number(a) & is_number(b) & lanes;
        if (has_mask)
            kept = (kept | (keeps_nan & lanes)) & (unmasked_lanes(mask, first, s, n) ^ flip);
        of_x = surveyed(of_x, xs[s] = zero_unless(kept, a));
        of_y = surveyed(of_y, ys[s] = zero_unless(kept, b));
        count += zero_unless(kept, splat(1));
    }
    for (; s % STEP_CHAINS; s++) xs[s] = (vec){0};
    x->all = of_x;
    y->all = of_y;
    return count;
}

/* Clears the lanes that hold poison, or values whose grids would leave the range of doubles. */
static void clear_unusual_lanes(variable *v, size_t steps) {
    vec largest = v->all.largest;
    ivec usual = (magnitude(v->all.sum) < INFINITY) & (largest < 0x1p480) &
                 ((largest > 0x1p-400) | (largest == 0));
    v->poisoned = v->out_of_range = (ivec){0};
    if (!any(~usual)) return;
    for (size_t s = 0; s < steps; s++) {
        v->poisoned |= ~(magnitude(v->values[s]) < INFINITY);
        v->values[s] = zero_unless(usual, v->values[s]);
    }
    v->out_of_range = ~usual & ~v->poisoned;
    v->all = (survey){zero_unless(usual, v->all.sum), zero_unless(usual, largest)};
}

EFP_INLINE bool fits_one_part(const variable *v, size_t steps, vec top) {
    vec shift = grid_shift(top);
    if (any((v->all.largest + shift) - shift != v->all.largest)) return false; /* a quick no */
    ivec cut[2] = {{0}};
    EACH_STEP(s, u, steps) {
        vec value = v->values[s + u];
        cut[u % 2] |= (ivec)minus(value + shift, shift) ^ (ivec)value;
    }
    return !any((cut[0] | cut[1]) << 1 != 0); /* the sign of a zero may change */
}

/* For a mean far above the spread. If the sum is this close to count * largest, then every kept
 * value has its sign and exceeds 5/8 of the largest. So its difference from the pivot is exact, and
 * a multiple of 2**-54 top. */
EFP_INLINE bool take_pivot(variable *v, size_t steps, vec top, vec count) {
    vec largest = v->all.largest;
    if (any(count * largest - magnitude(v->all.sum) > 0.375 * largest)) return false;
    vec pivot = (vec)(((uvec)largest >> 29 << 29) | ((uvec)v->all.sum & SIGN_BIT));
    const vec *values = v->values;
    vec *rest = v->spare;
    survey chains[2] = {0};
    EACH_STEP(s, u, steps) {
        vec value = values[s + u];
        chains[u % 2] =
            surveyed(chains[u % 2], rest[s + u] = zero_unless(value != 0, minus(value, pivot)));
    }
    survey left = both_surveys(chains);
    if (any(top_of(left.largest) * PART_UNIT > top * 0x1p-54)) return false;
    v->pivot = pivot;
    v->part[0] = (strip_part){rest, top_of(left.largest), .sum = {left.sum}};
    return true;
}

/* What is wanted of values that are wider than one part. */
typedef enum { ESTIMATES, EXACT_SUM, EXACT_PRODUCTS } wide_method;

/* Cuts each value at the grid, which gives the sum in two doubles. Lower parts that may not fit
 * lose at most 2**-53 of their greatest sum in each addition. */
EFP_INLINE void cut_with(wide_method method, variable *v, size_t steps) {
    vec *values = v->values;
    vec *lowers = v->spare;
    vec top = v->part[0].top;
    vec lower_top = top * PART_UNIT;
    vec shift = grid_shift(top);
    vec lower_shift = grid_shift(lower_top);
    vec sums[2][2] = {{{0}}};
    ivec cut = {0};
    EACH_STEP(s, u, steps) {
        vec value = opaque(values[s + u]);
        vec upper = minus(value + shift, shift);
        vec lower = minus(value, upper);
        sums[0][u % 2] += upper;
        sums[1][u % 2] += lower;
        if (method != ESTIMATES) cut |= (ivec)minus(lower + lower_shift, lower_shift) ^ (ivec)lower;
        if (method == EXACT_PRODUCTS) values[s + u] = upper;
        if (method == EXACT_PRODUCTS) lowers[s + u] = lower;
    }
    ivec misfits = method == ESTIMATES ? top != 0 : cut << 1 != 0;
    ball sum = {sums[0][0] + sums[0][1], sums[1][0] + sums[1][1],
                zero_unless(misfits, lower_top * ((double)(steps * steps) * 0x1p-53))};
    v->parts = method == EXACT_PRODUCTS ? 2 : 1;
    v->part[0] = v->parts == 2 ? (strip_part){values, top, .sum = {sum.high}}
                               : (strip_part){values, top, top != 0, sum};
    v->part[1] = (strip_part){lowers, lower_top, misfits, {.high = sum.low, .bound = sum.bound}};
}

/* A pivot in the other variable multiplies this one's sum, and so would any bound on it. */
static void cut_wide_values(variable *v, size_t steps, bool estimates, bool meets_pivot) {
    if (!estimates) {
        cut_with(EXACT_PRODUCTS, v, steps);
    } else if (meets_pivot) {
        cut_with(EXACT_SUM, v, steps);
    } else {
        cut_with(ESTIMATES, v, steps);
    }
}

/* Returns false if the values must still be cut. */
static bool make_one_part(variable *v, size_t steps, vec count) {
    clear_unusual_lanes(v, steps);
    vec top = top_of(v->all.largest);
    v->has_pivot = false;
    v->parts = 1;
    v->part[0] = (strip_part){v->values, top, .sum = {v->all.sum}};
    if (fits_one_part(v, steps, top)) return true;
    v->has_pivot = take_pivot(v, steps, top, count);
    return v->has_pivot;
}

/* With T the product of the tops, a chain of 64 products stays in the binade of its start, so it
 * takes multiples of 2**-44 T exactly. What it leaves of a product is at most 2**-45 T. If both
 * parts fit, that is a multiple of 2**-90 T, and all of it adds exactly. Otherwise a step loses at
 * most 2**-91 T, and a merge 2**-90 T. */
static ball sum_products(const strip_part *a, const strip_part *b, size_t steps) {
    const vec *xs = a->values;
    const vec *ys = b->values;
    vec top = a->top * b->top;
    vec start = top * (1.5 * PAIR_STEPS);
    vec high[STEP_CHAINS] = {start, start, start, start};
    vec low[STEP_CHAINS] = {{0}};
    EACH_STEP(s, u, steps) {
        vec x = opaque(xs[s + u]);
        vec y = opaque(ys[s + u]);
        vec next = fused(x, y, high[u]);
        low[u] += fused(x, y, high[u] - next);
        high[u] = next;
    }
    return (ball){((high[0] - start) + (high[1] - start)) + ((high[2] - start) + (high[3] - start)),
                  (low[0] + low[1]) + (low[2] + low[3]),
                  zero_unless(a->misfits | b->misfits, top * ((double)(steps + 8) * 0x1p-91))};
}

/* Where a strip's sums go. */
typedef struct {
    efp_pair_sweep *request;
    size_t lane;
    ivec present; /* the lanes that have a pair */
} strip_target;

EFP_INLINE efp_balls slot_of(efp_pair_sweep *request, efp_quantity quantity, int slot) {
    efp_balls *balls = &request->slots[quantity][slot];
    if (!balls->high) *balls = request->find_slot(request->context, quantity, slot);
    return *balls;
}

static void add_to_slot(const strip_target *to, efp_quantity quantity, int slot, ball term) {
    efp_balls balls = slot_of(to->request, quantity, LEAST(slot, SLOTS - 1));
    ball sum = add_checked(load_ball(balls, to->lane), zero_unless(to->present, term.high));
    if (any(term.low != 0)) sum = add_checked(sum, zero_unless(to->present, term.low));
    sum.bound += zero_unless(to->present, term.bound);
    store_ball(balls, to->lane, sum);
}

/* A quantity's share of a strip, by slot. */
typedef struct {
    int count;
    struct {
        int slot;
        ball value;
    } terms[8];
} strip_sum;

/* Wide sums stay exact for longer with their halves in different slots. */
EFP_INLINE void note_term(strip_sum *sum, int slot, bool is_wide, ball value) {
    if (is_wide) {
        sum->terms[sum->count].slot = slot + 1;
        sum->terms[sum->count++].value = (ball){.high = value.low};
        value.low = (vec){0};
    }
    sum->terms[sum->count].slot = slot;
    sum->terms[sum->count++].value = value;
}

EFP_INLINE ball doubled_if(bool twice, ball value) {
    return twice ? (ball){2 * value.high, 2 * value.low, 2 * value.bound} : value;
}

static void note_pivot_terms(strip_sum *sum, const variable *a, const variable *b) {
    for (int j = 0; a->has_pivot && j < b->parts; j++) {
        ball factor = doubled_if(a == b, b->part[j].sum);
        ball upper = two_product(a->pivot, factor.high);
        upper.bound += factor.bound * magnitude(a->pivot);
        note_term(sum, b->has_pivot + j, true, upper);
        if (any(factor.low != 0)) note_term(sum, 1, true, two_product(a->pivot, factor.low));
    }
}

static void multiply_variables(const variable *a, const variable *b, size_t steps, vec count,
                               strip_sum *sum) {
    sum->count = 0;
    for (int i = 0; i < a->parts; i++) {
        for (int j = a == b ? i : 0; j < b->parts; j++) {
            ball products = sum_products(&a->part[i], &b->part[j], steps);
            note_term(sum, a->has_pivot + i + b->has_pivot + j, a->parts + b->parts > 2,
                      doubled_if(a == b && i != j, products));
        }
    }
    note_pivot_terms(sum, a, b);
    if (a != b) note_pivot_terms(sum, b, a);
    if (a->has_pivot && b->has_pivot)
        note_term(sum, 0, true, two_product(count * a->pivot, b->pivot));
}

static void add_strip_sum(const strip_target *to, efp_quantity quantity, const strip_sum *sum) {
    for (int i = 0; i < sum->count; i++)
        add_to_slot(to, quantity, sum->terms[i].slot, sum->terms[i].value);
}

static void add_variable(const strip_target *to, efp_quantity quantity, const variable *v,
                         vec count) {
    if (v->has_pivot) add_to_slot(to, quantity, 0, (ball){.high = count * v->pivot});
    for (int i = 0; i < v->parts; i++) add_to_slot(to, quantity, i, v->part[i].sum);
    if (any(v->out_of_range)) /* every result depends on this sum */
        add_to_slot(to, quantity, 0,
                    (ball){.bound = zero_unless(v->out_of_range, splat(INFINITY))});
}

EFP_INLINE void add_counts(double *counts, vec term) { store(counts, load(counts) + term); }

/* The first variable, if it is the same in every lane. */
typedef struct {
    vec *given;
    bool has_gaps;
    vec count;
    variable parts;
    strip_sum squares;
} series;

static void prepare_series(const efp_pair_sweep *request, series *shared) {
    variable *v = &shared->parts;
    size_t steps = request->steps;
    v->all = copy_strip(request, request->of[0].source, 0, WIDTH, shared->given);
    memcpy(v->values, shared->given, (steps + STEP_CHAINS - 1) * sizeof(vec));
    shared->count = splat((double)steps);
    shared->has_gaps = request->skips_nan && any(~is_number(v->all.sum));
    if (shared->has_gaps) shared->count = drop_pairs(request, false, 0, WIDTH, shared->given, v, v);
    if (!make_one_part(v, steps, shared->count))
        cut_wide_values(v, steps, request->estimates, true);
    if (request->of[0].needs_squares)
        multiply_variables(v, v, steps, shared->count, &shared->squares);
}

static void sweep_strip(efp_pair_sweep *request, const series *shared, size_t first,
                        variable own[2]) {
    size_t n = LEAST(request->lanes - first, WIDTH);
    size_t steps = request->steps;
    if (!shared) own[0].all = copy_strip(request, request->of[0].source, first, n, own[0].values);
    own[1].all = copy_strip(request, request->of[1].source, first, n, own[1].values);

    const vec *given = shared ? shared->given : own[0].values;
    vec count = zero_unless(lanes_below(n), splat((double)steps));
    if (request->mask.data) {
        count = drop_pairs(request, true, first, n, given, &own[0], &own[1]);
    } else if (request->skips_nan &&
               (any(~is_number(own[1].all.sum)) ||
                (shared ? shared->has_gaps : any(~is_number(own[0].all.sum))))) {
        count = drop_pairs(request, false, first, n, given, &own[0], &own[1]);
    }
    strip_target to = {request, request->folds ? first % LANE_PADDING : first, count != 0};
    if (!any(to.present)) return;

    bool shares = shared && !any(to.present & (count != shared->count));
    const variable *pair[2] = {shares ? &shared->parts : &own[0], &own[1]};
    bool is_wide[2] = {!shares && !make_one_part(&own[0], steps, count),
                       !make_one_part(&own[1], steps, count)};
    strip_sum sum;
    for (int i = 0; i < 2; i++) {
        if (is_wide[i]) cut_wide_values(&own[i], steps, request->estimates, pair[1 - i]->has_pivot);
        add_variable(&to, request->of[i].sum, pair[i], count);
        if (!request->of[i].needs_squares) continue;
        if (i >= shares) multiply_variables(pair[i], pair[i], steps, count, &sum);
        add_strip_sum(&to, request->of[i].squares, i >= shares ? &sum : &shared->squares);
    }
    multiply_variables(pair[0], pair[1], steps, count, &sum);
    add_strip_sum(&to, PRODUCTS, &sum);
    add_counts(slot_of(request, WEIGHT_REAL, 0).high + to.lane, count);

    ivec poisoned = to.present & (pair[0]->poisoned | pair[1]->poisoned);
    if (any(poisoned)) {
        if (!request->nans) request->nans = request->find_nans(request->context);
        add_counts(request->nans + to.lane, zero_unless(poisoned, splat(1)));
    }
}

static void sweep_pairs(efp_pair_sweep *request) {
    vec *room = request->scratch;
    size_t length = request->steps + STEP_CHAINS;
    variable own[2];
    series shared;
    for (size_t i = 0; i < 3; i++) {
        variable *v = i < 2 ? &own[i] : &shared.parts;
        v->values = room + 2 * i * length;
        v->spare = v->values + length;
    }
    shared.given = room + 6 * length;
    bool has_series = request->of[0].source.lane == 0;
    if (has_series) prepare_series(request, &shared);
    for (size_t first = 0; first < request->lanes; first += WIDTH)
        sweep_strip(request, has_series ? &shared : NULL, first, own);
}

#endif
