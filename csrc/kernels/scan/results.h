/* Hands the sums of a group of lane buffers to ball/, which makes the results. */
#ifndef EFP_KERNELS_SCAN_RESULTS_H
#define EFP_KERNELS_SCAN_RESULTS_H

#include "inputs.h"

/* Those that are not there are NULL. */
typedef struct {
    counted_sums counted;
    sum_arrays weights;
    vec *scales, *covariate_scales; /* as in efp_summary */
    vec *results;
    size_t n; /* vectors of each */
} group_sums;

static void describe(const group_inputs *in, efp_quantity quantity, const sum_arrays *sums) {
    efp_summary *summary = &in->group.request->summaries[quantity];
    for (int part = 0; part < SUM_PARTS; part++)
        efp_summary_add(summary, VALUE, (const double *)sums->parts[part], 1);
    efp_summary_add(summary, BOUND, (const double *)sums->bounds, 1);
    if (in->has_poison && !in->may_overflow)
        efp_summary_add(summary, POISON, (const double *)sums->parts[0], 1);
}

static void describe_covariate(const group_inputs *in, const group_sums *sums) {
    static const int arrays[][2] = {{COVARIATE_SUM, COVARIATE_SUMS},
                                    {PRODUCTS, PRODUCT_SUMS},
                                    {COVARIATE_SQUARES, COVARIATE_SQUARE_SUMS}};
    const efp_scan_request *request = in->group.request;
    const int length = sums->counted.sum.parts[1] ? 2 : 1;
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) {
        const sum_arrays own = filled(sums_of(request, arrays[i][1]), length, true);
        if (efp_quantities_of(request->formula->form) >> arrays[i][0] & 1)
            describe(in, (efp_quantity)arrays[i][0], &own);
    }
    request->summaries[COVARIATE_SUM].scales = (const double *)sums->covariate_scales;
}

static void describe_sums(const group_inputs *in, const group_sums *sums) {
    const efp_scan_request *request = in->group.request;
    efp_summary *summaries = request->summaries;
    for (int q = 0; q < QUANTITIES; q++) efp_summary_clear(&summaries[q]);
    describe(in, SUM_REAL, &sums->counted.sum);
    describe(in, SQUARES, &sums->counted.squares);
    describe(in, WEIGHT_REAL, &sums->weights);
    summaries[SUM_REAL].scales = (const double *)sums->scales;
    if (in->covariates) describe_covariate(in, sums);
    efp_summary *count = &summaries[efp_count_quantity(request->formula->form, in->weights)];
    efp_summary_add(count, VALUE, (const double *)sums->counted.counts, 1);
    if (!sums->counted.counts) count->constant = sums->counted.count;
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

/* `place` counts the lanes of a group's results. Returns false for one that a buffer has over. */
static bool note_unproved(const buffer_group *group, size_t place) {
    const efp_scan_request *request = group->request;
    const size_t lane = group->first_lane + place / WIDTH / group->results * WIDTH + place % WIDTH;
    if (lane >= request->lanes) return false;
    widen_steps(&request->unproved[request->is_chained ? 0 : request->first_line + lane],
                request->first_step + lane * request->spacing + place / WIDTH % group->results);
    return true;
}

EFP_INLINE bool takes_distances(const group_inputs *in) {
    const efp_scan_request *request = in->group.request;
    const efp_formula *formula = request->formula;
    return (formula->form == STD || (formula->form == VARIANCE && request->window == 1)) &&
           formula->ddof == 0 && is_float_or_double(formula->type) && !in->weights &&
           !in->value_lows && !in->has_infinity && !in->may_overflow &&
           efp_loop_is_on(LOOP_WINDOWS_OF_TWO);
}

/* The deviation of two values is often a tie, which only the values themselves can prove. They are
 * the last two that were kept. This makes the results of up to two values, in the vectors that have
 * a lane `left`, or for NULL in all. Returns whether any lane is still left. */
EFP_INLINE bool round_distances(const group_inputs *in, const group_sums *sums, uint8_t *left) {
    const buffer_group group = in->group;
    const efp_type type = group.request->formula->type;
    const double fewest = efp_fewest_values(group.request->formula);
    const vec *values = in->values, *counts = sums->counted.counts,
              full = splat(sums->counted.count);
    const mask_vec *kept = in->has_gaps ? in->kept : NULL;
    efp_count_loop(LOOP_WINDOWS_OF_TWO);
    vec last = {0}, before = {0}, *results = sums->results;
    unsigned all_left = 0;
    for (size_t b = 0; b < group.buffers; b++) {
        size_t end = group.results; /* often just the start of a line is left */
        while (left && end > 0 && !left[b * group.results + end - 1]) end--;
        end = end ? end + group.steps - group.results : 0;
        for (size_t step = 0, i = b * group.steps; step < end; step++, i++) {
            before = kept ? pick(kept[i], last, before) : last;
            last = kept ? pick(kept[i], values[i], last) : values[i];
            const size_t out = (b + 1) * group.results + step - group.steps;
            if (step < group.steps - group.results || (left && !left[out])) continue;
            const vec count = counts ? counts[out] : full;
            const vec result = round_half_distance(last, before, count, fewest, type);
            results[out] = left ? pick(count > 2, results[out], result) : result;
            if (left) all_left |= left[out] &= (uint8_t)lane_bits(count > 2);
        }
    }
    return all_left;
}

/* The lanes that are `left` are gathered for round_lanes. Returns whether any stays unproved. */
static bool round_gathered(const group_inputs *in, const group_sums *sums, const uint8_t *left) {
    enum { LANES = 64, ARRAYS = 8 };
    vec gathered[ARRAYS][LANES / WIDTH] = {0}, found[LANES / WIDTH];
    uint32_t places[LANES], unproved[LANES];
    group_sums few = *sums;
    sum_arrays *sum = &few.counted.sum, *squares = &few.counted.squares;
    vec **const arrays[ARRAYS] = {sum->parts,       sum->parts + 1,     sum->parts + 2,
                                  &sum->bounds,     squares->parts,     squares->parts + 1,
                                  &squares->bounds, &few.counted.counts};
    const double *sources[ARRAYS];
    for (int a = 0; a < ARRAYS; a++) {
        sources[a] = (const double *)*arrays[a];
        if (sources[a]) *arrays[a] = gathered[a];
    }
    describe_sums(in, &few);
    bool has_unproved = false;
    for (size_t i = 0, n = 0; i < sums->n; n = 0) {
        for (; i < sums->n && n + WIDTH <= LANES; i++)
            n = list_lanes(left[i], i * WIDTH, SIZE_MAX, places, n);
        for (int a = 0; a < ARRAYS; a++) {
            for (size_t k = 0; sources[a] && k < n; k++)
                ((double *)gathered[a])[k] = sources[a][places[k]];
        }
        for (size_t k = round_described(in->group.request, n, (double *)found, unproved); k-- > 0;)
            has_unproved |= note_unproved(&in->group, places[unproved[k]]);
        for (size_t k = 0; k < n; k++) ((double *)sums->results)[places[k]] = ((double *)found)[k];
    }
    return has_unproved;
}

/* These two return whether any result is unproved. */

static bool round_generally(const group_inputs *in, const group_sums *sums) {
    const efp_scan_request *request = in->group.request;
    uint32_t *unproved = (uint32_t *)request->arrays[UNPROVED];
    bool has_unproved = false;
    describe_sums(in, sums);
    for (size_t k = round_described(request, sums->n * WIDTH, (double *)sums->results, unproved);
         k-- > 0;)
        has_unproved |= note_unproved(&in->group, unproved[k]);
    return has_unproved;
}

static bool round_group(const group_inputs *in, const group_sums *sums) {
    const efp_scan_request *request = in->group.request;
    const efp_formula *formula = request->formula;
    if (!sums->counted.sum.parts[0]) return round_distances(in, sums, NULL);
    if (!sums->weights.parts[0] && !sums->scales && !in->has_infinity && !in->may_overflow &&
        !(sums->counted.squares.parts[0] && sums->counted.sum.bounds) &&
        can_round_by_count(formula, request->window) && efp_loop_is_on(LOOP_ROUND_BY_COUNT)) {
        uint8_t *left = (uint8_t *)request->arrays[UNPROVED];
        efp_count_loop(LOOP_ROUND_BY_COUNT);
        return round_by_count(formula, &sums->counted, sums->n, sums->results, left) &&
               (!sums->counted.counts || !takes_distances(in) || round_distances(in, sums, left)) &&
               round_gathered(in, sums, left);
    }
    return round_generally(in, sums);
}

/* The marks take the place of `kept`. Returns whether any is set. */
static bool mark_empty(const group_inputs *in, const group_sums *sums) {
    const buffer_group group = in->group;
    mask_vec *empty =
        (mask_vec *)array_of(group.request, KEPT_BUFFER) + group.first_lane / WIDTH * group.results;
    const vec least = splat(efp_least_count(group.request->formula));
    const vec *counts = sums->counted.counts, full = splat(sums->counted.count);
    ivec some = {0};
    for (size_t i = 0, n = sums->n; i < n; i++)
        some |= empty[i] = (counts ? counts[i] : full) < least;
    return any(some);
}

#endif
