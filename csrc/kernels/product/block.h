/* The product of two sets of panels, tile by tile. */
#ifndef EFP_KERNELS_PRODUCT_BLOCK_H
#define EFP_KERNELS_PRODUCT_BLOCK_H

#include "panels.h"
#include "tile.h"

EFP_INLINE bool has_bits(const double *norms, size_t vectors) {
    ivec found = {0};
    EACH_BELOW(j, TILE_VECTORS, vectors) found |= load(norms + j * WIDTH) != 0;
    return any(found);
}

EFP_INLINE vec size_at(const efp_block_product *product, size_t row, size_t column) {
    return product_of(splat(product->rows.norms[row]), load(product->columns.norms + column));
}

/* An addition loses at most u of its result (lemma "merging tiles"). */
EFP_INLINE vec add_roughly(vec a, vec b, vec *bound) {
    const vec sum = a + b;
    *bound = fused(magnitude(sum), splat(UPPER_BOUND(0x1p-53)), *bound);
    return sum;
}

EFP_INLINE void merge_sum(const efp_block_product *product, size_t place, ball own, bool is_plain) {
    const efp_balls sums = product->sums;
    if (!product->is_first) {
        own.bound += load(sums.bound + place);
        if (is_plain) {
            own.high = add_roughly(own.high, load(sums.high + place), &own.bound);
        } else {
            const ball high = two_sum(own.high, load(sums.high + place));
            own.high = high.high;
            own.low = add_roughly(own.low, load(sums.low + place), &own.bound);
            own.low = add_roughly(own.low, high.low, &own.bound);
        }
    }
    store(sums.high + place, own.high);
    if (!is_plain) store(sums.low + place, own.low);
    store(sums.bound + place, own.bound);
}

EFP_INLINE void prefetch_tile(const efp_block_product *product, tile_shape shape, size_t first) {
    for (size_t i = 0; i < shape.rows; i++, first += product->pitch) {
        for (size_t j = 0; j < shape.vectors * WIDTH; j += LANE_PADDING) {
            const ptrdiff_t place = (ptrdiff_t)((first + j) * sizeof(double));
            __builtin_prefetch((void *)beyond((char *)product->sums.high, place), 1);
            if (!shape.is_plain)
                __builtin_prefetch((void *)beyond((char *)product->sums.low, place), 1);
            __builtin_prefetch((void *)beyond((char *)product->sums.bound, place), 1);
        }
    }
}

/* The tiles of some columns, whose panels stay in the nearest cache while the rows pass. */
EFP_INLINE void multiply_columns(const efp_block_product *product, size_t column,
                                 tile_shape shape) {
    const size_t depth = product->rows.depth;
    const tile_operand right = {product->columns.values + column * depth, depth * WIDTH, WIDTH};
    const bool columns_have_bits = has_bits(product->columns.norms + column, shape.vectors);
    const size_t rows = LEAST(
        product->rows.lines, product->is_upper ? padded(column + shape.vectors * WIDTH) : SIZE_MAX);
    const vec sign = splat(product->sign), error = splat(error_of_sum(depth, shape.is_plain));
    for (size_t row = 0; row < rows; row += shape.rows) {
        const size_t panel = row - row % WIDTH;
        const tile_operand left = {product->rows.values + panel * depth + row % WIDTH, 1, WIDTH};
        tile sums;
        prefetch_tile(product, shape, row * product->pitch + column);
        EACH_SUM(i, j, shape) {
            sums.high[i][j] =
                start_of_sum(size_at(product, row + i, column + j * WIDTH), shape.is_plain);
            sums.low[i][j] = splat(0);
        }
        if (columns_have_bits && has_bits(product->rows.norms + panel, 1))
            add_products(&sums, shape, left, right, depth);
        EACH_SUM(i, j, shape) {
            if (row + i >= rows) continue;
            const vec size = size_at(product, row + i, column + j * WIDTH);
            const vec high = sums.high[i][j] - start_of_sum(size, shape.is_plain);
            merge_sum(product, (row + i) * product->pitch + column + j * WIDTH,
                      (ball){product_of(high, sign), product_of(sums.low[i][j], sign),
                             product_of(size, error)},
                      shape.is_plain);
        }
    }
}

static void multiply_block(const efp_block_product *given) {
    const efp_block_product own = *given, *product = &own; /* which no store can change */
    PRECONDITION(product->rows.depth == product->columns.depth &&
                 product->rows.depth <= MOST_DEPTH);
    const size_t columns = product->columns.lines;
    for (size_t column = 0; column < columns; column += most_vectors(product->is_plain) * WIDTH) {
        const size_t vectors = (columns - column + WIDTH - 1) / WIDTH;
#define MULTIPLY(shape) multiply_columns(product, column, shape)
        product->is_plain ? WITH_TILE_SHAPE(MULTIPLY, PLAIN_ROWS, vectors, true)
                          : WITH_TILE_SHAPE(MULTIPLY, COMPENSATED_ROWS, vectors, false);
#undef MULTIPLY
    }
}

#endif
