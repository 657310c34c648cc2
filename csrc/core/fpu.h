/* The floating-point mode that the arithmetic needs, the status flags, and access to bits. */
#ifndef EFP_FPU_H
#define EFP_FPU_H

#include <float.h>
#include <stdint.h>
#include <string.h>

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    defined(__NO_SIGNED_ZEROS__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "efp needs IEEE arithmetic: add -fno-fast-math after -Ofast or -ffast-math"
#endif
#if FLT_EVAL_METHOD == 2 || FLT_EVAL_METHOD < 0
#error "efp needs doubles evaluated as doubles: do not use x87 arithmetic"
#endif
/* Clang defines no macro for -funsafe-math-optimizations, but rejects float_control under it. */
#if defined(__clang__) && defined(__x86_64__)
#pragma float_control(except, on, push) /* efp needs IEEE arithmetic: add -fno-fast-math */
#pragma float_control(pop)
#elif defined(__clang__)
#pragma clang fp reassociate(off)
#endif
_Static_assert(sizeof(1.0) == sizeof(double), "efp cannot use -fsingle-precision-constant");

/* Unoptimised, every inlined call keeps its own variables, and the sweeps overflow the stack. */
#ifdef __OPTIMIZE__
#define EFP_INLINE static inline __attribute__((always_inline))
#else
#define EFP_INLINE static inline
#endif

/* The memory clobbers keep loads and stores, and so the arithmetic between them, in place. */
#if defined(__x86_64__)
enum { FPU_INVALID = 1, FPU_OVERFLOW = 8, FPU_UNDERFLOW = 16, FPU_INEXACT = 32 };
enum { FPU_FLAGS = 0x3f, FPU_DEFAULT = 0x1f80 };
typedef uint32_t fpu_state;

EFP_INLINE fpu_state fpu_read(void) {
    fpu_state state = 0;
    __asm__ volatile("stmxcsr %0" : "=m"(state) : : "memory");
    return state;
}
EFP_INLINE void fpu_write(fpu_state state) {
    __asm__ volatile("ldmxcsr %0" : : "m"(state) : "memory");
}
#elif defined(__aarch64__)
enum { FPU_INVALID = 1, FPU_OVERFLOW = 4, FPU_UNDERFLOW = 8, FPU_INEXACT = 16 };
enum { FPU_FLAGS = 0x9f, FPU_DEFAULT = 0 };
typedef uint64_t fpu_state; /* FPCR above FPSR */

EFP_INLINE fpu_state fpu_read(void) {
    uint64_t control = 0;
    uint64_t status = 0;
    __asm__ volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(control), "=r"(status) : : "memory");
    return control << 32 | status;
}
EFP_INLINE void fpu_write(fpu_state state) {
    __asm__ volatile("msr fpcr, %0\n\tmsr fpsr, %1"
                     :
                     : "r"(state >> 32), "r"(state & UINT32_MAX)
                     : "memory");
}
#else
#error "efp supports x86-64 and AArch64"
#endif

/* Round to nearest, keep subnormals, trap nothing. Returns the state to give to fpu_leave. */
EFP_INLINE fpu_state fpu_enter(void) {
    fpu_state saved = fpu_read();
    if ((saved & ~(fpu_state)FPU_FLAGS) != FPU_DEFAULT) fpu_write(FPU_DEFAULT);
    return saved;
}

EFP_INLINE void fpu_leave(fpu_state saved) {
    if (fpu_read() != saved) fpu_write(saved);
}

EFP_INLINE unsigned fpu_flags(void) {
    return (unsigned)fpu_read() & (FPU_INVALID | FPU_OVERFLOW | FPU_UNDERFLOW | FPU_INEXACT);
}

/* Reading is cheaper than writing. */
EFP_INLINE void fpu_clear_flags(void) {
    if (fpu_flags()) fpu_write(FPU_DEFAULT);
}

enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1023, EXPONENT_ONES = 2047, LEAST_EXPONENT = -1074 };
#define SIGN_BIT (UINT64_C(1) << 63)
#define FRACTION_MASK ((UINT64_C(1) << FRACTION_BITS) - 1)
#define INFINITY_BITS ((uint64_t)EXPONENT_ONES << FRACTION_BITS)

EFP_INLINE uint64_t bits_of(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

EFP_INLINE double double_of(uint64_t bits) {
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The array may be unaligned. */
EFP_INLINE double element_of(const double *doubles, size_t i) {
    double value = 0;
    memcpy(&value, (const char *)doubles + i * sizeof value, sizeof value);
    return value;
}

/* For exponents from -1022 to 1023. */
EFP_INLINE double power_of_two(int exponent) {
    return double_of((uint64_t)(exponent + EXPONENT_BIAS) << FRACTION_BITS);
}

/* The least e with |value| < 2**e, but no less than -1022. */
EFP_INLINE int exponent_above(double value) {
    return ((int)(bits_of(value) >> FRACTION_BITS) & EXPONENT_ONES) - EXPONENT_BIAS + 1;
}

#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define GREATEST(a, b) ((a) > (b) ? (a) : (b))

#endif
