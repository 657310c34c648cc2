/* One request: reads its inputs, has each group of them summed and rounded, and stores that. */
#ifndef EFP_KERNELS_SCAN_REQUEST_H
#define EFP_KERNELS_SCAN_REQUEST_H

#include "comoments.h"
#include "filters.h"

EFP_INLINE sum_arrays sum_windows(const buffer_group *group, const terms *from, sum_arrays to,
                                  prefetchers *ahead) {
    return (group->request->lengths ? slide_unevenly : slide)(group, from, to, ahead);
}

static void sum_weights(group_inputs *in, group_sums *sums, double largest) {
    in->weight_terms = terms_of(in->weights, in->weight_lows, measure(in->weights, in->n));
    note_poison(in, &in->weight_terms.measured, largest);
    sums->weights = sum_windows(&in->group, &in->weight_terms,
                                sums_of(in->group.request, WEIGHT_SUMS), in->weights_ahead);
}

/* Sums of terms below LARGEST_SUM cannot overflow (lemma "overflow in a scan"). */
static void sum_values(group_inputs *in, group_sums *sums) {
    const buffer_group *group = &in->group;
    const efp_scan_request *request = group->request;
    terms *from = &in->value_terms;
    if (in->weights) take_products(in);
    if (!in->weights && request->formula->form == MEAN) scale_tiny_values(in);
    if (in->is_scaled) sums->scales = array_of(request, SCALES);
    for (size_t i = 0; in->is_scaled && i < sums->n; i++) sums->scales[i] = splat(TINY_SCALE);
    if (in->weights && request->formula->form == MEAN)
        sum_weights(in, sums, OVERFLOW_BOUND(LARGEST_SUM));
    sum_arrays to = sums_of(request, VALUE_SUMS);
    sums->counted.sum = request->window ? sum_windows(group, from, to, in->ahead)
                                        : cumulate(group, from, to, in->ahead, &in->may_overflow);
    note_poison(in, &from->measured, OVERFLOW_BOUND(LARGEST_SUM));
}

/* See note_variable (lemma "overflow in a scan"). */
EFP_INLINE void sum_weights_of_moments(group_inputs *in, group_sums *sums) {
    if (in->weights) sum_weights(in, sums, OVERFLOW_BOUND(LARGEST_WEIGHT));
}

static void sum_moments(group_inputs *in, group_sums *sums) {
    const efp_scan_request *request = in->group.request;
    note_variable(in, &in->value_terms);
    if (request->window <= 2 && takes_distances(in)) return;
    if (!in->has_gaps && in->value_lows) keep_all(in);
    sum_weights_of_moments(in, sums);
    if (request->lengths) {
        sum_comoments(in, sums);
        return;
    }
    moment_arrays arrays = {.values = in->values,
                            .value_lows = in->value_lows,
                            .weights = in->weights,
                            .weight_lows = in->weight_lows,
                            .kept = in->has_gaps || in->value_lows ? in->kept : NULL,
                            .scales = array_of(request, SCALES),
                            .to = {sums_of(request, VALUE_SUMS), sums_of(request, SQUARE_SUMS)},
                            .weight_unit = unit_of_weights(in)};
    int length = slide_moments(&in->group, &in->value_terms, &arrays, in->ahead);
    sums->counted.sum = filled(arrays.to[0], length, in->weights);
    sums->counted.squares = filled(arrays.to[1], length, true);
    sums->scales = arrays.scales;
}

/* Returns NULL if all windows are full. */
static vec *count_values(group_inputs *in) {
    const efp_scan_request *request = in->group.request;
    if (request->window && !in->has_gaps && !request->lengths) return NULL;
    vec *counts = array_of(request, COUNTS);
    if (!in->has_gaps && !request->lengths) keep_all(in);
    if (request->lengths) {
        count_unevenly(in->group, in->has_gaps ? in->kept : NULL, counts);
    } else {
        (request->window ? count_windows : count_prefixes)(in->group, in->kept, counts);
    }
    return counts;
}

static void count_group(group_inputs *in, group_sums *sums, unsigned quantities) {
    const efp_scan_request *request = in->group.request;
    if (quantities >> efp_count_quantity(request->formula->form, in->weights) & 1)
        sums->counted.counts = count_values(in);
    sums->counted.count = (double)request->window;
}

/* Returns whether any result is unproved. Blocks do the whole group again, unless the runs leave so
 * few that the digits are quicker. */
static bool run_pair_group(group_inputs *in, group_sums *sums, unsigned quantities) {
    const efp_scan_request *request = in->group.request;
    uint8_t *left = (uint8_t *)request->arrays[UNPROVED];
    leave_out_pairs(in);
    count_group(in, sums, quantities);
    const pairs_left rest = try_pair_runs(in, sums, left);
    if (rest == NONE_LEFT) return false;
    if (request->lacks_sums || rest == FEW_ARE_LEFT) {
        bool has_unproved = false;
        for (size_t i = 0; i < sums->n; i++) {
            EACH_BIT(lane, left[i])
                has_unproved |= note_unproved(&in->group, i * WIDTH + (size_t)lane);
        }
        return has_unproved;
    }
    if (!request->lengths) read_starts(request);
    sum_weights_of_moments(in, sums);
    sum_comoments(in, sums);
    return round_generally(in, sums);
}

/* Returns whether any result is unproved. */
static bool run_group(group_inputs *in, group_sums *sums, unsigned quantities) {
    const bool has_squares = quantities >> SQUARES & 1;
    in->has_poison = in->has_infinity = in->may_overflow = in->is_scaled = false;
    in->are_whole[0] = in->value_lows && (has_squares || in->covariates);
    in->are_whole[1] = in->covariate_lows;
    if (in->are_whole[0]) in->value_lows = centre_integers(in, in->values, in->value_lows);
    if (in->are_whole[1])
        in->covariate_lows = centre_integers(in, in->covariates, in->covariate_lows);
    if (in->covariates) return run_pair_group(in, sums, quantities);
    leave_out(in, has_squares || !in->weights);
    if (has_squares || !in->weights)
        set_terms(&in->value_terms, in->values, in->value_lows, in->are_whole[0]);
    if (!in->group.request->taps) has_squares ? sum_moments(in, sums) : sum_values(in, sums);
    count_group(in, sums, quantities);
    sums->counted.has_nan = in->has_poison;
    return in->group.request->taps ? filter_group(in, sums) : round_group(in, sums);
}

/* Whether windows that hold nothing but NaN, as on land in a field of the sea, all give NaN. */
EFP_INLINE bool can_skip_nan(const efp_scan_request *request) {
    return request->window && !request->weights.data && !request->empty.data &&
           can_round_by_count(request->formula, 0) && efp_fewest_values(request->formula) > 0 &&
           efp_loop_is_on(LOOP_SKIP_LINES_OF_NAN);
}

EFP_INLINE bool has_only_nan(const efp_scan_request *request, int name, size_t buffer) {
    const vec *values = array_of(request, name) + buffer * request->steps;
    for (size_t i = request->absent[0], end = request->steps - request->absent[1]; i < end; i++)
        if (any(is_number(values[i]))) return false;
    return true;
}

EFP_INLINE bool is_all_nan(const efp_scan_request *request, size_t buffer) {
    return has_only_nan(request, VALUE_BUFFER, buffer) ||
           (request->covariate.data && has_only_nan(request, COVARIATE_BUFFER, buffer));
}

static bool run_request(const efp_scan_request *request) {
    const size_t lanes = request->lanes, steps = request->steps;
    const size_t results = efp_scan_results(request);
    const size_t buffers = (lanes + WIDTH - 1) / WIDTH;
    const size_t together = GREATEST(request->most_steps_together / steps, 1);
    PRECONDITION(steps <= UINT32_MAX && request->lead < steps);
    const bool has_value_lows = request->has_steps
                                    ? request->has_lows[0]
                                    : read_numbers(request, &request->values, VALUE_BUFFER);
    const bool has_weight_lows = request->has_steps
                                     ? request->has_lows[1]
                                     : read_numbers(request, &request->weights, WEIGHT_BUFFER);
    const bool is_pair = request->covariate.data;
    const bool has_covariate_lows =
        is_pair && read_numbers(request, &request->covariate, COVARIATE_BUFFER);
    read_masks(request);
    if (request->lengths) read_starts(request);
    /* Marks that only NaN makes are used up by their own group, so all can share one place. */
    const bool shares_kept = !is_masked(request) && !request->empty.data;
    group_inputs in;
    prefetchers ways[3];
    bool has_empty = false, has_unproved = false;
    in.has_gaps = false;
    in.ahead = request->prefetches ? &ways[0] : NULL;
    in.weights_ahead = request->prefetches && request->weights.data ? &ways[1] : NULL;
    in.covariates_ahead = request->prefetches && is_pair ? &ways[2] : NULL;
    if (in.ahead)
        ways[0] = (prefetchers){prefetcher_for(&request->values, lanes, steps),
                                prefetcher_for(&request->results, lanes, results)};
    if (in.weights_ahead)
        ways[1] = (prefetchers){prefetcher_for(&request->weights, lanes, steps), ways[0].results};
    if (in.covariates_ahead)
        ways[2] = (prefetchers){prefetcher_for(&request->covariate, lanes, steps), ways[0].results};
    const unsigned quantities = efp_quantities_for(request->formula, request->empty.data);
    const bool keeps_values = is_pair || request->taps || (quantities >> SQUARES & 1);
    vec *rounded = array_of(request, keeps_values ? RESULT_BUFFER : VALUE_BUFFER);
    const bool skips = can_skip_nan(request);
    for (size_t b = 0, end; b < buffers; b = end) {
        const size_t first = b * steps, most = LEAST(b + together, buffers);
        for (end = skips ? b : most; end < most && !is_all_nan(request, end);) end++;
        if (end == b) {
            efp_count_loop(LOOP_SKIP_LINES_OF_NAN);
            for (size_t i = 0; i < results; i++) rounded[b * results + i] = splat(NAN);
            prefetch_lead(in.ahead, steps);
            prefetch_lead(in.covariates_ahead, steps);
            end++;
            continue;
        }
        in.group = (buffer_group){request, b * WIDTH, end - b, steps, results};
        in.n = in.group.buffers * steps;
        in.values = array_of(request, VALUE_BUFFER) + first;
        in.value_lows = has_value_lows ? array_of(request, VALUE_LOW) + first : NULL;
        in.weights = request->weights.data ? array_of(request, WEIGHT_BUFFER) + first : NULL;
        in.weight_lows = has_weight_lows ? array_of(request, WEIGHT_LOW) + first : NULL;
        in.covariates = is_pair ? array_of(request, COVARIATE_BUFFER) + first : NULL;
        in.covariate_lows = has_covariate_lows ? array_of(request, COVARIATE_LOW) + first : NULL;
        in.kept = (mask_vec *)array_of(request, KEPT_BUFFER) + (shares_kept ? 0 : first);
        group_sums sums = {.n = in.group.buffers * results, .results = rounded + b * results};
        has_unproved |= run_group(&in, &sums, quantities);
        if (request->empty.data) has_empty |= mark_empty(&in, &sums);
    }
    write_buffers(&request->results, rounded, lanes, results);
    if (request->empty.data && (has_empty || !clear_bools(&request->empty, lanes, results)))
        write_buffers(&request->empty, array_of(request, KEPT_BUFFER), lanes, results);
    return has_unproved;
}

#endif
