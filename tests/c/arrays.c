/* Totals held by value, array descriptors, and the one-pass loop behind them. */
#include <math.h>

#include "../../csrc/core/plain_total.h"
#include "reference.h"
#include "tests.h"

enum { LAYERS = 3, ROWS = 5, PITCH = 24, CELLS = LAYERS * ROWS * PITCH };

static double value_of(const efp_total *total) {
    double value = 0;
    CHECK(efp_total_value(total, EFP_FLOAT64, &value) == EFP_OK);
    return value;
}

/* Compares every bit, by taking the rounded value from both until nothing is left. */
static void check_total(efp_total total, plain_sum expected) {
    for (;;) {
        double value = value_of(&total);
        CHECK(same_double(value, plain_quotient(expected, 1, false)));
        if (value == 0 || !isfinite(value)) return;
        CHECK(efp_total_add(&total, -value) == EFP_OK);
        plain_add(&expected, value, -1);
    }
}

static bool is_kept(size_t i) { return i % 7 != 2 && i % 11 != 0; }

/* A haloed section. The mask ends where its memory does, so a sanitizer sees any read past it. */
static void check_section(const sample *x, const sample *w, size_t columns, ptrdiff_t spacing,
                          int mode) {
    size_t shape[] = {LAYERS, ROWS, columns};
    size_t mask_bytes = (columns * LAYERS * ROWS - 1) * (size_t)spacing + 1;
    char *bytes = spacing ? memset(malloc(mask_bytes), 0x55, mask_bytes) : NULL;
    plain_sum expected[LAYERS] = {0};
    plain_sum whole = {0};
    int64_t kept = 0;
    for (size_t i = 0; i < columns * LAYERS * ROWS; i++) {
        if (bytes) bytes[i * (size_t)spacing] = (char)(is_kept(i) ? 1 + i % 128 : 0);
        if (bytes && !is_kept(i)) continue;
        size_t row = i / columns;
        double value = element(x->values, x->single, row * PITCH + i % columns);
        double weight = w ? element(w->weights, w->single, row % ROWS * PITCH + i % columns) : 1;
        plain_add(&expected[row / ROWS], value, weight);
        plain_add(&whole, value, weight);
        kept++;
    }
    ptrdiff_t size = x->single ? 4 : 8;
    ptrdiff_t weight_size = w && w->single ? 4 : 8;
    ptrdiff_t pitch = (ptrdiff_t)columns * spacing;
    efp_array values = {x->values, x->single ? EFP_FLOAT32 : EFP_FLOAT64, 3, shape,
                        (ptrdiff_t[]){size * ROWS * PITCH, size * PITCH, size}};
    efp_array area = {w ? w->weights : NULL, weight_size == 4 ? EFP_FLOAT32 : EFP_FLOAT64, 2,
                      shape + 1, (ptrdiff_t[]){weight_size * PITCH, weight_size}};
    efp_array wet = {bytes, EFP_BOOL, 3, shape, (ptrdiff_t[]){ROWS * pitch, pitch, spacing}};
    const efp_array *weights = w ? &area : NULL;
    const efp_array *mask = bytes ? &wet : NULL;
    efp_total layers[LAYERS] = {0};
    float sum = 0;
    double mean = 0;
    enter_mode(mode);
    CHECK(efp_total_add_layers(layers, LAYERS, &values, weights, mask) == EFP_OK);
    CHECK(efp_compute(EFP_SUM, &values, weights, mask, NULL, EFP_FLOAT32, &sum) == EFP_OK);
    CHECK(efp_compute(EFP_MEAN, &values, NULL, mask, NULL, EFP_FLOAT64, &mean) == EFP_OK);
    leave_mode();
    for (int k = 0; k < LAYERS; k++) check_total(layers[k], expected[k]);
    CHECK(same_double(sum, plain_quotient(whole, 1, true)));
    CHECK(w || same_double(mean, plain_quotient(whole, kept, false)));
    digest_bytes(&mean, sizeof mean);
    free(bytes);
}

static void check_sections(pattern kind) {
    static const size_t widths[] = {1, 3, 4, 8, 9, 16, 21};
    static const ptrdiff_t spacings[] = {0, 1, 4, 8};
    sample samples[] = {make_sample(kind, false, 1, CELLS), make_sample(kind, true, 1, CELLS)};
    int mode = 0;
    for (int kinds = 0; kinds < 6; kinds++) {
        const sample *weights = kinds < 4 ? &samples[kinds / 2] : NULL;
        for (size_t i = 0; i < sizeof widths / sizeof *widths * 4; i++)
            check_section(&samples[kinds % 2], weights, widths[i / 4], spacings[i % 4],
                          mode++ % MODES);
    }
    free_sample(&samples[0]);
    free_sample(&samples[1]);
}

/* Products with all their 106 bits, one of them `gap` binades below the rest. Returns whether the
 * loop took them, in which case it must be exact. */
static bool takes_products(const efp_kernel *kernel, size_t n, int scale, int gap, bool is_wide) {
    static double x[SECTION_ELEMENTS];
    static double y[SECTION_ELEMENTS];
    static char mask[SECTION_ELEMENTS * WIDE_MASK];
    plain_sum expected = {0};
    for (size_t i = 0; i < n; i++) {
        bool keeps = i != 1;
        mask[is_wide ? WIDE_MASK * i : i] = (char)keeps;
        x[i] = keeps ? ldexp(0x1.fffffffffffffp0, scale - (i == n - 1 ? gap : 0)) : NAN;
        y[i] = 0x1.ffffffffffffdp0;
        if (keeps) plain_add(&expected, x[i], y[i]);
    }
    efp_section request = {.x = {.data = (const char *)x},
                           .y = {.data = (const char *)y},
                           .mask = {.data = mask},
                           .mask_is_wide = is_wide,
                           .extent = {1, n}};
    efp_exact exact;
    efp_total total = {0};
    efp_exact_clear(&exact);
    bool taken = kernel->reduce->add_section(&exact.finite[SUM_REAL], &request);
    CHECK(efp_total_plus_exact(&total, &exact, &total) == EFP_OK);
    check_total(total, taken ? expected : (plain_sum){0});
    return taken;
}

static void check_kernel(const efp_kernel *kernel) {
    for (int gap = 38; gap < 50; gap++) {
        for (size_t n = 3; n < 20; n++)
            CHECK(takes_products(kernel, n, 7 * gap - 300, gap, n % 2) == (gap < 44));
    }
    CHECK(takes_products(kernel, SECTION_ELEMENTS, 1018, 0, true));
    CHECK(!takes_products(kernel, 16, 1019, 0, true) && !takes_products(kernel, 16, 1023, 0, true));
    CHECK(takes_products(kernel, 16, -969, 0, true) && !takes_products(kernel, 16, -970, 0, true));
    static const double tiny[] = {1, 0x1p-600}; /* whose square rounds to zero */
    efp_stream factor = {.data = (const char *)tiny};
    efp_number sum = {0};
    CHECK(!kernel->reduce->add_section(&sum,
                                       &(efp_section){.x = factor, .y = factor, .extent = {1, 2}}));
}

static void check_scalars(void) {
    efp_total total = {0};
    plain_sum expected = {0};
    sample data = make_sample(WIDE, false, 1, CELLS);
    total.additions = ADDITIONS_PER_CARRY - CELLS / 2;
    for (int i = 0; i < CELLS; i++) {
        double value = element(data.values, false, (size_t)i);
        enter_mode(i % MODES);
        CHECK(efp_total_add(&total, value) == EFP_OK &&
              efp_total_add_float(&total, 0x1p-149F) == EFP_OK);
        leave_mode();
        plain_add(&expected, value, 1);
        plain_add(&expected, 0x1p-149, 1);
    }
    free_sample(&data);
    check_total(total, expected);
    CHECK(efp_total_add(&total, NAN) == EFP_OK && efp_total_add_float(&total, -INFINITY) == EFP_OK);
    CHECK(total.poison[0] == 1 && total.poison[1] == 0 && total.poison[2] == 1);
    CHECK(efp_truncate(0x1.fffffffffffffp-56) == 0x1.fffffffffffffp-56);
    CHECK(efp_truncate(0x1.fffffffffffffp-57) == 0x1.ffffffffffffep-57);
    CHECK(efp_truncate(-0x1.8p-108) == -0x1p-108 && efp_truncate(INFINITY) == INFINITY);
    CHECK(bits_of(efp_truncate(-0x1.fp-109)) == SIGN_BIT && efp_truncate(0x1p-1074) == 0);
}

/* Single terms take their own way, into a total and into a list. */
static void check_single_terms(pattern kind, bool single) {
    sample data = make_sample(kind, single, 1, CELLS);
    efp_total total = {.additions = ADDITIONS_PER_CARRY - CELLS - 1};
    efp_total listed[3];
    efp_totals *list = NULL;
    plain_sum products = {0};
    plain_sum values = {0};
    CHECK(efp_create(3, &list) == EFP_OK);
    for (size_t i = 0; i < CELLS; i++) {
        double value = element(data.values, single, i);
        double weight = element(data.weights, single, i);
        enter_mode((int)(i % MODES));
        CHECK(efp_total_add_product(&total, value, weight) == EFP_OK);
        CHECK(efp_add_products(list, 0, &value, &weight, 1) == EFP_OK);
        CHECK((single ? efp_add_floats(list, 2, (const float *)data.values + i, 1)
                      : efp_add(list, 2, &value, 1)) == EFP_OK);
        leave_mode();
        plain_add(&products, value, weight);
        plain_add(&values, value, 1);
    }
    CHECK(efp_total_from_list(list, listed, 3) == EFP_OK);
    check_total(total, products);
    check_total(listed[2], values);
    CHECK(efp_total_equal(&listed[0], &total) && efp_total_equal(&listed[1], &(efp_total){0}));
    efp_destroy(list);
    free_sample(&data);
}

/* No double shows these products, so arrays of two add them for comparison. */
static void check_extreme_products(void) {
    static const double factors[] = {0x1p-1074, -0x1.fffffffffffffp-1022, DBL_MAX, -DBL_MAX, 0};
    enum { FACTORS = sizeof factors / sizeof *factors };
    for (int i = 0; i < FACTORS * FACTORS; i++) {
        double x[] = {factors[i / FACTORS], 0};
        double y[] = {factors[i % FACTORS], 0};
        efp_total single = {0};
        efp_total expected = {0};
        CHECK(efp_total_add_product(&single, x[0], y[0]) == EFP_OK);
        CHECK(efp_total_add_array(&expected, &(efp_array){x, EFP_FLOAT64, 1, (size_t[]){2}, NULL},
                                  &(efp_array){y, EFP_FLOAT64, 1, (size_t[]){2}, NULL},
                                  NULL) == EFP_OK);
        CHECK(efp_total_equal(&single, &expected));
    }
}

static void check_range(void) {
    efp_total row[3] = {0};
    for (int i = 0; i < 3; i++) CHECK(efp_total_add(&row[i], i + 1) == EFP_OK);
    CHECK(efp_total_merge(row + 1, row, 2, 1) == EFP_OK); /* the ranges overlap */
    CHECK(value_of(&row[1]) == 3 && value_of(&row[2]) == 5);
    efp_total pair[2] = {0};
    CHECK(efp_total_add(&pair[1], 0x1p1023) == EFP_OK);
    for (int exponent = 1023; exponent < 3200; exponent++)
        CHECK(efp_total_merge(&pair[1], &pair[1], 1, 1) == EFP_OK);
    CHECK(efp_total_add(&pair[0], 1) == EFP_OK);
    efp_total largest = pair[1];
    efp_array ones = {(double[]){1, 1}, EFP_FLOAT64, 1, (size_t[]){2}, NULL};
    CHECK(efp_total_add(&pair[1], 1) == EFP_OUT_OF_RANGE);
    CHECK(efp_total_add_product(&pair[1], 1, 1) == EFP_OUT_OF_RANGE);
    efp_totals *list = NULL;
    CHECK(efp_total_to_list(pair, 2, &list) == EFP_OK);
    CHECK(efp_add(list, 1, &(double){1}, 1) == EFP_OUT_OF_RANGE);
    CHECK(efp_add(list, 1, (double[]){1, NAN}, 2) == EFP_OUT_OF_RANGE);
    CHECK(efp_total_from_list(list, pair, 2) == EFP_OK);
    efp_destroy(list);
    CHECK(efp_total_merge(pair, pair, 2, 1) == EFP_OUT_OF_RANGE);
    CHECK(efp_total_add_layers(pair, 2, &ones, NULL, NULL) == EFP_OUT_OF_RANGE);
    CHECK(value_of(&pair[0]) == 1 && efp_total_equal(&pair[1], &largest));
}

static void check_misuse(void) {
    efp_total total = {0};
    int64_t whole = 0;
    size_t shape[] = {2, 3};
    efp_array values = {(int64_t[]){INT64_MAX, 1, 2, -3, -4, -5}, EFP_INT64, 2, shape, NULL};
    efp_array bad[] = {{NULL, EFP_FLOAT64, 2, shape, NULL},
                       {&whole, EFP_FLOAT64, 1, NULL, NULL},
                       {&whole, EFP_FLOAT64, -1, shape, NULL},
                       {&whole, EFP_FLOAT64, 65, shape, NULL},
                       {&whole, EFP_FLOAT64, 2, (size_t[]){SIZE_MAX / 2, 4}, NULL}};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        CHECK(efp_total_add_array(&total, &bad[i], NULL, NULL) == EFP_BAD_ARGUMENT);
        CHECK(efp_total_add_array(&total, &values, &bad[i], NULL) != EFP_OK);
    }
    CHECK(efp_total_add_array(&total, &values, &(efp_array){&whole, EFP_BOOL, 1, shape, NULL},
                              NULL) == EFP_BAD_SHAPE);
    CHECK(efp_total_add_array(&total, &values, NULL, &values) == EFP_BAD_TYPE);
    CHECK(efp_total_add_array(&total, &(efp_array){.data = &whole, .type = EFP_TYPES}, NULL,
                              NULL) == EFP_BAD_TYPE);
    CHECK(efp_total_add_layers(&total, 1, &values, NULL, NULL) == EFP_BAD_COUNT);
    CHECK(efp_total_equal(&total, &(efp_total){0}));
    CHECK(efp_compute(EFP_SUM, &values, NULL, NULL, NULL, EFP_INT64, &whole) == EFP_OK &&
          whole == INT64_MAX - 9);

    efp_totals *list = NULL;
    double value = 0;
    efp_status given_null[] = {efp_total_add(NULL, 1),
                               efp_total_add_product(NULL, 1, 1),
                               efp_total_add_array(NULL, &values, NULL, NULL),
                               efp_total_add_array(&total, NULL, NULL, NULL),
                               efp_total_add_layers(NULL, 2, &values, NULL, NULL),
                               efp_total_merge(&total, NULL, 1, 1),
                               efp_total_value(&total, EFP_FLOAT64, NULL),
                               efp_total_ratio(&total, NULL, EFP_FLOAT64, &value),
                               efp_compute(EFP_DOT, &values, NULL, NULL, NULL, EFP_FLOAT64, &value),
                               efp_total_to_list(NULL, 1, &list),
                               efp_total_to_list(&total, 1, NULL),
                               efp_total_from_list(NULL, &total, 1),
                               efp_total_allreduce(&total, 1, NULL),
                               efp_total_allreduce(&total, 1, &(efp_ranks){.count = 1}),
                               efp_create(1, NULL),
                               efp_add(NULL, 0, &value, 1),
                               efp_merge(NULL, NULL, 1),
                               efp_value(NULL, 0, &value),
                               efp_poison(NULL, 0, NULL),
                               efp_to_bytes(NULL, NULL, NULL),
                               efp_from_bytes(NULL, 9, &list),
                               efp_to_transport(NULL, 1, &value),
                               efp_from_transport(NULL, 7, &list)};
    for (size_t i = 0; i < sizeof given_null / sizeof *given_null; i++)
        CHECK(given_null[i] == EFP_BAD_ARGUMENT);
}

enum { LISTED = 200 };

typedef struct {
    efp_totals *list;
    size_t first;
} share;

/* Each value widens the page that all the totals share. */
static void *add_every_second(void *context) {
    const share *own = context;
    for (size_t i = own->first; i < LISTED; i += 2) {
        double value = ldexp(1, (own->first ? 5 : -5) * (int)i);
        double back = 0;
        CHECK(efp_add(own->list, i, &value, 1) == EFP_OK);
        CHECK(efp_value(own->list, i, &back) == EFP_OK && back == value);
    }
    return NULL;
}

static void check_threads(void) {
    for (int round = 0; round < 20; round++) {
        efp_totals *list = NULL;
        pthread_t other;
        CHECK(efp_create(LISTED, &list) == EFP_OK);
        CHECK(pthread_create(&other, NULL, add_every_second, &(share){list, 1}) == 0);
        add_every_second(&(share){list, 0});
        CHECK(pthread_join(other, NULL) == 0);
        digest_totals(list);
        efp_destroy(list);
    }
}

void test_arrays(void) {
    static const char *const names[] = {"generic", "avx2", "avx512"};
    for (pattern kind = ORDINARY; kind < PATTERNS; kind++) check_sections(kind);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (efp_find_kernel(names[i])) check_kernel(efp_find_kernel(names[i]));
    }
    check_scalars();
    for (pattern kind = ORDINARY; kind < PATTERNS; kind++) {
        check_single_terms(kind, false);
        check_single_terms(kind, true);
    }
    check_extreme_products();
    check_range();
    check_misuse();
    check_threads();
}
