/* A counter for each loop, and a switch for each optional one. Only tests and
 * benchmarks touch them: a benchmark shows what a loop buys, and a test that it is still taken. */
#ifndef EFP_SWITCHES_H
#define EFP_SWITCHES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "checking.h"
#include "macros.h"

/* An OPTIONAL loop only saves time, so results are the same with it off. A GENERAL loop does the
 * job in its place, and a FALLBACK takes what those do not prove. */
/* clang-format off */
#define EACH_COUNTED_LOOP(GENERAL, OPTIONAL, FALLBACK) \
    /* reductions */ \
    GENERAL(COMPENSATED_SUMS) \
    OPTIONAL(SPLIT_SUMS) \
    OPTIONAL(PLAIN_FLOATS) \
    OPTIONAL(FILTER_IN_SWEEP) \
    OPTIONAL(ASSUME_NO_NAN) \
    OPTIONAL(CHECKED_SUMS) \
    OPTIONAL(TRANSPOSED_ROWS) \
    OPTIONAL(PIVOTS_AND_SCALES) \
    OPTIONAL(TWO_VALUES) \
    OPTIONAL(SMALL_SECTIONS) \
    OPTIONAL(EXPONENT_TABLE) \
    OPTIONAL(SCALED_PRODUCTS) \
    FALLBACK(REDUCE_IN_DIGITS) \
    /* two variables */ \
    OPTIONAL(PAIRS_IN_ONE_PASS) \
    OPTIONAL(PLAIN_PAIRS) \
    OPTIONAL(EXACT_PAIRS) \
    OPTIONAL(POWERS_IN_ONE_PASS) \
    OPTIONAL(PLAIN_POWERS) \
    OPTIONAL(EXACT_POWERS) \
    OPTIONAL(SWEPT_DIFFERENCES) \
    /* matrix products */ \
    OPTIONAL(BLOCKED_PRODUCTS) \
    OPTIONAL(PLAIN_PRODUCTS) \
    OPTIONAL(SLICED_PRODUCTS) \
    OPTIONAL(SYMMETRIC_PRODUCTS) \
    OPTIONAL(STACKED_PRODUCTS) \
    /* running sums and windows */ \
    GENERAL(COMPENSATED_PREFIXES) \
    GENERAL(WINDOWS_BY_BLOCKS) \
    GENERAL(SQUARES_BY_BLOCKS) \
    GENERAL(UNEVEN_BLOCKS) \
    GENERAL(UNEVEN_MOMENTS) \
    OPTIONAL(PAIRS_IN_RUNS) \
    OPTIONAL(PAIR_RUNS_AGAIN) \
    OPTIONAL(SCAN_ON_GRID) \
    OPTIONAL(WINDOWS_BY_ROWS) \
    OPTIONAL(WINDOWS_ALONG_A_LINE) \
    OPTIONAL(WINDOWS_IN_ONE_DOUBLE) \
    OPTIONAL(ROUND_BY_COUNT) \
    OPTIONAL(WINDOWS_OF_TWO) \
    OPTIONAL(SKIP_LINES_OF_NAN) \
    OPTIONAL(INTEGER_CUMSUM) \
    FALLBACK(SCAN_IN_DIGITS) \
    /* filters */ \
    GENERAL(CHECKED_FILTER) \
    OPTIONAL(FILTER_FROM_ANCHOR) \
    OPTIONAL(FILTER_IN_PLACE) \
    OPTIONAL(FILTER_OF_ONE_TAP) \
    FALLBACK(FILTER_IN_DIGITS) \
    /* groups */ \
    GENERAL(GROUP_BINS) \
    OPTIONAL(GROUPS_BY_ROWS) \
    OPTIONAL(GROUPS_OF_ONE_ROW) \
    OPTIONAL(GROUP_RUNS) \
    OPTIONAL(GROUP_EXPONENTS) \
    OPTIONAL(GROUP_POWERS) \
    OPTIONAL(GROUP_COPIES) \
    OPTIONAL(GROUP_EXACT_BINS) \
    FALLBACK(GROUPS_IN_DIGITS) \
    /* sparse weights */ \
    GENERAL(SPARSE_BY_GROUPS) \
    OPTIONAL(SPARSE_SUMS) \
    OPTIONAL(SPARSE_LINES) \
    FALLBACK(SPARSE_UNPROVED) \
    /* accumulators */ \
    OPTIONAL(ADD_IN_PLACE) \
    GENERAL(ROUND_TOTALS) \
    /* rounding */ \
    FALLBACK(NARROW_IN_TWO) \
    FALLBACK(BALLS_OF_THREE) \
    FALLBACK(ROUND_IN_DIGITS)
/* clang-format on */

#define LOOP_NUMBER(name) LOOP_##name,
typedef enum {
    EACH_COUNTED_LOOP(LOOP_NUMBER, LOOP_NUMBER, LOOP_NUMBER) COUNTED_LOOPS,
    FIRST_ROUNDING_LOOP = LOOP_NARROW_IN_TWO
} efp_counted_loop;
#undef LOOP_NUMBER

/* The switches change only while no call is running. */
typedef struct {
    bool is_counting, is_off[COUNTED_LOOPS];
    atomic_size_t counts[COUNTED_LOOPS];
} efp_loop_switches;

extern efp_loop_switches efp_switches;

EFP_INLINE bool efp_loop_is_on(efp_counted_loop loop) {
    IF_CHECKING(if (efp_check_is_exact_pass()) return false;)
    return !efp_switches.is_off[loop];
}

EFP_INLINE void efp_count_loop(efp_counted_loop loop) {
    IF_CHECKING(if (!efp_check_loop(loop)) return;)
    if (__builtin_expect(efp_switches.is_counting, 0)) efp_switches.counts[loop]++;
}

#endif
