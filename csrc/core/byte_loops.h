/* What the stored form asks of a kernel. docs/formats.rst gives the layout. */
#ifndef EFP_BYTE_LOOPS_H
#define EFP_BYTE_LOOPS_H

#include "totals.h"

enum { DIGIT_BYTES = 5, SHORT_LENGTH = 3 /* the digits that a double can span */ };

/* The totals of a page that have up to SHORT_LENGTH digits. Any other has a length of zero here, as
 * have the lanes up to a whole last vector. */
typedef struct {
    uint64_t lengths[PAGE_TOTALS];
    uint64_t words[2][PAGE_TOTALS]; /* the bytes after the length: a place and three digits */
    double places[PAGE_TOTALS], digits[SHORT_LENGTH][PAGE_TOTALS];
    int low, high; /* the window of their digits */
} efp_short_totals;

enum { CHECKSUM_REST = 300 };

/* The word at `bytes`, less what the CHECKSUM_REST words before `quotient` put there. checksum.c
 * explains the numbers. */
EFP_INLINE uint64_t efp_reduced_word(const unsigned char *bytes, const uint64_t *quotient) {
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return word ^ quotient[155 - CHECKSUM_REST] ^ quotient[117 - CHECKSUM_REST] ^
           quotient[89 - CHECKSUM_REST] ^ quotient[-CHECKSUM_REST];
}

typedef struct {
    /* Writes the first `n` totals of a page that is not empty, and returns their end. It may write
     * as if each had a digit in every row, and 3 bytes more. `next` is worth prefetching.
     * `scratch` has efp_rows_bytes(n) bytes. */
    unsigned char *(*put_page)(unsigned char *cursor, const efp_rows *page, size_t n,
                               const efp_rows *next, double *scratch);
    /* Works out the places, digits and window from the lengths and words. Returns false unless the
     * digits are as put_page writes them. */
    bool (*read_digits)(efp_short_totals *totals, size_t n, bool may_be_negative);
    /* Overwrites every row of `page`, whose window includes that of the totals. */
    void (*fill_page)(const efp_short_totals *totals, size_t n, const efp_rows *page);
    /* Appends the reduced words of `n` words of bytes to a quotient. */
    void (*reduce_words)(const unsigned char *bytes, size_t n, uint64_t *quotient);
} efp_byte_loops;

#endif
