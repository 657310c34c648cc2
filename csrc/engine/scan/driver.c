/* Running sums and windows: cuts the lines into tiles and spans, and picks a method for each. */
#include "scan.h"

enum {
    MANY_LINES = 16, /* enough to fill the vectors */
    SHORT_LINE = 64,
    SHARED_BYTES = 16384, /* that stay in the first cache from one tile to the next */
    NARROW_TILE = 64,     /* lines; threads do not share fewer */
    SMALL_TILE = 96,      /* elements, which do not repay a tile's start */
    /* Each span starts its windows afresh, so it is several windows long, and has at least these
       steps. */
    WINDOWS_IN_SPAN = 8,
    SPAN_ALONG = 16384,
    SPAN_ACROSS = 128,
    RETRIED_PARTS = 16, /* of a span whose grid did not suit it */
};

typedef struct {
    efp_digit_scan digits;
    efp_grid_scan grids;
    efp_strip_scan *strips;
    char *unused; /* the memory of the digits and grids, until they are set up */
} worker;

static efp_status run_digits(efp_scan_plan *plan, worker *self, const efp_tile *tile,
                             efp_steps wanted) {
    efp_status status = efp_digit_scan_start(&self->digits, plan, tile);
    return status ? status : efp_digit_scan_run(&self->digits, plan, self, tile, wanted);
}

/* What the grids leave is tried again in fewer lines or fewer steps, so that a huge value slows
 * only its neighbours. Each happens once, so there are at most four levels.
 * NOLINTNEXTLINE(misc-no-recursion) */
static efp_status run_grids(efp_scan_plan *plan, worker *self, const efp_tile *tile,
                            efp_steps wanted, bool may_cut) {
    const efp_grid_scan *grids = &self->grids;
    efp_status status = efp_grid_scan_run(&self->grids, plan, self, tile, wanted);
    if (status || grids->lines_left == 0) return status;
    bool are_few = efp_has_few_left(grids, tile);
    efp_steps all = {wanted.end, 0};
    for (size_t line = 0; line < tile->lines && !status; line++) {
        efp_steps left = grids->left[line]; /* a lone line's run changes only the first of these */
        if (left.end == 0) continue;
        all = (efp_steps){LEAST(all.first, left.first), GREATEST(all.end, left.end)};
        efp_tile alone = efp_tile_part(tile, line, 1);
        if (are_few) status = run_grids(plan, self, &alone, left, may_cut);
    }
    if (are_few) return status;
    size_t part = GREATEST(plan->window, (wanted.end - wanted.first) / RETRIED_PARTS);
    if (tile->lines == 1) part = GREATEST(part, plan->capacity / 4);
    if (!plan->window || !may_cut || all.end - all.first <= 2 * part)
        return run_digits(plan, self, tile, all);
    for (size_t first = all.first; first < all.end && !status; first += part)
        status =
            run_grids(plan, self, tile, (efp_steps){first, LEAST(first + part, all.end)}, false);
    return status;
}

efp_digit_scan *efp_scan_digits(const efp_scan_plan *plan, void *member) {
    worker *self = member;
    if (self->unused) {
        efp_digit_scan_create(&self->digits, plan, self->unused);
        efp_grid_scan_create(&self->grids, plan, &self->digits,
                             self->unused + efp_digit_scan_bytes(plan));
    }
    self->unused = NULL;
    return &self->digits;
}

/* Whether grids and digits do well to give each of so many lines a lane. */
static bool suits_lanes(const efp_scan_plan *plan, size_t lines) {
    const efp_engine *engine = plan->team.engine;
    return (lines >= efp_piece_size(engine, MANY_LINES, 4) && plan->is_across) ||
           (plan->end < efp_piece_size(engine, SHORT_LINE, 4) && lines > plan->end);
}

efp_status efp_scan_generally(efp_scan_plan *plan, void *member, const efp_tile *tile,
                              efp_steps wanted) {
    efp_scan_digits(plan, member);
    size_t lines = plan->strip.lanes && !suits_lanes(plan, tile->lines) ? 1 : tile->lines;
    efp_status status = EFP_OK;
    for (size_t line = 0; line < tile->lines && !status; line += lines) {
        efp_tile part = efp_tile_part(tile, line, lines);
        status = efp_grid_scan_serves(plan) ? run_grids(plan, member, &part, wanted, true)
                                            : run_digits(plan, member, &part, wanted);
    }
    return status;
}

static efp_status run_span(void *context, void *member, size_t number) {
    efp_lines *work = context;
    worker *self = member;
    efp_scan_plan *plan = &work->plan;
    efp_block_view lines;
    /* The order follows memory. */
    bool is_across = plan->is_across || work->lines.size.columns > 1;
    efp_walk_locate(&work->lines, is_across ? number % work->lines.views : number / work->spans,
                    &work->origin, &lines);
    efp_tile tile = {lines.at, lines.stride, lines.extent.columns};
    size_t first =
        plan->first + (is_across ? number / work->lines.views : number % work->spans) * work->span;
    efp_steps span = {first, LEAST(first + work->span, plan->end)};
    if (!plan->window &&
        efp_integer_scan_serves(plan->input, plan->start, plan->formula, plan->target))
        return efp_integer_scan_run(plan, self, &tile);
    return plan->strip.lanes ? efp_strip_scan_run(self->strips, plan, self, &tile, span)
                             : efp_scan_generally(plan, self, &tile, span);
}

static bool follows_memory(const efp_lines *work, int axis) {
    return efp_axis_spacing(&work->lines.axes[axis]) < efp_axis_spacing(&work->plan.line.axes[0]);
}

/* The most lines in a tile of strips. Threads can share running sums only by whole lines. */
static size_t lines_for_strips(const efp_lines *work, size_t lines, size_t threads) {
    const efp_scan_plan *plan = &work->plan;
    size_t share = threads > 1 ? work->lines.elements / threads + 1 : lines;
    if (efp_strip_scan_prefers_segments(plan, plan->is_across ? lines : LEAST(lines, share)))
        return 1;
    size_t most = GREATEST(padded(share), NARROW_TILE);
    return plan->is_across ? most : LEAST(most, padded(SPAN_ALONG / (plan->end - plan->first) + 1));
}

static void cut_tiles(efp_lines *work, const efp_engine *engine, size_t threads) {
    efp_scan_plan *plan = &work->plan;
    size_t block = efp_piece_size(engine, RUNNING_BLOCK, 16);
    bool has_strips =
        plan->end > plan->first && efp_strip_scan_serves(plan) && efp_grid_scan_serves(plan);
    int lane_axis = efp_walk_long_axis(&work->lines, efp_piece_size(engine, MANY_LINES, 4));
    if (has_strips && follows_memory(work, 0) &&
        !efp_strip_scan_wastes_lanes(plan, work->lines.axes[0].length) &&
        work->lines.axes[0].length * plan->end >= SMALL_TILE)
        lane_axis = 0;
    plan->is_across = follows_memory(work, lane_axis);
    size_t lines = work->lines.axes[lane_axis].length;
    size_t most = suits_lanes(plan, lines) ? block : 1;
    if (has_strips) most = lines_for_strips(work, lines, threads);
    /* The next tiles read the same cache lines. */
    if (has_strips && lane_axis > 0 && follows_memory(work, 0))
        most =
            LEAST(most, padded(SHARED_BYTES / efp_axis_spacing(&work->lines.axes[lane_axis]) + 1));
    efp_walk_cut(&work->lines, lane_axis, (efp_extent){1, LEAST(most, block)});
    lines = work->lines.size.columns;
    plan->strip.lanes = 0;
    if (has_strips) efp_strip_scan_plan(plan, lines);
    size_t steps = GREATEST(LEAST(plan->end, block), 1);
    plan->capacity = LEAST(block, lines > 1 ? steps * padded(lines) : padded(steps));
}

static void cut_spans(efp_lines *work, const efp_engine *engine) {
    const efp_scan_plan *plan = &work->plan;
    size_t lines = work->lines.size.columns, outputs = plan->end - plan->first;
    size_t least = efp_piece_size(engine, GREATEST(SPAN_ACROSS, SPAN_ALONG / lines), 4);
    size_t span = GREATEST(least, efp_piece_size(engine, WINDOWS_IN_SPAN, 2) * plan->window);
    work->spans = plan->window ? GREATEST(outputs / span, 1) : 1;
    work->span = (outputs + work->spans - 1) / work->spans;
    if (lines == 1) work->span = padded(work->span);
    /* There may be very many lines of nothing. */
    work->spans = outputs ? (outputs + work->span - 1) / work->span : 0;
}

static unsigned planes_reached(const efp_scan_plan *plan) {
    const efp_operand *operands = plan->input->operands;
    unsigned quantities = efp_quantities_for(plan->formula, plan->target.empty);
    if (operands[VALUES].is_complex || operands[WEIGHTS].is_complex)
        quantities |= 1U << SUM_IMAG | 1U << WEIGHT_IMAG;
    return planes_of_all(quantities) | (plan->start ? efp_totals_planes(plan->start) : 0);
}

static void start_worker(void *context, void *member, char *memory) {
    const efp_lines *work = context;
    worker *self = member;
    self->strips = (efp_strip_scan *)memory;
    self->unused = memory + efp_strip_scan_bytes(&work->plan);
}

efp_status efp_lines_create(efp_lines *work, const efp_engine *engine, const efp_input *input,
                            const efp_windows *windows, const efp_totals *start,
                            const efp_formula *formula, efp_target target) {
    efp_scan_plan *plan = &work->plan;
    plan->team.engine = engine;
    plan->input = input;
    plan->start = start;
    plan->formula = formula;
    plan->target = target;
    work->origin = input->origin;
    efp_walk_arrange(&plan->line, input, input->reduced, NULL);
    efp_walk_cut(&plan->line, 0, (efp_extent){1, 1});
    efp_walk_arrange(&work->lines, input, ~input->reduced, &work->origin);
    plan->window = windows ? windows->length : 0;
    plan->first = windows ? windows->first : 0;
    plan->end = windows ? windows->first + windows->count : plan->line.elements;
    double work_size = (double)plan->end * (double)work->lines.elements * EFP_DIGITS;
    int threads = efp_threads_for(engine, work_size);
    cut_tiles(work, engine, (size_t)threads);
    cut_spans(work, engine);
    if (work->lines.views * work->spans < 2) threads = 1;
    plan->planes = planes_reached(plan);
    efp_worker_kind kind = {.size = sizeof(worker),
                            .extra = efp_strip_scan_bytes(plan) + efp_digit_scan_bytes(plan) +
                                     efp_grid_scan_bytes(plan),
                            .start = start_worker};
    return efp_team_create(&plan->team, engine, threads, kind, work);
}

efp_status efp_lines_run(efp_lines *work) {
    return efp_team_run(&work->plan.team, work->lines.views * work->spans, run_span, work);
}

void efp_lines_destroy(efp_lines *work) { efp_team_destroy(&work->plan.team); }
