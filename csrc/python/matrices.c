/* From the arrays of a sparse matrix to the engine's. The engine checks their contents. */
#include "binding.h"

static bool read_entries(PyArrayObject *array, efp_operand *operand) {
    if (PyArray_NDIM(array) != 1 || !PyArray_ISCARRAY_RO(array)) {
        raise_status(EFP_BAD_ARGUMENT);
        return false;
    }
    operand->data = PyArray_BYTES(array);
    return read_dtype(PyArray_DESCR(array), operand);
}

bool read_index_array(PyArrayObject *array, efp_indices *indices) {
    efp_operand operand;
    if (!read_entries(array, &operand)) return false;
    *indices = (efp_indices){.data = operand.data, .type = operand.type};
    if (operand.type == EFP_INT32 || operand.type == EFP_INT64) return true;
    raise_status(EFP_BAD_ARGUMENT);
    return false;
}

bool read_compressed_rows(PyArrayObject *starts, PyArrayObject *columns, PyArrayObject *weights,
                          efp_input *input) {
    efp_matrix *matrix = &input->matrix;
    if (!read_index_array(starts, &matrix->starts) ||
        !read_index_array(columns, &matrix->columns) ||
        !read_entries(weights, &input->operands[WEIGHTS]))
        return false;
    if (PyArray_SIZE(starts) == 0 || PyArray_SIZE(columns) != PyArray_SIZE(weights)) {
        raise_status(EFP_BAD_ARGUMENT);
        return false;
    }
    matrix->rows = (size_t)PyArray_SIZE(starts) - 1;
    matrix->entries = (size_t)PyArray_SIZE(columns);
    return true;
}

bool read_matrix(PyObject *given, efp_input *input) {
    PyArrayObject *starts = NULL, *columns = NULL, *weights = NULL, *numbers = NULL;
    if (!PyArg_ParseTuple(given, "O!O!O!n|O!", &PyArray_Type, &starts, &PyArray_Type, &columns,
                          &PyArray_Type, &weights, &input->groups.count, &PyArray_Type, &numbers) ||
        !read_compressed_rows(starts, columns, weights, input))
        return false;
    if (numbers) {
        input->groups.numbers = PyArray_DATA(numbers);
        input->groups.id_count = (size_t)PyArray_SIZE(numbers) - 1;
    }
    return true;
}
