/* Rounds the sums of a group table, a page at a time. */
#include <math.h>
#include <stdlib.h>

#include "state.h"

/* Sums a page's list into a ball for each lane of each plane. Returns false if they are many. */
static bool summarize_list(efp_group_table *table, size_t number, size_t length, double *arena) {
    const page *own = &table->pages[number];
    double *balls[PLANES];
    bool fits = true;
    for (uint64_t planes = own->planes; planes; planes &= planes - 1, arena += 3 * length) {
        int plane = __builtin_ctzll(planes);
        int kind = plane % PLANES_PER_QUANTITY;
        efp_summary *summary = &table->rounder.summaries[plane / PLANES_PER_QUANTITY];
        balls[plane] = memset(arena, 0, 3 * length * sizeof(double));
        fits &= efp_summary_add(summary, kind == FINITE ? VALUE : efp_count_role(kind), arena, 1);
        if (kind != FINITE) continue;
        fits &= efp_summary_add(summary, VALUE, arena + length, 1);
        fits &= efp_summary_add(summary, BOUND, arena + 2 * length, 1);
    }
    for (size_t i = 0; i < own->listed; i++) {
        const misfit *entry = &table->lists[number * table->list_length + i];
        misfit next = *entry;
        __builtin_prefetch((const void *)((uintptr_t)entry + table->list_length * sizeof next));
        double *part = balls[next.plane] + next.lane;
        double rest = next.value;
        for (int step = 0; step < 2; step++, part += length) { /* TwoSum */
            double sum = *part + rest;
            double added = sum - *part;
            rest = (*part - (sum - added)) + (rest - added);
            *part = sum;
        }
        *part += fabs(rest);
    }
    return fits;
}

static bool rounds_zeros_to_zeros(const efp_table_plan *plan) {
    const efp_formula *formula = plan->formula;
    return formula->form == TOTAL && formula->min_count <= 0 && !plan->target.empty &&
           formula->initial[0][0] == 0 && formula->initial[1][0] == 0;
}

/* Rounds a page without digits, and empties it, if every lane is proved. */
static bool round_quickly(efp_group_table *table, size_t number, efp_lanes lanes,
                          efp_target target) {
    efp_lanes slots = slots_of(table, number);
    efp_summary *summaries = table->rounder.summaries;
    page *own = &table->pages[number];
    size_t length = padded(slots.n);
    double *arena = table->arena;
    bool is_used[MAX_TERMS * MAX_TERM_STREAMS * STREAM_GRIDS];
    bool fits = true;
    for (int q = 0; q < QUANTITIES; q++) efp_summary_clear(&summaries[q]);
    for (size_t i = 0; i < table->grid_count; i++) {
        const grid *from = &table->grids[i];
        unsigned used = from->added ? efp_read_bins(table, from, slots, arena) : 0;
        is_used[i] = used;
        for (size_t piece = 0; used && piece < BIN_PIECES; piece++, arena += length) {
            if (used >> piece & 1)
                fits &=
                    efp_summary_add(&summaries[from->plane / PLANES_PER_QUANTITY], VALUE, arena, 1);
        }
    }
    if (arena == table->arena && !own->listed && target.values == table->plan->target.values &&
        rounds_zeros_to_zeros(table->plan))
        return true;
    if (!fits || !summarize_list(table, number, length, arena) ||
        table->kernel->ball->finish(table->plan->formula, summaries, lanes, target,
                                    table->rounder.unproved) > 0)
        return false;
    for (size_t i = 0; i < table->grid_count; i++) {
        if (is_used[i] && !table->plan->is_used_once) efp_clear_bins(&table->grids[i], slots);
    }
    own->planes = own->listed = 0;
    return true;
}

static efp_status round_exactly(efp_group_table *table, size_t number, efp_lanes lanes,
                                efp_target target) {
    efp_status status = efp_empty_page(table, number, table->grids, table->grid_count);
    efp_rows *pages[PLANES];
    for (int plane = 0; plane < PLANES; plane++) {
        efp_rows *all = table->digits ? table->digits->pages[plane] : NULL;
        pages[plane] = all ? &all[number] : NULL;
    }
    if (!status)
        status = efp_round_rows(&table->rounder, (const efp_rows *const *)pages,
                                table->plan->formula, lanes, target);
    for (int plane = 0; plane < PLANES; plane++) {
        if (!pages[plane]) continue;
        free(pages[plane]->digits);
        *pages[plane] = (efp_rows){0};
    }
    table->pages[number].has_digits = false;
    return status;
}

static efp_status round_page(efp_group_table *table, size_t number) {
    efp_lanes outputs = efp_outputs_of(table, slots_of(table, number));
    efp_target all = table->plan->target;
    size_t size = efp_result_size(table->plan->formula);
    for (size_t i = 0; !outputs.index && outputs.step == 1 && i < outputs.n * size; i += CACHE_LINE)
        __builtin_prefetch(all.values + outputs.first * size + i, 1);
    /* The rounding writes only at even steps. */
    efp_lanes lanes = outputs.index ? efp_page_lanes(0, outputs.n) : outputs;
    efp_target target =
        outputs.index ? (efp_target){(char *)table->results, all.empty ? table->empty : NULL} : all;
    efp_status status = EFP_OK;
    if (table->pages[number].has_digits || !round_quickly(table, number, lanes, target))
        status = round_exactly(table, number, lanes, target);
    for (size_t i = 0, n = 0; outputs.index && i < outputs.n && !status; i += n) {
        const ptrdiff_t *index = outputs.index + i;
        for (n = 1; i + n < outputs.n && index[n] == index[0] + (ptrdiff_t)n;) n++;
        memcpy(all.values + (size_t)*index * size, target.values + i * size, n * size);
        if (all.empty) memcpy(all.empty + *index, target.empty + i, n);
    }
    return status ? status : efp_team_progress(table->plan->team, table->worker, 4 * outputs.n);
}

efp_status efp_group_table_close(efp_group_table *table) {
    efp_status status = EFP_OK;
    for (size_t number = 0; number < pages_for(table->map.count) && !status; number++)
        status = table->plan->totals
                     ? efp_empty_page(table, number, table->grids, table->grid_count)
                     : round_page(table, number);
    for (size_t i = 0; i < table->grid_count; i++) table->grids[i].added = 0;
    return status;
}
