/* Planning a reduction: its loop, the sizes of its pieces, its first accuracy and its threads. */
#include "reduction.h"

enum {
    BUFFERED_BLOCK = 2048, /* elements; its streams stay in the first-level cache */
    DIRECT_BLOCK = 16384,  /* can be read again from the second-level cache */
    PLAIN_BLOCK = 32640,   /* of one plain sum, which is read only once */
    PRODUCT_BLOCK = 16256, /* whose folded streams then fall on different cache sets */
    DOT_BLOCK = 65408,     /* likewise, of one product from memory */
    PAIR_BLOCK = 120 *
        PAIR_STEPS,         /* of one output, whose steps then fall on different cache sets */
    CONVERTED_PAIRS = 4096, /* elements, if an operand of two variables is not read in place */
    LONG_ROW = 2048,        /* from here on, a row is summed on its own */
    FOLDED_LANE = 256,      /* steps that repay dealing out the pairs of each of a few outputs */
    BUFFERED_STEPS = 32,
    DEEP_COLUMN = 64, /* steps that repay sums which outgrow the first-level cache */
    MOST_STEPS = 512, /* more would use up the bits that a split has to spare */
    FEW_LANES = 32,
    SHORT_SUM = 32,
    SMALL_OUTPUT_BLOCK = 512,      /* elements that barely repay setting an output block up */
    SHARED_OUTPUT_BLOCK = 1 << 22, /* elements from which the threads share each output block */
    BEYOND_CACHE = 1 << 24,        /* bytes from which an input is taken to come from memory */
    LOADING_COST = 3,              /* of an element that is not read in place, beside one that is */
    PAIR_COST = 4,                 /* of one in the loops of two variables */
    ROUNDING_COST = 8,             /* and of an output */
    STORING_COST = 32              /* of a total out of order, beside reading a value so */
};

/* Terms are seldom needed after the loops of two variables, and then get only small buffers. */
static bool is_direct(const job *work, const efp_axis *inner) {
    const efp_operand *operands = work->input->operands;
    bool has_doubles = operands[VALUES].type == EFP_FLOAT64 ||
                       (operands[WEIGHTS].data && operands[WEIGHTS].type == EFP_FLOAT64);
    bool writes_products =
        work->totals && (work->terms.has_triples || (work->terms.has_products && has_doubles));
    bool drops_nan = work->subtracts && !work->input->mask_count && !operands[WEIGHTS].data;
    return !writes_products && !work->takes_pairs && !work->sums_powers &&
           efp_loaded_is_direct(work->input, &inner->stride, work->can_filter || drops_nan);
}

static size_t block_size(const job *work, const efp_axis *inner) {
    return efp_piece_size(work->engine, is_direct(work, inner) ? DIRECT_BLOCK : BUFFERED_BLOCK, 64);
}

/* A matrix times a vector is read only once, so its blocks can hold several long rows. Memory would
 * stand idle between rows that were summed on their own. */
static size_t row_widening(const job *work, const efp_axis *step) {
    bool is_dot = work->terms.count == 1 && work->terms.has_products && !work->totals;
    return is_dot && is_direct(work, step) ? LANE_PADDING : 1;
}

/* The loop that follows memory, unless rows are too short or too few for it. */
static efp_loop choose_loop(const job *work, const efp_axis *lane, const efp_axis *step) {
    if (work->output_blocks.elements == 1) return ALONG;
    if (efp_axis_spacing(step) >= efp_axis_spacing(lane)) return BY_COLUMN;
    if (step->length >= efp_piece_size(work->engine, LONG_ROW * row_widening(work, step), 100) ||
        (lane->length < LANE_PADDING && work->whole.elements >= SMALL_OUTPUT_BLOCK))
        return ALONG;
    bool has_gaps = lane->stride.of[VALUES] != step->stride.of[VALUES] * (ptrdiff_t)step->length;
    return step->length < LANE_PADDING && has_gaps && !is_direct(work, step) ? BY_COLUMN : BY_ROW;
}

static bool is_beyond_cache(const job *work) {
    double bytes = (double)work->output_blocks.elements * (double)work->whole.elements *
                   efp_types[work->input->operands[VALUES].type].size;
    return bytes >= (double)efp_piece_size(work->engine, BEYOND_CACHE, 1024);
}

/* Returns the lanes that sweeps take at once, and cuts the reduced axes into their blocks. */
static size_t plan_steps(job *work, const efp_axis *lane, int step_axis) {
    const efp_axis *step = &work->whole.axes[step_axis];
    size_t room = block_size(work, work->loop == BY_ROW ? step : lane);
    if (work->loop == BY_ROW && step->length >= LONG_ROW) room *= row_widening(work, step);
    size_t depth = room / LANE_PADDING;
    size_t widest = efp_piece_size(work->engine, MAX_LANES, 40);
    if (work->loop == BY_COLUMN) { /* each block ends with a visit to every lane, so it is deep */
        bool is_read_once = is_direct(work, lane) && !work->totals &&
                            (work->terms.count == 1 || work->subtracts ||
                             (work->can_filter && !work->terms.has_products));
        size_t widening = !is_read_once                 ? 1
                          : is_beyond_cache(work)       ? WIDEST_BLOCK / MAX_LANES
                          : step->length >= DEEP_COLUMN ? 2
                                                        : 1;
        bool has_floats = work->input->operands[VALUES].type == EFP_FLOAT32;
        room *= (widening > 2 && has_floats ? 8 : 4) * widening;
        widest *= widening;
        depth = is_direct(work, lane) ? room / widest : BUFFERED_STEPS;
        if (work->takes_pairs) depth = efp_piece_size(work->engine, PAIR_STEPS, depth);
    }
    depth = GREATEST(LEAST(step->length, depth), 1);
    size_t lanes =
        LEAST(LEAST(room / depth / LANE_PADDING * LANE_PADDING, widest), GREATEST(lane->length, 1));
    efp_walk_copy(&work->steps, &work->whole);
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): every depth leaves room for a vector */
    size_t steps = LEAST(room / lanes, work->loop == BY_ROW ? room : MOST_STEPS);
    if (work->takes_pairs && steps > PAIR_STEPS && steps < step->length)
        steps -= steps % PAIR_STEPS;
    efp_walk_cut(&work->steps, step_axis, (efp_extent){1, steps});
    return lanes;
}

static void plan_term_loops(job *work) {
    efp_walk *output_blocks = &work->output_blocks;
    /* Stored totals are written fastest in their own order. */
    size_t wanted = output_blocks->axes[0].length * work->whole.elements >= SMALL_OUTPUT_BLOCK ? 0
                    : work->totals      ? LANE_PADDING
                    : is_variance(work) ? 2 * FEW_LANES
                                        : FEW_LANES;
    int lane_axis = efp_walk_long_axis(output_blocks, wanted);
    const efp_axis *lane = &output_blocks->axes[lane_axis];
    int step_axis = efp_walk_long_axis(&work->whole, lane->length < FEW_LANES ? FEW_LANES : 2);
    work->loop = choose_loop(work, lane, &work->whole.axes[step_axis]);
    work->term_lanes = work->loop == ALONG ? 1 : plan_steps(work, lane, step_axis);
    efp_walk_cut(output_blocks, lane_axis, (efp_extent){1, work->term_lanes});
    size_t size = block_size(work, &work->whole.axes[0]);
    bool is_from_memory = is_beyond_cache(work) && is_direct(work, work->whole.axes);
    bool folds = is_from_memory && (work->engine->small_pieces || !efp_one_stream_is_fastest());
    bool reads_two =
        (work->input->operands[WEIGHTS].data || work->subtracts) && output_blocks->elements == 1;
    work->folded_rows = folds ? MEMORY_STREAMS >> reads_two : 0;
    work->shares_look_ahead = is_from_memory && reads_two && !folds;
    bool is_dot = is_from_memory && reads_two && (work->terms.count == 1 || work->subtracts);
    if (size == DIRECT_BLOCK)
        size = is_dot ? DOT_BLOCK : work->terms.has_products ? PRODUCT_BLOCK : PLAIN_BLOCK;
    efp_walk_cut_whole(&work->whole, size, false);
}

/* A vector of pairs costs the same however few of its lanes are outputs. */
static void plan_pair_loops(job *work) {
    const efp_engine *engine = work->engine;
    size_t steps = work->whole.elements;
    int lane_axis =
        efp_walk_long_axis(&work->output_blocks, GREATEST(LANE_PADDING, PAIR_LANES / (steps + 2)));
    int step_axis = efp_walk_long_axis(&work->whole, PAIR_STEPS);
    const efp_axis *lane = &work->output_blocks.axes[lane_axis], *rows = work->whole.axes;
    bool by_row = efp_axis_spacing(&rows[step_axis]) < efp_axis_spacing(lane);
    size_t least = efp_piece_size(engine, lane->length > 1 ? FOLDED_LANE : FOLDED_STEPS, 4);
    bool folds = rows[step_axis].length >= least && lane->length < (by_row ? LANE_PADDING : 3);
    work->loop = folds ? ALONG : by_row ? BY_ROW : BY_COLUMN;
    work->term_lanes = folds ? 1 : plan_steps(work, lane, step_axis);
    size_t lanes = folds ? 1 : efp_piece_size(engine, PAIR_LANES, 12);
    for (int i = 0; i < PAIR_VARIABLES; i++) { /* a series is converted only once */
        if (!is_native(&work->input->operands[pair_operands[i]]) &&
            lane->stride.of[pair_operands[i]])
            lanes = LEAST(lanes,
                          CONVERTED_PAIRS / LEAST(steps, PAIR_STEPS) / LANE_PADDING * LANE_PADDING);
    }
    efp_walk_cut(&work->output_blocks, lane_axis, (efp_extent){1, lanes});
    bool rows_are_steps = rows[0].length >= 4 && rows[0].length <= FOLDED_LANE &&
                          rows[1].length >= efp_piece_size(engine, FOLDED_STEPS, 4);
    size_t size = rows_are_steps ? rows[0].length * efp_piece_size(engine, PAIR_STEPS, 3)
                                 : efp_piece_size(engine, PAIR_BLOCK, 75);
    efp_walk_cut_whole(&work->whole, size, rows_are_steps);
    work->folded_rows = 0;
    work->shares_look_ahead = false;
}

static bool has_exact_pairs(const job *work) {
    return !(work->sums_powers && work->input->operands[WEIGHTS].data) &&
           efp_loop_is_on(loop_of_pairs(work, EXACT_PAIRS));
}

static bool can_take_pairs(const job *work) {
    const efp_input *input = work->input;
    const efp_form_row *row = &efp_forms[input->form];
    bool has_loop = work->totals ? has_exact_pairs(work)
                                 : row->shift != ITS_COVARIATE && !is_integer(work->formula.type);
    if (row->has_covariate && work->quantities >> SQUARED_WEIGHTS & 1) return false;
    return (row->has_covariate || work->sums_powers) && has_loop &&
           work->quantities & (1U << SUM_REAL | 1U << SQUARES) &&
           efp_loop_is_on(loop_of_pairs(work, COMPENSATED_PAIRS)) &&
           work->engine->kernel->pairs->has_fused_products && !input->block_edges &&
           work->whole.elements > 0;
}

static efp_accuracy first_accuracy(const job *work) {
    if (work->totals) return work->takes_pairs ? EXACT_PAIRS : EXACT;
    if (!work->takes_pairs) return ESTIMATE;
    const efp_operand *operands = work->input->operands;
    const efp_offsets *stride = &work->output_blocks.axes[work->output_blocks.inner].stride;
    bool has_floats = work->formula.type == EFP_FLOAT32 && operands[VALUES].type == EFP_FLOAT32;
    bool suits = work->sums_powers ||
                 ((operands[COVARIATE].type == EFP_FLOAT32 || stride->of[COVARIATE] == 0) &&
                  work->loop != ALONG && work->whole.elements <= PLAIN_STEPS);
    return has_floats && suits && !operands[WEIGHTS].data &&
                   efp_loop_is_on(loop_of_pairs(work, PLAIN_PAIRS))
               ? PLAIN_PAIRS
               : COMPENSATED_PAIRS;
}

static void plan_methods(job *work) {
    const efp_operand *operands = work->input->operands;
    const efp_operand *values = &operands[VALUES];
    bool has_covariate = operands[COVARIATE].data;
    work->is_narrow = !work->totals && efp_loop_is_on(LOOP_PLAIN_FLOATS) &&
                      (work->formula.type == EFP_FLOAT32 || work->formula.type == EFP_FLOAT16);
    /* Only a mask can leave out the elements of several streams. An int64 is swept as one, unless
     * it is a factor. */
    bool is_alone = !operands[WEIGHTS].data && !has_covariate && !values->is_complex;
    const efp_form_row *row = &efp_forms[work->input->form];
    work->sums_powers = row->wide_places;
    work->subtracts =
        row->shift == ITS_COVARIATE && !work->totals && efp_loop_is_on(LOOP_SWEPT_DIFFERENCES);
    work->has_one_stream = is_alone && !is_integer(values->type);
    work->can_filter = efp_loop_is_on(LOOP_FILTER_IN_SWEEP) && !row->wide_places &&
                       ((is_alone && !(has_two_streams(values) && work->terms.has_products)) ||
                        (work->input->mask_count > 0 && !work->input->skip_nan));
    work->splits = efp_loop_is_on(LOOP_SPLIT_SUMS) && work->engine->flags_work;
    work->checks = efp_loop_is_on(LOOP_CHECKED_SUMS) && !work->subtracts;
    bool changes = !work->totals && efp_loop_is_on(LOOP_PIVOTS_AND_SCALES) && !has_covariate &&
                   !values->is_complex;
    work->allowed = (efp_allowed_changes){.pivots = changes && is_variance(work),
                                          .scales = changes && work->terms.has_products &&
                                                    values->type == EFP_FLOAT64,
                                          .are_integers = is_integer(values->type)};
    /* Short sums are often ties, and integers must be exact. */
    work->starts_checked = !work->totals && work->checks && !work->terms.has_products &&
                           (is_integer(work->formula.type) || work->whole.elements < SHORT_SUM);
}

static double output_cost(const job *work) {
    const efp_axis *inner =
        &(work->loop == BY_COLUMN ? &work->output_blocks : &work->whole)->axes[0];
    /* The last term is mostly a count or a plain sum, which costs little. */
    int sweeps = work->subtracts ? 2
                                 : GREATEST(work->terms.count - 1, 1) +
                                       (work->terms.has_products && work->input->skip_nan);
    const efp_operand *operands = work->input->operands;
    bool is_narrow = operands[VALUES].type == EFP_FLOAT32 && !work->input->skip_nan;
    double reading = (is_narrow ? 0.7 : 1) * (operands[WEIGHTS].data ? 1.5 : 1);
    return ((double)work->whole.elements + ROUNDING_COST) * sweeps *
           (is_direct(work, inner) ? reading : LOADING_COST);
}

/* Fills in the walks and the choices that follow from the terms. Returns the threads to use. */
static int plan_reduction(job *work) {
    const efp_engine *engine = work->engine;
    const efp_input *input = work->input;
    efp_walk_arrange(&work->whole, input, input->reduced, &work->origin);
    bool follows_totals =
        work->totals && work->whole.elements <= STORING_COST * (size_t)work->terms.count;
    efp_walk_arrange(&work->output_blocks, input, ~input->reduced,
                     follows_totals ? NULL : &work->origin);
    plan_methods(work);
    double outputs = (double)work->output_blocks.elements;
    work->output_cost = PAIR_COST * (double)work->whole.elements;
    int threads = efp_threads_for(engine, work->output_cost * outputs);
    work->takes_pairs = can_take_pairs(work);
    if (work->takes_pairs) plan_pair_loops(work);
    /* Estimates of pairs cannot be shared, since each thread would choose its own pivots. Powers
     * are ten times slower term by term, so they leave the threads idle instead. */
    if (work->takes_pairs && !work->totals) {
        work->takes_pairs = work->sums_powers || 2 * work->output_blocks.views > (size_t)threads;
        threads = (int)LEAST((size_t)threads, work->output_blocks.views);
    }
    if (!work->takes_pairs) {
        plan_term_loops(work);
        work->output_cost = output_cost(work);
        threads = efp_threads_for(engine, work->output_cost * outputs);
    }
    work->first_accuracy = first_accuracy(work);
    work->capacity = GREATEST(work->whole.size.rows * work->whole.size.columns,
                              work->takes_pairs ? CONVERTED_PAIRS : 0);
    if (work->loop != ALONG)
        work->capacity = GREATEST(work->capacity, work->term_lanes * work->steps.size.columns);

    double block = (double)work->output_blocks.size.columns * (double)work->whole.elements;
    work->shares_output_blocks =
        threads > 1 && work->first_accuracy >= EXACT_PAIRS &&
        (block >= (double)efp_piece_size(engine, SHARED_OUTPUT_BLOCK, 256) ||
         work->output_blocks.views < (size_t)threads);
    return threads;
}
