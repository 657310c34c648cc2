/* Moving sums and means with a weight for each place in the window. Quick sums come first, and the
 * vectors that they do not prove are summed again in three doubles. */
#ifndef EFP_KERNELS_SCAN_FILTERS_H
#define EFP_KERNELS_SCAN_FILTERS_H

#include "filter_estimates.h"
#include "results.h"

/* A filter has no squares, and uses their arrays for these. */
enum { FILTER_SCRATCH = SQUARE_SUMS, PICKED_COUNTS, PICKED_PLACES, LANES_LEFT };

/* What a mean divides by, where there are no other weights: one for each value that counts. */
static const vec *ones_of_kept(const group_inputs *in) {
    vec *ones = array_of(in->group.request, PRODUCT_BUFFER);
    for (size_t i = 0; i < in->n; i++) ones[i] = in->has_gaps ? ones_where(in->kept[i]) : splat(1);
    return ones;
}

/* Sets the weight of each window that has a gap and still enough values, and marks its vector. */
static bool weigh_gaps(const group_inputs *in, const vec *counts, uint8_t *has_gap, int length) {
    const buffer_group group = in->group;
    const efp_scan_request *request = group.request;
    const double fewest = efp_fewest_values(request->formula), full = (double)request->window;
    const size_t n = group.buffers * group.results;
    unsigned some = 0;
    if (!counts || fewest >= full) return false;
    for (size_t i = 0; i < n; i++)
        some |= has_gap[i] = any((counts[i] < full) & (counts[i] >= fewest));
    if (!some) return false;
    const vec *ones = ones_of_kept(in);
    filter_run run = {.taps = request->taps, .window = request->window};
    run.size = size_of_products(splat(1), run.taps);
    for (size_t b = 0; b < group.buffers; b++, ones += group.steps, has_gap += group.results) {
        for (size_t i = 0; i < group.results; i += run.n) {
            run.values = ones + i;
            run.n = has_gap[i] ? LEAST(TOGETHER, group.results - i) : 1;
            if (has_gap[i])
                weigh(&run, sums_of(request, WEIGHT_SUMS), b * group.results + i, NULL, length);
        }
    }
    return true;
}

/* Turns sums into means. `has_gap` may be NULL. */
EFP_INLINE void divide_by_weights(const group_inputs *in, sum_arrays sums, size_t n,
                                  const uint8_t *has_gap, int length) {
    const efp_scan_request *request = in->group.request;
    const sum_arrays weights = sums_of(request, WEIGHT_SUMS);
    vec *bounds = sums_of(request, VALUE_SUMS).bounds;
    const vec loss =
        size_of_products(splat(1), request->taps) * loss_of_rounding(request->window, length);
    const ball usual = reciprocal_of(weight_of_window(request), length);
    for (size_t i = 0; i < n; i++) {
        ball sum = {sums.parts[0][i], length > 1 ? sums.parts[1][i] : splat(0),
                    sums.bounds ? sums.bounds[i] : splat(0)};
        ball by = usual;
        if (has_gap && has_gap[i])
            by = reciprocal_of(
                (ball){weights.parts[0][i], length > 1 ? weights.parts[1][i] : splat(0), loss},
                length);
        sum = multiply(length > 1 ? renormalize(sum) : sum, by, length);
        sums.parts[0][i] = sum.high;
        if (length > 1) sums.parts[1][i] = sum.low;
        bounds[i] = sum.bound;
    }
}

/* Whole weights act as counts, which keeps the ties of a mean. Windows of too few values become
 * NaN, since the rounding no longer sees how many they have. Returns whether any lane is `left`. */
static bool round_estimates(const group_inputs *in, const group_sums *sums, uint8_t *left) {
    const efp_scan_request *request = in->group.request;
    const int length = request->formula->type == EFP_FLOAT64 ? 2 : 1;
    const sum_arrays room = sums_of(request, VALUE_SUMS);
    const vec *counts = sums->counted.counts;
    const size_t n = sums->n;
    efp_formula formula = *request->formula;
    efp_count_loop(LOOP_FILTER_FROM_ANCHOR);
    counted_sums found = {.sum =
                              estimate_filter(in, room, array_of(request, FILTER_SCRATCH), length),
                          .count = request->taps->count,
                          .has_nan = in->has_poison};
    const double fewest = efp_fewest_values(&formula), full = (double)request->window;
    if (fewest > (counts ? 0 : full)) {
        found.has_nan = true;
        for (size_t i = 0; i < n; i++) {
            const ivec is_short = (counts ? counts[i] : splat(full)) < fewest;
            room.parts[0][i] = (vec)((ivec)room.parts[0][i] | is_short);
        }
    }
    formula.min_count = 0;
    const uint8_t *has_gap =
        formula.form == MEAN && weigh_gaps(in, counts, left, length) ? left : NULL;
    if (formula.form == MEAN && !(found.count > 0 && found.count < SMALL_COUNT)) {
        length == 1 ? divide_by_weights(in, found.sum, n, has_gap, 1)
                    : divide_by_weights(in, found.sum, n, has_gap, 2);
        found.sum.bounds = room.bounds;
        formula.form = TOTAL;
    } else if (has_gap) {
        found.counts = array_of(request, WEIGHT_SUMS);
        for (size_t i = 0; i < n; i++)
            found.counts[i] = has_gap[i] ? found.counts[i] : splat(found.count);
    }
    return round_by_count(&formula, &found, n, sums->results, left);
}

/* An underflow loses a few least doubles (lemma "checked filter"). */
EFP_INLINE running_sum add_weighed(running_sum sum, vec value, vec weight) {
    const ball product = two_product(value, weight);
    return add_sum(sum, (running_sum){{product.high, product.low}, product.bound * 4}, 2,
                   SUM_PARTS);
}

/* The window from step `first` on, times `scale`. Its poison adds up in the first part
 * (lemma "checked filter"). */
static void sum_checked(const efp_scan_request *request, const terms *from, size_t first, vec scale,
                        sum_arrays to, size_t out) {
    running_sum sum = {0};
    for (size_t place = 0, i = first; place < request->window; place++, i++) {
        const vec weight = splat(request->taps->weights[place]), high = from->high[i];
        sum = add_weighed(sum, high * scale, weight);
        if (from->low)
            sum = add_weighed(sum, zero_unless(is_finite(high), from->low[i]) * scale, weight);
        if (from->size)
            sum.size += scale_bound(from->size[i] * scale, UPPER_BOUND(magnitude(weight)));
    }
    put_complete_sum(to, out, sum, splat(0), SUM_PARTS);
}

/* Brings a window of tiny values up, but not above one. */
EFP_INLINE vec scale_for_window(const vec *values, size_t window) {
    uvec largest = {0};
    for (size_t i = 0; i < window; i++)
        largest = greater_halves(largest, (uvec)magnitude(values[i]));
    const double scale = NOT_A_BOUND(0x1p600);
    return pick(((vec)largest < 1 / scale) & (largest != 0), splat(scale), splat(1));
}

/* Sums and rounds the vectors that have a lane `left`. Returns whether any stays unproved. */
static bool round_checked(const group_inputs *in, const group_sums *sums, const uint8_t *left) {
    const buffer_group group = in->group;
    const efp_scan_request *request = group.request;
    const bool is_mean = request->formula->form == MEAN;
    const terms ones = {.high = is_mean && !in->weights ? ones_of_kept(in) : NULL};
    const sum_arrays values = sums_of(request, VALUE_SUMS), weights = sums_of(request, WEIGHT_SUMS);
    vec *scales = array_of(request, SCALES), *counts = array_of(request, PICKED_COUNTS);
    uint32_t *places = (uint32_t *)request->arrays[PICKED_PLACES];
    bool is_scaled = in->is_scaled, has_unproved = false;
    size_t n = 0;
    efp_count_loop(LOOP_CHECKED_FILTER);
    for (size_t b = 0, i = 0; b < group.buffers; b++) {
        for (size_t step = b * group.steps, end = i + group.results; i < end; i++, step++) {
            if (!left[i]) continue;
            const vec scale = scale_for_window(in->value_terms.high + step, request->window);
            is_scaled |= any(scale != 1);
            scales[n] = scale * (in->is_scaled ? TINY_SCALE : 1);
            sum_checked(request, &in->value_terms, step, scale, values, n);
            if (is_mean && n > 0 && !in->weights && !in->has_gaps) { /* all weigh the same */
                put_sum(weights, n, sum_at(weights, 0, SUM_PARTS), SUM_PARTS);
            } else if (is_mean) {
                sum_checked(request, in->weights ? &in->weight_terms : &ones, step, splat(1),
                            weights, n);
            }
            counts[n] = sums->counted.counts ? sums->counted.counts[i] : splat(sums->counted.count);
            places[n++] = (uint32_t)i;
        }
    }
    for (int q = 0; q < QUANTITIES; q++) efp_summary_clear(&request->summaries[q]);
    describe(in, SUM_REAL, &values);
    if (is_mean) describe(in, WEIGHT_REAL, &weights);
    efp_summary_add(&request->summaries[COUNT], VALUE, (const double *)counts, 1);
    if (is_scaled) request->summaries[SUM_REAL].scales = (const double *)scales;
    vec *found = array_of(request, FILTER_SCRATCH);
    uint32_t *unproved = (uint32_t *)request->arrays[UNPROVED];
    for (size_t k = round_described(request, n * WIDTH, (double *)found, unproved); k-- > 0;) {
        const size_t i = places[unproved[k] / WIDTH], lane = unproved[k] % WIDTH;
        if (left[i] >> lane & 1) has_unproved |= note_unproved(&group, i * WIDTH + lane);
    }
    const ivec lane_bit = ((ivec){0} + 1) << (ivec){EACH_LANE(PLUS, 0)};
    for (size_t k = 0; k < n; k++) {
        vec *result = &sums->results[places[k]];
        *result = pick((lane_bit & left[places[k]]) != 0, found[k], *result);
    }
    return has_unproved;
}

/* Returns whether any result is unproved. */
static bool filter_group(group_inputs *in, const group_sums *sums) {
    const efp_scan_request *request = in->group.request;
    const double largest = largest_safe_term(request->taps);
    if (in->weights) take_products(in);
    note_poison(in, &in->value_terms.measured, largest);
    if (in->weights && request->formula->form == MEAN) {
        in->weight_terms = terms_of(in->weights, in->weight_lows, measure(in->weights, in->n));
        note_poison(in, &in->weight_terms.measured, largest);
    }
    uint8_t *left = (uint8_t *)request->arrays[LANES_LEFT];
    if (in->weights || in->value_lows || in->has_infinity || in->may_overflow ||
        !can_round_by_count(request->formula, request->window) ||
        !efp_loop_is_on(LOOP_FILTER_FROM_ANCHOR)) {
        memset(left, (1 << WIDTH) - 1, sums->n);
    } else if (!round_estimates(in, sums, left)) {
        return false;
    }
    return round_checked(in, sums, left);
}

#endif
