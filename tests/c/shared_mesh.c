/* shared_mesh.py, in C. */
#include <efp_mpi.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "check.h"

enum { NODES = 12, TERMS = 200, RESULTS = 5 };

int main(int argc, char **argv) {
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int64_t global_ids[NODES];
    size_t n = 0;
    for (int64_t node = NODES - 1; node >= 0; node--) {
        if (node % (rank + 2) != 1) global_ids[n++] = node << 40;
    }
    CHECK(n > 0);
    int32_t nodes[TERMS];
    int32_t bad_nodes[TERMS];
    double values[TERMS];
    double weights[TERMS];
    for (int k = 0; k < TERMS; k++) {
        nodes[k] = (k * 7 + rank) % (int)n;
        bad_nodes[k] = nodes[k] + (rank == 1);
        values[k] = ldexp(((k * 7919 + rank * 31) % 2001 - 1000) / 7.0, k % 41 * 5 - 100);
        weights[k] = 1e9 / (1 + k % 97);
    }
    double results[RESULTS][NODES];
    efp_array into[RESULTS];
    for (int i = 0; i < RESULTS; i++) into[i] = (efp_array){results[i], EFP_FLOAT64, 1, &n, NULL};
    size_t length = TERMS;
    efp_grouped terms = {.values = &(efp_array){values, EFP_FLOAT64, 1, &length, NULL},
                         .ids = &(efp_array){bad_nodes, EFP_INT32, 1, &length, NULL}};
    efp_total totals[NODES] = {0};
    efp_shared *shared = NULL;
    CHECK(efp_mpi_share(&(efp_array){global_ids, EFP_INT64, 1, &n, NULL}, MPI_COMM_WORLD,
                        &shared) == EFP_OK);
    CHECK(efp_shared_sum_by(&terms, shared, &into[0]) ==
          (rank == 1 ? EFP_BAD_ID : EFP_RANK_FAILED));
    terms.ids = &(efp_array){nodes, EFP_INT32, 1, &length, NULL};
    CHECK(efp_total_add_by(totals, n, &terms) == EFP_OK);
    CHECK(efp_shared_sum_by(&terms, shared, &into[0]) == EFP_OK);
    terms.weights = &(efp_array){weights, EFP_FLOAT64, 1, &length, NULL};
    CHECK(efp_shared_sum_by(&terms, shared, &into[1]) == EFP_OK);
    memcpy(results[2], values, sizeof results[2]);
    CHECK(efp_shared_allreduce_array(&into[2], shared) == EFP_OK);
    CHECK(efp_shared_allreduce_totals(totals, n, shared) == EFP_OK);
    for (size_t i = 0; i < n; i++)
        CHECK(efp_total_value(&totals[i], EFP_FLOAT64, &results[3][i]) == EFP_OK);
    int64_t starts[NODES + 1];
    for (size_t i = 0; i <= n; i++) starts[i] = (int64_t)(i * TERMS / n);
    efp_csr matrix = {&(efp_array){starts, EFP_INT64, 1, &(size_t){n + 1}, NULL}, terms.ids,
                      terms.weights, 0};
    CHECK(efp_shared_csr_matvec(&matrix, &(efp_array){values, EFP_FLOAT64, 1, &n, NULL}, shared,
                                &into[4]) == EFP_OK);
    efp_shared_destroy(shared);
    MPI_Finalize();

    char line[32 * RESULTS * NODES];
    char *end = line + sprintf(line, "%d", rank);
    for (size_t i = 0; i < RESULTS * n; i++) {
        uint64_t bits = 0;
        memcpy(&bits, &results[i / n][i % n], sizeof bits);
        end += sprintf(end, " %016" PRIX64 "%s", bits, i + 1 < RESULTS * n ? "" : "\n");
    }
    (void)fputs(line, stdout);
    return 0;
}
