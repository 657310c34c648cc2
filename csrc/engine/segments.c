/* One long line of running sums becomes several, so that threads can share it. */
#include "team.h"
#include "walk.h"

/* Total i becomes `start` plus the segments before number i. */
static efp_status sum_segments(const efp_engine *engine, const efp_input *segments,
                               const efp_totals *start, unsigned quantities, efp_totals **starts) {
    size_t count = segments->axes[0].length;
    efp_input numbered = *segments;
    numbered.origin.of[OUTPUT] = 1;
    numbered.axes[0].stride.of[OUTPUT] = 1;
    numbered.axes[1].stride.of[OUTPUT] = 0;
    efp_status status = efp_create(count + 1, starts);
    if (!status) status = efp_reduce(engine, &numbered, quantities, *starts, NULL, (efp_target){0});
    for (int plane = 0; plane < PLANES; plane++) {
        efp_number sum, term;
        efp_number_clear(&sum);
        if (start) efp_totals_get(start, plane, 0, &sum);
        for (size_t i = 0; i <= count && !status; i++) {
            efp_totals_get(*starts, plane, i, &term);
            efp_number_add(&sum, &term, 1);
            status = efp_totals_set(*starts, plane, i, &sum);
        }
    }
    return status;
}

efp_status efp_run(const efp_engine *engine, const efp_input *input, size_t window,
                   const efp_totals *start, const efp_formula *formula, efp_target target) {
    if (engine->threads == 1) return efp_run_lines(engine, input, window, start, formula, target);
    efp_walk line, lines;
    efp_walk_arrange(&line, input, input->reduced, NULL);
    efp_walk_arrange(&lines, input, ~input->reduced, NULL);
    efp_axis axis = line.axes[0];
    size_t count = (size_t)efp_threads_for(engine, (double)axis.length * EFP_DIGITS);
    /* Each segment starts its windows afresh, so they must be short beside it. */
    if (count == 1 || lines.elements != 1 || line.elements != axis.length ||
        window > axis.length / (4 * count)) {
        return efp_run_lines(engine, input, window, start, formula, target);
    }
    size_t overlap = window ? window - 1 : 0;
    size_t length = (axis.length - overlap - 1) / count; /* outputs; at least one is left over */
    efp_input segments = *input;
    segments.dimensions = 2;
    segments.reduced = 2;
    segments.axes[0] = (efp_axis){.length = count};
    efp_advance(&segments.axes[0].stride, &axis.stride, (ptrdiff_t)length);
    segments.axes[0].stride.of[INDEX] = 1;
    segments.axes[1] = (efp_axis){length + overlap, axis.stride};

    efp_totals *starts = NULL;
    unsigned quantities = 1U << SUM_REAL | (target.empty ? 1U << formula->count : 0);
    efp_status status =
        window ? EFP_OK : sum_segments(engine, &segments, start, quantities, &starts);
    if (!status) status = efp_run_lines(engine, &segments, window, starts, formula, target);
    efp_advance(&segments.origin, &segments.axes[0].stride, (ptrdiff_t)count);
    segments.axes[0].length = 1;
    segments.axes[1].length = axis.length - count * length;
    if (!status) status = efp_run_lines(engine, &segments, window, starts, formula, target);
    efp_destroy(starts);
    return status;
}
