/* The sums and means of a strip's windows. If its values fit a grid, they are cut in two parts
 * that add exactly. If not, each addition is checked, and nothing is ever subtracted. */
#ifndef EFP_KERNELS_SCAN_STRIP_SUMS_H
#define EFP_KERNELS_SCAN_STRIP_SUMS_H

#include "grid.h"
#include "strip.h"

/* From this size up, a value is a multiple of the grid's unit, or with `has_low` of the finer one.
 * The grid is 1.5 * 2**52 units, and a value is less than 2**53 or 2**24 of its own last place. */
EFP_INLINE vec finest_for(vec grid, bool has_low, bool has_floats) {
    return grid * ((has_low ? FINER : 1) * (has_floats ? 0x1p-29 : 1));
}

EFP_INLINE bool fits_grid(const scan_strip *strip, vec grid, bool has_low) {
    return !any(~(strip->least >= finest_for(grid, has_low, strip->has_floats)));
}

_Static_assert(MOST_STRIP_WINDOW < 4000 && 8 * MOST_PREFIX_STEPS < 4000,
               "so many lower parts, each of half a unit, add exactly");

typedef struct {
    vec high, low;
} two_parts;

EFP_INLINE two_parts parts_of(vec value, vec grid, bool has_low) {
    vec high = has_low ? on_grid(value, grid) : value;
    return (two_parts){high, has_low ? minus(value, high) : splat(0)};
}

EFP_INLINE two_parts plus_parts(two_parts sum, two_parts more, bool has_low) {
    return (two_parts){sum.high + more.high, has_low ? sum.low + more.low : sum.low};
}

EFP_INLINE two_parts sum_of_parts(const vec *values, size_t n, vec grid, bool has_low) {
    two_parts sums[2] = {{{0}, {0}}};
    for (size_t i = 0; i + 1 < n; i += 2) {
        UNROLLED for (size_t k = 0; k < 2; k++) sums[k] =
            plus_parts(sums[k], parts_of(values[i + k], grid, has_low), has_low);
    }
    if (n % 2) sums[0] = plus_parts(sums[0], parts_of(values[n - 1], grid, has_low), has_low);
    return plus_parts(sums[0], sums[1], has_low);
}

EFP_INLINE void slide_on_grid(scan_strip *strip, size_t first, size_t end, vec grid,
                              sum_kind kind) {
    vec *values = strip->values;
    const vec *counts = strip->counts;
    const size_t window = strip->request->window;
    const double least = least_count_of(strip->request->formula);
    reciprocal by = reciprocal_of(splat((double)window));
    two_parts sum = sum_of_parts(values + first, window - 1, grid, kind.has_low);
    two_parts left = {{0}, {0}};
    prefetchers ahead = strip->ahead;
    for (size_t i = 1; i < window; i++) prefetch_next(&ahead.values);
    for (size_t i = first; i < end; i++) {
        prefetch_step(&ahead);
        two_parts next = parts_of(values[i + window - 1], grid, kind.has_low);
        sum = plus_parts(sum, (two_parts){next.high - left.high, minus(next.low, left.low)},
                         kind.has_low);
        left = parts_of(values[i], grid, kind.has_low);
        if (counts && kind.is_mean) by = reciprocal_of(counts[i]);
        vec result = rounded_parts(sum.high, sum.low, by, kind);
        values[i] = counts ? unless_too_few(result, counts[i], least) : result;
    }
    strip->ahead = ahead;
}

/* The residuals are exact, so a mean that is a midpoint gets no bound. */
EFP_INLINE ball mean_of(ball sum, reciprocal by) {
    vec first = product_of(sum.high, by.high);
    ball rest = two_sum(fused(-first, by.count, sum.high), sum.low);
    vec second = divided_by(rest.high, by);
    return (ball){first, second,
                  sum.bound + magnitude(rest.low) + magnitude(fused(-second, by.count, rest.high))};
}

/* The steps are cut into blocks as long as a window, which is then the end of one block and the
 * start of the next (van Herk; Gil and Werman). So its error comes from its own values alone. */
static void slide_checked(scan_strip *strip, size_t first, size_t end) {
    vec *values = strip->values;
    const vec *counts = strip->counts;
    ball *sums = (ball *)strip->suffixes;
    const efp_formula *formula = strip->request->formula;
    const size_t window = strip->request->window;
    const bool single = formula->type == EFP_FLOAT32, is_mean = formula->form == MEAN;
    const double least = least_count_of(formula);
    reciprocal by = reciprocal_of(splat((double)window));
    for (; first < end; first += window) {
        size_t n = LEAST(window, end - first);
        ball part = {0};
        for (size_t k = window; k-- > 0;) sums[k] = part = add_checked(part, values[first + k]);
        part = (ball){0};
        for (size_t k = 1; k < n; k++) {
            part = add_checked(part, values[first + window - 1 + k]);
            sums[k] = add_checked(add_low(sums[k], part.low), part.high);
            sums[k].bound += part.bound;
        }
        for (size_t i = first; i < first + n; i++) {
            prefetch_step(&strip->ahead);
            ball sum = sums[i - first];
            if (counts && is_mean) by = reciprocal_of(counts[i]);
            vec plain = counts ? unless_too_few(sum.high, counts[i], least) : sum.high;
            if (is_mean) sum = mean_of(renormalize(sum), by);
            vec result;
            note_doubts(strip, settle(strip, sum, plain, single, &result), i, i + 1);
            values[i] = counts ? unless_too_few(result, counts[i], least) : result;
        }
    }
}

/* Returns false, having done nothing, unless the values that were last measured fit a grid. */
static bool slides_on_grid(scan_strip *strip, size_t first, size_t end) {
    const efp_formula *formula = strip->request->formula;
    vec grid = grid_for(strip->size);
    if (strip->may_underflow || !fits_grid(strip, grid, true)) return false;
#define SLIDE(has_low, single)                                                       \
    (formula->form == MEAN                                                           \
         ? slide_on_grid(strip, first, end, grid, (sum_kind){has_low, single, true}) \
         : slide_on_grid(strip, first, end, grid, (sum_kind){has_low, single, false}))
    if (formula->type == EFP_FLOAT64) {
        SLIDE(true, false);
    } else {
        fits_grid(strip, grid, false) ? SLIDE(false, true) : SLIDE(true, true);
    }
#undef SLIDE
    return true;
}

/* If the whole strip does not fit a grid, most of its parts may. */
static void slide_sums(scan_strip *strip) {
    enum { LEAST_PART = 32 };
    const size_t window = strip->request->window, results = strip->results;
    if (!strip->has_poison && slides_on_grid(strip, 0, results)) return;
    size_t part = window < LEAST_PART ? LEAST_PART / window * window : window;
    for (size_t first = 0, end = 0; first < results; first = end) {
        end = results - first < part + part / 2 ? results : first + part;
        bool is_part = end - first < results;
        if (is_part) measure_strip(strip, strip->values + first, end - first + window - 1);
        bool may_fit = is_part && !(strip->has_poison && any(~is_finite(strip->size)));
        strip->size = zero_unless(is_number(strip->size), strip->size); /* of void lanes */
        if (!may_fit || !slides_on_grid(strip, first, end)) slide_checked(strip, first, end);
    }
}

#endif
