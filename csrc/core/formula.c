#include "formula.h"

#include <math.h>

#include "switches.h"

const efp_type_facts efp_types[EFP_TYPES] = {
    [EFP_BOOL] = {1, .greatest = 1},
    [EFP_INT8] = {1, .least = INT8_MIN, .greatest = INT8_MAX},
    [EFP_INT16] = {2, .least = INT16_MIN, .greatest = INT16_MAX},
    [EFP_INT32] = {4, .least = INT32_MIN, .greatest = INT32_MAX},
    [EFP_INT64] = {8, .least = INT64_MIN, .greatest = INT64_MAX},
    [EFP_UINT8] = {1, .greatest = UINT8_MAX},
    [EFP_UINT16] = {2, .greatest = UINT16_MAX},
    [EFP_UINT32] = {4, .greatest = UINT32_MAX},
    [EFP_UINT64] = {8, .greatest = UINT64_MAX},
    [EFP_FLOAT16] = {2, .format = {11, -24}},
    [EFP_FLOAT32] = {4, .format = {24, -149}},
    [EFP_FLOAT64] = {8, .format = {53, LEAST_EXPONENT}},
};

static const double not_a_number = NAN;

unsigned efp_quantities_of(efp_form form) {
    enum { OF_PAIRS = 1U << SUM_REAL | 1U << WEIGHT_REAL | 1U << COVARIATE_SUM | 1U << PRODUCTS };
    static const unsigned by_form[] = {
        [TOTAL] = 1U << SUM_REAL,
        [MEAN] = 1U << SUM_REAL | 1U << WEIGHT_REAL,
        [VARIANCE] = 1U << SUM_REAL | 1U << WEIGHT_REAL | 1U << SQUARES,
        [STD] = 1U << SUM_REAL | 1U << WEIGHT_REAL | 1U << SQUARES,
        [NORM] = 1U << SQUARES,
        [COVARIANCE] = OF_PAIRS,
        [CORRELATION] = OF_PAIRS | 1U << COVARIATE_SQUARES | 1U << SQUARES,
        [REGRESSION] = OF_PAIRS | 1U << COVARIATE_SQUARES};
    return (size_t)form < sizeof by_form / sizeof *by_form ? by_form[form] : 0;
}

efp_quantity efp_count_quantity(efp_form form, bool is_weighted) {
    return !is_weighted && (efp_quantities_of(form) >> WEIGHT_REAL & 1) ? WEIGHT_REAL : COUNT;
}

void efp_exact_clear(efp_exact *exact) {
    for (int q = 0; q < QUANTITIES; q++) efp_number_clear(&exact->finite[q]);
    memset(exact->poison, 0, sizeof exact->poison);
}

static double approximate(efp_number *number) {
    return efp_number_round(number, efp_types[EFP_FLOAT64].format);
}

static void read_plane(efp_exact *exact, int plane, const efp_rows *rows, size_t lane) {
    if (plane % PLANES_PER_QUANTITY == FINITE) {
        efp_rows_get(rows, lane, &exact->finite[plane / PLANES_PER_QUANTITY]);
    } else {
        efp_number count;
        efp_rows_get(rows, lane, &count);
        exact->poison[plane / PLANES_PER_QUANTITY][plane % PLANES_PER_QUANTITY] =
            approximate(&count);
    }
}

void efp_exact_from_rows(efp_exact *exact, const efp_rows *const planes[PLANES], size_t lane) {
    efp_exact_clear(exact);
    for (int plane = 0; plane < PLANES; plane++) {
        if (planes[plane] && !efp_rows_empty(planes[plane]))
            read_plane(exact, plane, planes[plane], lane);
    }
}

void efp_exact_from_totals(efp_exact *exact, const efp_totals *totals, size_t index) {
    efp_exact_clear(exact);
    EACH_BIT(plane, efp_totals_planes(totals))
        read_plane(exact, plane, efp_totals_page(totals, plane, index), index % PAGE_TOTALS);
}

efp_status efp_exact_store(efp_exact *exact, efp_totals *totals, size_t index) {
    unsigned planes = efp_totals_planes(totals);
    for (int q = 0; q < QUANTITIES; q++) {
        const double *poison = exact->poison[q];
        if (exact->finite[q].low < exact->finite[q].high) planes |= 1U << plane_of(q, FINITE);
        if (poison[NANS] + poison[POSITIVE_INFINITIES] + poison[NEGATIVE_INFINITIES] != 0)
            planes |= planes_of(q);
    }
    EACH_BIT(plane, planes) {
        efp_number count;
        efp_number *number = &exact->finite[plane / PLANES_PER_QUANTITY];
        if (plane % PLANES_PER_QUANTITY != FINITE) {
            number = &count;
            efp_number_clear(number);
            efp_number_add_double(
                number, exact->poison[plane / PLANES_PER_QUANTITY][plane % PLANES_PER_QUANTITY]);
        }
        efp_status status = efp_totals_set(totals, plane, index, number);
        if (status) return status;
    }
    return EFP_OK;
}

/* Zero for a finite quantity, otherwise what its poison adds up to. */
static double poison_sum(const double counts[PLANES_PER_QUANTITY]) {
    return (counts[NANS] != 0 ? not_a_number : 0) +
           (counts[POSITIVE_INFINITIES] != 0 ? INFINITY : 0) -
           (counts[NEGATIVE_INFINITIES] != 0 ? INFINITY : 0);
}

static double poison_value(const efp_exact *exact, int quantity) {
    return poison_sum(exact->poison[quantity]);
}

/* Each form leaves its value in `result` and returns zero, or returns a NaN or an infinity. */

static double total(efp_exact *exact, const efp_formula *formula, int part, efp_number *result) {
    double special = poison_value(exact, SUM_REAL + part);
    efp_number_add(result, &exact->finite[SUM_REAL + part], 1);
    for (int i = 0; i < 2; i++) {
        double initial = formula->initial[part][i];
        if (!isfinite(initial)) return special + initial;
        efp_number_add_double(result, initial);
    }
    return special;
}

/* |z|**2 of a quantity and the imaginary part that follows it. */
static void add_modulus(efp_number *sum, const efp_number z[2], int sign) {
    for (int part = 0; part < 2; part++) efp_number_add_times(sum, &z[part], &z[part], sign);
}

static double quotient(efp_exact *exact, const int signs[QUANTITIES], int part,
                       efp_number *result) {
    const efp_number *sum = &exact->finite[SUM_REAL];
    const efp_number *weight = &exact->finite[WEIGHT_REAL];
    double special = poison_value(exact, SUM_REAL + part);
    double special_weight = poison_value(exact, WEIGHT_REAL) + poison_value(exact, WEIGHT_IMAG);
    bool is_finite = special == 0 && poison_value(exact, SUM_IMAG - part) == 0;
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
        if (poison_value(exact, q) != 0) return false;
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

static int joint_spread(const efp_exact *exact, efp_number *result) {
    return determinant(exact, PRODUCTS, WEIGHT_REAL, COVARIATE_SUM, SUM_REAL, result);
}

static int covariate_spread(const efp_exact *exact, efp_number *result) {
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

/* Or a covariance. */
static double variance(efp_exact *exact, const efp_formula *formula, int weight_sign,
                       efp_number *result) {
    if (!has_moments(exact, weight_sign)) return not_a_number;
    const efp_number *weight = &exact->finite[WEIGHT_REAL];
    if (formula->form == COVARIANCE) {
        joint_spread(exact, result);
    } else {
        efp_number_add_times(result, &exact->finite[SQUARES], weight, 1);
        add_modulus(result, &exact->finite[SUM_REAL], -1);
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

static double norm_squared(const efp_exact *exact, efp_number *result) {
    efp_number_add(result, &exact->finite[SQUARES], 1);
    return poison_value(exact, SQUARES);
}

static double root_of(double special, efp_number *result) {
    if (special != 0) return special;
    if (efp_number_normalize(result) < 0) return not_a_number; /* from negative weights */
    efp_number_root(result);
    return 0;
}

/* The root of the square, with the sign put back. Negative weights can make a variance negative or
 * the square exceed one, and then there is no correlation. */
static double correlation(efp_exact *exact, int weight_sign, efp_number *result) {
    efp_number spread;
    efp_number divisor;
    if (!has_moments(exact, weight_sign) || covariate_spread(exact, &spread) <= 0 ||
        determinant(exact, SQUARES, WEIGHT_REAL, SUM_REAL, SUM_REAL, result) <= 0)
        return not_a_number;
    efp_number_clear(&divisor);
    efp_number_add_times(&divisor, &spread, result, 1);
    efp_number_normalize(&divisor);
    int sign = joint_spread(exact, &spread);
    efp_number *square = &exact->finite[SQUARES]; /* which has served */
    efp_number_clear(square);
    efp_number_add_times(square, &spread, &spread, 1);
    efp_number_normalize(square);
    efp_number_clear(&spread);
    efp_number_add(&spread, &divisor, 1);
    efp_number_add(&spread, square, -1);
    if (efp_number_normalize(&spread) < 0) return not_a_number;
    efp_number_divide(square, &divisor);
    efp_number_root(square);
    efp_number_normalize(square);
    efp_number_clear(result);
    efp_number_add(result, square, sign);
    return 0;
}

static double regression(efp_exact *exact, double slope_unit, int weight_sign, int part,
                         efp_number *result) {
    efp_number divisor;
    if (!has_moments(exact, weight_sign) || covariate_spread(exact, &divisor) == 0)
        return not_a_number;
    if (part == 0) {
        efp_number *unit = &exact->finite[SQUARES]; /* which a line does not need */
        efp_number_clear(unit);
        efp_number_add_double(unit, slope_unit);
        efp_number_normalize(unit);
        joint_spread(exact, result);
        multiply(result, unit);
    } else {
        determinant(exact, SUM_REAL, COVARIATE_SQUARES, COVARIATE_SUM, PRODUCTS, result);
    }
    efp_number_divide(result, &divisor);
    return 0;
}

/* With no default, the compiler names a form that has no case. */
static double evaluate(efp_exact *exact, const efp_formula *formula, const int signs[QUANTITIES],
                       int part, efp_number *result) {
    if (part == 1 && efp_form_is_real(formula->form)) return 0;
    switch (formula->form) {
    case TOTAL:
        return total(exact, formula, part, result);
    case MEAN:
        return quotient(exact, signs, part, result);
    case VARIANCE:
    case COVARIANCE:
        return variance(exact, formula, signs[WEIGHT_REAL], result);
    case STD:
        return root_of(variance(exact, formula, signs[WEIGHT_REAL], result), result);
    case NORM:
        return root_of(norm_squared(exact, result), result);
    case CORRELATION:
        return correlation(exact, signs[WEIGHT_REAL], result);
    case REGRESSION:
        return regression(exact, formula->slope_unit, signs[WEIGHT_REAL], part, result);
    }
    return not_a_number;
}

static efp_status store_result(char *destination, efp_type type, double special,
                               efp_number *result) {
    const efp_type_facts *facts = &efp_types[type];
    if (!is_integer(type)) {
        double rounded = special != 0 ? special : efp_number_round(result, facts->format);
        store_float(destination, type, isnan(rounded) ? not_a_number : rounded);
        return EFP_OK;
    }
    if (special != 0) return EFP_NOT_FINITE;
    efp_int128 integer = 0;
    if (!efp_number_round_integer(result, &integer) || integer < facts->least ||
        integer > facts->greatest) {
        return EFP_INTEGER_OVERFLOW;
    }
    store_integer(destination, facts->size, (uint64_t)integer);
    return EFP_OK;
}

efp_status efp_exact_round(efp_exact *exact, const efp_formula *formula, efp_target target,
                           size_t index) {
    if (!efp_form_is_known(formula->form)) return EFP_BAD_ARGUMENT;
    efp_count_loop(LOOP_ROUND_IN_DIGITS);
    int signs[QUANTITIES];
    for (int q = 0; q < QUANTITIES; q++) {
        efp_number *number = &exact->finite[q];
        signs[q] = number->low < number->high ? efp_number_normalize(number) : 0;
    }
    bool masked =
        target.empty && approximate(&exact->finite[formula->count]) < efp_least_count(formula);
    if (target.empty) target.empty[index] = masked;
    if (formula->zero_weight_fails && !masked && signs[WEIGHT_REAL] == 0 &&
        signs[WEIGHT_IMAG] == 0 &&
        poison_value(exact, WEIGHT_REAL) + poison_value(exact, WEIGHT_IMAG) == 0) {
        return EFP_ZERO_WEIGHT;
    }
    bool too_few =
        formula->min_count > 0 && approximate(&exact->finite[formula->count]) < formula->min_count;
    efp_status status = EFP_OK;
    for (int part = 0; part <= formula->is_complex && !status; part++) {
        efp_number result;
        efp_number_clear(&result);
        double special = too_few ? not_a_number : evaluate(exact, formula, signs, part, &result);
        if (masked && is_integer(formula->type)) special = 0; /* hidden by the mask */
        char *destination = target.values + index * efp_result_size(formula);
        status =
            store_result(efp_part_of(formula, destination, part), formula->type, special, &result);
    }
    return status;
}
