/* The one place where a status becomes an exception. */
#include "binding.h"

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

static PyObject *error_for(PyObject *Py_UNUSED(module), PyObject *number) {
    efp_status status = (efp_status)PyLong_AsLong(number);
    return PyErr_Occurred()
               ? NULL
               : PyObject_CallFunction(exception_for(status), "s", efp_describe(status));
}

static bool add_exception(PyObject *module, PyObject **type, const char *name, PyObject *base,
                          const char *doc) {
    *type = PyErr_NewExceptionWithDoc(name, doc, base, NULL);
    return *type && PyModule_AddObjectRef(module, name + strlen("efp."), *type) == 0;
}

bool add_errors(PyObject *module) {
    static PyMethodDef functions[] = {{"error_for", error_for, METH_O, NULL}, {0}};
    return PyModule_AddFunctions(module, functions) == 0 &&
           add_exception(
               module, &RankError, "efp.RankError", PyExc_RuntimeError,
               "Another rank failed in this collective call, and raised its own error.") &&
           add_exception(
               module, &MismatchError, "efp.MismatchError", PyExc_ValueError,
               "The ranks disagree on the operation, its options, shape, dtype or keys.") &&
           add_exception(module, &TransportError, "efp.TransportError", PyExc_ValueError,
                         "A total or a buffer does not fit the format of to_transport.");
}
