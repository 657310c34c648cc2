#include "bytes.h"

#include <stdlib.h>

#include "checksum.h"
#include "formula.h"

enum { FORMAT_VERSION = 1, MAGIC_BYTES = 3, CHECKSUM_BYTES = 4, DIGIT_BYTES = 5 };
#define MAGIC ('E' | 'F' << 8 | 'P' << 16)
_Static_assert(DIGIT_LIMIT - LOWEST_DIGIT < 256, "a byte must hold a number's length");

/* A partial result is never stored, so its field may grow with the quantities. */
static int plane_bytes(unsigned kind) { return kind & KIND_PARTIAL ? (PLANES + 7) / 8 : 3; }

static unsigned allowed_planes(unsigned kind) {
    if (kind & KIND_PARTIAL) return (unsigned)((UINT64_C(1) << PLANES) - 1);
    return planes_of_all(efp_quantities_of(kind & KIND_MOMENTS ? VARIANCE : TOTAL) |
                         (kind & KIND_COMPLEX ? 1U << SUM_IMAG : 0));
}

static unsigned char *put(unsigned char *cursor, uint64_t value, size_t size) {
    store_integer((char *)cursor, (int)size, value);
    return cursor + size;
}

/* Gives all digits of each total its sign, and finds its nonzero ones. Neighbours differ at random,
 * so these loops do not branch. */
static void normalize_page(const efp_rows *page, size_t lanes, const efp_rows *normal,
                           double *restrict lows, double *restrict highs) {
    double signs[PAGE_TOTALS];
    double borrows[PAGE_TOTALS];
    for (size_t i = 0; i < lanes; i++) {
        signs[i] = borrows[i] = 0;
        lows[i] = highs[i] = page->low;
    }
    for (int k = page->low; k < page->high; k++) {
        const double *digits = efp_row(page, k);
        for (size_t i = 0; i < lanes; i++) signs[i] = digits[i] + __builtin_copysign(0.5, signs[i]);
    }
    for (int k = page->low; k < page->high; k++) {
        const double *digits = efp_row(page, k);
        double *restrict row = efp_row(normal, k);
        for (size_t i = 0; i < lanes; i++) {
            double sign = __builtin_copysign(1, signs[i]);
            double size = digits[i] * sign - borrows[i];
            borrows[i] = 0.5 - __builtin_copysign(0.5, size + 0.5);
            size += borrows[i] * DIGIT_BASE;
            row[i] = size * sign;
            double is_zero = 0.5 - __builtin_copysign(0.5, size - 0.5);
            highs[i] += (1 - is_zero) * (k + 1 - highs[i]);
            lows[i] += is_zero * (0.5 + __builtin_copysign(0.5, lows[i] - k + 0.5));
        }
    }
}

/* Each total is its length, its lowest place and its digits. So that no loop's count depends on
 * the total, it writes as many digits as the page has rows, and the next total overwrites them. */
static unsigned char *put_page(unsigned char *cursor, const efp_rows *page, size_t lanes,
                               efp_rows normal) {
    if (efp_rows_empty(page)) return (unsigned char *)memset(cursor, 0, lanes) + lanes;
    double lows[PAGE_TOTALS];
    double highs[PAGE_TOTALS];
    normalize_page(page, lanes, &normal, lows, highs);
    int rows = page->high - page->low;
    int last = page->high - 1;
    for (size_t i = 0; i < lanes; i++) {
        int low = (int)lows[i];
        size_t length = (size_t)GREATEST((int)highs[i] - low, 0);
        cursor[0] = (unsigned char)length;
        cursor[1] = (unsigned char)low;
        for (int j = 0; j < rows; j++) {
            int64_t digit = (int64_t)efp_row(&normal, LEAST(low + j, last))[i];
            put(cursor + 2 + (ptrdiff_t)j * DIGIT_BYTES, (uint64_t)digit, sizeof digit);
        }
        cursor += 1 + (length != 0) + length * DIGIT_BYTES;
    }
    return cursor;
}

/* A total takes two bytes, and five for each stored digit. */
size_t efp_encoding_room(const efp_totals *totals) {
    size_t planes = (size_t)__builtin_popcount(efp_totals_planes(totals) | 1);
    if (totals->count > PTRDIFF_MAX / 4 / planes) return PTRDIFF_MAX;
    return 2 * planes * totals->count + efp_totals_bytes(totals) / sizeof(double) * DIGIT_BYTES +
           sizeof(efp_bytes_header) + 32;
}

efp_status efp_encode(const efp_totals *totals, const efp_bytes_header *header,
                      unsigned char *bytes, size_t *size, efp_poll *poll) {
    unsigned char *cursor = put(bytes, MAGIC, MAGIC_BYTES);
    cursor = put(cursor, FORMAT_VERSION, 1);
    cursor = put(cursor, header->kind, 1);
    cursor = put(cursor, (uint64_t)header->dimensions, 1);
    for (int axis = 0; axis < header->dimensions; axis++)
        cursor = put(cursor, header->shape[axis], 8);
    unsigned char *plane_field = cursor;
    cursor += plane_bytes(header->kind);
    unsigned planes = 0;
    efp_rows scratch;
    efp_status status = efp_rows_create(&scratch, LEAST(totals->count, PAGE_TOTALS));
    fpu_state saved = fpu_enter();
    for (int plane = 0; plane < PLANES; plane++) {
        if (plane > 0 && !totals->pages[plane]) continue;
        unsigned char *end = cursor;
        for (size_t i = 0; i < totals->count && !status; i += PAGE_TOTALS) {
            size_t lanes = efp_page_lanes(i, totals->count).n;
            end = put_page(end, efp_totals_page(totals, plane, i), lanes, scratch);
            status = efp_progress(poll, lanes);
        }
        /* The first plane is always there, so the size of the bytes bounds the count. */
        if (plane > 0 && end == cursor + totals->count) continue;
        planes |= 1U << plane;
        cursor = end;
    }
    fpu_leave(saved);
    efp_rows_destroy(&scratch);
    put(plane_field, planes, plane_bytes(header->kind));
    uint32_t sum = 0;
    if (!status) status = efp_checksum(bytes, (size_t)(cursor - bytes), &sum, poll);
    *size = (size_t)(put(cursor, sum, CHECKSUM_BYTES) - bytes);
    return status;
}

typedef struct {
    const unsigned char *cursor;
    size_t left;
    bool damaged;
} reader;

EFP_INLINE uint64_t take(reader *input, size_t size) {
    if (input->left < size) input->damaged = true;
    if (input->damaged) return 0;
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) value |= (uint64_t)*input->cursor++ << 8 * i;
    input->left -= size;
    return value;
}

/* Returns false unless the total is as put_total writes it. */
EFP_INLINE bool take_total(reader *input, bool is_a_count, efp_rows *rows, size_t lane) {
    size_t length = take(input, 1);
    if (length == 0) return !input->damaged;
    int low = (int)(take(input, 1) ^ 128) - 128;
    int high = low + (int)length;
    if (input->left < length * DIGIT_BYTES || low < (is_a_count ? 0 : LOWEST_DIGIT) ||
        high > DIGIT_LIMIT) {
        return false;
    }
    if (low < rows->low || high > rows->high) efp_rows_cover(rows, low, high);
    int64_t least = 0;
    int64_t greatest = is_a_count;
    for (int k = low; k < high; k++, input->cursor += DIGIT_BYTES) {
        int64_t word = 0; /* ends with the digit; the header comes before it */
        memcpy(&word, input->cursor + DIGIT_BYTES - sizeof word, sizeof word);
        int64_t digit = word >> 8 * (sizeof word - DIGIT_BYTES);
        least = LEAST(least, digit);
        greatest = GREATEST(greatest, digit);
        efp_row(rows, k)[lane] = (double)digit;
    }
    input->left -= length * DIGIT_BYTES;
    return (least == 0) != (greatest == 0) && greatest - least < DIGIT_BASE &&
           efp_row(rows, low)[lane] != 0 && efp_row(rows, high - 1)[lane] != 0;
}

static efp_status take_page(reader *input, efp_totals *totals, int plane, efp_lanes lanes,
                            efp_rows *scratch) {
    reader local = *input;
    for (size_t lane = 0; lane < lanes.n; lane++) {
        if (!take_total(&local, is_count(plane), scratch, lane)) return EFP_DAMAGED_BYTES;
    }
    *input = local;
    efp_status status = efp_totals_write(totals, plane, lanes, scratch);
    return status == EFP_OUT_OF_RANGE ? EFP_DAMAGED_BYTES : status;
}

static efp_status take_planes(reader *input, unsigned planes, efp_totals *totals, efp_poll *poll) {
    efp_rows scratch;
    efp_status status = efp_rows_create(&scratch, LEAST(totals->count, PAGE_TOTALS));
    fpu_state saved = fpu_enter();
    for (int plane = 0; plane < PLANES; plane++) {
        for (size_t i = 0; (planes >> plane & 1) && i < totals->count && !status;
             i += PAGE_TOTALS) {
            status = take_page(input, totals, plane, efp_page_lanes(i, totals->count), &scratch);
            if (!status) status = efp_progress(poll, PAGE_TOTALS);
        }
    }
    fpu_leave(saved);
    efp_rows_destroy(&scratch);
    if (status) return status;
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
    if (efp_checksum(bytes, size - CHECKSUM_BYTES, &sum, poll)) return EFP_INTERRUPTED;
    if (version == 0 || take(&tail, CHECKSUM_BYTES) != sum) return EFP_DAMAGED_BYTES;
    size_t count = take_header(&input, header);
    unsigned planes = (unsigned)take(&input, (size_t)plane_bytes(header->kind));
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
    if (!totals || !bytes || !size) return EFP_BAD_ARGUMENT;
    *bytes = malloc(efp_encoding_room(totals));
    if (!*bytes) return EFP_NO_MEMORY;
    efp_status status = efp_encode(
        totals, &(efp_bytes_header){.dimensions = 1, .shape = {totals->count}}, *bytes, size, NULL);
    if (status) {
        free(*bytes);
        *bytes = NULL;
    }
    return status;
}

efp_status efp_from_bytes(const unsigned char *bytes, size_t size, efp_totals **totals) {
    if (!totals || (size > 0 && !bytes)) return EFP_BAD_ARGUMENT;
    efp_bytes_header header;
    efp_status status = efp_decode(bytes, size, &header, totals, NULL);
    if (status || header.kind == 0) return status;
    efp_destroy(*totals);
    *totals = NULL;
    return EFP_BAD_ARGUMENT;
}
