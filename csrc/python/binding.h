/* What the files of the binding share. The binding translates, and holds no arithmetic. */
#ifndef EFP_BINDING_H
#define EFP_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL efp_numpy_api
#ifndef EFP_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include "../engine/engine.h"

/* An operation is an efp_form with these flags. */
enum {
    FORM_MASK = 7,
    SKIP_NAN = 1 << 3,
    CONJUGATE = 1 << 4,
    NARROW_INTEGERS = 1 << 5, /* a total keeps the integer dtype, as in numpy.dot */
    ZERO_WEIGHT_RAISES = 1 << 6,
    WEIGHTED = 1 << 7,
    COUNTED = 1 << 8, /* the contributions are counted */
    MASKED = 1 << 9   /* and the result comes with a mask of the outputs that had none */
};

/* module.c */

extern efp_engine default_engine;

PyObject *exception_for(efp_status status);
/* Sets the exception for `status`, unless one is set, and returns NULL. */
PyObject *raise_status(efp_status status);

/* Between these two the GIL is released and Ctrl-C is polled, if `work` (in elements) repays that.
 */
typedef struct {
    efp_engine engine;
    efp_poll poll;
    PyThreadState *released;
    fpu_state callers_mode;
    double next_poll; /* in seconds */
} engine_call;
bool begin_call(engine_call *call, double work);
void end_call(engine_call *call);

/* arrays.c. Functions that return bool or a pointer set an exception when they fail. */

bool read_dtype(PyArray_Descr *dtype, efp_operand *operand);
bool read_axes(PyObject *axis, int dimensions, int operation, uint64_t *reduced);
/* `weights` may be None, and `selection` is None or (((mask, drops), ...), block edges or None). */
bool read_input(int operation, PyObject *values, PyObject *weights, PyObject *selection,
                efp_input *input);
/* Numbers the elements of the axes in `chosen` in C order, for `operand`. Returns their count. */
size_t number_elements(efp_input *input, uint64_t chosen, int operand);
PyArray_Descr *result_dtype(int operation, PyArray_Descr *values, PyArray_Descr *weights);

/* totals_type.c */

typedef struct {
    PyObject ob_base;
    efp_totals *totals; /* a call that releases the GIL reads a share of them */
} TotalsObject;

extern PyTypeObject TotalsType, RanksType;

/* Takes over `totals`, and raises if `status` is a failure. */
PyObject *wrap_totals(efp_status status, efp_totals *totals);
/* The totals of a Totals object, which nothing else is reading. */
efp_totals *totals_to_change(PyObject *object);

extern PyMethodDef reduction_functions[], exchange_functions[], totals_functions[];

#endif
