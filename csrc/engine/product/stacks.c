/* Small matrices, some of a stack at a time. They are copied as they lie, and not into panels. */
#include <math.h>

#include "product.h"

/* The doubles that a last tile may read beyond its matrix. */
static size_t overread(const job *work) { return LANE_PADDING * (work->depth + 1); }

static size_t stacked_doubles(const job *work, int which) {
    return work->stacked * work->sides[which].lines.length * work->depth + overread(work);
}

/* Dense doubles of matrices whose rows and columns run along these axes. They are read in place if
 * they are such already, and enough of the stack follows them. */
static const double *dense_matrices(const job *work, int operand, const efp_block_view *stack,
                                    const efp_axis *rows, const efp_axis *columns, size_t later,
                                    double *to) {
    const efp_load_loops *loops = work->engine->kernel->load;
    const efp_operand *from = &work->input->operands[operand];
    const size_t size = rows->length * columns->length, count = stack->extent.columns;
    const ptrdiff_t apart = stack->stride->of[operand];
    efp_source source = {from->data + stack->at.of[operand],
                         rows->stride.of[operand],
                         columns->stride.of[operand],
                         0,
                         from->type,
                         from->swapped};
    if (source.pitch == source.stride * (ptrdiff_t)columns->length) {
        if (from->type == EFP_FLOAT64 && !from->swapped && source.stride == sizeof(double) &&
            apart == (ptrdiff_t)(size * sizeof(double)) && later * size >= overread(work) &&
            (uintptr_t)source.data % sizeof(double) == 0)
            return (const double *)source.data;
        source.pitch = apart;
        loops->load(source, (efp_extent){count, size}, to, to + count * size);
    } else {
        for (size_t i = 0; i < count; i++, source.data += apart)
            loops->load(source, (efp_extent){rows->length, columns->length}, to + i * size,
                        to + count * size);
    }
    memset(to + count * size, 0, overread(work) * sizeof(double));
    return to;
}

static void plan_prefetch(efp_stacked_products *products, int array, const char *first,
                          ptrdiff_t apart) {
    enum { FARTHEST = sizeof(double) * LARGEST_STACKED * LARGEST_STACKED };
    products->apart[array] = apart > 0 && apart <= FARTHEST ? (size_t)apart : 0;
    products->ahead[array] =
        (uintptr_t)first + (array < SIDES) * products->count * products->apart[array] * 3 / 2;
}

/* No bound from norms proves a zero, as of a row with no rain or of two rotations. This takes the
 * bound from each listed output whose terms all have a factor of zero, and says if there was one.
 */
static bool find_zeros(const efp_stacked_products *stack, const uint32_t *lanes, size_t count) {
    const uint32_t rows = (uint32_t)stack->rows, columns = (uint32_t)stack->columns;
    const size_t depth = stack->depth, step = stack->left_is_transposed ? rows : 1;
    bool found = false;
    for (size_t i = 0; i < count; i++) {
        const size_t matrix = lanes[i] / columns / rows, row = lanes[i] / columns % rows;
        const double *left =
            stack->left + matrix * rows * depth + (stack->left_is_transposed ? row : row * depth);
        const double *right = stack->right + matrix * depth * columns + lanes[i] % columns;
        const double bound = stack->sums.bound[lanes[i]];
        bool is_zero = bound != 0 && isfinite(bound); /* so every factor is finite */
        for (size_t k = 0; k < depth && is_zero; k++)
            is_zero = left[k * step] == 0 || right[k * columns] == 0;
        if (!is_zero) continue;
        stack->sums.high[lanes[i]] = stack->sums.low[lanes[i]] = stack->sums.bound[lanes[i]] = 0;
        found = true;
    }
    return found;
}

/* `later` matrices follow these along the stack's axis. */
static efp_status multiply_stack(job *work, worker *self, const efp_block_view *stack,
                                 size_t later) {
    const efp_axis *rows = &work->sides[ROWS].lines, *columns = &work->sides[COLUMNS].lines;
    const efp_axis *steps = &work->summed.axes[0];
    const int operands[] = {variable_of(&work->sides[ROWS]), variable_of(&work->sides[COLUMNS])};
    const bool is_transposed =
        labs(rows->stride.of[operands[ROWS]]) < labs(steps->stride.of[operands[ROWS]]);
    const size_t count = stack->extent.columns, size = rows->length * columns->length;
    const ptrdiff_t result = (ptrdiff_t)efp_result_size(&work->formula);
    const efp_balls sums = self->sums[SUM_REAL];
    efp_count_loop(LOOP_STACKED_PRODUCTS);
    efp_stacked_products products = {
        .left = dense_matrices(work, operands[ROWS], stack, is_transposed ? steps : rows,
                               is_transposed ? rows : steps, later, self->matrices[ROWS]),
        .right = dense_matrices(work, operands[COLUMNS], stack, steps, columns, later,
                                self->matrices[COLUMNS]),
        .count = count,
        .rows = rows->length,
        .columns = columns->length,
        .depth = steps->length,
        .left_is_transposed = is_transposed,
        .is_plain = work->is_plain,
        .sums = sums};
    for (int which = 0; which < SIDES; which++)
        plan_prefetch(&products, which,
                      work->input->operands[operands[which]].data + stack->at.of[operands[which]],
                      stack->stride->of[operands[which]]);
    plan_prefetch(&products, SIDES, work->target.values + stack->at.of[OUTPUT] * result,
                  (ptrdiff_t)size * result);
    work->loops->multiply_stacks(&products);

    efp_summary *summaries = self->rounder.summaries;
    for (int quantity = 0; quantity < QUANTITIES; quantity++)
        efp_summary_clear(&summaries[quantity]);
    efp_summary_add(&summaries[SUM_REAL], VALUE, sums.high, 1);
    if (!work->is_plain) efp_summary_add(&summaries[SUM_REAL], VALUE, sums.low, 1);
    efp_summary_add(&summaries[SUM_REAL], BOUND, sums.bound, 1);
    const efp_lanes outputs = {(size_t)stack->at.of[OUTPUT], count * size, 1, NULL};
    const uint32_t *lanes = self->rounder.unproved;
    size_t unproved = 0;
    do {
        unproved = work->engine->kernel->ball->finish(&work->formula, summaries, outputs,
                                                      work->target, self->rounder.unproved);
    } while (find_zeros(&products, lanes, unproved));

    const output_block first = {stack->at, {rows->length, columns->length}, false};
    if (are_many(work, unproved, outputs.n)) return reduce_block(work, self, &first, count);
    efp_status status = efp_team_progress(&work->team, self, outputs.n);
    for (size_t i = 0; i < unproved && !status; i++) {
        output_block one = part_of_block(work, &first, lanes[i] % size / columns->length,
                                         lanes[i] % columns->length, 1);
        efp_advance(&one.at, stack->stride, (ptrdiff_t)(lanes[i] / size));
        status = reduce_block(work, self, &one, 1);
    }
    return status;
}
