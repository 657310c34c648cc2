/* efp: exact sums. Every result is the exact value rounded once, to nearest with ties to even.
 *
 * The caller owns all state. Calls on different objects may run at the same time. A call that
 * fails leaves its totals as they were, and every call restores the floating-point mode. */
#ifndef EFP_H
#define EFP_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { EFP_DIGITS = 6, EFP_PREC_WIDTH = 36, EFP_TRANSPORT_WIDTH = 7, EFP_MAX_RANKS = 131072 };

typedef enum {
    EFP_OK = 0,
    EFP_NO_MEMORY,
    EFP_BAD_ARGUMENT,
    EFP_OUT_OF_RANGE, /* a total passed 2**3200 */
    EFP_INTEGER_OVERFLOW,
    EFP_NOT_FINITE, /* an integer result would be NaN or infinite */
    EFP_ZERO_WEIGHT,
    EFP_INTERRUPTED,
    EFP_BAD_KERNEL,
    EFP_DAMAGED_BYTES,
    EFP_NEWER_FORMAT,
    EFP_TRANSPORT_LOW_BITS,
    EFP_TRANSPORT_TOO_LARGE,
    EFP_TRANSPORT_DAMAGED,
    EFP_TOO_MANY_RANKS,
    EFP_RANK_FAILED, /* another rank failed */
    EFP_MISMATCH,    /* the ranks made different calls */
    EFP_COMM_FAILED
} efp_status;

/* A sentence that explains `status`. */
const char *efp_describe(efp_status status);

typedef enum {
    EFP_BOOL,
    EFP_INT8,
    EFP_INT16,
    EFP_INT32,
    EFP_INT64,
    EFP_UINT8,
    EFP_UINT16,
    EFP_UINT32,
    EFP_UINT64,
    EFP_FLOAT16,
    EFP_FLOAT32,
    EFP_FLOAT64,
    EFP_TYPES
} efp_type;

/* `count` exact totals, each with its own counts of NaN, +inf and -inf inputs. */
typedef struct efp_totals efp_totals;

efp_status efp_create(size_t count, efp_totals **zeros);
void efp_destroy(efp_totals *totals); /* accepts NULL */
size_t efp_count(const efp_totals *totals);

/* Add `n` values, or `n` exact products, to total `index`. */
efp_status efp_add(efp_totals *totals, size_t index, const double *values, size_t n);
efp_status efp_add_floats(efp_totals *totals, size_t index, const float *values, size_t n);
efp_status efp_add_products(efp_totals *totals, size_t index, const double *values,
                            const double *weights, size_t n);

/* Add (`sign` 1) or subtract (`sign` -1) `other`, total by total. */
efp_status efp_merge(efp_totals *totals, const efp_totals *other, int sign);

/* Round total `index`, or read its counts of NaN, +inf and -inf. */
efp_status efp_value(const efp_totals *totals, size_t index, double *value);
efp_status efp_float_value(const efp_totals *totals, size_t index, float *value);
efp_status efp_poison(const efp_totals *totals, size_t index, double counts[3]);

/* The bytes of a Python Accumulator of shape (count,). Release them with free(). */
efp_status efp_to_bytes(const efp_totals *totals, unsigned char **bytes, size_t *size);
/* Read the bytes of a real Accumulator of any shape, flattened in C order. */
efp_status efp_from_bytes(const unsigned char *bytes, size_t size, efp_totals **totals);

/* Seven doubles for each total. A plain sum of up to `ranks` such buffers is exact. */
efp_status efp_to_transport(const efp_totals *totals, size_t ranks, double *buffer);
efp_status efp_from_transport(const double *buffer, size_t length, efp_totals **totals);

/* Replace `buffer` by its sum over all ranks, as an in-place MPI_SUM does. Returns 0 on success. */
typedef int efp_sum_function(void *context, double *buffer, size_t length);

/* Replace `totals` by their sums over `ranks` ranks. `call` describes the call, and ranks that
 * differ in it get EFP_MISMATCH. A rank that has already failed passes NULL for `totals`, and the
 * others get EFP_RANK_FAILED. */
efp_status efp_allreduce(efp_totals *totals, const char *call, size_t ranks, efp_sum_function *sum,
                         void *context);

#ifdef __cplusplus
}
#endif
#endif
