/* What the engine asks of a kernel for minima and maxima of floats and doubles. */
#ifndef EFP_KERNELS_EXTREMES_INTERFACE_H
#define EFP_KERNELS_EXTREMES_INTERFACE_H

#include "../kernel.h"

/* A block of outputs: `rows` of `lanes` each, or of one each if the lanes are folded. While it is
 * worked on, a row takes whole vectors, of which none is longer than a cache line. */
typedef struct {
    bool single, is_minimum, skips_nan, is_masked, folds;
    bool is_started; /* `found` has the extremes of earlier steps */
    size_t rows, lanes;
    char *found;
} efp_extreme_block;

/* An operand whose lanes are adjacent. The distances are in bytes. */
typedef struct {
    const char *data;
    ptrdiff_t pitch, step, ahead;
} efp_extreme_operand;

/* Native values, and if the block `is_masked` a byte for each. If a row of values is shorter than a
 * cache line, MASK_PADDING bytes can be read from the start of each row of the mask. */
enum { MASK_PADDING = CACHE_LINE / sizeof(float) };
typedef struct {
    efp_extreme_operand values, mask;
    bool mask_drops; /* a byte that is not zero leaves its value out */
    size_t steps;
} efp_extreme_steps;

struct efp_extreme_loops {
    /* Copies values to `out`, dense and native. */
    void (*gather)(efp_source source, efp_extent extent, char *out);
    void (*take)(efp_extreme_block *block, const efp_extreme_steps *input);
    /* Takes what another thread has found for the same outputs. */
    void (*merge)(efp_extreme_block *block, const efp_extreme_block *other);
    /* Writes the results densely, with one zero and one NaN. An output with no elements
     * gets another NaN, whose bits are all ones. `out` may be `found`. */
    void (*finish)(const efp_extreme_block *block, char *out);
};

#endif
