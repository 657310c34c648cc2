/* From the inputs of a group of lane buffers to its comoments: those of two variables, and those of
 * one in uneven windows. */
#ifndef EFP_KERNELS_SCAN_COMOMENTS_H
#define EFP_KERNELS_SCAN_COMOMENTS_H

#include "pair_retries.h"
#include "results.h"

/* Two variables are scaled to this, so that the product of two comoments does not overflow. */
#define PAIR_DEVIATION NOT_A_BOUND(0x1p200)

/* One variable, as its deviations are summed. */
typedef struct {
    vec scale, unit; /* which divides its scaled values */
    const terms *of;
    bool is_scaled;
} scaled_variable;

/* Tiny values are scaled as in slide_moments, but by one factor for each lane of the group. */
static scaled_variable scale_variable(const group_inputs *in, const terms *of, vec weight_unit) {
    const vec limit = exact_limit_of_squares(of, in->n), unit = unit_of(limit);
    const vec largest = (vec)of->measured.largest;
    ivec is_tiny = limits_of(weight_unit, unit, unit).underflow != 0;
    if (in->covariates) is_tiny |= (largest != 0) & (largest < 1 / PAIR_DEVIATION);
    if (of->low || !any(is_tiny)) return (scaled_variable){splat(1), unit, of, false};
    const vec scale =
        scale_for(largest, in->covariates ? PAIR_DEVIATION : NOT_A_BOUND(LARGEST_DEVIATION));
    return (scaled_variable){scale, unit_of(limit * scale), of, true};
}

static vec *fill_scales(const group_inputs *in, const scaled_variable *of, int name) {
    vec *scales = of->is_scaled ? array_of(in->group.request, name) : NULL;
    for (size_t i = 0; scales && i < in->group.buffers * in->group.results; i++)
        scales[i] = of->scale;
    return scales;
}

/* A value with a weight of zero is no pivot, unless it is poison (lemma "uneven blocks"). */
static const mask_vec *find_anchors(group_inputs *in) {
    if (!in->has_gaps && (in->weights || in->covariates || in->value_lows)) keep_all(in);
    if (!in->weights) return in->has_gaps ? in->kept : NULL;
    mask_vec *anchors = (mask_vec *)array_of(in->group.request, ANCHORS);
    const vec *covariates = in->covariates ? in->covariates : in->values;
    for (size_t i = 0; i < in->n; i++)
        anchors[i] = (in->weights[i] != 0) | ~(is_finite(in->values[i]) & is_finite(covariates[i]));
    return anchors;
}

/* Sums w a into the arrays from `first` on, and w a b into those from `second` on. */
static void sum_monomials(const group_inputs *in, uneven_moments *work, const scaled_variable *a,
                          const scaled_variable *b, int first, int second, prefetchers *ahead) {
    const efp_scan_request *request = in->group.request;
    const scaled_variable *const variables[] = {a, b};
    for (int v = 0; v < 2; v++) {
        work->of[v].values = variables[v]->of->high;
        work->of[v].value_lows = variables[v]->of->low;
        work->scales[v] = variables[v]->scale;
    }
    work->of[0].to[0] = sums_of(request, first);
    work->of[0].to[1] = sums_of(request, second);
    const vec weight_unit = work->of[0].weight_unit;
    work->limits = limits_of(weight_unit, a->unit, b->unit);
    /* What w a loses to underflow is multiplied by b (lemma "underflow in a window"). */
    const ivec may_underflow = limits_of(weight_unit, a->unit, splat(1)).underflow != 0;
    const vec size = zero_unless(may_underflow, (vec)b->of->measured.largest * b->scale);
    if (a != b) work->limits.underflow *= greater(splat(1), UNDERFLOW_BOUND(size));
    slide_uneven_moments(&in->group, work, ahead);
}

/* The weights have been summed. Two variables without weights get ones, and so do large integers.
 */
static void sum_comoments(group_inputs *in, group_sums *sums) {
    const efp_scan_request *request = in->group.request;
    uneven_moments work = {.anchors = find_anchors(in)};
    moment_arrays *first = &work.of[0];
    *first = (moment_arrays){.weights = in->weights,
                             .weight_lows = in->weight_lows,
                             .kept = in->kept,
                             .weight_unit = unit_of_weights(in)};
    if (!in->weights && (in->covariates || in->value_lows)) {
        vec *ones = array_of(request, ANCHORS);
        for (size_t i = 0; i < in->n; i++) ones[i] = ones_where(in->kept[i]);
        first->weights = ones;
    }
    const scaled_variable y = scale_variable(in, &in->value_terms, first->weight_unit);
    const scaled_variable x =
        in->covariates ? scale_variable(in, &in->covariate_terms, first->weight_unit) : y;
    const bool has_lows = in->value_lows || in->covariate_lows || in->weight_lows;
    const bool is_tiny = x.is_scaled || y.is_scaled ||
                         any(limits_of(first->weight_unit, x.unit, y.unit).underflow != 0);
    work.length = slides_in_one_double(request) && !has_lows && !is_tiny ? 1 : 2;
    sums->scales = fill_scales(in, &y, SCALES);
    sums->counted.sum = filled(sums_of(request, VALUE_SUMS), work.length, first->weights);
    if (request->formula->form != COVARIANCE) {
        sum_monomials(in, &work, &y, &y, VALUE_SUMS, SQUARE_SUMS,
                      in->covariates ? NULL : in->ahead);
        sums->counted.squares = filled(sums_of(request, SQUARE_SUMS), work.length, true);
    }
    if (!in->covariates) return;
    sum_monomials(in, &work, &y, &x, VALUE_SUMS, PRODUCT_SUMS, in->ahead);
    sum_monomials(in, &work, &x, &x, COVARIATE_SUMS, COVARIATE_SQUARE_SUMS, in->covariates_ahead);
    sums->covariate_scales = fill_scales(in, &x, COVARIATE_SCALES);
}

/* As select_values, in one pass over both variables. A NaN in either leaves the pair out. */
static void select_pairs(group_inputs *in) {
    vec *xs = in->covariates, *ys = in->values;
    mask_vec *kept = in->kept;
    const bool has_mask = is_masked(in->group.request);
    const ivec keeps_nan = (ivec){0} - (int64_t)!in->group.request->skips_nan;
    measures of_x = no_measures(), of_y = of_x;
    ivec all = ~(ivec){0};
    for (size_t i = 0, n = in->n; i < n; i++) {
        const vec x = xs[i], y = ys[i];
        ivec own = (is_number(x) & is_number(y)) | keeps_nan;
        if (has_mask) own &= kept[i];
        measure_value(&of_x, xs[i] = zero_unless(own, x));
        measure_value(&of_y, ys[i] = zero_unless(own, y));
        all &= kept[i] = own;
    }
    in->covariate_terms.measured = without_poison(of_x, xs, in->n);
    in->value_terms.measured = without_poison(of_y, ys, in->n);
    in->has_gaps = any(~all);
    if (in->has_gaps) zero_other_gaps(in);
}

/* As leave_out. */
static void leave_out_pairs(group_inputs *in) {
    const efp_scan_request *request = in->group.request;
    const bool has_absent = is_masked(request) && !request->mask_count; /* which are zeros */
    bool selects = request->mask_count || (in->has_gaps && !has_absent);
    in->has_gaps = has_absent;
    for (int v = 0; v < 2 && !selects; v++) {
        terms *own = v ? &in->covariate_terms : &in->value_terms;
        own->measured = measure(v ? in->covariates : in->values, in->n);
        selects = request->skips_nan && own->measured.has_poison;
    }
    if (selects) select_pairs(in);
    set_terms(&in->value_terms, in->values, in->value_lows, in->are_whole[0]);
    set_terms(&in->covariate_terms, in->covariates, in->covariate_lows, in->are_whole[1]);
    note_variable(in, &in->value_terms);
    note_variable(in, &in->covariate_terms);
}

static bool can_slide_pair_runs(const group_inputs *in) {
    const efp_scan_request *request = in->group.request;
    return !request->lengths && !in->weights && !in->value_lows && !in->covariate_lows &&
           can_round_by_count(request->formula, request->window) &&
           (double)request->window >= efp_fewest_values(request->formula) &&
           efp_loop_is_on(LOOP_PAIRS_IN_RUNS);
}

typedef enum { NONE_LEFT, FEW_ARE_LEFT, MANY_LEFT } pairs_left;

/* Sets the results that it can, and the bits of those that are `left`, which may be all. */
static pairs_left try_pair_runs(const group_inputs *in, const group_sums *sums, uint8_t *left) {
    enum { RESULTS_FOR_FEW = 64 };
    const mask_vec *kept = in->has_gaps ? in->kept : NULL;
    pair_inputs pair = {.group = in->group,
                        .values = {in->covariates, in->values},
                        .kept = kept,
                        .usable = kept,
                        .counts = sums->counted.counts,
                        .ahead = {in->ahead, in->covariates_ahead}};
    memset(left, (1 << WIDTH) - 1, sums->n);
    if (!can_slide_pair_runs(in)) return MANY_LEFT;
    if (in->has_poison) {
        mask_vec *usable = (mask_vec *)array_of(in->group.request, ANCHORS);
        mark_poison(&pair, usable, sums->results, left);
        pair.usable = usable;
        pair.wanted = left;
    }
    if (choose_pivot(&pair, OF_X, &in->covariate_terms) &&
        choose_pivot(&pair, OF_Y, &in->value_terms) && !slide_pair_runs(&pair, sums->results, left))
        return NONE_LEFT;
    /* The likelier cause goes first. What is left after a second attempt is mostly ties. */
    const measures measured[2] = {in->covariate_terms.measured, in->value_terms.measured};
    const bool seems_wide = any(is_wide(&measured[0]) | is_wide(&measured[1]));
    if (!seems_wide) settle_constants(&pair, sums->results, left);
    const bool was_retried = retry_pair_runs(&pair, measured, sums->results, left);
    if (seems_wide) settle_constants(&pair, sums->results, left);
    const size_t count = count_bits(left, sums->n);
    if (count == 0) return NONE_LEFT;
    return count <= FEW_LEFT && (was_retried || sums->n >= RESULTS_FOR_FEW) ? FEW_ARE_LEFT
                                                                            : MANY_LEFT;
}

#endif
