/* The results for outputs that have one value each. It is their total and their mean, and their
 * variance is zero, so there is nothing to prove. */
#ifndef EFP_KERNELS_BALL_SINGLE_VALUES_H
#define EFP_KERNELS_BALL_SINGLE_VALUES_H

#include "../simd/store.h"
#include "interface.h"

static void round_single_values(const efp_formula *formula, bool skips_nan, double *values,
                                size_t n, char *outputs, ptrdiff_t step) {
    bool is_variance = formula->form == VARIANCE || formula->form == STD;
    const vec factor = splat(is_variance ? 0 : 1); /* zero makes an infinity NaN */
    const vec for_nan = splat(formula->form == TOTAL && skips_nan ? 0 : NAN);
    for (size_t i = 0; i < n; i += WIDTH) {
        vec result = load_rest(values, i, n) * factor + 0;
        store(values + i, pick(is_number(result), result, for_nan));
    }
    store_results(formula->type, outputs, step, values, n);
}

#endif
