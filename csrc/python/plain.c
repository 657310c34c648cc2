/* The short cut: a call on plain arrays with default options skips Python's plans and checks. */
#include "binding.h"

/* What efp._run binds the short cut to. */
enum { RANKS_CLASS, ALONE, DESCRIBE, DELIVER, HOOKS };

/* The arguments of a call. */
enum {
    OPERATION,
    DATA,
    AXIS,
    KEEPDIMS,
    WHERE,
    FACTORS,
    COMM,
    WINDOW,      /* only moving statistics give one */
    BY = WINDOW, /* or else these two may follow */
    GROUPS,
    ARGUMENTS
};

/* Whether `array` has the axes of `values`, or ones in their place. */
static bool broadcasts_to(PyArrayObject *array, PyArrayObject *values) {
    bool fits = PyArray_NDIM(array) == PyArray_NDIM(values);
    for (int axis = 0; fits && axis < PyArray_NDIM(array); axis++)
        fits =
            PyArray_DIM(array, axis) == 1 || PyArray_DIM(array, axis) == PyArray_DIM(values, axis);
    return fits;
}

/* Two real variables, with no weights or communicator. */
static bool is_plain_pair(PyObject *const *args) {
    PyArrayObject *y = (PyArrayObject *)PyTuple_GET_ITEM(args[DATA], 0);
    PyArrayObject *x = (PyArrayObject *)PyTuple_GET_ITEM(args[DATA], 1);
    return args[FACTORS] == Py_None && args[COMM] == Py_None && PyArray_CheckExact(x) &&
           PyArray_CheckExact(y) && broadcasts_to(x, y) && !PyArray_ISCOMPLEX(x) &&
           !PyArray_ISCOMPLEX(y) && PyArray_TYPE(y) != NPY_HALF;
}

/* NumPy's dot, vecdot and average have rules of their own for weights of another shape. */
static bool fit_as_weights(int operation, PyArrayObject *weights, PyArrayObject *values) {
    return operation & (OF_VECTORS | CONJUGATE | ZERO_WEIGHT_RAISES)
               ? PyArray_SAMESHAPE(values, weights)
               : broadcasts_to(weights, values);
}

static bool is_plain(int operation, PyObject *const *args) {
    if (efp_form_has_covariate(form_of(operation)) ? !is_plain_pair(args)
                                                   : !PyArray_CheckExact(args[DATA]))
        return false;
    PyArrayObject *values = values_of(args[DATA]);
    PyArrayObject *weights = (PyArrayObject *)args[FACTORS];
    PyArrayObject *where = (PyArrayObject *)args[WHERE];
    bool weights_fit = args[FACTORS] == Py_None
                           ? !(operation & WEIGHTED)
                           : PyArray_CheckExact(args[FACTORS]) && PyArray_NDIM(values) > 0 &&
                                 fit_as_weights(operation, weights, values);
    return weights_fit &&
           (args[WHERE] == Py_True || (PyArray_CheckExact(args[WHERE]) && PyArray_ISBOOL(where))) &&
           (!(operation & OF_VECTORS) || PyArray_NDIM(values) == 1) &&
           (!(operation & CUMULATIVE) || args[AXIS] == Py_None || PyLong_CheckExact(args[AXIS]));
}

static PyObject *run_alone(int operation, PyObject *const *args, PyObject *selection) {
    if (operation & CUMULATIVE)
        return scan_array(operation, args[DATA], args[FACTORS], args[AXIS], NULL, selection,
                          Py_None, Py_None, NULL);
    if (!(operation & UNROUNDED))
        return reduce_array(operation, args[DATA], args[FACTORS], args[AXIS], args[KEEPDIMS],
                            selection, Py_None, Py_None);
    PyObject *shape = NULL;
    PyObject *totals = accumulate_array(operation & ~MASKED, args[DATA], args[FACTORS], args[AXIS],
                                        args[KEEPDIMS], selection, &shape);
    bool is_complex =
        PyArray_ISCOMPLEX((PyArrayObject *)args[DATA]) ||
        (args[FACTORS] != Py_None && PyArray_ISCOMPLEX((PyArrayObject *)args[FACTORS]));
    return totals ? Py_BuildValue("NNO", totals, shape, is_complex ? Py_True : Py_False) : NULL;
}

/* What the general route does with one output, step for step, so that ranks may take either. */
static PyObject *exchange_and_round(PyObject *const *hooks, PyObject *ranks, int operation,
                                    PyObject *const *args, PyObject *selection) {
    PyObject *number = PyLong_FromLong(operation);
    PyObject *call = number ? PyObject_CallOneArg(hooks[DESCRIBE], number) : NULL;
    PyArray_Descr *dtype =
        call ? result_dtype(operation, dtype_of(args[DATA]), dtype_of(args[FACTORS])) : NULL;
    operation |= COUNTED;
    PyObject *totals = dtype ? accumulate_array(operation, args[DATA], args[FACTORS], Py_None,
                                                Py_False, selection, NULL)
                             : NULL;
    PyObject *result = NULL;
    ranks_round round = {.call = call,
                         .totals = totals,
                         .planes = planes_for_operation(operation),
                         .dtype = dtype ? dtype->type_num : 0,
                         .votes_on_dtype = PyArray_SIZE((PyArrayObject *)args[DATA]) > 0,
                         .is_last = true};
    if (totals && ranks_exchange(ranks, &round))
        result = round_scalar(operation | (round.flag ? MASKED : 0), totals, round.dtype);
    if (result && round.flag) Py_SETREF(result, PyObject_CallOneArg(hooks[DELIVER], result));
    Py_XDECREF(number);
    Py_XDECREF(call);
    Py_XDECREF(dtype);
    Py_XDECREF(totals);
    return result;
}

static PyObject *run_across(PyObject *const *hooks, int operation, PyObject *const *args,
                            PyObject *selection) {
    PyObject *ranks = PyObject_TypeCheck(args[COMM], &RanksType)
                          ? Py_NewRef(args[COMM])
                          : PyObject_CallOneArg(hooks[RANKS_CLASS], args[COMM]);
    if (!ranks) return NULL;
    ranks_enter(ranks);
    PyObject *result = exchange_and_round(hooks, ranks, operation, args, selection);
    PyObject *type = NULL, *error = NULL, *traceback = NULL;
    PyErr_Fetch(&type, &error, &traceback);
    if (!ranks_leave(ranks, !result)) Py_CLEAR(result);
    if (type) PyErr_Restore(type, error, traceback);
    Py_DECREF(ranks);
    return result;
}

/* Takes over `grouping`, which may be NULL. Under MASKED, `where` is a mask as in numpy.ma. */
static PyObject *selection_of(int operation, PyObject *where, PyObject *grouping) {
    if (where == Py_True)
        return grouping ? Py_BuildValue("()ON", Py_None, grouping) : Py_NewRef(Py_None);
    return Py_BuildValue(grouping ? "((OO))ON" : "((OO))O", where,
                         operation & MASKED ? Py_True : Py_False, Py_None, grouping);
}

static PyObject *run_plain(PyObject *bound, PyObject *const *args, Py_ssize_t count) {
    PyObject *const *hooks = &PyTuple_GET_ITEM(bound, 0);
    bool slides = count == WINDOW + 1;
    if (count < WINDOW || count > ARGUMENTS) return raise_status(EFP_BAD_ARGUMENT);
    int operation = (int)PyLong_AsLong(args[OPERATION]);
    bool is_alone = args[COMM] == Py_None || args[COMM] == hooks[ALONE];
    if (!is_plain(operation, args)) Py_RETURN_NONE;
    bool is_grouped = count == ARGUMENTS && (args[BY] != Py_None || args[GROUPS] != Py_None);
    if (!is_alone && (slides || is_grouped || args[AXIS] != Py_None || args[KEEPDIMS] != Py_False ||
                      operation & (UNROUNDED | CUMULATIVE)))
        Py_RETURN_NONE;
    PyObject *grouping = NULL;
    if (is_grouped) {
        grouping =
            plain_grouping(operation, values_of(args[DATA]), args[AXIS], args[BY], args[GROUPS]);
        if (!grouping || grouping == Py_None) return grouping;
    }
    PyObject *selection = selection_of(operation, args[WHERE], grouping);
    if (!selection) return NULL;
    if (args[FACTORS] != Py_None) operation |= WEIGHTED;
    PyObject *result = !is_alone ? run_across(hooks, operation, args, selection)
                       : slides  ? plain_windows(operation, args[DATA], args[FACTORS], args[AXIS],
                                                 args[WINDOW], selection)
                                 : run_alone(operation, args, selection);
    Py_DECREF(selection);
    return result;
}

/* functools.partial would add a tenth to a small call. */
static PyObject *bind_short_cut(PyObject *Py_UNUSED(module), PyObject *hooks) {
    static PyMethodDef method = {"run_plain", (PyCFunction)(void (*)(void))run_plain, METH_FASTCALL,
                                 NULL};
    return PyTuple_GET_SIZE(hooks) == HOOKS ? PyCFunction_New(&method, hooks)
                                            : raise_status(EFP_BAD_ARGUMENT);
}

static PyObject *plain_extreme(PyObject *Py_UNUSED(module), PyObject *const *args,
                               Py_ssize_t count) {
    if (count != 7) return raise_status(EFP_BAD_ARGUMENT);
    if (args[5] != Py_True || args[6] != Py_None) Py_RETURN_NONE;
    return extreme_array(args, Py_None);
}

PyMethodDef plain_functions[] = {
    {"plain_extreme", (PyCFunction)(void (*)(void))plain_extreme, METH_FASTCALL, NULL},
    {"bind_short_cut", bind_short_cut, METH_VARARGS, NULL},
    {0},
};
