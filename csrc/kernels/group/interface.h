/* What the engine asks of a kernel for sums by group. */
#ifndef EFP_KERNELS_GROUP_INTERFACE_H
#define EFP_KERNELS_GROUP_INTERFACE_H

#include "../kernel.h"

enum {
    LONGEST_GROUP_BLOCK = 2048,
    CACHED_DOUBLES = 1 << 15, /* a larger level of bins is slow to reach */
    WIDEST_BIN = 4,           /* in streams */
    BIN_COPIES = 4 /* neighbouring elements add to different ones, so none waits for the last */
};

/* A block of smaller values adds up to under 2**970, which is half a last place of DBL_MAX. So
 * adding it to a finite bin cannot overflow. */
#define HUGE_TERM 0x1p950

/* An element's bin index is first + id * group + its row * row + its column * column, or `nowhere`
 * if its id is `none`. */
typedef struct {
    int64_t none, nowhere, group, first, row, column;
} efp_index_steps;

/* The bin of each element of a block. The bin `nowhere` takes the elements that have no group, and
 * fills up the last vector. */
typedef struct {
    const int64_t *indices;
    size_t n;
    int64_t nowhere;
    const uint32_t *run_ends; /* of the runs of equal indices, if they are long */
    size_t run_count;
    int64_t base; /* with runs, this is added to every index but `nowhere` */
} efp_bin_indices;

/* Each product of two or three factors is within its bound of the sum of two or four parts. With a
 * factor that is NaN, so is the first part. Any other that is not finite has an infinite bound. */
typedef struct {
    const double *factors[3]; /* the last may be NULL */
    double *parts[WIDEST_BIN], *bounds;
    bool reads_flags; /* they work, and NaN may be in every part */
} efp_products;

/* The next block's addresses. Memory is idle while bins are added to, so each element prefetches a
 * double's worth of these. */
typedef struct {
    uintptr_t ids, values, weights;
} efp_upcoming;

/* A bin starts with `width` doubles, each the rounded sum of one stream of terms. If any stream is
 * checked, as many follow that sum the errors of those additions. Their own errors are written out,
 * so that bins and errors together lose nothing. If none is checked, magnitudes are summed. */
typedef struct {
    double *bins;
    int width;                 /* 1, 2 or WIDEST_BIN */
    int checked;               /* the streams after so many are counts, which need no errors */
    size_t copies, copy_pitch; /* a power of two, and the doubles of each */
    const double *terms[WIDEST_BIN]; /* NULL for zeros */
    double *errors[WIDEST_BIN];      /* each a vector longer than the block */
    double *spare;                   /* scratch, as long as all of those */
    bool skips_zeros; /* of one stream's errors, or if it is not checked, of its terms */
    bool prefetches_bins;
    efp_upcoming upcoming;
} efp_addition;

EFP_INLINE int bin_doubles(int width, int checked) { return checked ? 2 * width : width; }

typedef struct {
    unsigned nonzero;    /* a bit for each stream that may have errors */
    unsigned not_finite; /* likewise for those that are not finite, which are written as zeros */
} efp_errors_found;

/* Terms of one class of exponents are added without error, up to MOST_EXACT_ADDITIONS of them. */
enum { EXPONENT_CLASSES = 128, MOST_EXACT_ADDITIONS = 1 << 19 };

/* Each class has a table of bins. A bin has `width` sums of upper parts, and as many of lower ones.
 * The first is of the values, and any last one of the counts. Between them WIDEST_BIN has room for
 * the rounded squares and their residuals. */
typedef struct {
    double *bins;
    int width;
    size_t copies, copy_pitch; /* a power of two, and the bins of each */
    const double *values, *counts;
    bool takes_nan; /* which is then summed, and not counted */
    size_t n;
    int64_t *indices; /* among all classes and copies */
    efp_upcoming upcoming;
} efp_exponent_addition;

/* The places in a bin of powers. It starts with the high parts of the four sums. Their sizes bound
 * what they have lost, and the poison is NaN if any value is not finite. */
enum {
    POWER_LOWS = WIDEST_BIN,
    POWER_SIZES = 2 * WIDEST_BIN,
    POWER_COUNT = 3 * WIDEST_BIN,
    POWER_POISON,
    POWER_PIVOT,
    POWER_BIN = 4 * WIDEST_BIN
};

typedef struct {
    double *bins;
    const double *values, *uppers; /* the second is NULL, or the upper halves of integers */
    const double *counts;          /* zero for a value that is left out, and is itself zero */
    size_t renormalized;           /* so many bins, at the end */
    efp_upcoming upcoming;
} efp_power_addition;

typedef struct {
    efp_errors_found (*add_to_bins)(const efp_addition *addition, const efp_bin_indices *to);
    /* Writes the addition's indices. Returns a bit for each pair of classes that they reach, or
     * zero if a value is huge, too small to square, or poison that it does not take. */
    uint64_t (*index_by_exponent)(const efp_exponent_addition *addition, const int64_t *indices);
    void (*add_by_exponent)(const efp_exponent_addition *addition);
    void (*add_powers)(const efp_power_addition *addition, const efp_bin_indices *to);
} efp_bin_loops;

typedef struct efp_group_loops {
    /* Of dense int32 or int64. Returns false if any is below `least`, or 2**52 above it. */
    bool (*largest_id)(const char *ids, size_t size, size_t n, int64_t least, double *largest);
    /* The group of each key, or groups->count for none. `scratch` holds two doubles for each. */
    void (*classify)(efp_source keys, efp_extent extent, const efp_groups *groups, int64_t *ids,
                     double *scratch);
    /* Splits each of `count` groups into `part_count`. The count stands for none throughout. */
    void (*refine)(int64_t *ids, size_t count, const int64_t *parts, size_t part_count, size_t n);
    void (*index_bins)(const int64_t *ids, efp_extent extent, efp_index_steps steps,
                       int64_t *indices);
    /* Lists the places of the indices other than `nowhere`, and returns their number. */
    size_t (*list_grouped)(const int64_t *indices, size_t n, int64_t nowhere, uint32_t *places);
    /* Lists where each run of equal indices ends. Returns their number, or 0 if their mean length
     * is below `shortest`. */
    size_t (*find_runs)(const int64_t *indices, size_t n, size_t shortest, uint32_t *ends);

    /* Copies values, with zeros for NaN, and in `counts` ones for the others. */
    void (*skip_nan)(const double *values, size_t n, double *numbers, double *counts);
    /* In magnitude, which NaN is not. `limit` is a power of two, or infinity. */
    bool (*are_below)(const double *values, size_t n, double limit);
    /* Returns false if all bounds are zero, and then need not write them. */
    bool (*estimate_products)(const efp_products *products, size_t n);
    /* Copies terms to `rest`, with zeros for poison and for those of HUGE_TERM or more. It lists
     * the places of these, but marks NaN by ones in `nans`. Returns the length of the list. */
    size_t (*take_huge)(const double *terms, size_t n, bool lists_infinities, double *rest,
                        double *nans, uint32_t *list);
    const efp_bin_loops *bins;
} efp_group_loops;

#endif
