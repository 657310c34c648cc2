/* The inside of a group table, for the files that fill it, move it to digits and round it. */
#ifndef EFP_ENGINE_GROUP_STATE_H
#define EFP_ENGINE_GROUP_STATE_H

#include "table.h"

enum {
    JOINED_GRIDS = 4,  /* a stream's first, and those whose bins may lie beside its own */
    FURTHER_GRIDS = 2, /* each for what the last one left */
    STREAM_GRIDS = JOINED_GRIDS + FURTHER_GRIDS,
    FEW_SLOTS = 1 << 16, /* up to here, further grids cost little memory */
};

typedef struct {
    void *memory;             /* NULL until needed, or if an earlier grid has it */
    int64_t *words;           /* the first slot's efp_bin, or its count */
    size_t pitch, copy_pitch; /* in words; the second is zero if there is one copy */
    bool is_count, has_top, has_run_sums;
    size_t width; /* the grids, from this one on, that share its memory */
    int top, plane, sign;
    size_t added;      /* elements since the bins were emptied */
    size_t misfits;    /* since `top` was last chosen */
    int futile_moves;  /* in a row */
    efp_bin *run_sums; /* of the last block, if `has_run_sums` */
} grid;

typedef struct __attribute__((packed, aligned(4))) {
    double value;
    uint16_t lane, plane;
} misfit;

typedef struct {
    uint64_t planes; /* a bit for each that its list has */
    uint16_t listed;
    bool has_digits;
} page;
_Static_assert(PLANES <= 64, "a set of planes is one word");

struct efp_group_table {
    const efp_table_plan *plan;
    const efp_kernel *kernel;
    const void *worker;
    efp_slot_map map;
    int bits;
    page *pages;
    misfit *lists; /* `list_length` for each page; NULL until needed */
    size_t list_length;
    efp_totals *digits; /* by slot, if the sums are to be rounded; NULL until needed */
    efp_rows rows;
    double *arena, *left_values; /* arrays for one page; what a grid left of a block */
    int64_t *left_slots, *product_slots, *scratch;
    efp_bin *run_sums; /* a list for any stream, and one for each term that may repeat */
    efp_bin dense_bins[PAGE_TOTALS];
    ptrdiff_t outputs[PAGE_TOTALS];
    double results[2 * PAGE_TOTALS];
    bool empty[PAGE_TOTALS];
    efp_rounder rounder;
    size_t grid_count;
    grid grids[]; /* for each stream of each term */
};

/* Each factor after the first doubles the streams of a term. */
EFP_INLINE size_t grids_of(const efp_term *term) {
    return ((size_t)STREAM_GRIDS << term->count) / 2;
}
EFP_INLINE size_t pages_for(size_t slots) { return (slots + PAGE_TOTALS - 1) / PAGE_TOTALS; }

EFP_INLINE efp_lanes slots_of(const efp_group_table *table, size_t number) {
    return efp_page_lanes(number * PAGE_TOTALS, table->map.count);
}

/* The weight or the count is often the same at each time step, since land stays where it is. */
EFP_INLINE bool may_repeat(const efp_term *term) {
    efp_stream_name name = term->factors[0];
    return term->count == 1 && (name == KEPT || name == WEIGHT_FIRST || name == WEIGHT_SECOND);
}

/* group_table.c */

/* Returns `memory`, which may be NULL. */
void *efp_with_large_pages(const efp_group_table *table, char *memory, size_t bytes);
efp_lanes efp_outputs_of(efp_group_table *table, efp_lanes slots);
/* Writes a page's bins as BIN_PIECES arrays. Returns a bit for each that is not all zeros. */
unsigned efp_read_bins(efp_group_table *table, const grid *from, efp_lanes slots, double *pieces);
void efp_clear_bins(const grid *from, efp_lanes slots);

/* group_grids.c */

/* Makes room in a grid for a request's elements, and counts them. */
efp_status efp_reserve_bins(efp_group_table *table, grid *to, const efp_term *term,
                            const efp_scatter *request);
/* Completes a request that has its summands, places and list, and carries it out. */
efp_status efp_scatter_to_grid(efp_group_table *table, const efp_term *term, grid *to,
                               efp_scatter *request);

/* group_digits.c */

/* Moves a page's list to digits, and its bins of `count` grids. */
efp_status efp_empty_page(efp_group_table *table, size_t number, const grid *grids, size_t count);
efp_status efp_add_product_to_slot(efp_group_table *table, const efp_term *term, size_t slot,
                                   const double *factors);

#endif
