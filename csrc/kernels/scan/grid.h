/* Sums that are exact in any order. With a length of two, each term is cut at the last place of a
 * `grid`, and the parts are summed apart (Demmel and Nguyen). */
#ifndef EFP_KERNELS_SCAN_GRID_H
#define EFP_KERNELS_SCAN_GRID_H

#include "terms.h"

/* The length at which sums of up to `count` terms are exact, or zero if there is none. `size` is at
 * least the sum of their magnitudes, and a term's lower part is at most one last place of the grid.
 * With a count of 64 or more, the sums also suit round_exact_quotient (lemma "grid"). */
EFP_INLINE int exact_length(const terms *from, vec size, vec exact_below, size_t count) {
    if (!efp_loop_is_on(LOOP_SCAN_ON_GRID) || any(exact_below < UNDERFLOW_BOUND(0x1p-740)))
        return 0;
    if (!from->low && !any(~(size < LOWER_BOUND(exact_below)))) return 1;
    const vec grids = grid_for(size) * (double)GREATEST(count, 64); /* or too large, and infinite */
    return any(~(grids * UPPER_BOUND(0x1p-52) < exact_below)) ? 0 : 2;
}

typedef struct {
    vec high, low;
    ivec nans; /* minus their number, if they are kept apart */
} exact_sum;

/* The caller finds out later whether the value was small enough. */
EFP_INLINE exact_sum cut_unchecked(vec value, vec grid, int length) {
    if (length == 1) return (exact_sum){.high = value};
    vec high = minus(value + grid, grid);
    return (exact_sum){.high = high, .low = minus(value, high)};
}

EFP_INLINE exact_sum cut_on_grid(vec value, vec grid, int length) {
    PRECONDITION(length == 1 || !any(is_finite(value) & (3 * magnitude(value) > grid)));
    return cut_unchecked(value, grid, length);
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

#endif
