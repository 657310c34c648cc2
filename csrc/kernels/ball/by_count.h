/* Totals, means and variances whose weight is a count, in one pass where round_lanes takes several.
 * This is for loops that have a result for every element. What it leaves goes to round_lanes. */
#ifndef EFP_KERNELS_BALL_BY_COUNT_H
#define EFP_KERNELS_BALL_BY_COUNT_H

#include "rounding.h"

/* A vector for each result. Parts and bounds that a sum lacks are NULL. */
typedef struct {
    vec *parts[3], *bounds;
} sum_arrays;

/* No sum is infinite or has overflowed. Beside squares, the sum has no bounds, since theirs allow
 * for it. Any other that has none suits round_exact_quotient. */
typedef struct {
    sum_arrays sum, squares;
    vec *counts; /* or NULL if all are `count` */
    double count;
    bool has_nan; /* which is then in the first part of the sum */
} counted_sums;

/* These are constants. */
typedef struct {
    efp_form form;
    efp_type type;
    bool has_low, has_bounds;
    bool has_rules; /* counts differ, or some result is NaN */
} counted_kind;

/* Adding this cuts a term. Its last place is above 2**-51 `size`, so the higher parts add exactly
 * (lemma "grid"). */
EFP_INLINE vec grid_for(vec size) { return product_of(binade_of(size), splat(UPPER_BOUND(6))); }

EFP_INLINE bool can_round_by_count(const efp_formula *formula, size_t largest_count) {
    return is_float_or_double(formula->type) && formula->initial[0][0] == 0 &&
           formula->divisor <= 1 && !formula->zero_weight_fails && largest_count < SMALL_COUNT &&
           (formula->ddof == 0 || formula->ddof == 1);
}

EFP_INLINE int length_for(counted_kind kind) { return kind.type == EFP_FLOAT64 ? 2 : 1; }

/* Parts that the ball has no room for go into its bound (lemma "running sum"). */
EFP_INLINE ball ball_of_sum(sum_arrays of, size_t i, bool has_bounds, counted_kind kind) {
    ball sum = {of.parts[0][i], kind.has_low ? of.parts[1][i] : splat(0),
                has_bounds ? of.bounds[i] : splat(0)};
    if (!kind.has_low || !kind.has_bounds) return sum;
    const bool has_third = (kind.form == TOTAL || kind.form == MEAN) && of.parts[2];
    if (has_third) sum.bound += UPPER_BOUND(magnitude(of.parts[2][i]));
    if (kind.type == EFP_FLOAT64) return sum;
    return (ball){.high = sum.high, .bound = sum.bound + UPPER_BOUND(magnitude(sum.low))};
}

EFP_INLINE count_reciprocal divisor_for(vec count, double ddof, counted_kind kind) {
    return reciprocal_of_count(kind.form == MEAN ? count : product_of(count, count - ddof));
}

/* All of the formula but a root. `by` is for `in->count`. */
EFP_INLINE ball quotient_at(const counted_sums *in, size_t i, double ddof, count_reciprocal by,
                            counted_kind kind) {
    const bool has_squares = kind.form != TOTAL && kind.form != MEAN;
    ball sum = ball_of_sum(in->sum, i, kind.has_bounds && !has_squares, kind);
    if (kind.form == TOTAL) return sum;
    vec count = in->counts ? in->counts[i] : splat(in->count);
    if (in->counts) by = divisor_for(count, ddof, kind);
    if (kind.form == MEAN && !kind.has_bounds)
        return (ball){.high = round_exact_quotient(sum, by, kind.type, 1 + kind.has_low)};
    if (kind.form == MEAN) return divide_by_count(sum, by, length_for(kind));
    return variance_by_count(ball_of_sum(in->squares, i, true, kind), sum, count, by,
                             length_for(kind));
}

EFP_INLINE ball root_if_wanted(ball value, counted_kind kind) {
    if (kind.form != STD) return value;
    return length_for(kind) == 1 ? root(value, 1) : root(renormalize(value), 2);
}

/* Sets a double that converts to the result, and returns the lanes in which that is not proved. */
EFP_INLINE ivec try_result(ball value, ivec is_nan, counted_kind kind, vec *result) {
    /* Only the longest balls keep the ties of floats whose sums have two parts. */
    const bool is_long = kind.has_low && !kind.has_bounds && kind.type == EFP_FLOAT32;
    const rounding how = {.type = kind.type, .length = is_long ? 3 : length_for(kind)};
    ivec unproved = {0};
    vec rounded = value.high;
    if (kind.has_bounds || kind.form != MEAN) unproved = try_round(value, splat(0), how, &rounded);
    *result = pick(is_nan, splat(NAN), rounded);
    return unproved & ~is_nan;
}

/* The same for the total or mean of a sum with no bounds, which a loop has not stored. */
EFP_INLINE ivec try_exact_sum(ball sum, vec count, double fewest, counted_kind kind, vec *result) {
    const counted_sums in = {.sum.parts = {&sum.high, &sum.low}, .counts = &count};
    return try_result(quotient_at(&in, 0, 0, (count_reciprocal){0}, kind), count < fewest, kind,
                      result);
}

/* The standard deviation of the `count` values a and b, or of a alone, as a double that converts to
 * the nearest value of the type. It needs no test, since halving rounds only where the subtraction
 * was exact (lemma "half distance"). The values are NaN, or have a finite difference. */
EFP_INLINE vec round_half_distance(vec a, vec b, vec count, double fewest, efp_type type) {
    b = pick(count > 1, b, a);
    const vec half = magnitude(type == EFP_FLOAT64 ? a - b : add_to_odd(a, -b)) * NOT_A_BOUND(0.5);
    return pick((count < fewest) | ~is_number(half), splat(NAN), half);
}

/* Each turn works on several vectors, at different stages, so that their long chains of dependent
 * instructions overlap. Totals and exact sums have short ones. */
EFP_INLINE bool round_counted_as(const efp_formula *formula, counted_sums in, size_t n,
                                 vec *results, uint8_t *left, counted_kind kind) {
    if (!kind.has_rules) in.counts = NULL;
    const double ddof = formula->ddof, fewest = efp_fewest_values(formula);
    const count_reciprocal by = divisor_for(splat(in.count), ddof, kind);
    const size_t lag = kind.has_bounds && kind.form != TOTAL ? 3 : 0;
    ball quotient = {0}, rooted = {0}, ready = {0};
    unsigned all_left = 0;
    for (size_t turn = 0; turn < n + lag; turn++) {
        const ball value = lag ? ready : quotient_at(&in, turn, ddof, by, kind);
        ready = rooted;
        rooted = root_if_wanted(quotient, kind);
        if (lag) quotient = quotient_at(&in, LEAST(turn, n - 1), ddof, by, kind);
        if (turn < lag) continue;
        const size_t i = turn - lag;
        ivec is_nan = {0};
        if (kind.has_rules) is_nan = (in.counts ? in.counts[i] : splat(in.count)) < fewest;
        if (kind.has_rules && in.has_nan) is_nan |= ~is_number(in.sum.parts[0][i]);
        const unsigned bits = lane_bits(try_result(value, is_nan, kind, results + i));
        /* A store of a byte slows the short loops, but deviations may often leave a lane. */
        if (kind.form == STD || __builtin_expect(bits, 0)) all_left |= left[i] = (uint8_t)bits;
    }
    return all_left;
}

/* Sets n vectors of doubles that convert to the results, and for each the bits of the lanes that
 * are `left`. Returns whether there are any. */
static bool round_by_count(const efp_formula *formula, const counted_sums *in, size_t n,
                           vec *results, uint8_t *left) {
    const bool has_rules = in->counts || in->has_nan || in->count < efp_fewest_values(formula);
    const bool has_low = in->sum.parts[1], is_double = formula->type == EFP_FLOAT64;
    PRECONDITION(has_low || !is_double || !in->sum.bounds);
    memset(left, 0, n);
#define ROUND(...) round_counted_as(formula, *in, n, results, left, (counted_kind){__VA_ARGS__})
#define BY_RULES(...) (has_rules ? ROUND(__VA_ARGS__, true) : ROUND(__VA_ARGS__, false))
#define BY_TYPE(form, has_bounds)                                                           \
    (is_double ? (has_low || (has_bounds) ? BY_RULES(form, EFP_FLOAT64, true, has_bounds)   \
                                          : BY_RULES(form, EFP_FLOAT64, false, has_bounds)) \
     : has_low ? BY_RULES(form, EFP_FLOAT32, true, has_bounds)                              \
               : BY_RULES(form, EFP_FLOAT32, false, has_bounds))
    if (formula->form == TOTAL)
        return in->sum.bounds ? BY_TYPE(TOTAL, true) : BY_TYPE(TOTAL, false);
    if (formula->form == MEAN) return in->sum.bounds ? BY_TYPE(MEAN, true) : BY_TYPE(MEAN, false);
    return formula->form == STD ? BY_TYPE(STD, true) : BY_TYPE(VARIANCE, true);
#undef BY_TYPE
#undef BY_RULES
#undef ROUND
}

#endif
