/* The functions of efp.h against known values, in every floating-point mode. */
#include <math.h>

#include "tests.h"

static efp_totals *total_of(const double *values, size_t n) {
    efp_totals *totals = NULL;
    CHECK(efp_create(1, &totals) == EFP_OK && efp_add(totals, 0, values, n) == EFP_OK);
    return totals;
}

static bool has_value(const efp_totals *totals, size_t index, double expected) {
    double value = 0;
    return efp_value(totals, index, &value) == EFP_OK && bits_of(value) == bits_of(expected);
}

static void check_known_sums(void) {
    static const struct {
        double values[3], sum;
    } cases[] = {
        {{1, 0x1p-53}, 1},
        {{1, 0x1p-53, 0x1p-1074}, 0x1.0000000000001p0},
        {{0x1.0000000000001p0, 0x1p-53}, 0x1.0000000000002p0},
        {{-0x1.fffffffffffffp0, -0x1p-53}, -2},
        {{-0x1.fffffffffffffp0, -0x1p-53, 0x1p-1074}, -0x1.fffffffffffffp0},
        {{0x1p-1022, -0x1p-1074}, 0x0.fffffffffffffp-1022},
        {{DBL_MAX, DBL_MAX, -DBL_MAX}, DBL_MAX},
        {{DBL_MAX, 0x1p970}, INFINITY},
        {{DBL_MAX, 0x1p970, -0x1p-1074}, DBL_MAX},
        {{-1, 1, -0.0}, 0},
        {{-INFINITY, 1}, -INFINITY},
        {{-INFINITY, INFINITY}, NAN},
        {{-NAN, 1}, NAN},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        efp_totals *totals = total_of(cases[i].values, 3);
        CHECK(has_value(totals, 0, cases[i].sum));
        digest_totals(totals);
        efp_destroy(totals);
    }
}

static void check_adding(void) {
    static const float floats[] = {1, 0x1p-24F, 0x1p-149F};
    static const double values[] = {0x1p1000, 0x1p1000, 0x1p-600, 0, INFINITY};
    static const double weights[] = {0x1p1000, -0x1p1000, -0x1p-600, INFINITY, -2};
    efp_totals *totals = NULL;
    float rounded = 0;
    double counts[3];
    CHECK(efp_create(300, &totals) == EFP_OK && efp_count(totals) == 300);
    CHECK(efp_add_floats(totals, 299, floats, 3) == EFP_OK);
    /* Rounding to a double first would give 1. */
    CHECK(efp_float_value(totals, 299, &rounded) == EFP_OK && rounded == 0x1.000002p0F);
    CHECK(efp_add_products(totals, 1, values, weights, 3) == EFP_OK && has_value(totals, 1, -0.0));
    CHECK(efp_add_products(totals, 2, values, weights, 5) == EFP_OK);
    CHECK(efp_add(totals, 0, NULL, 0) == EFP_OK && has_value(totals, 0, 0));

    CHECK(efp_add(totals, 300, values, 1) == EFP_BAD_ARGUMENT);
    CHECK(efp_add(totals, 0, NULL, 1) == EFP_BAD_ARGUMENT);
    CHECK(efp_add_products(totals, 0, values, NULL, 1) == EFP_BAD_ARGUMENT);
    CHECK(efp_value(totals, 300, counts) == EFP_BAD_ARGUMENT);
    CHECK(efp_poison(totals, 300, counts) == EFP_BAD_ARGUMENT);
    CHECK(efp_merge(totals, totals, 2) == EFP_BAD_ARGUMENT);
    digest_totals(totals);

    CHECK(efp_merge(totals, totals, -1) == EFP_OK && has_value(totals, 299, 0));
    CHECK(efp_poison(totals, 2, counts) == EFP_OK);
    CHECK(counts[0] == 2 && counts[1] == 1 && counts[2] == 1);
    efp_destroy(totals);
}

static void check_range(void) {
    efp_totals *totals = total_of(&(double){0x1p1023}, 1);
    int exponent = 1023;
    while (exponent < 4000 && efp_merge(totals, totals, 1) == EFP_OK) exponent++;
    CHECK(exponent == 3200 && efp_merge(totals, totals, 1) == EFP_OUT_OF_RANGE);
    digest_totals(totals);
    efp_destroy(totals);
}

static void check_bytes(void) {
    efp_totals *totals = total_of((double[]){-1e300, 0x1p-1074, NAN}, 3);
    efp_totals *copy = NULL;
    unsigned char *bytes = NULL;
    size_t size = 0;
    CHECK(efp_to_bytes(totals, &bytes, &size) == EFP_OK);
    for (size_t i = 0; i < size; i++) {
        CHECK(efp_from_bytes(bytes, i, &copy) == EFP_DAMAGED_BYTES && !copy);
        bytes[i] ^= 2;
        CHECK(efp_from_bytes(bytes, size, &copy) ==
              (i == 3 ? EFP_NEWER_FORMAT : EFP_DAMAGED_BYTES));
        bytes[i] ^= 2;
    }
    CHECK(efp_from_bytes(bytes, size, &copy) == EFP_OK && have_same_bytes(totals, copy));
    free(bytes);
    efp_destroy(copy);
    efp_destroy(totals);
}

static void check_transport(void) {
    static const double expected[EFP_TRANSPORT_WIDTH] = {-1, 0, -1, -0x1p35, 0, -1, 0};
    efp_totals *totals = total_of((double[]){-0x1p72, -1.5, -0x1p-108}, 3);
    efp_totals *copy = NULL;
    double slots[EFP_TRANSPORT_WIDTH];
    CHECK(efp_to_transport(totals, EFP_MAX_RANKS, slots) == EFP_OK);
    for (int i = 0; i < EFP_TRANSPORT_WIDTH; i++) CHECK(bits_of(slots[i]) == bits_of(expected[i]));
    CHECK(efp_from_transport(slots, EFP_TRANSPORT_WIDTH, &copy) == EFP_OK);
    CHECK(have_same_bytes(totals, copy));
    efp_destroy(copy);
    slots[1] = 0x1p-1074;
    CHECK(efp_from_transport(slots, EFP_TRANSPORT_WIDTH, &copy) == EFP_TRANSPORT_DAMAGED);
    CHECK(efp_add(totals, 0, &(double){0x1p-109}, 1) == EFP_OK);
    CHECK(efp_to_transport(totals, 1, slots) == EFP_TRANSPORT_LOW_BITS);
    efp_destroy(totals);
}

int sum_identical_ranks(void *ranks, double *buffer, size_t length) {
    for (size_t i = 0; i < length; i++) buffer[i] *= *(int *)ranks;
    return *(int *)ranks == 0;
}

/* Among five totals, one with a far exponent does not fit the first message. */
static void check_allreduce(double wide) {
    int ranks = EFP_MAX_RANKS;
    efp_totals *totals = NULL;
    CHECK(efp_create(5, &totals) == EFP_OK);
    CHECK(efp_add(totals, 0, &(double){-0x1.fffffffffffffp52}, 1) == EFP_OK);
    CHECK(efp_add(totals, 4, &wide, 1) == EFP_OK);
    CHECK(efp_allreduce(totals, "test", 1, sum_identical_ranks, &(int){0}) == EFP_COMM_FAILED);
    CHECK(efp_allreduce(totals, "test", EFP_MAX_RANKS + 1, sum_identical_ranks, &ranks) ==
          EFP_TOO_MANY_RANKS);
    CHECK(efp_allreduce(totals, "test", EFP_MAX_RANKS, sum_identical_ranks, &ranks) == EFP_OK);
    CHECK(has_value(totals, 0, -0x1.fffffffffffffp69) && has_value(totals, 4, wide * 0x1p17));
    digest_totals(totals);
    efp_destroy(totals);
}

void test_interface(void) {
    for (int mode = 0; mode < MODES; mode++) {
        enter_mode(mode);
        check_known_sums();
        check_adding();
        check_range();
        check_bytes();
        check_transport();
        check_allreduce(3);
        check_allreduce(0x1p-1000);
        leave_mode();
    }
}
