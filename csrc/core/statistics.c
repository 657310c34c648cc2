#include "statistics.h"

#include <math.h>

static const double not_a_number = NAN;

double efp_poison_of(const efp_exact *exact, int quantity) {
    const double *counts = exact->poison[quantity];
    return (counts[NANS] != 0 ? not_a_number : 0) +
           (counts[POSITIVE_INFINITIES] != 0 ? INFINITY : 0) -
           (counts[NEGATIVE_INFINITIES] != 0 ? INFINITY : 0);
}

static double total(efp_exact *exact, const efp_formula *formula, const int signs[QUANTITIES],
                    int part, efp_number *result) {
    (void)signs;
    double special = efp_poison_of(exact, SUM_REAL + part);
    efp_number_add(result, &exact->finite[SUM_REAL + part], 1);
    for (int i = 0; i < 2; i++) {
        double initial = formula->initial[part][i];
        if (!isfinite(initial)) return special + initial;
        efp_number_add_double(result, initial);
    }
    if (formula->divisor > 1) {
        efp_number *divisor = &exact->finite[SQUARES]; /* which a total does not need */
        efp_number_clear(divisor);
        efp_number_add_double(divisor, formula->divisor);
        efp_number_normalize(divisor);
        efp_number_divide(result, divisor);
    }
    return special;
}

static double triple_total(efp_exact *exact, const efp_formula *formula,
                           const int signs[QUANTITIES], int part, efp_number *result) {
    (void)formula;
    (void)signs;
    (void)part;
    efp_number_add(result, &exact->finite[PRODUCTS], 1);
    return efp_poison_of(exact, PRODUCTS);
}

/* |z|**2 of a quantity and the imaginary part that follows it. */
static void add_modulus(efp_number *sum, const efp_number z[2], int sign) {
    for (int part = 0; part < 2; part++) efp_number_add_times(sum, &z[part], &z[part], sign);
}

static double mean(efp_exact *exact, const efp_formula *formula, const int signs[QUANTITIES],
                   int part, efp_number *result) {
    (void)formula;
    const efp_number *sum = &exact->finite[SUM_REAL];
    const efp_number *weight = &exact->finite[WEIGHT_REAL];
    double special = efp_poison_of(exact, SUM_REAL + part);
    double special_weight = efp_poison_of(exact, WEIGHT_REAL) + efp_poison_of(exact, WEIGHT_IMAG);
    bool is_finite = special == 0 && efp_poison_of(exact, SUM_IMAG - part) == 0;
    if (special_weight != 0) return is_finite ? 0 / special_weight : not_a_number;
    if (signs[WEIGHT_IMAG] == 0) {
        if (signs[WEIGHT_REAL] == 0) return not_a_number;
        efp_number_add(result, &sum[part], 1);
        efp_number_divide(result, weight);
        return special * signs[WEIGHT_REAL];
    }
    if (!is_finite) return not_a_number;
    efp_number modulus;
    efp_number_clear(&modulus);
    add_modulus(&modulus, weight, 1);
    efp_number_normalize(&modulus);
    efp_number_add_times(result, &sum[part], &weight[0], 1);
    efp_number_add_times(result, &sum[1 - part], &weight[1], part ? -1 : 1);
    efp_number_divide(result, &modulus);
    return 0;
}

static bool has_moments(const efp_exact *exact, int weight_sign) {
    for (int q = 0; q < QUANTITIES; q++) {
        if (efp_poison_of(exact, q) != 0) return false;
    }
    return weight_sign != 0;
}

/* Sets `result` to a b - c d, and returns its sign. */
static int determinant(const efp_exact *exact, int a, int b, int c, int d, efp_number *result) {
    efp_number_clear(result);
    efp_number_add_times(result, &exact->finite[a], &exact->finite[b], 1);
    efp_number_add_times(result, &exact->finite[c], &exact->finite[d], -1);
    return efp_number_normalize(result);
}

static int joint_comoment(const efp_exact *exact, efp_number *result) {
    return determinant(exact, PRODUCTS, WEIGHT_REAL, COVARIATE_SUM, SUM_REAL, result);
}

static int covariate_comoment(const efp_exact *exact, efp_number *result) {
    return determinant(exact, COVARIATE_SQUARES, WEIGHT_REAL, COVARIATE_SUM, COVARIATE_SUM, result);
}

static void multiply(efp_number *number, const efp_number *factor) {
    efp_number product;
    efp_number_clear(&product);
    efp_number_normalize(number);
    efp_number_add_times(&product, number, factor, 1);
    efp_number_normalize(&product);
    efp_number_clear(number);
    efp_number_add(number, &product, 1);
    efp_number_normalize(number);
}

/* No weight is negative, so a divisor that is not positive means too few values. */
static double over_squared_weights(efp_exact *exact, double ddof, efp_number *result) {
    efp_number *factor = &exact->finite[SQUARES], divisor; /* a covariance has no squares */
    efp_number_clear(factor);
    efp_number_add_double(factor, ddof);
    efp_number_normalize(factor);
    if (determinant(exact, WEIGHT_REAL, WEIGHT_REAL, SQUARES, SQUARED_WEIGHTS, &divisor) <= 0)
        return not_a_number;
    efp_number_divide(result, &divisor);
    return 0;
}

/* Or a covariance. */
static double variance(efp_exact *exact, const efp_formula *formula, const int signs[QUANTITIES],
                       int part, efp_number *result) {
    (void)part;
    int weight_sign = signs[WEIGHT_REAL];
    if (weight_sign == 0 && formula->times_weight && formula->skips_nan && has_moments(exact, 1))
        return 0;
    if (!has_moments(exact, weight_sign)) return not_a_number;
    const efp_number *weight = &exact->finite[WEIGHT_REAL];
    if (formula->form == COVARIANCE) {
        joint_comoment(exact, result);
        if (formula->squares_weights) return over_squared_weights(exact, formula->ddof, result);
    } else {
        efp_number_add_times(result, &exact->finite[SQUARES], weight, 1);
        add_modulus(result, &exact->finite[SUM_REAL], -1);
    }
    if (formula->times_weight) {
        efp_number_divide(result, weight);
        return 0;
    }

    efp_number freedom;
    efp_number_clear(&freedom);
    const efp_number *count = formula->ddof_of_count ? &exact->finite[formula->count] : weight;
    efp_number_add(&freedom, count, 1);
    efp_number_add_double(&freedom, -formula->ddof);
    int freedom_sign = efp_number_normalize(&freedom);
    if (freedom_sign == 0 ||
        (freedom_sign < 0 && (weight_sign > 0 || count != weight))) { /* NumPy divides by zero */
        bool is_nan = formula->skips_nan || formula->form == COVARIANCE;
        return is_nan || efp_number_normalize(result) <= 0 ? not_a_number : INFINITY;
    }
    efp_number divisor;
    efp_number_clear(&divisor);
    efp_number_add_times(&divisor, weight, &freedom, 1);
    efp_number_normalize(&divisor);
    if (formula->ddof_of_count) {
        multiply(result, count);
        multiply(&divisor, weight);
    }
    efp_number_divide(result, &divisor);
    return 0;
}

static double root_of(double special, efp_number *result) {
    if (special != 0) return special;
    if (efp_number_normalize(result) < 0) return not_a_number; /* from negative weights */
    efp_number_root(result);
    return 0;
}

static double deviation(efp_exact *exact, const efp_formula *formula, const int signs[QUANTITIES],
                        int part, efp_number *result) {
    return root_of(variance(exact, formula, signs, part, result), result);
}

static double norm(efp_exact *exact, const efp_formula *formula, const int signs[QUANTITIES],
                   int part, efp_number *result) {
    (void)formula;
    (void)signs;
    (void)part;
    efp_number_add(result, &exact->finite[SQUARES], 1);
    return root_of(efp_poison_of(exact, SQUARES), result);
}

/* The root of the square, with the sign put back. Negative weights can make a variance negative or
 * the square exceed one, and then there is no correlation. */
static double correlation(efp_exact *exact, const efp_formula *formula, const int signs[QUANTITIES],
                          int part, efp_number *result) {
    (void)formula;
    (void)part;
    int weight_sign = signs[WEIGHT_REAL];
    efp_number comoment;
    efp_number divisor;
    if (!has_moments(exact, weight_sign) || covariate_comoment(exact, &comoment) <= 0 ||
        determinant(exact, SQUARES, WEIGHT_REAL, SUM_REAL, SUM_REAL, result) <= 0)
        return not_a_number;
    efp_number_clear(&divisor);
    efp_number_add_times(&divisor, &comoment, result, 1);
    efp_number_normalize(&divisor);
    int sign = joint_comoment(exact, &comoment);
    efp_number *square = &exact->finite[SQUARES]; /* which has served */
    efp_number_clear(square);
    efp_number_add_times(square, &comoment, &comoment, 1);
    efp_number_normalize(square);
    efp_number_clear(&comoment);
    efp_number_add(&comoment, &divisor, 1);
    efp_number_add(&comoment, square, -1);
    if (efp_number_normalize(&comoment) < 0) return not_a_number;
    efp_number_divide(square, &divisor);
    efp_number_root(square);
    efp_number_normalize(square);
    efp_number_clear(result);
    efp_number_add(result, square, sign);
    return 0;
}

static double regression(efp_exact *exact, const efp_formula *formula, const int signs[QUANTITIES],
                         int part, efp_number *result) {
    efp_number divisor;
    if (!has_moments(exact, signs[WEIGHT_REAL]) || covariate_comoment(exact, &divisor) == 0)
        return not_a_number;
    if (part == 0) {
        efp_number *unit = &exact->finite[SQUARES]; /* which a line does not need */
        efp_number_clear(unit);
        efp_number_add_double(unit, formula->slope_unit);
        efp_number_normalize(unit);
        joint_comoment(exact, result);
        multiply(result, unit);
    } else {
        determinant(exact, SUM_REAL, COVARIATE_SQUARES, COVARIATE_SUM, PRODUCTS, result);
    }
    efp_number_divide(result, &divisor);
    return 0;
}

static double rmse(efp_exact *exact, const efp_formula *formula, const int signs[QUANTITIES],
                   int part, efp_number *result) {
    (void)formula;
    (void)part;
    if (!has_moments(exact, signs[WEIGHT_REAL])) return not_a_number;
    efp_number_add(result, &exact->finite[SQUARES], 1);
    efp_number_add(result, &exact->finite[PRODUCTS], -2);
    efp_number_add(result, &exact->finite[COVARIATE_SQUARES], 1);
    efp_number_divide(result, &exact->finite[WEIGHT_REAL]);
    return root_of(0, result);
}

/* Returns a + factor * b * c, as a wide number. `a` may be NULL. */
static efp_number *plus_times(efp_exact *exact, const efp_number *a, int factor,
                              const efp_number *b, const efp_number *c) {
    efp_number *sum = efp_new_wide_number(exact);
    if (a) efp_number_add(sum, a, 1);
    efp_number_add_times(sum, b, c, factor);
    efp_number_normalize(sum);
    return sum;
}

static efp_number *times(efp_exact *exact, const efp_number *a, const efp_number *b) {
    return plus_times(exact, NULL, 1, a, b);
}

/* Returns factor * a + b, as a wide number. */
static efp_number *linear(efp_exact *exact, int factor, const efp_number *a, double b) {
    efp_number *sum = efp_new_wide_number(exact);
    efp_number_add(sum, a, factor);
    efp_number_add_double(sum, b);
    efp_number_normalize(sum);
    return sum;
}

static int sign_of(const efp_number *normalized) {
    return normalized->low == normalized->high      ? 0
           : DIGIT(normalized, normalized->low) > 0 ? 1
                                                    : -1;
}

/* W**n times the central moment of order n, by Horner's rule in the sum S. */
static efp_number *central_moment(efp_exact *exact, int n) {
    static const int coefficients[5][5] = {[2] = {0, -1, 1}, {0, 2, -3, 1}, {0, -3, 6, -4, 1}};
    const efp_number *weight = &exact->finite[WEIGHT_REAL], *sum = &exact->finite[SUM_REAL];
    const efp_number *power = weight;
    efp_number *moment = linear(exact, coefficients[n][1], sum, 0);
    for (int k = 2; k <= n; k++) {
        if (k > 2) power = times(exact, power, weight);
        moment = plus_times(exact, times(exact, moment, sum), coefficients[n][k], power,
                            &exact->finite[efp_place_of_power(k)]);
    }
    return moment;
}

/* C2, or NULL if there is no standardized moment of order n: the variance is not positive, or a
 * sample is too small for the correction. */
static const efp_number *spread_for(efp_exact *exact, const efp_formula *formula, int weight_sign,
                                    int n) {
    if (!has_moments(exact, weight_sign) ||
        (formula->is_unbiased &&
         sign_of(linear(exact, 1, &exact->finite[WEIGHT_REAL], 1 - n)) <= 0))
        return NULL;
    const efp_number *second = central_moment(exact, 2);
    return sign_of(second) > 0 ? second : NULL;
}

/* The root of the square, with the sign put back. The correction of the square is
 * W (W - 1) / (W - 2)**2, which makes 14 factors. */
static double skewness(efp_exact *exact, const efp_formula *formula, const int signs[QUANTITIES],
                       int part, efp_number *result) {
    (void)part;
    const efp_number *weight = &exact->finite[WEIGHT_REAL];
    const efp_number *second = spread_for(exact, formula, signs[WEIGHT_REAL], 3);
    if (!second) return not_a_number;
    const efp_number *third = central_moment(exact, 3), *factor = second;
    efp_number *square = times(exact, third, third);
    if (formula->is_unbiased) {
        square = times(exact, square, times(exact, weight, linear(exact, 1, weight, -1)));
        factor = times(exact, second, linear(exact, 1, weight, -2));
    }
    efp_number_divide(square, times(exact, times(exact, factor, factor), second));
    efp_number_root(square);
    efp_number_normalize(square);
    efp_number_add(result, square, sign_of(third) * signs[WEIGHT_REAL]);
    return 0;
}

/* The corrected excess is (W - 1) ((W + 1) C4 - 3 (W - 1) C2**2) / ((W - 2) (W - 3) C2**2). */
static double kurtosis(efp_exact *exact, const efp_formula *formula, const int signs[QUANTITIES],
                       int part, efp_number *result) {
    (void)part;
    const efp_number *weight = &exact->finite[WEIGHT_REAL];
    const efp_number *second = spread_for(exact, formula, signs[WEIGHT_REAL], 4);
    if (!second) return not_a_number;
    const efp_number *below = times(exact, second, second);
    efp_number *above = central_moment(exact, 4);
    if (formula->is_unbiased) {
        const efp_number *less = linear(exact, 1, weight, -1);
        above = times(exact, above, linear(exact, 1, weight, 1));
        above = times(exact, plus_times(exact, above, -3, below, less), less);
        below = times(exact, times(exact, below, linear(exact, 1, weight, -2)),
                      linear(exact, 1, weight, -3));
    }
    efp_number_add(above, below, 3 * (formula->is_unbiased + formula->is_pearsons - 1));
    efp_number_divide(above, below);
    efp_number_normalize(above);
    efp_number_add(result, above, 1);
    return 0;
}

/* A row lists its sums as X(power of y, power of x). Each has a fixed place, by which the loops and
 * stored totals know it. Wide sums take the places of a second variable. */
/* clang-format off */
#define PLACE(y, x) \
    ((x) == 0 ? ((y) == 0 ? WEIGHT_REAL : (y) == 1 ? SUM_REAL : SQUARES) \
              : (y) == 1 ? PRODUCTS : (x) == 1 ? COVARIATE_SUM : COVARIATE_SQUARES)
#define IS_WIDE(y, x) ((y) + (x) > 2)

#define MONOMIAL(y, x) {{y, x}},
#define NARROW_BIT(y, x) | (IS_WIDE(y, x) ? 0 : 1U << PLACE(y, x))
#define WIDE_BITS(y, x) | (!IS_WIDE(y, x) ? 0 : (y) == 3 ? 1U << CUBES | 1U << CUBES_BEYOND \
                                                         : 1U << FOURTHS | 1U << FOURTHS_BEYOND)
#define HAS_X(y, x) || (x) > 0
#define HAS_TOO_MANY_FACTORS(y, x) || ((y) + (x) + 1 > MAX_FACTORS)
#define ZERO_IF_IT_FITS(list) !sizeof(struct { \
    _Static_assert(!(0 list(HAS_TOO_MANY_FACTORS)), "a monomial has too many factors"); \
    _Static_assert(!(0 list(WIDE_BITS)) || !(0 list(HAS_X)), "wide sums are of one variable"); \
    char member; })
#define SUMS(list) {list(MONOMIAL)}, 0 list(HAS_X), 0 list(NARROW_BIT) list(WIDE_BITS), \
                   ZERO_IF_IT_FITS(list) list(WIDE_BITS)

#define SUM(X) X(1, 0)
#define SUM_AND_WEIGHT(X) SUM(X) X(0, 0)
#define SQUARES_ALONE(X) X(2, 0)
#define PRODUCTS_ALONE(X) X(1, 1)
#define MOMENTS(X) SUM_AND_WEIGHT(X) SQUARES_ALONE(X)
#define JOINT(X) SUM_AND_WEIGHT(X) X(0, 1) X(1, 1)
#define LINE(X) JOINT(X) X(0, 2)
#define ALL_PAIRS(X) LINE(X) SQUARES_ALONE(X)
#define TO_CUBES(X) MOMENTS(X) X(3, 0)
#define TO_FOURTHS(X) TO_CUBES(X) X(4, 0)
#define DISTANCE(X) X(0, 0) X(2, 0) X(1, 1) X(0, 2)

const efp_form_row efp_forms[FORMS] = {
    /*               sums                  formula      is real  degrees in y and x  shift */
    [TOTAL] =       {SUMS(SUM),            total,       false,   {{1, 0}, {1, 0}},   NO_SHIFT},
    [MEAN] =        {SUMS(SUM_AND_WEIGHT), mean,        false,   {{1, 0}, {1, 0}},   NO_SHIFT},
    [VARIANCE] =    {SUMS(MOMENTS),        variance,    true,    {{2, 0}},           ANY_CONSTANT},
    [STD] =         {SUMS(MOMENTS),        deviation,   true,    {{1, 0}},           ANY_CONSTANT},
    [NORM] =        {SUMS(SQUARES_ALONE),  norm,        true,    {{1, 0}},           NO_SHIFT},
    [COVARIANCE] =  {SUMS(JOINT),          variance,    false,   {{1, 1}},           NO_SHIFT},
    [CORRELATION] = {SUMS(ALL_PAIRS),      correlation, false,   {{0, 0}},           NO_SHIFT},
    [REGRESSION] =  {SUMS(LINE),           regression,  false,   {{1, -1}, {1, 0}},  NO_SHIFT},
    [SKEWNESS] =    {SUMS(TO_CUBES),       skewness,    true,    {{0, 0}},           ANY_CONSTANT},
    [KURTOSIS] =    {SUMS(TO_FOURTHS),     kurtosis,    true,    {{0, 0}},           ANY_CONSTANT},
    [RMSE] =        {SUMS(DISTANCE),       rmse,        true,    {{1, 0}},           ITS_COVARIATE},
    [TRIPLE_TOTAL] = {SUMS(PRODUCTS_ALONE), triple_total, true,  {{1, 1}},           NO_SHIFT},
};
/* clang-format on */
