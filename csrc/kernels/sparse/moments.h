/* The sums of a variance, for a slice of terms. */
#ifndef EFP_KERNELS_SPARSE_MOMENTS_H
#define EFP_KERNELS_SPARSE_MOMENTS_H

#include "terms.h"

/* Each value is summed as value * scale - pivot. */
typedef struct {
    vec scale, pivot;
    weight_bits weights;
} centring;

/* With the value of the heaviest term as the pivot, a variance of n terms cancels by at most n.
 * Scaled values are small (lemma "sparse moments"). */
EFP_INLINE centring centre_terms(terms of) {
    vec heaviest = {0}, pivot = {0}, largest = splat(NOT_A_BOUND(0x1p-999));
    weight_bits weights = no_weights();
    NOT_UNROLLED for (size_t i = 0; i < of.n; i++) {
        const vec size = magnitude(weight_at(of, i)), value = value_at(of, i, 0);
        pivot = pick(size > heaviest, value, pivot);
        heaviest = greater(heaviest, size);
        largest = greater(largest, magnitude(value));
        weights = with_weight(weights, size);
    }
    const vec scale = inverse_above(lesser(largest, splat(OVERFLOW_BOUND(0x1p999))));
    return (centring){scale, product_of(pivot, scale), weights};
}

/* Of the terms w d and w d d. Each bound is so far the size of its sum. */
typedef struct {
    ball sum, squares;
    ivec differences; /* zero if all values are the same */
} moment_sums;

/* The sizes start above all that underflow can lose (lemma "sparse moments"). */
EFP_INLINE moment_sums measure_moments(terms of, centring by) {
    const vec floor = product_of(by.weights.size + 1, splat(UNDERFLOW_BOUND(0x1p-900)));
    moment_sums found = {{.bound = floor}, {.bound = floor}, {0}};
    NOT_UNROLLED for (size_t i = 0; i < of.n; i++) {
        const vec weight = weight_at(of, i);
        const vec difference = product_of(value_at(of, i, 0), by.scale) - by.pivot;
        const vec term = product_of(weight, difference), distance = magnitude(difference);
        found.sum.high += term;
        found.sum.bound += magnitude(term);
        found.squares.high = product_plus(term, difference, found.squares.high);
        found.squares.bound = product_plus(magnitude(term), distance, found.squares.bound);
        found.differences |= (ivec)zero_unless(weight != 0, distance);
    }
    return found;
}

/* As add_to_offset, with the low parts of the factors. */
EFP_INLINE void add_moments_to_offset(terms of, centring by, ball *sum, ball *squares) {
    const vec offsets[] = {product_of(sum->bound, splat(4)), product_of(squares->bound, splat(4))};
    sum->high = offsets[0];
    squares->high = offsets[1];
    NOT_UNROLLED for (size_t i = 0; i < of.n; i++) {
        const vec weight = weight_at(of, i);
        const ball d = two_difference(product_of(value_at(of, i, 0), by.scale), by.pivot);
        const ball term = product_without_bound((ball){.high = weight}, d, 2);
        sum->low += fused(weight, d.low, add_product(&sum->high, weight, d.high));
        const vec rest = add_product(&squares->high, term.high, d.high);
        squares->low += fused(term.high, d.low, fused(term.low, d.high, rest));
    }
    sum->high -= offsets[0];
    squares->high -= offsets[1];
}

/* Equal values have exact sums of zero (lemma "sparse moments"). */
EFP_INLINE void sum_moments_as(terms of, const efp_sparse_sums *to, size_t first, bool is_narrow) {
    const centring by = centre_terms(of);
    const vec units[VECTORS] = {unit_of(by.weights)};
    ball weight[VECTORS];
    sum_terms(read_as(of, ONE), is_narrow, units, 1, weight);
    store_sum(to->weight, first, weight[0], is_narrow);
    moment_sums found = measure_moments(of, by);
    const double n = (double)(int64_t)of.n;
    double loss = (n + 4) * UPPER_BOUND(0x1p-53);
    if (!is_narrow) {
        add_moments_to_offset(of, by, &found.sum, &found.squares);
        loss = n * (n + 4) * UPPER_BOUND(0x1p-103);
    }
    const ivec is_inexact = (found.differences != 0) | ~is_finite(found.sum.bound);
    store(to->poison + first, poison_of(found.sum.bound));
    store(to->scales + first, by.scale);
    found.sum.bound = zero_unless(is_inexact, product_of(found.sum.bound, splat(loss)));
    found.squares.bound = zero_unless(is_inexact, product_of(found.squares.bound, splat(loss)));
    store_sum(to->sum, first, found.sum, is_narrow);
    store_sum(to->squares, first, found.squares, is_narrow);
}

static void sum_moments(const double *slice, size_t n, const efp_sparse_sums *to, size_t first) {
    to->is_narrow ? sum_moments_as(terms_of_slice(slice, n), to, first, true)
                  : sum_moments_as(terms_of_slice(slice, n), to, first, false);
}

#endif
