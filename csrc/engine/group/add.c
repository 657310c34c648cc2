/* Adds a block's terms to a group table: to its grids, and what fits none to its lists. */
#include <math.h>
#include <stdlib.h>

#include "state.h"

enum { FEW_MISFITS = 8 };

/* A block has n misfits. */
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

static double value_at(const efp_scatter *request, size_t i) {
    size_t size = request->single ? sizeof(float) : sizeof(double);
    return read_real(request->values + i * size, request->single, false);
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
        status = efp_scatter_to_grid(table, term, grids, request);
        if (status) return status;
    }
    return EFP_OK;
}

static efp_status add_stream(efp_group_table *table, const efp_term *term, efp_scatter request,
                             grid *grids) {
    efp_status status = efp_scatter_to_grid(table, term, grids, &request);
    return status ? status
                  : add_misfits(table, term, &request, grids + JOINED_GRIDS, FURTHER_GRIDS);
}

static efp_status add_unusual(efp_group_table *table, efp_loaded_block *loaded,
                              const efp_places *places, const efp_term *term,
                              const double *const factors[3], size_t place) {
    int64_t slot = efp_slot_at(places, place);
    if (slot == places->nowhere) return EFP_OK;
    efp_unusual element = efp_term_unusual(loaded, term, factors, place);
    return element.poison != 0
               ? list_misfit(table, term->quantity, (size_t)slot, element.poison)
               : efp_add_product_to_slot(table, term, (size_t)slot, element.factors);
}

/* The products that do not fit the first grid are written as two doubles, which go on apart. */
static efp_status add_products(efp_group_table *table, efp_loaded_block *loaded,
                               const efp_term *term, efp_scatter request, grid *grids) {
    efp_scatter values = request;
    request.squares = term == table->plan->squares;
    if (!request.squares) {
        request.values = (const char *)efp_loaded_doubles(loaded, term->factors[0]);
        request.single = false;
        request.factors = efp_loaded_doubles(loaded, term->factors[1]);
    }
    request.precision =
        LEAST(request.precision + efp_stream_precision(loaded, term->factors[1]), DBL_MANT_DIG);
    request.twin = efp_product_has_low(loaded, term) ? RESIDUALS : NO_TWIN;
    efp_status status = efp_scatter_to_grid(table, term, grids, &request);
    size_t n = request.misfit_count;
    if (!status) status = reserve_lists(table, n);
    if (status || n == 0) return status;
    if (request.squares) {
        values.misfits = memcpy(loaded->scratch, request.misfits, n * sizeof *request.misfits);
        values.misfit_count = n;
        status = add_misfits(table, table->plan->terms.list, &values, table->grids + JOINED_GRIDS,
                             FURTHER_GRIDS);
    }
    const double *factors[3] = {efp_loaded_doubles(loaded, term->factors[0]),
                                efp_loaded_doubles(loaded, term->factors[1])};
    double *x = efp_loaded_output(loaded, PAIR_HIGH), *y = efp_loaded_output(loaded, PAIR_LOW);
    double *halves[3] = {efp_loaded_output(loaded, PRODUCT_HIGH),
                         efp_loaded_output(loaded, PRODUCT_LOW)};
    for (size_t i = 0; i < n; i++) {
        x[i] = element_of(factors[0], request.misfits[i]);
        y[i] = element_of(factors[1], request.misfits[i]);
        table->product_slots[i] = efp_slot_at(request.places, request.misfits[i]);
    }
    uint32_t *unsafe = (uint32_t *)table->scratch;
    size_t unusual =
        table->kernel->digits->multiply((const double *[3]){x, y}, n, halves, false, unsafe);
    for (size_t i = 0; i < unusual && !status; i++)
        status =
            add_unusual(table, loaded, request.places, term, factors, request.misfits[unsafe[i]]);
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

static efp_status add_term(efp_group_table *table, efp_loaded_block *loaded,
                           const efp_places *places, const efp_term *term, grid *grids) {
    const efp_table_plan *plan = table->plan;
    efp_status status = EFP_OK;
    bool repeats = places->repeats && grids->has_run_sums;
    grids->has_run_sums = false;
    if (term == plan->counted || (plan->squares && term == plan->terms.list)) return EFP_OK;
    efp_scatter request = {.precision = DBL_MANT_DIG, .places = places, .misfits = loaded->list};
    if (repeats || term->factors[0] == KEPT) {
        status = efp_reserve_bins(table, grids, term, &request);
        if (status) return status;
        if (repeats) {
            repeat_runs(grids, places);
        } else {
            table->kernel->group->tally(loaded->keep, places, grids->words, grids->copy_pitch,
                                        grids->run_sums, table->scratch);
        }
        grids->has_run_sums = places->run_count > 0;
        return status;
    }
    if (!efp_term_is_present(loaded, term)) return EFP_OK;
    if (term->count < 3) {
        const efp_stream *own = &loaded->streams[term->factors[0]];
        if (!is_dense(own, loaded->extent)) efp_loaded_doubles(loaded, term->factors[0]);
        request.values = own->data;
        request.ahead = own->ahead;
        request.single = own->single;
        request.skips_nan = loaded->filter == DROP_NAN;
        request.precision = efp_stream_precision(loaded, term->factors[0]);
        if (term->count == 2) return add_products(table, loaded, term, request, grids);
        request.twin = plan->counted && term == plan->terms.list ? COUNTS : NO_TWIN;
        return add_stream(table, term, request, grids);
    }
    efp_term_streams streams = efp_term_expand(loaded, term, plan->team->engine->flags_work, false);
    status = reserve_lists(table, streams.unusual);
    /* These come first, since a scatter overwrites the list. */
    for (size_t i = 0; i < streams.unusual && !status; i++)
        status = add_unusual(table, loaded, places, term, streams.factors, loaded->list[i]);
    for (int number = 0; number < streams.count && !status; number++, grids += STREAM_GRIDS) {
        request.values = (const char *)streams.doubles[number];
        status = add_stream(table, term, request, grids);
    }
    return status;
}

efp_status efp_group_table_add(efp_group_table *table, efp_loaded_block *loaded,
                               const efp_places *places) {
    const efp_terms *terms = &table->plan->terms;
    grid *grids = table->grids;
    efp_status status = EFP_OK;
    for (const efp_term *term = terms->list; term < terms->list + terms->count && !status; term++) {
        status = add_term(table, loaded, places, term, grids);
        grids += grids_of(term);
    }
    return status;
}
