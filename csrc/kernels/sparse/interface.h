/* What the engine asks of a kernel for sums, means and variances with sparse weights. */
#ifndef EFP_KERNELS_SPARSE_INTERFACE_H
#define EFP_KERNELS_SPARSE_INTERFACE_H

#include "../kernel.h"

enum {
    SQUARE_COLUMNS = 8, /* neighbours that are packed together */
    MOST_STEPS = 16,    /* of a pack, in any kernel */
    WAITING_TERMS = 64, /* of slices, after which they have their second pass */
    TIED_ROWS = 8,
    MOST_TERMS = 1 << 17
};

/* What is summed, and where the sums go. Each array has a double for each output. */
typedef struct {
    bool is_narrow; /* the sums have one part, and no `low` */
    bool is_mean, is_variance, counts, skips_nan, has_masks;
    double value_step;     /* a value is a whole multiple of this times its binade */
    efp_balls sum, weight; /* the sum's bound is NaN just if a term is */
    double *count, *poison;
    /* The values were summed times `scales`, and `poison` is filled. A variance always is, and
     * also takes a pivot from them. */
    bool is_scaled;
    efp_balls squares;
    double *scales;
} efp_sparse_sums;

/* A row whose terms are packed. `measure_rows` sets all but `end`. */
typedef struct {
    uint32_t end;       /* of its terms */
    bool is_finite;     /* or else its sums mean nothing */
    double unit;        /* that divides all its weights, or zero */
    double loss, grain; /* as in sum_limits */
    double weight[3];
} efp_sparse_row;

/* Term i has weights[i], and a value for each step at `slots[i]` bytes into the pack. */
typedef struct {
    efp_sparse_row *rows;
    size_t row_count, first_term;
    double *weights;
    const uint32_t *slots;
    double *slice; /* for a variance, room for a packed column for each term of a row */
} efp_sparse_rows;

/* Some squares of an array. Each has `columns` that are a source's `pitch` apart, one or
 * SQUARE_COLUMNS, in `steps` that are its `stride` apart. */
typedef struct {
    const ptrdiff_t *offsets;
    size_t count, columns, steps;
} efp_column_squares;

/* Cache lines that are soon needed, which a loop asks for a few at a time while it computes. Each
 * offset has `each` of them, `stride` apart. */
typedef struct {
    uintptr_t first;
    const ptrdiff_t *offsets;
    ptrdiff_t stride;
    size_t count, each;
    size_t done; /* of the offsets, at `first` */
} efp_upcoming_lines;

/* Consecutive rows, and a line of values. */
typedef struct {
    size_t row_count;
    const uint32_t
        *starts; /* from zero, with the last repeated for as many rows as a pack has steps */
    const uint32_t *columns;
    efp_source line;
    /* These two reach over twice the entries, and a vector more. */
    const double *weights;
    double *values;
    double *slice; /* room for a packed column for each entry, and WAITING_TERMS more */
    /* Bit i asks for the exact sums among TIED_ROWS rows, and for no other rows. With no bits, all
     * rows are summed, and only sums of zeros are exact. */
    uint64_t ties;
} efp_sparse_line;

typedef struct efp_sparse_loops {
    size_t steps; /* that a pack has of each column, side by side, as doubles */
    /* Copies n indices from number `first` on, less `base`, and returns the greatest. That is
     * UINT32_MAX if any is then negative or above INT32_MAX. */
    uint32_t (*read_indices)(const efp_indices *from, size_t first, size_t n, size_t base,
                             uint32_t *to);
    /* Adds each of n columns over a divisor, rounded down and times a factor, to its sum. */
    void (*add_quotients)(const uint32_t *columns, size_t n, size_t divisor, uint32_t factor,
                          uint32_t *sums);
    /* May replace the weights of a mean by others in the same ratios. */
    void (*measure_rows)(const efp_sparse_rows *rows, const efp_sparse_sums *kind);
    /* For native floats or doubles. The columns of a square are adjacent. */
    void (*pack)(const efp_source *values, const efp_column_squares *squares, double *pack);
    /* Marks the packed values that a mask leaves out. */
    void (*pack_mask)(const efp_source *mask, const efp_column_squares *squares, bool drops,
                      bool is_first, double *pack);
    /* The outputs are by row, and then by step. */
    void (*sum_steps)(const efp_sparse_rows *rows, const double *pack,
                      const efp_upcoming_lines upcoming[2], const efp_sparse_sums *sums);
    /* Fills the values from a line of native floats or doubles. */
    void (*gather_line)(const efp_sparse_line *line);
    /* Has an output for each row. */
    void (*sum_line)(const efp_sparse_line *line, const efp_sparse_sums *sums);
    /* Writes whole vectors of floats or doubles, and lists the outputs that it does not prove. */
    size_t (*round)(const efp_sparse_sums *sums, efp_type type, double min_count, size_t n,
                    char *results, uint32_t *unproved);
    /* Sets each of n truths if its count is below `least`. */
    void (*mark_empty)(const double *counts, double least, size_t n, bool *empty);
    /* Copies results of `size` bytes, or truths, that are by row and step, to rows that are `pitch`
     * bytes apart and steps that are `stride` apart. */
    void (*unpack)(const char *results, size_t size, efp_extent extent, char *to, ptrdiff_t pitch,
                   ptrdiff_t stride);
} efp_sparse_loops;

#endif
