/* The transport's functions of efp.h, in a form that can be interrupted. */
#ifndef EFP_TRANSPORT_H
#define EFP_TRANSPORT_H

#include "totals.h"

efp_status efp_transport_pack(const efp_totals *totals, size_t ranks, double *buffer,
                              efp_poll *poll);
efp_status efp_transport_unpack(const double *buffer, size_t length, efp_totals **totals,
                                efp_poll *poll);

#endif
