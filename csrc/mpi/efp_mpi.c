#include "efp_mpi.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static bool is_running(void) {
    int started = 0;
    int finished = 0;
    return !MPI_Initialized(&started) && !MPI_Finalized(&finished) && started && !finished;
}

/* The protocol's messages are far shorter than INT_MAX, however many totals there are. */
static int sum_in_place(void *comm, double *buffer, size_t length) {
    return MPI_Allreduce(MPI_IN_PLACE, buffer, (int)length, MPI_DOUBLE, MPI_SUM, *(MPI_Comm *)comm);
}

static int deal(void *comm, const char *sent, char *received, size_t bytes_per_rank) {
    return MPI_Alltoall(sent, (int)bytes_per_rank, MPI_UNSIGNED_CHAR, received, (int)bytes_per_rank,
                        MPI_UNSIGNED_CHAR, *(MPI_Comm *)comm);
}

static int gather(void *comm, char *buffer, size_t bytes_per_rank) {
    return MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, buffer, (int)bytes_per_rank,
                         MPI_UNSIGNED_CHAR, *(MPI_Comm *)comm);
}

static int maximum_in_place(void *comm, int64_t *buffer, size_t length) {
    return MPI_Allreduce(MPI_IN_PLACE, buffer, (int)length, MPI_INT64_T, MPI_MAX,
                         *(MPI_Comm *)comm);
}

/* Each check comes before the MPI call that would abort without it. */
static efp_status ranks_of(MPI_Comm *comm, efp_ranks *ranks) {
    if (!is_running()) return EFP_COMM_FAILED;
    if (*comm == MPI_COMM_NULL) return EFP_BAD_ARGUMENT;
    int is_inter = 0;
    int count = 0;
    int rank = 0;
    if (MPI_Comm_test_inter(*comm, &is_inter) || MPI_Comm_size(*comm, &count) ||
        MPI_Comm_rank(*comm, &rank))
        return EFP_COMM_FAILED;
    *ranks = (efp_ranks){.count = (size_t)count,
                         .sum = sum_in_place,
                         .context = (void *)comm,
                         .rank = (size_t)rank,
                         .deal = deal,
                         .gather = gather,
                         .maximum = maximum_in_place};
    return is_inter ? EFP_BAD_ARGUMENT : EFP_OK;
}

efp_status efp_mpi_compute_ddof(efp_statistic statistic, const efp_array *values,
                                const efp_array *weights, const efp_array *mask, double ddof,
                                MPI_Comm comm, efp_type type, void *result) {
    efp_ranks ranks;
    efp_status status = ranks_of(&comm, &ranks);
    return status ? status
                  : efp_compute_ddof(statistic, values, weights, mask, ddof, &ranks, type, result);
}

efp_status efp_mpi_compute(efp_statistic statistic, const efp_array *values,
                           const efp_array *weights, const efp_array *mask, MPI_Comm comm,
                           efp_type type, void *result) {
    return efp_mpi_compute_ddof(statistic, values, weights, mask, 0, comm, type, result);
}

efp_status efp_mpi_allreduce_totals_sized(efp_total *totals, size_t count, size_t capacity,
                                          MPI_Comm comm) {
    efp_ranks ranks;
    efp_status status = ranks_of(&comm, &ranks);
    return status ? status : efp_total_allreduce_sized(totals, count, capacity, &ranks);
}

efp_status efp_mpi_allreduce_totals(efp_total *totals, size_t count, MPI_Comm comm) {
    return efp_mpi_allreduce_totals_sized(totals, count, 0, comm);
}

efp_status efp_mpi_allreduce(efp_totals *totals, MPI_Comm comm) {
    efp_ranks ranks;
    efp_status status = ranks_of(&comm, &ranks);
    return status ? status : efp_list_allreduce(totals, &ranks);
}

efp_status efp_mpi_allreduce_array_sized(const efp_array *values, size_t capacity, MPI_Comm comm) {
    efp_ranks ranks;
    efp_status status = ranks_of(&comm, &ranks);
    return status ? status : efp_array_allreduce_sized(values, capacity, &ranks);
}

efp_status efp_mpi_allreduce_array(const efp_array *values, MPI_Comm comm) {
    return efp_mpi_allreduce_array_sized(values, 0, comm);
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
efp_status efp_mpi_allreduce_doubles(double *values, size_t n, MPI_Comm comm) {
    efp_array array = {.data = values, .type = EFP_FLOAT64, .dimensions = 1, .shape = &n};
    return efp_mpi_allreduce_array(&array, comm);
}

struct efp_request {
    MPI_Request pending;
    efp_status own;
    size_t count, capacity, ranks;
    double message[];
};

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): the wait is in another call */
efp_status efp_mpi_iallreduce(const efp_total *totals, size_t count, size_t capacity, MPI_Comm comm,
                              efp_request **request) {
    enum { USUAL_CAPACITY = 16 }; /* as in Python */
    if (!request) return EFP_BAD_ARGUMENT;
    *request = NULL;
    efp_ranks ranks;
    efp_status status = ranks_of(&comm, &ranks);
    if (status) return status;
    if (capacity == 0) capacity = count > USUAL_CAPACITY ? count : USUAL_CAPACITY;
    size_t length = efp_message_length(capacity);
    if (length == 0) return EFP_BAD_COUNT;
    efp_request *started = malloc(sizeof *started + length * sizeof(double));
    if (!started) return EFP_NO_MEMORY;
    *started = (efp_request){.count = count, .capacity = capacity, .ranks = ranks.count};
    started->own = efp_message_pack(totals, count, capacity, started->message);
    if (MPI_Iallreduce(MPI_IN_PLACE, started->message, (int)length, MPI_DOUBLE, MPI_SUM, comm,
                       &started->pending)) {
        free(started);
        return EFP_COMM_FAILED;
    }
    *request = started;
    return started->own;
}

efp_status efp_mpi_test(efp_request *request, int *arrived) {
    if (!request || !arrived) return EFP_BAD_ARGUMENT;
    return !is_running() || MPI_Test(&request->pending, arrived, MPI_STATUS_IGNORE)
               ? EFP_COMM_FAILED
               : EFP_OK;
}

efp_status efp_mpi_wait(efp_request **request, efp_total *totals, size_t count) {
    if (!request || !*request) return EFP_BAD_ARGUMENT;
    efp_request *started = *request;
    efp_status status = started->own;
    if (!is_running() || MPI_Wait(&started->pending, MPI_STATUS_IGNORE)) status = EFP_COMM_FAILED;
    if (!status && count != started->count) status = EFP_BAD_COUNT;
    if (!status)
        status =
            efp_message_unpack(started->message, started->capacity, started->ranks, totals, count);
    free(started);
    *request = NULL;
    return status;
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

efp_status efp_mpi_sum_by(const efp_grouped *terms, MPI_Comm comm, const efp_array *result) {
    efp_ranks ranks;
    efp_status status = ranks_of(&comm, &ranks);
    return status ? status : efp_sum_by(terms, &ranks, result);
}

efp_status efp_mpi_matmul(const efp_array *a, const efp_array *b, MPI_Comm comm,
                          const efp_array *result) {
    efp_ranks ranks;
    efp_status status = ranks_of(&comm, &ranks);
    return status ? status : efp_matmul(a, b, &ranks, result);
}

efp_status efp_mpi_csr_matvec(const efp_csr *matrix, const efp_array *x, MPI_Comm comm,
                              const efp_array *result) {
    efp_ranks ranks;
    efp_status status = ranks_of(&comm, &ranks);
    return status ? status : efp_csr_matvec(matrix, x, &ranks, result);
}

/* Shared ids have a communicator of their own, so their messages meet none of the program's. */
static int open_private(void *comm, void **context) {
    MPI_Comm own = MPI_COMM_NULL;
    if (MPI_Comm_dup(*(MPI_Comm *)comm, &own) || MPI_Comm_set_errhandler(own, MPI_ERRORS_RETURN))
        return 1;
    memcpy((void *)context, (const void *)&own, sizeof(MPI_Comm));
    return 0;
}

static MPI_Comm comm_in(void *context) {
    MPI_Comm own = MPI_COMM_NULL;
    memcpy((void *)&own, (const void *)&context, sizeof(MPI_Comm));
    return own;
}

_Static_assert(sizeof(MPI_Comm) <= sizeof(void *) && sizeof(MPI_Request) <= sizeof(void *),
               "a handle must fit in the place of a pointer");

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): the wait is in another call */
static int send_words(void *context, size_t rank, const void *words, size_t count, void **request) {
    MPI_Request started = MPI_REQUEST_NULL;
    int failed = !is_running() || MPI_Isend(words, (int)count, MPI_UNSIGNED_LONG_LONG, (int)rank, 0,
                                            comm_in(context), &started);
    memcpy((void *)request, (const void *)&started, sizeof(MPI_Request));
    return failed;
}

static int wait_for_words(void *context, void **request) {
    (void)context;
    MPI_Request started = MPI_REQUEST_NULL;
    memcpy((void *)&started, (const void *)request, sizeof(MPI_Request));
    return MPI_Wait(&started, MPI_STATUS_IGNORE);
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

static int probe_words(void *context, size_t rank, size_t *count) {
    MPI_Status status;
    int found = 0;
    int failed = MPI_Probe((int)rank, 0, comm_in(context), &status) ||
                 MPI_Get_count(&status, MPI_UNSIGNED_LONG_LONG, &found);
    *count = (size_t)found;
    return failed;
}

static int receive_words(void *context, size_t rank, void *words, size_t count) {
    return MPI_Recv(words, (int)count, MPI_UNSIGNED_LONG_LONG, (int)rank, 0, comm_in(context),
                    MPI_STATUS_IGNORE);
}

static void close_private(void *context) {
    MPI_Comm own = comm_in(context);
    if (is_running()) MPI_Comm_free(&own);
}

efp_status efp_mpi_share(const efp_array *global_ids, MPI_Comm comm, efp_shared **shared) {
    static const efp_messages layer = {open_private,  send_words,     probe_words,
                                       receive_words, wait_for_words, close_private};
    if (shared) *shared = NULL;
    efp_ranks ranks;
    efp_status status = ranks_of(&comm, &ranks);
    return status ? status : efp_share(global_ids, &ranks, &layer, shared);
}

MPI_Comm efp_mpi_comm(MPI_Fint comm) { return is_running() ? MPI_Comm_f2c(comm) : MPI_COMM_NULL; }

efp_status efp_mpi_allreduce_f(efp_totals *totals, MPI_Fint comm) {
    return efp_mpi_allreduce(totals, efp_mpi_comm(comm));
}

efp_status efp_mpi_allreduce_doubles_f(double *values, size_t n, MPI_Fint comm) {
    return efp_mpi_allreduce_doubles(values, n, efp_mpi_comm(comm));
}
