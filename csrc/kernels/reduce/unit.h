/* The loops of reductions. */
#ifndef EFP_KERNELS_REDUCE_UNIT_H
#define EFP_KERNELS_REDUCE_UNIT_H

#include "section.h"
#include "shift.h"
#include "sweep.h"

const efp_reduce_loops FOR_THIS_TARGET(efp_reduce_loops) = {.sweep = sweep,
                                                            .absorb = absorb,
                                                            .take_poison = take_poison,
                                                            .shift = shift_values,
                                                            .add_section = add_section};

#endif
