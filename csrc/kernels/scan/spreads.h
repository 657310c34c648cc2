/* From a spread, n Q - S**2, to a rounded variance or its root. */
#ifndef EFP_KERNELS_SCAN_SPREADS_H
#define EFP_KERNELS_SCAN_SPREADS_H

#include "../ball/arithmetic.h"

/* The slow step. For a float it is the result, and for a double a reciprocal. */
EFP_INLINE vec divide_spread(vec spread, vec divisor, bool is_root, bool single) {
    if (single) return is_root ? square_root(spread / divisor) : spread / divisor;
    return 1 / (is_root ? square_root(spread * divisor) : divisor);
}

/* For a double: the result's `low` and `bound` are yet to be multiplied by `divided`. The divisor
 * is a whole number below 2**49, and `high` is good to a few places, so the residual is exact. A
 * root takes one Newton step, good to 2**-101. */
EFP_INLINE ball refined_spread(ball spread, vec divisor, vec divided, bool is_root) {
    vec high = product_of(spread.high, divided);
    vec variance = is_root ? product_of(high, high) : high;
    vec residual = fused(-variance, divisor, spread.high) + spread.low;
    if (is_root) residual = 0.5 * product_plus(fused(-high, high, variance), divisor, residual);
    return (ball){high, residual, is_root ? spread.bound : 2 * spread.bound};
}

/* Returns the lanes that it proved. */
EFP_INLINE ivec rounded_spread(ball spread, vec divisor, vec divided, bool is_root, bool single,
                               vec *result) {
    if (single) { /* a double is close enough, unless that is near a midpoint */
        narrow_vec above = __builtin_convertvector(divided * (1 + 0x1p-47), narrow_vec);
        narrow_vec below = __builtin_convertvector(divided * (1 - 0x1p-47), narrow_vec);
        *result = divided;
        return (spread.bound <= spread.high * 0x1p-50) &
               (__builtin_convertvector(above - below, vec) == 0);
    }
    ball own = refined_spread(spread, divisor, divided, is_root);
    *result = product_plus(own.low + own.bound, divided, own.high);
    return *result - product_plus(own.low - own.bound, divided, own.high) == 0;
}

#endif
