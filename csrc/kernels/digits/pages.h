/* Adding a double to each total of a page, where the page lies. */
#ifndef EFP_KERNELS_DIGITS_PAGES_H
#define EFP_KERNELS_DIGITS_PAGES_H

#include "../simd/load.h"
#include "interface.h"

/* The digits that a double can have bits in. The roots of their weights are normal doubles. */
enum { LOWEST_DOUBLE_DIGIT = -30, HIGHEST_DOUBLE_DIGIT = 28 };

EFP_INLINE int greatest_exponent(uvec sizes) {
    uint64_t greatest = 0;
    UNROLLED for (int i = 0; i < WIDTH; i++) greatest = GREATEST(greatest, sizes[i]);
    return exponent_above(double_of(greatest));
}

static efp_page_span measure_page(const double *values, size_t n, const double *top_row) {
    uvec largest = {0}, largest_top = {0};
    vec least = splat(INFINITY);
    for (size_t i = 0; i < n; i += WIDTH) {
        uvec size = (uvec)magnitude(load(values + i));
        largest = greater_halves(largest, size);
        largest_top = greater_halves(largest_top, (uvec)magnitude(load(top_row + i)));
        /* Taking away the rest of a value leaves its lowest set bit. */
        vec rest = zero_unless((size & FRACTION_MASK) != 0, (vec)(size & (size - 1)));
        least = lesser(least, just_below(minus((vec)size, rest)));
    }
    double below_least = -largest_lane(-least);
    return (efp_page_span){
        .lowest_bit = below_least < INFINITY ? ilogb(double_of(bits_of(below_least) + 1)) : INT_MAX,
        .above_values = greatest_exponent(largest),
        .above_top_row = greatest_exponent(largest_top)};
}

/* The root of a digit's weight to the given power, 1 or -1. It is zero where no double has bits. */
EFP_INLINE vec root_of_weight(int k, int power) {
    bool has_bits = k >= LOWEST_DOUBLE_DIGIT && k <= HIGHEST_DOUBLE_DIGIT;
    return splat(has_bits ? power_of_two(power * k * DIGIT_BITS / 2) : 0);
}

/* Goes down the rows, and cuts the nearest digit off each value. Below the top, such a digit is at
 * most 2**35 and a stored one is below 2**36. So a carry is at most 2, and it need not ripple: the
 * row above, once it has given its own, ends at no more than 2**35 + 2. */
EFP_INLINE void add_to_rows(efp_rows page, int rows, const double *values, int sign,
                            const char *const ahead[2]) {
    const double to_integer = 0x1.8p52;
    const double to_carry = 0x1.8p88; /* adding it rounds to a multiple of 2**36 */
    const char *next_values = ahead[0], *next_digits = ahead[1];
    for (size_t i = 0; i < page.stride; i += WIDTH) {
        ptrdiff_t done = (ptrdiff_t)(i * sizeof(double));
        __builtin_prefetch((const void *)beyond(next_values, done));
        vec rest = load(values + i) * sign;
        vec above = {0};
        double *place = efp_row(&page, page.high - 1) + i;
        for (int j = 0; j < rows; j++) {
            ptrdiff_t asked = j * (ptrdiff_t)sizeof(vec);
            if (asked % CACHE_LINE == 0)
                __builtin_prefetch((const void *)beyond(next_digits, done * rows + asked));
            vec up = root_of_weight(page.high - 1 - j, 1);
            vec down = root_of_weight(page.high - 1 - j, -1);
            vec digit = product_plus(rest * down, down, splat(to_integer)) - to_integer;
            rest = fused(digit * -up, up, rest);
            if (j == 0) {
                above = load(place) + digit;
                continue;
            }
            vec sum = load(place - page.stride) + digit;
            vec carry = (sum + to_carry) - to_carry;
            store(place, product_plus(carry, splat(0x1p-36), above));
            above = minus(sum, carry);
            place -= page.stride;
        }
        store(place, above);
    }
}

static void add_to_page(const efp_rows *page, const double *values, int sign,
                        const char *const ahead[2]) {
    int rows = page->high - page->low;
    if (rows == SHORT_LENGTH) {
        add_to_rows(*page, SHORT_LENGTH, values, sign, ahead);
    } else if (rows == SHORT_LENGTH + 1) {
        add_to_rows(*page, SHORT_LENGTH + 1, values, sign, ahead);
    } else {
        add_to_rows(*page, rows, values, sign, ahead);
    }
}

#endif
