/* What the engine asks of a kernel to multiply matrices. */
#ifndef EFP_KERNELS_PRODUCT_INTERFACE_H
#define EFP_KERNELS_PRODUCT_INTERFACE_H

#include "../kernel.h"

enum {
    MOST_DEPTH = 256, /* steps of the summed axes that are multiplied at once */
    TILE_COLUMNS = 24 /* a multiple of every kernel's tile, in both directions */
};

/* Some rows of the left matrix, or columns of the right one: its *lines*. A panel holds a vector of
 * lines for each of `depth` steps, and lines of zeros fill up to LANE_PADDING. */
typedef struct {
    double *values;
    /* At least each line's Euclidean norm. It is zero for a line of zeros, NaN for one with a NaN,
     * and infinite if nothing can be proved of the line. */
    double *norms;
    size_t lines, depth;
} efp_panels;

/* Adds sign times each row line times each column line to a ball. */
typedef struct {
    efp_panels rows, columns;
    double sign;
    /* A plain product has no low part. Its bound allows for four roundings in the factors of each
     * term, and can be ignored for counts. */
    bool is_plain;
    bool is_first; /* the balls hold nothing yet */
    bool is_upper; /* a row is wanted only from the LANE_PADDING lanes that have the diagonal */
    efp_balls sums;
    size_t pitch; /* doubles from one row of balls to the next; a multiple of LANE_PADDING */
} efp_block_product;

/* Many small products. Each matrix is dense and follows the one before, and room for TILE_COLUMNS
 * more rows follows the last. The balls are in the order of the outputs. */
typedef struct {
    const double *left, *right; /* the right ones are in C order */
    size_t count, rows, columns, depth;
    bool left_is_transposed, is_plain;
    efp_balls sums;
    /* What is worth prefetching: a first matrix of each operand and of the result, and the bytes
     * from one to the next. */
    uintptr_t ahead[3];
    size_t apart[3];
} efp_stacked_products;

typedef struct efp_product_loops {
    /* Copies floats or doubles to the steps of `to` from `step` on, and its lines from `line` on,
     * which is a multiple of LANE_PADDING. The source has a row for each step. */
    void (*pack)(efp_source from, efp_extent extent, efp_panels to, size_t step, size_t line);
    void (*measure)(efp_panels of);
    /* Takes each line's pivot from the values that are `kept`, which is ones and zeros or NULL. A
     * pivot that is NaN is chosen first. Unless `may_round`, a line that might is made infinite. */
    void (*subtract_pivots)(efp_panels of, const double *kept, double *pivots, bool may_round);
    /* high + low = a b, element by element. `low` may have no values, and `high` may be `a`. */
    void (*multiply_elements)(efp_panels a, efp_panels b, efp_panels high, efp_panels low);
    void (*multiply)(const efp_block_product *product);
    /* Whether products of three such values can be sliced. NaN is passed over, and reported. */
    bool (*can_slice)(efp_panels of, bool *has_nan);
    /* Cuts off the leading bits of each line, so that the compensated product of two such slices is
     * exact. NaN counts as zero. Returns whether the `rest`, which may be `of`, has any bits. */
    bool (*slice)(efp_panels of, efp_panels slice, double *rest);
    /* Writes zeros for NaN, and ones for all else. */
    void (*mark_numbers)(efp_panels of, efp_panels marks);
    void (*multiply_stacks)(const efp_stacked_products *products);
    bool has_fused_products; /* or else these loops are slow */
} efp_product_loops;

#endif
