/* Minima and maxima. The kernel takes three axes at once: the *lanes* run along the fastest axis,
 * whether that is kept or reduced, the *rows* along a kept one, and the *steps* along a reduced
 * one. */
#include <math.h>

#include "../kernels/extremes/interface.h"
#include "iterate/team.h"
#include "iterate/walk.h"

enum {
    FOUND_BYTES = 1 << 14,    /* of an output block, which stays in the first-level cache */
    GATHERED_BYTES = 1 << 14, /* as does a view that cannot be read in place */
    DIRECT_BYTES = 1 << 16,
    PASSED_BYTES = 1 << 13, /* of the steps that are passed down again for each vector of lanes */
    LEAST_STEPS = 12,       /* rows that are read side by side, however long */
    STREAM_AHEAD = 1024,
    LONG_AXIS = 16,
    ROW_COST = 8,         /* of a row that is folded, in doubles */
    GATHERING_COST = 2,   /* of an element, beside one that is read in place */
    BLOCKS_PER_THREAD = 8 /* with fewer, the threads may share each output block */
};

typedef struct {
    efp_extreme_block block;
    char *gathered;
    uint8_t *keep;
} worker;

typedef struct {
    const efp_input *input;
    const efp_kernel *kernel;
    efp_extreme_block kind;
    char *target;
    size_t size, found_bytes, gathered_bytes, keep_bytes;
    bool is_direct, is_mask_direct; /* whether they can be read in place */
    bool shares_output_blocks;
    efp_offsets origin;
    efp_team team;
    efp_walk output_blocks, whole;
} job;

typedef struct {
    job *work;
    const efp_block_view *output_block;
} pass;

/* One of a view's three axes. */
enum { LANES, ROWS, STEPS };
typedef struct {
    size_t length;
    const efp_offsets *stride;
} side;

static side columns_of(const efp_block_view *view) {
    return (side){view->extent.columns, view->stride};
}
static side rows_of(const efp_block_view *view) { return (side){view->extent.rows, view->pitch}; }

static bool is_nearer(side a, side b) {
    return b.length == 1 || (a.length > 1 && a.stride->of[VALUES] < b.stride->of[VALUES]);
}

/* Copies one operand of a view, or for FIRST_MASK all the masks as one, in the order of memory. */
static efp_extreme_operand gather(const job *work, worker *self, int which, const efp_offsets *at,
                                  const side sides[3], ptrdiff_t ahead) {
    const efp_input *input = work->input;
    bool steps_first = is_nearer(sides[STEPS], sides[ROWS]);
    side lanes = sides[LANES], fast = sides[steps_first ? STEPS : ROWS],
         slow = sides[steps_first ? ROWS : STEPS];
    bool continues = true;
    for (int operand = 0; operand < INDEX; operand++)
        continues &= slow.stride->of[operand] == fast.stride->of[operand] * (ptrdiff_t)fast.length;
    efp_extent extent = {fast.length * (continues ? slow.length : 1), lanes.length};
    char *copy = which == VALUES ? self->gathered : (char *)self->keep;
    size_t line = lanes.length * (which == VALUES ? work->size : 1);
    for (size_t i = 0; i < (continues ? 1 : slow.length); i++) {
        char *to = copy + i * extent.rows * line;
#define SOURCE(start, operand)                                                   \
    .data = (start) + at->of[operand] + (ptrdiff_t)i * slow.stride->of[operand], \
    .pitch = fast.stride->of[operand], .stride = lanes.stride->of[operand], .ahead = ahead
        const efp_operand *values = &input->operands[VALUES];
        if (which == VALUES)
            work->kernel->extremes->gather((efp_source){SOURCE(values->data, VALUES),
                                                        .type = values->type,
                                                        .swapped = values->swapped},
                                           extent, to);
        for (int m = 0; which == FIRST_MASK && m < input->mask_count; m++)
            work->kernel->load->load_mask(
                (efp_source){SOURCE(input->masks[m].data, FIRST_MASK + m)}, extent,
                input->masks[m].drops, m > 0, (uint8_t *)to);
#undef SOURCE
    }
    return (efp_extreme_operand){copy, (ptrdiff_t)(line * (steps_first ? fast.length : 1)),
                                 (ptrdiff_t)(line * (steps_first ? 1 : fast.length)), 0};
}

static efp_extreme_operand in_place(const char *data, int which, const efp_offsets *at,
                                    const side sides[3], ptrdiff_t ahead) {
    return (efp_extreme_operand){data + at->of[which], sides[ROWS].stride->of[which],
                                 sides[STEPS].stride->of[which], ahead};
}

/* Long rows of lanes are each a stream. Shorter ones are asked for a view ahead. */
static ptrdiff_t distance_ahead(const job *work, side lanes, side steps) {
    size_t line = lanes.length * work->size;
    if (work->kind.folds || line <= CACHE_LINE) return LOOK_AHEAD / 2;
    if (line >= (size_t)4 * STREAM_AHEAD) return STREAM_AHEAD;
    return GREATEST((ptrdiff_t)steps.length * steps.stride->of[VALUES], LOOK_AHEAD / 2);
}

static efp_status take_view(void *context, void *member, size_t number) {
    const pass *visit = context;
    job *work = visit->work;
    worker *self = member;
    efp_block_view view;
    efp_walk_locate(&work->whole, number, &visit->output_block->at, &view);
    bool folds = work->kind.folds;
    side lanes = columns_of(folds ? &view : visit->output_block);
    side rows = folds ? columns_of(visit->output_block) : rows_of(visit->output_block);
    side steps = folds ? rows_of(&view) : columns_of(&view);
    const side sides[] = {lanes, rows, steps};
    const efp_input *input = work->input;
    ptrdiff_t ahead = distance_ahead(work, lanes, steps);
    efp_extreme_steps taken = {.steps = steps.length};
    taken.values = work->is_direct
                       ? in_place(input->operands[VALUES].data, VALUES, &view.at, sides, ahead)
                       : gather(work, self, VALUES, &view.at, sides, ahead);
    ahead =
        work->kind.single ? ahead / (ptrdiff_t)sizeof(float) : ahead / (ptrdiff_t)sizeof(double);
    if (work->is_mask_direct && lanes.length * work->size >= CACHE_LINE) {
        taken.mask = in_place(input->masks[0].data, FIRST_MASK, &view.at, sides, ahead);
        taken.mask_drops = input->masks[0].drops;
    } else if (work->kind.is_masked) {
        taken.mask = gather(work, self, FIRST_MASK, &view.at, sides, ahead);
    }
    self->block.rows = rows.length;
    self->block.lanes = lanes.length;
    work->kernel->extremes->take(&self->block, &taken);
    return efp_team_progress(&work->team, self, lanes.length * rows.length * steps.length);
}

EFP_INLINE void scatter_results(const char *from, const efp_block_view *view, size_t size,
                                char *target) {
    size_t columns = view->extent.columns;
    ptrdiff_t stride = view->stride->of[OUTPUT] * (ptrdiff_t)size;
    for (size_t row = 0; row < view->extent.rows; row++) {
        char *to = target + (view->at.of[OUTPUT] + (ptrdiff_t)row * view->pitch->of[OUTPUT]) *
                                (ptrdiff_t)size;
        for (size_t i = 0; i < columns; i++, from += size)
            memcpy(to + (ptrdiff_t)i * stride, from, size);
    }
}

static void store_results(const job *work, efp_extreme_block *block, const efp_block_view *view) {
    efp_extent extent = view->extent;
    bool is_dense = view->stride->of[OUTPUT] == 1 &&
                    (extent.rows == 1 || view->pitch->of[OUTPUT] == (ptrdiff_t)extent.columns);
    block->rows = work->kind.folds ? extent.columns : extent.rows;
    block->lanes = extent.columns;
    work->kernel->extremes->finish(
        block, is_dense ? work->target + (size_t)view->at.of[OUTPUT] * work->size : block->found);
    if (is_dense) return;
    work->kind.single ? scatter_results(block->found, view, sizeof(float), work->target)
                      : scatter_results(block->found, view, sizeof(double), work->target);
}

static efp_status reduce_output_block(void *context, void *member, size_t number) {
    job *work = context;
    efp_extreme_block *block = &((worker *)member)->block;
    efp_block_view output_block;
    efp_walk_locate(&work->output_blocks, number, &work->origin, &output_block);
    pass visit = {work, &output_block};
    efp_status status = EFP_OK;
    block->is_started = false;
    if (work->shares_output_blocks) {
        status = efp_team_run(&work->team, work->whole.views, take_view, &visit);
        for (int t = 1; t < work->team.threads; t++) {
            efp_extreme_block *other = &((worker *)work->team.workers[t])->block;
            if (other->is_started) work->kernel->extremes->merge(block, other);
            other->is_started = false;
        }
    } else {
        for (size_t view = 0; view < work->whole.views && !status; view++)
            status = take_view(&visit, member, view);
    }
    if (!status) store_results(work, block, &output_block);
    return status;
}

/* How many of `length` things of `size` fit in `room`, but at least one. */
static size_t fitting(size_t length, size_t size, size_t room) {
    return length * size <= room ? length : GREATEST(room / size, 1);
}

static void plan_views(job *work, const efp_engine *engine) {
    efp_walk *kept = &work->output_blocks;
    efp_walk *whole = &work->whole;
    bool folds = work->kind.folds = efp_axis_spacing(whole->axes) <= efp_axis_spacing(kept->axes);
    int long_axis = efp_walk_long_axis(folds ? kept : whole, LONG_AXIS);
    const efp_axis *lane_axis = folds ? whole->axes : kept->axes;
    const efp_axis *row_axis = &kept->axes[folds ? long_axis : 1];
    const efp_axis *step_axis = &whole->axes[folds ? 1 : long_axis];
    work->is_direct = lane_axis->stride.of[VALUES] == (ptrdiff_t)work->size &&
                      !work->input->operands[VALUES].swapped;
    work->is_mask_direct = work->input->mask_count == 1 && lane_axis->stride.of[FIRST_MASK] == 1;
    size_t room = efp_piece_size(engine, work->is_direct ? DIRECT_BYTES : GATHERED_BYTES, 1024);
    size_t found = efp_piece_size(engine, FOUND_BYTES, 256);
    size_t lanes = fitting(lane_axis->length, work->size, folds ? room : LEAST(found, room / 4));
    size_t line = lanes * work->size;
    size_t row_bytes = folds ? CACHE_LINE : line + -line % CACHE_LINE;
    size_t rows = fitting(row_axis->length, row_bytes, found);
    size_t least_steps = folds || !work->is_direct ? 1 : LEAST(step_axis->length, LEAST_STEPS);
    size_t steps = 0;
    if (efp_axis_spacing(step_axis) < efp_axis_spacing(row_axis)) {
        bool passes_again = !folds && work->is_direct && line > CACHE_LINE;
        steps = fitting(step_axis->length, line, passes_again ? LEAST(room, PASSED_BYTES) : room);
        steps = GREATEST(steps, least_steps);
        rows = steps < step_axis->length ? 1 : fitting(rows, line * steps, room);
    } else {
        rows = fitting(rows, line * LEAST(step_axis->length, LEAST_STEPS), room);
        steps = GREATEST(fitting(step_axis->length, line * rows, room), least_steps);
    }
    efp_walk_cut(kept, folds ? long_axis : 0,
                 folds ? (efp_extent){1, rows} : (efp_extent){rows, lanes});
    efp_walk_cut(whole, folds ? 0 : long_axis,
                 folds ? (efp_extent){steps, lanes} : (efp_extent){1, steps});
    work->found_bytes = rows * row_bytes;
    work->gathered_bytes = work->is_direct ? 0 : rows * steps * line;
    work->keep_bytes = work->kind.is_masked ? rows * steps * lanes + MASK_PADDING : 0;
}

static void start_worker(void *context, void *member, char *memory) {
    const job *work = context;
    worker *self = member;
    self->block = work->kind;
    self->block.found = memory;
    self->gathered = memory + work->found_bytes;
    self->keep = (uint8_t *)self->gathered + work->gathered_bytes;
}

/* Gives the identity to the outputs that the kernel has marked as empty. No result's upper word is
 * all ones, as theirs is, and the lower word of an identity is zero. */
EFP_INLINE void find_empty(const job *work, size_t words, efp_target target) {
    float narrow = work->kind.skips_nan ? NAN : work->kind.is_minimum ? INFINITY : -INFINITY;
    uint32_t identity = (uint32_t)(bits_of(narrow) >> 32);
    if (words == 1) memcpy(&identity, &narrow, sizeof identity);
    char *restrict values = target.values;
    bool *restrict empty = target.empty;
    for (size_t i = 0, n = work->output_blocks.elements; i < n; i++) {
        uint32_t lower = 0, upper = 0;
        char *first = values + i * words * sizeof upper, *last = first + (words - 1) * sizeof upper;
        memcpy(&lower, first, sizeof lower);
        memcpy(&upper, last, sizeof upper);
        empty[i] = upper == UINT32_MAX;
        lower = empty[i] ? 0 : lower;
        upper = empty[i] ? identity : upper;
        memcpy(first, &lower, sizeof lower);
        memcpy(last, &upper, sizeof upper);
    }
}

efp_status efp_extremes(const efp_engine *engine, const efp_input *input, bool is_minimum,
                        efp_target target) {
    job work;
    work.input = input;
    work.kernel = engine->kernel;
    work.kind = (efp_extreme_block){.single = input->operands[VALUES].type == EFP_FLOAT32,
                                    .is_minimum = is_minimum,
                                    .skips_nan = input->skip_nan,
                                    .is_masked = input->mask_count > 0};
    work.target = target.values;
    work.size = work.kind.single ? sizeof(float) : sizeof(double);
    work.origin = input->origin;
    efp_walk_arrange(&work.whole, input, input->reduced, &work.origin);
    efp_walk_arrange(&work.output_blocks, input, ~input->reduced, &work.origin);
    plan_views(&work, engine);
    double elements = (double)work.whole.elements * (double)work.output_blocks.elements;
    double cost = (work.kind.single ? 0.5 : 1) * (work.is_direct ? 1 : GATHERING_COST);
    if (work.kind.folds) cost += ROW_COST / (double)work.whole.size.columns;
    int threads = efp_threads_for(engine, elements * cost);
    size_t blocks = work.output_blocks.views;
    bool each_repays = efp_threads_for(engine, elements * cost / (double)blocks) == threads;
    work.shares_output_blocks = threads > 1 && blocks < work.whole.views &&
                                blocks < (size_t)threads * (each_repays ? BLOCKS_PER_THREAD : 1);
    efp_worker_kind kind = {.size = sizeof(worker),
                            .extra = work.found_bytes + work.gathered_bytes + work.keep_bytes,
                            .start = start_worker};
    efp_status status = efp_team_create(&work.team, engine, threads, kind, &work);
    if (!status)
        status = (work.shares_output_blocks ? efp_team_run_alone : efp_team_run)(
            &work.team, work.output_blocks.views, reduce_output_block, &work);
    efp_team_destroy(&work.team);
    if (!status && work.kind.is_masked)
        work.kind.single ? find_empty(&work, 1, target) : find_empty(&work, 2, target);
    return status;
}
