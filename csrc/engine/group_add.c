/* Adds a panel's terms to a group table: to its grids, and what fits none to its lists. */
#include <math.h>
#include <stdlib.h>

#include "group_state.h"

enum {
    HEADROOM = 2,      /* bits above the largest value seen */
    USUAL_SPREAD = 16, /* bits to keep below it. A grid that values outgrow puts the rest above */
    HIGHEST_TOP = 960, /* so that a bin, as a double, stays finite */
    LOWEST_PRODUCT =
        -900, /* from here up, a product's residual is exact, and has room for a grid */
    FEW_MISFITS = 8,
    MOVING_COST = 64, /* in misfits, beside what each slot costs */
    MOST_DOUBLINGS = 12
};

/* A panel has n misfits. */
static efp_status reserve_lists(efp_group_table *table, size_t n) {
    if (table->lists || n == 0) return EFP_OK;
    size_t bytes = pages_for(table->plan->slots) * table->list_length * sizeof(misfit);
    char *memory = malloc(bytes);
    table->lists = n > FEW_MISFITS ? efp_with_large_pages(table, memory, bytes) : (void *)memory;
    return memory ? EFP_OK : EFP_NO_MEMORY;
}

EFP_INLINE efp_status list_misfit(efp_group_table *table, int quantity, size_t slot, double value) {
    size_t number = slot / PAGE_TOTALS;
    page *own = &table->pages[number];
    int plane = plane_of(quantity, isfinite(value) ? FINITE : (int)poison_kind(value));
    own->planes |= (uint64_t)1 << plane;
    misfit *entry = table->lists + number * table->list_length + own->listed++;
    __builtin_prefetch((const void *)((uintptr_t)entry + CACHE_LINE), 1);
    *entry = (misfit){isfinite(value) ? value : 1, slot % PAGE_TOTALS, (uint16_t)plane};
    return own->listed < table->list_length ? EFP_OK : efp_empty_page(table, number, NULL, 0);
}

/* The weight or the count is often the same at each time step, since land stays where it is. */
static bool may_repeat(const efp_term *term) {
    efp_stream_name name = term->factors[0];
    return term->count == 1 && (name == KEPT || name == WEIGHT_FIRST || name == WEIGHT_SECOND);
}

static void repeat_runs(const grid *to, const efp_places *places) {
    const efp_run *runs = places->runs;
    const efp_bin *restrict sums = to->run_sums;
    int64_t *restrict counts = to->words + places->base;
    size_t n = places->run_count;
    if (to->is_count) {
        for (size_t i = 0; i < n; i++) counts[runs[i].slot] += sums[i].upper;
        return;
    }
    efp_bin *restrict bins = (efp_bin *)to->words + places->base;
    for (size_t i = 0; i < n; i++) {
        bins[runs[i].slot].upper += sums[i].upper;
        bins[runs[i].slot].lower += sums[i].lower;
    }
}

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

/* Makes room in a grid for a request's elements, and counts them. */
static efp_status reserve_bins(efp_group_table *table, grid *to, const efp_term *term,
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
        efp_magnitudes left = table->kernel->measure(request, 0, ceiling);
        if (left.count <= most) break;
        double floor = left.largest * span;
        size_t near =
            left.least > floor ? left.count : table->kernel->measure(request, floor, ceiling).count;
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
    return status ? status : reserve_bins(table, to, term, request);
}

/* Gives a grid the top that suits a panel, unless it has nearly that. */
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

/* Completes a request that has its values, places and list, and carries it out. A grid moves once
 * its misfits have cost as much as that does, and waits twice as long each time that it is futile.
 */
static efp_status scatter(efp_group_table *table, const efp_term *term, grid *to,
                          efp_scatter *request) {
    size_t n = request->places->n;
    efp_status status = reserve_bins(table, to, term, request);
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
    if (!table->kernel->scatter(request)) {
        size_t listed = request->misfit_count;
        int futile_moves = to->futile_moves;
        size_t left = n - request->done;
        status = move_grid(table, term, to, request);
        if (status) return status;
        bool has_moved = request->scale.top != to->top;
        request->scale.top = to->top;
        request->bins = (efp_bin *)to->words;
        request->tolerated = SIZE_MAX;
        table->kernel->scatter(request);
        bool has_helped = has_moved && request->misfit_count - listed <= left / 4;
        to->futile_moves = has_helped ? 0 : LEAST(futile_moves + 1, MOST_DOUBLINGS);
        to->misfits = 0;
    } else {
        to->misfits += request->misfit_count;
    }
    to->has_run_sums = may_repeat(term) && request->places->run_count && !request->misfit_count;
    return EFP_OK;
}

static double value_at(const efp_scatter *request, size_t i) {
    float single = 0;
    if (!request->single) return element_of((const double *)request->values, i);
    memcpy(&single, request->values + i * sizeof single, sizeof single);
    return single;
}

/* A further grid is for data of a few sizes. It would take little of the rest, or of a few strays.
 */
static bool goes_on(const efp_group_table *table, const efp_scatter *request) {
    size_t n = request->places->n;
    size_t few = GREATEST(FEW_MISFITS + n / 8, table->map.count / 32);
    return request->misfit_count > few && request->misfit_count <= n - n / 4 &&
           table->plan->slots <= FEW_SLOTS;
}

/* Adds a request's misfits to up to `count` further grids, and lists what they leave. */
static efp_status add_misfits(efp_group_table *table, const efp_term *term, efp_scatter *request,
                              grid *grids, int count) {
    efp_places places;
    for (; request->misfit_count; grids++, count--) {
        bool has_next = count > 0 && goes_on(table, request);
        size_t left = 0;
        efp_status status = reserve_lists(table, request->misfit_count);
        for (size_t i = 0; i < request->misfit_count && !status; i++) {
            int64_t slot = efp_slot_at(request->places, request->misfits[i]);
            double value = value_at(request, request->misfits[i]);
            if (has_next && isfinite(value)) {
                table->left_slots[left] = slot;
                table->left_values[left++] = value;
            } else {
                status = list_misfit(table, term->quantity, (size_t)slot, term->sign * value);
            }
        }
        if (status || left == 0) return status;
        places = (efp_places){
            .slots = table->left_slots, .n = left, .nowhere = request->places->nowhere};
        *request = (efp_scatter){.values = (const char *)table->left_values,
                                 .precision = request->precision,
                                 .places = &places,
                                 .misfits = request->misfits};
        status = scatter(table, term, grids, request);
        if (status) return status;
    }
    return EFP_OK;
}

static efp_status add_stream(efp_group_table *table, const efp_term *term, efp_scatter request,
                             grid *grids) {
    efp_status status = scatter(table, term, grids, &request);
    return status ? status
                  : add_misfits(table, term, &request, grids + JOINED_GRIDS, FURTHER_GRIDS);
}

static efp_status add_unusual(efp_group_table *table, efp_panel *panel, const efp_places *places,
                              const efp_term *term, const double *const factors[3], size_t place) {
    int64_t slot = efp_slot_at(places, place);
    if (slot == places->nowhere) return EFP_OK;
    efp_unusual element = efp_term_unusual(panel, term, factors, place);
    return element.poison != 0
               ? list_misfit(table, term->quantity, (size_t)slot, element.poison)
               : efp_add_product_to_slot(table, term, (size_t)slot, element.factors);
}

/* The products that do not fit the first grid are written as two doubles, which go on apart. */
static efp_status add_products(efp_group_table *table, efp_panel *panel, const efp_term *term,
                               efp_scatter request, grid *grids) {
    efp_scatter values = request;
    request.squares = term == table->plan->squares;
    if (!request.squares) {
        request.values = (const char *)efp_panel_doubles(panel, term->factors[0]);
        request.single = false;
        request.factors = efp_panel_doubles(panel, term->factors[1]);
    }
    request.precision =
        LEAST(request.precision + efp_stream_precision(panel, term->factors[1]), DBL_MANT_DIG);
    request.twin = efp_product_has_low(panel, term) ? RESIDUALS : NO_TWIN;
    efp_status status = scatter(table, term, grids, &request);
    size_t n = request.misfit_count;
    if (!status) status = reserve_lists(table, n);
    if (status || n == 0) return status;
    if (request.squares) {
        values.misfits = memcpy(panel->scratch, request.misfits, n * sizeof *request.misfits);
        values.misfit_count = n;
        status = add_misfits(table, table->plan->terms.list, &values, table->grids + JOINED_GRIDS,
                             FURTHER_GRIDS);
    }
    const double *factors[3] = {efp_panel_doubles(panel, term->factors[0]),
                                efp_panel_doubles(panel, term->factors[1])};
    double *x = efp_panel_output(panel, PAIR_HIGH), *y = efp_panel_output(panel, PAIR_LOW);
    double *halves[3] = {efp_panel_output(panel, PRODUCT_HIGH),
                         efp_panel_output(panel, PRODUCT_LOW)};
    for (size_t i = 0; i < n; i++) {
        x[i] = element_of(factors[0], request.misfits[i]);
        y[i] = element_of(factors[1], request.misfits[i]);
        table->product_slots[i] = efp_slot_at(request.places, request.misfits[i]);
    }
    uint32_t *unsafe = (uint32_t *)table->scratch;
    size_t unusual = table->kernel->multiply((const double *[3]){x, y}, n, halves, false, unsafe);
    for (size_t i = 0; i < unusual && !status; i++)
        status =
            add_unusual(table, panel, request.places, term, factors, request.misfits[unsafe[i]]);
    int further = goes_on(table, &request) ? FURTHER_GRIDS : 0;
    efp_places places = {
        .slots = table->product_slots, .n = request.places->n, .nowhere = request.places->nowhere};
    for (size_t half = 0; half <= (request.twin == RESIDUALS) && !status; half++) {
        efp_scatter rest = {.values = (const char *)halves[half],
                            .precision = request.precision,
                            .places = &places,
                            .misfits = request.misfits};
        for (size_t i = 0; i < n; i++) {
            rest.misfits[rest.misfit_count] = (uint32_t)i;
            rest.misfit_count += halves[half][i] != 0;
        }
        status =
            add_misfits(table, term, &rest, grids + half * STREAM_GRIDS + JOINED_GRIDS, further);
    }
    return status;
}

static bool is_dense(const efp_stream *stream, efp_extent extent) {
    size_t width = extent.columns * (stream->single ? sizeof(float) : sizeof(double));
    return !stream->repeats && (extent.rows == 1 || stream->pitch == (ptrdiff_t)width);
}

static efp_status add_term(efp_group_table *table, efp_panel *panel, const efp_places *places,
                           const efp_term *term, grid *grids) {
    const efp_table_plan *plan = table->plan;
    efp_status status = EFP_OK;
    bool repeats = places->repeats && grids->has_run_sums;
    grids->has_run_sums = false;
    if (term == plan->counted || (plan->squares && term == plan->terms.list)) return EFP_OK;
    efp_scatter request = {.precision = DBL_MANT_DIG, .places = places, .misfits = panel->list};
    if (repeats || term->factors[0] == KEPT) {
        status = reserve_bins(table, grids, term, &request);
        if (status) return status;
        if (repeats) {
            repeat_runs(grids, places);
        } else {
            table->kernel->tally(panel->keep, places, grids->words, grids->copy_pitch,
                                 grids->run_sums, table->scratch);
        }
        grids->has_run_sums = places->run_count > 0;
        return status;
    }
    if (!efp_term_is_present(panel, term)) return EFP_OK;
    if (term->count < 3) {
        const efp_stream *own = &panel->streams[term->factors[0]];
        if (!is_dense(own, panel->extent)) efp_panel_doubles(panel, term->factors[0]);
        request.values = own->data;
        request.ahead = own->ahead;
        request.single = own->single;
        request.skips_nan = panel->filter == DROP_NAN;
        request.precision = efp_stream_precision(panel, term->factors[0]);
        if (term->count == 2) return add_products(table, panel, term, request, grids);
        request.twin = plan->counted && term == plan->terms.list ? COUNTS : NO_TWIN;
        return add_stream(table, term, request, grids);
    }
    efp_term_streams streams = efp_term_expand(panel, term, plan->team->engine->flags_work, false);
    status = reserve_lists(table, streams.unusual);
    /* These come first, since a scatter overwrites the list. */
    for (size_t i = 0; i < streams.unusual && !status; i++)
        status = add_unusual(table, panel, places, term, streams.factors, panel->list[i]);
    for (int number = 0; number < streams.count && !status; number++, grids += STREAM_GRIDS) {
        request.values = (const char *)streams.doubles[number];
        status = add_stream(table, term, request, grids);
    }
    return status;
}

efp_status efp_group_table_add(efp_group_table *table, efp_panel *panel, const efp_places *places) {
    const efp_terms *terms = &table->plan->terms;
    grid *grids = table->grids;
    efp_status status = EFP_OK;
    for (const efp_term *term = terms->list; term < terms->list + terms->count && !status; term++) {
        status = add_term(table, panel, places, term, grids);
        grids += grids_of(term);
    }
    return status;
}
