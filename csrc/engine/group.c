/* Sums by group. Each file calls only those before it. */
#define _DEFAULT_SOURCE /* NOLINT: for madvise */
                        /* clang-format off */
#include "group/table.c"
#include "group/digits.c"
#include "group/grids.c"
#include "group/add.c"
#include "group/round.c"
#include "group/ids.c"
#include "group/singles.c"
#include "group/rows.c"
#include "group/driver.c"
