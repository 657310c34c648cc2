/* The calls that reduce arrays or round totals. efp/_core.pyi documents their arguments. */
#include "../core/comoments.h"
#include "results.h"

static bool is_sparse(const efp_input *input) { return input->matrix.starts.data != NULL; }

static bool is_grouped(const efp_input *input) {
    return input->operands[GROUP].data || is_sparse(input);
}

static efp_status run_engine(const efp_engine *engine, const efp_input *input, unsigned quantities,
                             efp_totals *totals, const efp_formula *formula, efp_target target) {
    if (is_sparse(input)) return efp_sparse(engine, input, quantities, totals, formula, target);
    return (is_grouped(input) ? efp_group : efp_multiply)(engine, input, quantities, totals,
                                                          formula, target);
}

/* In elements. */
static double work_of(const efp_input *input) {
    double work = is_sparse(input) ? (double)(input->matrix.entries + input->matrix.rows) : 1;
    for (int i = 0; i < input->dimensions; i++) {
        if (!is_sparse(input) || !(input->reduced >> i & 1)) work *= (double)input->axes[i].length;
    }
    return work;
}

/* The axis whose place the groups take, if there are any. */
static int group_axis(const efp_input *input) {
    return !is_grouped(input) ? -1 : input->reduced ? __builtin_ctzll(input->reduced) : 0;
}

/* Returns the number of dimensions, or -1. */
static int reduced_shape(PyObject *axis, PyObject *keepdims, int operation, efp_input *input,
                         npy_intp *shape) {
    int keeps = PyObject_IsTrue(keepdims);
    if (keeps < 0 || !read_axes(axis, input->dimensions, operation, &input->reduced)) return -1;
    int dimensions = 0;
    for (int i = 0; i < input->dimensions; i++) {
        bool is_reduced = input->reduced >> i & 1;
        if (is_reduced && i == group_axis(input)) {
            shape[dimensions++] = (npy_intp)input->groups.count;
        } else if (!is_reduced || keeps) {
            shape[dimensions++] = is_reduced ? 1 : (npy_intp)input->axes[i].length;
        }
    }
    if (is_grouped(input) && dimensions == 0) shape[dimensions++] = (npy_intp)input->groups.count;
    return dimensions;
}

/* Numbers the outputs in C order, and returns their count. */
static size_t number_outputs(efp_input *input) {
    size_t count = number_elements(input, ~input->reduced, OUTPUT);
    if (!is_grouped(input)) return count;
    input->groups.step = 1;
    for (int i = 0; i < input->dimensions; i++) {
        if (i < group_axis(input)) {
            input->axes[i].stride.of[OUTPUT] *= (ptrdiff_t)input->groups.count;
        } else if (!(input->reduced >> i & 1)) {
            input->groups.step *= (ptrdiff_t)input->axes[i].length;
        }
    }
    return count * input->groups.count;
}

/* `made` has its dtype, or else there is a `rounding`. */
static PyObject *reduce_into(result *made, int operation, efp_input *input, PyObject *axis,
                             PyObject *keepdims, layout kind, PyObject *rounding, PyObject *out) {
    npy_intp shape[MAX_AXES];
    int dimensions = reduced_shape(axis, keepdims, operation, input, shape);
    if (dimensions < 0 || !read_formula(operation, rounding, made) ||
        !make_room(made, operation, dimensions, shape, kind, out)) {
        return deliver(made, EFP_BAD_ARGUMENT);
    }
    double work = work_of(input);
    if (is_grouped(input)) work += (double)number_outputs(input);
    if (made->values && !is_grouped(input)) point_outputs(input, made->values, input->reduced);
    engine_call call;
    if (!begin_call(&call, work)) return deliver(made, EFP_BAD_ARGUMENT);
    if (out != Py_None) call.engine.poll = NULL;
    efp_status status = run_engine(&call.engine, input, quantities_of(operation), NULL,
                                   &made->formula, made->target);
    end_call(&call);
    return deliver(made, status);
}

/* The wider of the two variances' dtypes, and at least float32. */
PyArray_Descr *pair_dtype(int operation, PyObject *pair) {
    bool is_double = false;
    for (int i = 0; i < 2; i++) {
        PyArray_Descr *own = result_dtype(operation, dtype_of(PyTuple_GET_ITEM(pair, i)), NULL);
        if (!own) return NULL;
        is_double |= own->type_num == NPY_DOUBLE;
        Py_DECREF(own);
    }
    return PyArray_DescrFromType(is_double ? NPY_DOUBLE : NPY_FLOAT);
}

PyObject *reduce_array(int operation, PyObject *values, PyObject *weights, PyObject *axis,
                       PyObject *keepdims, PyObject *selection, PyObject *rounding, PyObject *out) {
    if (weights != Py_None) operation |= WEIGHTED;
    efp_input input;
    if (!read_input(operation, values, weights, selection, &input)) return NULL;
    result made = {0};
    if (rounding == Py_None) {
        made.dtype = PyTuple_Check(values)
                         ? pair_dtype(operation, values)
                         : result_dtype(operation, dtype_of(values), dtype_of(weights));
        if (!made.dtype) return NULL;
        made.splits_lines = form_of(operation) == REGRESSION;
    }
    layout kind = is_sparse(&input) ? C_ORDER : is_grouped(&input) ? ZEROED : layout_of(values);
    return reduce_into(&made, operation, &input, axis, keepdims, kind, rounding, out);
}

PyObject *tally_input(efp_input *input, int dtype) {
    return reduce_into(&(result){.dtype = PyArray_DescrFromType(dtype)}, 1 << TOTAL, input, Py_None,
                       Py_False, ZEROED, Py_None, Py_None);
}

PyObject *reduce_input(int operation, efp_input *input, PyObject *axis, PyObject *keepdims,
                       PyArray_Descr *dtype) {
    return reduce_into(&(result){.dtype = dtype}, operation, input, axis, keepdims, C_ORDER,
                       Py_None, Py_None);
}

PyObject *sum_last_axes(int operation, efp_input *input, int kept, PyArray_Descr *dtype,
                        bool in_fortran_order) {
    result made = {.dtype = dtype};
    npy_intp numbers[MAX_AXES];
    for (int axis = kept; axis < input->dimensions; axis++) numbers[axis] = axis;
    PyObject *axes = PyArray_IntTupleFromIntp(input->dimensions - kept, numbers + kept);
    if (!axes) return deliver(&made, EFP_NO_MEMORY);
    PyObject *sums = reduce_into(&made, operation, input, axes, Py_False,
                                 in_fortran_order ? FORTRAN_ORDER : C_ORDER, Py_None, Py_None);
    Py_DECREF(axes);
    return sums;
}

static PyObject *reduce(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    if (count != 8) return raise_status(EFP_BAD_ARGUMENT);
    return reduce_array((int)PyLong_AsLong(args[0]), args[1], args[2], args[3], args[4], args[5],
                        args[6], args[7]);
}

PyObject *extreme_array(PyObject *const *args, PyObject *selection) {
    PyArrayObject *values = (PyArrayObject *)args[2];
    int type = PyArray_CheckExact(args[2]) ? PyArray_TYPE(values) : NPY_NOTYPE;
    double size = type == NPY_FLOAT || type == NPY_DOUBLE ? size_of(args[2]) : 0;
    if (size == 0) Py_RETURN_NONE;
    int operation = 1 << TOTAL | (args[1] == Py_True ? SKIP_NAN : 0);
    efp_input input;
    npy_intp shape[MAX_AXES];
    if (!read_input(operation, args[2], Py_None, selection, &input)) return NULL;
    if (input.mask_count > 0) operation |= MASKED;
    int dimensions = reduced_shape(args[3], args[4], operation, &input, shape);
    if (dimensions < 0) return NULL;
    result made = {.dtype = PyArray_DescrFromType(type)};
    engine_call call;
    if (!make_room(&made, operation, dimensions, shape, layout_of(args[2]), Py_None) ||
        !begin_call(&call, size))
        return deliver(&made, EFP_BAD_ARGUMENT);
    if (made.values) point_outputs(&input, made.values, input.reduced);
    efp_status status = efp_extremes(&call.engine, &input, args[0] != Py_True, made.target);
    end_call(&call);
    return deliver(&made, status);
}

static PyObject *extreme(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    return count == 6 ? extreme_array(args, args[5]) : raise_status(EFP_BAD_ARGUMENT);
}

PyObject *accumulate_array(int operation, PyObject *values, PyObject *weights, PyObject *axis,
                           PyObject *keepdims, PyObject *selection, PyObject **shape) {
    efp_input input;
    npy_intp lengths[MAX_AXES];
    if (!read_input(operation, values, weights, selection, &input)) return NULL;
    int dimensions = reduced_shape(axis, keepdims, operation, &input, lengths);
    engine_call call;
    if (dimensions < 0 || !begin_call(&call, work_of(&input))) return NULL;
    efp_totals *totals = NULL;
    efp_status status = efp_create(number_outputs(&input), &totals);
    if (!status)
        status = run_engine(&call.engine, &input, quantities_of(operation), totals, NULL,
                            (efp_target){0});
    end_call(&call);
    PyObject *wrapped = wrap_totals(status, totals);
    if (!wrapped || !shape) return wrapped;
    *shape = PyArray_IntTupleFromIntp(dimensions, lengths);
    if (!*shape) Py_CLEAR(wrapped);
    return wrapped;
}

static PyObject *accumulate(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    if (count != 6) return raise_status(EFP_BAD_ARGUMENT);
    PyObject *shape = NULL;
    PyObject *totals = accumulate_array((int)PyLong_AsLong(args[0]), args[1], args[2], args[3],
                                        args[4], args[5], &shape);
    return totals ? Py_BuildValue("NN", totals, shape) : NULL;
}

static PyObject *round_into(result *made, int operation, PyObject *totals, int dimensions,
                            const npy_intp *shape, PyObject *rounding) {
    engine_call call;
    efp_status status = EFP_BAD_ARGUMENT;
    efp_totals *shared = share_totals(totals);
    if (read_formula(operation, rounding, made) &&
        make_room(made, operation, dimensions, shape, ZEROED, Py_None) &&
        begin_call(&call, (double)shared->count * EFP_DIGITS)) {
        status = efp_round(&call.engine, shared, &made->formula, made->target);
        end_call(&call);
    }
    efp_destroy(shared);
    return deliver(made, status);
}

PyObject *round_scalar(int operation, PyObject *totals, int dtype) {
    return round_into(&(result){.dtype = PyArray_DescrFromType(dtype)}, operation, totals, 0, NULL,
                      Py_None);
}

static PyObject *round_totals(PyObject *Py_UNUSED(module), PyObject *args) {
    int operation = 0;
    PyObject *self = NULL, *lengths = NULL, *rounding = NULL;
    npy_intp shape[MAX_AXES];
    if (!PyArg_ParseTuple(args, "iO!OO", &operation, &TotalsType, &self, &lengths, &rounding))
        return NULL;
    int dimensions = PyArray_IntpFromSequence(lengths, shape, MAX_AXES);
    if (dimensions < 0 || dimensions > MAX_AXES ||
        PyArray_OverflowMultiplyList(shape, dimensions) != PyObject_Length(self)) {
        return raise_status(EFP_BAD_ARGUMENT);
    }
    return round_into(&(result){0}, operation, self, dimensions, shape, rounding);
}

static PyObject *round_comoments(PyObject *Py_UNUSED(module), PyObject *args) {
    int operation = 0;
    PyObject *self = NULL, *rounding = NULL;
    npy_intp shape[2];
    if (!PyArg_ParseTuple(args, "iO!(nn)O", &operation, &TotalsType, &self, &shape[0], &shape[1],
                          &rounding))
        return NULL;
    result made = {0};
    engine_call call;
    efp_status status = EFP_BAD_ARGUMENT;
    efp_totals *shared = share_totals(self);
    if (read_formula(operation, rounding, &made) &&
        make_room(&made, operation, 2, shape, C_ORDER, Py_None) && made.formula.is_complex &&
        (size_t)PyArray_SIZE(made.values) * 4 == shared->count &&
        begin_call(&call, (double)shared->count * EFP_DIGITS)) {
        status = efp_round_comoments(shared, &made.formula, made.target, call.engine.poll);
        end_call(&call);
    }
    efp_destroy(shared);
    return deliver(&made, status);
}

static PyObject *value_range(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *values = NULL, *selection = NULL;
    efp_input input;
    engine_call call;
    if (!PyArg_ParseTuple(args, "OO", &values, &selection) ||
        !read_input(1 << TOTAL, values, Py_None, selection, &input) ||
        !begin_call(&call, size_of(values))) {
        return NULL;
    }
    double range[2];
    efp_status status = efp_range(&call.engine, &input, range);
    end_call(&call);
    return status ? raise_status(status) : Py_BuildValue("dd", range[0], range[1]);
}

static PyObject *default_dtype(PyObject *Py_UNUSED(module), PyObject *args) {
    int operation = 0;
    PyArray_Descr *values = NULL, *weights = NULL;
    if (!PyArg_ParseTuple(args, "iO!|O!", &operation, &PyArrayDescr_Type, &values,
                          &PyArrayDescr_Type, &weights))
        return NULL;
    return (PyObject *)result_dtype(operation, values, weights);
}

static PyObject *reduced_axes(PyObject *Py_UNUSED(module), PyObject *args) {
    int operation = 0;
    int dimensions = 0;
    PyObject *axis = NULL;
    uint64_t reduced = 0;
    if (!PyArg_ParseTuple(args, "iOi", &operation, &axis, &dimensions) ||
        !read_axes(axis, dimensions, operation, &reduced))
        return NULL;
    npy_intp axes[MAX_AXES];
    int count = 0;
    for (; reduced; reduced &= reduced - 1) axes[count++] = __builtin_ctzll(reduced);
    return PyArray_IntTupleFromIntp(count, axes);
}

unsigned planes_for_operation(int operation) { return planes_of_all(quantities_of(operation)); }

static PyObject *planes_for(PyObject *Py_UNUSED(module), PyObject *operation) {
    unsigned planes = planes_for_operation((int)PyLong_AsLong(operation));
    return PyErr_Occurred() ? NULL : PyLong_FromUnsignedLong(planes);
}

PyMethodDef reduction_functions[] = {
    {"reduce", (PyCFunction)(void (*)(void))reduce, METH_FASTCALL, NULL},
    {"extreme", (PyCFunction)(void (*)(void))extreme, METH_FASTCALL, NULL},
    {"accumulate", (PyCFunction)(void (*)(void))accumulate, METH_FASTCALL, NULL},
    {"round", round_totals, METH_VARARGS, NULL},
    {"round_comoments", round_comoments, METH_VARARGS, NULL},
    {"value_range", value_range, METH_VARARGS, NULL},
    {"default_dtype", default_dtype, METH_VARARGS, NULL},
    {"reduced_axes", reduced_axes, METH_VARARGS, NULL},
    {"planes_for", planes_for, METH_O, NULL},
    {0},
};
