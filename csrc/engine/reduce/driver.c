/* Reductions. Each output block is estimated, the lanes that this does not prove are estimated more
 * closely, and those that are left are summed exactly. Two variables try their own loops first. */
#include <stdlib.h>

#include "reduction.h"

/* What it costs to start on a run of lanes, and to round a lane, in elements of that run. */
enum { ESTIMATE_RUN_COST = 1024, EXACT_RUN_COST = 256, LANE_COST = 16 };

static efp_status store_planes(job *work, efp_rows planes[PLANES], efp_lanes lanes) {
    efp_status status = EFP_OK;
    EACH_BIT(plane, planes_of_all(work->quantities)) {
        if (status || efp_rows_empty(&planes[plane])) continue;
        efp_team_lock(&work->team);
        status = efp_totals_write(work->totals, plane, lanes, &planes[plane]);
        efp_team_unlock(&work->team);
    }
    return status;
}

static efp_status finish_exact_sums(job *work, worker *self, efp_lanes lanes) {
    efp_exact_sums *exact = &self->sums.exact;
    if (self->sums.loop == ALONG) {
        if (!work->totals)
            return efp_exact_round(&exact->one, &work->formula, work->target, lanes.first);
        efp_team_lock(&work->team);
        efp_status status = efp_exact_store(&exact->one, work->totals, lanes.first);
        efp_team_unlock(&work->team);
        return status;
    }
    if (work->totals) return store_planes(work, exact->planes, lanes);
    carry_planes(&self->sums);
    const efp_rows *planes[PLANES] = {0};
    EACH_BIT(plane, planes_of_all(work->quantities)) planes[plane] = &exact->planes[plane];
    return self->sums.status
               ? self->sums.status
               : efp_round_rows(&self->rounder, planes, &work->formula, lanes, work->target);
}

static void list_all(const efp_block_view *outputs, lane_list *list) {
    list->count = outputs->extent.columns;
    for (size_t lane = 0; lane < list->count; lane++) list->lanes[lane] = (uint32_t)lane;
}

/* Sums the outputs, stores what that proves, and lists the other lanes. */
static efp_status sum_and_round(job *work, worker *self, const efp_block_view *outputs,
                                efp_accuracy accuracy, const efp_change *change,
                                lane_list *unproved) {
    const efp_kernel *kernel = work->engine->kernel;
    efp_lanes lanes = lanes_of(outputs);
    efp_status status = sum_outputs(work, self, outputs, accuracy, change);
    if (status || self->sums.lane_sums.is_spoiled) {
        list_all(outputs, unproved);
        return status;
    }
    unproved->count = 0;
    if (is_in_digits(accuracy)) return finish_exact_sums(work, self, lanes);
    efp_summary *summaries = self->rounder.summaries;
    is_of_pairs(accuracy) ? kernel->pairs->summarize(&self->request, &self->pairs, summaries)
                          : summarize(&self->sums.lane_sums, summaries);
    if (change && work->allowed.scales) summaries[SUM_REAL].scales = change->scales;
    unproved->count =
        kernel->ball->finish(&work->formula, summaries, lanes, work->target, unproved->lanes);
    return EFP_OK;
}

/* A loop that gives up for a pivot is run again, since it will now do without. */
static efp_status reduce_pairs(job *work, worker *self, const efp_block_view *outputs,
                               efp_accuracy accuracy, lane_list *unproved) {
    if (accuracy == COMPENSATED_PAIRS) self->pairs.lost_pivots = 0;
    for (;;) {
        efp_count_loop(loop_of_pairs(work, accuracy));
        unsigned lost = self->pairs.lost_pivots;
        efp_status status = sum_and_round(work, self, outputs, accuracy, NULL, unproved);
        if (status || !self->sums.lane_sums.is_spoiled || self->pairs.lost_pivots == lost)
            return status;
    }
}

/* Once the checked estimate has been needed for half of all lanes, it is cheaper to start with. */
static efp_status estimate_first(job *work, worker *self, const efp_block_view *outputs,
                                 lane_list *unproved) {
    efp_status status = EFP_OK;
    const efp_change *change = NULL;
    efp_accuracy basis = ranges_to_start_with(work, outputs);
    if (basis != ESTIMATE) status = find_change(work, self, outputs, basis, &change);
    bool measures = basis == RANGES;
    bool checks = work->starts_checked || 2 * self->checked > self->estimated + 1;
    if (!checks) self->estimated += outputs->extent.columns;
    if (!status)
        status = sum_and_round(work, self, outputs, checks ? CHECKED_ESTIMATE : ESTIMATE, change,
                               unproved);
    self->may_check = work->checks && !checks;
    self->may_change =
        (work->allowed.pivots && (!measures || (self->may_check && work->is_narrow))) ||
        (work->allowed.scales && !measures && self->sums.lane_sums.underflows);
    return status ? status : round_two_values(work, self, outputs, unproved);
}

static efp_status estimate_again(job *work, worker *self, const efp_block_view *outputs,
                                 lane_list *unproved) {
    const efp_change *change = NULL;
    efp_status status =
        self->may_change ? find_change(work, self, outputs, RANGES, &change) : EFP_OK;
    if (status || (!change && !self->may_check)) {
        list_all(outputs, unproved);
        return status;
    }
    if (!change) self->checked += outputs->extent.columns;
    return sum_and_round(work, self, outputs, work->checks ? CHECKED_ESTIMATE : ESTIMATE, change,
                         unproved);
}

/* Passes over those that cannot help. */
static efp_accuracy accuracy_after(const job *work, const worker *self, efp_accuracy last) {
    efp_accuracy next = last + 1;
    if (next == PAIRS_WITHOUT_PIVOTS && !self->pairs.lost_pivots) next++;
    if (next == EXACT_PAIRS && !has_exact_pairs(work)) next++;
    if (next == ESTIMATE && work->sums_powers) return EXACT; /* which takes as many products */
    if (next == CHECKED_ESTIMATE && !self->may_check && !self->may_change) next++;
    return work->totals ? EXACT : next;
}

/* Takes the adjacent outputs that hold the next lanes of a list, and returns how many of those. A
 * gap is part of such a run if that is cheaper than a new one. Lanes that share a vector come free.
 */
static size_t take_run(const job *work, efp_accuracy accuracy, const uint32_t *lanes, size_t count,
                       efp_block_view *outputs) {
    size_t cost = accuracy == EXACT ? EXACT_RUN_COST : ESTIMATE_RUN_COST;
    size_t gap =
        cost / (work->whole.elements + LANE_COST) + (is_of_pairs(accuracy)     ? LANE_PADDING / 2
                                                     : work->loop == BY_COLUMN ? LANE_PADDING
                                                                               : 1);
    size_t widest = is_of_pairs(accuracy) ? PAIR_LANES : LEAST(work->term_lanes, MAX_LANES);
    size_t taken = 1;
    while (taken < count && lanes[taken] - lanes[taken - 1] <= gap &&
           lanes[taken] - lanes[0] < widest)
        taken++;
    outputs->extent.columns = lanes[taken - 1] - lanes[0] + 1;
    efp_advance(&outputs->at, outputs->stride, lanes[0]);
    return taken;
}

/* NOLINTNEXTLINE(misc-no-recursion): each call goes on to a later accuracy */
static efp_status reduce_outputs(job *work, worker *self, const efp_block_view *outputs,
                                 efp_accuracy accuracy) {
    lane_list *unproved = &self->unproved[accuracy];
    if (accuracy == EXACT && !work->totals) efp_count_loop(LOOP_REDUCE_IN_DIGITS);
    efp_status status =
        is_of_pairs(accuracy)          ? reduce_pairs(work, self, outputs, accuracy, unproved)
        : accuracy == ESTIMATE         ? estimate_first(work, self, outputs, unproved)
        : accuracy == CHECKED_ESTIMATE ? estimate_again(work, self, outputs, unproved)
                                       : sum_and_round(work, self, outputs, EXACT, NULL, unproved);
    if (status || unproved->count == 0) return status;
    PRECONDITION(accuracy != EXACT);
    efp_accuracy next = accuracy_after(work, self, accuracy);
    for (size_t done = 0; !status && done < unproved->count;) {
        efp_block_view run = *outputs;
        done += take_run(work, next, unproved->lanes + done, unproved->count - done, &run);
        status = reduce_outputs(work, self, &run, next);
    }
    return status;
}

static efp_status reduce_output_block(void *context, void *member, size_t number) {
    job *work = context;
    worker *self = member;
    efp_block_view output_block;
    efp_walk_locate(&work->output_blocks, number, &work->origin, &output_block);
    if (number == 0 && work->input->skip_nan)
        self->sums.expects_nan |= seems_to_have_nan(work, &output_block);
    efp_lanes lanes = lanes_of(&output_block);
    if (!work->totals) efp_prefetch_outputs(&work->formula, work->target, lanes);
    efp_status status = reduce_outputs(work, self, &output_block, work->first_accuracy);
    return status ? status : efp_team_progress(&work->team, self, lanes.n);
}

/* A worker's extra memory holds its buffers, its lane sums, what pairs need, and its exact sums. */
static size_t bytes_before_pairs(const job *work) {
    return efp_loaded_bytes(work->capacity) + lane_sums_bytes(work->output_blocks.size.columns);
}

static size_t bytes_before_exact_sums(const job *work) {
    return bytes_before_pairs(work) + (work->takes_pairs ? PAIR_BYTES : 0);
}

static bool has_only_floats(const efp_input *input) {
    bool are_floats = true;
    for (const efp_operand *own = input->operands; own < input->operands + GROUP; own++)
        are_floats &= !own->data || (own->type == EFP_FLOAT32 && !own->is_complex);
    return are_floats;
}

/* The form does not tell, since callers from C ask a TOTAL for the sum of its weights too. */
static bool weighs_stream(const job *work) {
    const efp_operand *operands = work->input->operands;
    const efp_operand *values = &operands[VALUES], *weights = &operands[WEIGHTS];
    return (work->quantities & ~(1U << COUNT)) == 1U << SUM_REAL && weights->data &&
           !operands[COVARIATE].data && !has_two_streams(values) && !has_two_streams(weights) &&
           efp_loop_is_on(LOOP_FILTER_IN_SWEEP);
}

static void start_worker(void *context, void *member, char *memory) {
    const job *work = context;
    worker *self = member;
    efp_thread_sums *sums = &self->sums;
    efp_loaded_start(&sums->loaded, work->engine->kernel, work->input, work->capacity, memory);
    sums->lane_sums.arena = (double *)(memory + efp_loaded_bytes(work->capacity));
    sums->exact.memory = memory + bytes_before_exact_sums(work);
    if (work->takes_pairs)
        start_pair_request(&self->request, work, memory + bytes_before_pairs(work));
    self->estimated = self->checked = self->pairs.lost_pivots = 0;
    self->rounder.kernel = sums->lane_sums.kernel = work->engine->kernel;
    sums->loaded.keeps_repeats = true;
    sums->loaded.keeps_floats =
        work->is_narrow && !work->sums_powers && has_only_floats(work->input);
    sums->loaded.size = 0;
    sums->lane_sums.quantities = work->quantities;
    sums->flags_work = work->engine->flags_work;
    sums->exact.table_minimum = efp_piece_size(work->engine, TABLE_MINIMUM, 4);
    sums->is_narrow = work->is_narrow;
    sums->can_filter = work->can_filter;
    sums->has_one_stream = work->has_one_stream;
    sums->weighs_stream = weighs_stream(work);
    sums->expects_nan = work->input->skip_nan && !efp_loop_is_on(LOOP_ASSUME_NO_NAN);
    sums->subtracts = work->subtracts;
    sums->has_wide_sums = efp_form_is_wide(work->input->form);
    sums->is_folded = false;
    for (int term = 0; term < work->terms.count; term++) {
        sums->credit[term].split = work->splits ? FIRST_CREDIT : 0;
        sums->credit[term].checked = efp_loop_is_on(LOOP_CHECKED_SUMS) ? FIRST_CREDIT : 0;
    }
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
    work->origin = input->origin;
    efp_terms_plan(&work->terms, input, quantities);
    work->quantities = 0;
    for (int i = 0; i < work->terms.count; i++)
        work->quantities |= 1U << work->terms.list[i].quantity;
    int threads = plan_reduction(work);
    size_t exact =
        exact_sums_bytes(work->quantities, LEAST(work->output_blocks.size.columns, MAX_LANES));
    efp_worker_kind kind = {sizeof(worker), bytes_before_exact_sums(work) + exact, start_worker,
                            NULL};
    return efp_team_create(&work->team, engine, threads, kind, work);
}

efp_status efp_reduction_run(efp_reduction *work, efp_target target) {
    RETURN_CHECKED(efp_checked_reduce(work->engine, work->input, work->quantities, work->totals,
                                      &work->formula, target));
    work->target = target;
    return (work->shares_output_blocks ? efp_team_run_alone : efp_team_run)(
        &work->team, work->output_blocks.views, reduce_output_block, work);
}

void efp_reduction_destroy(efp_reduction *work) {
    if (work) efp_team_destroy(&work->team);
    free(work);
}
