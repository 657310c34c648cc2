/* What the methods of a scan share: its plan, and the way along its lines.
 *
 * At step t, element t of a line enters the sums if there is one, and element t - window leaves. */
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
    size_t window;     /* or zero, if nothing leaves */
    size_t first, end; /* the steps that have an output */
    size_t capacity;   /* of a block */
    unsigned planes;   /* those that the input and `start` can reach */
    bool is_across;    /* the lines of a tile are nearer in memory than their steps */
    struct {
        size_t lanes, steps, results; /* the most of one request, or zeros if strips do not serve */
    } strip;
    efp_team team;
    efp_walk line;
} efp_scan_plan;

/* Lines that take their steps together, each in a lane. A lone line has its steps in the lanes. */
typedef struct {
    efp_offsets at;
    const efp_offsets *stride;
    size_t lines;
} efp_tile;

typedef struct {
    size_t first, end;
} efp_steps;

EFP_INLINE efp_tile efp_tile_part(const efp_tile *tile, size_t first, size_t lines) {
    efp_tile part = {tile->at, tile->stride, lines};
    efp_advance(&part.at, tile->stride, (ptrdiff_t)first);
    return part;
}

/* The first element that the output of `step` holds. */
EFP_INLINE size_t efp_window_start(const efp_scan_plan *plan, size_t step) {
    return plan->window && step >= plan->window ? step + 1 - plan->window : 0;
}

enum { ENTERING, LEAVING, SIDES };

/* Steps that are all alike. For several lines, each step is a row of the views. */
typedef struct {
    size_t steps;
    bool stores, has[SIDES];
    efp_block_view views[SIDES];
    efp_lanes outputs; /* of a lone line, or of the first row */
} efp_stretch;

/* The `steps` elements of a tile from `first` on, or as many of them as make one view. */
size_t efp_scan_view(const efp_scan_plan *plan, const efp_tile *tile, size_t first, size_t steps,
                     efp_block_view *view);

/* At most `most` steps from `step` on, on the way to the outputs of `wanted`. */
void efp_scan_stretch(const efp_scan_plan *plan, const efp_tile *tile, efp_steps wanted,
                      size_t step, size_t most, efp_stretch *stretch);

/* Whether results are floats or doubles whose formula the scans' own roundings cover. */
bool efp_scan_rounds_simply(const efp_scan_plan *plan);

/* digit_scan.c: the method that takes any input. */

typedef struct {
    efp_rows rows[PLANES];    /* for several lines, their sums so far; for one, a block of it */
    efp_rows carried[PLANES]; /* for one line, the sum of the blocks before */
    const efp_rows *in_use[PLANES];
    size_t step; /* the next one */
    efp_loaded_block loaded[SIDES];
    efp_terms terms;
    efp_rounder rounder;
} efp_digit_scan;

size_t efp_digit_scan_bytes(const efp_scan_plan *plan);
void efp_digit_scan_create(efp_digit_scan *self, const efp_scan_plan *plan, char *memory);
/* Goes back to before the first step. */
efp_status efp_digit_scan_start(efp_digit_scan *self, const efp_scan_plan *plan,
                                const efp_tile *tile);
/* Stores the outputs of `wanted`. Windows need a new start, and prefixes go on from `self->step`.
 * `worker` is the team's. */
efp_status efp_digit_scan_run(efp_digit_scan *self, efp_scan_plan *plan, const void *worker,
                              const efp_tile *tile, efp_steps wanted);

/* The sums before `self->step`, by plane, with a lane for each line. */
EFP_INLINE efp_rows *efp_digit_scan_sums(efp_digit_scan *self, const efp_tile *tile) {
    return tile->lines > 1 ? self->rows : self->carried;
}

/* integer_scan.c, for prefixes only. */

bool efp_integer_scan_serves(const efp_input *input, const efp_totals *start,
                             const efp_formula *formula, efp_target target);
efp_status efp_integer_scan_run(efp_scan_plan *plan, const void *worker, const efp_tile *tile);

/* grid_scan.c: the method for real numbers of any type, with masks and weights. */

/* Nothing but arrays of a block's capacity. */
typedef struct {
    efp_prepared prepared[SIDES];
    efp_grid_sums sums[2];
    double *tallies[TALLIES];
    efp_sizes sizes;
    efp_repeats repeats;
    double *shifts, *varies, *zeros, *ones, *results;
} efp_grid_arrays;

typedef struct {
    const efp_running_loops *loops;
    efp_digit_scan *digits; /* whose blocks and rounder it shares */
    efp_grid_arrays arrays;
    /* What the last span needed. A span that turns out to need more starts again. */
    bool needs_repeats, met_infinities;
    size_t lines_left;             /* that have outputs which the last run did not prove */
    efp_steps left[RUNNING_BLOCK]; /* if there are any: steps that hold each line's, or zeros */
} efp_grid_scan;

/* Whether the lines that are left are best redone one by one. */
EFP_INLINE bool efp_has_few_left(const efp_grid_scan *self, const efp_tile *tile) {
    return tile->lines > 1 && self->lines_left <= tile->lines / LANE_PADDING + 1;
}

bool efp_grid_scan_serves(const efp_scan_plan *plan);
size_t efp_grid_scan_bytes(const efp_scan_plan *plan);
void efp_grid_scan_create(efp_grid_scan *self, const efp_scan_plan *plan, efp_digit_scan *digits,
                          char *memory);
/* Stores the outputs of `wanted` that it does not leave. Prefixes are stored from the first on. */
efp_status efp_grid_scan_run(efp_grid_scan *self, efp_scan_plan *plan, const void *worker,
                             const efp_tile *tile, efp_steps wanted);

/* strip_scan.c: the quick method, for floats and doubles. */

typedef struct {
    double carried[sizeof(efp_carried) / sizeof(double *)][RUNNING_BLOCK]; /* as in efp_carried */
    efp_doubt doubts[RUNNING_BLOCK];
    bool is_doubtful[RUNNING_BLOCK];
    _Alignas(CACHE_LINE) double room[];
} efp_strip_scan;

bool efp_strip_scan_serves(const efp_scan_plan *plan);
/* Whether so few interleaved lines are better read an element at a time than given lanes. */
bool efp_strip_scan_wastes_lanes(const efp_scan_plan *plan, size_t lines);
/* Whether so many lines are done sooner one by one than with a lane for each. */
bool efp_strip_scan_prefers_segments(const efp_scan_plan *plan, size_t lines);
/* Sets plan->strip, for tiles of up to so many lines. */
void efp_strip_scan_plan(efp_scan_plan *plan, size_t lines);
size_t efp_strip_scan_bytes(const efp_scan_plan *plan);
/* Stores the outputs of `wanted`, with the help of efp_scan_generally. */
efp_status efp_strip_scan_run(efp_strip_scan *self, efp_scan_plan *plan, void *worker,
                              const efp_tile *tile, efp_steps wanted);

/* running.c */

/* A scan with each line on one thread. */
typedef struct {
    efp_scan_plan plan;
    size_t span, spans;
    efp_offsets origin;
    efp_walk lines;
} efp_lines;

/* Destroy `work` even if this fails. Running allocates nothing. */
efp_status efp_lines_create(efp_lines *work, const efp_engine *engine, const efp_input *input,
                            const efp_windows *windows, const efp_totals *start,
                            const efp_formula *formula, efp_target target);
efp_status efp_lines_run(efp_lines *work);
void efp_lines_destroy(efp_lines *work);

/* The digits of a `member` of the team. They and its grids are set up when first needed. */
efp_digit_scan *efp_scan_digits(const efp_scan_plan *plan, void *member);
/* Stores the outputs of `wanted` by grids and digits. */
efp_status efp_scan_generally(efp_scan_plan *plan, void *member, const efp_tile *tile,
                              efp_steps wanted);

#endif
