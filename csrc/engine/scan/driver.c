/* Running sums and windows: cuts the lines into tiles and spans, and picks a method for each. */
#include <stdlib.h>

#include "scan.h"

enum {
    SHARED_BYTES = 16384, /* that stay in the first cache from one tile to the next */
    NARROW_TILE = 64,     /* lines; threads do not share fewer */
    SMALL_TILE = 96,      /* elements, which do not repay a tile's start */
    /* Each span starts its windows afresh, so it is several windows long, and has at least these
       steps. */
    WINDOWS_IN_SPAN = 8,
    SPAN_ALONG = 16384,
    SPAN_ACROSS = 128,
};

/* A scan with each line on one thread. */
typedef struct {
    scan_plan plan;
    size_t span, spans;
    efp_offsets origin;
    efp_walk lines;
} scan_job;

static efp_status run_span(void *context, void *member, size_t number) {
    scan_job *work = context;
    scan_plan *plan = &work->plan;
    efp_block_view lines;
    /* The order follows memory. */
    bool is_across = plan->is_across || work->lines.size.columns > 1;
    efp_walk_locate(&work->lines, is_across ? number % work->lines.views : number / work->spans,
                    &work->origin, &lines);
    line_tile tile = {lines.at, lines.stride, lines.extent.columns};
    size_t first =
        plan->first + (is_across ? number / work->lines.views : number % work->spans) * work->span;
    step_range span = {first, LEAST(first + work->span, plan->end)};
    if (!plan->window && has_integer_sums(plan->input, plan->start, plan->formula, plan->target))
        return run_integers(plan, member, &tile);
    if (plan->taps.weights && plan->buffers.lanes) return run_filter(member, plan, &tile, span);
    return (plan->buffers.lanes ? run_lanes : run_exactly)(member, plan, &tile, span);
}

static bool follows_memory(const scan_job *work, int axis) {
    return efp_axis_spacing(&work->lines.axes[axis]) < efp_axis_spacing(&work->plan.line.axes[0]);
}

/* The most lines in a tile for lane buffers. Threads can share running sums only by whole lines. */
static size_t lines_for_buffers(const scan_job *work, size_t lines, size_t threads) {
    const scan_plan *plan = &work->plan;
    size_t share = threads > 1 ? work->lines.elements / threads + 1 : lines;
    if (prefers_segments(plan, plan->is_across ? lines : LEAST(lines, share),
                         plan->end - plan->first))
        return 1;
    size_t most = GREATEST(padded(share), NARROW_TILE);
    return plan->is_across ? most : LEAST(most, padded(SPAN_ALONG / (plan->end - plan->first) + 1));
}

static void cut_tiles(scan_job *work, const efp_engine *engine, size_t threads) {
    scan_plan *plan = &work->plan;
    size_t block = efp_piece_size(engine, RUNNING_BLOCK, 16);
    bool has_buffers = plan->end > plan->first && can_estimate(plan);
    int lane_axis = efp_walk_long_axis(&work->lines, efp_piece_size(engine, MANY_LINES, 4));
    if (has_buffers && follows_memory(work, 0) && !wastes_lanes(plan, work->lines.axes[0].length) &&
        work->lines.axes[0].length * plan->end >= SMALL_TILE)
        lane_axis = 0;
    plan->is_across = follows_memory(work, lane_axis);
    size_t lines = work->lines.axes[lane_axis].length;
    size_t most = digits_take_lanes(plan, lines) ? block : 1;
    if (has_buffers) most = lines_for_buffers(work, lines, threads);
    /* The next tiles read the same cache lines. */
    if (has_buffers && lane_axis > 0 && follows_memory(work, 0))
        most =
            LEAST(most, padded(SHARED_BYTES / efp_axis_spacing(&work->lines.axes[lane_axis]) + 1));
    efp_walk_cut(&work->lines, lane_axis, (efp_extent){1, LEAST(most, block)});
    lines = work->lines.size.columns;
    plan->buffers.lanes = plan->buffers.offsets[SCAN_ARRAYS] = 0;
    if (has_buffers) plan_buffers(plan, lines, work->lines.elements);
    size_t steps = GREATEST(LEAST(plan->end, block), 1);
    plan->capacity = LEAST(block, lines > 1 ? steps * padded(lines) : padded(steps));
}

static void cut_spans(scan_job *work, const efp_engine *engine) {
    const scan_plan *plan = &work->plan;
    size_t lines = work->lines.size.columns, outputs = plan->end - plan->first;
    size_t least = efp_piece_size(engine, GREATEST(SPAN_ACROSS, SPAN_ALONG / lines), 4);
    size_t span = GREATEST(least, efp_piece_size(engine, WINDOWS_IN_SPAN, 2) * plan->window);
    work->spans = plan->window ? GREATEST(outputs / span, 1) : 1;
    work->span = (outputs + work->spans - 1) / work->spans;
    if (lines == 1) work->span = padded(work->span);
    /* There may be very many lines of nothing. */
    work->spans = outputs ? (outputs + work->span - 1) / work->span : 0;
}

static unsigned planes_reached(const scan_plan *plan) {
    const efp_operand *operands = plan->input->operands;
    unsigned quantities = efp_quantities_for(plan->formula, plan->target.empty);
    if (operands[VALUES].is_complex || operands[WEIGHTS].is_complex)
        quantities |= 1U << SUM_IMAG | 1U << WEIGHT_IMAG;
    return planes_of_all(quantities) | (plan->start ? efp_totals_planes(plan->start) : 0);
}

static void start_worker(void *context, void *member, char *memory) {
    const scan_job *work = context;
    const scan_plan *plan = &work->plan;
    scan_worker *worker = member;
    efp_use_large_pages(memory, buffer_bytes(plan));
    if (buffer_bytes(plan))
        prepare_request(worker, plan, work->lines.size.columns, (double *)memory);
    worker->digit_memory = memory + buffer_bytes(plan);
}

/* Destroy `work` even if this fails. Running allocates nothing. */
static efp_status create_job(scan_job *work, const efp_engine *engine, const efp_input *input,
                             const efp_windows *windows, const efp_totals *start,
                             const efp_formula *formula, efp_target target) {
    scan_plan *plan = &work->plan;
    plan->team.engine = engine;
    plan->input = input;
    plan->start = start;
    plan->formula = formula;
    plan->target = target;
    work->origin = input->origin;
    efp_walk_arrange(&plan->line, input, input->reduced, NULL);
    /* A lone step still needs the strides to its end. */
    if (input->steps) plan->line.axes[0] = input->axes[__builtin_ctzll(input->reduced)];
    efp_walk_cut(&plan->line, 0, (efp_extent){1, 1});
    efp_walk_arrange(&work->lines, input, ~input->reduced, &work->origin);
    plan->window = windows ? windows->length : 0;
    plan->lengths = windows ? windows->lengths : NULL;
    plan->first = windows ? windows->first : 0;
    plan->end = windows ? windows->first + windows->count : plan->line.elements;
    double work_size = (double)plan->end * (double)work->lines.elements * EFP_DIGITS;
    const efp_status has_no_taps = plan_taps(plan, windows);
    int threads = efp_threads_for(engine, work_size * (double)cost_of_step(plan));
    cut_tiles(work, engine, (size_t)threads);
    cut_spans(work, engine);
    threads = (int)LEAST((size_t)threads, GREATEST(work->lines.views * work->spans, 1));
    plan->planes = planes_reached(plan);
    efp_worker_kind kind = {.size = sizeof(scan_worker),
                            .extra = buffer_bytes(plan) + digit_bytes(plan),
                            .start = start_worker};
    const efp_status status = efp_team_create(&plan->team, engine, threads, kind, work);
    return status ? status : has_no_taps;
}

static efp_status run_job(scan_job *work) {
    return efp_team_run(&work->plan.team, work->lines.views * work->spans, run_span, work);
}

static void destroy_job(scan_job *work) {
    efp_team_destroy(&work->plan.team);
    free(work->plan.taps.weights);
}
