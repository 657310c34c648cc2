/* The formula of each statistic on balls. core/statistics.c has the exact ones. A form that has
 * none here is rounded from its digits. */
#ifndef EFP_KERNELS_BALL_FORMULAS_H
#define EFP_KERNELS_BALL_FORMULAS_H

#include "rules.h"

/* `part` is 1 for an imaginary part or an intercept. */
typedef const balls *ball_formula(evaluation *work, int part);

static const balls *total(evaluation *work, int part) {
    take_poison_of(work, SUM_REAL + part, 1);
    const balls *sum = summed(work, SUM_REAL + part);
    for (int term = 0; term < 2; term++) {
        double initial = work->formula->initial[part][term];
        if (!isfinite(initial)) {
            add_poisoned_initial(work, sum, initial);
            break;
        }
        if (initial == 0) continue;
        sum = sum_of(work, sum, constant_of(work, initial));
        if (work->scales[0]) memset(work->unproved, UINT8_MAX, sizeof work->unproved);
    }
    const double divisor = work->formula->divisor;
    return divisor > 1 ? quotient_of(work, sum, constant_of(work, divisor)) : sum;
}

static const balls *triple_total(evaluation *work, int part) {
    (void)part;
    take_poison_of(work, PRODUCTS, 1);
    return summed(work, PRODUCTS);
}

static const balls *mean(evaluation *work, int part) {
    take_poison_of(work, SUM_REAL + part, 1);
    const balls *weight = summed(work, WEIGHT_REAL);
    weigh_specials(work, weight);
    return quotient_of(work, summed(work, SUM_REAL + part), weight);
}

static const balls *norm(evaluation *work, int part) {
    (void)part;
    take_poison_of(work, SQUARES, 1);
    return root_of(work, summed(work, SQUARES));
}

/* The weight, for a statistic that any poison or a weight of zero makes NaN. */
static const balls *weight_of_moments(evaluation *work) {
    nan_for_any_poison(work);
    const balls *weight = summed(work, WEIGHT_REAL);
    const bool may_be_zero = work->formula->times_weight && work->formula->skips_nan;
    (may_be_zero ? unproved_unless_positive : nan_where_zero)(work, weight);
    return weight;
}

/* W Sxy - Sx Sy */
static const balls *comoment(evaluation *work, const balls *weight, efp_quantity products,
                             const balls *x, const balls *y) {
    const balls *result = determinant_of(work, summed(work, products), weight, x, y);
    zero_for_one_value(work, weight, result);
    return result;
}

/* The comoment over W (W - ddof), or with `ddof_of_count` over W**2 (n - ddof) / n. */
static const balls *over_freedom(evaluation *work, const balls *weight, const balls *above) {
    const efp_formula *formula = work->formula;
    bool recounts = formula->ddof_of_count && formula->count != WEIGHT_REAL;
    const balls *count = recounts ? summed(work, formula->count) : weight;
    const balls *freedom =
        formula->ddof == 0 ? count : sum_of(work, count, constant_of(work, -formula->ddof));
    divide_by_no_freedom(work, weight, freedom, above);
    const balls *below = times(work, weight, freedom);
    return recounts ? quotient_of(work, times(work, above, count), times(work, below, weight))
                    : quotient_of(work, above, below);
}

static const balls *variance(evaluation *work, int part) {
    (void)part;
    const balls *weight = weight_of_moments(work), *sum = summed(work, SUM_REAL);
    const balls *above = determinant_of(work, summed(work, SQUARES), weight, sum, sum);
    if (has_sum(&work->summaries[SUM_IMAG])) {
        sum = summed(work, SUM_IMAG);
        above = determinant_of(work, above, constant_of(work, 1), sum, sum);
    }
    zero_for_one_value(work, weight, above);
    if (work->formula->times_weight) return quotient_of(work, above, weight);
    return over_freedom(work, weight, above);
}

static const balls *deviation(evaluation *work, int part) {
    return root_of(work, variance(work, part));
}

static const balls *covariance(evaluation *work, int part) {
    (void)part;
    const balls *weight = weight_of_moments(work);
    const balls *x = summed(work, COVARIATE_SUM), *y = summed(work, SUM_REAL);
    const balls *above = comoment(work, weight, PRODUCTS, x, y);
    if (!work->formula->squares_weights) return over_freedom(work, weight, above);
    const balls *below = determinant_of(work, weight, weight, summed(work, SQUARED_WEIGHTS),
                                        constant_of(work, work->formula->ddof));
    nan_unless_positive(work, below);
    return quotient_of(work, above, below);
}

static const balls *correlation(evaluation *work, int part) {
    (void)part;
    const balls *weight = weight_of_moments(work);
    const balls *x = summed(work, COVARIATE_SUM), *y = summed(work, SUM_REAL);
    const balls *of_x = comoment(work, weight, COVARIATE_SQUARES, x, x);
    const balls *of_y = comoment(work, weight, SQUARES, y, y);
    nan_where_zero(work, of_x);
    nan_where_zero(work, of_y);
    const balls *result = quotient_of(work, comoment(work, weight, PRODUCTS, x, y),
                                      root_of(work, times(work, of_x, of_y)));
    unproved_from_one(work, result);
    return result;
}

static const balls *mean_of_variable(evaluation *work, const balls *weight, efp_quantity quantity,
                                     const balls *sum) {
    const balls *result = quotient_of(work, sum, weight);
    return work->summaries[quantity].pivots ? sum_of(work, result, pivots_of(work, quantity))
                                            : result;
}

/* The slope, and the mean of y less the slope times the mean of x. */
static const balls *regression(evaluation *work, int part) {
    enum { WEIGHT, X, Y, SLOPE };
    const balls **kept = work->kept;
    if (!work->goes_on) {
        kept[WEIGHT] = weight_of_moments(work);
        kept[X] = summed(work, COVARIATE_SUM);
        kept[Y] = summed(work, SUM_REAL);
        const balls *of_x = comoment(work, kept[WEIGHT], COVARIATE_SQUARES, kept[X], kept[X]);
        nan_where_zero(work, of_x);
        kept[SLOPE] =
            quotient_of(work, comoment(work, kept[WEIGHT], PRODUCTS, kept[X], kept[Y]), of_x);
        /* An intercept takes the room for this too, as it does if it goes on from the slope. */
        double unit = work->formula->slope_unit;
        const balls *slope =
            unit == 1 ? kept[SLOPE] : times(work, kept[SLOPE], constant_of(work, unit));
        if (part == 0) return slope;
    }
    return determinant_of(work, mean_of_variable(work, kept[WEIGHT], SUM_REAL, kept[Y]),
                          constant_of(work, 1), kept[SLOPE],
                          mean_of_variable(work, kept[WEIGHT], COVARIATE_SUM, kept[X]));
}

/* A loop that has subtracted the variables leaves only squares. */
static const balls *rmse(evaluation *work, int part) {
    (void)part;
    const balls *weight = weight_of_moments(work), *squares = summed(work, SQUARES);
    if (has_sum(&work->summaries[PRODUCTS]) || has_sum(&work->summaries[COVARIATE_SQUARES]))
        squares =
            determinant_of(work, sum_of(work, squares, summed(work, COVARIATE_SQUARES)),
                           constant_of(work, 1), summed(work, PRODUCTS), constant_of(work, 2));
    return root_of(work, quotient_of(work, squares, weight));
}

static const balls *plus(evaluation *work, const balls *a, double constant) {
    return sum_of(work, a, constant_of(work, constant));
}

/* With Sn the sum of the powers n, these are W, S1, S3, C2 and W S3 - S1 S2. */
typedef struct {
    const balls *weight, *sum, *cubes, *second, *lopsided;
} moments;

static moments moments_of(evaluation *work) {
    const balls *weight = weight_of_moments(work), *sum = summed(work, SUM_REAL);
    const balls *squares = summed(work, SQUARES), *cubes = summed(work, CUBES);
    const balls *second = determinant_of(work, squares, weight, sum, sum);
    zero_for_one_value(work, weight, second);
    nan_where_zero(work, second);
    return (moments){weight, sum, cubes, second, determinant_of(work, cubes, weight, sum, squares)};
}

/* C3 is W (W S3 - S1 S2) - 2 S1 C2. Two values have none (lemma "one value"). */
static const balls *skewness(evaluation *work, int part) {
    (void)part;
    const moments of = moments_of(work);
    const balls *third =
        determinant_of(work, of.lopsided, of.weight, sum_of(work, of.sum, of.sum), of.second);
    zero_for_count(work, of.weight, 2, third);
    const balls *result =
        quotient_of(work, third, times(work, of.second, root_of(work, of.second)));
    if (!work->formula->is_unbiased) return result;
    const balls *spare = plus(work, of.weight, -2);
    nan_unless_positive(work, spare);
    const balls *pairs = times(work, of.weight, plus(work, of.weight, -1));
    return times(work, result, quotient_of(work, root_of(work, pairs), spare));
}

/* ((W + 1) excess + 6) (W - 1) / ((W - 2) (W - 3)) */
static const balls *corrected_excess(evaluation *work, const balls *weight, const balls *excess) {
    const balls *spare = plus(work, weight, -3);
    nan_unless_positive(work, spare);
    const balls *factor =
        quotient_of(work, plus(work, weight, -1), times(work, plus(work, weight, -2), spare));
    return times(work, plus(work, times(work, excess, plus(work, weight, 1)), 6), factor);
}

/* C4 is W**2 (W S4 - S1 S3) - 3 S1 (W (W S3 - S1 S2) - S1 C2). */
static const balls *kurtosis(evaluation *work, int part) {
    (void)part;
    const efp_formula *formula = work->formula;
    const moments of = moments_of(work);
    const balls *fourth = determinant_of(
        work, determinant_of(work, summed(work, FOURTHS), of.weight, of.sum, of.cubes),
        times(work, of.weight, of.weight), times(work, of.sum, constant_of(work, 3)),
        determinant_of(work, of.lopsided, of.weight, of.sum, of.second));
    const balls *ratio = quotient_of(work, fourth, times(work, of.second, of.second));
    if (formula->is_pearsons && !formula->is_unbiased) return ratio;
    const balls *excess = plus(work, ratio, -3);
    if (formula->is_unbiased) excess = corrected_excess(work, of.weight, excess);
    return formula->is_pearsons ? plus(work, excess, 3) : excess;
}

static ball_formula *ball_formula_of(efp_form form) {
    static ball_formula *const formulas[FORMS] = {[TOTAL] = total,
                                                  [TRIPLE_TOTAL] = triple_total,
                                                  [MEAN] = mean,
                                                  [VARIANCE] = variance,
                                                  [STD] = deviation,
                                                  [NORM] = norm,
                                                  [COVARIANCE] = covariance,
                                                  [CORRELATION] = correlation,
                                                  [REGRESSION] = regression,
                                                  [SKEWNESS] = skewness,
                                                  [KURTOSIS] = kurtosis,
                                                  [RMSE] = rmse};
    return efp_form_is_known(form) ? formulas[form] : NULL;
}

#endif
