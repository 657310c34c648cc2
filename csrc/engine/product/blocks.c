/* Blocks of outputs: their parts, their mirror images, and summing them as a reduction. */
#include "product.h"

static output_block part_of_block(const job *work, const output_block *whole, size_t row,
                                  size_t column, size_t most) {
    output_block part = {
        whole->at,
        {LEAST(whole->lines[ROWS] - row, most), LEAST(whole->lines[COLUMNS] - column, most)},
        whole->is_diagonal && row == column};
    efp_advance(&part.at, &work->sides[ROWS].lines.stride, (ptrdiff_t)row);
    efp_advance(&part.at, &work->sides[COLUMNS].lines.stride, (ptrdiff_t)column);
    return part;
}

/* On the diagonal, a row starts with the vector that has its own column. */
static size_t first_column(const output_block *block, size_t row) {
    return block->is_diagonal ? row - row % LANE_PADDING : 0;
}

static efp_lanes lanes_of_row(const job *work, const output_block *block, size_t row) {
    const ptrdiff_t step = work->sides[COLUMNS].lines.stride.of[OUTPUT];
    const size_t column = first_column(block, row);
    const ptrdiff_t first = block->at.of[OUTPUT] + (ptrdiff_t)column * step +
                            (ptrdiff_t)row * work->sides[ROWS].lines.stride.of[OUTPUT];
    return (efp_lanes){(size_t)first, block->lines[COLUMNS] - column, step, NULL};
}

/* Sums a block, and the same block of the next matrices of a stack, with no product. */
static efp_status reduce_block(const job *work, worker *self, const output_block *block,
                               size_t matrices) {
    efp_input *part = &self->part;
    memcpy(part, work->input, offsetof(efp_input, axes));
    part->origin = block->at;
    part->dimensions = 0;
    for (int axis = 0; axis < work->summed.dimensions; axis++) {
        if (work->summed.axes[axis].length > 1)
            part->axes[part->dimensions++] = work->summed.axes[axis];
    }
    part->reduced = (UINT64_C(1) << part->dimensions) - 1;
    const efp_axis kept[] = {{matrices, work->batch.axes[0].stride},
                             {block->lines[ROWS], work->sides[ROWS].lines.stride},
                             {block->lines[COLUMNS], work->sides[COLUMNS].lines.stride}};
    for (size_t axis = 0; axis < sizeof kept / sizeof *kept; axis++) {
        if (kept[axis].length > 1) part->axes[part->dimensions++] = kept[axis];
    }
    return efp_reduce(&self->alone.engine, part, work->wanted, NULL, &work->formula, work->target);
}

EFP_INLINE void copy_transposed(char *to, const char *from, const output_block *block,
                                const ptrdiff_t steps[SIDES], size_t size) {
    enum { STRIP = 16 };
    for (size_t strip = 0; strip < block->lines[ROWS]; strip += STRIP) {
        for (size_t j = block->is_diagonal ? strip : 0; j < block->lines[COLUMNS]; j++) {
            const size_t end = LEAST(block->is_diagonal ? j : block->lines[ROWS], strip + STRIP);
            for (ptrdiff_t i = (ptrdiff_t)strip; i < (ptrdiff_t)end; i++)
                memcpy(to + ((ptrdiff_t)j * steps[ROWS] + i * steps[COLUMNS]) * (ptrdiff_t)size,
                       from + (i * steps[ROWS] + (ptrdiff_t)j * steps[COLUMNS]) * (ptrdiff_t)size,
                       size);
        }
    }
}

/* Copies a block of a symmetric product, which starts `offset` columns right of the diagonal. */
static void mirror_block(const job *work, const output_block *block, size_t offset) {
    const ptrdiff_t steps[SIDES] = {work->sides[ROWS].lines.stride.of[OUTPUT],
                                    work->sides[COLUMNS].lines.stride.of[OUTPUT]};
    const ptrdiff_t from = block->at.of[OUTPUT];
    const ptrdiff_t to = from + (ptrdiff_t)offset * (steps[ROWS] - steps[COLUMNS]);
    const size_t size = efp_result_size(&work->formula);
#define COPY(outputs, size)                                     \
    copy_transposed((char *)(outputs) + to * (ptrdiff_t)(size), \
                    (char *)(outputs) + from * (ptrdiff_t)(size), block, steps, size)
    size == sizeof(double)  ? COPY(work->target.values, sizeof(double))
    : size == sizeof(float) ? COPY(work->target.values, sizeof(float))
                            : COPY(work->target.values, size);
    if (work->target.empty) COPY(work->target.empty, sizeof(bool));
#undef COPY
}

/* Whether summing so many outputs one by one would take longer than another try at them all. */
static bool are_many(const job *work, size_t unproved, size_t outputs) {
    enum { ONE_OUTPUT_COST = 300, BLOCK_OUTPUT_COST = 30 }; /* beside their steps, in steps */
    const double steps = (double)work->summed.elements;
    return (double)unproved * (steps + ONE_OUTPUT_COST) * MOST_LISTED_SHARE >
           (double)outputs * (steps + BLOCK_OUTPUT_COST);
}
