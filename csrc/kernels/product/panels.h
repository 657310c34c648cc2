/* Filling panels, measuring their lines, and making the factors of a product from them. */
#ifndef EFP_KERNELS_PRODUCT_PANELS_H
#define EFP_KERNELS_PRODUCT_PANELS_H

#include "../simd/steps.h"
#include "interface.h"

#define EACH_PANEL(line, of) for (size_t line = 0; (line) < padded((of).lines); (line) += WIDTH)
#define EACH_STEP(step, of) for (size_t step = 0; (step) < (of).depth; (step)++)

EFP_INLINE vec *panel_at(const double *values, size_t depth, size_t line) {
    return (vec *)(values + line * depth);
}

EFP_INLINE vec *panel_of(efp_panels of, size_t line) { return panel_at(of.values, of.depth, line); }

static void pack(efp_source from, efp_extent extent, efp_panels to, size_t step, size_t line) {
    for (size_t i = 0; i < padded(extent.columns); i += WIDTH) {
        vec *panel = panel_of(to, line + i) + step;
        if (i >= extent.columns) {
            memset(panel, 0, extent.rows * sizeof *panel);
            continue;
        }
        const size_t n = LEAST(extent.columns - i, WIDTH);
        from.type == EFP_FLOAT32
            ? read_any_steps(from_lane(from, i), extent.rows, n, true, NOTHING, panel)
            : read_any_steps(from_lane(from, i), extent.rows, n, false, NOTHING, panel);
    }
}

/* A line that may have any bits gets a little more than its norm, which covers every underflow in
 * measuring and multiplying it (lemma "norm of a line"). */
EFP_INLINE vec norm_from(vec squares, ivec may_have_bits) {
    return square_root(squares) + zero_unless(may_have_bits, splat(UNDERFLOW_BOUND(0x1p-440)));
}

typedef struct {
    vec squares;
    ivec bits;
} line_sizes;

/* Reads `n` doubles, which need not fill the last vector. */
EFP_INLINE line_sizes sizes_of(const double *values, size_t n) {
    enum { CHAINS = 4 };
    vec squares[CHAINS] = {{0}};
    ivec bits = {0};
    size_t i = 0;
    for (; i + (size_t)CHAINS * WIDTH <= n; i += (size_t)CHAINS * WIDTH) {
        UNROLLED for (size_t u = 0; u < CHAINS; u++) {
            vec value = load(values + i + u * WIDTH);
            squares[u] = product_plus(value, value, squares[u]);
            bits |= (ivec)value;
        }
    }
    for (; i < n; i += WIDTH) {
        vec value = zero_unless(lanes_below(n - i), load(values + i));
        squares[0] = product_plus(value, value, squares[0]);
        bits |= (ivec)value;
    }
    return (line_sizes){(squares[0] + squares[1]) + (squares[2] + squares[3]), bits & INT64_MAX};
}

EFP_INLINE line_sizes sizes_of_panel(efp_panels of, size_t line) {
    return sizes_of((const double *)panel_of(of, line), of.depth * WIDTH);
}

static void measure_lines(efp_panels of) {
    EACH_PANEL(line, of) {
        line_sizes sizes = sizes_of_panel(of, line);
        store(of.norms + line, norm_from(sizes.squares, sizes.bits != 0));
    }
}

/* The mean, taken so that it is the value of a constant line. It is zero if a subtraction might
 * soon round and may not, and NaN if no value is kept. */
static vec choose_pivots(const vec *values, const vec *kept, size_t depth, bool may_round) {
    vec reference = splat(-INFINITY), sum = {0}, count = {0}, farthest = {0};
    for (size_t step = 0; step < depth; step++)
        reference = greater(reference,
                            kept ? pick(kept[step] != 0, values[step], splat(NAN)) : values[step]);
    for (size_t step = 0; step < depth; step++) {
        vec weight = kept ? kept[step] : splat(1);
        vec distance = zero_unless(weight != 0, values[step] - reference);
        sum += distance;
        count += weight;
        farthest = larger(farthest, distance);
    }
    vec mean = reference + sum / greater(count, splat(1));
    ivec is_useful = is_finite(mean);
    if (!may_round) is_useful &= farthest < magnitude(mean) * NOT_A_BOUND(0.25);
    return pick(count == 0, splat(NAN), zero_unless(is_useful, mean));
}

/* A value within half of the pivot loses it exactly (lemma "pivot of a line"). */
static void subtract_pivots(efp_panels of, const double *kept, double *pivots, bool may_round) {
    EACH_PANEL(line, of) {
        vec *values = panel_of(of, line), pivot = load(pivots + line), farthest = {0};
        const vec *weights = kept ? panel_at(kept, of.depth, line) : NULL;
        if (any(~is_number(pivot) & lanes_below(of.lines - LEAST(line, of.lines)))) {
            pivot =
                pick(is_number(pivot), pivot, choose_pivots(values, weights, of.depth, may_round));
            store(pivots + line, pivot);
        }
        pivot = zero_unless(is_number(pivot), pivot);
        if (!any(pivot != 0)) continue;
        EACH_STEP(step, of) {
            values[step] -= weights ? zero_unless(weights[step] != 0, pivot) : pivot;
            farthest = greater(farthest, magnitude(values[step]));
        }
        ivec is_too_far = (pivot != 0) & (farthest >= magnitude(pivot) * LOWER_BOUND(0.5));
        if (!may_round) values[0] = pick(is_too_far, splat(INFINITY), values[0]);
    }
}

/* Whether the product has bits is told by its factors, since it may have underflowed. */
EFP_INLINE void measure_product(efp_panels of, size_t line, vec first, vec second) {
    vec norm = norm_from(sizes_of_panel(of, line).squares, (first != 0) & (second != 0));
    store(of.norms + line,
          pick(is_finite(first) & is_finite(second) & is_number(norm), norm, splat(INFINITY)));
}

static void multiply_elements(efp_panels a, efp_panels b, efp_panels high, efp_panels low) {
    EACH_PANEL(line, high) {
        const vec *x = panel_of(a, line), *y = panel_of(b, line);
        const vec first = load(a.norms + line), second = load(b.norms + line);
        vec *highs = panel_of(high, line), *lows = low.values ? panel_of(low, line) : NULL;
        EACH_STEP(step, high) {
            vec product = product_of(x[step], y[step]);
            if (lows) lows[step] = fused(x[step], y[step], -product);
            highs[step] = product;
        }
        measure_product(high, line, first, second);
        if (lows) measure_product(low, line, first, second);
    }
}

#endif
