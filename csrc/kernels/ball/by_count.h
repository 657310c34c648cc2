/* Totals, means and variances whose weight is a count, in fewer passes than round_lanes takes. This
 * is for loops that have a result for every element. It stops at whatever is unusual. */
#ifndef EFP_KERNELS_BALL_BY_COUNT_H
#define EFP_KERNELS_BALL_BY_COUNT_H

#include "rounding.h"

/* A vector for each result. Parts and bounds that a sum lacks are NULL. No sum has overflowed,
 * and one that has no bounds is below 2**98 times a power of two that divides it. */
typedef struct {
    const vec *parts[3], *bounds;
} sum_vectors;

typedef struct {
    /* For a variance these are of the values less one of them, and the bound of the squares covers
     * both sums. With u = 2**-53, it is at least 8 u of them in one double. In two, it is at least
     * 128 u**2 of them, and 8 u of what the low parts add to the comoment over the count. */
    sum_vectors sum, squares;
    /* Where the squares are below this, both sums are exact in spite of that bound. In one double
     * it is below 2**53 times the square of a power of two that divides the values. */
    vec exact_squares;
    const vec *counts; /* or NULL if all are `count` */
    double count;
    const vec *scales; /* as in efp_summary */
    bool has_poison;   /* which is then in the first part */
} counted_sums;

/* Up to there, a count times a midpoint of floats is an even double, and its square is a count. */
EFP_INLINE bool can_round_by_count(const efp_formula *formula, double largest_count) {
    return is_float_or_double(formula->type) && formula->initial[0][0] == 0 &&
           !formula->zero_weight_fails && largest_count < 0x1p25 &&
           (formula->ddof == 0 || formula->ddof == 1);
}

/* Fewer values give NaN. One value has no comoment to divide by no freedom. */
EFP_INLINE double fewest_values(const efp_formula *formula) {
    double own = formula->form == TOTAL ? 0 : formula->form == MEAN ? 1 : formula->ddof + 1;
    return GREATEST(formula->min_count, own);
}

EFP_INLINE ball vectors_at(sum_vectors of, size_t i, int length, bool has_bounds) {
    return (ball){of.parts[0][i], length > 1 ? of.parts[1][i] : splat(0),
                  has_bounds ? of.bounds[i] : splat(0)};
}

/* These are constants. */
typedef struct {
    efp_type type;
    int length;
    bool has_bounds, is_mean;
    bool is_usual; /* one count serves all, and nothing is scaled, poisoned or too few */
} sum_kind;

/* An exact sum s + e needs no test. This gives a double that converts to the result.
 *
 * For a float, s is made odd if e is not zero. The count n times any midpoint of floats is an even
 * double, so s / n is on the same side of it as the mean, and too far from it to round to it.
 *
 * For a double, the mean is q + t / n, with q near s / n and t = (s - q n) + e, whose first part is
 * exact. If the mean is a midpoint, t and t / n are exact. If not, it is 2**-98 q or more from one,
 * and the roundings of t and t / n lose under 2**-102 q. The sum must be zero or above 2**-800. */
EFP_INLINE vec exact_result(ball sum, count_reciprocal by, sum_kind kind) {
    if (kind.type == EFP_FLOAT32) {
        vec near = kind.length > 1 ? sum.high + sum.low : sum.high;
        /* A midpoint of floats ends in 28 zeros. */
        bool may_tie = kind.length > 1 && (kind.is_mean || any((uvec)near << 36 == 0));
        sum.high = may_tie ? add_to_odd(sum.high, sum.low) : near;
        if (!kind.is_mean) return sum.high;
        return kind.is_usual ? divide_by_count((ball){.high = sum.high}, by, 1).high
                             : sum.high / by.count;
    }
    if (!kind.is_mean) return kind.length > 1 ? sum.high + sum.low : sum.high;
    if (kind.length > 1) sum = renormalize(sum);
    vec first = product_of(sum.high, by.high);
    ball rest = {.high = fused(-first, by.count, sum.high) + sum.low};
    return first + divide_by_count(rest, by, 1).high;
}

/* The same for a loop that rounds as it goes, and counts the values that are not NaN. Those are
 * poison unless they are skipped, so `needed` is then the number of all values, and else zero. */
EFP_INLINE vec exact_result_of_count(ball sum, vec count, double fewest, double needed,
                                     sum_kind kind) {
    vec result = exact_result(sum, reciprocal_of_count(count), kind);
    return pick(count < GREATEST(fewest, needed), splat(NAN), result);
}

/* For a double whose values were multiplied by `scale`, and whose degree in them is one or two. */
EFP_INLINE rounding scaled_by(vec scale, int degree) {
    vec again = degree == 2 ? scale : splat(1);
    vec floor = product_of(product_of(splat(DBL_MIN), scale), again);
    return (rounding){EFP_FLOAT64, 2, true, {inverse_above(scale), inverse_above(again)}, floor};
}

EFP_INLINE ivec try_sum(ball sum, count_reciprocal by, const vec *scale, sum_kind kind,
                        vec *result) {
    const int length = kind.type == EFP_FLOAT64 ? 2 : 1;
    if (kind.length > 1 && length == 1) sum = (ball){sum.high, {0}, sum.bound + magnitude(sum.low)};
    if (kind.is_mean && length == 1) { /* the margin of any bound covers the quotient's rounding */
        sum = (ball){exact_result(sum, by, kind), {0}, product_of(sum.bound, by.high)};
    } else if (kind.is_mean) {
        sum = divide_by_count(sum, by, length);
    }
    if (scale && length > 1) return try_round(sum, splat(0), scaled_by(*scale, 1), result);
    return try_round(sum, splat(0), (rounding){.type = kind.type, .length = length}, result);
}

/* For a total that lies beside a tie, such as a huge product and small ones. */
__attribute__((noinline)) static ivec try_long_total(const sum_vectors *of, size_t i, efp_type type,
                                                     vec *result) {
    ball high = two_sum(of->parts[0][i], of->parts[1][i]);
    ball low = two_sum(high.low, of->parts[2] ? of->parts[2][i] : splat(0));
    high = two_sum(high.high, low.high);
    low = two_sum(high.low, low.low);
    return try_round((ball){high.high, low.high, of->bounds[i]}, low.low,
                     (rounding){.type = type, .length = 3}, result);
}

EFP_INLINE size_t round_sums_as(const efp_formula *formula, const counted_sums *given, size_t i,
                                size_t end, vec *results, sum_kind kind) {
    counted_sums in = *given;
    if (kind.is_usual) in.counts = in.scales = NULL;
    const double fewest = fewest_values(formula);
    count_reciprocal by = {.count = splat(in.count)};
    if (kind.is_mean) by = reciprocal_of_count(by.count);
    for (; i < end; i++) {
        if (in.counts) by.count = in.counts[i];
        if (in.counts && kind.is_mean) by = reciprocal_of_count(by.count);
        ball sum = vectors_at(in.sum, i, kind.length, kind.has_bounds);
        if (kind.length > 2) sum.bound += magnitude(in.sum.parts[2][i]);
        vec result = kind.has_bounds ? splat(0) : exact_result(sum, by, kind), second;
        ivec unproved = kind.has_bounds
                            ? try_sum(sum, by, in.scales ? in.scales + i : NULL, kind, &result)
                            : (ivec){0};
        if (!kind.is_usual && !in.has_poison) {
            result = pick(by.count < fewest, splat(NAN), result);
            unproved &= by.count >= fewest;
        } else if (!kind.is_usual) {
            ivec is_nan = (by.count < fewest) | ~is_number(sum.high);
            ivec is_special = is_nan | ~is_finite(sum.high);
            result = pick(is_special, pick(is_nan, splat(NAN), sum.high), result);
            unproved &= ~is_special;
        }
        if (kind.has_bounds && __builtin_expect(any(unproved), 0)) {
            if (kind.is_mean || kind.length == 1 || in.scales ||
                any(unproved & try_long_total(&given->sum, i, kind.type, &second)))
                break;
            result = pick(unproved, second, result);
        }
        results[i] = result;
    }
    return i;
}

EFP_INLINE size_t round_sums_of(const efp_formula *formula, const counted_sums *in, size_t i,
                                size_t end, vec *results, efp_type type, bool is_mean) {
    const double fewest = fewest_values(formula);
    const bool is_usual =
        !in->has_poison && !in->scales && (in->counts ? fewest <= 0 : in->count >= fewest);
#define ROUND_AS(...) round_sums_as(formula, in, i, end, results, (sum_kind){type, __VA_ARGS__})
#define ROUND(length, has_bounds)                           \
    (is_usual ? ROUND_AS(length, has_bounds, is_mean, true) \
              : ROUND_AS(length, has_bounds, is_mean, false))
    if (!in->sum.bounds) return in->sum.parts[1] ? ROUND(2, false) : ROUND(1, false);
    if (!in->sum.parts[1]) return type == EFP_FLOAT32 ? ROUND(1, true) : i;
    if (is_mean && (in->sum.parts[2] || type == EFP_FLOAT32)) return i;
    return in->sum.parts[2] ? ROUND(3, true) : ROUND(2, true);
#undef ROUND
#undef ROUND_AS
}

/* The bound that the squares come with covers the roundings of the comoment and of its quotient. */
EFP_INLINE ball variance_at(const counted_sums *in, size_t i, vec count, count_reciprocal by,
                            bool is_root, int length) {
    ball sum = vectors_at(in->sum, i, length, false);
    ball above = determinant(vectors_at(in->squares, i, length, false), (ball){.high = count}, sum,
                             sum, length);
    ball variance = divide_by_count(length > 1 && is_root ? renormalize(above) : above, by, length);
    variance.bound = product_of(in->squares.bounds[i], product_of(count, by.high));
    return variance;
}

/* The deviation of two values is often a tie. Their sum is their distance, which if they are floats
 * is exact or far from a tie. */
EFP_INLINE ball deviation_at(const counted_sums *in, size_t i, ball variance, ivec are_two,
                             bool may_be_two, int length) {
    ball deviation = root(variance, length);
    if (!may_be_two || !any(are_two)) return deviation;
    ball sum = vectors_at(in->sum, i, length, false),
         half = {.high = product_of(magnitude(sum.high), splat(0.5))};
    if (length > 1) half = half_distance(sum.high, -sum.low);
    return (ball){pick(are_two, half.high, deviation.high), pick(are_two, half.low, deviation.low),
                  pick(are_two, half.bound, deviation.bound)};
}

/* Floats of few bits have variances that are ties. Their comoment is exact, and what its quotient
 * and root lose can be measured. */
__attribute__((noinline)) static ivec try_exact_variance(const efp_formula *formula,
                                                         const counted_sums *in, size_t i,
                                                         vec count, vec *result) {
    ball sum = {.high = in->sum.parts[0][i]}, squares = {.high = in->squares.parts[0][i]};
    ball above = {.high = determinant(squares, (ball){.high = count}, sum, sum, 1).high};
    ball value =
        divide_by_count(above, reciprocal_of_count(product_of(count, count - formula->ddof)), 1);
    if (formula->form == STD) {
        ball own = root(value, 1);
        own.bound = zero_unless((value.bound != 0) | (fused(own.high, own.high, -value.high) != 0),
                                own.bound);
        value = own;
    }
    return try_round(value, splat(0), (rounding){.type = EFP_FLOAT32, .length = 1}, result) |
           ~(product_of(count, squares.high) < in->exact_squares);
}

/* Each stage is a short loop, so that its long chains of dependent instructions overlap. */
EFP_INLINE size_t round_variances_as(const efp_formula *formula, const counted_sums *given,
                                     size_t first, size_t end, vec *results, int length) {
    enum { STAGED = 32 };
    const counted_sums in = *given;
    const double ddof = formula->ddof, fewest = fewest_values(formula);
    const bool is_root = formula->form == STD;
    const bool may_be_two = ddof == 0 && (in.counts || in.count == 2);
    const bool has_specials = in.has_poison || in.counts || in.count < fewest;
    vec count = splat(in.count);
    count_reciprocal by = reciprocal_of_count(product_of(count, count - ddof));
    const rounding how = {.type = EFP_FLOAT64, .length = 2},
                   single = {.type = EFP_FLOAT32, .length = length};
    ball staged[STAGED];
    for (; first < end; first += STAGED) {
        const size_t n = LEAST(STAGED, end - first);
        for (size_t k = 0, i = first; k < n; k++, i++) {
            if (in.counts) count = in.counts[i];
            if (in.counts) by = reciprocal_of_count(product_of(count, count - ddof));
            ball variance = variance_at(&in, i, count, by, is_root, length);
            if (length == 1 && is_root)
                variance = deviation_at(&in, i, variance, count == 2, may_be_two, 1);
            staged[k] = variance;
        }
        for (size_t k = 0, i = first; k < n && is_root && length > 1; k++, i++) {
            if (in.counts) count = in.counts[i];
            staged[k] = deviation_at(&in, i, staged[k], count == 2, may_be_two, length);
        }
        for (size_t k = 0, i = first; k < n; k++, i++) {
            vec result;
            ivec unproved = length == 1 || formula->type == EFP_FLOAT32
                                ? try_round(staged[k], splat(0), single, &result)
                            : in.scales
                                ? try_round(staged[k], splat(0),
                                            scaled_by(in.scales[i], is_root ? 1 : 2), &result)
                                : try_round(staged[k], splat(0), how, &result);
            if (has_specials) {
                if (in.counts) count = in.counts[i];
                ivec is_nan = (count < fewest) | ~is_finite(in.squares.parts[0][i]);
                result = pick(is_nan, splat(NAN), result);
                unproved &= ~is_nan;
            }
            if (__builtin_expect(any(unproved), 0)) {
                vec second;
                if (length > 1 ||
                    any(unproved & try_exact_variance(formula, given, i, count, &second)))
                    return i;
                result = pick(unproved, second, result);
            }
            results[i] = result;
        }
    }
    return end;
}

/* Whether one or two values of `type` need only the next function, of the first and the last. The
 * difference of floats is exact as a double, or far from a tie. */
EFP_INLINE bool has_half_distances(const efp_formula *formula, size_t count, efp_type type) {
    bool is_distance =
        formula->form == STD ? count == 1 || count == 2 : formula->form == VARIANCE && count == 1;
    return is_distance && formula->ddof == 0 && formula->min_count <= (double)count &&
           (formula->type == EFP_FLOAT64 || (formula->type == type && type == EFP_FLOAT32));
}

/* For a difference that does not overflow. Either that is exact, or halving it is. */
EFP_INLINE vec rounded_half_distance(vec a, vec b) {
    vec half = half_distance(a, b).high;
    return pick(is_finite(half), half, splat(NAN));
}

/* Sets doubles that convert to the results from `first` on, up to `end` or to a vector that it
 * cannot prove, and returns how far it came. */
static size_t round_by_count(const efp_formula *formula, const counted_sums *in, size_t first,
                             size_t end, vec *results) {
    const bool is_double = formula->type == EFP_FLOAT64;
    if (in->scales && !(is_double && (in->sum.bounds || in->squares.bounds))) return first;
    if (in->squares.bounds) {
        return in->squares.parts[1] ? round_variances_as(formula, in, first, end, results, 2)
                                    : round_variances_as(formula, in, first, end, results, 1);
    }
#define ROUND(type)                                                                      \
    (formula->form == MEAN ? round_sums_of(formula, in, first, end, results, type, true) \
                           : round_sums_of(formula, in, first, end, results, type, false))
    return is_double ? ROUND(EFP_FLOAT64) : ROUND(EFP_FLOAT32);
#undef ROUND
}

#endif
