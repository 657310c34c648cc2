/* Filters of floats or doubles, read where they lie, and summed and rounded in one pass. A vector
 * holds outputs that are adjacent in memory, whether they belong to one line or to several. All
 * windows of a run share one anchor. Where that proves too little, lane buffers take over. */
#ifndef EFP_KERNELS_SCAN_FILTER_IN_PLACE_H
#define EFP_KERNELS_SCAN_FILTER_IN_PLACE_H

#include "copies.h"
#include "filter_estimates.h"

enum {
    RUN_OUTPUTS = 1024, /* that are measured together, and then read again from the cache */
    STRIP_BYTES = 24576 /* of the rows of a window, which stay in the first cache */
};
_Static_assert(TOGETHER <= FLOATS_TOGETHER && FLOATS_TOGETHER * WIDTH <= SHORTEST_FILTER_RUN,
               "a run has a whole block");

EFP_INLINE int vectors_in_block(efp_type type) {
    return type == EFP_FLOAT32 ? FLOATS_TOGETHER : TOGETHER;
}

typedef enum { AS_IT_IS, BY_COUNT, BY_RECIPROCAL } division;

/* What turns the products of a run into results. */
typedef struct {
    ball reciprocal;
    count_reciprocal count;
    vec anchor, bound;
    division divides;
} run_rule;

/* Outputs that are adjacent, with the first value of each one's window. */
typedef struct {
    const char *values;
    char *results;
    size_t n;
    ptrdiff_t values_ahead, results_ahead;
} adjacent_run;

/* NaN is passed over. */
EFP_INLINE void measure_adjacent(measures *found, const char *values, size_t n, bool single) {
    const size_t size = single ? sizeof(float) : sizeof(double);
    measures own[2] = {*found, *found}; /* two chains hide the latency */
    for (size_t i = 0; i < n; i += 2 * (size_t)WIDTH) {
        UNROLLED for (size_t k = 0; k < 2; k++) {
            const vec value = magnitude(
                load_reals(values + LEAST(i + k * WIDTH, n - WIDTH) * size, single, WIDTH));
            own[k].largest = (uvec)greater((vec)own[k].largest, value);
            own[k].least = lesser_unless_zero(own[k].least, value);
            own[k].bits |= (uvec)value;
        }
    }
    found->largest = (uvec)greater((vec)own[0].largest, (vec)own[1].largest);
    found->least = lesser_halves(own[0].least, own[1].least);
    found->bits = own[0].bits | own[1].bits;
}

static void measure_run(measures *found, const efp_strided *values, const char *first, size_t n) {
    values->type == EFP_FLOAT32 ? measure_adjacent(found, first, n, true)
                                : measure_adjacent(found, first, n, false);
}

/* A window takes values from all lanes. One bound serves all its quotients (lemma "anchored sum").
 * Returns false if it may overflow, or has no bound. */
static bool choose_rule(const efp_scan_request *request, const measures *found, int length,
                        run_rule *rule) {
    const filter_run run = {.taps = request->taps, .window = request->window};
    const double largest = largest_lane((vec)found->largest), count = rule->count.count[0];
    const vec size = size_of_products(splat(largest), run.taps);
    const vec loss = size * loss_of_rounding(run.window, length);
    const bool is_exact =
        all_sum_exactly(run, size, exact_limit(found->least, spare_bits(found)), length);
    rule->anchor = length == 1 ? splat(0) : grid_for(size);
    rule->bound = is_exact ? splat(0) : loss;
    rule->divides = request->formula->form == TOTAL ? AS_IT_IS : BY_RECIPROCAL;
    if (is_exact && count > 0 && count < SMALL_COUNT) rule->divides = BY_COUNT;
    if (rule->divides == BY_RECIPROCAL)
        rule->bound = multiply((ball){size, {0}, 3 * loss}, rule->reciprocal, length).bound;
    return largest < largest_safe_term(run.taps) && !any(~is_finite(rule->bound));
}

/* Returns bits in the lanes that are not proved. A run's bound is so wide that twice it serves as
 * the margin of every sum, and a NaN has equal ends (lemma "anchored sum"). */
EFP_INLINE ivec round_in_run(ball sum, rounding how, vec *result) {
    typedef int32_t words __attribute__((vector_size(4 * WIDTH)));
    const vec margin = radius_of(sum);
    const vec above = end_of_ball(sum, splat(0), margin, how);
    const vec below = end_of_ball(sum, splat(0), -margin, how);
    const words floats = (words) __builtin_convertvector(above, narrow_vec) ^
                         (words) __builtin_convertvector(below, narrow_vec);
    ivec apart = (ivec)above ^ (ivec)below;
    if (how.type == EFP_FLOAT32) apart = (ivec)load_words(&floats);
    *result = above;
    IF_CHECKING(apart |= try_round(sum, splat(0), how, result) & is_number(sum.high);)
    return apart;
}

/* Likewise. The last three arguments are constants. */
EFP_INLINE ivec round_by_rule(ball sum, const run_rule *rule, vec *result, efp_type type,
                              int length, division divides) {
    if (divides == BY_COUNT) {
        *result = round_exact_quotient(sum, rule->count, type, length);
        return (ivec){0};
    }
    if (divides == BY_RECIPROCAL) sum = product_without_bound(sum, rule->reciprocal, length);
    sum.bound = rule->bound;
    if (type == EFP_FLOAT64 || length == 1)
        return round_in_run(sum, (rounding){.type = type, .length = length}, result);
    /* Only the longest balls tell a float from a midpoint that is less than a double away. */
    return try_round(renormalize(sum), splat(0), (rounding){.type = type, .length = 3}, result) &
           is_number(sum.high);
}

/* What the blocks of a run leave to be done. */
typedef struct {
    ivec nans, unproved; /* the lanes of any sum of NaN, and of any unproved one of two doubles */
    uint32_t *next;      /* in a list of the vectors that one double does not prove */
} left_over;

/* Makes `count` vectors from output `first` on. A sum of NaN leaves some NaN. Decimal weights
 * leave so many floats unproved that a branch on that would often be mispredicted. */
EFP_INLINE void filter_block(const efp_scan_request *request, adjacent_run run, size_t first,
                             const run_rule *rule, left_over *left, int count, efp_type type,
                             int length, division divides) {
    const ptrdiff_t size = size_of(type), vector = size * WIDTH;
    const char *values = run.values + (ptrdiff_t)first * size;
    char *results = run.results + (ptrdiff_t)first * size;
    vec high[FLOATS_TOGETHER], low[FLOATS_TOGETHER];
    UNROLLED for (int i = 0; i < count; i++) {
        high[i] = length == 1 ? splat(0) : rule->anchor;
        low[i] = splat(0);
        if (count == 1 || i * vector % CACHE_LINE >= vector) continue;
        __builtin_prefetch((const void *)beyond(values + i * vector, run.values_ahead));
        __builtin_prefetch((const void *)beyond(results + i * vector, run.results_ahead), 1);
    }
    add_products(request->taps, request->window, values, request->values.step, high, low, count,
                 type == EFP_FLOAT32, length);
    UNROLLED for (int i = 0; i < count; i++) {
        const ball sum = {length == 1 ? high[i] : high[i] - rule->anchor, low[i], {0}};
        const ivec is_nan = ~is_number(sum.high);
        vec result;
        const ivec unproved = round_by_rule(sum, rule, &result, type, length, divides);
        IF_CHECKING(result = pick(is_nan, splat(NAN), result);) /* it numbers the balls */
        write_adjacent(results + i * vector, result, type);
        left->nans |= is_nan;
        if (length > 1) {
            left->unproved |= unproved;
        } else if (divides != BY_COUNT) {
            *left->next = (uint32_t)first + (uint32_t)i * WIDTH;
            left->next += any(unproved != 0);
        }
    }
}

/* Gives each NaN the usual bits. Returns false if a NaN in a window need not be its result. */
EFP_INLINE bool settle_nan(const efp_scan_request *request, adjacent_run run, efp_type type) {
    if (request->skips_nan && request->formula->min_count < (double)request->window) return false;
    for (size_t i = 0; i < run.n; i += WIDTH) {
        char *place = run.results + LEAST(i, run.n - WIDTH) * (size_t)size_of(type);
        const vec result = load_reals(place, type == EFP_FLOAT32, WIDTH);
        write_adjacent(place, pick(is_number(result), result, splat(NAN)), type);
    }
    return true;
}

/* A float that lies very near a midpoint, as decimal weights often make it, needs two doubles. */
static bool filter_floats_closely(const efp_scan_request *request, const adjacent_run *run,
                                  const run_rule *rule, const uint32_t *firsts, size_t n) {
    left_over left = {0};
    for (size_t i = 0; i < n; i++)
        filter_block(request, *run, firsts[i], rule, &left, 1, EFP_FLOAT32, 2, rule->divides);
    return !any(left.unproved != 0);
}

/* Returns whether all are proved. `rules` are for one double and for two. */
EFP_INLINE bool filter_adjacent_as(const efp_scan_request *request, adjacent_run run,
                                   const run_rule rules[2], efp_type type, division divides) {
    const int length = type == EFP_FLOAT64 ? 2 : 1, count = vectors_in_block(type);
    const size_t block = (size_t)count * WIDTH;
    const run_rule rule = rules[length - 1];
    uint32_t firsts[2 * RUN_OUTPUTS / WIDTH + FLOATS_TOGETHER];
    left_over left = {.next = firsts};
    for (size_t i = 0; i < run.n; i += block) /* the last may overlap */
        filter_block(request, run, LEAST(i, run.n - block), &rule, &left, count, type, length,
                     divides);
    if (any(left.unproved != 0)) return false;
    const size_t n = (size_t)(left.next - firsts);
    if (n > 0 && !filter_floats_closely(request, &run, &rules[1], firsts, n)) return false;
    return !any(left.nans) || settle_nan(request, run, type);
}

static bool filter_adjacent(const efp_scan_request *request, const adjacent_run *run,
                            const run_rule rules[2]) {
    PRECONDITION(run->n >= SHORTEST_FILTER_RUN && run->n <= 2 * RUN_OUTPUTS);
#define FILTER(type, divides)                                                           \
    ((divides) == AS_IT_IS   ? filter_adjacent_as(request, *run, rules, type, AS_IT_IS) \
     : (divides) == BY_COUNT ? filter_adjacent_as(request, *run, rules, type, BY_COUNT) \
                             : filter_adjacent_as(request, *run, rules, type, BY_RECIPROCAL))
    return request->values.type == EFP_FLOAT32 ? FILTER(EFP_FLOAT32, rules[0].divides)
                                               : FILTER(EFP_FLOAT64, rules[1].divides);
#undef FILTER
}

static bool choose_rules(const efp_scan_request *request, const measures *found,
                         run_rule rules[2]) {
    return (request->values.type != EFP_FLOAT32 || choose_rule(request, found, 1, &rules[0])) &&
           choose_rule(request, found, 2, &rules[1]);
}

/* The next piece of `rest`, of about `usual`, that leaves no piece too short. */
EFP_INLINE size_t next_run(size_t rest, size_t usual) {
    return rest < usual + SHORTEST_FILTER_RUN ? rest : usual;
}

static size_t filter_line(const efp_scan_request *request, run_rule rules[2]) {
    const size_t results = efp_scan_results(request);
    const ptrdiff_t size = request->values.step;
    size_t done = 0;
    while (done < results) {
        const adjacent_run run = {request->values.data + (ptrdiff_t)done * size,
                                  request->results.data + (ptrdiff_t)done * size,
                                  next_run(results - done, RUN_OUTPUTS), RUN_OUTPUTS * size,
                                  RUN_OUTPUTS / 2 * size};
        measures found = no_measures();
        measure_run(&found, &request->values, run.values, run.n + request->window - 1);
        if (!choose_rules(request, &found, rules) || !filter_adjacent(request, &run, rules)) break;
        done += run.n;
    }
    return done;
}

/* The first `results` rows of some adjacent lines. The measures are those of all rows so far. */
static size_t filter_strip(const efp_scan_request *request, size_t lane, size_t lanes,
                           size_t results, run_rule rules[2]) {
    const efp_strided *values = &request->values, *to = &request->results;
    const size_t lead = request->window - 1, together = RUN_OUTPUTS / lanes;
    const char *first = values->data + (ptrdiff_t)lane * values->lane;
    const ptrdiff_t ahead = (ptrdiff_t)together;
    measures found = no_measures();
    for (size_t row = 0, measured = 0; row < results; row++) {
        if (measured <= row + lead) {
            for (; measured < LEAST(row + together, results) + lead; measured++)
                measure_run(&found, values, first + (ptrdiff_t)measured * values->step, lanes);
            if (!choose_rules(request, &found, rules)) return row;
        }
        const adjacent_run run = {first + (ptrdiff_t)row * values->step,
                                  to->data + (ptrdiff_t)lane * to->lane + (ptrdiff_t)row * to->step,
                                  lanes, ((ptrdiff_t)lead + ahead + 1) * values->step,
                                  ahead * to->step};
        if (!filter_adjacent(request, &run, rules)) return row;
    }
    return results;
}

static size_t filter_in_place(const efp_scan_request *request) {
    const bool is_mean = request->formula->form == MEAN;
    /* An exact sum of floats is rounded soonest as a quotient by one. */
    const double count = is_mean ? request->taps->count : request->values.type == EFP_FLOAT32;
    run_rule rules[2] = {0};
    efp_count_loop(LOOP_FILTER_IN_PLACE);
    rules[0].count = rules[1].count = reciprocal_of_count(splat(count));
    if (is_mean) {
        const ball weight = weight_of_window(request);
        rules[0].reciprocal = reciprocal_of(weight, 1);
        rules[1].reciprocal = reciprocal_of(weight, 2);
    }
    if (request->lanes == 1) return filter_line(request, rules);
    const size_t block = (size_t)vectors_in_block(request->values.type) * WIDTH;
    const size_t fitting = STRIP_BYTES / request->window / (size_t)request->values.lane;
    const size_t usual =
        (GREATEST(fitting / block * block, SHORTEST_FILTER_RUN) + block - 1) / block * block;
    size_t done = efp_scan_results(request);
    for (size_t lane = 0, lanes = 0; lane < request->lanes; lane += lanes) {
        lanes = next_run(request->lanes - lane, usual);
        done = filter_strip(request, lane, lanes, done, rules);
    }
    return done;
}

#endif
