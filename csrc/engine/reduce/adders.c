/* Adding the terms of a loaded block to the sums of one thread. */
#include <math.h>

#include "adders.h"

/* Sweeps that are only of use if they are exact. One that is earns a credit, and one that is not
 * costs MISS_COST. A term whose credit has run out is not swept that way again. */
enum { FIRST_CREDIT = 6, MISS_COST = 4 };

static efp_sweep request_for(efp_thread_sums *sums, const efp_term *term, efp_adder adder) {
    efp_loaded_block *loaded = &sums->loaded;
    efp_stream x = loaded->streams[term->factors[0]];
    efp_stream last = loaded->streams[term->factors[term->count - 1]];
    efp_stream second = loaded->streams[term->factors[term->count > 1]];
    efp_stream y = term->subtracts ? second : last;
    bool swaps = term->count == 2 && x.repeats; /* x sets the order of reading */
    bool is_spare = sums->accuracy == EXACT || adder == RANGE || term->factors[0] == KEPT;
    efp_sweep request; /* set field by field, since clearing it first slows small sums */
    request.adder = adder;
    request.filter = loaded->filter;
    request.loop = sums->loop;
    request.side_by_side = sums->is_folded;
    request.factors = term->count;
    request.subtracts = term->subtracts;
    request.mask_drops = loaded->mask_drops;
    request.x = swaps ? y : x;
    request.y = swaps ? x : y;
    request.w = term->subtracts ? last : second;
    request.mask = loaded->mask;
    request.drops_nan = loaded->drops_nan;
    request.extent = loaded->extent;
    request.out = is_spare ? arrays_of(&sums->lane_sums, SPARE)
                           : arrays_for_sweep(&sums->lane_sums, term->quantity, term->sign);
    request.counts = array_of(&sums->lane_sums, SPARE, COUNT_ARRAY);
    return request;
}

static void set_drops_nan(efp_loaded_block *loaded, bool drops) {
    loaded->drops_nan = drops;
    if (loaded->filter != BY_MASK) loaded->filter = drops ? DROP_NAN : KEEP_ALL;
}

/* If no loop takes the block as it is, it is selected. Until a NaN is met, none is looked for: a
 * finite sum shows that there was none, unless it is a split that gave up. */
static unsigned sweep_term(efp_thread_sums *sums, const efp_term *term, efp_adder adder,
                           efp_sweep *request) {
    efp_loaded_block *loaded = &sums->loaded;
    for (;;) {
        bool assumes = loaded->drops_nan && !sums->expects_nan;
        if (assumes) set_drops_nan(loaded, false);
        *request = request_for(sums, term, adder);
        unsigned raised =
            request->x.single == request->y.single && request->x.single == request->w.single
                ? loaded->kernel->reduce->sweep(request)
                : UNLISTED_VARIANT;
        unsigned doubts = MET_POISON | UNLISTED_VARIANT | (adder == SPLIT ? FPU_INEXACT : 0);
        if (assumes && raised & doubts) set_drops_nan(loaded, true);
        if (assumes && !sums->counts_nan) efp_count_loop(LOOP_ASSUME_NO_NAN);
        if (assumes && raised & MET_POISON) {
            sums->expects_nan = true;
        } else if (raised == UNLISTED_VARIANT && loaded->filter != KEEP_ALL) {
            efp_loaded_select(loaded);
        } else {
            return raised;
        }
    }
}

/* Tries SPLIT or CHECKED. Returns false, with nothing added, unless that is exact. A split would
 * spoil an infinity, and only an estimate can hold poison or a bound. */
static bool add_if_exact(efp_thread_sums *sums, const efp_term *term, efp_adder adder,
                         ptrdiff_t *credit) {
    if (*credit <= 0) return false;
    efp_sweep request;
    unsigned raised = sweep_term(sums, term, adder, &request);
    unsigned failures = adder == SPLIT ? ~(unsigned)MET_POISON : UNLISTED_VARIANT;
    bool is_exact = !(raised & failures) &&
                    (sums->accuracy != EXACT || (!(raised & MET_POISON) && !request.out.bound));
    *credit += is_exact ? 1 : -MISS_COST;
    sums->has_counts = is_exact && leaves_out(request.filter);
    if (!is_exact) return false;
    efp_count_loop(adder == SPLIT ? LOOP_SPLIT_SUMS : LOOP_CHECKED_SUMS);
    if (sums->accuracy != EXACT) {
        add_to_lane_sums(&sums->lane_sums, term->quantity, request.out, term->sign, raised);
        return true;
    }
    for (int k = 0; k < SUM_PARTS; k++)
        add_lanes_exactly(sums, term->quantity, request.out.parts[k], term->sign);
    return true;
}

/* Only terms that one double holds can be checked. For floats that costs little more than a
 * compensated sum, so they have one only for squares. */
static efp_adder adder_for(const efp_thread_sums *sums, const efp_term *term, bool single) {
    if (sums->accuracy == CHECKED_ESTIMATE || sums->is_rare_miss)
        return single || term->count == 1 ? CHECKED : COMPENSATED;
    if (single && sums->is_narrow) return PLAIN;
    return single && term->quantity != SQUARES ? CHECKED : COMPENSATED;
}

/* If no loop takes the floats, they are made doubles. */
static unsigned sweep_estimate(efp_thread_sums *sums, const efp_term *term, efp_sweep *request) {
    const efp_stream *streams = sums->loaded.streams;
    const efp_stream_name *names = term->factors;
    for (;;) {
        efp_adder adder = adder_for(sums, term, streams[names[0]].single);
        unsigned raised = sweep_term(sums, term, adder, request);
        if (raised != UNLISTED_VARIANT) return raised;
        for (int i = 0; i < term->count; i++) {
            if (streams[names[i]].single) efp_loaded_doubles(&sums->loaded, names[i]);
        }
    }
}

/* A block's underflows lose less than DBL_MIN in all, or 2**106 times that with three factors. A
 * lane of zeros loses nothing (lemma "underflow of products"). */
static void bound_underflows(efp_thread_sums *sums, const efp_term *term, double *bound) {
    double loss = UNDERFLOW_BOUND(DBL_MIN);
    if (term->count == 3) loss += UNDERFLOW_BOUND(DBL_MIN * 0x1p106);
    bool knows_sizes = sums->change && !sums->change->is_from_sample;
    for (size_t lane = 0; lane < sums->lane_sums.lanes; lane++)
        bound[lane] += !knows_sizes || sums->change->largest[lane] != 0 ? loss : 0;
    sums->lane_sums.underflows = true;
}

static void add_estimate(efp_thread_sums *sums, const efp_term *term) {
    efp_lane_sums *lane_sums = &sums->lane_sums;
    const efp_stream *streams = sums->loaded.streams;
    efp_sweep request;
    unsigned raised = sweep_estimate(sums, term, &request);
    if (!sums->flags_work)
        raised |= FPU_INEXACT | FPU_UNDERFLOW | (raised & MET_POISON ? FPU_OVERFLOW : 0);
    efp_count_loop(sums->accuracy == CHECKED_ESTIMATE ? LOOP_CHECKED_SUMS
                   : request.adder == PLAIN           ? LOOP_PLAIN_FLOATS
                                                      : LOOP_COMPENSATED_SUMS);
    sums->has_counts = leaves_out(request.filter);
    if (!(raised & FPU_INEXACT)) request.out.bound = NULL;
    if (raised & FPU_UNDERFLOW && term->count > 1 && !request.x.single) {
        request.out.bound = arrays_for_sweep(lane_sums, term->quantity, term->sign).bound;
        bound_underflows(sums, term, request.out.bound);
        /* What a product of two has lost is multiplied by a third, which may be of any size. */
        lane_sums->is_spoiled |=
            term->count == 3 && !term->subtracts && term->factors[0] != term->factors[1];
    }
    /* The half of an integer does not tell the sign of its product with an infinity. */
    bool has_halves =
        term->count > 1 && (streams[VALUE_SECOND].data || streams[WEIGHT_SECOND].data ||
                            streams[COVARIATE_SECOND].data);
    lane_sums->is_spoiled |= raised & (FPU_OVERFLOW | (has_halves ? FPU_INVALID : 0));
    add_to_lane_sums(lane_sums, term->quantity, request.out, term->sign, raised & MET_POISON);
}

/* No sweep checks a product of doubles. Values that have been
 * changed need no check, and their products may still underflow. */
static bool needs_exact_product(const efp_thread_sums *sums, const efp_term *term) {
    const efp_stream *streams = sums->loaded.streams;
    return term->count == 2 && sums->accuracy == CHECKED_ESTIMATE && !sums->change &&
           !(streams[term->factors[0]].single && streams[term->factors[1]].single);
}

/* The product becomes two streams. If they cannot hold it, and it is not
 * NaN, the estimate is spoiled. */
static void add_exact_product(efp_thread_sums *sums, const efp_term *term) {
    efp_loaded_block *loaded = &sums->loaded;
    efp_loaded_select(loaded);
    const double *x = efp_loaded_doubles(loaded, term->factors[0]);
    const double *y = efp_loaded_doubles(loaded, term->factors[1]);
    double *out[3] = {efp_loaded_output(loaded, PAIR_HIGH), efp_loaded_output(loaded, PAIR_LOW)};
    size_t unusual = loaded->kernel->digits->multiply((const double *[3]){x, y}, loaded->size, out,
                                                      sums->flags_work, loaded->list);
    for (size_t i = 0; i < unusual; i++) {
        size_t place = loaded->list[i];
        out[0][place] = element_of(x, place) * element_of(y, place);
        sums->lane_sums.is_spoiled |= !isnan(element_of(x, place)) && !isnan(element_of(y, place));
        sums->lane_sums.underflows |= isfinite(out[0][place]);
    }
    efp_term half = *term;
    half.count = 1;
    for (efp_stream_name name = PAIR_HIGH; name <= PAIR_LOW; name++) {
        half.factors[0] = name;
        add_estimate(sums, &half);
    }
}

/* How many elements each lane has kept, or NULL if all. Ones add exactly. */
static const double *kept_counts(efp_thread_sums *sums) {
    if (sums->has_counts) return array_of(&sums->lane_sums, SPARE, COUNT_ARRAY);
    if (leaves_out(sums->loaded.filter)) efp_loaded_select(&sums->loaded);
    if (!efp_loaded_count(&sums->loaded)) return NULL;
    efp_sweep request = request_for(sums, &(efp_term){.count = 1, .factors = {KEPT}}, SPLIT);
    sums->loaded.kernel->reduce->sweep(&request);
    return request.out.parts[0];
}

static void add_count(efp_thread_sums *sums, efp_quantity quantity) {
    const double *kept = sums->counts_nan ? NULL : kept_counts(sums);
    size_t each = sums->loaded.size / sums->lane_sums.lanes;
    if (kept) add_counts(&sums->lane_sums, quantity, kept);
    if (!kept) sums->lane_sums.of[quantity].constant += (double)each;
}

static void count_dropped_nan(efp_thread_sums *sums, const efp_terms *terms) {
    const double *kept = kept_counts(sums);
    size_t lanes = sums->lane_sums.lanes, each = sums->loaded.size / lanes;
    for (const efp_term *term = terms->list; kept && term < terms->list + terms->count; term++) {
        if (term->factors[0] == KEPT || !term->counts_poison) continue;
        double *nans = poison_counts(sums, term->quantity, NANS);
        for (size_t lane = 0; lane < lanes; lane++) nans[lane] += (double)each - kept[lane];
    }
}

/* Makes the values a stream that neither repeats nor needs more than leaving elements out. */
static efp_stream plain_values(efp_loaded_block *loaded) {
    if (!leaves_out(loaded->filter)) efp_loaded_select(loaded);
    if (loaded->streams[VALUE_FIRST].repeats) efp_loaded_doubles(loaded, VALUE_FIRST);
    return loaded->streams[VALUE_FIRST];
}

static void add_range(efp_thread_sums *sums) {
    efp_loaded_block *loaded = &sums->loaded;
    plain_values(loaded);
    efp_term values = {.count = 1, .factors = {VALUE_FIRST}};
    if (loaded->streams[VALUE_SECOND].data) {
        efp_loaded_whole(loaded, VALUES);
        values.factors[0] = PAIR_HIGH;
    }
    efp_sweep request = request_for(sums, &values, RANGE);
    if (request.filter == DROP_NAN) request.filter = KEEP_ALL; /* a range passes over NaN anyway */
    loaded->kernel->reduce->sweep(&request);
    widen_ranges(&sums->lane_sums, request.out);
}

/* The halves of a 64-bit integer become one stream. */
static void change_block(efp_thread_sums *sums) {
    efp_loaded_block *loaded = &sums->loaded;
    efp_stream values = plain_values(loaded);
    const double *lower = NULL;
    if (loaded->streams[VALUE_SECOND].data) {
        lower = efp_loaded_doubles(loaded, VALUE_FIRST);
        values = loaded->streams[VALUE_SECOND];
        loaded->streams[VALUE_SECOND].data = NULL;
    }
    if (sums->change->is_from_sample) fpu_clear_flags();
    loaded->kernel->reduce->change_values(values, lower, loaded->extent, sums->loop, *sums->change,
                                          efp_loaded_replace(loaded, VALUE_FIRST, values.single));
    sums->lane_sums.is_spoiled |= sums->change->is_from_sample && fpu_flags() & FPU_INEXACT;
}

/* The digits of one output take doubles faster than a checked sum does, unless they must first be
 * gathered from a folded row. */
static void add_exactly(efp_thread_sums *sums, const efp_term *term, ptrdiff_t *credit) {
    bool is_checked = sums->loaded.streams[term->factors[0]].single
                          ? term->count <= 2
                          : term->count == 1 && (sums->loop != ALONG || sums->is_folded);
    if (is_checked && !term->wide && add_if_exact(sums, term, CHECKED, credit)) return;
    if (sums->counts_nan && sums->loaded.drops_nan && !sums->expects_nan)
        set_drops_nan(&sums->loaded, false); /* the digits count any NaN themselves */
    efp_loaded_select(&sums->loaded);
    add_term_exactly(sums, term);
}

/* One sweep stands for all the terms that have a variable, unless integers have two streams. */
static bool add_differences(efp_thread_sums *sums, const efp_terms *terms) {
    efp_loaded_block *loaded = &sums->loaded;
    const efp_stream *streams = loaded->streams;
    const bool is_weighted = streams[WEIGHT_FIRST].data;
    if (loaded->filter != DROP_NAN || is_weighted) efp_loaded_select(loaded);
    if (streams[VALUE_SECOND].data || streams[COVARIATE_SECOND].data || streams[WEIGHT_SECOND].data)
        return false;
    efp_count_loop(LOOP_SWEPT_DIFFERENCES);
    sums->counts_nan = sums->is_rare_miss = false;
    add_estimate(sums, &(efp_term){SQUARES, .sign = 1, .count = 2 + is_weighted, .subtracts = true,
                                   .factors = {VALUE_FIRST, COVARIATE_FIRST, WEIGHT_FIRST}});
    for (const efp_term *term = terms->list; term < terms->list + terms->count; term++) {
        if (term->factors[0] == KEPT) add_count(sums, term->quantity);
        if (term->factors[0] == WEIGHT_FIRST) add_estimate(sums, term);
    }
    return true;
}

/* Exact sums count each NaN. In a lone stream, or its product with the weights, it is quickest to
 * leave them out and count the rest. */
static void add_block(efp_thread_sums *sums, const efp_terms *terms) {
    efp_loaded_block *loaded = &sums->loaded;
    if (sums->change) change_block(sums);
    if (sums->subtracts && sums->accuracy == ESTIMATE && add_differences(sums, terms)) return;
    if (!sums->can_filter) efp_loaded_select(loaded);
    if (sums->has_wide_sums) efp_terms_split_squares(loaded);
    if (loaded->filter != KEEP_ALL) efp_count_loop(LOOP_FILTER_IN_SWEEP);
    sums->has_counts = false;
    sums->counts_nan =
        sums->accuracy == EXACT && loaded->filter == KEEP_ALL &&
        ((sums->can_filter && sums->has_one_stream) || (sums->weighs_stream && !loaded->keep));
    if (sums->counts_nan) set_drops_nan(loaded, true);
    for (int number = 0; number < terms->count; number++) {
        const efp_term *term = &terms->list[number];
        sums->is_rare_miss = false;
        if (term->factors[0] == KEPT) {
            add_count(sums, term->quantity);
        } else if (!efp_term_is_present(loaded, term) ||
                   (term->count == 1 &&
                    add_if_exact(sums, term, SPLIT, &sums->credit[number].split))) {
            continue;
        } else if (sums->accuracy == EXACT) {
            add_exactly(sums, term, &sums->credit[number].checked);
        } else if (term->wide) { /* which no sweep takes */
            sums->lane_sums.is_spoiled = true;
        } else if (needs_exact_product(sums, term)) {
            add_exact_product(sums, term);
        } else { /* after exact splits, a checked sum leaves the other lanes with no bound */
            sums->is_rare_miss = sums->credit[number].split > FIRST_CREDIT - MISS_COST &&
                                 term->count == 1 && sums->credit[number].checked > 0;
            add_estimate(sums, term);
        }
    }
    if (sums->counts_nan) count_dropped_nan(sums, terms);
}
