/* Sums by group. Each group has a pair of integers on a grid that follows the data's size, and
 * what does not fit the grid goes straight to the group's digits. */
#include <math.h>
#include <stdlib.h>

#include "team.h"
#include "terms.h"

enum {
    BLOCK = 1024,
    HEADROOM = 2,      /* bits above the largest value seen */
    HIGHEST_TOP = 960, /* so that a bin, as a double, stays finite */
    LOW_PIECE = 26,
    LEVELS = 6, /* grids of falling size, for data of wide range */
    NAN_GRID = LEVELS,
    STREAM_GRIDS = LEVELS + 1,
    FEW_GROUPS = 1 << 16, /* up to here, several grids and threads cost little memory */
    FEW_MISFITS = 4
};

typedef struct {
    efp_bin *bins; /* one more than there are groups, for what is left out */
    efp_grid_scale scale;
    int plane, sign;
    size_t added;  /* elements since the bins were emptied */
    bool is_stale; /* the last values did not fit */
} grid;

typedef struct {
    efp_panel panel;
    double range[2];
    grid *grids; /* STREAM_GRIDS for each stream of each term */
    size_t grid_count;
    efp_rows rows;
    int64_t *ids, *misfit_ids;
    double *misfits;
} worker;

typedef struct {
    const efp_input *input;
    efp_groups groups;
    efp_totals *totals;
    efp_terms terms;
    efp_offsets origin;
    efp_team team;
    efp_walk walk;
} job;

/* Returns one operand of a cell, or NULL if it lies outside the blocks. */
static const double *load_cell(const job *work, efp_panel *panel, size_t number, int operand) {
    efp_cell cell;
    efp_walk_locate(&work->walk, number, &work->origin, &cell);
    efp_offsets ahead = efp_cell_ahead(&cell);
    if (!efp_panel_fetch(panel, &cell, &ahead)) return NULL;
    efp_panel_select(panel);
    return efp_panel_whole(panel, operand);
}

/* Each factor after the first doubles the streams of a term. */
static size_t grids_of(const efp_term *term) { return (size_t)STREAM_GRIDS << (term->count - 1); }

static size_t grid_count(const job *work) {
    size_t count = 0;
    for (int number = 0; number < work->terms.count; number++)
        count += grids_of(&work->terms.list[number]);
    return count;
}

/* Adds one field of some bins to the rows, in two pieces that doubles hold exactly. */
static void deposit_field(worker *self, const efp_bin *bins, size_t n, bool upper, int unit,
                          int sign) {
    double pieces[3][PAGE_TOTALS];
    double weight = ldexp(1, unit);
    for (size_t i = 0; i < n; i++) {
        int64_t field = upper ? bins[i].upper : bins[i].lower;
        pieces[0][i] = (double)(field & -(INT64_C(1) << LOW_PIECE)) * weight;
        pieces[1][i] = (double)(field & ((INT64_C(1) << LOW_PIECE) - 1)) * weight;
    }
    for (int piece = 0; piece < 2; piece++)
        self->panel.kernel->deposit(&self->rows, pieces[piece], n, sign, pieces[2]);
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
        deposit_field(self, bins, lanes.n, true, from->scale.top - from->scale.bits, from->sign);
        deposit_field(self, bins, lanes.n, false, from->scale.top - 2 * from->scale.bits,
                      from->sign);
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

/* Adds the product of `count` finite factors. */
static efp_status add_to_digits(job *work, int plane, size_t group, const double *factors,
                                int count) {
    efp_number total;
    efp_team_lock(&work->team);
    efp_totals_get(work->totals, plane, group, &total);
    if (count == 1) {
        efp_number_add_double(&total, factors[0]);
    } else {
        efp_number_add_product(&total, factors, count);
    }
    efp_status status = efp_totals_set(work->totals, plane, group, &total);
    efp_team_unlock(&work->team);
    return status;
}

static efp_status add_double(job *work, int quantity, size_t group, double value) {
    int plane = plane_of(quantity, isfinite(value) ? FINITE : (int)poison_kind(value));
    return add_to_digits(work, plane, group, &(double){isfinite(value) ? value : 1}, 1);
}

/* Makes room in a grid for a block more. A new grid counts in units of one. */
static efp_status reserve_bins(job *work, worker *self, grid *to, int plane, int sign) {
    if (to->bins) return to->added >> (62 - to->scale.bits) ? empty_bins(work, self, to) : EFP_OK;
    size_t groups = work->totals->count;
    /* The bins are emptied every 2**(62 - bits) elements: some 16 for each group. */
    int bits = LEAST(62 - 4 - (64 - __builtin_clzll(groups | 1)), 46);
    *to = (grid){.bins = calloc(groups + 1, sizeof(efp_bin)),
                 .scale = {bits, bits, groups > FEW_GROUPS},
                 .plane = plane,
                 .sign = sign,
                 .is_stale = true};
    return to->bins ? EFP_OK : EFP_NO_MEMORY;
}

static efp_status count_ids(job *work, worker *self, grid *to, int plane, const int64_t *ids,
                            size_t n) {
    efp_status status = reserve_bins(work, self, to, plane, 1);
    if (status) return status;
    efp_bin *bins = to->bins;
    for (size_t i = 0; i < n; i++) bins[ids[i]].upper++;
    to->added += n;
    return EFP_OK;
}

static int top_for(const double *values, size_t n, int bits) {
    double largest = 0;
    for (size_t i = 0; i < n; i++) {
        double size = fabs(element_of(values, i));
        if (size < INFINITY && size > largest) largest = size;
    }
    int top = largest == 0 ? 0 : ilogb(largest) + 1 + HEADROOM;
    return GREATEST(LEAST(top, HIGHEST_TOP), LEAST_EXPONENT + 2 * bits);
}

/* Moving a grid costs a visit to every bin, so it waits until that is repaid. */
static efp_status rescale_grid(job *work, worker *self, grid *to, const double *values, size_t n) {
    if (!to->is_stale || (to->added > 0 && to->added < work->totals->count)) return EFP_OK;
    int top = top_for(values, n, to->scale.bits);
    bool is_near = top <= to->scale.top + HEADROOM && top > to->scale.top - 2 * HEADROOM;
    if (is_near) return EFP_OK;
    efp_status status = empty_bins(work, self, to);
    to->scale.top = top;
    return status;
}

static efp_status add_stream(job *work, worker *self, const efp_term *term, const double *values,
                             grid grids[STREAM_GRIDS]) {
    efp_panel *panel = &self->panel;
    size_t groups = work->totals->count;
    int quantity = term->quantity;
    const int64_t *ids = self->ids;
    efp_status status = EFP_OK;
    for (size_t level = 0, n = panel->size; n > 0 && !status; level++) {
        grid *to = &grids[level];
        status = reserve_bins(work, self, to, plane_of(quantity, FINITE), term->sign);
        if (!status) status = rescale_grid(work, self, to, values, n);
        if (status) break;
        size_t misfits = panel->kernel->scatter(values, ids, n, to->scale, to->bins, panel->list);
        to->added += n;
        bool goes_on = misfits > FEW_MISFITS && groups <= FEW_GROUPS;
        n = 0;
        to->is_stale = false;
        for (size_t i = 0; i < misfits && !status; i++) {
            int64_t id = ids[panel->list[i]];
            double value = element_of(values, panel->list[i]);
            if ((size_t)id == groups) continue;
            to->is_stale |= misfits > FEW_MISFITS && isfinite(value);
            if (goes_on && isnan(value)) {
                status = count_ids(work, self, &grids[NAN_GRID], plane_of(quantity, NANS), &id, 1);
            } else if (goes_on && level + 1 < LEVELS && isfinite(value)) {
                self->misfit_ids[n] = id;
                self->misfits[n++] = value;
            } else {
                status = add_double(work, quantity, (size_t)id, term->sign * value);
            }
        }
        values = self->misfits;
        ids = self->misfit_ids;
    }
    return status;
}

static efp_status add_term(job *work, worker *self, const efp_term *term, grid *grids) {
    efp_panel *panel = &self->panel;
    if (term->factors[0] == KEPT) /* what is left out has no group */
        return count_ids(work, self, grids, plane_of(term->quantity, FINITE), self->ids,
                         panel->size);
    efp_term_streams streams = efp_term_expand(panel, term, work->team.engine->flags_work, false);
    efp_status status = EFP_OK;
    /* These come first, since a scatter overwrites the list. */
    for (size_t i = 0; i < streams.unusual && !status; i++) {
        size_t group = (size_t)self->ids[panel->list[i]];
        if (group == work->totals->count) continue;
        efp_unusual element = efp_term_unusual(panel, term, streams.factors, panel->list[i]);
        status = element.poison != 0 ? add_double(work, term->quantity, group, element.poison)
                                     : add_to_digits(work, plane_of(term->quantity, FINITE), group,
                                                     element.factors, term->count);
    }
    for (int number = 0; number < streams.count && !status; number++, grids += STREAM_GRIDS)
        status = add_stream(work, self, term, streams.doubles[number], grids);
    return status;
}

static efp_status group_cell(void *context, void *member, size_t number) {
    job *work = context;
    worker *self = member;
    efp_panel *panel = &self->panel;
    const double *keys = load_cell(work, panel, number, GROUP);
    efp_status status = EFP_OK;
    if (!keys) return status;
    panel->kernel->classify(keys, panel->keep, panel->size, &work->groups, self->ids);
    grid *grids = self->grids;
    for (int i = 0; i < work->terms.count && !status; i++) {
        status = add_term(work, self, &work->terms.list[i], grids);
        grids += grids_of(&work->terms.list[i]);
    }
    return status ? status : efp_team_progress(&work->team, self, panel->size * EFP_DIGITS);
}

static efp_status measure_cell(void *context, void *member, size_t number) {
    job *work = context;
    worker *self = member;
    const double *values = load_cell(work, &self->panel, number, VALUES);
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
    memory += 3 * list + efp_rows_bytes(page_lanes(work));
    efp_panel_start(&self->panel, work->team.engine->kernel, work->input, capacity_of(work),
                    memory);
    self->grid_count = grid_count(work);
    self->grids =
        memset(memory + efp_panel_bytes(capacity_of(work)), 0, self->grid_count * sizeof(grid));
}

static void release_worker(void *member) {
    worker *self = member;
    for (size_t number = 0; number < self->grid_count; number++) free(self->grids[number].bins);
}

/* Runs on the calling thread, once for each worker's grid. */
static efp_status empty_grid(void *context, void *self, size_t number) {
    job *work = context;
    size_t count = ((worker *)self)->grid_count;
    worker *owner = work->team.workers[number / count];
    return empty_bins(work, self, &owner->grids[number % count]);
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
                                efp_panel_bytes(capacity_of(work)) +
                                grid_count(work) * sizeof(grid),
                            start_worker, release_worker};
    efp_team *team = &work->team;
    efp_status status = efp_team_create(team, engine, threads, kind, work);
    if (!status) status = efp_team_run(team, work->walk.cells, task, work);
    if (!status && !range)
        status =
            efp_team_run_alone(team, (size_t)team->threads * grid_count(work), empty_grid, work);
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
    work.terms.count = 0;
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

efp_status efp_group(const efp_engine *engine, const efp_input *input, unsigned quantities,
                     const double *edges, efp_totals *totals) {
    if (!quantities || !input->operands[GROUP].data) return EFP_BAD_ARGUMENT;
    job work;
    efp_terms_plan(&work.terms, input, quantities);
    work.input = input;
    work.groups = measure_edges(edges, totals->count);
    work.totals = totals;
    return totals->count >> 40 ? EFP_NO_MEMORY : for_each_cell(&work, engine, group_cell, NULL);
}
