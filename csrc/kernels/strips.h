/* Scans by strips: reads them, sees to gaps, weights and tiny values, and writes the results. */
#ifndef EFP_STRIPS_H
#define EFP_STRIPS_H

#include "strip_copies.h"
#include "strip_spreads.h"

/* Values become products, and weights their residuals. */
static void weigh_strip(scan_strip *strip, vec *weights) {
    const efp_strips *request = strip->request;
    const bool is_exact = request->values.single && request->weights.single;
    vec *values = strip->values;
    ivec underflows = {0}, inexact = {0};
    for (size_t i = 0, n = strip->results; i < n; i++) {
        vec value = values[i], weight = weights[i];
        ball product = two_product(value, weight);
        if (any(~is_finite(product.high))) {
            give_up(strip, is_finite(value) & is_finite(weight) & ~is_finite(product.high));
            product.low = zero_unless(is_finite(product.high), product.low);
            if (request->skips_nan) product.high = zero_unless(is_number(value), product.high);
        }
        values[i] = product.high;
        if (is_exact) continue;
        weights[i] = product.low;
        inexact |= product.low != 0;
        underflows |= product.bound != 0;
    }
    strip->residuals = any(inexact) ? weights : NULL;
    strip->slack = zero_unless(underflows, (vec)((uvec){0} + strip->results)); /* subnormal */
    strip->has_floats = false;
}

EFP_INLINE void run_prefix_strip(scan_strip *strip, vec *weights, size_t lane) {
    if (weights) weigh_strip(strip, weights);
    measure_strip(strip, strip->values, strip->results);
    bool skips = strip->request->skips_nan && !weights;
    if (any(~(strip->size < HUGE_SIZE))) {
        measure_finite(strip, strip->results, skips, skips);
        give_up(strip, strip->size >= HUGE_SIZE);
    }
    cumulate(strip, lane);
}

static void count_windows(scan_strip *strip) {
    const vec *values = strip->values;
    const size_t window = strip->request->window;
    vec count = {0}, left = {0};
    for (size_t i = 0; i + 1 < window; i++) count += ones_where(is_number(values[i]));
    for (size_t i = 0, n = strip->results; i < n; i++) {
        strip->counts[i] = count += ones_where(is_number(values[i + window - 1])) - left;
        left = ones_where(is_number(values[i]));
    }
}

/* Multiplies each lane by a power of two, which it returns, so that tiny values do not underflow.
 */
static vec scale_up(scan_strip *strip) {
    vec scale = greater(splat(1), lesser(splat(0x1p1000), rough_inverse(strip->size) * 0x1p440));
    for (size_t i = 0; i < strip->request->steps; i++) strip->values[i] *= scale;
    strip->size *= scale;
    strip->least = just_below((vec)((uvec)strip->least + 1) * scale);
    return scale;
}

/* A subnormal result is rounded a second time, which can go wrong only from a midpoint. */
static void scale_down(scan_strip *strip, vec scale) {
    vec again = strip->request->formula->form == VARIANCE ? scale : splat(1);
    vec down[2] = {1 / scale, 1 / again};
    vec least_step = scale * DBL_TRUE_MIN * again;
    for (size_t i = 0; i < strip->results; i++) {
        vec result = strip->values[i] * down[0] * down[1];
        vec moved = magnitude(strip->values[i] - product_of(result * scale, again));
        note_doubts(strip, moved + moved == least_step, i, i + 1);
        strip->values[i] = result;
    }
}

EFP_INLINE void run_window_strip(scan_strip *strip, vec *counts) {
    const efp_strips *request = strip->request;
    const efp_formula *formula = request->formula;
    const size_t before = request->absent[0], after = request->absent[1], steps = request->steps;
    const bool is_spread = formula->form == VARIANCE || formula->form == STD;
    measure_strip(strip, strip->values + before, steps - before - after);
    bool has_gaps = before || after || (double)request->window < formula->min_count ||
                    (double)request->window <= formula->ddof;
    if (has_gaps || any(~(strip->size < HUGE_SIZE))) {
        /* A NaN stands for a gap, so it cannot be poison too. */
        ivec has_nan = ~is_number(strip->size);
        if (has_gaps && !request->skips_nan) give_up(strip, has_nan);
        has_gaps |= request->skips_nan && any(has_nan);
        for (size_t i = 0; i < before; i++) strip->values[i] = splat(NAN);
        for (size_t i = steps - after; i < steps; i++) strip->values[i] = splat(NAN);
        strip->counts = has_gaps ? counts : NULL;
        if (has_gaps) count_windows(strip);
        measure_finite(strip, steps, has_gaps, has_gaps && !is_spread);
        give_up(strip, strip->size >= HUGE_SIZE);
    }
    bool is_scaled = formula->type == EFP_FLOAT64 && any(strip->least < TINY_SIZE);
    vec scale = is_scaled ? scale_up(strip) : splat(1);
    is_spread ? slide_spreads(strip) : slide_sums(strip);
    if (is_scaled) scale_down(strip, scale);
}

static size_t run_strips(const efp_strips *request) {
    const size_t lanes = request->lanes, pitch = efp_strip_pitch(request->steps);
    const size_t results = request->steps - (request->window ? request->window - 1 : 0);
    vec *values = (vec *)request->room;
    vec *spare = values + (lanes + WIDTH - 1) / WIDTH * pitch;
    read_strips(&request->values, values + request->absent[0], pitch, lanes,
                request->steps - request->absent[0] - request->absent[1]);
    if (request->weights.data) read_strips(&request->weights, spare, pitch, lanes, results);
    scan_strip strip;
    strip.request = request;
    strip.suffixes = spare + pitch;
    strip.results = results;
    strip.slack = splat(0);
    strip.residuals = NULL;
    size_t count = 0;
    for (size_t lane = 0, place = 0; lane < lanes; lane += WIDTH, place += pitch) {
        strip.values = values + place;
        strip.counts = NULL;
        strip.lanes = LEAST(lanes - lane, WIDTH);
        strip.has_floats = request->values.single;
        strip.has_poison = false;
        strip.doubtful = 0;
        strip.first_doubt = results;
        strip.end_of_doubts = 0;
        request->window
            ? run_window_strip(&strip, spare)
            : run_prefix_strip(&strip, request->weights.data ? spare + place : NULL, lane);
        for (unsigned bits = strip.doubtful & ((1U << strip.lanes) - 1); bits; bits &= bits - 1)
            request->doubts[count++] =
                (efp_doubt){(uint32_t)lane + (uint32_t)__builtin_ctz(bits),
                            (uint32_t)strip.first_doubt, (uint32_t)strip.end_of_doubts};
    }
    write_strips(&request->results, values, pitch, lanes, results);
    return count;
}

static const efp_strip_loops strip_loops = {.width = WIDTH, .run = run_strips};

#endif
