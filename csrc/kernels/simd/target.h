/* Compiles the file UNIT for the instruction set that has vectors of WIDTH doubles: AVX-512, AVX2,
 * or the architecture's baseline, which is SSE2 or NEON. */
#include <math.h>

#include "../kernel.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#if WIDTH == 2
#define FOR_THIS_TARGET(name) name##_generic
#include UNIT
#elif defined(__x86_64__)

#if WIDTH == 8
#define FOR_THIS_TARGET(name) name##_avx512
#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx512f,avx512dq,avx512bw,avx512vl,fma"))), \
                             apply_to = function)
#else
#pragma GCC target("avx512f,avx512dq,avx512bw,avx512vl,fma,prefer-vector-width=512")
#endif
#else
#define FOR_THIS_TARGET(name) name##_avx2
#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#else
#pragma GCC target("avx2,fma")
#endif
#endif

#include UNIT

#ifdef __clang__
#pragma clang attribute pop
#endif
#endif
