/* Adding a cell of two variables in one sweep, in place of term by term. */
#ifndef EFP_ENGINE_PAIRS_H
#define EFP_ENGINE_PAIRS_H

#include "adders.h"

enum { PAIR_DEPTH = 128 }; /* rows of a panel that is summed by column */

EFP_INLINE bool efp_sweeps_pairs(const efp_input *input) { return input->operands[COVARIATE].data; }

/* Bytes that efp_add_pairs needs beside a panel of `capacity`; a multiple of a cache line. */
size_t efp_pairs_bytes(const efp_input *input, size_t capacity);

/* Fetches the cell and adds the quantities of `terms`. Returns false, with nothing added, if it has
 * integers that doubles do not hold, or at DEEP accuracy if its sums were not exact. */
bool efp_add_pairs(efp_thread_sums *sums, const efp_terms *terms, const efp_cell *cell,
                   const efp_offsets *ahead, void *room);

#endif
