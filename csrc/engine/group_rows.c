/* Sums by group where each id belongs to a long row of outputs, as a month does to a field. The
 * rows are sorted by id, and each group is an ordinary reduction down its own. Rows that are evenly
 * spaced are read in place. Others are gathered, a tile at a time. */
#include <stdlib.h>

#include "groups.h"

enum {
    LONG_ROW = 48,
    SMALL_GROUP = 2048,     /* elements that barely repay a reduction of their own */
    TILE_BYTES = 384 << 10, /* of the values, so that a tile stays in the second-level cache */
    NARROWEST_TILE = 256,   /* memory is slow to serve shorter pieces */
    MOST_ROWS = 1 << 15,    /* of one group, which bounds a tile */
    MOST_SORTED = 1 << 20,  /* rows in all */
    PREFETCHED_BYTES = 4096,
    ID_BLOCK = 128,
    ARRAYS = FIRST_MASK + MAX_MASKS
};

typedef struct {
    const efp_group_call *call;
    efp_engine alone;
    efp_team team;
    efp_offsets origin;
    efp_walk tiles, steps; /* the kept axes, and the reduced ones */
    efp_offsets *rows;     /* sorted by group */
    size_t *starts;        /* of each group's, and their end */
    size_t most_rows;
    size_t room[ARRAYS]; /* bytes that a tile takes of each array, if that varies by row */
} job;

typedef struct {
    char *memory;
    efp_input tile;
} worker;

static void arrange(job *work, const efp_group_call *call) {
    const efp_input *input = call->input;
    work->call = call;
    work->origin = input->origin;
    efp_walk_arrange(&work->tiles, input, ~input->reduced, &work->origin);
    efp_walk_arrange(&work->steps, input, input->reduced, &work->origin);
}

bool efp_ids_cover_rows(const efp_group_call *call) {
    const efp_input *input = call->input;
    if (input->block_edges || !input->operands[VALUES].data) return false;
    const efp_axis *fastest = NULL;
    size_t lanes = 1;
    size_t rows = 1;
    for (int i = 0; i < input->dimensions; i++) {
        const efp_axis *axis = &input->axes[i];
        bool is_kept = !(input->reduced >> i & 1);
        if (axis->length == 1) continue;
        if (is_kept && axis->stride.of[GROUP]) return false;
        if (!is_kept && (!fastest || efp_axis_spacing(axis) < efp_axis_spacing(fastest)))
            fastest = axis;
        *(is_kept ? &lanes : &rows) *= axis->length;
    }
    efp_walk kept;
    efp_offsets origin = {0};
    efp_walk_arrange(&kept, input, ~input->reduced, &origin);
    const efp_axis *lane = &kept.axes[0];
    return lanes > 0 && rows <= MOST_SORTED &&
           lane->length >= efp_piece_size(call->engine, LONG_ROW, 3) &&
           (!fastest || efp_axis_spacing(lane) < efp_axis_spacing(fastest)) &&
           lane->length * rows / input->groups.count >=
               efp_piece_size(call->engine, SMALL_GROUP, 1);
}

/* A counting sort. With `rows`, it is the second pass. */
static void visit_rows(job *work, const efp_groups *groups, size_t *next, efp_offsets *rows) {
    _Alignas(CACHE_LINE) int64_t room[ID_BLOCK];
    _Alignas(CACHE_LINE) double scratch[2 * ID_BLOCK];
    for (size_t number = 0; number < work->steps.cells; number++) {
        efp_cell cell;
        efp_walk_locate(&work->steps, number, &work->origin, &cell);
        const int64_t *ids =
            efp_read_ids(work->alone.kernel, work->call->input, groups, &cell, room, scratch);
        for (size_t i = 0; i < cell.extent.rows * cell.extent.columns; i++) {
            if ((size_t)ids[i] == groups->count) continue;
            size_t place = next[ids[i]]++;
            if (!rows) continue;
            rows[place] = (efp_offsets){0};
            efp_advance(&rows[place], &work->origin, -1);
            efp_advance(&rows[place], &cell.at, 1);
            efp_advance(&rows[place], cell.pitch, (ptrdiff_t)(i / cell.extent.columns));
            efp_advance(&rows[place], cell.stride, (ptrdiff_t)(i % cell.extent.columns));
        }
    }
}

static efp_status sort_rows(job *work) {
    efp_groups groups = efp_measure_groups(work->call->input);
    size_t *starts = work->starts = calloc(groups.count + 2, sizeof(size_t));
    if (!starts) return EFP_NO_MEMORY;
    efp_walk_cut_whole(&work->steps, ID_BLOCK, true);
    fpu_state saved = fpu_enter();
    visit_rows(work, &groups, starts + 2, NULL);
    work->most_rows = 0;
    for (size_t group = 0; group < groups.count; group++) {
        work->most_rows = GREATEST(work->most_rows, starts[group + 2]);
        starts[group + 2] += starts[group + 1];
    }
    bool is_wanted = work->most_rows <= MOST_ROWS;
    if (is_wanted) work->rows = malloc((work->steps.elements + 1) * sizeof(efp_offsets));
    if (work->rows) visit_rows(work, &groups, starts + 1, work->rows);
    fpu_leave(saved);
    return is_wanted && !work->rows ? EFP_NO_MEMORY : EFP_OK;
}

/* The operands, and then the masks. */
static const char **data_of(efp_input *input, int array) {
    return array < FIRST_MASK ? &input->operands[array].data
                              : &input->masks[array - FIRST_MASK].data;
}

/* Zero for an array that a tile does not read. */
static size_t element_size(const efp_input *input, int array) {
    if (array >= FIRST_MASK) return array - FIRST_MASK < input->mask_count;
    const efp_operand *operand = &input->operands[array];
    if (array == GROUP || !operand->data) return 0;
    return (size_t)efp_types[operand->type].size << operand->is_complex;
}

static bool is_even(const efp_offsets *rows, size_t count, int array) {
    for (size_t i = 2; i < count; i++) {
        if (rows[i].of[array] - rows[i - 1].of[array] != rows[1].of[array] - rows[0].of[array])
            return false;
    }
    return true;
}

static void gather(const char *data, const efp_offsets *rows, efp_extent extent, int array,
                   ptrdiff_t stride, size_t size, char *to) {
    size_t bytes = extent.columns * size;
    size_t lead = PREFETCHED_BYTES / bytes + 1;
    for (size_t row = 0; row < extent.rows; row++, to += bytes) {
        const char *from = data + rows[row].of[array];
        if (stride != (ptrdiff_t)size) {
            for (size_t i = 0; i < extent.columns; i++)
                memcpy(to + i * size, from + (ptrdiff_t)i * stride, size);
            continue;
        }
        const char *next = data + rows[LEAST(row + lead, extent.rows - 1)].of[array];
        for (size_t i = 0; i < LEAST(bytes, PREFETCHED_BYTES / 2); i += CACHE_LINE)
            __builtin_prefetch(next + i);
        memcpy(to, from, bytes);
    }
}

static efp_status reduce_tile(void *context, void *member, size_t number) {
    job *work = context;
    worker *self = member;
    const efp_group_call *call = work->call;
    size_t group = number / work->tiles.cells;
    const efp_offsets *rows = work->rows + work->starts[group];
    size_t count = work->starts[group + 1] - work->starts[group];
    if (count == 0 && call->totals) return EFP_OK;
    efp_cell cell;
    efp_walk_locate(&work->tiles, number % work->tiles.cells, &work->origin, &cell);
    efp_input *tile = &self->tile;
    memcpy(tile, call->input, offsetof(efp_input, axes));
    tile->operands[GROUP].data = NULL;
    tile->origin = cell.at;
    tile->origin.of[OUTPUT] += (ptrdiff_t)group * call->input->groups.step;
    tile->reduced = 1;
    tile->dimensions = 2;
    tile->axes[0] = (efp_axis){.length = count};
    tile->axes[1] = (efp_axis){cell.extent.columns, *cell.stride};
    char *room = self->memory;
    for (int array = 0; array < ARRAYS && count > 0; room += work->room[array++]) {
        ptrdiff_t *pitch = &tile->axes[0].stride.of[array];
        ptrdiff_t *stride = &tile->axes[1].stride.of[array];
        if (!*data_of(tile, array) || !work->room[array]) continue;
        if (is_even(rows, count, array)) {
            tile->origin.of[array] += rows[0].of[array];
            *pitch = rows[count > 1].of[array] - rows[0].of[array];
            continue;
        }
        size_t size = element_size(tile, array);
        efp_extent extent = {count, *stride ? cell.extent.columns : 1};
        gather(*data_of(tile, array) + cell.at.of[array], rows, extent, array, *stride, size, room);
        *data_of(tile, array) = room;
        tile->origin.of[array] = 0;
        *pitch = (ptrdiff_t)(extent.columns * size);
        if (*stride) *stride = (ptrdiff_t)size;
    }
    efp_status status =
        efp_reduce(&work->alone, tile, call->quantities, call->totals, call->formula, call->target);
    return status ? status
                  : efp_team_progress(&work->team, self, (count + 1) * cell.extent.columns);
}

static void start_worker(void *context, void *member, char *memory) {
    (void)context;
    ((worker *)member)->memory = memory;
}

static efp_status reduce_tiles(job *work) {
    const efp_group_call *call = work->call;
    const efp_input *input = call->input;
    size_t rows = GREATEST(work->most_rows, 1);
    size_t lanes =
        TILE_BYTES / (rows * GREATEST(element_size(input, VALUES), 1)) / CACHE_LINE * CACHE_LINE;
    bool gathers = false;
    for (size_t group = 0; group < input->groups.count && !gathers; group++)
        gathers = !is_even(work->rows + work->starts[group],
                           work->starts[group + 1] - work->starts[group], VALUES);
    lanes = GREATEST(lanes, gathers ? NARROWEST_TILE : LEAST((size_t)(1 << 23) / rows, 1 << 14));
    efp_walk_cut(&work->tiles, 0, (efp_extent){1, efp_piece_size(call->engine, lanes, 20)});
    efp_worker_kind kind = {.size = sizeof(worker), .start = start_worker};
    for (int array = 0; array < ARRAYS; array++) {
        size_t columns = work->tiles.axes[0].stride.of[array] ? work->tiles.size.columns : 1;
        work->room[array] = padded(rows * columns * element_size(input, array));
        kind.extra += work->room[array];
    }
    /* Reductions that do not know of each other cannot share totals. */
    double elements = (double)work->tiles.elements * (double)work->steps.elements;
    int threads = call->totals ? 1 : efp_threads_for(call->engine, elements);
    work->alone.threads = threads > 1 ? 1 : call->engine->threads;
    efp_status status = efp_team_create(&work->team, call->engine, threads, kind, work);
    if (!status)
        status =
            efp_team_run(&work->team, input->groups.count * work->tiles.cells, reduce_tile, work);
    efp_team_destroy(&work->team);
    return status;
}

efp_status efp_group_rows(const efp_group_call *call) {
    job *work = malloc(sizeof *work);
    if (!work) return EFP_NO_MEMORY;
    arrange(work, call);
    work->alone = *call->engine;
    work->alone.poll = NULL;
    work->rows = NULL;
    efp_status status = sort_rows(work);
    if (!status) status = work->rows ? reduce_tiles(work) : efp_group_slots(call);
    free(work->rows);
    free(work->starts);
    free(work);
    return status;
}
