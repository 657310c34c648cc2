/* The sums from which the variances of moving windows follow, by blocks as in windows.h.
 *
 * Values first lose a pivot that is in the window: the last value of the earlier block, or if the
 * window has none from there, the first of the later one. So little cancels in the variance, and
 * the sums of a constant window are exactly zero. */
#ifndef EFP_KERNELS_SCAN_VARIANCES_H
#define EFP_KERNELS_SCAN_VARIANCES_H

#include "windows.h"

/* Below these, no sum of up to 2**32 weighted squares overflows. */
#define LARGEST_DEVIATION 0x1p380
#define LARGEST_WEIGHT 0x1p200
/* With u = 2**-53, the two products of a term of two doubles lose under 24 u**2 of it. So it adds
 * this share of itself to the size of a sum. */
#define TERM_SIZE 0x1p-49

/* The sums of the deviations, and of their squares. They are passed by address and set field by
 * field, since GCC would clear and copy so large a struct in memory. */
enum { DEGREES = 2, RENORMALIZED = 128 };
typedef struct {
    running_sum of[DEGREES];
} moments;

/* These are constants. */
typedef struct {
    int length;
    bool has_gaps, is_weighted;
} moment_kind;

typedef struct {
    const vec *values, *value_lows, *weights, *weight_lows; /* all but the first may be NULL */
    const mask_vec *kept;
    vec *scales; /* or NULL, if no block needs one */
    sum_arrays to[DEGREES];
    double beyond_one; /* how much further than one double the sums of squares are exact */
    vec weight_unit;   /* at most one, and at most a power of two that divides every weight */
    vec share;         /* see share_of_squares */
} moment_arrays;

typedef struct {
    ball value;
    ivec is_found;
} pivot;

EFP_INLINE ball value_at(const moment_arrays *in, size_t i, vec scale, moment_kind kind) {
    ball value = {.high = in->values[i]};
    if (kind.length == 1) return value;
    if (kind.has_gaps && in->value_lows) value.low = in->value_lows[i];
    value.high = product_of(value.high, scale); /* which is one for integers */
    return value;
}

/* Takes the first value that counts. One with a weight of zero does not. */
EFP_INLINE void seek_pivot(pivot *centre, const moment_arrays *in, size_t i, vec scale,
                           moment_kind kind) {
    ball value = value_at(in, i, scale, kind);
    centre->value.high = pick(centre->is_found, centre->value.high, value.high);
    if (kind.length > 1 && in->value_lows)
        centre->value.low = pick(centre->is_found, centre->value.low, value.low);
    centre->is_found |= kind.is_weighted ? in->weights[i] != 0 : (ivec)in->kept[i];
}

/* Adds a square to a sum of them, with no size. `added` is within two last places of it, and both
 * subtractions from there are exact. The square of the low part is dropped. */
EFP_INLINE running_sum add_square(running_sum sum, ball value, int length) {
    const vec before = sum.parts[0], high = value.high;
    if (length == 1) return (running_sum){.parts = {product_plus(high, high, before)}};
    vec after = fused(high, high, before), added = after - before;
    vec lost = (before - (after - added)) + fused(high, high, -added);
    return (running_sum){.parts = {after, sum.parts[1] + fused(high + high, value.low, lost)}};
}

/* Adds a term that was rounded. In one double, bound_moments allows for that
 * (lemma "weighted moments of a window"). */
EFP_INLINE running_sum add_rounded(running_sum sum, ball term, int length) {
    sum = add_sum(sum, (running_sum){.parts = {term.high, term.low}}, length, length);
    if (length == 1) return sum;
    sum.size = product_plus(magnitude(term.high), splat(UPPER_BOUND(TERM_SIZE)), sum.size);
    return sum;
}

EFP_INLINE ball deviation_at(const moment_arrays *in, size_t i, vec scale, ball centre,
                             moment_kind kind) {
    ball value = value_at(in, i, scale, kind);
    ball deviation = two_sum(value.high, -centre.high);
    if (kind.length == 1) {
        deviation.low = splat(0);
    } else if (kind.has_gaps && in->value_lows) { /* integers, whose low parts add exactly */
        deviation = two_sum(deviation.high, deviation.low + (value.low - centre.low));
    }
    return deviation;
}

/* Adds w a, and w a b. Without weights, b is a. */
EFP_INLINE void add_deviations(moments *sums, const moment_arrays *in, size_t i, ball a, ball b,
                               moment_kind kind) {
    const int length = kind.length;
    ball term = a;
    if (kind.is_weighted) {
        ball weight = {.high = in->weights[i]};
        if (length > 1 && in->weight_lows) weight.low = in->weight_lows[i];
        term = product_without_bound(weight, a, length);
    } else if (kind.has_gaps) {
        term.high = zero_unless(in->kept[i], term.high);
        term.low = zero_unless(in->kept[i], term.low);
    }
    sums->of[0] = add_rounded(sums->of[0], term, length);
    sums->of[1] = kind.is_weighted
                      ? add_rounded(sums->of[1], product_without_bound(term, b, length), length)
                      : add_square(sums->of[1], term, length);
}

EFP_INLINE void add_deviation(moments *sums, const moment_arrays *in, size_t i, vec scale,
                              ball centre, moment_kind kind) {
    const ball deviation = deviation_at(in, i, scale, centre, kind);
    add_deviations(sums, in, i, deviation, deviation, kind);
}

EFP_INLINE void clear_moments(moments *sums) {
    UNROLLED for (int degree = 0; degree < DEGREES; degree++) {
        running_sum *sum = &sums->of[degree];
        sum->parts[0] = sum->parts[1] = sum->parts[2] = sum->size = splat(0);
    }
}

/* This keeps the low parts of a long window small. */
EFP_INLINE void renormalize_at(moments *sums, size_t step, int length) {
    if (length == 1 || __builtin_expect(step % RENORMALIZED != RENORMALIZED - 1, 1)) return;
    UNROLLED for (int degree = 0; degree < DEGREES; degree++) {
        vec *parts = sums->of[degree].parts;
        ball sum = two_sum(parts[0], parts[1]);
        parts[0] = sum.high;
        parts[1] = sum.low;
    }
}

EFP_INLINE running_sum pick_sum(ivec where, running_sum yes, running_sum no) {
    return (running_sum){
        {pick(where, yes.parts[0], no.parts[0]), pick(where, yes.parts[1], no.parts[1])},
        pick(where, yes.size, no.size)};
}

/* Only weighted sums have sizes, since weights may be negative. The compiler drops the others. */
EFP_INLINE void put_moments(const moment_arrays *in, size_t i, const moments *sums,
                            moment_kind kind) {
    UNROLLED for (int d = 0; d < DEGREES; d++) {
        UNROLLED for (int part = 0; part < kind.length; part++) in->to[d].parts[part][i] =
            sums->of[d].parts[part];
        if (kind.is_weighted) in->to[d].bounds[i] = sums->of[d].size;
    }
}

/* n squares without weights lose a share c of their sum Q. What the sum S of the deviations loses
 * moves n Q - S**2 no more than 2 c of Q would. So this gives 4 c, and S needs no bound
 * (lemma "moments of a window"). */
EFP_INLINE double share_of_squares(size_t window, int length) {
    double n = (double)window + 4;
    if (length == 1) return n * UPPER_BOUND(0x1p-51);
    return n * LEAST(n + 4, RENORMALIZED + 8) * UPPER_BOUND(0x1p-104);
}

/* For sums without weights (lemma "moments of a window"). */
EFP_INLINE void set_shares(moment_arrays *in, size_t window, int length) {
    in->beyond_one = length == 1 ? 1 : LOWER_BOUND(0x1p53) / ((double)window + 4);
    in->share = splat(share_of_squares(window, length));
}

/* What the results of a block share. */
typedef struct {
    vec scale;
    vec exact_below[DEGREES];
    vec underflow; /* a bound on what products lose to it */
} block_limits;

/* Every term is a multiple of a unit, which is the product of those of its factors. If that is well
 * within the normal doubles, nothing underflows. Otherwise all terms lose under 2**-930
 * (lemma "underflow in a window"). */
EFP_INLINE block_limits limits_of(vec weight_unit, vec first_unit, vec unit) {
    const vec of_sum = weight_unit * first_unit;
    const ivec is_safe = lesser(of_sum, of_sum * unit) > UNDERFLOW_BOUND(0x1p-900);
    const vec sums_below = zero_unless(is_safe, of_sum * LOWER_BOUND(0x1p52));
    return (block_limits){splat(1),
                          {sums_below, sums_below * unit},
                          zero_unless(~is_safe, splat(UNDERFLOW_BOUND(0x1p-930)))};
}

EFP_INLINE block_limits limits_for(const moment_arrays *in, vec exact_below, vec scale) {
    const vec unit = unit_of(exact_below * scale);
    block_limits limits = limits_of(in->weight_unit, unit, unit);
    limits.scale = scale;
    return limits;
}

/* The scale brings the largest value near `top`, and is from 1 to 2**980
 * (lemma "underflow in a window"). */
EFP_INLINE vec scale_for(vec largest, double top) {
    const vec inverse = inverse_above(larger(splat(UNDERFLOW_BOUND(0x1p-600)), largest));
    return greater(splat(1), inverse * (top / 2));
}

static block_limits scale_block(const moment_arrays *in, size_t i, size_t steps) {
    const measures own = measure(in->values + i, steps);
    return limits_for(in, exact_limit(own.least, splat(1)),
                      scale_for((vec)own.largest, NOT_A_BOUND(LARGEST_DEVIATION)));
}

/* Stores the sums of a whole window, and bounds them (lemmas "moments of a window" and
 * "weighted moments of a window"). */
EFP_INLINE void bound_moments(const moment_arrays *in, size_t i, const moments *sums,
                              const block_limits *limits, moment_kind kind) {
    const int length = kind.length;
    UNROLLED for (int d = 0; d < DEGREES; d++) {
        running_sum all = sums->of[d];
        if (!kind.is_weighted) continue;
        /* In one double, a term is rounded up to four times, and the terms' magnitudes add up to at
         * most twice the size. */
        all.size = length == 1 ? all.size * UPPER_BOUND(8) : all.size + size_for(limits->underflow);
        put_complete_sum(in->to[d], i, all, limits->exact_below[d], length);
    }
    if (kind.is_weighted) return;
    put_moments(in, i, sums, kind);
    const vec squares = sums->of[1].parts[0];
    const ivec is_inexact = ~(squares < limits->exact_below[1] * in->beyond_one);
    in->to[1].bounds[i] =
        zero_unless(is_inexact, product_plus(squares, in->share, limits->underflow));
}

EFP_INLINE void slide_moment_block(const moment_arrays *in, size_t i, size_t window,
                                   const block_limits *limits, size_t out, size_t n,
                                   prefetchers *ahead, moment_kind kind) {
    const int length = kind.length;
    const vec scale = limits->scale;
    pivot centre = {value_at(in, i + window - 1, scale, kind), {0}}, later = {0};
    ivec reach = {0}; /* the results whose suffixes have the pivot */
    moments sums, later_sums, prefix;
    clear_moments(&sums);
    for (size_t k = window; k-- > 0;) {
        if (kind.has_gaps) seek_pivot(&centre, in, i + k, scale, kind);
        if (kind.has_gaps) reach -= centre.is_found;
        renormalize_at(&sums, k, length);
        add_deviation(&sums, in, i + k, scale, centre.value, kind);
        if (k < n) put_moments(in, out + k, &sums, kind);
    }
    const bool needs_later = kind.has_gaps && any(reach < (int64_t)n);
    clear_moments(&sums);
    clear_moments(&later_sums);
    for (size_t k = 0, last = i + window - 1; k < n; k++, last++) {
        prefetch_step(ahead);
        renormalize_at(&sums, k, length);
        if (k > 0) add_deviation(&sums, in, last, scale, centre.value, kind);
        UNROLLED for (int d = 0; d < DEGREES; d++) prefix.of[d] = sums.of[d];
        if (needs_later && k > 0) {
            seek_pivot(&later, in, last, scale, kind);
            renormalize_at(&later_sums, k, length);
            add_deviation(&later_sums, in, last, scale, later.value, kind);
            UNROLLED for (int d = 0; d < DEGREES; d++) prefix.of[d] =
                pick_sum(reach > (int64_t)k, sums.of[d], later_sums.of[d]);
        }
        UNROLLED for (int d = 0; d < DEGREES; d++) prefix.of[d] =
            add_sum(sum_at(in->to[d], out + k, length), prefix.of[d], length, length);
        bound_moments(in, out + k, &prefix, limits, kind);
    }
}

/* Whether a lane has both values and gaps. One with no values holds zeros, which can be summed. */
EFP_INLINE bool has_holes(const mask_vec *kept, size_t steps) {
    ivec some = {0}, all = ~some;
    for (size_t i = 0; i < steps; i++) {
        some |= kept[i];
        all &= kept[i];
    }
    return any(some & ~all);
}

EFP_INLINE void slide_moments_as(buffer_group group, moment_arrays in, block_limits limits,
                                 prefetchers *ahead, moment_kind kind) {
    const size_t window = group.request->window;
    for (size_t b = 0; b < group.buffers; b++) {
        prefetch_lead(ahead, window - 1);
        for (size_t k = 0; k < group.results; k += window) {
            size_t i = b * group.steps + k, out = b * group.results + k;
            size_t n = LEAST(window, group.results - k);
            if (kind.length > 1 && in.scales) {
                limits = scale_block(&in, i, window + n - 1);
                for (size_t j = 0; j < n; j++) in.scales[out + j] = limits.scale;
            }
            if (!kind.has_gaps || kind.is_weighted || in.value_lows ||
                has_holes(in.kept + i, window + n - 1)) {
                slide_moment_block(&in, i, window, &limits, out, n, ahead, kind);
            } else {
                slide_moment_block(&in, i, window, &limits, out, n, ahead,
                                   (moment_kind){kind.length, false, false});
            }
        }
    }
}

/* Values of few bits, such as whole numbers, have ties among their variances. The least of them
 * says too little about the unit that they share. */
static vec exact_limit_of_squares(const terms *values, size_t n) {
    if (values->low || any(spare_bits(&values->measured) < NOT_A_BOUND(0x1p32)))
        return values->exact_below;
    vec lowest = splat(INFINITY);
    for (size_t i = 0; i < n; i++) lowest = lesser_bit(lowest, values->high[i]);
    return limit_of(lowest);
}

/* Integers of two parts come with `kept`. Clears `scales` if they are not needed, and returns the
 * length of the sums. Squares of few bits are exact (lemma "moments of a window"). */
static int slide_moments(const buffer_group *given, const terms *values, moment_arrays *in,
                         prefetchers *ahead) {
    const buffer_group group = *given;
    const size_t window = group.request->window;
    block_limits limits =
        limits_for(in, exact_limit_of_squares(values, group.buffers * group.steps), splat(1));
    bool is_tiny = any(limits.underflow != 0);
    if (!is_tiny || in->value_lows) in->scales = NULL;
    bool is_plain =
        slides_in_one_double(group.request) && !is_tiny && !in->value_lows && !in->weight_lows;
    set_shares(in, window, is_plain ? 1 : 2);
#define SLIDE(gaps, weights)                                                                 \
    (is_plain ? slide_moments_as(group, *in, limits, ahead, (moment_kind){1, gaps, weights}) \
              : slide_moments_as(group, *in, limits, ahead, (moment_kind){2, gaps, weights}))
    efp_count_loop(is_plain ? LOOP_WINDOWS_IN_ONE_DOUBLE : LOOP_SQUARES_BY_BLOCKS);
    if (in->weights) {
        SLIDE(true, true);
    } else {
        in->kept ? SLIDE(true, false) : SLIDE(false, false);
    }
#undef SLIDE
    return is_plain ? 1 : 2;
}

#endif
