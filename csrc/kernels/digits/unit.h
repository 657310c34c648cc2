/* The loops that add exactly. */
#ifndef EFP_KERNELS_DIGITS_UNIT_H
#define EFP_KERNELS_DIGITS_UNIT_H

#include "bytes.h"
#include "lanes.h"
#include "multiply.h"
#include "pages.h"

const efp_digit_loops FOR_THIS_TARGET(efp_digit_loops) = {
    .split_squares = split_squares,
    .multiply = multiply_streams,
    .add_exact = add_exact,
    .flush_table = flush_table,
    .deposit = deposit,
    .add_to_lanes = add_to_lanes,
    .prefix_sums = prefix_sums,
    .measure_page = measure_page,
    .add_to_page = add_to_page,
    .bytes = {put_page, read_page, fill_page, reduce_words}};

#endif
