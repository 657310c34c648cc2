/* A long window of one line, as the running sum of what enters less what leaves. Its lane buffers
 * need not hold a window, so they stay in the cache. */
#ifndef EFP_KERNELS_SCAN_DIFFERENCES_H
#define EFP_KERNELS_SCAN_DIFFERENCES_H

#include "request.h"

/* A side that is not given holds zeros. */
static void read_side(const efp_scan_request *request, const efp_strided *from, int name) {
    if (!from->data) memset(array_of(request, name), 0, request->steps * sizeof(vec));
    read_numbers(request, from, name);
}

EFP_INLINE measures measure_sides(const vec *entering, const vec *leaving, size_t n) {
    measures one, other;
    measure(&one, entering, n);
    measure(&other, leaving, n);
    return (measures){one.size + other.size, lesser_halves(one.least, other.least),
                      one.bits | other.bits, false, false};
}

/* Counts the values of each window. NaN becomes zero if it is skipped. */
static void count_changes(buffer_group group, vec *entering, vec *leaving, vec *counts) {
    const efp_scan_request *request = group.request;
    const ivec keeps_nan = (ivec){0} - !request->skips_nan;
    const vec enters = splat(request->values.data != NULL),
              leaves = splat(request->leaving.data != NULL);
    vec count = {0};
    for (size_t i = 0; i < group.steps; i++) {
        ivec next = is_number(entering[i]) | keeps_nan, last = is_number(leaving[i]) | keeps_nan;
        entering[i] = zero_unless(next, entering[i]);
        leaving[i] = zero_unless(last, leaving[i]);
        counts[i] = count += zero_unless(next, enters) - zero_unless(last, leaves);
    }
    vec start = carried_in(group, 0, request->carried->count);
    if (request->spacing) start += earlier_lanes(counts[request->spacing - 1]);
    for (size_t i = 0; i < group.steps; i++) counts[i] += start;
    carry_out(group, 0, request->carried->count, start + count);
}

/* TwoSum makes each difference exactly. Its parts are multiples of whatever divides both values,
 * and the low one is at most 2**-53 of their size, so below half a last place of any grid. */
static bool run_differences(const efp_scan_request *request) {
    const size_t n = request->steps;
    vec *high = array_of(request, VALUE_BUFFER), *low = array_of(request, KEPT_BUFFER);
    group_inputs in = {.group = {request, 0, 1, n, n}, .n = n};
    group_sums sums = {.counted.count = request->carried->count[0], .results = high};
    read_side(request, &request->values, VALUE_BUFFER);
    read_side(request, &request->leaving, KEPT_BUFFER);
    const bool has_both = request->values.data && request->leaving.data;
    measures found = has_both ? measure_sides(high, low, n) : no_measures();
    if (!has_both || any(~is_number(found.size))) {
        sums.counted.counts = array_of(request, COUNTS);
        count_changes(in.group, high, low, array_of(request, COUNTS));
        found = measure_sides(high, low, n);
    }
    if (any(~(found.size < LARGEST_SUM) | ((vec)found.least < LEAST_UNSCALED))) return false;
    for (size_t i = 0; i < n; i++) {
        ball difference = two_sum(high[i], -low[i]);
        high[i] = difference.high;
        low[i] = difference.low;
    }
    terms changes = {high, low, NULL, found, exact_limit(found.least, spare_bits(&found))};
    if (cumulate(&in.group, &changes, sums_of(request, VALUE_SUMS), NULL, NULL, false,
                 &sums.counted.sum))
        return false;
    if (!request->results.data) return true;
    if (round_group(&in, &sums, (uint32_t *)request->arrays[UNPROVED_LIST])) return false;
    write_buffers(&request->results, sums.results, WIDTH, n);
    return true;
}

#endif
