/* Covariances and correlations whose weight is a count, for a run of results whose sums share their
 * bounds. So a bound is worked out once for the run. */
#ifndef EFP_KERNELS_BALL_PAIRS_BY_COUNT_H
#define EFP_KERNELS_BALL_PAIRS_BY_COUNT_H

#include "by_count.h"

enum { PAIR_RUN = 32 }; /* vectors */
/* A covariance has only the first three. */
enum { OF_X, OF_Y, OF_XY, OF_XX, OF_YY, PAIR_SUMS };

typedef struct {
    vec high[PAIR_RUN], low[PAIR_RUN];
    vec size;  /* no sum is above it */
    vec bound; /* which also has room for what the formulas lose */
} run_of_sums;

typedef struct {
    run_of_sums of[PAIR_SUMS];
    vec units[2];      /* at most a power of two that divides each value of x, and of y */
    vec count;         /* which no window has more than */
    const vec *counts; /* or NULL if all are `count` */
    const vec *scales; /* powers of two from one up, by which x and y were multiplied; or NULL */
} pair_run;

typedef struct {
    int first, second, product;
} comoment_sums;

#define COMOMENT_XY ((comoment_sums){OF_X, OF_Y, OF_XY})
#define COMOMENT_XX ((comoment_sums){OF_X, OF_X, OF_XX})
#define COMOMENT_YY ((comoment_sums){OF_Y, OF_Y, OF_YY})

typedef struct {
    vec grid, bound;
    vec tight_bound; /* which is zero if all that was rounded had so few units that none was lost */
} comoment_limits;

/* The sums' bounds have room for the comoment's own losses (lemma "comoment of a run"). */
EFP_INLINE comoment_limits limits_of_comoment(const pair_run *run, comoment_sums of) {
    const run_of_sums *a = &run->of[of.first], *b = &run->of[of.second], *ab = &run->of[of.product];
    const vec of_sums = product_plus(a->size, b->bound, product_of(b->size, a->bound));
    const vec bound = product_plus(run->count, ab->bound, of_sums);
    const vec exact_below = run->units[of.first] * run->units[of.second] * LOWER_BOUND(16);
    return (comoment_limits){
        grid_for(product_plus(run->count, ab->size, product_of(a->size, b->size))), bound,
        zero_unless(~(bound < exact_below), bound)};
}

/* n Sab - Sa Sb, with no bound. Its products are cut on the grid, so the higher parts subtract
 * exactly. */
EFP_INLINE ball comoment_at(const pair_run *run, comoment_sums of, size_t i, vec count, vec grid) {
    const run_of_sums *a = &run->of[of.first], *b = &run->of[of.second], *ab = &run->of[of.product];
    const vec plus = fused(count, ab->high[i], grid), both = fused(-a->high[i], b->high[i], plus);
    vec low = fused(count, ab->low[i], fused(count, ab->high[i], grid - plus));
    const vec whole = b->high[i] + b->low[i];
    const vec rest = fused(-a->high[i], b->high[i], plus - both);
    low = fused(-a->low[i], whole, low) + fused(-a->high[i], b->low[i], rest);
    return (ball){.high = both - grid, .low = low};
}

/* The high part is a multiple of the low one's last place, so Dekker's three operations are exact.
 */
EFP_INLINE ball renormalized_comoment(const pair_run *run, comoment_sums of, size_t i, vec grid) {
    const ball parts = comoment_at(run, of, i, run->counts ? run->counts[i] : run->count, grid);
    const vec high = parts.high + parts.low;
    return (ball){.high = high, .low = (parts.high - high) + parts.low};
}

EFP_INLINE unsigned try_pair(ball value, ivec has_too_few, rounding how, vec *result) {
    vec rounded;
    const ivec unproved = try_round(value, splat(0), how, &rounded);
    *result = pick(has_too_few, splat(NAN), rounded);
    return lane_bits(unproved & ~has_too_few);
}

/* The scales are taken out of a covariance as it is rounded (lemma "scaled result"). */
EFP_INLINE rounding rounding_of_covariance(const vec *scales, efp_type type, int length) {
    if (!scales) return (rounding){.type = type, .length = length};
    return (rounding){type,
                      length,
                      true,
                      {1 / scales[0], 1 / scales[1]},
                      scales[0] * NOT_A_BOUND(DBL_MIN) * scales[1]};
}

/* Exact comoments give zeros and ties, which take a quotient whose loss is measured. */
static unsigned round_exact_covariance(const efp_formula *formula, const pair_run *run,
                                       const comoment_limits *limits, size_t i, unsigned left,
                                       vec *result) {
    const vec count = run->counts ? run->counts[i] : run->count;
    ball above = renormalized_comoment(run, COMOMENT_XY, i, limits->grid);
    above.bound = limits->tight_bound;
    const ivec is_zero = (above.high == 0) & (above.bound == 0);
    if (!(left & ~lane_bits(is_zero))) { /* as where it does not rain */
        *result = pick(is_zero & ~(count < efp_fewest_values(formula)), splat(0), *result);
        return 0;
    }
    const count_reciprocal by = reciprocal_of_count(product_of(count, count - formula->ddof));
    return try_pair(renormalize(divide_by_count(above, by, 2)), count < efp_fewest_values(formula),
                    rounding_of_covariance(run->scales, formula->type, 3), result);
}

/* In one loop, the chain of dependent instructions would be too long for a CPU to overlap. */
EFP_INLINE unsigned round_covariances(const efp_formula *formula, const pair_run *run, size_t n,
                                      vec *results, uint8_t *left, rounding how, bool has_counts) {
    const double ddof = formula->ddof, fewest = efp_fewest_values(formula);
    const comoment_limits limits = limits_of_comoment(run, COMOMENT_XY);
    vec count = run->count;
    count_reciprocal by = reciprocal_of_count(product_of(count, count - ddof));
    ball values[PAIR_RUN];
    for (size_t i = 0; i < n; i++) {
        if (has_counts) count = run->counts[i];
        if (has_counts) by = reciprocal_of_count(product_of(count, count - ddof));
        const ball above = comoment_at(run, COMOMENT_XY, i, count, limits.grid);
        const ball value = product_without_bound(above, (ball){.high = by.high, .low = by.low}, 2);
        values[i].high = value.high;
        values[i].low = value.low;
        if (has_counts) values[i].bound = product_of(limits.bound, by.high);
    }
    unsigned all_left = 0;
    for (size_t i = 0; i < n; i++) {
        const vec bound = has_counts ? values[i].bound : limits.bound * by.high;
        const unsigned bits =
            try_pair((ball){values[i].high, values[i].low, bound},
                     has_counts ? run->counts[i] < fewest : (ivec){0}, how, results + i);
        all_left |= left[i] = (uint8_t)bits;
    }
    const unsigned exact = lane_bits(limits.tight_bound == 0);
    if (!(all_left & exact)) return all_left;
    all_left = 0;
    for (size_t i = 0; i < n; i++) {
        if (left[i] & exact)
            left[i] =
                (uint8_t)round_exact_covariance(formula, run, &limits, i, left[i], results + i);
        all_left |= left[i];
    }
    return all_left;
}

/* One over the root of a product of two comoments, as `inverse` times 1 + `rest`. The comoments'
 * bounds are shares of them that add up to `share`. */
typedef struct {
    vec inverse, rest, share;
} inverse_root;

/* One double loses 6 u of the quotient, and two lose 64 u**2 (lemma "correlation of a run"). */
EFP_INLINE ball correlation_of(ball above, inverse_root below, int length) {
    ball result = product_without_bound(above, (ball){.high = below.inverse}, length);
    double relative = UPPER_BOUND(0x1p-50);
    if (length > 1) {
        result.low = product_plus(result.high, below.rest, result.low);
        relative = UPPER_BOUND(0x1p-99);
    }
    const vec size = magnitude(result.high) + below.share;
    result.bound =
        product_plus(size, below.share + relative, product_of(above.bound, below.inverse));
    return result;
}

/* `product` has the bound of each comoment times the other, and `inverse` is its rounded inverse
 * root. */
EFP_INLINE inverse_root refined(vec inverse, ball product) {
    const ball square = product_without_bound((ball){.high = inverse}, (ball){.high = inverse}, 2);
    vec rest = fused(-product.high, square.high, splat(1));
    rest = fused(-product.low, square.high, fused(-product.high, square.low, rest));
    return (inverse_root){inverse, rest * NOT_A_BOUND(0.5),
                          magnitude(product_of(product.bound, square.high))};
}

/* Each turn works on three vectors, at different stages, so that their long chains of dependent
 * instructions overlap. */
EFP_INLINE unsigned round_correlations(const efp_formula *formula, const pair_run *run, size_t n,
                                       vec *results, uint8_t *left, efp_type type) {
    enum { LAG = 3 };
    const int length = type == EFP_FLOAT64 ? 2 : 1;
    const comoment_limits xx = limits_of_comoment(run, COMOMENT_XX);
    const comoment_limits yy = limits_of_comoment(run, COMOMENT_YY);
    const comoment_limits xy = limits_of_comoment(run, COMOMENT_XY);
    const double fewest = efp_fewest_values(formula);
    ball products[PAIR_RUN], above[PAIR_RUN];
    unsigned all_left = 0;
    for (size_t turn = 0; turn < n + LAG + LAG; turn++) {
        size_t i = turn;
        if (i < n) {
            const ball x = renormalized_comoment(run, COMOMENT_XX, i, xx.grid);
            const ball y = renormalized_comoment(run, COMOMENT_YY, i, yy.grid);
            products[i] = product_without_bound(x, y, length);
            products[i].bound =
                product_plus(xx.tight_bound, y.high, product_of(yy.tight_bound, x.high));
        }
        i -= LAG; /* which wraps in the first turns */
        if (i < n) {
            results[i] = 1 / square_root(products[i].high);
            const ball own = renormalized_comoment(run, COMOMENT_XY, i, xy.grid);
            above[i].high = own.high;
            if (length > 1) above[i].low = own.low;
        }
        i -= LAG;
        if (i < n) {
            const ball own = {above[i].high, length > 1 ? above[i].low : splat(0), xy.tight_bound};
            const ball value = correlation_of(own, refined(results[i], products[i]), length);
            all_left |= left[i] =
                (uint8_t)try_pair(value, run->counts ? run->counts[i] < fewest : (ivec){0},
                                  (rounding){.type = type, .length = length}, results + i);
        }
    }
    return all_left;
}

/* Sets n vectors of doubles that convert to the results, and for each the bits of the lanes that
 * are `left`. Returns whether there are any. */
static bool round_pair_run(const efp_formula *formula, const pair_run *run, size_t n,
                           vec *restrict results, uint8_t *restrict left) {
    const bool is_double = formula->type == EFP_FLOAT64;
    PRECONDITION(n <= PAIR_RUN && (run->counts || !any(run->count < efp_fewest_values(formula))));
    if (formula->form == CORRELATION)
        return is_double ? round_correlations(formula, run, n, results, left, EFP_FLOAT64)
                         : round_correlations(formula, run, n, results, left, EFP_FLOAT32);
    if (run->scales)
        return round_covariances(formula, run, n, results, left,
                                 rounding_of_covariance(run->scales, formula->type, 2),
                                 run->counts);
#define ROUND(type)                                                               \
    (run->counts ? round_covariances(formula, run, n, results, left,              \
                                     rounding_of_covariance(NULL, type, 2), true) \
                 : round_covariances(formula, run, n, results, left,              \
                                     rounding_of_covariance(NULL, type, 2), false))
    return is_double ? ROUND(EFP_FLOAT64) : ROUND(EFP_FLOAT32);
#undef ROUND
}

/* A variable that is constant has comoments of zero, which no bound could prove. */
EFP_INLINE vec pair_of_constant(const efp_formula *formula, vec count) {
    return pick(count < efp_fewest_values(formula), splat(NAN),
                splat(formula->form == COVARIANCE ? 0 : NAN));
}

#endif
