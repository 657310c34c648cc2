/* What the two methods of efp_group share. */
#ifndef EFP_ENGINE_GROUP_GROUPS_H
#define EFP_ENGINE_GROUP_GROUPS_H

#include "../../kernels/group/interface.h"
#include "../iterate/team.h"
#include "../iterate/walk.h"

enum { LONG_SUM = 256 }; /* elements of one output that are worth blocks of their own */

/* The arguments of efp_group. */
typedef struct {
    const efp_engine *engine;
    const efp_input *input;
    unsigned quantities;
    efp_totals *totals;
    const efp_formula *formula;
    efp_target target;
} group_call;

#endif
