/* What the engine asks of a kernel for running sums and moving windows. */
#ifndef EFP_KERNELS_SCAN_INTERFACE_H
#define EFP_KERNELS_SCAN_INTERFACE_H

#include "running_loops.h"
#include "strip_loops.h"

typedef struct efp_scan_loops {
    const efp_running_loops *running;
    const efp_strip_loops *strips;
} efp_scan_loops;

#endif
