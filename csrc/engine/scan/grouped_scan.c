/* Running sums by group. Each group becomes a line of the ordinary scan, in place or in a copy. */
#include <stdlib.h>

#include "scan.h"

enum {
    BATCH = 1 << 16,        /* elements that are copied together, and stay in the cache */
    LINES_ACROSS = 1 << 10, /* of a batch, if they are nearer in memory than their steps */
    FEWEST_LINES = 8,       /* and if they are not */
    MOVED_ARRAYS = 2 + MAX_MASKS + 2
};

/* An array that has an ordered copy. Its offsets count `unit` bytes. */
typedef struct {
    char *given, *copy;
    int operand;
    size_t size, unit;
} moved_array;

typedef struct {
    const efp_engine *engine;
    const efp_input *input;
    const efp_formula *formula;
    efp_target target; /* of the scans */
    efp_totals *starts;
    group_lines groups;
    efp_offsets origin, step;
    /* The copies have two axes of lines, and these strides and offsets. */
    efp_offsets copy_strides[2], copy_step, copy_origin;
    moved_array moved[MOVED_ARRAYS];
    int moved_count;
    efp_walk lines;
    efp_input piece; /* its axes are the steps, the groups, and then those of the lines */
} grouped_scan;

static efp_status scan_rectangle(grouped_scan *work, rectangle own, efp_offsets origin,
                                 const efp_offsets *step) {
    efp_input *piece = &work->piece;
    const ptrdiff_t lines = (ptrdiff_t)work->lines.elements;
    piece->origin = origin;
    piece->axes[0] = (efp_axis){.length = own.length};
    piece->axes[1] = (efp_axis){.length = own.groups};
    efp_advance(&piece->origin, step, (ptrdiff_t)own.first);
    efp_advance(&piece->axes[0].stride, step, (ptrdiff_t)own.step);
    efp_advance(&piece->axes[1].stride, step, (ptrdiff_t)own.pitch);
    piece->origin.of[INDEX] += (ptrdiff_t)own.rank * lines;
    piece->axes[1].stride.of[INDEX] = lines;
    return efp_scan(work->engine, piece, NULL, work->starts, work->formula, work->target);
}

/* Weights and masks that are the same at each step are read where they are. */
static void list_moved(grouped_scan *work) {
    const efp_input *input = work->input;
    moved_array *next = work->moved;
    for (int i = 0; i < FIRST_MASK + input->mask_count; i++) {
        if (i != VALUES && !work->step.of[i]) continue;
        const efp_operand own =
            i < FIRST_MASK ? input->operands[i]
                           : (efp_operand){input->masks[i - FIRST_MASK].data, .type = EFP_BOOL};
        *next++ = (moved_array){(char *)own.data, NULL, i,
                                (size_t)efp_types[own.type].size << own.is_complex, 1};
    }
    const size_t size = efp_result_size(work->formula);
    *next++ = (moved_array){work->target.values, NULL, OUTPUT, size, size};
    if (work->target.empty) *next++ = (moved_array){(char *)work->target.empty, NULL, OUTPUT, 1, 1};
    work->moved_count = (int)(next - work->moved);
}

static bool is_inner(const grouped_scan *work, int axis) {
    return efp_axis_spacing(&work->lines.axes[axis]) <
           efp_axis_spacing(&(efp_axis){.stride = work->step});
}

/* A copy of `steps` has the order and the directions of the values' memory. Returns its bytes. */
static size_t lay_out_copy(grouped_scan *work, const moved_array *array, size_t steps) {
    const int operand = array->operand, inner = is_inner(work, 0) + is_inner(work, 1);
    const size_t lengths[] = {work->lines.size.columns, work->lines.size.rows};
    ptrdiff_t stride = (ptrdiff_t)(array->size / array->unit);
    work->copy_origin.of[operand] = 0;
    for (int axis = 0; axis <= 2; axis++) {
        if (axis == inner) work->copy_step.of[operand] = stride;
        if (axis == inner) stride *= (ptrdiff_t)steps;
        if (axis == 2) break;
        const ptrdiff_t given = work->lines.axes[axis].stride.of[operand];
        work->copy_strides[axis].of[operand] = given < 0 ? -stride : given > 0 ? stride : 0;
        if (given < 0) work->copy_origin.of[operand] += stride * (ptrdiff_t)(lengths[axis] - 1);
        if (given) stride *= (ptrdiff_t)lengths[axis];
    }
    return padded((size_t)stride * array->unit / sizeof(double) + 1) * sizeof(double);
}

/* Returns the memory of all copies, in which what is read starts as zeros if `clears`. */
static char *make_copies(grouped_scan *work, size_t steps, bool clears) {
    size_t ends[MOVED_ARRAYS + 1] = {0};
    for (int axis = 0; axis < 2; axis++) work->copy_strides[axis] = work->lines.axes[axis].stride;
    work->copy_step = (efp_offsets){0};
    for (int i = 0; i < work->moved_count; i++)
        ends[i + 1] = ends[i] + lay_out_copy(work, &work->moved[i], steps);
    char *memory = malloc(ends[work->moved_count] + CACHE_LINE);
    if (!memory) return NULL;
    efp_use_large_pages(memory, ends[work->moved_count]);
    const bool *empty = work->target.empty;
    for (int i = 0; i < work->moved_count; i++) {
        const int operand = work->moved[i].operand;
        char *copy = work->moved[i].copy = memory + -(uintptr_t)memory % CACHE_LINE + ends[i];
        if (operand != OUTPUT && clears) memset(copy, 0, ends[i + 1] - ends[i]);
        if (operand < FIRST_MASK) {
            work->piece.operands[operand].data = copy;
        } else if (operand != OUTPUT) {
            work->piece.masks[operand - FIRST_MASK].data = copy;
        } else if (empty && i == work->moved_count - 1) {
            work->target.empty = (bool *)copy;
        } else {
            work->target.values = copy;
        }
    }
    return memory;
}

/* `index` has each of `n` elements' place in the copy, or else each of `n` places' element. */
typedef struct {
    const int64_t *index;
    size_t n;
    bool has_places;
} ordering;

static efp_status move_array(const grouped_scan *work, const moved_array *array,
                             const efp_block_view *view, ordering order) {
    const int operand = array->operand;
    const ptrdiff_t unit = (ptrdiff_t)array->unit;
    const size_t rows = view->pitch->of[operand] ? view->extent.rows : 1;
    const size_t lines = view->stride->of[operand] ? view->extent.columns : 1;
    const size_t most = MOVED_AT_ONCE / lines + 1;
    efp_status status = EFP_OK;
    for (ptrdiff_t row = 0; row < (ptrdiff_t)rows && !status; row++) {
        const lines_in_memory given = {
            array->given + (view->at.of[operand] + row * view->pitch->of[operand]) * unit,
            view->stride->of[operand] * unit, work->step.of[operand] * unit};
        const lines_in_memory copy = {
            array->copy +
                (work->copy_origin.of[operand] + row * work->copy_strides[1].of[operand]) * unit,
            work->copy_strides[0].of[operand] * unit, work->copy_step.of[operand] * unit};
        for (size_t first = 0; first < order.n && !status; first += most) {
            const size_t steps = LEAST(most, order.n - first);
            lines_in_memory in_order = order.has_places ? given : copy;
            in_order.data += (ptrdiff_t)first * in_order.step;
            move_tile(order.has_places ? copy : given, in_order, lines, order.index + first,
                      (ptrdiff_t)steps, order.has_places == (operand == OUTPUT), array->size);
            status = efp_progress(work->engine->poll, steps * lines);
        }
    }
    return status;
}

static efp_status scan_copy(grouped_scan *work, const efp_block_view *view,
                            const rectangle *rectangles, size_t count, ordering order) {
    efp_offsets origin = view->at;
    efp_status status = EFP_OK;
    for (int i = 0; i < work->moved_count; i++) {
        const int operand = work->moved[i].operand;
        origin.of[operand] = work->copy_origin.of[operand];
        if (operand != OUTPUT && !status) status = move_array(work, &work->moved[i], view, order);
    }
    work->piece.dimensions = 4;
    work->piece.axes[2] = (efp_axis){view->extent.columns, work->copy_strides[0]};
    work->piece.axes[3] = (efp_axis){view->extent.rows, work->copy_strides[1]};
    for (size_t i = 0; i < count && !status; i++)
        status = scan_rectangle(work, rectangles[i], origin, &work->copy_step);
    for (int i = 0; i < work->moved_count && !status; i++) {
        if (work->moved[i].operand == OUTPUT)
            status = move_array(work, &work->moved[i], view, order);
    }
    return status;
}

static size_t cut_lines(grouped_scan *work, size_t lines) {
    const size_t columns = LEAST(work->lines.axes[0].length, lines);
    efp_walk_cut(&work->lines, 0, (efp_extent){lines / columns, columns});
    return work->lines.size.rows * work->lines.size.columns;
}

/* A few whole lines at a time, each read in order. */
static efp_status scan_along(grouped_scan *work, const int64_t *places, size_t length) {
    const group_lines *groups = &work->groups;
    cut_lines(work, efp_piece_size(work->engine, GREATEST(BATCH / groups->n, FEWEST_LINES), 3));
    char *memory = make_copies(work, length, true);
    efp_status status = memory ? EFP_OK : EFP_NO_MEMORY;
    for (size_t number = 0; number < work->lines.views && !status; number++) {
        efp_block_view view;
        efp_walk_locate(&work->lines, number, &work->origin, &view);
        status = scan_copy(work, &view, groups->rectangles, groups->count,
                           (ordering){places, groups->n, true});
    }
    free(memory);
    return status;
}

/* The rows of a few groups at a time. */
static efp_status scan_across(grouped_scan *work, const int64_t *places, size_t length) {
    const group_lines *groups = &work->groups;
    const size_t longest = groups->rectangles[0].length;
    const size_t batch = efp_piece_size(work->engine, BATCH, 32);
    const size_t lines =
        cut_lines(work, GREATEST(batch / longest, efp_piece_size(work->engine, LINES_ACROSS, 5)));
    const size_t steps = LEAST(GREATEST(batch / lines, longest), length);
    char *memory = make_copies(work, steps, false);
    int64_t *order = malloc(length * sizeof *order);
    efp_status status = memory && order ? EFP_OK : EFP_NO_MEMORY;
    if (order) memset(order, -1, length * sizeof *order);
    for (size_t i = 0; i < groups->n && order; i++) {
        if (places[i] >= 0) order[places[i]] = (int64_t)i;
    }
    for (size_t number = 0; number < work->lines.views && !status; number++) {
        efp_block_view view;
        efp_walk_locate(&work->lines, number, &work->origin, &view);
        for (const rectangle *all = groups->rectangles; all < groups->rectangles + groups->count;
             all++) {
            rectangle own = {.length = all->length, .pitch = all->length, .step = 1};
            for (size_t row = 0; row < all->groups && !status; row += own.groups) {
                own.rank = all->rank + row;
                own.groups = LEAST(steps / own.length, all->groups - row);
                const ordering part = {order + all->first + row * own.length,
                                       own.groups * own.length, false};
                status = scan_copy(work, &view, &own, 1, part);
            }
        }
    }
    free(order);
    free(memory);
    return status;
}

/* Puts the totals that the groups start from in the order of their ranks. */
static efp_status rank_starts(grouped_scan *work, const efp_totals *start) {
    const group_lines *groups = &work->groups;
    if (!start || groups->status) return groups->status;
    const size_t lines = groups->lines, count = groups->met * lines;
    ptrdiff_t *index = malloc((count + 1) * sizeof *index);
    if (!index) return EFP_NO_MEMORY;
    for (size_t rank = 0; rank < groups->met; rank++) {
        for (size_t line = 0; line < lines; line++)
            index[rank * lines + line] = (ptrdiff_t)((size_t)groups->ranked[rank] * lines + line);
    }
    const efp_status status =
        efp_totals_gather(start, index, count, &work->starts, work->engine->poll);
    free(index);
    return status;
}

static efp_status scan_in_place(grouped_scan *work, const efp_totals *start) {
    efp_status status = rank_starts(work, start);
    work->piece.dimensions = 2 + work->lines.dimensions;
    memcpy(work->piece.axes + 2, work->lines.axes,
           (size_t)work->lines.dimensions * sizeof(efp_axis));
    for (size_t i = 0; i < work->groups.count && !status; i++)
        status = scan_rectangle(work, work->groups.rectangles[i], work->origin, &work->step);
    return status;
}

static efp_status scan_copies(grouped_scan *work, const efp_totals *start) {
    int64_t *places = malloc(work->groups.n * sizeof *places);
    if (!places) return EFP_NO_MEMORY;
    efp_use_large_pages((char *)places, work->groups.n * sizeof *places);
    const size_t length = place_side_by_side(&work->groups, places);
    efp_status status = rank_starts(work, start);
    size_t across = 1;
    for (int axis = 0; axis < 2; axis++)
        across *= is_inner(work, axis) ? work->lines.axes[axis].length : 1;
    list_moved(work);
    if (!status && length)
        status = (across >= efp_piece_size(work->engine, FEWEST_LINES, 3)
                      ? scan_across
                      : scan_along)(work, places, length);
    free(places);
    return status;
}

efp_status efp_scan_by(const efp_engine *engine, const efp_input *input, const int64_t *ids,
                       size_t groups, const efp_totals *start, const efp_formula *formula,
                       efp_target target) {
    grouped_scan *work = malloc(sizeof *work);
    if (!work) return EFP_NO_MEMORY;
    const efp_axis *along = &input->axes[__builtin_ctzll(input->reduced)];
    work->engine = engine;
    work->input = input;
    work->formula = formula;
    work->target = target;
    work->starts = NULL;
    work->origin = input->origin;
    work->step = along->stride;
    efp_walk_arrange(&work->lines, input, ~input->reduced, &work->origin);
    memcpy(&work->piece, input, offsetof(efp_input, axes));
    work->piece.reduced = 1;
    work->groups = (group_lines){.poll = engine->poll,
                                 .ids = ids,
                                 .n = along->length,
                                 .lines = work->lines.elements,
                                 .groups = groups};
    efp_status status = EFP_NO_MEMORY;
    if (start_group_lines(&work->groups))
        status = (find_runs(&work->groups) || find_turns(&work->groups) ? scan_in_place
                                                                        : scan_copies)(work, start);
    free(work->groups.rectangles);
    efp_destroy(work->starts);
    free(work);
    return status;
}
