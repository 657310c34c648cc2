/* What the files behind the array calls of efp.h share. */
#ifndef EFP_ENGINE_API_API_H
#define EFP_ENGINE_API_API_H

#include "../../core/plain_total.h"
#include "../engine.h"

/* Tests and benchmarks define this to name a narrower kernel than the CPU has. */
#ifndef EFP_API_KERNEL
#define EFP_API_KERNEL NULL
#endif

/* Checks the arrays, of which the last two may be NULL, and makes them an input with every axis
 * reduced. Gives the number of elements. */
efp_status efp_input_of_arrays(efp_input *input, const efp_array *values, const efp_array *weights,
                               const efp_array *mask, size_t *elements);

/* Replaces the `quantities` of `exact` by their sums over the ranks. A rank that has failed passes
 * that as `own`, and gets it back. */
efp_status efp_exact_allreduce(efp_exact *exact, unsigned quantities, efp_statistic statistic,
                               const efp_ranks *ranks, efp_status own);

#endif
