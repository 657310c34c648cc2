/* The calls of efp.h that store and load totals. */
#include "../../core/bytes.h"

#include <stdlib.h>

#include "../engine.h"

static const efp_byte_loops *byte_loops(void) { return &efp_find_kernel(NULL)->digits->bytes; }

efp_status efp_to_bytes(const efp_totals *totals, unsigned char **bytes, size_t *size) {
    if (!totals || !bytes || !size) return EFP_BAD_ARGUMENT;
    *bytes = malloc(efp_encoding_room(totals));
    if (!*bytes) return EFP_NO_MEMORY;
    efp_status status = efp_encode(byte_loops(), totals,
                                   &(efp_bytes_header){.dimensions = 1, .shape = {totals->count}},
                                   *bytes, size, NULL);
    if (status) {
        free(*bytes);
        *bytes = NULL;
    }
    return status;
}

efp_status efp_from_bytes(const unsigned char *bytes, size_t size, efp_totals **totals) {
    if (!totals || (size > 0 && !bytes)) return EFP_BAD_ARGUMENT;
    efp_bytes_header header;
    efp_status status = efp_decode(byte_loops(), bytes, size, &header, totals, NULL);
    if (status || header.kind == 0) return status;
    efp_destroy(*totals);
    *totals = NULL;
    return EFP_BAD_ARGUMENT;
}
