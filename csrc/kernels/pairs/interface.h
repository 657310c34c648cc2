/* What the engine asks of a kernel to make all the sums of two variables in one pass. */
#ifndef EFP_KERNELS_PAIRS_INTERFACE_H
#define EFP_KERNELS_PAIRS_INTERFACE_H

#include "../ball/interface.h"

/* The first two are numbered as the powers of a monomial. */
enum { PAIR_Y, PAIR_X, PAIR_WEIGHTS, PAIR_VARIABLES };

enum { PAIR_STEPS = 64, PAIR_MASKS = 4, PAIR_BUFFERS = PAIR_VARIABLES + 5 };
enum { PLAIN_STEPS = 1 << 18 }; /* in all; beyond so many, plain sums prove too little */

/* Up to PAIR_STEPS steps of some lanes. A source has a row for each step, and a column for each
 * lane. The variables are native floats or doubles, and the weights may have no data. */
typedef struct {
    efp_source of[PAIR_VARIABLES], masks[PAIR_MASKS];
    bool mask_drops[PAIR_MASKS];
    int mask_count;
    bool skips_nan;
    bool has_series; /* x is the same in every lane */
    /* If not zero, the sums are of the powers of y up to this. x has no data, and counts as a
     * series.
     */
    int power;
    unsigned quantities;
    size_t steps, lanes;
    double *buffers; /* PAIR_BUFFERS times PAIR_STEPS vectors, on a cache line */
} efp_pair_steps;

/* The sums of some outputs so far, each in a lane. They are of (value - pivot) / unit, and have the
 * weights' unit taken out too. A unit of zero means that all such values have been zero. */
typedef struct {
    efp_balls of[QUANTITIES];
    double *pivots[PAIR_VARIABLES], *units[PAIR_VARIABLES];
    double shifts[PAIR_VARIABLES]; /* if not zero, a pivot that the values have already lost */
    size_t lanes;
    size_t steps, requests; /* so far; the engine counts them */
    /* A bit for each variable that has moved too far from a pivot. It gets no new ones. */
    unsigned lost_pivots;
    bool is_started;
    bool folds;    /* all lanes of a request belong to one output, whose sums fill one vector */
    bool is_plain; /* each sum is one double, and has no unit */
    bool has_gaps; /* some pair was left out */
} efp_pair_estimates;

enum { PAIR_PARTS = 24, PAIR_ARRAYS = 128 }; /* of one plane, and of all */

/* What one request adds to each plane: the sum of the arrays whose bits are `in_use`. A lane that
 * has poison of any kind counts a NaN in efp_poisoned_pairs, and only its counts mean anything. */
typedef struct {
    unsigned in_use[PLANES];
    double *arrays[PLANES][PAIR_PARTS];
    double *memory; /* for PAIR_ARRAYS padded arrays; it moves on as they are taken */
} efp_pair_parts;

EFP_INLINE efp_quantity efp_poisoned_pairs(const efp_pair_steps *request) {
    return request->quantities >> SUM_REAL & 1 ? SUM_REAL : SQUARES;
}

/* A loop that returns false has met values that do not suit it, and its sums are of no use. */
typedef struct efp_pair_loops {
    /* Takes no weights. It is for y of floats, against floats or a series. */
    bool (*add_plainly)(const efp_pair_steps *request, efp_pair_estimates *sums);
    bool (*add_compensated)(const efp_pair_steps *request, efp_pair_estimates *sums);
    bool (*add_exactly)(const efp_pair_steps *request, efp_pair_parts *parts);
    /* These two are for a request that has a power. Only compensated sums take weights. */
    bool (*add_powers)(const efp_pair_steps *request, efp_pair_estimates *sums);
    bool (*add_powers_exactly)(const efp_pair_steps *request, efp_pair_parts *parts);
    /* Takes the last request, and leaves the sums of no further use. */
    void (*summarize)(const efp_pair_steps *request, efp_pair_estimates *sums,
                      efp_summary summaries[QUANTITIES]);
    bool has_fused_products; /* or else these loops are slow */
} efp_pair_loops;

#endif
