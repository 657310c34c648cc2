/* Loading the two sides of a block into panels, and making each term's factors from those. */
#include <math.h>
#include <stdlib.h>

#include "product.h"

static void start_side(const job *work, int which, side *own) {
    const efp_input *input = work->input;
    const side_plan *plan = &work->sides[which];
    efp_input_clear(&own->input);
    own->input.skip_nan = plan->skips_nan;
    EACH_BIT(operand, plan->operands) {
        if (operand < FIRST_MASK) {
            own->input.operands[operand] = input->operands[operand];
        } else {
            own->input.masks[own->input.mask_count++] = input->masks[operand - FIRST_MASK];
        }
    }
    own->held_lines = 0;
}

/* The offsets of a side's operands, with its masks numbered as in its own input. */
static efp_offsets own_offsets(const side_plan *plan, const efp_offsets *all) {
    efp_offsets own = {0};
    int mask = FIRST_MASK;
    EACH_BIT(operand, plan->operands)
        own.of[operand < FIRST_MASK ? operand : mask++] = all->of[operand];
    return own;
}

/* A source with a row for each step. A stream that the piece lacks is one number throughout. */
static efp_source source_of(efp_stream stream, efp_stream_name name, bool rows_are_lines) {
    static const double zero = 0, one = 1;
    if (!stream.data)
        return (efp_source){(const char *)(name == KEPT ? &one : &zero), .type = EFP_FLOAT64};
    const efp_type type = stream.single ? EFP_FLOAT32 : EFP_FLOAT64;
    const ptrdiff_t size = efp_types[type].size;
    return (efp_source){stream.data,
                        rows_are_lines ? size : stream.pitch,
                        rows_are_lines ? stream.pitch : size,
                        stream.ahead,
                        type,
                        false};
}

/* Packs `steps` steps of the inner summed axis, in pieces that follow memory. */
static void pack_steps(const job *work, worker *self, int which, const efp_offsets *at,
                       efp_extent all, size_t first_step) {
    const side_plan *plan = &work->sides[which];
    side *own = &self->sides[which];
    const efp_offsets across = own_offsets(plan, &plan->lines.stride);
    const efp_offsets along = own_offsets(plan, &work->summed.axes[work->summed.inner].stride);
    const int variable = variable_of(plan);
    const bool rows_are_lines =
        labs(along.of[variable]) < labs(across.of[variable]) && all.rows > 1;
    const size_t rows = rows_are_lines ? all.columns : all.rows;
    const size_t columns = rows_are_lines ? all.rows : all.columns;
    const size_t most = GREATEST(LOADED_ELEMENTS / 4 / columns / LANE_PADDING, 1) * LANE_PADDING;
    efp_block_view view = {
        *at, {0, columns}, rows_are_lines ? &across : &along, rows_are_lines ? &along : &across};
    efp_offsets ahead = {0};
    efp_advance(&ahead, view.pitch, (ptrdiff_t)most);
    self->loaded.input = &own->input;
    for (size_t row = 0; row < rows; row += most, efp_advance(&view.at, &ahead, 1)) {
        view.extent.rows = LEAST(rows - row, most);
        efp_loaded_fetch(&self->loaded, &view, &ahead);
        efp_loaded_select(&self->loaded);
        if (has_bit(plan->streams, KEPT)) efp_loaded_count(&self->loaded);
        const efp_extent piece =
            rows_are_lines ? (efp_extent){columns, view.extent.rows} : view.extent;
        EACH_BIT(name, plan->streams) {
            const efp_stream stream = self->loaded.streams[name];
            own->present |= (unsigned)(stream.data || name == KEPT) << name;
            work->loops->pack(source_of(stream, name, rows_are_lines), piece, own->streams[name],
                              first_step + (rows_are_lines ? 0 : row), rows_are_lines ? row : 0);
        }
    }
}

static void load_side(const job *work, worker *self, int which, const output_block *block,
                      const efp_block_view *steps, bool with_pivots) {
    const side_plan *plan = &work->sides[which];
    const size_t lines = block->lines[which], inner = steps->extent.columns;
    side *own = &self->sides[which];
    efp_offsets at = own_offsets(plan, &steps->at);
    const int pivots = with_pivots ? 1 + self->is_plain : 0;
    if (work->summed.views == 1 && own->held_lines == lines && own->held_pivots == pivots &&
        !memcmp(&own->held_at, &at, sizeof at))
        return;
    own->held_at = at;
    own->held_lines = lines;
    own->held_pivots = pivots;
    own->present = 0;
    EACH_BIT(name, plan->streams) {
        own->streams[name].lines = lines;
        own->streams[name].depth = steps->extent.rows * inner;
    }
    const efp_offsets pitch = own_offsets(plan, steps->pitch);
    for (size_t row = 0; row < steps->extent.rows; row++, efp_advance(&at, &pitch, 1))
        pack_steps(work, self, which, &at, (efp_extent){inner, lines}, row * inner);
    EACH_BIT(name, own->present) {
        if (with_pivots && (name == VALUE_FIRST || name == COVARIATE_FIRST))
            work->loops->subtract_pivots(
                own->streams[name], plan->drops ? own->streams[KEPT].values : NULL,
                own->pivots + (name == VALUE_FIRST ? 0 : plan->block), self->is_plain);
        work->loops->measure(own->streams[name]);
    }
}

/* The columns of a diagonal block are its rows, and are not loaded again. */
static int loaded_sides(const output_block *block) { return block->is_diagonal ? 1 : SIDES; }

/* Loads the steps of view `number`. Pivots last from the first view to the last. */
static void load_steps(const job *work, worker *self, const output_block *block, size_t number,
                       bool with_pivots) {
    efp_block_view steps;
    efp_walk_locate(&work->summed, number, &block->at, &steps);
    self->ones.depth = steps.extent.rows * steps.extent.columns;
    work->loops->measure(self->ones);
    for (int which = 0; which < loaded_sides(block); which++) {
        for (size_t i = 0; with_pivots && number == 0 && i < 2 * work->sides[which].block; i++)
            self->sides[which].pivots[i] = NAN;
        load_side(work, self, which, block, &steps, with_pivots);
    }
}

/* A side's share of a term, as the sum of its parts. It has none if it is zero. */
typedef struct {
    int count, stream_count;
    efp_panels parts[MOST_PARTS], streams[MAX_FACTORS];
} factor;

static int precision_of(const job *work, efp_stream_name name) {
    const int precision = efp_types[work->input->operands[name / 2].type].format.precision;
    return precision && !work->takes_pivots ? precision : DBL_MANT_DIG;
}

/* If it `may_round`, a factor has one part. One that is alike in all lines has one line. */
static factor factor_of(const job *work, worker *self, const output_block *block,
                        const efp_term *term, int which, bool may_round) {
    const bool is_copy = which >= loaded_sides(block);
    const side *from = &self->sides[is_copy ? ROWS : which];
    efp_stream_name names[MAX_FACTORS] = {KEPT};
    factor made = {.count = 1, .stream_count = own_streams(work, term, which, names)};
    made.parts[0] = self->ones;
    if (made.stream_count == 0 && !work->sides[which].drops) return made;
    int precision = 0;
    for (int i = 0; i < GREATEST(made.stream_count, 1); i++) {
        efp_stream_name name = names[i];
        if (is_copy && name != KEPT)
            name = first_stream(variable_of(&work->sides[ROWS])) + name % 2;
        if (!has_bit(from->present, name)) return (factor){0};
        efp_panels stream = from->streams[name];
        if (!has_bit(work->varies[which], term->quantity)) stream.lines = 1;
        made.streams[i] = stream;
        if (name != KEPT) precision += precision_of(work, name);
        const bool splits = i > 0 && !may_round && precision > DBL_MANT_DIG;
        for (int part = 0; part < made.count; part++) {
            efp_panels results[2] = {stream, stream};
            for (int half = 0; i > 0 && half < 2; half++) {
                const efp_panels *room = &self->sides[which].parts[part + half * made.count];
                results[half].values = half && !splits ? NULL : room->values;
                results[half].norms = room->norms;
            }
            if (i > 0)
                work->loops->multiply_elements(made.parts[part], stream, results[0], results[1]);
            made.parts[part] = results[0];
            made.parts[part + made.count] = results[1];
        }
        made.count <<= splits;
    }
    return made;
}

/* A quantity's sums have a row for each line of one side, and a lane for each of the other. One
 * that differs only between rows is summed with the sides traded, so that it fills the lanes. */
static int lane_side(const job *work, int quantity) {
    return has_bit(work->varies[ROWS], quantity) && !has_bit(work->varies[COLUMNS], quantity)
               ? ROWS
               : COLUMNS;
}

static bool is_matrix(const job *work, int quantity) {
    return has_bit(work->varies[ROWS] & work->varies[COLUMNS], quantity);
}

/* Whether a row of outputs has one sum of a quantity throughout. Then `lane` tells which. */
static bool is_alike_in_row(const job *work, int quantity, size_t row, size_t *lane) {
    *lane = has_bit(work->varies[ROWS], quantity) ? row : 0;
    return !has_bit(work->varies[COLUMNS], quantity);
}
