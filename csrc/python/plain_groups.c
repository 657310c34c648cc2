/* The short cuts for groups and histograms. Anything unusual, and every error in the arguments, is
 * left to the general route. */
#include "binding.h"

#include <math.h>

#include "../kernels/group/interface.h"

enum { MOST_COORDINATES = 8, MOST_BINS = 1 << 20 }; /* more edges need polling for Ctrl-C */
enum { FEW_IDS = 1 << 13 };                         /* which need no input, threads or polling */
#define MOST_OUTPUTS 0x1p32

/* Whether it is a plain array of a real type that the engine takes. */
static bool is_real_array(PyObject *object) {
    if (!PyArray_CheckExact(object)) return false;
    int type = PyArray_TYPE((PyArrayObject *)object);
    return type == NPY_BOOL || PyTypeNum_ISINTEGER(type) || type == NPY_FLOAT || type == NPY_DOUBLE;
}

static bool are_ids(PyObject *object) {
    return is_real_array(object) && !PyArray_ISFLOAT((PyArrayObject *)object);
}

static bool weights_fit(PyObject *weights, PyArrayObject *keys) {
    return weights == Py_None ||
           (is_real_array(weights) && PyArray_SAMESHAPE((PyArrayObject *)weights, keys));
}

/* The last three arguments are the user's `where` and `comm`, and a selection. */
static bool has_default_options(PyObject *const *args, Py_ssize_t count) {
    return args[count - 3] == Py_True && args[count - 2] == Py_None;
}

/* A Python int that a double holds, or else infinity. Comparing a NaN could trap. */
static double integer_of(PyObject *object) {
    int overflow = 0;
    if (!PyLong_CheckExact(object)) return INFINITY;
    double value = (double)PyLong_AsLongLongAndOverflow(object, &overflow);
    return !overflow && fabs(value) < 0x1p53 ? value : INFINITY;
}

/* Reads an array without the copies that broadcasting made. */
static bool begin_looking(PyArrayObject *array, PyObject *selection, efp_input *input,
                          engine_call *call) {
    if (!read_input(1 << TOTAL, (PyObject *)array, Py_None, selection, input)) return false;
    for (efp_axis *axis = input->axes; axis < input->axes + input->dimensions; axis++) {
        if (selection == Py_None && !axis->stride.of[VALUES]) axis->length = LEAST(axis->length, 1);
    }
    size_t edges = input->groups.edges ? input->groups.count : 0;
    return begin_call(call, (double)PyArray_SIZE(array) + (double)edges);
}

static bool end_looking(engine_call *call, efp_status status) {
    end_call(call);
    if (status) raise_status(status);
    return !status;
}

bool find_largest_id(PyArrayObject *ids, PyObject *selection, int64_t least, double *largest) {
    efp_input input;
    engine_call call;
    int type = PyArray_TYPE(ids);
    if (selection == Py_None && PyArray_SIZE(ids) <= FEW_IDS && PyArray_ISCARRAY_RO(ids) &&
        (type == NPY_INT64 || type == NPY_INT32)) {
        FPU_ENTER_FOR_BLOCK();
        if (!default_engine.kernel->group->largest_id(PyArray_DATA(ids),
                                                      (size_t)PyArray_ITEMSIZE(ids),
                                                      (size_t)PyArray_SIZE(ids), least, largest))
            *largest = INFINITY;
        return true;
    }
    return begin_looking(ids, selection, &input, &call) &&
           end_looking(&call, efp_largest_id(&call.engine, &input, least, largest));
}

static PyObject *largest_id(PyObject *Py_UNUSED(module), PyObject *args) {
    PyArrayObject *ids = NULL;
    long long least = 0;
    double largest = 0;
    if (!PyArg_ParseTuple(args, "O!L", &PyArray_Type, &ids, &least)) return NULL;
    return find_largest_id(ids, Py_None, least, &largest) ? PyFloat_FromDouble(largest) : NULL;
}

static PyObject *refine_ids(PyObject *Py_UNUSED(module), PyObject *args) {
    PyArrayObject *ids = NULL, *out = NULL;
    PyObject *selection = NULL;
    Py_ssize_t count = 0;
    efp_input input;
    engine_call call;
    if (!PyArg_ParseTuple(args, "O!nOO!", &PyArray_Type, &ids, &count, &selection, &PyArray_Type,
                          &out) ||
        !begin_looking(ids, selection, &input, &call))
        return NULL;
    number_elements(&input, UINT64_MAX, OUTPUT);
    efp_status status = efp_refine_ids(&call.engine, &input, (size_t)count, PyArray_DATA(out));
    return end_looking(&call, status) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *even_edges(PyObject *Py_UNUSED(module), PyObject *args) {
    double ends[2];
    PyArray_Descr *dtype = NULL;
    Py_ssize_t count = 0, first = 0, n = 0;
    efp_operand working;
    if (!PyArg_ParseTuple(args, "(dd)O!nnn", ends, ends + 1, &PyArrayDescr_Type, &dtype, &count,
                          &first, &n) ||
        !read_dtype(dtype, &working))
        return NULL;
    if (first < 0 || first > count) return raise_status(EFP_BAD_ARGUMENT);
    PyObject *edges = PyArray_SimpleNew(1, &n, NPY_DOUBLE);
    if (edges)
        efp_even_edges(ends, (size_t)count, working.type, (size_t)first, (size_t)n,
                       PyArray_DATA((PyArrayObject *)edges));
    return edges;
}

PyObject *plain_grouping(int operation, PyArrayObject *values, PyObject *axis, PyObject *by,
                         PyObject *groups) {
    PyArrayObject *ids = (PyArrayObject *)by;
    int dimensions = PyArray_NDIM(values);
    uint64_t reduced = 0;
    if (!are_ids(by)) Py_RETURN_NONE;
    if (!read_axes(axis, dimensions, operation, &reduced)) return NULL;
    bool has_all_axes = PyArray_NDIM(ids) == dimensions;
    bool fits = reduced && (has_all_axes || PyArray_NDIM(ids) == __builtin_popcountll(reduced));
    npy_intp shape[MAX_AXES];
    double others = 1;
    for (int i = 0, own = 0; i < dimensions && fits; i++) {
        bool is_reduced = reduced >> i & 1;
        shape[i] = has_all_axes || is_reduced ? PyArray_DIM(ids, own++) : 1;
        fits =
            shape[i] == PyArray_DIM(values, i) || (shape[i] == 1 && (has_all_axes || !is_reduced));
        if (!is_reduced) others *= (double)GREATEST(PyArray_DIM(values, i), 1);
    }
    double largest = INFINITY;
    if (fits && !find_largest_id(ids, Py_None, -1, &largest)) return NULL;
    double count = groups == Py_None ? largest + 1 : integer_of(groups);
    if (largest >= count || count * others >= MOST_OUTPUTS) Py_RETURN_NONE;
    PyObject *keys = has_all_axes
                         ? Py_NewRef(by)
                         : PyArray_Newshape(ids, &(PyArray_Dims){shape, dimensions}, NPY_CORDER);
    PyObject *number = keys ? PyLong_FromSsize_t((Py_ssize_t)count) : NULL;
    PyObject *grouping = number ? PyTuple_Pack(3, keys, number, Py_None) : NULL;
    Py_XDECREF(keys);
    Py_XDECREF(number);
    return grouping;
}

/* The weights, or ones, as values to be summed by `keys`. */
static bool read_tally(PyArrayObject *keys, PyObject *weights, PyObject *selection,
                       efp_input *input) {
    PyObject *values = weights == Py_None ? (PyObject *)keys : weights;
    if (!read_input(1 << TOTAL, values, Py_None, selection, input)) return false;
    if (weights == Py_None) input->operands[VALUES] = (efp_operand){.type = EFP_BOOL};
    return read_keys(keys, keys, input);
}

static PyObject *plain_bincount(PyObject *Py_UNUSED(module), PyObject *const *args,
                                Py_ssize_t count) {
    if (count != 6) return raise_status(EFP_BAD_ARGUMENT);
    if (!has_default_options(args, count)) Py_RETURN_NONE;
    PyArrayObject *ids = (PyArrayObject *)args[0];
    PyObject *weights = args[1];
    double least_length = integer_of(args[2]);
    double largest = INFINITY;
    efp_input input;
    if (!are_ids(args[0]) || !weights_fit(weights, ids) || least_length < 0) Py_RETURN_NONE;
    if (!find_largest_id(ids, args[5], 0, &largest) || !read_tally(ids, weights, args[5], &input))
        return NULL;
    if (GREATEST(largest, least_length) >= MOST_OUTPUTS) Py_RETURN_NONE;
    input.groups.count = (size_t)GREATEST(largest + 1, least_length);
    return tally_input(&input, weights == Py_None ? NPY_INTP : NPY_DOUBLE);
}

/* The arguments of a histogram. */
typedef struct {
    PyObject *columns;       /* a tuple */
    PyObject *bins, *ranges; /* tuples like it; or one number, and None */
    PyObject *weights, *selection;
    bool is_joint;
} histogram;

/* A list or tuple of `count` items as a tuple, which no other thread can change; or else None. */
static PyObject *items_of(PyObject *object, Py_ssize_t count) {
    if (!PyTuple_CheckExact(object) && !PyList_CheckExact(object)) Py_RETURN_NONE;
    PyObject *items = PySequence_Tuple(object);
    if (items && count >= 0 && PyTuple_GET_SIZE(items) != count)
        Py_SETREF(items, Py_NewRef(Py_None));
    return items;
}

/* Leaves `ends` not finite if the short cut cannot tell them. */
static bool read_range(PyArrayObject *keys, PyObject *selection, PyObject *range, double ends[2]) {
    if (range == Py_None) {
        efp_input input;
        engine_call call;
        if (!begin_looking(keys, selection, &input, &call) ||
            !end_looking(&call, efp_range(&call.engine, &input, ends)))
            return false;
        ends[0] += 0.0; /* so that a zero is positive */
        ends[1] += 0.0;
        return true;
    }
    PyObject *items = items_of(range, 2);
    for (int i = 0; items && i < 2; i++) {
        PyObject *end = items == Py_None ? Py_None : PyTuple_GET_ITEM(items, i);
        ends[i] = PyFloat_CheckExact(end) ? PyFloat_AS_DOUBLE(end) : integer_of(end);
    }
    Py_XDECREF(items);
    return items != NULL;
}

/* Returns the edges that the caller gets. `*doubles` becomes the engine's, to be freed. */
static PyObject *make_edges(const histogram *call, Py_ssize_t column, double **doubles,
                            size_t *count) {
    PyArrayObject *keys = (PyArrayObject *)PyTuple_GET_ITEM(call->columns, column);
    PyObject *bins = PyTuple_Check(call->bins) ? PyTuple_GET_ITEM(call->bins, column) : call->bins;
    PyObject *range = call->ranges == Py_None ? Py_None : PyTuple_GET_ITEM(call->ranges, column);
    PyArrayObject *given = (PyArrayObject *)bins;
    bool is_given = is_real_array(bins) && PyArray_NDIM(given) == 1 && PyArray_ISCARRAY_RO(given) &&
                    PyArray_TYPE(given) == NPY_DOUBLE && range == Py_None;
    double wanted = is_given ? (double)PyArray_SIZE(given) - 1 : integer_of(bins);
    if (wanted < 1 || wanted > MOST_BINS) Py_RETURN_NONE;
    npy_intp length = (npy_intp)wanted + 1;
    double *edges = *doubles = PyMem_Malloc((size_t)length * sizeof(double));
    if (!edges) return PyErr_NoMemory();
    *count = (size_t)wanted;
    /* NumPy works in the type of the range, and only its histogram rounds to that of the data. */
    efp_type own = PyArray_TYPE(keys) == NPY_FLOAT ? EFP_FLOAT32 : EFP_FLOAT64;
    efp_type working = range == Py_None ? own : EFP_FLOAT64;
    efp_type type = call->is_joint ? working : own;
    if (is_given) {
        memcpy(edges, PyArray_DATA(given), (size_t)length * sizeof(double));
    } else {
        double ends[2];
        if (!read_range(keys, call->selection, range, ends)) return NULL;
        if (!isfinite(ends[0]) || !isfinite(ends[1])) Py_RETURN_NONE;
        efp_even_edges(ends, *count, working, 0, (size_t)length, edges);
        for (npy_intp i = 0; type != working && i < length; i++) edges[i] = (float)edges[i];
    }
    double limit = PyArray_ISFLOAT(keys) ? INFINITY : 0x1p53;
    bool rises = edges[0] > -limit && edges[*count] < limit;
    for (size_t i = 0; i < *count; i++) rises &= edges[i] < edges[i + 1];
    if (!rises || is_given) return Py_NewRef(rises ? bins : Py_None);
    PyObject *made = PyArray_SimpleNew(1, &length, type == EFP_FLOAT32 ? NPY_FLOAT : NPY_DOUBLE);
    for (npy_intp i = 0; made && i < length; i++)
        store_float(PyArray_GETPTR1((PyArrayObject *)made, i), type, edges[i]);
    return made;
}

/* Several coordinates must have one shape and type, and each one stride in C order. */
static bool coordinates_fit(PyObject *columns, PyObject *weights, bool is_joint) {
    Py_ssize_t count = columns == Py_None ? 0 : PyTuple_GET_SIZE(columns);
    if (count == 0 || count > MOST_COORDINATES) return false;
    PyArrayObject *first = (PyArrayObject *)PyTuple_GET_ITEM(columns, 0);
    for (Py_ssize_t i = 0; i < count; i++) {
        PyArrayObject *own = (PyArrayObject *)PyTuple_GET_ITEM(columns, i);
        if (!is_real_array((PyObject *)own) || PyArray_NDIM(own) == 0 ||
            !PyArray_SAMESHAPE(own, first) || PyArray_TYPE(own) != PyArray_TYPE(first) ||
            (count > 1 && PyArray_NDIM(own) > 1 && !PyArray_IS_C_CONTIGUOUS(own)))
            return false;
    }
    return weights_fit(weights, first) &&
           (is_joint || weights == Py_None || PyArray_ISFLOAT((PyArrayObject *)weights));
}

/* `edges` is a list to fill, and `doubles` gets what is to be freed. */
static PyObject *tally_bins(const histogram *call, PyObject *edges, double **doubles) {
    PyObject *columns = call->columns, *weights = call->weights;
    Py_ssize_t count = PyTuple_GET_SIZE(columns);
    efp_coordinate coordinates[MOST_COORDINATES];
    npy_intp shape[MOST_COORDINATES];
    efp_input input;
    double outputs = 1;
    if (!read_tally((PyArrayObject *)PyTuple_GET_ITEM(columns, 0), weights, call->selection,
                    &input))
        return NULL;
    for (Py_ssize_t i = 0; i < count; i++) {
        PyArrayObject *keys = (PyArrayObject *)PyTuple_GET_ITEM(columns, i);
        efp_coordinate *own = &coordinates[i];
        size_t length = 0;
        PyObject *made = make_edges(call, i, &doubles[i], &length);
        if (!made || made == Py_None) return made;
        PyList_SET_ITEM(edges, i, made);
        if (!read_dtype(PyArray_DESCR(keys), &own->operand)) return NULL;
        own->operand.data = PyArray_BYTES(keys);
        own->stride = PyArray_NDIM(keys) == 1 ? PyArray_STRIDE(keys, 0) : PyArray_ITEMSIZE(keys);
        if (count > 1) efp_measure_groups(length, doubles[i], NULL, &own->bins);
        shape[i] = (npy_intp)length;
        outputs *= (double)length;
    }
    if (outputs >= MOST_OUTPUTS) Py_RETURN_NONE;
    input.groups.count = (size_t)outputs;
    int dtype = call->is_joint       ? NPY_DOUBLE
                : weights == Py_None ? NPY_INTP
                                     : dtype_of(weights)->type_num;
    if (count == 1) {
        input.groups.edges = doubles[0];
        return tally_input(&input, dtype);
    }
    input.groups.coordinates = coordinates;
    input.groups.coordinate_count = (size_t)count;
    number_elements(&input, UINT64_MAX, INDEX);
    PyObject *totals = tally_input(&input, dtype);
    if (totals)
        Py_SETREF(totals, PyArray_Newshape((PyArrayObject *)totals,
                                           &(PyArray_Dims){shape, (int)count}, NPY_CORDER));
    return totals;
}

static PyObject *plain_histogram(PyObject *Py_UNUSED(module), PyObject *const *args,
                                 Py_ssize_t count) {
    if (count != 9) return raise_status(EFP_BAD_ARGUMENT);
    bool is_joint = args[5] == Py_True;
    if (!has_default_options(args, count) || (args[4] != Py_None && args[4] != Py_False))
        Py_RETURN_NONE;
    PyObject *columns = items_of(args[0], -1);
    if (!columns) return NULL;
    if (!coordinates_fit(columns, args[3], is_joint)) {
        Py_DECREF(columns);
        Py_RETURN_NONE;
    }
    count = PyTuple_GET_SIZE(columns);
    double *doubles[MOST_COORDINATES] = {0};
    PyObject *bins = PyLong_CheckExact(args[1]) ? Py_NewRef(args[1]) : items_of(args[1], count);
    PyObject *ranges = bins ? items_of(args[2], count) : NULL;
    PyObject *edges = ranges ? PyList_New(count) : NULL;
    PyObject *answer = NULL;
    fpu_state saved = fpu_enter(); /* for the edges */
    if (edges)
        answer = ranges == Py_None && args[2] != Py_None
                     ? Py_NewRef(Py_None)
                     : tally_bins(&(histogram){columns, bins, ranges, args[3], args[8], is_joint},
                                  edges, doubles);
    fpu_leave(saved);
    if (answer && answer != Py_None) Py_SETREF(answer, PyTuple_Pack(2, answer, edges));
    for (Py_ssize_t i = 0; i < count; i++) PyMem_Free(doubles[i]);
    Py_DECREF(columns);
    Py_XDECREF(bins);
    Py_XDECREF(ranges);
    Py_XDECREF(edges);
    return answer;
}

PyMethodDef plain_group_functions[] = {
    {"largest_id", largest_id, METH_VARARGS, NULL},
    {"refine_ids", refine_ids, METH_VARARGS, NULL},
    {"even_edges", even_edges, METH_VARARGS, NULL},
    {"plain_bincount", (PyCFunction)(void (*)(void))plain_bincount, METH_FASTCALL, NULL},
    {"plain_histogram", (PyCFunction)(void (*)(void))plain_histogram, METH_FASTCALL, NULL},
    {0},
};
