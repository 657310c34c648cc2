/* libFuzzer target: efp_from_transport refuses just what it should, and reads the rest exactly. */
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "../../csrc/efp.h"
#include "../c/check.h"

typedef __int128 wide;
#define BASE ((wide)1 << EFP_PREC_WIDTH)
#define ONE (BASE * BASE * BASE)

static bool are_exact_integers(const double *slots, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if (!isfinite(slots[i]) || fabs(slots[i]) > 0x1p53 || floor(slots[i]) != slots[i])
            return false;
    }
    return true;
}

static bool is_valid(const double *slots, size_t length) {
    for (size_t i = EFP_DIGITS; i < length; i += EFP_TRANSPORT_WIDTH) {
        if (!are_exact_integers(&slots[i], 1) || slots[i] < 0) return false;
        if (slots[i] == 0 && !are_exact_integers(&slots[i - EFP_DIGITS], EFP_DIGITS)) return false;
    }
    return length % EFP_TRANSPORT_WIDTH == 0;
}

static wide join(const double *slots) {
    return ((int64_t)slots[0] * BASE + (int64_t)slots[1]) * BASE + (int64_t)slots[2];
}

/* The digits of the magnitude, found as whole + fraction / 2**108. Returns the sign. */
static int carry(const double *slots, int64_t digits[EFP_DIGITS]) {
    wide whole = join(slots) + join(slots + 3) / ONE;
    wide fraction = join(slots + 3) % ONE;
    int sign = whole < 0 || (whole == 0 && fraction < 0) ? -1 : 1;
    wide halves[] = {sign * whole - (sign * fraction < 0), (sign * fraction + ONE) % ONE};
    for (size_t half = 0; half < 2; half++) {
        digits[3 * half] = (int64_t)(halves[half] / BASE / BASE);
        digits[3 * half + 1] = (int64_t)(halves[half] / BASE % BASE);
        digits[3 * half + 2] = (int64_t)(halves[half] % BASE);
    }
    return sign;
}

/* The C library rounds hexadecimal text correctly. */
static double nearest(const int64_t digits[EFP_DIGITS]) {
    char text[96] = "0x";
    char *end = text + 2;
    for (int k = 0; k < EFP_DIGITS; k++) end += sprintf(end, "%09" PRIx64, (uint64_t)digits[k]);
    memcpy(end, "p-108", sizeof "p-108");
    return strtod(text, NULL);
}

static void check_buffer(const double *slots, size_t length) {
    efp_totals *totals = NULL;
    efp_status status = efp_from_transport(slots, length, &totals);
    if (!is_valid(slots, length)) {
        CHECK(status == EFP_TRANSPORT_DAMAGED && !totals);
        return;
    }
    CHECK(status == EFP_OK && efp_count(totals) == length / EFP_TRANSPORT_WIDTH);
    double *packed = calloc(length + EFP_TRANSPORT_WIDTH, sizeof(double));
    CHECK(packed);
    status = efp_to_transport(totals, 1, packed);
    bool fits = true;
    for (size_t i = 0; i < length / EFP_TRANSPORT_WIDTH; i++, slots += EFP_TRANSPORT_WIDTH) {
        int64_t digits[EFP_DIGITS] = {0};
        int sign = are_exact_integers(slots, EFP_DIGITS) ? carry(slots, digits) : 1;
        fits &= digits[0] <= INT64_C(1) << 53;
        double value = 0;
        double poison[3];
        CHECK(efp_value(totals, i, &value) == EFP_OK && efp_poison(totals, i, poison) == EFP_OK);
        CHECK(slots[EFP_DIGITS] > 0 ? isnan(value) : value == sign * nearest(digits));
        CHECK(poison[0] == slots[EFP_DIGITS] && poison[1] == 0 && poison[2] == 0);
        if (status) continue;
        const double *again = packed + i * EFP_TRANSPORT_WIDTH;
        for (int k = 0; k < EFP_DIGITS; k++) CHECK(again[k] == (double)(sign * digits[k]));
        CHECK(again[EFP_DIGITS] == slots[EFP_DIGITS]);
    }
    CHECK(status == (fits ? EFP_OK : EFP_TRANSPORT_TOO_LARGE));
    free(packed);
    efp_destroy(totals);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    size_t length = size / sizeof(double);
    if (length == 0) return 0;
    double *slots = malloc(length * sizeof(double));
    CHECK(slots);
    memcpy(slots, data, length * sizeof(double));
    check_buffer(slots, length);

    /* Few random doubles are valid slots, so the data is also read as integers of any size. */
    for (size_t i = 0; i < length; i++) {
        int64_t word = 0;
        memcpy(&word, data + i * sizeof word, sizeof word);
        slots[i] = (double)(word >> (10 + (word & 63) % 54));
        if (i % EFP_TRANSPORT_WIDTH == EFP_DIGITS) slots[i] = word & 64 ? fabs(slots[i]) : 0;
    }
    check_buffer(slots, length - length % EFP_TRANSPORT_WIDTH);
    free(slots);
    return 0;
}
