/* The variances of a strip's windows, from the two ends of blocks as in strip_sums.h.
 *
 * Values first lose a pivot, the last of the earlier block, which is in each of its windows. So
 * n Q is at most n + 1 times the spread n Q - S**2, and is zero if the values are all alike. */
#ifndef EFP_KERNELS_SCAN_STRIP_SPREADS_H
#define EFP_KERNELS_SCAN_STRIP_SPREADS_H

#include "spreads.h"
#include "strip_ties.h"

/* A float result needs only the higher parts. */
typedef struct {
    vec sum, squares, low_sum, low_squares;
} deviations;

/* Once joined: n Q - S**2 and n Q, and what divide_spread makes of the first. */
typedef struct {
    vec high, low, whole, divided;
} joined_spread;

typedef union {
    deviations suffix;
    joined_spread spread;
} spread_place;

typedef struct {
    bool single, has_gaps;
} spread_kind;

/* A NaN is a gap if there are any. The pivot is then the first value to come. */
EFP_INLINE void add_deviation(deviations *to, vec value, vec *pivot, spread_kind kind) {
    if (kind.has_gaps) *pivot = pick(is_number(*pivot), *pivot, value);
    ball own = two_sum(value, -*pivot);
    if (kind.has_gaps) {
        own.high = zero_unless(is_number(value), own.high);
        own.low = zero_unless(is_number(value), own.low);
    }
    if (kind.single) {
        to->sum += own.high;
        to->squares += product_of(own.high, own.high);
        return;
    }
    ball sum = two_sum(to->sum, own.high);
    vec squares = to->squares + product_of(own.high, own.high);
    vec added = squares - to->squares;
    vec lost = (to->squares - (squares - added)) + fused(own.high, own.high, -added);
    *to = (deviations){sum.high, squares, to->low_sum + (sum.low + own.low),
                       to->low_squares + product_plus(own.high + own.high, own.low, lost)};
}

EFP_INLINE joined_spread join_deviations(deviations a, deviations b, vec count, bool single) {
    ball sum = two_sum(a.sum, b.sum);
    ball squares = two_sum(a.squares, b.squares);
    vec whole = product_of(count, squares.high);
    vec part = product_of(sum.high, sum.high);
    vec high = whole - part;
    if (single) return (joined_spread){.high = magnitude(high), .whole = whole};
    vec low = minus(minus(whole, high), part) +
              (fused(count, squares.high, -whole) - fused(sum.high, sum.high, -part));
    low += product_plus(-2 * sum.high, sum.low + (a.low_sum + b.low_sum),
                        product_of(count, squares.low + (a.low_squares + b.low_squares)));
    ball spread = quick_two_sum(high, low);
    return (joined_spread){.high = spread.high, .low = spread.low, .whole = whole};
}

/* At least 1 / value, and at most twice that. */
EFP_INLINE vec rough_inverse(vec value) {
    return (vec)(bits_of(0x1p1023) - (uvec)binade_of(value));
}

/* With A the sum of the deviations' magnitudes, A**2 <= n Q. In plain doubles, S is off by
 * (n + 1) 2**-53 A and Q by (n + 3) 2**-53 Q. In two, the lower parts stay below those, twice over,
 * and are rounded up to three times in a step. The bounds leave room for the quotient and root. */
EFP_INLINE void finish_spreads(scan_strip *strip, const spread_place *places, size_t first,
                               size_t n, spread_kind kind, bool is_root) {
    const efp_formula *formula = strip->request->formula;
    const double window = (double)strip->request->window, ddof = formula->ddof;
    const vec relative = splat((window + 4) * (kind.single ? 0x1p-51 : (window + 4) * 0x1p-100));
    const vec underflow = zero_unless(strip->least < TINY_SIZE, splat(0x1p-900));
    const bool may_underflow = strip->may_underflow;
    vec divisor = splat(window * (window - ddof));
    vec inverse = 1 / divisor;
    for (size_t k = 0, i = first; k < n; k++, i++) {
        vec whole = places[k].spread.whole, divided = places[k].spread.divided;
        vec count = kind.has_gaps ? strip->counts[i] : splat(window);
        if (kind.has_gaps) divisor = product_of(count, count - ddof);
        if (kind.has_gaps) inverse = 1 / divisor;
        ball spread = {places[k].spread.high, places[k].spread.low,
                       product_plus(whole, relative, underflow)};
        vec result = divided;
        ivec doubts;
        if (kind.single) {
            vec margin = product_of(spread.bound, inverse);
            if (is_root) margin = product_of(margin, rough_inverse(result));
            doubts = differ_as_floats(result + margin, result - margin);
        } else if (may_underflow) {
            ball own = refined_spread(spread, divisor, divided, is_root);
            own = (ball){own.high, own.low * divided, own.bound * divided};
            doubts = rounds_above(strip->floor, own, &result);
            doubts &= (ivec)result != 0; /* none is negative */
        } else {
            doubts = ~rounded_spread(spread, divisor, divided, is_root, false, &result);
        }
        ivec is_zero = spread.bound == 0;
        ivec is_nan = ~is_finite(whole);
        if (kind.has_gaps) {
            is_zero |= count == 1;
            is_nan |= count < least_count_of(formula);
            is_nan |= formula->skips_nan ? count <= ddof : (count <= ddof) & is_zero;
            doubts |= count <= ddof;
        }
        doubts &= ~(is_zero | is_nan);
        if (__builtin_expect(any(doubts), 0)) {
            vec tie = result;
            note_doubts(strip, doubts & ~settle_ties(strip, i, &tie), i, i + 1);
            result = tie;
        }
        strip->values[i] = pick(is_nan, splat(NAN), zero_unless(~is_zero, result));
    }
}

EFP_INLINE void slide_spreads_as(scan_strip *strip, spread_kind kind) {
    const vec *values = strip->values;
    spread_place *waiting = (spread_place *)strip->suffixes;
    const bool is_root = strip->request->formula->form == STD;
    const double ddof = strip->request->formula->ddof;
    const size_t window = strip->request->window, results = strip->results;
    vec count = splat((double)window);
    vec divisor = product_of(count, count - ddof);
    vec inverse = 1 / divisor;
    for (size_t first = 0, done = 0; first < results; first += window) {
        size_t n = LEAST(window, results - first);
        spread_place *places = waiting + (first - done);
        vec pivot = values[first + window - 1];
        deviations part = {0};
        for (size_t k = window; k-- > 0;) {
            add_deviation(&part, values[first + k], &pivot, kind);
            deviations *own = &places[k].suffix;
            kind.single ? (void)(own->sum = part.sum, own->squares = part.squares)
                        : (void)(*own = part);
        }
        part = (deviations){0};
        for (size_t k = 0; k < n; k++) {
            prefetch_step(&strip->ahead);
            if (k > 0) add_deviation(&part, values[first + window - 1 + k], &pivot, kind);
            if (kind.has_gaps) count = strip->counts[first + k];
            if (kind.has_gaps) divisor = product_of(count, count - ddof);
            if (kind.has_gaps) inverse = 1 / divisor;
            joined_spread own = join_deviations(places[k].suffix, part, count, kind.single);
            /* The divider works here, where nothing waits for it. */
            own.divided = kind.single ? product_of(own.high, inverse) : inverse;
            if (is_root)
                own.divided = kind.single ? square_root(own.divided)
                                          : divide_spread(own.high, divisor, true, false);
            places[k].spread = own;
        }
        size_t end = first + n;
        if (end - done < SPREADS_TOGETHER && end < results) continue;
        is_root ? finish_spreads(strip, waiting, done, end - done, kind, true)
                : finish_spreads(strip, waiting, done, end - done, kind, false);
        done = end;
    }
}

static void slide_spreads(scan_strip *strip) {
    const efp_formula *formula = strip->request->formula;
    bool single = formula->type == EFP_FLOAT32;
    size_t window = strip->request->window;
    if (strip->counts && strip->has_poison) { /* a pivot may then be outside its window */
        give_up(strip, ~(ivec){0});
    } else if ((window == 1 && formula->ddof == 0) || (window == 2 && halves_distances(strip))) {
        slide_half_distances(strip);
    } else if (strip->counts) {
        single ? slide_spreads_as(strip, (spread_kind){true, true})
               : slide_spreads_as(strip, (spread_kind){false, true});
    } else {
        single ? slide_spreads_as(strip, (spread_kind){true, false})
               : slide_spreads_as(strip, (spread_kind){false, false});
    }
}

#endif
