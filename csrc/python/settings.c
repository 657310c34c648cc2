/* The choice of kernel and threads, and the switches of tests and benchmarks. */
#include "binding.h"

efp_engine default_engine;
PyObject *count_threads;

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
#define NEEDED_LOOP(name) {#name, false},
static const struct {
    const char *name;
    bool is_optional;
} loops[] = {EACH_COUNTED_LOOP(NEEDED_LOOP, OPTIONAL_LOOP, NEEDED_LOOP)};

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

PyMethodDef setting_functions[] = {
    {"configure", configure, METH_VARARGS, NULL},
    {"use_small_pieces", use_small_pieces, METH_O, NULL},
    {"set_switches", set_switches, METH_VARARGS, NULL},
    {"counted_loops", counted_loops, METH_NOARGS, NULL},
    {"kernel", kernel, METH_NOARGS, NULL},
    {"has_kernel", has_kernel, METH_VARARGS, NULL},
    {0},
};
