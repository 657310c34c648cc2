/* Running sums in two doubles. A line's values are cut at the same two places, so their parts add
 * exactly in any order, and a value that leaves a window takes back just what it brought.
 *
 * With u the unit of `high`, every sum is below 2**51 u. A step changes `low` by at most 2 u, so
 * over RUNNING_BLOCK steps it can have a unit of 2**-42 u. Finer bits go into the bound. */
#ifndef EFP_RUNNING_H
#define EFP_RUNNING_H

#include "ball.h"
#include "digits.h"
#include "running_loops.h"

#define FINER 0x1p-42
_Static_assert(2 * RUNNING_BLOCK < 1 << (DBL_MANT_DIG - 42), "the lower sums must be exact");

typedef float narrow_vec __attribute__((vector_size(4 * WIDTH)));

EFP_INLINE ivec is_finite(vec value) { return magnitude(value) < INFINITY; }
EFP_INLINE vec ones_where(ivec where) { return zero_unless(where, splat(1)); }
EFP_INLINE vec line_values(const double *lines, size_t column, bool is_alone) {
    return is_alone ? splat(*lines) : load(lines + column);
}

/* Reading panels */

typedef enum { DOUBLES_ALONE, FLOATS_ALONE, ANY_STREAMS } panel_kind;

typedef struct {
    vec x, y;
    ivec kept, dropped;
} element_vector;

EFP_INLINE vec read_stream(efp_stream stream, bool single, size_t row, size_t column, size_t n,
                           bool prefetches) {
    const char *from = stream.data + (ptrdiff_t)row * stream.pitch + column * (single ? 4 : 8);
    if (prefetches) __builtin_prefetch((const void *)beyond(from, stream.ahead));
    return opaque(single ? load_floats(from, n) : load_first(from, n));
}

EFP_INLINE element_vector read_elements(const efp_elements *from, panel_kind kind, size_t row,
                                        size_t column, size_t n) {
    bool single = kind == ANY_STREAMS ? from->values.single : kind == FLOATS_ALONE;
    element_vector found = {.x = read_stream(from->values, single, row, column, n, true)};
    if (kind != ANY_STREAMS || from->skips_nan) found.dropped = ~is_number(found.x);
    if (kind == ANY_STREAMS && from->seconds.data)
        found.y = read_stream(from->seconds, from->seconds.single, row, column, n, true);
    if (kind == ANY_STREAMS && from->mask.data) {
        ivec set = set_bytes(from->mask.data + (ptrdiff_t)row * from->mask.pitch + column, n);
        found.dropped |= (from->mask_drops ? set : ~set) & lanes_below(n);
    }
    found.kept = n == WIDTH ? ~found.dropped : ~found.dropped & lanes_below(n);
    return found;
}

/* The first two kinds drop NaN, so they are prepared only if there is none, or it is skipped. */
EFP_INLINE panel_kind kind_of_panel(const efp_elements *from) {
    if (from->seconds.data || from->mask.data || from->expects_infinities) return ANY_STREAMS;
    return from->values.single ? FLOATS_ALONE : DOUBLES_ALONE;
}

typedef struct {
    vec least, greatest, second, largest;
    ivec dropped, poison, poisoned_weight;
} size_vector;

EFP_INLINE void measure_vector(const efp_elements *from, panel_kind kind, bool is_alone,
                               bool ranges, efp_sizes to, size_t row, size_t column, size_t n,
                               size_vector *seen) {
    element_vector found = read_elements(from, kind, row, column, n);
    bool has_seconds = kind == ANY_STREAMS && from->seconds.data;
    vec x = found.x;
    seen->dropped |= found.dropped;
    if (kind == ANY_STREAMS) {
        ivec counts = found.kept & is_finite(x);
        seen->poison |= found.kept ^ counts;
        x = (vec)((ivec)x | ~counts); /* NaN */
    } else if (n < WIDTH) {
        x = (vec)((ivec)x | ~lanes_below(n));
    }
    if (!is_alone) seen->greatest = load(to.greatest + column);
    seen->greatest = greater(seen->greatest, ranges ? x : magnitude(x));
    if (!is_alone) store(to.greatest + column, seen->greatest);
    if (ranges) seen->least = lesser(is_alone ? seen->least : load(to.least + column), x);
    if (ranges && !is_alone) store(to.least + column, seen->least);
    if (kind != ANY_STREAMS && !is_alone) seen->largest = greater(seen->largest, magnitude(x));
    if (!has_seconds) return;
    ivec counts = found.kept & is_finite(found.y);
    seen->poisoned_weight |= found.kept ^ counts;
    if (!is_alone) seen->second = load(to.second + column);
    seen->second = larger(seen->second, zero_unless(counts, found.y));
    if (!is_alone) store(to.second + column, seen->second);
}

EFP_INLINE unsigned measure_panel(efp_elements from, panel_kind kind, bool is_alone, bool ranges,
                                  efp_sizes to) {
    size_vector seen = {.greatest = load(to.greatest), .second = load(to.second)};
    if (ranges) seen.least = load(to.least);
    size_t whole = from.extent.columns / WIDTH * WIDTH;
    for (size_t row = 0; row < from.extent.rows; row++) {
        for (size_t column = 0; column < whole; column += WIDTH)
            measure_vector(&from, kind, is_alone, ranges, to, row, column, WIDTH, &seen);
        if (whole < from.extent.columns)
            measure_vector(&from, kind, is_alone, ranges, to, row, whole,
                           from.extent.columns - whole, &seen);
    }
    if (is_alone) {
        if (ranges) store(to.least, seen.least);
        store(to.greatest, seen.greatest);
        store(to.second, seen.second);
    }
    ivec infinite = seen.largest == INFINITY;
    if (is_alone) infinite = (seen.greatest == INFINITY) | (seen.least == -INFINITY);
    if (any(infinite)) return HAS_UNEXPECTED_INFINITY;
    unsigned nan_flag = kind == ANY_STREAMS || from.skips_nan ? HAS_DROPPED : HAS_POISON;
    return (any(seen.dropped) ? nan_flag : 0) | (any(seen.poison) ? HAS_POISON : 0) |
           (any(seen.poisoned_weight) ? HAS_POISON | HAS_POISONED_WEIGHT : 0) |
           (from.seconds.data ? HAS_SECONDS : 0);
}

static unsigned measure(const efp_elements *elements, bool is_alone, efp_sizes sizes) {
#define MEASURE(kind, ranges)                                       \
    (is_alone ? measure_panel(*elements, kind, true, ranges, sizes) \
              : measure_panel(*elements, kind, false, ranges, sizes))
    panel_kind kind = kind_of_panel(elements);
    if (kind == ANY_STREAMS) return MEASURE(ANY_STREAMS, sizes.least != NULL);
    if (kind == FLOATS_ALONE)
        return sizes.least ? MEASURE(FLOATS_ALONE, true) : MEASURE(FLOATS_ALONE, false);
    return sizes.least ? MEASURE(DOUBLES_ALONE, true) : MEASURE(DOUBLES_ALONE, false);
#undef MEASURE
}

EFP_INLINE void prepare_vector(element_vector found, bool is_weighted, bool may_be_poison,
                               vec shift, efp_prepared to, size_t i) {
    ivec has_x = may_be_poison ? found.kept & is_finite(found.x) : found.kept;
    ivec has_y = may_be_poison ? found.kept & is_finite(found.y) : found.kept;
    store(to.x + i, zero_unless(has_x, found.x - shift));
    if (to.y) store(to.y + i, zero_unless(has_y, found.y));
    if (to.tallies[KEPT_TALLY]) store(to.tallies[KEPT_TALLY] + i, ones_where(found.kept));
    if (!may_be_poison) return;
    ivec is_poison = found.kept & ~(has_x & has_y);
    vec poison = is_weighted ? found.x * found.y : found.x;
    store(to.tallies[PLUS_TALLY] + i, ones_where(is_poison & ~(poison < 0)));
    store(to.tallies[MINUS_TALLY] + i, ones_where(is_poison & ~(poison > 0)));
}

EFP_INLINE void prepare_panel(efp_elements from, panel_kind kind, size_t pitch,
                              const double *shifts, efp_prepared to) {
    size_t columns = from.extent.columns;
    size_t whole = columns / WIDTH * WIDTH;
    bool may_be_poison = kind == ANY_STREAMS && to.tallies[PLUS_TALLY];
    if (kind != ANY_STREAMS) to.y = NULL;
#define PREPARE(column, n)                                                                         \
    prepare_vector(read_elements(&from, kind, row, column, n), from.is_weighted, may_be_poison,    \
                   kind == ANY_STREAMS && shifts ? line_values(shifts, column, !pitch) : splat(0), \
                   to, row * (pitch ? pitch : columns) + (column))
    for (size_t row = 0; row < from.extent.rows; row++) {
        for (size_t column = 0; column < whole; column += WIDTH) PREPARE(column, WIDTH);
        if (whole < columns) PREPARE(whole, columns - whole);
    }
#undef PREPARE
    if (!pitch)
        prepare_vector((element_vector){0}, false, may_be_poison, splat(0), to,
                       from.extent.rows * columns);
}

static void prepare(const efp_elements *elements, size_t pitch, const double *shifts,
                    efp_prepared to) {
    panel_kind kind =
        shifts || to.y || to.tallies[PLUS_TALLY] ? ANY_STREAMS : kind_of_panel(elements);
    if (kind == DOUBLES_ALONE) {
        prepare_panel(*elements, DOUBLES_ALONE, pitch, NULL, to);
    } else if (kind == FLOATS_ALONE) {
        prepare_panel(*elements, FLOATS_ALONE, pitch, NULL, to);
    } else {
        prepare_panel(*elements, ANY_STREAMS, pitch, shifts, to);
    }
}

/* Grids */

/* The difference of two doubles within a factor of two of each other is exact (Sterbenz). */
static void center(efp_sizes sizes, size_t lines, double *shifts) {
    for (size_t i = 0; i < lines; i += WIDTH) {
        vec least = load(sizes.least + i);
        vec greatest = load(sizes.greatest + i);
        ivec has_values = least <= greatest;
        ivec is_narrow = has_values & ((greatest <= 2 * least) | (least >= 2 * greatest));
        vec shift = zero_unless(is_narrow, least + product_of(greatest - least, splat(0.5)));
        store(shifts + i, shift);
        store(sizes.greatest + i,
              zero_unless(has_values, larger(magnitude(least - shift), greatest - shift)));
    }
}

/* A value is high + low + rest. That is exact, and `rest` is zero, unless it `misfits`. */
typedef struct {
    vec high, low, rest;
    ivec misfits;
} grid_parts;

EFP_INLINE vec on_grid(vec value, vec grid) { return minus(value + grid, grid); }

EFP_INLINE vec unit_of_low(vec grid) {
    return (vec)((uvec)grid & INFINITY_BITS) * (FINER * 0x1p-52);
}

EFP_INLINE grid_parts cut_value(vec value, vec grid) {
    vec high = on_grid(value, grid);
    vec below = minus(value, high);
    vec low = on_grid(below, product_of(grid, splat(FINER)));
    return (grid_parts){high, low, minus(below, low), below != low};
}

/* What is below `high` is rounded twice, and so is off by little over half the unit of `low`. */
EFP_INLINE grid_parts cut_square(vec value, vec grid) {
    vec high = fused(value, value, grid) - grid;
    return (grid_parts){.high = high,
                        .low = on_grid(fused(value, value, -high), product_of(grid, splat(FINER)))};
}

EFP_INLINE grid_parts cut_addend(efp_addend addend, const double *x, const double *y, size_t i,
                                 vec grid) {
    if (addend == X_ALONE) return cut_value(load(x + i), grid);
    if (addend == ROUGH_SQUARE) return cut_square(load(x + i), grid);
    if (addend == X_PLUS_Y) {
        grid_parts a = cut_value(load(x + i), grid);
        grid_parts b = cut_value(load(y + i), grid);
        return (grid_parts){a.high + b.high, a.low + b.low, a.rest + b.rest, a.misfits | b.misfits};
    }
    ball product = two_product(load(x + i), load(y + i));
    grid_parts a = cut_value(product.high, grid);
    vec low = on_grid(product.low, product_of(grid, splat(FINER)));
    return (grid_parts){a.high, a.low + low, a.rest + minus(product.low, low),
                        a.misfits | (low != product.low) | (product.bound != 0)};
}

/* Far from both ends of the doubles, so that a quotient's residual is exact too. Sums that are too
 * large get NaN, which then fills their bounds. */
EFP_INLINE vec grid_for(vec size) {
    vec binade = (vec)((uvec)larger(splat(0x1p-700), size * (1 + 0x1p-40)) & INFINITY_BITS);
    return pick(size < 0x1p900, binade * 6, splat(NAN));
}

static bool lay_grids(efp_grid_sums sums, efp_addend addend, const double *x, const double *y,
                      double terms, efp_step_block block, bool resumes, bool has_bounds) {
    bool is_alone = !block.pitch;
    ivec bounded = {0};
    for (size_t i = 0; i < (is_alone ? 1 : block.columns); i += WIDTH) {
        vec size = line_values(x, i, is_alone);
        if (addend == X_PLUS_Y) size += line_values(y, i, is_alone);
        if (addend >= X_TIMES_Y) size *= line_values(y, i, is_alone);
        size *= terms;
        if (!resumes) {
            store(sums.grid + i, grid_for(size));
            store(sums.high + i, splat(0));
            store(sums.low + i, splat(0));
            continue;
        }
        vec parts[3] = {line_values(sums.high + block.last, i, is_alone),
                        line_values(sums.low + block.last, i, is_alone)};
        vec error = {0};
        if (has_bounds) { /* summing `rest` rounded at each step, and it stayed within the bound */
            parts[2] = line_values(sums.rest, i, is_alone);
            error = line_values(sums.error, i, is_alone) +
                    scale_bound(line_values(sums.bound + block.last, i, is_alone), splat(FINER));
        }
        vec grid = grid_for(size + magnitude(parts[0]) + magnitude(parts[1]) + magnitude(parts[2]));
        grid_parts sum = {0};
        vec bound = error;
        UNROLLED for (int k = 0; k < 3; k++) {
            grid_parts part = cut_value(parts[k], grid);
            sum = (grid_parts){.high = sum.high + part.high,
                               .low = sum.low + part.low,
                               .rest = sum.rest + part.rest};
            bound += magnitude(part.rest);
        }
        store(sums.grid + i, grid);
        store(sums.high + i, sum.high);
        store(sums.low + i, sum.low);
        store(sums.rest + i, sum.rest);
        store(sums.error + i, error);
        store(sums.bound + i, bound);
        bounded |= bound != 0;
    }
    return any(bounded);
}

static void add_digits(efp_grid_sums sums, const efp_rows *digits, size_t lines) {
    enum { SCALED = 25 }; /* digits from here down, or up, are out of any grid's reach */
    for (int k = digits->low; k < digits->high; k++) {
        vec weight = splat(k >= SCALED ? NAN : power_of_two(GREATEST(k, -SCALED) * DIGIT_BITS));
        for (size_t i = 0; i < lines; i += WIDTH) {
            vec digit = load_rest(efp_row(digits, k), i, lines);
            vec term = zero_unless(digit != 0, digit * weight);
            double *const parts[] = {sums.high, sums.low, sums.rest};
            for (int part = 0; part < 3 && k > -SCALED; part++) {
                ball sum = two_sum(load(parts[part] + i), term);
                store(parts[part] + i, sum.high);
                term = sum.low;
            }
            store(sums.error + i, load(sums.error + i) + magnitude(term));
        }
    }
}

/* Steps */

/* NOLINTBEGIN(bugprone-macro-parentheses): the names are declared */
#define EACH_PLACE(block, i, before, column)                                                      \
    for (size_t row = 0, above = (block).last; row < (block).rows; above = row++ * (block).pitch) \
        for (size_t column = 0, i = row * (block).pitch, before = above;                          \
             (column) < (block).columns; (column) += WIDTH, (i) += WIDTH, (before) += WIDTH)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A lone line's sums are those a vector before, plus the last WIDTH terms. */
typedef struct {
    vec sums, terms[3]; /* the last vector's sums of all, and of 1, 2 and 4 terms */
} lone_line;

#define PLUS_EARLIER(line, level, now)                                                    \
    do {                                                                                  \
        vec earlier =                                                                     \
            SHUFFLE((line)->terms[level], now, PLUS, WIDTH - LEAST(1 << (level), WIDTH)); \
        (line)->terms[level] = (now);                                                     \
        (now) += earlier;                                                                 \
    } while (0)

/* Several lines add to the row before. */
EFP_INLINE vec run_on(bool is_alone, double *sums, size_t i, size_t before, vec terms,
                      lone_line *line) {
    if (is_alone) PLUS_EARLIER(line, 0, terms);
    if (is_alone && WIDTH > 2) PLUS_EARLIER(line, 1, terms);
    if (is_alone && WIDTH > 4) PLUS_EARLIER(line, 2, terms);
    vec next = terms + (is_alone ? line->sums : load(sums + before));
    if (is_alone) line->sums = next;
    store(sums + i, next);
    return next;
}

EFP_INLINE lone_line resumed(const double *sums, efp_step_block block) {
    return (lone_line){.sums = splat(sums[block.last])};
}

enum { THE_SUMS = 1, THE_BOUNDS = 2 };

/* Each addend that misfits adds the unit of `low` to the bound, for as long as it is in the sum.
 * Returns whether any misfits, or with THE_BOUNDS whether any bound is not zero. */
EFP_INLINE bool add_steps(efp_grid_steps steps, efp_step_block block, efp_addend addend,
                          bool is_alone, bool leaves, int wanted) {
    efp_grid_sums sums = steps.sums;
    lone_line carried[3] = {resumed(sums.high, block), resumed(sums.low, block)};
    if (wanted & THE_BOUNDS) carried[2] = resumed(sums.bound, block);
    vec own_grid = splat(*sums.grid);
    vec rest = {0};
    ivec doubts = {0};
    EACH_PLACE(block, i, before, column) {
        vec grid = is_alone ? own_grid : load(sums.grid + column);
        grid_parts in = cut_addend(addend, steps.x[0], steps.y[0], i, grid);
        grid_parts out =
            leaves ? cut_addend(addend, steps.x[1], steps.y[1], i, grid) : (grid_parts){0};
        if (wanted & THE_SUMS) {
            run_on(is_alone, sums.high, i, before, leaves ? minus(in.high, out.high) : in.high,
                   &carried[0]);
            run_on(is_alone, sums.low, i, before, leaves ? minus(in.low, out.low) : in.low,
                   &carried[1]);
        }
        if (!(wanted & THE_BOUNDS)) {
            doubts |= in.misfits;
            continue;
        }
        vec unit = unit_of_low(grid);
        vec change = zero_unless(in.misfits, unit) - zero_unless(out.misfits, unit);
        doubts |= run_on(is_alone, sums.bound, i, before, change, &carried[2]) != 0;
        if (is_alone) rest += in.rest;
        if (!is_alone && !leaves && steps.is_prefix)
            store(sums.rest + column, load(sums.rest + column) + in.rest);
    }
    for (int lane = 0; lane < WIDTH && is_alone && !leaves && (wanted & THE_BOUNDS); lane++)
        *sums.rest += rest[lane];
    return any(doubts);
}

EFP_INLINE bool add_addends(const efp_grid_steps *steps, efp_step_block block, efp_addend addend,
                            int wanted) {
    if (block.pitch) {
        return steps->x[1] ? add_steps(*steps, block, addend, false, true, wanted)
                           : add_steps(*steps, block, addend, false, false, wanted);
    }
    return steps->x[1] ? add_steps(*steps, block, addend, true, true, wanted)
                       : add_steps(*steps, block, addend, true, false, wanted);
}

static bool add_on_grids(const efp_grid_steps *steps, efp_step_block block, bool has_bounds) {
    efp_addend addend = steps->addend;
    if (addend == ROUGH_SQUARE) return add_addends(steps, block, ROUGH_SQUARE, THE_SUMS);
    if (has_bounds) {
        return addend == X_TIMES_Y ? add_addends(steps, block, X_TIMES_Y, THE_SUMS | THE_BOUNDS)
                                   : add_addends(steps, block, addend, THE_SUMS | THE_BOUNDS);
    }
    bool misfits = addend == X_ALONE     ? add_addends(steps, block, X_ALONE, THE_SUMS)
                   : addend == X_TIMES_Y ? add_addends(steps, block, X_TIMES_Y, THE_SUMS)
                                         : add_addends(steps, block, X_PLUS_Y, THE_SUMS);
    if (!misfits) return false;
    size_t bytes = (block.pitch ? block.pitch : 1) * sizeof(double);
    memset(steps->sums.bound + block.last, 0, bytes);
    memset(steps->sums.rest, 0, bytes);
    memset(steps->sums.error, 0, bytes);
    return add_steps(*steps, block, addend, !block.pitch, steps->x[1] != NULL, THE_BOUNDS);
}

static void tally_steps(double *counts, const double *entering, const double *leaving,
                        efp_step_block block) {
    lone_line carried = resumed(counts, block);
    EACH_PLACE(block, i, before, column) {
        vec change = leaving ? minus(load(entering + i), load(leaving + i)) : load(entering + i);
        run_on(!block.pitch, counts, i, before, change, &carried);
    }
}

/* No bound can prove that a variance is zero, so windows of one value are found apart. */
static bool find_repeats(efp_repeats repeats, const double *x, const double *kept,
                         const double *counts, efp_step_block block, double step, double window,
                         double *varies) {
    ivec found = {0};
    if (block.pitch) {
        EACH_PLACE(block, i, before, column) {
            vec now = splat(step + (double)row);
            ivec is_kept = load(kept + i) != 0;
            vec value = load(repeats.value + column);
            vec leaves = load(repeats.value_leaves + column);
            vec other =
                pick(is_kept & (load(x + i) != value), leaves, load(repeats.other_leaves + column));
            leaves = pick(is_kept, now + window, leaves);
            store(repeats.value + column, pick(is_kept, load(x + i), value));
            store(repeats.value_leaves + column, leaves);
            store(repeats.other_leaves + column, other);
            store(varies + i, ones_where(now < other));
            found |= (now >= other) & (load(counts + i) > 1);
        }
        return any(found);
    }
    double value = *repeats.value;
    double leaves = *repeats.value_leaves;
    double other = *repeats.other_leaves;
    for (size_t i = 0; i < block.columns; i++) {
        double now = step + (double)i;
        if (element_of(kept, i) != 0) {
            if (element_of(x, i) != value) other = leaves;
            value = element_of(x, i);
            leaves = now + window;
        }
        varies[i] = now < other;
        found[0] |= now >= other && counts[i] > 1;
    }
    *repeats.value = value;
    *repeats.value_leaves = leaves;
    *repeats.other_leaves = other;
    return found[0] != 0;
}

/* Rounding */

/* The sum is s + e exactly, since `high` is a multiple of the last place of `low`.
 *
 * For a float, s is made odd if e is not zero. With a count n below 2**27, n times any midpoint of
 * floats is an even double, so s / n is on the same side of it as the exact mean, and stays off it.
 *
 * For a double, the mean is q + t / n, with q = s / n and t = (s - q n) + e, whose first part is
 * exact. If the mean is a midpoint, t and t / n are exact. If not, it is at least a unit of `low`,
 * or a quarter of a last place of q, over n from one. A sum has at most 95 bits, so either is far
 * more than the roundings of t and t / n, which are below 2**-103 of q. */
EFP_INLINE vec rounded_pair(vec high, vec low, vec count, bool is_mean, bool single) {
    vec sum = high + low;
    vec lost = minus(low, minus(sum, high));
    if (single && any(lost != 0)) sum = add_to_odd(high, low);
    if (!is_mean) return sum;
    vec first = sum / count;
    return single ? first : first + (fused(-first, count, sum) + lost) / count;
}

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
    vec result = rounded_pair(load(sums->high + i), load(sums->low + i), count, is_mean, single);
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

/* For a `high` that is a multiple of the last place of `low`. */
EFP_INLINE ball quick_two_sum(vec high, vec low) {
    vec sum = high + low;
    return (ball){.high = sum, .low = minus(low, minus(sum, high))};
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

/* The slow step. For a float it is the result, and for a double a reciprocal. */
EFP_INLINE vec divide_spread(vec spread, vec divisor, bool is_root, bool single) {
    if (single) return is_root ? square_root(spread / divisor) : spread / divisor;
    return 1 / (is_root ? square_root(spread * divisor) : divisor);
}

/* Returns the lanes that it proved. The divisor is a whole number below 2**49, and `high` is good
 * to a few places, so the residual is exact. A root takes one Newton step, good to 2**-101. */
EFP_INLINE ivec rounded_spread(ball spread, vec divisor, vec divided, bool is_root, bool single,
                               vec *result) {
    if (single) { /* a double is close enough, unless that is near a midpoint */
        narrow_vec above = __builtin_convertvector(divided * (1 + 0x1p-47), narrow_vec);
        narrow_vec below = __builtin_convertvector(divided * (1 - 0x1p-47), narrow_vec);
        *result = divided;
        return (spread.bound <= spread.high * 0x1p-50) &
               (__builtin_convertvector(above - below, vec) == 0);
    }
    vec high = product_of(spread.high, divided);
    vec variance = is_root ? product_of(high, high) : high;
    vec residual = fused(-variance, divisor, spread.high) + spread.low;
    if (is_root) residual = 0.5 * product_plus(fused(-high, high, variance), divisor, residual);
    vec margin = is_root ? spread.bound : 2 * spread.bound;
    *result = product_plus(residual + margin, divided, high);
    return minus(*result, product_plus(residual - margin, divided, high)) == 0;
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

/* Everything in one pass */

typedef struct {
    lone_line sums[4], counts;
    vec grid, square_grid, shift; /* of a lone line */
    unsigned misfits;             /* a vector would not stay in a register */
} plain_state;

typedef struct {
    bool is_alone, single, has_low, has_squares;
} plain_kind;

/* The sums go to place `i`, after those at `before`. What leaves is known to fit. */
EFP_INLINE void add_plain(const efp_plain_steps *steps, plain_kind kind, size_t column, size_t n,
                          size_t i, size_t before, plain_state *state) {
    size_t offset = column * (kind.single ? sizeof(float) : sizeof(double));
    bool is_alone = kind.is_alone;
    vec in = read_stream(steps->sides[0], kind.single, 0, column, n, false);
    vec out = read_stream(steps->sides[1], kind.single, 0, column, n, false);
    __builtin_prefetch((const void *)beyond(steps->sides[0].data + offset, steps->sides[0].ahead),
                       0, 2);
    if (!is_alone) {
        __builtin_prefetch(
            (const void *)beyond(steps->sides[0].data + offset, steps->sides[0].pitch));
        __builtin_prefetch((const void *)beyond(steps->to + offset, steps->pitch), 1);
    }
    ivec enters = n == WIDTH ? is_number(in) : is_number(in) & lanes_below(n);
    ivec leaves = n == WIDTH ? is_number(out) : is_number(out) & lanes_below(n);
    if (is_alone && !steps->count_changes) {
        store(steps->counts + i, state->counts.sums);
    } else {
        run_on(is_alone, steps->counts, i, before, ones_where(enters) - ones_where(leaves),
               &state->counts);
    }
    vec shift = !kind.has_squares ? splat(0)
                : is_alone        ? state->shift
                                  : load(steps->shifts + column);
    vec grid = is_alone ? state->grid : load(steps->sums.grid + column);
    in = zero_unless(enters, in - shift);
    out = zero_unless(leaves, out - shift);
    grid_parts parts = cut_value(in, grid);
    if (kind.has_low) {
        vec upper = on_grid(out, grid);
        run_on(is_alone, steps->sums.high, i, before, minus(parts.high, upper), &state->sums[0]);
        run_on(is_alone, steps->sums.low, i, before, parts.low + minus(upper, out),
               &state->sums[1]);
        state->misfits |= lane_bits(parts.misfits);
    } else {
        run_on(is_alone, steps->sums.high, i, before, minus(in, out), &state->sums[0]);
        if (kind.has_squares) store(steps->sums.low + i, splat(0));
        state->misfits |= lane_bits(parts.high != in);
    }
    if (!kind.has_squares) return;
    grid = is_alone ? state->square_grid : load(steps->squares.grid + column);
    parts = cut_square(in, grid);
    grid_parts left = cut_square(out, grid);
    run_on(is_alone, steps->squares.high, i, before, parts.high - left.high, &state->sums[2]);
    run_on(is_alone, steps->squares.low, i, before, parts.low - left.low, &state->sums[3]);
}

EFP_INLINE void round_plain(const efp_plain_steps *steps, plain_kind kind, size_t column,
                            size_t n) {
    vec count = load(steps->counts + column);
    vec result = load(steps->sums.high + column);
    if (kind.has_low)
        result = rounded_pair(result, load(steps->sums.low + column), count, steps->is_mean,
                              kind.single);
    if (!kind.has_low && steps->is_mean) result /= count;
    store_rounded(steps->to + column * (kind.single ? sizeof(float) : sizeof(double)),
                  pick(count < steps->least_count, splat(NAN), result), kind.single, n);
}

/* Sums that are rounded here need no row for each step, so they stay at the front. */
EFP_INLINE bool run_plain_as(efp_plain_steps steps, efp_step_block block, plain_kind kind) {
    plain_state state = {.sums = {resumed(steps.sums.high, block), resumed(steps.sums.low, block)},
                         .counts = resumed(steps.counts, block),
                         .grid = splat(*steps.sums.grid)};
    if (kind.has_squares) {
        state.sums[2] = resumed(steps.squares.high, block);
        state.sums[3] = resumed(steps.squares.low, block);
        state.square_grid = splat(*steps.squares.grid);
        state.shift = splat(*steps.shifts);
    }
    size_t whole = block.columns / WIDTH * WIDTH;
    size_t rest = block.columns - whole;
    for (size_t row = 0, before = block.last; row < block.rows; row++) {
        size_t first = kind.has_squares ? row * block.pitch : 0;
        for (int side = 0; side < 2 && row > 0; side++)
            steps.sides[side].data += steps.sides[side].pitch;
        if (row > 0) steps.to += steps.pitch;
        for (size_t column = 0; column < whole; column += WIDTH) {
            add_plain(&steps, kind, column, WIDTH, first + column, before + column, &state);
            if (!kind.has_squares && column >= LAG) round_plain(&steps, kind, column - LAG, WIDTH);
        }
        if (rest) add_plain(&steps, kind, whole, rest, first + whole, before + whole, &state);
        before = first;
        if (kind.has_squares) continue;
        for (size_t column = whole - LEAST(whole, LAG); column < whole; column += WIDTH)
            round_plain(&steps, kind, column, WIDTH);
        if (rest) round_plain(&steps, kind, whole, rest);
    }
    if (kind.is_alone && !kind.has_low) steps.sums.low[block.columns - 1] = 0;
    return !state.misfits;
}

EFP_INLINE bool run_plain_type(const efp_plain_steps *steps, efp_step_block block, bool single,
                               bool has_low) {
#define RUN(is_alone, has_squares) \
    run_plain_as(*steps, block, (plain_kind){is_alone, single, has_low, has_squares})
    if (steps->shifts) return block.pitch ? RUN(false, true) : RUN(true, true);
    return block.pitch ? RUN(false, false) : RUN(true, false);
#undef RUN
}

static bool run_plain(const efp_plain_steps *steps, efp_step_block block) {
    if (!steps->sides[0].single) return run_plain_type(steps, block, false, true);
    return steps->has_low ? run_plain_type(steps, block, true, true)
                          : run_plain_type(steps, block, true, false);
}

static const efp_running_loops running_loops = {.measure = measure,
                                                .center = center,
                                                .lay_grids = lay_grids,
                                                .add_digits = add_digits,
                                                .prepare = prepare,
                                                .add = add_on_grids,
                                                .tally = tally_steps,
                                                .find_repeats = find_repeats,
                                                .round_spreads = round_spreads,
                                                .run_plain = run_plain,
                                                .round_exact = round_exact};

#endif
