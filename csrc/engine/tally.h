/* The running sums of a tile of outputs: a few balls for each lane, with counts of poison. */
#ifndef EFP_TALLY_H
#define EFP_TALLY_H

#include "engine.h"

/* The parts of a product differ in size by 2**53, so each size has a ball of its own. */
enum { SLOTS = 3 };

/* Arrays are NULL until they are needed, and come from an arena that each tile reuses. */
typedef struct {
    const efp_kernel *kernel;
    double *arena, *unused;
    size_t lanes;
    struct {
        efp_balls slots[SLOTS];
        int parts[SLOTS]; /* how many of high, low and bound may be other than zero */
        double *kept;     /* a count for each lane */
        double
            *counts[PLANES_PER_QUANTITY]; /* of poison; for FINITE, a bound on what was left out */
        double constant;                  /* added to every lane */
    } sums[QUANTITIES];
} efp_tally;

size_t efp_tally_bytes(size_t lanes);
void efp_tally_reset(efp_tally *tally, size_t lanes);

double *efp_tally_counts(efp_tally *tally, int quantity, int class);
/* Room for the next sweep, valid until anything else is asked of the tally. */
efp_balls efp_tally_spare(const efp_tally *tally);
/* Adds what was swept into the spare balls. With `met_nan`, each NaN lane counts as one NaN. */
void efp_tally_add_spare(efp_tally *tally, int quantity, int slot, int parts, int sign,
                         bool met_nan);
void efp_tally_add_kept(efp_tally *tally, int quantity, const double *counts);
void efp_tally_merge(efp_tally *tally, const efp_tally *other);

/* The constant, and what was kept. */
double efp_tally_count(const efp_tally *tally, int quantity, size_t lane);

/* Each of these does what lanes it can, and lists the rest, which are not exact enough.
 * Rounding lists them in the rounder's `unproved`. */
efp_status efp_tally_round(efp_tally *tally, efp_rounder *rounder, const efp_formula *formula,
                           efp_lanes lanes, efp_target target, size_t *length);
size_t efp_tally_drop_inexact(efp_tally *tally, uint32_t *left);

/* Adds one plane of an exact tally to `rows`. Returns false if the plane was never used. */
bool efp_tally_deposit(efp_tally *tally, int plane, efp_rows *rows);

#endif
