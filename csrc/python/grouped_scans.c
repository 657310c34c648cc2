/* Running sums by group, and their short cut. efp/_core.pyi documents the arguments. */
#include "results.h"

enum { SPARE_IDS = 1024 }; /* that the short cut lets go unused, beyond one for each step */

typedef struct {
    int operation, axis;
    PyObject *values, *weights, *selection, *rounding, *start;
    PyArrayObject *ids; /* dense, and of int64 */
    Py_ssize_t groups;
} grouped_call;

/* The results have the order of the values' memory. Takes over `dtype`, unless there is a rounding.
 */
static PyObject *scan_groups(const grouped_call *call, PyArray_Descr *dtype) {
    result made = {.dtype = dtype};
    efp_input input;
    if (!read_input(call->operation, call->values, call->weights, call->selection, &input) ||
        !read_formula(call->operation, call->rounding, &made))
        return deliver(&made, EFP_BAD_ARGUMENT);
    PyObject *out = PyArray_NewLikeArray((PyArrayObject *)call->values, NPY_KEEPORDER,
                                         (PyArray_Descr *)Py_NewRef(made.dtype), 0);
    const bool has_room = out && make_room(&made, call->operation, input.dimensions, NULL, 0, out);
    Py_XDECREF(out);
    if (!has_room || size_of(call->values) == 0)
        return deliver(&made, has_room ? EFP_OK : EFP_BAD_ARGUMENT);
    made.formula.masks_too_few = true;
    input.reduced = UINT64_C(1) << call->axis;
    point_outputs(&input, made.values, 0);
    if (call->start) number_elements(&input, ~input.reduced, INDEX);
    engine_call engine;
    if (!begin_call(&engine, size_of(call->values) * EFP_DIGITS))
        return deliver(&made, EFP_BAD_ARGUMENT);
    efp_totals *start = call->start ? share_totals(call->start) : NULL;
    const efp_status status = efp_scan_by(&engine.engine, &input, PyArray_DATA(call->ids),
                                          (size_t)call->groups, start, &made.formula, made.target);
    efp_destroy(start);
    end_call(&engine);
    return deliver(&made, status);
}

/* They are 1-D, or have all axes and a length of one on the others. */
static bool fits_axis(PyObject *array, Py_ssize_t axis, PyArrayObject *ids) {
    PyArrayObject *values = (PyArrayObject *)array;
    if (axis < 0 || axis >= PyArray_NDIM(values)) return false;
    const npy_intp length = PyArray_DIM(values, (int)axis);
    return PyArray_SIZE(ids) == length &&
           (PyArray_NDIM(ids) == 1 ||
            (PyArray_NDIM(ids) == PyArray_NDIM(values) && PyArray_DIM(ids, (int)axis) == length));
}

static PyObject *scan_by(PyObject *Py_UNUSED(module), PyObject *args) {
    grouped_call call = {0};
    if (!PyArg_ParseTuple(args, "iO!OiOOO!n|O!", &call.operation, &PyArray_Type, &call.values,
                          &call.weights, &call.axis, &call.selection, &call.rounding, &PyArray_Type,
                          &call.ids, &call.groups, &TotalsType, &call.start))
        return NULL;
    if (!fits_axis(call.values, call.axis, call.ids) || !PyArray_ISCARRAY_RO(call.ids) ||
        !PyArray_EquivTypenums(PyArray_TYPE(call.ids), NPY_INT64))
        return raise_status(EFP_BAD_ARGUMENT);
    return scan_groups(&call, NULL);
}

static PyObject *plain_scan_by(PyObject *Py_UNUSED(module), PyObject *const *args,
                               Py_ssize_t count) {
    enum { OPERATION, DATA, AXIS, BY, ARGUMENTS };
    if (count != ARGUMENTS) return raise_status(EFP_BAD_ARGUMENT);
    PyArrayObject *values = (PyArrayObject *)args[DATA], *by = (PyArrayObject *)args[BY];
    if (!PyArray_CheckExact(values) || !PyArray_CheckExact(by) || !PyArray_ISINTEGER(by) ||
        !PyArray_CanCastSafely(PyArray_TYPE(by), NPY_INT64) ||
        (args[AXIS] == Py_None ? PyArray_NDIM(values) != 1 : !PyLong_CheckExact(args[AXIS])))
        Py_RETURN_NONE;
    Py_ssize_t axis = args[AXIS] == Py_None ? 0 : PyNumber_AsSsize_t(args[AXIS], NULL);
    if (axis < 0) axis += PyArray_NDIM(values);
    if (!fits_axis(args[DATA], axis, by)) Py_RETURN_NONE;
    grouped_call call = {(int)PyLong_AsLong(args[OPERATION]),
                         (int)axis,
                         args[DATA],
                         Py_None,
                         Py_None,
                         Py_None,
                         NULL,
                         (PyArrayObject *)PyArray_FROM_OTF(args[BY], NPY_INT64, NPY_ARRAY_IN_ARRAY),
                         0};
    double largest = 0;
    PyObject *sums = NULL;
    if (call.ids && find_largest_id(call.ids, Py_None, 0, &largest)) {
        if (largest < size_of(args[BY]) + SPARE_IDS) {
            PyArray_Descr *dtype = result_dtype(call.operation, PyArray_DESCR(values), NULL);
            call.groups = (Py_ssize_t)largest + 1;
            sums = dtype ? scan_groups(&call, dtype) : NULL;
        } else {
            sums = Py_NewRef(Py_None);
        }
    }
    Py_XDECREF(call.ids);
    return sums;
}

PyMethodDef grouped_scan_functions[] = {
    {"scan_by", scan_by, METH_VARARGS, NULL},
    {"plain_scan_by", (PyCFunction)(void (*)(void))plain_scan_by, METH_FASTCALL, NULL},
    {0},
};
