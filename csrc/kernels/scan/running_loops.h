/* What engine/grid_scan.c asks of a kernel. Every array has room for a whole last vector. */
#ifndef EFP_KERNELS_SCAN_RUNNING_LOOPS_H
#define EFP_KERNELS_SCAN_RUNNING_LOOPS_H

#include "../kernel.h"

/* Some steps of a tile. Several lines have a row for each step; a lone line has its steps in one
 * row, and `pitch` zero. An array of running values has those of the step before at `last`. */
typedef struct {
    size_t rows, columns, pitch, last;
} efp_step_block;

/* A block. The second stream has the weights, or the upper halves of integers, or no data. */
typedef struct {
    efp_stream values, seconds, mask;
    efp_extent extent;
    bool is_weighted, mask_drops, skips_nan;
    bool expects_infinities;
} efp_elements;

/* Of the finite elements that are kept: for each line, or for a lone line in LANE_PADDING parts.
 * Without `least`, `greatest` is a magnitude, as `second` always is. */
typedef struct {
    double *least, *greatest, *second;
} efp_sizes;

enum {
    HAS_DROPPED = 1,
    HAS_POISON = 2,
    HAS_POISONED_WEIGHT = 4,
    HAS_SECONDS = 8,
    HAS_UNEXPECTED_INFINITY = 16 /* which spoilt the sizes */
};

/* What is counted. A NaN counts as both infinities. */
enum { KEPT_TALLY, PLUS_TALLY, MINUS_TALLY, TALLIES };

/* A block's elements, with zeros for poison and for what is left out, and ones where they count.
 * Any array but `x` may be NULL. */
typedef struct {
    double *x, *y, *tallies[TALLIES];
} efp_prepared;

/* ROUGH_SQUARE keeps no bound: each one may be off by the unit of `low`. */
typedef enum { X_ALONE, X_PLUS_Y, X_TIMES_Y, ROUGH_SQUARE } efp_addend;

/* Running sums, each within `bound` of high + low. Adding `grid` rounds to the unit of `high`. A
 * prefix also keeps `rest`, the sum of what was too fine for `low`, to within `error`. */
typedef struct {
    double *high, *low, *bound, *grid, *rest, *error;
} efp_grid_sums;

typedef struct {
    efp_grid_sums sums;
    efp_addend addend;
    const double *x[2], *y[2]; /* what enters, and what leaves; x[1] is NULL for nothing */
    bool is_prefix;
} efp_grid_steps;

/* For each line: its last kept value, and the steps at which that, and the last value that differs
 * from it, leave the window. */
typedef struct {
    double *value, *value_leaves, *other_leaves;
} efp_repeats;

/* Exact sums, to be rounded to n adjacent floats or doubles. Only a mean must have counts. */
typedef struct {
    const double *high, *low, *tallies[TALLIES];
    double least_count; /* fewer give NaN */
    bool is_mean, single;
} efp_exact_sums;

/* Sums of values and of squares, to be rounded to variances. Bounds and `varies` may be NULL. */
typedef struct {
    const efp_formula *formula;
    efp_balls sums[2];
    const double *tallies[TALLIES], *varies;
    const double *grids; /* of the squares */
    double rough_terms;  /* the most that are ROUGH_SQUARE */
    bool is_alone;
} efp_spreads;

typedef struct efp_running_loops {
    /* Widens the sizes, and returns the HAS flags. */
    unsigned (*measure)(const efp_elements *elements, bool is_alone, efp_sizes sizes);
    /* Picks a shift that each value can lose exactly, and makes `greatest` the magnitude left. */
    void (*center)(efp_sizes sizes, size_t lines, double *shifts);
    /* Chooses each line's grid for `terms` addends of sizes x and y. Without `resumes` the sums
     * start at zero. With it, those at `last` move to the front. Returns whether any has a bound.
     */
    bool (*lay_grids)(efp_grid_sums sums, efp_addend addend, const double *x, const double *y,
                      double terms, efp_step_block block, bool resumes, bool has_bounds);
    /* Adds digits, which have one lane for each line, to the front of sums that have a bound. */
    void (*add_digits)(efp_grid_sums sums, const efp_rows *digits, size_t lines);
    /* `shifts` may be NULL. */
    void (*prepare)(const efp_elements *elements, size_t pitch, const double *shifts,
                    efp_prepared to);
    /* Returns whether the block has bounds. If it had none before, `bound` is not read. */
    bool (*add)(const efp_grid_steps *steps, efp_step_block block, bool has_bounds);
    /* `leaving` may be NULL. */
    void (*tally)(double *counts, const double *entering, const double *leaving,
                  efp_step_block block);
    /* Sets `varies` to one or zero for each window. Returns whether any has several elements, all
     * equal. `step` is that of the block's first row. */
    bool (*find_repeats)(efp_repeats repeats, const double *x, const double *kept,
                         const double *counts, efp_step_block block, double step, double window,
                         double *varies);
    void (*round_exact)(const efp_exact_sums *sums, size_t n, char *to);
    /* Rounds n places from `first` on to floats or doubles, and lists those that it cannot prove.
     */
    size_t (*round_spreads)(const efp_spreads *spreads, size_t first, size_t n, char *to,
                            uint32_t *unproved);
} efp_running_loops;

#endif
