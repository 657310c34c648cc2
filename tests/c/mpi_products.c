/* The products of products.py, in a job of four ranks that fortran_products.f90 may share. Each
 * rank makes them alone, and then in groups of two, of three and one, and of four. */
#include <efp_mpi.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "check.h"

enum { RANKS = 4, ROWS = 6, DEPTH = 50, COLUMNS = 5, PER_ROW = 20, RESULTS = ROWS * (COLUMNS + 2) };

static double term(int k, int seed) {
    return ldexp(((k * 7919 + seed) % 2001 - 1000) / 7.0, (k + seed) % 11 * 9 - 50);
}

static efp_array vector(const void *data, efp_type type, const size_t *n) {
    return (efp_array){.data = data, .type = type, .dimensions = 1, .shape = n};
}

/* This rank has `n` of the summed axis, from `first` on. */
static void multiply_dense(MPI_Comm comm, int first, size_t n, void *result) {
    double a[ROWS * DEPTH];
    double b[DEPTH][COLUMNS];
    for (int k = 0; k < ROWS * DEPTH; k++) a[k] = term(k, 1);
    for (int k = 0; k < DEPTH * COLUMNS; k++) b[k / COLUMNS][k % COLUMNS] = term(k, 2);
    efp_array left = {a + first, EFP_FLOAT64, 2, (size_t[]){ROWS, n},
                      (ptrdiff_t[]){DEPTH * sizeof *a, sizeof *a}};
    efp_array right = {b[first], EFP_FLOAT64, 2, (size_t[]){n, COLUMNS}, NULL};
    CHECK(efp_mpi_matmul(&left, &right, comm,
                         &(efp_array){result, EFP_FLOAT64, 2, (size_t[]){ROWS, COLUMNS}, NULL}) ==
          EFP_OK);
}

static void multiply_sparse(MPI_Comm comm, int first, size_t n, double results[2][ROWS]) {
    static const int32_t global_ids[ROWS] = {1, 2, 3, 4, 5, 6};
    int64_t starts[ROWS + 1] = {0};
    int32_t columns[ROWS * PER_ROW];
    double entries[ROWS * PER_ROW];
    double x[DEPTH];
    size_t count = 0;
    for (int k = 0; k < DEPTH; k++) x[k] = term(k, 4);
    for (int k = 0; k < ROWS * PER_ROW; k++) {
        columns[count] = k * k % DEPTH - first;
        entries[count] = term(k, 3);
        count += (size_t)columns[count] < n;
        starts[k / PER_ROW + 1] = (int64_t)count;
    }
    const size_t lengths[] = {ROWS, ROWS + 1};
    efp_array parts[] = {vector(starts, EFP_INT64, lengths + 1), vector(columns, EFP_INT32, &count),
                         vector(entries, EFP_FLOAT64, &count)};
    efp_csr matrix = {&parts[0], &parts[1], &parts[2], 0};
    efp_array own = vector(x + first, EFP_FLOAT64, &n);
    efp_array into[] = {vector(results[0], EFP_FLOAT64, lengths),
                        vector(results[1], EFP_FLOAT64, lengths)};
    efp_array ids = vector(global_ids, EFP_INT32, lengths);
    efp_shared *shared = NULL;
    CHECK(efp_mpi_csr_matvec(&matrix, &own, comm, &into[0]) == EFP_OK);
    CHECK(efp_mpi_share(&ids, comm, &shared) == EFP_OK);
    CHECK(efp_shared_csr_matvec(&matrix, &own, shared, &into[1]) == EFP_OK);
    efp_shared_destroy(shared);
}

int main(int argc, char **argv) {
    int world_rank = 0;
    int ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    CHECK(ranks == RANKS);
    uint64_t bits[RANKS][RESULTS];
    for (int most = 1; most <= RANKS; most++) {
        double results[COLUMNS + 2][ROWS] = {0};
        MPI_Comm comm = MPI_COMM_NULL;
        int rank = 0;
        MPI_Comm_split(MPI_COMM_WORLD, world_rank / most, 0, &comm);
        MPI_Comm_rank(comm, &rank);
        MPI_Comm_size(comm, &ranks);
        int first = rank * DEPTH / ranks;
        int n = (rank + 1) * DEPTH / ranks - first;
        multiply_dense(comm, first, (size_t)n, results);
        multiply_sparse(comm, first, (size_t)n, results + COLUMNS);
        memcpy(bits[most - 1], results, sizeof results);
        CHECK(memcmp(bits[most - 1], bits[0], sizeof results) == 0);
        MPI_Comm_free(&comm);
    }
    MPI_Finalize();

    char line[32 * RESULTS];
    char *end = line + sprintf(line, "%d", world_rank);
    for (size_t i = 0; i < RESULTS; i++)
        end += sprintf(end, " %016" PRIX64 "%s", bits[0][i], i + 1 < RESULTS ? "" : "\n");
    (void)fputs(line, stdout);
    return 0;
}
