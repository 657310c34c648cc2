/* Sums by group. Each group has a pair of integers on a grid that follows the data's size, and
 * what does not fit the grid goes straight to the group's digits. */
#include <math.h>
#include <stdlib.h>

#include "panel.h"
#include "team.h"

enum {
    BLOCK = 1024,
    HEADROOM = 2,      /* bits above the largest value seen */
    HIGHEST_TOP = 960, /* so that a bin, as a double, stays finite */
    LOW_PIECE = 26
};

typedef struct {
    int64_t upper, lower;
} bin;

typedef struct {
    bin *bins; /* one more than there are groups, for what is left out */
    efp_grid_scale scale;
    size_t added; /* elements since the bins were emptied */
} grid;

typedef struct {
    efp_panel panel;
    double range[2];
    grid grids[2]; /* one for each stream of the weights */
    efp_rows rows;
    int64_t ids[BLOCK], upper[BLOCK], lower[BLOCK];
} worker;

typedef struct {
    const efp_input *input;
    const double *edges;
    efp_totals *totals;
    efp_offsets origin;
    efp_team team;
    worker *workers[MAX_THREADS];
    efp_walk walk;
} job;

/* Returns the values of a cell, or NULL if it lies outside the blocks. */
static const double *load_cell(const job *work, efp_panel *panel, size_t number) {
    efp_cell cell;
    efp_walk_locate(&work->walk, number, &work->origin, &cell);
    efp_offsets ahead = efp_cell_ahead(&cell, 1);
    return efp_panel_load(panel, &cell, &ahead) ? efp_panel_whole(panel, VALUES) : NULL;
}

static int quantity_of(const job *work, int stream) {
    return stream == 1 && work->input->operands[WEIGHTS].is_complex ? SUM_IMAG : SUM_REAL;
}

/* Adds one field of some bins to the rows, in two pieces that doubles hold exactly. */
static void deposit_field(worker *self, const bin *bins, size_t n, bool upper, int unit) {
    double pieces[3][TILE_LANES];
    double weight = ldexp(1, unit);
    for (size_t i = 0; i < n; i++) {
        int64_t field = upper ? bins[i].upper : bins[i].lower;
        pieces[0][i] = (double)(field & -(INT64_C(1) << LOW_PIECE)) * weight;
        pieces[1][i] = (double)(field & ((INT64_C(1) << LOW_PIECE) - 1)) * weight;
    }
    for (int piece = 0; piece < 2; piece++)
        self->panel.kernel->deposit(&self->rows, pieces[piece], n, 1, pieces[2]);
}

static efp_status empty_bins(job *work, worker *self, int stream) {
    grid *from = &self->grids[stream];
    size_t groups = work->totals->count;
    int plane = plane_of(quantity_of(work, stream), FINITE);
    efp_status status = EFP_OK;
    if (from->added == 0) return status;
    for (size_t first = 0; first < groups && !status; first += TILE_LANES) {
        efp_lanes lanes = efp_tile_lanes(first, groups);
        bin *bins = from->bins + first;
        int64_t used = 0;
        for (size_t i = 0; i < lanes.n; i++) used |= bins[i].upper | bins[i].lower;
        if (!used) continue; /* pages of bins that were never touched stay that way */
        deposit_field(self, bins, lanes.n, true, from->scale.top - from->scale.bits);
        deposit_field(self, bins, lanes.n, false, from->scale.top - 2 * from->scale.bits);
        memset(bins, 0, lanes.n * sizeof(bin));
        efp_team_lock(&work->team);
        efp_totals_read(work->totals, plane, lanes, 1, &self->rows);
        status = efp_totals_write(work->totals, plane, lanes, &self->rows);
        efp_team_unlock(&work->team);
    }
    from->bins[groups] = (bin){0};
    from->added = 0;
    return status;
}

static efp_status add_misfits(job *work, worker *self, int stream, const double *weights,
                              size_t count) {
    efp_status status = EFP_OK;
    efp_team_lock(&work->team);
    for (size_t i = 0; i < count && !status; i++) {
        size_t group = (size_t)self->ids[self->panel.list[i]];
        if (group == work->totals->count) continue;
        double weight = element_of(weights, self->panel.list[i]);
        int plane =
            plane_of(quantity_of(work, stream), isfinite(weight) ? FINITE : class_of(weight));
        efp_number total;
        efp_totals_get(work->totals, plane, group, &total);
        efp_number_add_double(&total, isfinite(weight) ? weight : 1);
        status = efp_totals_set(work->totals, plane, group, &total);
    }
    efp_team_unlock(&work->team);
    return status;
}

static int top_for(const double *weights, size_t n, int bits) {
    double largest = 0;
    for (size_t i = 0; i < n; i++) {
        double size = fabs(element_of(weights, i));
        if (size < INFINITY && size > largest) largest = size;
    }
    int top = largest == 0 ? 0 : ilogb(largest) + 1 + HEADROOM;
    return GREATEST(LEAST(top, HIGHEST_TOP), LEAST_EXPONENT + 2 * bits);
}

static efp_status add_weights(job *work, worker *self, int stream) {
    efp_panel *panel = &self->panel;
    grid *to = &self->grids[stream];
    const double *weights = efp_panel_doubles(panel, WEIGHT_FIRST + stream);
    int64_t *const parts[2] = {self->upper, self->lower};
    size_t misfits = panel->kernel->quantize(weights, panel->size, to->scale, parts, panel->list);
    /* Moving the grid costs a visit to every bin, so it waits until that is repaid. */
    if (misfits * 64 > panel->size && (to->added == 0 || to->added >= work->totals->count)) {
        int top = top_for(weights, panel->size, to->scale.bits);
        efp_status status = top == to->scale.top ? EFP_OK : empty_bins(work, self, stream);
        if (status) return status;
        to->scale.top = top;
        misfits = panel->kernel->quantize(weights, panel->size, to->scale, parts, panel->list);
    }
    bin *bins = to->bins;
    for (size_t i = 0, n = panel->size; i < n; i++) {
        bin *sum = &bins[self->ids[i]];
        *sum = (bin){sum->upper + self->upper[i], sum->lower + self->lower[i]};
    }
    return misfits ? add_misfits(work, self, stream, weights, misfits) : EFP_OK;
}

static efp_status add_stream(job *work, worker *self, int stream) {
    size_t groups = work->totals->count;
    grid *to = &self->grids[stream];
    if (!to->bins) {
        /* The bins are emptied every 2**(62 - bits) elements: some 16 for each group. */
        int bits = LEAST(62 - 4 - (64 - __builtin_clzll(groups | 1)), 46);
        *to = (grid){.bins = calloc(groups + 1, sizeof(bin)), .scale = {bits, bits}};
        if (!to->bins) return EFP_NO_MEMORY;
    }
    efp_status status = EFP_OK;
    if (work->input->operands[WEIGHTS].data) {
        status = add_weights(work, self, stream);
    } else {
        for (size_t i = 0, n = self->panel.size; i < n; i++) to->bins[self->ids[i]].upper++;
    }
    to->added += self->panel.size;
    return !status && to->added >> (62 - to->scale.bits) ? empty_bins(work, self, stream) : status;
}

static efp_status group_cell(void *context, int thread, size_t number) {
    job *work = context;
    worker *self = work->workers[thread];
    efp_panel *panel = &self->panel;
    const double *values = load_cell(work, panel, number);
    efp_status status = self->rows.digits
                            ? EFP_OK
                            : efp_rows_create(&self->rows, LEAST(work->totals->count, TILE_LANES));
    if (!values || status) return status;
    panel->kernel->classify(values, panel->keep, panel->size, work->edges, work->totals->count,
                            self->ids);
    status = add_stream(work, self, 0);
    if (!status && panel->streams[WEIGHT_SECOND].data) status = add_stream(work, self, 1);
    return status ? status : efp_team_progress(&work->team, thread, panel->size * EFP_DIGITS);
}

static efp_status measure_cell(void *context, int thread, size_t number) {
    job *work = context;
    worker *self = work->workers[thread];
    const double *values = load_cell(work, &self->panel, number);
    if (values)
        self->panel.kernel->widen_range(values, self->panel.keep, self->panel.size, self->range);
    return efp_team_progress(&work->team, thread, self->panel.size);
}

/* Gives every cell to `task`, then gathers what the workers hold into the totals or `range`. */
static efp_status visit(job *work, const efp_engine *engine, efp_task *task, double range[2]) {
    const efp_input *input = work->input;
    work->origin = input->origin;
    efp_walk_arrange(&work->walk, input, UINT64_MAX, &work->origin);
    efp_walk_cut_whole(&work->walk, BLOCK, false);
    size_t capacity = work->walk.size.rows * work->walk.size.columns;
    double elements = (double)work->walk.elements;
    /* Each thread has its own bins, so many groups get one thread. */
    int threads =
        efp_threads_for(engine, range ? elements : elements * 4 * (work->totals->count <= 1 << 16));
    int hired = 0;
    for (; hired < threads; hired++) {
        char *memory = NULL;
        worker *self = work->workers[hired] =
            efp_allocate_with(sizeof *self, efp_panel_bytes(capacity), &memory);
        if (!self) break;
        memset(self, 0, offsetof(worker, ids));
        efp_panel_start(&self->panel, engine->kernel, input, capacity, memory);
        if (range) memcpy(self->range, range, sizeof self->range);
    }
    efp_team_start(&work->team, engine, hired);
    efp_status status =
        hired > 0 ? efp_team_run(&work->team, work->walk.cells, task, work) : EFP_NO_MEMORY;
    for (int thread = 0; thread < hired; thread++) {
        worker *self = work->workers[thread];
        if (range && !(self->range[0] > self->range[1]))
            engine->kernel->widen_range(self->range, NULL, 2, range);
        for (int stream = 0; stream < 2; stream++) {
            if (!status && !range) status = empty_bins(work, self, stream);
            free(self->grids[stream].bins);
        }
        efp_rows_destroy(&self->rows);
        free(self);
    }
    efp_team_finish(&work->team);
    return status;
}

efp_status efp_range(const efp_engine *engine, const efp_input *input, double range[2]) {
    job work;
    work.input = input;
    range[0] = INFINITY;
    range[1] = -INFINITY;
    return visit(&work, engine, measure_cell, range);
}

efp_status efp_group(const efp_engine *engine, const efp_input *input, const double *edges,
                     efp_totals *totals) {
    job work;
    work.input = input;
    work.edges = edges;
    work.totals = totals;
    return totals->count >> 40 ? EFP_NO_MEMORY : visit(&work, engine, group_cell, NULL);
}
