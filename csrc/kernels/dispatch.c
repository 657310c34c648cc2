/* The one place that picks an instruction set. */
#include "kernel.h"

/* In the order of efp_kernel's fields. */
/* clang-format off */
#define EACH_FAMILY(X, target) \
    X(load, target) X(ball, target) X(digit, target) X(reduce, target) \
    X(pair, target) X(product, target) X(scan, target) X(group, target) \
    X(sparse, target) X(extreme, target)
/* clang-format on */
#define DECLARE(family, target) \
    extern const struct efp_##family##_loops efp_##family##_loops_##target;
#define ADDRESS(family, target) &efp_##family##_loops_##target,
#define DEFINE_KERNEL(target)    \
    EACH_FAMILY(DECLARE, target) \
    static const efp_kernel target = {#target, EACH_FAMILY(ADDRESS, target)}

DEFINE_KERNEL(generic);
#ifdef __x86_64__
DEFINE_KERNEL(avx2);
DEFINE_KERNEL(avx512);
#endif

const efp_kernel *efp_find_kernel(const char *name) {
    const struct {
        const efp_kernel *kernel;
        bool supported;
    } kernels[] = {
#ifdef __x86_64__
        {&avx512, __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")},
        {&avx2, __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")},
#endif
        {&generic, true},
    };
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        if (kernels[i].supported && (!name || strcmp(name, kernels[i].kernel->name) == 0))
            return kernels[i].kernel;
    }
    return NULL;
}

/* Several streams cost Zen 5 a fifth or more, and gain Zen 2 a third. */
bool efp_one_stream_is_fastest(void) {
#ifdef __x86_64__
    return __builtin_cpu_is("amd") && __builtin_cpu_supports("avx512f");
#else
    return false;
#endif
}
