/* The windows of a filter in rows of digits. Each place of the window is one block of terms, with
 * its weight as a further factor, which the loader takes for a covariate. */
#include "scan.h"

static void weigh_terms(efp_terms *terms) {
    for (int number = 0; number < terms->count; number++) {
        efp_term *term = &terms->list[number];
        if (term->quantity == COUNT) continue;
        if (term->factors[0] == KEPT) term->count = 0;
        term->factors[term->count++] = COVARIATE_FIRST;
    }
}

/* One step of several lines, or so many steps of one line, whose windows are all cut alike. */
static efp_status filter_steps(scan_worker *worker, scan_plan *plan, const line_tile *tile,
                               size_t step, size_t steps) {
    digit_scan *self = &worker->digits;
    const size_t n = steps * tile->lines, end = LEAST(step + 1, plan->line.elements);
    efp_block_view view;
    efp_status status = EFP_OK;
    for (int plane = 0; plane < PLANES; plane++) efp_rows_clear(&self->rows[plane]);
    for (size_t element = window_start(plan, step); element < end && !status; element++) {
        view_steps(plan, tile, element, steps, &view);
        view.at.of[COVARIATE] = (ptrdiff_t)((element + plan->window - 1 - step) * sizeof(double));
        efp_loaded_fetch(&self->loaded[ENTERING], &view, &(efp_offsets){0});
        efp_loaded_select(&self->loaded[ENTERING]);
        add_block(plan, self, 1);
        for (int plane = 0; plane < PLANES && !status; plane++) {
            if (self->in_use[plane] && (end - element) % CARRY_INTERVAL == 0)
                status = efp_rows_carry(&self->rows[plane], n);
        }
        if (!status) status = efp_team_progress(&plan->team, worker, n * EFP_DIGITS);
    }
    if (status) return status;
    view_steps(plan, tile, step - plan->first, steps, &view);
    const efp_lanes outputs = {(size_t)view.at.of[OUTPUT], n, view.stride->of[OUTPUT], NULL};
    return efp_round_rows(&self->rounder, self->in_use, plan->formula, outputs, plan->target);
}

/* Inlined, its input would be on the stack of every scan. */
__attribute__((noinline)) static efp_status
filter_in_digits(scan_worker *worker, scan_plan *plan, const line_tile *tile, step_range wanted) {
    digit_scan *self = &worker->digits;
    const size_t lines = digits_take_lanes(plan, tile->lines) ? tile->lines : 1;
    const size_t length = plan->line.elements;
    const bool is_first = worker->digit_memory;
    efp_status status = start_digits(worker, plan, tile);
    if (is_first) weigh_terms(&self->terms);
    efp_input weighed;
    memcpy(&weighed, plan->input, offsetof(efp_input, axes));
    weighed.operands[COVARIATE] =
        (efp_operand){(const char *)plan->taps.weights, .type = EFP_FLOAT64};
    self->loaded[ENTERING].input = &weighed;
    efp_count_loop(LOOP_FILTER_IN_DIGITS);
    for (size_t line = 0; line < tile->lines && !status; line += lines) {
        const line_tile part = tile_part(tile, line, lines);
        for (size_t step = wanted.first, steps = 0; step < wanted.end && !status; step += steps) {
            const bool goes_alone = lines > 1 || step + 1 < plan->window || step >= length;
            steps = goes_alone ? 1 : LEAST(plan->capacity, LEAST(wanted.end, length) - step);
            status = filter_steps(worker, plan, &part, step, steps);
        }
    }
    self->loaded[ENTERING].input = plan->input;
    return status;
}

/* Stores the outputs of `wanted`. */
static efp_status run_exactly(scan_worker *worker, scan_plan *plan, const line_tile *tile,
                              step_range wanted) {
    return (plan->taps.weights ? filter_in_digits : run_digits)(worker, plan, tile, wanted);
}
