/* The bits of a double. */
#ifndef EFP_BITS_H
#define EFP_BITS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "macros.h"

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

/* A float or a double, which may be unaligned. */
EFP_INLINE double read_real(const char *from, bool single, bool swapped) {
    uint64_t wide = 0;
    uint32_t narrow = 0;
    float value = 0;
    if (!single) {
        memcpy(&wide, from, sizeof wide);
        return double_of(swapped ? __builtin_bswap64(wide) : wide);
    }
    memcpy(&narrow, from, sizeof narrow);
    if (swapped) narrow = __builtin_bswap32(narrow);
    memcpy(&value, &narrow, sizeof value);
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

#endif
