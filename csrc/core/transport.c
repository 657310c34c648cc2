/* The seven-double transport: digits 2 down to -3, then the number of poison inputs. */
#include <math.h>

#include "totals.h"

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

efp_status efp_to_transport(const efp_totals *totals, size_t ranks, double *buffer) {
    if (ranks < 1 || ranks > EFP_MAX_RANKS) return EFP_TOO_MANY_RANKS;
    efp_status status = EFP_OK;
    for (size_t i = 0; i < totals->count && !status; i++, buffer += EFP_TRANSPORT_WIDTH) {
        efp_number number;
        efp_number poison;
        efp_number_clear(&poison);
        for (int class = NANS; class < CLASSES; class++) {
            efp_totals_get(totals, plane_of(SUM_REAL, class), i, &number);
            efp_number_add(&poison, &number, 1);
        }
        efp_number_normalize(&poison);
        efp_totals_get(totals, plane_of(SUM_REAL, FINITE), i, &number);
        if (number.low < BOTTOM) return EFP_TRANSPORT_LOW_BITS;
        status = pack_slot(&poison, 0, true, ranks, &buffer[EFP_DIGITS]);
        for (int k = TOP; k >= BOTTOM && !status; k--)
            status = pack_slot(&number, k, k == TOP, ranks, &buffer[TOP - k]);
    }
    return status;
}

static efp_status unpack(const double *slots, efp_totals *totals, size_t index) {
    efp_number finite;
    efp_number poison;
    efp_number_clear(&finite);
    efp_number_clear(&poison);
    for (int slot = 0; slot < EFP_TRANSPORT_WIDTH; slot++) {
        if (!(fabs(slots[slot]) <= (double)EXACT_LIMIT)) return EFP_TRANSPORT_DAMAGED;
        int64_t value = (int64_t)slots[slot];
        if ((double)value != slots[slot] || (slot == EFP_DIGITS && value < 0))
            return EFP_TRANSPORT_DAMAGED;
        if (slot < EFP_DIGITS) {
            efp_number_add_scaled(&finite, value, (TOP - slot) * DIGIT_BITS);
        } else {
            efp_number_add_scaled(&poison, value, 0);
        }
    }
    efp_status status = efp_totals_set(totals, plane_of(SUM_REAL, FINITE), index, &finite);
    return status ? status : efp_totals_set(totals, plane_of(SUM_REAL, NANS), index, &poison);
}

efp_status efp_from_transport(const double *buffer, size_t length, efp_totals **totals) {
    *totals = NULL;
    if (length % EFP_TRANSPORT_WIDTH != 0) return EFP_TRANSPORT_DAMAGED;
    efp_status status = efp_create(length / EFP_TRANSPORT_WIDTH, totals);
    fpu_state saved = fpu_enter();
    for (size_t i = 0; i < length / EFP_TRANSPORT_WIDTH && !status; i++) {
        status = unpack(buffer + i * EFP_TRANSPORT_WIDTH, *totals, i);
    }
    fpu_leave(saved);
    if (status) {
        efp_destroy(*totals);
        *totals = NULL;
    }
    return status;
}
