/* efp: exact sums. Every result is the exact value rounded once, to nearest with ties to even.
 *
 * The caller owns all state. Threads may work on different totals at the same time. A call that
 * fails leaves its totals as they were, and every call restores the floating-point mode. */
#ifndef EFP_H
#define EFP_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef EFP_BUILDING_LIBRARY
#pragma GCC visibility push(default)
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
    EFP_COMM_FAILED,
    EFP_BAD_SHAPE,
    EFP_BAD_COUNT,
    EFP_BAD_TYPE,
    EFP_UNKNOWN_SIZE,  /* no call returns this */
    EFP_BAD_ID,        /* an id is outside the result */
    EFP_BAD_GLOBAL_ID, /* a global id is negative or repeated */
    EFP_BAD_PRODUCT,   /* the shapes do not fit a matrix product */
    EFP_BAD_COLUMN,    /* a sparse matrix has a column that the vector lacks */
    EFP_BAD_STARTS     /* its rows do not start in order, or pass the end of its entries */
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

/* An array in the caller's memory, with its axes in C order. Weights and masks have the shape of
 * the values or of their last axes, down to none for a scalar. A mask has the type EFP_BOOL, and
 * keeps an element where its byte is not zero. */
typedef struct {
    const void *data;
    efp_type type;
    int dimensions; /* at most 64 */
    const size_t *shape;
    const ptrdiff_t *strides; /* in bytes, of any sign; NULL for a contiguous array */
} efp_array;

/* One exact total, held by value. All bytes zero is zero, and assignment copies it. */
typedef struct {
    double poison[3]; /* the counts of NaN, +inf and -inf inputs */
    /* The rest is private. */
    int32_t low, high;
    int64_t additions, digits[179];
} efp_total;

efp_status efp_total_add(efp_total *total, double value);
efp_status efp_total_add_float(efp_total *total, float value);
efp_status efp_total_add_product(efp_total *total, double value, double weight);
/* Add the values, or their exact products with `weights`. Weights and mask may be NULL. */
efp_status efp_total_add_array(efp_total *total, const efp_array *values, const efp_array *weights,
                               const efp_array *mask);
/* The same, with one total for each index of the first axis. */
efp_status efp_total_add_layers(efp_total *totals, size_t count, const efp_array *values,
                                const efp_array *weights, const efp_array *mask);
/* Add (`sign` 1) or subtract (`sign` -1) `others`, total by total. */
efp_status efp_total_merge(efp_total *totals, const efp_total *others, size_t count, int sign);

/* Round a total, or the quotient of two, into one `result` of `type`. */
efp_status efp_total_value(const efp_total *total, efp_type type, void *result);
efp_status efp_total_ratio(const efp_total *numerator, const efp_total *denominator, efp_type type,
                           void *result);
/* Whether both the finite parts and the counts of poison are equal. */
int efp_total_equal(const efp_total *a, const efp_total *b);

/* Replace `buffer` by its sum over all ranks, as an in-place MPI_SUM does. Returns 0 on success. */
typedef int efp_sum_function(void *context, double *buffer, size_t length);

/* A message layer, for those who do not use efp_mpi.h. */
typedef struct {
    size_t count;
    efp_sum_function *sum;
    void *context;
    /* For efp_array_allreduce alone: this rank, and MPI's Alltoall and in-place Allgather. */
    size_t rank;
    int (*deal)(void *context, const char *sent, char *received, size_t bytes_per_rank);
    int (*gather)(void *context, char *buffer, size_t bytes_per_rank);
    /* For EFP_MAX and EFP_MIN alone: an in-place MPI_MAX. */
    int (*maximum)(void *context, int64_t *buffer, size_t length);
} efp_ranks;

/* EFP_DOT is EFP_SUM with weights of the values' own shape. A mean or variance of no weight is NaN.
 * EFP_MAX and EFP_MIN take and give floats or doubles, with no weights. Any NaN gives NaN, zero is
 * +0, and no elements give -inf and +inf. */
typedef enum {
    EFP_SUM,
    EFP_MEAN,
    EFP_DOT,
    EFP_NORM,
    EFP_VAR,
    EFP_STD,
    EFP_MAX,
    EFP_MIN
} efp_statistic;

/* Round a statistic of a whole array, or with `ranks` of all their arrays, into one `result` of
 * `type`. Weights, mask and ranks may be NULL. */
efp_status efp_compute(efp_statistic statistic, const efp_array *values, const efp_array *weights,
                       const efp_array *mask, const efp_ranks *ranks, efp_type type, void *result);
/* The same, where EFP_VAR and EFP_STD divide by the weight less `ddof`. Others need it to be 0. */
efp_status efp_compute_ddof(efp_statistic statistic, const efp_array *values,
                            const efp_array *weights, const efp_array *mask, double ddof,
                            const efp_ranks *ranks, efp_type type, void *result);

/* What to add by group. The ids are EFP_INT32 or EFP_INT64, and have the shape of the values or of
 * their last axes. They count from `first_id`, which is 0 or 1. The id below that leaves its
 * element out, and any other that has no group gives EFP_BAD_ID. Weights and mask may be NULL. */
typedef struct {
    const efp_array *values, *ids, *weights, *mask;
    int first_id;
} efp_grouped;

/* Add each value, or its exact product with its weight, to the total of its id. */
efp_status efp_total_add_by(efp_total *totals, size_t count, const efp_grouped *terms);
/* Overwrite `result`, of floats or doubles, with the sum of each group. Its last axis is the ids'.
 * Any axes before that are the first axes of the values, which are then kept. With `ranks`, which
 * may be NULL, each rank gets the sums over all of them. */
efp_status efp_sum_by(const efp_grouped *terms, const efp_ranks *ranks, const efp_array *result);

/* Overwrite `result`, of floats or doubles, with the product of two matrices, or of a matrix and a
 * vector in either order. To transpose a matrix, swap its lengths and its strides. With `ranks`,
 * which may be NULL, each rank has a piece of the summed axis, and all get the whole result.
 *
 * The result may overlap `a` or `b`. If it does not, and has over 65,536 elements, it is written as
 * the call goes, so a lack of memory on any rank or a failed message leaves it undefined. */
efp_status efp_matmul(const efp_array *a, const efp_array *b, const efp_ranks *ranks,
                      const efp_array *result);

/* A sparse matrix by compressed rows, in three 1-D arrays. Row i has the columns and entries from
 * starts[i] up to starts[i + 1]. Starts and columns are EFP_INT32 or EFP_INT64, and count from
 * `first_index`, which is 0 or 1. A row may have its columns in any order, and may repeat them. */
typedef struct {
    const efp_array *starts, *columns, *entries;
    int first_index;
} efp_csr;

/* Overwrite `result`, of floats or doubles, with the matrix times `x`. An entry of zero leaves its
 * element out. The result's last axis is the rows'. Any axes before that are the first axes of `x`,
 * which are then kept. The other axes of `x`, in C order, have an element for each column. With
 * `ranks`, which may be NULL, each rank has its own columns, and all get the whole result. */
efp_status efp_csr_matvec(const efp_csr *matrix, const efp_array *x, const efp_ranks *ranks,
                          const efp_array *result);

/* The ids that this rank shares with others, as the nodes on a border of a mesh. A call on it sends
 * one message to each rank that shares an id. Make it with efp_mpi_share. */
typedef struct efp_shared efp_shared;
void efp_shared_destroy(efp_shared *shared);       /* accepts NULL */
size_t efp_shared_count(const efp_shared *shared); /* of this rank's global ids */
/* Set a byte for each of those to 1 if no lower rank has the id, and to 0 otherwise. As a mask,
 * this counts each id once in a sum over all ranks. */
efp_status efp_shared_owned(const efp_shared *shared, unsigned char *owned);

/* Messages between two ranks, for those who do not use efp_mpi.h. A word has eight bytes, and each
 * function returns 0 on success. `open` is collective: from the context of the efp_ranks it makes
 * that of the others, as MPI_Comm_dup does. The next four are MPI's Isend, Probe, Recv and Wait. */
typedef struct {
    int (*open)(void *context_of_ranks, void **context);
    int (*send)(void *context, size_t rank, const void *words, size_t count, void **request);
    int (*probe)(void *context, size_t rank, size_t *count);
    int (*receive)(void *context, size_t rank, void *words, size_t count);
    int (*wait)(void *context, void **request);
    void (*close)(void *context);
} efp_messages;

enum { EFP_MAX_SHARED_IDS = 500000000 }; /* on one rank */
/* efp_mpi_share, over such a layer. `ranks` needs its count, sum, context and rank. */
efp_status efp_share(const efp_array *global_ids, const efp_ranks *ranks, const efp_messages *layer,
                     efp_shared **shared);

/* efp_sum_by, with an id for each of this rank's global ids. A rank that has already failed passes
 * NULL for the first argument, here and below, so that no other waits for it. */
efp_status efp_shared_sum_by(const efp_grouped *terms, efp_shared *shared, const efp_array *result);
/* efp_csr_matvec, with a row for each of this rank's global ids. The rows of all ranks that have
 * the same global id are added. */
efp_status efp_shared_csr_matvec(const efp_csr *matrix, const efp_array *x, efp_shared *shared,
                                 const efp_array *result);
/* Add the entries of all ranks that have the same global id. The ids run along the first axis of
 * the floats or doubles, and there is one total for each id, or the same number for each. */
efp_status efp_shared_allreduce_array(const efp_array *values, efp_shared *shared);
efp_status efp_shared_allreduce_totals(efp_total *totals, size_t count, efp_shared *shared);

/* A compact list of totals on the heap, which is how they reach bytes and the transport. */
typedef struct efp_totals efp_totals;

efp_status efp_create(size_t count, efp_totals **zeros);
void efp_destroy(efp_totals *totals); /* accepts NULL */
size_t efp_count(const efp_totals *totals);

/* Copy totals to a new list, or from a list of as many. */
efp_status efp_total_to_list(const efp_total *totals, size_t count, efp_totals **list);
efp_status efp_total_from_list(const efp_totals *list, efp_total *totals, size_t count);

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
/* Cut toward zero at 2**-108, the transport's lowest bit. */
double efp_truncate(double value);

/* Replace `totals` by their sums over `ranks` ranks. `call` describes the call, and ranks that
 * differ in it get EFP_MISMATCH. A rank that has already failed passes NULL for `totals`, and the
 * others get EFP_RANK_FAILED. */
efp_status efp_allreduce(efp_totals *totals, const char *call, size_t ranks, efp_sum_function *sum,
                         void *context);

/* The collectives of efp_mpi.h, over any message layer. */
efp_status efp_list_allreduce(efp_totals *list, const efp_ranks *ranks);
efp_status efp_total_allreduce(efp_total *totals, size_t count, const efp_ranks *ranks);
efp_status efp_array_allreduce(const efp_array *values, const efp_ranks *ranks);
efp_status efp_total_allreduce_sized(efp_total *totals, size_t count, size_t capacity,
                                     const efp_ranks *ranks);
efp_status efp_array_allreduce_sized(const efp_array *values, size_t capacity,
                                     const efp_ranks *ranks);

/* The one message of a non-blocking sum: its length in doubles, or 0 for a capacity outside 1 to
 * 2**20. A failure to pack is itself packed, so send the message either way. */
size_t efp_message_length(size_t capacity);
efp_status efp_message_pack(const efp_total *totals, size_t count, size_t capacity,
                            double *message);
efp_status efp_message_unpack(const double *summed, size_t capacity, size_t ranks,
                              efp_total *totals, size_t count);

#ifdef EFP_BUILDING_LIBRARY
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif
#endif
