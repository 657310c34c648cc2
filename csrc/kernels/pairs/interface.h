/* What the engine asks of a kernel to estimate all the sums of two variables in one pass. */
#ifndef EFP_KERNELS_PAIRS_INTERFACE_H
#define EFP_KERNELS_PAIRS_INTERFACE_H

#include "../ball/interface.h"

enum { PAIR_STEPS = 64 }; /* that are copied to lane buffers and summed together */

/* The first two are numbered as the powers of a monomial. */
enum { PAIR_Y, PAIR_X, PAIR_WEIGHTS, PAIR_VARIABLES };

/* Floats, doubles or a mask's bytes. The distances are in bytes: between steps, between lanes, and
 * to what is worth prefetching. */
typedef struct {
    const char *data;
    ptrdiff_t step, lane, ahead;
    bool single;
} efp_pair_source;

/* The sums of some outputs so far, each in a lane. They are of (value - pivot) / unit, and have the
 * weights' unit taken out too. A unit of zero means that all such values have been zero. */
typedef struct {
    efp_balls of[QUANTITIES];
    double *pivots[PAIR_VARIABLES], *units[PAIR_VARIABLES];
    size_t lanes;
    bool is_started;
    bool folds;    /* there is one output, and its sums are spread over the lanes of one vector */
    bool is_plain; /* y has floats and is summed in one double; x is a series, and nothing is masked
                    */
    bool has_gaps; /* some pair was left out */
    bool has_failed; /* plain sums met a series with gaps, and are of no use */
} efp_pair_sums;

enum { PAIR_ARRAYS = 3 * QUANTITIES + 2 * PAIR_VARIABLES, PAIR_BUFFERS = PAIR_VARIABLES + 3 };

typedef struct {
    efp_pair_source of[PAIR_VARIABLES], mask; /* the weights and the mask may have no data */
    bool mask_drops, skips_nan;
    bool has_series; /* x is the same in every lane */
    unsigned quantities;
    size_t steps, lanes; /* if the sums fold, these all belong to their one output */
    double *buffers;     /* PAIR_BUFFERS times PAIR_STEPS vectors, on a cache line */
} efp_pair_steps;

typedef struct efp_pair_loops {
    void (*add)(const efp_pair_steps *request, efp_pair_sums *sums);
    /* Takes the last request, and leaves the sums of no further use. */
    void (*summarize)(const efp_pair_steps *request, efp_pair_sums *sums,
                      efp_summary summaries[QUANTITIES]);
    bool has_fused_products; /* or else these loops are slow */
} efp_pair_loops;

#endif
