/* The one loop over a row's terms, which makes a ball of the sum in each lane. The lanes are steps
 * of one row, or else rows. Its lemmas are in docs/proofs/sparse.rst. */
#ifndef EFP_KERNELS_SPARSE_TERMS_H
#define EFP_KERNELS_SPARSE_TERMS_H

#include "../ball/arithmetic.h"
#include "interface.h"

/* Two vectors of steps share the reading of a term, and their chains of additions overlap. */
enum { VECTORS = 2, STEPS = VECTORS * WIDTH };

/* What a loop takes for a packed value. */
typedef enum {
    AS_PACKED,
    ZERO_IF_LEFT_OUT,
    ONE_IF_KEPT,
    ONE /* which reads none */
} reading;

/* With `slots`, the lanes share each weight. Without, the terms are a slice: each has a vector of
 * weights and then one of values, and one that is left out has zeros in both. */
typedef struct {
    const double *weights, *values;
    const uint32_t *slots;
    size_t n;
    ivec any_nan; /* all ones if each NaN is left out; otherwise only one that is all ones */
    /* The rest are constants. */
    bool shares_weights;
    int vectors;
    reading how;
} terms;

#define EACH_OF_VECTORS(v, of) \
    UNROLLED for (int(v) = 0; (v) < VECTORS; (v)++) if ((v) < (of).vectors)

enum { SLICE_TERM = 2 * WIDTH };

EFP_INLINE terms terms_of_slice(const double *slice, size_t n) {
    return (terms){slice, slice + WIDTH, .n = n, .vectors = 1};
}

EFP_INLINE void store_term(double *slice, size_t i, vec weight, vec value) {
    store(slice + i * SLICE_TERM, weight);
    store(slice + i * SLICE_TERM + WIDTH, value);
}

EFP_INLINE terms read_as(terms of, reading how) {
    of.how = how;
    return of;
}

EFP_INLINE vec weight_at(terms of, size_t i) {
    return of.shares_weights ? splat(of.weights[i]) : load(of.weights + i * SLICE_TERM);
}

EFP_INLINE ivec is_kept(terms of, vec packed) {
    return is_number(packed) | (((ivec)packed | of.any_nan) != -1);
}

EFP_INLINE vec value_at(terms of, size_t i, int v) {
    if (of.how == ONE) return splat(1);
    const char *first = (const char *)of.values;
    vec value = load(first + (of.shares_weights ? of.slots[i] : i * SLICE_TERM * sizeof(double)) +
                     v * sizeof(vec));
    if (of.how == AS_PACKED) return value;
    const ivec keeps = is_kept(of, value);
    return of.how == ONE_IF_KEPT ? ones_where(keeps) : zero_unless(keeps, value);
}

/* What the weights of each lane have in common. Zeros have no say. */
typedef struct {
    uvec least, in_any, in_all;
    vec size;
} weight_bits;

EFP_INLINE weight_bits no_weights(void) {
    return (weight_bits){.least = ~(uvec){0}, .in_all = ~(uvec){0}};
}

EFP_INLINE weight_bits with_weight(weight_bits bits, vec size) {
    return (weight_bits){lesser_unless_zero(bits.least, size), bits.in_any | (uvec)size,
                         bits.in_all & ((uvec)size | (uvec)(size == 0)), bits.size + size};
}

/* What the first pass finds. `size` is NaN just if a term is. What is not used costs nothing. */
typedef struct {
    vec plain, size;
    uvec least;  /* of the values that are not zero, in the manner of lesser_unless_zero */
    uvec values; /* the bits that any of their magnitudes has */
    weight_bits weights;
} first_pass;

/* A size starts above all that underflow can lose (lemma "size of a row"). */
EFP_INLINE first_pass no_terms(void) {
    return (first_pass){
        .size = splat(UNDERFLOW_BOUND(0x1p-900)), .least = ~(uvec){0}, .weights = no_weights()};
}

/* `size` is the value's magnitude. */
EFP_INLINE void measure_term(first_pass *found, vec weight, vec value, vec size, bool is_narrow) {
    if (is_narrow) found->plain = product_plus(weight, value, found->plain);
    found->size = product_plus(magnitude(weight), size, found->size);
    found->least = lesser_unless_zero(found->least, size);
    found->values |= (uvec)size;
    found->weights = with_weight(found->weights, magnitude(weight));
}

EFP_INLINE void measure_terms(terms of, bool is_narrow, first_pass found[VECTORS]) {
    EACH_OF_VECTORS(v, of) found[v] = no_terms();
    NOT_UNROLLED for (size_t i = 0; i < of.n; i++) {
        EACH_OF_VECTORS(v, of) {
            const vec value = opaque(value_at(of, i, v));
            const vec size = of.how >= ONE_IF_KEPT ? value : magnitude(value);
            measure_term(&found[v], weight_at(of, i), value, size, is_narrow);
        }
    }
}

/* Each product is added to a sum that starts well above them all. What that sum gains is then
 * exact, and one more fused operation gives the rest (lemma "offset sum"). */
EFP_INLINE vec add_product(vec *high, vec weight, vec value) {
    const vec before = *high;
    *high = fused(weight, value, before);
    return fused(weight, value, before - *high);
}

EFP_INLINE void add_to_offset(terms of, const first_pass found[VECTORS], ball sums[VECTORS]) {
    EACH_OF_VECTORS(v, of) sums[v] = (ball){.high = product_of(found[v].size, splat(4))};
    NOT_UNROLLED for (size_t i = 0; i < of.n; i++) {
        EACH_OF_VECTORS(v, of)
        sums[v].low += add_product(&sums[v].high, weight_at(of, i), opaque(value_at(of, i, v)));
    }
    EACH_OF_VECTORS(v, of) sums[v].high -= product_of(found[v].size, splat(4));
}

/* A sum is within `loss` times its size. It has lost nothing if that size is below `grain` times
 * the binade of its least value. */
typedef struct {
    vec loss, grain[VECTORS];
} sum_limits;

/* As a share of the size (lemmas "plain sparse sum" and "offset sum"). */
EFP_INLINE double loss_of(terms of, bool is_narrow) {
    PRECONDITION(of.n <= MOST_TERMS);
    const double n = (double)(int64_t)of.n;
    if (is_narrow) return n * UPPER_BOUND(0x1p-53);
    return n * (n + 3) * UPPER_BOUND(0x1p-104);
}

/* A unit divides each weight, and `step` times its binade each value (lemmas "plain sparse sum" and
 * "offset sum"). */
EFP_INLINE sum_limits limits_for(terms of, bool is_narrow, const vec units[VECTORS], double step) {
    const double n = (double)(int64_t)of.n;
    double room = LOWER_BOUND(0x1p52);
    if (!is_narrow) room = LOWER_BOUND(0x1p102) * inverse_above(splat(2 * n + 2))[0];
    sum_limits limits = {splat(loss_of(of, is_narrow)), {{0}}};
    const vec largest = splat(OVERFLOW_BOUND(0x1p1000));
    EACH_OF_VECTORS(v, of) limits.grain[v] = lesser(largest, units[v] * (step * room));
    return limits;
}

EFP_INLINE ivec may_lose(first_pass found, vec grain) {
    return ~(found.size < product_of(binade_of((vec)found.least), grain));
}

EFP_INLINE void finish_terms(terms of, bool is_narrow, sum_limits limits,
                             const first_pass found[VECTORS], ball sums[VECTORS]) {
    if (!is_narrow) add_to_offset(of, found, sums);
    EACH_OF_VECTORS(v, of) {
        if (is_narrow) sums[v] = (ball){.high = found[v].plain};
        sums[v].bound = zero_unless(may_lose(found[v], limits.grain[v]),
                                    product_of(found[v].size, limits.loss));
    }
}

EFP_INLINE void sum_terms(terms of, bool is_narrow, const vec units[VECTORS], double step,
                          ball sums[VECTORS]) {
    first_pass found[VECTORS];
    measure_terms(of, is_narrow, found);
    finish_terms(of, is_narrow, limits_for(of, is_narrow, units, step), found, sums);
}

EFP_INLINE weight_bits measure_weights(terms of) {
    weight_bits bits = no_weights();
    NOT_UNROLLED for (size_t i = 0; i < of.n; i++) bits =
        with_weight(bits, magnitude(weight_at(of, i)));
    return bits;
}

/* A power of two that divides each weight, or else zero (lemma "unit of weights"). */
EFP_INLINE vec unit_of(weight_bits bits) {
    const uvec fraction = bits.in_any & FRACTION_MASK, one = (uvec)splat(1);
    const vec last_bit = (vec)(fraction | one) - (vec)((fraction & (fraction - 1)) | one);
    return product_of(binade_of((vec)bits.least), pick(last_bit == 0, splat(1), last_bit));
}

/* A mean is the same if all its weights are divided by one number. Those of one magnitude, or of
 * few bits, then become whole numbers, with which its ties can be proved (lemma "unit of weights").
 * Returns their new unit.
 */
EFP_INLINE vec make_weights_whole(terms of, weight_bits bits, double *weights) {
    const vec unit = unit_of(bits);
    const ivec are_alike = bits.in_any == bits.in_all;
    const ivec changes = (are_alike | (bits.size < product_of(unit, splat(NOT_A_BOUND(0x1p24))))) &
                         is_finite(bits.size) & (bits.size != 0);
    if (!any(changes)) return unit;
    const vec divisor = pick(changes, pick(are_alike, (vec)bits.in_any, unit), splat(1));
    for (size_t i = 0; i < of.n; i++) {
        const vec whole = weight_at(of, i) / divisor;
        of.shares_weights ? (void)(weights[i] = whole[0]) : store(weights + i * SLICE_TERM, whole);
    }
    return pick(changes, splat(1), unit);
}

EFP_INLINE vec poison_of(vec size) { return zero_unless(~is_number(size), splat(NAN)); }

EFP_INLINE void store_sum(efp_balls to, size_t i, ball sum, bool is_narrow) {
    store(to.high + i, sum.high);
    if (!is_narrow) store(to.low + i, sum.low);
    store(to.bound + i, sum.bound);
}

#endif
