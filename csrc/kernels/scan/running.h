/* Running sums of blocks in two doubles: laying their grids, and taking steps. */
#ifndef EFP_KERNELS_SCAN_RUNNING_H
#define EFP_KERNELS_SCAN_RUNNING_H

#include "running_panels.h"
#include "running_results.h"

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

static const efp_running_loops running_loops = {.measure = measure,
                                                .center = center,
                                                .lay_grids = lay_grids,
                                                .add_digits = add_digits,
                                                .prepare = prepare,
                                                .add = add_on_grids,
                                                .tally = tally_steps,
                                                .find_repeats = find_repeats,
                                                .round_spreads = round_spreads,
                                                .round_exact = round_exact};

#endif
