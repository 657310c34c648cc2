/* Rows through one line of values, with a row in each lane. The values are gathered in the order of
 * the entries, which takes no branch for a row, and a vector of rows is then transposed. */
#ifndef EFP_KERNELS_SPARSE_LINE_H
#define EFP_KERNELS_SPARSE_LINE_H

#include "pack.h"

EFP_INLINE void gather_as(efp_sparse_line of, ptrdiff_t stride, bool single) {
    const size_t n = of.starts[of.row_count];
#define VALUE_OF(entry, first) \
    real_at(of.line.data + (ptrdiff_t)of.columns[(first) + (entry)] * stride, single)
    size_t i = 0;
    for (; i + WIDTH <= n; i += WIDTH) {
        __builtin_prefetch(of.weights + i);
        store(of.values + i, (vec){EACH_LANE(VALUE_OF, i)});
    }
    NOT_UNROLLED for (; i < n; i++) of.values[i] = VALUE_OF(i, 0);
#undef VALUE_OF
}

static void gather_values(const efp_sparse_line *of) {
    const ptrdiff_t stride = of->line.stride;
    if (of->line.type == EFP_FLOAT32) {
        stride == sizeof(float) ? gather_as(*of, sizeof(float), true)
                                : gather_as(*of, stride, true);
    } else {
        stride == sizeof(double) ? gather_as(*of, sizeof(double), false)
                                 : gather_as(*of, stride, false);
    }
}

/* Writes a vector of rows, with zeros after each row's end and for the values of zero weights. */
EFP_INLINE void cut_rows(efp_sparse_line line, const uint32_t *starts, size_t depth,
                         double *weights, double *values) {
    ivec left = (ivec)(load_words(starts + 1) - load_words(starts));
    for (size_t first = 0; first < depth; first += WIDTH) {
        vec own_weights[WIDTH], own_values[WIDTH];
        UNROLLED for (int u = 0; u < WIDTH; u++) {
            own_weights[u] = load(line.weights + starts[u] + first);
            own_values[u] = load(line.values + starts[u] + first);
        }
        transpose(own_weights);
        transpose(own_values);
        UNROLLED for (size_t u = 0; u < WIDTH; u++) {
            if (first + u >= depth) break;
            const vec weight = zero_unless(left > 0, own_weights[u]);
            store(weights + (first + u) * STEPS, weight);
            store(values + (first + u) * STEPS, zero_unless(weight != 0, own_values[u]));
            left = (ivec)opaque((vec)(left - 1)); /* or the compiler keeps WIDTH constants */
        }
    }
}

EFP_INLINE terms cut_slice(efp_sparse_line line, const uint32_t *starts) {
    uint32_t depth = 0;
    for (int u = 0; u < STEPS; u++) depth = GREATEST(depth, starts[u + 1] - starts[u]);
    double *weights = line.slices, *values = weights + (size_t)depth * STEPS;
    NOT_UNROLLED for (int lane = 0; lane < STEPS; lane += WIDTH)
        cut_rows(line, starts + lane, depth, weights + lane, values + lane);
    return (terms){weights, values, .n = depth, .vectors = VECTORS};
}

/* Leaves out each NaN, if those are skipped, and counts what is left. */
EFP_INLINE vec select_terms(terms of, int v, bool skips_nan) {
    const ivec keeps_nan = (ivec){0} - (int64_t)!skips_nan;
    vec count = {0};
    NOT_UNROLLED for (size_t i = 0; i < of.n; i++) {
        const vec weight = weight_at(of, i, v), value = value_at(of, i, v);
        const ivec is_kept = (weight != 0) & (is_number(value) | keeps_nan);
        const size_t place = (i * VECTORS + (size_t)v) * WIDTH;
        store((double *)of.weights + place, zero_unless(is_kept, weight));
        store((double *)of.values + place, zero_unless(is_kept, value));
        count += ones_where(is_kept);
    }
    return count;
}

EFP_INLINE void sum_slices(efp_sparse_line line, efp_sparse_sums to, bool is_narrow) {
    for (size_t row = 0; row < line.row_count; row += STEPS) {
        const terms of = cut_slice(line, line.starts + row);
        vec units[VECTORS] = {{0}};
        EACH_OF_VECTORS(v, of) {
            if (to.skips_nan || to.counts)
                store(to.count + row + (size_t)v * WIDTH, select_terms(of, v, to.skips_nan));
            if (to.is_mean)
                units[v] = make_weights_whole(of, v, measure_weights(of, v), line.slices);
        }
        ball sums[VECTORS];
        if (to.is_mean) {
            sum_terms(read_as(of, ONE), is_narrow, units, 1, sums);
            EACH_OF_VECTORS(v, of)
            store_sum(to.weight, row + (size_t)v * WIDTH, sums[v], is_narrow);
        }
        first_pass found[VECTORS];
        measure_terms(of, is_narrow, found);
        EACH_OF_VECTORS(v, of) units[v] = unit_of(found[v].weights);
        finish_terms(of, is_narrow, limits_for(of, is_narrow, units, to.value_step), found, sums);
        EACH_OF_VECTORS(v, of) store_sum(to.sum, row + (size_t)v * WIDTH, sums[v], is_narrow);
    }
}

static void sum_line(const efp_sparse_line *line, const efp_sparse_sums *sums) {
    gather_values(line);
    sums->is_narrow ? sum_slices(*line, *sums, true) : sum_slices(*line, *sums, false);
}

#endif
