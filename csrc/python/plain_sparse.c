/* The short cut of sparse weights, for a plain array and the stored arrays of compressed rows. The
 * general route has the errors. */
#include "binding.h"

/* The arguments of a call. */
enum { OPERATION, DATA, AXIS, KEEPDIMS, DTYPE, STARTS, COLUMNS, ENTRIES, SHAPE, ARGUMENTS };

static bool is_real(PyObject *given) {
    PyArrayObject *array = (PyArrayObject *)given;
    return PyArray_CheckExact(given) && PyArray_ISNUMBER(array) && !PyArray_ISCOMPLEX(array);
}

/* Sets the matrix's two lengths. */
static bool is_plain_call(PyObject *const *args, npy_intp shape[2]) {
    for (int i = STARTS; i <= ENTRIES; i++) {
        if (!is_real(args[i])) return false;
    }
    return is_real(args[DATA]) && PyArray_NDIM((PyArrayObject *)args[DATA]) > 0 &&
           PyArray_IntpFromSequence(args[SHAPE], shape, 2) == 2;
}

static bool reduces_to_width(int operation, efp_input *input, PyObject *axis, npy_intp width) {
    uint64_t reduced = 0;
    if (!read_axes(axis, input->dimensions, operation, &reduced)) return false;
    size_t elements = 1;
    double outputs = (double)input->matrix.rows;
    for (int i = 0; i < input->dimensions; i++) {
        const size_t length = input->axes[i].length;
        reduced >> i & 1 ? (void)(elements *= length) : (void)(outputs *= (double)length);
    }
    return reduced && elements == (size_t)width && outputs < (double)(INT64_C(1) << 40);
}

static PyArray_Descr *plain_dtype(int operation, PyObject *const *args) {
    PyArray_Descr *dtype = result_dtype(operation, dtype_of(args[DATA]), dtype_of(args[ENTRIES]));
    if (!dtype || args[DTYPE] == Py_None) return dtype;
    Py_CLEAR(dtype);
    if (!PyArray_DescrConverter(args[DTYPE], &dtype)) return NULL;
    const int number = dtype->type_num;
    Py_DECREF(dtype);
    return number == NPY_FLOAT || number == NPY_DOUBLE ? PyArray_DescrFromType(number) : NULL;
}

/* Returns the result's dtype, or NULL with or without an exception. */
static PyArray_Descr *read_call(int operation, PyObject *const *args, efp_input *input) {
    PyArrayObject *const *arrays = (PyArrayObject *const *)args;
    npy_intp shape[2];
    if (!is_plain_call(args, shape) ||
        !read_input(operation, args[DATA], Py_None, Py_None, input) ||
        !read_compressed_rows(arrays[STARTS], arrays[COLUMNS], arrays[ENTRIES], input) ||
        input->matrix.rows != (size_t)shape[0] ||
        !reduces_to_width(operation, input, args[AXIS], shape[1]))
        return NULL;
    input->groups.count = input->matrix.rows;
    return plain_dtype(operation, args);
}

static PyObject *plain_sparse(PyObject *Py_UNUSED(module), PyObject *const *args,
                              Py_ssize_t count) {
    if (count != ARGUMENTS) return raise_status(EFP_BAD_ARGUMENT);
    const int operation = (int)PyLong_AsLong(args[OPERATION]) | WEIGHTED;
    efp_input input;
    PyArray_Descr *dtype = read_call(operation, args, &input);
    if (dtype) return reduce_input(operation, &input, args[AXIS], args[KEEPDIMS], dtype);
    if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception)) return NULL;
    PyErr_Clear();
    Py_RETURN_NONE;
}

PyMethodDef plain_sparse_functions[] = {
    {"plain_sparse", (PyCFunction)(void (*)(void))plain_sparse, METH_FASTCALL, NULL},
    {0},
};
