/* Adding a block view to the sums of one thread with the loops of two variables. They keep their
 * estimates in the arrays of the lane sums, and their exact sums in the same digits. */
#include <stdlib.h>

#include "reduction.h"

_Static_assert(PAIR_MASKS - MAX_MASKS == 0, "a request has room for every mask");

static const int pair_operands[PAIR_VARIABLES] = {VALUES, COVARIATE, WEIGHTS};

enum {
    LANES_AHEAD = 48,
    PAIR_BUFFER_DOUBLES = PAIR_BUFFERS * PAIR_STEPS * LANE_PADDING,
    PAIR_BYTES = (PAIR_BUFFER_DOUBLES + PAIR_ARRAYS * PAIR_LANES) * sizeof(double)
};

static efp_counted_loop loop_of_pairs(const job *work, efp_accuracy accuracy) {
    if (accuracy == EXACT_PAIRS) return work->sums_powers ? LOOP_EXACT_POWERS : LOOP_EXACT_PAIRS;
    if (accuracy == PLAIN_PAIRS) return work->sums_powers ? LOOP_PLAIN_POWERS : LOOP_PLAIN_PAIRS;
    return work->sums_powers ? LOOP_POWERS_IN_ONE_PASS : LOOP_PAIRS_IN_ONE_PASS;
}

static void start_pair_request(efp_pair_steps *request, const job *work, char *memory) {
    const efp_input *input = work->input;
    request->of[PAIR_WEIGHTS].data = NULL;
    request->masks[0] = (efp_source){0};
    request->mask_drops[0] = false;
    request->mask_count = input->mask_count;
    request->skips_nan = input->skip_nan;
    request->quantities = work->quantities;
    request->power = work->sums_powers ? efp_highest_power(input->form) : 0;
    request->buffers = (double *)memory;
    for (int m = 0; m < input->mask_count; m++) request->mask_drops[m] = input->masks[m].drops;
}

/* Large integers lose the upper half of the input's first, which changes only an intercept. */
static double shift_of(const job *work, int operand) {
    const efp_operand *own = &work->input->operands[operand];
    if (operand == WEIGHTS || !is_integer(own->type)) return 0;
    _Alignas(CACHE_LINE) double halves[2][LANE_PADDING];
    efp_source first = {own->data + work->origin.of[operand], .type = own->type,
                        .swapped = own->swapped};
    return work->engine->kernel->load->load(first, (efp_extent){1, 1}, halves[0], halves[1])
               ? halves[1][0]
               : 0;
}

/* Pivots that have been lost stay so. */
static void reset_pair_sums(worker *self) {
    const efp_lane_sums *arrays = &self->sums.lane_sums;
    efp_pair_estimates *pairs = &self->pairs;
    for (int q = 0; q < QUANTITIES; q++) {
        efp_sums own = arrays_of(arrays, q);
        pairs->of[q] = (efp_balls){own.parts[0], own.parts[1], own.bound};
    }
    for (int i = 0; i < PAIR_VARIABLES; i++) {
        pairs->pivots[i] = array_of(arrays, SPARE, i);
        pairs->units[i] = array_of(arrays, RANGE_PLACE, i);
        pairs->shifts[i] = 0;
    }
    pairs->lanes = arrays->lanes;
    pairs->steps = pairs->requests = 0;
    pairs->folds = self->sums.loop == ALONG;
    pairs->is_plain = self->sums.accuracy == PLAIN_PAIRS;
    pairs->is_started = pairs->has_gaps = false;
}

static efp_source transposed(efp_source source) {
    ptrdiff_t pitch = source.pitch;
    source.pitch = source.stride;
    source.stride = pitch;
    return source;
}

/* Copies a source in the order of memory, less `shift`, and that copy becomes the source. Returns
 * false if doubles do not hold its integers. */
static bool convert_source(efp_loaded_block *loaded, int operand, efp_extent extent, double shift,
                           efp_source *source) {
    double *values = efp_loaded_output(loaded, first_stream(operand));
    double *uppers = efp_loaded_output(loaded, VALUE_SECOND);
    if (source->stride == 0) extent.columns = 1;
    const bool by_row = extent.columns == 1 || labs(source->pitch) < labs(source->stride);
    if (by_row) extent = (efp_extent){extent.columns, extent.rows};
    efp_source from = by_row ? transposed(*source) : *source;
    efp_source copy = {(const char *)values, (ptrdiff_t)(extent.columns * sizeof(double)),
                       sizeof(double), .type = EFP_FLOAT64};
    if (source->stride == 0) copy.pitch = 0;
    *source = by_row ? transposed(copy) : copy;
    from.ahead = LOOK_AHEAD / 8;
    size_t n = extent.rows * extent.columns;
    PRECONDITION(n <= loaded->capacity);
    if (!loaded->kernel->load->load(from, extent, values, uppers)) {
        if (shift == 0) return true;
        memset(uppers, 0, n * sizeof(double));
    }
    uint64_t differences = 0;
    for (size_t i = 0; i < n; i++) { /* the upper half is zero, or the larger */
        double upper = uppers[i] - shift, whole = upper + values[i];
        differences |= bits_of((whole - upper) - values[i]);
        values[i] = whole;
    }
    return differences << 1 == 0;
}

/* The view has a row for each step. Returns false if an operand cannot be converted. */
static bool find_sources(const job *work, worker *self, const efp_block_view *view) {
    const efp_input *input = work->input;
    efp_pair_steps *request = &self->request;
    const bool folds = self->sums.loop == ALONG, is_exact = self->sums.accuracy == EXACT_PAIRS;
    const bool by_row =
        labs(efp_leading_stride(view->pitch)) < labs(efp_leading_stride(view->stride));
    request->steps = view->extent.rows;
    request->lanes = view->extent.columns;
    request->has_series = request->power || (!folds && view->stride->of[COVARIATE] == 0);
    for (int m = 0; m < input->mask_count; m++)
        request->masks[m] = efp_source_in(view, input, FIRST_MASK + m, 0);
    for (int i = 0; i < PAIR_VARIABLES; i++) {
        const int operand = pair_operands[i];
        if (!input->operands[operand].data) continue;
        ptrdiff_t ahead =
            folds ? view->pitch->of[operand] * PAIR_STEPS
                  : view->stride->of[operand] * (by_row ? 2 * LANE_PADDING : LANES_AHEAD);
        request->of[i] = efp_source_in(view, input, operand, ahead);
        if (is_native(&input->operands[operand])) continue;
        const double shift = is_exact ? 0 : shift_of(work, operand);
        if (shift != 0 && work->formula.form == REGRESSION) self->pairs.shifts[i] = shift;
        if (!convert_source(&self->sums.loaded, operand, view->extent, shift, &request->of[i]))
            return false;
    }
    return true;
}

static bool add_exact_pairs(efp_thread_sums *sums, const efp_pair_steps *request) {
    efp_pair_parts parts; /* the loop clears what it needs to */
    parts.memory = request->buffers + PAIR_BUFFER_DOUBLES;
    PRECONDITION(request->lanes <= PAIR_LANES);
    const efp_pair_loops *loops = sums->loaded.kernel->pairs;
    if (!(request->power ? loops->add_powers_exactly : loops->add_exactly)(request, &parts))
        return false;
    EACH_BIT(q, request->quantities) {
        const int plane = plane_of(q, FINITE);
        EACH_BIT(part, parts.in_use[plane])
            add_doubles_exactly(sums, q, parts.arrays[plane][part], request->lanes, 1);
    }
    const int poison = plane_of(efp_poisoned_pairs(request), NANS);
    if (!parts.in_use[poison]) return true;
    double *counts = poison_counts(sums, efp_poisoned_pairs(request), NANS);
    for (size_t lane = 0; lane < request->lanes; lane++)
        counts[sums->loop == ALONG ? 0 : lane] += parts.arrays[poison][0][lane];
    return true;
}

/* Adds a view that has a row for each step, and leaves it at the steps that follow. Values that do
 * not suit the loop spoil the sums. */
static void add_steps(const job *work, worker *self, efp_block_view *view, size_t steps) {
    const efp_pair_loops *loops = work->engine->kernel->pairs;
    const efp_accuracy accuracy = self->sums.accuracy;
    bool *is_spoiled = &self->sums.lane_sums.is_spoiled;
    for (; steps > 0 && view->extent.columns > 0 && !*is_spoiled; steps -= view->extent.rows) {
        view->extent.rows = LEAST(steps, PAIR_STEPS);
        *is_spoiled =
            !find_sources(work, self, view) ||
            !(accuracy == EXACT_PAIRS   ? add_exact_pairs(&self->sums, &self->request)
              : work->sums_powers       ? loops->add_powers(&self->request, &self->pairs)
              : accuracy == PLAIN_PAIRS ? loops->add_plainly(&self->request, &self->pairs)
                                        : loops->add_compensated(&self->request, &self->pairs));
        self->pairs.is_started = true;
        self->pairs.steps += view->extent.rows;
        self->pairs.requests++;
        efp_advance(&view->at, view->pitch, (ptrdiff_t)view->extent.rows);
    }
}

/* A single output takes each short row as a step, and deals a long one out to the lanes. Exact sums
 * deal it to as many as make it one request, since each ends with a visit to the digits. */
static void add_pairs(const job *work, worker *self, efp_block_view view) {
    const size_t length = view.extent.columns;
    if (self->sums.loop != ALONG || length < view.extent.rows * LANE_PADDING) {
        add_steps(work, self, &view, view.extent.rows);
        return;
    }
    const size_t lanes = length < FOLDED_STEPS ? 1
                         : self->sums.accuracy == EXACT_PAIRS
                             ? padded((length - 1) / PAIR_STEPS + 1)
                             : LANE_PADDING;
    efp_offsets pitch = {0};
    efp_advance(&pitch, view.stride, (ptrdiff_t)lanes);
    for (size_t row = 0; row < view.extent.rows; row++, efp_advance(&view.at, view.pitch, 1)) {
        efp_block_view dealt = {view.at, {0, lanes}, &pitch, view.stride};
        add_steps(work, self, &dealt, length / lanes);
        dealt.extent.columns = length % lanes;
        add_steps(work, self, &dealt, 1);
    }
}
