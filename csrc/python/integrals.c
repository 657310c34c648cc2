/* Integrals by the trapezoid rule, and their short cut. efp/_core.pyi documents the arguments. */
#include "results.h"

/* What a call gives. efp/_stats/trapezoids.py has the same names. */
enum { INTEGRAL, TOTALS, RUNNING, RUNNING_FROM_ZERO };

typedef struct {
    int kind, operation, axis;
    PyArrayObject *y, *x; /* with no x, the steps have the length dx */
    double dx;
    PyObject *selection, *rounding, *start;
} integral_call;

/* A step counts if both its ends do. Returns false if x does not fit. */
static bool read_steps(const integral_call *call, PyArrayObject *x, efp_input *input) {
    efp_axis *line = &input->axes[call->axis];
    const int dimensions = x ? PyArray_NDIM(x) : 0;
    if (dimensions > 1 && dimensions != input->dimensions) return false;
    for (int own = 0; own < dimensions; own++) {
        efp_axis *axis = dimensions == 1 ? line : &input->axes[own];
        if (axis != line && PyArray_DIM(x, own) == 1) continue;
        if ((size_t)PyArray_DIM(x, own) != axis->length) return false;
        axis->stride.of[WEIGHTS] = PyArray_STRIDE(x, own);
    }
    for (int m = 0, count = input->mask_count; m < count; m++, input->mask_count++) {
        input->masks[count + m] = input->masks[m];
        input->masks[count + m].data += line->stride.of[FIRST_MASK + m];
        for (efp_axis *axis = input->axes; axis < input->axes + input->dimensions; axis++)
            axis->stride.of[FIRST_MASK + count + m] = axis->stride.of[FIRST_MASK + m];
    }
    input->operands[WEIGHTS].data = x ? PyArray_BYTES(x) : (const char *)&call->dx;
    input->steps = dimensions ? STEPS_BETWEEN_WEIGHTS : STEPS_OF_ONE_WEIGHT;
    input->reduced = UINT64_C(1) << call->axis;
    line->length--;
    return true;
}

/* Of a contiguous array, whose steps are `pitch` elements apart. */
static void clear_first_step(PyArrayObject *array, size_t pitch, size_t length) {
    const size_t run = pitch * (size_t)PyArray_ITEMSIZE(array), end = (size_t)PyArray_NBYTES(array);
    for (size_t at = 0; at < end; at += run * length) memset(PyArray_BYTES(array) + at, 0, run);
}

static bool make_outputs(const integral_call *call, efp_input *input, result *made) {
    const bool runs = call->kind >= RUNNING;
    npy_intp shape[MAX_AXES];
    int dimensions = 0;
    for (int i = 0; i < input->dimensions; i++) {
        if (i != call->axis || runs) shape[dimensions++] = PyArray_DIM(call->y, i);
    }
    if (call->kind == RUNNING) shape[call->axis]--;
    if (!read_formula(call->operation, call->rounding, made) ||
        !make_room(made, call->operation, dimensions, shape, layout_of((PyObject *)call->y),
                   Py_None))
        return false;
    made->formula.masks_too_few = runs;
    if (made->values) point_outputs(input, made->values, runs ? 0 : input->reduced);
    if (call->kind != RUNNING_FROM_ZERO) return true;
    const size_t pitch = (size_t)input->axes[call->axis].stride.of[OUTPUT];
    input->origin.of[OUTPUT] = (ptrdiff_t)pitch;
    clear_first_step(made->values, pitch, (size_t)shape[call->axis]);
    if (made->empty) clear_first_step(made->empty, pitch, (size_t)shape[call->axis]);
    return true;
}

static efp_status run_integral(const integral_call *call, efp_input *input, result *made,
                               efp_totals **totals) {
    const bool runs = call->kind >= RUNNING;
    engine_call engine;
    if (call->kind != TOTALS && !make_outputs(call, input, made)) return EFP_BAD_ARGUMENT;
    if (call->kind == TOTALS) number_elements(input, ~input->reduced, OUTPUT);
    if (call->start) number_elements(input, ~input->reduced, INDEX);
    if (call->start) *totals = share_totals(call->start);
    if (!begin_call(&engine, size_of((PyObject *)call->y) * (runs ? EFP_DIGITS : 1)))
        return EFP_BAD_ARGUMENT;
    const efp_status status =
        runs ? efp_scan(&engine.engine, input, NULL, *totals, &made->formula, made->target)
             : efp_integrate(&engine.engine, input, quantities_of(call->operation),
                             call->kind == TOTALS ? totals : NULL,
                             call->kind == TOTALS ? NULL : &made->formula, made->target);
    end_call(&engine);
    return status;
}

/* Takes over `dtype`, which is NULL if the call has a rounding. */
static PyObject *integrate_as(const integral_call *call, PyArray_Descr *dtype) {
    result made = {.dtype = dtype};
    PyArrayObject *x = call->x;
    const bool is_dense = !x || PyArray_IS_C_CONTIGUOUS(x) || PyArray_IS_F_CONTIGUOUS(x);
    if (!is_dense) x = (PyArrayObject *)PyArray_NewCopy(x, NPY_KEEPORDER);
    efp_input input;
    efp_totals *totals = NULL;
    efp_status status = EFP_BAD_ARGUMENT;
    if ((is_dense || x) &&
        read_input(call->operation, (PyObject *)call->y, Py_None, call->selection, &input) &&
        (!x || read_dtype(PyArray_DESCR(x), &input.operands[WEIGHTS]))) {
        if (!x) input.operands[WEIGHTS].type = EFP_FLOAT64;
        const bool fits = !input.operands[WEIGHTS].is_complex && PyArray_SIZE(call->y) > 0 &&
                          input.axes[call->axis].length > 1 && input.dimensions <= MAX_AXES - 2 &&
                          input.mask_count <= MAX_MASKS / 2 && read_steps(call, x, &input);
        status = fits ? run_integral(call, &input, &made, &totals) : EFP_NOT_FINITE;
    }
    if (!is_dense) Py_XDECREF(x);
    if (call->kind == TOTALS && !status) return wrap_totals(status, totals);
    efp_destroy(totals);
    if (status != EFP_NOT_FINITE) return deliver(&made, status);
    Py_XDECREF(made.dtype);
    Py_XDECREF(made.values);
    Py_XDECREF(made.empty);
    Py_RETURN_NONE;
}

static PyObject *integrate(PyObject *Py_UNUSED(module), PyObject *args) {
    integral_call call = {0};
    if (!PyArg_ParseTuple(args, "iiO!O!iOO|O!", &call.kind, &call.operation, &PyArray_Type, &call.y,
                          &PyArray_Type, &call.x, &call.axis, &call.selection, &call.rounding,
                          &TotalsType, &call.start))
        return NULL;
    if (call.axis < 0 || call.axis >= PyArray_NDIM(call.y)) return raise_status(EFP_BAD_ARGUMENT);
    return integrate_as(&call, NULL);
}

/* Of a plain array of floats, doubles or integers, or else NPY_NOTYPE. */
static int plain_type(PyObject *array) {
    const int type = PyArray_CheckExact(array) ? PyArray_TYPE((PyArrayObject *)array) : NPY_NOTYPE;
    const bool is_plain = type == NPY_FLOAT || type == NPY_DOUBLE || PyTypeNum_ISINTEGER(type);
    return is_plain && PyArray_NDIM((PyArrayObject *)array) > 0 ? type : NPY_NOTYPE;
}

static PyObject *plain_integral(PyObject *Py_UNUSED(module), PyObject *const *args,
                                Py_ssize_t count) {
    enum { KIND, Y, X, DX, AXIS, DTYPE, SELECTION, ARGUMENTS };
    if (count != ARGUMENTS) return raise_status(EFP_BAD_ARGUMENT);
    integral_call call = {.kind = (int)PyLong_AsLong(args[KIND]),
                          .operation =
                              1 << TOTAL | WEIGHTED | (args[SELECTION] == Py_None ? 0 : MASKED),
                          .y = (PyArrayObject *)args[Y],
                          .x = args[X] == Py_None ? NULL : (PyArrayObject *)args[X],
                          .selection = args[SELECTION],
                          .rounding = Py_None};
    int type = plain_type(args[Y]);
    if (type == NPY_NOTYPE || !PyLong_CheckExact(args[AXIS]) ||
        (call.x ? plain_type(args[X]) == NPY_NOTYPE : !read_plain_number(args[DX], &call.dx)))
        Py_RETURN_NONE;
    const Py_ssize_t axis = PyNumber_AsSsize_t(args[AXIS], NULL), dimensions = PyArray_NDIM(call.y);
    if (axis < -dimensions || axis >= dimensions) Py_RETURN_NONE;
    call.axis = (int)(axis < 0 ? axis + dimensions : axis);
    if (args[DTYPE] != Py_None) {
        type = PyArray_DescrCheck(args[DTYPE]) ? ((PyArray_Descr *)args[DTYPE])->type_num : 0;
        if (type != NPY_FLOAT && type != NPY_DOUBLE) Py_RETURN_NONE;
    } else if (call.x && PyArray_TYPE(call.x) != type) {
        PyArray_Descr *promoted =
            result_dtype(call.operation, PyArray_DESCR(call.y), PyArray_DESCR(call.x));
        if (!promoted) return NULL;
        type = promoted->type_num;
        Py_DECREF(promoted);
    }
    return integrate_as(&call, PyArray_DescrFromType(type == NPY_FLOAT ? type : NPY_DOUBLE));
}

PyMethodDef integral_functions[] = {
    {"integrate", integrate, METH_VARARGS, NULL},
    {"plain_integral", (PyCFunction)(void (*)(void))plain_integral, METH_FASTCALL, NULL},
    {0},
};
