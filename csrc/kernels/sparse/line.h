/* Rows through one line of values, with a row in each lane. The values are gathered in the order of
 * the entries, which takes no branch for a row, and a vector of rows is then transposed. */
#ifndef EFP_KERNELS_SPARSE_LINE_H
#define EFP_KERNELS_SPARSE_LINE_H

#include "../simd/halves.h"
#include "moments.h"
#include "pack.h"

EFP_INLINE void gather_as(efp_sparse_line of, ptrdiff_t stride, bool single) {
    const size_t n = of.starts[of.row_count];
#define VALUE_OF(entry, first) \
    real_at(of.line.data + (ptrdiff_t)of.columns[(first) + (entry)] * stride, single)
    size_t i = 0;
    for (; i + WIDTH <= n; i += WIDTH) {
        store(of.values + i, (vec){EACH_LANE(VALUE_OF, i)});
    }
    NOT_UNROLLED for (; i < n; i++) of.values[i] = VALUE_OF(i, 0);
#undef VALUE_OF
}

static void gather_line(const efp_sparse_line *of) {
    const ptrdiff_t stride = of->line.stride;
    if (of->line.type == EFP_FLOAT32) {
        stride == sizeof(float) ? gather_as(*of, sizeof(float), true)
                                : gather_as(*of, stride, true);
    } else {
        stride == sizeof(double) ? gather_as(*of, sizeof(double), false)
                                 : gather_as(*of, stride, false);
    }
}

/* What the first pass finds of a slice. */
typedef struct {
    first_pass sum, weight;
    vec count;
} row_measures;

/* Writes a vector of rows as a slice, and makes the first pass over it. It leaves out the terms of
 * zero weights, and where `drops_nan` is set, those of NaN. */
EFP_INLINE terms cut_slice(efp_sparse_line line, size_t row, ivec drops_nan, bool is_narrow,
                           row_measures *found) {
    size_t starts[WIDTH], n = 0, depth = 1;
    UNROLLED for (size_t u = 0; u < WIDTH; u++) {
        starts[u] = line.starts[row + u];
        depth = GREATEST(depth, line.starts[row + u + 1] - starts[u]);
        __asm__("" : "+r"(depth)); /* or the compiler does this on the busy vector units */
    }
    ivec left = (ivec)(load_words(line.starts + row + 1) - load_words(line.starts + row));
    *found = (row_measures){no_terms(), no_terms(), {0}};
    for (; n < depth; left -= HALF_WIDTH) {
        vec weights[HALF_WIDTH], values[HALF_WIDTH];
        UNROLLED for (size_t at = 0; at < (size_t)WIDTH * HALF_WIDTH;
                      at += CACHE_LINE / sizeof(double))
            prefetch_ahead(line.weights + starts[0] + n * WIDTH + at);
        load_columns(line.weights + n, starts, weights);
        load_columns(line.values + n, starts, values);
        UNROLLED for (int u = 0; u < HALF_WIDTH; u++) {
            ivec keeps = (left > u) & (weights[u] != 0);
            if (!is_constant_zero((vec)drops_nan)) keeps &= is_number(values[u]) | ~drops_nan;
            const vec weight = zero_unless(keeps, weights[u]);
            const vec value = zero_unless(keeps, values[u]);
            store_term(line.slice, n++, weight, value);
            measure_term(&found->sum, weight, value, magnitude(value), is_narrow);
            measure_term(&found->weight, weight, splat(1), splat(1), is_narrow);
            found->count += ones_where(keeps);
            if (n == depth) break;
        }
    }
    return terms_of_slice(line.slice, n);
}

enum { SHORT_ROW = 12 }; /* up to which one constant serves as the loss */

/* A wide sum keeps its size for the second pass. */
EFP_INLINE void store_first_pass(efp_balls to, size_t row, terms of, first_pass found,
                                 ivec is_inexact, bool is_narrow) {
    vec loss = splat(loss_of((terms){.n = SHORT_ROW}, is_narrow));
    if (of.n > SHORT_ROW) loss = opaque(splat(loss_of(of, is_narrow)));
    const vec bound = product_of(found.size, loss);
    store(to.high + row, is_narrow ? found.plain : found.size);
    store(to.bound + row, zero_unless(is_inexact | ~is_number(bound), bound));
}

EFP_INLINE void make_second_pass(efp_balls to, size_t row, terms of) {
    const first_pass found[VECTORS] = {{.size = load(to.high + row)}};
    ball sums[VECTORS];
    add_to_offset(of, found, sums);
    store(to.high + row, sums->high);
    store(to.low + row, sums->low);
}

/* Each pass takes several slices, since the second would otherwise wait for the first. */
EFP_INLINE void sum_slices(efp_sparse_line line, efp_sparse_sums to, bool is_narrow, bool weighs,
                           bool finds_ties) {
    const ivec drops_nan = (ivec){0} - (int64_t)(weighs && to.skips_nan);
    const double *const slices = line.slice;
    for (size_t row = 0; row < line.row_count;) {
        size_t depths[WAITING_TERMS], count = 0, first = row;
        line.slice = (double *)slices;
        do {
            row_measures found;
            const terms of = cut_slice(line, row, drops_nan, is_narrow, &found);
            ivec is_inexact = found.sum.values != 0;
            if (finds_ties) {
                const vec units[VECTORS] = {unit_of(found.sum.weights)};
                is_inexact =
                    may_lose(found.sum, limits_for(of, is_narrow, units, to.value_step).grain[0]);
            }
            store_first_pass(to.sum, row, of, found.sum, is_inexact, is_narrow);
            if (weighs) {
                store_first_pass(to.weight, row, of, found.weight, found.count != 0, is_narrow);
                store(to.count + row, found.count);
            }
            row += WIDTH;
            if (is_narrow) continue;
            depths[count++] = of.n;
            line.slice += of.n * SLICE_TERM;
        } while (row < line.row_count && line.slice < slices + (size_t)WAITING_TERMS * SLICE_TERM);
        const double *slice = slices;
        for (size_t i = 0; i < count; slice += depths[i++] * SLICE_TERM, first += WIDTH) {
            const terms of = terms_of_slice(slice, depths[i]);
            make_second_pass(to.sum, first, of);
            if (weighs && to.is_mean) make_second_pass(to.weight, first, read_as(of, ONE));
        }
    }
}

/* This also finds the sums that are exact. */
EFP_INLINE void sum_with_ties(terms of, weight_bits bits, const efp_sparse_sums *to, size_t row,
                              bool is_narrow) {
    const vec units[VECTORS] = {to->is_mean ? make_weights_whole(of, bits, (double *)of.weights)
                                            : unit_of(bits)};
    ball sums[VECTORS];
    sum_terms(of, is_narrow, units, to->value_step, sums);
    store_sum(to->sum, row, sums[0], is_narrow);
    if (!to->is_mean) return;
    sum_terms(read_as(of, ONE), is_narrow, units, 1, sums);
    store_sum(to->weight, row, sums[0], is_narrow);
}

/* The bits of all magnitudes together are below this just if each is. Scaling up rounds nothing. */
EFP_INLINE vec raise_tiny_values(double *slice, size_t n, uvec bits) {
    const ivec is_tiny = (ivec)bits < (ivec)splat(NOT_A_BOUND(0x1p-511));
    const vec scale = pick(is_tiny, splat(NOT_A_BOUND(0x1p600)), splat(1));
    NOT_UNROLLED for (double *value = slice + WIDTH; n > 0; n--, value += SLICE_TERM)
        store(value, load(value) * scale);
    return scale;
}

static void sum_slices_fully(efp_sparse_line line, const efp_sparse_sums *to) {
    const ivec drops_nan = (ivec){0} - (int64_t)to->skips_nan;
    for (size_t row = 0; row < line.row_count; row += WIDTH) {
        if (!(line.ties >> row / TIED_ROWS & 1)) continue;
        row_measures found;
        const terms of = cut_slice(line, row, drops_nan, false, &found);
        store(to->count + row, found.count);
        if (to->is_variance) {
            sum_moments(line.slice, of.n, to, row);
            continue;
        }
        if (to->is_scaled)
            store(to->scales + row, raise_tiny_values(line.slice, of.n, found.sum.values));
        to->is_narrow ? sum_with_ties(of, found.sum.weights, to, row, true)
                      : sum_with_ties(of, found.sum.weights, to, row, false);
        if (to->is_scaled) store(to->poison + row, poison_of(load(to->sum.bound + row)));
    }
}

static void sum_line(const efp_sparse_line *line, const efp_sparse_sums *sums) {
#define SUM(weighs, finds_ties)                                           \
    (sums->is_narrow ? sum_slices(*line, *sums, true, weighs, finds_ties) \
                     : sum_slices(*line, *sums, false, weighs, finds_ties))
    const bool weighs = sums->is_mean || sums->skips_nan || sums->counts;
    if (!line->ties) {
        weighs ? SUM(true, false) : SUM(false, false);
    } else if (line->ties == UINT64_MAX && !weighs && !sums->is_scaled) {
        SUM(false, true);
    } else {
        sum_slices_fully(*line, sums);
    }
#undef SUM
}

#endif
