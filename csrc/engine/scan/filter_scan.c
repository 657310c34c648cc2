/* Gives the full windows of a filter to the loop that reads in place, and the rest to lane buffers.
 */
#include "scan.h"

enum { LONGEST_IN_PLACE = 128 }; /* beside the products of a longer window, copies cost little */

/* Whether the loop takes the call, with its vectors along `along`, of which there are `n`. */
static bool can_filter_in_place(const scan_plan *plan, const efp_offsets *along, size_t n) {
    const efp_input *input = plan->input;
    const efp_operand *values = &input->operands[VALUES];
    return n >= SHORTEST_FILTER_RUN && plan->window <= LONGEST_IN_PLACE &&
           plan->formula->min_count <= (double)plan->window && !input->operands[WEIGHTS].data &&
           !input->mask_count && !plan->target.empty && is_float_or_double(values->type) &&
           values->type == plan->formula->type && !values->swapped &&
           along->of[VALUES] == efp_types[values->type].size && along->of[OUTPUT] == 1 &&
           efp_loop_is_on(LOOP_FILTER_IN_PLACE);
}

/* Advances `wanted` past the outputs that it has stored. */
static efp_status filter_in_place(scan_worker *worker, scan_plan *plan, const line_tile *tile,
                                  step_range *wanted) {
    const lane_call call = {worker, plan, tile, &worker->request};
    const efp_offsets at = place_steps(&call, tile->at, *wanted);
    point_arrays(&call, (placement){&at, tile->stride, 1, 0, 0});
    call.request->lanes = tile->lines;
    const size_t done = call.request->kernel->scan->filter_in_place(call.request);
    wanted->first += done;
    return efp_team_progress(&plan->team, worker, tile->lines * done * cost_of_step(plan));
}

static efp_status run_any_lanes(scan_worker *worker, scan_plan *plan, const line_tile *tile,
                                step_range wanted) {
    return wanted.first < wanted.end && tile->lines ? run_lanes(worker, plan, tile, wanted)
                                                    : EFP_OK;
}

/* Stores the outputs of `wanted`. Lines are read one by one only until that fails. */
static efp_status run_filter(scan_worker *worker, scan_plan *plan, const line_tile *tile,
                             step_range wanted) {
    const step_range full = {GREATEST(wanted.first, lead_of(plan)),
                             LEAST(wanted.end, plan->line.elements)};
    if (full.first >= full.end) return run_lanes(worker, plan, tile, wanted);
    const bool is_across = can_filter_in_place(plan, tile->stride, tile->lines);
    if (!is_across && !can_filter_in_place(plan, &plan->line.axes[0].stride, full.end - full.first))
        return run_lanes(worker, plan, tile, wanted);
    efp_status status = EFP_OK;
    line_tile rest = *tile;
    step_range left = full;
    if (is_across || tile->lines == 1) status = filter_in_place(worker, plan, tile, &left);
    while (!is_across && tile->lines > 1 && rest.lines > 0 && !status) {
        const line_tile line = tile_part(&rest, 0, 1);
        step_range own = full;
        status = filter_in_place(worker, plan, &line, &own);
        if (own.first < own.end) break;
        rest = tile_part(&rest, 1, rest.lines - 1);
    }
    if (!status) status = run_any_lanes(worker, plan, &rest, left);
    if (!status) status = run_any_lanes(worker, plan, tile, (step_range){wanted.first, full.first});
    return status ? status : run_any_lanes(worker, plan, tile, (step_range){full.end, wanted.end});
}
