/* What the engine asks of a kernel to round sums that come with a bound. */
#ifndef EFP_KERNELS_BALL_INTERFACE_H
#define EFP_KERNELS_BALL_INTERFACE_H

#include "../kernel.h"

/* A quantity as the rounding sees it: lists of arrays with a value for each lane. */
enum { MAX_PARTS = 64 };
typedef enum { VALUE, BOUND, NAN_COUNT, PLUS_INFINITY_COUNT, MINUS_INFINITY_COUNT, ROLES } efp_role;
typedef struct {
    const double *lanes;
    double scale;
} efp_part;
typedef struct {
    int count[ROLES];
    efp_part parts[ROLES][MAX_PARTS];
} efp_summary;

/* For a kind of plane that counts poison. */
EFP_INLINE efp_role efp_count_role(int kind) { return (efp_role)(NAN_COUNT + kind - NANS); }

EFP_INLINE void efp_summary_clear(efp_summary *summary) {
    memset(summary->count, 0, sizeof summary->count);
}

/* Passes over NULL. Returns false if the list is full. */
EFP_INLINE bool efp_summary_add(efp_summary *summary, efp_role role, const double *lanes,
                                double scale) {
    if (!lanes) return true;
    if (summary->count[role] == MAX_PARTS) return false;
    summary->parts[role][summary->count[role]++] = (efp_part){lanes, scale};
    return true;
}

typedef struct efp_ball_loops {
    /* Stores each result whose rounding it can prove, and lists the other lanes. */
    size_t (*finish)(const efp_formula *formula, const efp_summary summaries[QUANTITIES],
                     efp_lanes lanes, efp_target target, uint32_t *unproved);
} efp_ball_loops;

#endif
