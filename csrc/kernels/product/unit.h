/* Matrix products. */
#ifndef EFP_KERNELS_PRODUCT_UNIT_H
#define EFP_KERNELS_PRODUCT_UNIT_H

#include "block.h"
#include "slices.h"
#include "stacks.h"

const efp_product_loops FOR_THIS_TARGET(efp_product_loops) = {
    .pack = pack,
    .measure = measure_lines,
    .subtract_pivots = subtract_pivots,
    .multiply_elements = multiply_elements,
    .multiply = multiply_block,
    .can_slice = can_slice,
    .slice = cut_slice,
    .mark_numbers = mark_numbers,
    .multiply_stacks = multiply_stacks,
#ifndef NO_FUSED_INSTRUCTION
    .has_fused_products = true,
#endif
};

#endif
