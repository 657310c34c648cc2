#include "terms.h"

#include <math.h>

/* Of a stream of the values, the weights or the covariate. */
static int operand_of(efp_stream_name name) { return (int)name / 2; }

static bool is_first(efp_stream_name name) { return name < KEPT && name % 2 == 0; }
static bool is_second(efp_stream_name name) { return name < KEPT && name % 2 == 1; }

static efp_stream_name last_stream(const efp_input *input, int operand) {
    const efp_operand *given = &input->operands[operand];
    return given->data && has_two_streams(given) ? second_stream(operand) : first_stream(operand);
}

static bool is_imaginary(const efp_input *input, efp_stream_name name) {
    return is_second(name) && input->operands[operand_of(name)].is_complex;
}

static bool is_upper_half(const efp_input *input, efp_stream_name name) {
    return is_second(name) && !is_imaginary(input, name);
}

static bool has_only_ones(const efp_input *input) {
    return input->operands[GROUP].data && !input->operands[VALUES].data;
}

static int precision_of(const efp_input *input, efp_stream_name name) {
    const bool is_power = name == POWER_BASE || name == SQUARE_HIGH;
    if (name >= KEPT && !is_power) return name == KEPT ? 1 : DBL_MANT_DIG;
    const efp_type_facts *facts =
        &efp_types[input->operands[is_power ? VALUES : operand_of(name)].type];
    const int bits = facts->format.precision ? facts->format.precision : 8 * facts->size;
    if (is_power) return LEAST(name == SQUARE_HIGH ? 2 * bits : bits, DBL_MANT_DIG);
    return facts->format.precision ? bits : LEAST(bits, 33);
}

/* A stream for each factor of a monomial. */
typedef struct {
    int count;
    efp_stream_name names[MAX_FACTORS];
} stream_choice;

/* The term is built in its place, since copying one that has just been written slows small calls.
 */
EFP_INLINE void plan_term(efp_terms *terms, const efp_input *input, efp_quantity quantity, int sign,
                          efp_wide_part wide, const stream_choice *streams,
                          efp_stream_name weight) {
    efp_term *term = &terms->list[terms->count++];
    *term = (efp_term){.quantity = quantity, .sign = sign};
    if (!has_only_ones(input)) {
        term->wide = wide;
        for (int i = 0; i < MAX_FACTORS && i < streams->count; i++)
            term->factors[term->count++] = streams->names[i];
    }
    if (input->operands[WEIGHTS].data && quantity != COUNT) term->factors[term->count++] = weight;
    if (term->count == 0) term->factors[term->count++] = KEPT;
    term->counts_poison = term->wide != BEYOND_RANGE;
    for (int i = 0; i < term->count; i++)
        term->counts_poison &= !is_upper_half(input, term->factors[i]);
    terms->has_products |= term->count > 1;
    terms->has_triples |= term->count > 2 && !wide;
}

static void first_streams(efp_monomial monomial, stream_choice *streams) {
    streams->count = monomial.powers[0] + monomial.powers[1];
    for (int i = 0; i < MAX_FACTORS; i++)
        streams->names[i] = i < monomial.powers[1] ? COVARIATE_FIRST : VALUE_FIRST;
}

/* With y y = H + L, a cube is H y + L y, and a fourth power H H + 2 L H + L L. L comes last, since
 * narrow values have none. */
static void plan_wide_sums(efp_terms *terms, const efp_input *input) {
    static const struct {
        int power;
        stream_choice streams;
    } parts[] = {{3, {2, {SQUARE_HIGH, POWER_BASE}}},
                 {4, {2, {SQUARE_HIGH, SQUARE_HIGH}}},
                 {3, {2, {SQUARE_LOW, POWER_BASE}}},
                 {4, {2, {SQUARE_LOW_TWICE, SQUARE_HIGH}}},
                 {4, {2, {SQUARE_LOW, SQUARE_LOW}}}};
    const int highest = efp_highest_power(input->form);
    const size_t count = 2 * precision_of(input, POWER_BASE) > DBL_MANT_DIG ? 5 : 2;
    for (efp_stream_name w = WEIGHT_FIRST; w <= last_stream(input, WEIGHTS); w++) {
        for (size_t i = 0; i < count; i++) {
            if (parts[i].power > highest) continue;
            plan_term(terms, input, efp_wide_place(parts[i].power, false), 1, NOT_WIDE,
                      &parts[i].streams, w);
        }
    }
    for (int power = 3; power <= highest && !has_only_ones(input); power++) {
        stream_choice streams;
        first_streams((efp_monomial){{(uint8_t)power, 0}}, &streams);
        plan_term(terms, input, efp_wide_place(power, false), 1, WITHIN_RANGE, &streams,
                  WEIGHT_FIRST);
        plan_term(terms, input, efp_wide_place(power, true), 1, BEYOND_RANGE, &streams,
                  WEIGHT_FIRST);
    }
}

/* Takes the next choice of a stream for each factor, or returns false after the last. */
static bool next_streams(const efp_input *input, stream_choice *streams) {
    for (int i = streams->count - 1; i >= 0; i--) {
        int operand = operand_of(streams->names[i]);
        if (streams->names[i]++ < last_stream(input, operand)) return true;
        streams->names[i] = first_stream(operand);
    }
    return false;
}

/* A monomial has a term for each choice of streams. Of complex values, a square is that of the
 * modulus, and anything else has an imaginary part in the next quantity. */
static void plan_monomial(efp_terms *terms, const efp_input *input, efp_quantity quantity,
                          efp_stream_name weight) {
    stream_choice streams;
    first_streams(efp_monomial_of(input->form, quantity), &streams);
    do {
        int imaginaries = 0;
        for (int i = 0; i < streams.count; i++)
            imaginaries += is_imaginary(input, streams.names[i]);
        if (streams.count == 2 && imaginaries == 1) continue;
        bool x_imaginary = imaginaries == 1, w_imaginary = is_imaginary(input, weight);
        int sign = x_imaginary && w_imaginary != input->conjugate ? -1 : 1;
        plan_term(terms, input, quantity + (x_imaginary != w_imaginary), sign, NOT_WIDE, &streams,
                  weight);
    } while (next_streams(input, &streams));
}

void efp_terms_plan(efp_terms *terms, const efp_input *input, unsigned quantities) {
    efp_stream_name last = last_stream(input, WEIGHTS);
    unsigned summed = quantities & (efp_quantities_of(input->form) | efp_quantities_of(VARIANCE));
    const bool squares_weights = input->form == COVARIANCE && quantities >> SQUARED_WEIGHTS & 1;
    terms->count = 0;
    terms->has_products = terms->has_triples = false;
    if (efp_form_is_wide(input->form)) {
        plan_wide_sums(terms, input);
        summed &= ~efp_forms[input->form].wide_places;
    }
    for (efp_stream_name w = WEIGHT_FIRST; w <= last; w++) {
        EACH_BIT(quantity, summed & ~(1U << WEIGHT_REAL)) plan_monomial(terms, input, quantity, w);
        if (summed >> WEIGHT_REAL & 1) plan_monomial(terms, input, WEIGHT_REAL, w);
        for (efp_stream_name other = WEIGHT_FIRST; squares_weights && other <= last; other++)
            plan_term(terms, input, SQUARED_WEIGHTS, 1, NOT_WIDE, &(stream_choice){1, {other}}, w);
    }
    if (quantities >> COUNT & 1)
        plan_term(terms, input, COUNT, 1, NOT_WIDE, &(stream_choice){0}, KEPT);
}

void efp_terms_split_squares(efp_loaded_block *loaded) {
    efp_squares squares = {.values = efp_loaded_doubles(loaded, VALUE_FIRST)};
    if (loaded->streams[VALUE_SECOND].data)
        squares.uppers = efp_loaded_doubles(loaded, VALUE_SECOND);
    for (int i = 0; i < SQUARE_STREAMS; i++)
        squares.out[i] = efp_loaded_output(loaded, POWER_BASE + i);
    loaded->kernel->digits->split_squares(&squares, loaded->size);
    loaded->has_extremes = squares.has_extremes;
    if (!squares.has_low)
        loaded->streams[SQUARE_LOW].data = loaded->streams[SQUARE_LOW_TWICE].data = NULL;
}

int efp_stream_precision(const efp_loaded_block *loaded, efp_stream_name name) {
    return precision_of(loaded->input, name);
}

bool efp_term_is_present(const efp_loaded_block *loaded, const efp_term *term) {
    for (int i = 0; i < term->count; i++) {
        if (!loaded->streams[term->factors[i]].data) return false;
    }
    return !term->wide || loaded->has_extremes;
}

/* What an element of an operand's first stream lacks of a 64-bit integer. */
static double upper_half(efp_loaded_block *loaded, efp_stream_name name, size_t place) {
    efp_stream_name second = second_stream(operand_of(name));
    return is_first(name) && loaded->streams[second].data && is_upper_half(loaded->input, second)
               ? element_of(efp_loaded_doubles(loaded, second), place)
               : 0;
}

double efp_term_poison(efp_loaded_block *loaded, const efp_term *term, const double *const *doubles,
                       size_t place) {
    double poison = term->sign;
    for (int i = 0; i < term->count && term->counts_poison; i++) {
        double whole = element_of(doubles[i], place) + upper_half(loaded, term->factors[i], place);
        poison *= isfinite(whole) ? (whole > 0) - (whole < 0) : whole;
    }
    return isfinite(poison) ? 0 : poison;
}

/* By how many digits a wide product of integers times 2**exponent is moved. What stays is within
 * the range of triple products. What is moved up ends below 2**-760, and what is moved down is
 * whole. */
static int wide_shift(int exponent) {
    enum { GREATEST_EXPONENT = 3 * DBL_MAX_EXP - 64 * MAX_FACTORS };
    _Static_assert(MAX_FACTORS * LEAST_EXPONENT >= (LOWEST_DIGIT - WIDE_SHIFT) * DIGIT_BITS &&
                       MAX_FACTORS * DBL_MAX_EXP - WIDE_SHIFT * DIGIT_BITS <= 3 * DBL_MAX_EXP,
                   "moved products must fit");
    if (exponent < LOWEST_DIGIT * DIGIT_BITS) return WIDE_SHIFT;
    return exponent > GREATEST_EXPONENT ? -WIDE_SHIFT : 0;
}

double efp_term_add_element(efp_loaded_block *loaded, const efp_term *term,
                            const double *const *doubles, size_t place, efp_number *sum) {
    efp_int128 integers[MAX_FACTORS] = {0};
    int exponent = 0;
    for (int i = 0; i < term->count; i++) {
        double value = element_of(doubles[i], place);
        if (!isfinite(value)) return efp_term_poison(loaded, term, doubles, place);
        double upper = term->wide ? upper_half(loaded, term->factors[i], place) : 0;
        int own = 0;
        integers[i] = upper != 0 ? (efp_int128)upper + (int64_t)value : mantissa_of(value, &own);
        exponent += own;
    }
    int shift = term->wide ? wide_shift(exponent) : 0;
    integers[0] *= term->sign;
    if ((shift != 0) == (term->wide == BEYOND_RANGE))
        efp_number_add_product(sum, integers, term->count, exponent + shift * DIGIT_BITS);
    return 0;
}

/* Writes x * y, or x alone, to two streams. Returns the number of unusual elements. */
static size_t multiply(efp_loaded_block *loaded, const double *x, const double *y,
                       efp_stream_name high, efp_stream_name low, bool flags_work) {
    double *out[] = {efp_loaded_output(loaded, high), efp_loaded_output(loaded, low)};
    return loaded->kernel->digits->multiply((const double *[]){x, y}, loaded->size, out, flags_work,
                                            loaded->list);
}

static void mark_listed(const efp_loaded_block *loaded, size_t count, bool *marks) {
    for (size_t i = 0; i < count; i++) marks[loaded->list[i]] = true;
}

/* Each half of the first product is multiplied by the third factor. An element that is unusual in
 * any of these steps is taken out of them all. */
static void expand_triple(efp_loaded_block *loaded, bool has_low, bool flags_work,
                          efp_term_streams *out) {
    /* The high half is used up by the time that its stream is written again. */
    static const efp_stream_name names[MAX_TERM_STREAMS] = {PRODUCT_HIGH, PRODUCT_LOW, PAIR_HIGH,
                                                            THIRD_FACTOR};
    const double *const *factors = out->factors;
    bool *marks = memset(loaded->scratch, false, loaded->size);
    size_t listed = multiply(loaded, factors[0], factors[1], PAIR_HIGH, PAIR_LOW, flags_work);
    bool has_unusual = listed > 0;
    mark_listed(loaded, listed, marks);
    for (int half = 0; half <= has_low; half++, out->count += 2) {
        listed = multiply(loaded, efp_loaded_doubles(loaded, half ? PAIR_LOW : PAIR_HIGH),
                          factors[2], names[out->count], names[out->count + 1], flags_work);
        has_unusual |= listed > 0;
        mark_listed(loaded, listed, marks);
    }
    for (size_t place = 0; has_unusual && place < loaded->size; place++) {
        if (marks[place]) loaded->list[out->unusual++] = (uint32_t)place;
    }
    for (int number = 0; number < out->count; number++) {
        double *doubles = efp_loaded_output(loaded, names[number]);
        for (size_t i = 0; i < out->unusual; i++) doubles[loaded->list[i]] = 0;
        out->doubles[number] = doubles;
    }
}

/* The finite values that have no base. */
static size_t list_extremes(efp_loaded_block *loaded) {
    const double *values = efp_loaded_doubles(loaded, VALUE_FIRST);
    const double *bases = efp_loaded_doubles(loaded, POWER_BASE);
    size_t count = 0;
    for (size_t place = 0; place < loaded->size; place++) {
        if (bases[place] != 0) continue;
        double whole = element_of(values, place) + upper_half(loaded, VALUE_FIRST, place);
        if (whole != 0 && isfinite(whole)) loaded->list[count++] = (uint32_t)place;
    }
    return count;
}

bool efp_product_has_low(const efp_loaded_block *loaded, const efp_term *term) {
    return term->count > 1 && efp_stream_precision(loaded, term->factors[0]) +
                                      efp_stream_precision(loaded, term->factors[1]) >
                                  DBL_MANT_DIG;
}

efp_term_streams efp_term_expand(efp_loaded_block *loaded, const efp_term *term, bool flags_work,
                                 bool lists_poison) {
    efp_term_streams out = {0};
    if (!efp_term_is_present(loaded, term)) return out;
    for (int i = 0; i < term->count; i++)
        out.factors[i] = efp_loaded_doubles(loaded, term->factors[i]);
    bool has_low = efp_product_has_low(loaded, term);
    if (term->wide) {
        out.doubles[out.count++] =
            memset(efp_loaded_output(loaded, PRODUCT_HIGH), 0, loaded->size * sizeof(double));
        out.unusual = list_extremes(loaded);
    } else if (term->count == 1 && !lists_poison) {
        out.doubles[out.count++] = out.factors[0];
    } else if (term->count == 3) {
        expand_triple(loaded, has_low, flags_work, &out);
    } else {
        out.unusual =
            multiply(loaded, out.factors[0], out.factors[1], PRODUCT_HIGH, PRODUCT_LOW, flags_work);
        out.doubles[out.count++] = efp_loaded_doubles(loaded, PRODUCT_HIGH);
        if (has_low) out.doubles[out.count++] = efp_loaded_doubles(loaded, PRODUCT_LOW);
    }
    return out;
}
