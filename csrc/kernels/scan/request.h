/* One request: leaves elements out, weighs them, has them summed and rounded, and stores that. */
#ifndef EFP_KERNELS_SCAN_REQUEST_H
#define EFP_KERNELS_SCAN_REQUEST_H

#include "copies.h"
#include "prefixes.h"
#include "variances.h"

/* A group's inputs, and what has become of them. */
typedef struct {
    buffer_group group;
    size_t n; /* vectors of each input */
    vec *values, *value_lows, *weights, *weight_lows;
    mask_vec *kept;
    bool has_gaps, has_poison, may_overflow;
    bool has_empty;    /* in any group so far */
    measures measured; /* of the values, if the sums need that */
    prefetchers *ahead, *weights_ahead;
    counted_sums sums;
    sum_vectors weight_sums;
    vec exact_squares; /* as in moment_arrays */
} group_state;

EFP_INLINE vec *array_of(const efp_scan_request *request, int name) {
    return (vec *)request->arrays[name];
}

EFP_INLINE sum_arrays sums_of(const efp_scan_request *request, int first) {
    vec *const *arrays = (vec *const *)request->arrays + first;
    return (sum_arrays){{arrays[0], arrays[1], arrays[2]}, arrays[SUM_PARTS]};
}

static void keep_all(group_state *state) { memset(state->kept, UINT8_MAX, state->n * sizeof(vec)); }

/* Returns the lanes that keep all. */
EFP_INLINE ivec select_values(group_state *state, bool has_mask, bool skips_nan) {
    vec *values = state->values;
    mask_vec *kept = state->kept;
    measures found = no_measures();
    ivec all = ~(ivec){0};
    for (size_t i = 0, n = state->n; i < n; i++) {
        ivec own = has_mask ? (ivec)kept[i] : ~(ivec){0};
        if (skips_nan) kept[i] = own &= is_number(values[i]);
        measure_value(&found, values[i] = zero_unless(own, values[i]));
        all &= own;
    }
    state->measured = found;
    return all;
}

/* What is left out becomes zero. Only if there are gaps is `kept` sure to be filled. */
static void leave_out(group_state *state, bool measures_values) {
    const efp_scan_request *request = state->group.request;
    bool has_mask = request->mask_count || request->absent[0] || request->absent[1];
    state->has_gaps = false;
    if (!has_mask && (request->skips_nan || measures_values)) {
        state->measured = measure(state->values, state->n);
        if (!request->skips_nan || !any(~is_number(state->measured.size))) return;
    }
    if (!has_mask && !request->skips_nan) return;
    state->has_gaps = any(~(!has_mask            ? select_values(state, false, true)
                            : request->skips_nan ? select_values(state, true, true)
                                                 : select_values(state, true, false)));
    vec *const others[] = {state->value_lows, state->weights, state->weight_lows};
    for (size_t k = 0; k < sizeof others / sizeof *others && state->has_gaps; k++) {
        vec *other = others[k];
        for (size_t i = 0; other && i < state->n; i++)
            other[i] = zero_unless(state->kept[i], other[i]);
    }
}

static terms measured_terms(group_state *state, const vec *high, const vec *low, measures found,
                            double largest) {
    found = without_poison(found, high, state->n);
    state->has_poison |= found.has_poison;
    state->may_overflow |= any(~(found.size < largest));
    return terms_of(high, low, found);
}

static terms weight_terms(group_state *state, double largest) {
    return measured_terms(state, state->weights, state->weight_lows,
                          measure(state->weights, state->n), largest);
}

/* The products of the values, times `scale`, and the weights. Returns whether any underflows. Only
 * `with_sizes` does it bound that, or take the low parts of integers. */
EFP_INLINE bool multiply_terms(group_state *state, double scale, bool are_floats, bool with_sizes,
                               terms *found) {
    const efp_scan_request *request = state->group.request;
    const vec *values = state->values, *weights = state->weights;
    vec *high = array_of(request, PRODUCT_BUFFER), *low = array_of(request, PRODUCT_RESIDUAL);
    vec *size = with_sizes ? array_of(request, PRODUCT_SIZE) : NULL;
    measures measured = no_measures();
    ivec underflows = {0}, residuals = {0};
    for (size_t i = 0, n = state->n; i < n; i++) {
        if (!request->window) prefetch_at(state->weights_ahead, i);
        ball value = {.high = with_sizes ? product_of(values[i], splat(scale)) : values[i]};
        ball product = two_product(value.high, weights[i]);
        measure_value(&measured, high[i] = product.high);
        if (are_floats) continue;
        if (with_sizes) size[i] = product.bound * 4;
        if (with_sizes && (state->value_lows || state->weight_lows)) {
            if (state->value_lows) value.low = state->value_lows[i] * scale;
            ball weight = {weights[i], state->weight_lows ? state->weight_lows[i] : splat(0), {0}};
            product.low = term_product(value, weight, 2).low;
            size[i] += magnitude(product.high) * TERM_SIZE;
        }
        residuals |= (ivec)(low[i] = product.low);
        underflows |= (ivec)product.bound;
    }
    *found = terms_of(high, NULL, without_poison(measured, high, state->n));
    if (with_sizes || any(residuals << 1 != 0))
        *found = (terms){high, low, size, found->measured, {0}};
    return any(underflows != 0);
}

static bool multiply_with_sizes(group_state *state, double scale, terms *found) {
    return multiply_terms(state, scale, false, true, found);
}

/* The terms of a total or a mean. Tiny ones are scaled, so that neither their products nor the
 * residual of a mean underflow. */
static terms value_terms(group_state *state, bool *is_scaled) {
    const efp_scan_request *request = state->group.request;
    *is_scaled = request->carried && request->carried->is_scaled;
    terms found;
    if (!state->weights) {
        found =
            measured_terms(state, state->values, state->value_lows, state->measured, LARGEST_SUM);
        *is_scaled = request->formula->form == MEAN && !state->may_overflow &&
                     any((vec)found.measured.least < 0x1p-740);
        if (!*is_scaled) return found;
        for (size_t i = 0; i < state->n; i++) state->values[i] *= TINY_SCALE;
        return measured_terms(state, state->values, NULL, measure(state->values, state->n),
                              INFINITY);
    }
    if (request->values.type == EFP_FLOAT32 && request->weights.type == EFP_FLOAT32) {
        multiply_terms(state, 1, true, false, &found);
    } else if (*is_scaled || (state->value_lows || state->weight_lows
                                  ? multiply_with_sizes(state, 1, &found)
                                  : multiply_terms(state, 1, false, false, &found))) {
        *is_scaled = true;
        multiply_with_sizes(state, TINY_SCALE, &found);
        if (request->carried) scale_carried(request->carried);
    }
    state->has_poison |= found.measured.has_poison;
    state->may_overflow |= any(~(found.measured.size < LARGEST_SUM));
    if (!found.measured.has_poison) return found;
    /* A product that is not finite is poison only if no finite factors overflow. */
    vec values = without_poison(measure(state->values, state->n), state->values, state->n).size;
    vec weights = without_poison(measure(state->weights, state->n), state->weights, state->n).size;
    state->may_overflow |= any(~(values * (*is_scaled ? TINY_SCALE : 1) * weights < INFINITY));
    return found;
}

static void sum_weights(group_state *state, const terms *weights) {
    state->weight_sums = slide(state->group, weights, sums_of(state->group.request, WEIGHT_SUMS),
                               state->weights_ahead);
}

static void sum_values(group_state *state) {
    const buffer_group group = state->group;
    const efp_scan_request *request = group.request;
    bool is_scaled = false;
    terms values = value_terms(state, &is_scaled);
    if (state->weights && request->formula->form == MEAN) {
        terms weights = weight_terms(state, LARGEST_SUM);
        sum_weights(state, &weights);
    }
    sum_arrays sums = sums_of(request, VALUE_SUMS);
    state->sums.sum = request->window
                          ? slide(group, &values, sums, state->ahead)
                          : cumulate(group, &values, sums, state->ahead, &state->may_overflow);
    state->has_poison |= values.measured.has_poison;
    if (!is_scaled) return;
    vec *scales = array_of(request, SCALES);
    for (size_t i = 0; i < group.buffers * group.results; i++) scales[i] = splat(TINY_SCALE);
    state->sums.scales = scales;
}

static void sum_moments(group_state *state) {
    const efp_scan_request *request = state->group.request;
    if (!state->has_gaps && state->value_lows) keep_all(state);
    moment_arrays in = {.values = measured_terms(state, state->values, state->value_lows,
                                                 state->measured, LARGEST_DEVIATION),
                        .kept = state->has_gaps || state->value_lows ? state->kept : NULL,
                        .scales = array_of(request, SCALES),
                        .to = {sums_of(request, VALUE_SUMS), sums_of(request, SQUARE_SUMS)}};
    if (state->weights) {
        in.weights = weight_terms(state, 0x1p200);
        sum_weights(state, &in.weights);
    }
    int length = slide_moments(state->group, &in, state->ahead);
    state->sums.sum = filled(in.to[0], length, state->weights);
    state->sums.squares = filled(in.to[1], length, true);
    state->sums.scales = in.scales;
    state->exact_squares = in.exact_squares;
}

static void count_values(group_state *state) {
    const efp_scan_request *request = state->group.request;
    if (request->window && !state->has_gaps) return;
    vec *counts = array_of(request, COUNTS);
    if (!state->has_gaps) keep_all(state);
    (request->window ? count_windows : count_prefixes)(state->group, state->kept, counts);
    state->sums.counts = counts;
}

static void describe(const group_state *state, efp_quantity quantity, sum_vectors sums,
                     size_t first) {
    efp_summary *summary = &state->group.request->summaries[quantity];
    if (!sums.parts[0]) return;
    for (int part = 0; part < SUM_PARTS && sums.parts[part]; part++)
        efp_summary_add(summary, VALUE, (const double *)(sums.parts[part] + first), 1);
    if (sums.bounds) efp_summary_add(summary, BOUND, (const double *)(sums.bounds + first), 1);
    if (state->has_poison && !state->may_overflow)
        efp_summary_add(summary, POISON, (const double *)(sums.parts[0] + first), 1);
}

/* The sums from vector `first` to `end`. */
static void describe_sums(const group_state *state, size_t first, size_t end) {
    const efp_scan_request *request = state->group.request;
    const counted_sums *sums = &state->sums;
    efp_summary *summaries = request->summaries;
    for (int q = 0; q < QUANTITIES; q++) efp_summary_clear(&summaries[q]);
    vec *bounds = state->weights ? NULL : (vec *)sums->squares.bounds;
    for (size_t i = first; bounds && i < end; i++)
        bounds[i] = zero_unless(~(sums->squares.parts[0][i] < state->exact_squares), bounds[i]);
    describe(state, SUM_REAL, sums->sum, first);
    describe(state, SQUARES, sums->squares, first);
    describe(state, WEIGHT_REAL, state->weight_sums, first);
    if (sums->scales) summaries[SUM_REAL].scales = (const double *)(sums->scales + first);
    efp_summary *count = &summaries[efp_count_quantity(request->formula->form, state->weights)];
    if (sums->counts) efp_summary_add(count, VALUE, (const double *)(sums->counts + first), 1);
    if (!sums->counts) count->constant = sums->count;
}

/* A result that is neither a float nor a double is left in the first bytes of its lane. */
static size_t round_described(const efp_scan_request *request, size_t n, double *results,
                              uint32_t *unproved) {
    const efp_formula *formula = request->formula;
    const efp_ball_loops *loops = request->kernel->ball;
    if (is_float_or_double(formula->type))
        return loops->round_lanes(formula, request->summaries, n, results, unproved);
    size_t count = loops->finish(formula, request->summaries, (efp_lanes){0, n, 1, NULL},
                                 (efp_target){.values = (char *)results}, unproved);
    const int size = efp_types[formula->type].size;
    for (size_t i = n; size < 8 && i-- > 0;)
        results[i] = double_of(read_bits((char *)results + i * (size_t)size, size, false));
    return count;
}

/* Into the vectors of the values from `done` on. Returns how many results it lists. */
static size_t round_group(group_state *state, size_t done, size_t n, uint32_t *unproved) {
    enum { HANDED_ON = 8 }; /* vectors, from one that is not proved by its count */
    const efp_scan_request *request = state->group.request;
    vec *results = array_of(request, VALUE_BUFFER) + done;
    state->sums.has_poison = state->has_poison;
    const bool by_count = !state->weight_sums.parts[0] && !state->may_overflow &&
                          (!state->sums.scales || state->sums.squares.bounds) &&
                          can_round_by_count(request->formula, (double)request->window) &&
                          efp_loop_is_on(LOOP_ROUND_BY_COUNT);
    if (by_count) efp_count_loop(LOOP_ROUND_BY_COUNT);
    size_t count = 0;
    for (size_t first = 0, end = 0; first < n; first = end) {
        if (by_count) first = round_by_count(request->formula, &state->sums, first, n, results);
        if (first == n) break;
        end = by_count ? LEAST(first + HANDED_ON, n) : n;
        describe_sums(state, first, end);
        size_t listed = round_described(request, (end - first) * WIDTH, (double *)(results + first),
                                        unproved + count);
        for (; listed > 0; listed--) unproved[count++] += (uint32_t)((done + first) * WIDTH);
    }
    return count;
}

/* Returns false, having done nothing, unless the results are deviations of one or two values. */
static bool round_two_values(const group_state *state, size_t done) {
    const buffer_group group = state->group;
    const efp_scan_request *request = group.request;
    if (state->has_gaps || state->weights || state->value_lows ||
        !has_half_distances(request->formula, request->window, request->values.type) ||
        any(without_poison(state->measured, state->values, state->n).size > LARGEST_SUM) ||
        !efp_loop_is_on(LOOP_HALF_DISTANCES))
        return false;
    efp_count_loop(LOOP_HALF_DISTANCES);
    vec *results = array_of(request, VALUE_BUFFER) + done;
    for (size_t b = 0; b < group.buffers; b++) {
        const vec *values = state->values + b * group.steps;
        for (size_t i = 0; i < group.results; i++)
            *results++ = rounded_half_distance(values[i], values[i + request->window - 1]);
    }
    return true;
}

/* Results take the place of the values, and the marks of empty ones that of `kept`. */
static size_t run_group(group_state *state, size_t done, uint32_t *unproved) {
    const efp_scan_request *request = state->group.request;
    const efp_formula *formula = request->formula;
    const unsigned quantities = efp_quantities_for(formula, request->empty.data);
    const bool has_squares = quantities >> SQUARES & 1;
    const size_t n = state->group.buffers * state->group.results;
    state->has_poison = state->may_overflow = false;
    state->sums = (counted_sums){.count = (double)request->window};
    state->weight_sums.parts[0] = NULL;
    leave_out(state, has_squares || !state->weights);
    size_t count = 0;
    if (!round_two_values(state, done)) {
        has_squares ? sum_moments(state) : sum_values(state);
        if (quantities >> efp_count_quantity(formula->form, state->weights) & 1)
            count_values(state);
        count = round_group(state, done, n, unproved);
    }
    const vec *counts = state->sums.counts;
    if (!request->empty.data) return count;
    mask_vec *empty = (mask_vec *)array_of(request, KEPT_BUFFER) + done;
    const vec least = splat(efp_least_count(formula)), full = splat((double)request->window);
    ivec some = {0};
    for (size_t i = 0; i < n; i++) some |= empty[i] = (counts ? counts[i] : full) < least;
    state->has_empty |= any(some);
    return count;
}

static size_t run_request(const efp_scan_request *request) {
    const size_t lanes = request->lanes, steps = request->steps;
    const size_t results = steps - (request->window ? request->window - 1 : 0);
    const size_t buffers = (lanes + WIDTH - 1) / WIDTH;
    const size_t together = GREATEST(request->most_steps_together / steps, 1);
    const bool has_value_lows = read_numbers(request, &request->values, VALUE_BUFFER);
    const bool has_weight_lows = read_numbers(request, &request->weights, WEIGHT_BUFFER);
    read_masks(request);
    group_state state;
    prefetchers ways[2];
    state.has_empty = false;
    state.ahead = state.weights_ahead = NULL;
    if (request->prefetches) {
        ways[0] = (prefetchers){{prefetcher_for(&request->values, lanes, steps, results),
                                 prefetcher_for(&request->results, lanes, results, results)}};
        ways[1] = (prefetchers){{prefetcher_for(&request->weights, lanes, steps, results)}};
        state.ahead = &ways[0];
        state.weights_ahead = &ways[1];
    }
    uint32_t *unproved = (uint32_t *)request->arrays[UNPROVED_LIST];
    size_t count = 0;
    for (size_t b = 0, first = 0; b < buffers; b += together, first += state.n) {
        state.group =
            (buffer_group){request, b * WIDTH, LEAST(together, buffers - b), steps, results};
        state.n = state.group.buffers * steps;
        state.values = array_of(request, VALUE_BUFFER) + first;
        state.value_lows = has_value_lows ? array_of(request, VALUE_LOW) + first : NULL;
        state.weights = request->weights.data ? array_of(request, WEIGHT_BUFFER) + first : NULL;
        state.weight_lows = has_weight_lows ? array_of(request, WEIGHT_LOW) + first : NULL;
        state.kept = (mask_vec *)array_of(request, KEPT_BUFFER) + first;
        count += run_group(&state, b * results, unproved + count);
    }
    write_buffers(&request->results, array_of(request, VALUE_BUFFER), lanes, results);
    if (request->empty.data && (state.has_empty || !clear_bools(&request->empty, lanes, results)))
        write_buffers(&request->empty, array_of(request, KEPT_BUFFER), lanes, results);
    return count;
}

#endif
