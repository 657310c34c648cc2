/* A sparse matrix times vectors. Its rows are the groups, so the steps are those of a sum by id. */
#include <stdlib.h>

#include "../engine.h"

enum { STARTS, COLUMN_INDICES, ENTRIES, CSR_ARRAYS };

typedef struct {
    grouping rows;
    pending_result made;
    char *copies[CSR_ARRAYS]; /* of the arrays that the engine cannot read in place */
} sparse_product;

/* efp_sparse, with the statuses that efp.h gives for a bad matrix. */
static efp_status sum_rows(const efp_engine *engine, const efp_input *input, unsigned quantities,
                           efp_totals *totals, const efp_formula *formula, efp_target target) {
    efp_status status = efp_sparse(engine, input, quantities, totals, formula, target);
    return status == EFP_BAD_ID      ? EFP_BAD_COLUMN
           : status == EFP_BAD_COUNT ? EFP_BAD_STARTS
                                     : status;
}

/* Gives the elements of one of the matrix's arrays, adjacent and aligned, and their number. */
static efp_status read_adjacent(const efp_array *array, char **copy, efp_operand *operand,
                                size_t *n) {
    efp_input input;
    efp_status status = input_of_arrays(&input, array, NULL, NULL, n);
    if (status) return status;
    if (array->dimensions != 1) return EFP_BAD_PRODUCT;
    const size_t size = (size_t)efp_types[array->type].size;
    const efp_offsets *stride = &input.axes[0].stride;
    *operand = operand_of(array);
    if (*n == 0 || (stride->of[VALUES] == (ptrdiff_t)size && (uintptr_t)array->data % size == 0))
        return EFP_OK;
    operand->data = *copy = malloc(*n * size);
    if (!*copy) return EFP_NO_MEMORY;
    copy_run(*copy, &input, (efp_offsets){0}, stride, *n);
    return EFP_OK;
}

static efp_status attach_matrix(sparse_product *work, const efp_csr *matrix, size_t rows) {
    const efp_array *arrays[CSR_ARRAYS] = {matrix->starts, matrix->columns, matrix->entries};
    efp_operand read[CSR_ARRAYS];
    size_t lengths[CSR_ARRAYS];
    for (int i = 0; i < CSR_ARRAYS; i++) {
        efp_status status = read_adjacent(arrays[i], &work->copies[i], &read[i], &lengths[i]);
        if (status) return status;
        if (i != ENTRIES && read[i].type != EFP_INT32 && read[i].type != EFP_INT64)
            return EFP_BAD_TYPE;
    }
    if (lengths[STARTS] != rows + 1 || lengths[COLUMN_INDICES] != lengths[ENTRIES])
        return EFP_BAD_PRODUCT;
    const int first = matrix->first_index;
    efp_input *input = &work->rows.input;
    input->operands[WEIGHTS] = read[ENTRIES];
    input->matrix =
        (efp_matrix){.starts = {read[STARTS].data, read[STARTS].type, first},
                     .columns = {read[COLUMN_INDICES].data, read[COLUMN_INDICES].type, first},
                     .rows = rows,
                     .entries = lengths[ENTRIES]};
    return EFP_OK;
}

static efp_status plan_sparse_product(sparse_product *work, const efp_csr *matrix,
                                      const efp_array *x, const efp_array *result) {
    grouping *rows = &work->rows;
    size_t elements = 0;
    work->made.values = NULL;
    for (int i = 0; i < CSR_ARRAYS; i++) work->copies[i] = NULL;
    if (!matrix || (unsigned)matrix->first_index > 1) return EFP_BAD_ARGUMENT;
    efp_status status = input_of_arrays(&rows->input, x, NULL, NULL, &elements);
    if (!status) status = start_result(&work->made, result);
    if (status) return status == EFP_BAD_SHAPE ? EFP_BAD_PRODUCT : status;
    if (x->dimensions < result->dimensions) return EFP_BAD_PRODUCT;
    const int kept = result->dimensions - 1;
    rows->input.operands[VALUES] = operand_of(x);
    rows->sum = sum_rows;
    rows->name = "sparse product";
    rows->is_empty = false;
    status = attach_matrix(work, matrix, result->shape[kept]);
    if (!status) status = start_groups(rows, kept, result->shape[kept]);
    return !status && !has_kept_axes(rows, result) ? EFP_BAD_PRODUCT : status;
}

static void free_copies(sparse_product *work) {
    for (int i = 0; i < CSR_ARRAYS; i++) free(work->copies[i]);
}

efp_status efp_csr_matvec(const efp_csr *matrix, const efp_array *x, const efp_ranks *ranks,
                          const efp_array *result) {
    FPU_ENTER_FOR_BLOCK();
    sparse_product work;
    efp_status status = plan_sparse_product(&work, matrix, x, result);
    status = sum_groups(&work.rows, &work.made, ranks, status);
    free_copies(&work);
    return status;
}

efp_status efp_shared_csr_matvec(const efp_csr *matrix, const efp_array *x, efp_shared *shared,
                                 const efp_array *result) {
    if (!shared) return EFP_BAD_ARGUMENT;
    FPU_ENTER_FOR_BLOCK();
    sparse_product work;
    efp_status status = plan_sparse_product(&work, matrix, x, result);
    status = sum_shared_groups(&work.rows, &work.made, shared, "sum weighted", result, status);
    free_copies(&work);
    return status;
}
