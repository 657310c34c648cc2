/* The Python face of efp_totals: flat, with no shape and no meaning. */
#include "binding.h"

#include "../core/bytes.h"

PyObject *wrap_totals(efp_status status, efp_totals *totals) {
    TotalsObject *self = status ? NULL : PyObject_New(TotalsObject, &TotalsType);
    if (!self) {
        efp_destroy(totals);
        return raise_status(status);
    }
    self->totals = totals;
    self->readers = 0;
    return (PyObject *)self;
}

bool check_unshared(const TotalsObject *self) {
    if (self->readers)
        PyErr_SetString(PyExc_RuntimeError,
                        "an accumulator cannot be changed while another thread reads it");
    return !self->readers;
}

static PyObject *create(PyTypeObject *Py_UNUSED(type), PyObject *args,
                        PyObject *Py_UNUSED(keywords)) {
    Py_ssize_t count = 0;
    if (!PyArg_ParseTuple(args, "n", &count)) return NULL;
    efp_totals *totals = NULL;
    efp_status status = efp_create((size_t)count, &totals);
    return wrap_totals(status, totals);
}

static void destroy(PyObject *self) {
    efp_destroy(((TotalsObject *)self)->totals);
    PyObject_Free(self);
}

static efp_totals *inner(PyObject *self) { return ((TotalsObject *)self)->totals; }

static Py_ssize_t length(PyObject *self) { return (Py_ssize_t)inner(self)->count; }

static PyObject *size_in_bytes(PyObject *self, PyObject *Py_UNUSED(args)) {
    return PyLong_FromSize_t(sizeof(TotalsObject) + efp_totals_bytes(inner(self)));
}

static PyObject *times_sign(PyObject *self, PyObject *args) {
    int sign = 0;
    TotalsObject *term = (TotalsObject *)self;
    TotalsObject *base = NULL;
    if (!PyArg_ParseTuple(args, "i|O!", &sign, &TotalsType, &base)) return NULL;
    if (base && base->totals->count != term->totals->count) return raise_status(EFP_BAD_ARGUMENT);
    TotalsObject *held[] = {term, base ? base : term};
    efp_totals *sum = NULL;
    efp_status status = EFP_BAD_ARGUMENT;
    engine_call call;
    for (int i = 0; i < 2; i++) held[i]->readers++;
    if (begin_call(&call, (double)term->totals->count * EFP_DIGITS)) {
        status = efp_totals_combine(base ? base->totals : NULL, term->totals, sign, &sum);
        end_call(&call);
    }
    for (int i = 0; i < 2; i++) held[i]->readers--;
    return wrap_totals(status, sum);
}

/* The data of a C-contiguous intp array whose entries are all below `count`, or NULL. */
static const ptrdiff_t *read_index(PyArrayObject *index, size_t count) {
    bool valid = PyArray_ISCARRAY_RO(index) && PyArray_EquivTypenums(PyArray_TYPE(index), NPY_INTP);
    const ptrdiff_t *entries = PyArray_DATA(index);
    for (npy_intp i = 0, n = PyArray_SIZE(index); valid && i < n; i++)
        valid = (size_t)entries[i] < count;
    return valid ? entries : NULL;
}

static PyObject *gather(PyObject *self, PyObject *args) {
    PyArrayObject *index = NULL;
    if (!PyArg_ParseTuple(args, "O!", &PyArray_Type, &index)) return NULL;
    const ptrdiff_t *entries = read_index(index, inner(self)->count);
    if (!entries || PyArray_NDIM(index) != 2) return raise_status(EFP_BAD_ARGUMENT);
    efp_totals *sums = NULL;
    efp_status status = efp_totals_gather(inner(self), entries, (size_t)PyArray_DIM(index, 0),
                                          (size_t)PyArray_DIM(index, 1), &sums);
    return wrap_totals(status, sums);
}

static PyObject *assign(PyObject *self, efp_lanes to, const efp_totals *values, size_t from,
                        const int source[PLANES]) {
    if (!check_unshared((TotalsObject *)self)) return NULL;
    if (values == inner(self) || from > values->count || to.n > values->count - from)
        return raise_status(EFP_BAD_ARGUMENT);
    efp_status status = efp_totals_assign(inner(self), to, values, from, source);
    return status ? raise_status(status) : Py_NewRef(Py_None);
}

static PyObject *scatter(PyObject *self, PyObject *args) {
    PyArrayObject *index = NULL;
    TotalsObject *values = NULL;
    if (!PyArg_ParseTuple(args, "O!O!", &PyArray_Type, &index, &TotalsType, &values)) return NULL;
    efp_lanes to = {0, (size_t)PyArray_SIZE(index), 1, read_index(index, inner(self)->count)};
    int source[PLANES];
    for (int plane = 0; plane < PLANES; plane++) source[plane] = plane;
    return to.index ? assign(self, to, values->totals, 0, source) : raise_status(EFP_BAD_ARGUMENT);
}

static PyObject *copy_planes(PyObject *self, PyObject *args) {
    int to_plane = 0, from_plane = 0, planes = 0;
    Py_ssize_t to = 0, from = 0, count = 0;
    TotalsObject *values = NULL;
    if (!PyArg_ParseTuple(args, "inO!inni", &to_plane, &to, &TotalsType, &values, &from_plane,
                          &from, &count, &planes))
        return NULL;
    if (to < 0 || count < 0 || count > length(self) - to || from_plane < 0 ||
        from_plane + planes > PLANES)
        return raise_status(EFP_BAD_ARGUMENT);
    int source[PLANES];
    for (int plane = 0; plane < PLANES; plane++) {
        source[plane] =
            plane >= to_plane && plane < to_plane + planes ? plane - to_plane + from_plane : -1;
    }
    return assign(self, (efp_lanes){(size_t)to, (size_t)count, 1, NULL}, values->totals,
                  (size_t)from, source);
}

/* `to` must be zero there. */
static efp_status copy_total(efp_totals *to, size_t to_index, const efp_totals *from,
                             size_t from_index) {
    efp_status status = EFP_OK;
    for (int plane = 0; plane < PLANES && !status; plane++) {
        if (!from->tiles[plane]) continue;
        efp_number number;
        efp_totals_get(from, plane, from_index, &number);
        status = efp_totals_set(to, plane, to_index, &number);
    }
    return status;
}

static PyObject *split(PyObject *self, PyObject *Py_UNUSED(args)) {
    PyObject *list = PyList_New(length(self));
    for (Py_ssize_t i = 0; list && i < length(self); i++) {
        efp_totals *one = NULL;
        efp_status status = efp_create(1, &one);
        if (!status) status = copy_total(one, 0, inner(self), (size_t)i);
        PyObject *item = wrap_totals(status, one);
        PyList_SET_ITEM(list, i, item);
        if (!item) Py_CLEAR(list);
    }
    return list;
}

static PyObject *join(PyObject *Py_UNUSED(module), PyObject *list) {
    if (!PyList_Check(list)) return raise_status(EFP_BAD_ARGUMENT);
    efp_totals *all = NULL;
    efp_status status = efp_create((size_t)PyList_GET_SIZE(list), &all);
    for (Py_ssize_t i = 0; !status && i < PyList_GET_SIZE(list); i++) {
        PyObject *item = PyList_GET_ITEM(list, i);
        bool is_one = Py_IS_TYPE(item, &TotalsType) && length(item) == 1;
        status = is_one ? copy_total(all, (size_t)i, inner(item), 0) : EFP_BAD_ARGUMENT;
    }
    return wrap_totals(status, all);
}

static PyObject *equals(PyObject *self, PyObject *other) {
    npy_intp count = length(self);
    if (!Py_IS_TYPE(other, &TotalsType) || length(other) != count)
        return raise_status(EFP_BAD_ARGUMENT);
    PyObject *answer = PyArray_EMPTY(1, &count, NPY_BOOL, 0);
    if (!answer) return NULL;
    npy_bool *same = memset(PyArray_DATA((PyArrayObject *)answer), 1, (size_t)count);
    unsigned planes = efp_totals_planes(inner(self)) | efp_totals_planes(inner(other));
    for (int plane = 0; plane < PLANES; plane++) {
        for (size_t i = 0; (planes >> plane & 1) && i < (size_t)count; i++) {
            efp_number own, theirs;
            efp_totals_get(inner(self), plane, i, &own);
            efp_totals_get(inner(other), plane, i, &theirs);
            efp_number_add(&own, &theirs, -1);
            same[i] &= efp_number_normalize(&own) == 0;
        }
    }
    return answer;
}

static bool holds(PyObject *self, int plane, Py_ssize_t index) {
    return plane >= 0 && plane < PLANES && index >= 0 && index < length(self);
}

static PyObject *digits(PyObject *self, PyObject *args) {
    int plane = 0;
    Py_ssize_t index = 0;
    if (!PyArg_ParseTuple(args, "in", &plane, &index) || !holds(self, plane, index))
        return raise_status(EFP_BAD_ARGUMENT);
    efp_number number;
    efp_totals_get(inner(self), plane, (size_t)index, &number);
    return Py_BuildValue("iN", number.low,
                         PyArray_IntTupleFromIntp(number.high - number.low,
                                                  (npy_intp *)&DIGIT(&number, number.low)));
}

static PyObject *set_digits(PyObject *self, PyObject *args) {
    int plane = 0, low = 0;
    Py_ssize_t index = 0;
    PyObject *given = NULL;
    if (!PyArg_ParseTuple(args, "iniO!", &plane, &index, &low, &PyList_Type, &given) ||
        !holds(self, plane, index) || !check_unshared((TotalsObject *)self)) {
        return raise_status(EFP_BAD_ARGUMENT);
    }
    if (low < LOWEST_DIGIT || low + PyList_GET_SIZE(given) > DIGIT_LIMIT)
        return raise_status(EFP_OUT_OF_RANGE);
    efp_number number;
    efp_number_clear(&number);
    for (int i = 0; i < PyList_GET_SIZE(given); i++) {
        efp_number_add_scaled(&number, PyLong_AsLongLong(PyList_GET_ITEM(given, i)),
                              (low + i) * DIGIT_BITS);
    }
    efp_status status = PyErr_Occurred()
                            ? EFP_BAD_ARGUMENT
                            : efp_totals_set(inner(self), plane, (size_t)index, &number);
    return status ? raise_status(status) : Py_NewRef(Py_None);
}

static PyObject *to_bytes(PyObject *self, PyObject *args) {
    efp_label label;
    PyObject *shape = NULL;
    if (!PyArg_ParseTuple(args, "IO", &label.kind, &shape)) return NULL;
    label.dimensions = PyArray_IntpFromSequence(shape, (npy_intp *)label.shape, MAX_DIMENSIONS);
    if (label.dimensions < 0 || label.dimensions > MAX_DIMENSIONS)
        return raise_status(EFP_BAD_ARGUMENT);
    unsigned char *bytes = NULL;
    size_t size = 0;
    efp_status status = efp_encode(inner(self), &label, &bytes, &size);
    PyObject *answer =
        status ? raise_status(status) : PyBytes_FromStringAndSize((char *)bytes, (Py_ssize_t)size);
    free(bytes);
    return answer;
}

static PyObject *to_transport(PyObject *self, PyObject *args) {
    Py_ssize_t ranks = 0;
    if (!PyArg_ParseTuple(args, "n", &ranks)) return NULL;
    PyObject *buffer =
        PyArray_EMPTY(1, &(npy_intp){LEAST(length(self), PY_SSIZE_T_MAX / 8) * EFP_TRANSPORT_WIDTH},
                      NPY_DOUBLE, 0);
    if (!buffer) return NULL;
    efp_status status =
        efp_to_transport(inner(self), (size_t)ranks, PyArray_DATA((PyArrayObject *)buffer));
    if (status) Py_CLEAR(buffer);
    return status ? raise_status(status) : buffer;
}

static PyObject *from_bytes(PyObject *Py_UNUSED(module), PyObject *args) {
    Py_buffer data;
    if (!PyArg_ParseTuple(args, "y*", &data)) return NULL;
    efp_label label;
    efp_totals *totals = NULL;
    efp_status status = efp_decode(data.buf, (size_t)data.len, &label, &totals);
    PyBuffer_Release(&data);
    PyObject *wrapped = wrap_totals(status, totals);
    return wrapped
               ? Py_BuildValue("NIN", wrapped, label.kind,
                               PyArray_IntTupleFromIntp(label.dimensions, (npy_intp *)label.shape))
               : NULL;
}

static PyObject *from_transport(PyObject *Py_UNUSED(module), PyObject *given) {
    PyArrayObject *buffer =
        (PyArrayObject *)PyArray_FROM_OTF(given, NPY_DOUBLE, NPY_ARRAY_IN_ARRAY);
    if (!buffer) return NULL;
    efp_totals *totals = NULL;
    efp_status status =
        efp_from_transport(PyArray_DATA(buffer), (size_t)PyArray_SIZE(buffer), &totals);
    Py_DECREF(buffer);
    return wrap_totals(status, totals);
}

static PyMethodDef methods[] = {
    {"times_sign", times_sign, METH_VARARGS, NULL},
    {"gather", gather, METH_VARARGS, NULL},
    {"scatter", scatter, METH_VARARGS, NULL},
    {"copy_planes", copy_planes, METH_VARARGS, NULL},
    {"split", split, METH_NOARGS, NULL},
    {"equals", equals, METH_O, NULL},
    {"digits", digits, METH_VARARGS, NULL},
    {"set_digits", set_digits, METH_VARARGS, NULL},
    {"to_bytes", to_bytes, METH_VARARGS, NULL},
    {"to_transport", to_transport, METH_VARARGS, NULL},
    {"__sizeof__", size_in_bytes, METH_NOARGS, NULL},
    {0},
};

PyMethodDef totals_functions[] = {
    {"join", join, METH_O, NULL},
    {"from_bytes", from_bytes, METH_VARARGS, NULL},
    {"from_transport", from_transport, METH_O, NULL},
    {0},
};

static PySequenceMethods as_sequence = {.sq_length = length};

PyTypeObject TotalsType = {
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0).tp_name = "efp._core.Totals",
    .tp_basicsize = sizeof(TotalsObject),
    .tp_dealloc = destroy,
    .tp_as_sequence = &as_sequence,
    .tp_methods = methods,
    .tp_new = create,
};
