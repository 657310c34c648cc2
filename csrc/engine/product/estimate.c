/* The first try at a block: its sums as balls. */
#include <math.h>

#include "product.h"

static size_t pitch_of_sums(const job *work, int quantity) {
    return work->sides[lane_side(work, quantity)].block;
}

static bool sums_ones(const job *work, int quantity) {
    return quantity == COUNT || (quantity == WEIGHT_REAL && work->formula.weight_is_count);
}

/* A NaN reaches all the sums of its line, unless the other side leaves some elements out. */
static void note_nan(const job *work, worker *self, const output_block *block, int quantity,
                     int which, const factor *own) {
    if (work->sides[!which].drops) return;
    double *poison = self->poison[quantity][which];
    for (int i = 0; i < own->stream_count; i++) {
        const double *norms = own->streams[i].norms;
        const size_t step = own->streams[i].lines > 1;
        for (size_t line = 0; line < block->lines[which]; line++)
            poison[line] = isnan(norms[line * step]) ? NAN : poison[line];
    }
}

/* Only the leading parts need a compensated sum, since the others are 2**-52 of those. */
static void add_term(const job *work, worker *self, const output_block *block,
                     const efp_term *term) {
    const int quantity = term->quantity, lanes = lane_side(work, quantity);
    factor factors[SIDES];
    for (int which = 0; which < SIDES; which++) {
        factors[which] = factor_of(work, self, block, term, which, self->is_plain);
        if (factors[which].count == 0) return;
    }
    for (int which = 0; which < SIDES; which++)
        note_nan(work, self, block, quantity, which, &factors[which]);
    efp_block_product product = {.sign = term->sign,
                                 .is_upper = block->is_diagonal && is_matrix(work, quantity),
                                 .sums = self->sums[quantity],
                                 .pitch = pitch_of_sums(work, quantity)};
    for (int i = 0; i < factors[!lanes].count; i++) {
        for (int j = 0; j < factors[lanes].count; j++) {
            product.rows = factors[!lanes].parts[i];
            product.columns = factors[lanes].parts[j];
            product.is_plain = self->is_plain || i + j > 0 || sums_ones(work, quantity);
            product.is_first = !has_bit(self->started, quantity);
            self->started |= 1U << quantity;
            if (i + j > 0) product.sums.high = product.sums.low;
            work->loops->multiply(&product);
        }
    }
}

static bool has_nan(const double *poison, size_t n) {
    bool found = false;
    for (size_t i = 0; i < n; i++) found |= isnan(poison[i]);
    return found;
}

/* A ball and a poison that fill a vector, for the sums that are alike in a row. */
typedef double uniform_sum[4][LANE_PADDING];

static void summarize_row(const job *work, worker *self, int quantity, size_t row, size_t column,
                          bool columns_have_nan, uniform_sum uniform) {
    efp_summary *summary = &self->rounder.summaries[quantity];
    const efp_balls sums = self->sums[quantity];
    const double *arrays[] = {sums.high, sums.low, sums.bound, self->poison[quantity][COLUMNS]};
    size_t lane = 0;
    efp_summary_clear(summary);
    summary->is_uniform = is_alike_in_row(work, quantity, row, &lane);
    const size_t first = is_matrix(work, quantity) ? row * pitch_of_sums(work, quantity) : 0;
    for (int i = 0; i < 4; i++) {
        for (size_t u = 0; summary->is_uniform && u < LANE_PADDING; u++)
            uniform[i][u] = arrays[i][i < 3 ? lane : 0];
        arrays[i] = summary->is_uniform ? uniform[i] : arrays[i] + column + (i < 3 ? first : 0);
    }
    efp_summary_add(summary, VALUE, arrays[0], 1);
    if (sums_ones(work, quantity)) return;
    if (!self->is_plain) efp_summary_add(summary, VALUE, arrays[1], 1);
    efp_summary_add(summary, BOUND, arrays[2], 1);
    if (isnan(self->poison[quantity][ROWS][row])) {
        efp_summary_add(summary, POISON, self->nans, 1);
    } else if (columns_have_nan) {
        efp_summary_add(summary, POISON, arrays[3], 1);
    }
}

static void list_unproved(worker *self, size_t row, size_t column) {
    unproved_list *list = &self->unproved[row / EXACT_LINES][column / EXACT_LINES];
    if (list->count < MOST_LISTED)
        list->places[list->count] =
            (uint16_t)(row % EXACT_LINES * EXACT_LINES + column % EXACT_LINES);
    list->count++;
}

static void round_estimates(const job *work, worker *self, const output_block *block) {
    unsigned have_nan = 0;
    uniform_sum uniform[QUANTITIES];
    for (int quantity = 0; quantity < QUANTITIES; quantity++)
        efp_summary_clear(&self->rounder.summaries[quantity]);
    EACH_BIT(q, work->quantities)
        have_nan |= (unsigned)has_nan(self->poison[q][COLUMNS], block->lines[COLUMNS]) << q;
    for (size_t row = 0; row < block->lines[ROWS]; row++) {
        const size_t column = first_column(block, row);
        if (row + 1 < block->lines[ROWS])
            efp_prefetch_outputs(&work->formula, work->target, lanes_of_row(work, block, row + 1));
        EACH_BIT(q, work->quantities)
            summarize_row(work, self, q, row, column, has_bit(have_nan, q), uniform[q]);
        uint32_t *lanes = self->rounder.unproved;
        const size_t count =
            work->engine->kernel->ball->finish(&work->formula, self->rounder.summaries,
                                               lanes_of_row(work, block, row), work->target, lanes);
        for (size_t i = 0; i < count; i++) list_unproved(self, row, column + lanes[i]);
    }
}

static efp_status progress_of_steps(job *work, worker *self, const output_block *block) {
    return efp_team_progress(&work->team, self,
                             (block->lines[ROWS] + block->lines[COLUMNS]) * work->depth +
                                 block->lines[ROWS] * block->lines[COLUMNS]);
}

/* Stores what it proves, and lists the other outputs. */
static efp_status estimate_block(job *work, worker *self, const output_block *block) {
    efp_count_loop(self->is_plain ? LOOP_PLAIN_PRODUCTS : LOOP_BLOCKED_PRODUCTS);
    self->started = 0;
    for (int i = 0; i < EXACT_BLOCKS * EXACT_BLOCKS; i++)
        self->unproved[i / EXACT_BLOCKS][i % EXACT_BLOCKS].count = 0;
    EACH_BIT(q, work->quantities) {
        for (int which = 0; which < SIDES; which++)
            memset(self->poison[q][which], 0, work->sides[which].block * sizeof(double));
    }
    efp_status status = EFP_OK;
    for (size_t view = 0; view < work->summed.views && !status; view++) {
        load_steps(work, self, block, view, work->takes_pivots);
        for (int i = 0; i < work->terms.count; i++)
            add_term(work, self, block, &work->terms.list[i]);
        status = progress_of_steps(work, self, block);
    }
    if (!status) round_estimates(work, self, block);
    return status;
}
