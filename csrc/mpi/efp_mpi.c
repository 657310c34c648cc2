#include "efp_mpi.h"

#include <stdio.h>
#include <stdlib.h>

#include "../engine/array_exchange.h"

static bool is_running(void) {
    int started = 0;
    int finished = 0;
    return !MPI_Initialized(&started) && !MPI_Finalized(&finished) && started && !finished;
}

/* Each check comes before the MPI call that would abort without it. */
static efp_status count_ranks(MPI_Comm comm, int *ranks) {
    if (!is_running()) return EFP_COMM_FAILED;
    if (comm == MPI_COMM_NULL) return EFP_BAD_ARGUMENT;
    int is_inter = 0;
    if (MPI_Comm_test_inter(comm, &is_inter) || MPI_Comm_size(comm, ranks)) return EFP_COMM_FAILED;
    return is_inter ? EFP_BAD_ARGUMENT : EFP_OK;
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

enum { CALL_LENGTH = 64 };

/* Word for word what a Python rank signs. */
static void describe_list(char call[CALL_LENGTH], size_t count, const char *items) {
    (void)snprintf(call, CALL_LENGTH, "allreduce list of %zu %s", count, items);
}

static efp_status allreduce_list(efp_totals *totals, const char *items, MPI_Comm comm) {
    int ranks = 0;
    efp_status status = count_ranks(comm, &ranks);
    if (status) return status;
    char call[CALL_LENGTH];
    describe_list(call, totals ? efp_count(totals) : 0, items);
    return efp_allreduce(totals, call, (size_t)ranks, sum_in_place, (void *)&comm);
}

efp_status efp_mpi_allreduce(efp_totals *totals, MPI_Comm comm) {
    /* Python cannot tell what an empty list is a list of. */
    return allreduce_list(totals, totals && efp_count(totals) == 0 ? "float64" : "accumulators",
                          comm);
}

/* As on a Python rank, a round for the call's small totals comes first, though there are none. */
static efp_status allreduce_large(const efp_engine *engine, double *values, size_t n, size_t ranks,
                                  MPI_Comm comm) {
    char call[CALL_LENGTH];
    describe_list(call, n, "float64");
    efp_exchange header = {.totals = &(efp_totals){0},
                           .signature = efp_hash_call(0, call, strlen(call)),
                           .ranks = ranks};
    int rank = 0;
    if (MPI_Comm_rank(comm, &rank)) return EFP_COMM_FAILED;
    efp_channel channel = {.sum = sum_in_place,
                           .deal = deal,
                           .gather = gather,
                           .rank = (size_t)rank,
                           .context = (void *)&comm};
    efp_exchanged_array array = {.formula = {.form = TOTAL, .type = EFP_FLOAT64},
                                 .result = (char *)values};
    efp_input_vector(&array.input, EFP_FLOAT64, values, n);
    efp_status status = efp_exchange_run(&header, channel);
    return status ? status : efp_exchange_arrays(engine, &header, channel, &array, 1);
}

/* One total for each value. */
static efp_status hold(const efp_engine *engine, const double *values, size_t n,
                       efp_totals **totals) {
    efp_input input;
    efp_input_vector(&input, EFP_FLOAT64, values, n);
    efp_status status = efp_create(n, totals);
    if (status || n == 0) return status;
    return efp_reduce(engine, &input, 1U << SUM_REAL, *totals, NULL, (efp_target){0});
}

efp_status efp_mpi_allreduce_doubles(double *values, size_t n, MPI_Comm comm) {
    efp_engine engine;
    efp_totals *totals = NULL;
    bool is_valid = n <= PTRDIFF_MAX / sizeof(double) && (values || n == 0);
    efp_status own = is_valid ? efp_engine_start(&engine, NULL) : EFP_BAD_ARGUMENT;
    int ranks = 0;
    if (!own && !count_ranks(comm, &ranks) && efp_array_is_large(&engine, n, (size_t)ranks))
        return allreduce_large(&engine, values, n, (size_t)ranks, comm);
    if (!own) own = hold(&engine, values, n, &totals);
    efp_status status = allreduce_list(own ? NULL : totals, "float64", comm);
    if (own) status = own;
    for (size_t i = 0; i < n && !status; i++) status = efp_value(totals, i, &values[i]);
    efp_destroy(totals);
    return status;
}

/* Even converting a handle aborts unless MPI is running. */
static MPI_Comm from_fortran(MPI_Fint comm) {
    return is_running() ? MPI_Comm_f2c(comm) : MPI_COMM_NULL;
}

efp_status efp_mpi_allreduce_f(efp_totals *totals, MPI_Fint comm) {
    return efp_mpi_allreduce(totals, from_fortran(comm));
}

efp_status efp_mpi_allreduce_doubles_f(double *values, size_t n, MPI_Fint comm) {
    return efp_mpi_allreduce_doubles(values, n, from_fortran(comm));
}
