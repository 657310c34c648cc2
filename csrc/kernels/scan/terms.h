/* What a loop adds up, and what is measured of that beforehand. */
#ifndef EFP_KERNELS_SCAN_TERMS_H
#define EFP_KERNELS_SCAN_TERMS_H

#include "prefetch.h"
#include "sums.h"

/* It is also read and written as doubles. */
typedef ivec __attribute__((may_alias)) mask_vec;

/* The lane buffers that are summed together. */
typedef struct {
    const efp_scan_request *request;
    size_t first_lane, buffers;
    size_t steps, results; /* of each */
} buffer_group;

/* Of the finite values in each lane. */
typedef struct {
    vec size;   /* the sum of their magnitudes */
    uvec least; /* a magnitude that only zeros are below */
    uvec bits;  /* that are set in any */
    bool has_poison, has_infinity;
} measures;

EFP_INLINE measures no_measures(void) { return (measures){.least = (uvec)splat(INFINITY)}; }

/* Poison stays in the size. */
EFP_INLINE void measure_value(measures *found, vec value) {
    found->size += magnitude(value);
    found->least = lesser_unless_zero(found->least, magnitude(value));
    found->bits |= (uvec)value;
}

/* Two sums, so that an addition need not wait for the one before. */
static void measure(measures *found, const vec *values, size_t n) {
    measures even = no_measures(), odd = even;
    for (size_t i = 0; i + 1 < n; i += 2) {
        measure_value(&even, values[i]);
        measure_value(&odd, values[i + 1]);
    }
    if (n % 2) measure_value(&even, values[n - 1]);
    *found = (measures){even.size + odd.size, lesser_halves(even.least, odd.least),
                        even.bits | odd.bits, false, false};
}

/* NaN is the usual poison, and is taken out first. */
static void take_out_poison(measures *found, const vec *values, size_t n) {
    if (!any(~is_finite(found->size))) return;
    found->has_poison = any(~is_number(found->size));
    vec even = n % 2 ? greater(splat(0), magnitude(values[n - 1])) : splat(0), odd = {0};
    for (size_t i = 0; i + 1 < n; i += 2) {
        even += greater(splat(0), magnitude(values[i]));
        odd += greater(splat(0), magnitude(values[i + 1]));
    }
    found->size = even + odd;
    if (!any(~is_finite(found->size))) return;
    vec size = {0};
    ivec infinities = {0};
    for (size_t i = 0; i < n; i++) {
        size += zero_unless(is_finite(values[i]), magnitude(values[i]));
        infinities |= magnitude(values[i]) == INFINITY;
    }
    found->size = size;
    found->has_poison |= found->has_infinity = any(infinities);
}

EFP_INLINE measures measure_finite(const vec *values, size_t n) {
    measures found;
    measure(&found, values, n);
    take_out_poison(&found, values, n);
    return found;
}

/* Two to the power of the zeros with which every value's significand ends. */
EFP_INLINE vec spare_bits(const measures *found) {
    uvec bits = found->bits | (FRACTION_MASK + 1);
    return (vec)((bits & -bits) + bits_of(0x1p52)) - 0x1p52;
}

/* A double is below 2**53 of its last place, and the least one divides all. */
EFP_INLINE vec exact_limit(uvec least, vec spare) {
    return greater(splat(DBL_MIN), product_of((vec)least, spare));
}

/* The lesser of `lowest` and a magnitude that is at most the value's lowest bit, unless it is zero.
 */
EFP_INLINE vec lesser_bit(vec lowest, vec value) {
    uvec bits = (uvec)magnitude(value);
    vec bit = (vec)bits - (vec)(bits & (bits - 1));
    return lesser(lowest, (vec)((ivec)bit | (bit == 0)));
}

/* What is added at each step. `low` and `size`, as in a running_sum, may be NULL. */
typedef struct {
    const vec *high, *low, *size;
    measures measured; /* of `high` */
    vec exact_below;   /* for all parts, or zero if that is not known */
} terms;

/* For terms whose `high` has just been measured. `integer_low` may be NULL. */
EFP_INLINE void set_terms(terms *to, const vec *high, const vec *integer_low, size_t n) {
    take_out_poison(&to->measured, high, n);
    to->high = high;
    to->low = integer_low;
    to->size = NULL;
    to->exact_below =
        integer_low ? splat(0x1p53) : exact_limit(to->measured.least, spare_bits(&to->measured));
}

/* Terms with a low part need a length of three. */
EFP_INLINE running_sum term_at(const terms *from, size_t i, int length) {
    if (length < 3) return (running_sum){.parts = {from->high[i]}};
    return (running_sum){{from->high[i], from->low[i]}, from->size ? from->size[i] : splat(0)};
}

EFP_INLINE running_sum add_term(running_sum sum, const terms *from, size_t i, int length) {
    return add_sum(sum, term_at(from, i, length), length < 3 ? 1 : 2, length);
}

#endif
