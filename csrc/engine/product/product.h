/* A reduction is a matrix product if some operands vary along one axis of its outputs, and the
 * others along another. Each of its terms is then a factor from one side times one from the other.
 */
#ifndef EFP_ENGINE_PRODUCT_PRODUCT_H
#define EFP_ENGINE_PRODUCT_PRODUCT_H

#include "../../kernels/product/interface.h"
#include "../iterate/team.h"
#include "../iterate/terms.h"

enum { ROWS, COLUMNS, SIDES };

enum {
    BLOCK_LINES = 600, /* of a side, whose balls are summed together */
    EXACT_LINES = 120, /* likewise for digits */
    EXACT_BLOCKS = BLOCK_LINES / EXACT_LINES,
    MOST_LISTED_SHARE = 16, /* one in so many outputs may be summed again one by one */
    MOST_LISTED = EXACT_LINES * EXACT_LINES / MOST_LISTED_SHARE,
    LOADED_ELEMENTS = LANE_PADDING * BLOCK_LINES,
    MOST_PARTS = 4, /* doubles that hold a product of three */
    MOST_SLICES = 4,
    STRIPS = EXACT_LINES / LANE_PADDING, /* of rows, whose sums share their digits' window */
    SLICED_PLANES = NANS + 1
};

typedef struct {
    efp_axis lines;
    unsigned operands;       /* a bit for each, and for each mask */
    unsigned streams;        /* a bit for each that a factor needs */
    bool skips_nan, drops;   /* whether it may leave elements out, for that reason or any */
    bool drops_differ;       /* from line to line */
    size_t block, per_batch; /* the lines of a block, and the number of blocks */
} side_plan;

/* The outputs at some lines of each side. */
typedef struct {
    efp_offsets at;
    size_t lines[SIDES];
    bool is_diagonal; /* of a symmetric product, so both sides have the same lines */
} output_block;

typedef struct {
    efp_team team;
    const efp_engine *engine;
    const efp_product_loops *loops;
    const efp_input *input;
    efp_totals *totals;
    efp_formula formula;
    efp_target target;
    unsigned wanted, quantities; /* those that the caller asked for, and those that have terms */
    unsigned varies[SIDES];      /* the quantities that differ from line to line of a side */
    efp_offsets origin;
    side_plan sides[SIDES];
    size_t depth, batches;
    size_t stacked; /* small products that are done together, or zero */
    bool is_plain, takes_pivots, is_symmetric;
    efp_terms terms;
    efp_walk summed, batch;
} job;

/* One side of some steps of a block. */
typedef struct {
    efp_input input; /* only its own operands and masks */
    efp_panels streams[KEPT + 1], parts[MOST_PARTS];
    unsigned present; /* the streams that have bits, or might */
    double *pivots;
    /* What `streams` hold, if all steps fit at once. */
    efp_offsets held_at;
    size_t held_lines;
    int held_pivots; /* none, exact ones, or any */
} side;

typedef struct {
    size_t count;
    uint16_t places[MOST_LISTED];
} unproved_list;

typedef struct {
    char *memory; /* allocated when it is first needed */
    efp_panels slices[SIDES][MOST_SLICES], rest;
    double *products, *unused, *scratch; /* the first has two arrays for each pair of slices */
    efp_rows strips[QUANTITIES][STRIPS][PLANES_PER_QUANTITY];
    efp_rows row[QUANTITIES][SLICED_PLANES];
} exact_sums;

typedef struct {
    efp_worker_engine alone; /* for what is left to efp_reduce */
    efp_input part;
    efp_rounder rounder;
    efp_loaded_block loaded;
    side sides[SIDES];
    efp_panels ones;
    efp_balls sums[QUANTITIES];
    double *poison[QUANTITIES][SIDES]; /* NaN for each line that makes all its sums NaN */
    double *nans;
    bool is_plain;    /* of the estimate in hand */
    unsigned started; /* the quantities whose balls hold something */
    unproved_list unproved[EXACT_BLOCKS][EXACT_BLOCKS];
    double *matrices[SIDES];
    exact_sums exact;
} worker;

/* Hands out the parts of one allocation. With no `memory`, it only counts. */
typedef struct {
    char *memory;
    size_t used;
} arena;

EFP_INLINE double *take_doubles(arena *from, size_t count) {
    double *taken = from->memory ? (double *)(from->memory + from->used) : NULL;
    from->used += padded(count) * sizeof(double);
    return taken;
}

EFP_INLINE efp_panels take_panels(arena *from, size_t lines, size_t depth) {
    double *values = take_doubles(from, padded(lines) * depth);
    return (efp_panels){values, take_doubles(from, lines), 0, 0};
}

EFP_INLINE efp_balls take_balls(arena *from, size_t count) {
    double *high = take_doubles(from, count), *low = take_doubles(from, count);
    return (efp_balls){high, low, take_doubles(from, count)};
}

EFP_INLINE bool has_bit(unsigned set, int bit) { return set >> bit & 1; }

#endif
