/* Moving each lane's values toward zero, which leaves their variance as it is. */
#ifndef EFP_KERNELS_REDUCE_SHIFT_H
#define EFP_KERNELS_REDUCE_SHIFT_H

#include "../simd/vector.h"
#include "interface.h"

static bool shift_values(const double *values, const uint8_t *keep, efp_extent extent,
                         efp_loop loop, const double *pivots, double *out) {
    size_t n = extent.columns;
    fpu_clear_flags();
    for (size_t row = 0, first = 0; row < extent.rows; row++, first += n) {
        vec pivot = splat(pivots[loop == BY_ROW ? row : 0]);
        for (size_t i = 0; i < n; i += WIDTH) {
            size_t count = LEAST(n - i, WIDTH);
            if (loop == BY_COLUMN) pivot = load_rest(pivots, i, n);
            vec shifted = load_rest(values + first, i, n) - pivot;
            if (keep)
                shifted = zero_unless(set_bytes((const char *)keep + first + i, count), shifted);
            count == WIDTH ? store(out + first + i, shifted)
                           : (void)memcpy(out + first + i, &shifted, count * sizeof(double));
        }
    }
    return !(fpu_flags() & FPU_INEXACT);
}

#endif
