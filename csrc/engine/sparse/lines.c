/* Estimates of a few lines, such as one vector. The matrix is read in place for each. */
#include "sparse.h"

enum {
    FEW_LINES = 8, /* or about twice as many, unless they are side by side */
    LINE_ENTRIES = 2048,
    CACHED_ENTRIES = 1024,
    LINE_BATCH_ENTRIES = 1 << 14,
    HARD_BATCHES = 32,
    DEFERRAL_COST = 64,  /* of an output for the general method, in outputs that are tried again */
    FEWEST_LONG_ROWS = 4 /* that repay their lanes, if they have LINE_ENTRIES together */
};

static bool has_one_axis(const sparse_call *call) { return call->columns.axes[1].length == 1; }

/* With several axes, an element's place is the number of elements from the lowest address, and
 * must fit 32 bits. Returns the place of the first column, or -1. */
static ptrdiff_t first_place(const sparse_call *call) {
    const ptrdiff_t size = efp_types[call->input->operands[VALUES].type].size;
    size_t before = 0, all = 0;
    const efp_axis *axis = call->columns.axes;
    for (size_t columns = 1; columns < column_count(call); columns *= axis++->length) {
        const ptrdiff_t stride = axis->stride.of[VALUES];
        const size_t reach = (size_t)labs(stride / size) * (axis->length - 1);
        all += reach;
        before += stride < 0 ? reach : 0;
        if (stride % size != 0 || all > UINT32_MAX) return -1;
    }
    return (ptrdiff_t)before;
}

static bool can_take_lines(const sparse_call *call) {
    return (has_one_axis(call) || first_place(call) >= 0) && efp_loop_is_on(LOOP_SPARSE_LINES);
}

static bool takes_lines(const sparse_call *call) {
    const ptrdiff_t size = efp_types[call->input->operands[VALUES].type].size;
    const size_t few =
        call->lines.axes[0].stride.of[VALUES] == size ? FEW_LINES : 2 * FEW_LINES + 2;
    return call->lines.elements <= efp_piece_size(call->engine, few, 2) && can_take_lines(call);
}

static size_t line_entries(const sparse_call *call) {
    return LEAST(call->input->matrix.entries, efp_piece_size(call->engine, LINE_BATCH_ENTRIES, 24));
}

/* Of the weights, and of the values. */
static size_t line_array_bytes(const sparse_call *call) {
    return (2 * padded(line_entries(call)) + LANE_PADDING) * sizeof(double);
}

static size_t lines_bytes(const sparse_call *call) {
    return (5 + MOST_STEPS / 2) * line_array_bytes(call) +
           sizeof(double) * WAITING_TERMS * MOST_STEPS;
}

static void copy_results(char *to, ptrdiff_t step, const char *from, size_t n, size_t size) {
    if (step == 1) memcpy(to, from, n * size);
    for (size_t i = 0; i < n && step != 1; i++)
        copy_result(to + (ptrdiff_t)(i * size) * step, from + i * size, size);
}

/* A batch of rows, and the room for its entries. */
typedef struct {
    efp_sparse_line line;
    ptrdiff_t lowest; /* the offset of the place zero */
    const double *weights;
    double *own_weights, *kept_weights;
    uint32_t *columns, *places;
} line_batch;

/* A step along an axis adds its stride, and takes back a whole run of the axis before. */
static void find_places(const sparse_call *call, line_batch *batch, size_t n) {
    const ptrdiff_t size = batch->line.line.stride;
    const uint32_t first = (uint32_t)(-batch->lowest / size);
    for (size_t i = 0; i < n; i++) batch->places[i] = first;
    const efp_axis *axis = call->columns.axes;
    uint32_t run = 0;
    for (size_t columns = 1; columns < column_count(call); columns *= axis++->length) {
        const uint32_t step = (uint32_t)(axis->stride.of[VALUES] / size);
        call->engine->kernel->sparse->add_quotients(batch->columns, n, columns, step - run,
                                                    batch->places);
        run = step * (uint32_t)axis->length;
    }
}

EFP_INLINE void copy_elements(const efp_sparse_line *line, size_t n, size_t size) {
    const efp_source from = line->line;
    const uint32_t *places = line->columns;
    char *to = (char *)line->slice;
    for (size_t i = 0; i < n; i++)
        memcpy(to + i * size, from.data + (ptrdiff_t)places[i] * from.stride, size);
}

/* Returns whether all lie in a range of 2**52 about zero, or for a variance, about the first. That
 * is then taken from each. With its sign bit flipped, a signed integer is in the unsigned order. */
static bool convert_long_integers(const efp_sparse_line *line, size_t n, bool is_variance) {
    const uint64_t zero = line->line.type == EFP_INT64 ? SIGN_BIT : 0, range = FRACTION_MASK + 1;
    double *values = line->values;
    double *bits = line->slice;
    for (size_t i = 0; i < n && line->line.swapped; i++)
        bits[i] = double_of(__builtin_bswap64(bits_of(bits[i])));
    const uint64_t centre = is_variance ? bits_of(bits[0]) ^ zero : zero;
    const uint64_t least = LEAST(centre - LEAST(centre, range / 2), -range);
    const uint64_t exponent = bits_of((double)range);
    const double offset = double_of(exponent | (centre - least));
    uint64_t all = 0;
    for (size_t i = 0; i < n; i++) {
        const uint64_t above = (bits_of(bits[i]) ^ zero) - least;
        all |= above;
        values[i] = double_of(exponent | above) - offset;
    }
    return all < range;
}

/* The loader makes doubles of other types. Returns false for integers that doubles may not hold. */
static bool gather_values(const sparse_call *call, const efp_sparse_line *line, size_t n) {
    const efp_kernel *kernel = call->engine->kernel;
    efp_source source = line->line;
    if (n == 0) return true;
    if (is_float_or_double(source.type) && !source.swapped) {
        kernel->sparse->gather_line(line);
        return true;
    }
    const size_t size = (size_t)efp_types[source.type].size;
    size == 8   ? copy_elements(line, n, 8)
    : size == 4 ? copy_elements(line, n, 4)
    : size == 2 ? copy_elements(line, n, 2)
                : copy_elements(line, n, 1);
    if (has_long_integers(call)) return convert_long_integers(line, n, is_variance(call));
    source.data = (const char *)line->slice;
    source.stride = (ptrdiff_t)size;
    kernel->load->load(source, (efp_extent){1, n}, line->values, line->values + n);
    return true;
}

/* A weight of zero leaves its element out. */
static const double *apply_masks(const sparse_call *call, const line_batch *batch, size_t n,
                                 const efp_offsets *at) {
    const double *weights = batch->weights;
    for (int number = 0; number < call->input->mask_count; number++) {
        const char *mask = call->input->masks[number].data + at->of[FIRST_MASK + number];
        const bool drops = call->input->masks[number].drops;
        for (size_t i = 0; i < n; i++) {
            const bool is_set =
                mask[offset_of_column(call, FIRST_MASK + number, batch->columns[i])];
            batch->kept_weights[i] = double_of(bits_of(weights[i]) & -(uint64_t)(is_set != drops));
        }
        weights = batch->kept_weights;
    }
    return weights;
}

static void raise_effort(estimator *self, line_effort effort) {
    self->effort = effort;
    self->batches_left = HARD_BATCHES;
}

/* Sums all rows quickly, and looks for ties only near the outputs that are not proved. */
static size_t sum_quickly(estimator *self, efp_sparse_line *line) {
    _Static_assert(BATCH_OUTPUTS <= 64 * TIED_ROWS, "a word has a bit for each");
    const efp_sparse_loops *loops = self->general.call->engine->kernel->sparse;
    line->ties = 0;
    loops->sum_line(line, &self->sums);
    const size_t unproved = round_sums(self, line->row_count, false);
    if (unproved == 0) return 0;
    for (size_t i = 0; i < unproved; i++)
        line->ties |= UINT64_C(1) << self->unproved[i] / TIED_ROWS;
    if (!has_short_rounding(self)) line->ties = UINT64_MAX;
    if (unproved > line->row_count / TIED_ROWS / 2) raise_effort(self, WITH_TIES);
    loops->sum_line(line, &self->sums);
    return round_sums(self, line->row_count, true);
}

static size_t sum_fully(estimator *self, efp_sparse_line *line) {
    efp_sparse_sums *sums = &self->sums;
    line->ties = UINT64_MAX;
    sums->is_scaled |= self->effort == SCALED;
    self->general.call->engine->kernel->sparse->sum_line(line, sums);
    const size_t unproved = round_sums(self, line->row_count, true);
    sums->is_scaled = sums->is_variance;
    return unproved;
}

/* Each effort takes about half as long again as the one before. So it lasts only for a while after
 * a batch that needed it. Returns the number of unproved outputs. */
static size_t sum_and_round_line(estimator *self, efp_sparse_line *line) {
    /* Exact sums in two parts round to floats in a third of the time. */
    const bool is_widened =
        !self->sums.is_narrow && self->general.call->formula.type != EFP_FLOAT64;
    if (self->batches_left == 0)
        self->effort = is_widened && !self->sums.is_mean ? WITH_TIES : QUICK;
    self->batches_left -= self->batches_left > 0;
    for (;;) {
        if (self->sums.is_variance) self->effort = SCALED;
        const size_t unproved = (self->effort == QUICK ? sum_quickly : sum_fully)(self, line);
        if (widens(self, unproved, line->row_count)) continue;
        if (unproved == 0 || !are_tiny(self)) return unproved;
        if (self->effort == SCALED || unproved <= line->row_count / DEFERRAL_COST) return unproved;
        raise_effort(self, SCALED);
    }
}

/* For rows that the loop cannot take. */
static efp_status sum_by_groups(estimator *self, span rows, const efp_block_view *view) {
    const efp_status status = sum_deferred(self, *view);
    return status ? status : gather_rows(&self->general, rows, (span){0}, view);
}

static efp_status sum_batch_in_view(estimator *self, line_batch *batch, span rows,
                                    const efp_block_view *view) {
    const sparse_call *call = self->general.call;
    const ptrdiff_t step = call->input->groups.step;
    const size_t n = length_of(rows), size = efp_result_size(&call->formula);
    efp_status status = EFP_OK;
    efp_offsets at = view->at;
    efp_sparse_line *line = &batch->line;
    const size_t entries = line->starts[n];
    if (!has_one_axis(call)) find_places(call, batch, entries);
    for (size_t lane = 0; lane < view->extent.columns && !status; lane++) {
        line->line.data = call->input->operands[VALUES].data + at.of[VALUES] + batch->lowest;
        line->weights = apply_masks(call, batch, entries, &at);
        if (!gather_values(call, line, entries)) return sum_by_groups(self, rows, view);
        const ptrdiff_t first = at.of[OUTPUT] + (ptrdiff_t)rows.first * step;
        char *outputs = call->target.values + first * (ptrdiff_t)size, *room = self->results;
        const bool is_in_place = step == 1 && n % LANE_PADDING == 0; /* for whole vectors */
        if (is_in_place) self->results = outputs;
        const size_t unproved = sum_and_round_line(self, line);
        self->results = room;
        if (!is_in_place) copy_results(outputs, step, room, n, size);
        if (call->target.empty)
            copy_results((char *)call->target.empty + first, step, (char *)self->empty, n, 1);
        for (size_t i = 0; i < unproved && !status; i++)
            status = defer(self, view, rows.first + self->unproved[i], lane);
        efp_advance(&at, view->stride, 1);
    }
    return status;
}

/* Doubles are read in place, unless the loop could then pass their end. */
static const double *weights_of_batch(const sparse_call *call, row_batch batch, double *room) {
    const efp_operand *given = &call->input->operands[WEIGHTS];
    if (given->type == EFP_FLOAT64 &&
        batch.first_entry + 2 * batch.entries + LANE_PADDING <= call->input->matrix.entries)
        return (const double *)given->data + batch.first_entry;
    return read_weights(call, batch, room) ? room : NULL;
}

static line_batch lay_out_line(estimator *self) {
    const sparse_call *call = self->general.call;
    const efp_operand *values = &call->input->operands[VALUES];
    const size_t bytes = line_array_bytes(call);
    char *memory = self->memory;
    line_batch batch = {.line = {.starts = self->starts,
                                 .line = {.stride = call->columns.axes[0].stride.of[VALUES],
                                          .type = values->type,
                                          .swapped = values->swapped}}};
    batch.own_weights = take_memory(&memory, bytes);
    batch.kept_weights = take_memory(&memory, bytes);
    batch.line.columns = batch.columns = take_memory(&memory, bytes);
    batch.places = take_memory(&memory, bytes);
    batch.line.values = take_memory(&memory, bytes);
    batch.line.slice = (double *)memory;
    if (has_one_axis(call)) return batch;
    batch.line.columns = batch.places;
    batch.line.line.stride = efp_types[values->type].size;
    batch.lowest = -first_place(call) * batch.line.line.stride;
    return batch;
}

static efp_status sum_lines_in_view(estimator *self, span rows, efp_block_view view) {
    sparse_call *call = self->general.call;
    const efp_matrix *matrix = &call->input->matrix;
    line_batch own = lay_out_line(self);
    const size_t most_rows =
        LEAST((CACHED_ENTRIES / MOST_STEPS / (matrix->entries / matrix->rows + 1) + 1) * MOST_STEPS,
              BATCH_OUTPUTS);
    efp_status status = EFP_OK;
    while (rows.first < rows.end && !status) {
        const span next = {rows.first, LEAST(rows.end, rows.first + most_rows)};
        row_batch batch = read_starts(self, next, line_entries(call));
        const size_t count = own.line.row_count = length_of(batch.rows);
        const bool pays = count >= (batch.entries > LINE_ENTRIES ? FEWEST_LONG_ROWS : 1);
        own.weights = pays ? weights_of_batch(call, batch, own.own_weights) : NULL;
        if (!own.weights) {
            batch.rows.end += count == 0;
            status = sum_by_groups(self, batch.rows, &view);
        } else {
            for (size_t i = 1; i < MOST_STEPS; i++)
                self->starts[count + i] = (uint32_t)batch.entries;
            status = read_columns(call, batch, own.columns);
            if (!status) status = sum_batch_in_view(self, &own, batch.rows, &view);
            if (!status)
                status = efp_team_progress(&call->team, self->general.worker,
                                           batch.entries * view.extent.columns);
        }
        rows.first = batch.rows.end;
    }
    return status ? status : sum_deferred(self, view);
}

static efp_status sum_lines(estimator *self, span rows, span views) {
    efp_count_loop(LOOP_SPARSE_LINES);
    efp_status status = EFP_OK;
    for (size_t number = views.first; number < views.end && !status; number++) {
        efp_block_view view;
        efp_walk_locate(&self->general.call->lines, number, &self->general.call->origin, &view);
        status = sum_lines_in_view(self, rows, view);
    }
    return status;
}
