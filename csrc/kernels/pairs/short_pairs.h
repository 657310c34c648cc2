/* Statistics of two variables with few steps for each output, estimated and rounded in one go.
 *
 * Each lane's values lose a pivot and are scaled to below one, both exactly. So every bound is
 * known beforehand, and nothing that counts can underflow. */
#ifndef EFP_KERNELS_PAIRS_SHORT_PAIRS_H
#define EFP_KERNELS_PAIRS_SHORT_PAIRS_H

#include "../simd/store.h"
#include "sweep.h"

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

typedef struct {
    vec high, low;
} wide_sum;

/* Sums of u = (value - pivot) / unit. The scale is 1 / unit, or zero if the values are all equal.
 */
typedef struct {
    vec pivot, unit, scale;
    wide_sum sum, squares, products; /* the last with the other variable */
} scaled_sums;

#define TOO_WIDE 0x1p1000 /* a unit that need not bring the values below one */

/* A sum starts from this, and PAIR_STEPS terms below one keep it in the binade. So what it
 * leaves of a term is at most 2**-43, and m steps lose less than m**2 2**-95 in adding those. */
#define SUM_START (6.0 * PAIR_STEPS)
_Static_assert(PAIR_STEPS == 256, "the bounds");

EFP_INLINE wide_sum add_product(wide_sum sum, vec a, vec b) {
    vec next = fused(a, b, sum.high);
    return (wide_sum){next, sum.low + fused(a, b, sum.high - next)};
}

/* Without `other`, it replaces the values by u. `kept` may be NULL. */
EFP_INLINE void sum_steps(bool needs_squares, const vec *other, const ivec *kept, vec *values,
                          size_t steps, scaled_sums *to) {
    const vec scale = to->scale;
    const vec shift = -product_of(to->pivot, scale);
    wide_sum sum = {.high = splat(SUM_START)};
    wide_sum squares = sum;
    wide_sum products = sum;
    for (size_t s = 0; s < steps; s++) {
        vec u = fused(values[s], scale, shift);
        if (kept) u = zero_unless(kept[s], u);
        vec next = sum.high + u;
        sum = (wide_sum){next, sum.low + (u + (sum.high - next))};
        if (needs_squares) squares = add_product(squares, u, u);
        if (other) products = add_product(products, u, other[s]);
        if (!other) values[s] = u;
    }
    to->sum = (wide_sum){sum.high - SUM_START, sum.low};
    if (needs_squares) to->squares = (wide_sum){squares.high - SUM_START, squares.low};
    if (other) to->products = (wide_sum){products.high - SUM_START, products.low};
}

/* Differences are exact among values that lie within a factor of two. */
EFP_INLINE void sum_scaled(bool squares, const vec *other, const ivec *kept, vec *values,
                           size_t steps, limits all, scaled_sums *to) {
    vec width = all.greatest - all.least;
    ivec is_narrow = width < greater(all.least, -all.greatest);
    vec reach = pick(is_narrow, width, greater(all.greatest, -all.least));
    to->pivot = zero_unless(is_narrow, all.least);
    to->unit = lesser(splat(TOO_WIDE), greater(splat(DBL_MIN), top_of(reach)));
    to->scale = zero_unless(reach > 0, (vec)(bits_of(0x1p1023) - (uvec)to->unit));
#define SUM(squares, kept) sum_steps(squares, other, kept, values, steps, to)
    if (kept) {
        SUM(true, kept);
    } else {
        squares ? SUM(true, NULL) : SUM(false, NULL);
    }
#undef SUM
}

/* What depends on x alone. The spread and the mean are those of x / unit. */
typedef struct {
    scaled_sums sums;
    ball spread, inverse; /* the latter of the divisor of a covariance or a slope */
    ball mean, share;     /* the latter is 1 / count */
} covariate;

typedef struct {
    scaled_sums y;
    covariate own_x;
    const covariate *x;
    vec count;
} short_sums;

/* A request's scratch, and the sums of an x that is the same in every lane. */
typedef struct {
    vec *xs, *ys, *series, *scaled_series;
    ivec *kept;
    double *factors; /* for round_pairs.h */
    bool has_series;
    covariate shared_x;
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
        count += ones_where(marks[s] = kept);
    }
    *x = of_x;
    *y = of_y;
    return count;
}

EFP_INLINE void sum_short_strip(const efp_pair_sweep *request, const short_room *room, size_t first,
                                short_sums *to) {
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
    to->x = shares ? &room->shared_x : &to->own_x;
    if (!shares)
        sum_scaled(request->of[0].needs_squares, NULL, kept, room->xs, steps, x, &to->own_x.sums);
    const vec *other = shares ? room->scaled_series : room->xs;
    if (!other) __builtin_unreachable();
    sum_scaled(request->of[1].needs_squares, other, kept, room->ys, steps, y, &to->y);
}

/* A low part here is below 2**-50 of its high part plus 2**46 of its bound, and in a second factor
 * or a divisor below the former alone. The latter costs each operation a few hundredths of the
 * bound, which round_short covers by doubling it. */

EFP_INLINE vec rounding_of(vec size) { return magnitude(size) * 0x1p-96; }

EFP_INLINE ball short_product(ball a, ball b) {
    vec high = product_of(a.high, b.high);
    vec low = fused(a.high, b.low, fused(a.low, b.high, fused(a.high, b.high, -high)));
    vec bound = fused(a.bound, magnitude(b.high) + b.bound, rounding_of(high));
    return (ball){high, low, fused(b.bound, magnitude(a.high + a.low), bound)};
}

/* A bound of NaN proves nothing. */
EFP_INLINE ball doubted(ivec where, ball value) {
    return (ball){value.high, value.low, (vec)((ivec)value.bound | where)};
}

/* For a positive divisor. */
EFP_INLINE ball short_quotient(ball n, ball d) {
    vec inverse = 1 / d.high;
    vec high = product_of(n.high, inverse);
    vec low = product_of(fused(-high, d.low, fused(-high, d.high, n.high) + n.low), inverse);
    vec moved = fused(magnitude(high + low), d.bound, n.bound);
    return doubted(~(d.high > 4 * d.bound),
                   (ball){high, low, fused(moved, 2 * inverse, rounding_of(high))});
}

/* Of a product of renormalized values. One Newton step is good to a relative 2**-100, and a change
 * b in the square moves the root by less than b / root. */
EFP_INLINE ball short_root(ball square) {
    vec high = square_root(square.high);
    vec inverse = 1 / high;
    vec low = product_of(fused(-high, high, square.high) + square.low, 0.5 * inverse);
    return (ball){high, low, fused(square.bound, inverse, rounding_of(high))};
}

EFP_INLINE ball short_sum(ball a, ball b) {
    ball high = two_sum(a.high, b.high);
    return (ball){high.high, high.low + (a.low + b.low),
                  a.bound + b.bound + rounding_of(magnitude(a.high) + magnitude(b.high))};
}

/* With m steps, a spread loses 3 m**3 2**-95 with its sums, m**2 2**-86 with the product of their
 * low parts, and less than m**2 2**-90 in rounding. */
EFP_INLINE vec spread_bound(double steps) { return splat(steps * steps * 0x1p-84); }

/* count * products - a * b */
EFP_INLINE ball short_spread(vec count, wide_sum products, wide_sum a, wide_sum b, vec bound) {
    vec plus = product_of(count, products.high);
    vec less = product_of(a.high, b.high);
    ball high = two_sum(plus, -less);
    vec low = fused(count, products.low, fused(count, products.high, -plus)) -
              fused(a.high, b.low, fused(a.low, b.high, fused(a.high, b.high, -less)));
    return (ball){high.high, high.low + low, bound};
}

/* Of the values themselves, in their unit. `bound` is that of a spread. */
EFP_INLINE ball short_mean(const scaled_sums *of, ball share, vec bound) {
    return short_sum((ball){.high = product_of(of->pivot, of->scale)},
                     short_product((ball){of->sum.high, of->sum.low, bound * 0x1p-4}, share));
}

static void study_covariate(const efp_formula *formula, vec count, vec bound, covariate *x) {
    const scaled_sums *sums = &x->sums;
    const ball one = {.high = splat(1)};
    if (formula->form == COVARIANCE) {
        x->inverse = short_quotient(one, (ball){.high = count * (count - formula->ddof)});
        return;
    }
    x->spread = renormalize(short_spread(count, sums->squares, sums->sum, sums->sum, bound));
    if (formula->form == CORRELATION) return;
    x->inverse = short_quotient(one, x->spread);
    x->share = short_quotient(one, (ball){.high = count});
    x->mean = renormalize(short_mean(sums, x->share, bound));
}

/* A result is its value times `factor`, a power of two, except in the lanes that are `known`. */
typedef struct {
    ball value;
    vec factor, exact;
    ivec known;
} short_result;

/* Leaves Cxy as the first result's value. */
EFP_INLINE void start_result(efp_form form, const efp_formula *formula, vec bound,
                             const short_sums *sums, short_result *result) {
    const scaled_sums *x = &sums->x->sums;
    const scaled_sums *y = &sums->y;
    double least =
        GREATEST(formula->min_count, form == COVARIANCE ? GREATEST(formula->ddof + 1, 1) : 1);
    ivec is_nan = ~is_finite(x->sum.high + y->sum.high) | (sums->count < least);
    ivec is_flat = (x->scale == 0) | (y->scale == 0);
    if (form != COVARIANCE) is_nan |= form == CORRELATION ? is_flat : x->scale == 0;
    result->value = doubted(greater(x->unit, y->unit) == TOO_WIDE,
                            short_spread(sums->count, y->products, x->sum, y->sum, bound));
    result->factor =
        form == CORRELATION ? splat(1) : y->unit * (form == COVARIANCE ? x->unit : x->scale);
    result->known = is_nan | is_flat;
    result->exact = zero_unless(is_nan, splat(NAN));
}

EFP_INLINE ball correlation_divisor(const short_sums *sums, vec bound) {
    const scaled_sums *y = &sums->y;
    return short_product(sums->x->spread,
                         renormalize(short_spread(sums->count, y->squares, y->sum, y->sum, bound)));
}

EFP_INLINE short_result short_intercept(const short_sums *sums, const short_result *slope,
                                        vec bound) {
    ball rise = short_product(slope->value, sums->x->mean);
    return (short_result){short_sum(short_mean(&sums->y, sums->x->share, bound),
                                    (ball){-rise.high, -rise.low, rise.bound}),
                          sums->y.unit, pick(is_number(slope->exact), sums->y.pivot, slope->exact),
                          slope->known};
}

/* Returns a bit for each lane that is not proved. */
EFP_INLINE unsigned round_short(bool single, const short_result *result, double *to) {
    vec high = product_of(result->value.high, result->factor);
    vec bound = product_of(result->value.bound, result->factor);
    vec low = product_of(result->value.low, result->factor);
    ivec proved = magnitude(high) > 0x1p-900;
    vec ends[2];
    if (single) {
        high += low;
        vec margin = fused(magnitude(high), splat(0x1p-49), bound + bound);
        narrow_vec floats[] = {__builtin_convertvector(high - margin, narrow_vec),
                               __builtin_convertvector(high + margin, narrow_vec)};
        UNROLLED for (int i = 0; i < 2; i++) ends[i] = load_floats(&floats[i], WIDTH);
        proved &= margin < magnitude(high); /* for the sign of a zero */
    } else {
        ends[0] = high + fused(bound, splat(-2), low); /* the bound covers the inner rounding */
        ends[1] = high + fused(bound, splat(2), low);
        proved &= is_finite(high);
    }
    store(to, pick(result->known, result->exact, ends[0]));
    return lane_bits(~(result->known | (proved & (ends[0] == ends[1]))));
}

/* `found` gets SHORT_BATCH first parts, as many second ones, and as many counts. Returns a bit for
 * each lane that is not proved. The loops are short, so that their chains of operations overlap. */
static uint64_t round_short_batch(const efp_pair_sweep *request, const efp_formula *formula,
                                  const short_room *room, batch lanes, double *restrict found) {
    enum { STRIPS = SHORT_BATCH / WIDTH };
    short_sums sums[STRIPS];
    short_result results[2][STRIPS];
    const efp_formula own = *formula; /* which no store can change */
    const vec bound = spread_bound((double)request->steps);
    const size_t strips = (lanes.n + WIDTH - 1) / WIDTH;
#define EACH_STRIP for (size_t i = 0; i < strips; i++)
#define START(form) EACH_STRIP start_result(form, &own, bound, &sums[i], &results[0][i])
    EACH_STRIP sum_short_strip(request, room, lanes.first + i * WIDTH, &sums[i]);
    EACH_STRIP {
        store(found + (size_t)2 * SHORT_BATCH + i * WIDTH, sums[i].count);
        if (sums[i].x == &sums[i].own_x)
            study_covariate(&own, sums[i].count, bound, &sums[i].own_x);
    }
    if (own.form == CORRELATION) {
        ball below[STRIPS];
        START(CORRELATION);
        EACH_STRIP below[i] = correlation_divisor(&sums[i], bound);
        EACH_STRIP below[i] = short_root(below[i]);
        EACH_STRIP results[0][i].value = short_quotient(results[0][i].value, below[i]);
    } else {
        if (own.form == COVARIANCE) START(COVARIANCE);
        if (own.form == REGRESSION) START(REGRESSION);
        EACH_STRIP results[0][i].value = short_product(results[0][i].value, sums[i].x->inverse);
    }
    if (own.form == REGRESSION) {
        const ball unit = {.high = splat(own.slope_unit)};
        EACH_STRIP results[1][i] = short_intercept(&sums[i], &results[0][i], bound);
        if (own.slope_unit != 1)
            EACH_STRIP results[0][i].value = short_product(results[0][i].value, unit);
    }
    bool single = own.type == EFP_FLOAT32;
    uint64_t unproved = 0;
    for (size_t part = 0; part <= (own.form == REGRESSION); part++, found += SHORT_BATCH) {
        EACH_STRIP unproved |= (uint64_t)round_short(single, &results[part][i], found + i * WIDTH)
                               << i * WIDTH;
    }
#undef START
#undef EACH_STRIP
    return unproved & UINT64_MAX >> (SHORT_BATCH - lanes.n);
}

static void prepare_short_room(const efp_pair_sweep *request, const efp_formula *formula,
                               short_room *room) {
    size_t steps = request->steps;
    room->xs = request->scratch;
    room->ys = room->xs + steps;
    room->series = room->ys + steps;
    room->scaled_series = room->series + steps;
    room->kept = (ivec *)(room->scaled_series + steps);
    room->factors = (double *)(room->kept + steps);
    room->has_series = request->of[0].source.lane == 0 && request->lanes > WIDTH;
    if (!room->has_series) return;
    limits all = read_any_steps(&request->of[0].source, 0, steps, WIDTH, room->series);
    memcpy(room->scaled_series, room->series, steps * sizeof(vec));
    sum_scaled(true, NULL, NULL, room->scaled_series, steps, all, &room->shared_x.sums);
    study_covariate(formula, splat((double)steps), spread_bound((double)steps), &room->shared_x);
}

#endif
