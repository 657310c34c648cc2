/* The way along the lines of a tile. */
#include "scan.h"

static line_tile tile_part(const line_tile *tile, size_t first, size_t lines) {
    line_tile part = {tile->at, tile->stride, lines};
    efp_advance(&part.at, tile->stride, (ptrdiff_t)first);
    return part;
}

/* The first element that the output of `step` holds. */
static size_t window_start(const scan_plan *plan, size_t step) {
    return plan->window && step >= plan->window ? step + 1 - plan->window : 0;
}

/* The `steps` elements of a tile from `first` on, or as many of them as make one view. */
static size_t view_steps(const scan_plan *plan, const line_tile *tile, size_t first, size_t steps,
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

/* At most `most` steps from `step` on, on the way to the outputs of `wanted`. */
static void next_stretch(const scan_plan *plan, const line_tile *tile, step_range wanted,
                         size_t step, size_t most, step_stretch *stretch) {
    size_t length = plan->line.elements;
    size_t full = plan->window ? window_start(plan, wanted.first) + plan->window : SIZE_MAX;
    const size_t changes[] = {wanted.first, wanted.end, length, full};
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        if (changes[i] > step) most = LEAST(most, changes[i] - step);
    }
    stretch->stores = step >= wanted.first;
    stretch->has[ENTERING] = step < length;
    stretch->has[LEAVING] = step >= full;
    size_t first = step;
    efp_block_view *view = &stretch->views[ENTERING];
    stretch->steps = view_steps(plan, tile, first, most, view);
    if (stretch->has[LEAVING])
        view_steps(plan, tile, first - plan->window, most, &stretch->views[LEAVING]);
    ptrdiff_t skipped = (ptrdiff_t)plan->first * plan->line.axes[0].stride.of[OUTPUT];
    stretch->outputs =
        (efp_lanes){(size_t)(view->at.of[OUTPUT] - skipped),
                    tile->lines > 1 ? tile->lines : stretch->steps, view->stride->of[OUTPUT], NULL};
}
