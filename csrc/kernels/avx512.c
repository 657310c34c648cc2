#include "kernel.h"

#ifdef __x86_64__
#include <immintrin.h>
#include <math.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx512f,avx512dq,avx512bw,avx512vl,fma"))), \
                             apply_to = function)
#else
#pragma GCC target("avx512f,avx512dq,avx512bw,avx512vl,fma,prefer-vector-width=512")
#endif

#define WIDTH 8
#include "loops.h"

const efp_kernel efp_kernel_avx512 = KERNEL("avx512");

#ifdef __clang__
#pragma clang attribute pop
#endif
#endif
