/* Running sums and moving windows. Each file calls only those before it. */
/* clang-format off */
#include "scan/times.c"
#include "scan/lines.c"
#include "scan/digit_scan.c"
#include "scan/integer_scan.c"
#include "scan/lane_plan.c"
#include "scan/lane_scan.c"
#include "scan/driver.c"
#include "scan/segments.c"
