/* What the methods of efp_group share. */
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
} efp_group_call;

/* Writes the group of each element of a view, or groups->count for none. `ids` has room for a whole
 * last vector, and `scratch` for three times as much. */
void efp_read_ids(const efp_kernel *kernel, const efp_input *input, const efp_groups *groups,
                  const efp_block_view *view, int64_t *ids, double *scratch);

/* If many outputs share each id, each group is an ordinary sum down its rows. This does nothing,
 * and leaves `is_done` false, where that would not pay. */
efp_status efp_group_rows(const efp_group_call *call, bool *is_done);

/* The results for a view of outputs that each have one value, which needs no summing. */
bool efp_can_round_singles(const efp_group_call *call);
void efp_round_singles(const efp_group_call *call, const efp_block_view *view);

#endif
