/* efp beside plain C at -O3, on one rank. Each figure is the best of many short repeats.
 * docs/benchmarks/models.rst tells how to build it. */
#include <efp.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { REPEATS = 100, SIDE = 400, NODES = (SIDE + 1) * (SIDE + 1), TERMS = 6 * SIDE * SIDE };

static double values[TERMS], weights[TERMS], sums[NODES];
static int32_t nodes[TERMS];

static void require(efp_status status) {
    if (!status) return;
    (void)fprintf(stderr, "%s\n", efp_describe(status));
    abort();
}

static double now(void) {
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    return (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
}

/* The corners of the triangles of a square, and what each adds to its node. */
static void make_mesh(void) {
    static const int corners[] = {0, 1, SIDE + 1, 1, SIDE + 2, SIDE + 1};
    for (int i = 0; i < TERMS; i++) {
        int square = i / 6;
        nodes[i] = square + square / SIDE + corners[i % 6];
        values[i] = sin(i);
        weights[i] = 2 + cos(i);
    }
}

enum { FEW = 24000 };
static efp_totals *list;

static void add_plainly(int n) {
    for (int i = 0; i < n; i++) sums[nodes[i]] += values[i];
}

static void add_products_plainly(int n) {
    for (int i = 0; i < n; i++) sums[nodes[i]] += values[i] * weights[i];
}

static void add_to_list(int n) {
    for (int i = 0; i < n; i++) require(efp_add(list, (size_t)nodes[i], &values[i], 1));
}

static void add_products_to_list(int n) {
    for (int i = 0; i < n; i++)
        require(efp_add_products(list, (size_t)nodes[i], &values[i], &weights[i], 1));
}

static void assemble_plainly(int n) {
    memset(sums, 0, sizeof sums);
    add_plainly(n);
}

static void multiply_plainly(int n) {
    memset(sums, 0, sizeof sums);
    add_products_plainly(n);
}

static void sum_by_node(int n, bool is_weighted) {
    size_t length = (size_t)n;
    efp_array factors = {weights, EFP_FLOAT64, 1, &length, NULL};
    efp_grouped terms = {.values = &(efp_array){values, EFP_FLOAT64, 1, &length, NULL},
                         .ids = &(efp_array){nodes, EFP_INT32, 1, &length, NULL},
                         .weights = is_weighted ? &factors : NULL};
    require(efp_sum_by(&terms, NULL, &(efp_array){sums, EFP_FLOAT64, 1, (size_t[]){NODES}, NULL}));
}

static void assemble(int n) { sum_by_node(n, false); }
static void multiply(int n) { sum_by_node(n, true); }

static void race(const char *name, void (*plain)(int), void (*exact)(int), int n,
                 const char *target) {
    double best[] = {INFINITY, INFINITY};
    for (int repeat = 0; repeat < 2 * REPEATS; repeat++) {
        double started = now();
        (repeat % 2 ? exact : plain)(n);
        best[repeat % 2] = fmin(best[repeat % 2], now() - started);
    }
    printf("%-40s%10.2f%10.2f%10.2f%10s\n", name, 1e9 * best[0] / n, 1e9 * best[1] / n,
           best[0] / best[1], target);
}

int main(void) {
    make_mesh();
    require(efp_create(NODES, &list));
    printf("%-40s%10s%10s%10s%10s\n", "nanoseconds for each term", "plain", "efp", "ratio",
           "target");
    race("one value to a total in a list", add_plainly, add_to_list, FEW, "50 ns");
    race("one product to a total in a list", add_products_plainly, add_products_to_list, FEW, "");
    race("960,000 terms by node", assemble_plainly, assemble, TERMS, "0.50");
    race("the same with weights", multiply_plainly, multiply, TERMS, "");
    efp_destroy(list);
    return 0;
}
