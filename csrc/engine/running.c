/* Running sums and windows: cuts the lines into tiles and spans, and picks a method for each. */
#include <stdlib.h>

#include "scan.h"

enum {
    MANY_LINES = 16, /* enough to fill the vectors */
    SHORT_LINE = 64,
    /* Each span starts its windows afresh, so it is several windows long, and has at least these
       steps. */
    WINDOWS_IN_SPAN = 8,
    SPAN_ALONG = 8192,
    SPAN_ACROSS = 128
};

typedef struct {
    efp_digit_scan digits;
} worker;

typedef struct efp_lines {
    efp_scan_plan plan;
    size_t span, spans;
    efp_offsets origin;
    efp_walk lines;
} job;

static efp_status run_span(void *context, void *member, size_t number) {
    job *work = context;
    worker *self = member;
    efp_scan_plan *plan = &work->plan;
    efp_cell lines;
    /* The order follows memory. */
    bool is_across = work->lines.size.columns > 1;
    efp_walk_locate(&work->lines, is_across ? number % work->lines.cells : number / work->spans,
                    &work->origin, &lines);
    efp_tile tile = {lines.at, lines.stride, lines.extent.columns};
    size_t first =
        plan->first + (is_across ? number / work->lines.cells : number % work->spans) * work->span;
    efp_steps span = {first, LEAST(first + work->span, plan->end)};
    efp_status status = efp_digit_scan_start(&self->digits, plan, &tile);
    return status ? status : efp_digit_scan_run(&self->digits, plan, self, &tile, span);
}

static void cut_tiles(job *work, const efp_engine *engine) {
    efp_scan_plan *plan = &work->plan;
    size_t many_lines = efp_piece_size(engine, MANY_LINES, 4);
    size_t block = efp_piece_size(engine, RUNNING_BLOCK, 16);
    int lane_axis = efp_walk_long_axis(&work->lines, many_lines);
    const efp_axis *lane = &work->lines.axes[lane_axis];
    bool follows_memory = efp_axis_spacing(lane) < efp_axis_spacing(&plan->line.axes[0]);
    bool is_across =
        (lane->length >= many_lines && follows_memory) ||
        (plan->end < efp_piece_size(engine, SHORT_LINE, 4) && lane->length > plan->end);
    efp_walk_cut(&work->lines, lane_axis, (efp_extent){1, is_across ? block : 1});
    size_t steps = GREATEST(LEAST(plan->end, block), 1);
    plan->capacity =
        LEAST(block, is_across ? steps * padded(work->lines.size.columns) : padded(steps));
    size_t outputs = plan->end - plan->first;
    size_t least = efp_piece_size(engine, is_across ? SPAN_ACROSS : SPAN_ALONG, 4);
    size_t span = GREATEST(least, efp_piece_size(engine, WINDOWS_IN_SPAN, 2) * plan->window);
    work->spans = plan->window ? GREATEST(outputs / span, 1) : 1;
    work->span = (outputs + work->spans - 1) / work->spans;
    if (!is_across) work->span = padded(work->span);
    /* There may be very many lines of nothing. */
    work->spans = outputs ? (outputs + work->span - 1) / work->span : 0;
}

static unsigned planes_reached(const efp_terms *terms) {
    unsigned planes = 0;
    for (const efp_term *term = terms->list; term < terms->list + terms->count; term++)
        planes |= term->factors[0] == KEPT ? 1U << plane_of(term->quantity, FINITE)
                                           : planes_of(term->quantity);
    return planes;
}

static void start_worker(void *context, void *member, char *memory) {
    const job *work = context;
    worker *self = member;
    efp_digit_scan_create(&self->digits, &work->plan, memory);
}

efp_status efp_lines_create(const efp_engine *engine, const efp_input *input,
                            const efp_windows *windows, const efp_totals *start,
                            const efp_formula *formula, efp_lines **lines) {
    *lines = NULL;
    if (!efp_form_is_known(formula->form) || input->block_edges || (windows && start))
        return EFP_BAD_ARGUMENT;
    job *work = *lines = malloc(sizeof *work);
    if (!work) return EFP_NO_MEMORY;
    efp_scan_plan *plan = &work->plan;
    plan->input = input;
    plan->start = start;
    plan->formula = formula;
    work->origin = input->origin;
    efp_walk_arrange(&plan->line, input, input->reduced, NULL);
    efp_walk_cut(&plan->line, 0, (efp_extent){1, 1});
    efp_walk_arrange(&work->lines, input, ~input->reduced, &work->origin);
    plan->window = windows ? windows->length : 0;
    plan->first = windows ? windows->first : 0;
    plan->end = windows ? windows->first + windows->count : plan->line.elements;
    cut_tiles(work, engine);
    efp_terms_plan(&plan->terms, input, efp_quantities_for(formula, true)); /* for any target */
    plan->planes = planes_reached(&plan->terms) | (start ? efp_totals_planes(start) : 0);
    double work_size = (double)plan->end * (double)work->lines.elements * EFP_DIGITS;
    int threads = work->lines.cells * work->spans > 1 ? efp_threads_for(engine, work_size) : 1;
    efp_worker_kind kind = {
        .size = sizeof(worker), .extra = efp_digit_scan_bytes(plan), .start = start_worker};
    return efp_team_create(&plan->team, engine, threads, kind, work);
}

efp_status efp_lines_run(efp_lines *work, efp_target target) {
    efp_scan_plan *plan = &work->plan;
    plan->target = target;
    efp_terms_plan(&plan->terms, plan->input, efp_quantities_for(plan->formula, target.empty));
    return efp_team_run(&plan->team, work->lines.cells * work->spans, run_span, work);
}

void efp_lines_destroy(efp_lines *work) {
    if (work) efp_team_destroy(&work->plan.team);
    free(work);
}
