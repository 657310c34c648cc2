/* What the methods of efp_group share. */
#ifndef EFP_ENGINE_GROUPS_H
#define EFP_ENGINE_GROUPS_H

#include "team.h"
#include "walk.h"

/* The arguments of efp_group. */
typedef struct {
    const efp_engine *engine;
    const efp_input *input;
    unsigned quantities;
    efp_totals *totals;
    const efp_formula *formula;
    efp_target target;
} efp_group_call;

efp_groups efp_measure_groups(const efp_input *input);

/* Returns the group of each element of a cell, or groups->count for none. `ids` has room for a
 * whole last vector, and `scratch` for twice as much. */
const int64_t *efp_read_ids(const efp_kernel *kernel, const efp_input *input,
                            const efp_groups *groups, const efp_cell *cell, int64_t *ids,
                            double *scratch);

/* Whether long rows of outputs share each id. Then each group is an ordinary sum down its rows. */
bool efp_ids_cover_rows(const efp_group_call *call);
efp_status efp_group_rows(const efp_group_call *call);

efp_status efp_group_slots(const efp_group_call *call);

#endif
