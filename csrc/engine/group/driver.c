/* Sums by group, for ids of any layout. The outputs are taken a block at a time, and each element
 * is added to the bin of its output and group. */
#include <stdlib.h>

#include "groups.h"
#include "table.h"

enum {
    CACHED_BINS = 1 << 14, /* of a block, unless one output has more groups */
    SHARING_LANES = 32,    /* outputs that repay reading their ids once */
    MOST_COPIED_GROUPS = 128,
    MOST_COPIED_BINS = 4096, /* of a histogram, whose elements mostly fall in a few */
    MOST_COPIED_SETS = 6,    /* more hide each other's latency, and would overfill a summary */
    SHORTEST_RUN = 7,        /* on average, to repay adding runs; twice that for many streams */
    SHORTEST_RUN_OF_COPIES = 32,
    MOST_SHARED_BINS = 1 << 15,
    EXACT_POWERS_COST = 6, /* beside their estimate, which threads cannot share */
    WORKER_LISTS = 6
};

typedef struct {
    efp_loaded_block loaded;
    int64_t *indices, *moved;
    uint32_t *run_ends;
    double *keys;           /* scratch for reading ids */
    bin_table *filling;     /* one of these two */
    bin_table table, exact; /* the second is for the groups that the first leaves unproved */
    table_scratch scratch;
} worker;

typedef struct {
    const group_call *call;
    efp_input input;
    efp_totals *totals;                 /* NULL if the sums are estimated */
    size_t bins, copies, class_doubles; /* of each thread's first table */
    efp_team team;
    efp_offsets origin;
    efp_walk blocks;  /* the kept axes */
    efp_walk steps;   /* the reduced axes */
    bool mixes_lanes; /* a view spans several outputs */
    table_plan plan;
} job;

/* Some outputs along one axis, the lanes, with all their groups. */
typedef struct {
    job *work;
    efp_walk walk;            /* its elements; those of one lane, unless lanes are mixed */
    efp_offsets origin, lane; /* their OUTPUT counts bins */
    size_t repeats;           /* of the walk, a lane apart */
    int64_t group_step;       /* in bins */
    output_map map;
    const size_t *numbers; /* when only the unproved bins are summed, as in `rounding` */
} block;

/* Fills up the last vector of `indices`, and finds their runs. */
static efp_bin_indices describe_indices(const block *outputs, const worker *self, int64_t *indices,
                                        size_t n, bool finds_runs) {
    const bin_table *table = self->filling;
    efp_bin_indices to = {indices, n, (int64_t)table->size, self->run_ends, 0, 0};
    for (size_t i = n; i < padded(n); i++) indices[i] = to.nowhere;
    size_t shortest = (size_t)SHORTEST_RUN << (table->plan->sets->checked > 2);
    if (table->copies > 1) shortest = SHORTEST_RUN_OF_COPIES;
    shortest = efp_piece_size(outputs->work->team.engine, shortest, 3);
    if (finds_runs && n >= shortest && !has_power_bins(table) && efp_loop_is_on(LOOP_GROUP_RUNS))
        to.run_count = table->kernel->group->find_runs(indices, n, shortest, self->run_ends);
    return to;
}

/* Writes the bin of each element of a view, as if it were in the first lane. */
static void index_view(const block *outputs, worker *self, const efp_block_view *view) {
    const job *work = outputs->work;
    const efp_kernel *kernel = self->loaded.kernel;
    read_ids(kernel, &work->input, &work->call->groups, view, self->indices, self->keys);
    if (work->bins == work->input.groups.count) return;
    efp_index_steps steps = {.none = (int64_t)work->input.groups.count,
                             .nowhere = (int64_t)work->bins,
                             .group = outputs->group_step};
    if (work->mixes_lanes) {
        steps.first = view->at.of[OUTPUT];
        steps.row = view->pitch->of[OUTPUT];
        steps.column = view->stride->of[OUTPUT];
    }
    kernel->group->index_bins(self->indices, view->extent, steps, self->indices);
}

/* The indices for the lane whose bins start at `base`. Runs take that as it is. */
static efp_bin_indices move_to_lane(const block *outputs, worker *self, efp_bin_indices to,
                                    int64_t base) {
    to.base = base;
    if (base == 0 || to.run_count) return to;
    efp_index_steps steps = {.none = to.nowhere, .nowhere = to.nowhere, .group = 1, .first = base};
    self->loaded.kernel->group->index_bins(to.indices, (efp_extent){1, to.n}, steps, self->moved);
    return describe_indices(outputs, self, self->moved, to.n, false);
}

/* Lists the places of the elements whose groups are unproved, and gives their bins in the exact
 * table. */
static efp_bin_indices find_unproved(const block *outputs, worker *self, size_t n, int64_t base) {
    const size_t *numbers = outputs->numbers;
    const int64_t *indices = self->indices;
    int64_t *moved = self->moved, nowhere = (int64_t)outputs->work->bins;
    uint32_t *places = self->loaded.list;
    size_t count = 0;
    for (size_t i = 0; i < n; i++) {
        size_t number = numbers[indices[i] == nowhere ? nowhere : indices[i] + base];
        if (number == 0) continue;
        moved[count] = (int64_t)number - 1;
        places[count++] = (uint32_t)i;
    }
    return describe_indices(outputs, self, moved, count, true);
}

/* Lists the places of the elements that have a group, where few do, and gives their bins. */
static efp_bin_indices find_grouped(const block *outputs, worker *self, size_t n, int64_t base) {
    uint32_t *places = self->loaded.list;
    size_t count = self->loaded.kernel->group->list_grouped(self->indices, n,
                                                            (int64_t)outputs->work->bins, places);
    for (size_t i = 0; i < count; i++) self->moved[i] = self->indices[places[i]] + base;
    return describe_indices(outputs, self, self->moved, count, true);
}

/* Of an operand that is not given, it is that of the ids. */
static uintptr_t address_ahead(const efp_input *input, const efp_block_view *view,
                               const efp_offsets *ahead, int operand) {
    if (!input->operands[operand].data) operand = GROUP;
    return (uintptr_t)input->operands[operand].data +
           (uintptr_t)(view->at.of[operand] + ahead->of[operand]);
}

static efp_status add_view(void *context, void *member, size_t number) {
    const block *outputs = context;
    worker *self = member;
    efp_block_view view;
    efp_walk_locate(&outputs->walk, number, &outputs->origin, &view);
    const efp_input *input = &outputs->work->input;
    efp_offsets ahead = outputs->repeats > 1 ? outputs->lane : (efp_offsets){0};
    if (outputs->repeats == 1)
        view.extent.rows > 1 ? efp_advance(&ahead, view.pitch, (ptrdiff_t)view.extent.rows)
                             : efp_advance(&ahead, view.stride, (ptrdiff_t)view.extent.columns);
    size_t n = view.extent.rows * view.extent.columns;
    efp_bin_indices found = {0};
    bool lists = outputs->numbers || input->groups.numbers;
    efp_status status = EFP_OK;
    for (size_t lane = 0; lane < outputs->repeats && !status; lane++) {
        if (lane > 0) efp_advance(&view.at, &outputs->lane, 1);
        if (lane == 0 || outputs->lane.of[GROUP]) {
            index_view(outputs, self, &view);
            found = describe_indices(outputs, self, self->indices, n, !lists);
        }
        self->scratch.upcoming = (efp_upcoming){address_ahead(input, &view, &ahead, GROUP),
                                                address_ahead(input, &view, &ahead, VALUES),
                                                address_ahead(input, &view, &ahead, WEIGHTS)};
        int64_t base = (int64_t)lane * outputs->lane.of[OUTPUT];
        efp_bin_indices to = outputs->numbers ? find_unproved(outputs, self, n, base)
                             : lists          ? find_grouped(outputs, self, n, base)
                                              : move_to_lane(outputs, self, found, base);
        if (to.n > 0 && efp_loaded_fetch(&self->loaded, &view, &ahead))
            status = add_block(self->filling, &self->loaded, &to);
        if (!status) status = efp_team_progress(&outputs->work->team, self, 4 * n);
    }
    return status;
}

static efp_status add_views(block *outputs, worker *self) {
    efp_status status = EFP_OK;
    for (size_t view = 0; view < outputs->walk.views && !status; view++)
        status = add_view(outputs, self, view);
    return status;
}

/* Bins are in the order of their outputs. */
static void plan_block(job *work, size_t number, block *outputs) {
    efp_block_view view;
    efp_walk_locate(&work->blocks, number, &work->origin, &view);
    size_t lanes = view.extent.columns;
    size_t groups = work->input.groups.count;
    ptrdiff_t lane_step = view.stride->of[OUTPUT];
    ptrdiff_t group_step = work->input.groups.step;
    bool by_lane = lanes == 1 || labs(lane_step) > group_step;
    outputs->work = work;
    outputs->numbers = NULL;
    outputs->map = (output_map){lanes * groups, by_lane ? groups : lanes, view.at.of[OUTPUT],
                                by_lane ? lane_step : group_step, by_lane ? group_step : lane_step};
    outputs->group_step = by_lane ? 1 : (int64_t)lanes;
    outputs->origin = view.at;
    outputs->origin.of[OUTPUT] = 0;
    outputs->lane = *view.stride;
    outputs->lane.of[OUTPUT] = by_lane ? (ptrdiff_t)groups : 1;
    outputs->repeats = work->mixes_lanes ? 1 : lanes;
    efp_walk *walk = &outputs->walk;
    efp_walk_copy(walk, &work->steps);
    if (work->mixes_lanes) {
        efp_axis lane = {lanes, outputs->lane};
        int place = walk->dimensions++;
        for (; place > 0 && efp_axis_spacing(&walk->axes[place - 1]) >= efp_axis_spacing(&lane);
             place--)
            walk->axes[place] = walk->axes[place - 1];
        walk->axes[place] = lane;
    }
    efp_walk_cut_whole(walk, work->plan.capacity, false);
}

/* Reads a block's elements once more, and adds those of its unproved groups to `totals`. */
static efp_status sum_unproved(block *outputs, worker *self, const rounding *how,
                               efp_totals *totals) {
    const job *work = outputs->work;
    size_t copies = how->unproved <= MOST_COPIED_GROUPS ? BIN_COPIES : 1;
    start_table(&self->exact, &work->plan, &self->scratch, how->unproved, copies, totals);
    self->exact.map = (output_map){.count = how->unproved, .run = how->unproved, .step = 1};
    self->filling = &self->exact;
    outputs->numbers = how->numbers;
    efp_status status = add_views(outputs, self);
    if (!status) status = add_table_to_totals(&self->exact);
    self->filling = &self->table;
    release_table(&self->exact);
    return status;
}

static efp_status round_unproved(block *outputs, worker *self, const rounding *how) {
    efp_count_loop(LOOP_GROUPS_IN_DIGITS);
    const group_call *call = how->call;
    efp_worker_engine alone;
    efp_worker_engine_start(&alone, &outputs->work->team, self);
    size_t size = efp_result_size(&call->formula);
    efp_target results = {calloc(how->unproved, size + sizeof(bool)), NULL};
    if (!results.values) return EFP_NO_MEMORY;
    if (call->target.empty) results.empty = (bool *)results.values + how->unproved * size;
    efp_totals *totals = NULL;
    efp_status status = efp_create(how->unproved, &totals);
    if (!status) status = sum_unproved(outputs, self, how, totals);
    if (!status) status = efp_round(&alone.engine, totals, &call->formula, results);
    for (size_t bin = 0; bin < outputs->map.count && !status; bin++) {
        size_t number = how->numbers[bin];
        if (number)
            copy_results(call, results, number - 1, outputs->map,
                         (efp_lanes){.first = bin, .n = 1});
    }
    efp_destroy(totals);
    free(results.values);
    return status;
}

static efp_status sum_block(void *context, void *member, size_t number) {
    job *work = context;
    worker *self = member;
    block outputs;
    plan_block(work, number, &outputs);
    self->table.map = outputs.map;
    efp_status status = add_views(&outputs, self);
    if (!status) status = empty_classes(&self->table, &self->loaded);
    if (status || work->totals) return status ? status : add_table_to_totals(&self->table);
    rounding how = {work->call, .is_reused = work->blocks.views > 1};
    status = round_table(&self->table, &how);
    if (!status && how.unproved) status = round_unproved(&outputs, self, &how);
    free(how.numbers);
    return status;
}

/* Each thread adds some of a block's views to a table of its own. */
static efp_status share_block(void *context, void *member, size_t number) {
    (void)member;
    job *work = context;
    efp_team *team = &work->team;
    block outputs;
    plan_block(work, number, &outputs);
    for (int thread = 0; thread < team->threads; thread++)
        ((worker *)team->workers[thread])->table.map = outputs.map;
    efp_status status = efp_team_run(team, outputs.walk.views, add_view, &outputs);
    for (int thread = 0; thread < team->threads && !status; thread++) {
        worker *own = team->workers[thread];
        status = empty_classes(&own->table, &own->loaded);
        if (!status) status = add_table_to_totals(&own->table);
    }
    return status;
}

static void start_worker(void *context, void *member, char *memory) {
    const job *work = context;
    worker *self = member;
    size_t list = list_length(&work->plan) * sizeof(double);
    self->indices = (int64_t *)memory;
    self->moved = (int64_t *)(memory + list);
    self->run_ends = (uint32_t *)(memory + 2 * list);
    self->keys = (double *)(memory + 3 * list);
    memory += WORKER_LISTS * list;
    efp_loaded_start(&self->loaded, work->team.engine->kernel, &work->input, work->plan.capacity,
                     memory);
    memory += efp_loaded_bytes(work->plan.capacity);
    start_scratch(&self->scratch, &work->plan, work->bins, self, (double *)memory);
    start_table(&self->table, &work->plan, &self->scratch, work->bins, work->copies, work->totals);
    self->table.class_doubles = work->class_doubles;
    self->filling = &self->table;
}

static void release_worker(void *member) { release_table(&((worker *)member)->table); }

/* Returns the lanes of a block. */
static size_t cut_blocks(job *work, const efp_engine *engine) {
    int axis = efp_walk_long_axis(&work->blocks, LANE_PADDING);
    const efp_axis *lane = &work->blocks.axes[axis];
    size_t depth = work->steps.elements;
    bool is_fastest = efp_axis_spacing(lane) < efp_axis_spacing(&work->steps.axes[0]);
    work->mixes_lanes =
        lane->length > 1 && (is_fastest || depth < efp_piece_size(engine, LONG_SUM, 8));
    size_t lanes = efp_piece_size(engine, CACHED_BINS, 40) / work->input.groups.count;
    if (work->mixes_lanes) {
        lanes = GREATEST(LEAST(lanes, MAX_LANES), is_fastest ? efp_piece_size(engine, 16, 2) : 1);
    } else { /* few groups are rounded faster together */
        size_t wanted = lane->stride.of[GROUP] ? CACHED_BINS / depth : SHARING_LANES;
        lanes = LEAST(lanes, wanted);
    }
    efp_walk_cut(&work->blocks, axis, (efp_extent){1, lanes});
    return work->blocks.size.columns;
}

/* Values that are all one need only be counted. */
static void drop_ones(efp_input *input) {
    efp_operand *values = &input->operands[VALUES];
    bool are_ones = values->data && values->type == EFP_BOOL;
    for (int operand = 0; operand < FIRST_MASK; operand++)
        are_ones &= operand == VALUES || operand == GROUP || !input->operands[operand].data;
    for (int axis = 0; axis < input->dimensions; axis++)
        are_ones &= input->axes[axis].length > 0 && input->axes[axis].stride.of[VALUES] == 0;
    if (are_ones && *values->data) values->data = NULL;
}

static void plan_tables(job *work) {
    const group_call *call = work->call;
    const efp_engine *engine = call->engine;
    table_plan *plan = &work->plan;
    size_t lanes = cut_blocks(work, engine);
    plan->engine = engine;
    plan->team = &work->team;
    plan->depth = work->steps.elements;
    size_t longest = efp_piece_size(engine, LONGEST_GROUP_BLOCK, 16);
    plan->capacity = GREATEST(LEAST(longest, lanes * plan->depth), 1);
    efp_terms_plan(&plan->terms, &work->input, call->quantities);
    plan_sets(plan, &work->input);
    plan->sums_powers = !call->totals && suits_powers(&work->input);
    work->bins = lanes * work->input.groups.count;
    bool is_histogram = work->call->groups.edges || work->input.groups.coordinates;
    size_t groups = work->input.groups.count, depth = plan->depth;
    bool is_deep = depth >= efp_piece_size(engine, 8 * groups + LONG_SUM, 30);
    bool has_copies =
        !work->mixes_lanes && !plan->sums_powers && efp_loop_is_on(LOOP_GROUP_COPIES) &&
        (is_deep || (is_histogram && depth >= efp_piece_size(engine, groups + LONG_SUM, 15))) &&
        work->bins <= (is_histogram ? MOST_COPIED_BINS : MOST_COPIED_GROUPS);
    bool has_few_sets = plan->set_count <= MOST_COPIED_SETS;
    work->copies = !has_copies ? 1 : is_deep && has_few_sets ? BIN_COPIES : 2; /* each is read */
    work->class_doubles = class_doubles(plan, work->bins, work->copies, groups);
    if (has_copies) efp_count_loop(LOOP_GROUP_COPIES);
}

static efp_status run_job(job *work) {
    const group_call *call = work->call;
    const efp_engine *engine = call->engine;
    plan_tables(work);
    work->totals = call->totals;

    /* Threads that share a block each have all its bins, and merge them exactly. */
    size_t depth = work->plan.depth;
    int threads = efp_threads_for(engine, 4 * (double)depth * (double)work->blocks.elements);
    bool shares_blocks = work->blocks.views < (size_t)threads && work->bins <= MOST_SHARED_BINS &&
                         work->input.groups.count <= depth / 8 &&
                         (!work->plan.sums_powers || threads > EXACT_POWERS_COST);
    if (!shares_blocks) threads = (int)LEAST((size_t)threads, work->blocks.views);
    efp_totals *merged = NULL;
    if (shares_blocks && !call->totals) {
        if (efp_create(work->blocks.elements * work->input.groups.count, &merged))
            return EFP_NO_MEMORY;
        work->totals = merged;
    }
    efp_worker_kind kind = {sizeof(worker),
                            WORKER_LISTS * list_length(&work->plan) * sizeof(double) +
                                efp_loaded_bytes(work->plan.capacity) +
                                scratch_bytes(&work->plan, work->bins),
                            start_worker, release_worker};
    efp_team *team = &work->team;
    efp_status status = efp_team_create(team, engine, threads, kind, work);
    if (!status)
        status = shares_blocks ? efp_team_run_alone(team, work->blocks.views, share_block, work)
                               : efp_team_run(team, work->blocks.views, sum_block, work);
    efp_team_destroy(team);
    if (merged && !status) status = efp_round(engine, merged, &call->formula, call->target);
    efp_destroy(merged);
    return status;
}

static efp_status group_by_bins(const group_call *call) {
    job *work = malloc(sizeof *work);
    if (!work) return EFP_NO_MEMORY;
    efp_input *input = &work->input;
    memcpy(input, call->input,
           offsetof(efp_input, axes) + (size_t)call->input->dimensions * sizeof(efp_axis));
    drop_ones(input);
    work->call = call;
    work->origin = input->origin;
    efp_walk_arrange(&work->blocks, input, ~input->reduced, &work->origin);
    efp_walk_arrange(&work->steps, input, input->reduced, &work->origin);
    efp_status status = work->blocks.elements > 0 ? run_job(work) : EFP_OK;
    free(work);
    return status;
}

efp_status efp_group(const efp_engine *engine, const efp_input *input, unsigned quantities,
                     efp_totals *totals, const efp_formula *formula, efp_target target) {
    if (!quantities || !input->operands[GROUP].data ||
        (formula && (!efp_form_is_known(formula->form) || formula->parts_apart)))
        return EFP_BAD_ARGUMENT;
    if (input->groups.count >> 40) return EFP_NO_MEMORY;
    if (input->groups.count == 0) return EFP_OK;
    RETURN_CHECKED(efp_checked_group(engine, input, quantities, totals, formula, target));
    group_call call = {engine, input, .quantities = quantities, .totals = totals, .target = target};
    if (formula) call.formula = *formula;
    call.formula.weight_is_count = !input->operands[WEIGHTS].data;
    bool is_done = false;
    efp_status status =
        efp_measure_groups(input->groups.count, input->groups.edges, engine->poll, &call.groups);
    if (!status) status = group_by_rows(&call, &is_done);
    return status || is_done ? status : group_by_bins(&call);
}
