/* Adding a view of two variables in one sweep, in place of term by term. */
#ifndef EFP_ENGINE_REDUCE_PAIRS_H
#define EFP_ENGINE_REDUCE_PAIRS_H

#include "adders.h"

enum { PAIR_DEPTH = 128 }; /* rows of a block that is summed by column */

EFP_INLINE bool efp_sweeps_pairs(const efp_input *input) { return input->operands[COVARIATE].data; }

/* Bytes that efp_add_pairs needs beside a block of `capacity`; a multiple of a cache line. */
size_t efp_pairs_bytes(const efp_input *input, size_t capacity);

/* Fetches the view and adds the quantities of `terms`. Returns false, with nothing added, if it has
 * integers that doubles do not hold. */
bool efp_add_pairs(efp_thread_sums *sums, const efp_terms *terms, const efp_block_view *view,
                   const efp_offsets *ahead, void *room);

/* Whether efp_round_pairs takes outputs of so many steps. */
bool efp_can_round_pairs(const efp_kernel *kernel, const efp_input *input,
                         const efp_formula *formula, size_t steps);

/* Rounds an output block straight from its elements, which lie along `step` and fit the block.
 * Lists the lanes that are not proved, and returns their number. */
size_t efp_round_pairs(efp_loaded_block *loaded, const efp_block_view *output_block,
                       const efp_axis *step, const efp_formula *formula, efp_target target,
                       void *room, uint32_t *unproved);

#endif
