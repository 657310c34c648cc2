/* One thread's exact sums for the groups of a few outputs. Each sum has a slot.
 *
 * A slot has a bin of two integers on each of some grids, which follow the size of the data. What
 * fits no grid waits in a list for the slot's page. Both are moved to digits only when they are
 * full, or when a rounding needs it. */
#ifndef EFP_ENGINE_GROUP_TABLE_H
#define EFP_ENGINE_GROUP_TABLE_H

#include "../../kernels/group/interface.h"
#include "../iterate/team.h"
#include "../iterate/terms.h"

/* Slot s is output first + s / run * pitch + s % run * step. */
typedef struct {
    size_t count, run;
    ptrdiff_t first, pitch, step;
} efp_slot_map;

/* What the tables of one call share. */
typedef struct {
    efp_team *team;
    efp_terms terms;
    size_t slots;    /* the most that are in use; this one takes what is left out */
    size_t depth;    /* the most elements that one slot can get */
    size_t capacity; /* of a block */
    bool is_used_once, has_copies;
    const efp_term *counted; /* a count that is added with the first term; or NULL */
    const efp_term *squares; /* those of the first term, which is added with them; or NULL */
    efp_totals *totals;      /* that get the sums; or NULL, and they are rounded into `target` */
    const efp_formula *formula;
    efp_target target; /* holds zeros */
} efp_table_plan;

typedef struct efp_group_table efp_group_table;

/* The table lives in `room`, which is part of a worker of the team: if malloc gave several large
 * blocks, glibc would return them to the system after each call. NULL if there is no memory. */
size_t efp_group_table_bytes(const efp_table_plan *plan);
efp_group_table *efp_group_table_create(const efp_table_plan *plan, const void *worker, void *room);
void efp_group_table_destroy(efp_group_table *table); /* accepts NULL */

/* Gives the slots of an empty table their outputs. */
void efp_group_table_open(efp_group_table *table, efp_slot_map map);
/* Adds every term of a block. It must be selected, but for NaN if the terms are those of the values
 * alone and any count is `counted`. */
efp_status efp_group_table_add(efp_group_table *table, efp_loaded_block *loaded,
                               const efp_places *places);
/* Rounds the sums or adds them to the totals, which leaves the table empty. */
efp_status efp_group_table_close(efp_group_table *table);

#endif
