/* The quick rounding: estimate each result, and keep it only if the bound proves its rounding.
 * Whatever is unusual is left to the exact rounding in core/formula.c. */
#ifndef EFP_KERNELS_BALL_FINISH_H
#define EFP_KERNELS_BALL_FINISH_H

#include "../simd/store.h"
#include "finish_moments.h"
#include "finish_pairs.h"

static ball_arrays estimate(const efp_formula *formula, const efp_summary summaries[QUANTITIES],
                            int part, batch lanes, bool quickly, workspace *room,
                            specials *special) {
    const efp_summary *main = &summaries[formula->form == NORM ? SQUARES : SUM_REAL + part];
    add_poison(main, 1, lanes, special);
    if (formula->min_count > 0) {
        ball_arrays count = collapse(&summaries[formula->count], lanes, room);
        double *to = special_lanes(special, lanes);
        EACH_VECTOR(i, lanes)
        add_special(to, i, load(count.high + i) + load(count.low + i) < formula->min_count,
                    splat(NAN));
    }
    if (efp_form_has_covariate(formula->form))
        return estimate_pairs(formula, summaries, part, lanes, room, special);
    if (formula->form == NORM) return take_roots(collapse(main, lanes, room), lanes, room);
    if (formula->form != TOTAL)
        return quotients(formula, summaries, part, lanes, quickly, room, special);
    ball_arrays sum = collapse(main, lanes, room);
    for (int term = 0; term < 2; term++) {
        vec initial = splat(formula->initial[part][term]);
        if (initial[0] == 0) continue;
        if (!isfinite(initial[0])) {
            double *to = special_lanes(special, lanes);
            EACH_VECTOR(i, lanes) add_special(to, i, lanes_below(WIDTH), initial);
            break;
        }
        EACH_VECTOR(i, lanes) put(room, i, add_checked(ball_at(sum, i), initial));
        sum = arrays_of(room);
    }
    return sum;
}

/* Each returns the lanes that it could not prove. Rounding is monotonic, so a result is proved if
 * both ends of its ball round alike. */

EFP_INLINE ivec round_double(ball value, vec *result) {
    vec margin = zero_unless(value.bound != 0, 2 * value.bound + magnitude(value.low) * 0x1p-51);
    *result = (value.high + (value.low + margin)) + 0;
    return minus(*result, value.high + (value.low - margin)) != 0;
}

/* Adding and subtracting `shift` rounds to the format's spacing in the value's binade. The margin
 * must be small, or an end could lie far into the binade below. */
EFP_INLINE ivec round_narrow(ball value, efp_format format, vec *result) {
    vec near = value.high + 0;
    vec margin = zero_unless((value.bound != 0) | (value.low != 0),
                             2 * value.bound + magnitude(near) * 0x1p-50);
    vec binade =
        larger(splat(power_of_two(format.least_exponent + format.precision - 1)), binade_of(near));
    vec shift = product_of(binade, splat(1.5 * power_of_two(DBL_MANT_DIG - format.precision)));
    vec above = (near + margin) + shift;
    *result = (vec)((uvec)minus(above, shift) | ((uvec)near & SIGN_BIT));
    return (minus(above, minus(near, margin) + shift) != 0) | (margin * 0x1p27 > magnitude(near)) |
           is_small(near);
}

/* Gives the bits of an integer. Within the range, |high| < 2**64, so |low| <= 2**10, and all that
 * is added to `shift` is below 2**33. */
EFP_INLINE ivec round_integer(ball value, const efp_type_facts *facts, vec *result) {
    const vec shift = splat(0x1.8p52);
    vec upper = product_of(value.high, splat(0x1p-32)) + shift;
    vec lower = value.high - product_of(upper - shift, splat(0x1p32));
    *result = (vec)(((uvec)upper << 32) + ((uvec)((lower + value.low) + shift) - (uvec)shift));
    return ~((value.bound == 0) & ((lower + shift) - shift == lower) &
             ((value.low + shift) - shift == value.low) &
             (value.high - (double)facts->least >= -value.low) &
             (value.high < (double)facts->greatest + 1));
}

/* `like` is a constant: EFP_FLOAT64, EFP_FLOAT32 for any narrower float, or EFP_INT64. */
EFP_INLINE void round_batch(efp_type like, efp_type type, ball_arrays values, const double *special,
                            batch lanes, double *restrict results, uint8_t *restrict failed) {
    const efp_type_facts facts = efp_types[type];
    EACH_VECTOR(i, lanes) {
        ball value = ball_at(values, i);
        vec result = {0};
        if (values.low != no_lanes) value = renormalize(value);
        ivec unproved = like == EFP_FLOAT64   ? round_double(value, &result)
                        : like == EFP_FLOAT32 ? round_narrow(value, facts.format, &result)
                                              : round_integer(value, &facts, &result);
        if (special) {
            vec given = load(special + i);
            unproved = like == EFP_INT64 ? unproved | (given != 0) : unproved & (given == 0);
            result = pick(given == 0, result, pick(is_number(given), given, splat(NAN)));
        }
        store(results + i, result);
        failed[i / WIDTH] |= (uint8_t)lane_bits(unproved);
    }
}

/* How many doubles a quantity is the exact sum of, or zero if it has any other part. */
static int plain_doubles(const efp_summary *summary) {
    for (efp_role role = BOUND; role < ROLES; role++) {
        if (summary->count[role] > 0) return 0;
    }
    for (int number = 0; number < summary->count[VALUE]; number++) {
        if (summary->parts[VALUE][number].scale != 1) return 0;
    }
    return summary->count[VALUE];
}

/* A number of at most 25 bits times a count below 2**27 is an even double. So a double that differs
 * from that product, once divided by the count, is too far from the number to round to it. For
 * floats the numbers are their midpoints. For doubles they are those of a first quotient's
 * correction, whose dividend must be exact. */
EFP_INLINE bool divide_by_counts(bool single, bool has_low, ball_arrays sums, const double *counts,
                                 batch lanes, double *results) {
    uvec largest = {0};
    ivec unusual = {0};
    EACH_VECTOR(i, lanes) {
        vec count = load(counts + i);
        ball sum = {.high = load(sums.high + i) + 0};
        if (has_low) sum = two_sum(sum.high, load(sums.low + i));
        vec mean = (single && has_low ? made_odd(sum.high, sum.low) : sum.high) / count;
        if (!single) {
            ball rest = two_sum(fused(-mean, count, sum.high), sum.low);
            unusual |= ((rest.low != 0) | (magnitude(sum.high) < 0x1p-800)) & (sum.high != 0);
            mean += rest.high / count;
        } else if (has_low) {
            unusual |= ~is_number(sum.low);
        }
        largest = greater_halves(largest, (uvec)count);
        store(results + i, pick(count == 0, splat(NAN), mean));
    }
    return !any(unusual | (largest >= bits_of(0x1p27)));
}

/* The mean of an exact sum of one or two doubles. Returns false if any lane is unusual. */
static bool divide_plainly(const efp_formula *formula, const efp_summary summaries[QUANTITIES],
                           batch lanes, double *results) {
    if (formula->form != MEAN || !is_float_or_double(formula->type) || formula->is_complex ||
        formula->min_count > 0 || formula->count != WEIGHT_REAL || formula->zero_weight_fails)
        return false;
    int doubles = plain_doubles(&summaries[SUM_REAL]);
    if (doubles < 1 || doubles > 2 || plain_doubles(&summaries[WEIGHT_REAL]) != 1) return false;
    ball_arrays sums = {lanes_of(&summaries[SUM_REAL], VALUE, 0, lanes, NULL),
                        lanes_of(&summaries[SUM_REAL], VALUE, 1, lanes, NULL), no_lanes};
    const double *counts = lanes_of(&summaries[WEIGHT_REAL], VALUE, 0, lanes, NULL);
    if (formula->type == EFP_FLOAT64)
        return divide_by_counts(false, true, sums, counts, lanes, results);
    return doubles == 1 ? divide_by_counts(true, false, sums, counts, lanes, results)
                        : divide_by_counts(true, true, sums, counts, lanes, results);
}

EFP_INLINE void store_sums(efp_type type, char *restrict to, ball_arrays sums, size_t n) {
    for (size_t i = 0; i < n; i++)
        store_float(to + i * (size_t)size_of(type), type, (sums.high[i] + sums.low[i]) + 0);
}

static void finish_part(const efp_formula *formula, const efp_summary summaries[QUANTITIES],
                        int part, batch lanes, bool quickly, char *to, ptrdiff_t step,
                        uint8_t *failed) {
    workspace room;
    specials special;
    _Alignas(CACHE_LINE) double results[BATCH];
    special.any = false;
    if (divide_plainly(formula, summaries, lanes, results)) {
        store_results(formula->type, to, step, results, lanes.n);
        return;
    }
    ball_arrays values = estimate(formula, summaries, part, lanes, quickly, &room, &special);
    const double *given = special.any ? special.lanes : NULL;
    efp_type type = formula->type;
    /* An exact total of two doubles needs no proof: the hardware rounds it. */
    bool is_plain = values.bound == no_lanes && !given;
    to = efp_part_of(formula, to, part);
    if (is_plain && (type == EFP_FLOAT64 || (type == EFP_FLOAT32 && values.low == no_lanes))) {
        if (step == size_of(type)) {
            type == EFP_FLOAT64 ? store_sums(EFP_FLOAT64, to, values, lanes.n)
                                : store_sums(EFP_FLOAT32, to, values, lanes.n);
            return;
        }
        EACH_VECTOR(i, lanes)
        store(results + i, (load(values.high + i) + load(values.low + i)) + 0);
    } else if (is_plain && type == EFP_FLOAT32) {
        EACH_VECTOR(i, lanes)
        store(results + i, add_to_odd(load(values.high + i), load(values.low + i)));
    } else if (type == EFP_FLOAT64) {
        round_batch(EFP_FLOAT64, type, values, given, lanes, results, failed);
    } else if (is_integer(type)) {
        round_batch(EFP_INT64, type, values, given, lanes, results, failed);
    } else {
        round_batch(EFP_FLOAT32, type, values, given, lanes, results, failed);
    }
    store_results(type, to, step, results, lanes.n);
}

/* Every lane of any other form is left to core/formula.c, so a new form can start there alone. */
static bool can_estimate(efp_form form) {
    return form == TOTAL || form == MEAN || form == VARIANCE || form == STD || form == NORM ||
           efp_form_has_covariate(form);
}

static bool has_parts(const efp_summary *summary) {
    bool found = false;
    for (efp_role role = VALUE; role < ROLES; role++) found |= summary->count[role] > 0;
    return found;
}

static size_t finish(const efp_formula *formula, const efp_summary summaries[QUANTITIES],
                     efp_lanes outputs, efp_target target, uint32_t *unproved) {
    bool unusual = has_parts(&summaries[WEIGHT_IMAG]) ||
                   (formula->is_complex && efp_form_is_real(formula->form)) ||
                   !can_estimate(formula->form);
    bool quickly = !unusual && (formula->form == VARIANCE || formula->form == STD) &&
                   !has_parts(&summaries[SUM_IMAG]);
    size_t size = efp_result_size(formula);
    size_t length = 0;
    for (size_t first = 0; first < outputs.n; first += BATCH) {
        batch lanes = {first, LEAST(outputs.n - first, BATCH)};
        static const uint8_t none[BATCH / WIDTH];
        uint8_t failed[BATCH / WIDTH];
        for (;; quickly = false) { /* once it fails, it is likely to again */
            memset(failed, unusual ? (1 << WIDTH) - 1 : 0, sizeof failed);
            for (int part = 0; part <= formula->is_complex && !unusual; part++) {
                finish_part(formula, summaries, part, lanes, quickly,
                            target.values + efp_lane(outputs, first) * size,
                            outputs.step * (ptrdiff_t)size, failed);
            }
            if (lanes.n % WIDTH) failed[lanes.n / WIDTH] &= (uint8_t)((1U << lanes.n % WIDTH) - 1);
            if (!quickly || memcmp(failed, none, sizeof failed) == 0) break;
        }
        if (target.empty) {
            workspace room;
            ball_arrays count = collapse(&summaries[formula->count], lanes, &room);
            double least = efp_least_count(formula);
            bool *empty = target.empty + efp_lane(outputs, first);
            for (size_t i = 0; i < lanes.n; i++)
                empty[(ptrdiff_t)i * outputs.step] = count.high[i] + count.low[i] < least;
        }
        if (memcmp(failed, none, sizeof failed) == 0) continue;
        EACH_VECTOR(i, lanes)
        length = list_lanes(failed[i / WIDTH], first + i, outputs.n, unproved, length);
    }
    return length;
}

#endif
