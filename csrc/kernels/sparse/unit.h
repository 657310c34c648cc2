/* The loops of sums, means and variances with sparse weights. */
#ifndef EFP_KERNELS_SPARSE_UNIT_H
#define EFP_KERNELS_SPARSE_UNIT_H

#include "indices.h"
#include "line.h"
#include "results.h"
#include "steps.h"

const efp_sparse_loops FOR_THIS_TARGET(efp_sparse_loops) = {.steps = STEPS,
                                                            .read_indices = read_indices,
                                                            .add_quotients = add_quotients,
                                                            .measure_rows = measure_rows,
                                                            .pack = pack,
                                                            .pack_mask = pack_mask,
                                                            .sum_steps = sum_steps,
                                                            .round = round_sums,
                                                            .mark_empty = mark_empty,
                                                            .unpack = unpack,
                                                            .gather_line = gather_line,
                                                            .sum_line = sum_line};

#endif
