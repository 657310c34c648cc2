/* Running sums. Elements become rows of digits, in which prefix sums are exact, and a value that
 * leaves a window is subtracted without a trace. */
#include <stdlib.h>

#include "panel.h"
#include "team.h"

enum {
    BLOCK = 512,        /* lanes of the rows, which stay in the first-level cache */
    CARRY_INTERVAL = 64 /* steps across lines; carrying also drops rows that fell out of use */
};

typedef struct {
    efp_panel panel;
    efp_rows rows[PLANES];    /* across lines, their sums so far; along a line, one block of it */
    efp_rows carried[PLANES]; /* along a line, the sum of the blocks before */
    const efp_rows *in_use[PLANES];
} worker;

/* A stretch of each line whose elements are all treated alike. */
typedef struct {
    size_t start;
    bool stores, drops;
    efp_walk walk;
} phase;

typedef struct {
    const efp_input *input;
    const efp_totals *start;
    const efp_formula *formula;
    efp_target target;
    size_t window, capacity;
    bool across;
    int phase_count;
    efp_team team;
    worker *workers[MAX_THREADS];
    efp_offsets origin;
    efp_walk lines;
    phase phases[3];
} job;

/* The plane's rows, made on first use. NULL if there is no memory. */
static efp_rows *rows_of(const job *work, worker *self, int plane) {
    efp_rows *rows = &self->rows[plane];
    if (!self->in_use[plane] &&
        (efp_rows_create(rows, work->capacity) || efp_rows_create(&self->carried[plane], 1)))
        return NULL;
    self->in_use[plane] = rows;
    return rows;
}

static efp_status add_to_count(const job *work, worker *self, int plane, size_t first, size_t end,
                               int sign) {
    efp_rows *rows = rows_of(work, self, plane);
    if (!rows) return EFP_NO_MEMORY;
    efp_rows_cover(rows, 0, 1);
    double *counts = efp_row(rows, 0);
    for (size_t lane = first; lane < end; lane++) counts[lane] += sign;
    return EFP_OK;
}

static efp_status add_stream(const job *work, worker *self, efp_stream_name name, int quantity,
                             int sign) {
    efp_panel *panel = &self->panel;
    if (!panel->streams[name].data) return EFP_OK;
    efp_rows *rows = rows_of(work, self, plane_of(quantity, FINITE));
    if (!rows) return EFP_NO_MEMORY;
    const double *values = efp_panel_doubles(panel, name);
    if (panel->kernel->deposit(rows, values, panel->size, sign, panel->scratch)) return EFP_OK;
    double *finite = efp_panel_output(panel, PRODUCT_HIGH);
    size_t poisoned = panel->kernel->multiply((const double *[3]){values}, panel->size,
                                              (double *[3]){finite}, panel->list);
    panel->kernel->deposit(rows, finite, panel->size, sign, panel->scratch);
    efp_status status = EFP_OK;
    for (size_t i = 0; i < poisoned && !status; i++) {
        size_t lane = panel->list[i];
        status = add_to_count(work, self, plane_of(quantity, class_of(element_of(values, lane))),
                              lane, lane + 1, sign);
    }
    return status;
}

static efp_status add_cell(const job *work, worker *self, const efp_cell *cell,
                           const efp_offsets *ahead, int sign) {
    efp_panel_load(&self->panel, cell, ahead);
    efp_status status = add_stream(work, self, VALUE_FIRST, SUM_REAL, sign);
    if (!status)
        status = add_stream(work, self, VALUE_SECOND,
                            work->input->operands[VALUES].is_complex ? SUM_IMAG : SUM_REAL, sign);
    if (status || (work->formula->form == TOTAL && !work->target.empty)) return status;
    if (efp_panel_count(&self->panel))
        return add_stream(work, self, KEPT, work->formula->count, sign);
    return add_to_count(work, self, plane_of(work->formula->count, FINITE), 0, self->panel.size,
                        sign);
}

/* Turns a block of a line into its prefix sums, and keeps the last for the next block. */
static efp_status sum_block(worker *self, int plane) {
    efp_rows *rows = &self->rows[plane];
    efp_rows *carried = &self->carried[plane];
    size_t n = self->panel.size;
    efp_rows_add(rows, 0, carried, 0, 1, 1);
    for (int k = rows->low; k < rows->high; k++)
        self->panel.kernel->prefix_sums(efp_row(rows, k), n);
    efp_rows_clear(carried);
    efp_rows_add(carried, 0, rows, n - 1, 1, 1);
    return efp_rows_carry(carried, 1);
}

static efp_status take_step(job *work, worker *self, const phase *stretch, const efp_cell *lines,
                            size_t step) {
    efp_cell cell;
    efp_offsets ahead = {0};
    efp_walk_locate(&stretch->walk, step, &lines->at, &cell);
    const efp_offsets *along = cell.stride;
    efp_advance(&cell.at, along, (ptrdiff_t)stretch->start);
    efp_advance(&ahead, along, work->across ? 1 : BLOCK);
    if (work->across) {
        cell.extent = lines->extent;
        cell.stride = lines->stride;
    }
    efp_lanes lanes = {(size_t)cell.at.of[OUTPUT], cell.extent.rows * cell.extent.columns,
                       cell.stride->of[OUTPUT], NULL};
    if (work->window) lanes.first -= (work->window - 1) * (size_t)along->of[OUTPUT];

    for (int plane = 0; plane < PLANES && !work->across; plane++)
        efp_rows_clear(&self->rows[plane]);
    efp_status status = add_cell(work, self, &cell, &ahead, 1);
    efp_advance(&cell.at, along, -(ptrdiff_t)work->window);
    if (!status && stretch->drops) status = add_cell(work, self, &cell, &ahead, -1);
    for (int plane = 0; plane < PLANES && !status; plane++) {
        if (!self->in_use[plane]) continue;
        if (!work->across) {
            status = sum_block(self, plane);
        } else if (step % CARRY_INTERVAL == CARRY_INTERVAL - 1) {
            status = efp_rows_carry(&self->rows[plane], lanes.n);
        }
    }
    if (status || !stretch->stores) return status;
    return efp_round_rows(self->panel.kernel, self->in_use, work->formula, lanes, work->target);
}

static efp_status run_lines(void *context, int thread, size_t number) {
    job *work = context;
    worker *self = work->workers[thread];
    efp_cell lines;
    efp_walk_locate(&work->lines, number, &work->origin, &lines);
    efp_lanes numbers = {(size_t)lines.at.of[INDEX], lines.extent.columns, lines.stride->of[INDEX],
                         NULL};
    for (int plane = 0; plane < PLANES; plane++) {
        efp_rows *sums = work->across ? &self->rows[plane] : &self->carried[plane];
        efp_rows_clear(sums);
        if (!work->start || !work->start->tiles[plane]) continue;
        if (!rows_of(work, self, plane)) return EFP_NO_MEMORY;
        efp_totals_read(work->start, plane, numbers, 1, sums);
    }
    efp_status status = EFP_OK;
    for (const phase *stretch = work->phases; stretch < work->phases + work->phase_count;
         stretch++) {
        for (size_t step = 0; step < stretch->walk.cells && !status; step++) {
            status = take_step(work, self, stretch, &lines, step);
            if (!status)
                status = efp_team_progress(&work->team, thread, self->panel.size * EFP_DIGITS);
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
    efp_walk_cut_whole(&stretch->walk, work->across ? 1 : BLOCK, true);
}

/* Returns the number of elements. */
static double plan(job *work) {
    efp_walk line;
    efp_walk_arrange(&line, work->input, work->input->reduced, NULL);
    efp_walk_arrange(&work->lines, work->input, ~work->input->reduced, &work->origin);
    int lane_axis = efp_walk_long_axis(&work->lines, 32);
    const efp_axis *lane = &work->lines.axes[lane_axis];
    bool follows_memory = efp_axis_spacing(lane) < efp_axis_spacing(&line.axes[0]);
    work->across = (lane->length >= 32 && follows_memory) ||
                   (line.elements < 64 && lane->length > line.elements);
    efp_walk_cut(&work->lines, lane_axis, (efp_extent){1, work->across ? BLOCK : 1});
    work->capacity =
        work->across ? work->lines.size.columns : GREATEST(LEAST(line.elements, BLOCK), 1);
    work->phase_count = 0;
    if (work->window) {
        plan_phase(work, &line, 0, work->window - 1, false);
        plan_phase(work, &line, work->window - 1, work->window, true);
    }
    plan_phase(work, &line, work->window, line.axes[0].length, true);
    return (double)line.elements * (double)work->lines.elements;
}

efp_status efp_run(const efp_engine *engine, const efp_input *input, size_t window,
                   const efp_totals *start, const efp_formula *formula, efp_target target) {
    job work;
    work.input = input;
    work.start = start;
    work.formula = formula;
    work.target = target;
    work.window = window;
    work.origin = input->origin;
    double elements = plan(&work);
    int threads = work.lines.cells > 1 ? efp_threads_for(engine, elements * EFP_DIGITS) : 1;
    int hired = 0;
    for (; hired < threads; hired++) {
        char *memory = NULL;
        worker *self = work.workers[hired] =
            efp_allocate_with(sizeof *self, efp_panel_bytes(work.capacity), &memory);
        if (!self) break;
        memset(self, 0, sizeof *self);
        efp_panel_start(&self->panel, engine->kernel, input, work.capacity, memory);
    }
    efp_team_start(&work.team, engine, hired);
    efp_status status =
        hired > 0 ? efp_team_run(&work.team, work.lines.cells, run_lines, &work) : EFP_NO_MEMORY;
    efp_team_finish(&work.team);
    for (int thread = 0; thread < hired; thread++) {
        for (int plane = 0; plane < PLANES; plane++) {
            efp_rows_destroy(&work.workers[thread]->rows[plane]);
            efp_rows_destroy(&work.workers[thread]->carried[plane]);
        }
        free(work.workers[thread]);
    }
    return status;
}
