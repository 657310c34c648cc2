/* A filter of one weight has no use for its axis, so it goes through the values as they lie. */
#include <stdlib.h>

#include "scan.h"

enum { PRODUCTS_AT_ONCE = 1024 };

static bool has_one_tap(const efp_input *input, const efp_windows *windows,
                        const efp_formula *formula, efp_target target) {
    const efp_operand *values = &input->operands[VALUES];
    return windows->length == 1 && windows->first == 0 &&
           windows->count == input->axes[__builtin_ctzll(input->reduced)].length &&
           (formula->form == TOTAL || formula->form == MEAN) && formula->count == COUNT &&
           bits_of(*windows->weights) << 1 != 0 && is_float_or_double(formula->type) &&
           !formula->is_complex && !has_two_streams(values) && !input->operands[WEIGHTS].data &&
           !input->mask_count && !input->skip_nan && !target.empty && formula->min_count <= 1 &&
           efp_loop_is_on(LOOP_FILTER_OF_ONE_TAP);
}

/* A mean divides by its one weight again. */
static efp_status run_one_tap(const efp_engine *engine, const efp_input *input, double weight,
                              const efp_formula *formula, efp_target target) {
    struct {
        double values[PRODUCTS_AT_ONCE + LANE_PADDING];
        efp_walk walk;
    } *work = malloc(sizeof *work);
    if (!work) return EFP_NO_MEMORY;
    const ptrdiff_t size = efp_types[formula->type].size;
    efp_offsets origin = input->origin;
    efp_walk_arrange(&work->walk, input, UINT64_MAX, &origin);
    efp_walk_cut_whole(&work->walk, efp_piece_size(engine, PRODUCTS_AT_ONCE, 24), false);
    efp_count_loop(LOOP_FILTER_OF_ONE_TAP);
    FPU_ENTER_FOR_BLOCK();
    efp_status status = EFP_OK;
    for (size_t number = 0; number < work->walk.views && !status; number++) {
        efp_block_view view;
        efp_walk_locate(&work->walk, number, &origin, &view);
        const efp_source from =
            efp_source_in(&view, input, VALUES, efp_view_ahead(&view).of[VALUES]);
        const efp_strided to = {target.values + view.at.of[OUTPUT] * size,
                                .step = view.stride->of[OUTPUT] * size,
                                .row = view.pitch->of[OUTPUT] * size, .type = formula->type};
        engine->kernel->load->load(from, view.extent, work->values, work->values);
        engine->kernel->scan->weigh_by_one_tap(work->values, formula->form == MEAN ? 1 : weight,
                                               view.extent, &to);
        status = efp_progress(engine->poll, view.extent.rows * view.extent.columns);
    }
    free(work);
    return status;
}
