/* The quick rounding: estimate each result, and keep it only if the bound proves its rounding.
 * Whatever is unusual is left to the exact rounding in core/formula.c. */
#ifndef EFP_FINISH_H
#define EFP_FINISH_H

#include "ball.h"
#include "load.h"

EFP_INLINE vec part_of(const efp_summary *summary, efp_role role, int part, size_t i) {
    return times(load(summary->parts[role][part].lanes + i),
                 splat(summary->parts[role][part].scale));
}

EFP_INLINE vec sum_of_role(const efp_summary *summary, efp_role role, size_t i) {
    vec sum = {0};
    for (int part = 0; part < summary->count[role]; part++)
        sum += magnitude(part_of(summary, role, part, i));
    return sum;
}

EFP_INLINE ivec met_nan(const efp_summary *summary, size_t i) {
    return sum_of_role(summary, NAN_COUNT, i) != 0;
}

EFP_INLINE ball collapse(const efp_summary *summary, size_t i) {
    ball sum = {.bound = sum_of_role(summary, BOUND, i)};
    int parts = summary->count[VALUE];
    if (parts > 0) sum.high = part_of(summary, VALUE, 0, i);
    if (parts > 1) sum.low = part_of(summary, VALUE, 1, i);
    if (parts > 2) sum = tidy(sum);
    for (int part = 2; part < parts; part++)
        sum = add_checked(sum, part_of(summary, VALUE, part, i));
    return sum;
}

/* Three doubles, so that a variance survives cancellation, and is exactly zero for constant data.
 */
typedef struct {
    vec top;
    ball rest;
} long_ball;

EFP_INLINE long_ball add_product(long_ball sum, vec a, vec b) {
    if (!any((a != 0) & (b != 0))) return sum;
    ball product = two_product(a, b);
    ball first = two_sum(sum.top, product.high);
    ball second = two_sum(first.high, product.low);
    sum.rest.bound += product.bound;
    return (long_ball){second.high, add_checked(add_checked(sum.rest, first.low), second.low)};
}

EFP_INLINE ball shorten(long_ball sum) {
    return tidy(add_checked(tidy((ball){sum.top, sum.rest.high, sum.rest.bound}), sum.rest.low));
}

/* Adds sign * a * b. A part that is not finite shows in the bound, through reach(). */
static long_ball add_summary_product(long_ball sum, const efp_summary *a, const efp_summary *b,
                                     double sign, size_t i) {
    for (int j = 0; j < a->count[VALUE]; j++) {
        vec factor = sign * part_of(a, VALUE, j, i);
        for (int k = a == b ? j : 0; k < b->count[VALUE]; k++) {
            sum = add_product(sum, a == b && k > j ? 2 * factor : factor, part_of(b, VALUE, k, i));
        }
    }
    vec bounds[2] = {sum_of_role(a, BOUND, i), sum_of_role(b, BOUND, i)};
    vec sizes[2] = {sum_of_role(a, VALUE, i) + bounds[0], sum_of_role(b, VALUE, i) + bounds[1]};
    sum.rest.bound += scale_bound(bounds[0], sizes[1]) + scale_bound(bounds[1], sizes[0]) +
                      (sizes[0] + sizes[1]) * 0;
    return sum;
}

static ball variance(const efp_summary summaries[QUANTITIES], ball weight, double ddof, size_t i) {
    long_ball spread =
        add_summary_product((long_ball){0}, &summaries[WEIGHT_REAL], &summaries[SQUARES], 1, i);
    for (int q = SUM_REAL; q <= SUM_IMAG; q++) {
        if (summaries[q].count[VALUE] + summaries[q].count[BOUND] > 0)
            spread = add_summary_product(spread, &summaries[q], &summaries[q], -1, i);
    }
    ball freedom = ddof == 0 ? weight : tidy(add_checked(weight, splat(-ddof)));
    ball divisor = two_product(weight.high, freedom.high);
    if (any((weight.low != 0) | (freedom.low != 0) | (freedom.bound != 0))) {
        divisor.low += weight.high * freedom.low + weight.low * freedom.high;
        divisor.bound += scale_bound(magnitude(divisor.high), splat(0x1p-100)) +
                         scale_bound(weight.bound, reach(freedom)) +
                         scale_bound(freedom.bound, reach(weight));
        divisor = tidy(divisor);
    }
    return unless(~((weight.high > 0) & (freedom.high > 0)), divide(shorten(spread), divisor));
}

/* `nan` marks the lanes whose result is certainly NaN. */
EFP_INLINE ball estimate(const efp_formula *formula, efp_form form,
                         const efp_summary summaries[QUANTITIES], int part, size_t i, ivec *nan) {
    const efp_summary *main = &summaries[form == NORM ? SQUARES : SUM_REAL + part];
    *nan = met_nan(main, i);
    if (form == NORM) return root(tidy(collapse(main, i)));
    if (form == TOTAL) {
        ball sum = collapse(main, i);
        for (int term = 0; term < 2; term++) {
            if (formula->initial[part][term] != 0)
                sum = add_checked(sum, splat(formula->initial[part][term]));
        }
        return sum;
    }
    ball weight = tidy(collapse(&summaries[WEIGHT_REAL], i));
    ball result = form == QUOTIENT ? divide(tidy(collapse(main, i)), weight)
                                   : variance(summaries, weight, formula->ddof, i);
    if (form == DEVIATION) result = root(tidy(result));
    ivec doubt = met_nan(&summaries[WEIGHT_REAL], i);
    if (form != QUOTIENT)
        doubt |= met_nan(&summaries[SUM_IMAG], i) | met_nan(&summaries[SQUARES], i);
    ivec weightless = (weight.high == 0) & (weight.bound == 0);
    *nan = formula->needs_weight ? *nan & (magnitude(weight.high) > 2 * weight.bound)
                                 : *nan | weightless;
    return unless(doubt, result);
}

/* high + low, rounded to a format narrower than a double: first to odd, which keeps all that a
 * second rounding needs, then by adding and subtracting a number with the right spacing. */
EFP_INLINE vec round_narrow(vec high, vec low, efp_format format) {
    ball sum = two_sum(high, low);
    uvec bits = (uvec)(sum.high + 0);
    uvec inexact = (uvec)(sum.low != 0) & 1;
    vec odd = (vec)((bits - ((bits ^ (uvec)sum.low) >> 63 & inexact)) | inexact);
    vec binade = larger(splat(power_of_two(format.least_exponent + format.precision - 1)),
                        (vec)((uvec)odd & INFINITY_BITS));
    vec shift = times(binade, splat(power_of_two(DBL_MANT_DIG - format.precision)));
    return (vec)((uvec)((magnitude(odd) + shift) - shift) | (bits & SIGN_BIT));
}

EFP_INLINE vec round_float(vec high, vec low, efp_type type) {
    return type == EFP_FLOAT64 ? (high + low) + 0 : round_narrow(high, low, efp_types[type].format);
}

/* Rounding is monotonic, so the result is proved if both ends of the ball round alike. */
EFP_INLINE vec round_ball(ball value, efp_type type, ivec *proved) {
    if (is_integer(type)) {
        value = tidy(value);
        vec size = magnitude(value.high);
        *proved = (value.low == 0) & (value.bound == 0) &
                  (((size + 0x1p52) - 0x1p52 == size) | (size >= 0x1p52)) &
                  (value.high >= (double)efp_types[type].least) & (size <= 0x1p62) &
                  (value.high <= (double)efp_types[type].greatest);
        return only(*proved, value.high);
    }
    if (!any(value.bound != 0)) {
        vec result = round_float(value.high, value.low, type);
        *proved = magnitude(result) < INFINITY;
        return result;
    }
    vec margin = only(value.bound != 0, 2 * value.bound + magnitude(value.low) * 0x1p-51);
    vec result = round_float(value.high, value.low + margin, type);
    *proved = ((ivec)result == (ivec)round_float(value.high, value.low - margin, type)) &
              (magnitude(result) < INFINITY);
    return result;
}

EFP_INLINE void estimate_all(const efp_formula *formula, efp_form form,
                             const efp_summary summaries[QUANTITIES], int part, size_t n,
                             double *restrict results, uint8_t *restrict failed) {
    for (size_t i = 0; i < n; i += WIDTH) {
        ivec nan = {0};
        ivec proved = {0};
        vec result =
            round_ball(estimate(formula, form, summaries, part, i, &nan), formula->type, &proved);
        if (formula->min_count > 0) {
            ball count = collapse(&summaries[formula->count], i);
            nan |= count.high + count.low < formula->min_count;
        }
        if (is_integer(formula->type)) {
            proved &= ~nan;
        } else {
            proved |= nan;
            result = pick(nan, splat(NAN), result);
        }
        store(results + i, result);
        failed[i / WIDTH] |= (uint8_t)lane_bits(~proved);
    }
}

EFP_INLINE void store_as(efp_type type, char *restrict to, ptrdiff_t step,
                         const double *restrict results, size_t n) {
    for (size_t i = 0; i < n; i++) {
        if (is_integer(type)) {
            store_integer(to + (ptrdiff_t)i * step, size_of(type), (uint64_t)(int64_t)results[i]);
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

static size_t finish(const efp_formula *formula, const efp_summary summaries[QUANTITIES],
                     efp_lanes lanes, efp_target target, uint32_t *unproved) {
    double results[MAX_LANES] __attribute__((aligned(CACHE_LINE)));
    uint8_t failed[MAX_LANES / WIDTH];
    size_t vectors = (lanes.n + WIDTH - 1) / WIDTH;
    const efp_summary *imaginary = &summaries[WEIGHT_IMAG];
    bool unusual =
        imaginary->count[VALUE] + imaginary->count[BOUND] + imaginary->count[NAN_COUNT] > 0 ||
        (formula->is_complex && formula->form > QUOTIENT);
    memset(failed, unusual ? (1 << WIDTH) - 1 : 0, vectors);
    size_t size = efp_result_size(formula);
    for (int part = 0; part <= formula->is_complex && !unusual; part++) {
        if (formula->form == TOTAL) {
            estimate_all(formula, TOTAL, summaries, part, lanes.n, results, failed);
        } else if (formula->form == QUOTIENT) {
            estimate_all(formula, QUOTIENT, summaries, part, lanes.n, results, failed);
        } else {
            estimate_all(formula, formula->form, summaries, part, lanes.n, results, failed);
        }
        store_results(formula->type, target.values + lanes.first * size + (size_t)part * size / 2,
                      lanes.step * (ptrdiff_t)size, results, lanes.n);
    }
    for (size_t i = 0; target.empty && i < lanes.n; i += WIDTH) {
        ball count = collapse(&summaries[formula->count], i);
        unsigned none = lane_bits(count.high + count.low == 0);
        for (size_t j = 0; j < LEAST(lanes.n - i, WIDTH); j++)
            target.empty[efp_lane(lanes, i + j)] = none >> j & 1;
    }
    size_t length = 0;
    for (size_t v = 0; v < vectors; v++)
        length = list_lanes(failed[v], v * WIDTH, lanes.n, unproved, length);
    return length;
}

#endif
