/* What the engine asks of a kernel to read its inputs. */
#ifndef EFP_KERNELS_SIMD_INTERFACE_H
#define EFP_KERNELS_SIMD_INTERFACE_H

#include "../kernel.h"

typedef struct efp_load_loops {
    /* Converts to doubles. 64-bit integers become two terms; returns whether `upper` is needed. */
    bool (*load)(efp_source source, efp_extent extent, double *lower, double *upper);
    /* Makes dense floats of floats. */
    void (*load_floats)(efp_source source, efp_extent extent, float *out);
    /* Clears `keep` where the mask's truth equals `drops`. Without `combine`, it sets the rest. */
    void (*load_mask)(efp_source mask, efp_extent extent, bool drops, bool combine, uint8_t *keep);
    /* Copies `values` to `out`, with zeros where `keep` is clear. With `skip_nan`, it first clears
     * `keep` at each NaN. */
    void (*select)(efp_stream values, efp_extent extent, uint8_t *keep, bool skip_nan, void *out);
    /* Widens range[0..1] to hold the kept values; a NaN makes both NaN. */
    void (*widen_range)(const double *values, const uint8_t *keep, size_t n, double range[2]);
} efp_load_loops;

#endif
