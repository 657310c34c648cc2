/* Reductions: outputs are taken an output block at a time, by the least accuracy that proves them.
 */
#include <math.h>
#include <stdlib.h>

#include "pairs.h"
#include "team.h"

enum {
    BUFFERED_PANEL = 2048, /* elements; its streams stay in the first-level cache */
    DIRECT_PANEL = 16384,  /* can be read again from the second-level cache */
    PLAIN_PANEL = 32640,   /* of one plain sum, whose chains then stay just below a power of two */
    LONG_ROW = 2048,       /* from here on, a row is summed on its own */
    FEW_STEPS = 16,
    MOST_STEPS = 512, /* more would use up the bits that a split has to spare */
    FEW_LANES = 32,
    SHORT_SUM = 128,
    SMALL_OUTPUT_BLOCK = 512,      /* elements that barely repay setting an output block up */
    SHARED_OUTPUT_BLOCK = 1 << 22, /* elements from which the threads share each output block */
    BEYOND_CACHE = 1 << 24,        /* bytes from which an input is taken to come from memory */
    STREAM_AHEAD = 1536,           /* bytes in each stream: less starves Zen 5, 2 KiB slows Zen 2 */
    LOADING_COST = 3,              /* of an element that is not read in place, beside one that is */
    ROUNDING_COST = 8,             /* and of an output */
    STORING_COST = 32,             /* of a total out of order, beside reading a value so */
    DEEP_COST = 32,    /* of an element of one lane in digits, beside one of an output block */
    DEEP_START = 2048, /* and of starting on that lane */
    PATIENCE = 16      /* output blocks that go straight to the accuracy that the last one needed */
};

/* The scale brings the square of any double whose own is tiny between 2**-448 and 2**800. */
#define TINY_SQUARES 0x1p-900
#define SCALE 0x1p850

typedef struct {
    efp_accuracy accuracy;
    int patience;
    efp_cell next_block; /* to prefetch, down columns */
    efp_rows rows;
    efp_rounder rounder;
    double results[MAX_LANES], pivots[MAX_LANES], scales[MAX_LANES];
    efp_thread_sums sums;
    void *pair_room;
    bool knows_weight; /* the total that every output has, as two doubles */
    double weight[2];
} worker;

typedef struct efp_reduction {
    const efp_engine *engine;
    const efp_input *input;
    efp_totals *totals;
    efp_formula formula; /* unless there are totals */
    efp_target target;
    efp_terms terms, terms_but_weight;
    efp_loop loop;
    efp_accuracy first_accuracy;
    efp_offsets origin;
    size_t capacity;
    double output_cost; /* in elements of a plain sum */
    bool shares_output_blocks, folds_rows, shares_weight;
    efp_team team;
    efp_walk output_blocks; /* the kept axes */
    efp_walk whole;         /* the reduced axes, for one output */
    efp_walk steps;         /* the reduced axes, for an output block */
} job;

/* One visit to every element of an output block. */
typedef struct {
    job *work;
    const efp_cell *output_block;
    efp_loop loop;
    const efp_terms *terms;
    const efp_offsets *next; /* the start of the next output block */
} pass;

static efp_thread_sums *sums_of(void *self) { return &((worker *)self)->sums; }

static efp_status add_cell(void *context, void *self, size_t number) {
    const pass *visit = context;
    job *work = visit->work;
    const efp_cell *output_block = visit->output_block;
    efp_cell cell;
    efp_offsets ahead = {0};
    efp_offsets pitch;
    efp_walk_locate(visit->loop == ALONG ? &work->whole : &work->steps, number, &output_block->at,
                    &cell);
    if (visit->loop == BY_COLUMN) {
        cell = (efp_cell){cell.at,
                          {cell.extent.columns, output_block->extent.columns},
                          cell.stride,
                          output_block->stride};
        if (number + 1 < work->steps.cells) {
            efp_advance(&ahead, cell.pitch, (ptrdiff_t)cell.extent.rows);
        } else {
            ahead = *visit->next;
            efp_advance(&ahead, &cell.at, -1);
        }
    } else if (visit->loop == BY_ROW) {
        cell.extent.rows = output_block->extent.columns;
        cell.pitch = output_block->stride;
        ahead = efp_cell_ahead(&cell);
    } else if (work->folds_rows && efp_walk_fold(&work->whole, number, &cell, &pitch)) {
        efp_advance(&ahead, cell.stride,
                    (ptrdiff_t)(STREAM_AHEAD / efp_axis_spacing(work->whole.axes)));
    } else {
        ahead = efp_cell_ahead(&cell);
    }
    efp_thread_sums *sums = sums_of(self);
    efp_status status = EFP_OK;
    bool is_added = efp_sweeps_pairs(work->input) &&
                    efp_add_pairs(sums, &work->terms, &cell, &ahead, ((worker *)self)->pair_room);
    if (!is_added && efp_panel_fetch(&sums->panel, &cell, &ahead))
        status = efp_thread_sums_add(sums, visit->terms);
    if (status) return status;
    return efp_team_progress(&work->team, self, sums->panel.size * (size_t)work->terms.count);
}

/* Gives an output the total weight of an earlier one, or keeps its own if that is exact. */
static void share_weight(worker *self) {
    efp_lane_sums *sums = &self->sums.lane_sums;
    efp_balls weight = efp_lane_sums_slot(sums, WEIGHT_REAL, 0);
    if (self->knows_weight) {
        weight.high[0] = self->weight[0];
        weight.low[0] = self->weight[1];
        return;
    }
    self->weight[0] = weight.high[0];
    self->weight[1] = weight.low[0];
    self->knows_weight = weight.bound[0] == 0;
    for (int kind = 0; kind < PLANES_PER_QUANTITY; kind++)
        self->knows_weight &= !sums->of[WEIGHT_REAL].counts[kind];
}

static efp_status sum_output_block(job *work, worker *self, const efp_cell *output_block,
                                   efp_accuracy accuracy, efp_change change) {
    bool shares_weight = work->shares_weight && accuracy != DEEP;
    pass visit = {work, output_block, accuracy == DEEP ? ALONG : work->loop,
                  shares_weight && self->knows_weight ? &work->terms_but_weight : &work->terms,
                  &self->next_block.at};
    size_t cells = visit.loop == ALONG ? work->whole.cells : work->steps.cells;
    size_t lanes = output_block->extent.columns;
    bool shared = work->shares_output_blocks &&
                  efp_threads_for(work->team.engine, (double)lanes * work->output_cost) > 1;
    efp_thread_sums *sums = &self->sums;
    efp_status status = EFP_OK;
    efp_thread_sums_reset(sums, accuracy, visit.loop, lanes, change);
    if (shared) {
        for (int t = 1; t < work->team.threads; t++)
            efp_thread_sums_reset(sums_of(work->team.workers[t]), accuracy, visit.loop, lanes,
                                  change);
        status = efp_team_run(&work->team, cells, add_cell, &visit);
        for (int t = 1; t < work->team.threads; t++)
            efp_thread_sums_close(sums, sums_of(work->team.workers[t]));
    } else {
        for (size_t number = 0; number < cells && !status; number++)
            status = add_cell(&visit, self, number);
    }
    efp_thread_sums_close(sums, NULL);
    if (shares_weight && !status && !sums->is_spoiled) share_weight(self);
    return status;
}

static efp_status reduce_in_digits(job *work, worker *self, const efp_cell *output_block,
                                   size_t lane) {
    efp_cell one = {.at = output_block->at, .extent = {1, 1}};
    efp_advance(&one.at, output_block->stride, (ptrdiff_t)lane);
    efp_status status = sum_output_block(work, self, &one, DEEP, (efp_change){0});
    if (status) return status;
    efp_exact *exact = &self->sums.exact;
    if (!work->totals)
        return efp_exact_round(exact, &work->formula, work->target, (size_t)one.at.of[OUTPUT]);
    efp_team_lock(&work->team);
    status = efp_exact_store(exact, work->totals, (size_t)one.at.of[OUTPUT]);
    efp_team_unlock(&work->team);
    return status;
}

/* Rounds or keeps a summed output block, and lists the lanes that were not exact enough. */
static efp_status deliver_output_block(job *work, worker *self, efp_lanes lanes, size_t *left) {
    if (!work->totals)
        return efp_lane_sums_round(&self->sums.lane_sums, &self->rounder, &work->formula, lanes,
                                   work->target, left);
    efp_status status = EFP_OK;
    *left = efp_lane_sums_drop_inexact(&self->sums.lane_sums, self->rounder.unproved);
    for (int plane = 0; plane < PLANES && !status; plane++) {
        if (!efp_lane_sums_deposit(&self->sums.lane_sums, plane, &self->rows)) continue;
        efp_team_lock(&work->team);
        status = efp_totals_write(work->totals, plane, lanes, &self->rows);
        efp_team_unlock(&work->team);
    }
    return status;
}

static bool is_spread(const job *work) {
    return work->formula.form == VARIANCE || work->formula.form == STD;
}

/* Whether summing the whole output block again is cheaper than redoing `left` lanes in digits. */
static bool are_many(const job *work, size_t left, efp_lanes lanes) {
    return left > 0 && left * (DEEP_COST + DEEP_START / (work->whole.elements + 1)) > lanes.n;
}

static bool can_shift(const job *work, const worker *self) {
    const efp_operand *values = &work->input->operands[VALUES];
    return self->accuracy == CLOSE_ESTIMATE && is_spread(work) && work->engine->flags_work &&
           is_float_or_double(values->type) && !values->is_complex;
}

/* A variance cancels where the values lie close to their mean, and then their differences from it
 * are exact. So the `left` lanes are summed again about their means. Any pivot gives the same
 * variance, so the means need not be proved. If this fails, `left` becomes all the lanes. */
static efp_status reduce_about_means(job *work, worker *self, const efp_cell *output_block,
                                     efp_lanes lanes, size_t *left) {
    memset(self->pivots, 0, lanes.n * sizeof(double));
    for (size_t i = 0; i < *left; i++) self->pivots[self->rounder.unproved[i]] = 1;
    memset(self->results, 0, lanes.n * sizeof(double));
    efp_status status = efp_lane_sums_round(
        &self->sums.lane_sums, &self->rounder, &(efp_formula){.form = MEAN, .type = EFP_FLOAT64},
        (efp_lanes){.n = lanes.n, .step = 1}, (efp_target){.values = (char *)self->results}, left);
    for (size_t i = 0; i < lanes.n; i++)
        self->pivots[i] = self->pivots[i] != 0 && isfinite(self->results[i]) ? self->results[i] : 0;
    if (!status)
        status = sum_output_block(work, self, output_block, CLOSE_ESTIMATE,
                                  (efp_change){.pivots = self->pivots});
    *left = lanes.n;
    return status || self->sums.is_spoiled ? status : deliver_output_block(work, self, lanes, left);
}

/* Gives a scale to the `left` lanes whose squares may have underflowed, and counts them. */
static size_t choose_scales(const job *work, worker *self, efp_lanes lanes, size_t left) {
    const efp_operand *values = &work->input->operands[VALUES];
    if (work->totals || !(is_spread(work) || work->formula.form == NORM) ||
        work->formula.type != EFP_FLOAT64 || work->formula.is_complex ||
        values->type != EFP_FLOAT64 || values->is_complex)
        return 0;
    const double *squares = self->sums.lane_sums.of[SQUARES].slots[0].high;
    size_t count = 0;
    memset(self->scales, 0, lanes.n * sizeof(double));
    for (size_t i = 0; squares && i < left; i++) {
        size_t lane = self->rounder.unproved[i];
        if (!(fabs(squares[lane]) < TINY_SQUARES)) continue;
        self->scales[lane] = SCALE;
        count++;
    }
    return count;
}

/* Sums those lanes again at their scale, and takes them off the list. Scaling a result back may
 * round it a second time, which gives the same as rounding once unless it lies on a midpoint.
 * A value that the scale made infinite shows in the result. */
static efp_status reduce_scaled(job *work, worker *self, const efp_cell *output_block,
                                efp_lanes lanes, size_t *left) {
    uint32_t *unproved = self->rounder.unproved;
    uint32_t waiting[MAX_LANES];
    memcpy(waiting, unproved, *left * sizeof *waiting);
    size_t failed = 0;
    efp_status status = sum_output_block(work, self, output_block, CLOSE_ESTIMATE,
                                         (efp_change){.scales = self->scales});
    if (!status)
        status = efp_lane_sums_round(&self->sums.lane_sums, &self->rounder, &work->formula,
                                     (efp_lanes){.n = lanes.n, .step = 1},
                                     (efp_target){.values = (char *)self->results}, &failed);
    if (status) return status;
    for (size_t i = 0; i < failed; i++) self->scales[unproved[i]] = 0;
    double to_units = 1 / (SCALE * DBL_TRUE_MIN) / (work->formula.form == VARIANCE ? SCALE : 1);
    size_t count = *left;
    *left = 0;
    for (size_t i = 0; i < count; i++) {
        size_t lane = waiting[i];
        double units = self->scales[lane] != 0 ? self->results[lane] * to_units : NAN;
        if (isfinite(units) && !signbit(units) &&
            (units >= 0x1p52 || units - (double)(int64_t)units != 0.5)) {
            store_float(work->target.values + efp_lane(lanes, lane) * sizeof(double), EFP_FLOAT64,
                        units * DBL_TRUE_MIN);
        } else {
            unproved[(*left)++] = (uint32_t)lane;
        }
    }
    return EFP_OK;
}

static void prefetch_outputs(const job *work, efp_lanes lanes) {
    size_t size = efp_result_size(&work->formula);
    for (size_t i = 0; i < lanes.n * size; i += CACHE_LINE)
        __builtin_prefetch(work->target.values + lanes.first * size + i, 1);
}

static efp_status reduce_output_block(void *context, void *member, size_t number) {
    job *work = context;
    worker *self = member;
    efp_cell output_block;
    efp_walk_locate(&work->output_blocks, number, &work->origin, &output_block);
    if (work->loop == BY_COLUMN)
        efp_walk_locate(&work->output_blocks, (number + 1) % work->output_blocks.cells,
                        &work->origin, &self->next_block);
    efp_lanes lanes = {(size_t)output_block.at.of[OUTPUT], output_block.extent.columns,
                       output_block.stride->of[OUTPUT], NULL};
    if (!work->totals && lanes.step == 1) prefetch_outputs(work, lanes);
    if (self->patience-- <= 0) self->accuracy = work->first_accuracy;
    for (;; self->accuracy++, self->patience = PATIENCE) {
        if (work->loop == ALONG && !allows_estimates(self->accuracy))
            return reduce_in_digits(work, self, &output_block, 0);
        size_t left = 0;
        efp_status status =
            sum_output_block(work, self, &output_block, self->accuracy, (efp_change){0});
        if (!status) status = deliver_output_block(work, self, lanes, &left);
        size_t tiny = status || left == 0 ? 0 : choose_scales(work, self, lanes, left);
        bool retries = are_many(work, left - tiny, lanes); /* more accuracy is no help to those */
        if (!status && retries && can_shift(work, self)) {
            status = reduce_about_means(work, self, &output_block, lanes, &left);
            tiny = status || self->sums.is_spoiled ? 0 : choose_scales(work, self, lanes, left);
            retries = are_many(work, left - tiny, lanes);
        }
        if (!status && retries && allows_estimates(self->accuracy)) continue;
        if (are_many(work, tiny, lanes)) {
            self->patience = 0;
            status = reduce_scaled(work, self, &output_block, lanes, &left);
        }
        for (size_t i = 0; i < left && !status; i++)
            status = reduce_in_digits(work, self, &output_block, self->rounder.unproved[i]);
        return status ? status : efp_team_progress(&work->team, self, lanes.n);
    }
}

static bool is_direct(const job *work, const efp_axis *inner) {
    if (efp_sweeps_pairs(work->input)) return true;
    const efp_operand *operands = work->input->operands;
    bool has_doubles = operands[VALUES].type == EFP_FLOAT64 ||
                       (operands[WEIGHTS].data && operands[WEIGHTS].type == EFP_FLOAT64);
    bool writes_products =
        work->totals && (work->terms.has_triples ||
                         (work->terms.has_products && (has_doubles || work->input->skip_nan)));
    return !writes_products &&
           efp_panel_is_direct(work->input, &inner->stride, work->terms.can_filter);
}

static size_t panel_size(const job *work, const efp_axis *inner) {
    return efp_piece_size(work->engine, is_direct(work, inner) ? DIRECT_PANEL : BUFFERED_PANEL, 64);
}

/* The loop that follows memory, unless rows are too short or too few for it. */
static efp_loop choose_loop(const job *work, const efp_axis *lane, const efp_axis *step) {
    if (work->output_blocks.elements == 1) return ALONG;
    if (efp_axis_spacing(step) >= efp_axis_spacing(lane)) return BY_COLUMN;
    if (step->length >= efp_piece_size(work->engine, LONG_ROW, 100) ||
        (lane->length < LANE_PADDING && work->whole.elements >= SMALL_OUTPUT_BLOCK))
        return ALONG;
    bool has_gaps = lane->stride.of[VALUES] != step->stride.of[VALUES] * (ptrdiff_t)step->length;
    return step->length < LANE_PADDING && has_gaps && !is_direct(work, step) ? BY_COLUMN : BY_ROW;
}

/* Returns the lanes of an output block, and cuts the reduced axes into its panels. */
static size_t plan_steps(job *work, const efp_axis *lane, int step_axis) {
    const efp_axis *step = &work->whole.axes[step_axis];
    size_t room = panel_size(work, work->loop == BY_ROW ? step : lane);
    size_t depth = room / LANE_PADDING;
    size_t widest = efp_piece_size(work->engine, MAX_LANES, 40);
    if (work->loop == BY_COLUMN) { /* each panel ends with a visit to every lane, so it is deep */
        bool is_read_once =
            is_direct(work, lane) &&
            (work->terms.count == 1 || (work->terms.can_filter && !work->terms.has_products));
        room *= is_read_once ? 16 : efp_sweeps_pairs(work->input) ? 2 : 4;
        depth = is_direct(work, lane) ? room / widest : FEW_STEPS;
        if (efp_sweeps_pairs(work->input)) depth = LEAST(room / LANE_PADDING, PAIR_DEPTH);
    }
    depth = GREATEST(LEAST(step->length, depth), 1);
    size_t lanes =
        LEAST(LEAST(room / depth / LANE_PADDING * LANE_PADDING, widest), GREATEST(lane->length, 1));
    efp_walk_copy(&work->steps, &work->whole);
    efp_walk_cut(&work->steps, step_axis,
                 (efp_extent){1, LEAST(room / lanes, work->loop == BY_ROW ? room : MOST_STEPS)});
    return lanes;
}

static void plan_loops(job *work) {
    efp_walk *output_blocks = &work->output_blocks;
    /* Stored totals are written fastest in their own order. */
    size_t wanted = output_blocks->axes[0].length * work->whole.elements >= SMALL_OUTPUT_BLOCK ? 0
                    : work->totals ? LANE_PADDING
                                   : FEW_LANES;
    int lane_axis = efp_walk_long_axis(output_blocks, wanted);
    const efp_axis *lane = &output_blocks->axes[lane_axis];
    int step_axis = efp_walk_long_axis(&work->whole, lane->length < FEW_LANES ? FEW_LANES : 2);
    work->loop = choose_loop(work, lane, &work->whole.axes[step_axis]);
    size_t lanes = work->loop == ALONG ? 1 : plan_steps(work, lane, step_axis);
    efp_walk_cut(output_blocks, lane_axis, (efp_extent){1, lanes});
    size_t size = panel_size(work, &work->whole.axes[0]);
    efp_walk_cut_whole(&work->whole,
                       size == DIRECT_PANEL && !work->terms.has_products ? PLAIN_PANEL : size,
                       false);
    double bytes = (double)output_blocks->elements * (double)work->whole.elements *
                   efp_types[work->input->operands[VALUES].type].size;
    work->folds_rows = is_direct(work, work->whole.axes) &&
                       bytes >= (double)efp_piece_size(work->engine, BEYOND_CACHE, 1024);
    work->capacity = work->whole.size.rows * work->whole.size.columns;
    if (work->loop != ALONG)
        work->capacity = GREATEST(work->capacity, lanes * work->steps.size.columns);
}

/* Whether outputs that are summed one at a time all have the same weights, as the last term. */
static bool shares_weight(const job *work) {
    const efp_input *input = work->input;
    const efp_operand *weights = &input->operands[WEIGHTS];
    bool shares = weights->data && work->loop == ALONG && work->output_blocks.elements > 1 &&
                  !has_two_streams(weights) && !input->operands[COVARIATE].data &&
                  !input->skip_nan && !input->block_edges &&
                  work->terms.list[work->terms.count - 1].quantity == WEIGHT_REAL;
    for (int axis = 0; shares && axis < work->output_blocks.dimensions; axis++) {
        const efp_offsets *stride = &work->output_blocks.axes[axis].stride;
        shares = stride->of[WEIGHTS] == 0;
        for (int m = 0; m < input->mask_count; m++) shares &= stride->of[FIRST_MASK + m] == 0;
    }
    return shares;
}

static efp_accuracy first_accuracy(const job *work) {
    if (work->totals || is_integer(work->formula.type)) return NO_ESTIMATE;
    /* Short sums are often ties, which no estimate proves. */
    bool is_short = work->whole.elements < SHORT_SUM;
    if (!work->terms.has_products && is_short) return NO_ESTIMATE;
    /* A variance may cancel the bits that a long rough sum has to spare. */
    bool cancels = (is_spread(work) && !is_short) || efp_form_has_covariate(work->formula.form);
    return work->formula.type == EFP_FLOAT64 || cancels ? CLOSE_ESTIMATE : ROUGH_ESTIMATE;
}

static double output_cost(const job *work) {
    const efp_axis *inner =
        &(work->loop == BY_COLUMN ? &work->output_blocks : &work->whole)->axes[0];
    /* The last term is mostly a count or a plain sum, which costs little. */
    int sweeps =
        GREATEST(work->terms.count - 1, 1) + (work->terms.has_products && work->input->skip_nan);
    return ((double)work->whole.elements + ROUNDING_COST) * sweeps *
           (is_direct(work, inner) ? 1 : LOADING_COST);
}

static size_t rows_bytes(const job *work) {
    return work->totals ? efp_rows_bytes(work->output_blocks.size.columns) : 0;
}

static void start_worker(void *context, void *member, char *memory) {
    const job *work = context;
    worker *self = member;
    const efp_kernel *kernel = work->engine->kernel;
    self->patience = 0;
    self->rounder.kernel = kernel;
    self->rows = efp_rows_at(memory, work->output_blocks.size.columns);
    memory += rows_bytes(work);
    self->pair_room = memory;
    memory += efp_pairs_bytes(work->input, work->capacity);
    efp_thread_sums *sums = &self->sums;
    efp_panel_start(&sums->panel, kernel, work->input, work->capacity, memory);
    sums->panel.keeps_repeats = true;
    sums->lane_sums.kernel = kernel;
    sums->lane_sums.arena = (double *)(memory + efp_panel_bytes(work->capacity));
    sums->flags_work = work->engine->flags_work;
    sums->counts_each_nan = work->totals != NULL;
    memset(sums->history, 0, (size_t)work->terms.count * sizeof *sums->history);
}

efp_status efp_reduction_create(const efp_engine *engine, const efp_input *input,
                                unsigned quantities, efp_totals *totals, const efp_formula *formula,
                                efp_reduction **reduction) {
    *reduction = NULL;
    if (!quantities || (formula && !efp_form_is_known(formula->form))) return EFP_BAD_ARGUMENT;
    job *work = *reduction = malloc(sizeof *work);
    if (!work) return EFP_NO_MEMORY;
    work->engine = engine;
    work->input = input;
    work->totals = totals;
    if (formula) work->formula = *formula;
    /* Too few values then means a single one, whose spread is zero: it need not be proved. */
    if (formula && is_spread(work) && !input->operands[WEIGHTS].data && formula->ddof < 2)
        work->formula.skips_nan = true;
    work->origin = input->origin;
    efp_terms_plan(&work->terms, input, quantities);
    efp_walk_arrange(&work->whole, input, input->reduced, &work->origin);
    bool follows_totals = totals && work->whole.elements <= STORING_COST;
    efp_walk_arrange(&work->output_blocks, input, ~input->reduced,
                     follows_totals ? NULL : &work->origin);
    plan_loops(work);
    work->first_accuracy = first_accuracy(work);
    work->shares_weight = shares_weight(work);
    if (work->shares_weight) {
        work->terms_but_weight = work->terms;
        work->terms_but_weight.count--;
    }

    size_t lanes = work->output_blocks.size.columns;
    double output_block_elements = (double)lanes * (double)work->whole.elements;
    work->output_cost = output_cost(work);
    int threads = efp_threads_for(engine, work->output_cost * (double)work->output_blocks.elements);
    work->shares_output_blocks =
        threads > 1 &&
        (output_block_elements >= (double)efp_piece_size(engine, SHARED_OUTPUT_BLOCK, 256) ||
         work->output_blocks.cells < (size_t)threads);
    efp_worker_kind kind = {.size = sizeof(worker),
                            .extra = rows_bytes(work) + efp_pairs_bytes(input, work->capacity) +
                                     efp_panel_bytes(work->capacity) + efp_lane_sums_bytes(lanes),
                            .start = start_worker};
    return efp_team_create(&work->team, engine, threads, kind, work);
}

efp_status efp_reduction_run(efp_reduction *work, efp_target target) {
    work->target = target;
    for (int t = 0; t < work->team.threads; t++)
        ((worker *)work->team.workers[t])->knows_weight = false;
    return (work->shares_output_blocks ? efp_team_run_alone : efp_team_run)(
        &work->team, work->output_blocks.cells, reduce_output_block, work);
}

void efp_reduction_destroy(efp_reduction *work) {
    if (work) efp_team_destroy(&work->team);
    free(work);
}

efp_status efp_reduce(const efp_engine *engine, const efp_input *input, unsigned quantities,
                      efp_totals *totals, const efp_formula *formula, efp_target target) {
    efp_reduction *work = NULL;
    efp_status status = efp_reduction_create(engine, input, quantities, totals, formula, &work);
    if (!status) status = efp_reduction_run(work, target);
    efp_reduction_destroy(work);
    return status;
}
