/* The memory of a group table, and where its slots and bins lie. */
#include <stdlib.h>
#include <sys/mman.h>

#include "state.h"

enum {
    LONGEST_LIST = 1 << 13, /* digits take 2**16 additions between carries */
    STAGGER = 5,            /* entries that keep the lists off the same cache sets */
    SHORTEST_LIST = 2 * PAGE_TOTALS
};

/* Scattered writes to a large table wait mostly for the translation of addresses. A table that may
 * stay almost empty must stay untouched. Others are touched here, since one block would take all
 * their faults with no chance of an interrupt. The team remembers one. */
void *efp_with_large_pages(const efp_group_table *table, char *memory, size_t bytes) {
#ifdef MADV_HUGEPAGE
    enum { LARGE_PAGE = 2 << 20 };
    const efp_table_plan *plan = table->plan;
    if (!memory || bytes < (size_t)2 * LARGE_PAGE || plan->depth < plan->slots / 16) return memory;
    size_t at = -(uintptr_t)memory % LARGE_PAGE;
    madvise(memory + at, (bytes - at) / LARGE_PAGE * LARGE_PAGE, MADV_HUGEPAGE);
    for (; at < bytes && !efp_team_progress(plan->team, table->worker, LARGE_PAGE);
         at += LARGE_PAGE)
        ((volatile char *)memory)[at] = 0;
#else
    (void)table;
    (void)bytes;
#endif
    return memory;
}

/* How large the parts of a table are. */
typedef struct {
    size_t grids, lanes;
    size_t list, lists, arena; /* in doubles: one list, all of them, and a page's arrays */
} parts;

static parts parts_of(const efp_table_plan *plan) {
    parts sizes = {.lanes = LEAST(plan->slots, PAGE_TOTALS),
                   .list = padded(plan->capacity) + LANE_PADDING};
    for (int i = 0; i < plan->terms.count; i++) sizes.grids += grids_of(&plan->terms.list[i]);
    sizes.lists = (9 + 2 * (size_t)plan->terms.count) * sizes.list;
    sizes.arena = (sizes.grids * BIN_PIECES + (size_t)3 * PLANES) * padded(sizes.lanes);
    return sizes;
}

size_t efp_group_table_bytes(const efp_table_plan *plan) {
    parts sizes = parts_of(plan);
    return sizeof(efp_group_table) + sizes.grids * sizeof(grid) + CACHE_LINE +
           (sizes.lists + sizes.arena) * sizeof(double) + efp_rows_bytes(sizes.lanes);
}

efp_group_table *efp_group_table_create(const efp_table_plan *plan, const void *worker,
                                        void *room) {
    page *pages = calloc(pages_for(plan->slots), sizeof(page));
    if (!pages) return NULL;
    efp_group_table *table = room;
    parts sizes = parts_of(plan);
    size_t list = sizes.list;
    char *end = (char *)(table->grids + sizes.grids);
    double *memory = (double *)(end + -(uintptr_t)end % CACHE_LINE);
    table->plan = plan;
    table->kernel = table->rounder.kernel = plan->team->engine->kernel;
    table->worker = worker;
    /* A bin takes 2**(62 - bits) values: all that it can get, or enough to repay emptying it. */
    size_t values = LEAST(
        plan->depth, GREATEST(plan->slots * (plan->slots > FEW_SLOTS ? 64 : 256), (size_t)1 << 15));
    table->bits = GREATEST(LEAST(62 - (64 - __builtin_clzll(values | 1)), 50), FEWEST_GRID_BITS);
    table->pages = pages;
    table->lists = NULL;
    /* If it can, a list takes all of its page's elements, since digits cost more than they do. */
    size_t share =
        GREATEST(plan->depth + plan->depth / 4, 32 * plan->capacity) / pages_for(plan->slots);
    size_t length = LEAST(GREATEST(share, SHORTEST_LIST), LONGEST_LIST);
    table->list_length = efp_piece_size(plan->team->engine, length / 16 * 16 + STAGGER, 20);
    table->digits = NULL;
    table->left_values = memory;
    table->left_slots = (int64_t *)(memory + list);
    table->product_slots = (int64_t *)(memory + 2 * list);
    table->scratch = (int64_t *)(memory + 3 * list);
    table->run_sums = (efp_bin *)(memory + 7 * list);
    table->arena = memory + sizes.lists;
    table->rows = efp_rows_at(table->arena + sizes.arena, sizes.lanes);
    table->grid_count = sizes.grids;
    memset(table->grids, 0, sizes.grids * sizeof(grid));
    return table;
}

void efp_group_table_destroy(efp_group_table *table) {
    if (!table) return;
    for (size_t i = 0; i < table->grid_count; i++) free(table->grids[i].memory);
    free(table->pages);
    free(table->lists);
    efp_destroy(table->digits);
}

void efp_group_table_open(efp_group_table *table, efp_slot_map map) { table->map = map; }

efp_lanes efp_outputs_of(efp_group_table *table, efp_lanes slots) {
    efp_slot_map map = table->map;
    size_t column = slots.first % map.run;
    ptrdiff_t row = map.first + (ptrdiff_t)(slots.first / map.run) * map.pitch;
    if (column + slots.n <= map.run || map.pitch == (ptrdiff_t)map.run * map.step)
        return (efp_lanes){(size_t)(row + (ptrdiff_t)column * map.step), slots.n, map.step, NULL};
    for (size_t i = 0; i < slots.n; i++) {
        table->outputs[i] = row + (ptrdiff_t)column * map.step;
        if (++column < map.run) continue;
        column = 0;
        row += map.pitch;
    }
    return (efp_lanes){0, slots.n, 1, table->outputs};
}

static size_t width_of(const grid *from) { return from->is_count ? 1 : 2; }
static size_t copies_of(const grid *from) { return from->copy_pitch ? BIN_COPIES : 1; }

/* Adds up the copies of some bins, without their twins. `width` is a constant. */
EFP_INLINE void pack_bins(const grid *from, efp_lanes slots, size_t width,
                          int64_t *restrict dense) {
    for (size_t copy = 0; copy < copies_of(from); copy++) {
        const int64_t *words = from->words + copy * from->copy_pitch + slots.first * from->pitch;
        for (size_t i = 0; i < slots.n; i++, words += from->pitch) {
            for (size_t k = 0; k < width; k++)
                dense[i * width + k] = words[k] + (copy ? dense[i * width + k] : 0);
        }
    }
}

unsigned efp_read_bins(efp_group_table *table, const grid *from, efp_lanes slots, double *pieces) {
    if (from->added == 0) return 0;
    int64_t *words = from->words + slots.first * from->pitch;
    if (from->copy_pitch || from->pitch > width_of(from)) {
        words = (int64_t *)table->dense_bins;
        from->is_count ? pack_bins(from, slots, 1, words) : pack_bins(from, slots, 2, words);
    }
    unsigned used = from->is_count
                        ? table->kernel->group->read_counts(words, slots.n, pieces)
                        : table->kernel->group->read_bins((efp_bin *)words, slots.n,
                                                          (efp_grid_scale){from->top, table->bits},
                                                          from->sign, pieces);
    /* Copies that cancel still need clearing. */
    return used || !from->copy_pitch ? used : 1;
}

void efp_clear_bins(const grid *from, efp_lanes slots) {
    for (size_t copy = 0; copy < copies_of(from); copy++) {
        int64_t *words = from->words + copy * from->copy_pitch + slots.first * from->pitch;
        if (from->pitch == width_of(from)) {
            memset(words, 0, slots.n * from->pitch * sizeof(int64_t));
            continue;
        }
        for (size_t i = 0; i < slots.n; i++, words += from->pitch)
            memset(words, 0, sizeof(efp_bin));
    }
}
