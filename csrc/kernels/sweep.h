/* The summing loops: a panel becomes one ball, a ball for each row, or one for each column. */
#ifndef EFP_SWEEP_H
#define EFP_SWEEP_H

#include "ball.h"
#include "load.h"

enum { CHAINS = 4, CHAIN_COLUMNS = CHAINS * WIDTH }; /* independent sums that hide the latency */
enum { SHORT_CHAIN = 16 };

/* All constants once inlined, save the streams. */
typedef struct {
    efp_adder adder;
    bool single, square;
    efp_stream x, y;
} recipe;

/* While ROUGH and PRODUCT run, `bound` holds the largest partial sum m, and settle() turns it
 * into a bound. */
EFP_INLINE ball add_term(efp_adder adder, ball sum, vec x, vec y) {
    if (adder == PLAIN) return (ball){.high = sum.high + x};
    if (adder == CHECKED) return add_checked(sum, x);
    if (adder == SPLIT) { /* halves of 26 and 27 bits leave room for values of many sizes */
        vec upper = (vec)((ivec)x & -(INT64_C(1) << 27));
        return (ball){.high = sum.high + upper, .low = sum.low + minus(x, upper)};
    }
    if (adder == ROUGH) {
        vec high = sum.high + x * y; /* the product of two floats is exact */
#ifndef NO_FUSED_INSTRUCTION
        high = fused(x, y, sum.high);
#endif
        return (ball){.high = high, .bound = larger(sum.bound, high)};
    }
    /* TwoSum, with the product's own residual taken in by the fused operation. */
    vec high = sum.high + times(x, y);
    vec added = high - sum.high;
    vec lost = minus(sum.high, minus(high, added)) + fused(x, y, -added);
    return (ball){high, sum.low + lost, larger(sum.bound, high)};
}

EFP_INLINE ball merge(efp_adder adder, ball a, ball b) {
    if (adder == PLAIN) return (ball){.high = a.high + b.high};
    if (adder == SPLIT) return (ball){.high = a.high + b.high, .low = a.low + b.low};
    a.bound += b.bound;
    if (adder == ROUGH) return (ball){.high = a.high + b.high, .bound = a.bound};
    if (adder == CHECKED) return add_low(add_checked(a, b.high), b.low);
    ball high = two_sum(a.high, b.high);
    return (ball){high.high, a.low + b.low + high.low, a.bound};
}

/* With u = 2**-53 and n steps, merges included: ROUGH loses at most u m in each. In PRODUCT each
 * step adds less than 8 u m to `low`, so it loses less than 8 u**2 m (n + 2). */
EFP_INLINE void settle(efp_adder adder, ball sum, size_t steps, efp_balls out, size_t lane) {
    double n = (double)(int64_t)steps + 8;
    if (adder == ROUGH) sum.bound *= n * 0x1p-53;
    if (adder == PRODUCT) sum.bound *= n * n * 0x1p-103;
    store(out.high + lane, sum.high);
    store(out.low + lane, sum.low);
    store(out.bound + lane, sum.bound);
}

/* Zero for a finite sum, and NaN otherwise. An infinity raises the invalid flag. */
EFP_INLINE ivec poison_of(ball sum) { return (ivec)minus(sum.high, sum.high); }

EFP_INLINE unsigned outcome(ivec poison) {
    pinned((vec)poison);
    return fpu_flags() | (any((vec)poison != 0) ? MET_NAN : 0);
}

EFP_INLINE vec fetch(efp_stream stream, bool single, size_t row, size_t column, size_t n,
                     bool prefetch) {
    const char *from = stream.data + (ptrdiff_t)row * stream.pitch +
                       column * (single ? sizeof(float) : sizeof(double));
    if (prefetch) __builtin_prefetch((const void *)beyond(from, stream.ahead));
    return single ? load_floats(from, n) : load_first(from, n);
}

EFP_INLINE ball take(recipe how, ball sum, size_t row, size_t column, size_t n, bool prefetch) {
    vec x = fetch(how.x, how.single, row, column, n, prefetch);
    vec y =
        how.adder < ROUGH || how.square ? x : fetch(how.y, how.single, row, column, n, prefetch);
    return add_term(how.adder, sum, x, y);
}

EFP_INLINE void take_chains(recipe how, ball sums[CHAINS], size_t row, size_t column) {
    UNROLLED for (size_t u = 0; u < CHAINS; u++) {
        bool starts_line =
            u * WIDTH * (how.single ? sizeof(float) : sizeof(double)) % CACHE_LINE == 0;
        sums[u] = take(how, sums[u], row, column + u * WIDTH, WIDTH, starts_line);
    }
}

/* The sums of neighbouring lanes: those of a, then those of b. */
EFP_INLINE ball merge_neighbours(efp_adder adder, ball a, ball b) {
#define LANES_FROM(first)                                                                   \
    (ball) {                                                                                \
        SHUFFLE(a.high, b.high, ALTERNATE, first), SHUFFLE(a.low, b.low, ALTERNATE, first), \
            SHUFFLE(a.bound, b.bound, ALTERNATE, first)                                     \
    }
    return merge(adder, LANES_FROM(0), LANES_FROM(1));
#undef LANES_FROM
}

EFP_INLINE ball merge_chains(efp_adder adder, const ball sums[CHAINS]) {
    ball sum = merge(adder, merge(adder, sums[0], sums[1]), merge(adder, sums[2], sums[3]));
    UNROLLED for (int lanes = WIDTH; lanes > 1; lanes /= 2) sum =
        merge_neighbours(adder, sum, (ball){0});
    return sum;
}

EFP_INLINE unsigned sweep_along(recipe how, efp_extent extent, efp_balls out) {
    ball sums[CHAINS] = {0};
    for (size_t row = 0; row < extent.rows; row++) {
        size_t column = 0;
        for (; column + CHAIN_COLUMNS <= extent.columns; column += CHAIN_COLUMNS)
            take_chains(how, sums, row, column);
        UNROLLED for (size_t u = 0; u < CHAINS; u++, column += WIDTH) {
            if (column < extent.columns)
                sums[u] =
                    take(how, sums[u], row, column, LEAST(extent.columns - column, WIDTH), true);
        }
    }
    size_t steps = extent.rows * (extent.columns / CHAIN_COLUMNS + 1);
    if (how.adder >= CHECKED || steps <= SHORT_CHAIN) {
        ball sum = merge_chains(how.adder, sums);
        settle(how.adder, sum, steps, out, 0);
        return outcome(poison_of(sum));
    }
    /* Long chains have used up the spare bits, so they are merged once the flags are read. */
    ivec poison = {0};
    UNROLLED for (size_t u = 0; u < CHAINS; u++) {
        poison |= poison_of(sums[u]);
        pinned(sums[u].low);
    }
    unsigned raised = outcome(poison);
    UNROLLED for (size_t u = 0; u < CHAINS; u++) sums[u] =
        (ball){.high = pinned(sums[u].high), .low = pinned(sums[u].low)};
    settle(CHECKED, merge_chains(CHECKED, sums), steps, out, 0);
    return raised;
}

EFP_INLINE unsigned sweep_by_row(recipe how, efp_extent extent, efp_balls out) {
    ivec poison = {0};
    size_t whole = extent.columns - extent.columns % WIDTH;
    for (size_t first = 0; first < extent.rows; first += WIDTH) {
        ball sums[WIDTH] = {0};
        size_t last = extent.rows - 1; /* spare lanes repeat it */
        for (size_t column = 0; column < whole; column += WIDTH) {
            UNROLLED for (size_t r = 0; r < WIDTH; r++) sums[r] =
                take(how, sums[r], LEAST(first + r, last), column, WIDTH, true);
        }
        if (whole < extent.columns) {
            UNROLLED for (size_t r = 0; r < WIDTH; r++) {
                sums[r] =
                    take(how, sums[r], LEAST(first + r, last), whole, extent.columns % WIDTH, true);
            }
        }
        UNROLLED for (size_t left = WIDTH / 2; left >= 1; left /= 2) {
            UNROLLED for (size_t r = 0; r < WIDTH / 2; r++) {
                if (r < left) sums[r] = merge_neighbours(how.adder, sums[2 * r], sums[2 * r + 1]);
            }
        }
        settle(how.adder, sums[0], whole / WIDTH + 1, out, first);
        poison |= poison_of(sums[0]);
    }
    return outcome(poison);
}

EFP_INLINE unsigned sweep_by_column(recipe how, efp_extent extent, efp_balls out) {
    ivec poison = {0};
    size_t column = 0;
    for (; column + CHAIN_COLUMNS <= extent.columns; column += CHAIN_COLUMNS) {
        ball sums[CHAINS] = {0};
        for (size_t row = 0; row < extent.rows; row++) take_chains(how, sums, row, column);
        UNROLLED for (size_t u = 0; u < CHAINS; u++) {
            settle(how.adder, sums[u], extent.rows, out, column + u * WIDTH);
            poison |= poison_of(sums[u]);
        }
    }
    for (; column < extent.columns; column += WIDTH) {
        ball sum = {0};
        for (size_t row = 0; row < extent.rows; row++)
            sum = take(how, sum, row, column, LEAST(extent.columns - column, WIDTH), true);
        settle(how.adder, sum, extent.rows, out, column);
        poison |= poison_of(sum);
    }
    return outcome(poison);
}

EFP_INLINE unsigned sweep_with(recipe how, efp_loop loop, efp_extent extent, efp_balls out) {
    fpu_clear_flags();
    if (loop == ALONG) return sweep_along(how, extent, out);
    return loop == BY_ROW ? sweep_by_row(how, extent, out) : sweep_by_column(how, extent, out);
}

static unsigned sweep(efp_adder adder, efp_loop loop, efp_stream x, efp_stream y, efp_extent extent,
                      efp_balls out) {
    bool square = adder >= ROUGH && x.data == y.data && x.pitch == y.pitch;
#define VARIANT(kind, is_single, is_square)                                  \
    if (adder == (kind) && x.single == (is_single) && square == (is_square)) \
    return sweep_with((recipe){kind, is_single, is_square, x, y}, loop, extent, out)
    VARIANT(SPLIT, false, false);
    VARIANT(PLAIN, true, false);
    VARIANT(PLAIN, false, false);
    VARIANT(ROUGH, true, false);
    VARIANT(ROUGH, true, true);
    VARIANT(PRODUCT, true, false);
    VARIANT(PRODUCT, true, true);
    VARIANT(PRODUCT, false, false);
    VARIANT(PRODUCT, false, true);
#undef VARIANT
    return sweep_with((recipe){CHECKED, false, false, x, y}, loop, extent, out);
}

EFP_INLINE ball load_ball(efp_balls balls, size_t i) {
    return (ball){load(balls.high + i), load(balls.low + i), load(balls.bound + i)};
}

static void absorb(efp_balls sum, efp_balls term, size_t n, int sign, double *nans) {
    for (size_t i = 0; i < n; i += WIDTH) {
        ball next = load_ball(term, i);
        if (nans) {
            ivec number = next.high == next.high;
            store(nans + i, load(nans + i) + only(~number, splat(1)));
            next =
                (ball){only(number, next.high), only(number, next.low), only(number, next.bound)};
        }
        ball total = add_checked(add_checked(load_ball(sum, i), times(splat(sign), next.high)),
                                 times(splat(sign), next.low));
        store(sum.high + i, total.high);
        store(sum.low + i, total.low);
        store(sum.bound + i, total.bound + next.bound);
    }
}

static size_t multiply(const double *const factors[3], size_t n, double *const out[3],
                       uint32_t *unsafe) {
    const double *x = factors[0];
    const double *y = factors[1];
    const double *z = factors[2];
    size_t length = 0;
    for (size_t i = 0; i < n; i += WIDTH) {
        size_t count = LEAST(n - i, WIDTH);
        ball product = {.high = load_first(x + i, count)};
        if (y) product = two_product(product.high, load_first(y + i, count));
        ivec safe = (magnitude(product.high) < INFINITY) & (product.bound == 0);
        store(out[0] + i, only(safe, product.high));
        if (y) store(out[1] + i, only(safe, product.low));
        if (z) store(out[2] + i, only(safe, load_first(z + i, count)));
        length = list_lanes(lane_bits(~safe), i, n, unsafe, length);
    }
    return length;
}

#endif
