/* Ufuncs like NumPy's fmax and fmin. At a signalling NaN, such as R's NA, those forget what came
 * before, and these skip it like any other. */
#include "binding.h"

#include <numpy/ufuncobject.h>

#include "../core/fpu.h"

enum { CHAINS = 16 }; /* independent comparisons, which the compiler makes into vectors */

/* NOLINTBEGIN(bugprone-macro-parentheses,misc-redundant-expression): a type, an operator, NaN */
#define DEFINE_LOOP(name, type, beats)                                                            \
    EFP_INLINE type name##_of_two(type a, type b) { return ((b beats a) | (a != a)) ? b : a; }    \
                                                                                                  \
    /* Once `found` is a number, a comparison alone skips NaN. */                                 \
    EFP_INLINE type name##_of_row(type found, const type *row, npy_intp step, npy_intp n) {       \
        npy_intp done = 0;                                                                        \
        while (done < n && found != found) found = row[step * done++];                            \
        if (n - done >= (npy_intp)2 * CHAINS) {                                                   \
            type best[CHAINS];                                                                    \
            for (int i = 0; i < CHAINS; i++) best[i] = found;                                     \
            for (; n - done >= CHAINS; done += CHAINS) {                                          \
                const type *next = row + step * done;                                             \
                _Pragma("GCC unroll 8") for (int i = 0; i < CHAINS; i++) best[i] =                \
                    next[step * i] beats best[i] ? next[step * i] : best[i];                      \
            }                                                                                     \
            for (int i = 0; i < CHAINS; i++) found = best[i] beats found ? best[i] : found;       \
        }                                                                                         \
        for (; done < n; done++) found = row[step * done] beats found ? row[step * done] : found; \
        return found;                                                                             \
    }                                                                                             \
                                                                                                  \
    static void name(char **data, const npy_intp *lengths, const npy_intp *steps, void *unused) { \
        (void)unused;                                                                             \
        const npy_intp size = sizeof(type);                                                       \
        npy_intp n = lengths[0];                                                                  \
        const type *a = (const type *)data[0];                                                    \
        const type *b = (const type *)data[1];                                                    \
        type *out = (type *)data[2];                                                              \
        fpu_state saved = fpu_enter(); /* comparing NaN raises a flag */                          \
        if (a == out && steps[0] == 0 && steps[2] == 0 && steps[1] % size == 0) {                 \
            *out = steps[1] == size || steps[1] == -size                                          \
                       ? name##_of_row(*a, steps[1] > 0 ? b : b - (n - 1), 1, n)                  \
                       : name##_of_row(*a, b, steps[1] / size, n);                                \
        } else if (a == out && steps[0] == size && steps[1] == size && steps[2] == size) {        \
            for (npy_intp i = 0; i < n; i++) out[i] = name##_of_two(out[i], b[i]);                \
        } else {                                                                                  \
            for (npy_intp i = 0; i < n; i++)                                                      \
                *(type *)(data[2] + i * steps[2]) =                                               \
                    name##_of_two(*(const type *)(data[0] + i * steps[0]),                        \
                                  *(const type *)(data[1] + i * steps[1]));                       \
        }                                                                                         \
        fpu_leave(saved);                                                                         \
    }

DEFINE_LOOP(greatest_float, float, >)
DEFINE_LOOP(greatest_double, double, >)
DEFINE_LOOP(least_float, float, <)
DEFINE_LOOP(least_double, double, <)
/* NOLINTEND(bugprone-macro-parentheses,misc-redundant-expression) */

static bool add_ufunc(PyObject *module, const char *name, PyUFuncGenericFunction loops[2]) {
    static char types[] = {NPY_FLOAT, NPY_FLOAT, NPY_FLOAT, NPY_DOUBLE, NPY_DOUBLE, NPY_DOUBLE};
    PyObject *ufunc = PyUFunc_FromFuncAndData(loops, NULL, types, 2, 2, 1, PyUFunc_ReorderableNone,
                                              name, NULL, 0);
    bool is_added = ufunc && PyModule_AddObjectRef(module, name, ufunc) == 0;
    Py_XDECREF(ufunc);
    return is_added;
}

bool add_extremes(PyObject *module) {
    static PyUFuncGenericFunction greatest[] = {greatest_float, greatest_double};
    static PyUFuncGenericFunction least[] = {least_float, least_double};
    return PyUFunc_ImportUFuncAPI() == 0 && add_ufunc(module, "fmax", greatest) &&
           add_ufunc(module, "fmin", least);
}
