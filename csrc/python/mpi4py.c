/* Runs the exchange over mpi4py's own methods, so that one binary serves every MPI library. */
#include "binding.h"

#include "../core/exchange.h"

typedef struct {
    PyObject *comm, *in_place;
} peers;

static int call_in_place(const peers *with, const char *method, double *buffer, size_t length) {
    PyObject *array =
        PyArray_SimpleNewFromData(1, &(npy_intp){(npy_intp)length}, NPY_DOUBLE, buffer);
    PyObject *none =
        array ? PyObject_CallMethod(with->comm, method, "OO", with->in_place, array) : NULL;
    Py_XDECREF(array);
    Py_XDECREF(none);
    return none == NULL;
}

/* MPI_SUM is the default operation of both. */
static int sum(void *with, double *buffer, size_t length) {
    return call_in_place(with, "Allreduce", buffer, length);
}
static int scan(void *with, double *buffer, size_t length) {
    return call_in_place(with, "Scan", buffer, length);
}

static bool describe(efp_exchange *exchange, PyObject *totals, const char *call, Py_ssize_t size) {
    if (totals == Py_None) return true;
    if (!Py_IS_TYPE(totals, &TotalsType)) return false;
    exchange->totals = ((TotalsObject *)totals)->totals;
    exchange->signature = efp_sign(exchange->totals->count, call, (size_t)size);
    return true;
}

/* The ranks vote on a dtype. Those with an empty piece decide only if there are no others. */
enum { VOTERS, VOTE_SUM, VOTE_SQUARES, ALL_SUM, ALL_SQUARES, RAISED_FLAGS };
_Static_assert(RAISED_FLAGS + 1 == VOTES, "the header must hold the votes");

static PyObject *count_votes(const efp_exchange *exchange) {
    const double *votes = exchange->votes;
    long dtype = NPY_DOUBLE;
    if (votes[VOTERS] > 0) {
        if (!efp_unanimous(votes[VOTERS], votes[VOTE_SUM], votes[VOTE_SQUARES]))
            return raise_status(EFP_MISMATCH);
        dtype = (long)(votes[VOTE_SUM] / votes[VOTERS]);
    } else if (efp_unanimous((double)exchange->ranks, votes[ALL_SUM], votes[ALL_SQUARES])) {
        dtype = (long)votes[ALL_SUM] / (long)exchange->ranks;
    }
    return Py_BuildValue("NN", PyArray_DescrFromType((int)dtype),
                         PyBool_FromLong(votes[RAISED_FLAGS] > 0));
}

static PyObject *exchange(PyObject *Py_UNUSED(module), PyObject *args) {
    peers with;
    PyObject *totals = NULL;
    PyArray_Descr *dtype = NULL;
    const char *call = NULL;
    Py_ssize_t size = 0, ranks = 0;
    int scope = ALL_RANKS, has_say = 0, flag = 0;
    efp_exchange round = {0};
    if (!PyArg_ParseTuple(args, "OOnOs#|IiO!pp", &with.comm, &with.in_place, &ranks, &totals, &call,
                          &size, &round.planes, &scope, &PyArrayDescr_Type, &dtype, &has_say,
                          &flag) ||
        !describe(&round, totals, call, size)) {
        return raise_status(EFP_BAD_ARGUMENT);
    }
    round.ranks = (size_t)ranks;
    round.scope = (efp_scope)scope;
    int vote = dtype ? dtype->type_num : NPY_DOUBLE;
    if (vote == NPY_LONGLONG || vote == NPY_ULONGLONG)
        vote = vote == NPY_LONGLONG ? NPY_INT64 : NPY_UINT64;
    if (dtype)
        memcpy(round.votes,
               (double[VOTES]){has_say, has_say * vote, has_say * vote * vote, vote, vote * vote,
                               flag},
               sizeof round.votes);
    efp_status status = efp_exchange_run(&round, (efp_channel){sum, scan, &with});
    if (status) return raise_status(status);
    return dtype ? count_votes(&round) : Py_NewRef(Py_None);
}

static PyObject *pack_lone_message(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *totals = NULL;
    const char *call = NULL;
    Py_ssize_t size = 0;
    efp_exchange round = {.planes = planes_of(SUM_REAL)};
    if (!PyArg_ParseTuple(args, "Os#", &totals, &call, &size) ||
        !describe(&round, totals, call, size))
        return raise_status(EFP_BAD_ARGUMENT);
    PyObject *message = PyArray_EMPTY(1, &(npy_intp){LONE_MESSAGE_WORDS}, NPY_DOUBLE, 0);
    if (message)
        efp_exchange_pack(&round, PyArray_DATA((PyArrayObject *)message), LONE_MESSAGE_WORDS);
    return message;
}

static PyObject *unpack_lone_message(PyObject *Py_UNUSED(module), PyObject *args) {
    TotalsObject *totals = NULL;
    PyArrayObject *message = NULL;
    Py_ssize_t ranks = 0;
    if (!PyArg_ParseTuple(args, "O!O!n", &TotalsType, &totals, &PyArray_Type, &message, &ranks))
        return NULL;
    efp_exchange round = {
        .totals = totals->totals, .planes = planes_of(SUM_REAL), .ranks = (size_t)ranks};
    bool finished = false;
    efp_status status =
        efp_exchange_unpack(&round, PyArray_DATA(message), LONE_MESSAGE_WORDS, &finished);
    if (!finished)
        PyErr_SetString(
            PyExc_OverflowError,
            "a poison count is above 2**72, which iallreduce cannot send; use allreduce");
    return status || !finished ? raise_status(status) : Py_NewRef(Py_None);
}

PyMethodDef exchange_functions[] = {
    {"exchange", exchange, METH_VARARGS, NULL},
    {"pack_lone_message", pack_lone_message, METH_VARARGS, NULL},
    {"unpack_lone_message", unpack_lone_message, METH_VARARGS, NULL},
    {0},
};
