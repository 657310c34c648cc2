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
enum { LONG_WINDOW = 4096 }; /* from here on, lane buffers outgrow the second-level cache */

/* The running sum of each line before the next request: see running_sum. Poison is in the first
 * part, beside zeros. */
typedef struct {
    double parts[SUM_PARTS][RUNNING_BLOCK], size[RUNNING_BLOCK], count[RUNNING_BLOCK];
    size_t lines;
    bool is_scaled;
} efp_carried;

typedef struct {
    size_t first, end; /* which is zero if there are none */
} step_range;

EFP_INLINE void widen_steps(step_range *range, size_t step) {
    *range =
        (step_range){range->end ? LEAST(range->first, step) : step, GREATEST(range->end, step + 1)};
}

/* The weights of the places in a window, and what is measured of them once for a call. */
typedef struct {
    double *weights; /* finite and earliest first, and then their magnitudes or more */
    double size;     /* the rounded sum of their magnitudes */
    double unit;     /* a power of two that divides them all */
    double count;    /* their sum if they are whole and none is negative, or else zero */
} efp_taps;

enum { SHORTEST_FILTER_RUN = 64 }; /* adjacent outputs, for a filter in place */

/* A request's arrays. A 64-bit integer is a double and its LOW part. */
/* clang-format off */
typedef enum {
    /* For all of its lane buffers: */
    VALUE_BUFFER, VALUE_LOW, WEIGHT_BUFFER, WEIGHT_LOW, KEPT_BUFFER, CONVERTED,
    RESULT_BUFFER, /* for variances; other results take the place of the values */
    /* For those that are summed together, with a vector for each step: */
    PRODUCT_BUFFER, PRODUCT_RESIDUAL, PRODUCT_SIZE,
    /* And with a vector for each result. A sum is its parts and then its bound. */
    UNPROVED, COUNTS, SCALES, VALUE_SUMS,
    WEIGHT_SUMS = VALUE_SUMS + SUM_PARTS + 1,
    SQUARE_SUMS = WEIGHT_SUMS + SUM_PARTS + 1,
    /* Only two variables and uneven windows have the rest, which are of the same three sizes. */
    COMMON_ARRAYS = SQUARE_SUMS + SUM_PARTS + 1,
    COVARIATE_BUFFER = COMMON_ARRAYS, COVARIATE_LOW,
    ANCHORS, SUFFIXES,
    SECOND_SUFFIXES = SUFFIXES + SUM_PARTS + 1,
    STARTS = SECOND_SUFFIXES + SUM_PARTS + 1, CUTS, COVARIATE_SCALES, COVARIATE_SUMS,
    COVARIATE_SQUARE_SUMS = COVARIATE_SUMS + SUM_PARTS + 1,
    PRODUCT_SUMS = COVARIATE_SQUARE_SUMS + SUM_PARTS + 1,
    SCAN_ARRAYS = PRODUCT_SUMS + SUM_PARTS + 1
} efp_scan_array;
/* clang-format on */

typedef struct {
    const efp_kernel *kernel;
    const efp_formula *formula;
    efp_strided values, weights, covariate, results, empty;
    const efp_strided *masks;
    const efp_taps *taps; /* NULL unless it is a filter */
    int mask_count;
    bool skips_nan, prefetches;
    bool has_steps, has_lows[2]; /* `read_steps` has made the values and the weights */
    bool lacks_sums; /* two variables have no arrays for blocks, so only runs can make results */
    size_t lanes, steps;
    size_t rows;   /* into which a lane's steps are cut, in the inputs */
    size_t window; /* or zero for running sums; result i is that of the steps from i on */
    /* Or that of its last so many steps, from the first lane's first result on; NULL if not. */
    const int64_t *lengths;
    size_t lead; /* steps before the first result; uneven windows leave out those before the line */
    size_t absent[2];           /* steps before the first value and after the last */
    size_t most_steps_together; /* short lane buffers are summed and rounded several at once */
    efp_carried *carried;       /* NULL if running sums start from zero and end here */
    /* Of the first lane, and of its first result. Lanes that are segments start `spacing` apart. */
    size_t first_line, first_step, spacing;
    /* The lanes are one line, and each goes on from the first `spacing` steps of the one before. */
    bool is_chained;
    step_range *unproved; /* of each line or segment, or of the chain; a request widens them */
    double *arrays[SCAN_ARRAYS];
    efp_summary *summaries;
} efp_scan_request;

/* Of each lane. */
EFP_INLINE size_t efp_scan_results(const efp_scan_request *request) {
    return request->steps - request->lead;
}

typedef struct efp_scan_loops {
    size_t width;
    /* Stores every result, and returns whether any is unproved. */
    bool (*run)(const efp_scan_request *request);
    /* Stores the first results of moving sums or means, and returns how many of each line. */
    size_t (*slide_rows)(const efp_scan_request *request);
    /* The same for one line, whose steps are adjacent. */
    size_t (*slide_line)(const efp_scan_request *request);
    /* Adds rows of digits, with a lane for each line. */
    void (*carry_digits)(efp_carried *carried, const efp_rows *digits);
    /* Stores half of to - from, which are doubles or `single`, as one double or with `low` as two.
     * Returns where that is inexact. */
    step_range (*halve_differences)(const char *from, const char *to, bool single, size_t n,
                                    double *high, double *low);
    /* Comes before `run` in a running integral. The weights are coordinates, or if `is_even` the
     * length of every step. Returns false if two doubles cannot hold half of one. */
    bool (*read_steps)(efp_scan_request *request, bool is_even);
    /* As slide_rows or slide_line, for full windows of a filter, with no mask. */
    size_t (*filter_in_place)(const efp_scan_request *request);
    /* Stores the rounded products of dense rows of values with a weight, as floats or doubles. */
    void (*weigh_by_one_tap)(const double *values, double weight, efp_extent extent,
                             const efp_strided *to);
} efp_scan_loops;

#endif
