/* Reductions: outputs are taken an output block at a time, by the least accuracy that proves them.
 */
#include <stdlib.h>

#include "pairs.h"
#include "reduction.h"
#include "sections.h"

enum {
    STREAM_AHEAD = 1536, /* bytes in each stream: less starves Zen 5, 2 KiB slows Zen 2 */
    DIGIT_COST = 32,     /* of an element of one lane in digits, beside one of an output block */
    DIGIT_START = 2048   /* and of starting on that lane */
};

/* One visit to every element of an output block. */
typedef struct {
    job *work;
    const efp_block_view *output_block;
    efp_loop loop;
    const efp_terms *terms;
    const efp_offsets *next; /* the start of the next output block */
} pass;

static efp_thread_sums *sums_of(void *self) { return &((worker *)self)->sums; }

static efp_status add_view(void *context, void *self, size_t number) {
    const pass *visit = context;
    job *work = visit->work;
    const efp_block_view *output_block = visit->output_block;
    efp_block_view view;
    efp_offsets ahead = {0};
    efp_offsets pitch;
    efp_walk_locate(visit->loop == ALONG ? &work->whole : &work->steps, number, &output_block->at,
                    &view);
    if (visit->loop == BY_COLUMN) {
        view = (efp_block_view){view.at,
                                {view.extent.columns, output_block->extent.columns},
                                view.stride,
                                output_block->stride};
        if (number + 1 < work->steps.views) {
            efp_advance(&ahead, view.pitch, (ptrdiff_t)view.extent.rows);
        } else {
            ahead = *visit->next;
            efp_advance(&ahead, &view.at, -1);
        }
    } else if (visit->loop == BY_ROW) {
        view.extent.rows = output_block->extent.columns;
        view.pitch = output_block->stride;
        ahead = efp_view_ahead(&view);
    } else if (work->folds_rows && efp_walk_fold(&work->whole, number, &view, &pitch)) {
        efp_advance(&ahead, view.stride,
                    (ptrdiff_t)(STREAM_AHEAD / efp_axis_spacing(work->whole.axes)));
    } else {
        ahead = efp_view_ahead(&view);
    }
    efp_thread_sums *sums = sums_of(self);
    efp_status status = EFP_OK;
    bool is_added = efp_sweeps_pairs(work->input) &&
                    efp_add_pairs(sums, &work->terms, &view, &ahead, ((worker *)self)->pair_room);
    if (!is_added && efp_loaded_fetch(&sums->loaded, &view, &ahead))
        status = efp_thread_sums_add(sums, visit->terms);
    if (status) return status;
    return efp_team_progress(&work->team, self, sums->loaded.size * (size_t)work->terms.count);
}

/* Gives an output the total weight of an earlier one, or keeps its own if that is exact. */
static void share_weight(worker *self) {
    efp_lane_sums *sums = &self->sums.lane_sums;
    efp_balls weight = efp_lane_sums_slot(sums, WEIGHT_REAL, 0);
    if (self->knows_weight) {
        weight.high[0] = self->weight[0];
        weight.low[0] = self->weight[1];
        return;
    }
    self->weight[0] = weight.high[0];
    self->weight[1] = weight.low[0];
    self->knows_weight = weight.bound[0] == 0;
    for (int kind = 0; kind < PLANES_PER_QUANTITY; kind++)
        self->knows_weight &= !sums->of[WEIGHT_REAL].counts[kind];
}

efp_status efp_sum_output_block(job *work, worker *self, const efp_block_view *output_block,
                                efp_accuracy accuracy, efp_change change) {
    bool shares_weight = work->shares_weight && accuracy != EXACT;
    pass visit = {work, output_block, accuracy == EXACT ? ALONG : work->loop,
                  shares_weight && self->knows_weight ? &work->terms_but_weight : &work->terms,
                  &self->next_block.at};
    size_t views = visit.loop == ALONG ? work->whole.views : work->steps.views;
    size_t lanes = output_block->extent.columns;
    bool shared = work->shares_output_blocks &&
                  efp_threads_for(work->team.engine, (double)lanes * work->output_cost) > 1;
    efp_thread_sums *sums = &self->sums;
    efp_status status = EFP_OK;
    efp_thread_sums_reset(sums, accuracy, visit.loop, lanes, change);
    if (shared) {
        for (int t = 1; t < work->team.threads; t++)
            efp_thread_sums_reset(sums_of(work->team.workers[t]), accuracy, visit.loop, lanes,
                                  change);
        status = efp_team_run(&work->team, views, add_view, &visit);
        for (int t = 1; t < work->team.threads; t++)
            efp_thread_sums_close(sums, sums_of(work->team.workers[t]));
    } else {
        for (size_t number = 0; number < views && !status; number++)
            status = add_view(&visit, self, number);
    }
    efp_thread_sums_close(sums, NULL);
    if (shares_weight && !status && !sums->is_spoiled) share_weight(self);
    return status;
}

static efp_status reduce_in_digits(job *work, worker *self, const efp_block_view *output_block,
                                   size_t lane) {
    efp_count_loop(LOOP_REDUCE_IN_DIGITS);
    efp_block_view one = {.at = output_block->at, .extent = {1, 1}};
    efp_advance(&one.at, output_block->stride, (ptrdiff_t)lane);
    efp_status status = efp_sum_output_block(work, self, &one, EXACT, (efp_change){0});
    if (status) return status;
    efp_exact *exact = &self->sums.exact;
    if (!work->totals)
        return efp_exact_round(exact, &work->formula, work->target, (size_t)one.at.of[OUTPUT]);
    efp_team_lock(&work->team);
    status = efp_exact_store(exact, work->totals, (size_t)one.at.of[OUTPUT]);
    efp_team_unlock(&work->team);
    return status;
}

/* Rounds or keeps a summed output block, and lists the lanes that were not exact enough. */
efp_status efp_deliver_output_block(job *work, worker *self, efp_lanes lanes, size_t *left) {
    if (!work->totals)
        return efp_lane_sums_round(&self->sums.lane_sums, &self->rounder, &work->formula, lanes,
                                   work->target, left);
    efp_status status = EFP_OK;
    *left = efp_lane_sums_drop_inexact(&self->sums.lane_sums, self->rounder.unproved);
    EACH_BIT(plane, planes_of_all(work->quantities)) {
        if (status || !efp_lane_sums_deposit(&self->sums.lane_sums, plane, &self->rows)) continue;
        efp_team_lock(&work->team);
        status = efp_totals_write(work->totals, plane, lanes, &self->rows);
        efp_team_unlock(&work->team);
    }
    return status;
}

/* Whether summing the whole output block again is cheaper than redoing `left` lanes in digits. */
static bool are_many(const job *work, size_t left, efp_lanes lanes) {
    return left > 0 && left * (DIGIT_COST + DIGIT_START / (work->whole.elements + 1)) > lanes.n;
}

static void prefetch_outputs(const job *work, efp_lanes lanes) {
    size_t size = efp_result_size(&work->formula);
    for (size_t i = 0; i < lanes.n * size; i += CACHE_LINE)
        __builtin_prefetch(work->target.values + lanes.first * size + i, 1);
}

/* At the worker's accuracy. Lists the lanes that this does not settle. */
static efp_status attempt_output_block(job *work, worker *self, const efp_block_view *output_block,
                                       efp_lanes lanes, size_t *left) {
    if (self->accuracy == ROUGH_ESTIMATE && work->rounds_pairs) {
        efp_count_loop(LOOP_SHORT_PAIRS);
        *left = efp_round_pairs(&self->sums.loaded, output_block, work->whole.axes, &work->formula,
                                work->target, self->pair_room, self->rounder.unproved);
        return efp_team_progress(&work->team, self, lanes.n * work->whole.elements);
    }
    efp_status status = EFP_OK;
    if (self->pivoted_blocks > 0 &&
        efp_reduce_about_firsts(work, self, output_block, lanes, left, &status)) {
        self->pivoted_blocks = are_many(work, *left, lanes) ? 0 : self->pivoted_blocks - 1;
        return status;
    }
    self->pivoted_blocks = 0;
    status = efp_sum_output_block(work, self, output_block, self->accuracy, (efp_change){0});
    return status ? status : efp_deliver_output_block(work, self, lanes, left);
}

static efp_status reduce_output_block(void *context, void *member, size_t number) {
    job *work = context;
    worker *self = member;
    efp_block_view output_block;
    if (number != self->next_number)
        efp_walk_locate(&work->output_blocks, number, &work->origin, &self->next_block);
    output_block = self->next_block;
    if (number + 1 < work->output_blocks.views) {
        self->next_number = number + 1;
        efp_walk_locate(&work->output_blocks, number + 1, &work->origin, &self->next_block);
    } else {
        self->next_number = SIZE_MAX;
    }
    efp_lanes lanes = {(size_t)output_block.at.of[OUTPUT], output_block.extent.columns,
                       output_block.stride->of[OUTPUT], NULL};
    if (!work->totals && lanes.step == 1) prefetch_outputs(work, lanes);
    if (self->patience-- <= 0) self->accuracy = work->first_accuracy;
    for (;; self->accuracy++, self->patience = PATIENCE) {
        if (work->loop == ALONG && !allows_estimates(self->accuracy))
            return reduce_in_digits(work, self, &output_block, 0);
        size_t left = 0;
        efp_status status = attempt_output_block(work, self, &output_block, lanes, &left);
        bool needs_pivots = are_nearly_all(left, lanes) && allows_estimates(self->accuracy) &&
                            self->pivoted_blocks == 0;
        if (left > 0 && !needs_pivots)
            efp_settle_two_values(work, self, &output_block, lanes, &left);
        size_t tiny = status || left == 0 ? 0 : efp_choose_scales(work, self, lanes, left);
        bool retries = are_many(work, left - tiny, lanes); /* more accuracy is no help to those */
        if (!status && retries && efp_can_shift(work, self)) {
            status = efp_reduce_about_means(work, self, &output_block, lanes, &left);
            tiny = status || self->sums.is_spoiled ? 0 : efp_choose_scales(work, self, lanes, left);
            retries = are_many(work, left - tiny, lanes);
        }
        if (!status && retries && allows_estimates(self->accuracy)) continue;
        if (are_many(work, tiny, lanes)) {
            self->patience = 0;
            status = efp_reduce_scaled(work, self, &output_block, lanes, &left);
        }
        for (size_t i = 0; i < left && !status; i++)
            status = reduce_in_digits(work, self, &output_block, self->rounder.unproved[i]);
        return status ? status : efp_team_progress(&work->team, self, lanes.n);
    }
}

static size_t rows_bytes(const job *work) {
    return work->totals ? efp_rows_bytes(work->output_blocks.size.columns) : 0;
}

static void start_worker(void *context, void *member, char *memory) {
    const job *work = context;
    worker *self = member;
    const efp_kernel *kernel = work->engine->kernel;
    self->patience = 0;
    self->pivoted_blocks = 0;
    self->rounder.kernel = kernel;
    self->rows = efp_rows_at(memory, work->output_blocks.size.columns);
    memory += rows_bytes(work);
    self->pair_room = memory;
    memory += efp_pairs_bytes(work->input, work->capacity);
    efp_thread_sums *sums = &self->sums;
    efp_loaded_start(&sums->loaded, kernel, work->input, work->capacity, memory);
    sums->loaded.keeps_repeats = true;
    sums->lane_sums.kernel = kernel;
    sums->lane_sums.quantities = work->quantities;
    sums->lane_sums.arena = (double *)(memory + efp_loaded_bytes(work->capacity));
    sums->flags_work = work->engine->flags_work;
    sums->counts_each_nan = work->totals != NULL;
    memset(sums->history, 0, (size_t)work->terms.count * sizeof *sums->history);
}

efp_status efp_reduction_create(const efp_engine *engine, const efp_input *input,
                                unsigned quantities, efp_totals *totals, const efp_formula *formula,
                                efp_reduction **reduction) {
    *reduction = NULL;
    if (!quantities || (formula && !efp_form_is_known(formula->form))) return EFP_BAD_ARGUMENT;
    job *work = *reduction = malloc(sizeof *work);
    if (!work) return EFP_NO_MEMORY;
    work->engine = engine;
    work->input = input;
    work->totals = totals;
    if (formula) work->formula = *formula;
    work->formula.weight_is_count = !input->operands[WEIGHTS].data;
    /* Too few values then means a single one, whose spread is zero: it need not be proved. */
    if (formula && is_spread(work) && !input->operands[WEIGHTS].data && formula->ddof < 2)
        work->formula.skips_nan = true;
    work->origin = input->origin;
    efp_terms_plan(&work->terms, input, quantities);
    work->quantities = 0;
    for (int i = 0; i < work->terms.count; i++)
        work->quantities |= 1U << work->terms.list[i].quantity;
    int threads = efp_plan_reduction(work);
    size_t lanes = work->output_blocks.size.columns;
    efp_worker_kind kind = {.size = sizeof(worker),
                            .extra = rows_bytes(work) + efp_pairs_bytes(input, work->capacity) +
                                     efp_loaded_bytes(work->capacity) + efp_lane_sums_bytes(lanes),
                            .start = start_worker};
    return efp_team_create(&work->team, engine, threads, kind, work);
}

efp_status efp_reduction_run(efp_reduction *work, efp_target target) {
    work->target = target;
    for (int t = 0; t < work->team.threads; t++) {
        worker *self = work->team.workers[t];
        self->knows_weight = false;
        self->next_number = SIZE_MAX;
    }
    return (work->shares_output_blocks ? efp_team_run_alone : efp_team_run)(
        &work->team, work->output_blocks.views, reduce_output_block, work);
}

void efp_reduction_destroy(efp_reduction *work) {
    if (work) efp_team_destroy(&work->team);
    free(work);
}

static bool is_small_and_whole(const efp_engine *engine, const efp_input *input) {
    size_t elements = 1;
    for (int axis = 0; axis < input->dimensions; axis++) {
        if (!(input->reduced >> axis & 1)) return false;
        elements *= input->axes[axis].length;
    }
    return elements > 0 && elements <= efp_piece_size(engine, SMALL_INPUT, 0);
}

/* Returns false if sections do not take the input. */
static bool reduce_by_sections(const efp_engine *engine, const efp_input *input,
                               unsigned quantities, efp_totals *totals, const efp_formula *formula,
                               efp_target target, efp_status *status) {
    efp_sections plan;
    efp_sections_plan(&plan, engine, input);
    if (!plan.kernel) return false;
    efp_exact *exact = malloc(sizeof *exact); /* too large for a small stack */
    *status = EFP_NO_MEMORY;
    if (!exact) return true;
    efp_exact_clear(exact);
    size_t output = (size_t)input->origin.of[OUTPUT];
    fpu_state saved = fpu_enter();
    bool is_summed = efp_sections_sum(&plan, quantities, exact);
    if (is_summed)
        *status = totals ? efp_exact_store(exact, totals, output)
                         : efp_exact_round(exact, formula, target, output);
    fpu_leave(saved);
    free(exact);
    return is_summed;
}

efp_status efp_reduce(const efp_engine *engine, const efp_input *input, unsigned quantities,
                      efp_totals *totals, const efp_formula *formula, efp_target target) {
    efp_status status = EFP_OK;
    if (is_small_and_whole(engine, input) &&
        reduce_by_sections(engine, input, quantities, totals, formula, target, &status))
        return status;
    efp_reduction *work = NULL;
    status = efp_reduction_create(engine, input, quantities, totals, formula, &work);
    if (!status) status = efp_reduction_run(work, target);
    efp_reduction_destroy(work);
    return status;
}
