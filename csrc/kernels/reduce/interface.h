/* What the engine asks of a kernel for reductions. */
#ifndef EFP_KERNELS_REDUCE_INTERFACE_H
#define EFP_KERNELS_REDUCE_INTERFACE_H

#include "../kernel.h"

/* What a block is summed to: one lane, a lane for each row, or one for each column. */
typedef enum { ALONG, BY_ROW, BY_COLUMN } efp_loop;

typedef enum {
    SPLIT,       /* has no bound, and is exact unless it raises the inexact flag */
    PLAIN,       /* one double and a bound, for floats */
    COMPENSATED, /* two doubles and a bound */
    CHECKED,     /* has a bound of zero if two doubles hold the sum as it goes */
    RANGE        /* keeps the greatest number and the least in place of a sum */
} efp_adder;

/* Each lane's sum is within `bound` of the sum of its parts. An array that is NULL is all zeros.
 * The first part is the plain sum, so without overflow it is the sum of any poison. */
enum { SUM_PARTS = 3 };
typedef struct {
    double *parts[SUM_PARTS], *bound;
} efp_sums;

/* A request to sum x, x * y, x * y * w, or if it `subtracts`, (x - y)**2 or that times w. The
 * streams are all floats, or all doubles. */
typedef struct {
    efp_adder adder;
    efp_filter filter;
    efp_loop loop;
    bool side_by_side; /* ALONG takes a step from each row in turn */
    int factors;
    bool subtracts;
    bool mask_drops; /* a set byte leaves its element out; otherwise a clear one does */
    bool drops_nan;  /* as well, under BY_MASK, if there is no y */
    efp_stream x, y, w;
    efp_stream mask; /* of bytes, for BY_MASK */
    efp_extent extent;
    efp_sums out;   /* all are given, and the sweep sets those that it does not need to NULL */
    double *counts; /* of what a filter kept */
} efp_sweep;

enum { MET_POISON = 1 << 8, UNLISTED_VARIANT = 1 << 9 };

/* For each lane: its values become (value - pivot) * scale, which is exact. None of its values is
 * then larger than `largest` times the scale. Neither is sure if the change `is_from_sample`. */
typedef struct {
    double *pivots, *scales, *largest;
    bool is_from_sample;
} efp_change;

#define TINY_VALUE 0x1p-400 /* from here down, what is left of a square may underflow */

/* Which changes a statistic and its values allow. */
typedef struct {
    bool pivots, scales, are_integers;
} efp_allowed_changes;

/* A request to add x, or x * y, where a mask's byte is set. Both `y` and `mask` may lack data. */
enum { SECTION_ELEMENTS = 4096, WIDE_MASK = 4 };
typedef struct {
    efp_stream x, y, mask;
    bool mask_is_wide; /* its bytes are WIDE_MASK apart, as Fortran's are */
    efp_extent extent; /* of at most SECTION_ELEMENTS */
    int top;           /* a guess at the exponent above the terms, which each call improves */
    size_t kept;       /* a running count, unless there is a `y` */
} efp_section;

typedef struct efp_reduce_loops {
    /* Returns the status flags that it raised, and MET_POISON if a lane is not finite. An infinity
     * always raises FPU_INVALID. The bound of products leaves out what underflow loses. A request
     * that no loop serves gets UNLISTED_VARIANT, and no sums. */
    unsigned (*sweep)(efp_sweep *request);
    /* Adds sign * `term` to `sum`, which has all of its arrays. */
    void (*absorb)(efp_sums sum, efp_sums term, size_t n, int sign);
    /* Widens the ranges in the first two parts of `all` to hold those of `block`. */
    void (*merge_ranges)(efp_sums all, efp_sums block, size_t n);
    /* Fills in the change that suits each lane's range. Returns false if none would help. */
    bool (*choose_change)(efp_sums ranges, size_t n, efp_allowed_changes allowed,
                          efp_change change);
    /* Writes the changed values densely and in their own type, with room for a last vector. `lower`
     * is NULL, or the dense lower halves of 64-bit integers, which are added last. */
    void (*change_values)(efp_stream values, const double *lower, efp_extent extent, efp_loop loop,
                          efp_change change, void *out);
    /* Adds exactly, or returns false if the terms are not finite or span over 44 binades. It needs
     * the status flags. */
    bool (*add_section)(efp_number *sum, efp_section *request);
} efp_reduce_loops;

#endif
