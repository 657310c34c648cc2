/* What the engine asks of a kernel for running sums and moving windows.
 *
 * A lane buffer is one vector wide. Each lane holds a line, or a segment of one, and each vector is
 * a step along the lines. A request fills as many lane buffers as its lanes need, end to end. */
#ifndef EFP_KERNELS_SCAN_INTERFACE_H
#define EFP_KERNELS_SCAN_INTERFACE_H

#include "../ball/interface.h"

/* An array, with the bytes from one lane, step and row to the next. */
typedef struct {
    char *data; /* NULL if it is not given */
    ptrdiff_t lane, step, row;
    ptrdiff_t ahead; /* to the part that is worth prefetching */
    efp_type type;
    bool swapped;
    bool drops; /* for a mask: true leaves an element out */
} efp_strided;

enum { SUM_PARTS = 3 };

/* The running sum of each line before the next request: see running_sum. Poison is in the first
 * part, beside zeros. */
typedef struct {
    double parts[SUM_PARTS][RUNNING_BLOCK], size[RUNNING_BLOCK], count[RUNNING_BLOCK];
    size_t lines;
    bool is_scaled;
} efp_carried;

/* A request's arrays. A 64-bit integer is a double and its LOW part. */
/* clang-format off */
typedef enum {
    /* For all of its lane buffers: */
    VALUE_BUFFER, VALUE_LOW, WEIGHT_BUFFER, WEIGHT_LOW, KEPT_BUFFER, CONVERTED, CONVERTED_UPPER,
    UNPROVED_LIST,
    /* For those that are summed together, with a vector for each step: */
    PRODUCT_BUFFER, PRODUCT_RESIDUAL, PRODUCT_SIZE,
    /* And with a vector for each result. A sum is its parts and then its bound. */
    COUNTS, SCALES, VALUE_SUMS,
    WEIGHT_SUMS = VALUE_SUMS + SUM_PARTS + 1,
    SQUARE_SUMS = WEIGHT_SUMS + SUM_PARTS + 1,
    SCAN_ARRAYS = SQUARE_SUMS + SUM_PARTS + 1
} efp_scan_array;
/* clang-format on */

typedef struct {
    const efp_kernel *kernel;
    const efp_formula *formula;
    efp_strided values, weights, results, empty;
    efp_strided leaving; /* for run_differences */
    const efp_strided *masks;
    int mask_count;
    bool skips_nan, prefetches;
    size_t lanes, steps;
    size_t rows;      /* into which a lane's steps are cut, in the inputs */
    size_t window;    /* or zero for running sums; result i is that of the steps from i on */
    size_t absent[2]; /* steps before the first value and after the last */
    size_t most_steps_together; /* short lane buffers are summed and rounded several at once */
    /* NULL if running sums start from zero and end here. The first lane has line `first_line`. */
    efp_carried *carried;
    size_t first_line;
    /* The lanes are one line, and each goes on from the first `spacing` steps of the one before. */
    bool is_chained;
    size_t spacing;
    double *arrays[SCAN_ARRAYS];
    efp_summary *summaries;
} efp_scan_request;

/* Of each lane. */
EFP_INLINE size_t efp_scan_results(const efp_scan_request *request) {
    return request->steps - (request->window ? request->window - 1 : 0);
}

typedef struct efp_scan_loops {
    size_t width;
    /* Stores every result, and returns the length of the rising list of those that are unproved.
     * Result i of lane l in lane buffer b is listed as (b * results + i) * width + l. */
    size_t (*run)(const efp_scan_request *request);
    /* Moves a window along one chained lane buffer, each of whose steps has a result. Any of
     * `values`, `leaving` and `results` may be missing. Returns false, having stored nothing and
     * spoilt `carried`, if a value is unusual or a result is unproved. */
    bool (*run_differences)(const efp_scan_request *request);
    /* For up to RUNNING_BLOCK adjacent lanes of native floats or doubles, with results alike. It
     * needs no arrays, and returns how many results of each lane are done. */
    size_t (*slide_rows)(const efp_scan_request *request);
    /* Adds rows of digits, with a lane for each line. */
    void (*carry_digits)(efp_carried *carried, const efp_rows *digits);
} efp_scan_loops;

#endif
