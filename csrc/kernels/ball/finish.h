/* From sums to results. A batch is evaluated in the shortest balls that may do, and the vectors
 * that this does not prove in longer ones. What is left is for the digits. */
#ifndef EFP_KERNELS_BALL_FINISH_H
#define EFP_KERNELS_BALL_FINISH_H

#include "../simd/store.h"
#include "formulas.h"
#include "rounding.h"

/* One more double than the length holds the bound. */
EFP_INLINE size_t lanes_for_formula(efp_form form, int length) {
    const size_t arrays = efp_form_is_wide(form) ? ARENA / MOST_WIDE_BALLS : ARENA / MOST_BALLS;
    return arrays / (length == LONG_LENGTH ? 6 : 3) / LANE_PADDING * LANE_PADDING;
}

/* These two hold an exponent in the lowest bits of a double. */
#define EXPONENT_SHIFT (0x1p52 + EXPONENT_BIAS)

EFP_INLINE vec exponents_of(const double *scales, size_t i) {
    return scales
               ? (vec)((uvec)load(scales + i) >> FRACTION_BITS | bits_of(0x1p52)) - EXPONENT_SHIFT
               : splat(0);
}

EFP_INLINE vec powers_of_two(vec exponents) {
    return (vec)((uvec)(exponents + EXPONENT_SHIFT) << FRACTION_BITS);
}

/* Each scale is taken out as often as the result's degree in its variable. Both factors then lie on
 * one side of one, so the first product is exact if the second is. */
EFP_INLINE void undo_scales(const double *const scales[2], const int8_t degrees[2], size_t i,
                            rounding *how) {
    vec exponent = product_plus(exponents_of(scales[0], i), splat(degrees[0]),
                                product_of(exponents_of(scales[1], i), splat(degrees[1])));
    vec half = nearest(product_of(exponent, splat(0.5)));
    how->floor = powers_of_two(greater(exponent, splat(-1)) + (DBL_MIN_EXP - 1));
    how->factors[0] = powers_of_two(-half);
    how->factors[1] = powers_of_two(half - exponent);
}

/* Results go to whole vectors of doubles, or of floats. */
typedef struct {
    char *data;
    bool are_floats;
} result_array;

/* `type` is a floating one, or EFP_INT64 for any integer. */
EFP_INLINE void round_as(evaluation *work, int part, balls values, rounding how, bool is_exact,
                         result_array results) {
    const efp_type_facts facts = efp_types[work->formula->type];
    const double *specials = work->has_specials ? work->specials : NULL;
    const batch lanes = work->lanes;
    const double *const scales[] = {work->scales[0], work->scales[1]};
    const int8_t *own = efp_forms[work->formula->form].degrees[part], degrees[] = {own[0], own[1]};
    const bool is_whole = how.type == EFP_INT64;
    uint8_t *restrict unproved = work->unproved;
    EACH_VECTOR(i, lanes) {
        ball value = ball_at(&values, i, how.length);
        vec rest = how.length == LONG_LENGTH ? part_at(&values, 2, i) : splat(0), result;
        if (is_exact) value.bound = splat(0);
        if (is_whole) value.bound += magnitude(rest);
        if (how.is_scaled) undo_scales(scales, degrees, i, &how);
        unsigned left =
            *unproved | lane_bits(is_whole ? try_integer(renormalize(value), &facts, &result)
                                           : try_round(value, rest, how, &result));
        if (specials) {
            vec special = load(specials + i);
            left = is_whole ? left | lane_bits(special != 0) : left & lane_bits(special == 0);
            result = pick(special == 0, result, pick(is_number(special), special, splat(NAN)));
        }
        *unproved++ = (uint8_t)left;
        narrow_vec floats = __builtin_convertvector(result, narrow_vec);
        how.type == EFP_FLOAT32 &&results.are_floats
            ? (void)memcpy(results.data + i * sizeof(float), &floats, sizeof floats)
            : store(results.data + i * sizeof(double), result);
    }
}

/* The rare cases share a loop that asks for their type and length as it goes. */
static void round_balls(evaluation *work, int part, balls values, result_array results) {
    efp_type type = work->formula->type;
    bool is_scaled = work->scales[0] || work->scales[1];
#define ROUND(its_type, its_length, is_scaled_, is_exact)                                       \
    round_as(work, part, values,                                                                \
             (rounding){.type = (its_type), .length = (its_length), .is_scaled = (is_scaled_)}, \
             is_exact, results)
#define ROUND_USUAL(type, length)                                  \
    (is_scaled                  ? ROUND(type, length, true, false) \
     : values.bound == no_lanes ? ROUND(type, length, false, true) \
                                : ROUND(type, length, false, false))
    if (is_integer(type)) {
        if (is_scaled) memset(work->unproved, UINT8_MAX, sizeof work->unproved);
        ROUND(EFP_INT64, LONG_LENGTH, false, false);
    } else if (type == EFP_FLOAT64 && work->length == 2) {
        ROUND_USUAL(EFP_FLOAT64, 2);
    } else if (type == EFP_FLOAT32 && work->length == 1) {
        ROUND_USUAL(EFP_FLOAT32, 1);
    } else {
        ROUND(type, work->length, is_scaled, false);
    }
#undef ROUND_USUAL
#undef ROUND
}

static const double *scales_of(evaluation *work, efp_quantity sum) {
    const efp_summary *summary = &work->summaries[sum];
    if (!summary->scales || !summary->is_uniform)
        return summary->scales ? summary->scales + work->lanes.first : NULL;
    double *lanes = new_array(work);
    EACH_VECTOR(i, work->lanes) store(lanes + i, load(summary->scales));
    return lanes;
}

static void start_evaluation(evaluation *work, batch lanes, int length) {
    const efp_formula *formula = work->formula;
    work->lanes = lanes;
    work->length = length;
    work->arrays = work->operand_count = 0;
    work->has_specials = false;
    memset(work->unproved, 0, sizeof work->unproved);
    for (int variable = 0; variable < 2; variable++) {
        bool exists = variable == 0 || efp_form_has_covariate(formula->form);
        work->scales[variable] =
            exists ? scales_of(work, variable ? COVARIATE_SUM : SUM_REAL) : NULL;
        work->raised[variable] = NULL;
        if (exists && length == LONG_LENGTH) raise_tiny_sums(work, variable);
    }
    nan_below_min_count(work);
}

/* Fills the results and `work->unproved`. The parts of a complex result share nothing. */
static void evaluate(evaluation *work, int part, batch lanes, int length, result_array results) {
    efp_form form = work->formula->form;
    work->goes_on = part == 1 && efp_form_has_covariate(form) && work->part == 0 &&
                    work->length == length && work->lanes.first == lanes.first &&
                    work->lanes.n == lanes.n;
    work->part = part;
    if (!work->goes_on) start_evaluation(work, lanes, length);
    round_balls(work, part, *ball_formula_of(form)(work, part), results);
    if (lanes.n % WIDTH) work->unproved[lanes.n / WIDTH] &= (uint8_t)((1U << lanes.n % WIDTH) - 1);
}

/* Tries each run of vectors again in balls of `length`, if those might prove some of their lanes.
 */
static void evaluate_again(evaluation *work, int part, batch lanes, int length,
                           result_array results, uint8_t *unproved) {
    _Alignas(CACHE_LINE) double found[BATCH / 4];
    const size_t size = results.are_floats ? sizeof(float) : sizeof(double);
    const size_t most = LEAST(lanes_for_formula(work->formula->form, length), BATCH / 4);
    for (size_t first = 0, end = 0; first < lanes.n; first = end + (end == first ? WIDTH : 0)) {
        for (end = first; end < LEAST(lanes.n, first + most) && unproved[end / WIDTH] &&
                          (unproved[end / WIDTH] & may_gain(work->formula, work->summaries,
                                                            lanes.first + end, length - 1));)
            end += WIDTH;
        if (end == first) continue;
        efp_count_loop(length == LONG_LENGTH ? LOOP_BALLS_OF_THREE : LOOP_NARROW_IN_TWO);
        evaluate(work, part, (batch){lanes.first + first, LEAST(end, lanes.n) - first}, length,
                 (result_array){(char *)found, results.are_floats});
        for (size_t i = first; i < end; i += WIDTH) {
            uint8_t left = work->unproved[(i - first) / WIDTH];
            EACH_BIT(lane, unproved[i / WIDTH] & ~left)
                memcpy(results.data + (i + (size_t)lane) * size,
                       (char *)found + (i - first + (size_t)lane) * size, size);
            unproved[i / WIDTH] &= left;
        }
    }
}

static bool has_parts(const efp_summary *summary) {
    return summary->count[VALUE] || summary->count[BOUND] || has_poison(summary);
}

static bool can_evaluate(const efp_formula *formula, const efp_summary summaries[QUANTITIES]) {
    _Static_assert(CUBES_BEYOND == WEIGHT_IMAG, "balls take neither");
    return ball_formula_of(formula->form) &&
           (formula->squares_weights || !has_parts(&summaries[WEIGHT_IMAG])) &&
           !(efp_form_is_wide(formula->form) && has_parts(&summaries[FOURTHS_BEYOND])) &&
           !(formula->is_complex && efp_form_is_real(formula->form));
}

/* Where results go: into outputs of their dtype, or if there are `doubles`, into those. */
typedef struct {
    efp_lanes outputs;
    efp_target target;
    double *doubles;
} destination;

EFP_INLINE bool has_any(const uint8_t unproved[BATCH / WIDTH]) {
    static const uint8_t none[BATCH / WIDTH];
    return memcmp(unproved, none, sizeof none) != 0;
}

/* Returns how many arrays of the arena the first try took. */
static size_t finish_part(evaluation *work, int part, batch lanes, const destination *to,
                          uint8_t *all_unproved) {
    const efp_formula *formula = work->formula;
    _Alignas(CACHE_LINE) double own[BATCH];
    result_array results = {(char *)(to->doubles ? to->doubles + lanes.first : own), false};
    size_t size = efp_result_size(formula);
    ptrdiff_t step = to->outputs.step * (ptrdiff_t)size;
    char *outputs =
        to->doubles
            ? NULL
            : efp_part_of(formula, to->target.values + efp_lane(to->outputs, lanes.first) * size,
                          part);
    if (outputs && is_float_or_double(formula->type) && step == size_of(formula->type) &&
        lanes.n % WIDTH == 0)
        results = (result_array){outputs, formula->type == EFP_FLOAT32};

    int length = formula->type == EFP_FLOAT32 || formula->type == EFP_FLOAT16 ? 1 : 2;
    evaluate(work, part, lanes, length, results);
    size_t arrays = work->arrays;
    if (has_any(work->unproved)) {
        uint8_t unproved[BATCH / WIDTH];
        memcpy(unproved, work->unproved, sizeof unproved);
        while (++length <= LONG_LENGTH)
            evaluate_again(work, part, lanes, length, results, unproved);
        for (size_t i = 0; i < sizeof unproved; i++) all_unproved[i] |= unproved[i];
    }
    if (results.data == (char *)own) store_results(formula->type, outputs, step, own, lanes.n);
    return arrays;
}

static void mark_empty(evaluation *work, batch lanes, const destination *to) {
    work->lanes = lanes;
    work->length = 2;
    work->arrays = work->operand_count = 0;
    const balls counts = *summed(work, work->formula->count);
    const double least = efp_least_count(work->formula);
    bool *empty = to->target.empty + efp_lane(to->outputs, lanes.first);
    const ptrdiff_t step = to->outputs.step;
    for (size_t i = 0; i < lanes.n; i++)
        empty[(ptrdiff_t)i * step] =
            counts.parts[0][i & counts.mask] + counts.parts[1][i & counts.mask] < least;
}

/* The first batch shows how much of the arena a lane takes, which depends only on the formula and
 * on the lists of parts. The later ones are as long as that allows. */
static size_t finish_to(const efp_formula *formula, const efp_summary summaries[QUANTITIES],
                        const destination *to, uint32_t *unproved) {
    evaluation work;
    work.formula = formula;
    work.summaries = summaries;
    const size_t n = to->outputs.n;
    const bool evaluates = can_evaluate(formula, summaries);
    size_t count = 0, first_arrays = 0;
    for (batch lanes = {0, lanes_for_formula(formula->form, 2)}; lanes.first < n;) {
        lanes.n = LEAST(lanes.n, n - lanes.first);
        uint8_t left[BATCH / WIDTH];
        memset(left, evaluates ? 0 : (1 << WIDTH) - 1, sizeof left);
        size_t arrays = ARENA / BATCH;
        for (int part = 0; evaluates && part <= formula->is_complex; part++) {
            size_t taken = finish_part(&work, part, lanes, to, left);
            arrays = GREATEST(arrays, taken);
            PRECONDITION(lanes.first == 0 || taken <= first_arrays);
        }
        if (to->target.empty) mark_empty(&work, lanes, to);
        if (has_any(left)) {
            EACH_VECTOR(i, lanes)
            count = list_lanes(left[i / WIDTH], lanes.first + i, n, unproved, count);
        }
        if (lanes.first == 0) first_arrays = arrays;
        lanes.first += lanes.n;
        if (lanes.first < n) lanes.n = ARENA / first_arrays / LANE_PADDING * LANE_PADDING;
    }
    return count;
}

static size_t finish(const efp_formula *formula, const efp_summary summaries[QUANTITIES],
                     efp_lanes outputs, efp_target target, uint32_t *unproved) {
    return finish_to(formula, summaries, &(destination){outputs, target, NULL}, unproved);
}

static size_t round_lanes(const efp_formula *formula, const efp_summary summaries[QUANTITIES],
                          size_t n, double *results, uint32_t *unproved) {
    return finish_to(formula, summaries, &(destination){.outputs.n = n, .doubles = results},
                     unproved);
}

#endif
