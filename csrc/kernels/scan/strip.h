/* One strip in the cache, and what is found out about it before it is summed. Results take the
 * place of its values. */
#ifndef EFP_KERNELS_SCAN_STRIP_H
#define EFP_KERNELS_SCAN_STRIP_H

#include "../ball/arithmetic.h"
#include "strip_prefetch.h"

/* Between these, squares and their residuals are normal doubles. */
#define HUGE_SIZE 0x1p450
#define TINY_SIZE 0x1p-400

/* It is read and written as doubles. */
typedef ivec __attribute__((may_alias)) mask_vec;

typedef struct {
    vec size;  /* the sum of the finite magnitudes */
    vec least; /* at most the least of them that is not zero */
    vec slack; /* what products lost to underflow */
    vec floor; /* the least result that is a normal double once it is scaled back */
    const efp_strips *request;
    vec *values;
    vec *residuals; /* of products, or NULL */
    vec *counts;    /* of each window, or NULL if all are full */
    mask_vec *mask; /* or NULL; it comes to tell which results are empty */
    vec *suffixes, *spare;
    size_t lanes, results;
    bool has_floats, has_poison;
    bool may_underflow; /* it is scaled, and results may lie below the floor */
    prefetchers ahead;
    prefetcher next_weights;
    unsigned doubtful; /* a bit for each lane */
    size_t first_doubt, end_of_doubts;
} scan_strip;

EFP_INLINE void note_doubts(scan_strip *strip, ivec lanes, size_t first, size_t end) {
    if (__builtin_expect(!any(lanes), 1)) return;
    strip->doubtful |= lane_bits(lanes);
    strip->first_doubt = LEAST(strip->first_doubt, first);
    strip->end_of_doubts = GREATEST(strip->end_of_doubts, end);
}

EFP_INLINE void give_up(scan_strip *strip, ivec lanes) {
    note_doubts(strip, lanes, 0, strip->results);
}

/* Poison stays in the size. */
EFP_INLINE void measure_strip(scan_strip *strip, const vec *values, size_t n) {
    vec size[2] = {{0}};
    uvec least = (uvec)splat(INFINITY);
    for (size_t i = 0; i + 1 < n; i += 2) {
        UNROLLED for (size_t k = 0; k < 2; k++) {
            size[k] = product_plus(magnitude(values[i + k]), splat(1), size[k]);
            least = lesser_unless_zero(least, magnitude(values[i + k]));
        }
    }
    vec last = n % 2 ? magnitude(values[n - 1]) : splat(0);
    strip->size = size[0] + size[1] + last;
    strip->least = (vec)lesser_unless_zero(least, last);
}

/* Takes poison out of the size. A NaN is no poison if `skips`, and becomes zero if `clears`. */
EFP_INLINE void measure_finite(scan_strip *strip, size_t n, bool skips, bool clears) {
    vec *values = strip->values;
    vec size = {0};
    ivec poison = {0};
    for (size_t i = 0; i < n; i++) {
        vec value = skips ? zero_unless(is_number(values[i]), values[i]) : values[i];
        if (clears) values[i] = value;
        size += zero_unless(is_finite(value), magnitude(value));
        poison |= ~is_finite(value);
    }
    strip->size = size;
    strip->has_poison = any(poison);
}

EFP_INLINE vec unless_too_few(vec result, vec count, double least) {
    return pick(count < least, splat(NAN), result);
}

EFP_INLINE double least_count_of(const efp_formula *formula) {
    return GREATEST(formula->min_count, formula->form != TOTAL);
}

/* For what follows from a plain sum that is not finite. */
EFP_INLINE vec as_poison(vec sum) { return pick(is_number(sum), sum, splat(NAN)); }

/* The lanes in which the numbers round to different floats. */
EFP_INLINE ivec differ_as_floats(vec a, vec b) {
    typedef int32_t words __attribute__((vector_size(4 * WIDTH)));
    words differences = (words) __builtin_convertvector(a, narrow_vec) ^
                        (words) __builtin_convertvector(b, narrow_vec);
    return load_words(&differences) != 0;
}

/* The sum, rounded below the floor to the last place of the floor, as a subnormal one would be. */
EFP_INLINE vec sum_above(vec floor, vec high, vec low) {
    uvec sign = (uvec)(high + low) & SIGN_BIT;
    vec bias = zero_unless(magnitude(high + low) < floor, (vec)((uvec)floor | sign));
    vec coarse = high + bias;
    return (vec)((uvec)((coarse + (low + (high - (coarse - bias)))) - bias) | sign);
}

/* Returns the lanes in which the ends of the ball differ, once they are rounded so. */
EFP_INLINE ivec rounds_above(vec floor, ball value, vec *result) {
    value = renormalize(value);
    vec moved = lesser(magnitude(value.high), floor * 0x1p-52); /* from `high` to `low` */
    vec margin =
        zero_unless(value.bound != 0, 2 * value.bound + (magnitude(value.low) + moved) * 0x1p-51);
    *result = sum_above(floor, value.high, value.low + margin);
    return ((ivec)*result != (ivec)sum_above(floor, value.high, value.low - margin)) |
           ~is_finite(*result);
}

/* Sets a double that rounds to the result's type as the ball does, or `plain` if that is poison.
 * Returns the lanes in which that is not proved. */
EFP_INLINE ivec settle(const scan_strip *strip, ball value, vec plain, bool single, vec *settled) {
    vec result = value.high + value.low;
    ivec doubts;
    ivec is_clean = is_finite(plain);
    if (single && !any(is_clean & (magnitude(value.low) + value.bound != 0))) {
        doubts = (ivec){0};
    } else if (single) {
        vec margin = product_plus(magnitude(result), splat(0x1p-51), 2 * value.bound);
        doubts = differ_as_floats(result + margin, result - margin) | ~is_finite(margin);
    } else if (strip->may_underflow) {
        doubts = rounds_above(strip->floor, value, &result);
    } else { /* the margin outlasts its own addition to `low` */
        vec margin = zero_unless(
            value.bound != 0, product_plus(magnitude(value.low), splat(0x1p-52), 2 * value.bound));
        doubts = value.high + (value.low + margin) != value.high + (value.low - margin);
    }
    doubts &= is_clean;
    if (single && any(doubts)) result = pick(doubts, add_to_odd(value.high, value.low), result);
    *settled = pick(is_clean, result, as_poison(plain));
    return doubts & (value.bound != 0);
}

#endif
