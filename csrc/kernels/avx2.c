#include "kernel.h"

#ifdef __x86_64__
#include <immintrin.h>
#include <math.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#else
#pragma GCC target("avx2,fma")
#endif

#define WIDTH 4
#include "loops.h"

const efp_kernel efp_kernel_avx2 = KERNEL("avx2");

#ifdef __clang__
#pragma clang attribute pop
#endif
#endif
