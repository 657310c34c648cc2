/* The one loop of every matrix product: a tile of sums that stays in registers. */
#ifndef EFP_KERNELS_PRODUCT_TILE_H
#define EFP_KERNELS_PRODUCT_TILE_H

#include "../ball/arithmetic.h"
#include "interface.h"

/* A compensated sum takes two registers, so its tile is smaller. AVX2 has only 16. */
enum {
    TILE_VECTORS = 3,
    PLAIN_ROWS = WIDTH,
    COMPENSATED_ROWS = WIDTH == 8 ? 4 : 2,
    COMPENSATED_VECTORS = WIDTH == 4 ? 2 : TILE_VECTORS
};

typedef struct {
    vec high[PLAIN_ROWS][TILE_VECTORS], low[PLAIN_ROWS][TILE_VECTORS];
} tile;

/* All three are constants. */
typedef struct {
    size_t rows, vectors;
    bool is_plain;
} tile_shape;

/* In doubles: from one row, or one vector of columns, to the next, and from one step to the next.
 */
typedef struct {
    const double *values;
    size_t line, step;
} tile_operand;

/* Clang unrolls a loop before it knows the shape, so the limits are constants of their own. */
#define EACH_BELOW(i, most, count) \
    UNROLLED for (size_t i = 0; (i) < (most); (i)++) if ((i) < (count))
#define EACH_SUM(i, j, shape) \
    EACH_BELOW(i, PLAIN_ROWS, (shape).rows) EACH_BELOW(j, TILE_VECTORS, (shape).vectors)

/* `size` is the product of the two norms, which no partial sum exceeds. A compensated sum starts so
 * far above it that each step changes `high` by an exact difference (lemma "compensated tile"). */
EFP_INLINE vec start_of_sum(vec size, bool is_plain) {
    return is_plain ? splat(0) : product_of(size, splat(UPPER_BOUND(4)));
}

/* The most that a sum loses, as a part of that size (lemmas "plain tile", "compensated tile"). */
EFP_INLINE double error_of_sum(size_t depth, bool is_plain) {
    const double steps = (double)depth;
    if (is_plain) return UPPER_BOUND((steps + 5) * 0x1p-53);
    return UPPER_BOUND(3 * steps * (steps + 3) * 0x1p-106);
}

EFP_INLINE void add_products(tile *sums, tile_shape shape, tile_operand left, tile_operand right,
                             size_t depth) {
    for (; depth > 0; depth--, left.values += left.step, right.values += right.step) {
        EACH_SUM(i, j, shape) {
            const vec x = splat(left.values[i * left.line]),
                      y = load(right.values + j * right.line);
            const vec before = sums->high[i][j];
            sums->high[i][j] = fused(x, y, before);
            if (!shape.is_plain) sums->low[i][j] += fused(x, y, before - sums->high[i][j]);
        }
    }
}

EFP_INLINE size_t most_vectors(bool is_plain) {
    return is_plain ? TILE_VECTORS : COMPENSATED_VECTORS;
}

/* Evaluates `call(shape)` with the constant shape that has so many vectors, or the most. */
#define WITH_TILE_SHAPE(call, rows, wanted, is_plain)        \
    ((wanted) == 1 ? call(((tile_shape){rows, 1, is_plain})) \
     : (wanted) == 2 || most_vectors(is_plain) == 2          \
         ? call(((tile_shape){rows, 2, is_plain}))           \
         : call(((tile_shape){rows, TILE_VECTORS, is_plain})))

#endif
