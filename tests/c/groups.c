/* Sums by id, and the statistics of efp_compute beyond sums, on one rank. */
#include <fenv.h>
#include <math.h>

#include "reference.h"
#include "tests.h"
#include "thread_ranks.h"

enum { LAYERS = 2, COLUMNS = 700, CELLS = LAYERS * COLUMNS, GROUPS = 37 };

/* Each bit of `options` makes one choice. */
static void check_sums(const sample *data, unsigned options) {
    bool is_weighted = options & 1;
    bool is_masked = options & 2;
    bool is_wide = options & 4;
    int first_id = options & 8 ? 1 : 0;
    static plain_sum expected[LAYERS + 1][GROUPS]; /* the last is of both layers */
    int32_t narrow[COLUMNS];
    int64_t wide[COLUMNS];
    bool kept[CELLS];
    memset(expected, 0, sizeof expected);
    for (size_t i = 0; i < CELLS; i++) {
        int group = (int)(i % COLUMNS * 29 / 3 % GROUPS) - 1; /* so the last group is empty */
        wide[i % COLUMNS] = narrow[i % COLUMNS] = group + first_id;
        kept[i] = !is_masked || i % 5 != 1;
        if (group < 0 || !kept[i]) continue;
        double value = element(data->values, data->single, i);
        double weight = is_weighted ? element(data->weights, data->single, i) : 1;
        plain_add(&expected[i / COLUMNS][group], value, weight);
        plain_add(&expected[LAYERS][group], value, weight);
    }
    size_t shape[] = {LAYERS, COLUMNS};
    efp_type type = data->single ? EFP_FLOAT32 : EFP_FLOAT64;
    efp_array values = {data->values, type, 2, shape, NULL};
    efp_array weights = {data->weights, type, 2, shape, NULL};
    efp_array mask = {kept, EFP_BOOL, 2, shape, NULL};
    efp_array ids = {is_wide ? (void *)wide : narrow, is_wide ? EFP_INT64 : EFP_INT32, 1, shape + 1,
                     NULL};
    efp_grouped terms = {&values, &ids, is_weighted ? &weights : NULL, is_masked ? &mask : NULL,
                         first_id};
    static efp_total totals[GROUPS];
    double transposed[GROUPS][LAYERS];
    float whole[GROUPS];
    memset(totals, 0, sizeof totals);
    memset(whole, 0x55, sizeof whole);
    size_t result_shape[] = {LAYERS, GROUPS};
    efp_array by_layer = {transposed, EFP_FLOAT64, 2, result_shape,
                          (ptrdiff_t[]){sizeof(double), sizeof *transposed}};
    enter_mode((int)(options % MODES));
    CHECK(efp_sum_by(&terms, NULL, &by_layer) == EFP_OK);
    CHECK(efp_sum_by(&terms, NULL, &(efp_array){whole, EFP_FLOAT32, 1, result_shape + 1, NULL}) ==
          EFP_OK);
    CHECK(efp_total_add_by(totals, GROUPS, &terms) == EFP_OK);
    leave_mode();
    for (int group = 0; group < GROUPS; group++) {
        double value = 0;
        CHECK(efp_total_value(&totals[group], EFP_FLOAT64, &value) == EFP_OK);
        CHECK(same_double(value, plain_quotient(expected[LAYERS][group], 1, false)));
        CHECK(same_double(whole[group], plain_quotient(expected[LAYERS][group], 1, true)));
        for (int k = 0; k < LAYERS; k++)
            CHECK(same_double(transposed[group][k], plain_quotient(expected[k][group], 1, false)));
    }
    digest_bytes(transposed, sizeof transposed);
}

static void check_refused(const efp_grouped *terms, efp_status expected) {
    double sums[] = {7, 7};
    efp_total totals[2] = {0};
    CHECK(efp_sum_by(terms, NULL, &(efp_array){sums, EFP_FLOAT64, 1, (size_t[]){2}, NULL}) ==
          expected);
    CHECK(efp_total_add_by(totals, 2, terms) == expected);
    for (int i = 0; i < 2; i++) CHECK(sums[i] == 7 && efp_total_equal(&totals[i], &(efp_total){0}));
}

static void check_misuse(void) {
    static const int64_t bad[] = {
        2, -2, INT64_C(1) << 32, (INT64_C(1) << 52) + 1, INT64_MAX - 1, INT64_MIN};
    static const size_t places[] = {0, 31, 32, COLUMNS - 1};
    static double ones[COLUMNS];
    int64_t numbers[COLUMNS];
    for (int i = 0; i < COLUMNS; i++) ones[i] = 1;
    size_t n = COLUMNS;
    efp_array values = {ones, EFP_FLOAT64, 1, &n, NULL};
    efp_array ids = {numbers, EFP_INT64, 1, &n, NULL};
    for (size_t i = 0; i < sizeof bad / sizeof *bad * 8; i++) {
        int first_id = (int)(i / 4 % 2);
        for (int j = 0; j < COLUMNS; j++) numbers[j] = j % 3 - 1 + first_id;
        numbers[places[i % 4]] = bad[i / 8] + first_id;
        check_refused(&(efp_grouped){&values, &ids, .first_id = first_id}, EFP_BAD_ID);
    }
    memset(numbers, 0, sizeof numbers);
    check_refused(NULL, EFP_BAD_ARGUMENT);
    check_refused(&(efp_grouped){.values = &values}, EFP_BAD_ARGUMENT);
    check_refused(&(efp_grouped){.ids = &ids}, EFP_BAD_ARGUMENT);
    check_refused(&(efp_grouped){&values, &ids, .first_id = 2}, EFP_BAD_ARGUMENT);
    check_refused(&(efp_grouped){.values = &values, .ids = &values}, EFP_BAD_TYPE);
    check_refused(&(efp_grouped){.values = &values,
                                 .ids = &(efp_array){numbers, EFP_INT64, 1, (size_t[]){3}, NULL}},
                  EFP_BAD_SHAPE);
    efp_grouped terms = {.values = &values, .ids = &ids};
    CHECK(efp_sum_by(&terms, NULL, NULL) == EFP_BAD_ARGUMENT);
    CHECK(efp_sum_by(&terms, NULL, &ids) == EFP_BAD_TYPE);
    CHECK(efp_total_add_by(NULL, 1, &terms) == EFP_BAD_ARGUMENT);
    CHECK(efp_total_add_by(NULL, 0, &terms) == EFP_BAD_ID);

    /* The second total is at the end of the range, so the first must not change either. */
    efp_total pair[2] = {0};
    CHECK(efp_total_add(&pair[1], 0x1p1023) == EFP_OK);
    for (int exponent = 1023; exponent < 3200; exponent++)
        CHECK(efp_total_merge(&pair[1], &pair[1], 1, 1) == EFP_OK);
    numbers[5] = 1;
    CHECK(efp_total_add_by(pair, 2, &terms) == EFP_OUT_OF_RANGE);
    CHECK(efp_total_equal(&pair[0], &(efp_total){0}));
}

static void check_extremes(const sample *data, int mode) {
    bool kept[CELLS];
    double expected[] = {-INFINITY, INFINITY};
    for (size_t i = 0; i < CELLS; i++) {
        double value = element(data->values, data->single, i) + 0.0;
        kept[i] = i % 3 != 1;
        if (kept[i] && (isnan(value) || value > expected[0])) expected[0] = value;
        if (kept[i] && (isnan(value) || value < expected[1])) expected[1] = value;
    }
    size_t n = CELLS;
    efp_array values = {data->values, data->single ? EFP_FLOAT32 : EFP_FLOAT64, 1, &n, NULL};
    efp_array mask = {kept, EFP_BOOL, 1, &n, NULL};
    for (int i = 0; i < 2; i++) {
        double found = 0;
        float narrow = 0;
        efp_statistic which = i ? EFP_MIN : EFP_MAX;
        enter_mode(mode);
        CHECK(efp_compute(which, &values, NULL, &mask, NULL, EFP_FLOAT64, &found) == EFP_OK);
        CHECK(efp_compute(which, &values, NULL, &mask, NULL, EFP_FLOAT32, &narrow) == EFP_OK);
        leave_mode();
        CHECK(same_double(found, expected[i]) && same_double(narrow, (float)expected[i]));
    }
}

/* The variance of 0 to n - 1 is (n**2 - 1) / 12, however far they are shifted. */
static void check_variance(size_t n, int mode) {
    static double shifted[CELLS];
    for (size_t i = 0; i < n; i++) shifted[i] = 0x1p52 + (double)i;
    efp_array values = {shifted, EFP_FLOAT64, 1, &n, NULL};
    efp_array half = {.data = &(float){0.5F}, .type = EFP_FLOAT32};
    efp_ranks twice = {.count = 2, .sum = sum_identical_ranks, .context = &(int){2}};
    double found[3] = {0};
    enter_mode(mode);
    CHECK(efp_compute(EFP_VAR, &values, NULL, NULL, NULL, EFP_FLOAT64, found) == EFP_OK);
    CHECK(efp_compute_ddof(EFP_VAR, &values, &half, NULL, 0.5, NULL, EFP_FLOAT64, found + 1) ==
          EFP_OK);
    CHECK(efp_compute_ddof(EFP_VAR, &values, NULL, NULL, 2, &twice, EFP_FLOAT64, found + 2) ==
          EFP_OK);
    leave_mode();
    CHECK(found[0] == (double)(n * n - 1) / 12);
    CHECK(found[1] == (double)(n * (n + 1)) / 12 && found[2] == found[1]);
}

static void check_refused_statistics(void) {
    double result = 7;
    efp_array one = {.data = &(double){1}, .type = EFP_FLOAT64};
    efp_array whole = {.data = &(int32_t){1}, .type = EFP_INT32};
    efp_ranks without_maximum = {.count = 1, .sum = sum_identical_ranks, .context = &(int){1}};
    efp_status bad_arguments[] = {
        efp_compute(EFP_MAX, &one, &one, NULL, NULL, EFP_FLOAT64, &result),
        efp_compute(EFP_MIN, &one, NULL, NULL, &without_maximum, EFP_FLOAT64, &result),
        efp_compute(EFP_MAX, NULL, NULL, NULL, NULL, EFP_FLOAT64, &result),
        efp_compute_ddof(EFP_MEAN, &one, NULL, NULL, 1, NULL, EFP_FLOAT64, &result),
        efp_compute_ddof(EFP_VAR, &one, NULL, NULL, INFINITY, NULL, EFP_FLOAT64, &result)};
    for (size_t i = 0; i < sizeof bad_arguments / sizeof *bad_arguments; i++)
        CHECK(bad_arguments[i] == EFP_BAD_ARGUMENT);
    CHECK(efp_compute(EFP_MAX, &whole, NULL, NULL, NULL, EFP_FLOAT64, &result) == EFP_BAD_TYPE);
    CHECK(efp_compute(EFP_MIN, &one, NULL, NULL, NULL, EFP_INT64, &result) == EFP_BAD_TYPE);
    CHECK(efp_compute(EFP_STD, &one, NULL, NULL, NULL, EFP_INT64, &result) == EFP_BAD_TYPE);
    CHECK(result == 7);
}

static int deal_to_self(void *context, const char *sent, char *received, size_t bytes) {
    (void)context;
    memcpy(received, sent, bytes);
    return 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static int gather_self(void *context, char *buffer, size_t bytes) {
    (void)context, (void)buffer, (void)bytes;
    return 0;
}

/* Arithmetic outside efp's own mode would leave a flag, where a program with traps would stop. */
static void check_no_flag_is_raised(size_t n) {
    static float values[3000], sums[3000];
    static int32_t ids[3000];
    static efp_total totals[3000];
    for (size_t i = 0; i < n; i++) values[i] = (float)(ids[i] = (int32_t)i) / 3;
    efp_array result = {sums, EFP_FLOAT32, 1, &n, NULL};
    efp_grouped terms = {&(efp_array){values, EFP_FLOAT32, 1, &n, NULL},
                         .ids = &(efp_array){ids, EFP_INT32, 1, &n, NULL}};
    efp_ranks alone = {1, sum_identical_ranks, &(int){1}, .deal = deal_to_self,
                       .gather = gather_self};
    efp_shared *shared = NULL;
    CHECK(feclearexcept(FE_ALL_EXCEPT) == 0);
    CHECK(efp_share(terms.ids, &alone, &thread_messages, &shared) == EFP_OK);
    CHECK(efp_sum_by(&terms, NULL, &result) == EFP_OK);
    CHECK(efp_sum_by(&terms, &alone, &result) == EFP_OK);
    CHECK(efp_shared_sum_by(&terms, shared, &result) == EFP_OK);
    CHECK(efp_shared_allreduce_array(&result, shared) == EFP_OK);
    CHECK(efp_array_allreduce(&result, &alone) == EFP_OK);
    CHECK(efp_total_add_by(totals, n, &terms) == EFP_OK);
    CHECK(efp_shared_allreduce_totals(totals, n, shared) == EFP_OK);
    CHECK(efp_total_allreduce(totals, n, &alone) == EFP_OK);
    CHECK(fetestexcept(FE_ALL_EXCEPT) == 0);
    CHECK(memcmp((const char *)sums, (const char *)values, n * sizeof *sums) == 0);
    efp_shared_destroy(shared);
}

void test_groups(void) {
    check_no_flag_is_raised(3);
    check_no_flag_is_raised(3000);
    for (unsigned kind = 0; kind < 2 * PATTERNS; kind++) {
        sample data = make_sample((pattern)(kind / 2), kind % 2, 1, CELLS);
        for (unsigned options = 0; options < 16; options++) check_sums(&data, options);
        for (int mode = 0; mode < MODES; mode++) check_extremes(&data, mode);
        free_sample(&data);
    }
    for (int mode = 0; mode < MODES; mode++) {
        check_variance(6, mode);
        check_variance(CELLS, mode);
    }
    check_misuse();
    check_refused_statistics();
}
