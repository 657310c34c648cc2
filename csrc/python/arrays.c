/* From NumPy's arrays, axes and dtypes to the engine's. */
#define EFP_IMPORTS_NUMPY
#include "binding.h"

bool import_numpy(void) { return PyArray_ImportNumPyAPI() == 0; }

static const char *remedy_for_dtype(int number) {
    if (PyTypeNum_ISDATETIME(number))
        return ". Convert times to numbers, as in (t - t[0]) / numpy.timedelta64(1, 'D'), or use "
               "the accessor that `import efp.xarray` adds";
    if (PyTypeNum_ISSTRING(number)) return ". Pass the values themselves, not a name or text";
    if (PyTypeNum_ISNUMBER(number)) return ". Cast it to one of those, which rounds";
    return number == NPY_OBJECT ? ". Convert it with astype, or add integers of over 64 bits to an "
                                  "efp.Accumulator one by one"
                                : "";
}

bool read_dtype(PyArray_Descr *dtype, efp_operand *operand) {
    int number = dtype->type_num;
    operand->is_complex = number == NPY_CFLOAT || number == NPY_CDOUBLE;
    operand->swapped = !PyArray_ISNBO(dtype->byteorder);
    if (number == NPY_BOOL) {
        operand->type = EFP_BOOL;
    } else if (PyTypeNum_ISINTEGER(number)) {
        operand->type = (PyTypeNum_ISSIGNED(number) ? EFP_INT8 : EFP_UINT8) +
                        __builtin_ctzl((size_t)PyDataType_ELSIZE(dtype));
    } else if (number == NPY_HALF || number == NPY_FLOAT || number == NPY_CFLOAT) {
        operand->type = number == NPY_HALF ? EFP_FLOAT16 : EFP_FLOAT32;
    } else if (number == NPY_DOUBLE || number == NPY_CDOUBLE) {
        operand->type = EFP_FLOAT64;
    } else {
        PyErr_Format(PyExc_TypeError,
                     "efp does not support dtype %S%s; it takes bool, integers, float16/32/64 and "
                     "complex64/128%s",
                     dtype, PyTypeNum_ISNUMBER(number) ? " (long double, numpy.longdouble)" : "",
                     remedy_for_dtype(number));
        return false;
    }
    return true;
}

bool read_plain_number(PyObject *given, double *number) {
    if (PyFloat_CheckExact(given)) *number = PyFloat_AS_DOUBLE(given);
    if (!PyLong_CheckExact(given)) return PyFloat_CheckExact(given);
    const Py_ssize_t whole = PyNumber_AsSsize_t(given, NULL);
    *number = (int32_t)whole;
    return whole == (int32_t)whole;
}

static bool raise_axis_error(Py_ssize_t axis, int dimensions) {
    PyObject *exceptions = PyImport_ImportModule("numpy.exceptions");
    PyObject *error =
        exceptions ? PyObject_CallMethod(exceptions, "AxisError", "ni", axis, dimensions) : NULL;
    if (error) PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    Py_XDECREF(exceptions);
    return false;
}

static bool raise_named_axis(PyObject *name) {
    PyErr_Clear();
    PyErr_Format(PyExc_TypeError,
                 "axis must be an integer, not %R. To name a dimension of a DataArray, `import "
                 "efp.xarray` and use its accessor, as in data.efp.mean(%R)",
                 name, name);
    return false;
}

bool read_axes(PyObject *axis, int dimensions, int operation, uint64_t *reduced) {
    *reduced = axis == Py_None && dimensions > 0 ? UINT64_MAX >> (MAX_AXES - dimensions) : 0;
    bool is_tuple = PyTuple_Check(axis);
    for (Py_ssize_t i = 0; axis != Py_None && i < (is_tuple ? PyTuple_GET_SIZE(axis) : 1); i++) {
        PyObject *item = is_tuple ? PyTuple_GET_ITEM(axis, i) : axis;
        Py_ssize_t given = PyArray_PyIntAsIntp(item);
        if (given == -1 && PyErr_Occurred()) return PyUnicode_Check(item) && raise_named_axis(item);
        /* numpy.sum, but not numpy.mean, lets a 0-d array have an axis. */
        if (dimensions == 0 && !is_tuple && form_of(operation) == TOTAL &&
            (given == 0 || given == -1))
            break;
        if (given < -dimensions || given >= dimensions) return raise_axis_error(given, dimensions);
        uint64_t bit = UINT64_C(1) << (given < 0 ? given + dimensions : given);
        if (*reduced & bit) {
            PyErr_SetString(PyExc_ValueError, "duplicate value in 'axis'");
            return false;
        }
        *reduced |= bit;
    }
    return true;
}

static bool raise_misfit(const char *name, PyArrayObject *array, PyArrayObject *values) {
    PyObject *own = PyArray_IntTupleFromIntp(PyArray_NDIM(array), PyArray_DIMS(array));
    PyObject *wanted =
        own ? PyArray_IntTupleFromIntp(PyArray_NDIM(values), PyArray_DIMS(values)) : NULL;
    if (wanted)
        PyErr_Format(PyExc_ValueError,
                     "%s of shape %S could not be broadcast to the data's shape %S", name, own,
                     wanted);
    Py_XDECREF(own);
    Py_XDECREF(wanted);
    return false;
}

/* Sets one operand's strides, broadcasting it to the shape of `values`. */
static bool read_strides(const char *name, PyArrayObject *array, PyArrayObject *values, int operand,
                         efp_input *input) {
    int missing = input->dimensions - PyArray_NDIM(array);
    if (missing < 0) return raise_misfit(name, array, values);
    for (int axis = 0; axis < PyArray_NDIM(array); axis++) {
        npy_intp length = PyArray_DIM(array, axis);
        if (length == 1) continue;
        if (length != PyArray_DIM(values, axis + missing)) return raise_misfit(name, array, values);
        input->axes[axis + missing].stride.of[operand] = PyArray_STRIDE(array, axis);
    }
    return true;
}

static bool read_operand(PyObject *object, PyObject *values, int operand, efp_input *input) {
    PyArrayObject *array = (PyArrayObject *)object;
    input->operands[operand].data = PyArray_BYTES(array);
    return read_dtype(PyArray_DESCR(array), &input->operands[operand]) &&
           read_strides("weights", array, (PyArrayObject *)values, operand, input);
}

size_t number_elements(efp_input *input, uint64_t chosen, int operand) {
    size_t count = 1;
    for (int axis = input->dimensions - 1; axis >= 0; axis--) {
        if (!(chosen >> axis & 1)) continue;
        input->axes[axis].stride.of[operand] = (ptrdiff_t)count;
        count *= input->axes[axis].length;
    }
    return count;
}

static bool read_blocks(PyObject *placement, efp_input *input) {
    PyArrayObject *edges = NULL;
    PyObject *given = NULL;
    npy_intp steps[MAX_AXES];
    if (!PyArg_ParseTuple(placement, "O!nO", &PyArray_Type, &edges, &input->origin.of[INDEX],
                          &given) ||
        PyArray_IntpFromSequence(given, steps, MAX_AXES) != input->dimensions) {
        raise_status(EFP_BAD_ARGUMENT);
        return false;
    }
    input->block_edges = PyArray_DATA(edges);
    input->block_edge_count = (size_t)PyArray_SIZE(edges);
    for (int axis = 0; axis < input->dimensions; axis++)
        input->axes[axis].stride.of[INDEX] = steps[axis];
    return true;
}

bool read_keys(PyArrayObject *keys, PyArrayObject *values, efp_input *input) {
    input->operands[GROUP].data = PyArray_BYTES(keys);
    return read_dtype(PyArray_DESCR(keys), &input->operands[GROUP]) &&
           read_strides("by", keys, values, GROUP, input);
}

static bool read_groups(PyObject *grouping, PyArrayObject *values, efp_input *input) {
    PyArrayObject *keys = NULL, *numbers = NULL;
    PyObject *edges = NULL;
    if (!PyArg_ParseTuple(grouping, "O!nO|O!", &PyArray_Type, &keys, &input->groups.count, &edges,
                          &PyArray_Type, &numbers))
        return false;
    if (numbers) {
        input->groups.numbers = PyArray_DATA(numbers);
        input->groups.id_count = (size_t)PyArray_SIZE(numbers) - 1;
    }
    input->groups.edges = edges == Py_None ? NULL : PyArray_DATA((PyArrayObject *)edges);
    return read_keys(keys, values, input);
}

static bool read_selection(PyObject *selection, PyArrayObject *values, efp_input *input) {
    PyObject *masks = NULL;
    PyObject *blocks = NULL;
    PyObject *grouping = NULL;
    PyObject *matrix = NULL;
    if (!PyArg_ParseTuple(selection, "O!O|OO", &PyTuple_Type, &masks, &blocks, &grouping,
                          &matrix) ||
        (matrix ? !read_matrix(matrix, input) : grouping && !read_groups(grouping, values, input)))
        return false;
    for (; input->mask_count < LEAST(PyTuple_GET_SIZE(masks), MAX_MASKS); input->mask_count++) {
        PyArrayObject *mask = NULL;
        int drops = 0;
        if (!PyArg_ParseTuple(PyTuple_GET_ITEM(masks, input->mask_count), "O!p", &PyArray_Type,
                              &mask, &drops) ||
            !read_strides("where", mask, values, FIRST_MASK + input->mask_count, input)) {
            return false;
        }
        input->masks[input->mask_count].data = PyArray_BYTES(mask);
        input->masks[input->mask_count].drops = drops;
    }
    return blocks == Py_None || read_blocks(blocks, input);
}

bool read_input(int operation, PyObject *values, PyObject *weights, PyObject *selection,
                efp_input *input) {
    PyArrayObject *covariate = NULL;
    if (efp_form_has_covariate(form_of(operation)) &&
        !PyArg_ParseTuple(values, "OO!", &values, &PyArray_Type, &covariate))
        return false;
    if (!PyArray_Check(values) || (weights != Py_None && !PyArray_Check(weights))) {
        PyErr_SetString(PyExc_TypeError, "the engine takes NumPy arrays");
        return false;
    }
    PyArrayObject *array = (PyArrayObject *)values;
    efp_input_clear(input);
    input->form = form_of(operation);
    input->skip_nan = operation & SKIP_NAN;
    input->conjugate = operation & CONJUGATE;
    input->dimensions = PyArray_NDIM(array);
    for (int axis = 0; axis < input->dimensions; axis++)
        input->axes[axis] = (efp_axis){.length = (size_t)PyArray_DIM(array, axis)};
    if (!read_operand(values, values, VALUES, input) ||
        (covariate && !read_operand((PyObject *)covariate, values, COVARIATE, input)) ||
        (weights != Py_None && !read_operand(weights, values, WEIGHTS, input)))
        return false;
    if ((input->form == VARIANCE || input->form == STD) && input->operands[WEIGHTS].is_complex) {
        PyErr_Format(PyExc_TypeError, "a variance needs real weights, not %S",
                     PyArray_DESCR((PyArrayObject *)weights));
        return false;
    }
    if (efp_form_is_wide(input->form) &&
        (input->operands[VALUES].is_complex || input->operands[WEIGHTS].is_complex)) {
        PyErr_SetString(PyExc_TypeError, "a skewness or a kurtosis needs real values and weights");
        return false;
    }
    return selection == Py_None || read_selection(selection, array, input);
}

/* What NumPy's function gives, with the weights taking part in promotion. */
PyArray_Descr *result_dtype(int operation, PyArray_Descr *values, PyArray_Descr *weights) {
    efp_operand checked;
    if (!read_dtype(values, &checked) || (weights && !read_dtype(weights, &checked))) return NULL;
    int number = values->type_num;
    if (weights && weights->type_num != number) {
        PyArray_Descr *promoted = PyArray_PromoteTypes(values, weights);
        if (!promoted) return NULL;
        number = promoted->type_num;
        Py_DECREF(promoted);
    }
    int form = form_of(operation);
    if (form == TOTAL) {
        bool widens = number == NPY_BOOL || PyTypeNum_ISINTEGER(number);
        if (widens && !(operation & NARROW_INTEGERS))
            number = PyTypeNum_ISUNSIGNED(number) ? NPY_UINT64 : NPY_INT64;
    } else if (values->type_num == NPY_BOOL || PyTypeNum_ISINTEGER(values->type_num)) {
        number = PyTypeNum_ISCOMPLEX(number) ? NPY_CDOUBLE : NPY_DOUBLE;
    }
    if (efp_form_is_real(form) && PyTypeNum_ISCOMPLEX(number))
        number = number == NPY_CFLOAT ? NPY_FLOAT : NPY_DOUBLE;
    return PyArray_DescrFromType(number);
}
