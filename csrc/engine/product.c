/* Matrix products. Each file calls only those before it. */
/* clang-format off */
#include "product/plan.c"
#include "product/factors.c"
#include "product/blocks.c"
#include "product/estimate.c"
#include "product/exact.c"
#include "product/stacks.c"
#include "product/driver.c"
