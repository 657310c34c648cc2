/* Cuts a tile into requests for lane buffers, and gives the digits what those leave unproved. */
#include <math.h>

#include "scan.h"

enum {
    DIGIT_START = 32, /* steps that digits take in the time that they need to start */
    WIDE_ROW = 32,    /* lines, which repay the checks after each row */
    LONG_LINE = 1024, /* results, which repay starting on a line of its own */
    LONG_HEAD = 256,  /* uneven windows at a line's start; the digits beat one lane for so many */
    WIDE_VECTOR = 8   /* lanes */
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

EFP_INLINE void point_arrays(const lane_call *call, placement where) {
    const scan_plan *plan = call->plan;
    const efp_input *input = plan->input;
    const efp_operand *values = &input->operands[VALUES], *weights = &input->operands[WEIGHTS];
    efp_scan_request *to = call->request;
    point_array(call, &to->values, where, VALUES, values->data, values->type, values->swapped);
    point_array(call, &to->weights, where, WEIGHTS, weights->data, weights->type, weights->swapped);
    const efp_operand *covariate = &input->operands[COVARIATE];
    point_array(call, &to->covariate, where, COVARIATE, covariate->data, covariate->type,
                covariate->swapped);
    for (int m = 0; m < input->mask_count; m++) {
        efp_strided *mask = &call->worker->masks[m];
        point_array(call, mask, where, FIRST_MASK + m, input->masks[m].data, EFP_BOOL, false);
        mask->drops = input->masks[m].drops;
    }
    efp_type type = plan->formula->type == EFP_BOOL ? EFP_UINT8 : plan->formula->type; /* no mask */
    point_array(call, &to->results, where, OUTPUT, plan->target.values, type, false);
    point_array(call, &to->empty, where, OUTPUT, (char *)plan->target.empty, EFP_BOOL, false);
}

static efp_status run_request(const lane_call *call, placement where, size_t first_step) {
    efp_scan_request *to = call->request;
    point_arrays(call, where);
    to->first_step = first_step;
    to->lengths =
        call->plan->lengths ? call->plan->lengths + (first_step - call->plan->first) : NULL;
    if (to->has_steps &&
        !to->kernel->scan->read_steps(to, call->plan->input->steps == STEPS_OF_ONE_WEIGHT))
        return EFP_NOT_FINITE;
    call->worker->has_unproved |= to->kernel->scan->run(to);
    return efp_team_progress(&call->plan->team, call->worker,
                             to->lanes * to->steps * cost_of_step(call->plan));
}

/* The unproved steps of the tile's lines, or of so many segments of its one line. */
static efp_status redo_lanes(const lane_call *call, size_t lanes) {
    const line_tile *tile = call->tile;
    step_range *unproved = call->worker->unproved, all = {0};
    if (!call->worker->has_unproved) return EFP_OK;
    call->worker->has_unproved = false;
    size_t work = 0;
    for (size_t lane = 0; lane < lanes; lane++) {
        if (unproved[lane].end == 0) continue;
        widen_steps(&all, unproved[lane].first);
        widen_steps(&all, unproved[lane].end - 1);
        work += unproved[lane].end - window_start(call->plan, unproved[lane].first) + DIGIT_START;
    }
    const bool is_together = digits_take_lanes(call->plan, tile->lines) &&
                             work > tile->lines * (all.end - window_start(call->plan, all.first));
    efp_status status = is_together ? run_exactly(call->worker, call->plan, tile, all) : EFP_OK;
    for (size_t lane = 0; lane < lanes && !is_together && !status; lane++) {
        if (unproved[lane].end == 0) continue;
        line_tile alone = tile_part(tile, tile->lines > 1 ? lane : 0, 1);
        status = run_exactly(call->worker, call->plan, &alone, unproved[lane]);
    }
    memset(unproved, 0, lanes * sizeof *unproved);
    return status;
}

/* The steps that are next, if those of `wanted` are cut evenly into pieces of up to `most`. */
static step_range next_piece(step_range wanted, size_t most) {
    size_t length = wanted.end - wanted.first;
    if (length > most) wanted.end = wanted.first + (length < 2 * most ? (length + 1) / 2 : most);
    return wanted;
}

/* Sets the request's steps for the results of `wanted`, and returns where it starts. */
static efp_offsets place_steps(const lane_call *call, efp_offsets at, step_range wanted) {
    const scan_plan *plan = call->plan;
    efp_scan_request *request = call->request;
    const efp_offsets *stride = &plan->line.axes[0].stride;
    const size_t length = plan->line.elements, lead = LEAST(wanted.first, lead_of(plan));
    const size_t start = LEAST(wanted.first - lead, length);
    request->lead = plan->lengths ? lead : lead_of(plan);
    request->steps = request->lead + wanted.end - wanted.first;
    request->absent[0] = request->lead - lead;
    request->absent[1] = request->steps - request->absent[0] - (LEAST(wanted.end, length) - start);
    efp_advance(&at, stride, (ptrdiff_t)start);
    at.of[OUTPUT] += (ptrdiff_t)(wanted.first - plan->first - start) * stride->of[OUTPUT];
    return at;
}

/* Each line has a lane. Digits add a running sum up from its start, so they wait for its end. */
static efp_status run_lines(const lane_call *call, step_range wanted) {
    const line_tile *tile = call->tile;
    efp_scan_request *request = call->request;
    efp_status status = EFP_OK;
    request->spacing = 0;
    for (step_range piece; wanted.first < wanted.end && !status; wanted.first = piece.end) {
        piece = next_piece(wanted, call->plan->buffers.results);
        for (size_t line = 0; line < tile->lines && !status; line += request->lanes) {
            request->lanes = LEAST(call->plan->buffers.lanes, tile->lines - line);
            request->first_line = line;
            efp_offsets at = place_steps(call, tile_part(tile, line, 1).at, piece);
            placement where = {&at, tile->stride, 1, (ptrdiff_t)request->lanes, 0};
            if (line + request->lanes == tile->lines && piece.end < wanted.end) {
                where.lanes_ahead = -(ptrdiff_t)line;
                where.steps_ahead = (ptrdiff_t)(piece.end - piece.first);
            }
            status = run_request(call, where, piece.first);
        }
        if (!status && (call->plan->window || piece.end == wanted.end))
            status = redo_lanes(call, tile->lines);
    }
    return status;
}

/* Whether the loops that need no lane buffers take the call, with their vectors along `along`. */
static bool can_slide_in_place(const scan_plan *plan, const efp_offsets *along) {
    const efp_input *input = plan->input;
    const efp_operand *values = &input->operands[VALUES];
    const ptrdiff_t *stride = along->of;
    return (plan->formula->form == TOTAL || plan->formula->form == MEAN) && !plan->lengths &&
           !input->operands[WEIGHTS].data && values->type == plan->formula->type &&
           !values->swapped && stride[VALUES] == efp_types[values->type].size &&
           stride[OUTPUT] == 1 && !plan->taps.weights &&
           (input->mask_count == 1 ? stride[FIRST_MASK] == 1
                                   : !input->mask_count && !plan->target.empty);
}

static bool can_slide_rows(const scan_plan *plan, const line_tile *tile) {
    return tile->lines >= efp_piece_size(plan->team.engine, WIDE_ROW, width_of(plan)) &&
           can_slide_in_place(plan, tile->stride) && efp_loop_is_on(LOOP_WINDOWS_BY_ROWS);
}

/* Lane buffers take over where the rows stop. */
static efp_status slide_lines(const lane_call *call, step_range wanted) {
    const line_tile *tile = call->tile;
    if (!can_slide_rows(call->plan, tile)) return run_lines(call, wanted);
    const efp_offsets at = place_steps(call, tile->at, wanted);
    point_arrays(call, (placement){&at, tile->stride, 1, 0, 0});
    call->request->lanes = tile->lines;
    const size_t done = call->request->kernel->scan->slide_rows(call->request);
    efp_status status = efp_team_progress(&call->plan->team, call->worker, tile->lines * done);
    return status ? status : run_lines(call, (step_range){wanted.first + done, wanted.end});
}

/* Segments overlap a little, so that the last ends with the line. Only full windows go in them. */
static efp_status slide_segments(const lane_call *call, step_range wanted) {
    const scan_plan *plan = call->plan;
    size_t width = width_of(plan);
    step_range full = {GREATEST(wanted.first, lead_of(plan)),
                       LEAST(wanted.end, plan->line.elements)};
    const step_range head = {wanted.first, full.first};
    /* After a head, one lane goes on for a while sooner than segments start. */
    const bool has_short_head = head.first < head.end && head.end - head.first < LONG_HEAD;
    const size_t fewest =
        has_short_head
            ? efp_piece_size(plan->team.engine, lead_of(plan) + 4 * (size_t)BUFFER_COST, 1)
            : 0;
    if (full.first + GREATEST(width, fewest) > full.end) return run_lines(call, wanted);
    efp_status status = plan->lengths && head.end - head.first >= LONG_HEAD
                            ? run_digits(call->worker, call->plan, call->tile, head)
                            : run_lines(call, head);
    for (step_range piece; full.first < full.end && !status; full.first = piece.end) {
        piece = next_piece(full, width * plan->buffers.results);
        const size_t spacing = call->request->spacing = (piece.end - piece.first) / width;
        efp_offsets at = place_steps(call, call->tile->at,
                                     (step_range){piece.first, piece.end - (width - 1) * spacing});
        placement where = {&at, &plan->line.axes[0].stride, spacing, (ptrdiff_t)width, 0};
        call->request->lanes = width;
        status = run_request(call, where, piece.first);
        if (!status) status = redo_lanes(call, width);
    }
    return status ? status : run_lines(call, (step_range){full.end, wanted.end});
}

/* Lane buffers are faster unless they wait for memory, which floats in short vectors do not. */
static bool can_slide_along(const scan_plan *plan, step_range wanted) {
    const bool waits = plan->buffers.prefetches &&
                       (plan->formula->type == EFP_FLOAT64 ||
                        width_of(plan) >= efp_piece_size(plan->team.engine, WIDE_VECTOR, 0));
    return (waits || plan->window >= LONG_WINDOW) &&
           wanted.end - wanted.first >= efp_piece_size(plan->team.engine, LONG_LINE, 2) &&
           can_slide_in_place(plan, &plan->line.axes[0].stride) &&
           efp_loop_is_on(LOOP_WINDOWS_ALONG_A_LINE);
}

/* Long lines are read one by one, until the sums of one are not exact. Lane buffers take the rest.
 */
static efp_status slide_tile(const lane_call *call, step_range wanted) {
    line_tile rest = *call->tile;
    efp_scan_request *request = call->request;
    for (; rest.lines > 0 && can_slide_along(call->plan, wanted);
         rest = tile_part(&rest, 1, rest.lines - 1)) {
        const efp_offsets at = place_steps(call, rest.at, wanted);
        point_arrays(call, (placement){&at, rest.stride, 1, 0, 0});
        const size_t done = request->kernel->scan->slide_line(request);
        efp_status status = efp_team_progress(&call->plan->team, call->worker, done);
        if (status) return status;
        if (wanted.first + done == wanted.end) continue;
        if (rest.lines == 1) wanted.first += done;
        break;
    }
    if (rest.lines == 0) return EFP_OK;
    /* The last tile may have too few lines for its lanes. */
    const bool goes_singly = call->tile->lines == 1 ||
                             (!call->plan->is_across &&
                              prefers_segments(call->plan, rest.lines, wanted.end - wanted.first));
    if (!goes_singly)
        return slide_lines(&(lane_call){call->worker, call->plan, &rest, request}, wanted);
    efp_status status = EFP_OK;
    for (size_t line = 0; line < rest.lines && !status; line++) {
        const line_tile alone = tile_part(&rest, line, 1);
        status = slide_segments(&(lane_call){call->worker, call->plan, &alone, request}, wanted);
    }
    return status;
}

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
        status = run_request(call, where, step);
        const step_range left = *request->unproved;
        if (!left.end) continue;
        *request->unproved = (step_range){0};
        call->worker->has_unproved = false;
        if (!status && !has_digits) status = start_digits(call->worker, plan, call->tile);
        if (!status) status = continue_digits(call->worker, plan, call->tile, left);
        has_digits = true;
    }
    return status;
}

/* Stores the outputs of `wanted`, which for running sums are all. */
static efp_status run_lanes(scan_worker *worker, scan_plan *plan, const line_tile *tile,
                            step_range wanted) {
    efp_scan_request *request = &worker->request;
    const lane_call call = {worker, plan, tile, request};
    request->absent[0] = request->absent[1] = request->first_line = 0;
    request->is_chained = false;
    request->rows = 1;
    request->carried = NULL;
    if (plan->window) return slide_tile(&call, wanted);
    bool is_chain =
        tile->lines == 1 && (plan->end > BUFFER_COST || plan->line.axes[0].length < plan->end);
    bool carries = is_chain || plan->start || plan->end > plan->buffers.results;
    efp_status status = carries ? start_sums(&call) : EFP_OK;
    if (status) return status;
    return is_chain ? cumulate_chain(&call) : run_lines(&call, wanted);
}
