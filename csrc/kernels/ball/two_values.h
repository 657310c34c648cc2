/* The standard deviation of two values, from the values themselves. Their sums of squares would be
 * too long to prove its many ties. */
#ifndef EFP_KERNELS_BALL_TWO_VALUES_H
#define EFP_KERNELS_BALL_TWO_VALUES_H

#include "rounding.h"

/* The formula is a standard deviation with no weights. Writes whole vectors of doubles that hold
 * the rounded results, and NaN where none is proved, or the first value is not the greater. */
static void round_two_values(const efp_formula *formula, const double *greater_values,
                             const double *lesser_values, size_t n, double *results) {
    bool applies = formula->ddof == 0 && formula->min_count <= 2 && !formula->is_complex &&
                   is_float_or_double(formula->type);
    for (size_t i = 0; i < n; i += WIDTH) {
        vec a = load(greater_values + i);
        vec b = load(lesser_values + i);
        vec result;
        ivec unproved = try_round(half_distance(a, b), splat(0),
                                  (rounding){.type = formula->type, .length = 2}, &result);
        store(results + i, applies ? pick(~unproved & (a > b), result, splat(NAN)) : splat(NAN));
    }
}

#endif
