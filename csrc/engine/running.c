/* Running sums. Elements become pairs of doubles on one grid or, failing that, rows of digits. In
 * both, prefix sums are exact, and a value that leaves a window is subtracted without a trace. */
#include <math.h>
#include <stdlib.h>

#include "lane_sums.h"
#include "team.h"
#include "terms.h"

enum {
    CARRY_INTERVAL = 64, /* steps across lines; carrying also drops rows that fell out of use */
    MANY_LINES = 32,     /* enough to fill the vectors */
    SHORT_LINE = 64
};

typedef struct {
    efp_rows rows[PLANES];    /* across lines, their sums so far; along a line, one block of it */
    efp_rows carried[PLANES]; /* along a line, the sum of the blocks before */
    const efp_rows *in_use[PLANES];
    bool is_paired; /* that sum is in `pair` instead, and its count in `paired_count` */
    double pair[2], paired_count;
    efp_panel panels[2]; /* what enters, and what leaves */
    efp_lane_sums lane_sums;
    efp_rounder rounder;
} worker;

/* A stretch of each line whose elements are all treated alike. */
typedef struct {
    size_t start;
    bool stores, drops;
    efp_walk walk;
} phase;

typedef struct efp_lines {
    const efp_input *input;
    const efp_totals *start;
    const efp_formula *formula;
    efp_target target;
    size_t window, block, capacity;
    bool across;
    bool can_pair, counts; /* see plan_terms */
    efp_terms terms;
    int phase_count;
    efp_team team;
    unsigned planes; /* those that this input can reach */
    efp_offsets origin;
    efp_walk lines;
    phase phases[3];
} job;

static efp_rows *rows_of(worker *self, int plane) {
    self->in_use[plane] = &self->rows[plane];
    return &self->rows[plane];
}

static void add_to_count(worker *self, int plane, size_t first, size_t end, int sign) {
    efp_rows *rows = rows_of(self, plane);
    efp_rows_cover(rows, 0, 1);
    double *counts = efp_row(rows, 0);
    for (size_t lane = first; lane < end; lane++) counts[lane] += sign;
}

static void add_unusual(worker *self, const efp_term *term, efp_unusual element, size_t lane,
                        int sign) {
    if (element.poison != 0) {
        add_to_count(self, plane_of(term->quantity, poison_kind(element.poison)), lane, lane + 1,
                     sign);
        return;
    }
    efp_number product;
    efp_number_clear(&product);
    efp_number_add_product(&product, element.factors, term->count);
    if (efp_number_normalize(&product) == 0) return;
    efp_rows *rows = rows_of(self, plane_of(term->quantity, FINITE));
    efp_rows_cover(rows, product.low, product.high);
    for (int k = product.low; k < product.high; k++)
        efp_row(rows, k)[lane] += (double)(sign * DIGIT(&product, k));
}

/* Returns false, having added nothing, if a term of one factor has poison that is not listed. */
static bool deposit_term(const job *work, worker *self, const efp_term *term, int sign,
                         bool lists_poison) {
    efp_panel *panel = &self->panels[sign < 0];
    efp_term_streams streams =
        efp_term_expand(panel, term, work->team.engine->flags_work, lists_poison);
    for (int number = 0; number < streams.count; number++) {
        if (!panel->kernel->deposit(rows_of(self, plane_of(term->quantity, FINITE)),
                                    streams.doubles[number], panel->size, sign * term->sign,
                                    panel->scratch))
            return false;
    }
    for (size_t i = 0; i < streams.unusual; i++) {
        size_t lane = panel->list[i];
        add_unusual(self, term, efp_term_unusual(panel, term, streams.factors, lane), lane, sign);
    }
    return true;
}

/* Adds what enters, with a sign of 1, or what leaves. */
static void add_panel(const job *work, worker *self, int sign) {
    efp_panel *panel = &self->panels[sign < 0];
    for (int number = 0; number < work->terms.count; number++) {
        const efp_term *term = &work->terms.list[number];
        if (efp_term_is_all_ones(panel, term)) {
            add_to_count(self, plane_of(term->quantity, FINITE), 0, panel->size, sign);
        } else if (!deposit_term(work, self, term, sign, false)) {
            deposit_term(work, self, term, sign, true);
        }
    }
}

/* Turns a block of a line into its prefix sums, and keeps the last for the next block. */
static efp_status sum_block(worker *self, int plane, size_t n) {
    efp_rows *rows = &self->rows[plane];
    efp_rows *carried = &self->carried[plane];
    efp_rows_add(rows, 0, carried, 0, 1, 1);
    for (int k = rows->low; k < rows->high; k++)
        self->lane_sums.kernel->prefix_sums(efp_row(rows, k), n);
    efp_rows_clear(carried);
    efp_rows_add(carried, 0, rows, n - 1, 1, 1);
    return efp_rows_carry(carried, 1);
}

/* Takes the nearest double off a carried sum, and returns false if that is not finite. */
static bool take_double(efp_number *sum, double *taken) {
    *taken = efp_number_round(sum, efp_types[EFP_FLOAT64].format);
    if (isfinite(*taken)) efp_number_add_double(sum, -*taken);
    return isfinite(*taken);
}

/* Moves the carried digits into the pair, if they fit it. Counts of poison stay as they are. */
static void try_pairing(const job *work, worker *self) {
    int count_plane = plane_of(work->formula->count, FINITE);
    for (int plane = plane_of(SUM_IMAG, FINITE); plane < PLANES; plane++) {
        if (plane != count_plane && !efp_rows_empty(&self->carried[plane])) return;
    }
    efp_number sum;
    efp_rows_get(&self->carried[count_plane], 0, &sum);
    take_double(&sum, &self->paired_count);
    efp_rows_get(&self->carried[0], 0, &sum);
    self->is_paired = take_double(&sum, &self->pair[0]) && take_double(&sum, &self->pair[1]) &&
                      efp_number_normalize(&sum) == 0;
}

static void unpair(const job *work, worker *self) {
    const double parts[] = {self->pair[0], self->pair[1], self->paired_count};
    const int planes[] = {0, 0, plane_of(work->formula->count, FINITE)};
    for (int i = 0; i < 3; i++) efp_rows_clear(&self->carried[planes[i]]);
    for (int i = 0; i < 3; i++) {
        if (parts[i] == 0) continue;
        rows_of(self, planes[i]);
        self->lane_sums.kernel->deposit(&self->carried[planes[i]], &parts[i], 1, 1,
                                        self->panels[0].scratch);
    }
    self->is_paired = false;
}

/* Sums a block of a line into the lane sums. Returns false, having changed nothing, if it cannot.
 */
static bool sum_in_pairs(const job *work, worker *self, const phase *stretch) {
    const double *values[2] = {0};
    const double *kept[2] = {0};
    size_t n = self->panels[0].size;
    for (int side = 0; side <= stretch->drops; side++) {
        efp_panel *panel = &self->panels[side];
        if (panel->streams[VALUE_SECOND].data) return false;
        values[side] = efp_panel_doubles(panel, VALUE_FIRST);
        if (work->counts && efp_panel_count(panel)) kept[side] = efp_panel_doubles(panel, KEPT);
    }
    efp_lane_sums *sums = &self->lane_sums;
    efp_lane_sums_reset(sums, n);
    if (!sums->kernel->run_pairs(values[0], values[1], n, self->pair, efp_lane_sums_spare(sums)))
        return false;
    efp_lane_sums_add_spare(sums, SUM_REAL, 0, 2, 1, false);
    for (int kind = NANS; kind < PLANES_PER_QUANTITY; kind++) { /* the block has none of its own */
        if (efp_rows_empty(&self->carried[plane_of(SUM_REAL, kind)])) continue;
        double *counts = efp_lane_sums_counts(sums, SUM_REAL, kind);
        for (size_t lane = 0; lane < n; lane++) counts[lane] = 1;
    }
    if (kept[0]) { /* counts always fit */
        double count[2] = {self->paired_count, 0};
        sums->kernel->run_pairs(kept[0], kept[1], n, count, efp_lane_sums_spare(sums));
        efp_lane_sums_add_spare(sums, work->formula->count, 0, 2, 1, false);
        self->paired_count = count[0] + count[1];
    } else if (work->counts && work->window) {
        if (!stretch->drops) self->paired_count += (double)n;
        sums->of[work->formula->count].constant = (double)work->window;
    } else if (work->counts && work->formula->form == TOTAL && work->formula->min_count <= 0) {
        /* The count is only asked whether it is zero. */
        sums->of[work->formula->count].constant = self->paired_count = 1;
    } else if (work->counts) {
        double *counts = self->panels[0].scratch;
        for (int lane = 0; lane < (int)padded(n); lane++)
            counts[lane] = self->paired_count + lane + 1;
        efp_lane_sums_add_kept(sums, work->formula->count, counts);
        self->paired_count += (double)n;
    }
    return true;
}

static efp_status sum_in_digits(const job *work, worker *self, const phase *stretch, size_t step) {
    size_t n = self->panels[0].size;
    if (self->is_paired) unpair(work, self);
    for (int plane = 0; plane < PLANES && !work->across; plane++)
        efp_rows_clear(&self->rows[plane]);
    add_panel(work, self, 1);
    if (stretch->drops) add_panel(work, self, -1);
    efp_status status = EFP_OK;
    for (int plane = 0; plane < PLANES && !status; plane++) {
        if (!self->in_use[plane]) continue;
        if (!work->across) {
            status = sum_block(self, plane, n);
        } else if (step % CARRY_INTERVAL == CARRY_INTERVAL - 1) {
            status = efp_rows_carry(&self->rows[plane], n);
        }
    }
    if (work->can_pair) try_pairing(work, self);
    return status;
}

static efp_status take_step(job *work, worker *self, const phase *stretch, const efp_cell *lines,
                            size_t step) {
    efp_cell cell;
    efp_offsets ahead = {0};
    efp_walk_locate(&stretch->walk, step, &lines->at, &cell);
    const efp_offsets *along = cell.stride;
    efp_advance(&cell.at, along, (ptrdiff_t)stretch->start);
    efp_advance(&ahead, along, work->across ? 1 : RUNNING_BLOCK);
    if (work->across) {
        cell.extent = lines->extent;
        cell.stride = lines->stride;
    }
    efp_lanes lanes = {(size_t)cell.at.of[OUTPUT], cell.extent.rows * cell.extent.columns,
                       cell.stride->of[OUTPUT], NULL};
    if (work->window) lanes.first -= (work->window - 1) * (size_t)along->of[OUTPUT];
    for (int side = 0; side <= stretch->drops; side++) {
        efp_panel_fetch(&self->panels[side], &cell, &ahead);
        efp_panel_select(&self->panels[side]);
        efp_panel_prefetch(&self->panels[side]);
        efp_advance(&cell.at, along, -(ptrdiff_t)work->window);
    }
    if (self->is_paired && sum_in_pairs(work, self, stretch)) {
        return stretch->stores
                   ? efp_lane_sums_round(&self->lane_sums, &self->rounder, work->formula, lanes,
                                         work->target, &(size_t){0})
                   : EFP_OK;
    }
    efp_status status = sum_in_digits(work, self, stretch, step);
    if (status || !stretch->stores) return status;
    return efp_round_rows(&self->rounder, self->in_use, work->formula, lanes, work->target);
}

static efp_status run_lines(void *context, void *member, size_t number) {
    job *work = context;
    worker *self = member;
    efp_cell lines;
    efp_walk_locate(&work->lines, number, &work->origin, &lines);
    efp_lanes numbers = {(size_t)lines.at.of[INDEX], lines.extent.columns, lines.stride->of[INDEX],
                         NULL};
    for (int plane = 0; plane < PLANES; plane++) {
        efp_rows *sums = work->across ? &self->rows[plane] : &self->carried[plane];
        efp_rows_clear(sums);
        if (!work->start || !work->start->pages[plane]) continue;
        rows_of(self, plane);
        efp_totals_read(work->start, plane, numbers, 1, sums);
        /* The window is that of a whole page. Carrying narrows it to these lines' own digits. */
        efp_status status = efp_rows_carry(sums, numbers.n);
        if (status) return status;
    }
    self->is_paired = false;
    if (work->can_pair) try_pairing(work, self);
    efp_status status = EFP_OK;
    for (const phase *stretch = work->phases; stretch < work->phases + work->phase_count;
         stretch++) {
        for (size_t step = 0; step < stretch->walk.cells && !status; step++) {
            status = take_step(work, self, stretch, &lines, step);
            if (!status)
                status = efp_team_progress(&work->team, self, self->panels[0].size * EFP_DIGITS);
        }
    }
    return status;
}

static void plan_phase(job *work, const efp_walk *line, size_t start, size_t end, bool stores) {
    phase *stretch = &work->phases[work->phase_count++];
    stretch->start = start;
    stretch->stores = stores;
    stretch->drops = work->window && start >= work->window;
    efp_walk_copy(&stretch->walk, line);
    stretch->walk.axes[0].length = end - start;
    efp_walk_cut_whole(&stretch->walk, work->across ? 1 : work->block, true);
}

/* Returns the number of elements. */
static double plan(job *work, const efp_engine *engine) {
    size_t many_lines = efp_piece_size(engine, MANY_LINES, 4);
    work->block = efp_piece_size(engine, RUNNING_BLOCK, 16);
    efp_walk line;
    efp_walk_arrange(&line, work->input, work->input->reduced, NULL);
    efp_walk_arrange(&work->lines, work->input, ~work->input->reduced, &work->origin);
    int lane_axis = efp_walk_long_axis(&work->lines, many_lines);
    const efp_axis *lane = &work->lines.axes[lane_axis];
    bool follows_memory = efp_axis_spacing(lane) < efp_axis_spacing(&line.axes[0]);
    work->across =
        (lane->length >= many_lines && follows_memory) ||
        (line.elements < efp_piece_size(engine, SHORT_LINE, 4) && lane->length > line.elements);
    efp_walk_cut(&work->lines, lane_axis, (efp_extent){1, work->across ? work->block : 1});
    work->capacity =
        work->across ? work->lines.size.columns : GREATEST(LEAST(line.elements, work->block), 1);
    work->phase_count = 0;
    if (work->window) {
        plan_phase(work, &line, 0, work->window - 1, false);
        plan_phase(work, &line, work->window - 1, work->window, true);
    }
    plan_phase(work, &line, work->window, line.axes[0].length, true);
    return (double)line.elements * (double)work->lines.elements;
}

/* Pairs serve one real sum along a line, and with `counts` the formula's count beside it. */
static void plan_terms(job *work, bool marks_empty) {
    unsigned quantities = efp_quantities_for(work->formula, marks_empty);
    unsigned count = 1U << work->formula->count;
    efp_terms_plan(&work->terms, work->input, quantities);
    work->counts = quantities & count;
    work->can_pair = !work->across && (quantities & ~count) == 1U << SUM_REAL &&
                     !work->terms.has_products && !work->input->operands[VALUES].is_complex;
}

static unsigned planes_reached(const efp_terms *terms) {
    unsigned planes = 0;
    for (const efp_term *term = terms->list; term < terms->list + terms->count; term++)
        planes |= term->factors[0] == KEPT ? 1U << plane_of(term->quantity, FINITE)
                                           : planes_of(term->quantity);
    return planes;
}

static void start_worker(void *context, void *member, char *memory) {
    const job *work = context;
    worker *self = member;
    const efp_kernel *kernel = work->team.engine->kernel;
    memset(self, 0, offsetof(worker, panels));
    for (size_t side = 0; side < 2; side++, memory += efp_panel_bytes(work->capacity))
        efp_panel_start(&self->panels[side], kernel, work->input, work->capacity, memory);
    self->lane_sums.kernel = self->rounder.kernel = kernel;
    self->lane_sums.arena = (double *)memory;
    memory += efp_lane_sums_bytes(work->capacity);
    for (int plane = 0; plane < PLANES; plane++) {
        if (!(work->planes >> plane & 1)) continue;
        self->carried[plane] = efp_rows_at(memory, 1);
        self->rows[plane] = efp_rows_at(memory + efp_rows_bytes(1), work->capacity);
        memory += efp_rows_bytes(1) + efp_rows_bytes(work->capacity);
    }
}

efp_status efp_lines_create(const efp_engine *engine, const efp_input *input, size_t window,
                            const efp_totals *start, const efp_formula *formula,
                            efp_lines **lines) {
    *lines = NULL;
    if (!efp_form_is_known(formula->form)) return EFP_BAD_ARGUMENT;
    job *work = *lines = malloc(sizeof *work);
    if (!work) return EFP_NO_MEMORY;
    work->input = input;
    work->start = start;
    work->formula = formula;
    work->window = window;
    work->origin = input->origin;
    double elements = plan(work, engine);
    plan_terms(work, true); /* room for any target */
    work->planes = planes_reached(&work->terms) | (start ? efp_totals_planes(start) : 0);
    if (elements == 0) work->lines.cells = 0; /* there may be very many lines of nothing */
    int threads = work->lines.cells > 1 ? efp_threads_for(engine, elements * EFP_DIGITS) : 1;
    size_t plane_bytes = efp_rows_bytes(1) + efp_rows_bytes(work->capacity);
    efp_worker_kind kind = {.size = sizeof(worker),
                            .extra = 2 * efp_panel_bytes(work->capacity) +
                                     efp_lane_sums_bytes(work->capacity) +
                                     (size_t)__builtin_popcount(work->planes) * plane_bytes,
                            .start = start_worker};
    return efp_team_create(&work->team, engine, threads, kind, work);
}

efp_status efp_lines_run(efp_lines *work, efp_target target) {
    work->target = target;
    plan_terms(work, target.empty);
    return efp_team_run(&work->team, work->lines.cells, run_lines, work);
}

void efp_lines_destroy(efp_lines *work) {
    if (work) efp_team_destroy(&work->team);
    free(work);
}
