/* A tile's sums on grids: measuring its elements, laying the grids, and adding its steps. */
#include <math.h>

#include "grid_tile.h"

enum { DIRECT_VIEW = 1 << 15 }; /* elements that are read in place in one call */

/* Returns false if it has streams that this method does not take. */
static bool read_view(const tile_scan *scan, int side, const efp_block_view *view,
                      size_t steps_ahead, efp_elements *elements) {
    efp_loaded_block *loaded = &scan->self->digits->loaded[side];
    efp_offsets ahead = {0};
    efp_advance(&ahead, &scan->plan->line.axes[0].stride, (ptrdiff_t)steps_ahead);
    if (scan->is_direct) {
        const efp_operand *values = &scan->plan->input->operands[VALUES];
        *elements = (efp_elements){.values = {.data = values->data + view->at.of[VALUES],
                                              .pitch = view->pitch->of[VALUES],
                                              .ahead = ahead.of[VALUES],
                                              .single = values->type == EFP_FLOAT32},
                                   .extent = view->extent,
                                   .skips_nan = scan->plan->input->skip_nan};
        return true;
    }
    efp_loaded_fetch(loaded, view, &ahead);
    if (loaded->filter != DROP_NAN && loaded->filter != BY_MASK) efp_loaded_select(loaded);
    const efp_stream *streams = loaded->streams;
    bool weighted = is_weighted(scan->plan);
    *elements = (efp_elements){.values = streams[VALUE_FIRST],
                               .seconds = streams[weighted ? WEIGHT_FIRST : VALUE_SECOND],
                               .extent = view->extent,
                               .is_weighted = weighted,
                               .mask_drops = loaded->mask_drops,
                               .skips_nan = loaded->filter == DROP_NAN};
    if (loaded->filter == BY_MASK) {
        elements->mask = loaded->mask;
    } else if (loaded->keep) {
        elements->mask = (efp_stream){.data = (const char *)loaded->keep,
                                      .pitch = (ptrdiff_t)view->extent.columns};
    }
    return !streams[WEIGHT_SECOND].data &&
           !(streams[VALUE_SECOND].data && (weighted || has_squares(scan->plan)));
}

static size_t steps_ahead(const tile_scan *scan, size_t steps) {
    return scan->pitch ? LEAST(steps, LOOK_AHEAD / sizeof(double) / scan->pitch) + 1
                       : LOOK_AHEAD / sizeof(double) / 2;
}

/* Returns false if the elements are not for this method.
 * NOLINTNEXTLINE(misc-no-recursion): at most once */
static bool measure(tile_scan *scan, efp_steps span, efp_sizes sizes) {
    size_t places = scan->pitch ? scan->pitch : LANE_PADDING;
    if (sizes.least) fill(sizes.least, places, INFINITY);
    fill(sizes.greatest, places, sizes.least ? -INFINITY : 0);
    fill(sizes.second, places, 0);
    unsigned met = 0;
    size_t most = scan->is_direct ? DIRECT_VIEW / scan->lanes : scan->most;
    for (size_t step = span.first, steps = 0; step < span.end; step += steps) {
        efp_block_view view;
        efp_elements elements;
        steps = efp_scan_view(scan->plan, scan->tile, step, LEAST(span.end - step, most), &view);
        if (!read_view(scan, ENTERING, &view, steps_ahead(scan, steps), &elements)) return false;
        elements.expects_infinities = scan->self->met_infinities;
        met |= scan->loops->measure(&elements, !scan->pitch, sizes);
        if (met & HAS_UNEXPECTED_INFINITY) {
            scan->self->met_infinities = true;
            return measure(scan, span, sizes);
        }
        if (scan->plan->window && efp_team_progress(&scan->plan->team, scan->worker,
                                                    steps * scan->tile->lines / EFP_DIGITS))
            return false; /* the next method stops too */
    }
    for (size_t i = 1; i < LANE_PADDING && !scan->pitch; i++) {
        if (sizes.least) *sizes.least = LEAST(*sizes.least, sizes.least[i]);
        *sizes.greatest = GREATEST(*sizes.greatest, sizes.greatest[i]);
        *sizes.second = GREATEST(*sizes.second, sizes.second[i]);
    }
    for (int kind = PLUS_TALLY; kind < TALLIES && (met & ~scan->met & HAS_POISON); kind++)
        fill(scan->arrays->tallies[kind] + scan->last, scan->lanes, 0);
    scan->self->met_infinities &= (met & HAS_POISON) != 0;
    scan->met = met | (scan->met & HAS_POISON); /* a prefix keeps its poison */
    return !(met & HAS_POISONED_WEIGHT) || scan->plan->formula->form == TOTAL;
}

bool efp_grid_start_span(tile_scan *scan, efp_steps elements, bool resumes) {
    efp_grid_arrays *arrays = scan->arrays;
    const efp_scan_plan *plan = scan->plan;
    efp_sizes sizes = arrays->sizes;
    if (!has_squares(plan)) sizes.least = NULL;
    if (!measure(scan, elements, sizes)) return false;
    if (sizes.least) {
        scan->loops->center(sizes, scan->tile->lines, arrays->shifts);
        fill(arrays->repeats.value, scan->lanes, 0);
        fill(arrays->repeats.value_leaves, scan->lanes, 0);
        fill(arrays->repeats.other_leaves, scan->lanes, 0);
    }
    size_t terms = elements.end - elements.first;
    if (plan->window) terms = LEAST(terms, plan->window);
    efp_step_block block = {1, scan->tile->lines, scan->pitch, scan->last};
    for (int number = 0; number < scan->sum_count; number++) {
        const double *x = number == 1 && is_weighted(plan) ? sizes.second : sizes.greatest;
        scan->has_bounds[number] = scan->loops->lay_grids(
            arrays->sums[number], addend_of(scan, number), x, sizes.least ? x : sizes.second,
            (double)terms, block, resumes, scan->has_bounds[number]);
    }
    for (int kind = 0; kind < TALLIES && scan->last; kind++) {
        if (has_tally(scan, kind))
            memcpy(arrays->tallies[kind], arrays->tallies[kind] + scan->last,
                   scan->lanes * sizeof(double));
    }
    scan->last = scan->uncarried = 0;
    return true;
}

void efp_grid_resume_from_digits(tile_scan *scan) {
    const efp_rows *planes = efp_digit_scan_sums(scan->self->digits, scan->tile);
    efp_grid_sums sums = scan->arrays->sums[0];
    double *const cleared[] = {sums.high,
                               sums.low,
                               sums.rest,
                               sums.error,
                               sums.bound,
                               scan->arrays->tallies[KEPT_TALLY],
                               scan->arrays->tallies[PLUS_TALLY],
                               scan->arrays->tallies[MINUS_TALLY]};
    for (size_t i = 0; i < sizeof cleared / sizeof *cleared; i++)
        fill(cleared[i], padded(scan->lanes), 0);
    scan->loops->add_digits(sums, &planes[plane_of(SUM_REAL, FINITE)], scan->tile->lines);
    scan->has_bounds[0] = true;
    scan->last = scan->steady = scan->met = 0;
    const int counted[][2] = {{plane_of(scan->plan->formula->count, FINITE), KEPT_TALLY},
                              {plane_of(SUM_REAL, NANS), PLUS_TALLY},
                              {plane_of(SUM_REAL, NANS), MINUS_TALLY},
                              {plane_of(SUM_REAL, POSITIVE_INFINITIES), PLUS_TALLY},
                              {plane_of(SUM_REAL, NEGATIVE_INFINITIES), MINUS_TALLY}};
    for (size_t i = 0; i < sizeof counted / sizeof *counted; i++) {
        const efp_rows *rows = &planes[counted[i][0]];
        double *counts = scan->arrays->tallies[counted[i][1]];
        if (i > 0 && !efp_rows_empty(rows)) scan->met = HAS_POISON;
        for (int k = rows->low; k < rows->high; k++) {
            double weight = power_of_two(k * DIGIT_BITS);
            for (size_t line = 0; line < scan->tile->lines; line++)
                counts[line] += weight * efp_row(rows, k)[line];
        }
    }
}

/* Arrays that are not needed are NULL, but the kept ones are always there. */
static efp_prepared prepare_side(const tile_scan *scan, const efp_stretch *stretch, int side) {
    efp_grid_arrays *arrays = scan->arrays;
    double *zeros = arrays->zeros;
    if (!stretch->has[side])
        return side == LEAVING ? (efp_prepared){0}
                               : (efp_prepared){zeros, zeros, {zeros, zeros, zeros}};
    efp_elements elements;
    read_view(scan, side, &stretch->views[side], scan->pitch ? stretch->steps : 0, &elements);
    efp_prepared to = arrays->prepared[side];
    if (!(scan->met & HAS_SECONDS)) to.y = NULL;
    if (!(scan->met & HAS_POISON)) to.tallies[PLUS_TALLY] = to.tallies[MINUS_TALLY] = NULL;
    if (!(scan->met & HAS_DROPPED) || !scan->counts) to.tallies[KEPT_TALLY] = NULL;
    bool is_ready = !(scan->met & (HAS_POISON | HAS_DROPPED)) && !has_squares(scan->plan) &&
                    elements.extent.columns % LANE_PADDING == 0;
    ptrdiff_t dense = (ptrdiff_t)(elements.extent.columns * sizeof(double));
    for (int i = 0; i <= (to.y != NULL); i++) {
        efp_stream stream = i ? elements.seconds : elements.values;
        is_ready &=
            stream.data && !stream.single && (elements.extent.rows == 1 || stream.pitch == dense);
    }
    if (is_ready) {
        to.x = (double *)elements.values.data;
        to.y = (double *)elements.seconds.data;
    } else {
        scan->loops->prepare(&elements, scan->pitch,
                             has_squares(scan->plan) ? arrays->shifts : NULL, to);
    }
    if (!to.tallies[KEPT_TALLY]) to.tallies[KEPT_TALLY] = arrays->ones;
    return to;
}

/* A long window's lower sum would outgrow its double, so it is carried into the upper. */
static void make_room(tile_scan *scan, size_t steps) {
    scan->uncarried += steps;
    if (scan->uncarried <= RUNNING_BLOCK) return;
    for (int number = 0; number < scan->sum_count; number++) {
        efp_grid_sums sums = scan->arrays->sums[number];
        for (size_t line = 0; line < scan->tile->lines; line++) {
            double units = (sums.low[scan->last + line] + sums.grid[line]) - sums.grid[line];
            sums.high[scan->last + line] += units;
            sums.low[scan->last + line] -= units;
        }
    }
    scan->uncarried = steps;
}

static bool keeps_count(const tile_scan *scan, const efp_stretch *stretch) {
    return !(scan->met & HAS_DROPPED) && stretch->has[ENTERING] == stretch->has[LEAVING];
}

static efp_step_block block_of(const tile_scan *scan, const efp_stretch *stretch) {
    return (efp_step_block){scan->pitch ? stretch->steps : 1, stretch->outputs.n, scan->pitch,
                            scan->last};
}

void efp_grid_take_steps(tile_scan *scan, const efp_stretch *stretch, size_t step) {
    efp_grid_arrays *arrays = scan->arrays;
    const efp_scan_plan *plan = scan->plan;
    const efp_prepared sides[SIDES] = {prepare_side(scan, stretch, ENTERING),
                                       prepare_side(scan, stretch, LEAVING)};
    make_room(scan, stretch->steps);
    efp_step_block block = block_of(scan, stretch);
    for (int number = 0; number < scan->sum_count; number++) {
        efp_grid_steps steps = {.sums = arrays->sums[number],
                                .addend = addend_of(scan, number),
                                .is_prefix = !plan->window};
        for (int side = 0; side < SIDES; side++) {
            steps.x[side] = number == 1 && is_weighted(plan) ? sides[side].y : sides[side].x;
            steps.y[side] = has_squares(plan) ? sides[side].x : sides[side].y;
        }
        scan->has_bounds[number] = scan->loops->add(&steps, block, scan->has_bounds[number]);
    }
    size_t size = stretch->steps * scan->lanes;
    bool is_steady = keeps_count(scan, stretch);
    for (int kind = is_steady && size <= scan->steady; kind < TALLIES; kind++) {
        if (has_tally(scan, kind))
            scan->loops->tally(arrays->tallies[kind], sides[ENTERING].tallies[kind],
                               sides[LEAVING].tallies[kind], block);
    }
    scan->steady = is_steady ? GREATEST(size, scan->steady) : 0;
    scan->last = size - scan->lanes;
    if (scan->self->needs_repeats)
        scan->met_repeats |= scan->loops->find_repeats(
            arrays->repeats, sides[ENTERING].x, sides[ENTERING].tallies[KEPT_TALLY],
            arrays->tallies[KEPT_TALLY], block, (double)step, (double)plan->window, arrays->varies);
}
