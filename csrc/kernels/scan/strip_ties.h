/* Variances and their roots that lie just between two results, which no bound can prove. */
#ifndef EFP_KERNELS_SCAN_STRIP_TIES_H
#define EFP_KERNELS_SCAN_STRIP_TIES_H

#include "strip.h"

/* If half of the values are one number and half another, the deviation is half their distance. A
 * rounded difference is halved exactly, and that of floats rounds to a float as the exact one does.
 */
EFP_INLINE bool halves_distances(const scan_strip *strip) {
    const efp_formula *formula = strip->request->formula;
    return formula->form == STD && formula->ddof == 0 &&
           (strip->has_floats || formula->type == EFP_FLOAT64);
}

/* For such windows of two, and for windows of one. */
static void slide_half_distances(scan_strip *strip) {
    vec *values = strip->values;
    for (size_t i = 0; i < strip->results; i++) {
        vec half = magnitude(values[i + strip->request->window - 1] - values[i]) * 0.5;
        values[i] = pick(is_finite(half), half, splat(NAN));
        if (strip->counts)
            values[i] = unless_too_few(zero_unless(strip->counts[i] != 1, values[i]),
                                       strip->counts[i], least_count_of(strip->request->formula));
    }
}

/* At most the lowest bit that is set, and zero only for zero. */
EFP_INLINE vec lowest_bit(vec value) {
    uvec bits = (uvec)magnitude(value);
    return (vec)bits - (vec)(bits & (bits - 1));
}

/* Reads the window of result i again, and sets the lanes of `result` that it returns. */
__attribute__((noinline)) static ivec settle_ties(const scan_strip *strip, size_t i, vec *result) {
    const efp_formula *formula = strip->request->formula;
    const vec *values = strip->values + i, *end = values + strip->request->window;
    vec least = splat(INFINITY), greatest = splat(-INFINITY);
    uvec finest = (uvec)least;
    for (const vec *value = values; value < end; value++) {
        least = lesser(least, *value);
        greatest = greater(greatest, *value);
        finest = lesser_unless_zero(finest, magnitude(lowest_bit(*value)));
    }
    vec lows = {0}, highs = {0}, sum = {0}, squares = {0};
    for (const vec *value = values; value < end; value++) {
        vec deviation = zero_unless(is_number(*value), *value - least);
        lows += ones_where(*value == least);
        highs += ones_where(*value == greatest);
        sum += deviation;
        squares += product_of(deviation, deviation);
    }
    vec count = strip->counts ? strip->counts[i] : splat((double)strip->request->window);
    ivec is_half = least == greatest;
    if (halves_distances(strip)) is_half |= (lows == highs) & (lows + highs == count);
    /* Small multiples of one unit add exactly. A tie of floats is a double, so the division and the
     * root then leave nothing over. */
    vec unit = (vec)finest, whole = product_of(count, squares);
    vec spread = whole - product_of(sum, sum);
    vec divisor = product_of(count, count - formula->ddof);
    vec variance = spread / divisor;
    vec exact = formula->form == STD ? square_root(variance) : variance;
    ivec is_exact = (unit > TINY_SIZE) & (whole < unit * unit * 0x1p52) &
                    (fused(variance, divisor, -spread) == 0);
    if (formula->form == STD) is_exact &= fused(exact, exact, -variance) == 0;
    if (formula->type != EFP_FLOAT32) is_exact = (ivec){0};
    ivec is_settled = (is_half | is_exact) & (divisor > 0);
    *result = pick(is_settled, pick(is_half, magnitude(greatest - least) * 0.5, exact), *result);
    return is_settled;
}

#endif
