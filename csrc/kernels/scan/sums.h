/* A sum of one to three doubles that bounds its own error. A `length` is that number of doubles,
 * and is a constant. */
#ifndef EFP_KERNELS_SCAN_SUMS_H
#define EFP_KERNELS_SCAN_SUMS_H

#include "../ball/by_count.h"
#include "interface.h"

/* Each part takes the rounding errors of the one before, so only additions to the last one lose
 * anything: at most 2**-53 of what they give. `size` adds up those magnitudes (Wilkinson's running
 * error bound), and the sum is within 2**-52 `size` of its parts. */
typedef struct {
    vec parts[SUM_PARTS], size;
} running_sum;

EFP_INLINE vec rounded_sum(vec a, vec b, vec *size) {
    *size = is_constant_zero(*size) ? magnitude(a + b) : *size + magnitude(a + b);
    return a + b;
}

/* Of `more`, only the first `given` parts count. The order keeps short both the wait for the step
 * before and the chain within this one. */
EFP_INLINE running_sum add_sum(running_sum sum, running_sum more, int given, int length) {
    vec last = more.parts[0], size = more.size;
    UNROLLED for (int part = 0; part < length - 1; part++) {
        const bool has_own = part > 0 && part < given;
        ball own =
            has_own ? two_sum(sum.parts[part], more.parts[part]) : (ball){.high = sum.parts[part]};
        ball next = two_sum(own.high, last);
        sum.parts[part] = next.high;
        last = has_own ? rounded_sum(next.low, own.low, &size) : next.low;
    }
    if (length > 1 && given == length) last = rounded_sum(last, more.parts[length - 1], &size);
    sum.parts[length - 1] = rounded_sum(sum.parts[length - 1], last, &size);
    sum.size += size;
    return sum;
}

/* The size that stands for a loss. */
EFP_INLINE vec size_for(vec loss) { return loss * NOT_A_BOUND(0x1p52); }

/* `exact_below` is at most 2**53 times a power of two that divides every term. Up to there all its
 * multiples are doubles, so nothing was lost (lemma "common unit"). */
EFP_INLINE running_sum exact_if_below(running_sum sum, vec exact_below) {
    if (is_constant_zero(exact_below)) return sum;
    sum.size = zero_unless(~(sum.size < LOWER_BOUND(exact_below)), sum.size);
    return sum;
}

/* `bounds` holds a sum's size until the sum is complete. */
EFP_INLINE void put_sum(sum_arrays to, size_t i, running_sum sum, int length) {
    UNROLLED for (int part = 0; part < length; part++) to.parts[part][i] = sum.parts[part];
    to.bounds[i] = sum.size;
}

EFP_INLINE running_sum sum_at(sum_arrays from, size_t i, int length) {
    running_sum sum = {.size = from.bounds[i]};
    UNROLLED for (int part = 0; part < length; part++) sum.parts[part] = from.parts[part][i];
    return sum;
}

/* The sum has lost at most 2**-52 times its size, even if that underflows (lemma "running sum"). */
EFP_INLINE void put_complete_sum(sum_arrays to, size_t i, running_sum sum, vec exact_below,
                                 int length) {
    sum.size = product_of(exact_if_below(sum, exact_below).size, splat(UPPER_BOUND(0x1p-52)));
    put_sum(to, i, sum, length);
}

EFP_INLINE sum_arrays sums_of(const efp_scan_request *request, int first) {
    vec *const *arrays = (vec *const *)request->arrays + first;
    return (sum_arrays){{arrays[0], arrays[1], arrays[2]}, arrays[SUM_PARTS]};
}

/* Only the arrays that a loop has filled. */
EFP_INLINE sum_arrays filled(sum_arrays sums, int length, bool has_bounds) {
    for (int part = length; part < SUM_PARTS; part++) sums.parts[part] = NULL;
    if (!has_bounds) sums.bounds = NULL;
    return sums;
}

#endif
