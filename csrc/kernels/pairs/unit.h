/* The loops of two variables, and handing their estimates to the rounding. */
#ifndef EFP_KERNELS_PAIRS_UNIT_H
#define EFP_KERNELS_PAIRS_UNIT_H

#include "exact_sums.h"
#include "plain_sums.h"
#include "power_sums.h"
#include "sums.h"

static void fold_lanes(efp_balls lanes) {
    ball sum = {0};
    for (size_t i = 0; i < WIDTH; i++) {
        sum = add_low(add_checked(sum, splat(lanes.high[i])), splat(lanes.low[i]));
        sum.bound += lanes.bound[i];
    }
    store_ball(lanes, 0, sum);
}

/* The product underflows by less than DBL_MIN (lemma "scaled sums"). One that overflows must not
 * pass for poison. */
static void restore_weight_unit(efp_balls lanes, const double *units, size_t n) {
    for (size_t i = 0; i < n; i += WIDTH) {
        ball sum = load_ball(lanes, i);
        vec unit = load(units + i);
        ivec is_large = unit > OVERFLOW_BOUND(0x1p900);
        unit = pick(is_large | (unit == 0), splat(1), unit);
        sum = (ball){product_of(sum.high, unit), product_of(sum.low, unit),
                     scale_bound(sum.bound, unit)};
        store_ball(lanes, i, unproved_where(is_large, sum));
    }
}

static void summarize_variable(efp_pair_estimates *sums, int which, efp_summary *summary) {
    double *pivots = sums->pivots[which], *units = sums->units[which];
    const double shift = sums->shifts[which];
    summary->pivots = pivots;
    if (sums->is_plain && shift == 0) return;
    ivec has_pivot = {0};
    for (size_t i = 0; i < (summary->is_uniform ? 1 : sums->lanes); i += WIDTH) {
        vec pivot = shift != 0 ? splat(shift) : number_or_zero(load(pivots + i));
        if (!sums->is_plain) {
            store(units + i, scale_of(load(units + i)));
            pivot = product_of(pivot, load(units + i));
        }
        store(pivots + i, pivot);
        has_pivot |= pivot != 0;
    }
    summary->scales = sums->is_plain ? NULL : units;
    summary->pivots = any(has_pivot) ? pivots : NULL;
}

static bool are_finite(const double *values, size_t n) {
    ivec finite = ~(ivec){0};
    for (size_t i = 0; i < n; i += WIDTH) finite &= is_finite(load(values + i));
    return !any(~finite);
}

static void summarize_pairs(const efp_pair_steps *request, efp_pair_estimates *sums,
                            efp_summary summaries[QUANTITIES]) {
    const bool weighs = is_weighted(request);
    if (sums->is_plain && !request->power) bound_plain_sums(request, sums);
    for (int q = 0; q < QUANTITIES; q++) efp_summary_clear(&summaries[q]);
    const unsigned summed =
        request->quantities & ~(request->power ? 1U << CUBES_BEYOND | 1U << FOURTHS_BEYOND : 0);
    const unsigned poisoned =
        1U << SUM_REAL | 1U << WEIGHT_REAL | (request->power ? 0 : 1U << COVARIATE_SUM);
    const bool has_low = !sums->is_plain || (request->power && (sums->folds || sums->requests > 1));
    EACH_BIT(q, summed & ~(1U << COUNT | (weighs ? 0 : 1U << WEIGHT_REAL))) {
        efp_summary *summary = &summaries[q];
        efp_balls own = sums->of[q];
        if (sums->folds) fold_lanes(own);
        if (weighs) restore_weight_unit(own, sums->units[PAIR_WEIGHTS], sums->lanes);
        summary->is_uniform = (q == COVARIATE_SUM || q == COVARIATE_SQUARES) &&
                              request->has_series && !request->power && !sums->has_gaps && !weighs;
        efp_summary_add(summary, VALUE, own.high, 1);
        efp_summary_add(summary, VALUE, has_low ? own.low : NULL, 1);
        efp_summary_add(summary, BOUND, own.bound, 1);
        if (poisoned >> q & 1 && !are_finite(own.high, summary->is_uniform ? 1 : sums->lanes))
            efp_summary_add(summary, POISON, own.high, 1);
    }
    summarize_variable(sums, PAIR_Y, &summaries[SUM_REAL]);
    if (!request->power) summarize_variable(sums, PAIR_X, &summaries[COVARIATE_SUM]);
    double *counts = sums->of[COUNT].high;
    efp_summary *count = &summaries[weighs ? COUNT : WEIGHT_REAL];
    for (size_t i = 0; i < (sums->folds ? WIDTH : !sums->has_gaps); i++)
        count->constant += counts[i];
    if (sums->has_gaps && !sums->folds) efp_summary_add(count, VALUE, counts, 1);
}

const efp_pair_loops FOR_THIS_TARGET(efp_pair_loops) = {.add_plainly = add_plainly,
                                                        .add_compensated = add_compensated,
                                                        .add_powers = add_powers,
                                                        .add_powers_exactly = add_powers_exactly,
                                                        .add_exactly = add_exactly,
                                                        .summarize = summarize_pairs,
#ifndef NO_FUSED_INSTRUCTION
                                                        .has_fused_products = true
#endif
};

#endif
