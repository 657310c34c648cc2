/* The way along the lines of a tile. */
#include "scan.h"

static line_tile tile_part(const line_tile *tile, size_t first, size_t lines) {
    line_tile part = {tile->at, tile->stride, lines};
    efp_advance(&part.at, tile->stride, (ptrdiff_t)first);
    return part;
}

/* The first element that the output of `step` holds. */
static size_t window_start(const scan_plan *plan, size_t step) {
    if (plan->lengths) return step + 1 - (size_t)plan->lengths[step - plan->first];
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

/* Ends a stretch before the first step for which more than `most` elements would have left. That
 * may leave it with no step, and only elements that leave. */
static void limit_leaving(const scan_plan *plan, size_t step, size_t oldest, size_t most,
                          step_stretch *stretch) {
    while (stretch->steps > 0 && window_start(plan, step + stretch->steps - 1) - oldest > most)
        stretch->steps -= (stretch->steps + 7) / 8;
    stretch->stores = stretch->has[ENTERING] = stretch->steps > 0;
    stretch->leaving =
        stretch->stores ? window_start(plan, step + stretch->steps - 1) - oldest : most;
}

/* At most `most` steps from `step` on, on the way to the outputs of `wanted`. The element `oldest`
 * is the next to leave. */
static void next_stretch(const scan_plan *plan, const line_tile *tile, step_range wanted,
                         size_t step, size_t oldest, size_t most, step_stretch *stretch) {
    const size_t length = plan->line.elements;
    const size_t full = plan->window && !plan->lengths ? oldest + plan->window : SIZE_MAX;
    const size_t changes[] = {wanted.first, wanted.end, length, full};
    stretch->steps = most;
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        if (changes[i] > step) stretch->steps = LEAST(stretch->steps, changes[i] - step);
    }
    stretch->stores = step >= wanted.first;
    stretch->has[ENTERING] = step < length;
    stretch->leaving = step >= full ? stretch->steps : 0;
    if (plan->lengths && stretch->stores) limit_leaving(plan, step, oldest, most, stretch);
    stretch->has[LEAVING] = stretch->leaving > 0;
    efp_block_view *view = &stretch->views[ENTERING];
    stretch->steps = view_steps(plan, tile, step, stretch->steps, view);
    if (stretch->has[LEAVING])
        view_steps(plan, tile, oldest, stretch->leaving, &stretch->views[LEAVING]);
    ptrdiff_t skipped = (ptrdiff_t)plan->first * plan->line.axes[0].stride.of[OUTPUT];
    stretch->outputs = (efp_lanes){(size_t)(view->at.of[OUTPUT] - skipped),
                                   tile->lines > 1 ? tile->lines : GREATEST(stretch->steps, 1),
                                   view->stride->of[OUTPUT], NULL};
}
