/* The second try at a block, and the way to totals: exact products of slices, added in digits. */
#include <stdlib.h>

#include "product.h"

enum {
    /* Sliced products and their sums stay within these digits, and counts within these. */
    LOWEST_SLICED = -32,
    SLICED_DIGITS = 64,
    LOWEST_OF_COUNTS = -3,
    DIGITS_OF_COUNTS = 8,
    VIEWS_PER_CARRY = 32 /* each adds at most 2**10 values to a quantity, and 2**16 are safe */
};

/* The lanes of a strip: so many rows of sums, from a column on. */
typedef struct {
    size_t rows, column, pitch;
} strip_shape;

static strip_shape strip_at(const job *work, const output_block *block, int quantity, size_t row) {
    const size_t lines = has_bit(work->varies[ROWS] | work->varies[COLUMNS], quantity)
                             ? block->lines[lane_side(work, quantity)]
                             : 1;
    if (!is_matrix(work, quantity)) return (strip_shape){1, 0, padded(lines)};
    const size_t column = first_column(block, row), first = row - row % LANE_PADDING;
    return (strip_shape){LEAST(block->lines[ROWS] - first, LANE_PADDING), column,
                         padded(lines - column)};
}

static efp_rows take_rows(arena *from, int kind, size_t lanes) {
    double *digits =
        take_doubles(from, (kind == FINITE ? SLICED_DIGITS : DIGITS_OF_COUNTS) * lanes);
    return (efp_rows){digits, lanes, kind == FINITE ? LOWEST_SLICED : LOWEST_OF_COUNTS, 0, 0};
}

static size_t strips_of(const job *work, int quantity, size_t rows) {
    return is_matrix(work, quantity) ? pieces_of(rows, LANE_PADDING) : 1;
}

static void lay_out_exact_sums(const job *work, exact_sums *exact, arena *from) {
    const size_t rows = LEAST(work->sides[ROWS].block, EXACT_LINES);
    const size_t columns = LEAST(work->sides[COLUMNS].block, EXACT_LINES);
    const size_t lines = GREATEST(rows, columns);
    for (int i = 0; i < SIDES * MOST_SLICES; i++)
        exact->slices[i % SIDES][i / SIDES] = take_panels(from, lines, work->depth);
    exact->rest = take_panels(from, lines, work->depth);
    exact->products = take_doubles(from, lines * 2 * MOST_SLICES * MOST_SLICES * LANE_PADDING);
    exact->unused = take_doubles(from, lines * LANE_PADDING);
    exact->scratch = take_doubles(from, EXACT_BLOCK);
    EACH_BIT(q, work->quantities) {
        for (int kind = 0; kind < SLICED_PLANES; kind++) {
            for (size_t strip = 0; strip < strips_of(work, q, rows); strip++)
                exact->strips[q][strip][kind] =
                    take_rows(from, kind, is_matrix(work, q) ? LANE_PADDING * columns : lines);
            exact->row[q][kind] = take_rows(from, kind, columns);
        }
    }
}

static efp_status create_exact_sums(const job *work, exact_sums *exact) {
    arena counted = {0};
    lay_out_exact_sums(work, exact, &counted);
    exact->memory = aligned_alloc(CACHE_LINE, counted.used);
    lay_out_exact_sums(work, exact, &(arena){exact->memory, 0});
    return exact->memory ? EFP_OK : EFP_NO_MEMORY;
}

/* Panels in `room`, with the lines and depth of `shape`. */
static efp_panels shaped_as(efp_panels room, efp_panels shape) {
    return (efp_panels){room.values, room.norms, shape.lines, shape.depth};
}

typedef struct {
    int count;
    efp_panels *of;
} slice_list;

/* Returns false if a line spans too many bits. */
static bool cut_slices(const job *work, exact_sums *exact, efp_panels whole, slice_list *slices) {
    for (slices->count = 0; slices->count < MOST_SLICES;) {
        efp_panels *slice = &slices->of[slices->count++];
        *slice = shaped_as(*slice, whole);
        if (!work->loops->slice(whole, *slice, exact->rest.values)) return true;
        whole = shaped_as(exact->rest, whole);
    }
    return false;
}

/* Adds the product of each slice of the rows and each of the lanes to a plane of a quantity. */
static void add_slices(const job *work, exact_sums *exact, const output_block *block, int quantity,
                       int kind, const slice_list lists[SIDES], bool are_counts, int sign) {
    const size_t rows = lists[ROWS].of->lines, depth = lists[ROWS].of->depth;
    const size_t parts = are_counts ? 1 : 2;
    const size_t arrays = parts * (size_t)(lists[ROWS].count * lists[COLUMNS].count);
    for (size_t row = 0; row < rows; row += LANE_PADDING) {
        const strip_shape strip = strip_at(work, block, quantity, row);
        const size_t column = strip.column, lanes = strip.rows * strip.pitch;
        efp_block_product product = {
            .sign = 1, .is_plain = are_counts, .is_first = true, .pitch = strip.pitch};
        double *sums = exact->products;
        for (int j = 0; j < lists[COLUMNS].count; j++) {
            const efp_panels right = lists[COLUMNS].of[j];
            product.columns = (efp_panels){right.values + column * depth, right.norms + column,
                                           strip.pitch, depth};
            for (int i = 0; i < lists[ROWS].count; i++, sums += parts * lanes) {
                const efp_panels left = lists[ROWS].of[i];
                product.rows =
                    (efp_panels){left.values + row * depth, left.norms + row, strip.rows, depth};
                product.sums = (efp_balls){sums, sums + lanes, exact->unused};
                work->loops->multiply(&product);
            }
        }
        const efp_stream values = {(char *)exact->products, (ptrdiff_t)(lanes * sizeof(double)), 0,
                                   false, false};
        work->engine->kernel->digits->add_to_lanes(
            &exact->strips[quantity][row / LANE_PADDING][kind], values, (efp_extent){arrays, lanes},
            false, sign, exact->scratch);
    }
}

/* Adds one NaN for each step, less those at which both factors are numbers. */
static void count_nan(const job *work, exact_sums *exact, const output_block *block, int quantity,
                      const efp_panels factors[SIDES]) {
    slice_list marks[SIDES];
    for (int which = 0; which < SIDES; which++) {
        marks[which] = (slice_list){1, exact->slices[which]};
        *marks[which].of = shaped_as(*marks[which].of, factors[which]);
        work->loops->mark_numbers(factors[which], *marks[which].of);
    }
    add_slices(work, exact, block, quantity, NANS, marks, true, -1);
    for (size_t row = 0; row < factors[ROWS].lines; row += LANE_PADDING) {
        efp_rows *counts = &exact->strips[quantity][row / LANE_PADDING][NANS];
        efp_rows_cover(counts, 0, 1);
        for (size_t i = 0; i < counts->stride; i++)
            efp_row(counts, 0)[i] += (double)factors[ROWS].depth;
    }
}

static bool add_term_exactly(const job *work, worker *self, const output_block *block,
                             const efp_term *term, bool has_nan) {
    exact_sums *exact = &self->exact;
    const int lanes = lane_side(work, term->quantity);
    const factor left = factor_of(work, self, block, term, !lanes, false);
    const factor right = factor_of(work, self, block, term, lanes, false);
    const bool counts = term->factors[0] == KEPT;
    if (has_nan && term->counts_poison && !counts && left.count && right.count)
        count_nan(work, exact, block, term->quantity,
                  (const efp_panels[]){left.parts[0], right.parts[0]});
    slice_list lists[SIDES] = {{0, exact->slices[ROWS]}, {0, exact->slices[COLUMNS]}};
    for (int i = 0; i < left.count; i++) {
        if (!cut_slices(work, exact, left.parts[i], &lists[ROWS])) return false;
        for (int j = 0; j < right.count; j++) {
            if ((i == 0 || right.count > 1) &&
                !cut_slices(work, exact, right.parts[j], &lists[COLUMNS]))
                return false;
            add_slices(work, exact, block, term->quantity, FINITE, lists, counts, term->sign);
        }
    }
    return true;
}

/* Returns false for values that cannot be sliced, and for a NaN that may or may not be left out. */
static bool add_steps_exactly(const job *work, worker *self, const output_block *block) {
    bool has_nan = false;
    for (int which = 0; which < loaded_sides(block); which++) {
        bool own_has_nan = false;
        EACH_BIT(name, self->sides[which].present) {
            if (!work->loops->can_slice(self->sides[which].streams[name], &own_has_nan))
                return false;
        }
        if (own_has_nan &&
            (work->sides[!which].drops || (block->is_diagonal && work->sides[which].drops)))
            return false;
        has_nan |= own_has_nan;
    }
    for (int i = 0; i < work->terms.count; i++) {
        if (!add_term_exactly(work, self, block, &work->terms.list[i], has_nan)) return false;
    }
    return true;
}

static void clear_strips(const job *work, exact_sums *exact, const output_block *block) {
    EACH_BIT(q, work->quantities) {
        for (size_t strip = 0; strip < strips_of(work, q, block->lines[ROWS]); strip++) {
            const strip_shape shape = strip_at(work, block, q, strip * LANE_PADDING);
            for (int kind = 0; kind < SLICED_PLANES; kind++) {
                efp_rows_clear(&exact->strips[q][strip][kind]);
                exact->strips[q][strip][kind].stride = shape.rows * shape.pitch;
            }
        }
    }
}

static efp_status carry_strips(const job *work, exact_sums *exact, const output_block *block) {
    efp_status status = EFP_OK;
    EACH_BIT(q, work->quantities) {
        for (size_t strip = 0; strip < strips_of(work, q, block->lines[ROWS]); strip++) {
            efp_rows *planes = exact->strips[q][strip];
            for (int kind = 0; kind < SLICED_PLANES && !status; kind++)
                status = efp_rows_carry(&planes[kind], planes[kind].stride);
        }
    }
    return status;
}

/* Copies the digits of a row of outputs to `exact->row`. */
static void gather_row(const job *work, exact_sums *exact, const output_block *block, int quantity,
                       size_t row) {
    const size_t column = first_column(block, row), n = block->lines[COLUMNS] - column;
    const strip_shape strip = strip_at(work, block, quantity, row);
    size_t lane = 0;
    const bool is_alike = is_alike_in_row(work, quantity, row, &lane);
    if (!is_matrix(work, quantity)) row = 0;
    for (int kind = 0; kind < SLICED_PLANES; kind++) {
        const efp_rows *from = &exact->strips[quantity][row / LANE_PADDING][kind];
        efp_rows *to = &exact->row[quantity][kind];
        to->low = from->low;
        to->high = from->high;
        for (int k = from->low; k < from->high; k++) {
            const double *digits = efp_row(from, k) + row % LANE_PADDING * strip.pitch;
            double *copy = efp_row(to, k);
            if (!is_alike) memcpy(copy, digits + column - strip.column, n * sizeof(double));
            for (size_t i = is_alike ? 0 : n; i < padded(n); i++)
                copy[i] = is_alike ? digits[lane] : 0;
        }
    }
}

static efp_status finish_row(job *work, worker *self, const output_block *block, size_t row) {
    const efp_lanes lanes = lanes_of_row(work, block, row);
    const efp_rows *planes[PLANES] = {0};
    efp_status status = EFP_OK;
    EACH_BIT(q, work->quantities) {
        gather_row(work, &self->exact, block, q, row);
        for (int kind = 0; kind < SLICED_PLANES && !status; kind++) {
            efp_rows *digits = &self->exact.row[q][kind];
            planes[plane_of(q, kind)] = digits;
            if (!work->totals || efp_rows_empty(digits)) continue;
            efp_team_lock(&work->team);
            status = efp_totals_write(work->totals, plane_of(q, kind), lanes, digits);
            efp_team_unlock(&work->team);
        }
    }
    if (work->totals) return status;
    return efp_round_rows(&self->rounder, planes, &work->formula, lanes, work->target);
}

/* A block has at most EXACT_LINES on each side. Nothing is stored unless it `is_done`. */
static efp_status multiply_exactly(job *work, worker *self, const output_block *block,
                                   bool *is_done) {
    *is_done = efp_loop_is_on(LOOP_SLICED_PRODUCTS);
    efp_status status =
        *is_done && !self->exact.memory ? create_exact_sums(work, &self->exact) : EFP_OK;
    if (status || !*is_done) return status;
    clear_strips(work, &self->exact, block);
    for (size_t view = 0; view < work->summed.views && !status; view++) {
        load_steps(work, self, block, view, false);
        *is_done = add_steps_exactly(work, self, block);
        if (!*is_done) return EFP_OK;
        status = progress_of_steps(work, self, block);
        if (!status && ((view + 1) % VIEWS_PER_CARRY == 0 || view + 1 == work->summed.views))
            status = carry_strips(work, &self->exact, block);
    }
    efp_count_loop(LOOP_SLICED_PRODUCTS);
    for (size_t row = 0; row < block->lines[ROWS] && !status; row++)
        status = finish_row(work, self, block, row);
    return status;
}
