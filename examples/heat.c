/* One rank of a heat budget. Any mix of this, heat.f90 and heat.py prints the same bits:
 *
 *     mpiexec -n 1 ./heat_c : -n 1 ./heat_fortran : -n 1 python heat.py */
#include <efp_mpi.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { CELLS = 30000 };

static void require(efp_status status) {
    if (status == EFP_OK) return;
    (void)fprintf(stderr, "efp: %s\n", efp_describe(status));
    MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char **argv) {
    int rank = 0;
    int ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    static double flux[CELLS];
    static double area[CELLS];
    size_t n = 0;
    for (int cell = rank; cell < CELLS; cell += ranks, n++) {
        flux[n] = ldexp((cell * 7919 % 2001 - 1000) / 7.0, cell % 41 - 20);
        area[n] = 1e9 / (1 + cell % 97);
    }

    /* Exact totals do not depend on how the cells are shared out. */
    efp_total totals[2] = {0};
    efp_array fluxes = {.data = flux, .type = EFP_FLOAT64, .dimensions = 1, .shape = &n};
    efp_array areas = {.data = area, .type = EFP_FLOAT64, .dimensions = 1, .shape = &n};
    double sums[4] = {0};
    require(efp_total_add_array(&totals[0], &fluxes, NULL, NULL));
    require(efp_total_add_array(&totals[1], &fluxes, &areas, NULL));
    require(efp_mpi_allreduce_totals(totals, 2, MPI_COMM_WORLD));
    for (int i = 0; i < 2; i++) require(efp_total_value(&totals[i], EFP_FLOAT64, &sums[i]));

    /* Plain numbers, one from each rank, are summed in place and rounded once. */
    sums[2] = flux[0];
    sums[3] = area[0];
    require(efp_mpi_allreduce_doubles(sums + 2, 2, MPI_COMM_WORLD));

    uint64_t bits[4];
    memcpy(bits, sums, sizeof bits);
    printf("C %016" PRIX64 " %016" PRIX64 " %016" PRIX64 " %016" PRIX64 "\n", bits[0], bits[1],
           bits[2], bits[3]);
    return MPI_Finalize();
}
