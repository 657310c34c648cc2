/* The short cut of matmul, for plain arrays and default options. The general route has the errors.
 */
#include "binding.h"

/* Adds an axis of the product. Each operand has it at `own`, or else lacks it. */
static bool add_axis(efp_input *input, PyArrayObject *const pair[2], const int own[2],
                     bool broadcasts) {
    efp_axis *axis = &input->axes[input->dimensions++];
    npy_intp lengths[2] = {1, 1};
    *axis = (efp_axis){0};
    for (int i = 0; i < 2; i++) {
        if (own[i] >= 0) lengths[i] = PyArray_DIM(pair[i], own[i]);
        if (lengths[i] != 1)
            axis->stride.of[i ? WEIGHTS : VALUES] = PyArray_STRIDE(pair[i], own[i]);
    }
    axis->length = (size_t)(lengths[0] == 1 ? lengths[1] : lengths[0]);
    return lengths[0] == lengths[1] || (broadcasts && (lengths[0] == 1 || lengths[1] == 1));
}

static bool arrange_product(PyArrayObject *const pair[2], efp_input *input) {
    const int left = PyArray_NDIM(pair[0]), right = PyArray_NDIM(pair[1]);
    const int most = GREATEST(left, right);
    if (left == 0 || right == 0 || most >= MAX_AXES) return false;
    bool fits = true;
    for (int back = most; back > 2; back--)
        fits &= add_axis(input, pair, (int[]){left - back, right - back}, true);
    if (left > 1) add_axis(input, pair, (int[]){left - 2, -1}, true);
    if (right > 1) add_axis(input, pair, (int[]){-1, right - 1}, true);
    fits &= add_axis(input, pair, (int[]){left - 1, GREATEST(right - 2, 0)}, false);
    double terms = 1;
    for (int axis = 0; axis < input->dimensions; axis++) terms *= (double)input->axes[axis].length;
    return fits && terms < (double)(INT64_C(1) << 50);
}

static PyObject *plain_matmul(PyObject *Py_UNUSED(module), PyObject *const *args,
                              Py_ssize_t count) {
    if (count != 2) return raise_status(EFP_BAD_ARGUMENT);
    if (!PyArray_CheckExact(args[0]) || !PyArray_CheckExact(args[1])) Py_RETURN_NONE;
    PyArrayObject *const pair[] = {(PyArrayObject *)args[0], (PyArrayObject *)args[1]};
    efp_input input;
    efp_input_clear(&input);
    if (!PyArray_ISNUMBER(pair[0]) || !PyArray_ISNUMBER(pair[1]) || !arrange_product(pair, &input))
        Py_RETURN_NONE;
    for (int i = 0; i < 2; i++) {
        efp_operand *operand = &input.operands[i ? WEIGHTS : VALUES];
        operand->data = PyArray_BYTES(pair[i]);
        if (!read_dtype(PyArray_DESCR(pair[i]), operand)) return NULL;
    }
    const int operation = 1 << TOTAL | NARROW_INTEGERS | WEIGHTED;
    PyArray_Descr *dtype = result_dtype(operation, dtype_of(args[0]), dtype_of(args[1]));
    return dtype ? sum_last_axis(operation, &input, dtype) : NULL;
}

PyMethodDef plain_product_functions[] = {
    {"plain_matmul", (PyCFunction)(void (*)(void))plain_matmul, METH_FASTCALL, NULL},
    {0},
};
