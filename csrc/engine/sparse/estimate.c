/* What the two ways to estimate share: reading a batch of rows, rounding its balls,
 * and handing what those do not prove to the general method. */
#include <math.h>

#include "sparse.h"

/* The odd line keeps the arrays from falling on the same cache sets. */
enum {
    BATCH_OUTPUTS = 512,
    BATCH_ARRAY = BATCH_OUTPUTS + LANE_PADDING,
    BALL_ARRAYS = 13,
    WIDENING_SHARE = 128
};

/* What a line's loop does. The last also raises tiny values. */
typedef enum { QUICK, WITH_TIES, SCALED } line_effort;

/* One thread's room. */
typedef struct {
    gatherer general;
    efp_sparse_sums sums;
    char *results;
    efp_summary summaries[QUANTITIES];
    uint32_t unproved[BATCH_OUTPUTS], left[BATCH_OUTPUTS];
    uint32_t starts[BATCH_OUTPUTS + MOST_STEPS]; /* of the rows that were last read */
    double retried[BATCH_OUTPUTS];
    bool empty[BATCH_OUTPUTS];
    size_t excess; /* of unproved floats, over the share that costs as much as a second part */
    line_effort effort;
    size_t batches_left; /* before a line is tried with the least effort again */
    char *memory;        /* for the way that is taken */
} estimator;

static bool is_variance(const sparse_call *call) {
    return call->formula.form == VARIANCE || call->formula.form == STD;
}

static bool has_long_integers(const sparse_call *call) {
    const efp_type type = call->input->operands[VALUES].type;
    return type == EFP_INT64 || type == EFP_UINT64;
}

static bool can_estimate(const sparse_call *call) {
    const efp_operand *values = &call->input->operands[VALUES];
    const efp_form form = call->formula.form;
    return !call->totals && !call->row_numbers &&
           (form == TOTAL || form == MEAN || is_variance(call)) &&
           !is_integer(call->formula.type) && !call->formula.is_complex && values->data &&
           !values->is_complex && !call->input->operands[WEIGHTS].is_complex &&
           call->lines.elements > 0 && column_count(call) <= INT32_MAX &&
           efp_loop_is_on(LOOP_SPARSE_SUMS);
}

static size_t estimator_bytes(void) { return sizeof(double) * BALL_ARRAYS * BATCH_ARRAY; }

/* A float has fewer bits where it is subnormal, and any other type has no more than its size (lemma
 * "size of a row"). */
static double value_step(efp_type type) {
    const int bits = type == EFP_FLOAT64   ? DBL_MANT_DIG
                     : type == EFP_FLOAT32 ? FLT_MANT_DIG
                                           : 8 * efp_types[type].size;
    return LOWER_BOUND(power_of_two(1 - bits));
}

static void start_estimator(estimator *self, sparse_call *call, char *memory) {
    const efp_input *input = call->input;
    double *arrays[BALL_ARRAYS];
    for (int i = 0; i < BALL_ARRAYS; i++)
        arrays[i] = take_memory(&memory, BATCH_ARRAY * sizeof(double));
    self->sums = (efp_sparse_sums){.is_narrow = call->formula.type != EFP_FLOAT64,
                                   .is_mean = call->formula.form == MEAN,
                                   .is_variance = is_variance(call),
                                   .is_scaled = is_variance(call),
                                   .counts = call->quantities >> COUNT & 1,
                                   .skips_nan = input->skip_nan,
                                   .has_masks = input->mask_count > 0,
                                   .value_step = value_step(input->operands[VALUES].type),
                                   .sum = {arrays[0], arrays[1], arrays[2]},
                                   .weight = {arrays[3], arrays[4], arrays[5]},
                                   .count = arrays[6],
                                   .poison = arrays[7],
                                   .squares = {arrays[8], arrays[9], arrays[10]},
                                   .scales = arrays[11]};
    self->results = (char *)arrays[12];
    self->effort = QUICK;
    self->batches_left = self->excess = 0;
    self->memory = memory;
    for (int q = 0; q < QUANTITIES; q++) efp_summary_clear(&self->summaries[q]);
    if (self->sums.counts) efp_summary_add(&self->summaries[COUNT], VALUE, self->sums.count, 1);
}

/* Consecutive rows, whose starts the estimator has. */
typedef struct {
    span rows;
    size_t first_entry, entries;
} row_batch;

/* Takes as many of the rows as have at most `most` entries together. It takes none if a start is
 * bad, which the general method then reports. */
static row_batch read_starts(estimator *self, span rows, size_t most) {
    const sparse_call *call = self->general.call;
    const efp_matrix *matrix = &call->input->matrix;
    uint32_t *starts = self->starts;
    row_batch batch = {{rows.first, rows.first}, efp_index_at(matrix->starts, rows.first), 0};
    if (batch.first_entry > matrix->entries) return batch;
    most = LEAST(most, matrix->entries - batch.first_entry);
    size_t n = length_of(rows);
    starts[0] = 0;
    uint32_t greatest = call->engine->kernel->sparse->read_indices(
        &matrix->starts, rows.first + 1, n, batch.first_entry, starts + 1);
    uint32_t falls = 0;
    for (size_t i = 0; i < n; i++) falls |= starts[i + 1] - starts[i];
    if (greatest > INT32_MAX || falls > INT32_MAX) return batch;
    while (starts[n] > most) n--;
    batch.rows.end += n;
    batch.entries = starts[n];
    return batch;
}

static efp_status read_columns(const sparse_call *call, row_batch batch, uint32_t *columns) {
    if (batch.entries == 0) return EFP_OK;
    const uint32_t greatest = call->engine->kernel->sparse->read_indices(
        &call->input->matrix.columns, batch.first_entry, batch.entries, 0, columns);
    return greatest < column_count(call) ? EFP_OK : EFP_BAD_ID;
}

/* This needs room for twice the entries. Returns false for integers that doubles may not hold. */
static bool read_weights(const sparse_call *call, row_batch batch, double *weights) {
    if (batch.entries == 0) return true;
    const efp_operand *given = &call->input->operands[WEIGHTS];
    const size_t size = size_of_operand(given);
    const efp_source source = {
        given->data + batch.first_entry * size, 0, (ptrdiff_t)size, LOOK_AHEAD, given->type, false};
    return !call->engine->kernel->load->load(source, (efp_extent){1, batch.entries}, weights,
                                             weights + batch.entries);
}

static void move_ball(efp_balls balls, bool has_low, size_t from, size_t to) {
    balls.high[to] = balls.high[from];
    if (has_low) balls.low[to] = balls.low[from];
    balls.bound[to] = balls.bound[from];
}

static void summarize_ball(efp_summary *summary, efp_balls balls, bool has_low) {
    efp_summary_clear(summary);
    efp_summary_add(summary, VALUE, balls.high, 1);
    efp_summary_add(summary, VALUE, has_low ? balls.low : NULL, 1);
    efp_summary_add(summary, BOUND, balls.bound, 1);
}

EFP_INLINE void copy_result(char *to, const char *from, size_t size) {
    size == 8 ? memcpy(to, from, 8) : size == 4 ? memcpy(to, from, 4) : memcpy(to, from, size);
}

static size_t finish_sums(estimator *self, size_t n, char *results, uint32_t *unproved) {
    const sparse_call *call = self->general.call;
    const efp_sparse_sums *sums = &self->sums;
    efp_summary *summaries = self->summaries;
    summarize_ball(&summaries[SUM_REAL], sums->sum, !sums->is_narrow);
    efp_summary_add(&summaries[SUM_REAL], POISON, sums->poison, 1);
    if (sums->is_mean || sums->is_variance)
        summarize_ball(&summaries[WEIGHT_REAL], sums->weight, !sums->is_narrow);
    if (sums->is_variance) summarize_ball(&summaries[SQUARES], sums->squares, !sums->is_narrow);
    if (sums->is_scaled) summaries[SUM_REAL].scales = sums->scales;
    return call->engine->kernel->ball->finish(&call->formula, summaries,
                                              (efp_lanes){.n = n, .step = 1},
                                              (efp_target){results, NULL}, unproved);
}

/* Moves the sums of `count` unproved outputs to the front, and has `finish` try those. */
static size_t round_again(estimator *self, size_t count) {
    const sparse_call *call = self->general.call;
    const efp_sparse_sums *sums = &self->sums;
    uint32_t *unproved = self->unproved;
    for (size_t i = 0; i < padded(count); i++) {
        const size_t from = i < count ? unproved[i] : 0;
        move_ball(sums->sum, !sums->is_narrow, from, i);
        if (sums->is_mean) move_ball(sums->weight, !sums->is_narrow, from, i);
        if (sums->counts) sums->count[i] = sums->count[from];
        sums->poison[i] = isnan(sums->sum.bound[i]) ? NAN : 0;
    }
    const size_t left = finish_sums(self, count, (char *)self->retried, self->left);
    const size_t size = efp_result_size(&call->formula);
    for (size_t i = 0; i < count; i++)
        copy_result(self->results + unproved[i] * size, (char *)self->retried + i * size, size);
    for (size_t i = 0; i < left; i++) unproved[i] = unproved[self->left[i]];
    return left;
}

static bool has_short_rounding(const estimator *self) {
    const efp_formula *formula = &self->general.call->formula;
    return !self->sums.is_scaled && is_float_or_double(formula->type) &&
           formula->initial[0][0] == 0 && formula->initial[0][1] == 0 &&
           !formula->zero_weight_fails;
}

/* Fills the estimator's results, and returns the number of unproved ones. With a short rounding,
 * the sums stay as they are unless it `retries`. */
static size_t round_sums(estimator *self, size_t n, bool retries) {
    const sparse_call *call = self->general.call;
    const efp_formula *formula = &call->formula;
    const efp_sparse_loops *loops = call->engine->kernel->sparse;
    if (call->target.empty)
        loops->mark_empty(self->sums.count, efp_least_count(formula), n, self->empty);
    if (self->sums.is_scaled) return finish_sums(self, n, self->results, self->unproved);
    if (!has_short_rounding(self)) {
        for (uint32_t i = 0; i < n; i++) self->unproved[i] = i;
        return round_again(self, n);
    }
    const size_t count = loops->round(&self->sums, formula->type, formula->min_count, n,
                                      self->results, self->unproved);
    return count && retries ? round_again(self, count) : count;
}

/* Weights such as 0.25 with an error in its last place put many floats beside a tie. A thread that
 * meets enough of those keeps two parts from then on. Returns whether it starts to now. */
static bool widens(estimator *self, size_t unproved, size_t n) {
    const sparse_call *call = self->general.call;
    if (!self->sums.is_narrow) return false;
    self->excess += unproved;
    const size_t sums = call->formula.form == TOTAL ? 1 : 4; /* in cost, with the division */
    self->excess -= LEAST(self->excess, sums * n / WIDENING_SHARE);
    const size_t outputs = call->input->groups.count * call->lines.elements;
    if (self->excess <= 1 + outputs / WIDENING_SHARE / 16) return false;
    self->sums.is_narrow = false;
    return true;
}

/* Whether scaling would help, judging by one of the sums that `round_again` has just tried. */
static bool are_tiny(const estimator *self) {
    return !self->sums.is_scaled && self->sums.sum.bound[0] < NOT_A_BOUND(0x1p-700);
}

/* Sums the outputs that were deferred in this view. */
static efp_status sum_deferred(estimator *self, efp_block_view view) {
    if (self->general.row_count == 0) return EFP_OK;
    efp_count_loop(LOOP_SPARSE_UNPROVED);
    view.extent.columns = 1;
    efp_status status = sum_list(&self->general, view);
    clear_list(&self->general);
    return status;
}

/* Leaves one output to the general method. The estimate must not write it afterwards. */
static efp_status defer(estimator *self, const efp_block_view *view, size_t row, size_t lane) {
    span entries;
    efp_status status = find_entries(self->general.call, row, &entries);
    if (!status && !has_room(&self->general, entries)) status = sum_deferred(self, *view);
    if (!status) status = make_room_for(&self->general, entries);
    return status ? status : list_row(&self->general, row, lane, entries);
}
