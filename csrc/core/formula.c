#include "formula.h"

#include <math.h>
#include <stdlib.h>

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

static efp_status round_sums(efp_exact *exact, const efp_formula *formula, efp_target target,
                             size_t index) {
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
        efp_poison_of(exact, WEIGHT_REAL) + efp_poison_of(exact, WEIGHT_IMAG) == 0) {
        return EFP_ZERO_WEIGHT;
    }
    bool too_few =
        formula->min_count > 0 && approximate(&exact->finite[formula->count]) < formula->min_count;
    const efp_form_row *row = &efp_forms[formula->form];
    efp_status status = EFP_OK;
    for (int part = 0; part <= formula->is_complex && !status; part++) {
        efp_number result;
        efp_number_clear(&result);
        double special = too_few ? not_a_number
                         : part == 1 && row->is_real
                             ? 0
                             : row->exact(exact, formula, signs, part, &result);
        IF_CHECKING(special = efp_check_result(special, &result));
        if (masked && is_integer(formula->type)) special = 0; /* hidden by the mask */
        char *destination = target.values + index * efp_result_size(formula);
        status =
            store_result(efp_part_of(formula, destination, part), formula->type, special, &result);
    }
    return status;
}

/* In `beyond`, the huge products are whole numbers, and the tiny ones add up to far less than a
 * half. So the nearest integer tells the two apart. */
static void join_wide_sum(efp_number *within, efp_number *beyond) {
    int sign = efp_number_normalize(beyond);
    for (int k = beyond->low; k < beyond->high; k++) {
        int64_t digit = DIGIT(beyond, k);
        if (k == -1 && sign * digit >= DIGIT_BASE / 2) {
            digit -= sign * DIGIT_BASE;
            efp_number_add_scaled(within, sign, WIDE_SHIFT * DIGIT_BITS);
        }
        efp_number_add_scaled(within, digit, (k + (k < 0 ? -WIDE_SHIFT : WIDE_SHIFT)) * DIGIT_BITS);
    }
}

efp_status efp_exact_round(efp_exact *exact, const efp_formula *formula, efp_target target,
                           size_t index) {
    if (!efp_form_is_known(formula->form)) return EFP_BAD_ARGUMENT;
    efp_wide_number *numbers = NULL;
    if (efp_form_is_wide(formula->form)) {
        for (int power = 3; power <= efp_highest_power(formula->form); power++)
            join_wide_sum(&exact->finite[efp_wide_place(power, false)],
                          &exact->finite[efp_wide_place(power, true)]);
        exact->unused = numbers = malloc(WIDE_NUMBERS * sizeof *numbers);
        if (!numbers) return EFP_NO_MEMORY;
    }
    efp_status status = round_sums(exact, formula, target, index);
    PRECONDITION(!numbers || exact->unused <= numbers + WIDE_NUMBERS);
    if (numbers) free(numbers);
    return status;
}
