#include "checksum.h"

/* x**300 + x**155 + x**117 + x**89 + 1 is a multiple of the CRC's polynomial, and so is its 64th
 * power. Dividing by that takes four XORs for each word, and leaves only REST words for a table. */
enum { REST = CHECKSUM_REST, RUN = 1748, WORD = sizeof(uint64_t) };

static uint32_t by_table(uint32_t crc, const unsigned char *bytes, size_t size) {
    uint32_t table[256] = {0};
    uint32_t power = 1;
    for (int bit = 128; bit > 0; bit /= 2) { /* the table is linear in its index */
        power = power >> 1 ^ (power & 1) * UINT32_C(0xedb88320);
        for (int i = 0; i < 256; i += 2 * bit) table[i + bit] = table[i] ^ power;
    }
    for (size_t i = 0; i < size; i++) crc = crc >> 8 ^ table[(crc ^ bytes[i]) & 255];
    return crc;
}

efp_status efp_checksum(const efp_byte_loops *loops, const unsigned char *bytes, size_t size,
                        uint32_t *sum, efp_poll *poll) {
    uint32_t crc = UINT32_MAX;
    size_t words = size / WORD;
    if (words > REST) {
        uint64_t quotient[REST + RUN];
        memset(quotient, 0, (size_t)REST * WORD);
        uint64_t start = crc; /* belongs to the first word alone */
        for (size_t left = words - REST, n = 0; left > 0; left -= n, bytes += n * WORD) {
            n = start ? 1 : LEAST(left, RUN);
            loops->reduce_words(bytes, n, quotient + REST);
            quotient[REST] ^= start;
            memmove(quotient, quotient + n, (size_t)REST * WORD);
            start = 0;
            if (efp_progress(poll, n)) return EFP_INTERRUPTED;
        }
        memset(quotient + REST, 0, (size_t)REST * WORD);
        uint64_t *rest = quotient + (ptrdiff_t)2 * REST;
        for (size_t i = 0; i < REST; i++, bytes += WORD)
            rest[i] = efp_reduced_word(bytes, quotient + REST + i);
        crc = by_table(0, (const unsigned char *)rest, (size_t)REST * WORD);
        size %= WORD;
    }
    *sum = ~by_table(crc, bytes, size);
    return EFP_OK;
}
