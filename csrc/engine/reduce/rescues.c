/* Lanes that a longer estimate would not prove, but that are too common to leave to the digits.
 * Each rescue starts from the range of the lane's values. */
#include <math.h>

#include "reduction.h"

enum {
    SAMPLED_BLOCK = 64, /* elements from which a sample costs next to nothing */
    TWO_VALUE_STEPS = 8 /* outputs of more elements seldom keep just two */
};

static void add_range(efp_thread_sums *sums, efp_sums ranges) {
    efp_loaded_block *loaded = &sums->loaded;
    plain_values(loaded);
    efp_term values = {.count = 1, .factors = {VALUE_FIRST}};
    if (loaded->streams[VALUE_SECOND].data) {
        efp_loaded_whole(loaded, VALUES);
        values.factors[0] = PAIR_HIGH;
    }
    efp_sweep request = request_for(sums, &values, RANGE);
    if (request.filter == DROP_NAN) request.filter = KEEP_ALL; /* a range passes over NaN anyway */
    loaded->kernel->reduce->sweep(&request);
    loaded->kernel->reduce->merge_ranges(ranges, request.out, sums->lane_sums.lanes);
}

/* Finds the greatest and the least kept number of each lane. Of the worker's sums, only the spare
 * arrays change, and the number of lanes. */
static efp_status measure_ranges(job *work, worker *self, const efp_block_view *outputs) {
    pass visit = pass_over(work, self, outputs, false);
    efp_thread_sums *sums = &self->sums;
    sums->loop = visit.loop;
    sums->lane_sums.lanes = outputs->extent.columns;
    for (size_t lane = 0; lane < padded(outputs->extent.columns); lane++) {
        self->ranges.parts[0][lane] = -INFINITY;
        self->ranges.parts[1][lane] = INFINITY;
    }
    efp_status status = EFP_OK;
    for (size_t number = 0; number < views_of(&visit) && !status; number++) {
        efp_block_view view;
        efp_offsets pitch;
        efp_offsets ahead = locate_view(&visit, number, &view, &pitch);
        if (efp_loaded_fetch(&sums->loaded, &view, &ahead)) add_range(sums, self->ranges);
        status = efp_team_progress(&work->team, self, sums->loaded.size);
    }
    return status;
}

/* Sets `*change` to pivots and scales for the outputs, or to NULL if none would help. */
static efp_status find_change(job *work, worker *self, const efp_block_view *outputs,
                              const efp_change **change) {
    efp_status status = measure_ranges(work, self, outputs);
    bool helps = !status && work->engine->kernel->reduce->choose_change(
                                self->ranges, outputs->extent.columns, work->allowed, self->change);
    if (helps) efp_count_loop(LOOP_PIVOTS_AND_SCALES);
    *change = helps ? &self->change : NULL;
    return status;
}

/* Whether three values of the first lane, and of the last, lie so close that a variance will need
 * pivots, or are all tiny. This spares a constant field, times in nanoseconds or the tail of a
 * plume a first estimate. */
static bool seems_to_need_change(const job *work, const efp_block_view *outputs) {
    const efp_operand *values = &work->input->operands[VALUES];
    const efp_axis *step = work->whole.axes;
    size_t lanes = outputs->extent.columns;
    if (!(work->allowed.pivots || work->allowed.scales) || step->length < 2 ||
        lanes * work->whole.elements < SAMPLED_BLOCK)
        return false;
    efp_extent extent = {2, LEAST(step->length, 3)};
    efp_source sample = {.data = values->data + outputs->at.of[VALUES],
                         .pitch = outputs->stride->of[VALUES] * (ptrdiff_t)(lanes - 1),
                         .stride = step->stride.of[VALUES] *
                                   (ptrdiff_t)((step->length - 1) / (extent.columns - 1)),
                         .type = values->type,
                         .swapped = values->swapped};
    double lower[LANE_PADDING];
    double upper[LANE_PADDING];
    const double *sizes =
        work->engine->kernel->load->load(sample, extent, lower, upper) ? upper : lower;
    double closeness = work->is_narrow && values->type == EFP_FLOAT32 ? 0x1p-9 : 0x1p-18;
    bool are_close = work->allowed.pivots;
    double size = 0;
    for (size_t i = 0; i < extent.rows * extent.columns; i++) {
        double first = sizes[i - i % extent.columns];
        are_close &= fabs(sizes[i] - first) < closeness * fabs(first);
        size += fabs(sizes[i]);
    }
    return are_close || (work->allowed.scales && size > 0 && size < TINY_VALUE);
}

/* The deviation of two values is a tie in a third of all cases. This takes such lanes off the list,
 * given the counts that the worker has just summed for the outputs. */
static efp_status round_two_values(job *work, worker *self, const efp_block_view *outputs,
                                   lane_list *unproved) {
    const efp_operand *values = &work->input->operands[VALUES];
    if (unproved->count == 0 || work->formula.form != STD || !work->formula.weight_is_count ||
        work->whole.elements > TWO_VALUE_STEPS || has_two_streams(values) ||
        !efp_loop_is_on(LOOP_TWO_VALUES))
        return EFP_OK;
    const double *kept = self->sums.lane_sums.of[WEIGHT_REAL].kept;
    double missing = 2 - self->sums.lane_sums.of[WEIGHT_REAL].constant;
    if (!kept && missing != 0) return EFP_OK;
    efp_count_loop(LOOP_TWO_VALUES);
    efp_status status = measure_ranges(work, self, outputs);
    if (status) return status;
    double *results = self->change.pivots;
    work->engine->kernel->reduce->round_two_values(&work->formula, self->ranges.parts[0],
                                                   self->ranges.parts[1], outputs->extent.columns,
                                                   results);
    efp_lanes lanes = lanes_of(outputs);
    size_t size = efp_result_size(&work->formula);
    size_t count = unproved->count;
    unproved->count = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t lane = unproved->lanes[i];
        if ((kept && kept[lane] != missing) || isnan(results[lane])) {
            unproved->lanes[unproved->count++] = lane;
            continue;
        }
        size_t output = efp_lane(lanes, lane);
        store_float(work->target.values + output * size, work->formula.type, results[lane]);
        if (work->target.empty) work->target.empty[output] = efp_least_count(&work->formula) > 2;
    }
    return EFP_OK;
}
