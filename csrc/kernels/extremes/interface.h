/* What the engine asks of a kernel for minima and maxima of floats and doubles. */
#ifndef EFP_KERNELS_EXTREMES_INTERFACE_H
#define EFP_KERNELS_EXTREMES_INTERFACE_H

#include "../kernel.h"

/* A block of outputs: `rows` of `lanes` each, or of one each if the lanes are folded. While it is
 * worked on, a row takes whole vectors, of which none is longer than a cache line. */
typedef struct {
    bool single, is_minimum, skips_nan, folds;
    bool is_started; /* `found` has the extremes of earlier steps */
    size_t rows, lanes;
    char *found;
} efp_extreme_block;

/* Native values, whose lanes are adjacent. The distances are in bytes. */
typedef struct {
    const char *data;
    ptrdiff_t pitch, step, ahead;
    size_t steps;
} efp_extreme_steps;

struct efp_extreme_loops {
    /* Copies values to `out`, dense and native. If there is a `keep`, those where it is clear
     * become the block's identity. */
    void (*gather)(const efp_extreme_block *block, efp_source source, efp_extent extent,
                   const uint8_t *keep, char *out);
    void (*take)(efp_extreme_block *block, const efp_extreme_steps *values);
    /* Takes what another thread has found for the same outputs. */
    void (*merge)(efp_extreme_block *block, const efp_extreme_block *other);
    /* Writes the results densely, with one zero and one NaN. `out` may be `found`. */
    void (*finish)(const efp_extreme_block *block, char *out);
};

#endif
