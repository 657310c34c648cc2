/* The estimates of means, variances and roots. */
#ifndef EFP_KERNELS_BALL_FINISH_MOMENTS_H
#define EFP_KERNELS_BALL_FINISH_MOMENTS_H

#include "batch.h"

/* Three doubles, so that a variance survives cancellation, and is exactly zero for constant data.
 */
typedef struct {
    vec top;
    ball rest;
} long_ball;

/* Adds sign * a * b, which must have no bounds of their own. */
static long_ball add_parts_product(long_ball sum, const efp_summary *a, const efp_summary *b,
                                   double sign, size_t lane) {
    for (int j = 0; j < a->count[VALUE]; j++) {
        for (int k = 0; k < b->count[VALUE]; k++) {
            ball product = two_product(sign * scaled(a->parts[VALUE][j], lane),
                                       scaled(b->parts[VALUE][k], lane));
            sum.rest.bound += product.bound;
            if (!any(product.high != 0)) continue;
            ball first = two_sum(sum.top, product.high);
            ball second = two_sum(first.high, product.low);
            sum =
                (long_ball){second.high, add_checked(add_checked(sum.rest, first.low), second.low)};
        }
    }
    return sum;
}

static ball careful_spread(const efp_summary summaries[QUANTITIES], size_t lane) {
    long_ball sum =
        add_parts_product((long_ball){0}, &summaries[WEIGHT_REAL], &summaries[SQUARES], 1, lane);
    for (int q = SUM_REAL; q <= SUM_IMAG; q++)
        sum = add_parts_product(sum, &summaries[q], &summaries[q], -1, lane);
    return renormalize(
        add_checked(renormalize((ball){sum.top, sum.rest.high, sum.rest.bound}), sum.rest.low));
}

/* W Q - |S|**2, renormalized. */
static ball_arrays spread(const efp_summary summaries[QUANTITIES], ball_arrays weight, batch lanes,
                          workspace *room) {
    workspace other;
    ball_arrays squares = collapse_renormalized(&summaries[SQUARES], lanes, room);
    EACH_VECTOR(i, lanes) put(room, i, multiply_balls(ball_at(weight, i), ball_at(squares, i)));
    for (int q = SUM_REAL; q <= SUM_IMAG; q++) {
        if (summaries[q].count[VALUE] + summaries[q].count[BOUND] == 0) continue;
        ball_arrays sum = collapse_renormalized(&summaries[q], lanes, &other);
        EACH_VECTOR(i, lanes) {
            ball part = ball_at(sum, i);
            put(room, i, subtract_balls(ball_at(arrays_of(room), i), multiply_balls(part, part)));
        }
    }
    double *inexact = memset(other.bound, 0, padded(lanes.n) * sizeof(double));
    for (int q = SUM_REAL; q <= WEIGHT_REAL; q++) mark_lanes(&summaries[q], BOUND, lanes, inexact);
    EACH_VECTOR(i, lanes) {
        ball value = renormalize(ball_at(arrays_of(room), i));
        ivec cancels = (value.bound > magnitude(value.high) * 0x1p-70) & (load(inexact + i) == 0);
        if (any(cancels)) {
            ball careful = careful_spread(summaries, lanes.first + i);
            value = (ball){pick(cancels, careful.high, value.high),
                           pick(cancels, careful.low, value.low),
                           pick(cancels, careful.bound, value.bound)};
        }
        put(room, i, value);
    }
    return arrays_of(room);
}

/* W (W - ddof), renormalized, for the lanes where both factors are positive. Where only the first
 * is, NumPy divides the spread by zero. */
static ball_arrays variance_divisor(const efp_formula *formula, ball_arrays weight,
                                    ball_arrays spreads, batch lanes, workspace *room,
                                    specials *special) {
    double ddof = formula->ddof;
    EACH_VECTOR(i, lanes) {
        ball all = ball_at(weight, i);
        ball freedom = ddof == 0 ? all : renormalize(add_checked(all, splat(-ddof)));
        ball product = multiply_balls(all, freedom);
        if (any(product.low != 0)) product = renormalize(product);
        ivec invalid = ~((all.high > 0) & (freedom.high > 0));
        put(room, i, invalidate_where(invalid, product));
        if (!any(invalid)) continue;
        ball above = ball_at(spreads, i);
        ivec is_nan = formula->skips_nan ? invalid : is_not_positive(above);
        add_special(special_lanes(special, lanes), i,
                    is_positive(all) & is_not_positive(freedom) & (is_nan | is_positive(above)),
                    pick(is_nan, splat(NAN), splat(INFINITY)));
    }
    return arrays_of(room);
}

/* The usual variance in one step, with a bound that is known beforehand. It proves no tie, and no
 * zero but that of zeros or a single value. With M = |W Q| + S**2, the roundings cost less than
 * 2**-48 M over the divisor in single doubles, and 2**-96 M in pairs. That needs an exact weight, a
 * freedom above W / 16, and sizes at which nothing that counts can underflow. */
EFP_INLINE ball quick_variance(ball w, ball s, ball q, double ddof, bool is_count, bool in_pairs) {
    s = renormalize(s);
    q = renormalize(q);
    ball freedom = two_sum(w.high, splat(-ddof));
    vec divisor = product_of(w.high, freedom.high);
    vec inverse = 1 / divisor;
    vec plus = product_of(w.high, q.high);
    vec less = product_of(s.high, s.high);
    ball above = two_sum(plus, -less);
    ball result = {.high = product_of(above.high, inverse)};
    if (in_pairs) {
        vec plus_low =
            product_plus(w.low, q.high, product_plus(w.high, q.low, fused(w.high, q.high, -plus)));
        vec less_low = product_plus(s.high + s.high, s.low, fused(s.high, s.high, -less));
        vec divisor_low = product_plus(
            w.low, freedom.high,
            product_plus(w.high, freedom.low + w.low, fused(w.high, freedom.high, -divisor)));
        vec rest = fused(-result.high, divisor, above.high) + (above.low + (plus_low - less_low));
        result.low = product_plus(-result.high, divisor_low, rest) * inverse;
    }
    vec size = magnitude(s.high) + s.bound;
    vec slack = product_plus(w.high, q.bound, (size + size) * s.bound);
    result.bound =
        product_plus(magnitude(plus) + less, splat(in_pairs ? 0x1p-96 : 0x1p-48), slack) * inverse;
    ivec valid = (w.bound == 0) & (w.high > 0x1p-200) & (16 * freedom.high > w.high) &
                 (divisor < 0x1p400) &
                 ((magnitude(plus) > 0x1p-500) | (magnitude(q.high) + q.bound + size == 0));
    result = invalidate_where(~valid, result);
    if (!is_count) return result;
    ivec has_spread = ~((w.high == 1) & (w.bound == 0) & (size < INFINITY));
    return (ball){zero_unless(has_spread, result.high), zero_unless(has_spread, result.low),
                  zero_unless(has_spread, result.bound)};
}

static void quick_variances(const efp_formula *formula, const efp_summary summaries[QUANTITIES],
                            ball_arrays weight, batch lanes, workspace *room, workspace *other,
                            specials *special) {
    ball_arrays sum = collapse(&summaries[SUM_REAL], lanes, room);
    ball_arrays squares = collapse(&summaries[SQUARES], lanes, other);
    double ddof = formula->ddof;
    bool is_count = formula->weight_is_count && ddof < 1;
#define EACH_VARIANCE(in_pairs)                                                                  \
    EACH_VECTOR(i, lanes)                                                                        \
    put(room, i,                                                                                 \
        quick_variance(ball_at(weight, i), ball_at(sum, i), ball_at(squares, i), ddof, is_count, \
                       in_pairs))
    if (formula->type == EFP_FLOAT64) {
        EACH_VARIANCE(true);
    } else {
        EACH_VARIANCE(false);
    }
#undef EACH_VARIANCE
    if (!formula->skips_nan || ddof <= 0) return;
    EACH_VECTOR(i, lanes) {
        ball all = ball_at(weight, i);
        ivec too_few = (all.high <= ddof) & (all.high > 0) & (all.low == 0) & (all.bound == 0);
        if (any(too_few)) add_special(special_lanes(special, lanes), i, too_few, splat(NAN));
    }
}

static ball_arrays take_roots(ball_arrays squares, batch lanes, workspace *room) {
    EACH_VECTOR(i, lanes) put(room, i, root(renormalize(ball_at(squares, i))));
    return arrays_of(room);
}

/* A mean's infinity takes the sign of its weight, and a weight of zero gives NaN, or for some an
 * error. What that leaves in doubt goes to the exact rounding, as does an infinite weight. */
static void weigh_specials(const efp_formula *formula, const efp_summary *summary,
                           ball_arrays weight, batch lanes, workspace *results, specials *special) {
    specials own;
    own.any = false;
    add_poison(summary, 1, lanes, &own);
    ivec doubts = {0};
    EACH_VECTOR(i, lanes) doubts |= ~is_positive(ball_at(weight, i));
    if (!own.any && !any(doubts)) return;
    const double *poison = special_lanes(&own, lanes);
    double *to = special_lanes(special, lanes);
    ivec fails = (ivec){0} - (int64_t)formula->zero_weight_fails;
    EACH_VECTOR(i, lanes) {
        ball all = ball_at(weight, i);
        vec value = load(to + i);
        ivec is_finite = load(poison + i) == 0;
        ivec has_sign = is_finite & (magnitude(all.high) > 2 * all.bound);
        ivec is_zero = is_finite & (all.high == 0) & (all.bound == 0);
        ivec is_nan = ~is_number(load(poison + i)) | (~fails & (is_zero | ~is_number(value)));
        value = zero_unless(has_sign & (value != 0), pick(all.high < 0, -value, value));
        store(to + i, pick(is_nan, splat(NAN), value));
        store(results->bound + i, pick(has_sign, load(results->bound + i), splat(INFINITY)));
    }
}

static ball_arrays quotients(const efp_formula *formula, const efp_summary summaries[QUANTITIES],
                             int part, batch lanes, bool quickly, workspace *room,
                             specials *special) {
    workspace weights, divisors;
    ball_arrays weight = collapse_renormalized(&summaries[WEIGHT_REAL], lanes, &weights);
    bool is_mean = formula->form == MEAN;
    if (quickly) {
        quick_variances(formula, summaries, weight, lanes, room, &divisors, special);
    } else {
        ball_arrays above = is_mean
                                ? collapse_renormalized(&summaries[SUM_REAL + part], lanes, room)
                                : spread(summaries, weight, lanes, room);
        ball_arrays below =
            is_mean ? weight : variance_divisor(formula, weight, above, lanes, &divisors, special);
        EACH_VECTOR(i, lanes) put(room, i, divide(ball_at(above, i), ball_at(below, i)));
    }
    for (int q = SUM_REAL; q <= WEIGHT_REAL && !is_mean; q++)
        add_poison(&summaries[q], NAN, lanes, special);
    weigh_specials(formula, &summaries[WEIGHT_REAL], weight, lanes, room, special);
    return formula->form == STD ? take_roots(arrays_of(room), lanes, room) : arrays_of(room);
}

#endif
