/* Fails each allocation of each call in turn. The linker's --wrap routes them all through here. */
#include <math.h>
#include <stdatomic.h>

#include "../../csrc/engine/api/array_exchange.h"
#include "tests.h"
#include "thread_ranks.h"

/* Named by the linker. */
void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *block, size_t size) __asm__("__real_realloc");
void *real_aligned(size_t alignment, size_t size) __asm__("__real_aligned_alloc");
void real_free(void *block) __asm__("__real_free");
void *wrap_malloc(size_t size) __asm__("__wrap_malloc");
void *wrap_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *wrap_realloc(void *block, size_t size) __asm__("__wrap_realloc");
void *wrap_aligned(size_t alignment, size_t size) __asm__("__wrap_aligned_alloc");
void wrap_free(void *block) __asm__("__wrap_free");

static atomic_long live, countdown; /* the allocation that takes the countdown to zero fails */

static void *counted(void *block) {
    if (block) live++;
    return block;
}

void *wrap_malloc(size_t size) { return --countdown == 0 ? NULL : counted(real_malloc(size)); }

void *wrap_calloc(size_t count, size_t size) {
    return --countdown == 0 ? NULL : counted(real_calloc(count, size));
}

void *wrap_aligned(size_t alignment, size_t size) {
    return --countdown == 0 ? NULL : counted(real_aligned(alignment, size));
}

void *wrap_realloc(void *block, size_t size) {
    if (!block) return wrap_malloc(size);
    return --countdown == 0 ? NULL : real_realloc(block, size);
}

void wrap_free(void *block) {
    if (block) live--;
    real_free(block);
}

enum { ROWS = 9, COLUMNS = 300, CELLS = ROWS * COLUMNS };

typedef enum {
    ADD,
    ADD_ONE,
    ADD_PRODUCTS,
    ADD_LAYERS,
    ADD_BY,
    SUM_BY,
    SUM_BY_ACROSS,
    SPARSE,
    SPARSE_ACROSS,
    MATMUL,
    MATMUL_ACROSS,
    MAXIMUM,
    COMPUTE_ACROSS,
    ADD_IN_PLACE,
    MERGE,
    ALLREDUCE,
    BYTES,
    TRANSPORT,
    KEEP_COLUMNS,
    KEEP_ROWS,
    HISTOGRAM,
    ROUND_VARIANCE,
    RUN_WHOLE,
    RUN_COLUMNS,
    SLIDE,
    FILTER,
    ARRAYS,
    CALLS
} call;

static double results[CELLS];

static int deal_alone(void *context, const char *sent, char *received, size_t bytes) {
    memcpy(received, sent, bytes);
    return !context;
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static int gather_alone(void *context, char *buffer, size_t bytes) {
    return !(context && buffer && bytes);
}

/* The calls that fill a result of their own. */
static efp_status run_engine(call which, const sample *data, efp_totals **made) {
    static const double edges[] = {-DBL_MAX, -1, 0, 1, DBL_MAX};
    efp_target target = {.values = (char *)results};
    efp_formula formula = {.type = EFP_FLOAT64, .count = COUNT};
    unsigned reduced = which == KEEP_ROWS ? ALONG_ROWS : DOWN_COLUMNS;
    if (which == HISTOGRAM || which == RUN_WHOLE) reduced = WHOLE;
    efp_input input = input_of(data, reduced, which <= HISTOGRAM, which >= RUN_WHOLE);
    efp_engine engine;
    CHECK(efp_engine_start(&engine, NULL) == EFP_OK);
    if (which == ARRAYS) {
        efp_exchanged_array arrays[] = {{input, formula, target.values, NULL},
                                        {input, formula, target.values, NULL}};
        efp_exchange header = {.totals = &(efp_totals){0}, .ranks = 1};
        efp_channel alone = {.sum = sum_identical_ranks,
                             .deal = deal_alone,
                             .gather = gather_alone,
                             .context = &(int){1}};
        return efp_exchange_arrays(&engine, &header, alone, arrays, 2);
    }
    efp_windows windows = {2, 1, data->rows - 1, NULL, which == FILTER ? edges + 1 : NULL};
    if (which >= RUN_WHOLE)
        return efp_scan(&engine, &input, which >= SLIDE ? &windows : NULL, NULL, &formula, target);
    if (which == ROUND_VARIANCE) {
        formula = (efp_formula){.form = VARIANCE, .type = EFP_FLOAT64, .count = WEIGHT_REAL};
        unsigned quantities = 1U << SUM_REAL | 1U << SQUARES | 1U << WEIGHT_REAL;
        return efp_reduce(&engine, &input, quantities, NULL, &formula, target);
    }
    efp_status status = efp_create(which == HISTOGRAM ? 4 : COLUMNS, made);
    if (status) return status;
    if (which == HISTOGRAM) {
        input.operands[GROUP] = input.operands[VALUES];
        input.reduced = 3;
        input.groups.count = 4;
        input.groups.step = 1;
        input.groups.edges = edges;
        for (int axis = 0; axis < 2; axis++) {
            input.axes[axis].stride.of[GROUP] = input.axes[axis].stride.of[VALUES];
            input.axes[axis].stride.of[OUTPUT] = 0;
        }
    }
    return (which == HISTOGRAM ? efp_group : efp_reduce)(&engine, &input, 1U << SUM_REAL, *made,
                                                         NULL, (efp_target){0});
}

static efp_status add_layers(const double *values) {
    efp_total layers[ROWS] = {0};
    efp_array field = {values, EFP_FLOAT64, 2, (size_t[]){ROWS, COLUMNS}, NULL};
    efp_status status = efp_total_add_layers(layers, ROWS, &field, NULL, NULL);
    for (int i = 0; status && i < ROWS; i++) CHECK(efp_total_equal(&layers[i], &(efp_total){0}));
    return status;
}

static efp_status add_by_id(call which, const double *values) {
    int32_t ids[CELLS];
    for (int i = 0; i < CELLS; i++) ids[i] = i % ROWS;
    efp_grouped terms = {.values = &(efp_array){values, EFP_FLOAT64, 1, (size_t[]){CELLS}, NULL},
                         .ids = &(efp_array){ids, EFP_INT32, 1, (size_t[]){CELLS}, NULL}};
    efp_ranks twice = {.count = 2, .sum = sum_identical_ranks, .context = &(int){2}};
    if (which != ADD_BY)
        return efp_sum_by(&terms, which == SUM_BY ? NULL : &twice,
                          &(efp_array){results, EFP_FLOAT64, 1, (size_t[]){ROWS}, NULL});
    efp_total totals[ROWS] = {0};
    efp_status status = efp_total_add_by(totals, ROWS, &terms);
    for (int i = 0; status && i < ROWS; i++) CHECK(efp_total_equal(&totals[i], &(efp_total){0}));
    return status;
}

/* The sparse matrix has strided entries, which are copied. */
static efp_status multiply(call which, const sample *data) {
    const efp_ranks twice = {.count = 2, .sum = sum_identical_ranks, .context = &(int){2}};
    const efp_ranks *ranks = which == SPARSE_ACROSS || which == MATMUL_ACROSS ? &twice : NULL;
    const efp_array values = {data->values, EFP_FLOAT64, 2, (size_t[]){ROWS, COLUMNS}, NULL};
    const efp_array result = {results, EFP_FLOAT64, 2, (size_t[]){ROWS, ROWS}, NULL};
    const efp_array weights = {data->weights, EFP_FLOAT64, 2, (size_t[]){COLUMNS, ROWS}, NULL};
    if (which >= MATMUL) return efp_matmul(&values, &weights, ranks, &result);
    int32_t starts[ROWS + 1];
    int32_t columns[COLUMNS];
    for (int i = 0; i <= ROWS; i++) starts[i] = i * COLUMNS / ROWS;
    for (int i = 0; i < COLUMNS; i++) columns[i] = i;
    const efp_csr matrix = {&(efp_array){starts, EFP_INT32, 1, (size_t[]){ROWS + 1}, NULL},
                            &(efp_array){columns, EFP_INT32, 1, weights.shape, NULL},
                            &(efp_array){data->weights, EFP_FLOAT64, 1, weights.shape,
                                         (ptrdiff_t[]){2 * sizeof(double)}},
                            0};
    return efp_csr_matvec(&matrix, &values, ranks, &result);
}

static efp_status add_in_place(efp_totals *totals, const double *values) {
    efp_engine engine;
    CHECK(efp_engine_start(&engine, NULL) == EFP_OK);
    return efp_add_in_place(&engine, totals,
                            (efp_operand){.data = (const char *)values, .type = EFP_FLOAT64}, -1);
}

static efp_status run(call which, const sample *data, efp_totals *totals, efp_totals **made) {
    static const double slots[] = {1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1};
    const double *values = (const double *)data->values;
    unsigned char *bytes = NULL;
    size_t size = 0;
    efp_status status = EFP_OK;
    switch (which) {
    case ADD:
        return efp_add(totals, 0, values, CELLS);
    case ADD_ONE:
        return efp_add(totals, 1, &(double){1e200}, 1);
    case ADD_PRODUCTS:
        return efp_add_products(totals, COLUMNS - 1, values, (const double *)data->weights, CELLS);
    case ADD_LAYERS:
        return add_layers(values);
    case ADD_BY:
    case SUM_BY:
    case SUM_BY_ACROSS:
        return add_by_id(which, values);
    case SPARSE:
    case SPARSE_ACROSS:
    case MATMUL:
    case MATMUL_ACROSS:
        return multiply(which, data);
    case MAXIMUM:
        return efp_compute(EFP_MAX, &(efp_array){values, EFP_FLOAT64, 1, (size_t[]){CELLS}, NULL},
                           NULL, NULL, NULL, EFP_FLOAT64, results);
    case COMPUTE_ACROSS:
        return efp_compute(
            EFP_MEAN, &(efp_array){values, EFP_FLOAT64, 1, (size_t[]){CELLS}, NULL}, NULL, NULL,
            &(efp_ranks){.count = 2, .sum = sum_identical_ranks, .context = &(int){2}}, EFP_FLOAT64,
            results);
    case ADD_IN_PLACE:
        return add_in_place(totals, values);
    case MERGE:
        return efp_merge(totals, totals, 1);
    case ALLREDUCE:
        return efp_allreduce(totals, "test", 2, sum_identical_ranks, &(int){2});
    case BYTES:
        status = efp_to_bytes(totals, &bytes, &size);
        if (!status) status = efp_from_bytes(bytes, size, made);
        free(bytes);
        return status;
    case TRANSPORT:
        return efp_from_transport(slots, sizeof slots / sizeof *slots, made);
    default:
        return run_engine(which, data, made);
    }
}

static efp_totals *some_totals(void) {
    efp_totals *totals = NULL;
    CHECK(efp_create(COLUMNS, &totals) == EFP_OK);
    CHECK(efp_add(totals, 0, &(double){0.1}, 1) == EFP_OK);
    CHECK(efp_add(totals, COLUMNS - 1, (double[]){1e-200, INFINITY}, 2) == EFP_OK);
    return totals;
}

static void fail_each_allocation(call which, const sample *data) {
    efp_totals *before = some_totals();
    long failures = 0;
    for (bool failed = true; failed; failures += failed) {
        long live_before = live;
        efp_totals *totals = some_totals();
        efp_totals *made = NULL;
        memset(results, 0, sizeof results);
        countdown = failures + 1;
        efp_status status = run(which, data, totals, &made);
        failed = countdown <= 0;
        countdown = 0;
        /* Groups can do without their table by exponent. */
        bool did_without = !status && which >= ADD_BY && which <= SPARSE_ACROSS;
        if (status != (failed ? EFP_NO_MEMORY : EFP_OK) && !did_without) {
            (void)fprintf(stderr, "call %d, pattern %d, allocation %ld: %s\n", which, data->kind,
                          failures + 1, efp_describe(status));
            abort();
        }
        CHECK(!failed || have_same_bytes(totals, before));
        for (size_t i = 0; status && i < CELLS; i++) CHECK(results[i] == 0);
        efp_destroy(made);
        efp_destroy(totals);
        CHECK(live == live_before);
    }
    CHECK(failures > 0);
    efp_destroy(before);
}

/* Keeps the first word, which counts failures. */
/* NOLINTNEXTLINE(readability-non-const-parameter) */
static int sum_alone(void *first_word, double *buffer, size_t length) {
    *(double *)first_word = buffer[0];
    return length == 0;
}

/* Whichever allocation fails, the last message tells the other ranks. */
static void check_lack_of_memory_is_told(size_t capacity) {
    enum { LENGTH = 600 };
    double values[LENGTH];
    for (long failures = 0;; failures++) {
        double first_word = 0;
        for (int i = 0; i < LENGTH; i++) values[i] = 0.1 * i;
        countdown = failures + 1;
        efp_status status = efp_array_allreduce_sized(
            &(efp_array){values, EFP_FLOAT64, 1, &(size_t){LENGTH}, NULL}, capacity,
            &(efp_ranks){1, sum_alone, &first_word, 0, deal_alone, gather_alone, NULL});
        bool failed = countdown <= 0;
        countdown = 0;
        CHECK(status == (failed ? EFP_NO_MEMORY : EFP_OK) && failed == (first_word == 1));
        for (int i = 0; i < LENGTH; i++) CHECK(values[i] == 0.1 * i);
        if (!failed) return;
    }
}

static atomic_int ranks_without_memory;

/* Each rank has three of four ids. All hold id 2, and two hold each of the others. */
static void note_outcome(efp_status status, const double sums[3], double before, size_t rank) {
    CHECK(!status || status == EFP_NO_MEMORY || status == EFP_RANK_FAILED);
    ranks_without_memory += status == EFP_NO_MEMORY;
    for (size_t i = 0; i < 3; i++) {
        double holders = (rank + i) % 4 == 2 ? 3 : 2;
        CHECK(sums[i] == (status ? before : holders));
    }
}

static void assemble_on_a_mesh(const efp_ranks *ranks) {
    const size_t three = 3, rank = ranks->rank;
    const int64_t global_ids[] = {(int64_t)rank, (int64_t)(rank + 1) % 4, (int64_t)(rank + 2) % 4};
    efp_shared *shared = NULL;
    efp_status status = efp_share(&(efp_array){global_ids, EFP_INT64, 1, &three, NULL}, ranks,
                                  &thread_messages, &shared);
    ranks_without_memory += status == EFP_NO_MEMORY;
    if (status) return;
    double ones[] = {1, 1, 1}, sums[3] = {0};
    efp_array values = {ones, EFP_FLOAT64, 1, &three, NULL};
    efp_grouped terms = {&values,
                         .ids = &(efp_array){(int32_t[]){0, 1, 2}, EFP_INT32, 1, &three, NULL}};
    status = efp_shared_sum_by(&terms, shared, &(efp_array){sums, EFP_FLOAT64, 1, &three, NULL});
    note_outcome(status, sums, 0, rank);
    double image[3] = {0};
    efp_csr identity = {&(efp_array){(int32_t[]){0, 1, 2, 3}, EFP_INT32, 1, (size_t[]){4}, NULL},
                        terms.ids, &values, 0};
    status = efp_shared_csr_matvec(&identity, &values, shared,
                                   &(efp_array){image, EFP_FLOAT64, 1, &three, NULL});
    note_outcome(status, image, 0, rank);
    note_outcome(efp_shared_allreduce_array(&values, shared), ones, 1, rank);
    efp_shared_destroy(shared);
}

/* The result has two slabs. They are mostly zeros, which keeps the allocations few. */
static void multiply_in_slabs(const efp_ranks *ranks) {
    enum { LENGTH = (1 << 16) + 3 };
    static const double a[LENGTH] = {[0] = 1, [LENGTH - 1] = 2};
    static double products[THREAD_RANKS][LENGTH];
    double *own = products[ranks->rank];
    own[0] = own[LENGTH - 1] = 7;
    efp_status status = efp_matmul(&(efp_array){a, EFP_FLOAT64, 2, (size_t[]){LENGTH, 1}, NULL},
                                   &(efp_array){a, EFP_FLOAT64, 1, (size_t[]){1}, NULL}, ranks,
                                   &(efp_array){own, EFP_FLOAT64, 1, (size_t[]){LENGTH}, NULL});
    CHECK(!status || status == EFP_NO_MEMORY || status == EFP_RANK_FAILED);
    ranks_without_memory += status == EFP_NO_MEMORY;
    CHECK(status || (own[0] == THREAD_RANKS && own[LENGTH - 1] == 2 * THREAD_RANKS));
}

/* Whichever allocation fails on any rank, none waits for ever, and no result is wrong. */
static void check_ranks(void (*program)(const efp_ranks *ranks)) {
    for (long failures = 0, live_before = live;; failures++) {
        ranks_without_memory = 0;
        countdown = failures + 1;
        run_thread_ranks(program);
        bool failed = countdown <= 0;
        countdown = 0;
        CHECK(ranks_without_memory == failed && live == live_before);
        if (!failed) return;
    }
}

void test_allocations(void) {
    check_ranks(assemble_on_a_mesh);
    check_ranks(multiply_in_slabs);
    check_lack_of_memory_is_told(0);
    check_lack_of_memory_is_told(100);
    check_lack_of_memory_is_told(600);
    static const pattern kinds[] = {ORDINARY, WIDE, POISONED};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        sample data = make_sample(kinds[i], false, ROWS, COLUMNS);
        for (call which = ADD; which < CALLS; which++) fail_each_allocation(which, &data);
        free_sample(&data);
    }
    CHECK(live == 0); /* nor did any earlier suite leak */
}
