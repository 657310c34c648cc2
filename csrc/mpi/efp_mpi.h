/* Exact sums across the ranks of a communicator. Compile this layer against your own MPI.
 *
 * Every rank must make the call. They return EFP_COMM_FAILED before MPI_Init and after
 * MPI_Finalize, EFP_BAD_ARGUMENT for MPI_COMM_NULL or an intercommunicator, EFP_MISMATCH if the
 * ranks differ in the function or the count, and EFP_RANK_FAILED if another rank failed. A call
 * that fails changes nothing, unless efp.h says so, and the communicator still works. */
#ifndef EFP_MPI_H
#define EFP_MPI_H

#include <mpi.h>

#include "../efp.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifdef EFP_BUILDING_LIBRARY
#pragma GCC visibility push(default)
#endif

/* efp_compute, of the arrays of all ranks. */
efp_status efp_mpi_compute(efp_statistic statistic, const efp_array *values,
                           const efp_array *weights, const efp_array *mask, MPI_Comm comm,
                           efp_type type, void *result);
efp_status efp_mpi_compute_ddof(efp_statistic statistic, const efp_array *values,
                                const efp_array *weights, const efp_array *mask, double ddof,
                                MPI_Comm comm, efp_type type, void *result);

/* Replace each total by its exact sum over the ranks. A rank that has already failed passes NULL,
 * so that none waits for it. Both match Python's efp.allreduce of a list of scalar Accumulators. */
efp_status efp_mpi_allreduce_totals(efp_total *totals, size_t count, MPI_Comm comm);
efp_status efp_mpi_allreduce(efp_totals *totals, MPI_Comm comm);

/* Overwrite each float or double with its sum over the ranks, rounded once. Both match Python's
 * efp.allreduce of a flat list of floats. */
efp_status efp_mpi_allreduce_array(const efp_array *values, MPI_Comm comm);
efp_status efp_mpi_allreduce_doubles(double *values, size_t n, MPI_Comm comm);

/* The same, with a first message sized for `capacity` totals of ordinary range, which then take one
 * round. Like a count in MPI, that must be the same on every rank; 0 means the default. */
efp_status efp_mpi_allreduce_totals_sized(efp_total *totals, size_t count, size_t capacity,
                                          MPI_Comm comm);
efp_status efp_mpi_allreduce_array_sized(const efp_array *values, size_t capacity, MPI_Comm comm);

/* efp_sum_by, of the arrays of all ranks. */
efp_status efp_mpi_sum_by(const efp_grouped *terms, MPI_Comm comm, const efp_array *result);

/* efp_matmul and efp_csr_matvec, where each rank has a piece of the summed axis. */
efp_status efp_mpi_matmul(const efp_array *a, const efp_array *b, MPI_Comm comm,
                          const efp_array *result);
efp_status efp_mpi_csr_matvec(const efp_csr *matrix, const efp_array *x, MPI_Comm comm,
                              const efp_array *result);

/* Find which ranks share each of this rank's `global_ids`: a 1-D array of EFP_INT64 or EFP_INT32,
 * distinct and not negative. Release the result with efp_shared_destroy, on every rank. */
efp_status efp_mpi_share(const efp_array *global_ids, MPI_Comm comm, efp_shared **shared);

/* Start efp_mpi_allreduce_totals as one message with room for `capacity` totals. Like a count in
 * MPI, that must be the same on every rank; 0 means `count` or 16, whichever is more. The totals
 * are read at once. Wait even if this fails, so that the other ranks hear of it. */
typedef struct efp_request efp_request;
efp_status efp_mpi_iallreduce(const efp_total *totals, size_t count, size_t capacity, MPI_Comm comm,
                              efp_request **request);
/* Let the message advance, and tell whether it has arrived. */
efp_status efp_mpi_test(efp_request *request, int *arrived);
/* Give `totals` the sums, release the request, and set it to NULL. */
efp_status efp_mpi_wait(efp_request **request, efp_total *totals, size_t count);

/* For a Fortran communicator. */
efp_status efp_mpi_allreduce_f(efp_totals *totals, MPI_Fint comm);
efp_status efp_mpi_allreduce_doubles_f(double *values, size_t n, MPI_Fint comm);
/* MPI_Comm_f2c, but it gives MPI_COMM_NULL rather than aborting if MPI is not running. */
MPI_Comm efp_mpi_comm(MPI_Fint comm);

#ifdef EFP_BUILDING_LIBRARY
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif
#endif
