/* The loops of two variables. */
#ifndef EFP_KERNELS_PAIRS_UNIT_H
#define EFP_KERNELS_PAIRS_UNIT_H

#include "round_pairs.h"

const efp_pair_loops FOR_THIS_TARGET(efp_pair_loops) = {.sweep_pairs = sweep_pairs,
                                                        .round_pairs = ROUND_PAIRS};

#endif
