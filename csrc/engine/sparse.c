/* Sums with a sparse matrix of weights. Each file calls only those before it. */
/* clang-format off */
#include "sparse/gather.c"
#include "sparse/estimate.c"
#include "sparse/lines.c"
#include "sparse/steps.c"
#include "sparse/driver.c"
