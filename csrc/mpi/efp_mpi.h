/* Exact sums across the ranks of a communicator. Compile this layer against your own MPI.
 *
 * Every rank must make the call. They return EFP_COMM_FAILED before MPI_Init and after
 * MPI_Finalize, EFP_BAD_ARGUMENT for MPI_COMM_NULL or an intercommunicator, EFP_MISMATCH if the
 * ranks differ in the function or the count, and EFP_RANK_FAILED if another rank failed. A call
 * that fails changes nothing, and the communicator still works. */
#ifndef EFP_MPI_H
#define EFP_MPI_H

#include <mpi.h>

#include "../efp.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Replace each total by its exact sum over the ranks. A rank that has already failed passes NULL,
 * so that none waits for it. Matches Python's efp.allreduce of a list of scalar Accumulators. */
efp_status efp_mpi_allreduce(efp_totals *totals, MPI_Comm comm);

/* Replace each of `n` values by its sum over the ranks, rounded once. Matches Python's
 * efp.allreduce of a list of floats. */
efp_status efp_mpi_allreduce_doubles(double *values, size_t n, MPI_Comm comm);

/* The same, for a Fortran communicator. */
efp_status efp_mpi_allreduce_f(efp_totals *totals, MPI_Fint comm);
efp_status efp_mpi_allreduce_doubles_f(double *values, size_t n, MPI_Fint comm);

#ifdef __cplusplus
}
#endif
#endif
