/* The sums so far of an output block: a few balls for each lane, with counts of poison. */
#ifndef EFP_ENGINE_REDUCE_LANE_SUMS_H
#define EFP_ENGINE_REDUCE_LANE_SUMS_H

#include "../../kernels/reduce/interface.h"
#include "../engine.h"

/* Arrays are NULL until they are needed, and come from an arena that each output block reuses. */
typedef struct {
    const efp_kernel *kernel;
    double *arena, *unused;
    size_t lanes;
    unsigned quantities; /* a bit for each that is in use; the others are not initialised */
    struct {
        efp_balls slots[SLOTS];
        int parts[SLOTS]; /* how many of high, low and bound may be other than zero */
        double *kept;     /* a count for each lane */
        double
            *counts[PLANES_PER_QUANTITY]; /* of poison; for FINITE, a bound on what was left out */
        double constant;                  /* added to every lane */
    } of[QUANTITIES];
} efp_lane_sums;

size_t efp_lane_sums_bytes(size_t lanes);
void efp_lane_sums_reset(efp_lane_sums *sums, size_t lanes);

double *efp_lane_sums_counts(efp_lane_sums *sums, int quantity, int kind);
/* The balls to add to; zeros at first. */
efp_balls efp_lane_sums_slot(efp_lane_sums *sums, int quantity, int slot);
/* Room for the next sweep, valid until anything else is asked of the lane sums. */
efp_balls efp_lane_sums_spare(const efp_lane_sums *sums);
/* Adds what was swept into the spare balls. `raised` is what the sweep returned, if a lane that is
 * not finite is to count as one NaN or infinity, and otherwise zero. */
void efp_lane_sums_add_spare(efp_lane_sums *sums, int quantity, int slot, int parts, int sign,
                             unsigned raised);
void efp_lane_sums_add_kept(efp_lane_sums *sums, int quantity, const double *counts);
void efp_lane_sums_merge(efp_lane_sums *sums, const efp_lane_sums *other);

/* The constant, and what was kept. */
double efp_lane_sums_count(const efp_lane_sums *sums, int quantity, size_t lane);

/* Each of these does what lanes it can, and lists the rest, which are not exact enough.
 * Rounding lists them in the rounder's `unproved`. */
efp_status efp_lane_sums_round(efp_lane_sums *sums, efp_rounder *rounder,
                               const efp_formula *formula, efp_lanes lanes, efp_target target,
                               size_t *length);
size_t efp_lane_sums_drop_inexact(efp_lane_sums *sums, uint32_t *left);

/* Adds one plane of exact sums to `rows`. Returns false if the plane was never used. */
bool efp_lane_sums_deposit(efp_lane_sums *sums, int plane, efp_rows *rows);

#endif
