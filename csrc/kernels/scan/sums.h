/* A sum of one to three doubles that bounds its own error, and what is measured to tell that it has
 * none. A `length` is that number of doubles, and is a constant. */
#ifndef EFP_KERNELS_SCAN_SUMS_H
#define EFP_KERNELS_SCAN_SUMS_H

#include "../ball/by_count.h"
#include "prefetch.h"

/* It is also read and written as doubles. */
typedef ivec __attribute__((may_alias)) mask_vec;

/* Each part takes the rounding errors of the one before, so only additions to the last one lose
 * anything: at most 2**-53 of what they give. `size` adds up those magnitudes (Wilkinson's running
 * error bound), and the sum is within 2**-52 `size` of its parts. */
typedef struct {
    vec parts[SUM_PARTS], size;
} running_sum;

EFP_INLINE vec rounded_sum(vec a, vec b, vec *size) {
    *size = is_constant_zero(*size) ? magnitude(a + b) : *size + magnitude(a + b);
    return a + b;
}

/* Of `more`, only the first `given` parts count. Each part of `sum` is added to once, so that a
 * step waits little for the one before. */
EFP_INLINE running_sum add_sum(running_sum sum, running_sum more, int given, int length) {
    vec last = more.parts[0], size = more.size;
    UNROLLED for (int part = 0; part < length - 1; part++) {
        ball term =
            part > 0 && part < given ? two_sum(last, more.parts[part]) : (ball){.high = last};
        ball next = two_sum(sum.parts[part], term.high);
        sum.parts[part] = next.high;
        last = part > 0 && part < given ? rounded_sum(next.low, term.low, &size) : next.low;
    }
    if (length > 1 && given == length) last = rounded_sum(last, more.parts[length - 1], &size);
    sum.parts[length - 1] = rounded_sum(sum.parts[length - 1], last, &size);
    sum.size += size;
    return sum;
}

/* `exact_below` is at most 2**53 times a power of two that divides every term. Up to there all its
 * multiples are doubles, so nothing was lost. */
EFP_INLINE running_sum exact_if_below(running_sum sum, vec exact_below) {
    if (!is_constant_zero(exact_below)) sum.size = zero_unless(~(sum.size < exact_below), sum.size);
    return sum;
}

/* A vector for each result. `bounds` holds a sum's size until the sum is complete. */
typedef struct {
    vec *parts[SUM_PARTS], *bounds;
} sum_arrays;

EFP_INLINE void put_sum(sum_arrays to, size_t i, running_sum sum, int length) {
    UNROLLED for (int part = 0; part < length; part++) to.parts[part][i] = sum.parts[part];
    to.bounds[i] = sum.size;
}

EFP_INLINE running_sum sum_at(sum_arrays from, size_t i, int length) {
    running_sum sum = {.size = from.bounds[i]};
    UNROLLED for (int part = 0; part < length; part++) sum.parts[part] = from.parts[part][i];
    return sum;
}

/* Errors of additions are multiples of the least double, so this bound underflows only where there
 * is none. */
EFP_INLINE void put_complete_sum(sum_arrays to, size_t i, running_sum sum, vec exact_below,
                                 int length) {
    sum.size = product_of(exact_if_below(sum, exact_below).size, splat(0x1p-52));
    put_sum(to, i, sum, length);
}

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
static measures measure(const vec *values, size_t n) {
    measures even = no_measures(), odd = even;
    for (size_t i = 0; i + 1 < n; i += 2) {
        measure_value(&even, values[i]);
        measure_value(&odd, values[i + 1]);
    }
    if (n % 2) measure_value(&even, values[n - 1]);
    return (measures){even.size + odd.size, lesser_halves(even.least, odd.least),
                      even.bits | odd.bits, false, false};
}

/* NaN is the usual poison, and is taken out first. */
static measures without_poison(measures found, const vec *values, size_t n) {
    if (!any(~is_finite(found.size))) return found;
    found.has_poison = any(~is_number(found.size));
    vec even = n % 2 ? greater(splat(0), magnitude(values[n - 1])) : splat(0), odd = {0};
    for (size_t i = 0; i + 1 < n; i += 2) {
        even += greater(splat(0), magnitude(values[i]));
        odd += greater(splat(0), magnitude(values[i + 1]));
    }
    found.size = even + odd;
    if (!any(~is_finite(found.size))) return found;
    found.size = splat(0);
    for (size_t i = 0; i < n; i++) {
        found.size += zero_unless(is_finite(values[i]), magnitude(values[i]));
        found.has_infinity |= any(magnitude(values[i]) == INFINITY);
    }
    found.has_poison |= found.has_infinity;
    return found;
}

/* Two to the power of the zeros with which every value's significand ends. */
EFP_INLINE vec spare_bits(measures found) {
    uvec bits = found.bits | (FRACTION_MASK + 1);
    return (vec)((bits & -bits) + bits_of(0x1p52)) - 0x1p52;
}

/* A double is below 2**53 of its last place, and the least one divides all. */
EFP_INLINE vec exact_limit(uvec least, vec spare) {
    return greater(splat(DBL_MIN), product_of((vec)least, spare));
}

/* What is added at each step. `low` and `size`, as in a running_sum, may be NULL. */
typedef struct {
    const vec *high, *low, *size;
    measures measured; /* of `high` */
    vec exact_below;   /* for all parts, or zero if that is not known */
} terms;

EFP_INLINE terms terms_of(const vec *high, const vec *integer_low, measures found) {
    vec limit = integer_low ? splat(0x1p53) : exact_limit(found.least, spare_bits(found));
    return (terms){high, integer_low, NULL, found, limit};
}

/* Terms with a low part need a length of three. */
EFP_INLINE running_sum term_at(const terms *from, size_t i, int length) {
    if (length < 3) return (running_sum){.parts = {from->high[i]}};
    return (running_sum){{from->high[i], from->low[i]}, from->size ? from->size[i] : splat(0)};
}

EFP_INLINE running_sum add_term(running_sum sum, const terms *from, size_t i, int length) {
    return add_sum(sum, term_at(from, i, length), length < 3 ? 1 : 2, length);
}

/* Sums that are exact in any order. With a length of two, each term is cut at the last place of a
 * `grid`, and the parts are summed apart (Demmel and Nguyen). */

/* Its last place is above 2**-51 `size`, so the higher parts add exactly. */
EFP_INLINE vec grid_for(vec size) {
    return product_of(binade_of(larger(splat(0x1p-1000), size * (1 + 0x1p-20))), splat(6));
}

/* The length at which sums of up to `count` terms are exact, or zero if there is none. A term's
 * lower part is at most one last place of the grid. `size` has the magnitudes of them all. With a
 * count of 64 or more, a sum also stays within LONGEST_EXACT_SUM. */
EFP_INLINE int exact_length(const terms *from, vec size, vec exact_below, size_t count) {
    if (!efp_loop_is_on(LOOP_SCAN_ON_GRID) || any(~(size < 0x1p1000))) return 0;
    if (!from->low && !any(~(size < exact_below))) return 1;
    return any(~(grid_for(size) * ((double)GREATEST(count, 64) * 0x1p-52) < exact_below)) ? 0 : 2;
}

typedef struct {
    vec high, low;
    ivec nans; /* minus their number, if they are kept apart */
} exact_sum;

EFP_INLINE exact_sum cut_on_grid(vec value, vec grid, int length) {
    if (length == 1) return (exact_sum){.high = value};
    vec high = minus(value + grid, grid);
    return (exact_sum){.high = high, .low = minus(value, high)};
}

EFP_INLINE exact_sum exact_term(const terms *from, size_t i, vec grid, int length,
                                bool counts_nan) {
    const ivec nans = counts_nan ? ~is_number(from->high[i]) : (ivec){0};
    exact_sum term = cut_on_grid(zero_unless(~nans, from->high[i]), grid, length);
    term.nans = nans;
    if (length > 1 && __builtin_expect(from->low != NULL, 0)) term.low += from->low[i];
    return term;
}

EFP_INLINE exact_sum add_exact(exact_sum a, exact_sum b) {
    return (exact_sum){a.high + b.high, a.low + b.low, a.nans + b.nans};
}

EFP_INLINE exact_sum sum_exactly(const terms *from, size_t first, size_t n, vec grid, int length,
                                 bool counts_nan) {
    exact_sum even = {0}, odd = {0};
    for (size_t i = first; i + 1 < first + n; i += 2) {
        even = add_exact(even, exact_term(from, i, grid, length, counts_nan));
        odd = add_exact(odd, exact_term(from, i + 1, grid, length, counts_nan));
    }
    if (n % 2) even = add_exact(even, exact_term(from, first + n - 1, grid, length, counts_nan));
    return add_exact(even, odd);
}

EFP_INLINE void put_exact_sum(sum_arrays to, size_t i, exact_sum sum, int length, bool counts_nan) {
    to.parts[0][i] = counts_nan ? (vec)((ivec)sum.high | (sum.nans < 0)) : sum.high;
    if (length > 1) to.parts[1][i] = sum.low;
}

/* The lane buffers that are summed together. */
typedef struct {
    const efp_scan_request *request;
    size_t first_lane, buffers;
    size_t steps, results; /* of each */
} buffer_group;

/* The arrays that a loop has filled. */
EFP_INLINE sum_vectors filled(sum_arrays sums, int length, bool has_bounds) {
    return (sum_vectors){
        {sums.parts[0], length > 1 ? sums.parts[1] : NULL, length > 2 ? sums.parts[2] : NULL},
        has_bounds ? sums.bounds : NULL};
}

#endif
