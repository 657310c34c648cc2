/* The calls of efp.h that take arrays or ranks. Each file calls only those before it. */
/* clang-format off */
#include "api/inputs.c"
#include "api/bytes.c"
#include "api/array_exchange.c"
#include "api/ranks.c"
#include "api/totals.c"
#include "api/statistics.c"
#include "api/groups.c"
#include "api/shared_ids.c"
#include "api/products.c"
#include "api/sparse_products.c"
