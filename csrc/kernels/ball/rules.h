/* The results that need no rounding: NaN and infinities, from poison, no weight or too few values.
 * A lane that a rule cannot decide is left unproved. */
#ifndef EFP_KERNELS_BALL_RULES_H
#define EFP_KERNELS_BALL_RULES_H

#include "sums.h"

static double *specials_of(evaluation *work) {
    if (!work->has_specials) memset(work->specials, 0, padded(work->lanes.n) * sizeof(double));
    work->has_specials = true;
    return work->specials;
}

EFP_INLINE void add_special(double *specials, size_t i, ivec where, vec value) {
    store(specials + i, load(specials + i) + zero_unless(where, value));
}

EFP_INLINE void leave_unproved(evaluation *work, size_t i, ivec where) {
    work->unproved[i / WIDTH] |= (uint8_t)lane_bits(where);
}

EFP_INLINE bool has_poison(const efp_summary *summary) {
    const int *count = summary->count;
    return count[POISON] | count[NAN_COUNT] | count[PLUS_INFINITY_COUNT] |
           count[MINUS_INFINITY_COUNT];
}

/* Adds each kind of poison that a quantity has, times `factor`. */
static void add_poison(const efp_summary *summary, double factor, batch lanes, double *specials) {
    static const double poison[] = {
        [NAN_COUNT] = NAN, [PLUS_INFINITY_COUNT] = INFINITY, [MINUS_INFINITY_COUNT] = -INFINITY};
    for (efp_role role = POISON; role < ROLES; role++) {
        for (int number = 0; number < summary->count[role]; number++) {
            efp_part given = summary->parts[role][number];
            EACH_VECTOR(i, lanes) {
                vec own = load(lanes_of(summary, given.lanes, lanes.first + i));
                add_special(specials, i, role == POISON ? ~is_finite(own) : own != 0,
                            product_of(role == POISON ? own * given.scale : splat(poison[role]),
                                       splat(factor)));
            }
        }
    }
}

/* The result is what the quantity's poison adds up to, times `factor`: one, or NaN. */
static void take_poison_of(evaluation *work, efp_quantity quantity, double factor) {
    const efp_summary *summary = &work->summaries[quantity];
    if (has_poison(summary)) add_poison(summary, factor, work->lanes, specials_of(work));
}

static void nan_for_any_poison(evaluation *work) {
    for (int q = 0; q < QUANTITIES; q++) take_poison_of(work, q, NAN);
}

/* Counts are exact, so their first two parts tell. */
EFP_INLINE vec count_at(const balls *counts, size_t i) {
    return part_at(counts, 0, i) + part_at(counts, 1, i);
}

static void nan_below_min_count(evaluation *work) {
    const double least = work->formula->min_count;
    if (!(least > 0)) return;
    const balls *counts = summed(work, work->formula->count);
    if (counts->are_counts && counts->least >= least) return;
    double *specials = specials_of(work);
    EACH_VECTOR(i, work->lanes) add_special(specials, i, count_at(counts, i) < least, splat(NAN));
}

/* A ball as one double, which is zero only if both parts cancel, and its radius (lemma "signs"). */
EFP_INLINE ball roughly(const balls *of, size_t i) {
    ball value = ball_at(of, i, 2);
    return (ball){.high = value.high + value.low, .bound = radius_of(value)};
}

EFP_INLINE ivec is_positive(ball rough) { return rough.high > rough.bound; }
/* An overflow to minus infinity has an infinite bound, and their sum is NaN. */
EFP_INLINE ivec is_not_positive(ball rough) { return rough.high + rough.bound <= 0; }
EFP_INLINE ivec is_zero(ball rough) { return (rough.high == 0) & (rough.bound == 0); }

/* A sum with no finite bound may hide an infinity of the other sign. */
static void add_poisoned_initial(evaluation *work, const balls *sum, double initial) {
    double *specials = specials_of(work);
    EACH_VECTOR(i, work->lanes) {
        ball value = roughly(sum, i);
        ivec is_known = (load(specials + i) != 0) | is_finite(value.high + value.bound);
        add_special(specials, i, is_known, splat(initial));
        leave_unproved(work, i, ~is_known);
    }
}

static bool are_positive(const evaluation *work, const balls *of) {
    if (of->are_counts) return of->least > 0;
    const balls own = *of;
    const batch lanes = stored_lanes(work, of);
    ivec others = {0};
    EACH_VECTOR(i, lanes) others |= ~is_positive(roughly(&own, i));
    return !any(others);
}

static void unproved_unless_positive(evaluation *work, const balls *of) {
    EACH_VECTOR(i, work->lanes) leave_unproved(work, i, ~is_positive(roughly(of, i)));
}

/* Zero gives NaN. Negative weights can make a divisor negative, and that is left to the digits. */
static void nan_where_zero(evaluation *work, const balls *divisor) {
    if (are_positive(work, divisor)) return;
    double *specials = specials_of(work);
    EACH_VECTOR(i, work->lanes) {
        ball value = roughly(divisor, i);
        add_special(specials, i, is_zero(value), splat(NAN));
        leave_unproved(work, i, ~is_positive(value));
    }
}

/* A mean's infinity takes the sign of its weight. A weight of zero gives NaN, or for some an error,
 * and a poisoned one makes NaN of any special result. */
static void weigh_specials(evaluation *work, const balls *weight) {
    const efp_summary *summary = &work->summaries[WEIGHT_REAL];
    const bool is_poisoned = has_poison(summary);
    double *poison = is_poisoned ? new_array(work) : NULL;
    if (!is_poisoned && are_positive(work, weight)) return;
    if (poison)
        add_poison(summary, 1, work->lanes,
                   memset(poison, 0, padded(work->lanes.n) * sizeof(double)));
    double *specials = specials_of(work);
    const ivec zero_is_nan = (ivec){0} - (int64_t)!work->formula->zero_weight_fails;
    EACH_VECTOR(i, work->lanes) {
        ball all = roughly(weight, i);
        vec special = load(specials + i), own = poison ? load(poison + i) : splat(0);
        ivec has_sign = (own == 0) & (magnitude(all.high) > all.bound);
        ivec is_nan = pick_bits(own == 0, zero_is_nan & (is_zero(all) | ~is_number(special)),
                                ~is_number(own) | (special != 0));
        special = zero_unless(has_sign, (vec)((uvec)special ^ ((uvec)all.high & SIGN_BIT)));
        store(specials + i, pick(is_nan, splat(NAN), special));
        leave_unproved(work, i, ~has_sign);
    }
}

/* Where the weight is positive and the freedom is not, NumPy divides the comoment by zero. */
static void divide_by_no_freedom(evaluation *work, const balls *weight, const balls *freedom,
                                 const balls *comoment) {
    if (are_positive(work, freedom)) return;
    const efp_formula *formula = work->formula;
    const ivec always_nan =
        (ivec){0} - (int64_t)(formula->skips_nan || formula->form == COVARIANCE);
    double *specials = specials_of(work);
    EACH_VECTOR(i, work->lanes) {
        ball left = roughly(freedom, i), above = roughly(comoment, i);
        ivec is_nan = always_nan | is_not_positive(above);
        add_special(specials, i,
                    is_positive(roughly(weight, i)) & is_not_positive(left) &
                        (is_nan | is_positive(above)),
                    pick(is_nan, splat(NAN), splat(INFINITY)));
        leave_unproved(work, i, ~is_positive(left));
    }
}

/* Makes an exact zero of what `of` has for so many values. A bound that is not finite may hide
 * poison. */
static void zero_for_count(const evaluation *work, const balls *weight, double count,
                           const balls *of) {
    if (!work->formula->weight_is_count || (weight->are_counts && weight->least > count)) return;
    for (int part = 0; part <= work->length; part++) {
        double *lanes = (double *)(part < work->length ? of->parts[part] : of->bound);
        EACH_VECTOR(i, stored_lanes(work, of))
        store(lanes + i,
              zero_unless((count_at(weight, i) != count) | ~is_finite(load(of->bound + i)),
                          load(lanes + i)));
    }
}

/* One value has no comoment, which no bound could prove (lemma "one value"). */
static void zero_for_one_value(const evaluation *work, const balls *weight, const balls *comoment) {
    zero_for_count(work, weight, 1, comoment);
}

/* A sample is too small for a correction unless what it has to `spare` is positive. */
static void nan_unless_positive(evaluation *work, const balls *spare) {
    if (are_positive(work, spare)) return;
    double *specials = specials_of(work);
    EACH_VECTOR(i, work->lanes) {
        ball value = roughly(spare, i);
        add_special(specials, i, is_not_positive(value), splat(NAN));
        leave_unproved(work, i, ~is_positive(value));
    }
}

/* With negative weights, only the digits tell if a correlation near one exists (lemma "signs"). */
static void unproved_from_one(evaluation *work, const balls *correlation) {
    if (work->formula->count == WEIGHT_REAL) return;
    EACH_VECTOR(i, work->lanes) {
        ball value = roughly(correlation, i);
        leave_unproved(work, i, magnitude(value.high) + value.bound > 1 - UPPER_BOUND(0x1p-50));
    }
}

#endif
