/* A strip of values, one vector wide, written as a pivot and one or two parts. Each lane has grids
 * of its own. Sums of products of parts are exact in two doubles by construction, so no status flag
 * is needed. */
#ifndef EFP_KERNELS_PAIRS_PARTS_H
#define EFP_KERNELS_PAIRS_PARTS_H

#include "../ball/arithmetic.h"
#include "interface.h"

/* A part fits if its values are multiples of top * PART_UNIT. PAIR_STEPS of them add exactly. */
#define PART_UNIT 0x1p-45
_Static_assert(PAIR_STEPS == 1 << (DBL_MANT_DIG - 45), "the sum of a part must be exact");

enum { STEP_CHAINS = 4 }; /* strips are filled up with zeros to a multiple of this */
#define EACH_STEP(s, u, steps)                            \
    for (size_t s = 0; (s) < (steps); (s) += STEP_CHAINS) \
    UNROLLED for (size_t u = 0; (u) < STEP_CHAINS; (u)++)

typedef struct {
    vec sum, largest; /* a plain sum, so it is not finite if a value is not */
} survey;

typedef struct {
    const vec *values;
    vec top;      /* a power of two that no magnitude exceeds */
    ivec misfits; /* the lanes whose products come with a bound */
    ball sum;
} strip_part;

/* Each value that is kept is the pivot plus its parts. The others are zero in the parts. */
typedef struct {
    survey all;
    vec pivot; /* of 24 bits, so that a count times it is exact */
    strip_part part[2];
    ivec poisoned, out_of_range; /* such lanes are all zeros */
    vec *values, *spare;
    int parts;
    bool has_pivot;
} variable;

EFP_INLINE survey surveyed(survey so_far, vec value) {
    return (survey){so_far.sum + value, larger(so_far.largest, value)};
}

EFP_INLINE survey both_surveys(const survey chains[2]) {
    return (survey){chains[0].sum + chains[1].sum, larger(chains[0].largest, chains[1].largest)};
}

/* Field by field, since clearing the whole first slows short strips. */
EFP_INLINE void set_exact_part(strip_part *part, const vec *values, vec top, vec sum) {
    part->values = values;
    part->top = top;
    part->misfits = (ivec){0};
    part->sum.high = sum;
    part->sum.low = part->sum.bound = (vec){0};
}

EFP_INLINE vec top_of(vec largest) { return 2 * binade_of(largest); }

/* Adding and subtracting this rounds a value of up to `top` to a multiple of top * PART_UNIT. */
EFP_INLINE vec grid_shift(vec top) { return top * (0x1.8p52 * PART_UNIT); }

/* Clears the lanes that hold poison, or values whose grids would overflow. Tiny values get a grid
 * that cannot underflow, and so do not fit it. */
static void clear_unusual_lanes(variable *v, size_t steps) {
    vec largest = v->all.largest =
        greater(v->all.largest, zero_unless(v->all.largest != 0, splat(0x1p-400)));
    ivec usual = (magnitude(v->all.sum) < INFINITY) & (largest < 0x1p480);
    v->poisoned = v->out_of_range = (ivec){0};
    if (!any(~usual)) return;
    for (size_t s = 0; s < steps; s++) {
        v->poisoned |= ~(magnitude(v->values[s]) < INFINITY);
        v->values[s] = zero_unless(usual, v->values[s]);
    }
    v->out_of_range = ~usual & ~v->poisoned;
    v->all = (survey){zero_unless(usual, v->all.sum), zero_unless(usual, largest)};
}

EFP_INLINE bool fits_one_part(const variable *v, size_t steps, vec top) {
    vec shift = grid_shift(top);
    if (any((v->all.largest + shift) - shift != v->all.largest)) return false; /* a quick no */
    ivec cut[2] = {{0}};
    EACH_STEP(s, u, steps) {
        vec value = v->values[s + u];
        cut[u % 2] |= (ivec)minus(value + shift, shift) ^ (ivec)value;
    }
    return !any((cut[0] | cut[1]) << 1 != 0); /* the sign of a zero may change */
}

/* For a mean far above the spread. If the sum is this close to count * largest, then every kept
 * value has its sign and exceeds 5/8 of the largest. So its difference from the pivot is exact, and
 * a multiple of 2**-54 top. */
EFP_INLINE bool take_pivot(variable *v, size_t steps, vec top, vec count) {
    vec largest = v->all.largest;
    if (any(count * largest - magnitude(v->all.sum) > 0.375 * largest)) return false;
    vec pivot = (vec)(((uvec)largest >> 29 << 29) | ((uvec)v->all.sum & SIGN_BIT));
    const vec *values = v->values;
    vec *rest = v->spare;
    survey chains[2] = {0};
    EACH_STEP(s, u, steps) {
        vec value = values[s + u];
        chains[u % 2] =
            surveyed(chains[u % 2], rest[s + u] = zero_unless(value != 0, minus(value, pivot)));
    }
    survey left = both_surveys(chains);
    if (any(top_of(left.largest) * PART_UNIT > top * 0x1p-54)) return false;
    v->pivot = pivot;
    set_exact_part(&v->part[0], rest, top_of(left.largest), left.sum);
    return true;
}

/* What is wanted of values that are wider than one part. */
typedef enum { ESTIMATES, EXACT_SUM, EXACT_PRODUCTS } wide_method;

/* Cuts each value at the grid, which gives the sum in two doubles. Lower parts that may not fit
 * lose at most 2**-53 of their greatest sum in each addition. */
EFP_INLINE void cut_with(wide_method method, variable *v, size_t steps) {
    vec *values = v->values;
    vec *lowers = v->spare;
    vec top = v->part[0].top;
    vec lower_top = top * PART_UNIT;
    vec shift = grid_shift(top);
    vec lower_shift = grid_shift(lower_top);
    vec sums[2][2] = {{{0}}};
    ivec cut = {0};
    EACH_STEP(s, u, steps) {
        vec value = opaque(values[s + u]);
        vec upper = minus(value + shift, shift);
        vec lower = minus(value, upper);
        sums[0][u % 2] += upper;
        sums[1][u % 2] += lower;
        if (method != ESTIMATES) cut |= (ivec)minus(lower + lower_shift, lower_shift) ^ (ivec)lower;
        if (method == EXACT_PRODUCTS) values[s + u] = upper;
        if (method == EXACT_PRODUCTS) lowers[s + u] = lower;
    }
    ivec misfits = method == ESTIMATES ? top != 0 : cut << 1 != 0;
    ball sum = {sums[0][0] + sums[0][1], sums[1][0] + sums[1][1],
                zero_unless(misfits, lower_top * ((double)(steps * steps) * 0x1p-53))};
    v->parts = method == EXACT_PRODUCTS ? 2 : 1;
    v->part[0] = v->parts == 2 ? (strip_part){.values = values, .top = top, .sum.high = sum.high}
                               : (strip_part){values, top, top != 0, sum};
    v->part[1] = (strip_part){lowers, lower_top, misfits, {.high = sum.low, .bound = sum.bound}};
}

/* Leaves no parts if the values must still be cut. */
static void make_one_part(variable *v, size_t steps, vec count) {
    clear_unusual_lanes(v, steps);
    vec top = top_of(v->all.largest);
    set_exact_part(&v->part[0], v->values, top, v->all.sum);
    /* As a pivot, a constant multiplies the other variable exactly, however wide that is. */
    bool is_level = any(top != 0) && !any(count * v->all.largest != magnitude(v->all.sum));
    v->has_pivot = is_level && take_pivot(v, steps, top, count);
    bool fits = !v->has_pivot && fits_one_part(v, steps, top);
    if (!is_level) v->has_pivot = !fits && take_pivot(v, steps, top, count);
    v->parts = fits || v->has_pivot;
}

static void cut_wide_values(variable *v, size_t steps, wide_method method) {
    if (method == EXACT_PRODUCTS) {
        cut_with(EXACT_PRODUCTS, v, steps);
    } else if (method == EXACT_SUM) {
        cut_with(EXACT_SUM, v, steps);
    } else {
        cut_with(ESTIMATES, v, steps);
    }
}

EFP_INLINE void cut_if_wide(variable *v, size_t steps, wide_method method) {
    if (v->parts == 0) cut_wide_values(v, steps, method);
}

#ifdef NO_FUSED_INSTRUCTION
enum { ESTIMATES_ARE_CLOSE = false };

/* With T the product of the tops, halves of 22 and 23 bits give three sums of multiples of 2**-44
 * T, 2**-67 T and 2**-90 T, each within 53 bits. If a part does not fit, a step loses under 2**-66
 * T. */
EFP_INLINE ball sum_products(const strip_part *a, const strip_part *b, size_t steps) {
    vec x_shift = a->top * 0x1.8p30;
    vec y_shift = b->top * 0x1.8p30;
    vec sums[3] = {{0}};
    for (size_t s = 0; s < steps; s++) {
        vec x_upper = (a->values[s] + x_shift) - x_shift;
        vec y_upper = (b->values[s] + y_shift) - y_shift;
        vec x_lower = a->values[s] - x_upper;
        vec y_lower = b->values[s] - y_upper;
        sums[0] += product_of(x_upper, y_upper);
        sums[1] += product_of(x_upper, y_lower) + product_of(x_lower, y_upper);
        sums[2] += product_of(x_lower, y_lower);
    }
    ball sum = two_sum(sums[0], sums[1]);
    return (ball){
        sum.high, sum.low + sums[2],
        zero_unless(a->misfits | b->misfits, a->top * b->top * ((double)steps * 0x1p-66))};
}
#else
enum { ESTIMATES_ARE_CLOSE = true };

/* With T the product of the tops, a chain of 64 products stays in the binade of its start, so it
 * takes multiples of 2**-44 T exactly. What it leaves of a product is at most 2**-45 T. If both
 * parts fit, that is a multiple of 2**-90 T, and all of it adds exactly. Otherwise a step loses at
 * most 2**-91 T, and a merge 2**-90 T. */
EFP_INLINE ball sum_products(const strip_part *a, const strip_part *b, size_t steps) {
    const vec *xs = a->values;
    const vec *ys = b->values;
    vec top = a->top * b->top;
    vec start = top * (1.5 * PAIR_STEPS);
    vec high[STEP_CHAINS] = {start, start, start, start};
    vec low[STEP_CHAINS] = {{0}};
    EACH_STEP(s, u, steps) {
        vec x = opaque(xs[s + u]);
        vec y = opaque(ys[s + u]);
        vec next = fused(x, y, high[u]);
        low[u] += fused(x, y, high[u] - next);
        high[u] = next;
    }
    return (ball){((high[0] - start) + (high[1] - start)) + ((high[2] - start) + (high[3] - start)),
                  (low[0] + low[1]) + (low[2] + low[3]),
                  zero_unless(a->misfits | b->misfits, top * ((double)(steps + 8) * 0x1p-91))};
}
#endif

#endif
