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
    LOW_PIECE = 26,
    LEVELS = 6, /* grids of falling size, for data of wide range */
    NAN_GRID = LEVELS,
    FEW_GROUPS = 1 << 16, /* up to here, several grids and threads cost little memory */
    FEW_MISFITS = 4
};

typedef struct {
    efp_bin *bins; /* one more than there are groups, for what is left out */
    efp_grid_scale scale;
    int plane;
    size_t added;  /* elements since the bins were emptied */
    bool is_stale; /* the last values did not fit */
} grid;

typedef struct {
    efp_panel panel;
    double range[2];
    grid grids[2][LEVELS + 1]; /* for each stream of the weights */
    efp_rows rows;
    int64_t *ids, *misfit_ids;
    double *misfits;
} worker;

typedef struct {
    const efp_input *input;
    efp_groups groups;
    efp_totals *totals;
    efp_offsets origin;
    efp_team team;
    efp_walk walk;
} job;

/* Returns the values of a cell, or NULL if it lies outside the blocks. */
static const double *load_cell(const job *work, efp_panel *panel, size_t number) {
    efp_cell cell;
    efp_walk_locate(&work->walk, number, &work->origin, &cell);
    efp_offsets ahead = efp_cell_ahead(&cell);
    if (!efp_panel_fetch(panel, &cell, &ahead)) return NULL;
    efp_panel_select(panel);
    return efp_panel_whole(panel, VALUES);
}

static int quantity_of(const job *work, int stream) {
    return stream == 1 && work->input->operands[WEIGHTS].is_complex ? SUM_IMAG : SUM_REAL;
}

/* Adds one field of some bins to the rows, in two pieces that doubles hold exactly. */
static void deposit_field(worker *self, const efp_bin *bins, size_t n, bool upper, int unit) {
    double pieces[3][PAGE_TOTALS];
    double weight = ldexp(1, unit);
    for (size_t i = 0; i < n; i++) {
        int64_t field = upper ? bins[i].upper : bins[i].lower;
        pieces[0][i] = (double)(field & -(INT64_C(1) << LOW_PIECE)) * weight;
        pieces[1][i] = (double)(field & ((INT64_C(1) << LOW_PIECE) - 1)) * weight;
    }
    for (int piece = 0; piece < 2; piece++)
        self->panel.kernel->deposit(&self->rows, pieces[piece], n, 1, pieces[2]);
}

static efp_status empty_bins(job *work, worker *self, grid *from) {
    size_t groups = work->totals->count;
    efp_status status = EFP_OK;
    if (from->added == 0) return status;
    for (size_t first = 0; first < groups && !status; first += PAGE_TOTALS) {
        efp_lanes lanes = efp_page_lanes(first, groups);
        efp_bin *bins = from->bins + first;
        int64_t used = 0;
        for (size_t i = 0; i < lanes.n; i++) used |= bins[i].upper | bins[i].lower;
        if (!used) continue; /* memory that was never touched stays that way */
        deposit_field(self, bins, lanes.n, true, from->scale.top - from->scale.bits);
        deposit_field(self, bins, lanes.n, false, from->scale.top - 2 * from->scale.bits);
        memset(bins, 0, lanes.n * sizeof(efp_bin));
        efp_team_lock(&work->team);
        efp_totals_read(work->totals, from->plane, lanes, 1, &self->rows);
        status = efp_totals_write(work->totals, from->plane, lanes, &self->rows);
        efp_team_unlock(&work->team);
        if (!status) status = efp_team_progress(&work->team, self, lanes.n);
    }
    from->bins[groups] = (efp_bin){0};
    from->added = 0;
    return status;
}

static efp_status add_to_digits(job *work, int quantity, size_t group, double weight) {
    int plane = plane_of(quantity, isfinite(weight) ? FINITE : (int)poison_kind(weight));
    efp_number total;
    efp_team_lock(&work->team);
    efp_totals_get(work->totals, plane, group, &total);
    efp_number_add_double(&total, isfinite(weight) ? weight : 1);
    efp_status status = efp_totals_set(work->totals, plane, group, &total);
    efp_team_unlock(&work->team);
    return status;
}

/* Makes room in a grid for a block more. A new grid counts in units of one. */
static efp_status reserve_bins(job *work, worker *self, grid *to, int plane) {
    if (to->bins) return to->added >> (62 - to->scale.bits) ? empty_bins(work, self, to) : EFP_OK;
    size_t groups = work->totals->count;
    /* The bins are emptied every 2**(62 - bits) elements: some 16 for each group. */
    int bits = LEAST(62 - 4 - (64 - __builtin_clzll(groups | 1)), 46);
    *to = (grid){.bins = calloc(groups + 1, sizeof(efp_bin)),
                 .scale = {bits, bits, groups > FEW_GROUPS},
                 .plane = plane,
                 .is_stale = true};
    return to->bins ? EFP_OK : EFP_NO_MEMORY;
}

static efp_status count_ids(job *work, worker *self, grid *to, int plane, const int64_t *ids,
                            size_t n) {
    efp_status status = reserve_bins(work, self, to, plane);
    if (status) return status;
    efp_bin *bins = to->bins;
    for (size_t i = 0; i < n; i++) bins[ids[i]].upper++;
    to->added += n;
    return EFP_OK;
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

/* Moving a grid costs a visit to every bin, so it waits until that is repaid. */
static efp_status rescale_grid(job *work, worker *self, grid *to, const double *weights, size_t n) {
    if (!to->is_stale || (to->added > 0 && to->added < work->totals->count)) return EFP_OK;
    int top = top_for(weights, n, to->scale.bits);
    bool is_near = top <= to->scale.top + HEADROOM && top > to->scale.top - 2 * HEADROOM;
    if (is_near) return EFP_OK;
    efp_status status = empty_bins(work, self, to);
    to->scale.top = top;
    return status;
}

static efp_status add_weights(job *work, worker *self, int stream) {
    efp_panel *panel = &self->panel;
    size_t groups = work->totals->count;
    int quantity = quantity_of(work, stream);
    const double *weights = efp_panel_doubles(panel, WEIGHT_FIRST + stream);
    const int64_t *ids = self->ids;
    efp_status status = EFP_OK;
    for (size_t level = 0, n = panel->size; n > 0 && !status; level++) {
        grid *to = &self->grids[stream][level];
        status = reserve_bins(work, self, to, plane_of(quantity, FINITE));
        if (!status) status = rescale_grid(work, self, to, weights, n);
        if (status) break;
        size_t misfits = panel->kernel->scatter(weights, ids, n, to->scale, to->bins, panel->list);
        to->added += n;
        bool goes_on = misfits > FEW_MISFITS && groups <= FEW_GROUPS;
        n = 0;
        to->is_stale = false;
        for (size_t i = 0; i < misfits && !status; i++) {
            int64_t id = ids[panel->list[i]];
            double weight = element_of(weights, panel->list[i]);
            if ((size_t)id == groups) continue;
            to->is_stale |= misfits > FEW_MISFITS && isfinite(weight);
            if (goes_on && isnan(weight)) {
                status = count_ids(work, self, &self->grids[stream][NAN_GRID],
                                   plane_of(quantity, NANS), &id, 1);
            } else if (goes_on && level + 1 < LEVELS && isfinite(weight)) {
                self->misfit_ids[n] = id;
                self->misfits[n++] = weight;
            } else {
                status = add_to_digits(work, quantity, (size_t)id, weight);
            }
        }
        weights = self->misfits;
        ids = self->misfit_ids;
    }
    return status;
}

static efp_status group_cell(void *context, void *member, size_t number) {
    job *work = context;
    worker *self = member;
    efp_panel *panel = &self->panel;
    const double *values = load_cell(work, panel, number);
    efp_status status = EFP_OK;
    if (!values) return status;
    panel->kernel->classify(values, panel->keep, panel->size, &work->groups, self->ids);
    if (!work->input->operands[WEIGHTS].data)
        status = count_ids(work, self, &self->grids[0][0], plane_of(SUM_REAL, FINITE), self->ids,
                           panel->size);
    for (int stream = 0; stream < 2 && !status; stream++) {
        if (panel->streams[WEIGHT_FIRST + stream].data) status = add_weights(work, self, stream);
    }
    return status ? status : efp_team_progress(&work->team, self, panel->size * EFP_DIGITS);
}

static efp_status measure_cell(void *context, void *member, size_t number) {
    job *work = context;
    worker *self = member;
    const double *values = load_cell(work, &self->panel, number);
    if (values)
        self->panel.kernel->widen_range(values, self->panel.keep, self->panel.size, self->range);
    return efp_team_progress(&work->team, self, self->panel.size);
}

static size_t capacity_of(const job *work) {
    return work->walk.size.rows * work->walk.size.columns;
}
static size_t list_bytes(const job *work) { return padded(capacity_of(work)) * sizeof(double); }
static size_t page_lanes(const job *work) {
    return work->totals ? LEAST(work->totals->count, PAGE_TOTALS) : 0;
}

static void start_worker(void *context, void *member, char *memory) {
    const job *work = context;
    worker *self = member;
    size_t list = list_bytes(work);
    *self = (worker){.range = {INFINITY, -INFINITY},
                     .ids = (int64_t *)memory,
                     .misfit_ids = (int64_t *)(memory + list),
                     .misfits = (double *)(memory + 2 * list),
                     .rows = efp_rows_at(memory + 3 * list, page_lanes(work))};
    efp_panel_start(&self->panel, work->team.engine->kernel, work->input, capacity_of(work),
                    memory + 3 * list + efp_rows_bytes(page_lanes(work)));
}

static void release_worker(void *member) {
    worker *self = member;
    for (int number = 0; number < 2 * (LEVELS + 1); number++)
        free(self->grids[number % 2][number / 2].bins);
}

/* Runs on the calling thread, once for each worker's grid. */
static efp_status empty_grid(void *context, void *self, size_t number) {
    job *work = context;
    worker *owner = work->team.workers[number / 2 / (LEVELS + 1)];
    return empty_bins(work, self, &owner->grids[number % 2][number / 2 % (LEVELS + 1)]);
}

/* Gives every cell to `task`, then gathers what the workers hold into the totals or `range`. */
static efp_status for_each_cell(job *work, const efp_engine *engine, efp_task *task,
                                double range[2]) {
    const efp_input *input = work->input;
    work->origin = input->origin;
    efp_walk_arrange(&work->walk, input, UINT64_MAX, &work->origin);
    efp_walk_cut_whole(&work->walk, efp_piece_size(engine, BLOCK, 16), false);
    double elements = (double)work->walk.elements;
    /* Each thread has its own bins, so many groups get one thread. */
    int threads = efp_threads_for(
        engine, range ? elements : elements * 4 * (work->totals->count <= FEW_GROUPS / LEVELS));
    efp_worker_kind kind = {sizeof(worker),
                            3 * list_bytes(work) + efp_rows_bytes(page_lanes(work)) +
                                efp_panel_bytes(capacity_of(work)),
                            start_worker, release_worker};
    efp_team *team = &work->team;
    efp_status status = efp_team_create(team, engine, threads, kind, work);
    if (!status) status = efp_team_run(team, work->walk.cells, task, work);
    if (!status && !range)
        status =
            efp_team_run_alone(team, (size_t)team->threads * 2 * (LEVELS + 1), empty_grid, work);
    for (int thread = 0; range && thread < team->threads; thread++) {
        const worker *self = team->workers[thread];
        if (!(self->range[0] > self->range[1]))
            engine->kernel->widen_range(self->range, NULL, 2, range);
    }
    efp_team_destroy(team);
    return status;
}

efp_status efp_range(const efp_engine *engine, const efp_input *input, double range[2]) {
    job work;
    work.input = input;
    work.totals = NULL;
    range[0] = INFINITY;
    range[1] = -INFINITY;
    fpu_state saved = fpu_enter();
    efp_status status = for_each_cell(&work, engine, measure_cell, range);
    fpu_leave(saved);
    return status;
}

static efp_groups measure_edges(const double *edges, size_t count) {
    efp_groups groups = {.count = count, .edges = edges};
    if (!edges) return groups;
    fpu_state saved = fpu_enter();
    groups.scale = (double)count / (edges[count] - edges[0]);
    for (size_t i = 0; i <= count; i++) {
        double error = fabs((edges[i] - edges[0]) * groups.scale - (double)i);
        groups.tolerance = error < 1 ? GREATEST(groups.tolerance, error) : 1; /* also for NaN */
    }
    groups.tolerance += (double)count * 0x1p-50; /* for the rounding of positions */
    fpu_leave(saved);
    return groups;
}

efp_status efp_group(const efp_engine *engine, const efp_input *input, const double *edges,
                     efp_totals *totals) {
    job work;
    work.input = input;
    work.groups = measure_edges(edges, totals->count);
    work.totals = totals;
    return totals->count >> 40 ? EFP_NO_MEMORY : for_each_cell(&work, engine, group_cell, NULL);
}
