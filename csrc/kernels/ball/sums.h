/* From the parts that loops have summed to balls. */
#ifndef EFP_KERNELS_BALL_SUMS_H
#define EFP_KERNELS_BALL_SUMS_H

#include "batch.h"

/* A lane of a quantity whose sums are below this is scaled up for the last try. */
#define TINY_SUM NOT_A_BOUND(0x1p-200)
#define LARGEST_SCALE 0x1p1000

EFP_INLINE const double *lanes_of(const efp_summary *summary, const double *lanes, size_t lane) {
    return summary->is_uniform ? lanes : lanes + lane;
}

EFP_INLINE bool has_sum(const efp_summary *summary) {
    return summary->count[VALUE] || summary->count[BOUND] || summary->constant != 0;
}

EFP_INLINE vec scaled_part(const efp_summary *summary, efp_role role, int number, size_t lane) {
    efp_part part = summary->parts[role][number];
    return product_of(load(lanes_of(summary, part.lanes, lane)), splat(part.scale));
}

/* The sum of the magnitudes of a role's parts. */
EFP_INLINE vec size_of_role(const efp_summary *summary, efp_role role, size_t lane) {
    vec size = {0};
    for (int number = 0; number < summary->count[role]; number++)
        size += magnitude(scaled_part(summary, role, number, lane));
    return size;
}

/* Whether a role's parts can be read where they are, as up to `most` arrays. */
EFP_INLINE bool is_in_place(const efp_summary *summary, efp_role role, int most) {
    int count = summary->count[role];
    const efp_part *parts = summary->parts[role];
    return count <= most && (count < 1 || parts[0].scale == 1) &&
           (count < 2 || parts[1].scale == 1);
}

EFP_INLINE void add_parts(const efp_summary *summary, int length, balls to, batch lanes) {
    const int count = summary->count[VALUE];
    const bool has_constant = summary->constant != 0 || count == 0;
    EACH_VECTOR(i, lanes) {
        size_t lane = lanes.first + i;
        int number = 0;
        ball sum = {.high = has_constant ? splat(summary->constant)
                                         : scaled_part(summary, VALUE, number++, lane)};
        if (number < count) sum.low = scaled_part(summary, VALUE, number++, lane);
        if (number < count) sum = renormalize(sum);
        for (; number < count; number++)
            sum = add_checked(sum, scaled_part(summary, VALUE, number, lane));
        sum.bound += size_of_role(summary, BOUND, lane);
        put_ball(&to, i, length == 1 ? shortened(sum) : sum, length);
    }
}

/* Multiplying by a scale is exact, or overflows. */
static void raise_long_ball(const evaluation *work, const uint8_t powers[2], size_t i,
                            long_ball *value) {
    for (int variable = 0; variable < 2; variable++) {
        for (int power = 0; work->raised[variable] && power < powers[variable]; power++) {
            vec scale = load(work->raised[variable] + i);
            UNROLLED for (int k = 0; k < LONG_LENGTH; k++) value->parts[k] *= scale;
            value->bound *= scale;
        }
    }
}

static const balls *long_sum(evaluation *work, efp_quantity quantity) {
    const efp_summary *summary = &work->summaries[quantity];
    balls *to = new_balls(work, SIZE_MAX);
    EACH_VECTOR(i, work->lanes) {
        size_t lane = work->lanes.first + i;
        long_ball sum = {{splat(summary->constant)}, size_of_role(summary, BOUND, lane)};
        for (int number = 0; number < summary->count[VALUE]; number++)
            long_add(&sum, scaled_part(summary, VALUE, number, lane));
        long_renormalize(&sum);
        raise_long_ball(work, efp_monomial_of(work->formula->form, quantity).powers, i, &sum);
        put_long_ball(to, i, sum);
    }
    return to;
}

static const balls *summed(evaluation *work, efp_quantity quantity) {
    const efp_summary *summary = &work->summaries[quantity];
    const int count = summary->count[VALUE], length = work->length;
    if (count == 0 && summary->count[BOUND] == 0) return constant_of(work, summary->constant);
    if (length == LONG_LENGTH) return long_sum(work, quantity);
    const size_t mask = summary->is_uniform ? 0 : SIZE_MAX;
    size_t first = work->lanes.first;
    if (summary->constant == 0 && is_in_place(summary, VALUE, length) &&
        is_in_place(summary, BOUND, 1)) {
        balls *sum = exact_balls(work, no_lanes, mask);
        for (int i = 0; i < count; i++)
            sum->parts[i] = lanes_of(summary, summary->parts[VALUE][i].lanes, first);
        if (summary->count[BOUND])
            sum->bound = lanes_of(summary, summary->parts[BOUND]->lanes, first);
        if (count == 1 && sum->bound == no_lanes && (quantity == WEIGHT_REAL || quantity == COUNT))
            look_for_counts(work, sum);
        return sum;
    }
    balls *sum = new_balls(work, mask);
    length == 1 ? add_parts(summary, 1, *sum, stored_lanes(work, sum))
                : add_parts(summary, 2, *sum, stored_lanes(work, sum));
    return sum;
}

/* What each value of a variable lost before it was summed. */
static const balls *pivots_of(evaluation *work, efp_quantity sum) {
    const efp_summary *summary = &work->summaries[sum];
    const balls *pivots = exact_balls(work, lanes_of(summary, summary->pivots, work->lanes.first),
                                      summary->is_uniform ? 0 : SIZE_MAX);
    const double *scales = work->raised[sum == COVARIATE_SUM];
    return scales ? times(work, pivots, exact_balls(work, scales, SIZE_MAX)) : pivots;
}

/* The quantity that tells the size of a variable: its squares, or else its sum. */
static int telling_quantity(efp_form form, int variable) {
    unsigned quantities = efp_quantities_of(form);
    int squares = variable ? COVARIATE_SQUARES : SQUARES, sum = variable ? COVARIATE_SUM : SUM_REAL;
    return quantities >> squares & 1 ? squares : quantities >> sum & 1 ? sum : -1;
}

EFP_INLINE ivec is_tiny(vec size) { return (size < TINY_SUM) & (size != 0); }

/* Brings tiny sums near one, so that nothing underflows in the formula (lemma "scaled result"). A
 * plain total has no formula, and two variables that are subtracted must keep one scale. */
static void raise_tiny_sums(evaluation *work, int variable) {
    int quantity = telling_quantity(work->formula->form, variable);
    if (efp_forms[work->formula->form].shift == ITS_COVARIATE) return;
    if (quantity < 0 || (work->formula->form == TOTAL && work->formula->divisor <= 1)) return;
    bool is_square = efp_monomial_of(work->formula->form, quantity).powers[variable] == 2;
    const double *given = work->scales[variable];
    double *raised = new_array(work), *scales = new_array(work);
    ivec met_tiny = {0};
    EACH_VECTOR(i, work->lanes) {
        vec size = size_of_role(&work->summaries[quantity], VALUE, work->lanes.first + i);
        vec before = given ? load(given + i) : splat(1);
        vec scale = lesser(OVERFLOW_BOUND(LARGEST_SCALE) / before,
                           inverse_above(is_square ? square_root(size) : size));
        met_tiny |= is_tiny(size);
        store(raised + i, pick(is_tiny(size), scale, splat(1)));
        store(scales + i, load(raised + i) * before);
    }
    if (!any(met_tiny)) return;
    work->raised[variable] = raised;
    work->scales[variable] = scales;
}

/* The lanes of a vector that longer balls might prove: those whose sums are tighter than arithmetic
 * of this length keeps them, or are tiny. */
static unsigned may_gain(const efp_formula *formula, const efp_summary summaries[QUANTITIES],
                         size_t lane, int length) {
    ivec are_tight = ~(ivec){0}, are_tiny = {0};
    EACH_BIT(q, efp_quantities_of(formula->form)) {
        if (summaries[q].count[VALUE] == 0) continue;
        vec size = size_of_role(&summaries[q], VALUE, lane);
        vec bound = size_of_role(&summaries[q], BOUND, lane);
        are_tight &= bound <= size * NOT_A_BOUND(length == 1 ? 0x1p-52 : 0x1p-104);
        are_tiny |= is_tiny(size) & (bound <= size * NOT_A_BOUND(0x1p-30));
    }
    return lane_bits(are_tight | are_tiny);
}

#endif
