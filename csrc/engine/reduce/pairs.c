#include "pairs.h"

#include <math.h>
#include <stdlib.h>

#include "../../kernels/pairs/interface.h"

enum { MANY_ROWS = 32, LANES_AHEAD = 48 };

/* The sums of one view. Those of one output are spread over a few lanes. */
enum { VIEW_LANES = MAX_LANES + LANE_PADDING };
typedef struct {
    _Alignas(CACHE_LINE) size_t bytes; /* that are in use in each array */
    _Alignas(CACHE_LINE) double slots[QUANTITIES][SLOTS][3][VIEW_LANES];
    double nans[VIEW_LANES];
} folded_sums;

size_t efp_pairs_bytes(const efp_input *input, size_t capacity) {
    if (!efp_sweeps_pairs(input)) return 0;
    return sizeof(folded_sums) + efp_pair_scratch_bytes(LEAST(capacity, PAIR_STEPS));
}

static efp_balls folded_slot(void *context, efp_quantity quantity, int slot) {
    folded_sums *sums = context;
    double (*arrays)[VIEW_LANES] = sums->slots[quantity][slot];
    return (efp_balls){memset(arrays[0], 0, sums->bytes), memset(arrays[1], 0, sums->bytes),
                       memset(arrays[2], 0, sums->bytes)};
}

static double *folded_nans(void *context) {
    folded_sums *sums = context;
    return memset(sums->nans, 0, sums->bytes);
}

static bool is_native(const efp_operand *operand) {
    return is_float_or_double(operand->type) && !operand->swapped;
}

/* Makes one stream of a 64-bit integer's halves, if doubles hold it. The upper is the larger. */
static bool join_halves(efp_loaded_block *loaded, int operand, size_t spacing) {
    if (!loaded->streams[second_stream(operand)].data) return true;
    const double *upper = efp_loaded_doubles(loaded, second_stream(operand));
    double *lower = efp_loaded_output(loaded, first_stream(operand)); /* where it was loaded */
    bool is_exact = true;
    for (size_t i = 0; i < loaded->size; i += spacing) {
        double whole = upper[i] + lower[i];
        is_exact &= whole - upper[i] == lower[i];
        lower[i] = whole;
    }
    return is_exact;
}

/* The operands come first, in this order, and the mask last. */
enum { SOURCES = 4 };
static const int operands[SOURCES - 1] = {COVARIATE, VALUES, WEIGHTS};

static efp_pair_source *source_of(efp_pair_sweep *request, int number) {
    if (number < 2) return &request->of[number].source;
    return number == 2 ? &request->weights : &request->mask;
}

/* The kernel reads floats and doubles at any stride, so the block is told that they are adjacent,
 * and leaves them where they are. */
static bool fetch_in_place(efp_loaded_block *loaded, const efp_block_view *view,
                           const efp_offsets *ahead) {
    efp_offsets stride = *view->stride;
    for (int i = 0; i < SOURCES - 1; i++) {
        const efp_operand *operand = &loaded->input->operands[operands[i]];
        if (is_native(operand)) stride.of[operands[i]] = efp_types[operand->type].size;
    }
    return efp_loaded_fetch(loaded, &(efp_block_view){view->at, view->extent, view->pitch, &stride},
                            ahead);
}

/* Steps run down the rows of the view, and lanes along them. */
static bool find_sources(efp_loaded_block *loaded, const efp_block_view *view,
                         efp_pair_sweep *request) {
    if (loaded->filter == SWAP_BYTES) efp_loaded_select(loaded);
    for (int i = 0; i < SOURCES - 1; i++) {
        const efp_operand *operand = &loaded->input->operands[operands[i]];
        if (!operand->data) continue;
        ptrdiff_t lane = view->stride->of[operands[i]];
        if (lane != 0 && !is_native(operand)) lane = sizeof(double);
        if (!join_halves(loaded, operands[i], lane ? 1 : view->extent.columns)) return false;
        efp_stream stream = loaded->streams[first_stream(operands[i])];
        ptrdiff_t step = view->pitch->of[operands[i]] ? stream.pitch : 0;
        *source_of(request, i) =
            (efp_pair_source){stream.data, step, lane, stream.ahead, step, stream.single};
    }
    efp_stream mask = {(const char *)loaded->keep, (ptrdiff_t)view->extent.columns, 0, false,
                       false};
    if (loaded->filter == BY_MASK) mask = loaded->mask;
    request->mask = (efp_pair_source){.data = mask.data, .step = mask.pitch, .lane = 1};
    request->mask_drops = loaded->mask_drops;
    request->skips_nan = loaded->input->skip_nan;
    return true;
}

static void move_on(efp_pair_sweep *request, ptrdiff_t steps) {
    for (int i = 0; i < SOURCES; i++) {
        efp_pair_source *source = source_of(request, i);
        if (source->data) source->data += steps * source->step;
    }
}

static void sweep_steps(const efp_kernel *kernel, efp_pair_sweep *request, size_t steps,
                        size_t lanes) {
    request->lanes = lanes;
    for (; steps > 0 && lanes > 0; steps -= request->steps) {
        request->steps = LEAST(steps, PAIR_STEPS);
        kernel->pairs->sweep_pairs(request);
        move_on(request, (ptrdiff_t)request->steps);
    }
}

/* A long row is laid out as short ones, whose lanes are then folded. */
static void sweep_rows(const efp_kernel *kernel, efp_pair_sweep *request, efp_extent extent) {
    efp_pair_source rows[SOURCES];
    for (int i = 0; i < SOURCES; i++) rows[i] = *source_of(request, i);
    for (size_t row = 0; row < extent.rows; row++) {
        for (int i = 0; i < SOURCES; i++) {
            efp_pair_source *source = source_of(request, i);
            if (source->data) source->data = rows[i].data + (ptrdiff_t)row * rows[i].step;
            source->step_ahead = source->step = LANE_PADDING * source->lane;
            source->ahead = PAIR_STEPS * source->step;
        }
        sweep_steps(kernel, request, extent.columns / LANE_PADDING, LANE_PADDING);
        sweep_steps(kernel, request, 1, extent.columns % LANE_PADDING);
    }
}

/* One output takes each of its lanes in turn. */
static void add_balls(efp_thread_sums *sums, int quantity, efp_sums balls, bool has_poison) {
    for (size_t lane = 0; lane < (sums->loop == ALONG ? LANE_PADDING : 1); lane++) {
        efp_sums from = {{balls.parts[0] + lane, balls.parts[1] ? balls.parts[1] + lane : NULL},
                         balls.bound ? balls.bound + lane : NULL};
        add_to_lane_sums(&sums->lane_sums, quantity, from, 1, has_poison);
    }
}

static void add_view_sums(efp_thread_sums *sums, const efp_pair_sweep *request) {
    size_t lanes = sums->loop == ALONG ? LANE_PADDING : sums->lane_sums.lanes;
    for (int ball = 0; ball < QUANTITIES * SLOTS; ball++) {
        efp_balls own = request->slots[ball / SLOTS][ball % SLOTS];
        if (!own.high) continue;
        sums->lane_sums.is_spoiled |= efp_any_exceeds(own.high, lanes, DBL_MAX);
        add_balls(sums, ball / SLOTS, (efp_sums){{own.high, own.low}, own.bound}, false);
    }
    if (!request->nans) return;
    for (size_t lane = 0; lane < lanes; lane++) request->nans[lane] = request->nans[lane] ? NAN : 0;
    add_balls(sums, PRODUCTS, (efp_sums){.parts = {request->nans}}, true);
}

static bool sums_quantity(const efp_terms *terms, efp_quantity quantity) {
    for (int i = 0; i < terms->count; i++) {
        if (terms->list[i].quantity == quantity) return true;
    }
    return false;
}

/* Makes the rows of a view the lanes. */
static void turn_sources(efp_pair_sweep *request) {
    for (int i = 0; i < SOURCES; i++) {
        efp_pair_source *source = source_of(request, i);
        *source = (efp_pair_source){source->data, source->lane,  source->step, 0,
                                    source->lane, source->single};
    }
}

bool efp_add_pairs(efp_thread_sums *sums, const efp_terms *terms, const efp_block_view *view,
                   const efp_offsets *ahead, void *room) {
    efp_loaded_block *loaded = &sums->loaded;
    bool folds = sums->loop == ALONG;
    efp_pair_sweep request = {
        .of = {{.sum = COVARIATE_SUM, COVARIATE_SQUARES, sums_quantity(terms, COVARIATE_SQUARES)},
               {.sum = SUM_REAL, SQUARES, sums_quantity(terms, SQUARES)}},
        .needs_count = sums_quantity(terms, COUNT),
        .estimates = sums->accuracy == ESTIMATE,
        .folds = folds,
        .scratch = (folded_sums *)room + 1,
        .find_slot = folded_slot,
        .find_nans = folded_nans,
        .context = room};
    ((folded_sums *)room)->bytes = array_length(sums->lane_sums.lanes) * sizeof(double);
    if (!fetch_in_place(loaded, view, ahead)) return true;
    if (!find_sources(loaded, view, &request)) return false;
    efp_extent extent = view->extent;
    if (sums->loop == BY_ROW) {
        extent = (efp_extent){extent.columns, extent.rows};
        turn_sources(&request);
    }
    if (!folds && request.of[1].source.lane == 0) {
        efp_pair_variable series = request.of[1];
        request.of[1] = request.of[0];
        request.of[0] = series;
    }
    if (folds && extent.rows < MANY_ROWS) {
        sweep_rows(loaded->kernel, &request, extent);
    } else {
        sweep_steps(loaded->kernel, &request, extent.rows, extent.columns);
    }
    add_view_sums(sums, &request);
    return true;
}

bool efp_can_round_pairs(const efp_kernel *kernel, const efp_input *input,
                         const efp_formula *formula, size_t steps) {
    const efp_operand *operands = input->operands;
    double unit = fabs(formula->slope_unit);
    return kernel->pairs->round_pairs && efp_sweeps_pairs(input) && !operands[WEIGHTS].data &&
           steps > 0 && steps <= PAIR_STEPS && is_float_or_double(formula->type) &&
           fabs(formula->ddof) <= PAIR_STEPS && formula->ddof == (int)formula->ddof &&
           unit > 0x1p-100 && unit < 0x1p100;
}

size_t efp_round_pairs(efp_loaded_block *loaded, const efp_block_view *output_block,
                       const efp_axis *step, const efp_formula *formula, efp_target target,
                       void *room, uint32_t *unproved) {
    efp_lanes lanes = {(size_t)output_block->at.of[OUTPUT], output_block->extent.columns,
                       output_block->stride->of[OUTPUT], NULL};
    bool by_row = lanes.n == 1 ||
                  efp_axis_spacing(step) < (size_t)labs(efp_leading_stride(output_block->stride));
    efp_block_view view = {
        output_block->at, {step->length, lanes.n}, &step->stride, output_block->stride};
    if (by_row) view = (efp_block_view){view.at, {lanes.n, step->length}, view.stride, view.pitch};
    efp_pair_sweep request = {.of = {{.needs_squares = formula->form != COVARIANCE},
                                     {.needs_squares = formula->form == CORRELATION}},
                              .y_has_floats = loaded->input->operands[VALUES].type == EFP_FLOAT32,
                              .steps = step->length,
                              .lanes = lanes.n,
                              .scratch = room};
    if (!fetch_in_place(loaded, &view, &(efp_offsets){0}) ||
        !find_sources(loaded, &view, &request)) {
        for (size_t i = 0; i < lanes.n; i++) unproved[i] = (uint32_t)i;
        return lanes.n;
    }
    if (by_row) turn_sources(&request);
    for (int i = 0; i < 2; i++) {
        efp_pair_source *source = &request.of[i].source;
        source->ahead = source->lane * (by_row ? 2 * LANE_PADDING : LANES_AHEAD);
    }
    return loaded->kernel->pairs->round_pairs(&request, formula, lanes, target, unproved);
}
