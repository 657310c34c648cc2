/* Half the differences of coordinates, which weigh the values of an integral. */
#ifndef EFP_KERNELS_SCAN_DIFFERENCES_H
#define EFP_KERNELS_SCAN_DIFFERENCES_H

#include "../ball/arithmetic.h"
#include "../simd/load.h"
#include "interface.h"

/* Returns the lanes in which the parts that are stored are not exact, or not finite. */
EFP_INLINE ivec halve_difference(const double *from, const double *to, size_t n, double *high,
                                 double *low) {
    const ball whole = two_sum(load_first(to, n), -load_first(from, n));
    const vec halves[] = {whole.high * NOT_A_BOUND(0.5), whole.low * NOT_A_BOUND(0.5)};
    memcpy(high, &halves[0], n * sizeof *high);
    if (low) memcpy(low, &halves[1], n * sizeof *low);
    return (halves[0] + halves[0] != whole.high) |
           (whole.low != (low ? halves[1] + halves[1] : splat(0)));
}

static step_range halve_differences(const double *from, const double *to, size_t n, double *high,
                                    double *low) {
    step_range inexact = {0};
    for (size_t i = 0; i < n; i += WIDTH) {
        prefetch_ahead(to + i);
        const unsigned lanes = lane_bits(
            !low && n - i >= WIDTH ? halve_difference(from + i, to + i, WIDTH, high + i, NULL)
                                   : halve_difference(from + i, to + i, LEAST(n - i, WIDTH),
                                                      high + i, low ? low + i : NULL));
        EACH_BIT(lane, lanes) widen_steps(&inexact, i + (size_t)lane);
    }
    return inexact;
}

#endif
