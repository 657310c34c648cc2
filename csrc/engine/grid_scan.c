/* Running sums in two doubles on a grid: see kernels/running.h. The grid is chosen for each line
 * from the elements of one span. An output that this cannot prove is left to the caller. */
#include <math.h>

#include "scan.h"

enum {
    PREFIX_ROWS = 64,     /* steps of several lines on one grid; they are read twice, so few */
    FEW_DOUBTS = 8,       /* in a span; each costs a window of digits */
    DIRECT_CELL = 1 << 15 /* elements that are read in place in one call */
};

static bool has_squares(const efp_scan_plan *plan) {
    return plan->formula->form == VARIANCE || plan->formula->form == STD;
}

static bool is_weighted(const efp_scan_plan *plan) { return plan->input->operands[WEIGHTS].data; }

bool efp_grid_scan_serves(const efp_scan_plan *plan) {
    const efp_operand *operands = plan->input->operands;
    efp_form form = plan->formula->form;
    bool has_windows_form = form == MEAN || (has_squares(plan) && !is_weighted(plan));
    return (form == TOTAL || (plan->window && has_windows_form)) && !operands[VALUES].is_complex &&
           !operands[WEIGHTS].is_complex &&
           !(plan->start && (efp_totals_planes(plan->start) & planes_of(SUM_IMAG)));
}

/* The odd line keeps arrays from falling on the same cache sets. */
static size_t array_length(const efp_scan_plan *plan) {
    return padded(plan->capacity) + 3 * (size_t)LANE_PADDING;
}

size_t efp_grid_scan_bytes(const efp_scan_plan *plan) {
    return sizeof(efp_grid_arrays) / sizeof(double *) * array_length(plan) * sizeof(double);
}

void efp_grid_scan_create(efp_grid_scan *self, const efp_scan_plan *plan, efp_digit_scan *digits,
                          char *memory) {
    double *arrays[sizeof self->arrays / sizeof(double *)];
    size_t length = array_length(plan);
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        arrays[i] = (double *)memory + i * length;
    memcpy(&self->arrays, (const void *)arrays, sizeof arrays);
    self->digits = digits;
    self->met_infinities = self->needs_repeats = false;
    self->loops = plan->team.engine->kernel->running;
    for (size_t i = 0; i < length; i++) {
        self->arrays.zeros[i] = 0;
        self->arrays.ones[i] = 1;
    }
}

/* One call's view of a tile. */
typedef struct {
    efp_grid_scan *self;
    efp_grid_arrays *arrays;
    const efp_running_loops *loops;
    efp_scan_plan *plan;
    const void *worker;
    const efp_tile *tile;
    size_t pitch, lanes; /* `lanes` are the places for one value of each line */
    size_t most;         /* steps in a block */
    size_t last;
    size_t steady;    /* so many counts are known to be those at `last` */
    size_t uncarried; /* steps since `low` was last carried into `high` */
    unsigned met;     /* HAS flags */
    bool counts;
    bool is_direct;  /* the values are all that there is to read, and need no panel */
    bool rounds_own; /* the kernel's running loops can round to the result */
    bool is_rough;   /* its squares are ROUGH_SQUARE */
    bool met_repeats;
    size_t doubts; /* outputs that the kernel did not prove */
    int sum_count; /* the second is that of the squares or the weights */
    bool has_bounds[2];
} tile_scan;

static void fill(double *array, size_t n, double value) {
    for (size_t i = 0; i < n; i++) array[i] = value;
}

/* Returns false if it has streams that this method does not take. */
static bool read_cell(const tile_scan *scan, int side, const efp_cell *cell, size_t steps_ahead,
                      efp_elements *elements) {
    efp_panel *panel = &scan->self->digits->panels[side];
    efp_offsets ahead = {0};
    efp_advance(&ahead, &scan->plan->line.axes[0].stride, (ptrdiff_t)steps_ahead);
    if (scan->is_direct) {
        const efp_operand *values = &scan->plan->input->operands[VALUES];
        *elements = (efp_elements){.values = {.data = values->data + cell->at.of[VALUES],
                                              .pitch = cell->pitch->of[VALUES],
                                              .ahead = ahead.of[VALUES],
                                              .single = values->type == EFP_FLOAT32},
                                   .extent = cell->extent,
                                   .skips_nan = scan->plan->input->skip_nan};
        return true;
    }
    efp_panel_fetch(panel, cell, &ahead);
    if (panel->filter != DROP_NAN && panel->filter != BY_MASK) efp_panel_select(panel);
    const efp_stream *streams = panel->streams;
    bool weighted = is_weighted(scan->plan);
    *elements = (efp_elements){.values = streams[VALUE_FIRST],
                               .seconds = streams[weighted ? WEIGHT_FIRST : VALUE_SECOND],
                               .extent = cell->extent,
                               .is_weighted = weighted,
                               .mask_drops = panel->mask_drops,
                               .skips_nan = panel->filter == DROP_NAN};
    if (panel->filter == BY_MASK) {
        elements->mask = panel->mask;
    } else if (panel->keep) {
        elements->mask = (efp_stream){.data = (const char *)panel->keep,
                                      .pitch = (ptrdiff_t)cell->extent.columns};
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
    size_t most = scan->is_direct ? DIRECT_CELL / scan->lanes : scan->most;
    for (size_t step = span.first, steps = 0; step < span.end; step += steps) {
        efp_cell cell;
        efp_elements elements;
        steps = efp_scan_cell(scan->plan, scan->tile, step, LEAST(span.end - step, most), &cell);
        if (!read_cell(scan, ENTERING, &cell, steps_ahead(scan, steps), &elements)) return false;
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

static efp_addend addend_of(const tile_scan *scan, int number) {
    if (number == 1 && !has_squares(scan->plan)) return X_ALONE;
    if (number == 1) return scan->is_rough ? ROUGH_SQUARE : X_TIMES_Y;
    if (is_weighted(scan->plan)) return X_TIMES_Y;
    return scan->met & HAS_SECONDS ? X_PLUS_Y : X_ALONE;
}

static bool has_tally(const tile_scan *scan, int kind) {
    return kind == KEPT_TALLY ? scan->counts : scan->met & HAS_POISON;
}

/* Lays the grids for these elements. Returns false if they are not for this method. */
static bool start_span(tile_scan *scan, efp_steps elements, bool resumes) {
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

/* Starts from the sums that the digits hold. */
static void resume_from_digits(tile_scan *scan) {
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
    read_cell(scan, side, &stretch->cells[side], scan->pitch ? stretch->steps : 0, &elements);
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

static void take_steps(tile_scan *scan, const efp_stretch *stretch, size_t step) {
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

static efp_quantity quantity_of(const tile_scan *scan, int number) {
    return number == 0 ? SUM_REAL : has_squares(scan->plan) ? SQUARES : WEIGHT_REAL;
}

static void round_exact(const tile_scan *scan, efp_balls sum, size_t first, size_t n, char *to) {
    const efp_formula *formula = scan->plan->formula;
    efp_exact_sums sums = {.high = sum.high + first,
                           .low = sum.low + first,
                           .least_count = GREATEST(formula->min_count, formula->form == MEAN),
                           .is_mean = formula->form == MEAN,
                           .single = formula->type == EFP_FLOAT32};
    for (int kind = 0; kind < TALLIES; kind++)
        sums.tallies[kind] = has_tally(scan, kind) ? scan->arrays->tallies[kind] + first : NULL;
    scan->loops->round_exact(&sums, n, to);
}

static size_t round_spreads(const tile_scan *scan, const efp_balls sums[2], size_t first, size_t n,
                            char *to) {
    const efp_grid_arrays *arrays = scan->arrays;
    efp_spreads spreads = {.formula = scan->plan->formula,
                           .sums = {sums[0], sums[1]},
                           .varies = scan->self->needs_repeats ? arrays->varies : NULL,
                           .grids = arrays->sums[1].grid,
                           .rough_terms = scan->is_rough ? (double)scan->plan->window : 0,
                           .is_alone = !scan->pitch};
    for (int kind = 0; kind < TALLIES; kind++)
        spreads.tallies[kind] = has_tally(scan, kind) ? arrays->tallies[kind] : NULL;
    return scan->loops->round_spreads(&spreads, first, n, to, scan->self->digits->rounder.unproved);
}

/* Returns how many lanes it lists as unproved. */
static size_t round_own(const tile_scan *scan, const efp_balls sums[2], size_t first,
                        efp_lanes outputs) {
    const efp_scan_plan *plan = scan->plan;
    size_t size = efp_result_size(plan->formula);
    char *target = plan->target.values + outputs.first * size;
    char *to = outputs.step == 1 ? target : (char *)scan->arrays->results;
    size_t unproved = 0;
    if (has_squares(plan)) {
        unproved = round_spreads(scan, sums, first, outputs.n, to);
    } else {
        round_exact(scan, sums[0], first, outputs.n, to);
    }
    for (ptrdiff_t i = 0; to != target && i < (ptrdiff_t)outputs.n; i++) {
        if (size == sizeof(float)) ((float *)target)[i * outputs.step] = ((float *)to)[i];
        if (size == sizeof(double)) ((double *)target)[i * outputs.step] = ((double *)to)[i];
    }
    if (!plan->target.empty) return unproved;
    bool *restrict empty = plan->target.empty + outputs.first;
    const double *counts = scan->arrays->tallies[KEPT_TALLY] + first;
    double least = efp_least_count(plan->formula);
    for (size_t i = 0; i < outputs.n; i++) empty[(ptrdiff_t)i * outputs.step] = counts[i] < least;
    return unproved;
}

static void summarize(const tile_scan *scan, const efp_balls sums[2], size_t first,
                      efp_summary *summaries) {
    for (int quantity = 0; quantity < QUANTITIES; quantity++)
        efp_summary_clear(&summaries[quantity]);
    for (int number = 0; number < scan->sum_count; number++) {
        efp_summary *summary = &summaries[quantity_of(scan, number)];
        efp_summary_add(summary, VALUE, sums[number].high + first, 1);
        efp_summary_add(summary, VALUE, sums[number].low + first, 1);
        if (scan->has_bounds[number])
            efp_summary_add(summary, BOUND, sums[number].bound + first, 1);
    }
    double *const *tallies = scan->arrays->tallies;
    if (scan->counts)
        efp_summary_add(&summaries[scan->plan->formula->count], VALUE, tallies[KEPT_TALLY] + first,
                        1);
    if (scan->met & HAS_POISON) {
        efp_summary_add(&summaries[SUM_REAL], PLUS_INFINITY_COUNT, tallies[PLUS_TALLY] + first, 1);
        efp_summary_add(&summaries[SUM_REAL], MINUS_INFINITY_COUNT, tallies[MINUS_TALLY] + first,
                        1);
    }
}

/* Returns false if the sums at this place are not exact. */
static bool read_exact(const tile_scan *scan, const efp_balls sums[2], size_t i, efp_exact *exact) {
    for (int number = 0; number < scan->sum_count; number++) {
        if (addend_of(scan, number) == ROUGH_SQUARE ||
            (sums[number].bound && sums[number].bound[i] != 0))
            return false;
    }
    efp_exact_clear(exact);
    for (int number = 0; number < scan->sum_count; number++) {
        efp_number_add_double(&exact->finite[quantity_of(scan, number)], sums[number].high[i]);
        efp_number_add_double(&exact->finite[quantity_of(scan, number)], sums[number].low[i]);
    }
    double *const *tallies = scan->arrays->tallies;
    if (scan->counts)
        efp_number_add_double(&exact->finite[scan->plan->formula->count], tallies[KEPT_TALLY][i]);
    if (scan->met & HAS_POISON) {
        exact->poison[SUM_REAL][POSITIVE_INFINITIES] = tallies[PLUS_TALLY][i];
        exact->poison[SUM_REAL][NEGATIVE_INFINITIES] = tallies[MINUS_TALLY][i];
    }
    return true;
}

static void leave(const tile_scan *scan, size_t line, efp_steps steps) {
    efp_grid_scan *self = scan->self;
    if (self->lines_left == 0) memset(self->left, 0, scan->tile->lines * sizeof *self->left);
    efp_steps *left = &self->left[line];
    if (left->end == 0) {
        self->lines_left++;
        left->first = steps.first;
    }
    left->end = steps.end;
}

static void leave_all(const tile_scan *scan, efp_steps steps) {
    for (size_t line = 0; line < scan->tile->lines; line++) leave(scan, line, steps);
}

/* Adds to `failures` how many outputs it left. A lone line has its first few redone at once. */
static efp_status round_steps(tile_scan *scan, const efp_stretch *stretch, size_t step,
                              size_t *failures) {
    const efp_scan_plan *plan = scan->plan;
    const efp_formula *formula = plan->formula;
    efp_balls sums[2];
    for (int number = 0; number < 2; number++) {
        efp_grid_sums own = scan->arrays->sums[number];
        sums[number] = (efp_balls){own.high, own.low, scan->has_bounds[number] ? own.bound : NULL};
    }
    efp_lanes outputs = stretch->outputs;
    ptrdiff_t pitch = plan->line.axes[0].stride.of[OUTPUT];
    size_t rows = scan->pitch ? stretch->steps : 1;
    bool rounds_own = scan->rounds_own && (has_squares(plan) || !scan->has_bounds[0]);
    efp_rounder *rounder = &scan->self->digits->rounder;
    efp_status status = EFP_OK;
    for (size_t row = 0; row < rows && !status; row++, outputs.first += (size_t)pitch) {
        size_t first = row * scan->pitch;
        if (!rounds_own) summarize(scan, sums, first, rounder->summaries);
        size_t count = rounds_own ? round_own(scan, sums, first, outputs)
                                  : rounder->kernel->finish(formula, rounder->summaries, outputs,
                                                            plan->target, rounder->unproved);
        scan->doubts += count;
        for (size_t i = 0; i < count && !status; i++) {
            size_t lane = rounder->unproved[i];
            if (read_exact(scan, sums, first + lane, &rounder->exact)) {
                status = efp_exact_round(&rounder->exact, formula, plan->target,
                                         efp_lane(outputs, lane));
                continue;
            }
            size_t own = step + (scan->pitch ? row : lane);
            leave(scan, scan->pitch ? lane : 0, (efp_steps){own, own + 1});
            ++*failures;
        }
    }
    if (status || !*failures || scan->pitch || !plan->window || scan->doubts > FEW_DOUBTS)
        return status;
    efp_grid_scan *self = scan->self;
    self->lines_left = *failures = 0;
    status = efp_digit_scan_start(self->digits, plan, scan->tile);
    return status ? status
                  : efp_digit_scan_run(self->digits, scan->plan, scan->worker, scan->tile,
                                       self->left[0]);
}

static bool has_many_left(const tile_scan *scan) {
    return scan->self->lines_left > 0 && !efp_has_few_left(scan->self, scan->tile);
}

static bool lacks_repeats(const tile_scan *scan) {
    return scan->rounds_own && has_squares(scan->plan) && !scan->self->needs_repeats;
}

/* Takes the steps from `step` to the end of `wanted`. Once most windows fail, it leaves all the
 * rest. */
static efp_status run_span(tile_scan *scan, size_t step, efp_steps wanted) {
    efp_status status = EFP_OK;
    while (step < wanted.end && !status) {
        efp_stretch stretch;
        size_t failures = 0;
        efp_scan_stretch(scan->plan, scan->tile, wanted, step, scan->most, &stretch);
        take_steps(scan, &stretch, step);
        if (stretch.stores) status = round_steps(scan, &stretch, step, &failures);
        size_t size = stretch.steps * scan->tile->lines;
        step += stretch.steps;
        if (has_many_left(scan) && lacks_repeats(scan)) break;
        if (scan->plan->window && 2 * failures > GREATEST(size, LANE_PADDING)) {
            leave_all(scan, (efp_steps){step - 1, wanted.end});
            break;
        }
        if (!status) status = efp_team_progress(&scan->plan->team, scan->worker, size);
    }
    return status;
}

/* Sets `is_done` unless the span needs more than it was given, and is to start again. */
static efp_status run_windows(tile_scan *scan, efp_steps wanted, bool *is_done) {
    efp_grid_scan *self = scan->self;
    efp_steps elements = {efp_window_start(scan->plan, wanted.first),
                          LEAST(wanted.end, scan->plan->line.elements)};
    *is_done = true;
    if (elements.first >= elements.end || !start_span(scan, elements, false)) {
        leave_all(scan, wanted);
        return EFP_OK;
    }
    efp_status status = run_span(scan, elements.first, wanted);
    *is_done = !has_many_left(scan) || !lacks_repeats(scan);
    self->needs_repeats = has_squares(scan->plan) && scan->rounds_own &&
                          (scan->met_repeats || scan->doubts > FEW_DOUBTS || !*is_done);
    return status;
}

/* Each span has grids of its own. A lone line hands what it cannot prove to the digits at once,
 * and goes on from their exact sum. They never take an element twice. */
static efp_status run_prefixes(tile_scan *scan, size_t end) {
    efp_grid_scan *self = scan->self;
    efp_scan_plan *plan = scan->plan;
    bool resumes = plan->start;
    bool has_digits = plan->start;
    efp_status status = has_digits ? efp_digit_scan_start(self->digits, plan, scan->tile) : EFP_OK;
    if (has_digits && !status) resume_from_digits(scan);
    size_t length = scan->pitch
                        ? GREATEST(efp_piece_size(plan->team.engine, PREFIX_ROWS, 3), scan->most)
                        : scan->most;
    for (size_t step = 0; step < end && !status; step += length, resumes = true) {
        efp_steps span = {step, LEAST(step + length, end)};
        if (start_span(scan, span, resumes)) {
            status = run_span(scan, step, span);
        } else {
            leave_all(scan, (efp_steps){step, scan->pitch ? end : span.end});
            if (scan->pitch) break;
        }
        if (scan->pitch || self->lines_left == 0 || status) continue;
        if (!has_digits) status = efp_digit_scan_start(self->digits, plan, scan->tile);
        has_digits = true;
        span.first = self->left[0].first;
        self->lines_left = 0;
        if (!status)
            status = efp_digit_scan_run(self->digits, plan, scan->worker, scan->tile, span);
        if (!status) resume_from_digits(scan);
    }
    return status;
}

static bool is_direct(const efp_input *input, const efp_offsets *stride) {
    const efp_operand *values = &input->operands[VALUES];
    return !input->mask_count && !input->operands[WEIGHTS].data &&
           is_float_or_double(values->type) && !values->swapped &&
           stride->of[VALUES] == efp_types[values->type].size;
}

efp_status efp_grid_scan_run(efp_grid_scan *self, efp_scan_plan *plan, const void *worker,
                             const efp_tile *tile, efp_steps wanted) {
    size_t pitch = tile->lines > 1 ? padded(tile->lines) : 0;
    const efp_offsets *stride = pitch ? tile->stride : &plan->line.axes[0].stride;
    const efp_formula *formula = plan->formula;
    efp_status status = EFP_OK;
    for (bool is_done = false; !is_done && !status;) {
        tile_scan scan = {
            .self = self,
            .arrays = &self->arrays,
            .loops = self->loops,
            .plan = plan,
            .worker = worker,
            .tile = tile,
            .pitch = pitch,
            .lanes = pitch ? pitch : 1,
            .most = pitch ? plan->capacity / pitch : plan->capacity,
            .counts = efp_quantities_for(formula, plan->target.empty) >> formula->count & 1,
            .is_direct = is_direct(plan->input, stride),
            .rounds_own = efp_scan_rounds_simply(plan),
            .sum_count = 1 + (has_squares(plan) || (formula->form == MEAN && is_weighted(plan)))};
        /* Squares of doubles hardly ever fit. Those of narrower types do, and their ties need that.
         */
        scan.is_rough = scan.rounds_own && has_squares(plan) &&
                        (!self->needs_repeats || plan->input->operands[VALUES].type == EFP_FLOAT64);
        self->lines_left = 0;
        fill(self->arrays.tallies[KEPT_TALLY], scan.lanes, 0);
        if (!plan->window) return run_prefixes(&scan, wanted.end);
        status = run_windows(&scan, wanted, &is_done);
    }
    return status;
}
