/* Moves what a group table holds to digits. */
#include <math.h>

#include "state.h"

/* Where the digits of some slots are, which it makes `lanes`. NULL if there is no memory. */
static efp_totals *digits_for(efp_group_table *table, efp_lanes *lanes) {
    table->pages[lanes->first / PAGE_TOTALS].has_digits = true;
    if (table->plan->totals) {
        *lanes = efp_outputs_of(table, *lanes);
        return table->plan->totals;
    }
    if (!table->digits && efp_create(table->plan->slots, &table->digits)) return NULL;
    return table->digits;
}

static void deposit_bins(efp_group_table *table, const grid *from, efp_lanes slots) {
    double *pieces = table->arena;
    size_t length = padded(slots.n);
    unsigned used = efp_read_bins(table, from, slots, pieces);
    if (used) efp_clear_bins(from, slots); /* memory that was never touched stays that way */
    for (size_t piece = 0; piece < BIN_PIECES; piece++) {
        if (used >> piece & 1)
            table->kernel->digits->deposit(&table->rows, pieces + piece * length, slots.n, 1,
                                           pieces + BIN_PIECES * length);
    }
}

static void deposit_list(efp_group_table *table, size_t number, int plane) {
    efp_rows *rows = &table->rows;
    const misfit *list = table->lists + number * table->list_length;
    for (size_t i = 0, n = table->pages[number].listed; i < n; i++) {
        if (list[i].plane != plane) continue;
        uint64_t bits = bits_of(list[i].value);
        int biased = (int)(bits >> FRACTION_BITS & EXPONENT_ONES);
        int exponent = GREATEST(biased, 1) - 1 + LEAST_EXPONENT;
        int k = digit_of_exponent(exponent);
        int shift = exponent - k * DIGIT_BITS;
        uint64_t whole = (bits & FRACTION_MASK) | (uint64_t)(biased > 0) << FRACTION_BITS;
        uint64_t upper = whole >> (DIGIT_BITS - shift);
        double sign = copysign(1, list[i].value);
        if (k < rows->low || k + 3 > rows->high) efp_rows_cover(rows, k, k + 3);
        double *digit = efp_row(rows, k) + list[i].lane;
        digit[0] += sign * (double)(int64_t)(whole << shift & (DIGIT_BASE - 1));
        digit[rows->stride] += sign * (double)(int64_t)(upper & (DIGIT_BASE - 1));
        digit[2 * rows->stride] += sign * (double)(int64_t)(upper >> DIGIT_BITS);
    }
}

static efp_status store_rows(efp_group_table *table, int plane, efp_lanes lanes) {
    if (efp_rows_empty(&table->rows)) return EFP_OK;
    efp_totals *digits = digits_for(table, &lanes);
    if (!digits) return EFP_NO_MEMORY;
    efp_team_lock(table->plan->team);
    efp_totals_read(digits, plane, lanes, 1, &table->rows);
    efp_status status = efp_totals_write(digits, plane, lanes, &table->rows);
    efp_team_unlock(table->plan->team);
    return status;
}

efp_status efp_empty_page(efp_group_table *table, size_t number, const grid *grids, size_t count) {
    efp_lanes slots = slots_of(table, number);
    page *own = &table->pages[number];
    uint64_t planes = own->planes;
    for (size_t i = 0; i < count; i++) planes |= (uint64_t)(grids[i].added > 0) << grids[i].plane;
    efp_status status = EFP_OK;
    for (; planes && !status; planes &= planes - 1) {
        int plane = __builtin_ctzll(planes);
        if (own->planes >> plane & 1) deposit_list(table, number, plane);
        for (size_t i = 0; i < count; i++) {
            if (grids[i].plane == plane) deposit_bins(table, &grids[i], slots);
        }
        status = store_rows(table, plane, slots);
    }
    own->planes = own->listed = 0;
    return status ? status : efp_team_progress(table->plan->team, table->worker, slots.n);
}

efp_status efp_add_product_to_slot(efp_group_table *table, const efp_term *term, size_t slot,
                                   const double *factors) {
    efp_lanes lanes = {.first = slot, .n = 1, .step = 1};
    efp_totals *digits = digits_for(table, &lanes);
    if (!digits) return EFP_NO_MEMORY;
    int plane = plane_of(term->quantity, FINITE);
    efp_number *total = table->rounder.exact.finite;
    efp_team_lock(table->plan->team);
    efp_totals_get(digits, plane, lanes.first, total);
    efp_number_add_product(total, factors, term->count);
    efp_status status = efp_totals_set(digits, plane, lanes.first, total);
    efp_team_unlock(table->plan->team);
    return status;
}
