/* Starting an engine, and the functions of efp.h that use one. */
#include "engine.h"

#include <math.h>

static bool flags_work(void) {
    volatile double operands[] = {1, 3, 0x1p-1000, 0x1p1000, 0, INFINITY};
    fpu_state saved = fpu_enter();
    fpu_clear_flags();
    bool starts_clear = fpu_flags() == 0;
    volatile double results[] = {operands[0] / operands[1], operands[2] * operands[2],
                                 operands[3] * operands[3], operands[4] * operands[5]};
    (void)results;
    bool all_raised = fpu_flags() == (FPU_INEXACT | FPU_UNDERFLOW | FPU_OVERFLOW | FPU_INVALID);
    fpu_leave(saved);
    return starts_clear && all_raised;
}

efp_status efp_engine_start(efp_engine *engine, const char *name) {
    *engine =
        (efp_engine){.kernel = efp_find_kernel(name), .threads = 1, .flags_work = flags_work()};
    return engine->kernel ? EFP_OK : EFP_BAD_KERNEL;
}

void efp_input_vector(efp_input *input, efp_type type, const void *values, size_t n) {
    efp_input_clear(input);
    input->operands[VALUES] = (efp_operand){.data = values, .type = type};
    input->dimensions = 1;
    input->axes[0] = (efp_axis){n, {{[VALUES] = efp_types[type].size, [OUTPUT] = 1}}};
}

static efp_status add_array(efp_totals *totals, size_t index, efp_type type, const void *values,
                            const void *weights, size_t n) {
    if (index >= totals->count || n > PTRDIFF_MAX / sizeof(double) || (n > 0 && !values))
        return EFP_BAD_ARGUMENT;
    efp_input input;
    efp_input_vector(&input, type, values, n);
    input.operands[WEIGHTS] = (efp_operand){.data = weights, .type = type};
    input.axes[0].stride.of[WEIGHTS] = efp_types[type].size;
    input.axes[0].stride.of[OUTPUT] = 0;
    input.reduced = 1;

    efp_engine engine;
    efp_totals *sum = NULL;
    efp_totals *old = NULL;
    efp_status status = efp_engine_start(&engine, NULL);
    if (!status) status = efp_create(1, &sum);
    if (!status) status = efp_reduce(&engine, &input, 1U << SUM_REAL, sum, NULL, (efp_target){0});
    if (!status) status = efp_totals_gather(totals, &(ptrdiff_t){(ptrdiff_t)index}, 1, &old, NULL);
    if (!status) status = efp_merge(sum, old, 1);
    int source[PLANES];
    for (int plane = 0; plane < PLANES; plane++) source[plane] = plane;
    if (!status)
        status = efp_totals_assign(totals, efp_page_lanes(index, index + 1), sum, 0, source, NULL);
    efp_destroy(sum);
    efp_destroy(old);
    return status;
}

efp_status efp_add(efp_totals *totals, size_t index, const double *values, size_t n) {
    return add_array(totals, index, EFP_FLOAT64, values, NULL, n);
}

efp_status efp_add_floats(efp_totals *totals, size_t index, const float *values, size_t n) {
    return add_array(totals, index, EFP_FLOAT32, values, NULL, n);
}

efp_status efp_add_products(efp_totals *totals, size_t index, const double *values,
                            const double *weights, size_t n) {
    return n > 0 && !weights ? EFP_BAD_ARGUMENT
                             : add_array(totals, index, EFP_FLOAT64, values, weights, n);
}
