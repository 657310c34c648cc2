#define _DEFAULT_SOURCE /* NOLINT: for madvise */
#include "group_table.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    HEADROOM = 2,        /* bits above the largest value seen */
    HIGHEST_TOP = 960,   /* so that a bin, as a double, stays finite */
    LEVELS = 3,          /* grids for one stream, each for what the last one left */
    FEW_SLOTS = 1 << 16, /* up to here, further grids cost little memory */
    FEW_MISFITS = 8,
    PATIENCE = 32,          /* panels that go straight to the care that the last one needed */
    LONGEST_LIST = 1 << 13, /* digits take 2**16 additions between carries */
    STAGGER = 5,            /* entries that keep the lists off the same cache sets */
    SHORTEST_LIST = 2 * PAGE_TOTALS
};

typedef struct {
    void *bins; /* efp_bin, or int64_t for a count; NULL until needed */
    bool is_count;
    int top, plane, sign;
    size_t added;      /* elements since the bins were emptied */
    size_t unscaled;   /* and since `top` was last chosen */
    bool is_stale;     /* many of the last values did not fit */
    efp_bin *run_sums; /* of the last panel, if `has_run_sums` */
    bool has_run_sums;
    efp_care care;
    int patience;
} grid;

typedef struct __attribute__((packed, aligned(4))) {
    double value;
    uint16_t lane, plane;
} misfit;

typedef struct {
    uint64_t planes; /* a bit for each that its list has */
    uint16_t listed;
    bool has_digits;
} page;
_Static_assert(PLANES <= 64, "a set of planes is one word");

struct efp_group_table {
    const efp_table_plan *plan;
    const efp_kernel *kernel;
    const void *worker;
    efp_slot_map map;
    int bits;
    page *pages;
    misfit *lists; /* `list_length` for each page; NULL until needed */
    size_t list_length;
    efp_totals *digits; /* by slot, if the sums are to be rounded; NULL until needed */
    efp_rows rows;
    double *arena, *left_values; /* arrays for one page; what a grid left of a panel */
    int64_t *left_slots, *scratch;
    efp_bin *run_sums; /* a list for any stream, and one for each term that may repeat */
    ptrdiff_t outputs[PAGE_TOTALS];
    double results[2 * PAGE_TOTALS];
    bool empty[PAGE_TOTALS];
    efp_rounder rounder;
    size_t grid_count;
    grid grids[]; /* LEVELS for each stream of each term */
};

/* Each factor after the first doubles the streams of a term. */
static size_t grids_of(const efp_term *term) { return (size_t)LEVELS << (term->count - 1); }
static size_t pages_for(size_t slots) { return (slots + PAGE_TOTALS - 1) / PAGE_TOTALS; }

/* Scattered writes to a large table wait mostly for the translation of addresses. A table that may
 * stay almost empty must stay untouched. Others are touched here, since one panel would take all
 * their faults with no chance of an interrupt. The team remembers one. */
static void *with_large_pages(const efp_group_table *table, char *memory, size_t bytes) {
#ifdef MADV_HUGEPAGE
    enum { LARGE_PAGE = 2 << 20 };
    const efp_table_plan *plan = table->plan;
    if (!memory || bytes < (size_t)2 * LARGE_PAGE || plan->depth < plan->slots / 16) return memory;
    size_t at = -(uintptr_t)memory % LARGE_PAGE;
    madvise(memory + at, (bytes - at) / LARGE_PAGE * LARGE_PAGE, MADV_HUGEPAGE);
    for (; at < bytes && !efp_team_progress(plan->team, table->worker, LARGE_PAGE);
         at += LARGE_PAGE)
        ((volatile char *)memory)[at] = 0;
#else
    (void)table;
    (void)bytes;
#endif
    return memory;
}

efp_group_table *efp_group_table_create(const efp_table_plan *plan, const void *worker) {
    size_t grids = 0;
    for (int i = 0; i < plan->terms.count; i++) grids += grids_of(&plan->terms.list[i]);
    size_t lanes = LEAST(plan->slots, PAGE_TOTALS);
    size_t list = padded(plan->capacity) + LANE_PADDING;
    size_t arena = (grids * BIN_PIECES + (size_t)3 * PLANES) * padded(lanes);
    size_t own = sizeof(efp_group_table) + grids * sizeof(grid);
    efp_group_table *table = malloc(
        own + CACHE_LINE + ((6 + 2 * (size_t)plan->terms.count) * list + arena) * sizeof(double) +
        efp_rows_bytes(lanes));
    page *pages = calloc(pages_for(plan->slots), sizeof(page));
    if (!table || !pages) {
        free(table);
        free(pages);
        return NULL;
    }
    char *end = (char *)table + own;
    double *memory = (double *)(end + -(uintptr_t)end % CACHE_LINE);
    table->plan = plan;
    table->kernel = table->rounder.kernel = plan->team->engine->kernel;
    table->worker = worker;
    /* A bin takes 2**(62 - bits) values: all that it can get, or enough to repay emptying it. */
    size_t values = LEAST(
        plan->depth, GREATEST(plan->slots * (plan->slots > FEW_SLOTS ? 64 : 256), (size_t)1 << 15));
    table->bits = LEAST(62 - (64 - __builtin_clzll(values | 1)), 50);
    table->pages = pages;
    table->lists = NULL;
    /* If it can, a list takes all of its page's elements, since digits cost more than they do. */
    size_t share = GREATEST(plan->depth + plan->depth / 4, FEW_SLOTS) / pages_for(plan->slots);
    size_t length = LEAST(GREATEST(share, SHORTEST_LIST), LONGEST_LIST);
    table->list_length = efp_piece_size(plan->team->engine, length / 16 * 16 + STAGGER, 20);
    table->digits = NULL;
    table->left_values = memory;
    table->left_slots = (int64_t *)(memory + list);
    table->scratch = (int64_t *)(memory + 2 * list);
    table->run_sums = (efp_bin *)(memory + 4 * list);
    table->arena = memory + (6 + 2 * (size_t)plan->terms.count) * list;
    table->rows = efp_rows_at(table->arena + arena, lanes);
    table->grid_count = grids;
    memset(table->grids, 0, grids * sizeof(grid));
    return table;
}

void efp_group_table_destroy(efp_group_table *table) {
    if (!table) return;
    for (size_t i = 0; i < table->grid_count; i++) free(table->grids[i].bins);
    free(table->pages);
    free(table->lists);
    efp_destroy(table->digits);
    free(table);
}

void efp_group_table_open(efp_group_table *table, efp_slot_map map) { table->map = map; }

/* From bins and lists to digits */

static efp_lanes slots_of(const efp_group_table *table, size_t number) {
    return efp_page_lanes(number * PAGE_TOTALS, table->map.count);
}

static efp_lanes outputs_of(efp_group_table *table, efp_lanes slots) {
    efp_slot_map map = table->map;
    size_t column = slots.first % map.run;
    ptrdiff_t row = map.first + (ptrdiff_t)(slots.first / map.run) * map.pitch;
    if (column + slots.n <= map.run || map.pitch == (ptrdiff_t)map.run * map.step)
        return (efp_lanes){(size_t)(row + (ptrdiff_t)column * map.step), slots.n, map.step, NULL};
    for (size_t i = 0; i < slots.n; i++) {
        table->outputs[i] = row + (ptrdiff_t)column * map.step;
        if (++column < map.run) continue;
        column = 0;
        row += map.pitch;
    }
    return (efp_lanes){0, slots.n, 1, table->outputs};
}

/* Where the digits of some slots are, which it makes `lanes`. NULL if there is no memory. */
static efp_totals *digits_for(efp_group_table *table, efp_lanes *lanes) {
    table->pages[lanes->first / PAGE_TOTALS].has_digits = true;
    if (table->plan->totals) {
        *lanes = outputs_of(table, *lanes);
        return table->plan->totals;
    }
    if (!table->digits && efp_create(table->plan->slots, &table->digits)) return NULL;
    return table->digits;
}

/* Writes some bins as BIN_PIECES arrays. Returns a bit for each that is not all zeros. */
static unsigned read_bins(const efp_group_table *table, const grid *from, efp_lanes slots,
                          double *pieces) {
    if (from->added == 0) return 0;
    if (from->is_count)
        return table->kernel->read_counts((int64_t *)from->bins + slots.first, slots.n, pieces);
    return table->kernel->read_bins((efp_bin *)from->bins + slots.first, slots.n,
                                    (efp_grid_scale){from->top, table->bits}, from->sign, pieces);
}

static void clear_bins(const grid *from, efp_lanes slots) {
    size_t size = from->is_count ? sizeof(int64_t) : sizeof(efp_bin);
    memset((char *)from->bins + slots.first * size, 0, slots.n * size);
}

static void deposit_bins(efp_group_table *table, const grid *from, efp_lanes slots) {
    double *pieces = table->arena;
    size_t length = padded(slots.n);
    unsigned used = read_bins(table, from, slots, pieces);
    if (used) clear_bins(from, slots); /* memory that was never touched stays that way */
    for (size_t piece = 0; piece < BIN_PIECES; piece++) {
        if (used >> piece & 1)
            table->kernel->deposit(&table->rows, pieces + piece * length, slots.n, 1,
                                   pieces + BIN_PIECES * length);
    }
}

static void deposit_list(efp_group_table *table, size_t number, int plane) {
    efp_rows *rows = &table->rows;
    const misfit *list = table->lists + number * table->list_length;
    for (size_t i = 0, n = table->pages[number].listed; i < n; i++) {
        if (list[i].plane != plane) continue;
        uint64_t bits = bits_of(list[i].value);
        int biased = (int)(bits >> FRACTION_BITS & EXPONENT_ONES);
        int exponent = GREATEST(biased, 1) - 1 + LEAST_EXPONENT;
        int k = digit_of_exponent(exponent);
        int shift = exponent - k * DIGIT_BITS;
        uint64_t whole = (bits & FRACTION_MASK) | (uint64_t)(biased > 0) << FRACTION_BITS;
        uint64_t upper = whole >> (DIGIT_BITS - shift);
        double sign = copysign(1, list[i].value);
        if (k < rows->low || k + 3 > rows->high) efp_rows_cover(rows, k, k + 3);
        double *digit = efp_row(rows, k) + list[i].lane;
        digit[0] += sign * (double)(int64_t)(whole << shift & (DIGIT_BASE - 1));
        digit[rows->stride] += sign * (double)(int64_t)(upper & (DIGIT_BASE - 1));
        digit[2 * rows->stride] += sign * (double)(int64_t)(upper >> DIGIT_BITS);
    }
}

static efp_status store_rows(efp_group_table *table, int plane, efp_lanes lanes) {
    if (efp_rows_empty(&table->rows)) return EFP_OK;
    efp_totals *digits = digits_for(table, &lanes);
    if (!digits) return EFP_NO_MEMORY;
    efp_team_lock(table->plan->team);
    efp_totals_read(digits, plane, lanes, 1, &table->rows);
    efp_status status = efp_totals_write(digits, plane, lanes, &table->rows);
    efp_team_unlock(table->plan->team);
    return status;
}

/* Moves a page's list to digits, and its bins of `count` grids. */
static efp_status empty_page(efp_group_table *table, size_t number, const grid *grids,
                             size_t count) {
    efp_lanes slots = slots_of(table, number);
    page *own = &table->pages[number];
    uint64_t planes = own->planes;
    for (size_t i = 0; i < count; i++) planes |= (uint64_t)(grids[i].added > 0) << grids[i].plane;
    efp_status status = EFP_OK;
    for (; planes && !status; planes &= planes - 1) {
        int plane = __builtin_ctzll(planes);
        if (own->planes >> plane & 1) deposit_list(table, number, plane);
        for (size_t i = 0; i < count; i++) {
            if (grids[i].plane == plane) deposit_bins(table, &grids[i], slots);
        }
        status = store_rows(table, plane, slots);
    }
    own->planes = own->listed = 0;
    return status ? status : efp_team_progress(table->plan->team, table->worker, slots.n);
}

static efp_status empty_grid(efp_group_table *table, grid *from) {
    efp_status status = EFP_OK;
    for (size_t number = 0; from->added && number < pages_for(table->map.count) && !status;
         number++)
        status = empty_page(table, number, from, 1);
    from->added = 0;
    return status;
}

/* Adding */

/* A panel has n misfits. */
static efp_status reserve_lists(efp_group_table *table, size_t n) {
    if (table->lists || n == 0) return EFP_OK;
    size_t bytes = pages_for(table->plan->slots) * table->list_length * sizeof(misfit);
    char *memory = malloc(bytes);
    table->lists = n > FEW_MISFITS ? with_large_pages(table, memory, bytes) : (void *)memory;
    return memory ? EFP_OK : EFP_NO_MEMORY;
}

EFP_INLINE efp_status list_misfit(efp_group_table *table, int quantity, size_t slot, double value) {
    size_t number = slot / PAGE_TOTALS;
    page *own = &table->pages[number];
    int plane = plane_of(quantity, isfinite(value) ? FINITE : (int)poison_kind(value));
    own->planes |= (uint64_t)1 << plane;
    misfit *entry = table->lists + number * table->list_length + own->listed++;
    __builtin_prefetch((const void *)((uintptr_t)entry + CACHE_LINE), 1);
    *entry = (misfit){isfinite(value) ? value : 1, slot % PAGE_TOTALS, (uint16_t)plane};
    return own->listed < table->list_length ? EFP_OK : empty_page(table, number, NULL, 0);
}

static efp_status add_product(efp_group_table *table, const efp_term *term, size_t slot,
                              const double *factors) {
    efp_lanes lanes = {.first = slot, .n = 1, .step = 1};
    efp_totals *digits = digits_for(table, &lanes);
    if (!digits) return EFP_NO_MEMORY;
    int plane = plane_of(term->quantity, FINITE);
    efp_number *total = table->rounder.exact.finite;
    efp_team_lock(table->plan->team);
    efp_totals_get(digits, plane, lanes.first, total);
    efp_number_add_product(total, factors, term->count);
    efp_status status = efp_totals_set(digits, plane, lanes.first, total);
    efp_team_unlock(table->plan->team);
    return status;
}

/* The weight or the count is often the same at each time step, since land stays where it is. */
static bool may_repeat(const efp_term *term) {
    efp_stream_name name = term->factors[0];
    return term->count == 1 && (name == KEPT || name == WEIGHT_FIRST || name == WEIGHT_SECOND);
}

static void repeat_runs(const grid *to, const efp_places *places) {
    const efp_run *runs = places->runs;
    const efp_bin *restrict sums = to->run_sums;
    int64_t *restrict counts = (int64_t *)to->bins + places->base;
    size_t n = places->run_count;
    if (to->is_count) {
        for (size_t i = 0; i < n; i++) counts[runs[i].slot] += sums[i].upper;
        return;
    }
    efp_bin *restrict bins = (efp_bin *)to->bins + places->base;
    for (size_t i = 0; i < n; i++) {
        bins[runs[i].slot].upper += sums[i].upper;
        bins[runs[i].slot].lower += sums[i].lower;
    }
}

/* Makes room in a grid for n elements more. */
static efp_status reserve_bins(efp_group_table *table, grid *to, const efp_term *term, size_t n) {
    if (!to->bins) {
        bool is_count = term->factors[0] == KEPT;
        size_t size = is_count ? sizeof(int64_t) : sizeof(efp_bin);
        size_t slots = table->plan->slots + 1;
        size_t list = may_repeat(term) ? (size_t)(term - table->plan->terms.list) + 1 : 0;
        *to = (grid){.bins = with_large_pages(table, calloc(slots, size), slots * size),
                     .is_count = is_count,
                     .run_sums = table->run_sums + list * table->plan->capacity,
                     .plane = plane_of(term->quantity, FINITE),
                     .sign = term->sign,
                     .unscaled = SIZE_MAX / 2,
                     .is_stale = true};
        return to->bins ? EFP_OK : EFP_NO_MEMORY;
    }
    size_t most = (size_t)1 << (to->is_count ? 50 : 62 - table->bits);
    return LEAST(to->added + n, table->plan->depth) > most ? empty_grid(table, to) : EFP_OK;
}

static double value_at(efp_stream values, size_t i) {
    float single = 0;
    if (!values.single) return element_of((const double *)values.data, i);
    memcpy(&single, values.data + i * sizeof single, sizeof single);
    return single;
}

/* The top under which most values fit. A few that are huge, as fill values are, must not set it. */
static int top_for(efp_stream values, size_t n, int bits) {
    double span = power_of_two(LEAST(DBL_MANT_DIG + HEADROOM - 2 * bits, -16));
    double best = 0;
    double ceiling = INFINITY;
    size_t most = 0;
    for (int attempt = 0; attempt < LEVELS && 2 * most < n; attempt++) {
        double largest = 0;
        size_t near = 0;
        for (size_t i = 0; i < n; i++) {
            double size = fabs(value_at(values, i));
            if (size < ceiling && size > largest) largest = size;
        }
        if (largest == 0) break;
        ceiling = largest * span;
        for (size_t i = 0; i < n; i++) {
            double size = fabs(value_at(values, i));
            near += (size > ceiling) & (size <= largest);
        }
        if (near <= most) continue;
        most = near;
        best = largest;
    }
    if (best == 0) return INT_MIN;
    return GREATEST(LEAST(ilogb(best) + 1 + HEADROOM, HIGHEST_TOP), LEAST_EXPONENT + 2 * bits);
}

/* Moving a grid costs a visit to every bin, so it waits until that is repaid. */
static efp_status rescale_grid(efp_group_table *table, grid *to, efp_stream values, size_t n) {
    if (!to->is_stale || to->unscaled < 8 * GREATEST(table->map.count, 4 * table->plan->capacity))
        return EFP_OK;
    int top = top_for(values, n, table->bits);
    if (top == INT_MIN) return EFP_OK; /* zeros and poison say nothing */
    to->unscaled = 0;
    if (top <= to->top + HEADROOM && top > to->top - 2 * HEADROOM && to->added > 0) return EFP_OK;
    efp_status status = empty_grid(table, to);
    to->top = top;
    return status;
}

static efp_status add_stream(efp_group_table *table, const efp_term *term, efp_stream values,
                             efp_places places, grid grids[LEVELS], uint32_t *list) {
    size_t slots = table->plan->slots;
    efp_status status = EFP_OK;
    for (grid *to = grids; places.n > 0 && !status; to++) {
        status = reserve_bins(table, to, term, places.n);
        if (!status) status = rescale_grid(table, to, values, places.n);
        if (status) break;
        if (to->patience-- <= 0) to->care = UPPER_ONLY;
        efp_scatter request = {values.data,
                               values.ahead,
                               values.single,
                               slots > FEW_SLOTS,
                               to->care,
                               &places,
                               {to->top, table->bits},
                               to->bins,
                               to->run_sums,
                               list,
                               table->scratch,
                               0,
                               0};
        table->kernel->scatter(&request);
        if (request.care > to->care) to->patience = PATIENCE;
        /* Misfits are mostly rare, or else in every panel. */
        to->care = request.misfit_count ? LISTS_MISFITS : LEAST(request.care, BOTH_LEVELS);
        size_t misfits = request.misfit_count;
        to->has_run_sums = may_repeat(term) && places.run_count && !misfits;
        to->added += places.n;
        to->unscaled += places.n;
        /* A further grid is for data of a few sizes, and would take little of the rest. */
        bool goes_on = misfits > FEW_MISFITS && misfits <= places.n - places.n / 4 &&
                       to + 1 < grids + LEVELS && slots <= FEW_SLOTS;
        size_t finite = 0;
        status = reserve_lists(table, misfits);
        size_t left = 0;
        for (size_t i = 0; i < misfits && !status; i++) {
            int64_t slot = efp_slot_at(&places, list[i]);
            double value = value_at(values, list[i]);
            if (slot == places.nowhere) continue;
            finite += isfinite(value) != 0;
            if (goes_on && isfinite(value)) {
                table->left_slots[left] = slot;
                table->left_values[left++] = value;
            } else {
                status = list_misfit(table, term->quantity, (size_t)slot, term->sign * value);
            }
        }
        to->is_stale = finite > FEW_MISFITS || to->unscaled > SIZE_MAX / 2;
        values = (efp_stream){.data = (const char *)table->left_values};
        places = (efp_places){.slots = table->left_slots, .n = left, .nowhere = places.nowhere};
    }
    return status;
}

static bool is_dense(const efp_stream *stream, efp_extent extent) {
    size_t width = extent.columns * (stream->single ? sizeof(float) : sizeof(double));
    return !stream->repeats && (extent.rows == 1 || stream->pitch == (ptrdiff_t)width);
}

static efp_status add_term(efp_group_table *table, efp_panel *panel, const efp_places *places,
                           const efp_term *term, grid *grids) {
    efp_status status = EFP_OK;
    bool repeats = places->repeats && grids->has_run_sums;
    grids->has_run_sums = false;
    if (repeats || term->factors[0] == KEPT) {
        status = reserve_bins(table, grids, term, places->n);
        if (status) return status;
        if (repeats) {
            repeat_runs(grids, places);
        } else {
            table->kernel->tally(panel->keep, places, grids->bins, grids->run_sums, table->scratch);
        }
        grids->has_run_sums = places->run_count > 0;
        grids->added += places->n;
        return status;
    }
    const efp_stream *own = &panel->streams[term->factors[0]];
    if (term->count == 1 && own->data && is_dense(own, panel->extent))
        return add_stream(table, term, *own, *places, grids, panel->list);
    efp_term_streams streams =
        efp_term_expand(panel, term, table->plan->team->engine->flags_work, false);
    status = reserve_lists(table, streams.unusual);
    /* These come first, since a scatter overwrites the list. */
    for (size_t i = 0; i < streams.unusual && !status; i++) {
        int64_t slot = efp_slot_at(places, panel->list[i]);
        if (slot == places->nowhere) continue;
        efp_unusual element = efp_term_unusual(panel, term, streams.factors, panel->list[i]);
        status = element.poison != 0
                     ? list_misfit(table, term->quantity, (size_t)slot, element.poison)
                     : add_product(table, term, (size_t)slot, element.factors);
    }
    for (int number = 0; number < streams.count && !status; number++, grids += LEVELS)
        status =
            add_stream(table, term, (efp_stream){.data = (const char *)streams.doubles[number]},
                       *places, grids, panel->list);
    return status;
}

efp_status efp_group_table_add(efp_group_table *table, efp_panel *panel, const efp_places *places) {
    const efp_terms *terms = &table->plan->terms;
    grid *grids = table->grids;
    efp_status status = EFP_OK;
    for (const efp_term *term = terms->list; term < terms->list + terms->count && !status; term++) {
        status = add_term(table, panel, places, term, grids);
        grids += grids_of(term);
    }
    return status;
}

/* Rounding */

/* Sums a page's list into a ball for each lane of each plane. Returns false if they are many. */
static bool summarize_list(efp_group_table *table, size_t number, size_t length, double *arena) {
    const page *own = &table->pages[number];
    double *balls[PLANES];
    bool fits = true;
    for (uint64_t planes = own->planes; planes; planes &= planes - 1, arena += 3 * length) {
        int plane = __builtin_ctzll(planes);
        int kind = plane % PLANES_PER_QUANTITY;
        efp_summary *summary = &table->rounder.summaries[plane / PLANES_PER_QUANTITY];
        balls[plane] = memset(arena, 0, 3 * length * sizeof(double));
        fits &= efp_summary_add(summary, kind == FINITE ? VALUE : efp_count_role(kind), arena, 1);
        if (kind != FINITE) continue;
        fits &= efp_summary_add(summary, VALUE, arena + length, 1);
        fits &= efp_summary_add(summary, BOUND, arena + 2 * length, 1);
    }
    for (size_t i = 0; i < own->listed; i++) {
        const misfit *entry = &table->lists[number * table->list_length + i];
        misfit next = *entry;
        __builtin_prefetch((const void *)((uintptr_t)entry + table->list_length * sizeof next));
        double *part = balls[next.plane] + next.lane;
        double rest = next.value;
        for (int step = 0; step < 2; step++, part += length) { /* TwoSum */
            double sum = *part + rest;
            double added = sum - *part;
            rest = (*part - (sum - added)) + (rest - added);
            *part = sum;
        }
        *part += fabs(rest);
    }
    return fits;
}

static bool rounds_zeros_to_zeros(const efp_table_plan *plan) {
    const efp_formula *formula = plan->formula;
    return formula->form == TOTAL && formula->min_count <= 0 && !plan->target.empty &&
           formula->initial[0][0] == 0 && formula->initial[1][0] == 0;
}

/* Rounds a page without digits, and empties it, if every lane is proved. */
static bool round_quickly(efp_group_table *table, size_t number, efp_lanes lanes,
                          efp_target target) {
    efp_lanes slots = slots_of(table, number);
    efp_summary *summaries = table->rounder.summaries;
    page *own = &table->pages[number];
    size_t length = padded(slots.n);
    double *arena = table->arena;
    bool is_used[MAX_TERMS * MAX_TERM_STREAMS * LEVELS];
    bool fits = true;
    for (int q = 0; q < QUANTITIES; q++) efp_summary_clear(&summaries[q]);
    for (size_t i = 0; i < table->grid_count; i++) {
        const grid *from = &table->grids[i];
        unsigned used = read_bins(table, from, slots, arena);
        is_used[i] = used;
        for (size_t piece = 0; used && piece < BIN_PIECES; piece++, arena += length) {
            if (used >> piece & 1)
                fits &=
                    efp_summary_add(&summaries[from->plane / PLANES_PER_QUANTITY], VALUE, arena, 1);
        }
    }
    if (arena == table->arena && !own->listed && target.values == table->plan->target.values &&
        rounds_zeros_to_zeros(table->plan))
        return true;
    if (!fits || !summarize_list(table, number, length, arena) ||
        table->kernel->finish(table->plan->formula, summaries, lanes, target,
                              table->rounder.unproved) > 0)
        return false;
    for (size_t i = 0; i < table->grid_count; i++) {
        if (is_used[i] && !table->plan->is_used_once) clear_bins(&table->grids[i], slots);
    }
    own->planes = own->listed = 0;
    return true;
}

static efp_status round_exactly(efp_group_table *table, size_t number, efp_lanes lanes,
                                efp_target target) {
    efp_status status = empty_page(table, number, table->grids, table->grid_count);
    efp_rows *pages[PLANES];
    for (int plane = 0; plane < PLANES; plane++) {
        efp_rows *all = table->digits ? table->digits->pages[plane] : NULL;
        pages[plane] = all ? &all[number] : NULL;
    }
    if (!status)
        status = efp_round_rows(&table->rounder, (const efp_rows *const *)pages,
                                table->plan->formula, lanes, target);
    for (int plane = 0; plane < PLANES; plane++) {
        if (!pages[plane]) continue;
        free(pages[plane]->digits);
        *pages[plane] = (efp_rows){0};
    }
    table->pages[number].has_digits = false;
    return status;
}

static efp_status round_page(efp_group_table *table, size_t number) {
    efp_lanes outputs = outputs_of(table, slots_of(table, number));
    efp_target all = table->plan->target;
    size_t size = efp_result_size(table->plan->formula);
    for (size_t i = 0; !outputs.index && outputs.step == 1 && i < outputs.n * size; i += CACHE_LINE)
        __builtin_prefetch(all.values + outputs.first * size + i, 1);
    /* The rounding writes only at even steps. */
    efp_lanes lanes = outputs.index ? efp_page_lanes(0, outputs.n) : outputs;
    efp_target target =
        outputs.index ? (efp_target){(char *)table->results, all.empty ? table->empty : NULL} : all;
    efp_status status = EFP_OK;
    if (table->pages[number].has_digits || !round_quickly(table, number, lanes, target))
        status = round_exactly(table, number, lanes, target);
    for (size_t i = 0, n = 0; outputs.index && i < outputs.n && !status; i += n) {
        const ptrdiff_t *index = outputs.index + i;
        for (n = 1; i + n < outputs.n && index[n] == index[0] + (ptrdiff_t)n;) n++;
        memcpy(all.values + (size_t)*index * size, target.values + i * size, n * size);
        if (all.empty) memcpy(all.empty + *index, target.empty + i, n);
    }
    return status ? status : efp_team_progress(table->plan->team, table->worker, 4 * outputs.n);
}

efp_status efp_group_table_close(efp_group_table *table) {
    efp_status status = EFP_OK;
    for (size_t number = 0; number < pages_for(table->map.count) && !status; number++)
        status = table->plan->totals ? empty_page(table, number, table->grids, table->grid_count)
                                     : round_page(table, number);
    for (size_t i = 0; i < table->grid_count; i++) table->grids[i].added = 0;
    return status;
}
