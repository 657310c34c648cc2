/* Running sums and windows of floats and doubles, by strips: see kernels/strips.h. */
#include <math.h>
#include <stdlib.h>

#include "scan.h"

enum {
    WINDOWS_IN_STRIP = 6, /* since each strip starts its windows afresh */
    STEPS_ALONG = 360,    /* not a power of two, so that segments fall on different cache sets */
    STEPS_ACROSS = 32,
    SEGMENT = 248,      /* the most steps of running sums */
    SMALL_ROOM = 2048,  /* elements: within the first cache */
    LARGE_ROOM = 65536, /* and within the second */
    FEW_ACROSS = 16,    /* lanes: whole cache lines */
    MANY_ACROSS = 128,  /* and runs that memory reads at full speed */
    LONG_ROW = 64,      /* lanes that repay a visit to each row */
    SHORT_PREFIX = 8,   /* steps that are done sooner than a grid is laid */
    FEW_LINES = 6,
    LINES_IN_STRIP = 3, /* on average; more repay a strip */
    STRIP_COST = 16     /* in steps, of starting one */
};

_Static_assert(SEGMENT + LANE_PADDING <= MOST_PREFIX_STEPS, "the last segment is a little longer");

static bool is_float_operand(const efp_operand *operand) {
    return is_float_or_double(operand->type) && !operand->is_complex;
}

bool efp_strip_scan_serves(const efp_scan_plan *plan) {
    const efp_operand *operands = plan->input->operands;
    return is_float_operand(&operands[VALUES]) && plan->input->mask_count <= 1 &&
           (!operands[WEIGHTS].data || (!plan->window && is_float_operand(&operands[WEIGHTS]))) &&
           (plan->window ? plan->window <= MOST_STRIP_WINDOW : plan->formula->min_count <= 0) &&
           efp_scan_rounds_simply(plan);
}

static size_t width_of(const efp_scan_plan *plan) {
    return plan->team.engine->kernel->scan->strips->width;
}

/* The steps of a strip before its first result. */
static size_t lead_of(const efp_scan_plan *plan) { return plan->window ? plan->window - 1 : 0; }

static size_t pieces_of(size_t length, size_t most) {
    return length <= most ? 1 : (length + most - 1) / most;
}

bool efp_strip_scan_wastes_lanes(const efp_scan_plan *plan, size_t lines) {
    return lines < FEW_LINES && lines <= LINES_IN_STRIP * pieces_of(lines, width_of(plan));
}

bool efp_strip_scan_prefers_segments(const efp_scan_plan *plan, size_t lines) {
    size_t width = width_of(plan), results = plan->end - plan->first;
    if (plan->is_across && !(plan->window ? efp_strip_scan_wastes_lanes(plan, lines) : lines <= 2))
        return false;
    size_t whole = lead_of(plan) + results + STRIP_COST;
    /* A prefix's segments are summed twice. */
    size_t cut =
        lead_of(plan) + results * (plan->window ? 2 : 3) / 2 / width + 4 * (size_t)STRIP_COST;
    return lines * cut < pieces_of(lines, width) * whole;
}

void efp_strip_scan_plan(efp_scan_plan *plan, size_t lines) {
    const bool is_across = plan->is_across;
    const efp_engine *engine = plan->team.engine;
    size_t width = width_of(plan);
    size_t usual = is_across ? GREATEST(STEPS_ACROSS, SMALL_ROOM / padded(lines)) : STEPS_ALONG;
    usual = plan->window ? GREATEST(usual, WINDOWS_IN_STRIP * plan->window) : LEAST(usual, SEGMENT);
    plan->strip.results = LEAST(efp_piece_size(engine, usual, 5), plan->end - plan->first);
    size_t steps = lead_of(plan) + plan->strip.results;
    plan->strip.steps = steps + width; /* since segments overlap */
    size_t least = is_across ? GREATEST(LEAST(LARGE_ROOM / steps, MANY_ACROSS), FEW_ACROSS) : width;
    size_t lanes = LEAST(GREATEST(SMALL_ROOM / steps, least), RUNNING_BLOCK) & -width;
    if (plan->line.axes[0].length < plan->line.elements) lines = RUNNING_BLOCK; /* its rows */
    plan->strip.lanes = LEAST(efp_piece_size(engine, lanes, 2 * width), padded(lines));
}

static size_t room_bytes(const efp_scan_plan *plan) {
    const efp_input *input = plan->input;
    size_t layers = 1 + !!input->operands[WEIGHTS].data + (input->mask_count || plan->target.empty);
    size_t lanes = layers * plan->strip.lanes;
    return padded(efp_strip_room(width_of(plan), lanes, plan->strip.steps, plan->window)) *
           sizeof(double);
}

size_t efp_strip_scan_bytes(const efp_scan_plan *plan) {
    return plan->strip.lanes ? sizeof(efp_strip_scan) + room_bytes(plan) : 0;
}

/* One call's view of a tile. */
typedef struct {
    efp_strip_scan *self;
    efp_scan_plan *plan;
    void *worker;
    const efp_tile *tile;
    efp_strips request;
} strip_call;

/* Where a request's first elements and first result are, and the strides from there. */
typedef struct {
    const efp_offsets *at, *lane;
    size_t spacing; /* lanes are so many times `lane` apart, and their rows once */
    ptrdiff_t lanes_ahead, steps_ahead; /* of the next request */
} placement;

EFP_INLINE void point_array(const strip_call *call, efp_strided *array, placement where,
                            int operand, const char *data, efp_type type, bool swapped) {
    const efp_scan_plan *plan = call->plan;
    array->data = NULL;
    if (!data) return;
    ptrdiff_t unit = operand == OUTPUT ? efp_types[type].size : 1;
    ptrdiff_t row = where.lane->of[operand] * unit;
    ptrdiff_t lane = row * (ptrdiff_t)where.spacing;
    ptrdiff_t step = plan->line.axes[0].stride.of[operand] * unit;
    ptrdiff_t ahead = operand == OUTPUT ? 0 : where.lanes_ahead * lane + where.steps_ahead * step;
    *array = (efp_strided){
        (char *)data + where.at->of[operand] * unit, lane, step, row, ahead, type, swapped};
}

static void point(strip_call *call, placement where) {
    const efp_scan_plan *plan = call->plan;
    const efp_input *input = plan->input;
    const efp_operand *values = &input->operands[VALUES], *weights = &input->operands[WEIGHTS];
    efp_strips *to = &call->request;
    point_array(call, &to->values, where, VALUES, values->data, values->type, values->swapped);
    point_array(call, &to->weights, where, WEIGHTS, weights->data, weights->type, weights->swapped);
    point_array(call, &to->mask, where, FIRST_MASK, input->mask_count ? input->masks[0].data : NULL,
                EFP_BOOL, false);
    point_array(call, &to->results, where, OUTPUT, plan->target.values, plan->formula->type, false);
    point_array(call, &to->empty, where, OUTPUT, (char *)plan->target.empty, EFP_BOOL, false);
}

/* The lines from `first` on, which are followed by the tile's others, and then its next steps. */
static placement place_lines(const strip_call *call, const efp_offsets *at, size_t first,
                             efp_steps piece, size_t end) {
    size_t lanes = LEAST(call->plan->strip.lanes, call->tile->lines - first);
    bool turns = first + lanes == call->tile->lines && piece.end < end;
    return (placement){at, call->tile->stride, 1, turns ? -(ptrdiff_t)first : (ptrdiff_t)lanes,
                       turns ? (ptrdiff_t)(piece.end - piece.first) : 0};
}

static size_t run_request(const strip_call *call) {
    return call->plan->team.engine->kernel->scan->strips->run(&call->request);
}

static bool are_many(size_t doubts, size_t lines) { return doubts > lines / LANE_PADDING + 1; }

/* Windows */

/* The first lane has the results of `wanted`. The others have other lines, or later results
 * of the same line. */
static void request_windows(strip_call *call, const efp_tile *lines, efp_steps wanted,
                            placement where) {
    const efp_scan_plan *plan = call->plan;
    efp_strips *request = &call->request;
    const efp_offsets *stride = &plan->line.axes[0].stride;
    size_t length = plan->line.elements;
    size_t start = LEAST(efp_window_start(plan, wanted.first), length);
    request->lanes = where.lane == lines->stride ? lines->lines : width_of(plan);
    request->steps = lead_of(plan) + wanted.end - wanted.first;
    request->absent[0] = lead_of(plan) - LEAST(wanted.first, lead_of(plan));
    request->absent[1] = request->steps - request->absent[0] - (LEAST(wanted.end, length) - start);
    efp_offsets at = lines->at;
    efp_advance(&at, stride, (ptrdiff_t)start);
    at.of[OUTPUT] += (ptrdiff_t)(wanted.first - plan->first - start) * stride->of[OUTPUT];
    where.at = &at;
    point(call, where);
}

static efp_status slide(strip_call *call, const efp_tile *lines, efp_steps wanted,
                        placement where) {
    size_t spacing = where.lane == lines->stride ? 0 : where.spacing;
    efp_scan_plan *plan = call->plan;
    const efp_strips *request = &call->request;
    request_windows(call, lines, wanted, where);
    size_t count = run_request(call);
    if (!spacing && are_many(count, lines->lines))
        return efp_scan_generally(plan, call->worker, lines, wanted);
    efp_status status = EFP_OK;
    for (const efp_doubt *doubt = request->doubts; count > 0 && !status; count--, doubt++) {
        efp_tile line = efp_tile_part(lines, spacing ? 0 : doubt->lane, 1);
        size_t first = wanted.first + doubt->lane * spacing;
        status = efp_scan_generally(plan, call->worker, &line,
                                    (efp_steps){first + doubt->first, first + doubt->end});
    }
    return status ? status
                  : efp_team_progress(&plan->team, call->worker, request->lanes * request->steps);
}

/* The steps that are next, if those of `wanted` are cut evenly into pieces of up to `most`. */
static efp_steps next_piece(efp_steps wanted, size_t most) {
    size_t length = wanted.end - wanted.first;
    if (length > most) wanted.end = wanted.first + (length < 2 * most ? (length + 1) / 2 : most);
    return wanted;
}

static efp_status slide_lines(strip_call *call, efp_steps wanted) {
    efp_scan_plan *plan = call->plan;
    const efp_tile *tile = call->tile;
    if (plan->is_across &&
        tile->lines >= efp_piece_size(plan->team.engine, LONG_ROW, LANE_PADDING)) {
        request_windows(call, tile, wanted, (placement){.lane = tile->stride, .spacing = 1});
        if (plan->team.engine->kernel->scan->strips->slide_rows(&call->request))
            return efp_team_progress(&plan->team, call->worker, tile->lines * call->request.steps);
    }
    efp_status status = EFP_OK;
    for (efp_steps piece; wanted.first < wanted.end && !status; wanted.first = piece.end) {
        piece = next_piece(wanted, plan->strip.results);
        for (size_t line = 0; line < tile->lines && !status; line += plan->strip.lanes) {
            efp_tile lines =
                efp_tile_part(tile, line, LEAST(plan->strip.lanes, tile->lines - line));
            status = slide(call, &lines, piece, place_lines(call, NULL, line, piece, wanted.end));
        }
    }
    return status;
}

/* Segments overlap a little, so that the last ends with the line. Only full windows go in them. */
static efp_status slide_segments(strip_call *call, efp_steps wanted) {
    const efp_scan_plan *plan = call->plan;
    size_t width = width_of(plan);
    efp_steps full = {GREATEST(wanted.first, lead_of(plan)),
                      LEAST(wanted.end, plan->line.elements)};
    if (full.first + width > full.end) return slide_lines(call, wanted);
    efp_status status = slide_lines(call, (efp_steps){wanted.first, full.first});
    for (efp_steps piece; full.first < full.end && !status; full.first = piece.end) {
        piece = next_piece(full, width * plan->strip.results);
        size_t spacing = (piece.end - piece.first) / width;
        status =
            slide(call, call->tile, (efp_steps){piece.first, piece.end - (width - 1) * spacing},
                  (placement){NULL, &plan->line.axes[0].stride, spacing, (ptrdiff_t)width, 0});
    }
    return status ? status : slide_lines(call, (efp_steps){full.end, wanted.end});
}

/* Prefixes */

static efp_carried carried_from(efp_strip_scan *self, size_t line) {
    return (efp_carried){self->carried[0] + line, self->carried[1] + line, self->carried[2] + line,
                         self->carried[3] + line, self->carried[4] + line};
}

static bool counts_any(const efp_rows *counts, size_t line) {
    for (int k = counts->low; k < counts->high; k++) {
        if (efp_row(counts, k)[line] != 0) return true;
    }
    return false;
}

/* Clears `fits` if a start is too large for doubles. */
static efp_status start_sums(strip_call *call, bool *fits) {
    const efp_scan_plan *plan = call->plan;
    size_t lines = call->tile->lines;
    for (size_t part = 0; part < sizeof(efp_carried) / sizeof(double *); part++) {
        for (size_t line = 0; line < lines; line += LANE_PADDING)
            memset(call->self->carried[part] + line, 0, LANE_PADDING * sizeof(double));
    }
    if (!plan->start) return EFP_OK;
    efp_digit_scan *digits = efp_scan_digits(plan, call->worker);
    efp_status status = efp_digit_scan_start(digits, plan, call->tile);
    const efp_rows *planes = efp_digit_scan_sums(digits, call->tile);
    efp_carried sums = carried_from(call->self, 0);
    plan->team.engine->kernel->scan->running->add_digits(
        (efp_grid_sums){.high = sums.high, .low = sums.low, .rest = sums.rest, .error = sums.error},
        &planes[plane_of(SUM_REAL, FINITE)], lines);
    for (size_t line = 0; line < lines; line++) {
        *fits &= fabs(sums.high[line]) < 0x1p800;
        sums.count[line] = counts_any(&planes[plane_of(plan->formula->count, FINITE)], line);
        double poison = counts_any(&planes[plane_of(SUM_REAL, NANS)], line) ? NAN : 0;
        if (counts_any(&planes[plane_of(SUM_REAL, POSITIVE_INFINITIES)], line)) poison += INFINITY;
        if (counts_any(&planes[plane_of(SUM_REAL, NEGATIVE_INFINITIES)], line)) poison -= INFINITY;
        if (poison == 0) continue;
        sums.high[line] = isnan(poison) ? NAN : poison;
        sums.low[line] = sums.rest[line] = sums.error[line] = 0;
    }
    return status;
}

/* A lone line: its lanes are segments, or the rows of a flattened array. It stops at a doubt. */
static efp_status cumulate_chain(strip_call *call, bool *is_proved) {
    efp_scan_plan *plan = call->plan;
    efp_strips *request = &call->request;
    size_t width = width_of(plan), row = plan->line.axes[0].length;
    size_t most = LEAST(width * plan->strip.results, row);
    size_t together = 1; /* rows in a lane */
    if (row <= plan->strip.results && row < plan->end) {
        together = row < STRIP_COST ? plan->strip.results / row : 1;
        most = plan->strip.lanes * together * row;
    }
    request->is_chained = true;
    request->carried = carried_from(call->self, 0);
    efp_status status = EFP_OK;
    for (size_t step = 0, steps = 0; step < plan->end && *is_proved && !status; step += steps) {
        efp_block_view view;
        steps = efp_scan_view(plan, call->tile, step, LEAST(most, plan->end - step), &view);
        placement where = {&view.at, view.stride, steps / width, (ptrdiff_t)width, 0};
        request->lanes = width;
        request->rows = 1;
        request->spacing = where.spacing;
        if (view.extent.rows > 1) {
            request->rows = LEAST(together, GREATEST(view.extent.rows / width, 1));
            request->lanes = view.extent.rows / request->rows;
            request->spacing = request->rows * row;
            where = (placement){&view.at, view.pitch, request->rows, (ptrdiff_t)request->lanes, 0};
            steps = request->lanes * request->spacing;
        }
        request->steps = steps - (request->lanes - 1) * request->spacing;
        point(call, where);
        *is_proved = run_request(call) == 0;
        status = efp_team_progress(&plan->team, call->worker, steps);
    }
    return status;
}

/* Lines with a doubt are done again from their start. */
static efp_status cumulate_lines(strip_call *call, bool carries, bool *is_proved) {
    efp_scan_plan *plan = call->plan;
    const efp_tile *tile = call->tile;
    efp_strips *request = &call->request;
    bool *is_doubtful = call->self->is_doubtful;
    size_t doubtful = 0;
    efp_status status = EFP_OK;
    for (efp_steps left = {0, plan->end}, piece; left.first < left.end && !status;
         left.first = piece.end) {
        piece = next_piece(left, plan->strip.results);
        request->steps = piece.end - piece.first;
        for (size_t line = 0; line < tile->lines; line += plan->strip.lanes) {
            efp_tile lines =
                efp_tile_part(tile, line, LEAST(plan->strip.lanes, tile->lines - line));
            efp_advance(&lines.at, &plan->line.axes[0].stride, (ptrdiff_t)piece.first);
            request->lanes = lines.lines;
            request->carried = carries ? carried_from(call->self, line) : (efp_carried){0};
            point(call, place_lines(call, &lines.at, line, piece, plan->end));
            for (size_t count = run_request(call); count-- > 0;) {
                if (doubtful == 0) memset(is_doubtful, false, tile->lines);
                doubtful += !is_doubtful[line + request->doubts[count].lane];
                is_doubtful[line + request->doubts[count].lane] = true;
            }
        }
        *is_proved = !are_many(doubtful, tile->lines);
        if (!*is_proved) return EFP_OK;
        status = efp_team_progress(&plan->team, call->worker, request->steps * tile->lines);
    }
    for (size_t line = 0; doubtful > 0 && line < tile->lines && !status; line++) {
        efp_tile alone = efp_tile_part(tile, line, 1);
        if (is_doubtful[line])
            status = efp_scan_generally(plan, call->worker, &alone, (efp_steps){0, plan->end});
    }
    return status;
}

efp_status efp_strip_scan_run(efp_strip_scan *self, efp_scan_plan *plan, void *worker,
                              const efp_tile *tile, efp_steps wanted) {
    strip_call call; /* not cleared, which would slow a small call */
    call.self = self;
    call.plan = plan;
    call.worker = worker;
    call.tile = tile;
    efp_strips *request = &call.request;
    request->formula = plan->formula;
    request->window = plan->window;
    request->absent[0] = request->absent[1] = 0;
    request->skips_nan = plan->input->skip_nan;
    request->mask_drops = plan->input->masks[0].drops;
    request->is_chained = false;
    request->rows = 1;
    request->room = self->room;
    request->doubts = self->doubts;
    if (plan->window) return (tile->lines > 1 ? slide_lines : slide_segments)(&call, wanted);
    bool carries = plan->end > LEAST(SHORT_PREFIX, plan->strip.results) || plan->start ||
                   plan->target.empty || plan->line.axes[0].length < plan->end;
    bool is_proved = true;
    efp_status status = carries ? start_sums(&call, &is_proved) : EFP_OK;
    if (!status && is_proved)
        status = carries && tile->lines == 1 ? cumulate_chain(&call, &is_proved)
                                             : cumulate_lines(&call, carries, &is_proved);
    return status || is_proved ? status : efp_scan_generally(plan, worker, tile, wanted);
}
