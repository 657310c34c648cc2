/* All the sums of two variables from one reading of them: each strip of a block is copied into the
 * first-level cache, and multiplied there. */
#ifndef EFP_KERNELS_PAIRS_SWEEP_H
#define EFP_KERNELS_PAIRS_SWEEP_H

#include "../simd/load.h"
#include "parts.h"

EFP_INLINE vec load_lanes(const char *from, ptrdiff_t stride, size_t n, bool single,
                          bool adjacent) {
    if (adjacent) return opaque(load_reals(from, single, n));
    if (stride == 0 && n == WIDTH) return splat(read_real(from, single, false));
#define LANE(i, unused) ((i) < n ? read_real(from + (i) * stride, single, false) : 0)
    return (vec){EACH_LANE(LANE, 0)};
#undef LANE
}

/* WIDTH steps from `first` on, where each lane has its steps side by side. */
EFP_INLINE void load_square(efp_pair_source source, size_t first, bool single, vec square[WIDTH]) {
    const char *from = source.data + (ptrdiff_t)first * source.step;
    UNROLLED for (int lane = 0; lane < WIDTH; lane++, from += source.lane) {
        __builtin_prefetch((const void *)beyond(from, source.ahead));
        square[lane] = load_lanes(from, 0, WIDTH, single, true);
    }
    transpose(square);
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
    } else if (source.ahead && !request->folds) { /* along the row, and then in the next block */
        ptrdiff_t width = (ptrdiff_t)request->lanes * size;
        ptrdiff_t lead = LEAST((ptrdiff_t)4 * CACHE_LINE, width);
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
        __builtin_prefetch((const void *)beyond(from, (ptrdiff_t)2 * CACHE_LINE));
        return n == WIDTH ? set_bytes(from, WIDTH) : set_bytes(from, n);
    }
#define LANE(i, unused) ((i) < n ? from[(i) * mask.lane] : 0)
    return (ivec){EACH_LANE(LANE, 0)} != 0;
#undef LANE
}

/* Puts zeros for the pairs that are left out, and counts the rest. `given` has x's values, and y's
 * spare strip gets the bits of what is kept.
 */
EFP_INLINE vec drop_pairs(const efp_pair_sweep *request, bool has_mask, size_t first, size_t n,
                          const vec *given, variable *x, variable *y) {
    const efp_pair_source mask = request->mask;
    const ivec flip = (ivec){0} - (int64_t)request->mask_drops;
    const ivec keeps_nan = (ivec){0} - (int64_t)!request->skips_nan;
    const ivec lanes = lanes_below(n);
    vec *xs = x->values;
    vec *ys = y->values;
    vec *marks = y->spare;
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
        marks[s] = (vec)kept;
        count += ones_where(kept);
    }
    for (; s % STEP_CHAINS; s++) xs[s] = (vec){0};
    x->all = of_x;
    y->all = of_y;
    return count;
}

/* A strip's share of one quantity. */
typedef struct {
    unsigned used; /* a bit for each slot */
    ball slots[SLOTS];
} strip_sum;

EFP_INLINE ball add_balls(ball sum, ball term) {
    sum = add_checked(sum, term.high);
    if (any(term.low != 0)) sum = add_checked(sum, term.low);
    sum.bound += term.bound;
    return sum;
}

EFP_INLINE void note_term(strip_sum *sum, int level, ball term) {
    int slot = LEAST(level, SLOTS - 1);
    if (sum->used >> slot & 1) term = add_balls(sum->slots[slot], term);
    sum->slots[slot] = term;
    sum->used |= 1U << slot;
}

/* Wide sums stay exact for longer with their halves in different slots. */
static void note_halves(strip_sum *sum, int level, vec high, vec low, vec bound) {
    note_term(sum, level, (ball){.high = high, .bound = bound});
    note_term(sum, level + 1, (ball){.high = low});
}

static void note_product(strip_sum *sum, int level, vec a, vec b, vec bound) {
    ball product = two_product(a, b);
    note_halves(sum, level, product.high, product.low, product.bound + bound);
}

static void note_pivot_terms(strip_sum *sum, int level, vec pivot, const variable *other) {
    for (int j = 0; j < other->parts; j++) {
        const ball *factor = &other->part[j].sum;
        note_product(sum, level + other->has_pivot + j, pivot, factor->high,
                     factor->bound * magnitude(pivot));
        if (any(factor->low != 0)) note_product(sum, level + 1, pivot, factor->low, (vec){0});
    }
}

static void note_products(strip_sum *sum, int level, const variable *a, const variable *b,
                          size_t steps, vec count) {
    for (int i = 0; i < a->parts; i++) {
        for (int j = a == b ? i : 0; j < b->parts; j++) {
            ball term = sum_products(&a->part[i], &b->part[j], steps);
            if (a == b && i != j) term = (ball){2 * term.high, 2 * term.low, 2 * term.bound};
            int own = level + a->has_pivot + i + b->has_pivot + j;
            if (a->parts + b->parts > 2) {
                note_halves(sum, own, term.high, term.low, term.bound);
            } else {
                note_term(sum, own, term);
            }
        }
    }
    if (a->has_pivot) note_pivot_terms(sum, level, a == b ? 2 * a->pivot : a->pivot, b);
    if (b->has_pivot && a != b) note_pivot_terms(sum, level, b->pivot, a);
    if (a->has_pivot && b->has_pivot)
        note_product(sum, level, count * a->pivot, b->pivot, (vec){0});
}

/* Every result depends on each plain sum, so that is where a lane out of range is marked. */
EFP_INLINE void note_sum(strip_sum *sum, int level, const variable *v, vec count) {
    if (v->has_pivot) note_term(sum, level, (ball){.high = count * v->pivot});
    for (int i = 0; i < v->parts; i++) note_term(sum, level + i, v->part[i].sum);
    sum->slots[level].bound += zero_unless(v->out_of_range, splat(INFINITY));
}

/* One of the two variables in a strip. The weighted values are the sum of its `factors`, which
 * without weights are just the plain ones. */
typedef struct {
    variable plain, products[2];
    variable *factors;
    int factor_count;
    strip_sum sum, squares;
} side;

/* What depends only on the first variable and the weights. */
typedef struct {
    side x;
    variable weights;
    strip_sum weight;
    vec count;
} first_side;

static void weigh_side(side *v, const vec *weights, size_t steps, vec count) {
    variable *products = v->factors = v->products;
    const vec *values = v->plain.values;
    vec *highs = products[0].values;
    vec *lows = products[1].values;
    survey chains[2][2] = {0};
    ivec underflows = {0};
    EACH_STEP(s, u, steps) {
        ball product = two_product(values[s + u], weights[s + u]);
        chains[0][u % 2] = surveyed(chains[0][u % 2], highs[s + u] = product.high);
        chains[1][u % 2] = surveyed(chains[1][u % 2], lows[s + u] = product.low);
        underflows |= (ivec)product.bound;
    }
    for (int i = 0; i < 2; i++) products[i].all = both_surveys(chains[i]);
    v->factor_count = 1 + any(products[1].all.largest != 0);
    for (int i = 0; i < v->factor_count; i++) make_one_part(&products[i], steps, count);
    products[0].out_of_range |= v->plain.out_of_range | (underflows != 0);
}

/* `weights` may be NULL. */
EFP_INLINE void prepare_side(side *v, const vec *weights, size_t steps, vec count) {
    make_one_part(&v->plain, steps, count);
    v->factors = &v->plain;
    v->factor_count = 1;
    if (weights) weigh_side(v, weights, steps, count);
}

EFP_INLINE void sum_side(side *v, bool needs_squares, size_t steps, vec count, wide_method method) {
    v->sum.used = v->squares.used = 0;
    cut_if_wide(&v->plain, steps, method);
    for (int i = 0; i < v->factor_count; i++) {
        cut_if_wide(&v->factors[i], steps, method);
        note_sum(&v->sum, i, &v->factors[i], count);
        if (needs_squares) note_products(&v->squares, i, &v->factors[i], &v->plain, steps, count);
    }
}

/* Copies the weights, with zeros where `kept` is clear if it is given. Returns NULL for none. */
static const vec *prepare_weights(const efp_pair_sweep *request, first_side *own, size_t first,
                                  size_t n, const vec *kept) {
    variable *weights = &own->weights;
    if (!request->weights.data) return NULL;
    weights->all = copy_strip(request, request->weights, first, n, weights->values);
    if (kept) {
        survey all = {0};
        vec *values = weights->values;
        for (size_t s = 0, steps = request->steps; s < steps; s++)
            all = surveyed(all, values[s] = zero_unless((ivec)kept[s], values[s]));
        weights->all = all;
    }
    make_one_part(weights, request->steps, own->count);
    return weights->values;
}

static void sum_first_side(const efp_pair_sweep *request, first_side *own, wide_method method) {
    sum_side(&own->x, request->of[0].needs_squares, request->steps, own->count, method);
    own->weight.used = 0;
    if (!request->weights.data) return;
    cut_if_wide(&own->weights, request->steps, method);
    note_sum(&own->weight, 0, &own->weights, own->count);
    own->x.plain.poisoned |= own->weights.poisoned;
}

/* A pivot multiplies the sum of the other factor, and so would any bound on that sum. */
EFP_INLINE wide_method method_for(const efp_pair_sweep *request, bool meets_pivot) {
    if (!request->estimates || !ESTIMATES_ARE_CLOSE) return EXACT_PRODUCTS;
    return meets_pivot ? EXACT_SUM : ESTIMATES;
}

/* A first variable and weights that are the same in every lane. */
typedef struct {
    first_side whole;
    vec *given, *given_weights; /* as they were before any cut */
    bool has_gaps;
} series;

static void prepare_series(const efp_pair_sweep *request, series *shared) {
    first_side *whole = &shared->whole;
    variable *x = &whole->x.plain;
    size_t steps = request->steps;
    size_t bytes = (steps + STEP_CHAINS - 1) * sizeof(vec);
    x->all = copy_strip(request, request->of[0].source, 0, WIDTH, shared->given);
    memcpy(x->values, shared->given, bytes);
    whole->count = splat((double)steps);
    shared->has_gaps = request->skips_nan && any(~is_number(x->all.sum));
    if (shared->has_gaps) whole->count = drop_pairs(request, false, 0, WIDTH, shared->given, x, x);
    const vec *weights =
        prepare_weights(request, whole, 0, WIDTH, shared->has_gaps ? x->spare : NULL);
    if (weights) memcpy(shared->given_weights, weights, bytes);
    prepare_side(&whole->x, weights, steps, whole->count);
    sum_first_side(request, whole, method_for(request, true));
}

EFP_INLINE efp_balls slot_of(efp_pair_sweep *request, efp_quantity quantity, int slot) {
    efp_balls *balls = &request->slots[quantity][slot];
    if (!balls->high) *balls = request->find_slot(request->context, quantity, slot);
    return *balls;
}

/* Adds the lanes that are `present`. */
static void add_strip_sum(efp_pair_sweep *request, efp_quantity quantity, const strip_sum *sum,
                          size_t lane, ivec present) {
    for (unsigned left = sum->used; left; left &= left - 1) {
        const ball *own = &sum->slots[__builtin_ctz(left)];
        efp_balls balls = slot_of(request, quantity, __builtin_ctz(left));
        ball term = {zero_unless(present, own->high), zero_unless(present, own->low),
                     zero_unless(present, own->bound)};
        ball total = load_ball(balls, lane);
        bool is_first = !any((total.high != 0) | (total.low != 0) | (total.bound != 0));
        store_ball(balls, lane, is_first ? renormalize(term) : add_balls(total, term));
    }
}

EFP_INLINE void add_counts(double *counts, vec term) { store(counts, load(counts) + term); }

static void sweep_strip(efp_pair_sweep *request, const series *shared, size_t first,
                        first_side *own, side *y) {
    size_t n = LEAST(request->lanes - first, WIDTH);
    size_t steps = request->steps;
    variable *plain = &own->x.plain;
    if (!shared) plain->all = copy_strip(request, request->of[0].source, first, n, plain->values);
    y->plain.all = copy_strip(request, request->of[1].source, first, n, y->plain.values);

    const vec *given = shared ? shared->given : plain->values;
    bool has_gaps =
        request->skips_nan && (any(~is_number(y->plain.all.sum)) ||
                               (shared ? shared->has_gaps : any(~is_number(plain->all.sum))));
    vec count = zero_unless(lanes_below(n), splat((double)steps));
    if (request->mask.data) {
        count = drop_pairs(request, true, first, n, given, plain, &y->plain);
    } else if (has_gaps) {
        count = drop_pairs(request, false, first, n, given, plain, &y->plain);
    }
    ivec present = count != 0;
    if (!any(present)) return;

    bool shares = shared && !any(present & (count != shared->whole.count));
    const first_side *x = shares ? &shared->whole : own;
    const vec *weights = shares && request->weights.data ? shared->given_weights : NULL;
    if (!shares) {
        own->count = count;
        weights = prepare_weights(request, own, first, n,
                                  request->mask.data || has_gaps ? y->plain.spare : NULL);
        prepare_side(&own->x, weights, steps, count);
    }
    prepare_side(y, weights, steps, count);
    wide_method method = method_for(request, x->x.plain.has_pivot || y->plain.has_pivot);
    if (!shares) sum_first_side(request, own, method);
    sum_side(y, request->of[1].needs_squares, steps, count, method);
    strip_sum products;
    products.used = 0;
    for (int i = 0; i < x->x.factor_count; i++)
        note_products(&products, i, &x->x.factors[i], &y->plain, steps, count);

    size_t lane = request->folds ? first % LANE_PADDING : first;
    for (int i = 0; i < 2; i++) {
        const side *v = i == 0 ? &x->x : y;
        add_strip_sum(request, request->of[i].sum, &v->sum, lane, present);
        add_strip_sum(request, request->of[i].squares, &v->squares, lane, present);
    }
    add_strip_sum(request, PRODUCTS, &products, lane, present);
    if (weights) add_strip_sum(request, WEIGHT_REAL, &x->weight, lane, present);
    if (!weights || request->needs_count)
        add_counts(slot_of(request, weights ? COUNT : WEIGHT_REAL, 0).high + lane, count);
    ivec poisoned = present & (x->x.plain.poisoned | y->plain.poisoned);
    if (any(poisoned)) {
        if (!request->nans) request->nans = request->find_nans(request->context);
        add_counts(request->nans + lane, ones_where(poisoned));
    }
}

static void sweep_pairs(efp_pair_sweep *request) {
    first_side own;
    side y;
    series shared;
    first_side *whole = &shared.whole;
    variable *variables[] = {
        &y.plain,           &own.x.plain,          &whole->x.plain,      &own.weights,
        &whole->weights,    &y.products[0],        &y.products[1],       &own.x.products[0],
        &own.x.products[1], &whole->x.products[0], &whole->x.products[1]};
    _Static_assert(2 + 2 * (sizeof variables / sizeof(variable *)) == PAIR_STRIPS,
                   "the scratch's size");
    size_t length = request->steps + STEP_CHAINS;
    vec *room = shared.given = request->scratch;
    shared.given_weights = room += length;
    for (size_t i = 0; i < PAIR_STRIPS / 2 - 1; i++) {
        variables[i]->values = room += length;
        variables[i]->spare = room += length;
    }
    bool has_series = request->of[0].source.lane == 0 && request->weights.lane == 0;
    if (has_series) prepare_series(request, &shared);
    for (size_t first = 0; first < request->lanes; first += WIDTH)
        sweep_strip(request, has_series ? &shared : NULL, first, &own, &y);
}

#endif
