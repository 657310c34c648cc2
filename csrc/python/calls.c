/* What surrounds a call: its threads, the GIL, Ctrl-C and the floating-point mode. */
#include "binding.h"

#include <time.h>

enum { RELEASE_WORK = 1 << 14, THREAD_WORK = 1 << 19 };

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

static PyObject *call_in_default_mode(PyObject *Py_UNUSED(module), PyObject *function) {
    fpu_state saved = fpu_enter();
    PyObject *result = PyObject_CallNoArgs(function);
    fpu_leave(saved);
    return result;
}

PyMethodDef call_functions[] = {
    {"call_in_default_mode", call_in_default_mode, METH_O, NULL},
    {0},
};
