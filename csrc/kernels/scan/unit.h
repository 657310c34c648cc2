/* The loops of running sums and moving windows. */
#ifndef EFP_KERNELS_SCAN_UNIT_H
#define EFP_KERNELS_SCAN_UNIT_H

#include "differences.h"
#include "filter_in_place.h"
#include "in_place.h"
#include "one_tap.h"
#include "request.h"

const efp_scan_loops FOR_THIS_TARGET(efp_scan_loops) = {.width = WIDTH,
                                                        .run = run_request,
                                                        .slide_rows = slide_rows,
                                                        .slide_line = slide_line,
                                                        .carry_digits = carry_digits,
                                                        .halve_differences = halve_differences,
                                                        .read_steps = read_steps_of_integral,
                                                        .filter_in_place = filter_in_place,
                                                        .weigh_by_one_tap = weigh_by_one_tap};

#endif
