/* From the arguments of efp.h to the engine's. */
#include "../../core/plain_total.h"
#include "../engine.h"

/* Tests and benchmarks define this to name a narrower kernel than the CPU has. */
#ifndef EFP_API_KERNEL
#define EFP_API_KERNEL NULL
#endif

/* Gives an array's strides to the last axes of the input. */
static efp_status attach(efp_input *input, int operand, const efp_array *array, size_t elements) {
    if (!efp_type_is_known(array->type)) return EFP_BAD_TYPE;
    if (array->dimensions < 0 || (array->dimensions > 0 && !array->shape) ||
        (elements > 0 && !array->data))
        return EFP_BAD_ARGUMENT;
    if (array->dimensions > input->dimensions) return EFP_BAD_SHAPE;
    efp_axis *axes = input->axes + (input->dimensions - array->dimensions);
    size_t packed = (size_t)efp_types[array->type].size;
    for (int axis = array->dimensions - 1; axis >= 0; packed *= axes[axis--].length) {
        if (array->shape[axis] != axes[axis].length) return EFP_BAD_SHAPE;
        axes[axis].stride.of[operand] = array->strides ? array->strides[axis] : (ptrdiff_t)packed;
    }
    if (operand != FIRST_MASK) {
        input->operands[operand] = (efp_operand){.data = array->data, .type = array->type};
        return EFP_OK;
    }
    input->masks[input->mask_count++].data = array->data;
    return array->type == EFP_BOOL ? EFP_OK : EFP_BAD_TYPE;
}

/* An empty array may have no address, which to the engine would mean that it is not given. */
static efp_operand operand_of(const efp_array *array) {
    static const double nothing;
    return (efp_operand){.data = array->data ? array->data : &nothing, .type = array->type};
}

/* Checks the arrays, of which the last two may be NULL, and makes them an input with every axis
 * reduced. Gives the number of elements. */
static efp_status input_of_arrays(efp_input *input, const efp_array *values,
                                  const efp_array *weights, const efp_array *mask,
                                  size_t *elements) {
    if (!values || (unsigned)values->dimensions > MAX_AXES ||
        (values->dimensions > 0 && !values->shape))
        return EFP_BAD_ARGUMENT;
    efp_input_clear(input);
    input->dimensions = values->dimensions;
    input->reduced = UINT64_MAX;
    *elements = 1;
    ptrdiff_t bytes = sizeof(double);
    for (int axis = 0; axis < values->dimensions; axis++) {
        size_t length = values->shape[axis];
        if (__builtin_mul_overflow(bytes, GREATEST(length, 1), &bytes)) return EFP_BAD_ARGUMENT;
        input->axes[axis] = (efp_axis){.length = length};
        *elements *= length;
    }
    efp_status status = attach(input, VALUES, values, *elements);
    if (!status && weights) status = attach(input, WEIGHTS, weights, *elements);
    if (!status && mask) status = attach(input, FIRST_MASK, mask, *elements);
    return status;
}
