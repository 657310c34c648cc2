/* The grids of a group table: they get bins when first used, and follow the size of the data. */
#include <math.h>
#include <stdlib.h>

#include "state.h"

enum {
    HEADROOM = 2,      /* bits above the largest value seen */
    USUAL_SPREAD = 16, /* bits to keep below it. A grid that values outgrow puts the rest above */
    HIGHEST_TOP = 960, /* so that a bin, as a double, stays finite */
    LOWEST_PRODUCT =
        -900,         /* from here up, a product's residual is exact, and has room for a grid */
    MOVING_COST = 64, /* in misfits, beside what each slot costs */
    MOST_DOUBLINGS = 12
};

static void set_added(grid *to, size_t n) {
    for (grid *own = to; own < to + to->width; own++) own->added = own->words ? n : 0;
}

static efp_status empty_grid(efp_group_table *table, grid *from) {
    efp_status status = EFP_OK;
    for (size_t number = 0; from->added && number < pages_for(table->map.count) && !status;
         number++)
        status = efp_empty_page(table, number, from, from->width);
    set_added(from, 0);
    return status;
}

/* Makes to[place] the grid of a term, with its bins beside those of `to`. */
static void join_grid(grid *to, size_t place, const efp_term *term) {
    if (!term) return;
    to[place].words = to->words + 2 * place;
    to[place].pitch = to->pitch;
    to[place].copy_pitch = to->copy_pitch;
    to[place].is_count = term->factors[0] == KEPT;
    to[place].plane = plane_of(term->quantity, FINITE);
    to[place].sign = term->sign;
}

static bool start_grid(efp_group_table *table, grid *to, const efp_term *term,
                       const efp_scatter *request) {
    const efp_table_plan *plan = table->plan;
    size_t width = request->squares ? JOINED_GRIDS : request->twin ? 2 : 1;
    to->pitch = term->factors[0] == KEPT ? 1 : 2 * width;
    size_t words = (plan->slots + 1) * to->pitch;
    size_t bytes = words * (plan->has_copies ? BIN_COPIES : 1) * sizeof(int64_t) + CACHE_LINE;
    size_t list = may_repeat(term) ? (size_t)(term - plan->terms.list) + 1 : 0;
    char *memory = to->memory = efp_with_large_pages(table, calloc(bytes, 1), bytes);
    if (!memory) return false;
    to->width = width;
    to->words = (int64_t *)(memory + -(uintptr_t)memory % CACHE_LINE);
    to->copy_pitch = plan->has_copies ? words : 0;
    to->run_sums = table->run_sums + list * plan->capacity;
    join_grid(to, 0, term);
    if (request->twin) join_grid(to, 1, request->twin == COUNTS ? plan->counted : term);
    if (request->squares) {
        join_grid(to, 2, plan->terms.list);
        join_grid(to, 3, plan->counted);
    }
    return true;
}

efp_status efp_reserve_bins(efp_group_table *table, grid *to, const efp_term *term,
                            const efp_scatter *request) {
    if (!to->memory && !start_grid(table, to, term, request)) return EFP_NO_MEMORY;
    size_t n = request->places->n;
    size_t most = (size_t)1 << (to->is_count ? 50 : 62 - table->bits);
    efp_status status =
        LEAST(to->added + n, table->plan->depth) > most ? empty_grid(table, to) : EFP_OK;
    set_added(to, to->added + n);
    return status;
}

/* The size near which most values are, or zero. A few huge ones, as fill values are, must not set
 * it. */
static double usual_size(const efp_group_table *table, const efp_scatter *request) {
    double span = power_of_two(LEAST(DBL_MANT_DIG + HEADROOM - 2 * table->bits, -16));
    double best = 0;
    double ceiling = INFINITY;
    size_t most = 0;
    for (int attempt = 0; attempt <= FURTHER_GRIDS; attempt++) {
        efp_magnitudes left = table->kernel->group->measure(request, 0, ceiling);
        if (left.count <= most) break;
        double floor = left.largest * span;
        size_t near = left.least > floor
                          ? left.count
                          : table->kernel->group->measure(request, floor, ceiling).count;
        if (near > most) best = left.largest;
        most = GREATEST(most, near);
        if (left.count - near <= most) break;
        ceiling = floor;
    }
    return best;
}

/* A further grid that is not in use, and could take over the bins of a stream's first. Or NULL. */
static grid *spare_for(const efp_group_table *table, grid *first) {
    bool can_trade = first->width == 1 && (first - table->grids) % STREAM_GRIDS == 0 &&
                     table->plan->slots <= FEW_SLOTS;
    for (int i = JOINED_GRIDS; can_trade && i < STREAM_GRIDS; i++) {
        if (first[i].added == 0) return &first[i];
    }
    return NULL;
}

/* Leaves a grid empty, and reserved for a request. */
static efp_status renew_grid(efp_group_table *table, const efp_term *term, grid *to,
                             const efp_scatter *request) {
    grid *spare = spare_for(table, to);
    if (spare) {
        grid old = *to;
        *to = *spare;
        *spare = old;
    }
    efp_status status = empty_grid(table, to);
    return status ? status : efp_reserve_bins(table, to, term, request);
}

/* Gives a grid the top that suits a block, unless it has nearly that. */
static efp_status move_grid(efp_group_table *table, const efp_term *term, grid *to,
                            const efp_scatter *request) {
    double size = usual_size(table, request);
    if (size == 0) return EFP_OK; /* zeros and poison say nothing */
    int top = ilogb(size) + 1 + HEADROOM;
    if (to->has_top && top > to->top + HEADROOM)
        top += GREATEST(2 * table->bits - request->precision - USUAL_SPREAD, 0);
    if (request->squares) top += top & 1; /* the values have half of it */
    top = GREATEST(LEAST(top, HIGHEST_TOP),
                   (request->factors || request->squares ? LOWEST_PRODUCT : LEAST_EXPONENT) +
                       2 * table->bits);
    efp_status status = EFP_OK;
    if (to->has_top) {
        if (top <= to->top + HEADROOM && top > to->top - 2 * HEADROOM) return EFP_OK;
        status = renew_grid(table, term, to, request);
    }
    to->has_top = true;
    to->top = top;
    if (request->twin == RESIDUALS) to[1].top = top - DBL_MANT_DIG;
    if (request->squares) to[2].top = top / 2;
    return status;
}

/* A grid moves once its misfits have cost as much as that does, and waits twice as long each time
 * that it is futile. */
efp_status efp_scatter_to_grid(efp_group_table *table, const efp_term *term, grid *to,
                               efp_scatter *request) {
    size_t n = request->places->n;
    efp_status status = efp_reserve_bins(table, to, term, request);
    if (!status && !to->has_top) status = move_grid(table, term, to, request);
    if (status) return status;
    size_t price =
        (MOVING_COST + (spare_for(table, to) ? table->map.count / 8 : 2 * table->map.count))
        << to->futile_moves;
    request->is_sparse = table->plan->slots * to->width > FEW_SLOTS;
    request->scale = (efp_grid_scale){to->top, table->bits};
    request->bins = (efp_bin *)to->words;
    request->copy_pitch = to->copy_pitch / 2;
    request->run_sums = to->run_sums;
    request->scratch = table->scratch;
    request->tolerated = price - LEAST(to->misfits, price);
    if (!table->kernel->group->scatter(request)) {
        size_t listed = request->misfit_count;
        int futile_moves = to->futile_moves;
        size_t left = n - request->done;
        status = move_grid(table, term, to, request);
        if (status) return status;
        bool has_moved = request->scale.top != to->top;
        request->scale.top = to->top;
        request->bins = (efp_bin *)to->words;
        request->tolerated = SIZE_MAX;
        table->kernel->group->scatter(request);
        bool has_helped = has_moved && request->misfit_count - listed <= left / 4;
        to->futile_moves = has_helped ? 0 : LEAST(futile_moves + 1, MOST_DOUBLINGS);
        to->misfits = 0;
    } else {
        to->misfits += request->misfit_count;
    }
    to->has_run_sums = may_repeat(term) && request->places->run_count && !request->misfit_count;
    return EFP_OK;
}
