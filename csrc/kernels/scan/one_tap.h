/* A filter of one weight, whose results are single products and so need no rounding test. */
#ifndef EFP_KERNELS_SCAN_ONE_TAP_H
#define EFP_KERNELS_SCAN_ONE_TAP_H

#include "copies.h"

/* A double that converts to the nearest value of the type (lemma "one tap"). */
EFP_INLINE vec round_product(vec value, vec weight, efp_type type) {
    vec product = fused(value, weight, splat(0));
    const vec residual = fused(value, weight, -product);
    if (type == EFP_FLOAT32 && any(residual != 0)) product = made_odd(product, residual);
    return pick(is_number(product), product, splat(NAN));
}

/* The last vector of a row may overlap the one before. */
EFP_INLINE void weigh_rows(const double *values, vec weight, efp_extent extent, efp_strided to,
                           efp_type type) {
    const size_t n = extent.columns;
    const bool is_adjacent = __builtin_labs(to.step) == size_of(type) && n >= WIDTH;
    for (size_t row = 0; row < extent.rows; row++, values += n) {
        char *results = to.data + (ptrdiff_t)row * to.row;
        for (size_t done = 0; is_adjacent && done < n; done += WIDTH) {
            const size_t i = LEAST(done, n - WIDTH);
            const vec products = round_product(load(values + i), weight, type);
            to.step > 0 ? write_adjacent(results + (ptrdiff_t)i * to.step, products, type)
                        : write_adjacent(results + (ptrdiff_t)(i + WIDTH - 1) * to.step,
                                         mirrored(products), type);
        }
        for (size_t i = 0; !is_adjacent && i < n; i += WIDTH) {
            const vec products = round_product(load_rest(values, i, n), weight, type);
            for (size_t k = 0; k < LEAST(n - i, WIDTH); k++)
                write_element(results + (ptrdiff_t)(i + k) * to.step, products[k], type);
        }
    }
}

static void weigh_by_one_tap(const double *values, double weight, efp_extent extent,
                             const efp_strided *to) {
    to->type == EFP_FLOAT32 ? weigh_rows(values, splat(weight), extent, *to, EFP_FLOAT32)
                            : weigh_rows(values, splat(weight), extent, *to, EFP_FLOAT64);
}

#endif
