/* One long line of running sums becomes several, so that threads can share it. */
#include <stdlib.h>

#include "scan.h"

/* Each total becomes the sum of that `line` of `start` and the totals up to itself. */
static efp_status add_up(efp_totals *totals, const efp_totals *start, size_t line) {
    efp_status status = EFP_OK;
    for (int plane = 0; plane < PLANES; plane++) {
        efp_number sum, term;
        efp_number_clear(&sum);
        if (start) efp_totals_get(start, plane, line, &sum);
        for (size_t i = 0; i < totals->count && !status; i++) {
            efp_totals_get(totals, plane, i, &term);
            efp_number_add(&sum, &term, 1);
            status = efp_totals_set(totals, plane, i, &sum);
        }
    }
    return status;
}

/* Total i becomes `start` plus the segments before number i. Inlined, its large variables
 * would be on the stack of every scan. */
__attribute__((noinline)) static efp_status sum_segments(const efp_engine *engine,
                                                         const efp_input *segments,
                                                         const efp_totals *start, size_t line,
                                                         unsigned quantities, efp_totals **starts) {
    size_t count = segments->axes[0].length;
    efp_input numbered = *segments;
    numbered.origin.of[OUTPUT] = 1;
    numbered.axes[0].stride.of[OUTPUT] = 1;
    numbered.axes[1].stride.of[OUTPUT] = 0;
    efp_status status = efp_create(count + 1, starts);
    if (!status) status = efp_reduce(engine, &numbered, quantities, *starts, NULL, (efp_target){0});
    return status ? status : add_up(*starts, start, line);
}

typedef struct {
    efp_walk line, lines;
    efp_input parts[2]; /* equal segments, and what is left over */
    scan_job scans[2];
} segments;

/* Returns false if the input is not one line that repays cutting. */
static bool cut_line(const efp_engine *engine, const efp_input *input, segments *cut) {
    efp_walk_arrange(&cut->line, input, input->reduced, NULL);
    efp_walk_arrange(&cut->lines, input, ~input->reduced, NULL);
    efp_axis axis = cut->line.axes[0];
    /* Segments are read twice, so threads save less than a scan's whole cost. */
    size_t count = (size_t)efp_threads_for(engine, 2 * (double)axis.length);
    if (count == 1 || cut->lines.elements != 1 || cut->line.elements != axis.length) return false;
    size_t length = (axis.length - 1) / count; /* at least one element is left over */
    efp_input *equal = &cut->parts[0];
    efp_input *rest = &cut->parts[1];
    *equal = *input;
    equal->origin.of[INDEX] = 0;
    equal->dimensions = 2;
    equal->reduced = 2;
    equal->axes[0] = (efp_axis){.length = count};
    efp_advance(&equal->axes[0].stride, &axis.stride, (ptrdiff_t)length);
    equal->axes[0].stride.of[INDEX] = 1;
    equal->axes[1] = (efp_axis){length, axis.stride};
    *rest = *equal;
    efp_advance(&rest->origin, &rest->axes[0].stride, (ptrdiff_t)count);
    rest->axes[0].length = 1;
    rest->axes[1].length = axis.length - count * length;
    return true;
}

/* All parts get their memory before any is run. */
static efp_status run_parts(const efp_engine *engine, const efp_input *parts, int count,
                            const efp_windows *windows, const efp_totals *start,
                            const efp_formula *formula, efp_target target, scan_job *scans) {
    efp_status status = EFP_OK;
    int made = 0;
    for (; made < count && !status; made++)
        status = create_job(&scans[made], engine, &parts[made], windows, start, formula, target);
    for (int part = 0; part < made; part++) {
        if (!status) status = run_job(&scans[part]);
        destroy_job(&scans[part]);
    }
    return status;
}

efp_status efp_scan(const efp_engine *engine, const efp_input *input, const efp_windows *windows,
                    const efp_totals *start, const efp_formula *formula, efp_target target) {
    if (!efp_form_is_known(formula->form) || input->block_edges || (windows && start))
        return EFP_BAD_ARGUMENT;
    RETURN_CHECKED(efp_checked_scan(engine, input, windows, start, formula, target));
    if (windows && windows->weights && has_one_tap(input, windows, formula, target))
        return run_one_tap(engine, input, *windows->weights, formula, target);
    bool may_cut = engine->threads > 1 && !windows && !input->steps &&
                   !has_integer_sums(input, start, formula, target);
    segments *cut = malloc(sizeof *cut);
    if (!cut) return EFP_NO_MEMORY;
    efp_status status = EFP_OK;
    if (may_cut && cut_line(engine, input, cut)) {
        efp_totals *starts = NULL;
        unsigned quantities = efp_quantities_for(formula, target.empty);
        status = sum_segments(engine, cut->parts, start, (size_t)input->origin.of[INDEX],
                              quantities, &starts);
        if (!status)
            status = run_parts(engine, cut->parts, 2, NULL, starts, formula, target, cut->scans);
        efp_destroy(starts);
    } else {
        status = run_parts(engine, input, 1, windows, start, formula, target, cut->scans);
    }
    free(cut);
    return status;
}
