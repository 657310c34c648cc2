/* What the methods of efp_sparse share: the call, and reading its matrix. */
#ifndef EFP_ENGINE_SPARSE_SPARSE_H
#define EFP_ENGINE_SPARSE_SPARSE_H

#include "../../kernels/sparse/interface.h"
#include "../iterate/loaded.h"
#include "../iterate/team.h"

enum { ARRAYS = FIRST_MASK + MAX_MASKS };

typedef enum { BY_GROUPS, BY_STEPS, BY_LINES } sparse_method;

typedef struct {
    const efp_engine *engine;
    const efp_input *input;
    unsigned quantities;
    efp_totals *totals;
    efp_formula formula; /* unless there are totals */
    efp_target target;   /* likewise */
    sparse_method method;
    efp_team team;
    efp_walk columns; /* the reduced axes, in C order */
    efp_walk lines;   /* the kept axes. A view is some lanes along one of them */
    efp_offsets origin;
    const size_t *row_numbers;    /* of each group, or NULL if those are the same */
    size_t task_rows, task_views; /* of one task */
} sparse_call;

typedef struct {
    size_t first, end;
} span;

EFP_INLINE size_t length_of(span of) { return of.end - of.first; }

EFP_INLINE size_t column_count(const sparse_call *call) { return call->columns.elements; }

/* The entries of a group's row. Each start is read once, and that copy is checked. */
EFP_INLINE efp_status find_entries(const sparse_call *call, size_t group, span *entries) {
    const efp_matrix *matrix = &call->input->matrix;
    const size_t row = call->row_numbers ? call->row_numbers[group] : group;
    entries->first = efp_index_at(matrix->starts, row);
    entries->end = efp_index_at(matrix->starts, row + 1);
    return entries->first <= entries->end && entries->end <= matrix->entries ? EFP_OK
                                                                             : EFP_BAD_COUNT;
}

/* Where an array has the element of a column, from that of the first. */
EFP_INLINE ptrdiff_t offset_of_column(const sparse_call *call, int array, size_t column) {
    const efp_axis *axis = call->columns.axes;
    ptrdiff_t offset = 0;
    for (; column >= axis->length; column /= axis->length, axis++)
        offset += (ptrdiff_t)(column % axis->length) * axis->stride.of[array];
    return offset + (ptrdiff_t)column * axis->stride.of[array];
}

EFP_INLINE size_t size_of_operand(const efp_operand *operand) {
    return (size_t)efp_types[operand->type].size << operand->is_complex;
}

#endif
