/* The steps of an integral: the sum of the values at the ends of each, and half of its length. */
#ifndef EFP_KERNELS_SCAN_DIFFERENCES_H
#define EFP_KERNELS_SCAN_DIFFERENCES_H

#include "copies.h"

/* Marks the lanes in which the half is not exact, or not finite. */
EFP_INLINE vec halved(vec whole, ivec *inexact) {
    const vec half = whole * NOT_A_BOUND(0.5);
    *inexact |= minus(whole, half + half) != 0;
    return half;
}

/* Returns the lanes in which the parts that are stored are not exact, or not finite. */
EFP_INLINE ivec halve_difference(const char *from, const char *to, bool single, size_t n,
                                 double *high, double *low) {
    const ball whole = two_difference(load_reals(to, single, n), load_reals(from, single, n));
    ivec inexact = low ? (ivec){0} : whole.low != 0;
    const vec halves[] = {halved(whole.high, &inexact),
                          low ? halved(whole.low, &inexact) : splat(0)};
    memcpy(high, &halves[0], n * sizeof *high);
    if (low) memcpy(low, &halves[1], n * sizeof *low);
    return inexact;
}

static step_range halve_differences(const char *from, const char *to, bool single, size_t n,
                                    double *high, double *low) {
    const size_t size = single ? sizeof(float) : sizeof(double);
    step_range inexact = {0};
    for (size_t i = 0; i < n; i += WIDTH) {
        const char *start = from + i * size, *end = to + i * size;
        __builtin_prefetch((const void *)beyond(end, LOOK_AHEAD));
        const unsigned lanes = lane_bits(
            !low && n - i >= WIDTH ? halve_difference(start, end, single, WIDTH, high + i, NULL)
                                   : halve_difference(start, end, single, LEAST(n - i, WIDTH),
                                                      high + i, low ? low + i : NULL));
        EACH_BIT(lane, lanes) widen_steps(&inexact, i + (size_t)lane);
    }
    return inexact;
}

/* A sum that overflows keeps its low part of NaN beside a finite high one, so it is neither proved
 * nor taken for poison (lemma "steps"). */
EFP_INLINE ball sum_of_ends(vec start, vec end) {
    const ball sum = two_sum(start, end);
    if (__builtin_expect(!any(~is_finite(sum.high)), 1)) return sum;
    const ivec are_finite = is_finite(start) & is_finite(end);
    return (ball){.high = pick(are_finite & ~is_finite(sum.high), start, sum.high),
                  .low = zero_unless(are_finite, sum.low)};
}

/* Joins each point in array `name` with the next, in place. The low parts of integers are so small
 * that they add exactly (lemma "steps"). Returns whether the steps have low parts. `inexact` is for
 * coordinates, and NULL for values. */
EFP_INLINE bool join_points(const efp_scan_request *request, int name, bool has_lows,
                            ivec *inexact) {
    vec *highs = (vec *)request->arrays[name], *lows = (vec *)request->arrays[name + 1];
    const size_t steps = request->steps, n = vectors_of(request);
    uvec bits = {0};
    for (size_t i = 0, point = 0; i < n; point++) {
        for (const size_t end = i + steps; i < end; i++, point++) {
            ball step = inexact ? two_difference(highs[point + 1], highs[point])
                                : sum_of_ends(highs[point], highs[point + 1]);
            if (__builtin_expect(has_lows, 0)) {
                step.low += lows[point + 1] + (inexact ? -lows[point] : lows[point]);
                step = renormalize(step);
            }
            highs[i] = inexact ? halved(step.high, inexact) : step.high;
            bits |= (uvec)(lows[i] = inexact ? halved(step.low, inexact) : step.low);
        }
    }
    return any(bits << 1 != 0);
}

static bool read_steps_of_integral(efp_scan_request *request, bool is_even) {
    const size_t steps = request->steps, n = vectors_of(request);
    request->steps = steps + 1;
    const bool has_value_lows = read_numbers(request, &request->values, VALUE_BUFFER);
    request->steps = is_even ? 1 : steps + 1;
    const bool has_weight_lows = read_numbers(request, &request->weights, WEIGHT_BUFFER);
    request->steps = steps;
    ivec inexact = {0};
    request->has_lows[0] = join_points(request, VALUE_BUFFER, has_value_lows, NULL);
    request->has_lows[1] =
        is_even ? has_weight_lows : join_points(request, WEIGHT_BUFFER, has_weight_lows, &inexact);
    for (int part = 0; is_even && part <= has_weight_lows; part++) {
        vec *halves = (vec *)request->arrays[WEIGHT_BUFFER + part];
        const vec half = halved(splat(halves[0][0]), &inexact);
        for (size_t i = 0; i < n; i++) halves[i] = half;
    }
    return !any(inexact);
}

#endif
