/* The loops of sums by group. */
#ifndef EFP_KERNELS_GROUP_UNIT_H
#define EFP_KERNELS_GROUP_UNIT_H

#include "scatter.h"

const efp_group_loops FOR_THIS_TARGET(efp_group_loops) = {.largest_id = largest_id,
                                                          .classify = classify,
                                                          .refine = refine_ids,
                                                          .place = place_ids,
                                                          .find_runs = find_runs,
                                                          .scatter = scatter,
                                                          .measure = measure_summands,
                                                          .tally = tally,
                                                          .read_bins = read_bins,
                                                          .read_counts = read_counts};

#endif
