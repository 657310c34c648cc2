/* Compensated sums of two variables. Each lane's values lose a pivot and are scaled to below one,
 * both exactly. So every bound is known beforehand, and nothing that counts can underflow. */
#ifndef EFP_KERNELS_PAIRS_SUMS_H
#define EFP_KERNELS_PAIRS_SUMS_H

#include "../ball/arithmetic.h"
#include "buffers.h"

#define LARGEST_UNIT 0x1p1000
#define NARROW_RANGE 0x1p-8 /* beside the values, so that their mean would cancel many bits */

/* A sum starts from this, and PAIR_STEPS terms below one keep it between 2**8 and 2**9. So what it
 * takes of a term is exact, and summing the rests loses under STEP_LOSS a step
 * (lemma "scaled sums"). */
EFP_INLINE vec sum_start(void) { return splat(UPPER_BOUND(6.0 * PAIR_STEPS)); }
#define STEP_LOSS 0x1p-90
_Static_assert(PAIR_STEPS == 64, "the bounds");

/* One variable in a vector of lanes. */
typedef struct {
    vec pivot;     /* NaN until a value has been kept */
    vec unit;      /* a power of two above every |value - pivot| so far, or zero */
    vec shrinkage; /* of the earlier sums, if the unit has just grown; NaN where it cannot serve */
} variable;

/* What some steps add to a quantity. */
typedef struct {
    vec high, low;
} chunk_sum;

EFP_INLINE vec number_or_zero(vec value) { return zero_unless(is_number(value), value); }

EFP_INLINE vec scale_of(vec unit) { return inverse_above(pick(unit == 0, splat(1), unit)); }

/* The greatest rounded distance of a value from the pivot. */
EFP_INLINE vec reach_of(limits range, vec pivot) {
    return zero_unless(range.least <= range.greatest,
                       greater(range.greatest - pivot, pivot - range.least));
}

/* The difference from a pivot is exact while it is at most half of that (Sterbenz). The reach is
 * rounded, so it must be less (lemma "scaled values"). */
EFP_INLINE ivec may_round(vec pivot, vec reach) {
    return (pivot != 0) & (reach >= magnitude(pivot) * LOWER_BOUND(0.5));
}

/* Grows the unit to beyond the reach (lemma "scaled values"). */
EFP_INLINE variable reaching(variable before, vec pivot, vec reach, ivec fails) {
    vec unit = greater(splat(UNDERFLOW_BOUND(1 / LARGEST_UNIT)), 2 * binade_of(reach));
    unit = lesser(splat(OVERFLOW_BOUND(LARGEST_UNIT)), unit);
    unit = greater(before.unit, zero_unless(reach != 0, unit));
    fails |= reach >= OVERFLOW_BOUND(LARGEST_UNIT);
    return (variable){pivot, unit, (vec)((ivec)product_of(before.unit, scale_of(unit)) | fails)};
}

/* A lane keeps the pivot that was `offered` with its first values. */
EFP_INLINE vec pivot_of(variable before, limits range, vec offered) {
    return pick(is_number(before.pivot), before.pivot,
                pick(range.least <= range.greatest, offered, splat(NAN)));
}

EFP_INLINE variable fitted(variable before, limits range, bool may_pivot) {
    ivec is_narrow =
        range.greatest - range.least < magnitude(range.least) * NOT_A_BOUND(NARROW_RANGE);
    vec pivot = pivot_of(before, range, may_pivot ? zero_unless(is_narrow, range.least) : splat(0));
    vec reach = reach_of(range, pivot);
    return reaching(before, pivot, reach, may_round(pivot, reach));
}

EFP_INLINE variable kept_variable(const efp_pair_estimates *sums, int which, size_t lane) {
    if (!sums->is_started) return (variable){.pivot = splat(NAN)};
    return (variable){.pivot = load(sums->pivots[which] + lane),
                      .unit = load(sums->units[which] + lane)};
}

/* The lanes of one output share their range. */
EFP_INLINE limits range_of_output(const efp_pair_estimates *sums, limits range) {
    if (!sums->folds) return range;
    return (limits){splat(-largest_lane(-range.least)), splat(largest_lane(range.greatest))};
}

EFP_INLINE variable fit_variable(efp_pair_estimates *sums, int which, size_t lane, limits range) {
    const variable now = fitted(kept_variable(sums, which, lane), range_of_output(sums, range),
                                which != PAIR_WEIGHTS && sums->shifts[which] == 0 &&
                                    !(sums->lost_pivots >> which & 1));
    if (sums->is_started && any(~is_number(now.shrinkage) & (now.pivot != 0)))
        sums->lost_pivots |= 1U << which;
    return now;
}

EFP_INLINE void keep_variable(efp_pair_estimates *sums, int which, size_t lane, variable now) {
    store(sums->pivots[which] + lane, now.pivot);
    store(sums->units[which] + lane, now.unit);
}

EFP_INLINE chunk_sum plus_term(chunk_sum sum, vec term) {
    vec next = sum.high + term;
    return (chunk_sum){next, sum.low + (term + (sum.high - next))};
}

EFP_INLINE chunk_sum plus_pair(chunk_sum sum, ball a, vec b, bool has_low) {
    vec next = fused(a.high, b, sum.high);
    vec low = sum.low + fused(a.high, b, sum.high - next);
    return (chunk_sum){next, has_low ? fused(a.low, b, low) : low};
}

/* The sums of w u, w u u and w u v. */
typedef struct {
    chunk_sum sum, squares, products;
} variable_sums;

EFP_INLINE variable_sums no_sums(void) {
    const chunk_sum start = {.high = sum_start()};
    return (variable_sums){start, start, start};
}

/* u = value * scale + shift, which is exact. */
typedef struct {
    vec scale, shift;
} change;

EFP_INLINE change change_of(variable of) {
    const vec scale = scale_of(of.unit);
    return (change){scale, -product_of(number_or_zero(of.pivot), scale)};
}

/* `other` is v, and `weight` is w. Either may be NULL. */
EFP_INLINE void add_step(variable_sums *to, vec u, bool squares, const vec *other,
                         const vec *weight) {
    ball term = {.high = weight ? product_of(*weight, u) : u};
    if (weight) term.low = fused(*weight, u, -term.high);
    to->sum = plus_term(to->sum, term.high);
    if (weight) to->sum.low += term.low;
    if (squares) to->squares = plus_pair(to->squares, term, u, weight);
    if (other) to->products = plus_pair(to->products, term, *other, weight);
}

/* Sums one variable alone, and writes each u to `scaled`. */
EFP_INLINE variable_sums sum_variable(variable of, const vec *values, size_t steps, bool squares,
                                      vec *scaled) {
    const change by = change_of(of);
    variable_sums to = no_sums();
    for (size_t s = 0; s < steps; s++)
        add_step(&to, scaled[s] = fused(values[s], by.scale, by.shift), squares, NULL, NULL);
    return to;
}

/* What a loop is compiled for. Unless it `sums_x`, the series has been summed and scaled. */
typedef struct {
    bool sums_x, has_gaps, is_weighted, squares[2];
} variant;

enum { SCALED_SERIES = 1 }; /* among the scratch buffers; masks use the first */

EFP_INLINE void sum_steps(const lane_buffers *own, size_t steps, change x, change y, variant how,
                          variable_sums sums[2]) {
    variable_sums of_x = no_sums(), of_y = no_sums();
    _Pragma("GCC unroll 2") for (size_t s = 0; s < steps; s++) {
        const ivec kept = how.has_gaps ? own->kept[s] : ~(ivec){0};
        const vec *weight = how.is_weighted ? &own->values[PAIR_WEIGHTS][s] : NULL;
        const vec u = zero_unless(kept, fused(own->values[PAIR_Y][s], y.scale, y.shift));
        const vec v = how.sums_x
                          ? zero_unless(kept, fused(own->values[PAIR_X][s], x.scale, x.shift))
                          : own->scratch[SCALED_SERIES][s];
        if (how.sums_x) add_step(&of_x, v, how.squares[PAIR_X], NULL, weight);
        add_step(&of_y, u, how.squares[PAIR_Y], &v, weight);
    }
    if (how.sums_x) sums[PAIR_X] = of_x;
    sums[PAIR_Y] = of_y;
}

/* What the steps of one vector share. */
typedef struct {
    efp_pair_estimates *sums;
    size_t lane;
    vec loss; /* zero in the lanes that kept no step */
    variable weights;
} chunk;

/* Adds a sum of w a b, where `b` may be NULL, and `a` too. A factor that has only been zero leaves
 * it exact. Shrinking the earlier sum is exact, or underflows by far less than the loss of a step
 * (lemma "scaled sums"). */
EFP_INLINE void add_chunk_sum(const chunk *to, efp_quantity quantity, chunk_sum own,
                              const variable *a, const variable *b) {
    vec shrinkage = to->weights.shrinkage, least_unit = to->weights.unit;
    const variable *factors[] = {a, b};
    UNROLLED for (int i = 0; i < 2; i++) {
        if (!factors[i]) continue;
        shrinkage = product_of(shrinkage, factors[i]->shrinkage);
        least_unit = lesser(least_unit, factors[i]->unit);
    }
    ivec has_steps = to->loss != 0;
    PRECONDITION(
        !any(has_steps & is_number(shrinkage) & (magnitude(own.high - sum_start()) > PAIR_STEPS)));
    vec loss = to->sums->is_started ? to->loss + UNDERFLOW_BOUND(STEP_LOSS) : to->loss;
    ball sum = {zero_unless(has_steps, own.high - sum_start()), zero_unless(has_steps, own.low),
                zero_unless(least_unit != 0, loss)};
    if (to->sums->is_started) {
        ball before = load_ball(to->sums->of[quantity], to->lane);
        before = (ball){product_of(before.high, number_or_zero(shrinkage)),
                        product_of(before.low, number_or_zero(shrinkage)),
                        product_plus(before.bound, shrinkage, sum.bound)};
        sum = add_low(add_checked(before, sum.high), sum.low);
    }
    store_ball(to->sums->of[quantity], to->lane, unproved_where(~is_number(shrinkage), sum));
}

/* Scales the weights in their buffer, with zeros for the pairs that are left out. */
EFP_INLINE void add_weights(const efp_pair_steps *request, size_t lane, size_t n, const ivec *kept,
                            chunk *to) {
    vec *values = ((lane_buffers *)request->buffers)->values[PAIR_WEIGHTS];
    limits range = fill_buffer(request, PAIR_WEIGHTS, lane, n, RANGE);
    if (kept) range = copy_kept(values, kept, request->steps, RANGE, values);
    to->weights = fit_variable(to->sums, PAIR_WEIGHTS, to->lane, range);
    keep_variable(to->sums, PAIR_WEIGHTS, to->lane, to->weights);
    add_chunk_sum(to, WEIGHT_REAL,
                  sum_variable(to->weights, values, request->steps, false, values).sum, NULL, NULL);
}

typedef struct {
    variable x;
    variable_sums sums;
} covariate;

/* The other lanes must not add to the one output, or spoil its pivots. */
EFP_INLINE void keep_first_lanes(buffered_pairs *pairs, size_t n) {
    const ivec others = ~lanes_below(n);
    pairs->counts = zero_unless(~others, pairs->counts);
    UNROLLED for (int i = 0; i < 2; i++) pairs->of[i] =
        (limits){pick(others, splat(INFINITY), pairs->of[i].least),
                 pick(others, splat(-INFINITY), pairs->of[i].greatest)};
}

/* Adds the counts and the weights of n <= WIDTH lanes, which lose STEP_LOSS for each pair that they
 * keep (lemma "scaled sums"). */
EFP_INLINE chunk start_chunk(const efp_pair_steps *request, efp_pair_estimates *sums, size_t lane,
                             size_t n, buffered_pairs *pairs) {
    if (sums->folds && n < WIDTH) keep_first_lanes(pairs, n);
    const vec loss = product_of(pairs->counts, splat(UPPER_BOUND(STEP_LOSS)));
    chunk to = {sums, sums->folds ? 0 : lane, loss, {splat(0), splat(1), splat(1)}};
    add_counts(sums, to.lane, pairs->counts, request->steps);
    if (is_weighted(request)) add_weights(request, lane, n, pairs->kept, &to);
    return to;
}

/* Adds n <= WIDTH lanes. */
EFP_INLINE void add_vector(const efp_pair_steps *request, efp_pair_estimates *sums,
                           const covariate *series, size_t lane, size_t n) {
    lane_buffers *own = (lane_buffers *)request->buffers;
    const size_t steps = request->steps;
    buffered_pairs pairs = buffer_pairs(request, lane, n, no_limits(RANGE), RANGE);
    const chunk to = start_chunk(request, sums, lane, n, &pairs);
    const variable y = fit_variable(sums, PAIR_Y, to.lane, pairs.of[PAIR_Y]);
    const variable x =
        request->has_series ? series->x : fit_variable(sums, PAIR_X, to.lane, pairs.of[PAIR_X]);

    /* A lane that keeps nothing is cleared once it is summed. */
    const bool has_gaps = !are_whole(pairs.counts, steps);
    variable_sums found[2];
    found[PAIR_X] = series->sums;
#define SUM(sums_x, has_gaps, is_weighted, ...)       \
    sum_steps(own, steps, change_of(x), change_of(y), \
              (variant){sums_x, has_gaps, is_weighted, {__VA_ARGS__}}, found)
#define SUM_AS_NEEDED(sums_x, has_gaps)                                                          \
    (needs(request, SQUARES)                         ? SUM(sums_x, has_gaps, false, true, true)  \
     : (sums_x) && needs(request, COVARIATE_SQUARES) ? SUM(sums_x, has_gaps, false, false, true) \
                                                     : SUM(sums_x, has_gaps, false, false, false))
    if (is_weighted(request)) {
        SUM(true, has_gaps, true, true, true);
    } else if (has_gaps) {
        SUM_AS_NEEDED(true, true);
    } else {
        request->has_series ? SUM_AS_NEEDED(false, false) : SUM_AS_NEEDED(true, false);
    }
#undef SUM_AS_NEEDED
#undef SUM

    if (lane == 0 || !shares_series(request)) {
        keep_variable(sums, PAIR_X, to.lane, x);
        add_chunk_sum(&to, COVARIATE_SUM, found[PAIR_X].sum, &x, NULL);
        if (needs(request, COVARIATE_SQUARES))
            add_chunk_sum(&to, COVARIATE_SQUARES, found[PAIR_X].squares, &x, &x);
    }
    keep_variable(sums, PAIR_Y, to.lane, y);
    add_chunk_sum(&to, SUM_REAL, found[PAIR_Y].sum, &y, NULL);
    add_chunk_sum(&to, PRODUCTS, found[PAIR_Y].products, &x, &y);
    if (needs(request, SQUARES)) add_chunk_sum(&to, SQUARES, found[PAIR_Y].squares, &y, &y);
}

/* It gives up once a pivot that all lanes share is lost. */
static bool add_compensated(const efp_pair_steps *request, efp_pair_estimates *sums) {
    lane_buffers *own = (lane_buffers *)request->buffers;
    const unsigned shared = sums->folds ? ~0U : (unsigned)request->has_series << PAIR_X;
    const unsigned in_use = shared & ~sums->lost_pivots;
    covariate series = {0};
    if (request->has_series) {
        const vec *values = own->values[PAIR_X];
        limits range = fill_buffer(request, PAIR_X, 0, WIDTH, NOTHING);
        for (size_t s = 0; s < request->steps; s++) range = widened(range, values[s], RANGE);
        series.x = fit_variable(sums, PAIR_X, 0, range);
        series.sums =
            sum_variable(series.x, values, request->steps, true, own->scratch[SCALED_SERIES]);
    }
    for (size_t lane = 0; lane < request->lanes; lane += WIDTH) {
        add_vector(request, sums, &series, lane, LEAST(request->lanes - lane, WIDTH));
        sums->is_started |= sums->folds;
    }
    return !(sums->lost_pivots & in_use);
}

#endif
