/* The first message, and the choice of what follows it: see docs/engine/exchange.rst. */
#include <stdlib.h>

#include "later_rounds.h"

/* What the header counts ranks for. */
enum {
    FAILED,
    SPILLED,                            /* its totals are not in this message */
    WIDE,                               /* nor are they of ordinary range */
    FINITE_PARTS,                       /* for each quantity */
    POISON = FINITE_PARTS + QUANTITIES, /* likewise */
    OUTER_DIGITS = POISON + QUANTITIES, /* its lowest and its highest, of the ordinary ones */
    HEADER_COUNTS = OUTER_DIGITS + ORDINARY_DIGITS
};

enum {
    SIGNATURE = WORDS_FOR_COUNTS(HEADER_COUNTS),
    SIGNATURE_PIECES = 2,
    FIRST_VOTE = SIGNATURE + SIGNATURE_PIECES,
    /* A message without room for the totals counts ranks for their outer bits instead. */
    ORDINARY_BITS = ORDINARY_DIGITS * DIGIT_BITS,
    OUTER_BIT_WORDS = WORDS_FOR_COUNTS(ORDINARY_BITS),
    /* The digits, three counts of poison and one of masked elements. */
    WORDS_PER_TOTAL = ORDINARY_DIGITS + PLANES_PER_QUANTITY,
    /* In a tight message, poison gives up its room below the first of these. */
    ROOMY_DIGITS = 11,
    FEWEST_DIGITS = 4
};
_Static_assert(FIRST_VOTE + VOTES == HEADER_WORDS, "the header's fields must fill it");
_Static_assert(HEADER_WORDS + OUTER_BIT_WORDS <= FIRST_MESSAGE_WORDS, "the outer bits must fit");

uint64_t efp_hash_call(uint64_t signature, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + i, LEAST(size - i, sizeof word));
        signature = (signature ^ word) + size;
        for (int round = 0; round < 2; round++)
            signature = (signature ^ signature >> 31) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return signature;
}

/* Equality in the Cauchy-Schwarz inequality. */
bool efp_unanimous(double n, double sum, double squares) {
    return (efp_uint128)(uint64_t)n * (uint64_t)squares ==
           (efp_uint128)(uint64_t)sum * (uint64_t)sum;
}

/* The digits of each plane that the first message holds: the fewer the totals, the more. */
typedef struct {
    unsigned planes;
    int finite_digits, count_digits;
} layout;

static layout fit(unsigned planes, size_t count, size_t words) {
    int room = (int)((words - HEADER_WORDS) / GREATEST(count, 1));
    int counts = 0;
    int finite = 0;
    EACH_BIT(plane, planes) {
        counts += is_count(plane);
        finite += !is_count(plane);
    }
    finite = GREATEST(finite, 1);
    int count_digits = room > 16 * (finite + counts) ? 2 : 1;
    int finite_digits = LEAST((room - counts * count_digits) / finite, ALL_DIGITS);
    return finite_digits < FEWEST_DIGITS ? (layout){0}
                                         : (layout){planes, finite_digits, count_digits};
}

static unsigned poison_planes(int quantity) {
    return planes_of(quantity) & ~(1U << plane_of(quantity, FINITE));
}

static layout layout_of(const efp_exchange *exchange, size_t words) {
    if (exchange->scope != ALL_RANKS) return (layout){0};
    size_t count = exchange->totals->count;
    unsigned planes = exchange->planes;
    if (exchange->capacity) {
        layout sized = fit(planes | planes_of_all(1U << COUNT), count, words);
        if (sized.finite_digits >= ORDINARY_DIGITS) return sized;
    } else if (words == FIRST_MESSAGE_WORDS) {
        /* A rank with an empty piece cannot know that the others' are complex, so all make room. */
        unsigned imaginary = (planes & (planes_of(SUM_REAL) | planes_of(WEIGHT_REAL)))
                             << PLANES_PER_QUANTITY;
        layout roomy = fit(planes | imaginary, count, words);
        if (roomy.finite_digits >= ORDINARY_DIGITS) return roomy;
    }
    layout whole = fit(planes, count, words);
    if (whole.finite_digits >= ROOMY_DIGITS) return whole;
    for (int quantity = 0; quantity < QUANTITIES; quantity++) planes &= ~poison_planes(quantity);
    return fit(planes, count, words);
}

/* The window reaches further below the units than above them, as the bits of products do. */
static void window_of(layout shape, int plane, int *low, int *high) {
    int width = is_count(plane) ? shape.count_digits : shape.finite_digits;
    if (!(shape.planes >> plane & 1)) width = 0;
    *low = is_count(plane) ? 0 : -(width / 2 + 1);
    *high = *low + width;
}
_Static_assert(ORDINARY_LOW == -(ORDINARY_DIGITS / 2 + 1) && LOWEST_DIGIT == -(ALL_DIGITS / 2 + 1),
               "the ordinary digits, and all digits, must each be a window");

/* Each plane has a row for each digit of its window. Returns false if any digit has no place. */
static bool pack_totals(const efp_totals *totals, unsigned used, layout shape, double *body) {
    EACH_BIT(plane, used | shape.planes) {
        int low = 0;
        int high = 0;
        window_of(shape, plane, &low, &high);
        for (size_t first = 0; used >> plane & 1 && first < totals->count; first += PAGE_TOTALS) {
            const efp_rows *page = efp_totals_page(totals, plane, first);
            size_t n = efp_page_lanes(first, totals->count).n;
            for (int k = page->low; k < page->high; k++) {
                if (k >= low && k < high) {
                    memcpy(body + (size_t)(k - low) * totals->count + first, efp_row(page, k),
                           n * sizeof(double));
                } else if (efp_any_exceeds(efp_row(page, k), n, 0)) {
                    return false;
                }
            }
        }
        body += totals->count * (size_t)(high - low);
    }
    return true;
}

/* A total is below 2**high, since the digits under its top one add up to less than one unit. */
static void cover_page(efp_bit_range *range, const efp_rows *page) {
    efp_bit_range own = {0};
    for (int k = page->low; k < page->high && own.low == own.high; k++)
        efp_bit_range_cover(&own, efp_row(page, k), page->stride, k * DIGIT_BITS);
    for (int k = page->high - 1; k * DIGIT_BITS >= own.high && own.low < own.high; k--)
        efp_bit_range_cover(&own, efp_row(page, k), page->stride, k * DIGIT_BITS);
    efp_bit_range_join(range, own);
}

/* Counts this rank for the first and the last of the `step` bits wide places that it uses. */
static void count_ends(double *rank_counts, int first_item, int step, efp_bit_range range) {
    count_once(rank_counts, first_item + (range.low - ORDINARY_LOW * DIGIT_BITS) / step);
    count_once(rank_counts, first_item + (range.high - 1 - ORDINARY_LOW * DIGIT_BITS) / step);
}

static efp_bit_range read_ends(const double *rank_counts, int first_item, int step) {
    int low = 0;
    int high = ORDINARY_BITS / step;
    while (low < high && !counted(rank_counts, first_item + low)) low++;
    while (low < high && !counted(rank_counts, first_item + high - 1)) high--;
    return (efp_bit_range){ORDINARY_LOW * DIGIT_BITS + low * step,
                           ORDINARY_LOW * DIGIT_BITS + high * step};
}

static bool counts_bits(layout shape, size_t words) {
    return !shape.planes && words >= HEADER_WORDS + OUTER_BIT_WORDS;
}

static void pack_range(const efp_exchange *exchange, unsigned used, bool by_bit, double *message) {
    const efp_totals *totals = exchange->totals;
    efp_bit_range finite = exchange->range;
    efp_bit_range counts = {0};
    EACH_BIT(plane, used) {
        int quantity = plane / PLANES_PER_QUANTITY;
        count_once(message,
                   (plane == plane_of(quantity, FINITE) ? FINITE_PARTS : POISON) + quantity);
        /* So many totals take the stream whatever their range. */
        for (size_t i = 0; i < LEAST(totals->count, LONGEST_MESSAGE_WORDS); i += PAGE_TOTALS)
            cover_page(is_count(plane) ? &counts : &finite, efp_totals_page(totals, plane, i));
    }
    if (!efp_is_ordinary(finite) || counts.low < 0 || counts.high > DIGIT_BITS ||
        totals->count >= LONGEST_MESSAGE_WORDS) {
        count_once(message, WIDE);
    } else if (finite.low < finite.high) {
        count_ends(message, OUTER_DIGITS, DIGIT_BITS, finite);
        if (by_bit) count_ends(message + HEADER_WORDS, 0, 1, finite);
    }
}

static efp_bit_range read_range(const double *message, bool by_bit) {
    if (counted(message, WIDE))
        return (efp_bit_range){LOWEST_DIGIT * DIGIT_BITS, DIGIT_LIMIT * DIGIT_BITS};
    efp_bit_range digits = read_ends(message, OUTER_DIGITS, DIGIT_BITS);
    return by_bit && digits.low < digits.high ? read_ends(message + HEADER_WORDS, 0, 1) : digits;
}

static unsigned read_planes(const double *message) {
    unsigned planes = 0;
    for (int q = 0; q < QUANTITIES; q++) {
        if (counted(message, FINITE_PARTS + q)) planes |= 1U << plane_of(q, FINITE);
        if (counted(message, POISON + q)) planes |= poison_planes(q);
    }
    return planes;
}

static double signature_piece(const efp_exchange *exchange, int piece) {
    uint64_t signature = exchange->signature;
    if (exchange->capacity)
        signature = efp_hash_call(signature, &(uint64_t){exchange->capacity}, sizeof(uint64_t));
    return (uint32_t)((signature ^ signature >> 32) >> 32 * piece);
}

void efp_exchange_pack(const efp_exchange *exchange, double *message, size_t words) {
    memset(message, 0, words * sizeof(double));
    if (!exchange->totals) {
        count_once(message, FAILED);
        return;
    }
    for (int i = 0; i < SIGNATURE_PIECES; i++)
        message[SIGNATURE + i] = signature_piece(exchange, i);
    memcpy(message + FIRST_VOTE, exchange->votes, sizeof exchange->votes);
    layout shape = layout_of(exchange, words);
    unsigned used = efp_totals_planes(exchange->totals);
    if (!pack_totals(exchange->totals, used, shape, message + HEADER_WORDS))
        count_once(message, SPILLED);
    pack_range(exchange, used, counts_bits(shape, words), message);
}

static bool starts_with_four_zeros(const double *digits) {
    return (bits_of(digits[0]) | bits_of(digits[1]) | bits_of(digits[2]) | bits_of(digits[3])) == 0;
}

/* Most of a wide window is zeros. `rows` has a lane for each total. */
static void drop_outer_zeros(efp_rows *rows) {
    const double *digits = rows->digits;
    size_t start = 0;
    size_t end = (size_t)(rows->high - rows->low) * rows->stride;
    while (end - start > 4 && starts_with_four_zeros(digits + start)) start += 4;
    while (end - start > 4 && starts_with_four_zeros(digits + end - 4)) end -= 4;
    rows->high = (int16_t)(rows->low + (int)((end + rows->stride - 1) / rows->stride));
    rows->low = (int16_t)(rows->low + (int)(start / rows->stride));
}

static efp_status unpack_plane(efp_totals *totals, int plane, efp_rows sums) {
    double room[(ALL_DIGITS + 1) * LANE_PADDING];
    drop_outer_zeros(&sums);
    /* The carries need one more row. */
    size_t lanes =
        LEAST(sizeof room / sizeof *room / (size_t)(sums.high - sums.low + 1), totals->count);
    efp_rows scratch = {.digits = room, .stride = lanes, .origin = sums.low};
    efp_status status = EFP_OK;
    fpu_state saved = fpu_enter();
    for (size_t first = 0; first < totals->count && !status; first += lanes) {
        efp_lanes part = {.first = first, .n = LEAST(totals->count - first, lanes), .step = 1};
        efp_rows_add(&scratch, 0, &sums, first, part.n, 1);
        status = efp_totals_write(totals, plane, part, &scratch);
    }
    fpu_leave(saved);
    return status;
}

efp_status efp_exchange_unpack(efp_exchange *exchange, const double *message, size_t words,
                               bool *finished) {
    *finished = true;
    exchange->all_failed = true;
    if (counted(message, FAILED)) return EFP_RANK_FAILED;
    /* Unless the ranks agree, a rank's hash is the mean of all as seldom as two hashes are equal.
     */
    for (int i = 0; i < SIGNATURE_PIECES; i++) {
        if (message[SIGNATURE + i] != (double)exchange->ranks * signature_piece(exchange, i))
            return EFP_MISMATCH;
    }
    exchange->all_failed = false;
    memcpy(exchange->votes, message + FIRST_VOTE, sizeof exchange->votes);
    layout shape = layout_of(exchange, words);
    *finished = !counted(message, SPILLED);
    if (!*finished || !shape.planes)
        exchange->range = read_range(message, counts_bits(shape, words));
    if (!*finished) return EFP_OK;
    efp_totals *totals = exchange->totals;
    unsigned used = read_planes(message);
    const double *body = message + HEADER_WORDS;
    efp_status status = EFP_OK;
    EACH_BIT(plane, shape.planes) {
        int low = 0;
        int high = 0;
        window_of(shape, plane, &low, &high);
        efp_rows sums = {(double *)body, totals->count, (int16_t)low, (int16_t)low, (int16_t)high};
        if (used >> plane & 1 && totals->count && !status)
            status = unpack_plane(totals, plane, sums);
        body += totals->count * (size_t)(high - low);
    }
    return status;
}

static size_t first_message_words(size_t capacity) {
    return capacity ? HEADER_WORDS + capacity * WORDS_PER_TOTAL : FIRST_MESSAGE_WORDS;
}

/* Other ranks may need a second message where this one does not. No rank could be told of a lack of
 * memory for it, so that is taken before the first. */
static size_t room_for_levels(const efp_totals *totals) {
    enum { MOST_LEVELS = QUANTITIES * (ORDINARY_DIGITS + PLANES_PER_QUANTITY) };
    size_t words = 1 + LEAST(efp_count(totals), LONGEST_MESSAGE_WORDS) * MOST_LEVELS;
    return LEAST(words + words / 2, LONGEST_MESSAGE_WORDS);
}

static efp_status run_rounds(efp_exchange *exchange, efp_channel channel, double *message,
                             size_t words) {
    efp_exchange_pack(exchange, message, words);
    if (channel.sum(channel.context, message, words)) return EFP_COMM_FAILED;
    if (!exchange->totals) return EFP_RANK_FAILED;
    bool finished = false;
    efp_status status = efp_exchange_unpack(exchange, message, words, &finished);
    if (finished) return status;
    unsigned planes = read_planes(message);
    bool fits = efp_is_ordinary(exchange->range) &&
                efp_level_message_words(exchange->totals->count, planes, exchange->range,
                                        exchange->ranks) <= LONGEST_MESSAGE_WORDS;
    return fits ? efp_send_levels(exchange, channel, planes, message)
                : efp_stream_digits(exchange, channel, planes);
}

/* A rank without memory must still send a first message. Nothing reads what arrives in the reserve,
 * and it takes no memory until it is used. */
static efp_status report_no_memory(efp_channel channel, size_t words) {
    enum { RESERVE_WORDS = HEADER_WORDS + 4096 * WORDS_PER_TOTAL };
    static double reserve[RESERVE_WORDS];
    if (words > RESERVE_WORDS) return EFP_NO_MEMORY;
    efp_status status = run_rounds(&(efp_exchange){0}, channel, reserve, words);
    return status == EFP_COMM_FAILED ? status : EFP_NO_MEMORY;
}

efp_status efp_exchange_run(efp_exchange *exchange, efp_channel channel) {
    exchange->all_failed = true;
    if (exchange->ranks < 1 || exchange->ranks > EFP_MAX_RANKS) return EFP_TOO_MANY_RANKS;
    size_t words = first_message_words(exchange->capacity);
    size_t room = GREATEST(words, room_for_levels(exchange->totals));
    double small[FIRST_MESSAGE_WORDS];
    double *message = room <= FIRST_MESSAGE_WORDS ? small : malloc(room * sizeof(double));
    if (!message) return report_no_memory(channel, words);
    efp_status status = run_rounds(exchange, channel, message, words);
    if (message != small) free(message);
    return status;
}

efp_status efp_allreduce(efp_totals *totals, const char *call, size_t ranks, efp_sum_function *sum,
                         void *context) {
    if (!call || !sum) return EFP_BAD_ARGUMENT;
    efp_exchange exchange = {.planes = planes_of(SUM_REAL), .ranks = ranks};
    efp_status own = totals ? efp_totals_combine(NULL, totals, 1, &exchange.totals, NULL) : EFP_OK;
    exchange.signature = efp_hash_call(totals ? totals->count : 0, call, strlen(call));
    efp_status status = efp_exchange_run(&exchange, (efp_channel){.sum = sum, .context = context});
    if (own) status = own;
    if (status || !totals) {
        efp_destroy(exchange.totals);
    } else {
        efp_totals_replace(totals, exchange.totals);
    }
    return status;
}
