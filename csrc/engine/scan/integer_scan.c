/* Prefix sums of int64 to int64. Each is an output, so none may leave that type: they need no more
 * bits. */
#include "scan.h"

static bool has_integer_sums(const efp_input *input, const efp_totals *start,
                             const efp_formula *formula, efp_target target) {
    const efp_operand *values = &input->operands[VALUES];
    return values->type == EFP_INT64 && !values->swapped && formula->type == EFP_INT64 &&
           formula->form == TOTAL && formula->min_count <= 0 && formula->initial[0][0] == 0 &&
           !input->operands[WEIGHTS].data && !input->mask_count && !start && !target.empty &&
           efp_loop_is_on(LOOP_INTEGER_CUMSUM);
}

EFP_INLINE bool overflows(int64_t before, const char *from, int64_t *sum) {
    int64_t value = 0;
    memcpy(&value, from, sizeof value);
    return __builtin_add_overflow(before, value, sum);
}

static efp_status run_integers(scan_plan *plan, const void *worker, const line_tile *tile) {
    efp_status status = EFP_OK;
    int64_t sum = 0;
    efp_count_loop(LOOP_INTEGER_CUMSUM);
    for (size_t step = 0, steps = 0; step < plan->end && !status; step += steps) {
        efp_block_view view;
        steps = view_steps(plan, tile, step, LEAST(plan->end - step, RUNNING_BLOCK), &view);
        const ptrdiff_t stride = view.stride->of[VALUES];
        const ptrdiff_t spacing = view.stride->of[OUTPUT];
        const ptrdiff_t pitch = view.pitch->of[OUTPUT];
        const ptrdiff_t columns = (ptrdiff_t)view.extent.columns;
        const bool is_alone = tile->lines == 1;
        for (size_t row = 0; row < view.extent.rows; row++, efp_advance(&view.at, view.pitch, 1)) {
            const char *from = plan->input->operands[VALUES].data + view.at.of[VALUES];
            int64_t *to = (int64_t *)plan->target.values + view.at.of[OUTPUT];
            for (ptrdiff_t i = 0; i < columns; i++) {
                if (!is_alone) sum = step + row > 0 ? to[i * spacing - pitch] : 0;
                if (overflows(sum, from + i * stride, &sum)) return EFP_INTEGER_OVERFLOW;
                to[i * spacing] = sum;
            }
        }
        status = efp_team_progress(&plan->team, worker, steps * tile->lines);
    }
    return status;
}
