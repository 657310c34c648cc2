/* The exact sums of an output block, in digits. */
#include <math.h>

#include "adders.h"

enum {
    ADDITIONS_PER_ROW_CARRY = 1 << 15, /* and the next stream may add as many more */
    COUNT_DIGITS = 2,
    SCALE_DIGITS = 34, /* by which tiny products are raised */
    UNUSUAL_COST = 16  /* of an element that is added on its own, beside one of a stream */
};

_Static_assert((2 * ADDITIONS_PER_ROW_CARRY + 1) * DIGIT_BASE < INT64_C(1) << DBL_MANT_DIG,
               "a double must hold each digit until it is carried");

static size_t plane_bytes(int plane, size_t lanes) {
    return plane % PLANES_PER_QUANTITY == FINITE ? efp_rows_bytes(lanes)
                                                 : COUNT_DIGITS * padded(lanes) * sizeof(double);
}

static size_t exact_sums_bytes(unsigned quantities, size_t lanes) {
    size_t each = plane_bytes(FINITE, lanes) + (PLANES_PER_QUANTITY - 1) * plane_bytes(NANS, lanes);
    return lanes > 1 ? (size_t)__builtin_popcount(quantities) * each : 0;
}

static void reset_exact_sums(efp_thread_sums *sums) {
    efp_exact_sums *exact = &sums->exact;
    unsigned quantities = sums->lane_sums.quantities;
    if (sums->loop == ALONG) {
        efp_exact_clear(&exact->one);
        EACH_BIT(q, quantities) {
            exact->tables[q].in_use = false;
            exact->tables[q].fewest_values = exact->table_minimum;
        }
        return;
    }
    char *memory = exact->memory;
    exact->additions = 0;
    EACH_BIT(plane, planes_of_all(quantities)) {
        exact->planes[plane] = efp_rows_at(memory, sums->lane_sums.lanes);
        if (plane % PLANES_PER_QUANTITY != FINITE) exact->planes[plane].origin = 0;
        memory += plane_bytes(plane, sums->lane_sums.lanes);
    }
}

static void carry_planes(efp_thread_sums *sums) {
    sums->exact.additions = 0;
    EACH_BIT(plane, planes_of_all(sums->lane_sums.quantities)) {
        efp_status status = efp_rows_carry(&sums->exact.planes[plane], sums->lane_sums.lanes);
        if (status) sums->status = status;
    }
}

/* To be called before so many values are added to each lane. */
static void count_additions(efp_thread_sums *sums, size_t additions) {
    PRECONDITION(additions <= ADDITIONS_PER_ROW_CARRY);
    if (sums->exact.additions > ADDITIONS_PER_ROW_CARRY) carry_planes(sums);
    sums->exact.additions += additions;
}

/* A count for each lane. */
static double *poison_counts(efp_thread_sums *sums, int quantity, efp_plane_kind kind) {
    if (sums->loop == ALONG) return &sums->exact.one.poison[quantity][kind];
    efp_rows *counts = &sums->exact.planes[plane_of(quantity, kind)];
    if (counts->low > 0 || counts->high < 1) efp_rows_cover(counts, 0, 1);
    return efp_row(counts, 0);
}

/* For a single output. Any poison is counted for the quantity. */
static void add_to_number(efp_thread_sums *sums, efp_number *sum, efp_table *table, int quantity,
                          const double *values, size_t n, int sign) {
    for (size_t done = 0; done < n; done += EXACT_BLOCK) {
        sums->loaded.kernel->digits->add_exact(sum, sums->exact.one.poison[quantity], table,
                                               values + done, LEAST(n - done, EXACT_BLOCK), sign,
                                               sums->loaded.scratch);
    }
}

/* Adds sign times n doubles, all to a single output, or else a finite one to each lane. */
static void add_doubles_exactly(efp_thread_sums *sums, int quantity, const double *values, size_t n,
                                int sign) {
    efp_exact_sums *exact = &sums->exact;
    if (sums->loop == ALONG) {
        add_to_number(sums, &exact->one.finite[quantity], &exact->tables[quantity], quantity,
                      values, n, sign);
        return;
    }
    count_additions(sums, 1);
    sums->loaded.kernel->digits->deposit(&exact->planes[plane_of(quantity, FINITE)], values, n,
                                         sign, sums->loaded.scratch);
}

/* Multiplies by a power of the base, which only renames the digits. */
static void move_digits(efp_rows *rows, int digits) {
    rows->origin = (int16_t)(rows->origin + digits);
    rows->low = (int16_t)(rows->low + digits);
    rows->high = (int16_t)(rows->high + digits);
}

/* Adds a term's sign times a stream that does not repeat, and has been `raised` by so many digits.
 */
static void add_stream_to_lanes(efp_thread_sums *sums, const efp_term *term, efp_stream values,
                                int raised) {
    const efp_loaded_block *loaded = &sums->loaded;
    efp_rows *planes = &sums->exact.planes[plane_of(term->quantity, FINITE)];
    count_additions(sums, sums->loop == BY_ROW ? loaded->extent.columns : loaded->extent.rows);
    move_digits(&planes[FINITE], raised);
    loaded->kernel->digits->add_to_lanes(planes, values, loaded->extent, sums->loop == BY_ROW,
                                         term->sign, loaded->scratch);
    move_digits(&planes[FINITE], -raised);
}

static efp_stream dense_stream(const efp_loaded_block *loaded, const double *values) {
    return (efp_stream){.data = (const char *)values,
                        .pitch = (ptrdiff_t)(loaded->extent.columns * sizeof(double))};
}

/* Adds sign times a finite double for each lane. `values` may be NULL. */
static void add_lanes_exactly(efp_thread_sums *sums, int quantity, const double *values, int sign) {
    if (!values) return;
    if (sums->loop == ALONG) {
        efp_number_add_double(&sums->exact.one.finite[quantity], sign * values[0]);
    } else {
        add_doubles_exactly(sums, quantity, values, sums->lane_sums.lanes, sign);
    }
}

static void add_unusual(efp_thread_sums *sums, const efp_term *term, const double *const *factors,
                        uint32_t place) {
    uint32_t columns = (uint32_t)sums->loaded.extent.columns;
    size_t lane = sums->loop == ALONG    ? 0
                  : sums->loop == BY_ROW ? place / columns
                                         : place % columns;
    if (isnan(element_of(factors[0], place))) { /* by far the most common */
        poison_counts(sums, term->quantity, NANS)[lane] += term->counts_poison;
        sums->expects_nan |= sums->weighs_stream;
        return;
    }
    efp_number *product = &sums->exact.one.finite[term->quantity];
    if (sums->loop != ALONG) efp_number_clear(product);
    double poison = efp_term_add_element(&sums->loaded, term, factors, place, product);
    if (poison != 0) poison_counts(sums, term->quantity, poison_kind(poison))[lane]++;
    if (sums->loop != ALONG && efp_number_normalize(product) != 0)
        efp_rows_add_number(&sums->exact.planes[plane_of(term->quantity, FINITE)], lane, product,
                            1);
}

/* Adds products that have been raised by SCALE_DIGITS to a single output. */
static void add_scaled_products(efp_thread_sums *sums, const efp_term *term,
                                const efp_term_streams *products) {
    const efp_loaded_block *loaded = &sums->loaded;
    efp_exact_sums *exact = &sums->exact;
    efp_number *scaled = &exact->scaled;
    efp_number_clear(scaled);
    exact->scaled_table.in_use = false;
    exact->scaled_table.fewest_values = exact->table_minimum;
    for (int number = 0; number < products->count; number++)
        add_to_number(sums, scaled, &exact->scaled_table, term->quantity, products->doubles[number],
                      loaded->size, term->sign);
    if (exact->scaled_table.in_use)
        loaded->kernel->digits->flush_table(scaled, &exact->scaled_table);
    for (int k = scaled->low; k < scaled->high; k++)
        efp_number_add_scaled(&exact->one.finite[term->quantity], DIGIT(scaled, k),
                              (k - SCALE_DIGITS) * DIGIT_BITS);
}

/* Adds the listed products of two factors that are too small for doubles, and takes them off the
 * list. Once both factors are scaled, two doubles hold each product (lemma "tiny products"). The
 * others in the list are still not finite. */
static void add_tiny_products(efp_thread_sums *sums, const efp_term *term,
                              efp_term_streams *listed) {
    efp_loaded_block *loaded = &sums->loaded;
    const double scale = power_of_two(SCALE_DIGITS / 2 * DIGIT_BITS);
    double *xs = memset(efp_loaded_output(loaded, PAIR_HIGH), 0, loaded->size * sizeof(double));
    double *ys = memset(efp_loaded_output(loaded, PAIR_LOW), 0, loaded->size * sizeof(double));
    size_t left = 0;
    for (size_t i = 0; i < listed->unusual; i++) {
        uint32_t place = loaded->list[i];
        double x = element_of(listed->factors[0], place) * scale;
        double y = element_of(listed->factors[1], place) * scale;
        if (isfinite(x * y)) {
            xs[place] = x;
            ys[place] = y;
        } else {
            loaded->list[left++] = place;
        }
    }
    if (left == listed->unusual) return;
    listed->unusual = left;
    efp_count_loop(LOOP_SCALED_PRODUCTS);
    const efp_term scaled = {.count = 2, .factors = {PAIR_HIGH, PAIR_LOW}};
    efp_term_streams products = efp_term_expand(loaded, &scaled, sums->flags_work, false);
    PRECONDITION(products.unusual == 0);
    if (sums->loop == ALONG) add_scaled_products(sums, term, &products);
    for (int number = 0; sums->loop != ALONG && number < products.count; number++)
        add_stream_to_lanes(sums, term, dense_stream(loaded, products.doubles[number]),
                            SCALE_DIGITS);
}

/* The block has been selected. */
static void add_term_exactly(efp_thread_sums *sums, const efp_term *term) {
    efp_loaded_block *loaded = &sums->loaded;
    efp_stream own = loaded->streams[term->factors[0]];
    if (term->count == 1 && !own.repeats && sums->loop != ALONG) {
        add_stream_to_lanes(sums, term, own, 0);
        return;
    }
    efp_term_streams expanded = efp_term_expand(loaded, term, sums->flags_work, false);
    for (int number = 0; number < expanded.count; number++) {
        const double *values = expanded.doubles[number];
        sums->loop == ALONG
            ? add_doubles_exactly(sums, term->quantity, values, loaded->size, term->sign)
            : add_stream_to_lanes(sums, term, dense_stream(loaded, values), 0);
    }
    if (expanded.unusual > loaded->size / UNUSUAL_COST && term->count == 2 && !term->wide &&
        efp_loop_is_on(LOOP_SCALED_PRODUCTS))
        add_tiny_products(sums, term, &expanded);
    /* Each is a zero in the streams, so it has been counted among the additions. */
    for (size_t i = 0; i < expanded.unusual; i++)
        add_unusual(sums, term, expanded.factors, loaded->list[i]);
}

/* Moves the tables and the counts into the digits. */
static void complete_exact_sums(efp_thread_sums *sums) {
    efp_lane_sums *counts = &sums->lane_sums;
    EACH_BIT(q, counts->quantities) {
        if (sums->loop == ALONG && sums->exact.tables[q].in_use)
            sums->loaded.kernel->digits->flush_table(&sums->exact.one.finite[q],
                                                     &sums->exact.tables[q]);
        add_lanes_exactly(sums, q, counts->of[q].kept, 1);
        if (counts->of[q].constant == 0) continue;
        double *constants = array_of(counts, SPARE, COUNT_ARRAY);
        for (size_t lane = 0; lane < counts->lanes; lane++)
            constants[lane] = counts->of[q].constant;
        add_lanes_exactly(sums, q, constants, 1);
    }
}

/* Adds the digits of `other`, but not its counts of elements. */
static void merge_exact_sums(efp_thread_sums *sums, efp_thread_sums *other) {
    if (sums->loop != ALONG) {
        carry_planes(other);
        count_additions(sums, 1);
        EACH_BIT(plane, planes_of_all(sums->lane_sums.quantities))
            efp_rows_add(&sums->exact.planes[plane], 0, &other->exact.planes[plane], 0,
                         sums->lane_sums.lanes, 1);
        return;
    }
    efp_exact *all = &sums->exact.one;
    efp_exact *more = &other->exact.one;
    EACH_BIT(q, sums->lane_sums.quantities) {
        if (other->exact.tables[q].in_use)
            sums->loaded.kernel->digits->flush_table(&all->finite[q], &other->exact.tables[q]);
        efp_number_normalize(&more->finite[q]);
        efp_number_add(&all->finite[q], &more->finite[q], 1);
        for (int kind = NANS; kind < PLANES_PER_QUANTITY; kind++)
            all->poison[q][kind] += more->poison[q][kind];
    }
}
