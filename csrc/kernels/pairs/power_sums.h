/* The sums of the powers of one variable up to the fourth, made as those of two variables are. A
 * fourth power cancels so much that nearly any mean needs a pivot, so here the difference from it
 * need not be exact in one double. */
#ifndef EFP_KERNELS_PAIRS_POWER_SUMS_H
#define EFP_KERNELS_PAIRS_POWER_SUMS_H

#include "plain_sums.h"
#include "sums.h"

enum { HIGHEST_POWER = 4, LOW_PARTS = 2 }; /* the second is one of the scratch buffers */

/* Adds a b. Only one addition waits for the low part (lemma "scaled powers"). */
EFP_INLINE chunk_sum plus_balls(chunk_sum sum, ball a, ball b) {
    vec next = fused(a.high, b.high, sum.high);
    vec rest = fused(a.high, b.high, sum.high - next);
    rest = plus_product(plus_product(rest, a.low, b.high), a.high, b.low);
    return (chunk_sum){next, sum.low + rest};
}

/* What a loop is compiled for. */
typedef struct {
    int highest;
    bool has_lows, is_weighted;
} power_variant;

EFP_INLINE void sum_powers(const lane_buffers *own, size_t steps, change by, power_variant how,
                           chunk_sum found[HIGHEST_POWER + 1]) {
    chunk_sum sums[HIGHEST_POWER + 1];
    UNROLLED for (int k = 1; k <= HIGHEST_POWER; k++) sums[k] = (chunk_sum){.high = sum_start()};
    _Pragma("GCC unroll 2") for (size_t s = 0; s < steps; s++) {
        ball u = {.high = fused(own->values[PAIR_Y][s], by.scale, by.shift)};
        if (how.has_lows) u.low = product_of(own->scratch[LOW_PARTS][s], by.scale);
        const ball square = product_without_bound(u, u, 2);
        const ball weight = {.high = how.is_weighted ? own->values[PAIR_WEIGHTS][s] : splat(1)};
        const ball weighted = how.is_weighted ? product_without_bound(square, weight, 2) : square;
        sums[1] = how.is_weighted || how.has_lows ? plus_balls(sums[1], u, weight)
                                                  : plus_term(sums[1], u.high);
        sums[2] = how.is_weighted ? plus_balls(sums[2], square, weight) : plus_balls(sums[2], u, u);
        sums[3] = plus_balls(sums[3], weighted, u);
        if (how.highest > 3) sums[4] = plus_balls(sums[4], weighted, square);
    }
    UNROLLED for (int k = 1; k <= HIGHEST_POWER; k++) found[k] = sums[k];
}

/* Replaces each value by its difference from the pivot, in two doubles. */
EFP_INLINE void subtract_pivot(lane_buffers *own, size_t steps, vec pivot) {
    _Pragma("GCC unroll 2") for (size_t s = 0; s < steps; s++) {
        const ball difference = two_difference(own->values[PAIR_Y][s], pivot);
        own->values[PAIR_Y][s] = difference.high;
        own->scratch[LOW_PARTS][s] = difference.low;
    }
}

/* The pivot is the middle of the first values, unless zero is near enough to that. It takes the
 * place of what is left out. Returns whether it has been subtracted already, since that needs two
 * doubles (lemma "scaled powers"). */
EFP_INLINE bool centre_values(const efp_pair_steps *request, const efp_pair_estimates *sums,
                              size_t lane, const buffered_pairs *pairs, variable *y) {
    lane_buffers *own = (lane_buffers *)request->buffers;
    const size_t steps = request->steps;
    const variable before = kept_variable(sums, PAIR_Y, lane);
    const limits range = range_of_output(sums, pairs->of[PAIR_Y]);
    const vec width = range.greatest - range.least;
    const vec middle = fused(width, splat(0.5), range.least);
    const vec pivot = pivot_of(before, range, zero_unless(width < magnitude(middle), middle));
    const vec reach = reach_of(range, pivot);
    *y = reaching(before, pivot, reach, (ivec){0});
    vec *values = own->values[PAIR_Y];
    for (size_t s = are_whole(pairs->counts, steps) ? steps : 0; s < steps; s++)
        values[s] = pick(pairs->kept[s], values[s], number_or_zero(pivot));
    /* In a lane that has failed, an overflow would pass for poison. */
    const vec taken = zero_unless(is_number(y->shrinkage), number_or_zero(pivot));
    const bool has_lows = any(may_round(taken, reach));
    if (has_lows) subtract_pivot(own, steps, taken);
    return has_lows;
}

/* Adds n <= WIDTH lanes. */
EFP_INLINE void add_power_vector(const efp_pair_steps *request, efp_pair_estimates *sums,
                                 size_t lane, size_t n) {
    const lane_buffers *own = (lane_buffers *)request->buffers;
    const size_t steps = request->steps;
    buffered_pairs pairs = buffer_pairs(request, lane, n, no_limits(RANGE), RANGE);
    const chunk to = start_chunk(request, sums, lane, n, &pairs);
    variable y;
    const bool has_lows = centre_values(request, sums, to.lane, &pairs, &y);
    keep_variable(sums, PAIR_Y, to.lane, y);

    const change by = has_lows ? (change){.scale = scale_of(y.unit)} : change_of(y);
    chunk_sum found[HIGHEST_POWER + 1];
#define SUM(highest, has_lows)                                                         \
    (is_weighted(request)                                                              \
         ? sum_powers(own, steps, by, (power_variant){highest, has_lows, true}, found) \
         : sum_powers(own, steps, by, (power_variant){highest, has_lows, false}, found))
    if (request->power == 3) {
        has_lows ? SUM(3, true) : SUM(3, false);
    } else {
        has_lows ? SUM(4, true) : SUM(4, false);
    }
#undef SUM

    variable power = y;
    UNROLLED for (int k = 1; k <= HIGHEST_POWER; k++) {
        if (k <= request->power) add_chunk_sum(&to, efp_place_of_power(k), found[k], &power, NULL);
        power.shrinkage = product_of(power.shrinkage, y.shrinkage);
    }
}

/* Floats */

/* Of d = y - pivot. The first is the count. */
typedef struct {
    vec of[HIGHEST_POWER + 1];
} plain_powers;

/* Two chains hide the latency. */
EFP_INLINE plain_powers sum_plain_powers(const plain_sources *from, vec pivot, size_t steps,
                                         bool has_mask, bool skips_nan) {
    efp_source y = from->y;
    plain_powers chains[2] = {0};
    ivec count = {0};
    for (size_t first = 0; first < steps; first += 2) {
        UNROLLED for (size_t u = 0; u < 2; u++, y.data += y.pitch) {
            if (u == 1 && first + u == steps) break;
            vec *to = chains[u].of;
            __builtin_prefetch((const void *)beyond(y.data, y.ahead));
            vec d = value_at(y, 0) - pivot;
            ivec kept = has_mask ? kept_at(from, first + u) : ~(ivec){0};
            if (skips_nan) kept &= is_number(d);
            d = zero_unless(kept, d);
            count -= kept;
            const vec square = product_of(d, d);
            to[1] += d;
            to[2] += square;
            to[3] = fused(square, d, to[3]);
            to[4] = fused(square, square, to[4]);
        }
    }
    chains[0].of[0] = has_mask || skips_nan ? counted(count) : splat((double)steps);
    UNROLLED for (int k = 1; k <= HIGHEST_POWER; k++) chains[0].of[k] += chains[1].of[k];
    return chains[0];
}

/* The lanes of one output share the first pivot that is not zero. */
EFP_INLINE vec shared_pivot(efp_pair_estimates *sums, vec pivots) {
    const unsigned found = lane_bits(pivots != 0);
    store(sums->pivots[PAIR_Y], splat(found ? pivots[__builtin_ctz(found)] : 0));
    return load(sums->pivots[PAIR_Y]);
}

/* Adds n <= WIDTH lanes. Each sum loses a fraction of that of the magnitudes, and for an odd power
 * the even ones on either side bound that (lemma "plain powers"). */
EFP_INLINE void add_plain_powers(const efp_pair_steps *request, efp_pair_estimates *sums,
                                 const plain_sources *from, size_t lane, size_t n) {
    const size_t steps = request->steps;
    const plain_sources *mask = request->mask_count ? from : NULL;
    if (sums->folds) lane = 0;
    vec pivot = plain_pivot(sums, PAIR_Y, lane, from->y, mask, steps);
    if (sums->folds && !sums->is_started) pivot = shared_pivot(sums, pivot);
#define SUM(has_mask)                                                          \
    (request->skips_nan ? sum_plain_powers(from, pivot, steps, has_mask, true) \
                        : sum_plain_powers(from, pivot, steps, has_mask, false))
    plain_powers found = mask ? SUM(true) : SUM(false);
#undef SUM
    vec *of = found.of;
    UNROLLED for (int k = 0; k <= HIGHEST_POWER; k++) {
        if (sums->folds && n < WIDTH) of[k] = zero_unless(lanes_below(n), of[k]);
    }
    add_counts(sums, lane, of[0], steps);
    const size_t roundings = (steps + 1) / 2 + 8;
    const vec relative = splat((double)roundings * UPPER_BOUND(0x1p-53));
    UNROLLED for (int k = 1; k <= HIGHEST_POWER; k++) {
        if (k > request->power) break;
        const vec size = k % 2 ? root_above(product_of(of[k - 1], of[k + k % 2])) : of[k];
        const efp_balls to = sums->of[efp_place_of_power(k)];
        ball sum = {.high = of[k], .bound = product_of(relative, size)};
        if (sums->is_started) {
            ball before = load_ball(to, lane);
            before.bound += sum.bound;
            sum = add_checked(before, sum.high);
        }
        store_ball(to, lane, sum);
    }
}

EFP_INLINE plain_sources floats_in_place(const efp_pair_steps *request, size_t lane) {
    plain_sources from = {from_lane(request->of[PAIR_Y], lane), from_lane(request->masks[0], lane),
                          request->mask_drops[0], true};
    from.y.type = EFP_FLOAT32; /* as a constant */
    return from;
}

EFP_INLINE plain_sources buffered_floats(const efp_pair_steps *request, size_t lane, size_t n) {
    const lane_buffers *own = (lane_buffers *)request->buffers;
    fill_buffer(request, PAIR_Y, lane, n, NOTHING);
    if (request->mask_count) read_masks(request, lane, n);
    return (plain_sources){buffer_of(own->values[PAIR_Y]), buffer_of(own->kept), false, false};
}

static void add_floats(const efp_pair_steps *restrict request, efp_pair_estimates *restrict sums) {
    const bool is_in_place = reads_floats_in_place(request);
    for (size_t lane = 0; lane < request->lanes; lane += WIDTH) {
        const size_t n = LEAST(request->lanes - lane, WIDTH);
        if (is_in_place && n == WIDTH) {
            const plain_sources from = floats_in_place(request, lane);
            add_plain_powers(request, sums, &from, lane, WIDTH);
        } else {
            const plain_sources from = buffered_floats(request, lane, n);
            add_plain_powers(request, sums, &from, lane, n);
        }
        sums->is_started |= sums->folds;
    }
}

static bool add_powers(const efp_pair_steps *request, efp_pair_estimates *sums) {
    if (sums->is_plain) {
        add_floats(request, sums);
        return true;
    }
    clear_missing_series(request);
    for (size_t lane = 0; lane < request->lanes; lane += WIDTH) {
        add_power_vector(request, sums, lane, LEAST(request->lanes - lane, WIDTH));
        sums->is_started |= sums->folds;
    }
    return true;
}

#endif
