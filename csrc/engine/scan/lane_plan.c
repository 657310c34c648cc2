/* Which scans go through lane buffers, how many lanes and steps a request has, and its memory. */
#include "scan.h"

enum {
    WINDOWS_IN_BUFFER = 6, /* since each lane buffer starts its windows afresh */
    MOST_RESULTS = 8191,   /* of a lane buffer, unless that is less than one window */
    /* Steps are odd numbers, so that lane buffers and segments fall on different cache sets. */
    STEPS_ALONG = 377,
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
           !plan->formula->is_complex && !plan->lengths &&
           (form == TOTAL || (plan->window && (form == MEAN || form == VARIANCE || form == STD)));
}

static size_t width_of(const scan_plan *plan) { return plan->team.engine->kernel->scan->width; }

/* The steps of a lane buffer before its first result. */
static size_t lead_of(const scan_plan *plan) { return plan->window ? plan->window - 1 : 0; }

static size_t pieces_of(size_t length, size_t most) {
    return length <= most ? 1 : (length + most - 1) / most;
}

/* Whether so few interleaved lines are better read an element at a time than given lanes. */
static bool wastes_lanes(const scan_plan *plan, size_t lines) {
    return lines < FEW_LINES && lines <= LINES_IN_BUFFER * pieces_of(lines, width_of(plan));
}

/* Whether so many lines are done sooner one by one than with a lane for each. */
static bool prefers_segments(const scan_plan *plan, size_t lines) {
    size_t width = width_of(plan), results = plan->end - plan->first;
    if (plan->is_across && !(plan->window ? wastes_lanes(plan, lines) : lines <= 2)) return false;
    size_t whole = lead_of(plan) + results + BUFFER_COST;
    /* The segments of a running sum are summed twice. */
    size_t cut =
        lead_of(plan) + results * (plan->window ? 2 : 3) / 2 / width + 4 * (size_t)BUFFER_COST;
    return lines * cut < pieces_of(lines, width) * whole;
}

static bool needs_conversion(const efp_operand *operand) {
    return operand->data && !is_float_or_double(operand->type);
}

/* A bit for each array that a request can touch. */
static unsigned arrays_needed(const scan_plan *plan) {
    enum { OF_SUM = (1U << (SUM_PARTS + 1)) - 1 };
    const efp_operand *values = &plan->input->operands[VALUES];
    const efp_operand *weights = &plan->input->operands[WEIGHTS];
    const unsigned quantities = efp_quantities_of(plan->formula->form);
    unsigned needed = 1U << VALUE_BUFFER | 1U << KEPT_BUFFER | 1U << UNPROVED | 1U << COUNTS |
                      1U << SCALES | OF_SUM << VALUE_SUMS;
    if (has_two_streams(values)) needed |= 1U << VALUE_LOW;
    if (needs_conversion(values) || needs_conversion(weights) || plan->input->mask_count > 1)
        needed |= 1U << CONVERTED | 1U << CONVERTED_UPPER;
    if (quantities >> SQUARES & 1) needed |= 1U << RESULT_BUFFER | OF_SUM << SQUARE_SUMS;
    if (plan->taps.weights)
        needed |= 1U << RESULT_BUFFER | 1U << PRODUCT_BUFFER | OF_SUM << WEIGHT_SUMS |
                  OF_SUM << SQUARE_SUMS;
    if (!weights->data) return needed;
    if (has_two_streams(weights)) needed |= 1U << WEIGHT_LOW;
    if (quantities >> WEIGHT_REAL & 1) needed |= OF_SUM << WEIGHT_SUMS;
    if (!(quantities >> SQUARES & 1))
        needed |= 1U << PRODUCT_BUFFER | 1U << PRODUCT_RESIDUAL | 1U << PRODUCT_SIZE;
    return needed | 1U << WEIGHT_BUFFER;
}

static void place_arrays(scan_plan *plan) {
    const size_t width = width_of(plan), together = plan->buffers.steps_together;
    const size_t results = plan->buffers.results + width; /* since segments overlap */
    const size_t steps = lead_of(plan) + results;
    const size_t of_all = padded(plan->buffers.lanes * steps);
    const size_t of_steps = LEAST(padded(width * GREATEST(steps, together)), of_all);
    const size_t of_results = LEAST(padded(width * GREATEST(results, together)), of_all);
    const unsigned needed = arrays_needed(plan);
    size_t offset = 0;
#pragma GCC unroll 32
    for (int name = 0; name < SCAN_ARRAYS; name++) {
        size_t length = name < PRODUCT_BUFFER ? of_all : name < UNPROVED ? of_steps : of_results;
        if (name == RESULT_BUFFER) length = padded(plan->buffers.lanes * results);
        plan->buffers.offsets[name] = offset;
        offset += (needed >> name & 1) * (length + STAGGER);
    }
    plan->buffers.offsets[SCAN_ARRAYS] = offset;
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
    size_t usual = STEPS_ALONG;
    if (plan->is_across)
        usual = LEAST(usual, GREATEST(STEPS_ACROSS, (FIRST_CACHE / padded(lines)) | 1));
    usual =
        GREATEST(usual, GREATEST(window, LEAST((WINDOWS_IN_BUFFER * window) | 1, MOST_RESULTS)));
    if (plan->taps.weights) usual = LEAST(usual, (MOST_PRODUCTS / window) | LANE_PADDING);
    size_t outputs = plan->end - plan->first;
    plan->buffers.results =
        LEAST(efp_piece_size(engine, usual, 5), is_lone ? outputs / width + width : outputs);
    plan->buffers.steps_together = efp_piece_size(
        engine, plan->is_across ? STEPS_TOGETHER : LEAST(STEPS_TOGETHER, ALONG_TOGETHER / width),
        12);
    size_t size = (size_t)efp_types[plan->input->operands[VALUES].type].size;
    if (plan->line.axes[0].stride.of[WEIGHTS]) size *= 2;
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
    place_arrays(plan);
    size_t doubles = plan->buffers.offsets[SCAN_ARRAYS];
    size_t most = efp_piece_size(engine, FREE_DOUBLES, 1 << 13) + DOUBLES_PER_ELEMENT * elements;
    if (doubles <= LEAST(most, UINT32_MAX)) return;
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
    request->window = plan->window;
    request->prefetches = plan->buffers.prefetches;
    request->most_steps_together = plan->buffers.steps_together;
    request->unproved = memset(worker->unproved, 0, padded(lines) * sizeof(step_range));
    worker->has_unproved = false;
    request->summaries = worker->digits.rounder.summaries;
    for (int name = 0; name < SCAN_ARRAYS; name++)
        request->arrays[name] = memory + plan->buffers.offsets[name];
}
