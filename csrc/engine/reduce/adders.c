#include "adders.h"

#include <math.h>

/* Ordinary data defeats a split now and then, but seldom the grid. */
enum {
    GRID_WAIT = 7,
    LONGEST_WAIT = 31,
    HEADROOM = 1 /* bits */,
    GRID_MINIMUM = 256 /* elements */
};

/* What a method is asked to add: a term of one or two factors, into one slot. */
typedef struct {
    const efp_term *term;
    int slot;
    efp_history *history;
    size_t done; /* elements that the exact method added before it met poison */
} addend;

static size_t lane_of(const efp_thread_sums *sums, size_t place) {
    if (sums->loop == ALONG) return 0;
    size_t columns = sums->loaded.extent.columns;
    return sums->loop == BY_ROW ? place / columns : place % columns;
}

static void count_poison(efp_thread_sums *sums, efp_quantity quantity, double poison, size_t lane) {
    if (sums->accuracy == EXACT) {
        sums->exact.poison[quantity][poison_kind(poison)]++;
    } else {
        efp_lane_sums_counts(&sums->lane_sums, quantity, poison_kind(poison))[lane]++;
    }
}

static void add_unusual(efp_thread_sums *sums, const efp_term *term, const double *const doubles[3],
                        size_t place) {
    efp_unusual element = efp_term_unusual(&sums->loaded, term, doubles, place);
    if (element.poison != 0) {
        count_poison(sums, term->quantity, element.poison, lane_of(sums, place));
    } else if (sums->accuracy == EXACT) {

        efp_number_add_product(&sums->exact.finite[term->quantity], element.factors, term->count);
    } else if (element.factors[0] != 0) {
        efp_lane_sums_counts(&sums->lane_sums, term->quantity, FINITE)[lane_of(sums, place)] =
            INFINITY;
    }
}

/* Writes the product of the first two factors to streams `first` and `first` + 1, and any third
 * factor to the next. What cannot be written so is added on the spot. */
static void multiply(efp_thread_sums *sums, const efp_term *term, efp_stream_name first) {
    efp_loaded_block *loaded = &sums->loaded;
    const double *factors[3] = {0};
    double *out[3] = {0};
    for (int i = 0; i < term->count; i++) {
        factors[i] = efp_loaded_doubles(loaded, term->factors[i]);
        out[i] = efp_loaded_output(loaded, first + i);
    }
    size_t unusual = loaded->kernel->digits->multiply(factors, loaded->size, out, sums->flags_work,
                                                      loaded->list);
    for (size_t i = 0; i < unusual; i++) add_unusual(sums, term, factors, loaded->list[i]);
    if (!efp_product_has_low(loaded, term) && !sums->change.pivots)
        loaded->streams[first + 1].data = NULL;
}

static efp_sweep make_request(efp_thread_sums *sums, efp_adder adder, efp_stream_name name) {
    const efp_loaded_block *loaded = &sums->loaded;
    efp_sweep request; /* set field by field, since clearing it first slows small sums */
    request.adder = adder;
    request.filter = loaded->filter;
    request.loop = sums->loop;
    request.factors = 1;
    request.mask_drops = loaded->mask_drops;
    request.x = request.y = loaded->streams[name];
    request.mask = loaded->mask;
    request.extent = loaded->extent;
    request.out = efp_lane_sums_spare(&sums->lane_sums);
    request.counts = request.maxima = loaded->scratch;
    request.top = 0;
    return request;
}

static unsigned run_sweep(efp_thread_sums *sums, efp_sweep *request) {
    unsigned raised = sums->loaded.kernel->reduce->sweep(request);
    if (raised & UNLISTED_VARIANT) sums->status = EFP_BAD_ARGUMENT;
    return raised;
}

/* Without overflow, a lane that is not finite met poison, and its high part is the sum of that
 * poison. That is all that a rounded result needs. But the adders that cut values spoil an
 * infinity, and the half of an integer does not tell the sign of its product with one. */
static bool sweep_failed(const efp_thread_sums *sums, const efp_sweep *request, unsigned raised) {
    const efp_stream *streams = sums->loaded.streams;
    bool spoils_infinities =
        request->adder == SPLIT || request->adder == GRID ||
        (request->factors > 1 && (streams[VALUE_SECOND].data || streams[WEIGHT_SECOND].data ||
                                  streams[COVARIATE_SECOND].data));
    return raised & (FPU_OVERFLOW | (spoils_infinities ? FPU_INVALID : 0) |
                     (sums->counts_each_nan || !sums->flags_work ? MET_NAN : 0));
}

/* Adds what a sweep left in the spare balls, of which `parts` may be other than zero. */
static bool keep_sweep(efp_thread_sums *sums, const efp_term *term, int slot, int parts,
                       unsigned raised) {
    efp_balls sum = efp_lane_sums_spare(&sums->lane_sums);
    if (sums->accuracy != EXACT) {
        efp_lane_sums_add_spare(&sums->lane_sums, term->quantity, slot,
                                sums->loop == ALONG ? 3 : parts, term->sign, raised);
    } else if (raised & MET_NAN) {
        count_poison(sums, term->quantity, term->sign * sum.high[0], 0);
    } else if (sum.bound[0] == 0) {
        efp_number_add_double(&sums->exact.finite[term->quantity], term->sign * sum.high[0]);
        efp_number_add_double(&sums->exact.finite[term->quantity], term->sign * sum.low[0]);
    } else {
        return false;
    }
    return true;
}

static double largest_of(const efp_thread_sums *sums, const double *lanes) {
    double range[2] = {0, 0};
    sums->loaded.kernel->load->widen_range(lanes, NULL, sums->lane_sums.lanes, range);
    return GREATEST(-range[0], range[1]);
}

/* Counts the NaNs of each lane, given how many values a sweep kept. */
static void count_dropped(efp_thread_sums *sums, efp_quantity quantity, const double *kept) {
    size_t lanes = sums->lane_sums.lanes;
    size_t each = sums->loaded.size / lanes;
    double *counts = sums->accuracy == EXACT
                         ? &sums->exact.poison[quantity][NANS]
                         : efp_lane_sums_counts(&sums->lane_sums, quantity, NANS);
    for (size_t lane = 0; lane < lanes; lane++) counts[lane] += (double)each - kept[lane];
}

/* If each NaN is to be counted, a second sweep drops them. A failure still shows the sums' size. */
static bool add_split(efp_thread_sums *sums, const efp_term *term, int slot, efp_history *history) {
    const efp_loaded_block *loaded = &sums->loaded;
    efp_stream_name name = term->factors[0];
    bool is_wide = efp_stream_precision(loaded, name) == DBL_MANT_DIG ||
                   (loaded->filter != KEEP_ALL && !loaded->streams[name].single);
    efp_sweep request = make_request(sums, is_wide ? SPLIT : PLAIN, name);
    unsigned raised = run_sweep(sums, &request);
    bool drops = sums->counts_each_nan && (raised & (MET_NAN | FPU_INVALID)) == MET_NAN &&
                 request.filter == KEEP_ALL && term->counts_poison && !request.x.repeats &&
                 (is_wide || request.x.single);
    if (drops) {
        request.filter = DROP_NAN;
        raised = run_sweep(sums, &request);
    }
    if (sweep_failed(sums, &request, raised)) return false;
    if (raised & FPU_INEXACT) {
        double largest = largest_of(sums, request.out.high);
        if (isnormal(largest)) history->top = exponent_above(largest);
        return false;
    }
    if (!keep_sweep(sums, term, slot, 1 + is_wide, raised)) return false;
    if (drops) count_dropped(sums, term->quantity, request.counts);
    return history->has_split = true;
}

/* The term is x, x * y or x * x * y. */
static bool add_estimate(efp_thread_sums *sums, const efp_term *term, int slot) {
    efp_loaded_block *loaded = &sums->loaded;
    efp_stream_name x = term->factors[0];
    efp_stream_name y = term->factors[term->count - 1];
    if (loaded->streams[x].single != loaded->streams[y].single)
        efp_loaded_doubles(loaded, loaded->streams[x].single ? x : y);
    bool swaps = term->count == 2 && loaded->streams[x].repeats; /* x sets the order of reading */
    bool is_rough = loaded->streams[x].single && sums->accuracy == ROUGH_ESTIMATE;
    efp_sweep request = make_request(sums, is_rough ? ROUGH : CLOSE, swaps ? y : x);
    request.y = loaded->streams[swaps ? x : y];
    request.factors = term->count;
    unsigned raised = run_sweep(sums, &request);
    if (sweep_failed(sums, &request, raised)) return false;
    size_t lanes = sums->lane_sums.lanes;
    if (!(raised & FPU_INEXACT)) memset(request.out.bound, 0, padded(lanes) * sizeof(double));
    /* A block's underflows lose far less than DBL_MIN in all. If the residual of x * y underflows,
     * x is below 2**106, and multiplies that loss. */
    for (size_t lane = 0; (raised & FPU_UNDERFLOW) && lane < lanes; lane++)
        request.out.bound[lane] += term->count == 3 ? DBL_MIN * 0x1p106 : DBL_MIN;
    return keep_sweep(sums, term, slot, 3, raised);
}

/* A wrong guess at the size of the values costs one more sweep. */
static bool add_on_grid(efp_thread_sums *sums, const efp_term *term, int slot,
                        efp_history *history) {
    const efp_loaded_block *loaded = &sums->loaded;
    for (int attempt = 0; attempt < 2; attempt++) {
        efp_sweep request = make_request(sums, GRID, term->factors[0]);
        request.factors = term->count;
        if (term->count == 2) request.y = loaded->streams[term->factors[1]];
        request.top = history->top;
        unsigned raised = run_sweep(sums, &request);
        double largest = largest_of(sums, request.maxima);
        if ((raised & MET_NAN && !(raised & FPU_OVERFLOW)) || !isfinite(largest)) return false;
        int needed = exponent_above(largest);
        if (largest != 0) history->top = needed + HEADROOM;
        if (!sweep_failed(sums, &request, raised) && !(raised & FPU_INEXACT))
            return keep_sweep(sums, term, slot, 2, 0);
        if (needed <= request.top && needed >= request.top - 4 * HEADROOM) break;
    }
    return false;
}

static bool is_due(const efp_thread_sums *sums, efp_backoff *backoff) {
    if (backoff->wait == 0) return sums->flags_work;
    backoff->wait--;
    return false;
}

static bool record(efp_backoff *backoff, bool worked, int least_wait) {
    int wait = GREATEST(backoff->penalty, least_wait);
    *backoff = worked ? (efp_backoff){0} : (efp_backoff){wait, LEAST(2 * wait + 1, LONGEST_WAIT)};
    return worked;
}

/* The methods. Each returns false if it does not apply, or fails. */

static bool try_split(efp_thread_sums *sums, addend *next) {
    efp_backoff *backoff = &next->history->split;
    return next->term->count == 1 && is_due(sums, backoff) &&
           record(backoff, add_split(sums, next->term, next->slot, next->history), 0);
}

static bool try_estimate(efp_thread_sums *sums, addend *next) {
    return allows_estimates(sums->accuracy) && sums->flags_work &&
           add_estimate(sums, next->term, next->slot);
}

/* One double holds the product of two floats. */
static bool fits_one_double(const efp_loaded_block *loaded, const efp_term *term) {
    return term->count == 1 ||
           (loaded->streams[term->factors[0]].single && loaded->streams[term->factors[1]].single);
}

/* An estimate is quicker, but its bound might spoil a sum that cancels. So the grid gets the odd
 * block of data that mostly splits. */
static bool try_grid(efp_thread_sums *sums, addend *next) {
    efp_backoff *backoff = &next->history->grid;
    if (allows_estimates(sums->accuracy) &&
        !(next->history->has_split && next->history->split.penalty <= 3))
        return false;
    return fits_one_double(&sums->loaded, next->term) && sums->loaded.size >= GRID_MINIMUM &&
           is_due(sums, backoff) &&
           record(backoff, add_on_grid(sums, next->term, next->slot, next->history), GRID_WAIT);
}

/* Fails only on poison. */
static bool try_checked(efp_thread_sums *sums, addend *next) {
    if (next->term->count != 1 || sums->accuracy == EXACT) return false;
    efp_stream_name name = next->term->factors[0];
    efp_sweep request = make_request(sums, CHECKED, name);
    /* A product stream is finite, so there a NaN is an overflow, and the bound shows that. */
    bool is_product = name == PRODUCT_HIGH || name == PRODUCT_LOW;
    unsigned raised = run_sweep(sums, &request);
    if (is_product || !(raised & MET_NAN)) raised = 0;
    return !sweep_failed(sums, &request, raised) &&
           keep_sweep(sums, next->term, next->slot, 3, raised);
}

/* Fails only on poison. It alone may have added something by then, which `done` tells. */
static bool try_exact(efp_thread_sums *sums, addend *next) {
    const efp_term *term = next->term;
    efp_loaded_block *loaded = &sums->loaded;
    if (term->count != 1 || sums->accuracy != EXACT) return false;
    const double *values = efp_loaded_doubles(loaded, term->factors[0]);
    for (; next->done < loaded->size; next->done += EXACT_BLOCK) {
        if (!loaded->kernel->digits->add_exact(&sums->exact.finite[term->quantity],
                                               &sums->tables[term->quantity], values + next->done,
                                               LEAST(loaded->size - next->done, EXACT_BLOCK),
                                               term->sign, &next->history->wide, loaded->scratch)) {
            return false;
        }
    }
    return true;
}

typedef enum { SPLIT_METHOD, GRID_METHOD, ESTIMATE_METHOD, CHECKED_METHOD, EXACT_METHOD } method;

/* Tries the methods, fastest first, from `first` on. */
static bool try_methods(efp_thread_sums *sums, addend *next, method first) {
    static bool (*const methods[])(efp_thread_sums *, addend *) = {[SPLIT_METHOD] = try_split,
                                                                   [GRID_METHOD] = try_grid,
                                                                   [ESTIMATE_METHOD] = try_estimate,
                                                                   [CHECKED_METHOD] = try_checked,
                                                                   [EXACT_METHOD] = try_exact};
    for (size_t number = first; number < sizeof methods / sizeof *methods; number++) {
        if (methods[number](sums, next)) return true;
    }
    return false;
}

/* What no method takes as it is becomes one or two streams of finite doubles, which one does. */
static void add_pair_or_single(efp_thread_sums *sums, const efp_term *term, efp_history *history,
                               int slot, method first) {
    addend whole = {term, slot, &history[slot], 0};
    if (try_methods(sums, &whole, first)) return;
    bool grid_had_turn = fits_one_double(&sums->loaded, term);
    multiply(sums, term, PRODUCT_HIGH);
    for (int part = 0; part < 2 && sums->loaded.streams[PRODUCT_HIGH + part].data; part++) {
        efp_term finite = {term->quantity, term->sign, 1, {PRODUCT_HIGH + part}, true};
        addend next = {&finite, slot + part, &history[slot + part], whole.done};
        try_methods(sums, &next, grid_had_turn ? CHECKED_METHOD : GRID_METHOD);
    }
}

static void add_term(efp_thread_sums *sums, const efp_term *term, efp_history *history) {
    efp_loaded_block *loaded = &sums->loaded;
    if (efp_term_is_all_ones(loaded, term)) {
        size_t count = sums->loop == ALONG ? loaded->size : loaded->size / sums->lane_sums.lanes;
        sums->lane_sums.of[term->quantity].constant += (double)count;
        return;
    }
    if (!efp_term_is_present(loaded, term)) return;
    if (term->count < 3) {
        add_pair_or_single(sums, term, history, 0, SPLIT_METHOD);
        return;
    }
    if (term->factors[0] == term->factors[1] && try_estimate(sums, &(addend){term, 0, history, 0}))
        return;
    /* The first product has the weight and the value, so it meets all the poison. */
    efp_term triple = *term;
    triple.factors[0] = term->factors[2];
    triple.factors[2] = term->factors[0];
    multiply(sums, &triple, PAIR_HIGH);
    for (int half = 0; half < 2; half++) {
        efp_term pair = {term->quantity, term->sign, 2, {PAIR_HIGH + half, THIRD_FACTOR}, true};
        if (efp_term_is_present(loaded, &pair))
            add_pair_or_single(sums, &pair, history, half, SPLIT_METHOD);
    }
}

void efp_thread_sums_reset(efp_thread_sums *sums, efp_accuracy accuracy, efp_loop loop,
                           size_t lanes, efp_change change) {
    sums->accuracy = accuracy;
    sums->loop = loop;
    sums->status = EFP_OK;
    sums->change = change;
    sums->is_spoiled = false;
    efp_lane_sums_reset(&sums->lane_sums, lanes);
    if (accuracy != EXACT) return;
    efp_exact_clear(&sums->exact);
    EACH_BIT(q, sums->lane_sums.quantities) sums->tables[q].in_use = false;
}

/* Returns false if a difference is not exact. */
static bool take_pivots(efp_thread_sums *sums) {
    efp_loaded_block *loaded = &sums->loaded;
    efp_loaded_select(loaded);
    const double *values = efp_loaded_doubles(loaded, VALUE_FIRST);
    return loaded->kernel->reduce->shift(values, loaded->keep, loaded->extent, sums->loop,
                                         sums->change.pivots,
                                         efp_loaded_output(loaded, VALUE_FIRST));
}

static void scale_values(efp_thread_sums *sums) {
    efp_loaded_block *loaded = &sums->loaded;
    efp_loaded_select(loaded);
    const double *values = efp_loaded_doubles(loaded, VALUE_FIRST);
    double *out = efp_loaded_output(loaded, VALUE_FIRST);
    size_t columns = loaded->extent.columns;
    for (size_t row = 0; row < loaded->extent.rows; row++, values += columns, out += columns) {
        const double *scales = sums->change.scales + (sums->loop == BY_ROW ? row : 0);
        for (size_t i = 0; i < columns; i++)
            out[i] = element_of(values, i) * scales[sums->loop == BY_COLUMN ? i : 0];
    }
}

efp_status efp_thread_sums_add(efp_thread_sums *sums, const efp_terms *terms) {
    efp_loaded_block *loaded = &sums->loaded;
    if (sums->change.pivots) sums->is_spoiled = sums->is_spoiled || !take_pivots(sums);
    if (sums->change.scales) scale_values(sums);
    if (sums->is_spoiled) return EFP_OK;
    bool leaves_out = loaded->filter == BY_MASK || loaded->filter == DROP_NAN;
    bool filters = terms->can_filter && loaded->filter != KEEP_ALL &&
                   !(loaded->filter == DROP_NAN && loaded->keep);
    if (filters && try_split(sums, &(addend){terms->list, 0, sums->history[0], 0})) {
        for (int number = 1; number < terms->count; number++) {
            const efp_term *count = &terms->list[number];
            if (count->quantity == SQUARES) continue; /* its sweep overwrites the counts */
            if (leaves_out) {
                efp_lane_sums_add_kept(&sums->lane_sums, count->quantity, loaded->scratch);
            } else {
                add_term(sums, count, sums->history[number]);
            }
        }
        addend squares = {&terms->list[1], 0, sums->history[1], 0};
        if (terms->has_products && !(loaded->filter == DROP_NAN && try_estimate(sums, &squares))) {
            efp_loaded_select(loaded);
            add_term(sums, squares.term, squares.history);
        }
        return sums->status;
    }
    efp_loaded_select(loaded);
    if (filters) add_pair_or_single(sums, terms->list, sums->history[0], 0, GRID_METHOD);
    for (int number = filters; number < terms->count; number++)
        add_term(sums, &terms->list[number], sums->history[number]);
    return sums->status;
}

static void complete_exact(efp_thread_sums *sums) {
    EACH_BIT(q, sums->lane_sums.quantities) {
        double count = efp_lane_sums_count(&sums->lane_sums, q, 0);
        if (sums->tables[q].in_use)
            sums->loaded.kernel->digits->flush_table(&sums->exact.finite[q], &sums->tables[q]);
        if (count != 0) efp_number_add_double(&sums->exact.finite[q], count);
    }
}

void efp_thread_sums_close(efp_thread_sums *sums, efp_thread_sums *other) {
    if (sums->accuracy != EXACT) {
        if (other) sums->is_spoiled |= other->is_spoiled;
        if (other) efp_lane_sums_merge(&sums->lane_sums, &other->lane_sums);
        return;
    }
    complete_exact(other ? other : sums);
    for (int q = 0; other && q < QUANTITIES; q++) {
        efp_number_normalize(&other->exact.finite[q]);
        efp_number_add(&sums->exact.finite[q], &other->exact.finite[q], 1);
        for (int kind = NANS; kind < PLANES_PER_QUANTITY; kind++)
            sums->exact.poison[q][kind] += other->exact.poison[q][kind];
    }
}
