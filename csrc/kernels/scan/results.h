/* Hands the sums of a group of lane buffers to ball/, which makes the results. */
#ifndef EFP_KERNELS_SCAN_RESULTS_H
#define EFP_KERNELS_SCAN_RESULTS_H

#include "inputs.h"

typedef struct {
    counted_sums counted;
    sum_vectors weights;

    vec *results; /* which take the place of values that have served */
} group_sums;

static bool rounds_by_count(const group_inputs *in, const group_sums *sums) {
    const efp_scan_request *request = in->group.request;
    return !sums->weights.parts[0] && !in->may_overflow &&
           can_round_by_count(request->formula, (double)request->window) &&
           efp_loop_is_on(LOOP_ROUND_BY_COUNT);
}

static void describe(const group_inputs *in, efp_quantity quantity, const sum_vectors *sums,
                     size_t first) {
    efp_summary *summary = &in->group.request->summaries[quantity];
    if (!sums->parts[0]) return;
    for (int part = 0; part < SUM_PARTS && sums->parts[part]; part++)
        efp_summary_add(summary, VALUE, (const double *)(sums->parts[part] + first), 1);
    if (sums->bounds) efp_summary_add(summary, BOUND, (const double *)(sums->bounds + first), 1);
    if (in->has_poison && !in->may_overflow)
        efp_summary_add(summary, POISON, (const double *)(sums->parts[0] + first), 1);
}

/* The sums from vector `first` to `end`. Exact squares lose their bounds, so that ties are proved.
 */
static void describe_sums(const group_inputs *in, const group_sums *sums, size_t first,
                          size_t end) {
    const efp_scan_request *request = in->group.request;
    const counted_sums *own = &sums->counted;
    efp_summary *summaries = request->summaries;
    for (int q = 0; q < QUANTITIES; q++) efp_summary_clear(&summaries[q]);
    vec *bounds = in->weights ? NULL : (vec *)own->squares.bounds;
    for (size_t i = first; bounds && i < end; i++)
        bounds[i] = zero_unless(~(own->squares.parts[0][i] < own->exact_squares), bounds[i]);
    describe(in, SUM_REAL, &own->sum, first);
    describe(in, SQUARES, &own->squares, first);
    describe(in, WEIGHT_REAL, &sums->weights, first);
    if (own->scales) summaries[SUM_REAL].scales = (const double *)(own->scales + first);
    efp_summary *count = &summaries[efp_count_quantity(request->formula->form, in->weights)];
    if (own->counts) efp_summary_add(count, VALUE, (const double *)(own->counts + first), 1);
    if (!own->counts) count->constant = own->count;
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

/* Lists the unproved results by their place in the request, and returns how many there are. */
static size_t round_group(const group_inputs *in, const group_sums *sums, uint32_t *unproved) {
    enum { FEW_VECTORS = 8 };
    const efp_scan_request *request = in->group.request;
    const size_t n = in->group.buffers * in->group.results,
                 done = in->group.first_lane * in->group.results;
    const bool by_count = rounds_by_count(in, sums);
    if (by_count) efp_count_loop(LOOP_ROUND_BY_COUNT);
    size_t count = 0;
    for (size_t first = 0, end = 0, handed_on = FEW_VECTORS / 2; first < n; first = end) {
        if (by_count)
            first = round_by_count(request->formula, &sums->counted, first, n, sums->results);
        if (first == n) break;
        /* A few vectors go on from where that stopped, and more while it gets no further. */
        handed_on = first == end ? 2 * handed_on : FEW_VECTORS;
        end = by_count ? LEAST(first + handed_on, n) : n;
        describe_sums(in, sums, first, end);
        size_t listed = round_described(request, (end - first) * WIDTH,
                                        (double *)(sums->results + first), unproved + count);
        for (; listed > 0; listed--) unproved[count++] += (uint32_t)(done + first * WIDTH);
    }
    return count;
}

/* Returns false, having made none, unless the results are deviations of one or two values. */
static bool round_half_distances(group_inputs *in, vec *results) {
    const buffer_group group = in->group;
    const efp_scan_request *request = group.request;
    if (in->has_gaps || in->weights || in->value_lows || in->may_overflow ||
        !has_half_distances(request->formula, request->window, request->values.type) ||
        !efp_loop_is_on(LOOP_HALF_DISTANCES))
        return false;
    efp_count_loop(LOOP_HALF_DISTANCES);
    for (size_t b = 0; b < group.buffers; b++) {
        const vec *values = in->values + b * group.steps;
        for (size_t i = 0; i < group.results; i++)
            *results++ = rounded_half_distance(values[i], values[i + request->window - 1]);
    }
    return true;
}

/* The marks take the place of `kept`. Returns whether any is set. */
static bool mark_empty(const group_inputs *in, const counted_sums *sums) {
    const buffer_group group = in->group;
    mask_vec *empty =
        (mask_vec *)array_of(group.request, KEPT_BUFFER) + group.first_lane / WIDTH * group.results;
    const vec least = splat(efp_least_count(group.request->formula)), full = splat(sums->count);
    const vec *counts = sums->counts;
    ivec some = {0};
    for (size_t i = 0, n = group.buffers * group.results; i < n; i++)
        some |= empty[i] = (counts ? counts[i] : full) < least;
    return any(some);
}

#endif
