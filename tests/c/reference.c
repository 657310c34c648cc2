#include "reference.h"

#include <float.h>
#include <math.h>

void plain_add(plain_sum *sum, double value, double weight) {
    if (!isfinite(value) || !isfinite(weight)) {
        sum->poison += value * weight;
        return;
    }
    int exponents[2];
    unsigned __int128 product = (uint64_t)ldexp(fabs(frexp(value, &exponents[0])), 53);
    product *= (uint64_t)ldexp(fabs(frexp(weight, &exponents[1])), 53);
    int64_t sign = (value < 0) != (weight < 0) ? -1 : 1;
    for (int bit = exponents[0] + exponents[1] - 106 + 32 * POINT; product; bit += 16) {
        sum->limbs[bit / 32] += sign * (int64_t)((uint64_t)(product & 0xffff) << bit % 32);
        product >>= 16;
    }
}

static void carry(plain_sum *sum) {
    for (int i = 0; i + 1 < LIMBS; i++) {
        sum->limbs[i + 1] += sum->limbs[i] >> 32;
        sum->limbs[i] &= UINT32_MAX;
    }
}

/* Leaves the magnitude, carried, and returns the sign. */
static int take_sign(plain_sum *sum) {
    carry(sum);
    if (sum->limbs[LIMBS - 1] >= 0) return 1;
    for (int i = 0; i < LIMBS; i++) sum->limbs[i] = -sum->limbs[i];
    carry(sum);
    return -1;
}

static bool bit_of(const plain_sum *sum, int bit) { return sum->limbs[bit / 32] >> bit % 32 & 1; }

/* Rounds a magnitude, which is a little larger than it looks if `sticky`. */
static double nearest(const plain_sum *sum, bool sticky, bool single) {
    int top = 32 * LIMBS - 1;
    while (top > 0 && sum->limbs[top / 32] == 0) top -= 32;
    while (top > 0 && !bit_of(sum, top)) top--;
    int last = top + 1 - (single ? FLT_MANT_DIG : DBL_MANT_DIG);
    int least = 32 * POINT - (single ? 149 : 1074);
    if (last < least) last = least;
    uint64_t kept = 0;
    for (int bit = top; bit >= last; bit--) kept = 2 * kept + bit_of(sum, bit);
    int half = last - 1;
    for (int i = 0; i < half / 32; i++) sticky |= sum->limbs[i] != 0;
    for (int bit = half / 32 * 32; bit < half; bit++) sticky |= bit_of(sum, bit);
    kept += bit_of(sum, half) && (sticky || kept % 2);
    double rounded = ldexp((double)kept, last - 32 * POINT);
    return single && rounded > FLT_MAX ? INFINITY : rounded;
}

double plain_quotient(plain_sum sum, int64_t divisor, bool single) {
    if (isnan(sum.poison)) return NAN;
    if (isinf(sum.poison)) return sum.poison;
    int sign = take_sign(&sum);
    __int128 rest = 0;
    for (int i = LIMBS - 1; i >= 0 && divisor > 1; i--) {
        rest = (rest << 32) + sum.limbs[i];
        sum.limbs[i] = (int64_t)(rest / divisor);
        rest %= divisor;
    }
    return sign * nearest(&sum, rest != 0, single);
}

double plain_variance(plain_sum sum, plain_sum squares, int64_t count, bool single) {
    if (!isfinite(sum.poison)) return NAN;
    take_sign(&sum);
    carry(&squares);
    for (int i = 0; i < LIMBS; i++) squares.limbs[i] *= count;
    for (int i = 0; i < LIMBS; i++) {
        for (int j = 0; sum.limbs[i] && j < LIMBS; j++) {
            uint64_t product = (uint64_t)sum.limbs[i] * (uint64_t)sum.limbs[j];
            if (product == 0) continue;
            squares.limbs[i + j - POINT] -= (int64_t)(product & UINT32_MAX);
            squares.limbs[i + j - POINT + 1] -= (int64_t)(product >> 32);
        }
    }
    return plain_quotient(squares, count * count, single);
}
