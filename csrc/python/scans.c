/* Running sums and windows. efp/_core.pyi documents the arguments. */
#include "results.h"

PyObject *scan_array(int operation, PyObject *values, PyObject *weights, PyObject *axis,
                     const efp_windows *windows, PyObject *selection, PyObject *rounding,
                     PyObject *out, const efp_totals *start) {
    if (weights != Py_None) operation |= WEIGHTED;
    efp_input input;
    if (!read_input(operation, values, weights, selection, &input) ||
        !read_axes(axis, input.dimensions, operation, &input.reduced)) {
        return NULL;
    }
    npy_intp shape[MAX_AXES];
    shape[0] = PyArray_SIZE(values_of(values));
    bool flattens = axis == Py_None || input.dimensions == 0;
    for (int i = 0; i < input.dimensions && !flattens; i++) {
        shape[i] =
            (npy_intp)(windows && (input.reduced >> i & 1) ? windows->count : input.axes[i].length);
    }
    result made = {0};
    engine_call call;
    if (rounding == Py_None)
        made.dtype = PyTuple_Check(values)
                         ? pair_dtype(operation, values)
                         : result_dtype(operation, dtype_of(values), dtype_of(weights));
    if (!read_formula(operation, rounding, &made) ||
        !make_room(&made, operation, flattens ? 1 : input.dimensions, shape, layout_of(values),
                   out)) {
        return deliver(&made, EFP_BAD_ARGUMENT);
    }
    made.formula.masks_too_few = true;
    if (flattens) {
        number_elements(&input, UINT64_MAX, OUTPUT);
    } else {
        point_outputs(&input, made.values, 0);
    }
    if (start) number_elements(&input, ~input.reduced, INDEX);
    if (!begin_call(&call, size_of(values) * EFP_DIGITS)) return deliver(&made, EFP_BAD_ARGUMENT);
    if (PyArray_Check(out) && !windows) call.engine.poll = NULL;
    efp_status status = efp_scan(&call.engine, &input, windows, start, &made.formula, made.target);
    end_call(&call);
    return deliver(&made, status);
}

static PyObject *scan(PyObject *Py_UNUSED(module), PyObject *args) {
    int operation = 0;
    PyObject *values = NULL, *weights = NULL, *axis = NULL, *selection = NULL, *rounding = NULL,
             *out = NULL;
    PyObject *start = NULL;
    if (!PyArg_ParseTuple(args, "iOOOOOO|O!", &operation, &values, &weights, &axis, &selection,
                          &rounding, &out, &TotalsType, &start))
        return NULL;
    efp_totals *shared = start ? share_totals(start) : NULL;
    PyObject *sums =
        scan_array(operation, values, weights, axis, NULL, selection, rounding, out, shared);
    efp_destroy(shared);
    return sums;
}

static bool is_vector_of(PyObject *object, int dtype) {
    PyArrayObject *array = (PyArrayObject *)object;
    return PyArray_Check(object) && PyArray_NDIM(array) == 1 && PyArray_ISCARRAY_RO(array) &&
           PyArray_EquivTypenums(PyArray_TYPE(array), dtype);
}

static PyObject *slide(PyObject *Py_UNUSED(module), PyObject *args) {
    int operation = 0;
    PyObject *values = NULL, *weights = NULL, *axis = NULL, *selection = NULL, *rounding = NULL,
             *out = NULL;
    PyObject *lengths = NULL;
    Py_ssize_t length = 0, first = 0, count = 0;
    if (!PyArg_ParseTuple(args, "iOOOOOO(nnn)O", &operation, &values, &weights, &axis, &selection,
                          &rounding, &out, &length, &first, &count, &lengths))
        return NULL;
    efp_windows windows = {(size_t)length, (size_t)first, (size_t)count, NULL, NULL};
    if (lengths != Py_None) {
        if (!is_vector_of(lengths, NPY_INT64) || PyArray_SIZE((PyArrayObject *)lengths) != count)
            return raise_status(EFP_BAD_ARGUMENT);
        windows.lengths = PyArray_DATA((PyArrayObject *)lengths);
    }
    return scan_array(operation, values, weights, axis, &windows, selection, rounding, out, NULL);
}

static PyObject *window_lengths(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *ticks = NULL, *span = NULL;
    if (!PyArg_ParseTuple(args, "OO", &ticks, &span)) return NULL;
    efp_times times = {.are_floats = PyFloat_Check(span)};
    if (!is_vector_of(ticks, times.are_floats ? NPY_DOUBLE : NPY_INT64))
        return raise_status(EFP_BAD_ARGUMENT);
    times.data = PyArray_DATA((PyArrayObject *)ticks);
    times.count = (size_t)PyArray_SIZE((PyArrayObject *)ticks);
    if (times.are_floats) {
        times.window = PyFloat_AS_DOUBLE(span);
    } else {
        times.most_ticks = PyLong_AsUnsignedLongLongMask(span);
    }
    if (PyErr_Occurred()) return NULL;
    PyObject *lengths = PyArray_SimpleNew(1, PyArray_DIMS((PyArrayObject *)ticks), NPY_INT64);
    engine_call call;
    if (!lengths || !begin_call(&call, (double)times.count)) {
        Py_XDECREF(lengths);
        return NULL;
    }
    efp_status status =
        efp_window_lengths(&call.engine, times, PyArray_DATA((PyArrayObject *)lengths));
    end_call(&call);
    if (!status) return lengths;
    Py_DECREF(lengths);
    return raise_status(status);
}

PyMethodDef scan_functions[] = {
    {"scan", scan, METH_VARARGS, NULL},
    {"slide", slide, METH_VARARGS, NULL},
    {"window_lengths", window_lengths, METH_VARARGS, NULL},
    {0},
};
