/* What the engine asks of a kernel for reductions. */
#ifndef EFP_KERNELS_REDUCE_INTERFACE_H
#define EFP_KERNELS_REDUCE_INTERFACE_H

#include "../kernel.h"

/* What a block is summed to: one lane, a lane for each row, or one for each column. */
typedef enum { ALONG, BY_ROW, BY_COLUMN } efp_loop;

typedef enum {
    PLAIN,   /* exact unless the inexact flag is raised; for values of up to 33 bits */
    SPLIT,   /* likewise, for doubles, in two halves */
    GRID,    /* likewise, cut at one place for all, which takes values of more sizes */
    CHECKED, /* keeps its own bound, which is zero unless the values span some 50 binades */
    ROUGH,   /* floats and their products, to about 40 bits */
    CLOSE    /* values and products, to about 85 bits */
} efp_adder;

/* A request to sum x, x * y or x * x * y. */
typedef struct {
    efp_adder adder;
    efp_filter filter;
    efp_loop loop;
    int factors;     /* ROUGH and CLOSE take up to three, and GRID two floats */
    bool mask_drops; /* a set byte leaves its element out; otherwise a clear one does */
    efp_stream x, y;
    efp_stream mask; /* of bytes, for BY_MASK */
    efp_extent extent;
    efp_balls out;
    double *counts; /* of what a filter kept */
    double *maxima; /* for GRID, each lane's largest magnitude */
    int top;        /* GRID expects values below 2**top */
} efp_sweep;

enum { MET_NAN = 1 << 8, UNLISTED_VARIANT = 1 << 9 };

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
    /* Returns the status flags that it raised, and MET_NAN if a lane is not finite. An infinity
     * always raises FPU_INVALID. A request that no loop serves gets UNLISTED_VARIANT, and no sums.
     */
    unsigned (*sweep)(efp_sweep *request);
    /* Adds sign * `term` to `sum`. */
    void (*absorb)(efp_balls sum, efp_balls term, size_t n, int sign);
    /* Clears each ball whose high part is not finite, and counts sign times that part by its kind.
     * The counts of infinities may be NULL if there are none. */
    void (*take_poison)(efp_balls balls, size_t n, int sign,
                        double *const counts[PLANES_PER_QUANTITY]);
    /* Writes each kept value less the pivot of its lane, and zeros for the rest. `out` may be
     * `values`. Returns whether that was exact, going by the flags. */
    bool (*shift)(const double *values, const uint8_t *keep, efp_extent extent, efp_loop loop,
                  const double *pivots, double *out);
    /* Adds exactly, or returns false if the terms are not finite or span over 44 binades. It needs
     * the status flags. */
    bool (*add_section)(efp_number *sum, efp_section *request);
} efp_reduce_loops;

#endif
