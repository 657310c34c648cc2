/* Filters, the weights of integrals, and the order of grouped running sums. efp/_core.pyi documents
 * the arguments. */
#include "results.h"

static bool is_dense(PyArrayObject *array, int dimensions, int dtype) {
    if (PyArray_NDIM(array) == dimensions && PyArray_ISCARRAY_RO(array) &&
        PyArray_EquivTypenums(PyArray_TYPE(array), dtype))
        return true;
    raise_status(EFP_BAD_ARGUMENT);
    return false;
}

static PyObject *filter_windows(PyObject *Py_UNUSED(module), PyObject *args) {
    int operation = 0;
    PyObject *values = NULL, *weights = NULL, *axis = NULL, *selection = NULL, *rounding = NULL,
             *out = NULL;
    PyArrayObject *taps = NULL;
    Py_ssize_t first = 0, count = 0;
    if (!PyArg_ParseTuple(args, "iOOOOOO(O!nn)", &operation, &values, &weights, &axis, &selection,
                          &rounding, &out, &PyArray_Type, &taps, &first, &count) ||
        !is_dense(taps, 1, NPY_DOUBLE))
        return NULL;
    const efp_windows windows = {.length = (size_t)PyArray_SIZE(taps),
                                 .first = (size_t)first,
                                 .count = (size_t)count,
                                 .weights = PyArray_DATA(taps)};
    return scan_array(operation | WEIGHTED, values, weights, axis, &windows, selection, rounding,
                      out, NULL);
}

static PyObject *half_steps(PyObject *Py_UNUSED(module), PyObject *args) {
    PyArrayObject *points = NULL;
    int are_at_points = 0;
    if (!PyArg_ParseTuple(args, "O!p", &PyArray_Type, &points, &are_at_points) ||
        !is_dense(points, 3, NPY_DOUBLE))
        return NULL;
    const npy_intp *given = PyArray_DIMS(points);
    if (given[1] < 2) return raise_status(EFP_BAD_ARGUMENT);
    const npy_intp shape[] = {2, given[0], given[1] - !are_at_points, given[2]};
    PyArrayObject *parts = (PyArrayObject *)PyArray_SimpleNew(4, shape, NPY_DOUBLE);
    engine_call call;
    if (!parts || !begin_call(&call, size_of((PyObject *)points))) {
        Py_XDECREF(parts);
        return NULL;
    }
    efp_half_steps steps = {.points = PyArray_DATA(points),
                            .shape = {(size_t)given[0], (size_t)given[1], (size_t)given[2]},
                            .are_at_points = are_at_points,
                            .high = PyArray_DATA(parts),
                            .low = (double *)PyArray_DATA(parts) + PyArray_SIZE(parts) / 2};
    const efp_status status = efp_find_half_steps(&call.engine, &steps);
    end_call(&call);
    if (!status && steps.are_exact)
        return Py_BuildValue("Nnn", parts, (Py_ssize_t)steps.first_low,
                             (Py_ssize_t)steps.end_of_low);
    Py_DECREF(parts);
    return status ? raise_status(status) : Py_NewRef(Py_None);
}

static PyObject *place_by_ids(PyObject *Py_UNUSED(module), PyObject *args) {
    PyArrayObject *ids = NULL, *cursors = NULL, *places = NULL;
    engine_call call;
    if (!PyArg_ParseTuple(args, "O!O!|O!", &PyArray_Type, &ids, &PyArray_Type, &cursors,
                          &PyArray_Type, &places) ||
        !is_dense(ids, 1, NPY_INT64) || !is_dense(cursors, 1, NPY_INT64) ||
        (places && !is_dense(places, 1, NPY_INT64)) || !begin_call(&call, size_of((PyObject *)ids)))
        return NULL;
    const efp_status status = efp_place_by_ids(
        &call.engine, PyArray_DATA(ids), (size_t)PyArray_SIZE(ids), (size_t)PyArray_SIZE(cursors),
        PyArray_DATA(cursors), places ? PyArray_DATA(places) : NULL);
    end_call(&call);
    return status ? raise_status(status) : Py_NewRef(Py_None);
}

static PyObject *move_steps(PyObject *Py_UNUSED(module), PyObject *args) {
    PyArrayObject *given = NULL, *ordered = NULL, *order = NULL;
    int axis = 0, gathers = 0;
    efp_input input;
    engine_call call;
    if (!PyArg_ParseTuple(args, "O!O!iO!p", &PyArray_Type, &given, &PyArray_Type, &ordered, &axis,
                          &PyArray_Type, &order, &gathers) ||
        !is_dense(order, 1, NPY_INT64) ||
        !read_input(1 << TOTAL, (PyObject *)ordered, Py_None, Py_None, &input) ||
        !begin_call(&call, size_of((PyObject *)ordered)))
        return NULL;
    input.reduced = UINT64_C(1) << axis;
    input.operands[WEIGHTS].data = PyArray_BYTES(given);
    for (int i = 0; i < input.dimensions; i++)
        input.axes[i].stride.of[WEIGHTS] = PyArray_STRIDE(given, i);
    const efp_status status = efp_move_steps(&call.engine, &input, (size_t)PyArray_ITEMSIZE(given),
                                             PyArray_DATA(order), gathers);
    end_call(&call);
    return status ? raise_status(status) : Py_NewRef(Py_None);
}

PyMethodDef filter_functions[] = {
    {"filter_windows", filter_windows, METH_VARARGS, NULL},
    {"half_steps", half_steps, METH_VARARGS, NULL},
    {"place_by_ids", place_by_ids, METH_VARARGS, NULL},
    {"move_steps", move_steps, METH_VARARGS, NULL},
    {0},
};
