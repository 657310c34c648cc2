/* Measures the weights of a filter. */
#include <math.h>
#include <stdlib.h>

#include "scan.h"

static double lowest_bit_of(double weight) {
    int exponent = 0;
    const uint64_t mantissa = (uint64_t)llabs(mantissa_of(weight, &exponent));
    return ldexp(1, exponent + __builtin_ctzll(mantissa));
}

/* The greatest number of which all weights are small whole multiples, with the sign of the first,
 * or else one. Euclid's remainders are exact, and so are the quotients (lemma "taps"). */
static double common_factor(const double *weights, size_t n) {
    double factor = 0, largest = 0, sign = 0;
    for (size_t i = 0; i < n; i++) {
        if (sign == 0) sign = weights[i];
        largest = GREATEST(largest, fabs(weights[i]));
        for (double rest = fabs(weights[i]); rest != 0;) {
            const double next = fmod(factor, rest);
            factor = rest;
            rest = next;
            if (factor * NOT_A_BOUND(0x1p24) < largest) return 1;
        }
    }
    return factor == 0 || factor * NOT_A_BOUND(0x1p24) < largest ? 1 : copysign(factor, sign);
}

/* A mean is the same with its weights divided by their common factor, which may make counts of
 * them. A magnitude is raised so far that no product with it underflows (lemma "anchored sum"). */
static efp_taps measure_taps(const double *given, size_t n, bool is_mean, double *weights) {
    const double factor = is_mean ? common_factor(given, n) : 1;
    efp_taps taps = {.weights = weights, .unit = NOT_A_BOUND(0x1p1023)};
    bool has_negative = false;
    for (size_t i = 0; i < n; i++) {
        weights[i] = given[i] / factor;
        taps.size += fabs(weights[i]);
        has_negative |= weights[i] < 0;
        const double floor = weights[i] != 0 ? UNDERFLOW_BOUND(0x1p-120) : 0;
        weights[n + i] = GREATEST(fabs(weights[i]), floor);
        if (weights[i] == 0) continue;
        const double bit = lowest_bit_of(weights[i]);
        taps.unit = LEAST(taps.unit, bit);
    }
    if (!has_negative && taps.unit >= 1) taps.count = taps.size;
    return taps;
}

/* Sets the plan's taps, whose weights are NULL unless it is a filter. The caller frees them. */
static efp_status plan_taps(scan_plan *plan, const efp_windows *windows) {
    const efp_formula *formula = plan->formula;
    plan->taps = (efp_taps){0};
    if (!windows || !windows->weights) return EFP_OK;
    if ((formula->form != TOTAL && formula->form != MEAN) || formula->count != COUNT)
        return EFP_BAD_ARGUMENT;
    double *weights = malloc(2 * windows->length * sizeof *weights);
    if (!weights) return EFP_NO_MEMORY;
    FPU_ENTER_FOR_BLOCK();
    plan->taps = measure_taps(windows->weights, windows->length, formula->form == MEAN, weights);
    return EFP_OK;
}

/* What a step costs, in steps of a plain window. */
static size_t cost_of_step(const scan_plan *plan) {
    enum { TAPS_IN_STEP = 16 };
    return plan->taps.weights ? plan->window / TAPS_IN_STEP + 1 : 1;
}
