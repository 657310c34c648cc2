/* The baseline of the architecture: SSE2 or NEON. */
#define WIDTH 2
#include "loops.h"

const efp_kernel efp_kernel_generic = KERNEL("generic");
