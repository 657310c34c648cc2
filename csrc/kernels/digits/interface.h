/* What the engine asks of a kernel to add exactly, in digits. */
#ifndef EFP_KERNELS_DIGITS_INTERFACE_H
#define EFP_KERNELS_DIGITS_INTERFACE_H

#include <limits.h>

#include "../../core/byte_loops.h"
#include "../kernel.h"

enum {
    TABLE_MINIMUM = 640, /* fewer values do not repay clearing a table */
    EXACT_BLOCK = 2048,  /* values that one call to add_exact takes */
    TABLE_ENTRIES = 4096 /* one for each sign and exponent */
};

/* Sums of mantissas by sign and exponent, for values of very different sizes. */
typedef struct {
    bool in_use;
    size_t fewest_values; /* in a block, to start using it */
    uint64_t sums[TABLE_ENTRIES];
} efp_table;

/* Exponents of two. Every value is a multiple of 2**lowest_bit, which is INT_MAX if all are zero,
 * and is below 2**above_values in magnitude, which is above DBL_MAX_EXP if any is not finite. */
typedef struct {
    int lowest_bit, above_values, above_top_row;
} efp_page_span;

/* A request for each value y, and its square as H + L. `out` gets y, H, L and 2 L. All four are
 * zero for poison, and for an extreme value, which doubles cannot hold or cannot square exactly. */
enum { SQUARE_STREAMS = 4 };
typedef struct {
    const double *values, *uppers; /* the second is NULL, or the upper halves of integers */
    double *out[SQUARE_STREAMS];
    bool has_low, has_extremes; /* the loop sets these */
} efp_squares;

typedef struct efp_digit_loops {
    void (*split_squares)(efp_squares *squares, size_t n);
    /* Writes x * y as out[0] + out[1], or x alone if y is NULL. Where that is not
     * exact and finite, it writes zeros and lists the place. Returns the length of the list. */
    size_t (*multiply)(const double *const factors[2], size_t n, double *const out[2],
                       bool flags_work, uint32_t *unsafe);
    /* Adds sign times up to EXACT_BLOCK values, and counts their poison by kind. `scratch` has room
     * for twice as many. */
    void (*add_exact)(efp_number *sum, double poison[PLANES_PER_QUANTITY], efp_table *table,
                      const double *values, size_t n, int sign, double *scratch);
    void (*flush_table)(efp_number *sum, efp_table *table);
    /* Adds sign * values to the first lanes of `rows`, or returns false if any is not finite. */
    bool (*deposit)(efp_rows *rows, const double *values, size_t n, int sign, double *scratch);
    /* Adds sign times each column, or each row, to its lane of a quantity's planes. A digit grows
     * by at most 2**36 for each value. `scratch` has room for EXACT_BLOCK doubles. */
    void (*add_to_lanes)(efp_rows planes[PLANES_PER_QUANTITY], efp_stream values, efp_extent extent,
                         bool by_row, int sign, double *scratch);
    void (*prefix_sums)(double *row, size_t n);
    /* `n` is a multiple of LANE_PADDING. */
    efp_page_span (*measure_page)(const double *values, size_t n, const double *top_row);
    /* Adds sign * values, one for each lane of the stride, to a page whose window has all their
     * bits. No carry leaves the top row. `ahead` has the values and the digits of the next page. */
    void (*add_to_page)(const efp_rows *page, const double *values, int sign,
                        const char *const ahead[2]);
    efp_byte_loops bytes;
} efp_digit_loops;

#endif
