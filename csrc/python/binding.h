/* What the files of the binding share. The binding translates, and holds no arithmetic.
 * Each file calls only those that are named before it here, and plain.c and module.c come last. */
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

/* An operation has bit number `form` set, and any of these flags: see efp/_operation.py. */
enum {
    SKIP_NAN = 1 << 12,
    CONJUGATE = 1 << 13,
    NARROW_INTEGERS = 1 << 14,
    ZERO_WEIGHT_RAISES = 1 << 15,
    WEIGHTED = 1 << 16,
    COUNTED = 1 << 17,
    MASKED = 1 << 18,
    OF_VECTORS = 1 << 19,
    UNROUNDED = 1 << 20,
    CUMULATIVE = 1 << 21,
    UNBIASED = 1 << 22,
    PEARSON = 1 << 23,
    SQUARES_WEIGHTS = 1 << 24,
    TIMES_WEIGHT = 1 << 25
};
_Static_assert(1 << FORMS <= SKIP_NAN, "each form has a bit below the flags");

static inline efp_form form_of(int operation) {
    return (efp_form)__builtin_ctz((unsigned)operation | SKIP_NAN);
}

/* errors.c */

PyObject *exception_for(efp_status status);
/* Sets the exception for `status`, unless one is set, and returns NULL. */
PyObject *raise_status(efp_status status);
bool add_errors(PyObject *module);

/* settings.c. Only the import and tests set these, while no other thread is in a call. */

extern efp_engine default_engine;
extern PyObject *count_threads; /* asked before each large call */

/* calls.c */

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

/* matrices.c */

bool read_index_array(PyArrayObject *array, efp_indices *indices);
bool read_compressed_rows(PyArrayObject *starts, PyArrayObject *columns, PyArrayObject *weights,
                          efp_input *input);
/* Reads the selection's fourth item, whose entries take the place of the weights. */
bool read_matrix(PyObject *given, efp_input *input);

/* arrays.c. Functions that return bool or a pointer set an exception when they fail. */

bool import_numpy(void);
bool read_dtype(PyArray_Descr *dtype, efp_operand *operand);
/* Returns false, with no exception, unless it is a Python float or a small Python integer. */
bool read_plain_number(PyObject *given, double *number);
bool read_axes(PyObject *axis, int dimensions, int operation, uint64_t *reduced);
/* For a form of two variables, `values` is the tuple (values, covariate). */
static inline PyArrayObject *values_of(PyObject *values) {
    return (PyArrayObject *)(PyTuple_Check(values) ? PyTuple_GET_ITEM(values, 0) : values);
}
/* `weights` may be None, and efp/_core.pyi describes `selection`. */
bool read_input(int operation, PyObject *values, PyObject *weights, PyObject *selection,
                efp_input *input);
/* Makes `keys`, which broadcast to the values, the GROUP operand. */
bool read_keys(PyArrayObject *keys, PyArrayObject *values, efp_input *input);
/* Numbers the elements of the axes in `chosen` in C order, for `operand`. Returns their count. */
size_t number_elements(efp_input *input, uint64_t chosen, int operand);
PyArray_Descr *result_dtype(int operation, PyArray_Descr *values, PyArray_Descr *weights);

static inline PyArray_Descr *dtype_of(PyObject *array) {
    return array == Py_None ? NULL : PyArray_DESCR(values_of(array));
}

/* totals_object.c and totals_type.c */

extern PyTypeObject TotalsType;

/* Takes over `totals`, and raises if `status` is a failure. */
PyObject *wrap_totals(efp_status status, efp_totals *totals);
/* What a Totals object holds now, which no later change affects. The caller destroys it. */
efp_totals *share_totals(PyObject *object);
/* The totals of a Totals object that no other thread has. */
efp_totals *totals_to_change(PyObject *object);

/* reductions.c. The arguments are those of the module's functions of like name. */

unsigned planes_for_operation(int operation);
PyArray_Descr *pair_dtype(int operation, PyObject *pair);
PyObject *reduce_array(int operation, PyObject *values, PyObject *weights, PyObject *axis,
                       PyObject *keepdims, PyObject *selection, PyObject *rounding, PyObject *out);
/* `args` has the five that come before the selection. */
PyObject *extreme_array(PyObject *const *args, PyObject *selection);
/* The total of each group over all axes, as the type numbered `dtype`. */
PyObject *tally_input(efp_input *input, int dtype);
/* Takes over `dtype`. */
PyObject *reduce_input(int operation, efp_input *input, PyObject *axis, PyObject *keepdims,
                       PyArray_Descr *dtype);
/* Sums over all but the first `kept` axes. Takes over `dtype`. */
PyObject *sum_last_axes(int operation, efp_input *input, int kept, PyArray_Descr *dtype,
                        bool in_fortran_order);
/* Returns Totals, and sets their shape unless that is NULL. */
PyObject *accumulate_array(int operation, PyObject *values, PyObject *weights, PyObject *axis,
                           PyObject *keepdims, PyObject *selection, PyObject **shape);
PyObject *round_scalar(int operation, PyObject *totals, int dtype);

/* scans.c */

PyObject *scan_array(int operation, PyObject *values, PyObject *weights, PyObject *axis,
                     const efp_windows *windows, PyObject *selection, PyObject *rounding,
                     PyObject *out, const efp_totals *start);
/* The short cut of windows. It returns None for what the general route must take or refuse. */
PyObject *plain_windows(int operation, PyObject *values, PyObject *weights, PyObject *axis,
                        PyObject *window, PyObject *selection);

/* integrals.c */

extern PyMethodDef integral_functions[];

/* plain_groups.c. A short cut returns None for a call that it leaves to the general route. */

/* The selection's third item, for `by` and `groups` as the user gave them. */
PyObject *plain_grouping(int operation, PyArrayObject *values, PyObject *axis, PyObject *by,
                         PyObject *groups);
/* As efp_largest_id, among the elements of `selection`. */
bool find_largest_id(PyArrayObject *ids, PyObject *selection, int64_t least, double *largest);

/* grouped_scans.c */

extern PyMethodDef grouped_scan_functions[];

/* ranks_type.c */

extern PyTypeObject RanksType;

/* The arguments of Ranks.exchange. `dtype` and `flag` become what the ranks agree on. */
typedef struct {
    PyObject *call, *totals;
    unsigned planes;
    int scope, dtype, votes_on_dtype, flag, is_last;
} ranks_round;

/* NumPy has two numbers for each 64-bit integer. */
int usual_number(int dtype);
bool ranks_exchange(PyObject *ranks, ranks_round *round);
/* efp_compute for efp.numba, with a Ranks or NULL. It needs no GIL. */
efp_status compute_for_compiled(efp_statistic statistic, const efp_array *values,
                                const efp_array *weights, const efp_array *mask, PyObject *ranks,
                                efp_type type, void *result);
/* The start and the end of a `with` block. */
void ranks_enter(PyObject *ranks);
bool ranks_leave(PyObject *ranks, bool failed);
/* For a collective of efp.h that ends the `with` block's call. It has no `rank`. */
efp_ranks ranks_for_last_call(PyObject *ranks);
/* As raise_status, but a mismatch names this rank's call. */
PyObject *raise_for_named_call(efp_status status, const char *call);
bool add_ranks_types(PyObject *module);

/* neighbours_type.c */

extern PyTypeObject NeighboursType;

extern PyMethodDef setting_functions[], call_functions[], reduction_functions[], scan_functions[],
    exchange_functions[], totals_functions[], plain_functions[], plain_group_functions[],
    plain_product_functions[], plain_sparse_functions[], sorting_functions[];

#endif
