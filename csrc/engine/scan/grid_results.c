/* Rounding a tile's sums on grids, and noting the outputs that they do not prove. */
#include "grid_tile.h"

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

void efp_grid_leave_all(const tile_scan *scan, efp_steps steps) {
    for (size_t line = 0; line < scan->tile->lines; line++) leave(scan, line, steps);
}

efp_status efp_grid_round_steps(tile_scan *scan, const efp_stretch *stretch, size_t step,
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
        size_t count = rounds_own
                           ? round_own(scan, sums, first, outputs)
                           : rounder->kernel->ball->finish(formula, rounder->summaries, outputs,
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
