/* Sorts the entries of a sparse matrix by their rows, or by any other keys. Another thread may
 * change the keys, so each is checked whenever it is read. */
#include "binding.h"

/* Returns false unless the keys are in range and never fall. `starts` holds zeros. */
EFP_INLINE bool find_starts_in_order(efp_indices keys, size_t n, size_t count, npy_intp *starts) {
    for (size_t i = 0, last = 0; i < n; i++) {
        const size_t key = efp_index_at(keys, i);
        if (key < last || key >= count) return false;
        starts[key + 1] = (npy_intp)i + 1;
        last = key;
    }
    npy_intp end = 0;
    for (size_t key = 1; key <= count; key++) starts[key] = end = GREATEST(end, starts[key]);
    return true;
}

/* A counting sort, which keeps the order of equal keys. `order` holds zeros. */
EFP_INLINE bool find_order(efp_indices keys, size_t n, size_t count, npy_intp *starts,
                           npy_intp *order) {
    memset(starts, 0, (count + 1) * sizeof *starts);
    for (size_t i = 0; i < n; i++) {
        const size_t key = efp_index_at(keys, i);
        if (key >= count) return false;
        starts[key]++;
    }
    for (size_t key = 0; key < count; key++) starts[key + 1] += starts[key];
    for (size_t i = n; i-- > 0;) {
        const size_t key = efp_index_at(keys, i);
        if (key >= count || starts[key] == 0) return false;
        order[--starts[key]] = (npy_intp)i;
    }
    return true;
}

static PyObject *sort_keys(PyObject *Py_UNUSED(module), PyObject *args) {
    PyArrayObject *given = NULL;
    npy_intp count = 0;
    efp_indices keys;
    if (!PyArg_ParseTuple(args, "O!n", &PyArray_Type, &given, &count) ||
        !read_index_array(given, &keys))
        return NULL;
    if (count < 0 || count == NPY_MAX_INTP) return raise_status(EFP_BAD_ARGUMENT);
    npy_intp n = PyArray_SIZE(given), length = count + 1;
    PyObject *starts = PyArray_ZEROS(1, &length, NPY_INTP, 0);
    if (!starts) return NULL;
    npy_intp *data = PyArray_DATA((PyArrayObject *)starts);
    PyThreadState *released = PyEval_SaveThread();
    bool is_done = find_starts_in_order(keys, (size_t)n, (size_t)count, data);
    PyEval_RestoreThread(released);
    if (is_done) return Py_BuildValue("NO", starts, Py_None);
    PyObject *order = PyArray_ZEROS(1, &n, NPY_INTP, 0);
    if (order) {
        released = PyEval_SaveThread();
        is_done =
            find_order(keys, (size_t)n, (size_t)count, data, PyArray_DATA((PyArrayObject *)order));
        PyEval_RestoreThread(released);
    }
    if (is_done) return Py_BuildValue("NN", starts, order);
    Py_DECREF(starts);
    Py_XDECREF(order);
    return raise_status(EFP_BAD_ID);
}

PyMethodDef sorting_functions[] = {
    {"sort_keys", sort_keys, METH_VARARGS, NULL},
    {0},
};
