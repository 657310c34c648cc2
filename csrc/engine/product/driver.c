/* Matrix products. Each block of outputs is estimated. Where that leaves many unproved, they are
 * multiplied exactly, and what is left is summed as any reduction is. */
#include <math.h>
#include <stdlib.h>

#include "product.h"

enum { PROBED_LINES = 96 };

static efp_status round_exactly(job *work, worker *self, const output_block *block) {
    bool is_done = false;
    efp_status status = multiply_exactly(work, self, block, &is_done);
    if (status || is_done) return status;
    return work->totals ? EFP_OUT_OF_RANGE : reduce_block(work, self, block, 1);
}

static efp_status round_listed(job *work, worker *self, const output_block *block,
                               const unproved_list *list) {
    efp_status status = EFP_OK;
    for (size_t i = 0; i < list->count && !status; i++) {
        const output_block one = part_of_block(work, block, list->places[i] / EXACT_LINES,
                                               list->places[i] % EXACT_LINES, 1);
        status = reduce_block(work, self, &one, 1);
        if (!status) status = efp_team_progress(&work->team, self, 1);
    }
    return status;
}

/* A large block is estimated only in a way that proves some of its corner. */
static efp_status choose_estimate(job *work, worker *self, const output_block *block,
                                  bool *estimates) {
    const size_t least = efp_piece_size(work->engine, PROBED_LINES, (size_t)2 * LANE_PADDING);
    self->is_plain = work->is_plain;
    *estimates = !starts_exact(work);
    if (!*estimates || LEAST(block->lines[ROWS], block->lines[COLUMNS]) < least) return EFP_OK;
    const output_block corner =
        part_of_block(work, block, 0, block->lines[COLUMNS] - LANE_PADDING, LANE_PADDING);
    for (;; self->is_plain = false) {
        const efp_status status = estimate_block(work, self, &corner);
        const size_t unproved = self->unproved[0][0].count;
        *estimates = unproved < (self->is_plain ? 3 : LANE_PADDING * LANE_PADDING * 3 / 4);
        if (status || *estimates || !self->is_plain) return status;
    }
}

static efp_status multiply_block(job *work, worker *self, const output_block *block) {
    bool estimates = false;
    efp_status status = choose_estimate(work, self, block, &estimates);
    if (!status && estimates) status = estimate_block(work, self, block);
    for (size_t row = 0; row < block->lines[ROWS]; row += EXACT_LINES) {
        for (size_t column = block->is_diagonal ? row : 0;
             column < block->lines[COLUMNS] && !status; column += EXACT_LINES) {
            const output_block part = part_of_block(work, block, row, column, EXACT_LINES);
            const unproved_list *list = &self->unproved[row / EXACT_LINES][column / EXACT_LINES];
            status =
                estimates && !are_many(work, list->count, part.lines[ROWS] * part.lines[COLUMNS])
                    ? round_listed(work, self, &part, list)
                    : round_exactly(work, self, &part);
        }
    }
    return status;
}

/* The rows change fastest, so that the columns' panels may serve again. */
static efp_status multiply_item(void *context, void *member, size_t number) {
    job *work = context;
    const side_plan *rows = &work->sides[ROWS], *columns = &work->sides[COLUMNS];
    const size_t row = number % rows->per_batch * rows->block;
    const size_t column = number / rows->per_batch % columns->per_batch * columns->block;
    efp_block_view matrices;
    efp_walk_locate(&work->batch, number / rows->per_batch / columns->per_batch, &work->origin,
                    &matrices);
    if (work->stacked) {
        const size_t length = work->batch.axes[0].length;
        const size_t before = number % pieces_of(length, work->stacked) * work->stacked;
        return multiply_stack(work, member, &matrices, length - before - matrices.extent.columns);
    }
    if (work->is_symmetric && column < row) return EFP_OK;
    const output_block whole = {matrices.at,
                                {LEAST(rows->lines.length, row + rows->block),
                                 LEAST(columns->lines.length, column + columns->block)},
                                work->is_symmetric};
    const output_block block = part_of_block(work, &whole, row, column, BLOCK_LINES);
    if (work->is_symmetric) efp_count_loop(LOOP_SYMMETRIC_PRODUCTS);
    efp_status status = multiply_block(work, member, &block);
    if (!status && work->is_symmetric) mirror_block(work, &block, column - row);
    return status;
}

static void lay_out_stacks(const job *work, worker *self, arena *from) {
    const size_t outputs =
        work->stacked * work->sides[ROWS].lines.length * work->sides[COLUMNS].lines.length;
    for (int which = 0; which < SIDES; which++)
        self->matrices[which] = take_doubles(from, stacked_doubles(work, which));
    self->sums[SUM_REAL] = take_balls(from, outputs + LANE_PADDING);
}

static void lay_out_blocks(const job *work, worker *self, arena *from) {
    const size_t rows = work->sides[ROWS].block, columns = work->sides[COLUMNS].block;
    const int parts = work->terms.has_triples || work->takes_pivots ? MOST_PARTS : 0;
    for (int which = 0; which < SIDES; which++) {
        const side_plan *plan = &work->sides[which];
        side *own = &self->sides[which];
        EACH_BIT(name, plan->streams)
            own->streams[name] = take_panels(from, plan->block, work->depth);
        for (int i = 0; i < parts; i++) own->parts[i] = take_panels(from, plan->block, work->depth);
        own->pivots = take_doubles(from, 2 * plan->block);
        EACH_BIT(q, work->quantities) self->poison[q][which] = take_doubles(from, plan->block);
    }
    EACH_BIT(q, starts_exact(work) ? 0 : work->quantities)
        self->sums[q] =
            take_balls(from, is_matrix(work, q) ? rows * columns : pitch_of_sums(work, q));
    self->ones = take_panels(from, 1, work->depth);
    self->nans = take_doubles(from, columns);
    self->loaded.buffers = take_doubles(from, efp_loaded_bytes(LOADED_ELEMENTS) / sizeof(double));
}

static void lay_out(const job *work, worker *self, arena *from) {
    (work->stacked ? lay_out_stacks : lay_out_blocks)(work, self, from);
}

static void start_worker(void *context, void *member, char *memory) {
    job *work = context;
    worker *self = member;
    lay_out(work, self, &(arena){memory, 0});
    efp_worker_engine_start(&self->alone, &work->team, self);
    self->rounder.kernel = work->engine->kernel;
    self->exact.memory = NULL;
    if (work->stacked) return;
    for (int which = 0; which < SIDES; which++) start_side(work, which, &self->sides[which]);
    efp_loaded_start(&self->loaded, work->engine->kernel, NULL, LOADED_ELEMENTS,
                     self->loaded.buffers);
    self->ones.lines = 1;
    for (size_t i = 0; i < LANE_PADDING * work->depth; i++) self->ones.values[i] = 1;
    for (size_t i = 0; i < work->sides[COLUMNS].block; i++) self->nans[i] = NAN;
}

static void release_worker(void *member) { free(((worker *)member)->exact.memory); }

/* Returns EFP_OUT_OF_RANGE if a reduction is to do the work. It overwrites any totals so far. */
static efp_status run_product(job *work, worker *counted) {
    const int threads = plan_product(work);
    if (threads == 0) return EFP_OUT_OF_RANGE;
    arena room = {0};
    lay_out(work, counted, &room);
    const efp_worker_kind kind = {sizeof(worker), room.used, start_worker, release_worker};
    efp_status status = efp_team_create(&work->team, work->engine, threads, kind, work);
    if (!status) status = efp_team_run(&work->team, block_count(work), multiply_item, work);
    efp_team_destroy(&work->team);
    return status;
}

efp_status efp_multiply(const efp_engine *engine, const efp_input *input, unsigned quantities,
                        efp_totals *totals, const efp_formula *formula, efp_target target) {
    if (!quantities || !may_be_product(engine, input))
        return efp_reduce(engine, input, quantities, totals, formula, target);
    RETURN_CHECKED(efp_checked_multiply(engine, input, quantities, totals, formula, target));
    struct {
        job work;
        worker counted;
    } *own = malloc(sizeof *own);
    if (!own) return EFP_NO_MEMORY;
    job *work = &own->work;
    work->engine = engine;
    work->loops = engine->kernel->product;
    work->input = input;
    work->totals = totals;
    work->formula = formula ? *formula : (efp_formula){.type = EFP_FLOAT64};
    work->formula.weight_is_count = !input->operands[WEIGHTS].data;
    work->target = target;
    work->wanted = quantities;
    const efp_status status = run_product(work, &own->counted);
    free(own);
    return status == EFP_OUT_OF_RANGE
               ? efp_reduce(engine, input, quantities, totals, formula, target)
               : status;
}
