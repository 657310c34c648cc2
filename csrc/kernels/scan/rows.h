/* Moving sums of many adjacent lines, a row at a time and straight from memory, which spares the
 * copies into lane buffers. All lines share one grid, which is guessed, and checked after each row.
 */
#ifndef EFP_KERNELS_SCAN_ROWS_H
#define EFP_KERNELS_SCAN_ROWS_H

#include "copies.h"
#include "inputs.h"

enum { ROW_VECTORS = RUNNING_BLOCK / WIDTH, ROW_HEADROOM = 16, ROW_ATTEMPTS = 4 };

typedef struct {
    vec high[ROW_VECTORS], low[ROW_VECTORS], counts[ROW_VECTORS];
    vec largest; /* of the magnitudes so far */
    uvec least;  /* as in `measures` */
} row_sums;

/* Any of them may be NULL. */
typedef struct {
    const char *enters, *leaves;
    char *results;
} row_places;

/* A NaN is neither added nor counted. `present` is the number of rows in the window. */
EFP_INLINE void slide_row(const efp_scan_request *request, row_sums *restrict sums, row_places rows,
                          double present, vec grid, sum_kind kind) {
    const efp_strided array = {.type = kind.type};
    const size_t lanes = request->lanes;
    const ptrdiff_t ahead = ROWS_AHEAD * request->values.step,
                    results_ahead = ROWS_AHEAD * request->results.step;
    const double fewest = fewest_values(request->formula),
                 needed = request->skips_nan ? 0 : present;
    vec largest = sums->largest;
    uvec least = sums->least;
    for (size_t i = 0; i * WIDTH < lanes; i++) {
        /* The last vector may overlap the one before. */
        const size_t place = LEAST(i * WIDTH, lanes - WIDTH) * (size_t)size_of(kind.type);
        if (rows.enters) __builtin_prefetch((const void *)beyond(rows.enters + place, ahead));
        if (rows.results)
            __builtin_prefetch((const void *)beyond(rows.results + place, results_ahead));
        vec next = rows.enters ? read_adjacent(rows.enters + place, array, WIDTH) : splat(NAN);
        vec last = rows.leaves ? read_adjacent(rows.leaves + place, array, WIDTH) : splat(NAN);
        const ivec has_next = is_number(next), has_last = is_number(last);
        vec count = sums->counts[i] +=
            zero_unless(has_next, splat(1)) - zero_unless(has_last, splat(1));
        next = zero_unless(has_next, next);
        largest = greater(largest, magnitude(next));
        least = lesser_unless_zero(least, magnitude(next));
        exact_sum more = cut_on_grid(next, grid, kind.length);
        exact_sum less = cut_on_grid(zero_unless(has_last, last), grid, kind.length);
        ball sum = {.high = sums->high[i] += more.high - less.high};
        if (kind.length > 1) sum.low = sums->low[i] += minus(more.low, less.low);
        if (rows.results)
            write_adjacent(rows.results + place,
                           exact_result_of_count(sum, count, fewest, needed, kind), kind.type);
    }
    sums->largest = largest;
    sums->least = least;
}

/* The length at which windows are exact, or zero, if `size` bounds the magnitudes of a window and
 * one more value. Floats end in 29 zeros. */
EFP_INLINE int row_length(const efp_scan_request *request, const row_sums *sums, vec size) {
    if (any(((vec)sums->least < LEAST_UNSCALED) | ~(size < LARGEST_SUM))) return 0;
    vec spare = splat(request->values.type == EFP_FLOAT32 ? 0x1p29 : 1);
    return exact_length(&(terms){0}, size, exact_limit(sums->least, spare), request->window + 1);
}

/* Makes the results from `done` on, while the values are at most `largest` and suit the length.
 * Returns how far it came. The row at which it stops has wrong results, and must be made again. */
EFP_INLINE size_t slide_rows_as(const efp_scan_request *request, row_sums *sums, size_t done,
                                double largest, sum_kind kind) {
    const size_t window = request->window, lanes = request->lanes;
    const size_t absent = request->absent[0], end = request->steps - request->absent[1];
    const size_t first = GREATEST(done, absent);
    const vec size = splat(largest * (double)(window + 1)), grid = grid_for(size);
    const efp_strided values = request->values, results = request->results;
    for (size_t i = 0; i * WIDTH < lanes; i++)
        sums->high[i] = sums->low[i] = sums->counts[i] = splat(0);
    double present = 0;
    for (size_t step = done; step < request->steps; step++) {
        const bool enters = step >= first && step < end;
        const bool leaves = step >= first + window && step < end + window;
        const char *next = enters ? values.data + (ptrdiff_t)(step - absent) * values.step : NULL;
        const char *last =
            leaves ? values.data + (ptrdiff_t)(step - absent - window) * values.step : NULL;
        char *to = step + 1 < done + window ? NULL : results.data + (ptrdiff_t)done * results.step;
        present += (double)enters - (double)leaves;
        const row_places rows = {next, last, to};
        /* The first call is compiled without its tests. NOLINTNEXTLINE(bugprone-branch-clone) */
        if (next && last && to) {
            slide_row(request, sums, rows, present, grid, kind);
        } else {
            slide_row(request, sums, rows, present, grid, kind);
        }
        const int needed = row_length(request, sums, size);
        if (any(sums->largest > largest) || needed == 0 || needed > kind.length) break;
        if (to) done++;
    }
    return done;
}

/* The first attempt learns the size of the values, and each that stops widens the guess. */
static size_t slide_rows(const efp_scan_request *request) {
    if (request->lanes < WIDTH || !can_round_by_count(request->formula, (double)request->window))
        return 0;
    row_sums sums;
    sums.largest = splat(0);
    sums.least = no_measures().least;
    size_t done = 0;
    for (int attempt = 0; attempt < ROW_ATTEMPTS && done < efp_scan_results(request); attempt++) {
        const double largest = largest_lane(sums.largest) * ROW_HEADROOM;
        const int length =
            row_length(request, &sums, splat(largest * (double)(request->window + 1)));
        if (length == 0) break;
#define SLIDE_AS(...) slide_rows_as(request, &sums, done, largest, (sum_kind){__VA_ARGS__})
#define SLIDE(type, length)                                                   \
    (request->formula->form == MEAN ? SLIDE_AS(type, length, .is_mean = true) \
                                    : SLIDE_AS(type, length, .is_mean = false))
        done = request->values.type == EFP_FLOAT64 ? SLIDE(EFP_FLOAT64, 2)
               : length == 1                       ? SLIDE(EFP_FLOAT32, 1)
                                                   : SLIDE(EFP_FLOAT32, 2);
#undef SLIDE
#undef SLIDE_AS
    }
    return done;
}

#endif
