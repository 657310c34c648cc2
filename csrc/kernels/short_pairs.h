/* Statistics of two variables with few steps for each output, estimated and rounded in one go.
 *
 * Each lane's values lose a pivot and are scaled to below one, both exactly. So every bound is
 * known beforehand, and nothing that counts can underflow. Estimates are `close`, in two doubles,
 * or in one, and then the low parts of all balls are zeros. */
#ifndef EFP_SHORT_PAIRS_H
#define EFP_SHORT_PAIRS_H

#include "finish.h"
#include "pairs.h"

enum { SHORT_BATCH = 64 }; /* lanes that are summed before any is rounded */

typedef struct {
    vec least, greatest; /* of the numbers */
} limits;

EFP_INLINE limits no_limits(void) { return (limits){splat(INFINITY), splat(-INFINITY)}; }

EFP_INLINE limits widened(limits so_far, vec value) {
    return (limits){lesser(so_far.least, value), greater(so_far.greatest, value)};
}

/* A NaN may hide its neighbour from the limits, which are then not used. */
EFP_INLINE limits read_steps(efp_pair_source source, size_t steps, size_t n, bool single,
                             bool adjacent, vec *restrict to) {
    limits found = no_limits();
    vec two[2];
    for (const vec *end = to + steps - steps % 2; to != end; to += 2) {
        UNROLLED for (int u = 0; u < 2; u++, source.data += source.step) {
            __builtin_prefetch((const void *)beyond(source.data, source.ahead));
            to[u] = two[u] = load_lanes(source.data, source.lane, n, single, adjacent);
        }
        found = (limits){lesser(found.least, lesser(two[0], two[1])),
                         greater(found.greatest, greater(two[0], two[1]))};
    }
    if (steps % 2 == 0) return found;
    __builtin_prefetch((const void *)beyond(source.data, source.ahead));
    return widened(found, *to = load_lanes(source.data, source.lane, n, single, adjacent));
}

static limits read_any_steps(const efp_pair_source *source, size_t first, size_t steps, size_t n,
                             vec *to) {
    efp_pair_source from = *source;
    from.data += (ptrdiff_t)first * from.lane;
    ptrdiff_t size = from.single ? sizeof(float) : sizeof(double);
    if (n < WIDTH) return read_steps(from, steps, n, from.single, from.lane == size, to);
    if (from.step == size && steps >= WIDTH) {
        limits found = no_limits();
        for (size_t s = 0; s < steps; s += WIDTH) {
            size_t start = LEAST(s, steps - WIDTH);
            vec square[WIDTH];
            from.single ? load_square(from, start, true, square)
                        : load_square(from, start, false, square);
            UNROLLED for (size_t u = 0; u < WIDTH; u++) found =
                widened(found, to[start + u] = square[u]);
        }
        return found;
    }
    return from.single ? read_steps(from, steps, WIDTH, true, false, to)
                       : read_steps(from, steps, WIDTH, false, false, to);
}

EFP_INLINE limits read_strip(const efp_pair_source *source, size_t first, size_t steps, size_t n,
                             vec *to) {
    efp_pair_source from = *source;
    from.data += (ptrdiff_t)first * from.lane;
    if (n == WIDTH && from.single && from.lane == sizeof(float))
        return read_steps(from, steps, WIDTH, true, true, to);
    if (n == WIDTH && !from.single && from.lane == sizeof(double))
        return read_steps(from, steps, WIDTH, false, true, to);
    return read_any_steps(source, first, steps, n, to);
}

/* Sums of u = (value - pivot) / unit. The scale is 1 / unit, or zero if the values are all equal.
 */
typedef struct {
    vec pivot, unit, scale;
    vec sum[2], squares[2],
        products[2]; /* high and low; the products are with the other variable */
} scaled_sums;

#define TOO_WIDE 0x1p1000 /* a unit that need not bring the values below one */

/* A close sum starts from this, and PAIR_STEPS terms below one keep it in the binade. So what it
 * leaves of a term is at most 2**-43, and m steps lose less than m**2 2**-95 in adding those. */
#define SUM_START (6.0 * PAIR_STEPS)
_Static_assert(PAIR_STEPS == 256, "the bounds");

EFP_INLINE void add_product(bool close, vec sum[2], vec a, vec b) {
    vec next = fused(a, b, sum[0]);
    if (close) sum[1] += fused(a, b, sum[0] - next);
    sum[0] = next;
}

/* Without `other`, it replaces the values by u. `kept` may be NULL. */
EFP_INLINE void sum_steps(bool close, bool squares, const vec *other, const ivec *kept, vec *values,
                          size_t steps, scaled_sums *to) {
    const vec start = splat(close ? SUM_START : 0);
    const vec scale = to->scale;
    const vec shift = -product_of(to->pivot, scale);
    const size_t chains = close ? 1 : 2;
    vec sums[2][3][2] = {{{start}, {start}, {start}}};
    for (size_t first = 0; first < steps; first += chains) {
        UNROLLED for (size_t chain = 0, s = first; chain < chains; chain++, s++) {
            if (s == steps) break;
            vec u = fused(values[s], scale, shift);
            if (kept) u = zero_unless(kept[s], u);
            vec next = sums[chain][0][0] + u;
            if (close) sums[chain][0][1] += u + (sums[chain][0][0] - next);
            sums[chain][0][0] = next;
            if (squares) add_product(close, sums[chain][1], u, u);
            if (other) add_product(close, sums[chain][2], u, other[s]);
            if (!other) values[s] = u;
        }
    }
    vec *results[] = {to->sum, to->squares, to->products};
    UNROLLED for (int i = 0; i < 3; i++) {
        if (i == 1 ? !squares : i == 2 && !other) continue;
        results[i][0] = close ? sums[0][i][0] - start : sums[0][i][0] + sums[1][i][0];
        if (close) results[i][1] = sums[0][i][1];
    }
}

/* Differences are exact among values that lie within a factor of two. */
EFP_INLINE void sum_scaled(bool close, bool squares, const vec *other, const ivec *kept,
                           vec *values, size_t steps, limits all, scaled_sums *to) {
    vec width = all.greatest - all.least;
    ivec is_narrow = width < greater(all.least, -all.greatest);
    vec reach = pick(is_narrow, width, greater(all.greatest, -all.least));
    to->pivot = zero_unless(is_narrow, all.least);
    to->unit = lesser(splat(TOO_WIDE), greater(splat(DBL_MIN), top_of(reach)));
    to->scale = zero_unless(reach > 0, (vec)(bits_of(0x1p1023) - (uvec)to->unit));
#define SUM(squares, kept) sum_steps(close, squares, other, kept, values, steps, to)
    if (kept) {
        SUM(true, kept);
    } else {
        squares ? SUM(true, NULL) : SUM(false, NULL);
    }
#undef SUM
}

typedef struct {
    scaled_sums y, own_x;
    const scaled_sums *x;
    vec count;
} short_sums;

/* A request's scratch, and the sums of an x that is the same in every lane. */
typedef struct {
    vec *xs, *ys, *series, *scaled_series;
    ivec *kept;
    bool has_series;
    scaled_sums series_sums;
} short_room;

/* Marks the pairs that count, and finds their limits. Returns their number. */
static vec mark_pairs(const efp_pair_sweep *request, const short_room *room, const vec *xs,
                      size_t first, size_t n, limits *x, limits *y) {
    const efp_pair_source mask = request->mask;
    const ivec flip = (ivec){0} - (int64_t)request->mask_drops;
    const ivec keeps_nan = (ivec){0} - (int64_t)!request->skips_nan;
    const vec *ys = room->ys;
    ivec *marks = room->kept;
    limits of_x = no_limits();
    limits of_y = no_limits();
    vec count = {0};
    for (size_t s = 0, steps = request->steps; s < steps; s++) {
        ivec kept = (is_number(xs[s]) & is_number(ys[s])) | keeps_nan;
        if (mask.data) kept &= unmasked_lanes(mask, first, s, n) ^ flip;
        of_x = widened(of_x, (vec)((ivec)xs[s] | ~kept));
        of_y = widened(of_y, (vec)((ivec)ys[s] | ~kept));
        count += zero_unless(marks[s] = kept, splat(1));
    }
    *x = of_x;
    *y = of_y;
    return count;
}

EFP_INLINE void sum_short_strip(bool close, const efp_pair_sweep *request, const short_room *room,
                                size_t first, short_sums *to) {
    size_t n = LEAST(request->lanes - first, WIDTH);
    size_t steps = request->steps;
    bool shares = room->has_series;
    const ivec *kept = NULL;
    limits y = read_strip(&request->of[1].source, first, steps, n, room->ys);
    limits x = shares ? y : read_strip(&request->of[0].source, first, steps, n, room->xs);
    to->count = splat((double)steps);
    if (request->mask.data || request->skips_nan) {
        limits of_x;
        limits of_y;
        to->count =
            mark_pairs(request, room, shares ? room->series : room->xs, first, n, &of_x, &of_y);
        x = of_x;
        y = of_y;
        if (any((to->count != 0) & (to->count != (double)steps))) {
            if (shares) memcpy(room->xs, room->series, steps * sizeof(vec));
            kept = room->kept;
            shares = false;
        }
    }
    to->x = shares ? &room->series_sums : &to->own_x;
    if (!shares)
        sum_scaled(close, request->of[0].needs_squares, NULL, kept, room->xs, steps, x, &to->own_x);
    const vec *other = shares ? room->scaled_series : room->xs;
    if (!other) __builtin_unreachable();
    sum_scaled(close, request->of[1].needs_squares, other, kept, room->ys, steps, y, &to->y);
}

/* These take and give balls whose low part is below 2**-50 of the high one. */

EFP_INLINE vec rounding_of(bool close, vec size) {
    return magnitude(size) * (close ? 0x1p-96 : 0x1p-51);
}

EFP_INLINE ball short_product(bool close, ball a, ball b) {
    vec high = product_of(a.high, b.high);
    vec low = fused(a.high, b.low, fused(a.low, b.high, fused(a.high, b.high, -high)));
    vec bound = fused(a.bound, magnitude(b.high) + b.bound, rounding_of(close, high));
    return (ball){high, close ? low : (vec){0}, fused(b.bound, magnitude(a.high), bound)};
}

/* For a positive divisor. */
EFP_INLINE ball short_quotient(bool close, ball n, ball d) {
    vec inverse = 1 / d.high;
    vec high = product_of(n.high, inverse);
    vec low = product_of(fused(-high, d.low, fused(-high, d.high, n.high) + n.low), inverse);
    vec moved = fused(magnitude(high), d.bound, n.bound);
    return invalidate_where(
        ~(d.high > 4 * d.bound),
        (ball){high, close ? low : (vec){0}, fused(moved, 2 * inverse, rounding_of(close, high))});
}

/* The low parts of this one's arguments may be of any size, if their bounds cover two roundings. */
EFP_INLINE ball short_difference(bool close, ball a, ball b) {
    vec bound = a.bound + b.bound + rounding_of(close, magnitude(a.high) + magnitude(b.high));
    if (!close) return (ball){.high = a.high - b.high, .bound = bound};
    ball high = two_sum(a.high, -b.high);
    return renormalize((ball){high.high, high.low + (a.low - b.low), bound});
}

/* count * products - a * b, with the `bound` that is known for it. */
EFP_INLINE ball short_spread(bool close, vec count, const vec products[2], const vec a[2],
                             const vec b[2], vec bound) {
    vec plus = product_of(count, products[0]);
    vec less = product_of(a[0], b[0]);
    if (!close) return (ball){.high = plus - less, .bound = bound};
    ball high = two_sum(plus, -less);
    vec low = fused(count, products[1], fused(count, products[0], -plus)) -
              fused(a[0], b[1], fused(a[1], b[0], fused(a[0], b[0], -less)));
    return renormalize((ball){high.high, high.low + low, bound});
}

/* The sum of the values themselves, in their unit. */
EFP_INLINE ball short_total(bool close, const scaled_sums *of, vec count, vec bound) {
    ball pivots = short_product(close, (ball){.high = -count},
                                (ball){.high = product_of(of->pivot, of->scale)});
    return short_difference(close, (ball){of->sum[0], close ? of->sum[1] : (vec){0}, bound},
                            pivots);
}

EFP_INLINE vec as_float(vec value) {
    return __builtin_convertvector(__builtin_convertvector(value, narrow_vec), vec);
}

/* Rounds `value` times `factor`, a power of two, or else `exact` in the lanes that are `known`.
 * Returns the lanes that are not proved. */
EFP_INLINE ivec round_short(bool single, ball value, vec factor, ivec known, vec exact,
                            double *result) {
    vec high = product_of(value.high, factor);
    vec bound = product_of(value.bound, factor);
    ivec proved = magnitude(high) > 0x1p-900;
    vec ends[2];
    if (single) {
        vec margin = fused(magnitude(high), splat(0x1p-49), bound + bound);
        ends[0] = as_float(high - margin);
        ends[1] = as_float(high + margin);
        proved &= margin < magnitude(high); /* for the sign of a zero */
    } else {
        vec low = product_of(value.low, factor); /* whose own roundings the bound covers */
        ends[0] = high + fused(bound, splat(-2), low);
        ends[1] = high + fused(bound, splat(2), low);
        proved &= magnitude(high) < INFINITY;
    }
    store(result, pick(known, exact, ends[0]));
    return ~(known | (proved & (ends[0] == ends[1])));
}

/* With m steps, a plain sum is within m (m + 1) 2**-54, and a spread within m**2 (m + 3) 2**-52.
 * A close spread loses 3 m**3 2**-95 with its sums, m**2 2**-86 with the product of their low
 * parts, and less than m**2 2**-90 in rounding. */
EFP_INLINE ivec round_short_strip(bool close, efp_form form, const efp_formula *formula,
                                  double steps, const short_sums *sums, double *results) {
    const scaled_sums *x = sums->x;
    const scaled_sums *y = &sums->y;
    store(results + (size_t)2 * SHORT_BATCH, sums->count);
    const bool single = !close || formula->type == EFP_FLOAT32;
    const vec count = sums->count;
    const vec bound = splat(steps * steps * (close ? 0x1p-84 : (steps + 3) * 0x1p-52));
    ivec is_nan =
        ~(magnitude(x->sum[0] + y->sum[0]) < INFINITY) | (count < GREATEST(formula->min_count, 1));
    ivec is_flat = y->scale == 0;
    ivec too_wide = greater(x->unit, y->unit) == TOO_WIDE;
    ball joint = short_spread(close, count, y->products, x->sum, y->sum, bound);
    joint = invalidate_where(too_wide, joint);
    vec factor = splat(1);
    ball below;
    if (form == COVARIANCE) {
        below = (ball){.high = count * (count - formula->ddof)};
        factor = x->unit * y->unit;
        is_nan |= below.high <= 0;
        is_flat |= x->scale == 0;
    } else {
        below = short_spread(close, count, x->squares, x->sum, x->sum, bound);
        is_nan |= x->scale == 0;
    }
    if (form == CORRELATION) {
        below = short_product(close, below,
                              short_spread(close, count, y->squares, y->sum, y->sum, bound));
        below = root(below);
        if (!close)
            below =
                (ball){.high = below.high, .bound = below.bound + rounding_of(close, below.high)};
        is_nan |= is_flat;
    }
    ball result = short_quotient(close, joint, below);
    ivec known = is_nan | is_flat;
    ivec unproved = {0};
    if (form == REGRESSION) {
        vec sum_bound = bound * (close ? 0x1p-8 : 1 / steps);
        ball rise = short_product(close, result, short_total(close, x, count, sum_bound));
        ball height = short_difference(close, short_total(close, y, count, sum_bound), rise);
        unproved =
            round_short(single, short_quotient(close, height, (ball){.high = count}), y->unit,
                        known, pick(is_nan, splat(NAN), y->pivot), results + SHORT_BATCH);
        if (formula->slope_unit != 1)
            result = short_product(close, result, (ball){.high = splat(formula->slope_unit)});
        factor = y->unit * x->scale;
    }
    return unproved |
           round_short(single, result, factor, known, zero_unless(is_nan, splat(NAN)), results);
}

/* `results` has SHORT_BATCH first parts, as many second ones, and as many counts. Returns a bit for
 * each lane that is not proved. */
EFP_INLINE uint64_t round_short_batch(bool close, const efp_pair_sweep *request,
                                      const efp_formula *formula, const short_room *room,
                                      batch lanes, double *restrict results) {
    short_sums sums[SHORT_BATCH / WIDTH];
    uint64_t unproved = 0;
    EACH_VECTOR(i, lanes) sum_short_strip(close, request, room, lanes.first + i, &sums[i / WIDTH]);
    const efp_formula own = *formula; /* which no store can change */
    const double steps = (double)request->steps;
#define ROUND_AS(form)                                                                            \
    EACH_VECTOR(i, lanes) {                                                                       \
        ivec failed = round_short_strip(close, form, &own, steps, &sums[i / WIDTH], results + i); \
        unproved |= (uint64_t)lane_bits(failed) << i;                                             \
    }
    if (own.form == COVARIANCE) ROUND_AS(COVARIANCE)
    if (own.form == CORRELATION) ROUND_AS(CORRELATION)
    if (own.form == REGRESSION) ROUND_AS(REGRESSION)
#undef ROUND_AS
    return unproved & UINT64_MAX >> (SHORT_BATCH - lanes.n);
}

static uint64_t round_closely(const efp_pair_sweep *request, const efp_formula *formula,
                              const short_room *room, batch lanes, double *restrict results) {
    return round_short_batch(true, request, formula, room, lanes, results);
}

static uint64_t round_roughly(const efp_pair_sweep *request, const efp_formula *formula,
                              const short_room *room, batch lanes, double *restrict results) {
    return round_short_batch(false, request, formula, room, lanes, results);
}

static void prepare_short_room(const efp_pair_sweep *request, bool close, short_room *room) {
    size_t steps = request->steps;
    room->xs = request->scratch;
    room->ys = room->xs + steps;
    room->series = room->ys + steps;
    room->scaled_series = room->series + steps;
    room->kept = (ivec *)(room->scaled_series + steps);
    room->has_series = request->of[0].source.lane == 0 && request->lanes > WIDTH;
    if (!room->has_series) return;
    limits all = read_any_steps(&request->of[0].source, 0, steps, WIDTH, room->series);
    memcpy(room->scaled_series, room->series, steps * sizeof(vec));
    close
        ? sum_scaled(true, true, NULL, NULL, room->scaled_series, steps, all, &room->series_sums)
        : sum_scaled(false, true, NULL, NULL, room->scaled_series, steps, all, &room->series_sums);
}

static size_t round_short_pairs(const efp_pair_sweep *request, const efp_formula *formula,
                                efp_lanes outputs, efp_target target, uint32_t *unproved) {
    bool close = formula->type == EFP_FLOAT64;
    short_room room;
    prepare_short_room(request, close, &room);
    _Alignas(CACHE_LINE) double found[3 * SHORT_BATCH];
    size_t size = efp_result_size(formula);
    size_t length = 0;
    size_t first = 0;
    for (; first < outputs.n && 4 * length <= first;
         first += SHORT_BATCH) { /* ties come in droves */
        batch lanes = {first, LEAST(outputs.n - first, SHORT_BATCH)};
        uint64_t failed =
            (close ? round_closely : round_roughly)(request, formula, &room, lanes, found);
        for (size_t i = 0; i < lanes.n && failed >> i; i += WIDTH) {
            unsigned own = failed >> i & ((1U << WIDTH) - 1);
            if (own && !close) {
                short_room apart = room;
                apart.has_series = false;
                own = (unsigned)round_closely(request, formula, &apart,
                                              (batch){first + i, LEAST(lanes.n - i, WIDTH)},
                                              found + i);
            }
            length = list_lanes(own, first + i, outputs.n, unproved, length);
        }
        size_t place = efp_lane(outputs, first);
        for (size_t part = 0; part <= formula->is_complex; part++)
            store_results(formula->type, target.values + place * size + part * size / 2,
                          outputs.step * (ptrdiff_t)size, found + part * SHORT_BATCH, lanes.n);
        for (size_t i = 0; target.empty && i < lanes.n; i++)
            target.empty[efp_lane(outputs, first + i)] =
                found[(size_t)2 * SHORT_BATCH + i] < efp_least_count(formula);
    }
    for (; first < outputs.n; first++) unproved[length++] = (uint32_t)first;
    return length;
}

#define ROUND_SHORT_PAIRS (ESTIMATES_ARE_CLOSE ? round_short_pairs : NULL)

#endif
