#include "results.h"

static efp_quantity count_quantity(int operation) {
    return efp_count_quantity(form_of(operation), operation & WEIGHTED);
}

unsigned quantities_of(int operation) {
    if (!efp_form_is_known(form_of(operation))) return 0; /* which the engine refuses */
    return efp_quantities_of(form_of(operation)) |
           (operation & SQUARES_WEIGHTS ? 1U << SQUARED_WEIGHTS : 0) |
           (operation & (COUNTED | MASKED) ? 1U << count_quantity(operation) : 0);
}

bool read_formula(int operation, PyObject *rounding, result *made) {
    efp_formula *formula = &made->formula;
    *formula = (efp_formula){.form = form_of(operation),
                             .count = count_quantity(operation),
                             .slope_unit = 1,
                             .skips_nan = operation & SKIP_NAN,
                             .squares_weights = operation & SQUARES_WEIGHTS,
                             .times_weight = operation & TIMES_WEIGHT,
                             .is_unbiased = operation & UNBIASED,
                             .is_pearsons = operation & PEARSON,
                             .zero_weight_fails = operation & ZERO_WEIGHT_RAISES};
    if (rounding != Py_None) {
        double (*initial)[2] = formula->initial;
        PyObject *dtype = NULL;
        int ddof_of_count = 0;
        if (!PyArg_ParseTuple(rounding, "O!dd(dddd)pdd", &PyArrayDescr_Type, &dtype, &formula->ddof,
                              &formula->min_count, &initial[0][0], &initial[0][1], &initial[1][0],
                              &initial[1][1], &ddof_of_count, &formula->slope_unit,
                              &formula->divisor)) {
            return false;
        }
        formula->ddof_of_count = ddof_of_count;
        made->dtype = PyArray_DescrFromType(((PyArray_Descr *)dtype)->type_num);
    }
    efp_operand format;
    if (!made->dtype || !read_dtype(made->dtype, &format)) return false;
    formula->type = format.type;
    formula->is_complex = format.is_complex || formula->form == REGRESSION;
    if (formula->form != REGRESSION || made->splits_lines) return true;
    PyObject *fields = Py_BuildValue("[(sO)(sN)]", "slope", made->dtype, "intercept", made->dtype);
    made->dtype = NULL;
    bool converted = fields && PyArray_DescrConverter(fields, &made->dtype);
    Py_XDECREF(fields);
    return converted;
}

bool make_room(result *made, int operation, int dimensions, const npy_intp *shape, layout kind,
               PyObject *out) {
    made->target.values = (char *)made->scalar;
    if (dimensions == 0 && out == Py_None && !(operation & MASKED) &&
        !PyDataType_HASFIELDS(made->dtype))
        return true;
    if (PyTuple_Check(out)) {
        made->empty = (PyArrayObject *)Py_NewRef(PyTuple_GET_ITEM(out, 1));
        out = PyTuple_GET_ITEM(out, 0);
    }
    PyObject *values = out != Py_None
                           ? Py_NewRef(out)
                           : (kind == ZEROED ? PyArray_Zeros : PyArray_Empty)(
                                 dimensions, shape, (PyArray_Descr *)Py_NewRef(made->dtype),
                                 kind == FORTRAN_ORDER);
    made->values = (PyArrayObject *)values;
    if (!values) return false;
    made->target.values = PyArray_BYTES(made->values);
    if (made->splits_lines) {
        made->intercepts =
            (PyArrayObject *)PyArray_NewLikeArray(made->values, NPY_KEEPORDER, NULL, 0);
        if (!made->intercepts) return false;
        made->formula.parts_apart =
            (uintptr_t)PyArray_DATA(made->intercepts) - (uintptr_t)made->target.values;
    }
    if (!(operation & MASKED)) return true;
    if (!made->empty)
        made->empty = (PyArrayObject *)PyArray_NewLikeArray(made->values, NPY_KEEPORDER,
                                                            PyArray_DescrFromType(NPY_BOOL), 0);
    if (made->empty) made->target.empty = PyArray_DATA(made->empty);
    return made->empty != NULL;
}

PyObject *deliver(result *made, efp_status status) {
    PyObject *answer = NULL;
    if (status) {
        raise_status(status);
    } else if (made->empty || made->intercepts) {
        answer = PyTuple_Pack(2, made->values, made->empty ? made->empty : made->intercepts);
    } else if (made->splits_lines) {
        answer = Py_BuildValue(
            "NN", PyArray_Scalar(made->scalar, made->dtype, NULL),
            PyArray_Scalar(efp_part_of(&made->formula, made->target.values, 1), made->dtype, NULL));
    } else {
        answer = made->values ? Py_NewRef(made->values)
                              : PyArray_Scalar(made->scalar, made->dtype, NULL);
    }
    Py_XDECREF(made->dtype);
    Py_XDECREF(made->values);
    Py_XDECREF(made->empty);
    Py_XDECREF(made->intercepts);
    return answer;
}

void point_outputs(efp_input *input, PyArrayObject *values, uint64_t skipped) {
    bool has_all_axes = PyArray_NDIM(values) == input->dimensions;
    for (int axis = 0, own = 0; axis < input->dimensions; axis++) {
        bool is_skipped = skipped >> axis & 1;
        if (!is_skipped)
            input->axes[axis].stride.of[OUTPUT] =
                PyArray_STRIDE(values, own) / PyArray_ITEMSIZE(values);
        own += has_all_axes || !is_skipped;
    }
}
