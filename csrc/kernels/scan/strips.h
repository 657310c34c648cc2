/* Scans by strips: reads them, sees to masks, gaps, weights and tiny values, and writes the
 * results. */
#ifndef EFP_KERNELS_SCAN_STRIPS_H
#define EFP_KERNELS_SCAN_STRIPS_H

#include "sliding_rows.h"
#include "strip_copies.h"
#include "strip_prefixes.h"
#include "strip_spreads.h"

/* Values become products, and weights their residuals. */
static void weigh_strip(scan_strip *strip, vec *weights) {
    const efp_strips *request = strip->request;
    const bool is_exact =
        request->values.type == EFP_FLOAT32 && request->weights.type == EFP_FLOAT32;
    vec *values = strip->values;
    ivec underflows = {0}, inexact = {0};
    for (size_t i = 0, n = strip->results; i < n; i++) {
        prefetch_next(&strip->next_weights);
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

/* Makes the mask tell what is kept, from `first` to `end`. */
EFP_INLINE void mark_kept(const scan_strip *strip, size_t first, size_t end) {
    mask_vec *mask = strip->mask;
    if (!strip->request->mask.data) {
        for (size_t i = first; i < end; i++) mask[i] = ~(ivec){0};
    } else if (strip->request->mask_drops) {
        for (size_t i = first; i < end; i++) mask[i] = ~mask[i];
    }
}

/* What is left out becomes zero. A prefix is empty until it has a value. */
static void mask_prefixes(scan_strip *strip, vec *weights, size_t lane) {
    const efp_strips *request = strip->request;
    const size_t n = request->steps;
    const bool skips = request->skips_nan;
    vec *values = strip->values;
    mask_vec *mask = strip->mask;
    ivec seen = {0};
    mark_kept(strip, 0, n);
    for (size_t i = 0; i < n; i++) {
        ivec kept = mask[i];
        mask[i] = seen |= skips ? kept & is_number(values[i]) : kept;
        values[i] = zero_unless(kept, values[i]);
        if (weights) weights[i] = zero_unless(kept, weights[i]);
    }
    if (!request->empty.data) return;
    vec count = line_values(request->carried.count, lane, request->is_chained);
    if (request->is_chained && request->spacing > 0)
        count += earlier_lanes(ones_where(mask[request->spacing - 1]));
    for (size_t i = 0; i < n; i++) mask[i] = ~mask[i] & (count == 0);
    hand_on(strip, request->carried.count, lane, ones_where(seen | (count != 0)));
}

EFP_INLINE void run_prefix_strip(scan_strip *strip, vec *weights, size_t lane) {
    if (strip->mask) mask_prefixes(strip, weights, lane);
    if (weights) weigh_strip(strip, weights);
    measure_strip(strip, strip->values, strip->results);
    bool skips = strip->request->skips_nan && !weights;
    if (any(~(strip->size < HUGE_SIZE))) {
        measure_finite(strip, strip->results, skips, skips);
        give_up(strip, strip->size >= HUGE_SIZE);
    }
    cumulate(strip, lane);
}

/* What is left out becomes NaN. Returns the lanes that keep a NaN of their own. */
static ivec mask_windows(scan_strip *strip, size_t first, size_t end) {
    vec *values = strip->values;
    const mask_vec *mask = strip->mask;
    ivec nans = {0};
    mark_kept(strip, first, end);
    for (size_t i = first; i < end; i++) {
        nans |= mask[i] & ~is_number(values[i]);
        values[i] = (vec)((ivec)values[i] | ~mask[i]);
    }
    return nans;
}

/* Whether those lanes hold nothing but NaN, as land does in a field of the sea. */
EFP_INLINE bool are_void(const scan_strip *strip, ivec lanes) {
    ivec numbers = {0};
    for (size_t i = 0, n = strip->request->steps; i < n; i++)
        numbers |= is_number(strip->values[i]);
    return !any(numbers & lanes);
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

/* Each lane is multiplied by a power of two, so that tiny values do not underflow. */
static void slide_scaled(scan_strip *strip, bool is_spread) {
    vec scale = greater(splat(1), lesser(splat(0x1p1000), rough_inverse(strip->size) * 0x1p440));
    vec again = strip->request->formula->form == VARIANCE ? scale : splat(1);
    for (size_t i = 0; i < strip->request->steps; i++) strip->values[i] *= scale;
    strip->size *= scale;
    strip->least = greater(strip->least, splat(DBL_TRUE_MIN)) * scale;
    strip->floor = DBL_MIN * scale * again;
    /* A subnormal sum is exact, and a mean is zero or at least a last place over the window. */
    strip->may_underflow = is_spread || (strip->request->formula->form == MEAN &&
                                         any(strip->least < strip->floor * 0x1p64));
    is_spread ? slide_spreads(strip) : slide_sums(strip);
    for (size_t i = 0; i < strip->results; i++)
        strip->values[i] = strip->values[i] * (1 / scale) * (1 / again);
}

/* Measures the strip, and counts its windows if they have gaps, for which a NaN then stands.
 * Returns the void lanes, which need no counts. */
EFP_INLINE ivec find_gaps(scan_strip *strip, bool is_spread) {
    const efp_strips *request = strip->request;
    const efp_formula *formula = request->formula;
    const size_t before = request->absent[0], after = request->absent[1], steps = request->steps;
    ivec poisoned = request->mask.data ? mask_windows(strip, before, steps - after) : ~(ivec){0};
    measure_strip(strip, strip->values + before, steps - before - after);
    bool has_gaps = before || after || (double)request->window < formula->min_count ||
                    (double)request->window <= formula->ddof;
    if (!has_gaps && !any(~(strip->size < HUGE_SIZE))) return (ivec){0};
    ivec has_nan = ~is_number(strip->size);
    poisoned &= request->skips_nan ? (ivec){0} : has_nan;
    bool may_be_void = !has_gaps && !any(strip->size >= HUGE_SIZE) &&
                       (!any(poisoned) || (least_count_of(formula) > 0 && !request->empty.data));
    if (may_be_void && are_void(strip, has_nan)) {
        strip->size = zero_unless(~has_nan, strip->size);
        return has_nan;
    }
    has_gaps |= any(has_nan) && (request->skips_nan || request->mask.data);
    for (size_t i = 0; i < before; i++) strip->values[i] = splat(NAN);
    for (size_t i = steps - after; i < steps; i++) strip->values[i] = splat(NAN);
    if (has_gaps) {
        give_up(strip, poisoned);
        strip->counts = strip->spare;
        count_windows(strip);
    }
    measure_finite(strip, steps, has_gaps, has_gaps && !is_spread);
    give_up(strip, strip->size >= HUGE_SIZE);
    return (ivec){0};
}

EFP_INLINE void run_window_strip(scan_strip *strip) {
    const efp_formula *formula = strip->request->formula;
    const bool is_spread = formula->form == VARIANCE || formula->form == STD;
    const size_t n = strip->results;
    const ivec is_void = find_gaps(strip, is_spread);
    if (formula->type == EFP_FLOAT64 && any(strip->least < TINY_SIZE)) {
        slide_scaled(strip, is_spread);
    } else if (any(~is_void)) {
        is_spread ? slide_spreads(strip) : slide_sums(strip);
    }
    vec *values = strip->values;
    const vec *counts = strip->counts;
    if (any(is_void)) {
        vec nothing = splat(least_count_of(formula) > 0 ? NAN : 0);
        for (size_t i = 0; i < n; i++) values[i] = pick(is_void, nothing, values[i]);
    }
    if (!strip->request->empty.data) return;
    mask_vec *empty = strip->mask;
    const double least = efp_least_count(formula);
    for (size_t i = 0; i < n; i++) empty[i] = counts ? counts[i] < least : is_void;
}

EFP_INLINE void read_rows(const efp_strips *request, const efp_strided *from, vec *strips) {
    size_t pitch = efp_strip_pitch(request->steps);
    size_t steps = request->steps - request->absent[0] - request->absent[1];
    if (!from->data) return;
    if (request->rows > 1) steps /= request->rows;
    efp_strided row = *from;
    for (size_t i = 0; i < request->rows; i++, row.data += row.row)
        read_strips(&row, strips + request->absent[0] + i * steps, pitch, request->lanes, steps);
}

static size_t run_strips(const efp_strips *request) {
    const size_t lanes = request->lanes, pitch = efp_strip_pitch(request->steps);
    const size_t results = request->steps - (request->window ? request->window - 1 : 0);
    const size_t layer = (lanes + WIDTH - 1) / WIDTH * pitch;
    const bool has_mask = request->mask.data || request->empty.data;
    vec *values = (vec *)request->room;
    vec *weights = values + layer;
    vec *mask = weights + (request->weights.data ? layer : 0);
    vec *counts = mask + (has_mask ? layer : 0);
    read_rows(request, &request->values, values);
    read_rows(request, &request->weights, weights);
    read_rows(request, &request->mask, mask);
    scan_strip strip;
    strip.ahead.values = prefetcher_for(&request->values, lanes, request->steps);
    strip.ahead.results = prefetcher_for(&request->results, lanes, results);
    if (request->weights.data)
        strip.next_weights = prefetcher_for(&request->weights, lanes, results);
    strip.request = request;
    strip.suffixes = counts + pitch;
    strip.spare = counts;
    strip.results = results;
    strip.slack = splat(0);
    strip.residuals = NULL;
    size_t count = 0;
    for (size_t lane = 0, place = 0; lane < lanes; lane += WIDTH, place += pitch) {
        strip.values = values + place;
        strip.mask = has_mask ? (mask_vec *)mask + place : NULL;
        strip.counts = NULL;
        strip.lanes = LEAST(lanes - lane, WIDTH);
        strip.has_floats = request->values.type == EFP_FLOAT32;
        strip.has_poison = strip.may_underflow = false;
        strip.doubtful = 0;
        strip.first_doubt = results;
        strip.end_of_doubts = 0;
        request->window
            ? run_window_strip(&strip)
            : run_prefix_strip(&strip, request->weights.data ? weights + place : NULL, lane);
        for (unsigned bits = strip.doubtful & ((1U << strip.lanes) - 1); bits; bits &= bits - 1)
            request->doubts[count++] =
                (efp_doubt){(uint32_t)lane + (uint32_t)__builtin_ctz(bits),
                            (uint32_t)strip.first_doubt, (uint32_t)strip.end_of_doubts};
    }
    write_strips(&request->results, values, pitch, lanes, results);
    if (request->empty.data) write_strips(&request->empty, mask, pitch, lanes, results);
    return count;
}

static const efp_strip_loops strip_loops = {
    .width = WIDTH, .run = run_strips, .slide_rows = slide_rows};

#endif
