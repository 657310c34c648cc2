/* The quick rounding: estimate each result, and keep it only if the bound proves its rounding.
 * Whatever is unusual is left to the exact rounding in core/formula.c.
 *
 * Each step is a short loop over a batch of lanes, so that their long chains of dependent
 * operations overlap. */
#ifndef EFP_FINISH_H
#define EFP_FINISH_H

#include "ball.h"
#include "load.h"

enum { BATCH = 256 };

typedef struct {
    size_t first, n;
} batch;

#define EACH_VECTOR(i, lanes) for (size_t i = 0; (i) < (lanes).n; (i) += WIDTH)

typedef struct {
    _Alignas(CACHE_LINE) double high[BATCH], low[BATCH], bound[BATCH];
} workspace;

static const _Alignas(CACHE_LINE) double no_lanes[BATCH];

/* Balls that are only read. They point into a summary or a workspace, or at no_lanes. */
typedef struct {
    const double *high, *low, *bound;
} view;

EFP_INLINE ball ball_at(view balls, size_t i) {
    return (ball){load(balls.high + i), load(balls.low + i), load(balls.bound + i)};
}
EFP_INLINE void put(workspace *to, size_t i, ball value) {
    store_ball((efp_balls){to->high, to->low, to->bound}, i, value);
}
EFP_INLINE view view_of(const workspace *balls) {
    return (view){balls->high, balls->low, balls->bound};
}

EFP_INLINE vec scaled(efp_part part, size_t lane) {
    return product_of(load(part.lanes + lane), splat(part.scale));
}

EFP_INLINE efp_part from_lane(efp_part part, size_t lane) {
    return (efp_part){part.lanes + lane, part.scale};
}

static const double *lanes_of(const efp_summary *summary, efp_role role, int number, batch lanes,
                              double *room) {
    if (number >= summary->count[role]) return no_lanes;
    efp_part part = summary->parts[role][number];
    if (part.scale == 1) return part.lanes + lanes.first;
    EACH_VECTOR(i, lanes) store(room + i, scaled(part, lanes.first + i));
    return room;
}

/* The sum of the magnitudes of a role's parts. A lone one is taken as it is. */
static const double *sum_of_role(const efp_summary *summary, efp_role role, batch lanes,
                                 double *room) {
    if (summary->count[role] == 0 ||
        (summary->count[role] == 1 && summary->parts[role][0].scale == 1))
        return lanes_of(summary, role, 0, lanes, room);
    const double *sum = no_lanes;
    for (int number = 0; number < summary->count[role]; number++, sum = room) {
        efp_part part = summary->parts[role][number];
        EACH_VECTOR(i, lanes)
        store(room + i, load(sum + i) + magnitude(scaled(part, lanes.first + i)));
    }
    return room;
}

static view collapse(const efp_summary *summary, batch lanes, workspace *room) {
    const double *bound = sum_of_role(summary, BOUND, lanes, room->bound);
    const efp_part *parts = summary->parts[VALUE];
    if (summary->count[VALUE] <= 2) {
        return (view){lanes_of(summary, VALUE, 0, lanes, room->high),
                      lanes_of(summary, VALUE, 1, lanes, room->low), bound};
    }
    for (int number = 2; number < summary->count[VALUE]; number++) {
        efp_part high = number == 2 ? from_lane(parts[0], lanes.first) : (efp_part){room->high, 1};
        efp_part low = number == 2 ? from_lane(parts[1], lanes.first) : (efp_part){room->low, 1};
        efp_part next = from_lane(parts[number], lanes.first);
        EACH_VECTOR(i, lanes)
        put(room, i,
            add_low(renormalize((ball){scaled(high, i), scaled(low, i), load(bound + i)}),
                    scaled(next, i)));
        bound = room->bound;
    }
    return view_of(room);
}

static view collapse_renormalized(const efp_summary *summary, batch lanes, workspace *room) {
    view sum = collapse(summary, lanes, room);
    if (sum.low == no_lanes) return sum;
    EACH_VECTOR(i, lanes) put(room, i, renormalize(ball_at(sum, i)));
    return view_of(room);
}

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

/* Makes `marks` nonzero in the lanes where any part in this role is. */
static void mark_lanes(const efp_summary *summary, efp_role role, batch lanes, double *marks) {
    for (int number = 0; number < summary->count[role]; number++) {
        efp_part part = summary->parts[role][number];
        EACH_VECTOR(i, lanes)
        store(marks + i, load(marks + i) + magnitude(load(part.lanes + lanes.first + i)));
    }
}

/* A batch's results that are certainly NaN or infinite, with zeros in the other lanes. They add as
 * IEEE numbers do. Most batches have none, and then `lanes` is not filled in. */
typedef struct {
    bool any;
    _Alignas(CACHE_LINE) double lanes[BATCH];
} specials;

static double *special_lanes(specials *special, batch lanes) {
    if (!special->any) memset(special->lanes, 0, padded(lanes.n) * sizeof(double));
    special->any = true;
    return special->lanes;
}

EFP_INLINE void add_special(double *special, size_t i, ivec where, vec value) {
    store(special + i, load(special + i) + zero_unless(where, value));
}

/* Adds each kind of poison that a quantity has, times `factor`. */
static void add_poison(const efp_summary *summary, double factor, batch lanes, specials *special) {
    static const double poison[] = {
        [NAN_COUNT] = NAN, [PLUS_INFINITY_COUNT] = INFINITY, [MINUS_INFINITY_COUNT] = -INFINITY};
    for (efp_role role = NAN_COUNT; role < ROLES; role++) {
        for (int number = 0; number < summary->count[role]; number++) {
            const double *counts = summary->parts[role][number].lanes + lanes.first;
            double *to = special_lanes(special, lanes);
            vec value = splat(factor * poison[role]);
            EACH_VECTOR(i, lanes) add_special(to, i, load(counts + i) != 0, value);
        }
    }
}

/* For a renormalized value. */
EFP_INLINE ivec is_positive(ball value) { return value.high > 2 * value.bound; }
EFP_INLINE ivec is_not_positive(ball value) { return value.high <= -2 * value.bound; }

/* W Q - |S|**2, renormalized. */
static view spread(const efp_summary summaries[QUANTITIES], view weight, batch lanes,
                   workspace *room) {
    workspace other;
    view squares = collapse_renormalized(&summaries[SQUARES], lanes, room);
    EACH_VECTOR(i, lanes) put(room, i, multiply_balls(ball_at(weight, i), ball_at(squares, i)));
    for (int q = SUM_REAL; q <= SUM_IMAG; q++) {
        if (summaries[q].count[VALUE] + summaries[q].count[BOUND] == 0) continue;
        view sum = collapse_renormalized(&summaries[q], lanes, &other);
        EACH_VECTOR(i, lanes) {
            ball part = ball_at(sum, i);
            put(room, i, subtract_balls(ball_at(view_of(room), i), multiply_balls(part, part)));
        }
    }
    double *inexact = memset(other.bound, 0, padded(lanes.n) * sizeof(double));
    for (int q = SUM_REAL; q <= WEIGHT_REAL; q++) mark_lanes(&summaries[q], BOUND, lanes, inexact);
    EACH_VECTOR(i, lanes) {
        ball value = renormalize(ball_at(view_of(room), i));
        ivec cancels = (value.bound > magnitude(value.high) * 0x1p-70) & (load(inexact + i) == 0);
        if (any(cancels)) {
            ball careful = careful_spread(summaries, lanes.first + i);
            value = (ball){pick(cancels, careful.high, value.high),
                           pick(cancels, careful.low, value.low),
                           pick(cancels, careful.bound, value.bound)};
        }
        put(room, i, value);
    }
    return view_of(room);
}

/* W (W - ddof), renormalized, for the lanes where both factors are positive. Where only the first
 * is, NumPy divides the spread by zero. */
static view variance_divisor(const efp_formula *formula, view weight, view spreads, batch lanes,
                             workspace *room, specials *special) {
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
    return view_of(room);
}

/* The usual variance in one step, with a bound that is known beforehand. It proves no tie, and no
 * zero but that of zeros. With M = |W Q| + S**2, the roundings cost less than 2**-48 M over the
 * divisor in single doubles, and 2**-96 M in pairs. That needs an exact weight, a freedom above
 * W / 16, and sizes at which nothing that counts can underflow. */
EFP_INLINE ball quick_variance(ball w, ball s, ball q, double ddof, bool in_pairs) {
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
    return invalidate_where(~valid, result);
}

static void quick_variances(const efp_formula *formula, const efp_summary summaries[QUANTITIES],
                            view weight, batch lanes, workspace *room, workspace *other,
                            specials *special) {
    view sum = collapse(&summaries[SUM_REAL], lanes, room);
    view squares = collapse(&summaries[SQUARES], lanes, other);
    double ddof = formula->ddof;
#define EACH_VARIANCE(in_pairs) \
    EACH_VECTOR(i, lanes)       \
    put(room, i,                \
        quick_variance(ball_at(weight, i), ball_at(sum, i), ball_at(squares, i), ddof, in_pairs))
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

static view take_roots(view squares, batch lanes, workspace *room) {
    EACH_VECTOR(i, lanes) put(room, i, root(renormalize(ball_at(squares, i))));
    return view_of(room);
}

/* A mean's infinity takes the sign of its weight, and a weight of zero gives NaN, or for some an
 * error. What that leaves in doubt goes to the exact rounding, as does an infinite weight. */
static void weigh_specials(const efp_formula *formula, const efp_summary *summary, view weight,
                           batch lanes, workspace *results, specials *special) {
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

static view quotients(const efp_formula *formula, const efp_summary summaries[QUANTITIES], int part,
                      batch lanes, bool quickly, workspace *room, specials *special) {
    workspace weights, divisors;
    view weight = collapse_renormalized(&summaries[WEIGHT_REAL], lanes, &weights);
    bool is_mean = formula->form == MEAN;
    if (quickly) {
        quick_variances(formula, summaries, weight, lanes, room, &divisors, special);
    } else {
        view above = is_mean ? collapse_renormalized(&summaries[SUM_REAL + part], lanes, room)
                             : spread(summaries, weight, lanes, room);
        view below =
            is_mean ? weight : variance_divisor(formula, weight, above, lanes, &divisors, special);
        EACH_VECTOR(i, lanes) put(room, i, divide(ball_at(above, i), ball_at(below, i)));
    }
    for (int q = SUM_REAL; q <= WEIGHT_REAL && !is_mean; q++)
        add_poison(&summaries[q], NAN, lanes, special);
    weigh_specials(formula, &summaries[WEIGHT_REAL], weight, lanes, room, special);
    return formula->form == STD ? take_roots(view_of(room), lanes, room) : view_of(room);
}

#include "finish_pairs.h"

static view estimate(const efp_formula *formula, const efp_summary summaries[QUANTITIES], int part,
                     batch lanes, bool quickly, workspace *room, specials *special) {
    const efp_summary *main = &summaries[formula->form == NORM ? SQUARES : SUM_REAL + part];
    add_poison(main, 1, lanes, special);
    if (formula->min_count > 0) {
        view count = collapse(&summaries[formula->count], lanes, room);
        double *to = special_lanes(special, lanes);
        EACH_VECTOR(i, lanes)
        add_special(to, i, load(count.high + i) + load(count.low + i) < formula->min_count,
                    splat(NAN));
    }
    if (efp_form_has_covariate(formula->form))
        return estimate_pairs(formula, summaries, part, lanes, room, special);
    if (formula->form == NORM) return take_roots(collapse(main, lanes, room), lanes, room);
    if (formula->form != TOTAL)
        return quotients(formula, summaries, part, lanes, quickly, room, special);
    view sum = collapse(main, lanes, room);
    for (int term = 0; term < 2; term++) {
        vec initial = splat(formula->initial[part][term]);
        if (initial[0] == 0) continue;
        if (!isfinite(initial[0])) {
            double *to = special_lanes(special, lanes);
            EACH_VECTOR(i, lanes) add_special(to, i, lanes_below(WIDTH), initial);
            break;
        }
        EACH_VECTOR(i, lanes) put(room, i, add_checked(ball_at(sum, i), initial));
        sum = view_of(room);
    }
    return sum;
}

/* Each returns the lanes that it could not prove. Rounding is monotonic, so a result is proved if
 * both ends of its ball round alike. */

EFP_INLINE ivec round_double(ball value, vec *result) {
    vec margin = zero_unless(value.bound != 0, 2 * value.bound + magnitude(value.low) * 0x1p-51);
    *result = (value.high + (value.low + margin)) + 0;
    return minus(*result, value.high + (value.low - margin)) != 0;
}

/* Adding and subtracting `shift` rounds to the format's spacing in the value's binade. The margin
 * must be small, or an end could lie far into the binade below. */
EFP_INLINE ivec round_narrow(ball value, efp_format format, vec *result) {
    vec near = value.high + 0;
    vec margin = zero_unless((value.bound != 0) | (value.low != 0),
                             2 * value.bound + magnitude(near) * 0x1p-50);
    vec binade = larger(splat(power_of_two(format.least_exponent + format.precision - 1)),
                        (vec)((uvec)near & INFINITY_BITS));
    vec shift = product_of(binade, splat(1.5 * power_of_two(DBL_MANT_DIG - format.precision)));
    vec above = (near + margin) + shift;
    *result = (vec)((uvec)minus(above, shift) | ((uvec)near & SIGN_BIT));
    return (minus(above, minus(near, margin) + shift) != 0) | (margin * 0x1p27 > magnitude(near)) |
           is_small(near);
}

/* Gives the bits of an integer. Within the range, |high| < 2**64, so |low| <= 2**10, and all that
 * is added to `shift` is below 2**33. */
EFP_INLINE ivec round_integer(ball value, const efp_type_facts *facts, vec *result) {
    const vec shift = splat(0x1.8p52);
    vec upper = product_of(value.high, splat(0x1p-32)) + shift;
    vec lower = value.high - product_of(upper - shift, splat(0x1p32));
    *result = (vec)(((uvec)upper << 32) + ((uvec)((lower + value.low) + shift) - (uvec)shift));
    return ~((value.bound == 0) & ((lower + shift) - shift == lower) &
             ((value.low + shift) - shift == value.low) &
             (value.high - (double)facts->least >= -value.low) &
             (value.high < (double)facts->greatest + 1));
}

/* `like` is a constant: EFP_FLOAT64, EFP_FLOAT32 for any narrower float, or EFP_INT64. */
EFP_INLINE void round_batch(efp_type like, efp_type type, view values, const double *special,
                            batch lanes, double *restrict results, uint8_t *restrict failed) {
    const efp_type_facts facts = efp_types[type];
    EACH_VECTOR(i, lanes) {
        ball value = ball_at(values, i);
        vec result = {0};
        if (values.low != no_lanes) value = renormalize(value);
        ivec unproved = like == EFP_FLOAT64   ? round_double(value, &result)
                        : like == EFP_FLOAT32 ? round_narrow(value, facts.format, &result)
                                              : round_integer(value, &facts, &result);
        if (special) {
            vec given = load(special + i);
            unproved = like == EFP_INT64 ? unproved | (given != 0) : unproved & (given == 0);
            result = pick(given == 0, result, pick(is_number(given), given, splat(NAN)));
        }
        store(results + i, result);
        failed[i / WIDTH] |= (uint8_t)lane_bits(unproved);
    }
}

EFP_INLINE void store_as(efp_type type, char *restrict to, ptrdiff_t step,
                         const double *restrict results, size_t n) {
    for (size_t i = 0; i < n; i++) {
        if (is_integer(type)) {
            store_integer(to + (ptrdiff_t)i * step, size_of(type), bits_of(results[i]));
        } else {
            store_float(to + (ptrdiff_t)i * step, type, results[i]);
        }
    }
}

static void store_results(efp_type type, char *to, ptrdiff_t step, const double *results,
                          size_t n) {
#define CASE(wanted)                                                                       \
    if (is_integer(type) == is_integer(wanted) && efp_types[type].size == size_of(wanted)) \
    step == size_of(wanted) ? store_as(wanted, to, size_of(wanted), results, n)            \
                            : store_as(wanted, to, step, results, n)
    CASE(EFP_FLOAT64);
    CASE(EFP_FLOAT32);
    CASE(EFP_FLOAT16);
    CASE(EFP_INT64);
    CASE(EFP_INT32);
    CASE(EFP_INT16);
    CASE(EFP_INT8);
#undef CASE
}

static bool is_one_double(const efp_summary *summary) {
    int parts = 0;
    for (efp_role role = VALUE; role < ROLES; role++) parts += summary->count[role];
    return parts == 1 && summary->count[VALUE] == 1 && summary->parts[VALUE][0].scale == 1;
}

/* A float's mean, from an exact sum that is one double. A midpoint of floats times a count below
 * 2**28 is a double too, so a quotient that is not that midpoint is too far from it to round to it.
 * Returns false if any count is larger. */
static bool divide_plainly(const efp_formula *formula, const efp_summary summaries[QUANTITIES],
                           batch lanes, double *results) {
    if (formula->form != MEAN || formula->type != EFP_FLOAT32 || formula->is_complex ||
        formula->min_count > 0 || formula->count != WEIGHT_REAL || formula->zero_weight_fails ||
        !is_one_double(&summaries[SUM_REAL]) || !is_one_double(&summaries[WEIGHT_REAL]))
        return false;
    const double *sums = summaries[SUM_REAL].parts[VALUE][0].lanes + lanes.first;
    const double *counts = summaries[WEIGHT_REAL].parts[VALUE][0].lanes + lanes.first;
    uvec largest = {0};
    EACH_VECTOR(i, lanes) {
        vec count = load(counts + i);
        largest = greater_halves(largest, (uvec)count);
        store(results + i, pick(count == 0, splat(NAN), (load(sums + i) + 0) / count));
    }
    return !any(largest >= bits_of(0x1p28));
}

EFP_INLINE void store_sums(efp_type type, char *restrict to, view sums, size_t n) {
    for (size_t i = 0; i < n; i++)
        store_float(to + i * (size_t)size_of(type), type, (sums.high[i] + sums.low[i]) + 0);
}

static void finish_part(const efp_formula *formula, const efp_summary summaries[QUANTITIES],
                        int part, batch lanes, bool quickly, char *to, ptrdiff_t step,
                        uint8_t *failed) {
    workspace room;
    specials special;
    _Alignas(CACHE_LINE) double results[BATCH];
    special.any = false;
    if (divide_plainly(formula, summaries, lanes, results)) {
        store_results(formula->type, to, step, results, lanes.n);
        return;
    }
    view values = estimate(formula, summaries, part, lanes, quickly, &room, &special);
    const double *given = special.any ? special.lanes : NULL;
    efp_type type = formula->type;
    /* An exact total of two doubles needs no proof: the hardware rounds it. */
    bool is_plain = values.bound == no_lanes && !given;
    to += (ptrdiff_t)part * efp_types[type].size;
    if (is_plain && (type == EFP_FLOAT64 || (type == EFP_FLOAT32 && values.low == no_lanes))) {
        if (step == size_of(type)) {
            type == EFP_FLOAT64 ? store_sums(EFP_FLOAT64, to, values, lanes.n)
                                : store_sums(EFP_FLOAT32, to, values, lanes.n);
            return;
        }
        EACH_VECTOR(i, lanes)
        store(results + i, (load(values.high + i) + load(values.low + i)) + 0);
    } else if (is_plain && type == EFP_FLOAT32) {
        EACH_VECTOR(i, lanes)
        store(results + i, add_to_odd(load(values.high + i), load(values.low + i)));
    } else if (type == EFP_FLOAT64) {
        round_batch(EFP_FLOAT64, type, values, given, lanes, results, failed);
    } else if (is_integer(type)) {
        round_batch(EFP_INT64, type, values, given, lanes, results, failed);
    } else {
        round_batch(EFP_FLOAT32, type, values, given, lanes, results, failed);
    }
    store_results(type, to, step, results, lanes.n);
}

/* Every lane of any other form is left to core/formula.c, so a new form can start there alone. */
static bool can_estimate(efp_form form) {
    return form == TOTAL || form == MEAN || form == VARIANCE || form == STD || form == NORM ||
           efp_form_has_covariate(form);
}

static bool has_parts(const efp_summary *summary) {
    bool found = false;
    for (efp_role role = VALUE; role < ROLES; role++) found |= summary->count[role] > 0;
    return found;
}

static size_t finish(const efp_formula *formula, const efp_summary summaries[QUANTITIES],
                     efp_lanes outputs, efp_target target, uint32_t *unproved) {
    bool unusual = has_parts(&summaries[WEIGHT_IMAG]) ||
                   (formula->is_complex && efp_form_is_real(formula->form)) ||
                   !can_estimate(formula->form);
    bool quickly = !unusual && (formula->form == VARIANCE || formula->form == STD) &&
                   !has_parts(&summaries[SUM_IMAG]);
    size_t size = efp_result_size(formula);
    size_t length = 0;
    for (size_t first = 0; first < outputs.n; first += BATCH) {
        batch lanes = {first, LEAST(outputs.n - first, BATCH)};
        static const uint8_t none[BATCH / WIDTH];
        uint8_t failed[BATCH / WIDTH];
        for (;; quickly = false) { /* once it fails, it is likely to again */
            memset(failed, unusual ? (1 << WIDTH) - 1 : 0, sizeof failed);
            for (int part = 0; part <= formula->is_complex && !unusual; part++) {
                finish_part(formula, summaries, part, lanes, quickly,
                            target.values + efp_lane(outputs, first) * size,
                            outputs.step * (ptrdiff_t)size, failed);
            }
            if (lanes.n % WIDTH) failed[lanes.n / WIDTH] &= (uint8_t)((1U << lanes.n % WIDTH) - 1);
            if (!quickly || memcmp(failed, none, sizeof failed) == 0) break;
        }
        if (target.empty) {
            workspace room;
            view count = collapse(&summaries[formula->count], lanes, &room);
            double least = efp_least_count(formula);
            bool *empty = target.empty + efp_lane(outputs, first);
            for (size_t i = 0; i < lanes.n; i++)
                empty[(ptrdiff_t)i * outputs.step] = count.high[i] + count.low[i] < least;
        }
        if (memcmp(failed, none, sizeof failed) == 0) continue;
        EACH_VECTOR(i, lanes)
        length = list_lanes(failed[i / WIDTH], first + i, outputs.n, unproved, length);
    }
    return length;
}

#endif
