/* The stored form of totals. docs/formats.rst gives the layout. */
#ifndef EFP_BYTES_H
#define EFP_BYTES_H

#include "byte_loops.h"

enum { MAX_DIMENSIONS = 64 };
enum { KIND_COMPLEX = 1, KIND_MOMENTS = 2, KIND_PARTIAL = 4 }; /* a partial may use every plane */

/* What the totals mean to their owner. */
typedef struct {
    unsigned kind;
    int dimensions;
    size_t shape[MAX_DIMENSIONS];
} efp_bytes_header;

/* The bytes that efp_encode may write to, or PTRDIFF_MAX if they are more. */
size_t efp_encoding_room(const efp_totals *totals);
/* Equal headers and values give equal bytes. */
efp_status efp_encode(const efp_byte_loops *loops, const efp_totals *totals,
                      const efp_bytes_header *header, unsigned char *bytes, size_t *size,
                      efp_poll *poll);
/* Accepts only what efp_encode writes. */
efp_status efp_decode(const efp_byte_loops *loops, const unsigned char *bytes, size_t size,
                      efp_bytes_header *header, efp_totals **totals, efp_poll *poll);

#endif
