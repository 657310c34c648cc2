/* Matrices that are hard to sum. */
#include <math.h>

#include "tests.h"

/* Knuth's 64-bit linear congruential generator, of which only the high bits are any good. */
static uint64_t random_bits(uint64_t *state, int bits) {
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return *state >> (64 - bits);
}

static int between(uint64_t *state, int least, int greatest) {
    return least + (int)(random_bits(state, 32) % (uint64_t)(greatest - least + 1));
}

static double draw(pattern kind, bool single, size_t row, size_t column, uint64_t *state) {
    int precision = single ? FLT_MANT_DIG : DBL_MANT_DIG;
    int least = single ? -149 : -1074;
    int greatest = (single ? FLT_MAX_EXP : DBL_MAX_EXP) - precision;
    double sign = random_bits(state, 1) ? -1 : 1;
    double mantissa = sign * (double)random_bits(state, precision);
    double ones = ldexp(1, precision) - 1;
    switch (kind) {
    case SHORT_INTEGERS:
        return between(state, -100, 100);
    case WIDE:
    case CANCELLING:
        return ldexp(mantissa, between(state, least, greatest));
    case TIES: /* a line has a value, half its last place, and perhaps a speck that decides */
        if (row == 0 || column == 0)
            return sign * (random_bits(state, 1) ? ones : ones - between(state, 1, 9));
        if (row == 1 || column == 1) return sign / 2;
        return (row == 2 || column == 2) && random_bits(state, 1) ? ldexp(sign, least) : 0;
    case CARRIES:
        return ldexp(row % 3 == 1 ? -ones : ones, between(state, -1, 1) * 36);
    case SUBNORMALS:
        return ldexp(mantissa, least);
    case OVERFLOWING:
        return ldexp(random_bits(state, 1) ? sign * ones : mantissa, greatest);
    case POISONED:
        if (between(state, 0, 150) == 0) return random_bits(state, 2) ? sign * INFINITY : NAN;
        return random_bits(state, 4) ? mantissa : 0;
    default:
        return ldexp(mantissa, between(state, -3, 3) - precision);
    }
}

double element(const char *array, bool single, size_t i) {
    return single ? ((const float *)array)[i] : ((const double *)array)[i];
}

static void set_element(char *array, bool single, size_t i, double value) {
    if (single) {
        ((float *)array)[i] = (float)value;
    } else {
        ((double *)array)[i] = value;
    }
}

sample make_sample(pattern kind, bool single, size_t rows, size_t columns) {
    size_t n = rows * columns;
    size_t size = single ? sizeof(float) : sizeof(double);
    sample data = {kind, single, rows, columns, calloc(n, size), calloc(n, size)};
    CHECK(data.values && data.weights);
    uint64_t state = (n * PATTERNS + kind) * 2 + single;
    pattern of_weights = kind == TIES || kind == OVERFLOWING ? SHORT_INTEGERS : kind;
    for (size_t i = 0; i < n; i++) {
        double value = draw(kind, single, i / columns, i % columns, &state);
        double weight = draw(of_weights, single, i / columns, i % columns, &state);
        if (kind == CANCELLING && i % 2) { /* pairs cancel, but for a few small values */
            value = -element(data.values, single, i - 1);
            weight = element(data.weights, single, i - 1);
        } else if (kind == CANCELLING && i + 1 == n) {
            value = draw(ORDINARY, single, 0, 0, &state);
        }
        set_element(data.values, single, i, value);
        set_element(data.weights, single, i, weight);
    }
    return data;
}

void free_sample(sample *data) {
    free(data->values);
    free(data->weights);
}

efp_input input_of(const sample *data, unsigned reduced, bool weighted, bool running) {
    efp_type type = data->single ? EFP_FLOAT32 : EFP_FLOAT64;
    efp_input input = {.dimensions = 2, .reduced = reduced};
    input.operands[VALUES] = (efp_operand){.data = data->values, .type = type};
    if (weighted) input.operands[WEIGHTS] = (efp_operand){.data = data->weights, .type = type};
    for (int axis = 0; axis < 2; axis++) {
        ptrdiff_t step = axis == 0 ? (ptrdiff_t)data->columns : 1;
        ptrdiff_t *strides = input.axes[axis].stride.of;
        input.axes[axis].length = axis == 0 ? data->rows : data->columns;
        strides[VALUES] = step * efp_types[type].size;
        strides[WEIGHTS] = weighted ? strides[VALUES] : 0;
        strides[OUTPUT] = running ? step : !(reduced >> axis & 1);
    }
    return input;
}
