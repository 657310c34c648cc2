/* What the parts of a scan on grids share. */
#ifndef EFP_ENGINE_SCAN_GRID_TILE_H
#define EFP_ENGINE_SCAN_GRID_TILE_H

#include "scan.h"

enum { FEW_DOUBTS = 8 }; /* in a span; each costs a window of digits */

/* One call's view of a tile. */
typedef struct {
    efp_grid_scan *self;
    efp_grid_arrays *arrays;
    const efp_running_loops *loops;
    efp_scan_plan *plan;
    const void *worker;
    const efp_tile *tile;
    size_t pitch, lanes; /* `lanes` are the places for one value of each line */
    size_t most;         /* steps in a block */
    size_t last;
    size_t steady;    /* so many counts are known to be those at `last` */
    size_t uncarried; /* steps since `low` was last carried into `high` */
    unsigned met;     /* HAS flags */
    bool counts;
    bool is_direct;  /* the values are all that there is to read, and need no block */
    bool rounds_own; /* the kernel's running loops can round to the result */
    bool is_rough;   /* its squares are ROUGH_SQUARE */
    bool met_repeats;
    size_t doubts; /* outputs that the kernel did not prove */
    int sum_count; /* the second is that of the squares or the weights */
    bool has_bounds[2];
} tile_scan;

EFP_INLINE bool has_squares(const efp_scan_plan *plan) {
    return plan->formula->form == VARIANCE || plan->formula->form == STD;
}

EFP_INLINE bool is_weighted(const efp_scan_plan *plan) {
    return plan->input->operands[WEIGHTS].data;
}

EFP_INLINE void fill(double *array, size_t n, double value) {
    for (size_t i = 0; i < n; i++) array[i] = value;
}

EFP_INLINE efp_addend addend_of(const tile_scan *scan, int number) {
    if (number == 1 && !has_squares(scan->plan)) return X_ALONE;
    if (number == 1) return scan->is_rough ? ROUGH_SQUARE : X_TIMES_Y;
    if (is_weighted(scan->plan)) return X_TIMES_Y;
    return scan->met & HAS_SECONDS ? X_PLUS_Y : X_ALONE;
}

EFP_INLINE bool has_tally(const tile_scan *scan, int kind) {
    return kind == KEPT_TALLY ? scan->counts : scan->met & HAS_POISON;
}

/* grid_steps.c */

/* Lays the grids for these elements. Returns false if they are not for this method. */
bool efp_grid_start_span(tile_scan *scan, efp_steps elements, bool resumes);
/* Starts from the sums that the digits hold. */
void efp_grid_resume_from_digits(tile_scan *scan);
void efp_grid_take_steps(tile_scan *scan, const efp_stretch *stretch, size_t step);

/* grid_results.c */

/* Adds to `failures` how many outputs it left. A lone line has its first few redone at once. */
efp_status efp_grid_round_steps(tile_scan *scan, const efp_stretch *stretch, size_t step,
                                size_t *failures);
void efp_grid_leave_all(const tile_scan *scan, efp_steps steps);

#endif
