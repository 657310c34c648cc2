#include "bytes.h"

#include <stdlib.h>

#include "formula.h"

enum { FORMAT_VERSION = 1, MAGIC_BYTES = 3, PLANE_BYTES = 3, CHECKSUM_BYTES = 4, DIGIT_BYTES = 5 };
#define MAGIC ('E' | 'F' << 8 | 'P' << 16)
_Static_assert(PLANES <= 8 * PLANE_BYTES && DIGIT_LIMIT - LOWEST_DIGIT < 256,
               "the fields must fit");

/* CRC-32, as zlib computes it. */
static efp_status checksum(const unsigned char *bytes, size_t size, uint32_t *sum, efp_poll *poll) {
    enum { RUN = 1 << 16 };
    uint32_t table[256] = {0};
    uint32_t power = 1;
    for (int bit = 128; bit > 0; bit /= 2) { /* the table is linear in its index */
        power = power >> 1 ^ (power & 1) * UINT32_C(0xedb88320);
        for (int i = 0; i < 256; i += 2 * bit) table[i + bit] = table[i] ^ power;
    }
    uint32_t crc = UINT32_MAX;
    efp_status status = EFP_OK;
    for (size_t first = 0; first < size && !status; first += RUN) {
        for (size_t i = first; i < LEAST(first + RUN, size); i++)
            crc = crc >> 8 ^ table[(crc ^ bytes[i]) & 255];
        status = efp_progress(poll, RUN);
    }
    *sum = ~crc;
    return status;
}

static unsigned allowed_planes(unsigned kind) {
    if (kind & KIND_PARTIAL) return (1U << PLANES) - 1;
    return planes_of_all(efp_quantities_of(kind & KIND_MOMENTS ? VARIANCE : TOTAL) |
                         (kind & KIND_COMPLEX ? 1U << SUM_IMAG : 0));
}

static unsigned char *put(unsigned char *cursor, uint64_t value, int size) {
    for (int i = 0; i < size; i++) *cursor++ = (unsigned char)(value >> 8 * i);
    return cursor;
}

static unsigned char *put_number(unsigned char *cursor, const efp_number *number) {
    cursor = put(cursor, (uint64_t)(number->high - number->low), 1);
    if (number->low < number->high) cursor = put(cursor, (uint64_t)number->low, 1);
    for (int k = number->low; k < number->high; k++)
        cursor = put(cursor, (uint64_t)DIGIT(number, k), DIGIT_BYTES);
    return cursor;
}

efp_status efp_encode(const efp_totals *totals, const efp_bytes_header *header,
                      unsigned char **bytes, size_t *size, efp_poll *poll) {
    /* A number takes two bytes, and five for each stored digit: carrying stored digits adds none.
     */
    size_t planes_held = (size_t)__builtin_popcount(efp_totals_planes(totals) | 1);
    size_t room = 0;
    if (__builtin_mul_overflow(totals->count, 2 * planes_held, &room) || room > PTRDIFF_MAX)
        return EFP_NO_MEMORY;
    room += efp_totals_bytes(totals) / sizeof(double) * DIGIT_BYTES + sizeof *header + 16;
    unsigned char *start = malloc(room);
    if (!start) return EFP_NO_MEMORY;
    unsigned char *cursor = put(start, MAGIC, MAGIC_BYTES);
    cursor = put(cursor, FORMAT_VERSION, 1);
    cursor = put(cursor, header->kind, 1);
    cursor = put(cursor, (uint64_t)header->dimensions, 1);
    for (int axis = 0; axis < header->dimensions; axis++)
        cursor = put(cursor, header->shape[axis], 8);
    unsigned char *plane_field = cursor;
    cursor += PLANE_BYTES;
    unsigned planes = 0;
    efp_status status = EFP_OK;
    for (int plane = 0; plane < PLANES; plane++) {
        if (plane > 0 && !totals->pages[plane]) continue;
        unsigned char *end = cursor;
        for (size_t i = 0; i < totals->count && !status; i++) {
            efp_number number;
            efp_totals_get(totals, plane, i, &number);
            end = put_number(end, &number);
            status = efp_progress(poll, 1);
        }
        /* The first plane is always there, so the size of the bytes bounds the count. */
        if (plane > 0 && end == cursor + totals->count) continue;
        planes |= 1U << plane;
        cursor = end;
    }
    put(plane_field, planes, PLANE_BYTES);
    uint32_t sum = 0;
    if (!status) status = checksum(start, (size_t)(cursor - start), &sum, poll);
    if (status) {
        free(start);
        return status;
    }
    cursor = put(cursor, sum, CHECKSUM_BYTES);
    *bytes = start;
    *size = (size_t)(cursor - start);
    return EFP_OK;
}

typedef struct {
    const unsigned char *cursor;
    size_t left;
    bool damaged;
} reader;

static uint64_t take(reader *input, size_t size) {
    if (input->left < size) input->damaged = true;
    if (input->damaged) return 0;
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) value |= (uint64_t)*input->cursor++ << 8 * i;
    input->left -= size;
    return value;
}

static int64_t take_signed(reader *input, size_t size) {
    return (int64_t)(take(input, size) << (64 - 8 * size)) >> (64 - 8 * size);
}

/* Returns false unless the number is normalized and in range. */
static bool take_number(reader *input, int plane, efp_number *number) {
    efp_number_clear(number);
    int length = (int)take(input, 1);
    if (length == 0) return !input->damaged;
    int low = (int)take_signed(input, 1);
    if (low < (is_count(plane) ? 0 : LOWEST_DIGIT) || low + length > DIGIT_LIMIT) return false;
    efp_number_cover(number, low, low + length);
    bool negative = false;
    bool positive = is_count(plane);
    for (int k = low; k < low + length; k++) {
        int64_t digit = DIGIT(number, k) = take_signed(input, DIGIT_BYTES);
        if (llabs(digit) >= DIGIT_BASE) return false;
        negative |= digit < 0;
        positive |= digit > 0;
    }
    return !(negative && positive) && DIGIT(number, low) != 0 &&
           DIGIT(number, low + length - 1) != 0;
}

static efp_status take_planes(reader *input, unsigned planes, efp_totals *totals, efp_poll *poll) {
    for (int plane = 0; plane < PLANES; plane++) {
        if (!(planes >> plane & 1)) continue;
        for (size_t i = 0; i < totals->count; i++) {
            efp_number number;
            if (!take_number(input, plane, &number)) return EFP_DAMAGED_BYTES;
            efp_status status = efp_totals_set(totals, plane, i, &number);
            if (status) return status == EFP_NO_MEMORY ? status : EFP_DAMAGED_BYTES;
            if (efp_progress(poll, 1)) return EFP_INTERRUPTED;
        }
    }
    return input->left == 0 && (efp_totals_planes(totals) | 1) == planes ? EFP_OK
                                                                         : EFP_DAMAGED_BYTES;
}

/* Returns the number of totals. As in NumPy, the nonzero lengths must have a product that fits. */
static size_t take_header(reader *input, efp_bytes_header *header) {
    header->kind = (unsigned)take(input, 1);
    header->dimensions = (int)take(input, 1);
    input->damaged |= header->kind >= 2 * KIND_PARTIAL || header->dimensions > MAX_DIMENSIONS;
    ptrdiff_t product = 1;
    bool is_empty = false;
    for (int axis = 0; axis < header->dimensions && !input->damaged; axis++) {
        size_t length = header->shape[axis] = take(input, 8);
        is_empty |= length == 0;
        input->damaged |= __builtin_mul_overflow(product, GREATEST(length, 1), &product);
    }
    return is_empty ? 0 : (size_t)product;
}

efp_status efp_decode(const unsigned char *bytes, size_t size, efp_bytes_header *header,
                      efp_totals **totals, efp_poll *poll) {
    *totals = NULL;
    if (size < CHECKSUM_BYTES) return EFP_DAMAGED_BYTES;
    reader input = {bytes, size - CHECKSUM_BYTES, false};
    reader tail = {bytes + input.left, CHECKSUM_BYTES, false};
    if (take(&input, MAGIC_BYTES) != MAGIC) return EFP_DAMAGED_BYTES;
    uint64_t version = take(&input, 1);
    if (version > FORMAT_VERSION) return EFP_NEWER_FORMAT;
    uint32_t sum = 0;
    if (checksum(bytes, size - CHECKSUM_BYTES, &sum, poll)) return EFP_INTERRUPTED;
    if (version == 0 || take(&tail, CHECKSUM_BYTES) != sum) return EFP_DAMAGED_BYTES;
    size_t count = take_header(&input, header);
    unsigned planes = (unsigned)take(&input, PLANE_BYTES);
    if (input.damaged || count > input.left || !(planes & 1) ||
        (planes & ~allowed_planes(header->kind))) {
        return EFP_DAMAGED_BYTES;
    }
    efp_status status = efp_create(count, totals);
    if (!status) status = take_planes(&input, planes, *totals, poll);
    if (status) {
        efp_destroy(*totals);
        *totals = NULL;
    }
    return status;
}

efp_status efp_to_bytes(const efp_totals *totals, unsigned char **bytes, size_t *size) {
    return efp_encode(totals, &(efp_bytes_header){.dimensions = 1, .shape = {totals->count}}, bytes,
                      size, NULL);
}

efp_status efp_from_bytes(const unsigned char *bytes, size_t size, efp_totals **totals) {
    efp_bytes_header header;
    efp_status status = efp_decode(bytes, size, &header, totals, NULL);
    if (status || header.kind == 0) return status;
    efp_destroy(*totals);
    *totals = NULL;
    return EFP_BAD_ARGUMENT;
}
