/* Sums with sparse weights. A task takes some rows through some views of the kept axes, so that the
 * rows are read and checked once for all of those. */
#include <stdlib.h>

#include "sparse.h"

enum {
    TASK_ENTRIES = 1 << 15,
    MOST_TASK_ROWS = 1 << 12,
    VIEW_LANES = 1 << 10,
    TASKS_PER_THREAD = 8
};

static size_t parts_of(size_t whole, size_t part) { return (whole + part - 1) / part; }

static span part_of(size_t whole, size_t part, size_t number) {
    return (span){number * part, LEAST(number * part + part, whole)};
}

static efp_status run_task(void *context, void *member, size_t number) {
    sparse_call *call = context;
    estimator *self = member;
    const size_t groups = call->input->groups.count, row_tasks = parts_of(groups, call->task_rows);
    const span rows = part_of(groups, call->task_rows, number % row_tasks);
    const span views = part_of(call->lines.views, call->task_views, number / row_tasks);
    if (call->method != BY_GROUPS) efp_count_loop(LOOP_SPARSE_SUMS);
    efp_status status = call->method == BY_STEPS   ? sum_by_steps(self, rows, views)
                        : call->method == BY_LINES ? sum_lines(self, rows, views)
                                                   : gather_rows(&self->general, rows, views, NULL);
    return status ? status : efp_team_progress(&call->team, self, length_of(rows));
}

static void start_worker(void *context, void *member, char *memory) {
    sparse_call *call = context;
    estimator *self = member;
    start_gatherer(&self->general, call, self);
    if (call->method != BY_GROUPS) start_estimator(self, call, memory);
    if (call->method == BY_STEPS) steps_bytes(call, self->memory + lines_bytes(call));
}

static void release_worker(void *member) { free(((estimator *)member)->general.rows); }

static efp_status run_tasks(sparse_call *call) {
    const efp_engine *engine = call->engine;
    const efp_matrix *matrix = &call->input->matrix;
    const size_t groups = call->input->groups.count, lanes = call->lines.elements;
    /* Calls of efp_group that do not know of each other cannot share totals. */
    const double work = (double)(matrix->entries + groups) * (double)(lanes + 2);
    int threads = call->totals ? 1 : efp_threads_for(engine, 2 * work);
    const size_t wanted = threads > 1 ? TASKS_PER_THREAD * (size_t)threads : 1;
    const size_t rows = efp_piece_size(engine, TASK_ENTRIES, 40) / (matrix->entries / groups + 1);
    call->task_rows = LEAST(rows + 1, MOST_TASK_ROWS);
    const size_t row_tasks = parts_of(groups, call->task_rows), parts = parts_of(wanted, row_tasks);
    const int axis = efp_walk_long_axis(&call->lines, VIEW_LANES);
    const size_t share = padded(parts_of(lanes, parts));
    efp_walk_cut(&call->lines, axis,
                 (efp_extent){1, LEAST(share, efp_piece_size(engine, VIEW_LANES, 19))});
    /* With no views, the tasks only check the matrix. */
    const size_t views = GREATEST(call->lines.views, 1);
    call->task_views = parts_of(views, parts);
    const size_t tasks = row_tasks * parts_of(views, call->task_views);
    efp_worker_kind kind = {sizeof(estimator), 0, start_worker, release_worker};
    const size_t for_steps = call->method == BY_STEPS ? steps_bytes(call, NULL) : 0;
    if (call->method != BY_GROUPS) kind.extra = estimator_bytes() + lines_bytes(call) + for_steps;
    efp_status status =
        efp_team_create(&call->team, engine, (int)LEAST((size_t)threads, tasks), kind, call);
    if (!status) status = efp_team_run(&call->team, tasks, run_task, call);
    efp_team_destroy(&call->team);
    return status;
}

static size_t *list_row_numbers(const efp_input *input) {
    size_t *rows = calloc(input->groups.count, sizeof *rows);
    for (size_t row = 0; rows && row < input->matrix.rows; row++) {
        if (input->groups.numbers[row] < input->groups.count)
            rows[input->groups.numbers[row]] = row;
    }
    return rows;
}

static bool is_index_type(efp_type type) { return type == EFP_INT32 || type == EFP_INT64; }

static bool fits_sparse(const efp_input *input, unsigned quantities, const efp_formula *formula) {
    const efp_matrix *matrix = &input->matrix;
    return quantities && matrix->starts.data && is_index_type(matrix->starts.type) &&
           is_index_type(matrix->columns.type) && !input->operands[WEIGHTS].swapped &&
           !input->block_edges &&
           matrix->rows == (input->groups.numbers ? input->groups.id_count : input->groups.count) &&
           (!formula || (efp_form_is_known(formula->form) && !formula->parts_apart));
}

/* A pack cannot refuse an integer that is too large for a double, but a line can. */
static sparse_method method_for(const sparse_call *call) {
    if (!can_estimate(call)) return BY_GROUPS;
    if (has_long_integers(call)) return can_take_lines(call) ? BY_LINES : BY_GROUPS;
    return takes_lines(call) ? BY_LINES : BY_STEPS;
}

efp_status efp_sparse(const efp_engine *engine, const efp_input *input, unsigned quantities,
                      efp_totals *totals, const efp_formula *formula, efp_target target) {
    if (!fits_sparse(input, quantities, formula)) return EFP_BAD_ARGUMENT;
    if (efp_index_at(input->matrix.starts, 0) != 0) return EFP_BAD_COUNT;
    if (input->groups.count == 0) return EFP_OK;
    RETURN_CHECKED(efp_checked_sparse(engine, input, quantities, totals, formula, target));
    size_t *row_numbers = input->groups.numbers ? list_row_numbers(input) : NULL;
    sparse_call *call = malloc(sizeof *call);
    efp_status status = EFP_NO_MEMORY;
    if (call && (row_numbers || !input->groups.numbers)) {
        call->engine = engine;
        call->input = input;
        call->quantities = quantities;
        call->totals = totals;
        call->formula = formula ? *formula : (efp_formula){0};
        call->target = target;
        call->row_numbers = row_numbers;
        call->origin = input->origin;
        efp_walk_arrange(&call->columns, input, input->reduced, NULL);
        efp_walk_arrange(&call->lines, input, ~input->reduced, &call->origin);
        call->method = method_for(call);
        status = run_tasks(call);
    }
    free(row_numbers);
    free(call);
    return status;
}
