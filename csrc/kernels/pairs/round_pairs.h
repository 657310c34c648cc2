/* Rounding outputs of two variables straight from their few steps. Floats against a series are
 * first tried here, in plain doubles, and all else goes to short_pairs.h.
 *
 * With m steps and u the scaled series, the spread Cxy is the sum of c v, where c = m u - sum(u)
 * and v = y - y[0]. Each c is below 2 m and within 4 m 2**-53. So with L the sum of |v|, a plain
 * sum gives Cxy to within L m (m + 3) 2**-52. What is relative to a result, up to 16 roundings, is
 * left to round_short. Nothing can overflow or underflow, since y holds floats. */
#ifndef EFP_KERNELS_PAIRS_ROUND_PAIRS_H
#define EFP_KERNELS_PAIRS_ROUND_PAIRS_H

#include "short_pairs.h"

/* What follows from the series alone. */
typedef struct {
    double to_result; /* from Cxy; a correlation is still to be divided by the root of Cyy */
    double to_rise;   /* from Cxy to the slope times the mean of x */
    double bounds[2]; /* on each part, for L = 1 */
} series_facts;

/* Returns false if the request is not of this kind. */
static bool study_series(const efp_pair_sweep *request, const efp_formula *formula,
                         const short_room *room, series_facts *facts) {
    const scaled_sums *x = &room->shared_x.sums;
    double m = (double)request->steps;
    if (formula->type != EFP_FLOAT32 || !request->y_has_floats || request->mask.data ||
        !room->has_series || m <= formula->ddof || m < formula->min_count ||
        !(x->scale[0] > 0x1p-400 && x->scale[0] < 0x1p400 && isfinite(x->sum.high[0])))
        return false;
    for (size_t s = 0; s < request->steps; s++)
        room->factors[s] = fused(splat(m), room->scaled_series[s], -x->sum.high)[0] - x->sum.low[0];
    double error = m * (m + 13) * 0x1p-52; /* which also covers the roundings of the rise */
    *facts = (series_facts){.to_result = x->unit[0] / (m * (m - formula->ddof))};
    if (formula->form != COVARIANCE) {
        /* The scaled series spans at least 1/4, so this is good to its last bit. */
        double spread = room->shared_x.spread.high[0];
        facts->to_result = 1 / sqrt(spread);
        if (formula->form == REGRESSION) {
            double mean = room->shared_x.mean.high[0] + room->shared_x.mean.low[0];
            facts->to_result = x->scale[0] * formula->slope_unit / spread;
            facts->to_rise = mean / spread;
            facts->bounds[1] = error * (fabs(mean) + 1) / spread + 0x1p-50;
        }
    }
    facts->bounds[0] = error * fabs(facts->to_result);
    return true;
}

typedef struct {
    vec first, joint, length, sum, squares; /* y[0]; and the sums of c v, |v|, v and v v */
} plain_sums;

EFP_INLINE plain_sums sum_plainly(efp_form form, efp_pair_source y, const double *factors,
                                  size_t steps) {
    const vec first = load_lanes(y.data, 0, WIDTH, y.single, true);
    plain_sums chains[2] = {0};
    __builtin_prefetch((const void *)beyond(y.data, y.ahead));
    for (size_t s = 1; s < steps; s += 2) {
        UNROLLED for (size_t u = 0; u < 2; u++) {
            if (u == 1 && s + 1 == steps) break;
            y.data += y.step;
            __builtin_prefetch((const void *)beyond(y.data, y.ahead));
            vec v = load_lanes(y.data, 0, WIDTH, y.single, true) - first;
            chains[u].joint = fused(v, splat(factors[s + u]), chains[u].joint);
            chains[u].length += magnitude(v);
            if (form != COVARIANCE) chains[u].sum += v;
            if (form == CORRELATION) chains[u].squares = fused(v, v, chains[u].squares);
        }
    }
    return (plain_sums){first, chains[0].joint + chains[1].joint,
                        chains[0].length + chains[1].length, chains[0].sum + chains[1].sum,
                        chains[0].squares + chains[1].squares};
}

/* Cyy is at least the sum of v v, so its root is within a relative m (m + 4) 2**-52. */
EFP_INLINE unsigned round_plain_sums(efp_form form, series_facts facts, double m, ivec skips_nan,
                                     plain_sums y, double *found) {
    ivec is_nan = ~(is_finite(y.length) | skips_nan);
    ivec is_flat = y.length == 0;
    short_result result = {
        .value = {.high = y.joint * facts.to_result, .bound = y.length * facts.bounds[0]},
        .factor = splat(1),
        .exact = zero_unless(form == CORRELATION ? is_nan | is_flat : is_nan, splat(NAN)),
        .known = is_nan | is_flat};
    if (form == CORRELATION) {
        result.factor = 1 / square_root(fused(splat(m), y.squares, -product_of(y.sum, y.sum)));
        result.value.bound += magnitude(result.value.high) * (m * (m + 4) * 0x1p-52);
    }
    unsigned unproved = round_short(true, &result, found);
    if (form != REGRESSION) return unproved;
    result.value.high = y.first + fused(y.joint, splat(-facts.to_rise), y.sum * (1 / m));
    result.value.bound = y.length * facts.bounds[1];
    result.exact = pick(is_nan, splat(NAN), y.first + 0);
    return unproved | round_short(true, &result, found + SHORT_BATCH);
}

EFP_INLINE uint64_t round_floats_as(efp_form form, const efp_pair_sweep *request,
                                    const short_room *room, series_facts facts, batch lanes,
                                    double *restrict found) {
    const efp_pair_source given = request->of[1].source;
    const size_t steps = request->steps;
    const ivec skips_nan = (ivec){0} - (int64_t)request->skips_nan;
    const size_t in_place =
        given.single && given.lane == sizeof(float) ? lanes.n - lanes.n % WIDTH : 0;
    plain_sums sums[SHORT_BATCH / WIDTH];
    for (size_t i = 0; i < in_place; i += WIDTH) {
        efp_pair_source y = {.data = given.data + (lanes.first + i) * sizeof(float),
                             .step = given.step,
                             .ahead = given.ahead,
                             .single = true};
        sums[i / WIDTH] = sum_plainly(form, y, room->factors, steps);
    }
    for (size_t i = in_place; i < lanes.n; i += WIDTH) {
        read_strip(&given, lanes.first + i, steps, LEAST(lanes.n - i, WIDTH), room->ys);
        efp_pair_source copy = {.data = (const char *)room->ys, .step = sizeof(vec)};
        sums[i / WIDTH] = sum_plainly(form, copy, room->factors, steps);
    }
    uint64_t unproved = 0;
    EACH_VECTOR(i, lanes) {
        store(found + (size_t)2 * SHORT_BATCH + i, splat((double)steps));
        unproved |= (uint64_t)round_plain_sums(form, facts, (double)steps, skips_nan,
                                               sums[i / WIDTH], found + i)
                    << i;
    }
    return unproved & UINT64_MAX >> (SHORT_BATCH - lanes.n);
}

/* As round_short_batch, which gets the vectors that this does not prove. */
static uint64_t round_float_batch(const efp_pair_sweep *request, const efp_formula *formula,
                                  const short_room *room, series_facts facts, batch lanes,
                                  double *found) {
#define AS(form) round_floats_as(form, request, room, facts, lanes, found)
    uint64_t failed = formula->form == COVARIANCE    ? AS(COVARIANCE)
                      : formula->form == CORRELATION ? AS(CORRELATION)
                                                     : AS(REGRESSION);
#undef AS
    uint64_t unproved = 0;
    for (size_t i = 0; i < lanes.n && failed >> i; i += WIDTH) {
        if (!(failed >> i & ((1U << WIDTH) - 1))) continue;
        batch own = {lanes.first + i, LEAST(lanes.n - i, WIDTH)};
        unproved |= round_short_batch(request, formula, room, own, found + i) << i;
    }
    return unproved;
}

/* Ties come in droves, so it gives up once many lanes have failed. */
static size_t round_pairs(const efp_pair_sweep *request, const efp_formula *formula,
                          efp_lanes outputs, efp_target target, uint32_t *unproved) {
    short_room room;
    series_facts facts;
    prepare_short_room(request, formula, &room);
    bool is_plain = study_series(request, formula, &room, &facts);
    _Alignas(CACHE_LINE) double found[3 * SHORT_BATCH];
    size_t size = efp_result_size(formula);
    size_t length = 0;
    size_t first = 0;
    for (; first < outputs.n && 4 * length <= first; first += SHORT_BATCH) {
        batch lanes = {first, LEAST(outputs.n - first, SHORT_BATCH)};
        uint64_t failed = is_plain ? round_float_batch(request, formula, &room, facts, lanes, found)
                                   : round_short_batch(request, formula, &room, lanes, found);
        for (; failed; failed &= failed - 1)
            unproved[length++] = (uint32_t)(first + (size_t)__builtin_ctzll(failed));
        char *to = target.values + efp_lane(outputs, first) * size;
        for (int part = 0; part <= formula->is_complex; part++)
            store_results(formula->type, efp_part_of(formula, to, part),
                          outputs.step * (ptrdiff_t)size, found + (size_t)part * SHORT_BATCH,
                          lanes.n);
        for (size_t i = 0; target.empty && i < lanes.n; i++)
            target.empty[efp_lane(outputs, first + i)] =
                found[(size_t)2 * SHORT_BATCH + i] < efp_least_count(formula);
    }
    for (; first < outputs.n; first++) unproved[length++] = (uint32_t)first;
    return length;
}

#define ROUND_PAIRS (ESTIMATES_ARE_CLOSE ? round_pairs : NULL)

#endif
