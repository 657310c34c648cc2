/* The loops of two variables: cutting the steps into chunks, and handing the sums to the rounding.
 */
#ifndef EFP_KERNELS_PAIRS_UNIT_H
#define EFP_KERNELS_PAIRS_UNIT_H

#include "plain_sums.h"

static void add_chunk(const efp_pair_steps *request, efp_pair_sums *sums, size_t lanes) {
    vec *buffers = (vec *)request->buffers;
    lane_buffers own = {0};
    for (size_t i = 0; i < PAIR_VARIABLES; i++, buffers += PAIR_STEPS) own.values[i] = buffers;
    own.scaled_series = buffers;
    own.scaled_x = buffers + PAIR_STEPS;
    own.kept = (ivec *)(own.scaled_x + PAIR_STEPS);
    if (request->has_series) prepare_series(request, sums, &own);
    if (sums->is_plain && !(request->skips_nan && own.series_has_nan)) {
        for (size_t lane = 0; lane < lanes; lane += WIDTH)
            add_plain_vector(request, sums, &own, lane, LEAST(lanes - lane, WIDTH));
    } else if (sums->is_plain) {
        sums->has_failed = true;
    } else {
        for (size_t lane = 0; lane < lanes; lane += WIDTH) {
            add_vector(request, sums, &own, lane, LEAST(lanes - lane, WIDTH));
            sums->is_started |= sums->folds;
        }
    }
    sums->is_started = true;
}

EFP_INLINE efp_pair_source *source_of(efp_pair_steps *request, int number) {
    return number < PAIR_VARIABLES ? &request->of[number] : &request->mask;
}

/* Takes so many steps of so many lanes, and leaves the request at the steps that follow. */
static void add_chunks(efp_pair_steps *request, efp_pair_sums *sums, size_t steps, size_t lanes) {
    for (; steps > 0 && lanes > 0; steps -= request->steps) {
        request->steps = LEAST(steps, PAIR_STEPS);
        add_chunk(request, sums, lanes);
        for (int i = 0; i <= PAIR_VARIABLES; i++) {
            efp_pair_source *source = source_of(request, i);
            if (source->data) source->data += (ptrdiff_t)request->steps * source->step;
        }
    }
}

/* One long row is dealt out to the lanes. */
static void add_pairs(const efp_pair_steps *given, efp_pair_sums *sums) {
    efp_pair_steps request = *given;
    if (!sums->folds || given->lanes > 1) {
        add_chunks(&request, sums, given->steps, given->lanes);
        return;
    }
    for (int i = 0; i <= PAIR_VARIABLES; i++) {
        efp_pair_source *source = source_of(&request, i);
        source->lane = source->step;
        source->step *= WIDTH;
    }
    add_chunks(&request, sums, given->steps / WIDTH, WIDTH);
    add_chunks(&request, sums, 1, given->steps % WIDTH);
}

static void fold_lanes(efp_balls lanes) {
    ball sum = {0};
    for (size_t i = 0; i < WIDTH; i++) {
        sum = add_low(add_checked(sum, splat(lanes.high[i])), splat(lanes.low[i]));
        sum.bound += lanes.bound[i];
    }
    store_ball(lanes, 0, sum);
}

/* The product underflows by less than DBL_MIN. One that overflows must not pass for poison. */
static void restore_weight_unit(efp_balls lanes, const double *units, size_t n) {
    for (size_t i = 0; i < n; i += WIDTH) {
        ball sum = load_ball(lanes, i);
        vec unit = load(units + i);
        ivec is_large = unit > 0x1p900;
        unit = pick(is_large | (unit == 0), splat(1), unit);
        sum = (ball){product_of(sum.high, unit), product_of(sum.low, unit),
                     scale_bound(sum.bound, unit)};
        store_ball(lanes, i, unproved_where(is_large, sum));
    }
}

static void summarize_variable(efp_pair_sums *sums, int which, efp_summary *summary) {
    double *pivots = sums->pivots[which], *units = sums->units[which];
    summary->pivots = pivots;
    if (sums->is_plain && which == PAIR_Y) return;
    ivec has_pivot = {0};
    for (size_t i = 0; i < (summary->is_uniform ? 1 : sums->lanes); i += WIDTH) {
        vec scale = scale_of(load(units + i)), pivot = number_or_zero(load(pivots + i));
        store(units + i, scale);
        store(pivots + i, product_of(pivot, scale));
        has_pivot |= pivot != 0;
    }
    summary->scales = units;
    if (!any(has_pivot)) summary->pivots = NULL;
}

static void summarize_pairs(const efp_pair_steps *request, efp_pair_sums *sums,
                            efp_summary summaries[QUANTITIES]) {
    const bool is_weighted = request->of[PAIR_WEIGHTS].data;
    for (int q = 0; q < QUANTITIES; q++) efp_summary_clear(&summaries[q]);
    EACH_BIT(q, request->quantities & ~(1U << COUNT | (is_weighted ? 0 : 1U << WEIGHT_REAL))) {
        efp_balls own = sums->of[q];
        bool is_covariate = q == COVARIATE_SUM || q == COVARIATE_SQUARES;
        if (sums->folds) fold_lanes(own);
        if (is_weighted) restore_weight_unit(own, sums->units[PAIR_WEIGHTS], sums->lanes);
        summaries[q].is_uniform =
            is_covariate && request->has_series && !sums->has_gaps && !is_weighted;
        efp_summary_add(&summaries[q], VALUE, own.high, 1);
        efp_summary_add(&summaries[q], VALUE, sums->is_plain && !is_covariate ? NULL : own.low, 1);
        efp_summary_add(&summaries[q], BOUND, own.bound, 1);
        if (q == SUM_REAL || q == COVARIATE_SUM || q == WEIGHT_REAL)
            efp_summary_add(&summaries[q], POISON, own.high, 1);
    }
    summarize_variable(sums, PAIR_Y, &summaries[SUM_REAL]);
    summarize_variable(sums, PAIR_X, &summaries[COVARIATE_SUM]);
    double *counts = sums->of[COUNT].high;
    efp_summary *count = &summaries[is_weighted ? COUNT : WEIGHT_REAL];
    for (size_t i = 0; i < (sums->folds ? WIDTH : !sums->has_gaps); i++)
        count->constant += counts[i];
    if (sums->has_gaps && !sums->folds) efp_summary_add(count, VALUE, counts, 1);
}

const efp_pair_loops FOR_THIS_TARGET(efp_pair_loops) = {.add = add_pairs,
                                                        .summarize = summarize_pairs,
#ifndef NO_FUSED_INSTRUCTION
                                                        .has_fused_products = true
#endif
};

#endif
