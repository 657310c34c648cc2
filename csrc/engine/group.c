/* Sums by group. Each file calls only those before it. */
/* clang-format off */
#include "group/outputs.c"
#include "group/table.c"
#include "group/remainders.c"
#include "group/add.c"
#include "group/powers.c"
#include "group/block.c"
#include "group/close.c"
#include "group/edges.c"
#include "group/ids.c"
#include "group/one_row.c"
#include "group/rows.c"
#include "group/driver.c"
