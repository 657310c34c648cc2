/* What the files of a reduction share. */
#ifndef EFP_ENGINE_REDUCE_REDUCTION_H
#define EFP_ENGINE_REDUCE_REDUCTION_H

#include "../../kernels/pairs/interface.h"
#include "../iterate/team.h"
#include "adders.h"

enum {
    WIDEST_BLOCK = 4096, /* outputs; long stretches of each row suit memory */
    MEMORY_STREAMS = 4,  /* that are read at once, in all operands */
    PAIR_LANES = 512,    /* of an output block of two variables */
    FOLDED_STEPS = 32    /* that repay dealing one output's pairs out to the lanes */
};

/* Rising lanes of an output block. */
typedef struct {
    size_t count;
    uint32_t lanes[WIDEST_BLOCK];
} lane_list;

typedef struct {
    size_t estimated, checked;  /* how many lanes have needed each so far */
    bool may_check, may_change; /* what else may prove the lanes of the last estimate */
    efp_pair_steps request;
    efp_pair_estimates pairs;
    efp_rounder rounder;
    lane_list unproved[EXACT + 1]; /* by each accuracy */
    efp_change change;
    efp_thread_sums sums;
} worker;

typedef struct efp_reduction {
    const efp_engine *engine;
    const efp_input *input;
    efp_totals *totals;
    unsigned quantities; /* that the terms add to */
    efp_formula formula; /* unless there are totals */
    efp_target target;
    efp_terms terms;
    efp_loop loop;
    efp_accuracy first_accuracy;
    efp_allowed_changes allowed;
    efp_offsets origin;
    size_t capacity;
    size_t term_lanes;  /* the most that are summed term by term at once */
    size_t folded_rows; /* how many distant parts of a long row are read side by side, or zero */
    double output_cost; /* in elements of a plain sum */
    bool shares_output_blocks;
    bool shares_look_ahead; /* values and weights both come from memory, so each gets half */
    bool is_narrow, can_filter, has_one_stream, splits, checks, starts_checked, takes_pairs;
    bool subtracts;   /* sweeps take the squares of y - x */
    bool sums_powers; /* of one variable, in the loops of pairs if it takes those */
    efp_team team;
    efp_walk output_blocks; /* the kept axes */
    efp_walk whole;         /* the reduced axes, for one output */
    efp_walk steps;         /* the reduced axes, for an output block */
} job;

/* Or another moment about the mean. */
EFP_INLINE bool is_variance(const job *work) {
    return !work->totals && efp_forms[work->formula.form].shift == ANY_CONSTANT;
}

/* Whether the loops of two variables can read an operand in place. */
EFP_INLINE bool is_native(const efp_operand *operand) {
    return !operand->data || (is_float_or_double(operand->type) && !operand->swapped);
}

/* Outputs that are summed together are a view with one row. */
EFP_INLINE efp_lanes lanes_of(const efp_block_view *outputs) {
    return (efp_lanes){(size_t)outputs->at.of[OUTPUT], outputs->extent.columns,
                       outputs->stride->of[OUTPUT], NULL};
}

#endif
