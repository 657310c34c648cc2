/* Cutting lines into slices whose products are exact. */
#ifndef EFP_KERNELS_PRODUCT_SLICES_H
#define EFP_KERNELS_PRODUCT_SLICES_H

#include "panels.h"

/* Three of the last places then multiply to a normal double (lemma "exact product of slices"). */
static bool can_slice(efp_panels of, bool *has_nan) {
    const vec least = splat(UNDERFLOW_BOUND(0x1p-280));
    const vec greatest = splat(OVERFLOW_BOUND(0x1p280));
    ivec outside = {0}, nans = {0};
    EACH_PANEL(line, of) {
        const vec *values = panel_of(of, line);
        EACH_STEP(step, of) {
            vec size = magnitude(values[step]);
            outside |= (size >= greatest) | (just_below(size) < least);
            nans |= ~is_number(size);
        }
    }
    *has_nan |= any(nans);
    return !any(outside);
}

/* A slice is a multiple of 2**-44 of the power of two above its line
 * (lemma "exact product of slices"). */
static bool cut_slice(efp_panels of, efp_panels slice, double *rest) {
    _Static_assert(MOST_DEPTH == 16 * 16, "a norm is at most 16 times that power");
    ivec bits = {0};
    EACH_PANEL(line, of) {
        const vec *values = panel_of(of, line);
        vec *leading = panel_of(slice, line), *trailing = panel_at(rest, of.depth, line);
        vec largest = {0};
        EACH_STEP(step, of) largest = greater(largest, magnitude(values[step]));
        const vec above = binade_of(largest) + binade_of(largest);
        const vec shift = product_of(above, splat(UPPER_BOUND(0x1.8p8)));
        EACH_STEP(step, of) {
            vec value = zero_unless(is_number(values[step]), values[step]);
            leading[step] = (value + shift) - shift;
            bits |= (ivec)(trailing[step] = value - leading[step]);
        }
        store(slice.norms + line, above * UPPER_BOUND(16));
    }
    return any((bits & INT64_MAX) != 0);
}

static void mark_numbers(efp_panels of, efp_panels marks) {
    EACH_PANEL(line, of) {
        EACH_STEP(step, of)
        panel_of(marks, line)[step] = ones_where(is_number(panel_of(of, line)[step]));
    }
    measure_lines(marks);
}

#endif
