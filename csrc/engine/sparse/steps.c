/* Estimates through many steps. A block of rows is read once, and lists the squares of columns
 * that it needs. For each few steps, those are packed just before the rows that first need them. */
#include "sparse.h"

enum {
    BLOCK_ROWS = 2048,
    BLOCK_TERMS = 1 << 14,    /* after which a block takes no more batches */
    BATCH_TERMS = 1 << 12,    /* unless one row has more */
    SLICE_TERMS = 1 << 14,    /* of a row, for a variance */
    PACKED_COLUMNS = 1 << 16, /* at most */
    CACHED_BYTES = 256 << 10, /* of a pack, after which the next batch starts it anew */
    WHOLE_BYTES = 1 << 20,    /* of a pack that has all columns, and is never started anew */
    SCATTERED_COLUMNS = 1 << 10,
    MOST_PLACES = 1 << 15,
    PACKED_ARRAYS = 1 + MAX_MASKS
};

/* Rows that are rounded together. Square i of the block is number i - base in the pack. */
typedef struct {
    span rows, squares;
    size_t base;
    bool is_finite;
} packed_batch;

/* The sizes of a thread's arrays. */
typedef struct {
    size_t width; /* of a square */
    size_t rows, terms, longest, squares, packed, places, cached;
} step_plan;

typedef struct {
    estimator *self;
    step_plan plan;
    size_t first_row, batch_count, square_count, base;
    efp_sparse_row *rows;
    packed_batch *batches;
    double *weights, *pack, *slice;
    uint32_t *slots;
    uint32_t *places;  /* of some squares in the list, by their first column */
    uint32_t *columns; /* the first of each square */
    ptrdiff_t *offsets[PACKED_ARRAYS];
    size_t later_steps;      /* of the view, after those that are being summed */
    size_t rows_in_line;     /* of the outputs, in one cache line */
    ptrdiff_t *output_lines; /* the offsets of a batch's, in one step */
} row_block;

static step_plan plan_steps(const sparse_call *call) {
    const efp_engine *engine = call->engine;
    const efp_axis *axis = call->columns.axes;
    const size_t entries = call->input->matrix.entries;
    const bool has_squares =
        axis->stride.of[VALUES] == efp_types[call->input->operands[VALUES].type].size &&
        axis->length >= SQUARE_COLUMNS;
    step_plan plan = {.width = has_squares ? SQUARE_COLUMNS : 1};
    const size_t square_bytes = plan.width * engine->kernel->sparse->steps * sizeof(double);
    const size_t lines = column_count(call) / GREATEST(axis->length, 1);
    const size_t all = lines * ((axis->length + plan.width - 1) / plan.width);
    plan.rows = LEAST(call->task_rows, BLOCK_ROWS);
    plan.longest =
        LEAST(entries, efp_piece_size(engine, is_variance(call) ? SLICE_TERMS : MOST_TERMS, 24));
    plan.terms = LEAST(entries, BLOCK_TERMS + plan.longest);
    plan.packed = LEAST(efp_piece_size(engine, PACKED_COLUMNS, 16) / plan.width, entries);
    if (all <= MOST_PLACES && lines <= 1) plan.packed = LEAST(plan.packed, all);
    plan.squares = LEAST(entries, BLOCK_TERMS + plan.packed);
    for (plan.places = 1; plan.places < LEAST(all, MOST_PLACES);) plan.places *= 2;
    plan.cached = all <= efp_piece_size(engine, WHOLE_BYTES, 0) / square_bytes
                      ? SIZE_MAX
                      : efp_piece_size(engine, CACHED_BYTES, 512) / square_bytes;
    return plan;
}

/* Sets the block's arrays, if there is `memory`. Returns the bytes that they take. */
static size_t lay_out_block(const sparse_call *call, char *memory, row_block *block) {
    const step_plan plan = block->plan = plan_steps(call);
    size_t bytes = 0;
#define TAKE(array, count)                               \
    ((array) = memory ? (void *)(memory + bytes) : NULL, \
     bytes += padded((count) * sizeof *(array) / LANE_PADDING + 1) * LANE_PADDING)
    TAKE(block->pack, plan.packed * plan.width * call->engine->kernel->sparse->steps);
    TAKE(block->slice, is_variance(call) * plan.longest * call->engine->kernel->sparse->steps);
    TAKE(block->output_lines, BATCH_OUTPUTS / call->engine->kernel->sparse->steps);
    TAKE(block->places, plan.places);
    TAKE(block->rows, plan.rows);
    TAKE(block->batches, plan.rows);
    TAKE(block->slots, plan.terms);
    TAKE(block->weights, plan.terms + plan.longest);
    TAKE(block->columns, plan.squares);
    for (int i = 0; i <= call->input->mask_count; i++) TAKE(block->offsets[i], plan.squares);
#undef TAKE
    return bytes;
}

/* The first column of a column's square. The last square of a line may overlap the one before. */
EFP_INLINE size_t square_of(size_t column, size_t length, size_t width) {
    if (width == 1) return column;
    const size_t place = column < length ? column : column % length;
    return column - place + LEAST(place / width * width, length - width);
}

/* Turns a batch's entries into terms, in place, until the pack is full. Returns the rows done. */
EFP_INLINE size_t list_terms(row_block *block, span taken, size_t first_term, size_t width) {
    const sparse_call *call = block->self->general.call;
    const size_t base = block->base, end = LEAST(base + block->plan.packed, block->plan.squares);
    const size_t pitch = call->engine->kernel->sparse->steps * sizeof(double);
    const size_t last_place = block->plan.places - 1, length = call->columns.axes[0].length;
    const uint32_t *starts = block->self->starts;
    double *weights = block->weights;
    uint32_t *slots = block->slots, *places = block->places, *firsts = block->columns;
    efp_sparse_row *rows = block->rows + (taken.first - block->first_row);
    size_t term = first_term, squares = block->square_count;
    for (size_t row = 0, entry = first_term; row < length_of(taken); row++) {
        for (const size_t stop = first_term + starts[row + 1]; entry < stop; entry++) {
            const size_t column = slots[entry];
            const double weight = weights[entry];
            if (weight == 0) continue;
            size_t place = places[column / width & last_place];
            if (place - base >= squares - base || column - firsts[place] >= width) {
                if (squares == end) return row;
                firsts[squares] = (uint32_t)square_of(column, length, width);
                place = squares++;
                places[column / width & last_place] = (uint32_t)place;
            }
            weights[term] = weight;
            slots[term++] = (uint32_t)(((place - base) * width + column - firsts[place]) * pitch);
        }
        rows[row].end = (uint32_t)term;
        block->square_count = squares;
    }
    return length_of(taken);
}

static efp_sparse_rows rows_of(const row_block *block, span rows) {
    efp_sparse_row *first = block->rows + (rows.first - block->first_row);
    return (efp_sparse_rows){
        first,          length_of(rows), first > block->rows ? first[-1].end : 0,
        block->weights, block->slots,    block->slice};
}

/* Moves `rows` past those that it adds, which may be none. */
static efp_status add_batch(row_block *block, span *rows) {
    estimator *self = block->self;
    const efp_sparse_loops *loops = self->general.call->engine->kernel->sparse;
    const size_t first_term = rows_of(block, *rows).first_term, first_square = block->square_count;
    if (first_square - block->base >= block->plan.cached) block->base = first_square;
    const size_t room = LEAST(block->plan.longest, block->plan.terms - first_term);
    const span next = {rows->first, LEAST(rows->end, rows->first + BATCH_OUTPUTS / loops->steps)};
    row_batch batch = read_starts(self, next, LEAST(room, BATCH_TERMS));
    if (length_of(batch.rows) == 0)
        batch = read_starts(self, (span){next.first, next.first + 1}, room);
    efp_status status = read_columns(self->general.call, batch, block->slots + first_term);
    if (status || !read_weights(self->general.call, batch, block->weights + first_term))
        return status;
    const size_t taken = block->plan.width == 1
                             ? list_terms(block, batch.rows, first_term, 1)
                             : list_terms(block, batch.rows, first_term, SQUARE_COLUMNS);
    if (taken == 0) return EFP_OK;
    packed_batch *added = &block->batches[block->batch_count++];
    *added = (packed_batch){
        {rows->first, rows->first + taken}, {first_square, block->square_count}, block->base, true};
    const efp_sparse_rows own = rows_of(block, added->rows);
    loops->measure_rows(&own, &self->sums);
    for (size_t i = 0; i < taken; i++) added->is_finite &= own.rows[i].is_finite;
    rows->first += taken;
    return EFP_OK;
}

/* Takes the first of `rows`. If it takes none, the first is for the general method. */
static efp_status read_block(row_block *block, span *rows) {
    const sparse_call *call = block->self->general.call;
    span left = {rows->first, LEAST(rows->end, rows->first + block->plan.rows)};
    block->first_row = rows->first;
    block->batch_count = block->square_count = block->base = 0;
    efp_status status = EFP_OK;
    for (size_t before = SIZE_MAX; !status && left.first != before && left.first < left.end &&
                                   rows_of(block, left).first_term < BLOCK_TERMS;) {
        before = left.first;
        status = add_batch(block, &left);
    }
    rows->first = left.first;
    for (int i = 0; i <= call->input->mask_count; i++) {
        for (size_t square = 0; square < block->square_count; square++)
            block->offsets[i][square] =
                offset_of_column(call, i ? FIRST_MASK + i - 1 : VALUES, block->columns[square]);
    }
    return status;
}

/* The loader makes doubles of any other type, a square at a time. */
static void convert_and_pack(const efp_kernel *kernel, const efp_source *values,
                             const efp_column_squares *list, double *pack) {
    const efp_source source = *values;
    const efp_column_squares squares = *list;
    static const ptrdiff_t here[1];
    double doubles[2][MOST_STEPS * SQUARE_COLUMNS];
    const ptrdiff_t pitch = (ptrdiff_t)(squares.columns * sizeof(double));
    const efp_source dense = {
        (const char *)doubles[0], sizeof(double), pitch, 0, EFP_FLOAT64, false};
    for (size_t i = 0; i < squares.count; i++, pack += squares.columns * kernel->sparse->steps) {
        const ptrdiff_t at = squares.offsets[i];
        efp_source own = {source.data + at, source.stride, source.pitch, 0,
                          source.type,      source.swapped};
        efp_extent extent = {squares.steps, squares.columns};
        if (squares.columns == 1) {
            own.stride = source.stride;
            extent = (efp_extent){1, squares.steps};
        }
        kernel->load->load(own, extent, doubles[0], doubles[1]);
        kernel->sparse->pack(&dense, &(efp_column_squares){here, 1, squares.columns, squares.steps},
                             pack);
    }
}

static void pack_batch(const row_block *block, const packed_batch *batch,
                       const efp_block_view *view) {
    const sparse_call *call = block->self->general.call;
    const efp_input *input = call->input;
    const efp_kernel *kernel = call->engine->kernel;
    const size_t first = batch->squares.first, width = block->plan.width;
    double *pack = block->pack + (first - batch->base) * width * kernel->sparse->steps;
    efp_column_squares squares = {block->offsets[0] + first, length_of(batch->squares), width,
                                  view->extent.columns};
    const efp_source values = efp_source_in(view, input, VALUES, 0);
    is_float_or_double(values.type) && !values.swapped
        ? kernel->sparse->pack(&values, &squares, pack)
        : convert_and_pack(kernel, &values, &squares, pack);
    for (int i = 0; i < input->mask_count; i++) {
        squares.offsets = block->offsets[1 + i] + first;
        const efp_source mask = efp_source_in(view, input, FIRST_MASK + i, 0);
        kernel->sparse->pack_mask(&mask, &squares, input->masks[i].drops, i == 0, pack);
    }
}

/* Describes a line for each step, or for steps that are adjacent, each of theirs. It takes the
 * later of two that are straddled, since the earlier was mostly needed before. */
static efp_upcoming_lines lines_of_steps(const char *first, ptrdiff_t stride, size_t steps) {
    efp_upcoming_lines lines = {(uintptr_t)first + CACHE_LINE - 1, NULL, stride, 0, steps, 0};
    for (; lines.each > 1 && labs(2 * lines.stride) <= CACHE_LINE; lines.each /= 2)
        lines.stride *= 2;
    return lines;
}

/* What the next batch will read and write. After the last comes the first, some steps on.
 * Asking for a step that does not exist would cost a walk of the page tables. */
static void find_upcoming(const row_block *block, const packed_batch *batch,
                          const efp_block_view *view, efp_upcoming_lines upcoming[2]) {
    const sparse_call *call = block->self->general.call;
    const ptrdiff_t size = efp_types[call->formula.type].size;
    const bool is_last = batch + 1 == block->batches + block->batch_count;
    const packed_batch *next = is_last ? block->batches : batch + 1;
    const ptrdiff_t later = is_last ? (ptrdiff_t)view->extent.columns : 0;
    const size_t steps =
        is_last ? LEAST(block->later_steps, view->extent.columns) : view->extent.columns;
    efp_upcoming_lines *values = &upcoming[0], *outputs = &upcoming[1];
    *values = lines_of_steps(call->input->operands[VALUES].data, view->stride->of[VALUES], steps);
    values->first += (uintptr_t)(view->at.of[VALUES] + later * view->stride->of[VALUES]);
    values->offsets = block->offsets[0] + next->squares.first;
    values->count = length_of(next->squares);
    *outputs = lines_of_steps(call->target.values, view->stride->of[OUTPUT] * size, steps);
    outputs->first += (uintptr_t)(size * (view->at.of[OUTPUT] + later * view->stride->of[OUTPUT] +
                                          (ptrdiff_t)next->rows.first * call->input->groups.step));
    outputs->offsets = block->output_lines;
    outputs->count = (length_of(next->rows) + block->rows_in_line - 1) / block->rows_in_line;
}

static void measure_again(const row_block *block) {
    const size_t end = block->batches[block->batch_count - 1].rows.end;
    const efp_sparse_rows rows = rows_of(block, (span){block->first_row, end});
    block->self->general.call->engine->kernel->sparse->measure_rows(&rows, &block->self->sums);
}

/* `view` has the batch's steps, and returns the number of unproved outputs. */
static size_t sum_batch(const row_block *block, const packed_batch *batch,
                        const efp_block_view *view) {
    estimator *self = block->self;
    const sparse_call *call = self->general.call;
    const efp_sparse_loops *loops = call->engine->kernel->sparse;
    const efp_sparse_rows rows = rows_of(block, batch->rows);
    if (length_of(batch->squares) > 0) pack_batch(block, batch, view);
    efp_upcoming_lines upcoming[2];
    find_upcoming(block, batch, view, upcoming);

    loops->sum_steps(&rows, block->pack, upcoming, &self->sums);
    const size_t n = rows.row_count * loops->steps;
    size_t unproved = round_sums(self, n, true);
    if (widens(self, unproved, n)) {
        measure_again(block);
        loops->sum_steps(&rows, block->pack, upcoming, &self->sums);
        unproved = round_sums(self, n, true);
    }
    const ptrdiff_t pitch = call->input->groups.step, stride = view->stride->of[OUTPUT];
    const ptrdiff_t first = view->at.of[OUTPUT] + (ptrdiff_t)batch->rows.first * pitch;
    const ptrdiff_t size = efp_types[call->formula.type].size;
    const efp_extent extent = {rows.row_count, view->extent.columns};
    loops->unpack(self->results, (size_t)size, extent, call->target.values + first * size,
                  pitch * size, stride * size);
    if (call->target.empty)
        loops->unpack((const char *)self->empty, 1, extent, (char *)call->target.empty + first,
                      pitch, stride);
    return unproved;
}

/* Lists each output of the batch whose row has a weight that is not finite, beside the unproved. */
static size_t list_poisoned_rows(const row_block *block, const packed_batch *batch, size_t count) {
    uint32_t *unproved = block->self->unproved;
    const size_t steps = block->self->general.call->engine->kernel->sparse->steps;
    const efp_sparse_rows rows = rows_of(block, batch->rows);
    size_t n = 0;
    for (size_t i = 0; i < count; i++) {
        if (rows.rows[unproved[i] / steps].is_finite) unproved[n++] = unproved[i];
    }
    for (uint32_t output = 0; output < rows.row_count * steps; output++) {
        if (!rows.rows[output / steps].is_finite) unproved[n++] = output;
    }
    return n;
}

/* Gives rows that have many unproved outputs in `view` to the loop of lines, which can scale them.
 */
static efp_status sum_hard_rows(estimator *self, span *rows, const efp_block_view *view,
                                const efp_block_view *whole) {
    const span own = *rows;
    if (length_of(own) == 0) return EFP_OK;
    *rows = (span){0};
    raise_effort(self, SCALED);
    const efp_status status = sum_deferred(self, *whole);
    return status ? status : sum_lines_in_view(self, own, *view);
}

static efp_status sum_block_in_view(row_block *block, const efp_block_view *whole) {
    estimator *self = block->self;
    sparse_call *call = self->general.call;
    const size_t steps = call->engine->kernel->sparse->steps;
    const int shift = __builtin_ctzl(steps);
    const size_t few = efp_piece_size(call->engine, 2 * BATCH_OUTPUTS / DEFERRAL_COST, 2);
    efp_block_view view = *whole;
    view.pitch = &call->columns.axes[0].stride;
    efp_status status = EFP_OK;
    for (size_t done = 0; done < whole->extent.columns && !status; done += steps) {
        view.extent.columns = LEAST(steps, whole->extent.columns - done);
        block->later_steps = whole->extent.columns - done - view.extent.columns;
        span hard = {0};
        const packed_batch *batch = block->batches;
        for (; batch < block->batches + block->batch_count && !status; batch++) {
            size_t unproved = sum_batch(block, batch, &view);
            if (!batch->is_finite) unproved = list_poisoned_rows(block, batch, unproved);
            if (unproved > few && !self->sums.is_narrow && are_tiny(self) && can_take_lines(call)) {
                hard = (span){length_of(hard) ? hard.first : batch->rows.first, batch->rows.end};
                continue;
            }
            for (size_t i = 0; i < unproved && !status; i++) {
                const size_t row = self->unproved[i] >> shift,
                             step = self->unproved[i] & (steps - 1);
                if (step < view.extent.columns)
                    status = defer(self, whole, batch->rows.first + row, done + step);
            }
            if (!status) status = sum_hard_rows(self, &hard, &view, whole);
        }
        if (!status) status = sum_hard_rows(self, &hard, &view, whole);
        const size_t rows = batch[-1].rows.end - block->first_row;
        if (!status)
            status = efp_team_progress(&call->team, self->general.worker,
                                       (rows + block->rows[rows - 1].end) * steps);
        efp_advance(&view.at, view.stride, (ptrdiff_t)steps);
    }
    return status ? status : sum_deferred(self, *whole);
}

/* Whether a block would pack many more columns than it has terms. */
static bool is_scattered(const row_block *block) {
    const size_t rows = block->batches[block->batch_count - 1].rows.end - block->first_row;
    const size_t columns = block->square_count * block->plan.width;
    return columns > SCATTERED_COLUMNS && columns > (size_t)4 * block->rows[rows - 1].end;
}

static efp_status sum_by_steps(estimator *self, span rows, span views) {
    const sparse_call *call = self->general.call;
    row_block block = {.self = self};
    lay_out_block(call, self->memory + lines_bytes(call), &block);
    const ptrdiff_t pitch = call->input->groups.step * efp_types[call->formula.type].size;
    block.rows_in_line = CACHE_LINE / (size_t)LEAST(GREATEST(labs(pitch), 1), CACHE_LINE);
    for (size_t i = 0; i < BATCH_OUTPUTS / call->engine->kernel->sparse->steps; i++)
        block.output_lines[i] = (ptrdiff_t)(i * block.rows_in_line) * pitch;
    efp_status status = EFP_OK;
    while (rows.first < rows.end && !status) {
        status = read_block(&block, &rows);
        if (!status && block.batch_count == 0) {
            status = gather_rows(&self->general, (span){rows.first, rows.first + 1}, views, NULL);
            rows.first++;
            continue;
        }
        if (!status && is_scattered(&block) && can_take_lines(call))
            return sum_lines(self, (span){block.first_row, rows.end}, views);
        for (size_t number = views.first; number < views.end && !status; number++) {
            efp_block_view view;
            efp_walk_locate(&call->lines, number, &call->origin, &view);
            status = sum_block_in_view(&block, &view);
        }
    }
    return status;
}

/* With `memory`, it also readies that for a thread. */
static size_t steps_bytes(const sparse_call *call, char *memory) {
    row_block block;
    const size_t bytes = lay_out_block(call, memory, &block);
    if (memory) memset(block.places, 0, block.plan.places * sizeof *block.places);
    return bytes;
}
