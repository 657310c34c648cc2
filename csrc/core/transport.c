/* The seven-double transport: digits 2 down to -3, then the number of poison inputs. */
#include "transport.h"

#include <math.h>

enum { TOP = 2, BOTTOM = TOP - EFP_DIGITS + 1 };
#define EXACT_LIMIT (INT64_C(1) << 53)

/* Digit k of a normalized number, with all the higher ones folded in if `is_top`. */
static efp_status pack_slot(const efp_number *number, int k, bool is_top, size_t ranks,
                            double *slot) {
    if (is_top && number->high > k + 2) return EFP_TRANSPORT_TOO_LARGE;
    efp_int128 value = 0;
    for (int j = LEAST(k + is_top, number->high - 1); j >= k; j--) {
        value = value * DIGIT_BASE + (j >= number->low ? DIGIT(number, j) : 0);
    }
    if ((value < 0 ? -value : value) * ranks > EXACT_LIMIT) return EFP_TRANSPORT_TOO_LARGE;
    *slot = (double)(int64_t)value;
    return EFP_OK;
}

efp_status efp_transport_pack(const efp_totals *totals, size_t ranks, double *buffer,
                              efp_poll *poll) {
    if (ranks < 1 || ranks > EFP_MAX_RANKS) return EFP_TOO_MANY_RANKS;
    efp_status status = EFP_OK;
    for (size_t i = 0; i < totals->count && !status; i++, buffer += EFP_TRANSPORT_WIDTH) {
        efp_number number;
        efp_number poison;
        efp_number_clear(&poison);
        for (int kind = NANS; kind < PLANES_PER_QUANTITY; kind++) {
            efp_totals_get(totals, plane_of(SUM_REAL, kind), i, &number);
            efp_number_add(&poison, &number, 1);
        }
        efp_number_normalize(&poison);
        efp_totals_get(totals, plane_of(SUM_REAL, FINITE), i, &number);
        if (number.low < BOTTOM) return EFP_TRANSPORT_LOW_BITS;
        status = pack_slot(&poison, 0, true, ranks, &buffer[EFP_DIGITS]);
        for (int k = TOP; k >= BOTTOM && !status; k--)
            status = pack_slot(&number, k, k == TOP, ranks, &buffer[TOP - k]);
        if (!status) status = efp_progress(poll, 1);
    }
    return status;
}

static bool is_exact_integer(double slot) {
    return fabs(slot) <= (double)EXACT_LIMIT && (double)(int64_t)slot == slot;
}

static efp_status unpack(const double *slots, efp_totals *totals, size_t index) {
    double poison = slots[EFP_DIGITS];
    bool has_digits = true;
    for (int slot = 0; slot < EFP_DIGITS; slot++) has_digits &= is_exact_integer(slots[slot]);
    /* Fortran codes leave anything in the digits of a value that met an infinity. */
    if (!is_exact_integer(poison) || poison < 0 || (!has_digits && poison == 0))
        return EFP_TRANSPORT_DAMAGED;
    efp_number number;
    efp_number_clear(&number);
    for (int slot = 0; has_digits && slot < EFP_DIGITS; slot++)
        efp_number_add_scaled(&number, (int64_t)slots[slot], (TOP - slot) * DIGIT_BITS);
    efp_status status = efp_totals_set(totals, plane_of(SUM_REAL, FINITE), index, &number);
    efp_number_clear(&number);
    efp_number_add_double(&number, poison);
    return status ? status : efp_totals_set(totals, plane_of(SUM_REAL, NANS), index, &number);
}

efp_status efp_transport_unpack(const double *buffer, size_t length, efp_totals **totals,
                                efp_poll *poll) {
    *totals = NULL;
    if (length % EFP_TRANSPORT_WIDTH != 0) return EFP_TRANSPORT_DAMAGED;
    efp_status status = efp_create(length / EFP_TRANSPORT_WIDTH, totals);
    fpu_state saved = fpu_enter();
    for (size_t i = 0; i < length / EFP_TRANSPORT_WIDTH && !status; i++) {
        status = unpack(buffer + i * EFP_TRANSPORT_WIDTH, *totals, i);
        if (!status) status = efp_progress(poll, 1);
    }
    fpu_leave(saved);
    if (status) {
        efp_destroy(*totals);
        *totals = NULL;
    }
    return status;
}

efp_status efp_to_transport(const efp_totals *totals, size_t ranks, double *buffer) {
    if (!totals || (totals->count > 0 && !buffer)) return EFP_BAD_ARGUMENT;
    return efp_transport_pack(totals, ranks, buffer, NULL);
}

efp_status efp_from_transport(const double *buffer, size_t length, efp_totals **totals) {
    if (!totals || (length > 0 && !buffer)) return EFP_BAD_ARGUMENT;
    return efp_transport_unpack(buffer, length, totals, NULL);
}

/* On the bits, so that the caller's floating-point mode does not matter. */
double efp_truncate(double value) {
    int cut = BOTTOM * DIGIT_BITS - (exponent_above(value) - DBL_MANT_DIG);
    if (cut <= 0) return value;
    return double_of(bits_of(value) & (cut > FRACTION_BITS ? SIGN_BIT : UINT64_MAX << cut));
}
