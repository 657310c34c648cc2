/* From the inputs of a group of lane buffers to its terms: leaving out, weighing and scaling. */
#ifndef EFP_KERNELS_SCAN_INPUTS_H
#define EFP_KERNELS_SCAN_INPUTS_H

#include "prefixes.h"
#include "variances.h"

/* A group's inputs, and what has become of them. */
typedef struct {
    terms value_terms, weight_terms, covariate_terms;
    buffer_group group;
    size_t n; /* vectors of each input */
    vec *values, *value_lows, *weights, *weight_lows, *covariates, *covariate_lows;
    mask_vec *kept;
    prefetchers *ahead, *weights_ahead, *covariates_ahead;
    bool has_gaps, has_poison, has_infinity, is_scaled;
    bool are_whole[2]; /* the values, and the covariates, if they came as large integers */
    bool may_overflow; /* so a sum that is not finite may not be poison */
} group_inputs;

EFP_INLINE vec *array_of(const efp_scan_request *request, int name) {
    return (vec *)request->arrays[name];
}

/* Absent steps are masked too. */
EFP_INLINE bool is_masked(const efp_scan_request *request) {
    return request->mask_count || request->absent[0] || request->absent[1];
}

static void keep_all(group_inputs *in) { memset(in->kept, UINT8_MAX, in->n * sizeof(vec)); }

/* Returns the lanes that keep all. */
EFP_INLINE ivec select_values(group_inputs *in, bool has_mask, bool skips_nan) {
    vec *values = in->values;
    mask_vec *kept = in->kept;
    measures found = no_measures();
    ivec all = ~(ivec){0};
    for (size_t i = 0, n = in->n; i < n; i++) {
        ivec own = has_mask ? (ivec)kept[i] : ~(ivec){0};
        if (skips_nan) kept[i] = own &= is_number(values[i]);
        measure_value(&found, values[i] = zero_unless(own, values[i]));
        all &= own;
    }
    in->value_terms.measured = without_poison(found, values, in->n);
    return all;
}

/* In all but the high parts of the variables. */
EFP_INLINE void zero_other_gaps(const group_inputs *in) {
    vec *const others[] = {in->value_lows, in->weights, in->weight_lows, in->covariate_lows};
    for (size_t k = 0; k < sizeof others / sizeof *others; k++) {
        vec *other = others[k];
        for (size_t i = 0; other && i < in->n; i++) other[i] = zero_unless(in->kept[i], other[i]);
    }
}

/* What is left out becomes zero. Only if there are gaps is `kept` sure to be filled. NaN is not
 * looked for first if the group before had some. */
static void leave_out(group_inputs *in, bool measures_values) {
    const efp_scan_request *request = in->group.request;
    const bool has_mask = is_masked(request);
    if (!has_mask && !in->has_gaps) {
        if (measures_values || request->skips_nan)
            in->value_terms.measured = measure(in->values, in->n);
        if (!request->skips_nan || !in->value_terms.measured.has_poison) return;
    }
    in->has_gaps = any(~(!has_mask            ? select_values(in, false, true)
                         : request->skips_nan ? select_values(in, true, true)
                                              : select_values(in, true, false)));
    if (in->has_gaps) zero_other_gaps(in);
}

/* Moments are the same if all values lose one number. Large integers that lie close together, such
 * as times, then fit one double (lemma "integers near each other"). Returns the `lows` if not. */
static vec *centre_integers(const group_inputs *in, vec *values, vec *lows) {
    const mask_vec *kept = is_masked(in->group.request) ? in->kept : NULL;
    vec least = splat(INFINITY), greatest = -least;
    for (size_t i = 0; i < in->n; i++) {
        const vec value = kept ? (vec)((ivec)values[i] | ~kept[i]) : values[i];
        least = lesser(least, value); /* which passes over NaN */
        greatest = greater(greatest, value);
    }
    if (any(greatest - least > LOWER_BOUND(0x1p52))) return lows;
    for (size_t i = 0; i < in->n; i++) {
        const vec value = (values[i] - least) + lows[i];
        values[i] = kept ? zero_unless(kept[i], value) : value;
    }
    return NULL;
}

/* They have been measured. */
EFP_INLINE void set_terms(terms *to, const vec *values, const vec *lows, bool are_whole) {
    *to = terms_of(values, lows, to->measured);
    if (are_whole) to->exact_below = limit_of(splat(1));
}

/* At most one, and at most a power of two that divides every weight. */
EFP_INLINE vec unit_of_weights(const group_inputs *in) {
    return in->weights ? lesser(splat(1), unit_of(in->weight_terms.exact_below)) : splat(1);
}

/* Terms below `largest` have sums that cannot overflow. */
static void note_poison(group_inputs *in, const measures *found, double largest) {
    in->has_poison |= found->has_poison;
    in->has_infinity |= found->has_infinity;
    in->may_overflow |= any(~((vec)found->largest < largest));
}

/* Within this limit and that of the weights, no weighted product of deviations overflows, nor does
 * their sum (lemma "overflow in a scan"). */
EFP_INLINE void note_variable(group_inputs *in, const terms *variable) {
    note_poison(in, &variable->measured, OVERFLOW_BOUND(LARGEST_DEVIATION));
}

/* Adds a product with a low part to the low part of `term`. Its bound is then what that has lost
 * (lemma "running sum"). */
EFP_INLINE ball add_low_product(ball term, vec a, vec b, vec *underflow) {
    const ball product = two_product(a, b);
    *underflow += product.bound;
    term.bound += UPPER_BOUND(magnitude(product.low));
    return add_low(term, product.high);
}

/* The products of the values, times `scale`, and the weights. Returns whether any underflows. Only
 * `with_sizes` does it bound that, or take their low parts (lemma "running sum"). */
EFP_INLINE bool multiply_terms(group_inputs *in, double scale, bool are_floats, bool with_sizes) {
    const efp_scan_request *request = in->group.request;
    const vec *values = in->values, *weights = in->weights;
    const vec *value_lows = in->value_lows, *weight_lows = in->weight_lows;
    vec *high = array_of(request, PRODUCT_BUFFER), *low = array_of(request, PRODUCT_RESIDUAL);
    vec *size = with_sizes ? array_of(request, PRODUCT_SIZE) : NULL;
    prefetchers *ahead = request->window ? NULL : in->weights_ahead;
    ivec underflows = {0}, residuals = {0};
    for (size_t i = 0, n = in->n; i < n; i++) {
        prefetch_lead(ahead, 1);
        ball value = {.high = with_sizes ? product_of(values[i], splat(scale)) : values[i]};
        ball product = two_product(value.high, weights[i]);
        high[i] = product.high;
        if (are_floats) continue;
        ball rest = {.low = product.low};
        if (with_sizes && value_lows) {
            value.low = value_lows[i] * scale;
            rest = add_low_product(rest, value.low, weights[i], &product.bound);
        }
        for (int part = 0; with_sizes && weight_lows && part <= (value_lows != NULL); part++)
            rest = add_low_product(rest, part ? value.low : value.high, weight_lows[i],
                                   &product.bound);
        /* An underflow loses a few least doubles. */
        if (with_sizes) size[i] = product.bound * 4 + size_for(rest.bound);
        residuals |= (ivec)(low[i] = rest.low);
        underflows |= (ivec)product.bound;
    }
    if (!with_sizes && any(underflows != 0)) return true; /* they are made again */
    terms *products = &in->value_terms;
    *products = terms_of(high, NULL, measure(high, in->n));
    if (with_sizes || any(residuals << 1 != 0)) {
        products->low = low;
        products->size = size;
        products->exact_below = splat(0);
    }
    return any(underflows != 0);
}

static bool multiply_with_sizes(group_inputs *in, double scale) {
    return multiply_terms(in, scale, false, true);
}

/* Products that underflow are scaled, and in running sums so are all later ones. */
static void take_products(group_inputs *in) {
    const efp_scan_request *request = in->group.request;
    if (request->carried && request->carried->is_scaled) {
        in->is_scaled = true;
    } else if (request->values.type == EFP_FLOAT32 && request->weights.type == EFP_FLOAT32 &&
               !request->has_steps) {
        multiply_terms(in, 1, true, false);
    } else {
        in->is_scaled = in->value_lows || in->weight_lows ? multiply_with_sizes(in, 1)
                                                          : multiply_terms(in, 1, false, false);
    }
    if (in->is_scaled) multiply_with_sizes(in, TINY_SCALE);
    if (in->is_scaled && request->carried) scale_carried(request->carried);
    if (!in->value_terms.measured.has_poison) return;
    /* A product that is not finite is poison only if no finite factors overflow. */
    vec values = (vec)measure(in->values, in->n).largest * (in->is_scaled ? TINY_SCALE : 1);
    in->may_overflow |= any(~is_finite(values * (vec)measure(in->weights, in->n).largest));
}

/* The tiny values of a mean are scaled, so that the residual of its quotient does not underflow.
 * Huge ones would overflow (lemma "overflow in a scan"). */
static void scale_tiny_values(group_inputs *in) {
    const measures *found = &in->value_terms.measured;
    in->is_scaled = any(residual_may_underflow((vec)found->least)) &&
                    !any((vec)found->largest > OVERFLOW_BOUND(LARGEST_SUM) / TINY_SCALE);
    if (!in->is_scaled) return;
    for (size_t i = 0; i < in->n; i++) in->values[i] *= TINY_SCALE;
    in->value_terms = terms_of(in->values, NULL, measure(in->values, in->n));
}

#endif
