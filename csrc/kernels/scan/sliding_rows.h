/* Moving sums and means of many adjacent lines, a row at a time and straight from memory, which
 * spares the copies of strips. All lines share one grid, guessed from a row and checked after each.
 */
#ifndef EFP_KERNELS_SCAN_SLIDING_ROWS_H
#define EFP_KERNELS_SCAN_SLIDING_ROWS_H

#include "strip_copies.h"
#include "strip_sums.h"

enum { ROW_HEADROOM = 16 };

typedef struct {
    two_parts sum;
    vec count;
} sliding_sum;

/* The bits of the magnitudes so far, as in measure_strip. */
typedef struct {
    uvec largest, least;
} row_sizes;

/* `enters` and `leaves` are the rows at the window's two ends. Either may be NULL, as may `to`. */
EFP_INLINE void slide_row(const efp_strips *request, sum_kind kind, sliding_sum *restrict sums,
                          const char *enters, const char *leaves, char *to, vec grid, double least,
                          row_sizes *seen) {
    const efp_strided type = {.type = kind.single ? EFP_FLOAT32 : EFP_FLOAT64};
    const size_t size = (size_t)size_of(type.type), lanes = request->lanes;
    const ptrdiff_t ahead[] = {ROWS_AHEAD * request->values.step,
                               ROWS_AHEAD * request->results.step};
    row_sizes sizes = *seen;
    for (size_t lane = 0; lane < lanes; lane += WIDTH, sums++) {
        size_t place = LEAST(lane, lanes - WIDTH) * size; /* the last vector may overlap */
        if (enters) __builtin_prefetch((const void *)beyond(enters + place, ahead[0]));
        if (to) __builtin_prefetch((const void *)beyond(to + place, ahead[1]));
        vec next = enters ? read_adjacent(enters + place, type, WIDTH) : splat(NAN);
        vec last = leaves ? read_adjacent(leaves + place, type, WIDTH) : splat(NAN);
        vec count = sums->count + (ones_where(is_number(next)) - ones_where(is_number(last)));
        next = zero_unless(is_number(next), next);
        sizes.largest = greater_halves(sizes.largest, (uvec)magnitude(next));
        sizes.least = lesser_unless_zero(sizes.least, magnitude(next));
        two_parts more = parts_of(next, grid, kind.has_low);
        two_parts less = parts_of(zero_unless(is_number(last), last), grid, kind.has_low);
        two_parts sum = plus_parts(
            sums->sum, (two_parts){more.high - less.high, minus(more.low, less.low)}, kind.has_low);
        sums->sum.high = sum.high;
        if (kind.has_low) sums->sum.low = sum.low;
        sums->count = count;
        if (!to) continue;
        vec result = rounded_parts(sum.high, sum.low, reciprocal_of(count), kind);
        write_adjacent(to + place, unless_too_few(result, count, least), type.type);
    }
    *seen = sizes;
}

/* Returns false at the first row that does not fit the grid for values up to `largest`. */
EFP_INLINE bool slide_rows_as(const efp_strips *request, sum_kind kind, double largest,
                              sliding_sum *sums, row_sizes *seen) {
    const size_t window = request->window, first = request->absent[0];
    const size_t end = request->steps - request->absent[1];
    const vec grid = grid_for(splat(largest * (double)(window + 1)));
    const double finest = GREATEST(finest_for(grid, kind.has_low, kind.single)[0], TINY_SIZE);
    const efp_strided values = request->values, results = request->results;
    const double least = least_count_of(request->formula);
    double present = 0;
    memset(sums, 0, (request->lanes + WIDTH - 1) / WIDTH * sizeof(sliding_sum));
    for (size_t step = 0; step < request->steps; step++) {
        bool enters = step >= first && step < end;
        bool leaves = step >= first + window && step < end + window;
        const char *next = enters ? values.data + (ptrdiff_t)(step - first) * values.step : NULL;
        const char *last =
            leaves ? values.data + (ptrdiff_t)(step - first - window) * values.step : NULL;
        char *to =
            step + 1 < window ? NULL : results.data + (ptrdiff_t)(step + 1 - window) * results.step;
        present += (double)enters - (double)leaves;
        double needed = request->skips_nan ? least : GREATEST(least, present);
        /* The first call is compiled without its tests. NOLINTNEXTLINE(bugprone-branch-clone) */
        if (next && last && to) {
            slide_row(request, kind, sums, next, last, to, grid, needed, seen);
        } else {
            slide_row(request, kind, sums, next, last, to, grid, needed, seen);
        }
        if (any(~((vec)seen->largest <= largest) | ~((vec)seen->least >= finest))) return false;
    }
    return true;
}

static bool can_slide_rows(const efp_strips *request) {
    const efp_strided *values = &request->values, *results = &request->results;
    efp_form form = request->formula->form;
    return request->lanes <= RUNNING_BLOCK && (form == TOTAL || form == MEAN) &&
           !request->mask.data && !request->empty.data && !values->swapped &&
           values->type == results->type && values->lane == size_of(values->type) &&
           results->lane == values->lane;
}

/* Each failure widens the guess. */
static bool slide_rows(const efp_strips *request) {
    enum { ATTEMPTS = 3 };
    if (!can_slide_rows(request)) return false;
    sliding_sum sums[RUNNING_BLOCK / WIDTH];
    bool single = request->values.type == EFP_FLOAT32;
    row_sizes seen = {.least = (uvec)splat(INFINITY)};
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        double largest = largest_lane((vec)seen.largest) * ROW_HEADROOM;
        if (any(~((vec)seen.largest < HUGE_SIZE))) return false;
        vec grid = grid_for(splat(largest * (double)(request->window + 1)));
        if (any((vec)seen.least < finest_for(grid, true, single))) return false;
#define SLIDE(has_low, single)                                                             \
    (request->formula->form == MEAN                                                        \
         ? slide_rows_as(request, (sum_kind){has_low, single, true}, largest, sums, &seen) \
         : slide_rows_as(request, (sum_kind){has_low, single, false}, largest, sums, &seen))
        bool needs_low = any((vec)seen.least < finest_for(grid, false, single));
        if (!single ? SLIDE(true, false) : needs_low ? SLIDE(true, true) : SLIDE(false, true))
            return true;
#undef SLIDE
    }
    return false;
}

#endif
