/* What engine/strip_scan.c asks of a kernel. A strip is one vector wide: each lane has a line, or a
 * segment of one, and each vector is a step. */
#ifndef EFP_KERNELS_SCAN_STRIP_LOOPS_H
#define EFP_KERNELS_SCAN_STRIP_LOOPS_H

#include "../kernel.h"

/* The roundings are proved up to these. */
enum { MOST_STRIP_WINDOW = 2048, MOST_PREFIX_STEPS = 256 };
enum { SPREADS_TOGETHER = 32 }; /* short windows are rounded so many at once */

/* Floats, doubles or bools, with the bytes from one lane, step and row to the next. */
typedef struct {
    char *data;
    ptrdiff_t lane, step, row;
    ptrdiff_t ahead; /* to the part that is worth prefetching */
    efp_type type;
    bool swapped;
} efp_strided;

/* For each lane, a sum within `error` of the other three. Poison is in `high`, beside zeros.
 * `count` only tells whether any value was kept. */
typedef struct {
    double *high, *low, *rest, *error, *count;
} efp_carried;

/* The results of a lane from `first` to `end` include all that were not proved. */
typedef struct {
    uint32_t lane, first, end;
} efp_doubt;

typedef struct {
    const efp_formula *formula;
    efp_strided values, results;
    efp_strided weights, mask, empty; /* these may lack data; only prefixes have weights */
    size_t lanes, steps;
    size_t window;    /* or zero for prefixes; result i is that of the steps from i on */
    size_t absent[2]; /* steps before the first value and after the last */
    bool skips_nan, mask_drops;
    /* The prefixes of each lane go on from the first `spacing` steps of the lane before. The first
     * carried sum goes in, and becomes the last lane's. */
    bool is_chained;
    size_t spacing;
    size_t rows;         /* into which a lane's steps are cut, in the inputs */
    efp_carried carried; /* none for lines so short that a grid would not repay laying it */
    double *room;
    efp_doubt *doubts; /* room for one in each lane */
} efp_strips;

/* An odd distance keeps strips from falling on the same cache sets. */
EFP_INLINE size_t efp_strip_pitch(size_t steps) { return steps | 1; }

/* The doubles that `room` needs: `lanes` of values, weights and masks, a spare strip, and the sums
 * of one window's suffixes. */
EFP_INLINE size_t efp_strip_room(size_t width, size_t lanes, size_t steps, size_t window) {
    return (lanes + width) * efp_strip_pitch(steps) + 4 * width * (window + SPREADS_TOGETHER);
}

typedef struct efp_strip_loops {
    size_t width;
    /* Stores every result, and returns how many lanes it lists as doubtful. */
    size_t (*run)(const efp_strips *request);
    /* Windows of a vector of lanes or more, which need no room. Returns false, with any results of
     * no use, unless it has stored and proved them all. */
    bool (*slide_rows)(const efp_strips *request);
} efp_strip_loops;

#endif
