/* Rounding running sums on grids to sums, means and variances. */
#ifndef EFP_KERNELS_SCAN_RUNNING_RESULTS_H
#define EFP_KERNELS_SCAN_RUNNING_RESULTS_H

#include "grid.h"
#include "running_loops.h"
#include "spreads.h"

/* The first n lanes. */
EFP_INLINE void store_rounded(char *to, vec values, bool single, size_t n) {
    narrow_vec floats = __builtin_convertvector(values, narrow_vec);
    if (n == WIDTH && single) memcpy(to, &floats, sizeof floats);
    if (n == WIDTH && !single) store(to, values);
    UNROLLED for (size_t lane = 0; lane < WIDTH - 1; lane++) {
        if (lane < n && n < WIDTH)
            store_float(to + lane * (single ? 4 : 8), single ? EFP_FLOAT32 : EFP_FLOAT64,
                        values[lane]);
    }
}

EFP_INLINE vec rounded_sum(const efp_exact_sums *sums, bool is_mean, bool single, size_t i) {
    bool has_counts = is_mean || sums->tallies[KEPT_TALLY];
    vec count = has_counts ? load(sums->tallies[KEPT_TALLY] + i) : splat(0);
    vec result = rounded_parts(load(sums->high + i), load(sums->low + i), reciprocal_of(count),
                               (sum_kind){true, single, is_mean});
    if (sums->tallies[PLUS_TALLY]) {
        ivec plus = load(sums->tallies[PLUS_TALLY] + i) != 0;
        ivec negative = load(sums->tallies[MINUS_TALLY] + i) != 0;
        result = pick(negative, pick(plus, splat(NAN), splat(-INFINITY)),
                      pick(plus, splat(INFINITY), result));
    }
    return has_counts ? pick(count < sums->least_count, splat(NAN), result) : result;
}

EFP_INLINE void round_sums(efp_exact_sums sums, bool is_mean, bool single, size_t n, char *to) {
    size_t size = single ? sizeof(float) : sizeof(double);
    size_t i = 0;
    for (; i + WIDTH <= n; i += WIDTH)
        store_rounded(to + i * size, rounded_sum(&sums, is_mean, single, i), single, WIDTH);
    if (i < n) store_rounded(to + i * size, rounded_sum(&sums, is_mean, single, i), single, n - i);
}

static void round_exact(const efp_exact_sums *sums, size_t n, char *to) {
    if (sums->is_mean) {
        sums->single ? round_sums(*sums, true, true, n, to) : round_sums(*sums, true, false, n, to);
    } else {
        sums->single ? round_sums(*sums, false, true, n, to)
                     : round_sums(*sums, false, false, n, to);
    }
}

/* n Q - S**2. Each of the lower terms is below 2**-51 n Q, so rounding them costs less than
 * 2**-100 n Q. The bound has four times that, which covers the quotient and the root too. */
EFP_INLINE ball window_spread(const efp_spreads *from, vec count, size_t i, size_t line) {
    ball sum = quick_two_sum(load(from->sums[0].high + i), load(from->sums[0].low + i));
    ball squares = quick_two_sum(load(from->sums[1].high + i), load(from->sums[1].low + i));
    vec whole = product_of(count, squares.high);
    vec part = product_of(sum.high, sum.high);
    ball high = quick_two_sum(whole, -part);
    vec low =
        high.low + minus(fused(count, squares.high, -whole), fused(sum.high, sum.high, -part));
    low = product_plus(-2 * sum.high, sum.low, product_plus(count, squares.low, low));
    ball result = quick_two_sum(high.high, low);
    vec bound = from->sums[1].bound ? load(from->sums[1].bound + i)
                                    : unit_of_low(line_values(from->grids, line, from->is_alone)) *
                                          from->rough_terms;
    result.bound = product_plus(count, bound, (magnitude(whole) + part) * 0x1p-98);
    if (from->sums[0].bound) {
        bound = load(from->sums[0].bound + i);
        result.bound += scale_bound(bound, 2 * magnitude(sum.high) + bound);
    }
    return result;
}

/* Returns the lanes that it could not prove. */
EFP_INLINE unsigned finish_spread(const efp_spreads *from, const efp_formula *formula, size_t i,
                                  ivec is_proved, vec *result) {
    vec count = load(from->tallies[KEPT_TALLY] + i);
    ivec is_constant = count == 1;
    if (from->varies) is_constant |= load(from->varies + i) == 0;
    ivec is_nan = count < formula->min_count;
    if (from->tallies[PLUS_TALLY])
        is_nan |= load(from->tallies[PLUS_TALLY] + i) + load(from->tallies[MINUS_TALLY] + i) != 0;
    ivec lacks_freedom = count <= formula->ddof;
    is_nan |= formula->skips_nan ? lacks_freedom : lacks_freedom & is_constant;
    *result = pick(is_nan, splat(NAN), zero_unless(~is_constant, *result));
    return lane_bits((is_proved & ~lacks_freedom) | is_constant | is_nan) ^ ((1U << WIDTH) - 1);
}

/* A long chain of operations would stall the CPU, so each stage works on what the one before made
 * so many elements earlier. */
enum { LAG = 4 * WIDTH, RING = 16 };

EFP_INLINE size_t round_spreads_as(efp_spreads from, bool is_root, bool single, size_t first,
                                   size_t n, char *to, uint32_t *unproved) {
    const efp_formula formula = {.ddof = from.formula->ddof,
                                 .min_count = GREATEST(from.formula->min_count, 1),
                                 .skips_nan = from.formula->skips_nan};
    struct {
        ball spread;
        vec divisor, divided;
    } ring[RING];
    size_t length = 0;
    for (size_t next = 0; next < n + 2 * (size_t)LAG; next += WIDTH) {
        size_t lane = next;
        size_t k = lane / WIDTH % RING;
        if (lane < n) {
            vec count = load(from.tallies[KEPT_TALLY] + first + lane);
            ring[k].spread = window_spread(&from, count, first + lane, lane);
            ring[k].divisor = product_of(count, count - formula.ddof);
        }
        lane -= LAG; /* at first this wraps around */
        k = lane / WIDTH % RING;
        if (lane < n)
            ring[k].divided = divide_spread(ring[k].spread.high, ring[k].divisor, is_root, single);
        lane -= LAG;
        k = lane / WIDTH % RING;
        if (lane >= n) continue;
        vec result;
        ivec is_proved = rounded_spread(ring[k].spread, ring[k].divisor, ring[k].divided, is_root,
                                        single, &result);
        length = list_lanes(finish_spread(&from, &formula, first + lane, is_proved, &result), lane,
                            n, unproved, length);
        char *place = to + lane * (single ? sizeof(float) : sizeof(double));
        n - lane >= WIDTH ? store_rounded(place, result, single, WIDTH)
                          : store_rounded(place, result, single, n - lane);
    }
    return length;
}

static size_t round_spreads(const efp_spreads *spreads, size_t first, size_t n, char *to,
                            uint32_t *unproved) {
    bool is_root = spreads->formula->form == STD;
    if (spreads->formula->type == EFP_FLOAT32)
        return round_spreads_as(*spreads, is_root, true, first, n, to, unproved);
    return is_root ? round_spreads_as(*spreads, true, false, first, n, to, unproved)
                   : round_spreads_as(*spreads, false, false, first, n, to, unproved);
}

#endif
