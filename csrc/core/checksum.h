/* CRC-32, as zlib computes it. The core links no library, so that any model can embed it. */
#ifndef EFP_CHECKSUM_H
#define EFP_CHECKSUM_H

#include "byte_loops.h"

efp_status efp_checksum(const efp_byte_loops *loops, const unsigned char *bytes, size_t size,
                        uint32_t *sum, efp_poll *poll);

#endif
