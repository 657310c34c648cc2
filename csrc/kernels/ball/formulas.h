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
    return sum;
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
    nan_where_zero(work, weight);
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
    if (work->summaries[SUM_IMAG].count[VALUE] + work->summaries[SUM_IMAG].count[BOUND] > 0) {
        sum = summed(work, SUM_IMAG);
        above = determinant_of(work, above, constant_of(work, 1), sum, sum);
    }
    zero_for_one_value(work, weight, above);
    return over_freedom(work, weight, above);
}

static const balls *deviation(evaluation *work, int part) {
    return root_of(work, variance(work, part));
}

static const balls *covariance(evaluation *work, int part) {
    (void)part;
    const balls *weight = weight_of_moments(work);
    const balls *x = summed(work, COVARIATE_SUM), *y = summed(work, SUM_REAL);
    return over_freedom(work, weight, comoment(work, weight, PRODUCTS, x, y));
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

static ball_formula *ball_formula_of(efp_form form) {
    static ball_formula *const formulas[FORMS] = {[TOTAL] = total,
                                                  [TRIPLE_TOTAL] = triple_total,
                                                  [MEAN] = mean,
                                                  [VARIANCE] = variance,
                                                  [STD] = deviation,
                                                  [NORM] = norm,
                                                  [COVARIANCE] = covariance,
                                                  [CORRELATION] = correlation,
                                                  [REGRESSION] = regression};
    return efp_form_is_known(form) ? formulas[form] : NULL;
}

#endif
