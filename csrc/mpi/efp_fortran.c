/* What efp.f90 calls where it cannot call efp.h: with its arrays, with its communicators, or from
 * a pure procedure, which may change its arguments only through a subroutine. */
#include <float.h>
#include <stdbool.h>
#include <string.h>

#include "efp_mpi.h"

enum { MAX_RANK = 15, ABSENT = -1 };

/* type(section) of efp.f90: the first element's address, and that of the next along each axis. */
typedef struct {
    int rank, type;
    intptr_t first, next[MAX_RANK];
    ptrdiff_t extents[MAX_RANK];
} section;

typedef struct {
    efp_array array;
    size_t shape[MAX_RANK];
    ptrdiff_t strides[MAX_RANK];
} view;

/* Reverses the axes into C order. Gives NULL for an absent argument. gfortran gives some empty
 * arrays a negative extent. */
static const efp_array *array_of(const section *from, view *room) {
    if (from->rank == ABSENT) return NULL;
    for (int axis = 0; axis < from->rank; axis++) {
        ptrdiff_t extent = from->extents[axis];
        room->shape[from->rank - 1 - axis] = extent > 0 ? (size_t)extent : 0;
        room->strides[from->rank - 1 - axis] = from->first ? from->next[axis] - from->first : 0;
    }
    /* An empty array gets an address too, so that as weights it fails for its shape. */
    room->array = (efp_array){.data = from->first ? (const void *)from->first : room,
                              .type = (efp_type)from->type,
                              .dimensions = from->rank,
                              .shape = room->shape,
                              .strides = room->strides};
    return &room->array;
}

/* The sections are the values, the weights and the mask. A negative count means one scalar total.
 */
void efp_fortran_add(efp_total *totals, ptrdiff_t count, const section sections[3], int *status) {
    view room[3];
    const efp_array *values = array_of(&sections[0], &room[0]);
    const efp_array *weights = array_of(&sections[1], &room[1]);
    const efp_array *mask = array_of(&sections[2], &room[2]);
    if (count < 0) {
        *status = (int)efp_total_add_array(totals, values, weights, mask);
    } else {
        *status = (int)efp_total_add_layers(totals, (size_t)count, values, weights, mask);
    }
}

/* Each half is an exact double. A failure is at the end of the range, so it is undone. It is kept
 * apart so that adding a real saves no registers. */
__attribute__((noinline)) static efp_status add_integer(efp_total *total, int64_t whole) {
    int64_t low = whole % (INT64_C(1) << 32);
    efp_status status = efp_total_add(total, (double)low);
    if (status) return status;
    status = efp_total_add(total, (double)(whole - low));
    if (status) (void)efp_total_add(total, (double)-low);
    return status;
}

void efp_fortran_add_scalar(efp_total *total, const void *value, int type, int *status) {
    *status = (int)(type == EFP_FLOAT64   ? efp_total_add(total, *(const double *)value)
                    : type == EFP_FLOAT32 ? efp_total_add_float(total, *(const float *)value)
                    : type == EFP_INT32   ? add_integer(total, *(const int32_t *)value)
                                          : add_integer(total, *(const int64_t *)value));
}

/* Returns false for a number that no double holds, or that the caller's mode might change. */
static inline bool read_scalar(const void *scalar, int type, double *value) {
    if (type == EFP_FLOAT64) {
        *value = *(const double *)scalar;
    } else if (type == EFP_FLOAT32) {
        uint32_t bits = 0;
        memcpy(&bits, scalar, sizeof bits);
        uint32_t exponent = bits >> (FLT_MANT_DIG - 1) & UINT8_MAX;
        if (bits << 1 != 0 && (exponent == 0 || exponent == UINT8_MAX)) return false;
        *value = *(const float *)scalar;
    } else {
        int64_t whole = type == EFP_INT32 ? *(const int32_t *)scalar : *(const int64_t *)scalar;
        if (whole > INT64_C(1) << DBL_MANT_DIG || whole < -(INT64_C(1) << DBL_MANT_DIG))
            return false;
        *value = (double)whole;
    }
    return true;
}

void efp_fortran_add_product(efp_total *total, const void *value, int type, const void *weight,
                             int weight_type, int *status) {
    double x = 0;
    double w = 0;
    *status = (int)(read_scalar(value, type, &x) && read_scalar(weight, weight_type, &w)
                        ? efp_total_add_product(total, x, w)
                        : efp_total_add_array(
                              total, &(efp_array){.data = value, .type = (efp_type)type},
                              &(efp_array){.data = weight, .type = (efp_type)weight_type}, NULL));
}

void efp_fortran_merge(efp_total *totals, const efp_total *others, size_t count, int sign,
                       int *status) {
    *status = (int)efp_total_merge(totals, others, count, sign);
}

/* `divisor` may be absent. Rounding to a floating type cannot fail. */
void efp_fortran_round(const efp_total *total, const efp_total *divisor, int type, void *result) {
    (void)(divisor ? efp_total_ratio(total, divisor, (efp_type)type, result)
                   : efp_total_value(total, (efp_type)type, result));
}

/* Fills a Fortran string. */
void efp_fortran_describe(int status, char *text, size_t room) {
    const char *words = efp_describe((efp_status)status);
    memset(text, ' ', room);
    for (size_t i = 0; i < room && words[i]; i++) text[i] = words[i];
}

static MPI_Comm comm_of(int64_t handle) {
    return handle == (int32_t)handle ? efp_mpi_comm((MPI_Fint)handle) : MPI_COMM_NULL;
}

/* `comm` may be absent. */
int efp_fortran_compute(int statistic, const section sections[3], double ddof, const int64_t *comm,
                        double *result) {
    view room[3];
    const efp_array *values = array_of(&sections[0], &room[0]);
    const efp_array *weights = array_of(&sections[1], &room[1]);
    const efp_array *mask = array_of(&sections[2], &room[2]);
    efp_statistic which = (efp_statistic)statistic;
    efp_status status =
        comm ? efp_mpi_compute_ddof(which, values, weights, mask, ddof, comm_of(*comm), EFP_FLOAT64,
                                    result)
             : efp_compute_ddof(which, values, weights, mask, ddof, NULL, EFP_FLOAT64, result);
    return (int)status;
}

/* type(partners) of efp.f90. Shared ids that were never made have no communicator either. */
typedef struct {
    int64_t comm;
    efp_shared *shared;
} partners;

/* The sections are the values, the weights, the mask and the ids. */
static efp_grouped terms_of(const section sections[4], view room[4]) {
    return (efp_grouped){.values = array_of(&sections[0], &room[0]),
                         .weights = array_of(&sections[1], &room[1]),
                         .mask = array_of(&sections[2], &room[2]),
                         .ids = array_of(&sections[3], &room[3]),
                         .first_id = 1};
}

void efp_fortran_add_by(efp_total *totals, size_t count, const section sections[4], int *status) {
    view room[4];
    efp_grouped terms = terms_of(sections, room);
    *status = (int)efp_total_add_by(totals, count, &terms);
}

/* The last section is the result. `ranks` may be absent. */
int efp_fortran_sum_by(const section sections[5], const partners *ranks) {
    view room[5];
    efp_grouped terms = terms_of(sections, room);
    const efp_array *result = array_of(&sections[4], &room[4]);
    if (!ranks) return (int)efp_sum_by(&terms, NULL, result);
    return (int)(ranks->shared ? efp_shared_sum_by(&terms, ranks->shared, result)
                               : efp_mpi_sum_by(&terms, comm_of(ranks->comm), result));
}

/* The sections are two factors and their product. In C order each is its transpose, so the factors
 * change places. `comm` may be absent. */
int efp_fortran_matmul(const section sections[3], const int64_t *comm) {
    view room[3];
    const efp_array *b = array_of(&sections[0], &room[0]);
    const efp_array *a = array_of(&sections[1], &room[1]);
    const efp_array *result = array_of(&sections[2], &room[2]);
    return (int)(comm ? efp_mpi_matmul(a, b, comm_of(*comm), result)
                      : efp_matmul(a, b, NULL, result));
}

/* The sections are the three of the matrix, the vector and the result. `ranks` may be absent. */
int efp_fortran_csr_matvec(const section sections[5], const partners *ranks) {
    view room[5];
    efp_csr matrix = {.starts = array_of(&sections[0], &room[0]),
                      .columns = array_of(&sections[1], &room[1]),
                      .entries = array_of(&sections[2], &room[2]),
                      .first_index = 1};
    const efp_array *x = array_of(&sections[3], &room[3]);
    const efp_array *result = array_of(&sections[4], &room[4]);
    if (!ranks) return (int)efp_csr_matvec(&matrix, x, NULL, result);
    return (int)(ranks->shared ? efp_shared_csr_matvec(&matrix, x, ranks->shared, result)
                               : efp_mpi_csr_matvec(&matrix, x, comm_of(ranks->comm), result));
}

int efp_fortran_share(const section *global_ids, int64_t comm, efp_shared **shared) {
    view room;
    return (int)efp_mpi_share(array_of(global_ids, &room), comm_of(comm), shared);
}

int efp_fortran_allreduce_array(const section *values, size_t capacity, const partners *ranks) {
    view room;
    const efp_array *array = array_of(values, &room);
    return (int)(ranks->shared
                     ? efp_shared_allreduce_array(array, ranks->shared)
                     : efp_mpi_allreduce_array_sized(array, capacity, comm_of(ranks->comm)));
}

int efp_fortran_allreduce(efp_total *totals, size_t count, size_t capacity, const partners *ranks) {
    return (int)(ranks->shared ? efp_shared_allreduce_totals(totals, count, ranks->shared)
                               : efp_mpi_allreduce_totals_sized(totals, count, capacity,
                                                                comm_of(ranks->comm)));
}

int efp_fortran_iallreduce(const efp_total *totals, size_t count, size_t capacity, int64_t comm,
                           efp_request **request) {
    return (int)efp_mpi_iallreduce(totals, count, capacity, comm_of(comm), request);
}
