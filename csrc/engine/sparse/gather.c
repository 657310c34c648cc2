/* The general method, for any statistic. The elements that some rows touch are copied side by side,
 * once for each entry, and efp_group sums them with the rows as their ids. */
#include <stdlib.h>

#include "sparse.h"

enum { GATHERED_ELEMENTS = 1 << 15, LISTED_ENTRIES = 1 << 10, LARGEST_RESULT = 16 };

/* A row, in the lane that is `lane` steps along the view. */
typedef struct {
    size_t group, lane, end; /* of its entries in the list */
} listed_row;

/* One thread's list of rows that wait to be summed, and its room to do so. */
typedef struct {
    sparse_call *call;
    efp_worker_engine own;
    const void *worker;
    size_t row_count, entry_count;
    size_t room, element_room; /* for rows or entries, and for those times the lanes */
    listed_row *rows;          /* the start of the one allocation */
    size_t *columns;
    int32_t *ids;
    char *copies[ARRAYS], *results;
    bool *empty;
    efp_input tile;
} gatherer;

/* Zero for an array that is not read at the columns. */
static size_t gathered_size(const efp_input *input, int array) {
    if (array >= FIRST_MASK) return array - FIRST_MASK < input->mask_count;
    const efp_operand *operand = &input->operands[array];
    return array == GROUP || array == WEIGHTS || !operand->data ? 0 : size_of_operand(operand);
}

static const char **array_of(efp_input *input, int array) {
    return array < FIRST_MASK ? &input->operands[array].data
                              : &input->masks[array - FIRST_MASK].data;
}

static void start_gatherer(gatherer *self, sparse_call *call, const void *worker) {
    memset(self, 0, offsetof(gatherer, tile));
    self->call = call;
    self->worker = worker;
}

static void clear_list(gatherer *self) { self->row_count = self->entry_count = 0; }

static bool has_room(const gatherer *self, span entries) {
    return self->row_count < self->room && length_of(entries) <= self->room - self->entry_count;
}

static void *take_memory(char **memory, size_t bytes) {
    void *taken = *memory;
    *memory += padded(bytes);
    return taken;
}

/* For an empty list. */
static efp_status make_room_for(gatherer *self, span entries) {
    if (has_room(self, entries)) return EFP_OK;
    const efp_input *input = self->call->input;
    const efp_engine *engine = self->call->engine;
    const size_t room = GREATEST(length_of(entries), efp_piece_size(engine, LISTED_ENTRIES, 6));
    const size_t elements = GREATEST(room, efp_piece_size(engine, GATHERED_ELEMENTS, 30));
    const size_t weight = size_of_operand(&input->operands[WEIGHTS]);
    size_t element = LARGEST_RESULT + sizeof(bool);
    for (int array = 0; array < ARRAYS; array++) element += gathered_size(input, array);
    free(self->rows);
    char *memory = malloc(padded(room) * (sizeof(listed_row) + sizeof(size_t) + 4 + weight) +
                          padded(elements) * element);
    self->rows = (listed_row *)memory;
    self->room = memory ? room : 0;
    if (!memory) return EFP_NO_MEMORY;
    self->element_room = elements;
    memory += padded(room) * sizeof(listed_row);
    self->columns = take_memory(&memory, room * sizeof(size_t));
    self->ids = take_memory(&memory, room * sizeof(int32_t));
    self->results = take_memory(&memory, elements * LARGEST_RESULT);
    self->empty = take_memory(&memory, elements);
    for (int array = 0; array < ARRAYS; array++) {
        self->copies[array] = take_memory(
            &memory, array == WEIGHTS ? room * weight : elements * gathered_size(input, array));
    }
    return EFP_OK;
}

/* By its bits, since a weight may have any type. */
EFP_INLINE bool is_zero_weight(const char *weight, const efp_operand *of, size_t size) {
    const size_t part = size >> of->is_complex;
    uint64_t words[2] = {0};
    memcpy(words, weight, size);
    uint64_t signs = is_integer(of->type) ? 0 : UINT64_C(1) << (8 * part - 1);
    if (size == sizeof(uint64_t)) signs |= signs << 32;
    return ((words[0] | words[1]) & ~signs) == 0;
}

EFP_INLINE efp_status list_entries(gatherer *self, span entries, size_t size) {
    const efp_input *input = self->call->input;
    const efp_operand weights = input->operands[WEIGHTS];
    size_t n = self->entry_count;
    for (size_t entry = entries.first; entry < entries.end; entry++) {
        self->columns[n] = efp_index_at(input->matrix.columns, entry);
        if (self->columns[n] >= column_count(self->call)) return EFP_BAD_ID;
        self->ids[n] = (int32_t)self->row_count;
        char *weight = memcpy(self->copies[WEIGHTS] + n * size, weights.data + entry * size, size);
        n += !is_zero_weight(weight, &weights, size);
    }
    self->entry_count = n;
    return EFP_OK;
}

/* The list must have room. */
static efp_status list_row(gatherer *self, size_t group, size_t lane, span entries) {
    const size_t size = size_of_operand(&self->call->input->operands[WEIGHTS]);
    efp_status status = size == 8   ? list_entries(self, entries, 8)
                        : size == 4 ? list_entries(self, entries, 4)
                                    : list_entries(self, entries, size);
    self->rows[self->row_count++] = (listed_row){group, lane, self->entry_count};
    return status;
}

EFP_INLINE void gather_as(const gatherer *self, int array, const char *first, ptrdiff_t stride,
                          size_t lanes, size_t size) {
    char *to = self->copies[array];
    for (size_t i = 0, entry = 0; i < self->row_count; i++) {
        const char *line = first + (ptrdiff_t)self->rows[i].lane * stride;
        for (const size_t end = self->rows[i].end; entry < end; entry++) {
            const char *from = line + offset_of_column(self->call, array, self->columns[entry]);
            for (size_t lane = 0; lane < lanes; lane++, to += size)
                memcpy(to, from + (ptrdiff_t)lane * stride, size);
        }
    }
}

/* A tile's axes. */
enum { ENTRIES, LANES };

/* An array that is the same in all lanes is copied for one. */
static void gather_array(gatherer *self, int array, const efp_block_view *view) {
    efp_input *tile = &self->tile;
    const size_t size = gathered_size(tile, array);
    if (size == 0) return;
    const ptrdiff_t stride = view->stride->of[array];
    const size_t lanes = stride ? view->extent.columns : 1;
    const char *first = *array_of(tile, array) + view->at.of[array];
    size == 8   ? gather_as(self, array, first, stride, lanes, 8)
    : size == 4 ? gather_as(self, array, first, stride, lanes, 4)
    : size == 1 ? gather_as(self, array, first, stride, lanes, 1)
                : gather_as(self, array, first, stride, lanes, size);
    *array_of(tile, array) = self->copies[array];
    tile->axes[ENTRIES].stride.of[array] = (ptrdiff_t)(lanes * size);
    tile->axes[LANES].stride.of[array] = stride ? (ptrdiff_t)size : 0;
}

static void gather_tile(gatherer *self, const efp_block_view *view) {
    efp_input *tile = &self->tile;
    memcpy(tile, self->call->input, offsetof(efp_input, axes));
    memset(&tile->groups, 0, sizeof tile->groups);
    tile->groups.count = self->row_count;
    tile->matrix = (efp_matrix){0};
    tile->origin = (efp_offsets){0};
    tile->reduced = 1 << ENTRIES;
    tile->dimensions = 2;
    tile->axes[ENTRIES] = (efp_axis){.length = self->entry_count};
    tile->axes[LANES] = (efp_axis){.length = view->extent.columns};
    for (int array = 0; array < ARRAYS; array++) gather_array(self, array, view);
    tile->operands[WEIGHTS].data = self->copies[WEIGHTS];
    tile->operands[GROUP] = (efp_operand){.data = (const char *)self->ids, .type = EFP_INT32};
    tile->axes[ENTRIES].stride.of[WEIGHTS] = (ptrdiff_t)size_of_operand(&tile->operands[WEIGHTS]);
    tile->axes[ENTRIES].stride.of[GROUP] = sizeof *self->ids;
}

static ptrdiff_t output_of(const gatherer *self, const efp_block_view *view, size_t number) {
    const listed_row *row = &self->rows[number];
    return view->at.of[OUTPUT] + (ptrdiff_t)row->group * self->call->input->groups.step +
           (ptrdiff_t)row->lane * view->stride->of[OUTPUT];
}

EFP_INLINE void scatter_as(const gatherer *self, const efp_block_view *view, char *to,
                           const char *from, size_t size) {
    const ptrdiff_t step = view->stride->of[OUTPUT] * (ptrdiff_t)size;
    for (size_t i = 0; i < self->row_count; i++) {
        char *line = to + output_of(self, view, i) * (ptrdiff_t)size;
        for (size_t lane = 0; lane < view->extent.columns; lane++, from += size)
            memcpy(line + (ptrdiff_t)lane * step, from, size);
    }
}

static efp_status round_tile(gatherer *self, const efp_block_view *view) {
    const sparse_call *call = self->call;
    const size_t size = efp_result_size(&call->formula), lanes = view->extent.columns;
    self->tile.groups.step = (ptrdiff_t)lanes;
    self->tile.axes[LANES].stride.of[OUTPUT] = 1;
    memset(self->results, 0, self->row_count * lanes * size);
    memset(self->empty, 0, self->row_count * lanes);
    efp_status status =
        efp_group(&self->own.engine, &self->tile, call->quantities, NULL, &call->formula,
                  (efp_target){self->results, call->target.empty ? self->empty : NULL});
    if (status) return status;
    size == 8   ? scatter_as(self, view, call->target.values, self->results, 8)
    : size == 4 ? scatter_as(self, view, call->target.values, self->results, 4)
                : scatter_as(self, view, call->target.values, self->results, size);
    if (call->target.empty)
        scatter_as(self, view, (char *)call->target.empty, (const char *)self->empty, 1);
    return EFP_OK;
}

/* The listed rows follow each other. */
static efp_status keep_tile(gatherer *self, const efp_block_view *view) {
    const sparse_call *call = self->call;
    self->tile.groups.step = call->input->groups.step;
    self->tile.origin.of[OUTPUT] = output_of(self, view, 0);
    self->tile.axes[LANES].stride.of[OUTPUT] = view->stride->of[OUTPUT];
    return efp_group(&self->own.engine, &self->tile, call->quantities, call->totals, NULL,
                     (efp_target){0});
}

/* Gives each listed row its outputs, in as many lanes as the view has. */
static efp_status sum_list(gatherer *self, efp_block_view view) {
    sparse_call *call = self->call;
    if (self->row_count == 0 || (call->totals && self->entry_count == 0)) return EFP_OK;
    efp_worker_engine_start(&self->own, &call->team, self->worker);
    if (call->team.threads == 1) self->own.engine.threads = call->engine->threads;
    const size_t depth = GREATEST(self->row_count, self->entry_count);
    efp_status status = EFP_OK;
    for (size_t left = view.extent.columns; left > 0 && !status; left -= view.extent.columns) {
        view.extent.columns = LEAST(left, self->element_room / depth);
        gather_tile(self, &view);
        status = call->totals ? keep_tile(self, &view) : round_tile(self, &view);
        if (!status)
            status = efp_team_progress(&call->team, self->worker, depth * view.extent.columns);
        efp_advance(&view.at, view.stride, (ptrdiff_t)view.extent.columns);
    }
    return status;
}

static efp_status sum_list_in_views(gatherer *self, span views, const efp_block_view *other) {
    efp_status status = other ? sum_list(self, *other) : EFP_OK;
    for (size_t number = views.first; number < views.end && !status; number++) {
        efp_block_view view;
        efp_walk_locate(&self->call->lines, number, &self->call->origin, &view);
        status = sum_list(self, view);
    }
    clear_list(self);
    return status;
}

/* In the numbered views, and in any `other`. */
static efp_status gather_rows(gatherer *self, span groups, span views,
                              const efp_block_view *other) {
    efp_count_loop(LOOP_SPARSE_BY_GROUPS);
    efp_status status = EFP_OK;
    for (size_t group = groups.first; group < groups.end && !status; group++) {
        span entries;
        status = find_entries(self->call, group, &entries);
        if (!status && !has_room(self, entries)) status = sum_list_in_views(self, views, other);
        if (!status) status = make_room_for(self, entries);
        if (!status) status = list_row(self, group, 0, entries);
    }
    return status ? status : sum_list_in_views(self, views, other);
}
