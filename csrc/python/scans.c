/* Running sums and windows. efp/_core.pyi documents the arguments. */
#include "results.h"

enum { LISTED_TAPS = 64 };

PyObject *scan_array(int operation, PyObject *values, PyObject *weights, PyObject *axis,
                     const efp_windows *windows, PyObject *selection, PyObject *rounding,
                     PyObject *out, const efp_totals *start) {
    if (weights != Py_None || (windows && windows->weights)) operation |= WEIGHTED;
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

/* Regular times give windows of one length, but for those that the line's start cuts short. */
static efp_windows with_lengths(efp_windows windows, PyObject *lengths) {
    const int64_t *own = PyArray_DATA((PyArrayObject *)lengths);
    const size_t first_full = windows.length - 1 - LEAST(windows.first, windows.length - 1);
    size_t i = LEAST(first_full, GREATEST(windows.count, 1) - 1);
    uint64_t differences = 0;
    for (size_t end; i < windows.count && !differences; i = end) {
        end = LEAST(i + 256, windows.count); /* a block has no branch, and is vectorized */
        for (size_t k = i; k < end; k++) differences |= (uint64_t)own[k] ^ windows.length;
    }
    if (differences) windows.lengths = own;
    return windows;
}

static PyObject *slide(PyObject *Py_UNUSED(module), PyObject *args) {
    int operation = 0;
    PyObject *values = NULL, *weights = NULL, *axis = NULL, *selection = NULL, *rounding = NULL,
             *out = NULL;
    PyObject *lengths = NULL, *taps = NULL;
    Py_ssize_t length = 0, first = 0, count = 0;
    if (!PyArg_ParseTuple(args, "iOOOOOO(nnn)OO", &operation, &values, &weights, &axis, &selection,
                          &rounding, &out, &length, &first, &count, &lengths, &taps))
        return NULL;
    efp_windows windows = {(size_t)length, (size_t)first, (size_t)count, NULL, NULL};
    if (lengths != Py_None) {
        if (!is_vector_of(lengths, NPY_INT64) || PyArray_SIZE((PyArrayObject *)lengths) != count)
            return raise_status(EFP_BAD_ARGUMENT);
        windows = with_lengths(windows, lengths);
    }
    if (taps != Py_None) {
        if (!is_vector_of(taps, NPY_DOUBLE) || PyArray_SIZE((PyArrayObject *)taps) != length)
            return raise_status(EFP_BAD_ARGUMENT);
        windows.weights = PyArray_DATA((PyArrayObject *)taps);
    }
    return scan_array(operation, values, weights, axis, &windows, selection, rounding, out, NULL);
}

/* `ticks` are contiguous, and are doubles if `span` is a float. */
static PyObject *lengths_of(PyArrayObject *ticks, PyObject *span, efp_times_found *found) {
    efp_times times = {.data = PyArray_DATA(ticks),
                       .count = (size_t)PyArray_SIZE(ticks),
                       .are_floats = PyFloat_Check(span)};
    if (times.are_floats) {
        times.window = PyFloat_AS_DOUBLE(span);
    } else {
        times.most_ticks = PyLong_AsUnsignedLongLongMask(span);
    }
    if (PyErr_Occurred()) return NULL;
    PyObject *lengths = PyArray_SimpleNew(1, PyArray_DIMS(ticks), NPY_INT64);
    engine_call call;
    if (!lengths || !begin_call(&call, (double)times.count)) {
        Py_XDECREF(lengths);
        return NULL;
    }
    efp_status status =
        efp_window_lengths(&call.engine, times, PyArray_DATA((PyArrayObject *)lengths), found);
    end_call(&call);
    if (!status) return lengths;
    Py_DECREF(lengths);
    return raise_status(status);
}

static PyObject *window_lengths(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *ticks = NULL, *span = NULL;
    if (!PyArg_ParseTuple(args, "OO", &ticks, &span)) return NULL;
    if (!is_vector_of(ticks, PyFloat_Check(span) ? NPY_DOUBLE : NPY_INT64))
        return raise_status(EFP_BAD_ARGUMENT);
    return lengths_of((PyArrayObject *)ticks, span, &(efp_times_found){0});
}

/* For `length` times that need no conversion, are all known and never fall; or else None. */
static PyObject *plain_lengths(PyObject *times, PyObject *span, npy_intp length, size_t *longest) {
    PyArrayObject *ticks = (PyArrayObject *)times;
    const bool are_dates = PyArray_CheckExact(times) && PyArray_ISDATETIME(ticks);
    const int dtype = are_dates             ? PyArray_TYPE(ticks)
                      : PyFloat_Check(span) ? NPY_DOUBLE
                                            : NPY_INT64;
    if (!is_vector_of(times, dtype) || PyArray_SIZE(ticks) != length ||
        (are_dates && *(const npy_datetime *)PyArray_DATA(ticks) == NPY_DATETIME_NAT))
        Py_RETURN_NONE;
    efp_times_found found;
    PyObject *lengths = lengths_of(ticks, span, &found);
    if (!lengths) return NULL;
    *longest = found.longest;
    if (found.are_valid) return lengths;
    Py_DECREF(lengths);
    Py_RETURN_NONE;
}

/* The `n` finite weights of a filter, from a vector of doubles, or from a short list of floats and
 * small integers, or array of those, by way of `room`; or else NULL. */
static const double *plain_taps(PyObject *given, size_t n, double room[LISTED_TAPS]) {
    const double *taps = room;
    const bool is_array = PyArray_CheckExact(given);
    if (is_array && (PyArray_NDIM((PyArrayObject *)given) != 1 || size_of(given) != (double)n))
        return NULL;
    if (is_array && is_vector_of(given, NPY_DOUBLE)) {
        taps = PyArray_DATA((PyArrayObject *)given);
    } else {
        const bool has_integers =
            is_array && n <= LISTED_TAPS && PyArray_ISINTEGER((PyArrayObject *)given);
        PyObject *list = has_integers ? PyArray_ToList((PyArrayObject *)given) : Py_NewRef(given);
        PyObject *items = list && (PyList_CheckExact(list) || PyTuple_CheckExact(list))
                              ? PySequence_Tuple(list)
                              : NULL;
        Py_XDECREF(list);
        bool fits = items && n <= LISTED_TAPS && (size_t)PyTuple_GET_SIZE(items) == n;
        for (size_t i = 0; fits && i < n; i++)
            fits = read_plain_number(PyTuple_GET_ITEM(items, (Py_ssize_t)i), &room[i]);
        Py_XDECREF(items);
        if (!fits) return NULL;
    }
    for (size_t i = 0; i < n; i++) {
        if (!isfinite(taps[i])) return NULL;
    }
    return taps;
}

PyObject *plain_windows(int operation, PyObject *values, PyObject *weights, PyObject *axis,
                        PyObject *window, PyObject *selection) {
    if (!PyLong_CheckExact(axis)) Py_RETURN_NONE;
    PyArrayObject *array = values_of(values);
    Py_ssize_t along = PyNumber_AsSsize_t(axis, NULL);
    if (along < 0) along += PyArray_NDIM(array);
    const npy_intp length =
        along < 0 || along >= PyArray_NDIM(array) ? 0 : PyArray_DIM(array, (int)along);
    if (length == 0) Py_RETURN_NONE;
    efp_windows windows = {.count = (size_t)length};
    PyObject *lengths = NULL, *taps = NULL;
    double listed[LISTED_TAPS];
    const bool is_pair = PyTuple_CheckExact(window) && PyTuple_GET_SIZE(window) == 2;
    if (is_pair && PyLong_CheckExact(PyTuple_GET_ITEM(window, 0))) {
        taps = PyTuple_GET_ITEM(window, 1);
        window = PyTuple_GET_ITEM(window, 0);
        /* The dtype of a sum of integers depends on the weights. */
        if (form_of(operation) == TOTAL && !PyArray_ISFLOAT(array)) Py_RETURN_NONE;
    }
    if (is_pair && !taps) {
        lengths = plain_lengths(PyTuple_GET_ITEM(window, 0), PyTuple_GET_ITEM(window, 1), length,
                                &windows.length);
        if (!lengths || lengths == Py_None) return lengths;
        windows = with_lengths(windows, lengths);
    } else {
        const Py_ssize_t own = PyLong_CheckExact(window) ? PyNumber_AsSsize_t(window, NULL) : 0;
        if (own < 1 || own > length) Py_RETURN_NONE;
        windows.length = (size_t)own;
        windows.first = windows.length - 1;
        windows.count -= windows.first;
        if (taps) windows.weights = plain_taps(taps, windows.length, listed);
        if (taps && !windows.weights) return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
    }
    PyObject *result =
        scan_array(operation, values, weights, axis, &windows, selection, Py_None, Py_None, NULL);
    Py_XDECREF(lengths);
    return result;
}

PyMethodDef scan_functions[] = {
    {"scan", scan, METH_VARARGS, NULL},
    {"slide", slide, METH_VARARGS, NULL},
    {"window_lengths", window_lengths, METH_VARARGS, NULL},
    {0},
};
