/* The short cut of products, for plain arrays and default options. The general route has the
 * errors. */
#include "binding.h"

/* The fields of a Subscripts, of efp/_stats/subscripts.py. */
enum { TERMS, KEPT_AXES, ALL_AXES, BROADCASTING_AXES, HAS_INNER_SUMS, LETTERS, IN_ROLES };

static int integer_at(PyObject *tuple, Py_ssize_t place) {
    return (int)PyLong_AsLong(PyTuple_GET_ITEM(tuple, place));
}

/* Lays an operand's own axes along those of the product. `known` has a bit for each of these that
 * has its length. An operand that names an axis twice is left to the general route. */
static bool add_axes(efp_input *input, int role, PyArrayObject *array, PyObject *term,
                     int broadcasting, uint64_t *known) {
    uint64_t named = 0;
    for (int own = 0; own < PyArray_NDIM(array); own++) {
        const int number = integer_at(term, own);
        const size_t length = (size_t)PyArray_DIM(array, own);
        efp_axis *axis = &input->axes[number];
        const bool broadcasts = number < broadcasting && (length == 1 || axis->length == 1);
        if (named >> number & 1 || (*known >> number & 1 && length != axis->length && !broadcasts))
            return false;
        if (axis->length == 1) axis->length = length;
        if (length != 1) axis->stride.of[role] = PyArray_STRIDE(array, own);
        named |= UINT64_C(1) << number;
    }
    *known |= named;
    return true;
}

/* Three factors must be real and have one dtype. */
static bool is_plain_factor(PyObject *factor, PyObject *first, Py_ssize_t count) {
    PyArrayObject *array = (PyArrayObject *)factor;
    return PyArray_CheckExact(factor) && PyArray_ISNUMBER(array) &&
           (count < 3 || (!PyArray_ISCOMPLEX(array) &&
                          PyArray_TYPE(array) == PyArray_TYPE((PyArrayObject *)first)));
}

static PyObject *plain_product(PyObject *Py_UNUSED(module), PyObject *const *args,
                               Py_ssize_t count) {
    static const int roles[] = {VALUES, WEIGHTS, COVARIATE};
    const Py_ssize_t factors = count - 2;
    if (factors < 1 || factors > 3) return raise_status(EFP_BAD_ARGUMENT);
    PyObject *subscripts = args[0], *const *given = args + 2;
    for (Py_ssize_t i = 0; i < factors; i++) {
        if (!is_plain_factor(given[i], given[0], factors)) Py_RETURN_NONE;
    }
    efp_input input;
    efp_input_clear(&input);
    input.form = factors == 3 ? TRIPLE_TOTAL : TOTAL;
    input.dimensions = integer_at(subscripts, ALL_AXES);
    if (input.dimensions >= MAX_AXES) Py_RETURN_NONE;
    for (int axis = 0; axis < input.dimensions; axis++) input.axes[axis] = (efp_axis){.length = 1};
    uint64_t known = 0;
    for (Py_ssize_t i = 0; i < factors; i++) {
        const int number = integer_at(PyTuple_GET_ITEM(subscripts, IN_ROLES), i);
        PyArrayObject *array = (PyArrayObject *)given[number];
        PyObject *term = PyTuple_GET_ITEM(PyTuple_GET_ITEM(subscripts, TERMS), number);
        if (!add_axes(&input, roles[i], array, term, integer_at(subscripts, BROADCASTING_AXES),
                      &known))
            Py_RETURN_NONE;
        input.operands[roles[i]].data = PyArray_BYTES(array);
        if (!read_dtype(PyArray_DESCR(array), &input.operands[roles[i]])) return NULL;
    }
    double terms = 1;
    for (int axis = 0; axis < input.dimensions; axis++) terms *= (double)input.axes[axis].length;
    const bool has_inner_sums = PyTuple_GET_ITEM(subscripts, HAS_INNER_SUMS) == Py_True;
    if (!(terms < (has_inner_sums ? PyLong_AsDouble(args[1]) : 0x1p50))) Py_RETURN_NONE;
    const int operation = 1 << TOTAL | NARROW_INTEGERS | (factors > 1 ? WEIGHTED : 0);
    PyArray_Descr *dtype =
        result_dtype(operation, dtype_of(given[0]), factors > 1 ? dtype_of(given[1]) : NULL);
    const bool is_fortran = PyArray_ISFORTRAN((PyArrayObject *)given[0]) &&
                            PyArray_NDIM((PyArrayObject *)given[0]) == input.dimensions;
    return dtype ? sum_last_axes(factors == 3 ? 1 << TRIPLE_TOTAL | WEIGHTED : operation, &input,
                                 integer_at(subscripts, KEPT_AXES), dtype, is_fortran)
                 : NULL;
}

PyMethodDef plain_product_functions[] = {
    {"plain_product", (PyCFunction)(void (*)(void))plain_product, METH_FASTCALL, NULL},
    {0},
};
