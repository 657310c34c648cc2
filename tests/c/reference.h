/* Plain fixed-point arithmetic that shares nothing with the core. */
#ifndef EFP_TESTS_REFERENCE_H
#define EFP_TESTS_REFERENCE_H

#include <stdbool.h>
#include <stdint.h>

enum { LIMBS = 144, POINT = 72 }; /* holds any product of two doubles, with 150 bits to spare */

typedef struct {
    int64_t limbs[LIMBS]; /* limb i has weight 2**(32 (i - POINT)), and is not yet carried */
    double poison;        /* the IEEE sum of the terms that were not finite */
} plain_sum;

void plain_add(plain_sum *sum, double value, double weight);

/* These round once, to a float if `single`. */
double plain_quotient(plain_sum sum, int64_t divisor, bool single);
double plain_variance(plain_sum sum, plain_sum squares, int64_t count, bool single);

#endif
