/* The loops of sums by group. */
#ifndef EFP_KERNELS_GROUP_UNIT_H
#define EFP_KERNELS_GROUP_UNIT_H

#include "ids.h"
#include "terms.h"

/* Bins are reached one at a time, so a vector wider than a bin would only add shuffles. */
#if WIDTH <= 4
#include "exponents.h"
#include "powers.h"
#define BIN_LOOPS FOR_THIS_TARGET(efp_bin_loops)
const efp_bin_loops BIN_LOOPS = {add_to_bins, index_by_exponent, add_by_exponent, add_powers};
#else
#define BIN_LOOPS efp_bin_loops_avx2
extern const efp_bin_loops BIN_LOOPS;
#endif

const efp_group_loops FOR_THIS_TARGET(efp_group_loops) = {.largest_id = largest_id,
                                                          .classify = classify,
                                                          .refine = refine_ids,
                                                          .index_bins = index_bins,
                                                          .list_grouped = list_grouped,
                                                          .find_runs = find_runs,
                                                          .skip_nan = skip_nan,
                                                          .are_below = are_below,
                                                          .estimate_products = estimate_products,
                                                          .take_huge = take_huge,
                                                          .bins = &BIN_LOOPS};

#endif
