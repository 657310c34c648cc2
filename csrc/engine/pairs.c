#include "pairs.h"

#include "../kernels/pair_sweep.h"

enum { MANY_ROWS = 32 };

/* The sums of one output, spread over a few lanes. Kernels may read a vector from any of them. */
typedef struct {
    struct {
        double high[LANE_PADDING], low[LANE_PADDING], bound[LANE_PADDING];
    } slots[QUANTITIES][SLOTS];
    double nans[LANE_PADDING];
} folded_sums;

size_t efp_pairs_bytes(const efp_input *input, size_t capacity) {
    if (!efp_sweeps_pairs(input)) return 0;
    return sizeof(folded_sums) + efp_pair_scratch_bytes(LEAST(capacity, PAIR_STEPS));
}

static efp_balls lane_slot(void *sums, efp_quantity quantity, int slot) {
    return efp_lane_sums_slot(sums, quantity, slot);
}

static double *lane_nans(void *sums) { return efp_lane_sums_counts(sums, PRODUCTS, NANS); }

static efp_balls folded_slot(void *context, efp_quantity quantity, int slot) {
    folded_sums *sums = context;
    double *high = memset(&sums->slots[quantity][slot], 0, sizeof sums->slots[quantity][slot]);
    return (efp_balls){high, sums->slots[quantity][slot].low, sums->slots[quantity][slot].bound};
}

static double *folded_nans(void *context) {
    folded_sums *sums = context;
    return memset(sums->nans, 0, sizeof sums->nans);
}

static bool is_native(const efp_operand *operand) {
    return is_float_or_double(operand->type) && !operand->swapped;
}

/* Steps run down the rows of the cell, and lanes along them. The kernel reads floats and doubles at
 * any stride, so the panel is told that they are adjacent, and leaves them where they are. */
static bool fetch_sources(efp_panel *panel, const efp_cell *cell, const efp_offsets *ahead,
                          efp_pair_sweep *request) {
    static const int operands[] = {COVARIATE, VALUES};
    const efp_input *input = panel->input;
    efp_offsets stride = *cell->stride;
    for (int i = 0; i < 2; i++) {
        const efp_operand *operand = &input->operands[operands[i]];
        if (is_native(operand)) stride.of[operands[i]] = efp_types[operand->type].size;
    }
    if (!efp_panel_fetch(panel, &(efp_cell){cell->at, cell->extent, cell->pitch, &stride}, ahead))
        return false;
    if (panel->filter == SWAP_BYTES) efp_panel_select(panel);
    for (int i = 0; i < 2; i++) {
        efp_stream stream = panel->streams[first_stream(operands[i])];
        ptrdiff_t lane = cell->stride->of[operands[i]];
        if (lane != 0 && !is_native(&input->operands[operands[i]])) lane = sizeof(double);
        ptrdiff_t step = cell->pitch->of[operands[i]] ? stream.pitch : 0;
        request->of[i].source =
            (efp_pair_source){stream.data, step, lane, stream.ahead, step, stream.single};
    }
    efp_stream mask = {(const char *)panel->keep, (ptrdiff_t)cell->extent.columns, 0, false, false};
    if (panel->filter == BY_MASK) mask = panel->mask;
    request->mask = (efp_pair_source){.data = mask.data, .step = mask.pitch, .lane = 1};
    request->mask_drops = panel->mask_drops;
    request->skips_nan = input->skip_nan;
    return true;
}

static efp_pair_source *source_of(efp_pair_sweep *request, int number) {
    return number < 2 ? &request->of[number].source : &request->mask;
}

static void move_on(efp_pair_sweep *request, ptrdiff_t steps) {
    for (int i = 0; i < 3; i++) {
        efp_pair_source *source = source_of(request, i);
        if (source->data) source->data += steps * source->step;
    }
}

static void sweep_steps(const efp_kernel *kernel, efp_pair_sweep *request, size_t steps,
                        size_t lanes) {
    request->lanes = lanes;
    for (; steps > 0 && lanes > 0; steps -= request->steps) {
        request->steps = LEAST(steps, PAIR_STEPS);
        kernel->sweep_pairs(request);
        move_on(request, (ptrdiff_t)request->steps);
    }
}

/* A long row is laid out as short ones, whose lanes are then folded. */
static void sweep_rows(const efp_kernel *kernel, efp_pair_sweep *request, efp_extent extent) {
    efp_pair_source rows[3] = {request->of[0].source, request->of[1].source, request->mask};
    for (size_t row = 0; row < extent.rows; row++) {
        for (int i = 0; i < 3; i++) {
            efp_pair_source *source = source_of(request, i);
            if (source->data) source->data = rows[i].data + (ptrdiff_t)row * rows[i].step;
            source->step_ahead = source->step = LANE_PADDING * source->lane;
            source->ahead = PAIR_STEPS * source->step;
        }
        sweep_steps(kernel, request, extent.columns / LANE_PADDING, LANE_PADDING);
        sweep_steps(kernel, request, 1, extent.columns % LANE_PADDING);
    }
}

static bool are_exact(const efp_pair_sweep *request) {
    for (int ball = 0; ball < QUANTITIES * SLOTS; ball++) {
        const double *bound = request->slots[ball / SLOTS][ball % SLOTS].bound;
        for (int lane = 0; bound && lane < LANE_PADDING; lane++) {
            if (bound[lane] != 0) return false;
        }
    }
    return true;
}

static void add_folded(efp_thread_sums *sums, efp_quantity quantity, int slot, efp_balls lanes) {
    if (sums->accuracy == DEEP) {
        for (int lane = 0; lane < LANE_PADDING; lane++) {
            efp_number_add_double(&sums->exact.finite[quantity], lanes.high[lane]);
            efp_number_add_double(&sums->exact.finite[quantity], lanes.low[lane]);
        }
        return;
    }
    const efp_kernel *kernel = sums->panel.kernel;
    for (int half = LANE_PADDING / 2; half > 0; half /= 2) {
        _Alignas(CACHE_LINE) double upper[3][LANE_PADDING] = {{0}};
        memcpy(upper[0], lanes.high + half, (size_t)half * sizeof(double));
        memcpy(upper[1], lanes.low + half, (size_t)half * sizeof(double));
        memcpy(upper[2], lanes.bound + half, (size_t)half * sizeof(double));
        kernel->absorb(lanes, (efp_balls){upper[0], upper[1], upper[2]}, (size_t)half, 1);
    }
    kernel->absorb(efp_lane_sums_slot(&sums->lane_sums, quantity, slot), lanes, 1, 1);
}

static bool add_along(efp_thread_sums *sums, efp_pair_sweep *request, efp_extent extent) {
    if (extent.rows >= MANY_ROWS) {
        sweep_steps(sums->panel.kernel, request, extent.rows, extent.columns);
    } else {
        sweep_rows(sums->panel.kernel, request, extent);
    }
    bool is_deep = sums->accuracy == DEEP;
    if (is_deep && !are_exact(request)) return false;
    if (request->nans)
        ++*(is_deep ? &sums->exact.poison[PRODUCTS][NANS] : lane_nans(&sums->lane_sums));
    for (int ball = 0; ball < QUANTITIES * SLOTS; ball++) {
        efp_balls lanes = request->slots[ball / SLOTS][ball % SLOTS];
        if (lanes.high) add_folded(sums, ball / SLOTS, ball % SLOTS, lanes);
    }
    return true;
}

static bool sums_quantity(const efp_terms *terms, efp_quantity quantity) {
    for (int i = 0; i < terms->count; i++) {
        if (terms->list[i].quantity == quantity) return true;
    }
    return false;
}

bool efp_add_pairs(efp_thread_sums *sums, const efp_terms *terms, const efp_cell *cell,
                   const efp_offsets *ahead, void *room) {
    efp_panel *panel = &sums->panel;
    bool folds = sums->loop == ALONG;
    efp_pair_sweep request = {
        .of = {{.sum = COVARIATE_SUM, COVARIATE_SQUARES, sums_quantity(terms, COVARIATE_SQUARES)},
               {.sum = SUM_REAL, SQUARES, sums_quantity(terms, SQUARES)}},
        .estimates = allows_estimates(sums->accuracy),
        .folds = folds,
        .scratch = (folded_sums *)room + 1,
        .find_slot = folds ? folded_slot : lane_slot,
        .find_nans = folds ? folded_nans : lane_nans,
        .context = folds ? room : &sums->lane_sums};
    if (!fetch_sources(panel, cell, ahead, &request)) return true;
    if (panel->streams[VALUE_SECOND].data || panel->streams[COVARIATE_SECOND].data) return false;
    efp_extent extent = cell->extent;
    if (folds) return add_along(sums, &request, extent);
    if (sums->loop == BY_ROW) {
        extent = (efp_extent){extent.columns, extent.rows};
        for (int i = 0; i < 3; i++) {
            efp_pair_source *source = source_of(&request, i);
            *source = (efp_pair_source){source->data, source->lane,  source->step, 0,
                                        source->lane, source->single};
        }
    }
    if (request.of[1].source.lane == 0) {
        efp_pair_variable series = request.of[1];
        request.of[1] = request.of[0];
        request.of[0] = series;
    }
    sweep_steps(panel->kernel, &request, extent.rows, extent.columns);
    return true;
}
