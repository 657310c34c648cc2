/* Running sums in rows of digits. They are exact, so a value that leaves a window is subtracted
 * without a trace. */
#include "scan.h"

enum {
    CARRY_INTERVAL = 64, /* steps of several lines; carrying also drops rows that fell out of use */
    MANY_LINES = 16,     /* enough to fill the vectors */
    SHORT_LINE = 64
};

static efp_rows *rows_of(digit_scan *self, int plane) {
    self->in_use[plane] = &self->rows[plane];
    return &self->rows[plane];
}

static void add_to_count(digit_scan *self, int plane, size_t first, size_t end, int sign) {
    efp_rows *rows = rows_of(self, plane);
    efp_rows_cover(rows, 0, 1);
    double *counts = efp_row(rows, 0);
    for (size_t lane = first; lane < end; lane++) counts[lane] += sign;
}

static void add_unusual(digit_scan *self, const efp_term *term, const double *const *factors,
                        size_t lane, int sign) {
    efp_number product;
    efp_number_clear(&product);
    double poison = efp_term_add_element(&self->loaded[sign < 0], term, factors, lane, &product);
    if (poison != 0 && !self->skips_poison)
        add_to_count(self, plane_of(term->quantity, poison_kind(poison)), lane, lane + 1, sign);
    if (efp_number_normalize(&product) != 0)
        efp_rows_add_number(rows_of(self, plane_of(term->quantity, FINITE)), lane, &product, sign);
}

/* Returns false, having added nothing, if a term of one factor has poison that is not listed. */
static bool deposit_term(const scan_plan *plan, digit_scan *self, const efp_term *term, int sign,
                         bool lists_poison) {
    efp_loaded_block *loaded = &self->loaded[sign < 0];
    efp_term_streams streams =
        efp_term_expand(loaded, term, plan->team.engine->flags_work, lists_poison);
    for (int number = 0; number < streams.count; number++) {
        if (!loaded->kernel->digits->deposit(rows_of(self, plane_of(term->quantity, FINITE)),
                                             streams.doubles[number], loaded->size,
                                             sign * term->sign, loaded->scratch))
            return false;
    }
    for (size_t i = 0; i < streams.unusual; i++)
        add_unusual(self, term, streams.factors, loaded->list[i], sign);
    return true;
}

/* Adds what enters, with a sign of 1, or what leaves. */
static void add_block(const scan_plan *plan, digit_scan *self, int sign) {
    efp_loaded_block *loaded = &self->loaded[sign < 0];
    for (int number = 0; number < self->terms.count; number++) {
        const efp_term *term = &self->terms.list[number];
        if (efp_term_is_all_ones(loaded, term)) {
            add_to_count(self, plane_of(term->quantity, FINITE), 0, loaded->size, sign);
        } else if (!deposit_term(plan, self, term, sign, false)) {
            deposit_term(plan, self, term, sign, true);
        }
    }
}

/* Adds the values at both ends of an integral's steps, times each part of half their lengths. The
 * first part has the sign, so only that counts poison. Inlined, its input would be on the stack of
 * every scan. */
__attribute__((noinline)) static bool add_steps(const scan_plan *plan, digit_scan *self,
                                                efp_block_view view) {
    static const efp_stream_name spare[] = {PAIR_HIGH, PAIR_LOW, PRODUCT_HIGH, PRODUCT_LOW};
    const efp_offsets *next = &plan->line.axes[0].stride;
    const size_t n = view.extent.columns;
    double *parts[POINT_BUFFERS];
    for (int i = 0; i < POINT_BUFFERS; i++)
        parts[i] = efp_loaded_output(&self->loaded[LEAVING], spare[i]);
    const efp_source points = efp_source_in(&view, plan->input, WEIGHTS, 0);
    const char *start = plan->input->steps == STEPS_BETWEEN_WEIGHTS ? points.data : NULL;
    const point_pairs ends = {points, start, points.data + next->of[WEIGHTS], n};
    if (halve_lengths(plan->team.engine->kernel, ends, parts, parts[0], parts[1]).end) return false;
    size_t first_low = 0;
    while (first_low < n && parts[1][first_low] == 0) first_low++;
    efp_input halved;
    memcpy(&halved, plan->input, offsetof(efp_input, axes));
    efp_offsets stride = *view.stride;
    stride.of[WEIGHTS] = sizeof(double);
    view.stride = &stride;
    view.at.of[WEIGHTS] = 0;
    efp_loaded_block *loaded = &self->loaded[ENTERING];
    loaded->input = &halved;
    for (int part = 0; part <= (first_low < n); part++) {
        halved.operands[WEIGHTS] = (efp_operand){(const char *)parts[part], .type = EFP_FLOAT64};
        self->skips_poison = part;
        for (int end = 0; end < 2; end++) {
            efp_block_view own = view;
            own.at.of[VALUES] += end * next->of[VALUES];
            efp_loaded_fetch(loaded, &own, &(efp_offsets){0});
            efp_loaded_select(loaded);
            add_block(plan, self, 1);
        }
    }
    loaded->input = plan->input;
    return true;
}

EFP_INLINE bool has_exact_prefixes(const double *digits, size_t n) {
    double size = 0;
    for (size_t i = 0; i < n; i++) size += __builtin_fabs(digits[i]);
    return size <= (double)(DIGIT_BASE << 7) * RUNNING_BLOCK;
}

/* Moves each element that leaves a lone line from its own lane to that of the step at which it
 * leaves (lemma "prefixes of digits"). */
static void gather_leaving(digit_scan *self, const scan_plan *plan, const step_stretch *stretch) {
    const size_t n = stretch->leaving, steps = stretch->outputs.n;
    uint32_t *gone = self->loaded[LEAVING].list;
    double *sums = self->loaded[LEAVING].scratch;
    sums[0] = 0;
    for (size_t i = 0; i < steps; i++)
        gone[i] = (uint32_t)LEAST(window_start(plan, self->step + i) - self->oldest, n);
    for (int plane = 0; plane < PLANES; plane++) {
        const efp_rows *rows = &self->rows[plane];
        for (int k = rows->low; k < rows->high; k++) {
            double *row = efp_row(rows, k);
            PRECONDITION(has_exact_prefixes(row, n));
            self->rounder.kernel->digits->prefix_sums(row, n);
            memcpy(sums + 1, row, n * sizeof *row);
            if (padded(n) > steps) memset(row + steps, 0, (padded(n) - steps) * sizeof *row);
            double before = 0;
#pragma GCC unroll 4
            for (size_t i = 0; i < steps; i++) {
                const double sum = sums[gone[i]];
                row[i] = sum - before;
                before = sum;
            }
        }
    }
}

/* Turns a block of a line into its prefix sums, and keeps the last for the next block
 * (lemma "prefixes of digits"). */
static efp_status sum_block(digit_scan *self, int plane, size_t n) {
    efp_rows *rows = &self->rows[plane];
    efp_rows *carried = &self->carried[plane];
    efp_rows_add(rows, 0, carried, 0, 1, 1);
    for (int k = rows->low; k < rows->high; k++) {
        PRECONDITION(has_exact_prefixes(efp_row(rows, k), n));
        self->rounder.kernel->digits->prefix_sums(efp_row(rows, k), n);
    }
    efp_rows_clear(carried);
    efp_rows_add(carried, 0, rows, n - 1, 1, 1);
    return efp_rows_carry(carried, 1);
}

static efp_status take_stretch(digit_scan *self, const scan_plan *plan, const line_tile *tile,
                               const step_stretch *stretch) {
    bool is_alone = tile->lines == 1;
    size_t n = stretch->outputs.n;
    efp_offsets ahead = {0};
    efp_advance(&ahead, &plan->line.axes[0].stride, (ptrdiff_t)stretch->steps);
    for (int plane = 0; plane < PLANES && is_alone; plane++) efp_rows_clear(&self->rows[plane]);
    if (plan->input->steps && !add_steps(plan, self, stretch->views[ENTERING]))
        return EFP_NOT_FINITE;
    for (int side = LEAVING; side >= ENTERING && !plan->input->steps; side--) {
        if (!stretch->has[side]) continue;
        efp_loaded_fetch(&self->loaded[side], &stretch->views[side], &ahead);
        efp_loaded_select(&self->loaded[side]);
        if (efp_form_is_wide(plan->input->form)) efp_terms_split_squares(&self->loaded[side]);
        efp_loaded_prefetch(&self->loaded[side]);
        add_block(plan, self, side == ENTERING ? 1 : -1);
        if (side == LEAVING && is_alone && plan->lengths) gather_leaving(self, plan, stretch);
    }
    efp_status status = EFP_OK;
    for (int plane = 0; plane < PLANES && !status; plane++) {
        if (!self->in_use[plane]) continue;
        if (is_alone) {
            status = sum_block(self, plane, n);
        } else if (self->stretches % CARRY_INTERVAL == CARRY_INTERVAL - 1) {
            status = efp_rows_carry(&self->rows[plane], n);
        }
    }
    if (status || !stretch->stores) return status;
    return efp_round_rows(&self->rounder, self->in_use, plan->formula, stretch->outputs,
                          plan->target);
}

static size_t digit_bytes(const scan_plan *plan) {
    return SIDES * efp_loaded_bytes(plan->capacity) +
           (size_t)__builtin_popcount(plan->planes) *
               (efp_rows_bytes(1) + efp_rows_bytes(plan->capacity));
}

static void prepare_digits(digit_scan *self, const scan_plan *plan, char *memory) {
    memset(self, 0, offsetof(digit_scan, loaded));
    self->rounder.kernel = plan->team.engine->kernel;
    efp_terms_plan(&self->terms, plan->input,
                   efp_quantities_for(plan->formula, plan->target.empty));
    for (int side = 0; side < SIDES; side++, memory += efp_loaded_bytes(plan->capacity))
        efp_loaded_start(&self->loaded[side], self->rounder.kernel, plan->input, plan->capacity,
                         memory);
    for (int plane = 0; plane < PLANES; plane++) {
        if (!(plan->planes >> plane & 1)) continue;
        self->carried[plane] = efp_rows_at(memory, 1);
        self->rows[plane] = efp_rows_at(memory + efp_rows_bytes(1), plan->capacity);
        memory += efp_rows_bytes(1) + efp_rows_bytes(plan->capacity);
    }
}

/* The sums before `self->step`, by plane, with a lane for each line. */
static efp_rows *digit_sums(digit_scan *self, const line_tile *tile) {
    return tile->lines > 1 ? self->rows : self->carried;
}

/* Goes back to before the first step. */
static efp_status start_digits(scan_worker *worker, const scan_plan *plan, const line_tile *tile) {
    digit_scan *self = &worker->digits;
    if (worker->digit_memory) prepare_digits(self, plan, worker->digit_memory);
    worker->digit_memory = NULL;
    efp_lanes numbers = {(size_t)tile->at.of[INDEX], tile->lines, tile->stride->of[INDEX], NULL};
    efp_status status = EFP_OK;
    self->step = self->stretches = 0;
    for (int plane = 0; plane < PLANES && !status; plane++) {
        efp_rows *sums = &digit_sums(self, tile)[plane];
        efp_rows_clear(sums);
        if (!plan->start || !plan->start->pages[plane]) continue;
        rows_of(self, plane);
        efp_totals_read(plan->start, plane, numbers, 1, sums);
        /* The window is that of a whole page. Carrying narrows it to these lines' own digits. */
        status = efp_rows_carry(sums, numbers.n);
    }
    return status;
}

/* Stores the outputs of `wanted`. Windows need a new start, and running sums go on from where they
 * are. */
static efp_status continue_digits(scan_worker *worker, scan_plan *plan, const line_tile *tile,
                                  step_range wanted) {
    digit_scan *self = &worker->digits;
    efp_status status = EFP_OK;
    efp_count_loop(LOOP_SCAN_IN_DIGITS);
    if (plan->window) self->step = self->oldest = window_start(plan, wanted.first);
    while (self->step < wanted.end && !status) {
        step_stretch stretch;
        next_stretch(plan, tile, wanted, self->step, self->oldest,
                     tile->lines > 1 ? 1 : plan->capacity, &stretch);
        status = take_stretch(self, plan, tile, &stretch);
        self->step += stretch.steps;
        self->oldest += stretch.leaving;
        self->stretches++;
        if (!status)
            status = efp_team_progress(&plan->team, worker, stretch.outputs.n * EFP_DIGITS);
    }
    return status;
}

/* Whether digits do well to give each of so many lines a lane. */
static bool digits_take_lanes(const scan_plan *plan, size_t lines) {
    const efp_engine *engine = plan->team.engine;
    return (lines >= efp_piece_size(engine, MANY_LINES, 4) && plan->is_across) ||
           (plan->end < efp_piece_size(engine, SHORT_LINE, 4) && lines > plan->end);
}

/* Stores the outputs of `wanted`. */
static efp_status run_digits(scan_worker *worker, scan_plan *plan, const line_tile *tile,
                             step_range wanted) {
    size_t lines = digits_take_lanes(plan, tile->lines) ? tile->lines : 1;
    efp_status status = EFP_OK;
    for (size_t line = 0; line < tile->lines && !status; line += lines) {
        line_tile part = tile_part(tile, line, lines);
        status = start_digits(worker, plan, &part);
        if (!status) status = continue_digits(worker, plan, &part, wanted);
    }
    return status;
}
