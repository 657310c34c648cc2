/* Running sums in two doubles on a grid: see kernels/running.h. The grid is chosen for each line
 * from the elements of one span. An output that this cannot prove is left to the caller. */
#include "grid_tile.h"

enum { PREFIX_ROWS = 64 }; /* steps of several lines on one grid; they are read twice, so few */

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
    self->loops = plan->team.engine->kernel->scan->running;
    for (size_t i = 0; i < length; i++) {
        self->arrays.zeros[i] = 0;
        self->arrays.ones[i] = 1;
    }
}

static bool has_many_left(const tile_scan *scan) {
    return scan->self->lines_left > 0 && !efp_has_few_left(scan->self, scan->tile);
}

static bool lacks_repeats(const tile_scan *scan) {
    return scan->rounds_own && has_squares(scan->plan) && !scan->self->needs_repeats;
}

/* Takes the steps from `step` to the end of `wanted`. Once most windows fail, it leaves all the
 * rest. */
static efp_status run_grid_span(tile_scan *scan, size_t step, efp_steps wanted) {
    efp_status status = EFP_OK;
    while (step < wanted.end && !status) {
        efp_stretch stretch;
        size_t failures = 0;
        efp_scan_stretch(scan->plan, scan->tile, wanted, step, scan->most, &stretch);
        efp_grid_take_steps(scan, &stretch, step);
        if (stretch.stores) status = efp_grid_round_steps(scan, &stretch, step, &failures);
        size_t size = stretch.steps * scan->tile->lines;
        step += stretch.steps;
        if (has_many_left(scan) && lacks_repeats(scan)) break;
        if (scan->plan->window && 2 * failures > GREATEST(size, LANE_PADDING)) {
            efp_grid_leave_all(scan, (efp_steps){step - 1, wanted.end});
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
    if (elements.first >= elements.end || !efp_grid_start_span(scan, elements, false)) {
        efp_grid_leave_all(scan, wanted);
        return EFP_OK;
    }
    efp_status status = run_grid_span(scan, elements.first, wanted);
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
    if (has_digits && !status) efp_grid_resume_from_digits(scan);
    size_t length = scan->pitch
                        ? GREATEST(efp_piece_size(plan->team.engine, PREFIX_ROWS, 3), scan->most)
                        : scan->most;
    for (size_t step = 0; step < end && !status; step += length, resumes = true) {
        efp_steps span = {step, LEAST(step + length, end)};
        if (efp_grid_start_span(scan, span, resumes)) {
            status = run_grid_span(scan, step, span);
        } else {
            efp_grid_leave_all(scan, (efp_steps){step, scan->pitch ? end : span.end});
            if (scan->pitch) break;
        }
        if (scan->pitch || self->lines_left == 0 || status) continue;
        if (!has_digits) status = efp_digit_scan_start(self->digits, plan, scan->tile);
        has_digits = true;
        span.first = self->left[0].first;
        self->lines_left = 0;
        if (!status)
            status = efp_digit_scan_run(self->digits, plan, scan->worker, scan->tile, span);
        if (!status) efp_grid_resume_from_digits(scan);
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
