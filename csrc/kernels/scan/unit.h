/* The loops of running sums and moving windows. */
#ifndef EFP_KERNELS_SCAN_UNIT_H
#define EFP_KERNELS_SCAN_UNIT_H

#include "interface.h"
#include "running.h"
#include "strips.h"

const efp_scan_loops FOR_THIS_TARGET(efp_scan_loops) = {.running = &running_loops,
                                                        .strips = &strip_loops};

#endif
