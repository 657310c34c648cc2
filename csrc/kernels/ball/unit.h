/* The loops that round. */
#ifndef EFP_KERNELS_BALL_UNIT_H
#define EFP_KERNELS_BALL_UNIT_H

#include "finish.h"
#include "single_values.h"

const efp_ball_loops FOR_THIS_TARGET(efp_ball_loops) = {
    .finish = finish, .round_lanes = round_lanes, .round_single_values = round_single_values};

#endif
