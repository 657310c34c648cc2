/* The module, its settings, and the one place where a status becomes an exception. */
#define EFP_IMPORTS_NUMPY
#include "binding.h"

#include <time.h>

#include "../core/bytes.h"
#include "../core/exchange.h"

enum { RELEASE_WORK = 1 << 14, THREAD_WORK = 1 << 19 };

efp_engine default_engine;
static PyObject *count_threads; /* asked before each large call */
static PyObject *RankError, *MismatchError, *TransportError;

PyObject *exception_for(efp_status status) {
    switch (status) {
    case EFP_NO_MEMORY:
        return PyExc_MemoryError;
    case EFP_OUT_OF_RANGE:
    case EFP_INTEGER_OVERFLOW:
        return PyExc_OverflowError;
    case EFP_ZERO_WEIGHT:
        return PyExc_ZeroDivisionError;
    case EFP_TRANSPORT_LOW_BITS:
    case EFP_TRANSPORT_TOO_LARGE:
    case EFP_TRANSPORT_DAMAGED:
    case EFP_TOO_MANY_RANKS:
        return TransportError;
    case EFP_RANK_FAILED:
        return RankError;
    case EFP_MISMATCH:
        return MismatchError;
    default:
        return PyExc_ValueError;
    }
}

PyObject *raise_status(efp_status status) {
    /* The core's own words name a remedy in C. */
    const char *text =
        status == EFP_TRANSPORT_LOW_BITS
            ? "a total has bits below 2**-108, which the transport cannot hold; the Fortran codes "
              "cut each summand there, and accumulate(truncate(a)) gives their bins"
            : efp_describe(status);
    if (!PyErr_Occurred()) PyErr_SetString(exception_for(status), text);
    return NULL;
}

/* Taking the GIL may mean waiting for it, so this does so only now and then. */
static bool signal_raised(void *context) {
    engine_call *call = context;
    double interval = call->engine.small_pieces ? 0 : 0.05;
    fpu_state mode = fpu_read();
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    double now = (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
    bool raised = false;
    if (call->next_poll == 0) call->next_poll = now + interval;
    if (now >= call->next_poll) {
        call->next_poll = now + interval;
        fpu_write(call->callers_mode); /* a signal handler runs in it */
        PyEval_RestoreThread(call->released);
        raised = PyErr_CheckSignals() < 0;
        call->released = PyEval_SaveThread();
    }
    fpu_leave(mode);
    return raised;
}

bool begin_call(engine_call *call, double work) {
    *call = (engine_call){.engine = default_engine};
    if (work >= THREAD_WORK || default_engine.small_pieces) {
        PyObject *threads = PyObject_CallNoArgs(count_threads);
        call->engine.threads = threads ? (int)PyLong_AsLong(threads) : -1;
        Py_XDECREF(threads);
        if (PyErr_Occurred()) return false;
    }
    if (work >= RELEASE_WORK) {
        call->poll = (efp_poll){.interrupted = signal_raised, .context = call};
        call->engine.poll = &call->poll;
        call->callers_mode = fpu_read();
        call->released = PyEval_SaveThread();
    }
    return true;
}

void end_call(engine_call *call) {
    if (call->released) PyEval_RestoreThread(call->released);
}

static PyObject *configure(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *name = NULL;
    PyObject *counter = NULL;
    if (!PyArg_ParseTuple(args, "zO", &name, &counter)) return NULL;
    efp_engine engine;
    efp_status status = efp_engine_start(&engine, name);
    if (status) return raise_status(status);
    engine.small_pieces = default_engine.small_pieces;
    default_engine = engine;
    Py_XSETREF(count_threads, Py_NewRef(counter));
    Py_RETURN_NONE;
}

static PyObject *use_small_pieces(PyObject *Py_UNUSED(module), PyObject *wanted) {
    default_engine.small_pieces = wanted == Py_True;
    Py_RETURN_NONE;
}

#define OPTIONAL_LOOP(name) {#name, true},
#define FALLBACK_LOOP(name) {#name, false},
static const struct {
    const char *name;
    bool is_optional;
} loops[] = {EACH_COUNTED_LOOP(OPTIONAL_LOOP, FALLBACK_LOOP)};

static PyObject *set_switches(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *off = NULL;
    int is_counting = 0;
    if (!PyArg_ParseTuple(args, "Op", &off, &is_counting)) return NULL;
    for (int i = 0; i < COUNTED_LOOPS; i++) {
        PyObject *name = PyUnicode_FromString(loops[i].name);
        int is_off = name ? PySequence_Contains(off, name) : -1;
        Py_XDECREF(name);
        if (is_off < 0) return NULL;
        efp_switches.is_off[i] = is_off;
        efp_switches.counts[i] = 0;
    }
    efp_switches.is_counting = is_counting;
    Py_RETURN_NONE;
}

static PyObject *counted_loops(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    PyObject *list = PyList_New(COUNTED_LOOPS);
    for (int i = 0; list && i < COUNTED_LOOPS; i++) {
        PyObject *row = Py_BuildValue("sNn", loops[i].name, PyBool_FromLong(loops[i].is_optional),
                                      (Py_ssize_t)efp_switches.counts[i]);
        if (!row || PyList_SetItem(list, i, row) < 0) Py_CLEAR(list);
    }
    return list;
}

static PyObject *kernel(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    return PyUnicode_FromString(default_engine.kernel->name);
}

static PyObject *has_kernel(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *name = NULL;
    return PyArg_ParseTuple(args, "s", &name) ? PyBool_FromLong(efp_find_kernel(name) != NULL)
                                              : NULL;
}

static PyObject *call_in_default_mode(PyObject *Py_UNUSED(module), PyObject *function) {
    fpu_state saved = fpu_enter();
    PyObject *result = PyObject_CallNoArgs(function);
    fpu_leave(saved);
    return result;
}

static PyObject *error_for(PyObject *Py_UNUSED(module), PyObject *number) {
    efp_status status = (efp_status)PyLong_AsLong(number);
    return PyErr_Occurred()
               ? NULL
               : PyObject_CallFunction(exception_for(status), "s", efp_describe(status));
}

static PyMethodDef functions[] = {
    {"error_for", error_for, METH_O, NULL},
    {"call_in_default_mode", call_in_default_mode, METH_O, NULL},
    {"configure", configure, METH_VARARGS, NULL},
    {"use_small_pieces", use_small_pieces, METH_O, NULL},
    {"set_switches", set_switches, METH_VARARGS, NULL},
    {"counted_loops", counted_loops, METH_NOARGS, NULL},
    {"kernel", kernel, METH_NOARGS, NULL},
    {"has_kernel", has_kernel, METH_VARARGS, NULL},
    {0},
};

static bool add_exception(PyObject *module, PyObject **type, const char *name, PyObject *base,
                          const char *doc) {
    *type = PyErr_NewExceptionWithDoc(name, doc, base, NULL);
    return *type && PyModule_AddObjectRef(module, name + strlen("efp."), *type) == 0;
}

static bool add_constants(PyObject *module) {
#define CONSTANT(name) \
    {                  \
        #name, name    \
    }
    const struct {
        const char *name;
        long value;
    } constants[] = {
        {"DIGITS", EFP_DIGITS},
        {"PREC_WIDTH", EFP_PREC_WIDTH},
        {"TRANSPORT_WIDTH", EFP_TRANSPORT_WIDTH},
        {"MAX_RANKS", EFP_MAX_RANKS},
        {"TOTAL", 1 << TOTAL},
        {"MEAN", 1 << MEAN},
        {"VARIANCE", 1 << VARIANCE},
        {"STD", 1 << STD},
        {"NORM", 1 << NORM},
        {"COVARIANCE", 1 << COVARIANCE},
        {"CORRELATION", 1 << CORRELATION},
        {"REGRESSION", 1 << REGRESSION},
        {"COMPUTE_ADDRESS", (long)(intptr_t)compute_for_compiled},
        {"LAST_STATUS", EFP_UNKNOWN_SIZE},
        CONSTANT(SKIP_NAN),
        CONSTANT(CONJUGATE),
        CONSTANT(NARROW_INTEGERS),
        CONSTANT(ZERO_WEIGHT_RAISES),
        CONSTANT(WEIGHTED),
        CONSTANT(COUNTED),
        CONSTANT(MASKED),
        CONSTANT(OF_VECTORS),
        CONSTANT(UNROUNDED),
        CONSTANT(CUMULATIVE),
        CONSTANT(SUM_REAL),
        CONSTANT(SUM_IMAG),
        CONSTANT(SQUARES),
        CONSTANT(WEIGHT_REAL),

        CONSTANT(PLANES_PER_QUANTITY),
        CONSTANT(PLANES),
        CONSTANT(KIND_COMPLEX),
        CONSTANT(KIND_MOMENTS),
        CONSTANT(KIND_PARTIAL),
        CONSTANT(ALL_RANKS),
        CONSTANT(UP_TO_THIS_RANK),
        CONSTANT(BEFORE_THIS_RANK),
        CONSTANT(IALLREDUCE_TOTALS),
        CONSTANT(IALLREDUCE_MOST_TOTALS),
    };
#undef CONSTANT
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++) {
        if (PyModule_AddIntConstant(module, constants[i].name, constants[i].value)) return false;
    }
    return true;
}

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "efp._core", .m_size = -1,
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__core(void) {
    if (PyArray_ImportNumPyAPI() < 0) return NULL;
    PyObject *module = PyModule_Create(&definition);
    bool ready =
        module && add_constants(module) && PyModule_AddType(module, &TotalsType) == 0 &&
        add_ranks_types(module) && PyModule_AddFunctions(module, plain_functions) == 0 &&
        PyModule_AddFunctions(module, plain_group_functions) == 0 &&
        PyModule_AddFunctions(module, reduction_functions) == 0 &&
        PyModule_AddFunctions(module, exchange_functions) == 0 &&
        PyModule_AddFunctions(module, totals_functions) == 0 &&
        add_exception(module, &RankError, "efp.RankError", PyExc_RuntimeError,
                      "Another rank failed in this collective call, and raised its own error.") &&
        add_exception(module, &MismatchError, "efp.MismatchError", PyExc_ValueError,
                      "The ranks disagree on the operation, its options, shape, dtype or keys.") &&
        add_exception(module, &TransportError, "efp.TransportError", PyExc_ValueError,
                      "A total or a buffer does not fit the seven-double transport.");
#ifdef Py_GIL_DISABLED
    ready = ready && PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED) == 0;
#endif
    if (!ready) Py_CLEAR(module);
    return module;
}
