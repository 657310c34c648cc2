/* Sums by group, for ids of any layout. The outputs are taken a block at a time, and each element
 * is added to the slot of its output and group. */
#include "groups.h"

#include <stdlib.h>

#include "table.h"

enum {
    BLOCK = 1024,
    CACHED_SLOTS = 1 << 14, /* of a block, unless one output has more groups */
    SHARING_LANES = 32,     /* outputs that repay reading their ids once */
    MOST_COPIED_GROUPS = 128,
    MOST_COPIED_BINS = 4096, /* of a histogram, whose elements mostly fall in a few */
    SHORTEST_RUN = 3,        /* on average, to repay adding runs */
    SHORTEST_RUN_OF_COPIES = 16,
    MOST_SHARED_SLOTS = 1 << 15
};

typedef struct {
    efp_loaded_block loaded;
    efp_group_table *table; /* NULL until needed */
    void *table_room;
    int64_t *slots, *moved;
    double *scratch;
    efp_run *runs;
    uint8_t *last_keep;
} worker;

typedef struct {
    efp_input input;
    efp_groups groups;
    efp_formula formula;
    efp_table_plan tables;
    efp_team team;
    efp_offsets origin;
    efp_walk blocks;  /* the kept axes */
    efp_walk steps;   /* the reduced axes */
    bool mixes_lanes; /* a block spans several outputs */
    bool reads_nan;   /* the table leaves NaN out, and nothing else is to be */
    bool shares_blocks;
} job;

/* Some outputs along one axis, the lanes, with all their groups. */
typedef struct {
    job *work;
    efp_walk walk;            /* its elements; those of one lane, unless lanes are mixed */
    efp_offsets origin, lane; /* their OUTPUT counts slots */
    size_t repeats;           /* of the walk, a lane apart */
    int64_t group_step;       /* in slots */
    efp_slot_map map;
} block;

/* Turns ids into slots, and finds their runs. */
static efp_places find_places(const block *outputs, worker *self, const efp_block_view *view) {
    const job *work = outputs->work;
    const efp_kernel *kernel = self->loaded.kernel;
    efp_places places = {.slots = self->slots,
                         .n = view->extent.rows * view->extent.columns,
                         .nowhere = (int64_t)work->tables.slots,
                         .runs = self->runs};
    efp_read_ids(kernel, &work->input, &work->groups, view, self->slots, self->scratch);
    if (work->tables.slots != work->groups.count) {
        efp_slot_steps steps = {
            (int64_t)work->groups.count, places.nowhere, outputs->group_step, 0, 0, 0};
        if (work->mixes_lanes) {
            steps.first = view->at.of[OUTPUT];
            steps.row = view->pitch->of[OUTPUT];
            steps.column = view->stride->of[OUTPUT];
        }
        kernel->group->place(places.slots, view->extent, steps, self->slots);
    }
    size_t shortest =
        work->tables.has_copies && outputs->repeats == 1 ? SHORTEST_RUN_OF_COPIES : SHORTEST_RUN;
    places.run_count =
        kernel->group->find_runs(places.slots, places.n, places.nowhere, shortest, self->runs);
    return places;
}

static efp_status open_table(worker *self, const block *outputs) {
    if (!self->table)
        self->table = efp_group_table_create(&outputs->work->tables, self, self->table_room);
    if (!self->table) return EFP_NO_MEMORY;
    efp_group_table_open(self->table, outputs->map);
    return EFP_OK;
}

/* Whether a block keeps what the last one did, if there `was_one`. */
static bool keeps_the_same(worker *self, bool was_one) {
    const efp_loaded_block *loaded = &self->loaded;
    bool same = was_one && self->last_keep[loaded->size] == !loaded->keep &&
                (!loaded->keep || memcmp(self->last_keep, loaded->keep, loaded->size) == 0);
    if (!same && loaded->keep) memcpy(self->last_keep, loaded->keep, loaded->size);
    self->last_keep[loaded->size] = !loaded->keep;
    return same;
}

static efp_status add_view(void *context, void *member, size_t number) {
    const block *outputs = context;
    worker *self = member;
    efp_loaded_block *loaded = &self->loaded;
    efp_block_view view;
    efp_walk_locate(&outputs->walk, number, &outputs->origin, &view);
    efp_offsets ahead = outputs->repeats > 1 ? outputs->lane : efp_view_ahead(&view);
    efp_places found = {0};
    bool may_repeat =
        outputs->repeats > 1 && !outputs->lane.of[GROUP] && !outputs->lane.of[WEIGHTS];
    efp_status status = EFP_OK;
    for (size_t lane = 0; lane < outputs->repeats && !status; lane++) {
        if (lane > 0) efp_advance(&view.at, &outputs->lane, 1);
        if (!efp_loaded_fetch(loaded, &view, &ahead)) continue;
        if (!outputs->work->reads_nan || loaded->filter != DROP_NAN) efp_loaded_select(loaded);
        bool was_found = found.slots;
        if (!was_found || outputs->lane.of[GROUP]) found = find_places(outputs, self, &view);
        efp_places places = found;
        places.repeats = may_repeat && places.run_count && keeps_the_same(self, was_found);
        places.base = (int64_t)lane * outputs->lane.of[OUTPUT];
        if (places.base && !places.run_count) {
            efp_slot_steps steps = {places.nowhere, places.nowhere, 1, places.base, 0, 0};
            loaded->kernel->group->place(places.slots, (efp_extent){1, places.n}, steps,
                                         self->moved);
            places.slots = self->moved;
            places.base = 0;
        }
        status = efp_group_table_add(self->table, loaded, &places);
        if (!status) status = efp_team_progress(&outputs->work->team, self, 4 * loaded->size);
    }
    return status;
}

/* Slots are in the order of their outputs. */
static void plan_block(job *work, size_t number, block *outputs) {
    efp_block_view view;
    efp_walk_locate(&work->blocks, number, &work->origin, &view);
    size_t lanes = view.extent.columns;
    size_t groups = work->groups.count;
    ptrdiff_t lane_step = view.stride->of[OUTPUT];
    ptrdiff_t group_step = work->input.groups.step;
    bool by_lane = lanes == 1 || labs(lane_step) > group_step;
    outputs->work = work;
    outputs->map =
        (efp_slot_map){lanes * groups, by_lane ? groups : lanes, view.at.of[OUTPUT],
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
    efp_walk_cut_whole(walk, work->tables.capacity, false);
}

static efp_status close_table(void *context, void *member, size_t thread) {
    (void)member;
    return efp_group_table_close(((worker *)((job *)context)->team.workers[thread])->table);
}

static efp_status sum_block(void *context, void *member, size_t number) {
    job *work = context;
    efp_team *team = &work->team;
    block outputs;
    plan_block(work, number, &outputs);
    efp_status status = open_table(member, &outputs);
    if (!work->shares_blocks) {
        for (size_t view = 0; view < outputs.walk.views && !status; view++)
            status = add_view(&outputs, member, view);
        return status ? status : efp_group_table_close(((worker *)member)->table);
    }
    for (int thread = 1; thread < team->threads && !status; thread++)
        status = open_table(team->workers[thread], &outputs);
    if (!status) status = efp_team_run(team, outputs.walk.views, add_view, &outputs);
    return status ? status : efp_team_run_alone(team, (size_t)team->threads, close_table, work);
}

static size_t list_bytes(const job *work) { return padded(work->tables.capacity) * sizeof(double); }

static void start_worker(void *context, void *member, char *memory) {
    const job *work = context;
    worker *self = member;
    size_t list = list_bytes(work);
    self->table = NULL;
    self->table_room = memory + 8 * list + efp_loaded_bytes(work->tables.capacity);
    self->slots = (int64_t *)memory;
    self->moved = (int64_t *)(memory + list);
    self->runs = (efp_run *)(memory + 2 * list);
    self->last_keep = (uint8_t *)memory + 7 * list;
    self->scratch = (double *)(memory + 4 * list);
    efp_loaded_start(&self->loaded, work->team.engine->kernel, &work->input, work->tables.capacity,
                     memory + 8 * list);
}

static void release_worker(void *member) { efp_group_table_destroy(((worker *)member)->table); }

/* Returns the lanes of a block. */
static size_t cut_blocks(job *work, const efp_engine *engine) {
    int axis = efp_walk_long_axis(&work->blocks, LANE_PADDING);
    const efp_axis *lane = &work->blocks.axes[axis];
    size_t depth = work->steps.elements;
    bool is_fastest = efp_axis_spacing(lane) < efp_axis_spacing(&work->steps.axes[0]);
    work->mixes_lanes =
        lane->length > 1 && (is_fastest || depth < efp_piece_size(engine, LONG_SUM, 8));
    size_t lanes = efp_piece_size(engine, CACHED_SLOTS, 40) / work->groups.count;
    if (work->mixes_lanes) {
        lanes = GREATEST(LEAST(lanes, BLOCK), is_fastest ? efp_piece_size(engine, 16, 2) : 1);
    } else { /* few groups are rounded faster together */
        size_t wanted = lane->stride.of[GROUP] ? (size_t)16 * BLOCK / depth : SHARING_LANES;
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

/* Where only NaN can be left out, the loop that adds the values also skips and counts them. */
static void plan_terms(job *work, unsigned quantities) {
    const efp_input *input = &work->input;
    efp_terms *terms = &work->tables.terms;
    efp_terms_plan(terms, input, quantities);
    const efp_term *last = &terms->list[terms->count - 1];
    bool is_plain = input->operands[VALUES].data && !has_two_streams(&input->operands[VALUES]) &&
                    !input->operands[WEIGHTS].data && !input->operands[COVARIATE].data &&
                    !input->mask_count && !input->block_edges && terms->count > 0 &&
                    terms->list->quantity == SUM_REAL;
    work->reads_nan = is_plain && (terms->count == 1 || last[-1].factors[0] != KEPT);
    const efp_term *second = terms->list + 1;
    bool has_squares = terms->count > 1 && second->quantity == SQUARES && second->count == 2 &&
                       second->factors[0] == VALUE_FIRST && second->factors[1] == VALUE_FIRST;
    work->tables.squares = has_squares ? second : NULL;
    work->tables.counted = work->reads_nan && last->factors[0] == KEPT ? last : NULL;
}

static efp_status run_job(job *work, const efp_group_call *call) {
    const efp_engine *engine = call->engine;
    efp_table_plan *tables = &work->tables;
    size_t lanes = cut_blocks(work, engine);
    size_t depth = work->steps.elements;
    tables->team = &work->team;
    tables->slots = lanes * work->groups.count;
    tables->depth = depth;
    tables->is_used_once = work->blocks.views == 1;
    bool is_binned = work->groups.edges || work->input.groups.coordinates;
    tables->has_copies = !work->mixes_lanes &&
                         depth >= efp_piece_size(engine, 8 * work->groups.count + LONG_SUM, 30) &&
                         tables->slots <= (is_binned ? MOST_COPIED_BINS : MOST_COPIED_GROUPS);
    plan_terms(work, call->quantities);
    size_t loaded = tables->terms.count == 1 ? 2 * BLOCK : BLOCK; /* one term has few buffers */
    tables->capacity = GREATEST(LEAST(efp_piece_size(engine, loaded, 16), lanes * depth), 1);
    tables->totals = call->totals;
    if (call->formula) work->formula = *call->formula;
    work->formula.weight_is_count = !work->input.operands[WEIGHTS].data;
    tables->formula = &work->formula;
    tables->target = call->target;

    /* Threads that share a block each have all its slots, and merge them as digits. */
    int threads = efp_threads_for(engine, 4 * (double)depth * (double)work->blocks.elements);
    work->shares_blocks = work->blocks.views < (size_t)threads &&
                          tables->slots <= LEAST(MOST_SHARED_SLOTS, lanes * depth / 8);
    if (!work->shares_blocks) threads = (int)LEAST((size_t)threads, work->blocks.views);
    efp_totals *merged = NULL;
    if (work->shares_blocks && !call->totals) {
        if (efp_create(work->blocks.elements * work->groups.count, &merged)) return EFP_NO_MEMORY;
        tables->totals = merged;
    }
    efp_worker_kind kind = {sizeof(worker),
                            8 * list_bytes(work) + efp_loaded_bytes(tables->capacity) +
                                efp_group_table_bytes(tables),
                            start_worker, release_worker};
    efp_status status = efp_team_create(&work->team, engine, threads, kind, work);
    if (!status)
        status = (work->shares_blocks ? efp_team_run_alone : efp_team_run)(
            &work->team, work->blocks.views, sum_block, work);
    efp_team_destroy(&work->team);
    if (merged && !status) status = efp_round(engine, merged, call->formula, call->target);
    efp_destroy(merged);
    return status;
}

static efp_status group_by_slots(const efp_group_call *call) {
    job *work = malloc(sizeof *work);
    if (!work) return EFP_NO_MEMORY;
    efp_input *input = &work->input;
    memcpy(input, call->input,
           offsetof(efp_input, axes) + (size_t)call->input->dimensions * sizeof(efp_axis));
    drop_ones(input);
    work->groups = efp_measure_groups(input->groups.count, input->groups.edges);
    work->origin = input->origin;
    efp_walk_arrange(&work->blocks, input, ~input->reduced, &work->origin);
    efp_walk_arrange(&work->steps, input, input->reduced, &work->origin);
    efp_status status = work->blocks.elements > 0 ? run_job(work, call) : EFP_OK;
    free(work);
    return status;
}

efp_status efp_group(const efp_engine *engine, const efp_input *input, unsigned quantities,
                     efp_totals *totals, const efp_formula *formula, efp_target target) {
    if (!quantities || !input->operands[GROUP].data ||
        (formula && !efp_form_is_known(formula->form)))
        return EFP_BAD_ARGUMENT;
    if (input->groups.count >> 40) return EFP_NO_MEMORY;
    if (input->groups.count == 0) return EFP_OK;
    efp_group_call call = {engine, input, quantities, totals, formula, target};
    bool is_done = false;
    efp_status status = efp_group_rows(&call, &is_done);
    return status || is_done ? status : group_by_slots(&call);
}
