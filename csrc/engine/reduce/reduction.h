/* What the files of a reduction share. */
#ifndef EFP_ENGINE_REDUCE_REDUCTION_H
#define EFP_ENGINE_REDUCE_REDUCTION_H

#include "../iterate/team.h"
#include "adders.h"

enum { PATIENCE = 16 }; /* output blocks that go straight to the method that the last one needed */

typedef struct {
    efp_accuracy accuracy;
    int patience;
    int pivoted_blocks;        /* that are still to start from their first values */
    efp_block_view next_block; /* to prefetch, down columns */
    size_t next_number;
    efp_rows rows;
    efp_rounder rounder;
    double results[MAX_LANES], pivots[MAX_LANES], scales[MAX_LANES];
    efp_thread_sums sums;
    void *pair_room;
    bool knows_weight; /* the total that every output has, as two doubles */
    double weight[2];
} worker;

typedef struct efp_reduction {
    const efp_engine *engine;
    const efp_input *input;
    efp_totals *totals;
    unsigned quantities; /* that the terms add to */
    efp_formula formula; /* unless there are totals */
    efp_target target;
    efp_terms terms, terms_but_weight;
    efp_loop loop;
    efp_accuracy first_accuracy;
    efp_offsets origin;
    size_t capacity;
    double output_cost; /* in elements of a plain sum */
    bool shares_output_blocks, folds_rows, shares_weight, rounds_pairs;
    efp_team team;
    efp_walk output_blocks; /* the kept axes */
    efp_walk whole;         /* the reduced axes, for one output */
    efp_walk steps;         /* the reduced axes, for an output block */
} job;

EFP_INLINE bool is_spread(const job *work) {
    return work->formula.form == VARIANCE || work->formula.form == STD;
}

EFP_INLINE bool are_nearly_all(size_t left, efp_lanes lanes) { return 8 * left > 7 * lanes.n; }

/* reduce_plan.c */

/* Fills in the walks and the choices that follow from the terms. Returns the threads to use. */
int efp_plan_reduction(job *work);

/* reduce.c */

efp_status efp_sum_output_block(job *work, worker *self, const efp_block_view *output_block,
                                efp_accuracy accuracy, efp_change change);
efp_status efp_deliver_output_block(job *work, worker *self, efp_lanes lanes, size_t *left);

/* reduce_spreads.c. The `left` lanes are those that the rounder lists as unproved. */

void efp_settle_two_values(const job *work, worker *self, const efp_block_view *output_block,
                           efp_lanes lanes, size_t *left);
bool efp_can_shift(const job *work, const worker *self);
efp_status efp_reduce_about_means(job *work, worker *self, const efp_block_view *output_block,
                                  efp_lanes lanes, size_t *left);
bool efp_reduce_about_firsts(job *work, worker *self, const efp_block_view *output_block,
                             efp_lanes lanes, size_t *left, efp_status *status);
size_t efp_choose_scales(const job *work, worker *self, efp_lanes lanes, size_t left);
efp_status efp_reduce_scaled(job *work, worker *self, const efp_block_view *output_block,
                             efp_lanes lanes, size_t *left);

#endif
