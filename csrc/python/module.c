/* The module: its constants, and the functions and types of the other files. */
#include "binding.h"

#include "../core/bytes.h"
#include "../core/exchange.h"

#ifdef EFP_CHECKING
enum { IS_CHECKING = 1 };
#else
enum { IS_CHECKING = 0 };
#endif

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
        {"MAX_SHARED_IDS", EFP_MAX_SHARED_IDS},
        {"TOTAL", 1 << TOTAL},
        {"TRIPLE_TOTAL", 1 << TRIPLE_TOTAL},
        {"MEAN", 1 << MEAN},
        {"VARIANCE", 1 << VARIANCE},
        {"STD", 1 << STD},
        {"NORM", 1 << NORM},
        {"COVARIANCE", 1 << COVARIANCE},
        {"CORRELATION", 1 << CORRELATION},
        {"REGRESSION", 1 << REGRESSION},
        {"SKEWNESS", 1 << SKEWNESS},
        {"KURTOSIS", 1 << KURTOSIS},
        {"RMSE", 1 << RMSE},
        {"COMPUTE_ADDRESS", (long)(intptr_t)compute_for_compiled},
        {"LAST_STATUS", EFP_UNKNOWN_SIZE},
        CONSTANT(IS_CHECKING),
        CONSTANT(SKIP_NAN),
        CONSTANT(CONJUGATE),
        CONSTANT(NARROW_INTEGERS),
        CONSTANT(ZERO_WEIGHT_RAISES),
        CONSTANT(UNBIASED),
        CONSTANT(PEARSON),
        CONSTANT(SQUARES_WEIGHTS),
        CONSTANT(TIMES_WEIGHT),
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
        CONSTANT(WEIGHT_IMAG),
        CONSTANT(COUNT),
        CONSTANT(PRODUCTS),

        CONSTANT(PLANES_PER_QUANTITY),
        CONSTANT(PLANES),
        CONSTANT(KIND_COMPLEX),
        CONSTANT(KIND_MOMENTS),
        CONSTANT(KIND_PARTIAL),
        CONSTANT(ALL_RANKS),
        CONSTANT(UP_TO_THIS_RANK),
        CONSTANT(BEFORE_THIS_RANK),
        CONSTANT(IALLREDUCE_TOTALS),
        CONSTANT(MAX_CAPACITY),
    };
#undef CONSTANT
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++) {
        if (PyModule_AddIntConstant(module, constants[i].name, constants[i].value)) return false;
    }
    return true;
}

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "efp._core", .m_size = -1,
                                 .m_methods = setting_functions};

PyMODINIT_FUNC PyInit__core(void) {
    if (!import_numpy()) return NULL;
    PyObject *module = PyModule_Create(&definition);
    bool ready = module && add_constants(module) && PyModule_AddType(module, &TotalsType) == 0 &&
                 add_ranks_types(module) && PyModule_AddType(module, &NeighboursType) == 0 &&
                 PyModule_AddFunctions(module, plain_functions) == 0 &&
                 PyModule_AddFunctions(module, plain_group_functions) == 0 &&
                 PyModule_AddFunctions(module, plain_product_functions) == 0 &&
                 PyModule_AddFunctions(module, plain_sparse_functions) == 0 &&
                 PyModule_AddFunctions(module, sorting_functions) == 0 &&
                 PyModule_AddFunctions(module, reduction_functions) == 0 &&
                 PyModule_AddFunctions(module, scan_functions) == 0 &&
                 PyModule_AddFunctions(module, grouped_scan_functions) == 0 &&
                 PyModule_AddFunctions(module, integral_functions) == 0 &&
                 PyModule_AddFunctions(module, exchange_functions) == 0 &&
                 PyModule_AddFunctions(module, totals_functions) == 0 &&
                 PyModule_AddFunctions(module, call_functions) == 0 && add_errors(module);
#ifdef Py_GIL_DISABLED
    ready = ready && PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED) == 0;
#endif
    if (!ready) Py_CLEAR(module);
    return module;
}
