/* The sums and means of a strip's prefixes or windows. If its values fit a grid, they are cut in
 * two parts that add exactly. If not, each addition is checked, and nothing is ever subtracted. */
#ifndef EFP_STRIP_SUMS_H
#define EFP_STRIP_SUMS_H

#include "digits.h"
#include "grid.h"
#include "strip.h"

/* A count, and its reciprocal to 105 bits. */
typedef struct {
    vec count, high, low;
} reciprocal;

EFP_INLINE reciprocal reciprocal_of(vec count) {
    vec high = 1 / count;
    return (reciprocal){count, high, product_of(fused(-count, high, splat(1)), high)};
}

/* Exact if the quotient is a double. */
EFP_INLINE vec divided_by(vec value, reciprocal by) {
    return fused(value, by.high, product_of(value, by.low));
}

typedef struct {
    bool has_low, single, is_mean;
} sum_kind;

/* As rounded_pair, with no division. */
EFP_INLINE vec rounded_parts(vec high, vec low, reciprocal by, sum_kind kind) {
    ball sum = kind.has_low ? quick_two_sum(high, low) : (ball){.high = high};
    if (kind.single && kind.has_low) sum.high = made_odd(sum.high, sum.low);
    if (!kind.is_mean) return sum.high;
    if (kind.single) return divided_by(sum.high, by);
    vec first = product_of(sum.high, by.high);
    return first + divided_by(fused(-first, by.count, sum.high) + sum.low, by);
}

/* Whether each value is a multiple of the grid's unit, or with `has_low` of the finer one. The
 * grid is 1.5 * 2**52 units, and a value is less than 2**53 or 2**24 of its own last place. */
EFP_INLINE bool fits_grid(const scan_strip *strip, vec grid, bool has_low) {
    double scale = (has_low ? FINER : 1) * (strip->has_floats ? 0x1p-29 : 1);
    return !any(~(strip->least >= grid * scale));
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

/* Windows */

EFP_INLINE vec unless_too_few(vec result, vec count, double least) {
    return pick(count < least, splat(NAN), result);
}

EFP_INLINE double least_count_of(const efp_formula *formula) {
    return GREATEST(formula->min_count, formula->form != TOTAL);
}

EFP_INLINE void slide_on_grid(const scan_strip *strip, vec grid, sum_kind kind) {
    vec *values = strip->values;
    const vec *counts = strip->counts;
    const size_t window = strip->request->window, results = strip->results;
    const double least = least_count_of(strip->request->formula);
    reciprocal by = reciprocal_of(splat((double)window));
    two_parts sum = sum_of_parts(values, window - 1, grid, kind.has_low);
    two_parts left = {{0}, {0}};
    for (size_t i = 0; i < results; i++) {
        two_parts next = parts_of(values[i + window - 1], grid, kind.has_low);
        sum = plus_parts(sum, (two_parts){next.high - left.high, minus(next.low, left.low)},
                         kind.has_low);
        left = parts_of(values[i], grid, kind.has_low);
        if (counts && kind.is_mean) by = reciprocal_of(counts[i]);
        vec result = rounded_parts(sum.high, sum.low, by, kind);
        values[i] = counts ? unless_too_few(result, counts[i], least) : result;
    }
}

/* The steps are cut into blocks as long as a window, which is then the end of one block and the
 * start of the next (van Herk; Gil and Werman). So its error comes from its own values alone. */
static void slide_checked(scan_strip *strip) {
    vec *values = strip->values;
    ball *suffixes = (ball *)strip->suffixes;
    const efp_formula *formula = strip->request->formula;
    const size_t window = strip->request->window;
    const bool single = formula->type == EFP_FLOAT32, is_mean = formula->form == MEAN;
    for (size_t first = 0; first < strip->results; first += window) {
        ball part = {0};
        for (size_t k = window; k-- > 0;) suffixes[k] = part = add_checked(part, values[first + k]);
        part = (ball){0};
        for (size_t i = first; i < LEAST(first + window, strip->results); i++) {
            if (i > first) part = add_checked(part, values[i + window - 1]);
            ball sum = add_low(add_checked(suffixes[i - first], part.high), part.low);
            sum.bound += part.bound;
            vec count = strip->counts ? strip->counts[i] : splat((double)window);
            vec plain = unless_too_few(sum.high, count, least_count_of(formula));
            if (is_mean) sum = divide(renormalize(sum), (ball){.high = count});
            values[i] = pick(is_number(plain), settled(strip, sum, plain, single, i), splat(NAN));
        }
    }
}

static void slide_sums(scan_strip *strip) {
    const efp_formula *formula = strip->request->formula;
    vec grid = grid_for(strip->size);
#define SLIDE(has_low, single)                                                             \
    (formula->form == MEAN ? slide_on_grid(strip, grid, (sum_kind){has_low, single, true}) \
                           : slide_on_grid(strip, grid, (sum_kind){has_low, single, false}))
    /* A mean is zero, or at least the last place of a value over the window. */
    bool may_underflow =
        strip->is_scaled && formula->form == MEAN && any(strip->least < strip->floor * 0x1p64);
    if (strip->has_poison || may_underflow || !fits_grid(strip, grid, true)) {
        slide_checked(strip);
    } else if (formula->type == EFP_FLOAT64) {
        SLIDE(true, false);
    } else {
        fits_grid(strip, grid, false) ? SLIDE(false, true) : SLIDE(true, true);
    }
#undef SLIDE
}

/* Prefixes */

/* As efp_carried. */
typedef struct {
    vec high, low, rest, error;
} carried_sum;

#define LANES_UP(value, by) SHUFFLE(value, splat(0), MOVED_UP, by)

/* `sum` is the same in each lane of a chain. */
EFP_INLINE two_parts cumulate_on_grid(const scan_strip *strip, two_parts sum, vec grid,
                                      sum_kind kind) {
    vec *values = strip->values;
    if (strip->request->is_chained) {
        two_parts own = sum_of_parts(values, strip->request->spacing, grid, kind.has_low);
        sum.high = prefixes(LANES_UP(own.high, 1), &(vec){0}) + sum.high;
        sum.low = prefixes(LANES_UP(own.low, 1), &(vec){0}) + sum.low;
    }
    for (size_t i = 0, n = strip->results; i < n; i++) {
        sum = plus_parts(sum, parts_of(values[i], grid, kind.has_low), kind.has_low);
        values[i] = rounded_parts(sum.high, sum.low, (reciprocal){0}, kind);
    }
    return sum;
}

/* Returns false, having changed nothing, unless the values and the sum fit one grid. */
EFP_INLINE bool cumulates_on_grid(const scan_strip *strip, carried_sum *sum) {
    if (strip->has_poison || strip->residuals) return false;
    vec size = strip->size;
    if (strip->request->is_chained) {
        size = splat(0);
        prefixes(strip->size, &size);
    }
    ivec is_clean = is_finite(sum->high);
    vec finite = zero_unless(is_clean, sum->high);
    vec grid = grid_for(size + magnitude(finite) + magnitude(sum->low));
    grid_parts high = cut_value(finite, grid), low = cut_value(sum->low, grid);
    if (!fits_grid(strip, grid, true) ||
        any(high.misfits | low.misfits | (magnitude(sum->rest) + sum->error + strip->slack != 0)))
        return false;
    two_parts parts = {pick(is_clean, high.high + low.high, sum->high), high.low + low.low};
    if (strip->request->formula->type == EFP_FLOAT64) {
        parts = cumulate_on_grid(strip, parts, grid, (sum_kind){true, false, false});
    } else if (any(parts.low != 0) || !fits_grid(strip, grid, false)) {
        parts = cumulate_on_grid(strip, parts, grid, (sum_kind){true, true, false});
    } else {
        parts = cumulate_on_grid(strip, parts, grid, (sum_kind){false, true, false});
    }
    ball total = quick_two_sum(parts.high, parts.low);
    sum->high = total.high;
    sum->low = zero_unless(is_clean, total.low);
    return true;
}

/* Adds to `low`, and to `rest` and the bound what that loses. */
EFP_INLINE void add_below(ball *sum, vec *rest, vec term) {
    ball low = two_sum(sum->low, term);
    sum->low = low.high;
    sum->bound += magnitude(low.low);
    *rest = product_plus(low.low, splat(1), *rest);
}

/* `rest` stays within the bound, and is rounded up to twice in each step. */
EFP_INLINE carried_sum add_checked_steps(scan_strip *strip, carried_sum from, size_t n,
                                         bool stores) {
    vec *values = strip->values;
    const vec *residuals = strip->residuals;
    const bool single = strip->request->formula->type == EFP_FLOAT32;
    vec error = from.error + strip->slack;
    vec rest = from.rest;
    ball sum = {from.high, from.low, magnitude(rest) + error};
    for (size_t i = 0; i < n; i++) {
        ball high = two_sum(sum.high, values[i]);
        sum.high = high.high;
        add_below(&sum, &rest, high.low);
        if (residuals) add_below(&sum, &rest, residuals[i]);
        if (stores) values[i] = settled(strip, sum, sum.high, single, i);
    }
    return (carried_sum){sum.high, sum.low, rest,
                         error + product_of(sum.bound, splat(MOST_PREFIX_STEPS * 0x1p-51))};
}

EFP_INLINE carried_sum plus_carried(carried_sum a, carried_sum b) {
    ball high = two_sum(a.high, b.high);
    ball lows = two_sum(a.low, b.low);
    ball low = two_sum(lows.high, high.low);
    vec size = magnitude(a.rest) + magnitude(b.rest) + magnitude(lows.low) + magnitude(low.low);
    return (carried_sum){high.high, low.high, (a.rest + b.rest) + (lows.low + low.low),
                         a.error + b.error + product_of(size, splat(0x1p-51))};
}

#define SUMS_UP(sum, by)                                                             \
    (carried_sum) {                                                                  \
        LANES_UP((sum).high, by), LANES_UP((sum).low, by), LANES_UP((sum).rest, by), \
            LANES_UP((sum).error, by)                                                \
    }

static void cumulate_checked(scan_strip *strip, carried_sum *carried) {
    carried_sum sum = *carried;
    if (strip->request->is_chained) {
        carried_sum own =
            add_checked_steps(strip, (carried_sum){0}, strip->request->spacing, false);
        own = SUMS_UP(own, 1);
        if (WIDTH > 2) own = plus_carried(own, SUMS_UP(own, 1));
        if (WIDTH > 2) own = plus_carried(own, SUMS_UP(own, 2));
        if (WIDTH > 4) own = plus_carried(own, SUMS_UP(own, 4));
        sum = plus_carried(sum, own);
    }
    sum = add_checked_steps(strip, sum, strip->results, true);
    ivec is_clean = is_finite(sum.high);
    ball high = two_sum(sum.high, sum.low);
    ball low = two_sum(high.low, sum.rest);
    *carried = (carried_sum){pick(is_clean, high.high, as_poison(sum.high)),
                             zero_unless(is_clean, low.high), zero_unless(is_clean, low.low),
                             zero_unless(is_clean, sum.error)};
}

/* `lane` is the strip's first. A chain hands on only its last lane. */
EFP_INLINE void hand_on(const scan_strip *strip, double *carried, size_t lane, vec values) {
    strip->request->is_chained ? (void)(*carried = values[strip->lanes - 1])
                               : store(carried + lane, values);
}

EFP_INLINE void cumulate(scan_strip *strip, size_t lane) {
    const efp_carried *kept = &strip->request->carried;
    bool is_chained = strip->request->is_chained;
    carried_sum sum = {
        line_values(kept->high, lane, is_chained), line_values(kept->low, lane, is_chained),
        line_values(kept->rest, lane, is_chained), line_values(kept->error, lane, is_chained)};
    if (!cumulates_on_grid(strip, &sum)) cumulate_checked(strip, &sum);
    hand_on(strip, kept->high, lane, sum.high);
    hand_on(strip, kept->low, lane, sum.low);
    hand_on(strip, kept->rest, lane, sum.rest);
    hand_on(strip, kept->error, lane, sum.error);
}

#endif
