/* What the methods of a scan share: its plan, and the way along its lines.
 *
 * At step t, element t of a line enters the sums if there is one, and element t - window leaves.
 * If windows have lengths of their own, any number may leave. */
#ifndef EFP_ENGINE_SCAN_SCAN_H
#define EFP_ENGINE_SCAN_SCAN_H

#include "../../kernels/scan/interface.h"
#include "../iterate/team.h"
#include "../iterate/terms.h"

typedef struct {
    const efp_input *input;
    const efp_totals *start;
    const efp_formula *formula;
    efp_target target;
    size_t window;          /* or zero, if nothing leaves */
    const int64_t *lengths; /* of the outputs' windows, or NULL if all have that one */
    size_t first, end;      /* the steps that have an output */
    size_t capacity;        /* of a block of digits */
    unsigned planes;        /* those that the input and `start` can reach */
    bool is_across;         /* the lines of a tile are nearer in memory than their steps */
    struct {
        size_t lanes, results; /* the most of one request; no lanes if digits do all */
        size_t steps_together;
        bool prefetches, lacks_sums;
        size_t offsets[SCAN_ARRAYS + 1]; /* of the request's arrays and their end, in doubles */
    } buffers;
    efp_taps taps;
    efp_team team;
    efp_walk line;
} scan_plan;

/* Lines that take their steps together, each in a lane. A lone line has its steps in the lanes. */
typedef struct {
    efp_offsets at;
    const efp_offsets *stride;
    size_t lines;
} line_tile;

enum { ENTERING, LEAVING, SIDES };

/* Steps that are all alike. For several lines, each step is a row of the views. */
typedef struct {
    size_t steps, leaving; /* the elements that leave: as many or none, unless lengths differ */
    bool stores, has[SIDES];
    efp_block_view views[SIDES];
    efp_lanes outputs; /* of a lone line, or of the first row */
} step_stretch;

typedef struct {
    efp_rows rows[PLANES];    /* for several lines, their sums so far; for one, a block of it */
    efp_rows carried[PLANES]; /* for one line, the sum of the blocks before */
    const efp_rows *in_use[PLANES];
    size_t step, oldest; /* the next elements to enter and to leave */
    size_t stretches;
    bool skips_poison;
    efp_loaded_block loaded[SIDES];
    efp_terms terms;
    efp_rounder rounder;
} digit_scan;

/* One thread's state. */
typedef struct {
    digit_scan digits;
    char *digit_memory; /* until the digits are first needed, and then NULL */
    efp_scan_request request;
    efp_strided masks[MAX_MASKS];
    efp_carried carried;
    step_range unproved[RUNNING_BLOCK]; /* see efp_scan_request; empty between tiles */
    bool has_unproved;
} scan_worker;

#endif
