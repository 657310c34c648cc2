#include "scan.h"

#include <math.h>

enum { MOST_COUNT = 1 << 24 }; /* for which the kernel's own roundings are proved */

bool efp_scan_rounds_simply(const efp_scan_plan *plan) {
    const efp_formula *formula = plan->formula;
    bool has_whole_ddof = fabs(formula->ddof) < MOST_COUNT && formula->ddof == (int)formula->ddof;
    return is_float_or_double(formula->type) && !formula->is_complex && plan->window < MOST_COUNT &&
           has_whole_ddof && !formula->zero_weight_fails && formula->initial[0][0] == 0 &&
           !(formula->form == MEAN && plan->input->operands[WEIGHTS].data);
}

size_t efp_scan_view(const efp_scan_plan *plan, const efp_tile *tile, size_t first, size_t steps,
                     efp_block_view *view) {
    const efp_axis *inner = &plan->line.axes[0];
    const efp_axis *outer = &plan->line.axes[1];
    size_t column = first;
    if (inner->length == plan->line.elements) {
        *view = (efp_block_view){tile->at, {1, steps}, &outer->stride, &inner->stride};
        efp_advance(&view->at, &inner->stride, (ptrdiff_t)first);
    } else { /* a flattened array */
        efp_walk_locate(&plan->line, first, &tile->at, view);
        column %= inner->length;
        view->extent.columns = LEAST(steps, inner->length - column);
    }
    size_t along = view->extent.columns;
    if (tile->lines > 1) {
        *view = (efp_block_view){view->at, {along, tile->lines}, &inner->stride, tile->stride};
    } else if (along < steps && column == 0) {
        view->extent.rows = LEAST(steps / along, outer->length - first / along % outer->length);
        along *= view->extent.rows;
    }
    return along;
}

void efp_scan_stretch(const efp_scan_plan *plan, const efp_tile *tile, efp_steps wanted,
                      size_t step, size_t most, efp_stretch *stretch) {
    size_t length = plan->line.elements;
    size_t full = plan->window ? efp_window_start(plan, wanted.first) + plan->window : SIZE_MAX;
    const size_t changes[] = {wanted.first, wanted.end, length, full};
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        if (changes[i] > step) most = LEAST(most, changes[i] - step);
    }
    stretch->stores = step >= wanted.first;
    stretch->has[ENTERING] = step < length;
    stretch->has[LEAVING] = step >= full;
    size_t first = step;
    efp_block_view *view = &stretch->views[ENTERING];
    stretch->steps = efp_scan_view(plan, tile, first, most, view);
    if (stretch->has[LEAVING])
        efp_scan_view(plan, tile, first - plan->window, most, &stretch->views[LEAVING]);
    ptrdiff_t skipped = (ptrdiff_t)plan->first * plan->line.axes[0].stride.of[OUTPUT];
    stretch->outputs =
        (efp_lanes){(size_t)(view->at.of[OUTPUT] - skipped),
                    tile->lines > 1 ? tile->lines : stretch->steps, view->stride->of[OUTPUT], NULL};
}
