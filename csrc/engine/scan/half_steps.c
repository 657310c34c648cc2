/* The weights of the trapezoid rule: half the distances between coordinates, in two doubles. */
#include "scan.h"

enum { STEPS_AT_ONCE = 1 << 16 }; /* elements between polls */

/* Steps `first` to `end` of one block of lines. Each goes from `back` steps before its own to
 * `ahead` after it. Widens `inexact` by those that the stored parts do not hold. */
static efp_status halve_run(const efp_engine *engine, const double *points, size_t inner,
                            step_range steps, const size_t reach[2], double *const parts[2],
                            step_range *inexact) {
    for (size_t i = steps.first * inner, end = steps.end * inner; i < end; i += STEPS_AT_ONCE) {
        const size_t n = LEAST(end - i, STEPS_AT_ONCE);
        const step_range found = engine->kernel->scan->halve_differences(
            points + (i - reach[0] * inner), points + i + reach[1] * inner, n, parts[0] + i,
            parts[1] ? parts[1] + i : NULL);
        if (found.end) widen_steps(inexact, (i + found.first) / inner);
        if (found.end) widen_steps(inexact, (i + found.end - 1) / inner);
        const efp_status status = efp_progress(engine->poll, n);
        if (status) return status;
    }
    return EFP_OK;
}

static efp_status halve_steps(const efp_engine *engine, const efp_half_steps *steps,
                              step_range wanted, bool has_low, step_range *inexact) {
    const size_t n = steps->shape[1], inner = steps->shape[2], last = n - 1;
    const size_t count = steps->are_at_points ? n : last;
    const size_t middle = steps->are_at_points ? 1 : last, ends[] = {0, middle, last, count};
    const size_t reaches[3][2] = {{0, 1}, {1, 1}, {1, 0}};
    efp_status status = EFP_OK;
    for (size_t block = 0; block < steps->shape[0] && !status; block++) {
        const size_t at = block * count * inner;
        double *const parts[] = {steps->high + at, has_low ? steps->low + at : NULL};
        for (int run = 0; run < 3 && !status; run++) {
            const step_range own = {GREATEST(ends[run], wanted.first),
                                    LEAST(ends[run + 1], wanted.end)};
            status = halve_run(engine, steps->points + block * n * inner, inner, own, reaches[run],
                               parts, inexact);
        }
    }
    return status;
}

efp_status efp_find_half_steps(const efp_engine *engine, efp_half_steps *steps) {
    FPU_ENTER_FOR_BLOCK();
    step_range lows = {0}, lost = {0};
    efp_status status = halve_steps(engine, steps, (step_range){0, SIZE_MAX}, false, &lows);
    if (!status && lows.end) status = halve_steps(engine, steps, lows, true, &lost);
    steps->first_low = lows.first;
    steps->end_of_low = lows.end;
    steps->are_exact = lost.end == 0;
    return status;
}
