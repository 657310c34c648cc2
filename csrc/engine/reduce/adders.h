/* Adding the terms of a block to the sums of one thread. */
#ifndef EFP_ENGINE_REDUCE_ADDERS_H
#define EFP_ENGINE_REDUCE_ADDERS_H

#include "../iterate/terms.h"
#include "lane_sums.h"

/* Every accuracy gives a valid bound. Later ones give a tighter one, and cost more. */
typedef enum {
    ROUGH_ESTIMATE,
    CLOSE_ESTIMATE,
    NO_ESTIMATE,
    EXACT /* one output, in digits; always exact */
} efp_accuracy;

EFP_INLINE bool allows_estimates(efp_accuracy accuracy) {
    return accuracy == ROUGH_ESTIMATE || accuracy == CLOSE_ESTIMATE;
}

/* Data that defeats a sweep tends to do so again, so it is tried less and less often. */
typedef struct {
    int wait, penalty; /* in blocks */
} efp_backoff;

/* What earlier blocks showed about one part of a term. */
typedef struct {
    efp_backoff split, grid;
    int top;        /* a guess at the exponent above its values */
    bool has_split; /* some block's split was exact */
    int wide;       /* add_exact's own */
} efp_history;

/* A change to each lane's values before they are summed. At most one of the two is given. */
typedef struct {
    const double *pivots; /* taken from them */
    const double *scales; /* powers of two of at least 1, or zeros, that multiply them */
} efp_change;

/* One thread's sums: `exact` at EXACT accuracy, and otherwise `lane_sums`. */
typedef struct {
    efp_loaded_block loaded;
    efp_lane_sums lane_sums;
    efp_accuracy accuracy;
    efp_loop loop;
    bool flags_work, counts_each_nan;
    efp_change change;
    bool is_spoiled; /* a pivot could not be taken exactly, so the sums are worthless */
    efp_status status;
    efp_history history[MAX_TERMS][SLOTS];
    efp_exact exact;
    efp_table tables[QUANTITIES];
} efp_thread_sums;

void efp_thread_sums_reset(efp_thread_sums *sums, efp_accuracy accuracy, efp_loop loop,
                           size_t lanes, efp_change change);
/* Adds the terms of the block that was just loaded. */
efp_status efp_thread_sums_add(efp_thread_sums *sums, const efp_terms *terms);
/* Completes the sums, and adds those of `other` if it is given. */
void efp_thread_sums_close(efp_thread_sums *sums, efp_thread_sums *other);

#endif
