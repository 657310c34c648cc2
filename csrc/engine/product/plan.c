/* Finding the matrix product in a reduction, and cutting it into blocks. */
#include <stdlib.h>

#include "product.h"

enum {
    FEWEST_OUTPUTS = 24, /* of a matrix; fewer would fill too little of a tile */
    FEWEST_PRODUCTS = 1024,
    FEWEST_LINES = 4,
    SHORT_LINES = 32,
    SHALLOW_ROWS = 48, /* of a block whose steps all fit at once, so its balls stay in the cache */
    LARGEST_STACKED = 32,
    STACKED_ELEMENTS = 1024,
    PRODUCTS_PER_ELEMENT = 6 /* take as long as one element of a plain sum */
};

/* A bit for each operand and mask that varies along an axis. */
static unsigned varying_along(const efp_axis *axis) {
    unsigned found = 0;
    for (int operand = 0; operand < INDEX; operand++)
        found |= (unsigned)(axis->stride.of[operand] != 0) << operand;
    return axis->length > 1 ? found : 0;
}

/* The first operand that differs from line to line. */
static int variable_of(const side_plan *plan) { return __builtin_ctz(varying_along(&plan->lines)); }

/* Finds the two kept axes that share no operand and would fill tiles best. */
static bool find_lines(const efp_axis *axes, int count, uint64_t kept, int found[SIDES]) {
    const unsigned variables = (1U << GROUP) - 1;
    size_t best = 0;
    for (int i = 0; i < count; i++) {
        const unsigned first = kept >> i & 1 ? varying_along(&axes[i]) : 0;
        for (int j = 0; j < i && first & variables; j++) {
            const unsigned second = kept >> j & 1 ? varying_along(&axes[j]) : 0;
            size_t filled = LEAST(axes[i].length, BLOCK_LINES) * LEAST(axes[j].length, BLOCK_LINES);
            if (!(second & variables) || first & second || filled <= best) continue;
            best = filled;
            found[ROWS] = i;
            found[COLUMNS] = j;
        }
    }
    return best > 0;
}

static bool has_pivots(efp_form form) { return form == COVARIANCE || form == CORRELATION; }

/* The other forms are of one variable, or need more than their lines' pivots. */
static bool is_form_of_products(efp_form form) {
    return form == TOTAL || form == TRIPLE_TOTAL || form == MEAN || has_pivots(form);
}

/* Quick, since every reduction with weights asks. */
static bool may_be_product(const efp_engine *engine, const efp_input *input) {
    int lines[SIDES];
    return find_lines(input->axes, input->dimensions, ~input->reduced, lines) &&
           is_form_of_products(input->form) && !input->block_edges &&
           engine->kernel->product->has_fused_products && efp_loop_is_on(LOOP_BLOCKED_PRODUCTS);
}

static int side_of(const job *work, efp_stream_name stream) {
    return has_bit(work->sides[COLUMNS].operands, (int)stream / 2) ? COLUMNS : ROWS;
}

/* Lists the streams of a term that a side has. A side with none has ones for what it keeps. */
static int own_streams(const job *work, const efp_term *term, int which,
                       efp_stream_name streams[MAX_FACTORS]) {
    int count = 0;
    for (int i = 0; i < term->count; i++) {
        if (term->factors[i] != KEPT && side_of(work, term->factors[i]) == which)
            streams[count++] = term->factors[i];
    }
    return count;
}

static void plan_side(job *work, int which) {
    const efp_input *input = work->input;
    side_plan *plan = &work->sides[which];
    const unsigned varying = varying_along(&plan->lines);
    plan->skips_nan = input->skip_nan && plan->operands & (1U << VALUES | 1U << COVARIATE);
    plan->drops = plan->skips_nan || plan->operands >> FIRST_MASK;
    plan->drops_differ = plan->skips_nan || varying >> FIRST_MASK;
    plan->streams = plan->drops && work->takes_pivots ? 1U << KEPT : 0;
    work->varies[which] = 0;
    for (const efp_term *term = work->terms.list; term < work->terms.list + work->terms.count;
         term++) {
        efp_stream_name streams[MAX_FACTORS];
        int count = own_streams(work, term, which, streams);
        bool varies = plan->drops_differ;
        for (int i = 0; i < count; i++) {
            plan->streams |= 1U << streams[i];
            varies |= has_bit(varying, (int)streams[i] / 2);
        }
        if (count == 0 && plan->drops) plan->streams |= 1U << KEPT;
        work->varies[which] |= (unsigned)varies << term->quantity;
    }
}

/* Whether a column's operand or mask has the elements of a row's. */
static bool are_alike(const job *work, int of_rows, int of_columns) {
    const efp_input *input = work->input;
    if ((of_rows < FIRST_MASK) != (of_columns < FIRST_MASK)) return false;
    bool same = work->origin.of[of_rows] == work->origin.of[of_columns] &&
                work->sides[ROWS].lines.stride.of[of_rows] ==
                    work->sides[COLUMNS].lines.stride.of[of_columns];
    for (const efp_walk *walk = &work->summed; walk <= &work->batch; walk++) {
        for (int axis = 0; axis < walk->dimensions; axis++)
            same &= walk->axes[axis].stride.of[of_rows] == walk->axes[axis].stride.of[of_columns];
    }
    if (of_rows >= FIRST_MASK)
        return same &&
               input->masks[of_rows - FIRST_MASK].data ==
                   input->masks[of_columns - FIRST_MASK].data &&
               input->masks[of_rows - FIRST_MASK].drops ==
                   input->masks[of_columns - FIRST_MASK].drops;
    const efp_operand *a = &input->operands[of_rows], *b = &input->operands[of_columns];
    return same && a->data == b->data && a->type == b->type && a->swapped == b->swapped &&
           a->is_complex == b->is_complex && !(a->is_complex && input->conjugate);
}

static bool is_symmetric(const job *work) {
    const side_plan *rows = &work->sides[ROWS], *columns = &work->sides[COLUMNS];
    const unsigned of_rows = varying_along(&rows->lines), variables = (1U << GROUP) - 1;
    unsigned rows_matched = 0, columns_matched = 0;
    EACH_BIT(i, of_rows) {
        EACH_BIT(j, columns->operands) {
            if (!are_alike(work, i, j)) continue;
            rows_matched |= 1U << i;
            columns_matched |= 1U << j;
        }
    }
    const unsigned swapped = (of_rows | columns->operands) & variables;
    return rows_matched == of_rows && columns_matched == columns->operands &&
           __builtin_popcount(swapped) == 2 && rows->lines.length == columns->lines.length &&
           rows->skips_nan == columns->skips_nan && work->input->form != MEAN &&
           !(work->takes_pivots && has_bit(swapped, WEIGHTS));
}

/* Makes at most `count` blocks, of nearly equal size. */
static void cut_side(const job *work, side_plan *plan, size_t count) {
    const size_t unit = efp_piece_size(work->engine, TILE_COLUMNS, LANE_PADDING);
    const size_t length = plan->lines.length;
    plan->block = LEAST(pieces_of(pieces_of(length, count), unit) * unit, padded(length));
    plan->per_batch = pieces_of(length, plan->block);
}

static size_t block_count(const job *work) {
    return work->batches * work->sides[ROWS].per_batch * work->sides[COLUMNS].per_batch;
}

static bool starts_exact(const job *work) { return work->totals || is_integer(work->formula.type); }

static void cut_blocks(job *work, size_t threads) {
    const bool has_many_sums = __builtin_popcount(work->varies[ROWS] & work->varies[COLUMNS]) > 2;
    const bool is_shallow = work->summed.views == 1;
    size_t counts[SIDES];
    for (int which = 0; which < SIDES; which++) {
        size_t most = has_many_sums ? 2 * EXACT_LINES : BLOCK_LINES;
        if (is_shallow && work->is_symmetric) most = EXACT_LINES;
        if (is_shallow && !work->is_symmetric && which == ROWS) most = SHALLOW_ROWS;
        if (starts_exact(work)) most = EXACT_LINES;
        counts[which] = pieces_of(work->sides[which].lines.length,
                                  efp_piece_size(work->engine, most, (size_t)2 * LANE_PADDING));
    }
    /* A few blocks must share out evenly, and those of a symmetric product are of two sizes. */
    for (;;) {
        for (int which = 0; which < SIDES; which++)
            cut_side(work, &work->sides[which], counts[which]);
        const size_t count = block_count(work);
        const int larger = work->sides[ROWS].block >= work->sides[COLUMNS].block ? ROWS : COLUMNS;
        if (threads == 1 || count >= 6 * threads || work->sides[larger].block <= SHALLOW_ROWS ||
            (count % threads == 0 && !work->is_symmetric))
            return;
        counts[larger]++;
        if (work->is_symmetric) counts[!larger]++;
    }
}

/* How many matrices of a stack go at once, if they are small enough and need only a sum. */
static size_t stacked_count(const job *work) {
    const efp_input *input = work->input;
    const size_t rows = work->sides[ROWS].lines.length, columns = work->sides[COLUMNS].lines.length;
    const size_t depth = work->summed.elements, largest = GREATEST(GREATEST(rows, columns), depth);
    const efp_axis *stack = &work->batch.axes[0];
    bool suits = input->form == TOTAL && work->wanted == 1U << SUM_REAL && work->terms.count == 1 &&
                 !work->sides[ROWS].drops && !work->sides[COLUMNS].drops && !starts_exact(work) &&
                 work->summed.axes[1].length == 1 &&
                 largest <= efp_piece_size(work->engine, LARGEST_STACKED, 4) &&
                 work->sides[COLUMNS].lines.stride.of[OUTPUT] == 1 &&
                 work->sides[ROWS].lines.stride.of[OUTPUT] == (ptrdiff_t)columns;
    if (!suits || !efp_loop_is_on(LOOP_STACKED_PRODUCTS)) return 0;
    if (stack->stride.of[OUTPUT] != (ptrdiff_t)(rows * columns)) return 1;
    size_t elements = GREATEST(rows * columns, GREATEST(rows, columns) * depth);
    return LEAST(stack->length,
                 efp_piece_size(work->engine, GREATEST(STACKED_ELEMENTS / elements, 1), 3));
}

/* The columns are the lanes, so they are the outputs that lie closer, unless those are few. */
static bool arrange_axes(job *work) {
    const efp_input *input = work->input;
    efp_walk *batch = &work->batch;
    int found[SIDES];
    work->origin = input->origin;
    efp_walk_arrange(&work->summed, input, input->reduced, &work->origin);
    efp_walk_arrange(batch, input, ~input->reduced, &work->origin);
    if (!work->summed.elements || !batch->elements ||
        !find_lines(batch->axes, batch->dimensions, UINT64_MAX, found))
        return false;
    const efp_axis first = batch->axes[found[ROWS]], second = batch->axes[found[COLUMNS]];
    const bool is_closer = labs(first.stride.of[OUTPUT]) < labs(second.stride.of[OUTPUT]);
    const efp_axis *near = is_closer ? &first : &second, *far = is_closer ? &second : &first;
    const bool are_few = near->length < SHORT_LINES && far->length > 4 * near->length &&
                         far->length > LARGEST_STACKED;
    work->sides[ROWS].lines = are_few ? *near : *far;
    work->sides[COLUMNS].lines = are_few ? *far : *near;
    int count = 0;
    for (int axis = 0; axis < batch->dimensions; axis++) {
        if (axis != found[ROWS] && axis != found[COLUMNS]) batch->axes[count++] = batch->axes[axis];
    }
    for (batch->dimensions = count; batch->dimensions < 2;)
        batch->axes[batch->dimensions++] = (efp_axis){.length = 1};
    return true;
}

/* A reduction is at its best where it reads along the steps, or makes six sums in one pass. */
static bool repays_packing(const job *work) {
    const size_t rows = work->sides[ROWS].lines.length, columns = work->sides[COLUMNS].lines.length;
    const size_t steps = work->summed.elements;
    bool reads_steps = true;
    for (int which = 0; which < SIDES; which++) {
        const int variable = variable_of(&work->sides[which]);
        reads_steps &= labs(work->summed.axes[0].stride.of[variable]) <
                       labs(work->sides[which].lines.stride.of[variable]);
    }
    const double share = work->takes_pivots ? 8 : reads_steps ? 3 : 1;
    const double outputs = (double)rows * (double)columns;
    return outputs >= share * FEWEST_OUTPUTS &&
           outputs * (double)steps >= share * FEWEST_PRODUCTS &&
           (!work->takes_pivots || LEAST(rows, columns) >= FEWEST_LINES) &&
           (!starts_exact(work) || steps >= FEWEST_LINES);
}

/* Returns the threads to use, or zero if a reduction would be faster. */
static int plan_product(job *work) {
    const efp_input *input = work->input;
    if (!arrange_axes(work)) return 0;
    unsigned given = ((1U << input->mask_count) - 1) << FIRST_MASK;
    for (int operand = 0; operand < GROUP; operand++)
        given |= (unsigned)(input->operands[operand].data != NULL) << operand;
    work->sides[COLUMNS].operands = varying_along(&work->sides[COLUMNS].lines);
    work->sides[ROWS].operands = given & ~work->sides[COLUMNS].operands;
    efp_terms_plan(&work->terms, input, work->wanted);
    work->quantities = 0;
    for (int i = 0; i < work->terms.count; i++)
        work->quantities |= 1U << work->terms.list[i].quantity;
    work->takes_pivots = has_pivots(input->form);
    work->is_plain = (work->formula.type == EFP_FLOAT32 || work->formula.type == EFP_FLOAT16) &&
                     efp_loop_is_on(LOOP_PLAIN_PRODUCTS);
    for (int which = 0; which < SIDES; which++) plan_side(work, which);
    work->stacked = stacked_count(work);

    if (!work->stacked && !work->engine->small_pieces && !repays_packing(work)) return 0;
    const size_t deepest = efp_piece_size(work->engine, MOST_DEPTH, 5);
    const size_t inner = work->summed.axes[0].length;
    efp_walk_cut_whole(&work->summed,
                       inner > deepest ? pieces_of(inner, pieces_of(inner, deepest)) : deepest,
                       false);
    work->depth = work->summed.size.rows * work->summed.size.columns;
    efp_walk_cut(&work->batch, 0, (efp_extent){1, GREATEST(work->stacked, 1)});
    work->batches = work->batch.views;
    work->is_symmetric = !work->totals && !work->stacked && is_symmetric(work) &&
                         efp_loop_is_on(LOOP_SYMMETRIC_PRODUCTS);
    const int threads = efp_threads_for(
        work->engine,
        (double)work->batch.elements * (2 + (double)work->summed.elements / PRODUCTS_PER_ELEMENT));
    cut_blocks(work, (size_t)threads);
    if (work->stacked) work->sides[ROWS].per_batch = work->sides[COLUMNS].per_batch = 1;
    return (int)LEAST((size_t)threads, block_count(work));
}
