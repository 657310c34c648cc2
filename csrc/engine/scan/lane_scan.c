/* Cuts a tile into requests for lane buffers, and gives the digits what those leave unproved. */
#include <math.h>

#include "scan.h"

enum {
    DIGIT_START = 32, /* steps that digits take in the time that they need to start */
    WIDE_ROW = 64,    /* lines, which repay the checks after each row */
    LANES_REPAY = 8   /* digits do so many lines in lanes in the time of one alone */
};

typedef struct {
    scan_worker *worker;
    scan_plan *plan;
    const line_tile *tile;
    efp_scan_request *request;
} lane_call;

/* Where a request's first elements and first result are, and the strides from there. */
typedef struct {
    const efp_offsets *at, *lane;
    size_t spacing; /* lanes are so many times `lane` apart, and their rows once */
    ptrdiff_t lanes_ahead, steps_ahead; /* of the next request */
} placement;

EFP_INLINE void point_array(const lane_call *call, efp_strided *array, placement where, int operand,
                            const char *data, efp_type type, bool swapped) {
    array->data = NULL;
    if (!data) return;
    ptrdiff_t unit = operand == OUTPUT ? efp_types[type].size : 1;
    ptrdiff_t row = where.lane->of[operand] * unit;
    ptrdiff_t lane = row * (ptrdiff_t)where.spacing;
    ptrdiff_t step = call->plan->line.axes[0].stride.of[operand] * unit;
    ptrdiff_t ahead = operand == OUTPUT ? 0 : where.lanes_ahead * lane + where.steps_ahead * step;
    *array = (efp_strided){
        (char *)data + where.at->of[operand] * unit, lane, step, row, ahead, type, swapped, false};
}

static void point_arrays(const lane_call *call, placement where) {
    const scan_plan *plan = call->plan;
    const efp_input *input = plan->input;
    const efp_operand *values = &input->operands[VALUES], *weights = &input->operands[WEIGHTS];
    efp_scan_request *to = call->request;
    point_array(call, &to->values, where, VALUES, values->data, values->type, values->swapped);
    point_array(call, &to->weights, where, WEIGHTS, weights->data, weights->type, weights->swapped);
    for (int m = 0; m < input->mask_count; m++) {
        efp_strided *mask = &call->worker->masks[m];
        point_array(call, mask, where, FIRST_MASK + m, input->masks[m].data, EFP_BOOL, false);
        mask->drops = input->masks[m].drops;
    }
    efp_type type = plan->formula->type == EFP_BOOL ? EFP_UINT8 : plan->formula->type; /* no mask */
    point_array(call, &to->results, where, OUTPUT, plan->target.values, type, false);
    point_array(call, &to->empty, where, OUTPUT, (char *)plan->target.empty, EFP_BOOL, false);
}

/* Returns how many results are unproved. */
static size_t run_request(const lane_call *call, placement where) {
    point_arrays(call, where);
    return call->request->kernel->scan->run(call->request);
}

typedef struct {
    size_t lane, result;
} request_output;

/* Its lane may be one that the last lane buffer has over. */
static request_output unproved_output(const lane_call *call, size_t number) {
    size_t width = width_of(call->plan), results = efp_scan_results(call->request);
    size_t place = ((const uint32_t *)call->request->arrays[UNPROVED_LIST])[number];
    return (request_output){place / width / results * width + place % width,
                            place / width % results};
}

/* The lines from `first` on, which are followed by the tile's others, and then its next steps. */
static placement place_lines(const lane_call *call, const efp_offsets *at, size_t first,
                             step_range piece, size_t end) {
    size_t lanes = LEAST(call->plan->buffers.lanes, call->tile->lines - first);
    bool turns = first + lanes == call->tile->lines && piece.end < end;
    return (placement){at, call->tile->stride, 1, turns ? -(ptrdiff_t)first : (ptrdiff_t)lanes,
                       turns ? (ptrdiff_t)(piece.end - piece.first) : 0};
}

/* The steps that are next, if those of `wanted` are cut evenly into pieces of up to `most`. */
static step_range next_piece(step_range wanted, size_t most) {
    size_t length = wanted.end - wanted.first;
    if (length > most) wanted.end = wanted.first + (length < 2 * most ? (length + 1) / 2 : most);
    return wanted;
}

/* Windows */

/* The unproved outputs of a lane that lie within a window of each other are done in one run. The
 * lanes are other lines, or with a `spacing` later steps of the one line. */
static efp_status redo_windows(const lane_call *call, const line_tile *lines, size_t first,
                               size_t spacing, size_t count) {
    const size_t width = width_of(call->plan);
    const uint32_t *list = (const uint32_t *)call->request->arrays[UNPROVED_LIST];
    efp_status status = EFP_OK;
    for (size_t place = 0; place < width; place++) {
        for (size_t number = 0; number < count && !status;) {
            if ((list[number++] & (width - 1)) != place) continue;
            request_output run = unproved_output(call, number - 1);
            size_t last = run.result;
            for (; number < count; number++) {
                if ((list[number] & (width - 1)) != place) continue;
                request_output next = unproved_output(call, number);
                if (next.lane != run.lane || next.result > last + call->plan->window + DIGIT_START)
                    break;
                last = next.result;
            }
            if (run.lane >= call->request->lanes) continue;
            line_tile line = tile_part(lines, spacing ? 0 : run.lane, 1);
            size_t start = first + run.lane * spacing;
            status = run_digits(call->worker, call->plan, &line,
                                (step_range){start + run.result, start + last + 1});
        }
    }
    return status;
}

/* Sets the request's steps for the results of `wanted`, and returns where it starts. */
static efp_offsets place_windows(const lane_call *call, const line_tile *lines, step_range wanted) {
    const scan_plan *plan = call->plan;
    efp_scan_request *request = call->request;
    const efp_offsets *stride = &plan->line.axes[0].stride;
    const size_t length = plan->line.elements, results = wanted.end - wanted.first;
    const size_t start = LEAST(window_start(plan, wanted.first), length);
    request->steps = lead_of(plan) + results;
    request->absent[0] = lead_of(plan) - LEAST(wanted.first, lead_of(plan));
    request->absent[1] = request->steps - request->absent[0] - (LEAST(wanted.end, length) - start);
    efp_offsets at = lines->at;
    efp_advance(&at, stride, (ptrdiff_t)start);
    at.of[OUTPUT] += (ptrdiff_t)(wanted.first - plan->first - start) * stride->of[OUTPUT];
    return at;
}

/* The first lane has the results of `wanted`. */
static efp_status slide(const lane_call *call, const line_tile *lines, step_range wanted,
                        placement where) {
    scan_plan *plan = call->plan;
    efp_scan_request *request = call->request;
    const size_t spacing = where.lane == lines->stride ? 0 : where.spacing;
    const size_t results = wanted.end - wanted.first;
    const efp_offsets at = place_windows(call, lines, wanted);
    request->lanes = spacing ? width_of(plan) : lines->lines;
    where.at = &at;
    size_t count = run_request(call, where);
    efp_status status = EFP_OK;
    if (!spacing && count * LANES_REPAY > lines->lines * results) {
        status = run_digits(call->worker, plan, lines, wanted);
    } else if (count > 0) {
        status = redo_windows(call, lines, wanted.first, spacing, count);
    }
    return status ? status
                  : efp_team_progress(&plan->team, call->worker, request->lanes * request->steps);
}

static bool can_slide_rows(const scan_plan *plan, const line_tile *tile) {
    const efp_operand *values = &plan->input->operands[VALUES];
    return tile->lines >= efp_piece_size(plan->team.engine, WIDE_ROW, 4) &&
           slides_sums_only(plan) && is_float_or_double(values->type) && !values->swapped &&
           values->type == plan->formula->type && tile->stride->of[OUTPUT] == 1 &&
           tile->stride->of[VALUES] == efp_types[values->type].size &&
           efp_loop_is_on(LOOP_WINDOWS_BY_ROWS);
}

/* Takes from `wanted` the outputs that it has stored. */
static efp_status slide_rows(const lane_call *call, step_range *wanted) {
    const line_tile *tile = call->tile;
    const efp_offsets at = place_windows(call, tile, *wanted);
    call->request->lanes = tile->lines;
    point_arrays(call, (placement){&at, tile->stride, 1, 0, 0});
    size_t done = call->request->kernel->scan->slide_rows(call->request);
    if (done) efp_count_loop(LOOP_WINDOWS_BY_ROWS);
    wanted->first += done;
    return efp_team_progress(&call->plan->team, call->worker, tile->lines * done);
}

static efp_status slide_lines(const lane_call *call, step_range wanted) {
    const line_tile *tile = call->tile;
    const size_t lanes = call->plan->buffers.lanes;
    efp_status status = can_slide_rows(call->plan, tile) ? slide_rows(call, &wanted) : EFP_OK;
    for (step_range piece; wanted.first < wanted.end && !status; wanted.first = piece.end) {
        piece = next_piece(wanted, call->plan->buffers.results);
        for (size_t line = 0; line < tile->lines && !status; line += lanes) {
            line_tile lines = tile_part(tile, line, LEAST(lanes, tile->lines - line));
            status = slide(call, &lines, piece, place_lines(call, NULL, line, piece, wanted.end));
        }
    }
    return status;
}

/* Segments overlap a little, so that the last ends with the line. Only full windows go in them. */
static efp_status slide_segments(const lane_call *call, step_range wanted) {
    const scan_plan *plan = call->plan;
    size_t width = width_of(plan);
    step_range full = {GREATEST(wanted.first, lead_of(plan)),
                       LEAST(wanted.end, plan->line.elements)};
    if (full.first + width > full.end) return slide_lines(call, wanted);
    efp_status status = slide_lines(call, (step_range){wanted.first, full.first});
    for (step_range piece; full.first < full.end && !status; full.first = piece.end) {
        piece = next_piece(full, width * plan->buffers.results);
        size_t spacing = (piece.end - piece.first) / width;
        status =
            slide(call, call->tile, (step_range){piece.first, piece.end - (width - 1) * spacing},
                  (placement){NULL, &plan->line.axes[0].stride, spacing, (ptrdiff_t)width, 0});
    }
    return status ? status : slide_lines(call, (step_range){full.end, wanted.end});
}

/* Running sums */

/* Exact below 2**53, which no count reaches. */
static double count_of(const efp_rows *counts, size_t line) {
    double count = 0;
    for (int k = counts->high - 1; k >= GREATEST(counts->low, 0); k--)
        count += efp_row(counts, k)[line] * power_of_two(k * DIGIT_BITS);
    return count;
}

static efp_status start_sums(const lane_call *call) {
    const scan_plan *plan = call->plan;
    efp_carried *carried = call->request->carried = &call->worker->carried;
    carried->lines = call->tile->lines;
    carried->is_scaled = false;
    double *const arrays[] = {carried->parts[0], carried->parts[1], carried->parts[2],
                              carried->size, carried->count};
    for (size_t line = 0; line < carried->lines; line += LANE_PADDING) {
        for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
            memset(arrays[i] + line, 0, LANE_PADDING * sizeof(double));
    }
    if (!plan->start) return EFP_OK;
    efp_status status = start_digits(call->worker, plan, call->tile);
    const efp_rows *planes = digit_sums(&call->worker->digits, call->tile);
    call->request->kernel->scan->carry_digits(carried, &planes[plane_of(SUM_REAL, FINITE)]);
    for (size_t line = 0; line < carried->lines; line++) {
        carried->count[line] = count_of(&planes[plane_of(plan->formula->count, FINITE)], line);
        double poison = count_of(&planes[plane_of(SUM_REAL, NANS)], line) != 0 ? NAN : 0;
        if (count_of(&planes[plane_of(SUM_REAL, POSITIVE_INFINITIES)], line) != 0)
            poison += INFINITY;
        if (count_of(&planes[plane_of(SUM_REAL, NEGATIVE_INFINITIES)], line) != 0)
            poison -= INFINITY;
        if (poison == 0) continue;
        carried->parts[0][line] = poison;
        carried->parts[1][line] = carried->parts[2][line] = carried->size[line] = 0;
    }
    return status;
}

static void widen_range(step_range *range, size_t step) {
    *range = range->end ? (step_range){LEAST(range->first, step), GREATEST(range->end, step + 1)}
                        : (step_range){step, step + 1};
}

/* A lone line: its lanes are segments, or the rows of a flattened array. The digits catch up only
 * when a result is unproved. */
static efp_status cumulate_chain(const lane_call *call) {
    scan_plan *plan = call->plan;
    efp_scan_request *request = call->request;
    const size_t width = width_of(plan), row = plan->line.axes[0].length;
    size_t most = LEAST(width * plan->buffers.results, row);
    size_t together = 1; /* rows in a lane */
    if (row <= plan->buffers.results && row < plan->end) {
        together = row < 4 * (size_t)BUFFER_COST ? plan->buffers.results / row : 1;
        most = plan->buffers.lanes * together * row;
    }
    request->is_chained = true;
    bool has_digits = false;
    efp_status status = EFP_OK;
    for (size_t step = 0, steps = 0; step < plan->end && !status; step += steps) {
        efp_block_view view;
        steps = view_steps(plan, call->tile, step, LEAST(most, plan->end - step), &view);
        placement where = {&view.at, view.stride, steps / width, (ptrdiff_t)width, 0};
        request->lanes = width;
        request->rows = 1;
        request->spacing = where.spacing;
        if (view.extent.rows > 1) {
            request->rows = LEAST(together, GREATEST(view.extent.rows / width, 1));
            request->lanes = LEAST(view.extent.rows / request->rows, plan->buffers.lanes);
            request->spacing = request->rows * row;
            where = (placement){&view.at, view.pitch, request->rows, (ptrdiff_t)request->lanes, 0};
            steps = request->lanes * request->spacing;
        }
        request->steps = steps - (request->lanes - 1) * request->spacing;
        step_range left = {0};
        for (size_t count = run_request(call, where); count-- > 0;) {
            request_output own = unproved_output(call, count);
            if (own.lane < request->lanes)
                widen_range(&left, step + own.lane * request->spacing + own.result);
        }
        if (left.end && !has_digits) status = start_digits(call->worker, plan, call->tile);
        if (left.end && !status) status = continue_digits(call->worker, plan, call->tile, left);
        has_digits |= left.end > 0;
        if (!status) status = efp_team_progress(&plan->team, call->worker, steps);
    }
    return status;
}

static efp_status redo_lines(const lane_call *call) {
    const line_tile *tile = call->tile;
    const step_range *unproved = call->worker->unproved;
    step_range all = {0};
    size_t work = 0;
    for (size_t line = 0; line < tile->lines; line++) {
        if (unproved[line].end == 0) continue;
        widen_range(&all, unproved[line].first);
        widen_range(&all, unproved[line].end - 1);
        work += unproved[line].end + DIGIT_START;
    }
    if (digits_take_lanes(call->plan, tile->lines) && work > tile->lines * all.end)
        return run_digits(call->worker, call->plan, tile, all);
    efp_status status = EFP_OK;
    for (size_t line = 0; line < tile->lines && !status; line++) {
        line_tile alone = tile_part(tile, line, 1);
        if (unproved[line].end)
            status = run_digits(call->worker, call->plan, &alone, unproved[line]);
    }
    return status;
}

static efp_status cumulate_lines(const lane_call *call) {
    scan_plan *plan = call->plan;
    const line_tile *tile = call->tile;
    efp_scan_request *request = call->request;
    step_range *unproved = call->worker->unproved;
    bool has_unproved = false;
    efp_status status = EFP_OK;
    for (step_range left = {0, plan->end}, piece; left.first < left.end && !status;
         left.first = piece.end) {
        piece = next_piece(left, plan->buffers.results);
        request->steps = piece.end - piece.first;
        for (size_t line = 0; line < tile->lines; line += plan->buffers.lanes) {
            line_tile lines = tile_part(tile, line, LEAST(plan->buffers.lanes, tile->lines - line));
            efp_advance(&lines.at, &plan->line.axes[0].stride, (ptrdiff_t)piece.first);
            request->lanes = lines.lines;
            request->first_line = line;
            size_t count = run_request(call, place_lines(call, &lines.at, line, piece, plan->end));
            if (count > 0 && !has_unproved) memset(unproved, 0, tile->lines * sizeof *unproved);
            has_unproved |= count > 0;
            while (count-- > 0) {
                request_output own = unproved_output(call, count);
                if (own.lane < lines.lines)
                    widen_range(&unproved[line + own.lane], piece.first + own.result);
            }
        }
        status = efp_team_progress(&plan->team, call->worker, request->steps * tile->lines);
    }
    return has_unproved && !status ? redo_lines(call) : status;
}

/* A long window of a lone line is a running sum of differences. Takes from `wanted` the outputs
 * that it has stored. */
static efp_status slide_differences(scan_worker *worker, scan_plan *plan, const line_tile *tile,
                                    step_range *wanted) {
    efp_scan_request *request = &worker->request;
    const lane_call call = {worker, plan, tile, request};
    const efp_offsets *stride = &plan->line.axes[0].stride;
    const size_t width = width_of(plan);
    const size_t most = width * efp_piece_size(plan->team.engine, STEPS_OF_DIFFERENCES, 5);
    const step_range all = *wanted;
    request->absent[0] = request->absent[1] = 0;
    request->is_chained = true;
    request->rows = 1;
    request->lanes = width;
    efp_status status = start_sums(&call);
    step_stretch stretch;
    for (size_t step = window_start(plan, all.first); step < all.end && !status;
         step += stretch.steps) {
        next_stretch(plan, tile, all, step, most, &stretch);
        request->spacing = stretch.steps / width;
        request->steps = stretch.steps - (width - 1) * request->spacing;
        efp_offsets at = stretch.views[ENTERING].at;
        at.of[OUTPUT] -= (ptrdiff_t)plan->first * stride->of[OUTPUT];
        point_arrays(&call, (placement){&at, stride, request->spacing, 0, 0});
        request->leaving = request->values;
        request->leaving.data =
            stretch.has[LEAVING]
                ? request->values.data - (ptrdiff_t)plan->window * request->values.step
                : NULL;
        if (!stretch.has[ENTERING]) request->values.data = NULL;
        if (!stretch.stores) request->results.data = NULL;
        if (!request->kernel->scan->run_differences(request)) break;
        efp_count_loop(LOOP_LONG_WINDOWS);
        if (stretch.stores) wanted->first = step + stretch.steps;
        status = efp_team_progress(&plan->team, worker, stretch.steps);
    }
    return status;
}

/* Stores the outputs of `wanted`, which for running sums are all. */
static efp_status run_lanes(scan_worker *worker, scan_plan *plan, const line_tile *tile,
                            step_range wanted) {
    efp_scan_request *request = &worker->request;
    const lane_call call = {worker, plan, tile, request};
    request->absent[0] = request->absent[1] = 0;
    request->is_chained = false;
    request->rows = 1;
    request->carried = NULL;
    if (plan->window) return (tile->lines > 1 ? slide_lines : slide_segments)(&call, wanted);
    bool is_chain =
        tile->lines == 1 && (plan->end > BUFFER_COST || plan->line.axes[0].length < plan->end);
    bool carries = is_chain || plan->start || plan->end > plan->buffers.results;
    efp_status status = carries ? start_sums(&call) : EFP_OK;
    return status ? status : (is_chain ? cumulate_chain : cumulate_lines)(&call);
}
