/* A request for all the sums of two variables. */
#ifndef EFP_KERNELS_PAIRS_INTERFACE_H
#define EFP_KERNELS_PAIRS_INTERFACE_H

#include "../kernel.h"

enum { PAIR_STEPS = 256, PAIR_STRIPS = 24 };

/* Floats, doubles or a mask's bytes, with the distances in bytes between steps and between lanes.
 * Prefetching starts `ahead` and moves on by `step_ahead`. */
typedef struct {
    const char *data;
    ptrdiff_t step, lane, ahead, step_ahead;
    bool single;
} efp_pair_source;

typedef struct {
    efp_pair_source source;
    efp_quantity sum, squares;
    bool needs_squares;
} efp_pair_variable;

typedef struct {
    /* If the first and the weights are the same in every lane, lanes without gaps share sums. */
    efp_pair_variable of[2];
    efp_pair_source weights, mask; /* each may have no data */
    bool mask_drops, skips_nan;
    bool y_has_floats; /* however they are now stored */
    bool needs_count;  /* beside the sum of the weights */
    bool estimates; /* products of doubles may come with a bound, of about 2**-90 of their size */
    bool folds;     /* all lanes belong to one output, so lane i is added to i % LANE_PADDING */
    size_t steps, lanes; /* up to PAIR_STEPS steps */
    void *scratch;       /* of efp_pair_scratch_bytes, on a cache line */

    /* What is added to: the quantities, and a count that is not zero where there was poison. Each
     * is NULL until it is first needed, and is then asked of a function. */
    efp_balls slots[QUANTITIES][SLOTS];
    double *nans;
    efp_balls (*find_slot)(void *context, efp_quantity quantity, int slot);
    double *(*find_nans)(void *context);
    void *context;
} efp_pair_sweep;

EFP_INLINE size_t efp_pair_scratch_bytes(size_t steps) {
    return PAIR_STRIPS * (steps + 4) * LANE_PADDING * sizeof(double);
}

typedef struct efp_pair_loops {
    void (*sweep_pairs)(efp_pair_sweep *request);
    /* Rounds outputs whose steps are all in the request, which has no weights, and lists the lanes
     * that it cannot prove. It is NULL on a CPU with no fused multiply-add. */
    size_t (*round_pairs)(const efp_pair_sweep *request, const efp_formula *formula,
                          efp_lanes lanes, efp_target target, uint32_t *unproved);
} efp_pair_loops;

#endif
