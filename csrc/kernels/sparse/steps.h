/* Rows through many steps, which lie in the lanes. Each term is then a load from the pack. */
#ifndef EFP_KERNELS_SPARSE_STEPS_H
#define EFP_KERNELS_SPARSE_STEPS_H

#include "moments.h"

EFP_INLINE void measure_rows_as(efp_sparse_rows rows, const efp_sparse_sums *kind, bool is_narrow) {
    size_t first = rows.first_term;
    for (efp_sparse_row *row = rows.rows; row < rows.rows + rows.row_count; first = row++->end) {
        double *weights = rows.weights + first;
        const terms ones = {weights, .n = row->end - first, .shares_weights = true, .vectors = 1,
                            .how = ONE};
        const weight_bits bits = measure_weights(ones);
        const vec units[VECTORS] = {kind->is_mean ? make_weights_whole(ones, bits, weights)
                                                  : unit_of(bits)};
        const sum_limits limits = limits_for(ones, is_narrow, units, kind->value_step);
        row->is_finite = bits.size[0] < INFINITY;
        row->unit = units[0][0];
        row->loss = limits.loss[0];
        row->grain = limits.grain[0][0];
        if (!kind->is_mean) continue;
        ball sum[VECTORS];
        sum_terms(ones, is_narrow, units, 1, sum);
        row->weight[0] = sum->high[0];
        row->weight[1] = sum->low[0];
        row->weight[2] = sum->bound[0];
    }
}

static void measure_rows(const efp_sparse_rows *rows, const efp_sparse_sums *kind) {
    kind->is_narrow ? measure_rows_as(*rows, kind, true) : measure_rows_as(*rows, kind, false);
}

EFP_INLINE void store_row(efp_balls to, size_t first, const ball sums[VECTORS], bool is_narrow) {
    UNROLLED for (size_t v = 0; v < VECTORS; v++)
        store_sum(to, first + v * WIDTH, sums[v], is_narrow);
}

/* For a row that meets a NaN or a mask. One that lies wholly on land costs only the count. */
EFP_INLINE void sum_kept_terms(terms of, double unit, const efp_sparse_sums *to, size_t first,
                               bool is_narrow) {
    const vec units[VECTORS] = {splat(unit), splat(unit)};
    vec counts[VECTORS] = {{0}};
    NOT_UNROLLED for (size_t i = 0; i < of.n; i++) {
        EACH_OF_VECTORS(v, of) counts[v] += value_at(read_as(of, ONE_IF_KEPT), i, v);
    }
    EACH_OF_VECTORS(v, of) store(to->count + first + (size_t)v * WIDTH, counts[v]);
    const bool has_terms = any(counts[0] + counts[1] != 0);
    ball sums[VECTORS] = {{.high = {0}}};
    if (has_terms) sum_terms(read_as(of, ZERO_IF_LEFT_OUT), is_narrow, units, to->value_step, sums);
    store_row(to->sum, first, sums, is_narrow);
    if (!to->is_mean) return;
    if (has_terms) sum_terms(read_as(of, ONE_IF_KEPT), is_narrow, units, 1, sums);
    store_row(to->weight, first, sums, is_narrow);
}

EFP_INLINE void sum_moments_of_row(terms of, double *slice, const efp_sparse_sums *to,
                                   size_t first) {
    for (int v = 0; v < VECTORS; v++, first += WIDTH) {
        const ivec marks_none = (ivec){0} - (int64_t)!(to->skips_nan || to->has_masks);
        vec count = {0};
        NOT_UNROLLED for (size_t i = 0; i < of.n; i++) {
            const vec value = load((const char *)of.values + of.slots[i] + v * sizeof(vec));
            const ivec keeps = is_kept(of, value) | marks_none;
            store_term(slice, i, zero_unless(keeps, splat(of.weights[i])),
                       zero_unless(keeps, value));
            count += ones_where(keeps);
        }
        store(to->count + first, count);
        sum_moments(slice, of.n, to, first);
    }
}

/* Asks for the next n lines. It goes along one step at a time, since the lines of a column often
 * share a cache set. Every row asks for its share, since a longer burst would stall. */
EFP_INLINE void prefetch_some(efp_upcoming_lines *lines, size_t n) {
    NOT_UNROLLED for (; n > 0; n--) {
        __builtin_prefetch((const void *)(lines->first + (uintptr_t)lines->offsets[lines->done]));
        if (++lines->done < lines->count) continue;
        lines->first += (uintptr_t)lines->stride;
        lines->done = 0;
    }
}

EFP_INLINE void sum_steps_as(efp_sparse_rows rows, const double *pack,
                             const efp_upcoming_lines upcoming[2], const efp_sparse_sums *to,
                             bool is_narrow, bool is_variance) {
    efp_upcoming_lines values = upcoming[0], outputs = upcoming[1];
    const size_t shares[] = {(values.count * values.each + rows.row_count - 1) / rows.row_count,
                             (outputs.count * outputs.each + rows.row_count - 1) / rows.row_count};
    const bool leaves_out = to->skips_nan || to->has_masks, weighs = to->is_mean || to->counts;
    const ivec any_nan = (ivec){0} - (int64_t)to->skips_nan;
    const efp_balls balls = to->sum;
    for (size_t number = 0, first = rows.first_term; number < rows.row_count; number++) {
        const efp_sparse_row *row = &rows.rows[number];
        const terms of = {rows.weights + first,
                          pack,
                          rows.slots + first,
                          row->end - first,
                          any_nan,
                          true,
                          VECTORS,
                          AS_PACKED};
        first = row->end;
        prefetch_some(&values, shares[0]);
        prefetch_some(&outputs, shares[1]);
        if (is_variance) {
            sum_moments_of_row(of, rows.slice, to, number * STEPS);
            continue;
        }
        first_pass found[VECTORS];
        measure_terms(of, is_narrow, found);
        if (leaves_out && any(~is_number(found[0].size + found[1].size))) {
            sum_kept_terms(of, row->unit, to, number * STEPS, is_narrow);
            continue;
        }
        ball sums[VECTORS];
        const sum_limits limits = {splat(row->loss), {splat(row->grain), splat(row->grain)}};
        finish_terms(of, is_narrow, limits, found, sums);
        store_row(balls, number * STEPS, sums, is_narrow);
        if (!weighs) continue;
        EACH_OF_VECTORS(v, of) {
            const size_t i = number * STEPS + (size_t)v * WIDTH;
            const double *weight = row->weight;
            if (to->is_mean)
                store_sum(to->weight, i,
                          (ball){splat(weight[0]), splat(weight[1]), splat(weight[2])}, is_narrow);
            if (to->counts) store(to->count + i, splat((double)(int64_t)of.n));
        }
    }
}

static void sum_steps(const efp_sparse_rows *rows, const double *pack,
                      const efp_upcoming_lines upcoming[2], const efp_sparse_sums *sums) {
    sums->is_variance ? sum_steps_as(*rows, pack, upcoming, sums, false, true)
    : sums->is_narrow ? sum_steps_as(*rows, pack, upcoming, sums, true, false)
                      : sum_steps_as(*rows, pack, upcoming, sums, false, false);
}

#endif
