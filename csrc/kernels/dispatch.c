/* The one place that picks an instruction set. */
#include "kernel.h"

extern const efp_kernel efp_kernel_avx512, efp_kernel_avx2, efp_kernel_generic;

const efp_kernel *efp_find_kernel(const char *name) {
    const struct {
        const efp_kernel *kernel;
        bool supported;
    } kernels[] = {
#ifdef __x86_64__
        {&efp_kernel_avx512,
         __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
             __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")},
        {&efp_kernel_avx2, __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")},
#endif
        {&efp_kernel_generic, true},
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
