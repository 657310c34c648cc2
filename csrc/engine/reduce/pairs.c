/* Statistics of two variables, a tile of outputs at a time. One pass estimates all of their sums,
 * and the outputs that those do not prove are reduced term by term. */
#include <math.h>
#include <stdlib.h>

#include "../../kernels/pairs/interface.h"
#include "../iterate/team.h"
#include "../iterate/walk.h"

enum {
    PAIR_TILE = 512,        /* outputs */
    CONVERTED_BLOCK = 4096, /* elements, of operands that are not read in place */
    FOLDED_STEPS = 32,      /* that repay dealing one output out to the lanes */
    LANES_AHEAD = 48,
    PAIR_COST = 4,   /* of an element, beside one of a plain sum */
    RUN_START = 1024 /* the cost of reducing a run of outputs, in its elements */
};

static const int pair_operands[PAIR_VARIABLES] = {VALUES, COVARIATE, WEIGHTS};

typedef struct {
    efp_pair_sums sums;
    efp_summary summaries[QUANTITIES];
    uint32_t unproved[PAIR_TILE], still_unproved[PAIR_TILE];
    double *buffers, *converted[PAIR_VARIABLES], *upper_halves;
    uint8_t *keep;
    efp_input run;
} pair_worker;

typedef struct {
    const efp_input *input;
    unsigned quantities;
    efp_formula formula;
    efp_target target;
    efp_offsets origin;
    bool folds, starts_plain;
    size_t capacity; /* of a converted block */
    efp_team team;
    efp_walk tiles, steps; /* the kept axes, and the reduced ones */
} pair_job;

static bool is_native(const efp_operand *operand) {
    return !operand->data || (is_float_or_double(operand->type) && !operand->swapped);
}

static bool reads_in_place(const efp_input *input) {
    bool in_place = input->mask_count <= 1;
    for (int i = 0; i < PAIR_VARIABLES; i++)
        in_place &= is_native(&input->operands[pair_operands[i]]);
    return in_place;
}

/* Some steps of some outputs. */
typedef struct {
    const efp_block_view *steps, *outputs;
    bool by_row; /* an output's steps are nearer in memory than the outputs */
} pair_block;

static efp_pair_source source_in_place(pair_block block, const char *data, int operand) {
    return (efp_pair_source){.data = data + block.steps->at.of[operand],
                             .step = block.steps->stride->of[operand],
                             .lane = block.outputs->stride->of[operand]};
}

/* How the loader is to copy a source in the order of memory. That copy becomes the source. */
static efp_source plan_copy(pair_block block, efp_pair_source *source, const void *to, size_t size,
                            efp_extent *extent) {
    size_t steps = block.steps->extent.columns;
    size_t lanes = source->lane ? block.outputs->extent.columns : 1;
    bool by_row = block.by_row || lanes == 1;
    efp_source from = {.data = source->data,
                       .pitch = by_row ? source->lane : source->step,
                       .stride = by_row ? source->step : source->lane,
                       .ahead = LOOK_AHEAD / 8};
    *extent = by_row ? (efp_extent){lanes, steps} : (efp_extent){steps, lanes};
    ptrdiff_t row = (ptrdiff_t)(extent->columns * size);
    *source = (efp_pair_source){.data = to,
                                .step = by_row ? (ptrdiff_t)size : row,
                                .lane = lanes == 1 ? 0
                                        : by_row   ? row
                                                   : (ptrdiff_t)size};
    return from;
}

/* Large integers lose the upper half of the input's first, which changes only an intercept. */
static double shift_of(const pair_job *work, int operand) {
    const efp_operand *own = &work->input->operands[operand];
    _Alignas(CACHE_LINE) double halves[2][LANE_PADDING];
    efp_source first = {own->data + work->origin.of[operand], .type = own->type,
                        .swapped = own->swapped};
    bool may_shift =
        operand != WEIGHTS && work->formula.form != REGRESSION && is_integer(own->type);
    return may_shift && work->team.engine->kernel->load->load(first, (efp_extent){1, 1}, halves[0],
                                                              halves[1])
               ? halves[1][0]
               : 0;
}

/* Returns false if doubles do not hold the operand's integers. */
static bool convert_operand(const pair_job *work, pair_worker *self, pair_block block, int variable,
                            efp_pair_source *source) {
    const efp_operand *operand = &work->input->operands[pair_operands[variable]];
    double *restrict values = self->converted[variable];
    efp_extent extent;
    efp_source from = plan_copy(block, source, values, sizeof(double), &extent);
    from.type = operand->type;
    from.swapped = operand->swapped;
    size_t n = extent.rows * extent.columns;
    const double shift = shift_of(work, pair_operands[variable]);
    if (!work->team.engine->kernel->load->load(from, extent, values, self->upper_halves)) {
        if (shift == 0) return true;
        memset(self->upper_halves, 0, n * sizeof(double));
    }
    const double *restrict uppers = self->upper_halves;
    uint64_t differences = 0;
    for (size_t i = 0; i < n; i++) { /* the upper half is zero, or the larger */
        double upper = uppers[i] - shift, whole = upper + values[i];
        differences |= bits_of((whole - upper) - values[i]);
        values[i] = whole;
    }
    return differences << 1 == 0;
}

static efp_pair_source join_masks(const pair_job *work, pair_worker *self, pair_block block) {
    const efp_input *input = work->input;
    size_t steps = block.steps->extent.columns, lanes = block.outputs->extent.columns;
    for (int m = 0; m < input->mask_count; m++) {
        efp_pair_source own = source_in_place(block, input->masks[m].data, FIRST_MASK + m);
        efp_source from = {.data = own.data,
                           .pitch = block.by_row ? own.lane : own.step,
                           .stride = block.by_row ? own.step : own.lane};
        work->team.engine->kernel->load->load_mask(
            from, block.by_row ? (efp_extent){lanes, steps} : (efp_extent){steps, lanes},
            input->masks[m].drops, m > 0, self->keep);
    }
    return (efp_pair_source){.data = (const char *)self->keep,
                             .step = block.by_row ? 1 : (ptrdiff_t)lanes,
                             .lane = block.by_row ? (ptrdiff_t)steps : 1};
}

static bool find_sources(const pair_job *work, pair_worker *self, pair_block block,
                         efp_pair_steps *request) {
    const efp_input *input = work->input;
    for (int i = 0; i < PAIR_VARIABLES; i++) {
        const efp_operand *operand = &input->operands[pair_operands[i]];
        efp_pair_source *source = &request->of[i];
        if (!operand->data) continue;
        *source = source_in_place(block, operand->data, pair_operands[i]);
        source->single = operand->type == EFP_FLOAT32;
        source->ahead = work->folds
                            ? source->step * PAIR_STEPS * (block.by_row ? LANE_PADDING : 1)
                            : source->lane * (block.by_row ? 2 * LANE_PADDING : LANES_AHEAD);
        if (!is_native(operand) && !convert_operand(work, self, block, i, source)) return false;
    }
    if (input->mask_count == 1)
        request->mask = source_in_place(block, input->masks[0].data, FIRST_MASK);
    if (input->mask_count > 1) request->mask = join_masks(work, self, block);
    request->mask_drops = input->mask_count == 1 && input->masks[0].drops;
    request->steps = block.steps->extent.columns;
    request->lanes = block.outputs->extent.columns;
    return true;
}

static efp_block_view some_outputs(const efp_block_view *outputs, size_t first, size_t end) {
    efp_block_view part = *outputs;
    part.extent.columns = end - first;
    efp_advance(&part.at, outputs->stride, (ptrdiff_t)first);
    return part;
}

static bool has_series(const pair_job *work, const efp_block_view *outputs) {
    return !work->folds && outputs->stride->of[COVARIATE] == 0;
}

/* Stores the results that it proves, and lists the other lanes. */
static efp_status estimate_pairs(pair_job *work, pair_worker *self, const efp_block_view *outputs,
                                 bool is_plain, uint32_t *unproved, size_t *count) {
    const efp_kernel *kernel = work->team.engine->kernel;
    efp_pair_sums *sums = &self->sums;
    sums->lanes = *count = outputs->extent.columns;
    sums->is_started = false;
    sums->is_plain = is_plain;
    sums->has_gaps = sums->has_failed = false;
    efp_count_loop(is_plain ? LOOP_PLAIN_PAIRS : LOOP_PAIRS_IN_ONE_PASS);
    efp_pair_steps request = {.skips_nan = work->input->skip_nan,
                              .has_series = has_series(work, outputs),
                              .quantities = work->quantities,
                              .buffers = self->buffers};
    efp_block_view steps, columns;
    pair_block block = {&steps, outputs,
                        work->folds || efp_axis_spacing(&work->steps.axes[work->steps.inner]) <
                                           (size_t)labs(efp_leading_stride(outputs->stride))};
    efp_status status = EFP_OK;
    for (size_t number = 0; number < work->steps.views && !status && !sums->has_failed; number++) {
        efp_walk_locate(&work->steps, number, &outputs->at, &steps);
        size_t elements = sums->lanes * steps.extent.rows * steps.extent.columns;
        if (work->steps.size.rows > 1) { /* the short rows of one output: each is a step */
            columns = steps;
            steps = (efp_block_view){columns.at, {1, columns.extent.rows}, NULL, columns.pitch};
            block = (pair_block){&steps, &columns, columns.extent.columns == 1};
        }
        sums->has_failed = !find_sources(work, self, block, &request);
        if (!sums->has_failed) kernel->pairs->add(&request, sums);
        status = efp_team_progress(&work->team, self, PAIR_COST * elements);
    }
    for (size_t i = 0; sums->has_failed && i < sums->lanes; i++) unproved[i] = (uint32_t)i;
    if (status || sums->has_failed) return status;
    kernel->pairs->summarize(&request, sums, self->summaries);
    efp_lanes lanes = {(size_t)outputs->at.of[OUTPUT], sums->lanes, outputs->stride->of[OUTPUT],
                       NULL};
    *count = kernel->ball->finish(&work->formula, self->summaries, lanes, work->target, unproved);
    return EFP_OK;
}

static efp_status reduce_by_terms(pair_job *work, pair_worker *self,
                                  const efp_block_view *outputs) {
    efp_engine alone = *work->team.engine;
    alone.threads = 1;
    if (self != work->team.workers[0]) alone.poll = NULL;
    efp_input *run = &self->run;
    memcpy(run, work->input, offsetof(efp_input, axes));
    run->origin = outputs->at;
    run->axes[0] = (efp_axis){outputs->extent.columns, *outputs->stride};
    run->dimensions = 1;
    for (int axis = 0; axis < work->steps.dimensions; axis++)
        run->axes[run->dimensions++] = work->steps.axes[axis];
    run->reduced = ~UINT64_C(1);
    return reduce_term_by_term(&alone, run, work->quantities, NULL, &work->formula, work->target);
}

/* The end of the run that starts with entry `first`. It spans gaps of up to `gap` lanes. */
static size_t end_of_run(const uint32_t *lanes, size_t first, size_t count, size_t gap) {
    size_t end = first + 1;
    while (end < count && lanes[end] - lanes[end - 1] <= gap) end++;
    return end;
}

static efp_status reduce_compensated(pair_job *work, pair_worker *self,
                                     const efp_block_view *outputs) {
    uint32_t *lanes = self->still_unproved;
    size_t count = 0;
    efp_status status = estimate_pairs(work, self, outputs, false, lanes, &count);
    for (size_t first = 0, end = 0; first < count && !status; first = end) {
        end = end_of_run(lanes, first, count, RUN_START / (work->steps.elements + 16) + 1);
        efp_block_view run = some_outputs(outputs, lanes[first], lanes[end - 1] + 1);
        status = reduce_by_terms(work, self, &run);
    }
    return status;
}

static efp_status reduce_pair_tile(void *context, void *member, size_t number) {
    pair_job *work = context;
    pair_worker *self = member;
    efp_block_view outputs;
    efp_walk_locate(&work->tiles, number, &work->origin, &outputs);
    if (!work->starts_plain || !has_series(work, &outputs))
        return reduce_compensated(work, self, &outputs);
    uint32_t *lanes = self->unproved;
    size_t count = 0;
    efp_status status = estimate_pairs(work, self, &outputs, true, lanes, &count);
    for (size_t first = 0, end = 0; first < count && !status; first = end) {
        end = end_of_run(lanes, first, count, (size_t)2 * LANE_PADDING);
        efp_block_view run = some_outputs(&outputs, lanes[first], lanes[end - 1] + 1);
        status = reduce_compensated(work, self, &run);
    }
    return status;
}

/* Shares out a worker's extra memory, or if there is no worker, only counts its doubles. */
static size_t lay_out_pairs(const pair_job *work, pair_worker *self, double *memory) {
    size_t length = padded(work->tiles.size.columns) + LANE_PADDING; /* off the same cache sets */
    size_t buffers = (size_t)PAIR_BUFFERS * PAIR_STEPS * LANE_PADDING,
           block = padded(work->capacity);
    if (!self) return buffers + PAIR_ARRAYS * length + (PAIR_VARIABLES + 2) * block;
    self->buffers = memory;
    memory += buffers;
    for (int q = 0; q < QUANTITIES; q++, memory += 3 * length)
        self->sums.of[q] = (efp_balls){memory, memory + length, memory + 2 * length};
    for (int i = 0; i < PAIR_VARIABLES; i++, memory += 2 * length + block) {
        self->sums.pivots[i] = memory;
        self->sums.units[i] = memory + length;
        self->converted[i] = memory + 2 * length;
    }
    self->upper_halves = memory;
    self->keep = (uint8_t *)(memory + block);
    self->sums.folds = work->folds;
    return 0;
}

static void start_pair_worker(void *context, void *member, char *memory) {
    lay_out_pairs(context, member, (double *)memory);
}

/* A vector costs the same however few of its lanes are outputs. */
static void cut_pair_tiles(pair_job *work, const efp_engine *engine) {
    size_t steps = work->steps.elements;
    int lane_axis =
        efp_walk_long_axis(&work->tiles, GREATEST(LANE_PADDING, PAIR_TILE / (steps + 2)));
    int step_axis = efp_walk_long_axis(&work->steps, PAIR_STEPS);
    const efp_axis *lane = &work->tiles.axes[lane_axis], *step = &work->steps.axes[step_axis];
    bool by_row = efp_axis_spacing(step) < efp_axis_spacing(lane);
    work->folds = step->length >= efp_piece_size(engine, FOLDED_STEPS, 4) &&
                  lane->length < (by_row ? LANE_PADDING : 3);
    bool in_place = reads_in_place(work->input);
    size_t lanes = work->folds ? 1
                   : in_place
                       ? PAIR_TILE
                       : CONVERTED_BLOCK / LEAST(steps, PAIR_STEPS) / LANE_PADDING * LANE_PADDING;
    efp_walk_cut(&work->tiles, lane_axis,
                 (efp_extent){1, LEAST(lanes, efp_piece_size(engine, PAIR_TILE, 12))});
    lanes = work->tiles.size.columns;
    size_t depth = GREATEST(CONVERTED_BLOCK / lanes / PAIR_STEPS, 1) * PAIR_STEPS;
    const efp_axis *rows = work->steps.axes;
    if (work->folds && rows[0].length >= 4 && rows[0].length <= (size_t)4 * PAIR_STEPS &&
        rows[1].length >= efp_piece_size(engine, FOLDED_STEPS, 4)) {
        efp_walk_cut(&work->steps, 0,
                     (efp_extent){efp_piece_size(engine, PAIR_STEPS, 3), rows[0].length});
    } else {
        efp_walk_cut(&work->steps, step_axis, (efp_extent){1, efp_piece_size(engine, depth, 11)});
    }
    work->capacity = in_place ? 0 : lanes * work->steps.size.rows * work->steps.size.columns;
}

/* Leaves `is_done` false if the input is not for this method, or would keep threads idle. */
static efp_status reduce_pairs(const efp_engine *engine, const efp_input *input,
                               unsigned quantities, const efp_formula *formula, efp_target target,
                               bool *is_done) {
    if (!efp_form_has_covariate(formula->form) || !efp_loop_is_on(LOOP_PAIRS_IN_ONE_PASS) ||
        !engine->kernel->pairs->has_fused_products || input->block_edges ||
        is_integer(formula->type))
        return EFP_OK;
    pair_job *work = malloc(sizeof *work);
    if (!work) return EFP_NO_MEMORY;
    work->input = input;
    work->quantities = quantities;
    work->formula = *formula;
    work->formula.weight_is_count = !input->operands[WEIGHTS].data;
    work->target = target;
    work->origin = input->origin;
    work->starts_plain = efp_loop_is_on(LOOP_PLAIN_PAIRS) && formula->type == EFP_FLOAT32 &&
                         input->operands[VALUES].type == EFP_FLOAT32 && !input->mask_count &&
                         !input->operands[WEIGHTS].data;
    efp_walk_arrange(&work->steps, input, input->reduced, &work->origin);
    efp_walk_arrange(&work->tiles, input, ~input->reduced, &work->origin);
    efp_status status = EFP_OK;
    if (work->steps.elements > 0 && work->steps.dimensions < MAX_AXES) {
        cut_pair_tiles(work, engine);
        int threads = efp_threads_for(engine, PAIR_COST * (double)work->steps.elements *
                                                  (double)work->tiles.elements);
        *is_done = 2 * work->tiles.views > (size_t)threads;
        efp_worker_kind kind = {sizeof(pair_worker),
                                lay_out_pairs(work, NULL, NULL) * sizeof(double), start_pair_worker,
                                NULL};
        if (*is_done) {
            status = efp_team_create(&work->team, engine,
                                     (int)LEAST((size_t)threads, work->tiles.views), kind, work);
            if (!status)
                status = efp_team_run(&work->team, work->tiles.views, reduce_pair_tile, work);
            efp_team_destroy(&work->team);
        }
    }
    free(work);
    return status;
}
