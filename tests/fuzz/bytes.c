/* libFuzzer target: efp_decode accepts only what efp_encode writes, in bounded memory. */
#include "../../csrc/core/bytes.h"
#include "../../csrc/kernels/digits/interface.h"
#include "../c/check.h"

extern const efp_digit_loops efp_digit_loops_generic;
static const efp_byte_loops *const loops = &efp_digit_loops_generic.bytes;

/* A total takes at least one byte of input for each plane, and at most every digit in memory. */
enum { MOST_GROWTH = (DIGIT_LIMIT - LOWEST_DIGIT) * sizeof(double) };

static uint32_t plain_crc32(const uint8_t *bytes, size_t size) {
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < size; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1) * UINT32_C(0xedb88320);
    }
    return ~crc;
}

static void check_encodes_as(const efp_totals *totals, const efp_bytes_header *header,
                             const uint8_t *bytes, size_t size) {
    unsigned char *again = malloc(efp_encoding_room(totals));
    size_t length = 0;
    CHECK(efp_encode(loops, totals, header, again, &length, NULL) == EFP_OK);
    CHECK(length == size && memcmp(again, bytes, size) == 0);
    free(again);
}

static bool is_accepted(const uint8_t *bytes, size_t size) {
    efp_bytes_header header;
    efp_totals *totals = NULL;
    efp_status status = efp_decode(loops, bytes, size, &header, &totals, NULL);
    if (status) {
        CHECK(!totals && (status == EFP_DAMAGED_BYTES || status == EFP_NEWER_FORMAT));
        return false;
    }
    CHECK(efp_totals_bytes(totals) <= sizeof *totals + MOST_GROWTH * size);
    check_encodes_as(totals, &header, bytes, size);
    /* Arithmetic carries the digits differently, and must lead back to the same bytes. */
    efp_totals *copy = NULL;
    CHECK(efp_totals_combine(NULL, totals, 1, &copy, NULL) == EFP_OK);
    check_encodes_as(copy, &header, bytes, size);
    double value = 0;
    if (totals->count > 0) CHECK(efp_value(totals, totals->count - 1, &value) == EFP_OK);
    efp_destroy(copy);
    efp_destroy(totals);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    is_accepted(data, size);

    /* Chance never finds the checksum, so the data is also given a true header and checksum. */
    static const uint8_t header[] = {'E', 'F', 'P', 1};
    size_t length = sizeof header + size + sizeof(uint32_t);
    uint8_t *sealed = malloc(length);
    CHECK(sealed);
    memcpy(sealed, header, sizeof header);
    memcpy(sealed + sizeof header, data, size);
    uint32_t crc = plain_crc32(sealed, length - sizeof crc);
    memcpy(sealed + length - sizeof crc, &crc, sizeof crc);
    if (is_accepted(sealed, length)) {
        CHECK(!is_accepted(sealed, crc % length));
        sealed[crc / 8 % length] ^= 1U << crc % 8;
        CHECK(!is_accepted(sealed, length));
    }
    free(sealed);
    return 0;
}
