/* The estimates for two variables. */
#ifndef EFP_KERNELS_BALL_FINISH_PAIRS_H
#define EFP_KERNELS_BALL_FINISH_PAIRS_H

#include "finish_moments.h"

/* One vector of a quantity, renormalized. */
typedef struct {
    const efp_summary *summary;
    ball value;
    vec own_bound; /* that of its parts, before they were added */
} moment;

EFP_INLINE moment moment_at(const efp_summary *summary, size_t lane) {
    ball sum = {0};
    vec bound = {0};
    const efp_part *parts = summary->parts[VALUE];
    for (int i = 0; i < summary->count[BOUND]; i++)
        bound += magnitude(scaled(summary->parts[BOUND][i], lane));
    if (summary->count[VALUE] > 0) sum.high = scaled(parts[0], lane);
    if (summary->count[VALUE] > 1) sum = two_sum(sum.high, scaled(parts[1], lane));
    for (int i = 2; i < summary->count[VALUE]; i++) sum = add_checked(sum, scaled(parts[i], lane));
    if (summary->count[VALUE] > 2) sum = renormalize(sum);
    sum.bound += bound;
    return (moment){summary, sum, bound};
}

/* How far the bounds of their parts can move the product of two moments. */
EFP_INLINE vec moved_by_bounds(const moment *a, const moment *b) {
    return scale_bound(a->own_bound, magnitude(b->value.high) + b->value.bound) +
           scale_bound(b->own_bound, magnitude(a->value.high) + a->value.bound);
}

static ball careful_determinant(const moment *a, const moment *b, const moment *c, const moment *d,
                                size_t lane) {
    long_ball sum = add_parts_product((long_ball){0}, a->summary, b->summary, 1, lane);
    sum = add_parts_product(sum, c->summary, d->summary, -1, lane);
    sum.rest.bound += moved_by_bounds(a, b) + moved_by_bounds(c, d);
    return renormalize(
        add_checked(renormalize((ball){sum.top, sum.rest.high, sum.rest.bound}), sum.rest.low));
}

/* a b - c d, renormalized. Where two doubles lose too much of it, it is taken again in three. */
EFP_INLINE ball determinant(const moment *a, const moment *b, const moment *c, const moment *d,
                            size_t lane) {
    ball value = renormalize(
        subtract_balls(multiply_balls(a->value, b->value), multiply_balls(c->value, d->value)));
    ivec cancels = value.bound > magnitude(value.high) * 0x1p-66;
    return any(cancels) ? careful_determinant(a, b, c, d, lane) : value;
}

EFP_INLINE ball times(ball a, ball b) { return renormalize(multiply_balls(a, b)); }

EFP_INLINE ivec is_zero(ball value) { return (value.high == 0) & (value.bound == 0); }

/* Leaves each result as above / below, or for a correlation as above / the root of below. Returns
 * the lanes that are certainly NaN. */
EFP_INLINE ivec pair_quotient(const efp_formula *formula, const efp_summary summaries[QUANTITIES],
                              int part, size_t lane, ball *above, ball *below) {
    moment w = moment_at(&summaries[WEIGHT_REAL], lane);
    ivec is_nan = is_zero(w.value);
    *above = *below = (ball){.high = splat(1)};
    if (!any(~is_nan)) return is_nan;
    moment x = moment_at(&summaries[COVARIATE_SUM], lane);
    moment y = moment_at(&summaries[SUM_REAL], lane);
    moment xy = moment_at(&summaries[PRODUCTS], lane);
    ivec valid = is_positive(w.value);
    if (part == 0) *above = determinant(&w, &xy, &x, &y, lane);
    if (formula->form == COVARIANCE) {
        bool recounts = formula->ddof_of_count && formula->count != WEIGHT_REAL;
        ball count = recounts ? moment_at(&summaries[formula->count], lane).value : w.value;
        ball freedom = renormalize(add_checked(count, splat(-formula->ddof)));
        *below = times(w.value, freedom);
        if (recounts) {
            *above = times(*above, count);
            *below = times(*below, w.value);
        }
        is_nan |= valid & is_not_positive(freedom);
        valid &= is_positive(freedom);
    } else {
        moment xx = moment_at(&summaries[COVARIATE_SQUARES], lane);
        if (part == 1) *above = determinant(&y, &xx, &x, &xy, lane);
        *below = determinant(&w, &xx, &x, &x, lane);
        is_nan |= is_zero(*below);
        valid &= is_positive(*below);
    }
    if (formula->form == REGRESSION && part == 0 && formula->slope_unit != 1)
        *above = times(*above, (ball){.high = splat(formula->slope_unit)});
    if (formula->form == CORRELATION) {
        moment yy = moment_at(&summaries[SQUARES], lane);
        ball other = determinant(&w, &yy, &y, &y, lane);
        *below = times(*below, other);
        is_nan |= is_zero(other);
        valid &= is_positive(other);
    }
    *below = invalidate_where(~valid, *below);
    return is_nan;
}

static ball_arrays estimate_pairs(const efp_formula *formula,
                                  const efp_summary summaries[QUANTITIES], int part, batch lanes,
                                  workspace *room, specials *special) {
    workspace divisors;
    double *nans = special_lanes(special, lanes);
    for (int q = 0; q < QUANTITIES; q++) add_poison(&summaries[q], NAN, lanes, special);
    EACH_VECTOR(i, lanes) {
        ball above;
        ball below;
        ivec is_nan = pair_quotient(formula, summaries, part, lanes.first + i, &above, &below);
        add_special(nans, i, is_nan, splat(NAN));
        put(room, i, above);
        put(&divisors, i, below);
    }
    bool is_correlation = formula->form == CORRELATION;
    if (is_correlation) {
        EACH_VECTOR(i, lanes)
        put(&divisors, i, renormalize(root(ball_at(arrays_of(&divisors), i))));
    }
    /* Weights may be negative, and then only the exact rounding tells if a correlation exists. */
    vec most = splat(is_correlation && formula->count != WEIGHT_REAL ? 1 - 0x1p-50 : INFINITY);
    EACH_VECTOR(i, lanes) {
        ball above = ball_at(arrays_of(room), i);
        ball result = divide(above, ball_at(arrays_of(&divisors), i));
        result.bound = zero_unless(~(is_zero(above) & (result.bound < INFINITY)), result.bound);
        put(room, i, invalidate_where(magnitude(result.high) + 2 * result.bound > most, result));
    }
    return arrays_of(room);
}

#endif
