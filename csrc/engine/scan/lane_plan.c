/* Which scans go through lane buffers, how many lanes and steps a request has, and its memory. */
#include "scan.h"

enum {
    WINDOWS_IN_BUFFER = 6, /* since each lane buffer starts its windows afresh */
    MOST_RESULTS = 8191,   /* of a lane buffer, unless that is less than one window */
    /* Steps are odd numbers, so that lane buffers and segments fall on different cache sets. */
    STEPS_ALONG = 377,
    COVARIANCES_ALONG = 761, /* whose two variables outgrow the first cache anyway */
    STEPS_ACROSS = 33,
    STEPS_TOGETHER = 256,
    ALONG_TOGETHER = 1024, /* elements; the more lines share a grid, the less often it is exact */
    FIRST_CACHE = 2048,    /* elements of a request that fit it, beside their sums */
    SECOND_CACHE = 16384,
    LAST_CACHE = 6 << 20,       /* bytes of input, which up to there are not worth prefetching */
    STAGGER = 5 * LANE_PADDING, /* doubles between arrays, for the same reason */
    FEW_ACROSS = 16,            /* lanes: whole cache lines */
    MANY_ACROSS = 128,          /* and runs that memory reads at full speed */
    MOST_PRODUCTS = 1 << 20,    /* of a filter in one lane buffer, so that Ctrl-C does not wait */
    LONGEST_UNEVEN = 1 << 15,   /* window of a lone line; the digits are quicker for longer ones */
    FEW_LINES = 6,
    LINES_IN_BUFFER = 3, /* on average; more repay a lane buffer */
    BUFFER_COST = 16,    /* in steps, of starting one */
    /* A thread's arrays may have so many doubles, and so many more for each element of the input.
     * Digits take the windows that are too long for that. */
    FREE_DOUBLES = 1 << 23,
    DOUBLES_PER_ELEMENT = 4
};

static bool can_estimate(const scan_plan *plan) {
    const efp_operand *operands = plan->input->operands;
    efp_form form = plan->formula->form;
    return !operands[VALUES].is_complex && !operands[WEIGHTS].is_complex &&
           !plan->formula->is_complex &&
           (form == TOTAL || (plan->window && (form == MEAN || form == VARIANCE || form == STD ||
                                               form == COVARIANCE || form == CORRELATION)));
}

static size_t width_of(const scan_plan *plan) { return plan->team.engine->kernel->scan->width; }

/* The steps of a lane buffer before its first result. */
static size_t lead_of(const scan_plan *plan) { return plan->window ? plan->window - 1 : 0; }

/* Whether so few interleaved lines are better read an element at a time than given lanes. */
static bool wastes_lanes(const scan_plan *plan, size_t lines) {
    return lines < FEW_LINES && lines <= LINES_IN_BUFFER * pieces_of(lines, width_of(plan));
}

/* Whether so many lines are done sooner one by one than with a lane for each. */
static bool prefers_segments(const scan_plan *plan, size_t lines, size_t results) {
    size_t width = width_of(plan);
    if (plan->is_across && !(plan->window ? wastes_lanes(plan, lines) : lines <= 2)) return false;
    size_t whole = lead_of(plan) + results + BUFFER_COST;
    /* The segments of a running sum are summed twice. */
    size_t cut =
        lead_of(plan) + results * (plan->window ? 2 : 3) / 2 / width + 4 * (size_t)BUFFER_COST;
    return lines * cut <= pieces_of(lines, width) * whole;
}

static bool needs_conversion(const efp_operand *operand) {
    return operand->data && !is_float_or_double(operand->type) && !has_two_streams(operand);
}

#define BIT(name) (UINT64_C(1) << (name))
/* The arrays of a sum, and of one that never has a third part. */
#define OF_SUM(name) ((BIT(SUM_PARTS + 1) - 1) << (name))
#define OF_MOMENT(name) (OF_SUM(name) & ~BIT((name) + 2))

/* A bit for each array that a request's inputs, counts and results can touch. */
static uint64_t arrays_of_inputs(const scan_plan *plan) {
    const efp_operand *operands = plan->input->operands;
    uint64_t needed = BIT(VALUE_BUFFER) | BIT(KEPT_BUFFER) | BIT(UNPROVED) | BIT(COUNTS);
    if (has_two_streams(&operands[VALUES])) needed |= BIT(VALUE_LOW);
    if (needs_conversion(&operands[VALUES]) || needs_conversion(&operands[WEIGHTS]) ||
        needs_conversion(&operands[COVARIATE]) || plan->input->mask_count > 1)
        needed |= BIT(CONVERTED);
    if (operands[WEIGHTS].data) needed |= BIT(WEIGHT_BUFFER);
    if (has_two_streams(&operands[WEIGHTS])) needed |= BIT(WEIGHT_LOW);
    if (plan->input->steps) needed |= BIT(VALUE_LOW) | BIT(WEIGHT_LOW);
    if (!operands[COVARIATE].data) return needed;
    if (has_two_streams(&operands[COVARIATE])) needed |= BIT(COVARIATE_LOW);
    return needed | BIT(COVARIATE_BUFFER) | BIT(RESULT_BUFFER) | BIT(ANCHORS);
}

/* Likewise for its sums. */
static uint64_t arrays_of_sums(const scan_plan *plan) {
    const efp_operand *operands = plan->input->operands;
    const unsigned quantities = efp_quantities_of(plan->formula->form);
    const bool is_pair = operands[COVARIATE].data, has_squares = quantities >> SQUARES & 1;
    uint64_t needed =
        BIT(SCALES) | (is_pair || has_squares ? OF_MOMENT(VALUE_SUMS) : OF_SUM(VALUE_SUMS));
    if (has_squares) needed |= BIT(RESULT_BUFFER) | OF_MOMENT(SQUARE_SUMS);
    if (is_pair || plan->lengths) needed |= BIT(STARTS) | BIT(CUTS) | OF_SUM(SUFFIXES);
    if (is_pair || (plan->lengths && has_squares))
        needed |= BIT(ANCHORS) | OF_MOMENT(SECOND_SUFFIXES);
    if (is_pair)
        needed |= BIT(COVARIATE_SCALES) | OF_MOMENT(COVARIATE_SUMS) |
                  OF_MOMENT(COVARIATE_SQUARE_SUMS) | OF_MOMENT(PRODUCT_SUMS);
    if (plan->taps.weights)
        needed |=
            BIT(RESULT_BUFFER) | BIT(PRODUCT_BUFFER) | OF_SUM(WEIGHT_SUMS) | OF_SUM(SQUARE_SUMS);
    if (!operands[WEIGHTS].data) return needed;
    if (quantities >> WEIGHT_REAL & 1) needed |= OF_SUM(WEIGHT_SUMS);
    if (is_pair || has_squares) return needed;
    return needed | BIT(PRODUCT_BUFFER) | BIT(PRODUCT_RESIDUAL) | BIT(PRODUCT_SIZE);
}

/* Most scans have no use for the later arrays, and a small one would notice their cost. */
static int arrays_in_use(const scan_plan *plan) {
    return plan->lengths || plan->input->operands[COVARIATE].data ? SCAN_ARRAYS : COMMON_ARRAYS;
}

/* Returns whether they fit in `most` doubles. */
static bool place_arrays(scan_plan *plan, uint64_t needed, size_t most) {
    const size_t width = width_of(plan), together = plan->buffers.steps_together;
    const size_t results = plan->buffers.results + width; /* since segments overlap */
    const size_t steps = lead_of(plan) + results;
    const size_t of_all = padded(plan->buffers.lanes * steps);
    const size_t of_steps = LEAST(padded(width * GREATEST(steps, together)), of_all);
    const size_t of_results = LEAST(padded(width * GREATEST(results, together)), of_all);
    const int count = arrays_in_use(plan);
    size_t offset = 0;
#pragma GCC unroll 64
    for (int name = 0; name < SCAN_ARRAYS; name++) {
        if (name == COMMON_ARRAYS && count == COMMON_ARRAYS) break;
        const bool is_common = name < COMMON_ARRAYS;
        size_t length = name < (is_common ? PRODUCT_BUFFER : ANCHORS) ? of_all
                        : name < (is_common ? UNPROVED : STARTS)      ? of_steps
                                                                      : of_results;
        if (name == RESULT_BUFFER) length = padded(plan->buffers.lanes * results);
        plan->buffers.offsets[name] = offset;
        offset += (size_t)(needed >> name & 1) * (length + STAGGER);
    }
    plan->buffers.offsets[SCAN_ARRAYS] = offset;
    return offset <= LEAST(most, UINT32_MAX);
}

static size_t buffer_bytes(const scan_plan *plan) {
    return plan->buffers.offsets[SCAN_ARRAYS] * sizeof(double);
}

/* For tiles of up to `lines`, out of `all_lines`. */
static void plan_buffers(scan_plan *plan, size_t lines, size_t all_lines) {
    const efp_engine *engine = plan->team.engine;
    const size_t width = width_of(plan), window = plan->window;
    const size_t elements = all_lines * plan->line.elements;
    const bool is_lone = lines == 1 && window && plan->first >= lead_of(plan) &&
                         plan->end <= plan->line.elements; /* with full windows only */
    size_t usual =
        plan->formula->form == COVARIANCE && !plan->is_across ? COVARIANCES_ALONG : STEPS_ALONG;
    if (plan->is_across)
        usual = LEAST(usual, GREATEST(STEPS_ACROSS, (FIRST_CACHE / padded(lines)) | 1));
    usual =
        GREATEST(usual, GREATEST(window, LEAST((WINDOWS_IN_BUFFER * window) | 1, MOST_RESULTS)));
    if (plan->taps.weights)
        usual = LEAST(usual, MOST_PRODUCTS / GREATEST(window, 1) + LANE_PADDING);
    size_t outputs = plan->end - plan->first;
    plan->buffers.results =
        LEAST(efp_piece_size(engine, usual, 5), is_lone ? outputs / width + width : outputs);
    plan->buffers.steps_together = efp_piece_size(
        engine, plan->is_across ? STEPS_TOGETHER : LEAST(STEPS_TOGETHER, ALONG_TOGETHER / width),
        12);
    size_t size = (size_t)efp_types[plan->input->operands[VALUES].type].size;
    const ptrdiff_t *stride = plan->line.axes[0].stride.of;
    size *= 1U + (stride[WEIGHTS] != 0) + (stride[COVARIATE] != 0);
    /* Across lines, the copy's own prefetching of the next rows does better. */
    plan->buffers.prefetches =
        !plan->is_across && elements * size > efp_piece_size(engine, LAST_CACHE, 64);
    size_t steps = lead_of(plan) + plan->buffers.results;
    size_t least =
        plan->is_across ? GREATEST(LEAST(SECOND_CACHE / steps, MANY_ACROSS), FEW_ACROSS) : width;
    size_t lanes = LEAST(GREATEST(FIRST_CACHE / steps, least), RUNNING_BLOCK) & -width;
    if (plan->line.axes[0].length < plan->line.elements) lines = RUNNING_BLOCK; /* its rows */
    plan->buffers.lanes =
        LEAST(efp_piece_size(engine, lanes, 2 * width), (lines + width - 1) & -width);
    size_t most = efp_piece_size(engine, FREE_DOUBLES, 1 << 13) + DOUBLES_PER_ELEMENT * elements;
    if (lines == 1 && plan->lengths && window > LONGEST_UNEVEN) most = 0;
    plan->buffers.lacks_sums =
        !place_arrays(plan, arrays_of_inputs(plan) | arrays_of_sums(plan), most);
    if (!plan->buffers.lacks_sums) return;
    const efp_operand *operands = plan->input->operands;
    const bool has_runs = operands[COVARIATE].data && !operands[WEIGHTS].data && !plan->lengths;
    if (has_runs && place_arrays(plan, arrays_of_inputs(plan), most)) return;
    plan->buffers.lanes = plan->buffers.offsets[SCAN_ARRAYS] = 0;
}

/* Sets what all of a thread's requests share, for tiles of up to `lines`. */
static void prepare_request(scan_worker *worker, const scan_plan *plan, size_t lines,
                            double *memory) {
    efp_scan_request *request = &worker->request;
    request->kernel = plan->team.engine->kernel;
    request->formula = plan->formula;
    request->masks = worker->masks;
    request->taps = plan->taps.weights ? &plan->taps : NULL;
    request->mask_count = plan->input->mask_count;
    request->skips_nan = plan->input->skip_nan;
    request->has_steps = plan->input->steps;
    request->window = plan->window;
    request->lead = lead_of(plan);
    request->prefetches = plan->buffers.prefetches;
    request->lacks_sums = plan->buffers.lacks_sums;
    request->most_steps_together = plan->buffers.steps_together;
    request->unproved = memset(worker->unproved, 0, padded(lines) * sizeof(step_range));
    worker->has_unproved = false;
    request->summaries = worker->digits.rounder.summaries;
    for (int name = 0, count = arrays_in_use(plan); name < count; name++)
        request->arrays[name] = memory + plan->buffers.offsets[name];
}
