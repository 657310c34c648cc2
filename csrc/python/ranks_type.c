/* The ranks of one collective call, reached through mpi4py's own methods, so that one binary serves
 * every MPI library.
 *
 * Python may raise between any two of its steps. So whenever control is there, the other ranks wait
 * for a first message or for nothing, and `is_awaited`, which only C changes, tells which. */
#include "binding.h"

#include <structmember.h>

#include "../core/votes.h"
#include "../engine/api/array_exchange.h"

/* Looking a method up by a string that is not interned costs as much as a small message. */
enum {
    MPI_MODULE,
    COMM_CLASS,
    IN_PLACE,
    IS_FINALIZED,
    IS_INITIALIZED,
    IS_INTER,
    GET_SIZE,
    ALLREDUCE,
    SCAN,
    ALLTOALL,
    ALLGATHER,
    ALLTOALLV,
    NAMES
};
static PyObject *names[NAMES];
static PyTypeObject *AgreementType;

typedef struct {
    PyObject ob_base;
    PyObject *comm, *mpi, *in_place;
    Py_ssize_t size;
    Py_ssize_t capacity; /* of the next first message: only a call's first has one */
    int depth;           /* of `with` blocks: one call may be made of others */
    bool is_awaited;
    const PyFrameObject *outermost; /* the frame of the first `with` block; only compared */
} RanksObject;

static PyObject *view_of(const void *data, size_t length, int type) {
    return PyArray_SimpleNewFromData(1, &(npy_intp){(npy_intp)length}, type, (void *)data);
}

/* Takes over both arguments, which may be NULL after a failure. */
static int call_method(const RanksObject *self, int method, PyObject *sent, PyObject *received) {
    PyObject *none = sent && received ? PyObject_CallMethodObjArgs(self->comm, names[method], sent,
                                                                   received, NULL)
                                      : NULL;
    Py_XDECREF(sent);
    Py_XDECREF(received);
    Py_XDECREF(none);
    return none == NULL;
}

static int call_in_place(const RanksObject *self, int method, PyObject *buffer) {
    return call_method(self, method, Py_NewRef(self->in_place), buffer);
}

/* MPI_SUM is the default operation of these two. */
static int sum(void *self, double *buffer, size_t length) {
    return call_in_place(self, ALLREDUCE, view_of(buffer, length, NPY_DOUBLE));
}
static int scan(void *self, double *buffer, size_t length) {
    return call_in_place(self, SCAN, view_of(buffer, length, NPY_DOUBLE));
}

/* Compiled code may have let go of the GIL, and has no way to carry an exception from mpi4py. */
static int sum_for_compiled(void *self, double *buffer, size_t length) {
    PyGILState_STATE state = PyGILState_Ensure();
    int failed = sum(self, buffer, length);
    if (failed) PyErr_WriteUnraisable(((RanksObject *)self)->comm);
    PyGILState_Release(state);
    return failed;
}

efp_status compute_for_compiled(efp_statistic statistic, const efp_array *values,
                                const efp_array *weights, const efp_array *mask, PyObject *ranks,
                                efp_type type, void *result) {
    efp_ranks layer = {.count = ranks ? (size_t)((RanksObject *)ranks)->size : 0,
                       .sum = sum_for_compiled,
                       .context = ranks};
    return efp_compute(statistic, values, weights, mask, ranks ? &layer : NULL, type, result);
}

static PyObject *view_of_shares(const RanksObject *self, const char *buffer,
                                size_t bytes_per_rank) {
    return view_of(buffer, bytes_per_rank * (size_t)self->size, NPY_UINT8);
}

static int deal(void *self, const char *sent, char *received, size_t bytes_per_rank) {
    return call_method(self, ALLTOALL, view_of_shares(self, sent, bytes_per_rank),
                       view_of_shares(self, received, bytes_per_rank));
}

static int gather(void *self, char *buffer, size_t bytes_per_rank) {
    return call_in_place(self, ALLGATHER, view_of_shares(self, buffer, bytes_per_rank));
}

static PyObject *view_of_parcels(const RanksObject *self, efp_parcels parcels) {
    size_t ranks = (size_t)self->size;
    size_t bytes = (size_t)parcels.starts[ranks - 1] + (size_t)parcels.counts[ranks - 1];
    return Py_BuildValue("N(NN)", view_of(parcels.buffer, bytes, NPY_UINT8),
                         view_of(parcels.counts, ranks, NPY_INT),
                         view_of(parcels.starts, ranks, NPY_INT));
}

static int deal_unevenly(void *self, efp_parcels sent, efp_parcels received) {
    return call_method(self, ALLTOALLV, view_of_parcels(self, sent),
                       view_of_parcels(self, received));
}

static efp_channel channel_of(RanksObject *self) {
    return (efp_channel){sum, scan, deal, gather, deal_unevenly, .context = self};
}

/* `totals` may be None for none at all. */
static bool describe(efp_exchange *exchange, PyObject *totals, PyObject *call) {
    static efp_totals nothing;
    Py_ssize_t size = 0;
    const char *text = PyUnicode_AsUTF8AndSize(call, &size);
    exchange->totals = totals == Py_None ? &nothing : totals_to_change(totals);
    if (!text || !exchange->totals) return false;
    exchange->signature = efp_hash_call(exchange->totals->count, text, (size_t)size);
    return true;
}

PyObject *raise_for_named_call(efp_status status, const char *call) {
    if (status != EFP_MISMATCH) return raise_status(status);
    return PyErr_Format(exception_for(status), "%s; this rank's call: %.400s", efp_describe(status),
                        call);
}

/* The text of `call` has been read once, so it is cached. */
static PyObject *raise_for_call(efp_status status, PyObject *call) {
    return raise_for_named_call(status, status == EFP_MISMATCH ? PyUnicode_AsUTF8(call) : NULL);
}

efp_ranks ranks_for_last_call(PyObject *ranks) {
    RanksObject *self = (RanksObject *)ranks;
    self->is_awaited = false;
    return (efp_ranks){.count = (size_t)self->size, .sum = sum, .context = self};
}

static void note_round(RanksObject *self, const efp_exchange *round, bool is_last) {
    self->capacity = 0;
    if (round->all_failed || (is_last && self->depth == 1)) self->is_awaited = false;
}

_Static_assert(NPY_HALF - DTYPE_HALF == 0 && NPY_FLOAT - DTYPE_FLOAT == 0 &&
                   NPY_DOUBLE - DTYPE_DOUBLE == 0,
               "votes.h is stale");

int usual_number(int dtype) {
    return dtype == NPY_LONGLONG ? NPY_INT64 : dtype == NPY_ULONGLONG ? NPY_UINT64 : dtype;
}

bool ranks_exchange(PyObject *ranks, ranks_round *given) {
    RanksObject *self = (RanksObject *)ranks;
    efp_exchange round = {.planes = given->planes,
                          .scope = (efp_scope)given->scope,
                          .ranks = (size_t)self->size,
                          .capacity = (size_t)self->capacity};
    if (self->depth > 0 && !self->is_awaited) {
        PyErr_SetString(PyExc_SystemError, "efp sent a message after a call's last");
        return false;
    }
    if (!describe(&round, given->totals, given->call)) return false;
    int own_dtype = given->dtype;
    efp_cast_vote(&round, usual_number(own_dtype), given->votes_on_dtype, given->flag);
    efp_status status = efp_exchange_run(&round, channel_of(self));
    efp_status vote = status ? EFP_OK : efp_count_votes(&round, &given->dtype);
    note_round(self, &round, given->is_last);
    given->flag = efp_tally(&round, RAISED_FLAGS) > 0;
    if (status) raise_for_call(status, given->call);
    if (vote) {
        PyArray_Descr *dtype = PyArray_DescrFromType(own_dtype);
        PyErr_Format(exception_for(vote), "%s; this rank's call: %.300U, dtype %S",
                     efp_describe(vote), given->call, dtype);
        Py_XDECREF(dtype);
    }
    return !status && !vote;
}

static PyObject *exchange(PyObject *self, PyObject *args, PyObject *keywords) {
    static char *keys[] = {"call",           "totals", "planes",  "scope", "dtype",
                           "votes_on_dtype", "flag",   "is_last", "then",  NULL};
    ranks_round round = {.totals = Py_None, .scope = ALL_RANKS};
    PyArray_Descr *dtype = NULL;
    PyObject *then = NULL;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "U|OIiO!pppO", keys, &round.call,
                                     &round.totals, &round.planes, &round.scope, &PyArrayDescr_Type,
                                     &dtype, &round.votes_on_dtype, &round.flag, &round.is_last,
                                     &then))
        return NULL;
    round.dtype = dtype ? dtype->type_num : NPY_DOUBLE;
    if (!ranks_exchange(self, &round)) return NULL;
    if (then) Py_XDECREF(PyObject_CallNoArgs(then));
    PyObject *agreement = PyErr_Occurred() ? NULL : PyStructSequence_New(AgreementType);
    if (!agreement) return NULL;
    PyStructSequence_SetItem(agreement, 0, (PyObject *)PyArray_DescrFromType(round.dtype));
    PyStructSequence_SetItem(agreement, 1, PyBool_FromLong(round.flag));
    return agreement;
}

static bool agree(PyObject *self, PyObject *call) {
    return ranks_exchange(self,
                          &(ranks_round){.call = call, .totals = Py_None, .dtype = NPY_DOUBLE});
}

static PyObject *agree_then(PyObject *self, PyObject *args) {
    PyObject *call = NULL, *function = NULL, *arguments = NULL;
    if (!PyArg_ParseTuple(args, "UOO!", &call, &function, &PyTuple_Type, &arguments)) return NULL;
    return agree(self, call) ? PyObject_Call(function, arguments, NULL) : NULL;
}

static bool read_exchanged_array(PyObject *item, efp_exchanged_array *array) {
    PyObject *values = NULL, *selection = NULL, *edges = NULL;
    PyArrayObject *result = NULL;
    efp_operand format;
    if (!PyArg_ParseTuple(item, "OOO!O", &values, &selection, &PyArray_Type, &result, &edges) ||
        !read_input(1 << TOTAL, values, Py_None, selection, &array->input) ||
        !read_dtype(PyArray_DESCR(result), &format)) {
        return false;
    }
    array->formula = (efp_formula){
        .form = TOTAL, .type = format.type, .is_complex = format.is_complex, .count = COUNT};
    array->result = PyArray_BYTES(result);
    array->edges = edges == Py_None ? NULL : PyArray_DATA((PyArrayObject *)edges);
    return true;
}

static PyObject *exchange_arrays(PyObject *object, PyObject *args) {
    RanksObject *self = (RanksObject *)object;
    PyObject *call = NULL, *items = NULL, *receipt = NULL;
    int scope = ALL_RANKS;
    Py_ssize_t rank = 0;
    efp_exchange round = {.ranks = (size_t)self->size};
    if (!PyArg_ParseTuple(args, "UO!inO!", &call, &PyTuple_Type, &items, &scope, &rank,
                          &PyByteArray_Type, &receipt) ||
        !describe(&round, Py_None, call)) {
        return NULL;
    }
    size_t count = (size_t)PyTuple_GET_SIZE(items);
    efp_exchanged_array *arrays = PyMem_New(efp_exchanged_array, count);
    if (!arrays) return PyErr_NoMemory();
    efp_status status = EFP_OK;
    for (size_t i = 0; i < count && !status; i++) {
        if (!read_exchanged_array(PyTuple_GET_ITEM(items, i), &arrays[i]))
            status = EFP_BAD_ARGUMENT;
    }
    round.scope = (efp_scope)scope;
    efp_channel channel = channel_of(self);
    channel.rank = (size_t)rank;
    if (!status) {
        status = efp_exchange_arrays(&default_engine, &round, channel, arrays, count);
        note_round(self, &round, true);
    }
    PyMem_Free(arrays);
    PyByteArray_AS_STRING(receipt)[0] = (char)!status;
    return status ? raise_for_call(status, call) : Py_NewRef(Py_None);
}

void ranks_enter(PyObject *ranks) {
    RanksObject *self = (RanksObject *)ranks;
    if (self->depth++ == 0) self->is_awaited = true;
}

/* Tells the other ranks that this one has failed. Returns false if MPI raised an error. */
static bool send_failure(RanksObject *self) {
    efp_exchange round = {.ranks = (size_t)self->size, .capacity = (size_t)self->capacity};
    return efp_exchange_run(&round, channel_of(self)) != EFP_COMM_FAILED;
}

bool ranks_leave(PyObject *ranks, bool failed) {
    RanksObject *self = (RanksObject *)ranks;
    if (--self->depth > 0 || !self->is_awaited) return true;
    if (failed) return send_failure(self);
    PyObject *call = PyUnicode_FromString("the end of a call");
    bool agreed = call && agree(ranks, call);
    Py_XDECREF(call);
    return agreed;
}

/* From 3.14, Python may raise between __enter__ and the block, and then calls no __exit__. So the
 * outermost block, when it fails, ends those inside it too. */
static PyObject *enter(PyObject *object, PyObject *Py_UNUSED(args)) {
    RanksObject *self = (RanksObject *)object;
    if (Py_Version >= 0x030E0000 && self->depth == 0) self->outermost = PyEval_GetFrame();
    ranks_enter(object);
    return Py_NewRef(object);
}

static PyObject *leave(PyObject *object, PyObject *const *args, Py_ssize_t count) {
    RanksObject *self = (RanksObject *)object;
    bool failed = count == 0 || args[0] != Py_None;
    if (failed && self->outermost && self->outermost == PyEval_GetFrame()) self->depth = 1;
    return ranks_leave(object, failed) ? Py_NewRef(Py_None) : NULL;
}

/* What a method without arguments returns, or -1 after a failure. */
static Py_ssize_t ask(PyObject *object, int method) {
    PyObject *answer = PyErr_Occurred() ? NULL : PyObject_CallMethodNoArgs(object, names[method]);
    Py_ssize_t number = answer ? PyLong_AsSsize_t(answer) : -1;
    Py_XDECREF(answer);
    return number;
}

static bool call_check(PyObject *self, const char *method) {
    PyObject *none = PyErr_Occurred() ? NULL : PyObject_CallMethod(self, method, NULL);
    Py_XDECREF(none);
    return none != NULL;
}

/* A bad capacity names no size, so word of it goes in a message of the usual one. */
static bool read_capacity(RanksObject *self, PyObject *given) {
    self->capacity = 0;
    if (given == Py_None) return true;
    bool is_integer = PyIndex_Check(given) && !PyBool_Check(given);
    Py_ssize_t capacity = is_integer ? PyNumber_AsSsize_t(given, NULL) : 0;
    if (capacity >= 1 && capacity <= MAX_CAPACITY) {
        self->capacity = capacity;
        return true;
    }
    PyObject *type = NULL, *error = NULL, *traceback = NULL;
    if (!PyErr_Occurred())
        PyErr_Format(is_integer ? PyExc_ValueError : PyExc_TypeError,
                     "capacity must be None or an integer from 1 to %d, not %.200R", MAX_CAPACITY,
                     given);
    PyErr_Fetch(&type, &error, &traceback);
    send_failure(self);
    PyErr_Restore(type, error, traceback);
    return false;
}

/* MPI aborts the job on most of these faults. The usual case runs no Python, where an interrupt
 * would come before the guard. */
static int initialize(PyObject *object, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    RanksObject *self = (RanksObject *)object;
    PyObject *comm = NULL, *capacity = Py_None;
    if (!PyArg_UnpackTuple(args, "Ranks", 1, 2, &comm, &capacity)) return -1;
    PyObject *mpi = PyDict_GetItem(PyImport_GetModuleDict(), names[MPI_MODULE]);
    Py_XSETREF(self->comm, Py_NewRef(comm));
    Py_XSETREF(self->mpi, Py_XNewRef(mpi));
    PyObject *kind = mpi && mpi != Py_None ? PyObject_GetAttr(mpi, names[COMM_CLASS]) : NULL;
    bool is_usual = kind && PyObject_IsInstance(comm, kind) > 0 && ask(mpi, IS_FINALIZED) == 0 &&
                    ask(mpi, IS_INITIALIZED) == 1;
    Py_XDECREF(kind);
    if (!is_usual && !call_check(object, "_check_running")) return -1;
    if (!PyObject_IsTrue(comm)) {
        PyErr_SetString(PyExc_ValueError, "comm is MPI.COMM_NULL: a null or freed communicator");
    } else if (ask(comm, IS_INTER) == 1) {
        PyErr_SetString(PyExc_ValueError,
                        "comm is an intercommunicator; efp needs an intracommunicator");
    }
    self->size = ask(comm, GET_SIZE);
    if (self->size > EFP_MAX_RANKS)
        PyErr_Format(PyExc_ValueError, "comm has %zd ranks, above MAX_RANKS (%d)", self->size,
                     EFP_MAX_RANKS);
    if (PyErr_Occurred() || (self->size == 1 && !call_check(object, "_check_launcher"))) return -1;
    Py_XSETREF(self->in_place, PyObject_GetAttr(mpi, names[IN_PLACE]));
    return self->in_place && read_capacity(self, capacity) ? 0 : -1;
}

static void destroy(PyObject *object) {
    RanksObject *self = (RanksObject *)object;
    Py_XDECREF(self->comm);
    Py_XDECREF(self->mpi);
    Py_XDECREF(self->in_place);
    Py_TYPE(object)->tp_free(object);
}

static PyMemberDef members[] = {
    {"comm", T_OBJECT, offsetof(RanksObject, comm), READONLY, NULL},
    {"mpi", T_OBJECT, offsetof(RanksObject, mpi), READONLY, NULL},
    {"size", T_PYSSIZET, offsetof(RanksObject, size), READONLY, NULL},
    {"capacity", T_PYSSIZET, offsetof(RanksObject, capacity), READONLY, NULL},
    {0},
};

static PyMethodDef methods[] = {
    {"exchange", (PyCFunction)(void (*)(void))exchange, METH_VARARGS | METH_KEYWORDS, NULL},
    {"_exchange_arrays", exchange_arrays, METH_VARARGS, NULL},
    {"agree_then", agree_then, METH_VARARGS, NULL},
    {"__enter__", enter, METH_NOARGS, NULL},
    {"__exit__", (PyCFunction)(void (*)(void))leave, METH_FASTCALL, NULL},
    {0},
};

PyTypeObject RanksType = {
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0).tp_name = "efp._core.Ranks",
    .tp_basicsize = sizeof(RanksObject),
    .tp_flags = Py_TPFLAGS_BASETYPE,
    .tp_dealloc = destroy,
    .tp_methods = methods,
    .tp_members = members,
    .tp_init = initialize,
    .tp_new = PyType_GenericNew,
};

bool add_ranks_types(PyObject *module) {
    static const char *const texts[NAMES] = {
        "mpi4py.MPI", "Comm",      "IN_PLACE", "Is_finalized", "Is_initialized", "Is_inter",
        "Get_size",   "Allreduce", "Scan",     "Alltoall",     "Allgather",      "Alltoallv"};
    static PyStructSequence_Field fields[] = {{"dtype", NULL}, {"any_flag", NULL}, {0}};
    for (int i = 0; i < NAMES; i++) {
        names[i] = PyUnicode_InternFromString(texts[i]);
        if (!names[i]) return false;
    }
    AgreementType =
        PyStructSequence_NewType(&(PyStructSequence_Desc){"efp._core.Agreement", NULL, fields, 2});
    return AgreementType && PyModule_AddType(module, AgreementType) == 0 &&
           PyModule_AddType(module, &RanksType) == 0;
}

static PyObject *array_is_large(PyObject *Py_UNUSED(module), PyObject *args) {
    Py_ssize_t elements = 0, ranks = 0, capacity = 0;
    if (!PyArg_ParseTuple(args, "nnn", &elements, &ranks, &capacity)) return NULL;
    return PyBool_FromLong(
        efp_array_is_large(&default_engine, (size_t)elements, (size_t)ranks, (size_t)capacity));
}

static PyObject *pack_iallreduce(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *totals = NULL, *call = NULL;
    efp_exchange round = {.planes = planes_of(SUM_REAL)};
    Py_ssize_t capacity = IALLREDUCE_TOTALS;
    if (!PyArg_ParseTuple(args, "OU|n", &totals, &call, &capacity) ||
        (totals != Py_None && !describe(&round, totals, call)))
        return NULL;
    size_t words = efp_iallreduce_words((size_t)capacity);
    PyObject *message = PyArray_EMPTY(1, &(npy_intp){(npy_intp)words}, NPY_DOUBLE, 0);
    if (message) efp_exchange_pack(&round, PyArray_DATA((PyArrayObject *)message), words);
    return message;
}

static PyObject *unpack_iallreduce(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *totals = NULL, *call = NULL;
    PyArrayObject *message = NULL;
    Py_ssize_t ranks = 0;
    efp_exchange round = {.planes = planes_of(SUM_REAL)};
    if (!PyArg_ParseTuple(args, "OUO!n", &totals, &call, &PyArray_Type, &message, &ranks) ||
        !describe(&round, totals, call))
        return NULL;
    round.ranks = (size_t)ranks;
    bool finished = false;
    efp_status status = efp_exchange_unpack(&round, PyArray_DATA(message),
                                            (size_t)PyArray_SIZE(message), &finished);
    if (!finished)
        PyErr_SetString(
            PyExc_OverflowError,
            "iallreduce cannot send a count of over 2**72 NaNs or infinities; use allreduce");
    return status || !finished ? raise_for_call(status, call) : Py_NewRef(Py_None);
}

PyMethodDef exchange_functions[] = {
    {"array_is_large", array_is_large, METH_VARARGS, NULL},
    {"pack_iallreduce", pack_iallreduce, METH_VARARGS, NULL},
    {"unpack_iallreduce", unpack_iallreduce, METH_VARARGS, NULL},
    {0},
};
