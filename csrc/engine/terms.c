#include "terms.h"

#include <math.h>

enum { LONGEST_WAIT = 31, HEADROOM = 1 /* bits */, GRID_MINIMUM = 256 /* elements */ };

static bool is_imaginary(const efp_input *input, efp_stream_name name) {
    return name % 2 == 1 && input->operands[name / 2].is_complex;
}

static void plan_term(efp_terms *terms, const efp_input *input, efp_term term,
                      efp_stream_name weight) {
    if (input->operands[WEIGHTS].data && term.quantity != COUNT)
        term.factors[term.count++] = weight;
    if (term.count == 0) term.factors[term.count++] = KEPT;
    term.counts_poison = true;
    for (int i = 0; i < term.count; i++)
        term.counts_poison &= term.factors[i] % 2 == 0 || is_imaginary(input, term.factors[i]);
    terms->has_products |= term.count > 1;
    terms->has_triples |= term.count > 2;
    terms->list[terms->count++] = term;
}

static void plan_value_terms(efp_terms *terms, const efp_input *input, unsigned quantities,
                             efp_stream_name weight) {
    efp_stream_name last = has_two_streams(&input->operands[VALUES]) ? VALUE_SECOND : VALUE_FIRST;
    bool w_imaginary = is_imaginary(input, weight);
    for (efp_stream_name x = VALUE_FIRST; x <= last; x++) {
        bool x_imaginary = is_imaginary(input, x);
        int sign = x_imaginary && w_imaginary != input->conjugate ? -1 : 1;
        efp_term sum = {.quantity = x_imaginary != w_imaginary ? SUM_IMAG : SUM_REAL,
                        .sign = sign,
                        .count = 1,
                        .factors = {x}};
        if (quantities >> SUM_REAL & 1) plan_term(terms, input, sum, weight);
        for (efp_stream_name y = VALUE_FIRST; (quantities >> SQUARES & 1) && y <= last; y++) {
            efp_term square = {.quantity = SQUARES, .sign = 1, .count = 2, .factors = {x, y}};
            if (x_imaginary == is_imaginary(input, y)) plan_term(terms, input, square, weight);
        }
    }
}

void efp_terms_plan(efp_terms *terms, const efp_input *input, unsigned quantities) {
    const efp_operand *weights = &input->operands[WEIGHTS];
    efp_stream_name last = weights->data && has_two_streams(weights) ? WEIGHT_SECOND : WEIGHT_FIRST;
    terms->count = 0;
    terms->has_products = terms->has_triples = false;
    for (efp_stream_name w = WEIGHT_FIRST; w <= last; w++) {
        plan_value_terms(terms, input, quantities, w);
        efp_term weight = {.quantity = is_imaginary(input, w) ? WEIGHT_IMAG : WEIGHT_REAL,
                           .sign = 1};
        if (quantities >> WEIGHT_REAL & 1) plan_term(terms, input, weight, w);
    }
    if (quantities >> COUNT & 1)
        plan_term(terms, input, (efp_term){.quantity = COUNT, .sign = 1}, KEPT);
    const efp_operand *values = &input->operands[VALUES];
    terms->can_filter = !terms->has_products && values->type >= EFP_FLOAT32 && !values->is_complex;
}

/* The most significant bits that a stream's elements can have. */
static int precision_of(const efp_panel *panel, efp_stream_name name) {
    if (name >= KEPT) return name == KEPT ? 1 : DBL_MANT_DIG;
    const efp_type_facts *facts = &efp_types[panel->input->operands[name / 2].type];
    return facts->format.precision ? facts->format.precision : LEAST(8 * facts->size, 33);
}

static size_t lane_of(const efp_thread_sums *sums, size_t place) {
    if (sums->loop == ALONG) return 0;
    size_t columns = sums->panel.extent.columns;
    return sums->loop == BY_ROW ? place / columns : place % columns;
}

static void count_poison(efp_thread_sums *sums, efp_quantity quantity, double poison, size_t lane) {
    if (sums->method == DEEP) {
        sums->exact.poison[quantity][poison_kind(poison)]++;
    } else {
        efp_lane_sums_counts(&sums->lane_sums, quantity, poison_kind(poison))[lane]++;
    }
}

/* An element that is poison, or whose product two doubles cannot hold. */
static void add_unusual(efp_thread_sums *sums, const efp_term *term, const double *const doubles[3],
                        size_t place) {
    efp_panel *panel = &sums->panel;
    double factors[3] = {0};
    double poison = term->sign;
    for (int i = 0; i < term->count; i++) {
        efp_stream_name name = term->factors[i];
        double whole = factors[i] = element_of(doubles[i], place);
        efp_stream_name second = name == VALUE_FIRST ? VALUE_SECOND : WEIGHT_SECOND;
        bool is_first = name == VALUE_FIRST || name == WEIGHT_FIRST;
        if (is_first && panel->streams[second].data && !is_imaginary(panel->input, second)) {
            whole += element_of(efp_panel_doubles(panel, second), place);
        }
        poison *= isfinite(whole) ? (whole > 0) - (whole < 0) : whole;
    }
    if (!isfinite(poison)) {
        if (term->counts_poison) count_poison(sums, term->quantity, poison, lane_of(sums, place));
    } else if (sums->method == DEEP) {
        factors[0] *= term->sign;
        efp_number_add_product(&sums->exact.finite[term->quantity], factors, term->count);
    } else {
        efp_lane_sums_counts(&sums->lane_sums, term->quantity, FINITE)[lane_of(sums, place)] =
            INFINITY;
    }
}

/* Writes the product of the first two factors to streams `first` and `first` + 1, and any third
 * factor to the next. What cannot be written so is added on the spot. */
static void multiply(efp_thread_sums *sums, const efp_term *term, efp_stream_name first) {
    efp_panel *panel = &sums->panel;
    const double *factors[3] = {0};
    double *out[3] = {0};
    for (int i = 0; i < term->count; i++) {
        factors[i] = efp_panel_doubles(panel, term->factors[i]);
        out[i] = efp_panel_output(panel, first + i);
    }
    size_t unusual =
        panel->kernel->multiply(factors, panel->size, out, sums->flags_work, panel->list);
    for (size_t i = 0; i < unusual; i++) add_unusual(sums, term, factors, panel->list[i]);
    if (term->count > 1 &&
        precision_of(panel, term->factors[0]) + precision_of(panel, term->factors[1]) <=
            DBL_MANT_DIG) {
        panel->streams[first + 1].data = NULL;
    }
}

static efp_sweep make_request(efp_thread_sums *sums, efp_adder adder, efp_stream_name name) {
    const efp_panel *panel = &sums->panel;
    return (efp_sweep){.adder = adder,
                       .filter = panel->filter,
                       .loop = sums->loop,
                       .x = panel->streams[name],
                       .y = panel->mask,
                       .extent = panel->extent,
                       .out = efp_lane_sums_spare(&sums->lane_sums),
                       .counts = panel->scratch};
}

/* With no invalid operation, a NaN can only have come from the input. */
static bool sweep_failed(const efp_thread_sums *sums, unsigned raised) {
    return raised & (FPU_INVALID | FPU_OVERFLOW | (sums->counts_each_nan ? MET_NAN : 0));
}

/* Adds what a sweep left in the spare balls, of which `parts` may be other than zero. */
static bool keep_sweep(efp_thread_sums *sums, const efp_term *term, int slot, int parts,
                       bool met_nan) {
    efp_balls sum = efp_lane_sums_spare(&sums->lane_sums);
    if (sums->method != DEEP) {
        efp_lane_sums_add_spare(&sums->lane_sums, term->quantity, slot,
                                sums->loop == ALONG ? 3 : parts, term->sign, met_nan);
    } else if (met_nan) {
        count_poison(sums, term->quantity, NAN, 0);
    } else if (sum.bound[0] == 0) {
        efp_number_add_double(&sums->exact.finite[term->quantity], term->sign * sum.high[0]);
        efp_number_add_double(&sums->exact.finite[term->quantity], term->sign * sum.low[0]);
    } else {
        return false;
    }
    return true;
}

/* Each way of adding a term returns false if it cannot, and has then added nothing. */

static bool add_split(efp_thread_sums *sums, const efp_term *term, int slot) {
    const efp_panel *panel = &sums->panel;
    efp_stream_name name = term->factors[0];
    bool is_wide = precision_of(panel, name) == DBL_MANT_DIG ||
                   (panel->filter != KEEP_ALL && !panel->streams[name].single);
    efp_sweep request = make_request(sums, is_wide ? SPLIT : PLAIN, name);
    unsigned raised = panel->kernel->sweep(&request);
    return !sweep_failed(sums, raised) && !(raised & FPU_INEXACT) &&
           keep_sweep(sums, term, slot, 1 + is_wide, raised & MET_NAN);
}

static bool estimate_products(efp_thread_sums *sums, const efp_term *term, int slot) {
    efp_panel *panel = &sums->panel;
    const efp_stream *x = &panel->streams[term->factors[0]];
    const efp_stream *y = &panel->streams[term->factors[1]];
    if (x->single != y->single) efp_panel_doubles(panel, term->factors[y->single]);
    efp_sweep request = make_request(
        sums, x->single && sums->method == ROUGH_ESTIMATE ? ROUGH : PRODUCT, term->factors[0]);
    request.y = *y;
    request.multiplies = true;
    unsigned raised = panel->kernel->sweep(&request);
    if (sweep_failed(sums, raised)) return false;
    size_t lanes = sums->lane_sums.lanes;
    if (!(raised & FPU_INEXACT)) memset(request.out.bound, 0, padded(lanes) * sizeof(double));
    /* A panel's underflows lose far less than DBL_MIN in all. */
    for (size_t lane = 0; (raised & FPU_UNDERFLOW) && lane < lanes; lane++)
        request.out.bound[lane] += DBL_MIN;
    return keep_sweep(sums, term, slot, 3, raised & MET_NAN);
}

/* Adds stream `name`, or for STREAMS the term's two floats' product. A wrong guess at the size of
 * the values costs one more sweep. */
static bool add_on_grid(efp_thread_sums *sums, const efp_term *term, efp_stream_name name, int slot,
                        efp_history *history) {
    const efp_panel *panel = &sums->panel;
    size_t lanes = sums->lane_sums.lanes;
    for (int attempt = 0; attempt < 2; attempt++) {
        efp_sweep request = make_request(sums, GRID, name == STREAMS ? term->factors[0] : name);
        request.multiplies = name == STREAMS;
        if (request.multiplies) request.y = panel->streams[term->factors[1]];
        request.top = history->top;
        unsigned raised = panel->kernel->sweep(&request);
        double range[2] = {0, 0};
        panel->kernel->widen_range(request.counts, NULL, lanes, range);
        if ((raised & MET_NAN && !(raised & FPU_OVERFLOW)) || !isfinite(range[1])) return false;
        int needed = exponent_above(range[1]);
        if (range[1] != 0) history->top = needed + HEADROOM;
        if (!sweep_failed(sums, raised) && !(raised & FPU_INEXACT)) {
            history->was_inexact = false;
            return keep_sweep(sums, term, slot, 2, false);
        }
        if (needed > request.top || needed < request.top - 4 * HEADROOM) continue;
        /* A lone inexact panel is worth redoing, since its bound might spoil a sum that cancels. */
        bool estimates =
            history->was_inexact && sums->method < NO_ESTIMATE && !sweep_failed(sums, raised);
        history->was_inexact = true;
        if (!estimates) return false;
        double loss = request.loss * (double)panel->size / (double)lanes;
        for (size_t lane = 0; lane < lanes; lane++) {
            double largest = request.counts[lane];
            request.out.bound[lane] +=
                loss * LEAST(largest, request.unit) + LEAST(largest, DBL_MIN);
        }
        return keep_sweep(sums, term, slot, 3, false);
    }
    return false;
}

static bool add_checked(efp_thread_sums *sums, const efp_term *term, efp_stream_name name,
                        int slot) {
    efp_panel *panel = &sums->panel;
    if (panel->streams[name].single) efp_panel_doubles(panel, name);
    efp_sweep request = make_request(sums, CHECKED, name);
    /* A product stream is finite, so there a NaN is an overflow, and the bound shows that. */
    if ((panel->kernel->sweep(&request) & MET_NAN) && name < PRODUCT_HIGH) return false;
    return keep_sweep(sums, term, slot, 3, false);
}

/* This one starts at element `*done`, and leaves there how far it came. */
static bool add_to_digits(efp_thread_sums *sums, const efp_term *term, efp_stream_name name,
                          int *wide, size_t *done) {
    efp_panel *panel = &sums->panel;
    const double *values = efp_panel_doubles(panel, name);
    for (; *done < panel->size; *done += DEEP_BLOCK) {
        if (!panel->kernel->add_deep(
                &sums->exact.finite[term->quantity], &sums->tables[term->quantity], values + *done,
                LEAST(panel->size - *done, DEEP_BLOCK), term->sign, wide, panel->scratch)) {
            return false;
        }
    }
    return true;
}

static bool is_due(const efp_thread_sums *sums, efp_backoff *backoff) {
    if (backoff->wait == 0) return sums->flags_work;
    backoff->wait--;
    return false;
}

static bool record(efp_backoff *backoff, bool worked) {
    *backoff = worked
                   ? (efp_backoff){0}
                   : (efp_backoff){backoff->penalty, LEAST(2 * backoff->penalty + 1, LONGEST_WAIT)};
    return worked;
}

static bool try_split_or_estimate(efp_thread_sums *sums, const efp_term *term, efp_history *history,
                                  int slot) {
    if ((term->count == 2 && sums->method >= NO_ESTIMATE) || !is_due(sums, &history[slot].quick))
        return false;
    return record(&history[slot].quick, term->count == 1 ? add_split(sums, term, slot)
                                                         : estimate_products(sums, term, slot));
}

static bool try_grid(efp_thread_sums *sums, const efp_term *term, efp_stream_name name,
                     efp_history *history, int slot) {
    return sums->panel.size >= GRID_MINIMUM && is_due(sums, &history[slot].grid) &&
           record(&history[slot].grid, add_on_grid(sums, term, name, slot, &history[slot]));
}

/* Fails only on poison. */
static bool add_stream(efp_thread_sums *sums, const efp_term *term, efp_stream_name name,
                       efp_history *history, int slot, size_t *done) {
    if (sums->method != DEEP) return add_checked(sums, term, name, slot);
    return add_to_digits(sums, term, name, &history[slot].wide, done);
}

/* For one output that is only wanted rounded, nothing counts of a poisoned panel but the kinds of
 * poison in it. Returns false if there is none. */
static bool add_poison_alone(efp_thread_sums *sums, const efp_term *term) {
    efp_panel *panel = &sums->panel;
    double range[2] = {0, 0};
    panel->kernel->widen_range(efp_panel_doubles(panel, term->factors[0]), NULL, panel->size,
                               range);
    for (int end = 0; end < 2; end++) {
        if (!isfinite(range[end])) count_poison(sums, term->quantity, term->sign * range[end], 0);
    }
    return !isfinite(range[0]) || !isfinite(range[1]);
}

/* Once the quick way has failed. */
static void add_grid_or_checked(efp_thread_sums *sums, const efp_term *term, efp_history *history,
                                int slot) {
    const efp_stream *streams = sums->panel.streams;
    efp_stream_name first = term->factors[0];
    bool is_one_stream =
        term->count == 1 || (streams[first].single && streams[term->factors[1]].single);
    if (is_one_stream && try_grid(sums, term, term->count == 1 ? first : STREAMS, history, slot))
        return;
    size_t done = 0;
    if (term->count == 1 && add_stream(sums, term, first, history, slot, &done)) return;
    if (term->count == 1 && sums->loop == ALONG && !sums->counts_each_nan &&
        add_poison_alone(sums, term))
        return;
    multiply(sums, term, PRODUCT_HIGH);
    for (int part = 0; part < term->count && streams[PRODUCT_HIGH + part].data; part++, done = 0) {
        if (is_one_stream || !try_grid(sums, term, PRODUCT_HIGH + part, history, slot + part)) {
            add_stream(sums, term, PRODUCT_HIGH + part, history, slot + part, &done);
        }
    }
}

static void add_pair_or_single(efp_thread_sums *sums, const efp_term *term, efp_history *history,
                               int slot) {
    if (sums->panel.streams[term->factors[0]].data &&
        !try_split_or_estimate(sums, term, history, slot))
        add_grid_or_checked(sums, term, history, slot);
}

static void add_term(efp_thread_sums *sums, const efp_term *term, efp_history *history) {
    efp_panel *panel = &sums->panel;
    if (term->factors[0] == KEPT && !efp_panel_count(panel)) {
        size_t count = sums->loop == ALONG ? panel->size : panel->size / sums->lane_sums.lanes;
        sums->lane_sums.of[term->quantity].constant += (double)count;
        return;
    }
    for (int i = 0; i < term->count; i++) {
        if (!panel->streams[term->factors[i]].data) return;
    }
    if (term->count < 3) {
        add_pair_or_single(sums, term, history, 0);
        return;
    }
    /* The first product has the weight and the value, so it meets all the poison. */
    efp_term triple = *term;
    triple.factors[0] = term->factors[2];
    triple.factors[2] = term->factors[0];
    multiply(sums, &triple, PAIR_HIGH);
    for (int half = 0; half < 2; half++) {
        efp_term pair = {term->quantity, term->sign, 2, {PAIR_HIGH + half, THIRD_FACTOR}, true};
        add_pair_or_single(sums, &pair, history, half);
    }
}

void efp_thread_sums_reset(efp_thread_sums *sums, efp_method method, efp_loop loop, size_t lanes) {
    sums->method = method;
    sums->loop = loop;
    efp_lane_sums_reset(&sums->lane_sums, lanes);
    if (method != DEEP) return;
    efp_exact_clear(&sums->exact);
    for (int q = 0; q < QUANTITIES; q++) sums->tables[q].in_use = false;
}

void efp_thread_sums_add(efp_thread_sums *sums, const efp_terms *terms) {
    efp_panel *panel = &sums->panel;
    bool has_one_filter = panel->filter >= KEEP_SET || (panel->filter == DROP_NAN && !panel->keep);
    bool filters = terms->can_filter && has_one_filter;
    if (filters && try_split_or_estimate(sums, &terms->list[0], sums->history[0], 0)) {
        for (int number = 1; number < terms->count; number++)
            efp_lane_sums_add_kept(&sums->lane_sums, terms->list[number].quantity, panel->scratch);
        return;
    }
    efp_panel_select(panel);
    if (filters) add_grid_or_checked(sums, &terms->list[0], sums->history[0], 0);
    for (int number = filters; number < terms->count; number++)
        add_term(sums, &terms->list[number], sums->history[number]);
}

static void complete_deep(efp_thread_sums *sums) {
    for (int q = 0; q < QUANTITIES; q++) {
        double count = efp_lane_sums_count(&sums->lane_sums, q, 0);
        if (sums->tables[q].in_use)
            sums->panel.kernel->flush_table(&sums->exact.finite[q], &sums->tables[q]);
        if (count != 0) efp_number_add_double(&sums->exact.finite[q], count);
    }
}

void efp_thread_sums_close(efp_thread_sums *sums, efp_thread_sums *other) {
    if (sums->method != DEEP) {
        if (other) efp_lane_sums_merge(&sums->lane_sums, &other->lane_sums);
        return;
    }
    complete_deep(other ? other : sums);
    for (int q = 0; other && q < QUANTITIES; q++) {
        efp_number_normalize(&other->exact.finite[q]);
        efp_number_add(&sums->exact.finite[q], &other->exact.finite[q], 1);
        for (int kind = NANS; kind < PLANES_PER_QUANTITY; kind++)
            sums->exact.poison[q][kind] += other->exact.poison[q][kind];
    }
}
