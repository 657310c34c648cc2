/* The ways to add a vector of terms to a chain of sums, and the bound of each.
 *
 * With u = 2**-53, an addition loses at most u times its result, and nothing by underflow. */
#ifndef EFP_KERNELS_REDUCE_ADDERS_H
#define EFP_KERNELS_REDUCE_ADDERS_H

#include "../ball/arithmetic.h"
#include "interface.h"

typedef enum {
    ALONE,
    TIMES_Y,
    SQUARED,
    SQUARED_TIMES_Y,
    TIMES_Y_AND_W,
    SQUARED_DIFFERENCE,
    WEIGHTED_DIFFERENCE,
    FACTOR_KINDS
} factor_kind;

/* What a loop is compiled for. It is passed by value, so that it stays a constant under sanitizers
 * too. */
typedef struct {
    efp_adder adder;
    efp_filter filter;
    bool single;
    factor_kind factor;
} variant;

/* One running sum in each lane. The bound follows from `size`, which is the largest magnitude that
 * the last part has had, or for rounded products the first. Merging adds the sizes.
 * Chains are passed by address, since compilers would copy them through memory. */
typedef struct {
    vec parts[SUM_PARTS], size;
    ivec kept; /* how many elements a filter kept */
} chain;

/* Doubles are checked by a third part, which stays zero unless the second rounds. Floats have bits
 * to spare, so it is enough to know the least of them, and that takes the third part's place. */
EFP_INLINE bool tracks_least(variant how) { return how.adder == CHECKED && how.single; }

EFP_INLINE int parts_of(variant how) {
    if (how.adder == PLAIN || (how.adder == SPLIT && how.single)) return 1;
    return how.adder == CHECKED && !how.single ? 3 : 2;
}

EFP_INLINE bool has_bound(variant how) { return how.adder != SPLIT && how.adder != RANGE; }

EFP_INLINE bool subtracts(variant how) { return how.factor >= SQUARED_DIFFERENCE; }

EFP_INLINE bool has_third_factor(variant how) {
    return how.factor == SQUARED_TIMES_Y || how.factor == TIMES_Y_AND_W;
}

/* The other adders take only products that one double holds, as of two floats. */
EFP_INLINE bool rounds_products(variant how) {
    return how.factor != ALONE && how.adder == COMPENSATED;
}

/* The upper half of a double, times -2, loses its sign. It is zero for zero, and otherwise grows as
 * the magnitude shrinks. No float, or product of two, is a subnormal double. */
EFP_INLINE vec with_least(vec least, vec term) {
    typedef uint32_t halves __attribute__((vector_size(sizeof(vec))));
    return (vec)greater_halves((uvec)least, (uvec)((halves)term * -2U));
}

/* All terms, and so all sums, are multiples of the least term's last place. The low part has never
 * rounded if it has stayed below 2**53 of those (lemma "checked floats"). */
EFP_INLINE ivec has_never_rounded(variant how, vec size, vec tracked) {
    vec least = binade_of((vec)(-((uvec)tracked >> 32 << 32) >> 1));
    int precision = (how.factor == ALONE ? 1 : 2) * FLT_MANT_DIG;
    return size < least * LOWER_BOUND(power_of_two(DBL_MANT_DIG + 1 - precision));
}

/* Each part from `first` on passes what it cannot hold to the next, so only the last one rounds.
 * This is SumK of Ogita, Rump and Oishi. */
EFP_INLINE void cascade(variant how, chain *to, int first, vec term) {
    int last = parts_of(how) - 1;
    UNROLLED for (int k = 0; k < SUM_PARTS - 1; k++) {
        if (k < first || k >= last) continue;
        ball sum = two_sum(to->parts[k], term);
        to->parts[k] = sum.high;
        term = sum.low;
    }
    to->parts[last] += term;
    to->size = at_least_larger(to->size, to->parts[last]);
}

/* TwoSum, in which a fused operation takes in the product's own residual. With s the sum so far,
 * s + x y - high is (x y - added) + (s - (high - added)), and the second term is exact
 * (lemma "compensated products"). */
EFP_INLINE void add_product(variant how, chain *to, vec x, vec y, vec third) {
    vec residual = {0};
    if (has_third_factor(how)) {
        vec product = product_of(third, y);
        residual = fused(third, y, -product);
        y = product;
    }
    vec sum = to->parts[0];
    vec high = how.factor == SQUARED ? product_plus(x, y, sum) : sum + product_of(x, y);
    vec added = high - sum;
    vec lost = fused(x, y, -added) + minus(sum, minus(high, added));
    if (has_third_factor(how)) lost = product_plus(residual, x, lost);
    to->parts[0] = high;
    to->parts[1] += lost;
    to->size = how.factor == SQUARED ? high : at_least_larger(to->size, high);
}

/* The first term of a chain is exact as it is. */
EFP_INLINE void add_term(variant how, chain *to, vec x, vec y, vec third, bool is_first) {
    if (how.adder == RANGE) {
        to->parts[0] = greater(to->parts[0], x);
        to->parts[1] = lesser(to->parts[1], x);
    } else if (how.filter == HALVE_INTEGERS) { /* each half is laid in a double's fraction */
        const double zero = NOT_A_BOUND(0x1p84 + 0x1p63);
        to->parts[0] += (vec)((uvec)x >> 32 ^ bits_of(zero)) - zero;
        to->parts[1] += minus((vec)(((uvec)x & UINT32_MAX) | bits_of(0x1p52)), splat(0x1p52));
    } else if (how.adder == SPLIT && how.single) {
        to->parts[0] = product_plus(x, splat(1), to->parts[0]); /* the adders are busy converting */
    } else if (how.adder == SPLIT) { /* halves of 26 and 27 bits leave room for many sizes */
        vec upper = (vec)((ivec)x & -(INT64_C(1) << 27));
        to->parts[0] += upper;
        to->parts[1] += minus(x, upper);
    } else if (rounds_products(how)) {
        add_product(how, to, x, y, third);
    } else if (how.adder == PLAIN) {
        if (has_third_factor(how)) y = product_of(third, y);
        to->parts[0] = product_plus(x, how.factor == ALONE ? splat(1) : y, to->parts[0]);
        to->size = how.factor == SQUARED ? to->parts[0] : at_least_larger(to->size, to->parts[0]);
    } else {
        vec term = how.factor == ALONE ? x : product_of(x, y);
        if (tracks_least(how)) to->parts[2] = with_least(to->parts[2], term);
        is_first ? (void)(to->parts[0] += term) : cascade(how, to, 0, term);
    }
}

/* A difference is h + l, and its square about h h + 2 l h. The third part sums l h until the chain
 * is stored. Floats need no l (lemma "squared differences"). */
EFP_INLINE bool has_cross_terms(variant how) { return subtracts(how) && how.adder == COMPENSATED; }

EFP_INLINE void add_difference(variant how, chain *to, ball difference, const vec *weight) {
    const vec high = difference.high;
    if (has_cross_terms(how))
        to->parts[2] = product_plus(difference.low, weight ? high * *weight : high, to->parts[2]);
    how.factor = weight ? SQUARED_TIMES_Y : SQUARED;
    add_term(how, to, high, weight ? *weight : high, high, false);
}

EFP_INLINE vec settled_part(variant how, const chain *of, int k) {
    if (k != 1 || !has_cross_terms(how)) return of->parts[k];
    return product_plus(of->parts[2], splat(2), of->parts[1]);
}

EFP_INLINE void merge(variant how, chain *to, const chain *from) {
    if (has_cross_terms(how)) to->parts[2] += from->parts[2];
    if (leaves_out(how.filter)) to->kept += from->kept;
    if (has_bound(how)) to->size += from->size;
    if (tracks_least(how))
        to->parts[2] = (vec)greater_halves((uvec)to->parts[2], (uvec)from->parts[2]);
    UNROLLED for (int k = 0; k < SUM_PARTS; k++) {
        if (k >= parts_of(how)) continue;
        if (how.adder == RANGE) {
            to->parts[k] = k == 0 ? greater(to->parts[k], from->parts[k])
                                  : lesser(to->parts[k], from->parts[k]);
        } else if (how.adder == SPLIT) {
            to->parts[k] += from->parts[k];
        } else {
            cascade(how, to, k, from->parts[k]);
        }
    }
}

/* Merges the lanes whose numbers differ by `bit`: those of `to` into the lower of each two, and
 * those of `other` into the upper. */
#define TRADE(field, bit)                                              \
    traded.field = SHUFFLE(to->field, other->field, FROM_SECOND, bit); \
    to->field = SHUFFLE(to->field, other->field, FROM_FIRST, bit)
#define TRADE_ALL(bit)    \
    TRADE(parts[0], bit); \
    TRADE(parts[1], bit); \
    TRADE(parts[2], bit); \
    TRADE(size, bit);     \
    TRADE(kept, bit)
EFP_INLINE void merge_lanes(variant how, chain *to, const chain *other, int bit) {
    chain traded;
    if (bit == 1) {
        TRADE_ALL(1);
    } else if (bit == 2) {
        TRADE_ALL(2);
    } else {
        TRADE_ALL(4);
    }
    merge(how, to, &traded);
}

/* The bound over the size m, for chains of up to `steps` terms that were merged at most five deep.
 * A step loses u m, or 3 u m with three floats, and a merge up to 3 u m (lemmas
 * "compensated sum" and "plain sum"). Rounded products lose under 4 n**2 u**2 m in all (lemma
 * "compensated products"). */
EFP_INLINE double bound_per_size(variant how, size_t steps) {
    PRECONDITION(steps < 1 << 20);
    double n = (double)(int64_t)steps + 16;
    if (subtracts(how)) n *= 3;
    if (rounds_products(how)) return n * n * UPPER_BOUND(0x1p-104);
    return (how.factor >= SQUARED_TIMES_Y ? 3 : 1) * n * UPPER_BOUND(0x1p-53);
}

/* Whatever the three parts cannot hold goes into the bound (lemma "compensated sum"). */
static void absorb(efp_sums sum, efp_sums term, size_t n, int sign) {
    for (size_t i = 0; i < n; i += WIDTH) {
        ball first =
            two_sum(load(sum.parts[0] + i), product_of(splat(sign), load(term.parts[0] + i)));
        ball rest = load_ball((efp_balls){sum.parts[1], sum.parts[2], sum.bound}, i);
        rest = add_checked(rest, first.low);
        UNROLLED for (int k = 1; k < SUM_PARTS; k++) {
            if (term.parts[k])
                rest = add_checked(rest, product_of(splat(sign), load(term.parts[k] + i)));
        }
        if (term.bound) rest.bound += UPPER_BOUND(load(term.bound + i));
        store(sum.parts[0] + i, first.high);
        store_ball((efp_balls){sum.parts[1], sum.parts[2], sum.bound}, i, rest);
    }
}

#endif
