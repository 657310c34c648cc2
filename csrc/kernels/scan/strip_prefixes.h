/* The prefix sums of a strip: exactly on a grid, or else with a bound on that grid, or else with
 * each addition checked. */
#ifndef EFP_KERNELS_SCAN_STRIP_PREFIXES_H
#define EFP_KERNELS_SCAN_STRIP_PREFIXES_H

#include "strip_sums.h"

/* As efp_carried. */
typedef struct {
    vec high, low, rest, error;
} carried_sum;

#define LANES_UP(value, by) SHUFFLE(value, splat(0), MOVED_UP, by)

/* For each lane, the sum of those before it. */
EFP_INLINE vec earlier_lanes(vec terms) { return prefixes(LANES_UP(terms, 1), &(vec){0}); }

/* `sum` is the same in each lane of a chain. */
EFP_INLINE two_parts cumulate_on_grid(scan_strip *strip, two_parts sum, vec grid, sum_kind kind) {
    vec *values = strip->values;
    if (strip->request->is_chained) {
        two_parts own = sum_of_parts(values, strip->request->spacing, grid, kind.has_low);
        sum.high += earlier_lanes(own.high);
        sum.low += earlier_lanes(own.low);
    }
    prefetchers ahead = strip->ahead;
    for (size_t i = 0, n = strip->results; i < n; i++) {
        prefetch_step(&ahead);
        sum = plus_parts(sum, parts_of(values[i], grid, kind.has_low), kind.has_low);
        values[i] = rounded_parts(sum.high, sum.low, (reciprocal){0}, kind);
    }
    strip->ahead = ahead;
    return sum;
}

EFP_INLINE grid_parts plus_cut(grid_parts sum, grid_parts more) {
    return (grid_parts){sum.high + more.high, sum.low + more.low, sum.rest + more.rest,
                        sum.misfits | more.misfits};
}

/* It keeps a copy of the values. */
EFP_INLINE grid_parts add_cut_steps(const scan_strip *strip, grid_parts sum, size_t first,
                                    size_t end, vec grid) {
    const vec *values = strip->values, *residuals = strip->residuals;
    vec *copy = strip->spare;
    const vec finer = product_of(grid, splat(FINER));
    for (size_t i = first; i < end; i++) {
        grid_parts own = cut_value(copy[i] = values[i], grid);
        if (residuals) {
            vec low = on_grid(residuals[i], finer);
            own =
                plus_cut(own, (grid_parts){splat(0), low, residuals[i] - low, low != residuals[i]});
        }
        sum = plus_cut(sum, own);
    }
    return sum;
}

/* The totals are taken in three parts, of which `rest` is off by less than 2**-70 units. For the
 * results, all below `high` is summed plainly: that stays within 2**11 units, and is rounded twice
 * in each of 2**8 steps. Returns false, having changed nothing, if a result is in doubt. */
EFP_INLINE bool cumulates_roughly(scan_strip *strip, grid_parts *sum, vec *error, vec grid) {
    const efp_strips *request = strip->request;
    const size_t n = strip->results, spacing = request->is_chained ? request->spacing : 0;
    const bool single = request->formula->type == EFP_FLOAT32;
    const vec *residuals = strip->residuals;
    vec *values = strip->values;
    grid_parts start = *sum;
    grid_parts own = add_cut_steps(strip, (grid_parts){0}, 0, spacing, grid);
    vec slack = strip->slack;
    if (request->is_chained) {
        start = plus_cut(start, (grid_parts){earlier_lanes(own.high), earlier_lanes(own.low),
                                             earlier_lanes(own.rest), own.misfits});
        slack += earlier_lanes(slack);
    }
    grid_parts end = plus_cut(start, add_cut_steps(strip, own, spacing, n, grid));
    ivec is_inexact = end.misfits | (*error + slack != 0);
    if (request->is_chained && any(is_inexact)) is_inexact = ~(ivec){0};
    vec unit = zero_unless(is_inexact, grid * 0x1p-52);
    vec margin = 2 * (*error + slack) + unit * 0x1p-32;
    vec high = start.high, low = start.low + start.rest;
    const ivec is_clean = is_finite(high);
    for (size_t i = 0; i < n; i++) {
        prefetch_step(&strip->ahead);
        two_parts next = parts_of(values[i], grid, true);
        high += next.high;
        low += residuals ? next.low + residuals[i] : next.low;
        vec above = high + (low + margin), below = high + minus(low, margin);
        vec step = magnitude(above) * 0x1p-51;
        if (any((single ? differ_as_floats(above + step, below - step) : above != below) &
                is_clean)) {
            memcpy(values, strip->spare, i * sizeof *values);
            return false;
        }
        values[i] = above;
    }
    *sum = end;
    *error += slack + unit * 0x1p-70;
    return true;
}

/* Returns false, having changed nothing, unless one grid for the values and the sum will do. */
EFP_INLINE bool cumulates_on_grid(scan_strip *strip, carried_sum *sum) {
    if (strip->has_poison) return false;
    vec size = strip->size;
    if (strip->request->is_chained) {
        size = splat(0);
        prefixes(strip->size, &size);
    }
    ivec is_clean = is_finite(sum->high);
    vec finite = zero_unless(is_clean, sum->high);
    vec grid = grid_for(size + magnitude(finite) + magnitude(sum->low) + magnitude(sum->rest));
    grid_parts cut = plus_cut(plus_cut(cut_value(finite, grid), cut_value(sum->low, grid)),
                              cut_value(sum->rest, grid));
    cut.high = pick(is_clean, cut.high, sum->high);
    two_parts parts = {cut.high, cut.low};
    if (strip->residuals || !fits_grid(strip, grid, true) ||
        any(cut.misfits | (sum->error + strip->slack != 0))) {
        if (!cumulates_roughly(strip, &cut, &sum->error, grid)) return false;
        parts = (two_parts){cut.high, cut.low};
    } else if (strip->request->formula->type == EFP_FLOAT64) {
        parts = cumulate_on_grid(strip, parts, grid, (sum_kind){true, false, false});
    } else if (any(parts.low != 0) || !fits_grid(strip, grid, false)) {
        parts = cumulate_on_grid(strip, parts, grid, (sum_kind){true, true, false});
    } else {
        parts = cumulate_on_grid(strip, parts, grid, (sum_kind){false, true, false});
    }
    ball total = quick_two_sum(parts.high, parts.low);
    *sum = (carried_sum){total.high, zero_unless(is_clean, total.low),
                         zero_unless(is_clean, cut.rest), zero_unless(is_clean, sum->error)};
    return true;
}

/* Adds to `low`, and to `rest` and the bound what that loses. */
EFP_INLINE void add_below(ball *sum, vec *rest, vec term) {
    ball low = two_sum(sum->low, term);
    sum->low = low.high;
    sum->bound += magnitude(low.low);
    *rest = product_plus(low.low, splat(1), *rest);
}

/* With as little as possible left in `rest`. */
EFP_INLINE carried_sum tidied(carried_sum sum) {
    ivec is_clean = is_finite(sum.high);
    ball high = two_sum(sum.high, sum.low);
    ball low = two_sum(high.low, sum.rest);
    return (carried_sum){pick(is_clean, high.high, as_poison(sum.high)),
                         zero_unless(is_clean, low.high), zero_unless(is_clean, low.low),
                         zero_unless(is_clean, sum.error)};
}

/* `rest` stays within the bound, and is rounded up to twice in each step. It goes into a result
 * only if that is in doubt, as where the terms cancel. */
EFP_INLINE carried_sum add_checked_steps(scan_strip *strip, carried_sum from, size_t n,
                                         bool stores) {
    vec *values = strip->values;
    const vec *residuals = strip->residuals;
    const bool single = strip->request->formula->type == EFP_FLOAT32;
    const vec drift = splat(MOST_PREFIX_STEPS * 0x1p-51);
    vec error = from.error + strip->slack;
    vec rest = from.rest;
    ball sum = {from.high, from.low, magnitude(rest) + error};
    for (size_t i = 0; i < n; i++) {
        ball high = two_sum(sum.high, values[i]);
        sum.high = high.high;
        add_below(&sum, &rest, high.low);
        if (residuals) add_below(&sum, &rest, residuals[i]);
        if (!stores) continue;
        prefetch_step(&strip->ahead);
        if (!any(settle(strip, sum, sum.high, single, &values[i]))) continue;
        carried_sum now =
            tidied((carried_sum){sum.high, sum.low, rest, error + product_of(sum.bound, drift)});
        ball close = {now.high, now.low, magnitude(now.rest) + now.error};
        note_doubts(strip, settle(strip, close, now.high, single, &values[i]), i, i + 1);
    }
    return (carried_sum){sum.high, sum.low, rest, error + product_of(sum.bound, drift)};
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
    *carried = tidied(add_checked_steps(strip, sum, strip->results, true));
}

/* `lane` is the strip's first. A chain hands on only its last lane. */
EFP_INLINE void hand_on(const scan_strip *strip, double *carried, size_t lane, vec values) {
    strip->request->is_chained ? (void)(*carried = values[strip->lanes - 1])
                               : store(carried + lane, values);
}

EFP_INLINE void cumulate(scan_strip *strip, size_t lane) {
    const efp_carried *kept = &strip->request->carried;
    if (!kept->high) {
        add_checked_steps(strip, (carried_sum){0}, strip->results, true);
        return;
    }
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
