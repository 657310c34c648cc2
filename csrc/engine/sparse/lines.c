/* Sums and means of a few lines, such as one vector. The matrix is read in place for each. */
#include "sparse.h"

enum {
    FEW_LINES = 8,
    LINE_ENTRIES = 2048,
    LINE_BATCH_ENTRIES = 1 << 14,
    FEWEST_LONG_ROWS = 4 /* that repay their lanes, if they have LINE_ENTRIES together */
};

static bool can_take_lines(const sparse_call *call) {
    const efp_operand *values = &call->input->operands[VALUES];
    return is_float_or_double(values->type) && !values->swapped && call->input->mask_count == 0 &&
           call->columns.axes[1].length == 1 && efp_loop_is_on(LOOP_SPARSE_LINES);
}

static bool takes_lines(const sparse_call *call) {
    return call->lines.elements <= efp_piece_size(call->engine, FEW_LINES, 2) &&
           can_take_lines(call);
}

static size_t line_entries(const sparse_call *call) {
    return LEAST(call->input->matrix.entries, efp_piece_size(call->engine, LINE_BATCH_ENTRIES, 24));
}

/* Of the weights, and of the values. */
static size_t line_array_bytes(const sparse_call *call) {
    return (2 * padded(line_entries(call)) + LANE_PADDING) * sizeof(double);
}

static size_t lines_bytes(const sparse_call *call) {
    return (3 + MOST_STEPS) * line_array_bytes(call);
}

static void copy_results(char *to, ptrdiff_t step, const char *from, size_t n, size_t size) {
    if (step == 1) memcpy(to, from, n * size);
    for (size_t i = 0; i < n && step != 1; i++)
        copy_result(to + (ptrdiff_t)(i * size) * step, from + i * size, size);
}

static efp_status sum_batch_in_view(estimator *self, efp_sparse_line *line, span rows,
                                    const efp_block_view *view) {
    const sparse_call *call = self->general.call;
    const ptrdiff_t step = call->input->groups.step;
    const size_t n = length_of(rows), size = efp_result_size(&call->formula);
    efp_status status = EFP_OK;
    efp_offsets at = view->at;
    for (size_t lane = 0; lane < view->extent.columns && !status; lane++) {
        line->line.data = call->input->operands[VALUES].data + at.of[VALUES];
        call->engine->kernel->sparse->sum_line(line, &self->sums);
        const size_t unproved = round_sums(self, n);
        const ptrdiff_t first = at.of[OUTPUT] + (ptrdiff_t)rows.first * step;
        copy_results(call->target.values + first * (ptrdiff_t)size, step, self->results, n, size);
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

static efp_status sum_lines_in_view(estimator *self, span rows, size_t number) {
    sparse_call *call = self->general.call;
    const efp_matrix *matrix = &call->input->matrix;
    char *memory = self->memory;
    double *weights = take_memory(&memory, line_array_bytes(call));
    uint32_t *columns = take_memory(&memory, line_array_bytes(call));
    efp_sparse_line line = {.starts = self->starts,
                            .columns = columns,
                            .line = {.stride = call->columns.axes[0].stride.of[VALUES],
                                     .type = call->input->operands[VALUES].type},
                            .values = take_memory(&memory, line_array_bytes(call))};
    line.slices = (double *)memory;
    efp_block_view view;
    efp_walk_locate(&call->lines, number, &call->origin, &view);
    const size_t most_rows =
        LEAST((LINE_ENTRIES / MOST_STEPS / (matrix->entries / matrix->rows + 1) + 1) * MOST_STEPS,
              BATCH_OUTPUTS);
    efp_status status = EFP_OK;
    while (rows.first < rows.end && !status) {
        const span next = {rows.first, LEAST(rows.end, rows.first + most_rows)};
        row_batch batch = read_starts(self, next, line_entries(call));
        line.row_count = length_of(batch.rows);
        const bool pays = line.row_count >= (batch.entries > LINE_ENTRIES ? FEWEST_LONG_ROWS : 1);
        line.weights = pays ? weights_of_batch(call, batch, weights) : NULL;
        if (!line.weights) {
            batch.rows.end += line.row_count == 0;
            status = sum_deferred(self, view);
            if (!status)
                status = gather_rows(&self->general, batch.rows, (span){number, number + 1});
        } else {
            for (size_t i = 1; i < MOST_STEPS; i++)
                self->starts[line.row_count + i] = (uint32_t)batch.entries;
            status = read_columns(call, batch, columns);
            if (!status) status = sum_batch_in_view(self, &line, batch.rows, &view);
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
    for (size_t number = views.first; number < views.end && !status; number++)
        status = sum_lines_in_view(self, rows, number);
    return status;
}
