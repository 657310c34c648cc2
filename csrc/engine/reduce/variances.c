/* Second tries at variances and norms whose first estimate proved nothing. */
#include <math.h>

#include "reduction.h"

/* The scale brings the square of any double whose own is tiny between 2**-448 and 2**800. */
#define TINY_SQUARES 0x1p-900
#define SCALE 0x1p850

/* A lane's float or double that is `step` along the first reduced axis. */
static double value_at(const job *work, const efp_block_view *output_block, size_t lane,
                       ptrdiff_t step) {
    const efp_operand *values = &work->input->operands[VALUES];
    const char *place = values->data + output_block->at.of[VALUES] +
                        (ptrdiff_t)lane * output_block->stride->of[VALUES] +
                        step * work->whole.axes[0].stride.of[VALUES];
    return read_real(place, values->type == EFP_FLOAT32, values->swapped);
}

/* The deviation of two values is half their distance, and its square their variance. The hardware
 * rounds a difference correctly, for floats even by way of a double, and likewise an exact
 * difference's square if a double holds that or is the result. Halving is exact above the
 * subnormals. Returns NaN where that is not enough. */
static double spread_of_two(double a, double b, const efp_formula *formula) {
    bool is_double = formula->type == EFP_FLOAT64;
    double distance = fabs(a - b);
    double spread = distance / 2;
    if (formula->form == VARIANCE) {
        bool is_exact = a - (a - b) == b && b + (a - b) == a;
        bool is_short = bits_of(distance) % (1 << 27) == 0;
        spread = is_exact && (is_double || is_short) ? distance * distance / 4 : NAN;
    }
    bool is_normal = spread > (is_double ? DBL_MIN : FLT_MIN) && spread < INFINITY;
    return is_normal || distance == 0 ? spread : NAN;
}

/* Both are often ties, which no estimate proves. */
void efp_settle_two_values(const job *work, worker *self, const efp_block_view *output_block,
                           efp_lanes lanes, size_t *left) {
    const efp_operand *values = &work->input->operands[VALUES];
    const efp_formula *formula = &work->formula;
    if (work->totals || work->whole.elements != 2 || !is_spread(work) || formula->ddof != 0 ||
        formula->min_count > 2 || formula->type != values->type || formula->is_complex ||
        !is_float_or_double(values->type) || values->is_complex ||
        work->input->operands[WEIGHTS].data)
        return;
    uint32_t *unproved = self->rounder.unproved;
    size_t count = *left;
    *left = 0;
    for (size_t i = 0; i < count; i++) {
        size_t lane = unproved[i];
        double spread = spread_of_two(value_at(work, output_block, lane, 0),
                                      value_at(work, output_block, lane, 1), formula);
        if (efp_lane_sums_count(&self->sums.lane_sums, WEIGHT_REAL, lane) == 2 && !isnan(spread)) {
            store_float(work->target.values + efp_lane(lanes, lane) * efp_result_size(formula),
                        formula->type, spread);
        } else {
            unproved[(*left)++] = (uint32_t)lane;
        }
    }
}

bool efp_can_shift(const job *work, const worker *self) {
    const efp_operand *values = &work->input->operands[VALUES];
    return self->accuracy == CLOSE_ESTIMATE && is_spread(work) && work->engine->flags_work &&
           is_float_or_double(values->type) && !values->is_complex;
}

/* A variance cancels where the values lie close to their mean, and then their differences from it
 * are exact. So the `left` lanes are summed again about their means. Any pivot gives the same
 * variance, so the means need not be proved. If this fails, `left` becomes all the lanes. */
efp_status efp_reduce_about_means(job *work, worker *self, const efp_block_view *output_block,
                                  efp_lanes lanes, size_t *left) {
    if (are_nearly_all(*left, lanes) && work->whole.elements > 0) self->pivoted_blocks = PATIENCE;
    memset(self->pivots, 0, lanes.n * sizeof(double));
    for (size_t i = 0; i < *left; i++) self->pivots[self->rounder.unproved[i]] = 1;
    memset(self->results, 0, lanes.n * sizeof(double));
    efp_status status = efp_lane_sums_round(
        &self->sums.lane_sums, &self->rounder, &(efp_formula){.form = MEAN, .type = EFP_FLOAT64},
        (efp_lanes){.n = lanes.n, .step = 1}, (efp_target){.values = (char *)self->results}, left);
    for (size_t i = 0; i < lanes.n; i++)
        self->pivots[i] = self->pivots[i] != 0 && isfinite(self->results[i]) ? self->results[i] : 0;
    if (!status)
        status = efp_sum_output_block(work, self, output_block, CLOSE_ESTIMATE,
                                      (efp_change){.pivots = self->pivots});
    *left = lanes.n;
    return status || self->sums.is_spoiled ? status
                                           : efp_deliver_output_block(work, self, lanes, left);
}

/* Where nearly all lanes of an earlier block needed a pivot, as in a constant field, each lane's
 * first value serves without a first sum. Returns false, with nothing proved, if that was not
 * exact. */
bool efp_reduce_about_firsts(job *work, worker *self, const efp_block_view *output_block,
                             efp_lanes lanes, size_t *left, efp_status *status) {
    for (size_t lane = 0; lane < lanes.n; lane++) {
        double first = value_at(work, output_block, lane, 0);
        self->pivots[lane] = isfinite(first) ? first : 0;
    }
    *status = efp_sum_output_block(work, self, output_block, CLOSE_ESTIMATE,
                                   (efp_change){.pivots = self->pivots});
    if (*status || self->sums.is_spoiled) return *status;
    *status = efp_deliver_output_block(work, self, lanes, left);
    return true;
}

/* Gives a scale to the `left` lanes whose squares may have underflowed, and counts them. */
size_t efp_choose_scales(const job *work, worker *self, efp_lanes lanes, size_t left) {
    const efp_operand *values = &work->input->operands[VALUES];
    if (work->totals || !(is_spread(work) || work->formula.form == NORM) ||
        work->formula.type != EFP_FLOAT64 || work->formula.is_complex ||
        values->type != EFP_FLOAT64 || values->is_complex)
        return 0;
    const double *squares = self->sums.lane_sums.of[SQUARES].slots[0].high;
    size_t count = 0;
    memset(self->scales, 0, lanes.n * sizeof(double));
    for (size_t i = 0; squares && i < left; i++) {
        size_t lane = self->rounder.unproved[i];
        if (!(fabs(squares[lane]) < TINY_SQUARES)) continue;
        self->scales[lane] = SCALE;
        count++;
    }
    return count;
}

/* Sums those lanes again at their scale, and takes them off the list. Scaling a result back may
 * round it a second time, which gives the same as rounding once unless it lies on a midpoint.
 * A value that the scale made infinite shows in the result. */
efp_status efp_reduce_scaled(job *work, worker *self, const efp_block_view *output_block,
                             efp_lanes lanes, size_t *left) {
    uint32_t *unproved = self->rounder.unproved;
    uint32_t waiting[MAX_LANES];
    memcpy(waiting, unproved, *left * sizeof *waiting);
    size_t failed = 0;
    efp_status status = efp_sum_output_block(work, self, output_block, CLOSE_ESTIMATE,
                                             (efp_change){.scales = self->scales});
    if (!status)
        status = efp_lane_sums_round(&self->sums.lane_sums, &self->rounder, &work->formula,
                                     (efp_lanes){.n = lanes.n, .step = 1},
                                     (efp_target){.values = (char *)self->results}, &failed);
    if (status) return status;
    for (size_t i = 0; i < failed; i++) self->scales[unproved[i]] = 0;
    double to_units = 1 / (SCALE * DBL_TRUE_MIN) / (work->formula.form == VARIANCE ? SCALE : 1);
    size_t count = *left;
    *left = 0;
    for (size_t i = 0; i < count; i++) {
        size_t lane = waiting[i];
        double units = self->scales[lane] != 0 ? self->results[lane] * to_units : NAN;
        if (isfinite(units) && !signbit(units) &&
            (units >= 0x1p52 || units - (double)(int64_t)units != 0.5)) {
            store_float(work->target.values + efp_lane(lanes, lane) * sizeof(double), EFP_FLOAT64,
                        units * DBL_TRUE_MIN);
        } else {
            unproved[(*left)++] = (uint32_t)lane;
        }
    }
    return EFP_OK;
}
