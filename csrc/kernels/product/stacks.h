/* Many small products, which would not repay panels. One norm serves all the lines of a matrix. */
#ifndef EFP_KERNELS_PRODUCT_STACKS_H
#define EFP_KERNELS_PRODUCT_STACKS_H

#include "panels.h"
#include "tile.h"

/* The norms of WIDTH matrices, or of the `count` that are left. */
EFP_INLINE vec norms_of_matrices(const double *values, size_t size, size_t count) {
    vec squares[WIDTH] = {{0}}, sum = {0};
    ivec have_bits = {0};
    for (size_t i = 0; i < LEAST(count, WIDTH); i++) {
        line_sizes sizes = sizes_of(values + i * size, size);
        squares[i] = sizes.squares;
        have_bits |= ((ivec){EACH_LANE(PLUS, 0)} == (int64_t)i) & -(int64_t)any(sizes.bits != 0);
    }
    transpose(squares);
    UNROLLED for (size_t i = 0; i < WIDTH; i++) sum += squares[i];
    return norm_from(sum, have_bits);
}

/* A last vector runs on into the next row, which is written later. */
EFP_INLINE void multiply_matrix(const efp_stacked_products *stack, size_t number, size_t column,
                                double size, double error, tile_shape shape) {
    const size_t rows = stack->rows, columns = stack->columns, depth = stack->depth;
    const efp_balls to = stack->sums;
    const vec start = start_of_sum(splat(size), shape.is_plain), bound = splat(size * error);
    const tile_operand right = {stack->right + number * depth * columns + column, WIDTH, columns};
    tile_operand left = {stack->left + number * rows * depth, stack->left_is_transposed ? 1 : depth,
                         stack->left_is_transposed ? rows : 1};
    for (size_t row = 0; row < rows; row += shape.rows, left.values += shape.rows * left.line) {
        tile sums;
        EACH_SUM(i, j, shape) sums.high[i][j] = start, sums.low[i][j] = splat(0);
        add_products(&sums, shape, left, right, depth);
        EACH_SUM(i, j, shape) {
            const size_t place = (number * rows + row + i) * columns + column + j * WIDTH;
            if (row + i >= rows) continue;
            store(to.high + place, sums.high[i][j] - start);
            if (!shape.is_plain) store(to.low + place, sums.low[i][j]);
            store(to.bound + place, bound);
        }
    }
}

/* Memory then works while the products are summed. */
EFP_INLINE void prefetch_matrices(const efp_stacked_products *stack, size_t number) {
    UNROLLED for (int array = 0; array < 3; array++) {
        const uintptr_t first = stack->ahead[array] + number * stack->apart[array];
        for (size_t i = 0; i < stack->apart[array]; i += CACHE_LINE)
            __builtin_prefetch((const void *)(first + i), 0, 2);
    }
}

static void multiply_stacks(const efp_stacked_products *given) {
    const efp_stacked_products stack = *given;
    const size_t left = stack.rows * stack.depth, right = stack.depth * stack.columns;
    const size_t vectors = (stack.columns + WIDTH - 1) / WIDTH;
    const double error = error_of_sum(stack.depth, stack.is_plain);
    for (size_t first = 0; first < stack.count; first += WIDTH) {
        const size_t count = LEAST(stack.count - first, WIDTH);
        const vec sizes = norms_of_matrices(stack.left + first * left, left, count) *
                          norms_of_matrices(stack.right + first * right, right, count);
        for (size_t i = 0; i < count; i++) {
            prefetch_matrices(&stack, first + i);
            for (size_t end = vectors, wanted = 0; end > 0; end -= wanted) {
                wanted = end == TILE_VECTORS + 1 ? 2 : LEAST(end, most_vectors(stack.is_plain));
#define MULTIPLY(shape) \
    multiply_matrix(&stack, first + i, (end - wanted) * WIDTH, sizes[i], error, shape)
                stack.is_plain ? WITH_TILE_SHAPE(MULTIPLY, LEAST(PLAIN_ROWS, 4), wanted, true)
                               : WITH_TILE_SHAPE(MULTIPLY, COMPENSATED_ROWS, wanted, false);
#undef MULTIPLY
            }
        }
    }
}

#endif
