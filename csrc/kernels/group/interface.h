/* What the engine asks of a kernel for sums by group. */
#ifndef EFP_KERNELS_GROUP_INTERFACE_H
#define EFP_KERNELS_GROUP_INTERFACE_H

#include "../kernel.h"

/* A fixed-point grid for groups: two integers of `bits` bits hold a value up to 2**top. With at
 * least FEWEST_GRID_BITS, a value fits the grid of half the top if its square fits the whole. */
enum { FEWEST_GRID_BITS = 26 };
typedef struct {
    int top, bits;
} efp_grid_scale;

typedef struct {
    int64_t upper, lower;
} efp_bin;
/* Neighbouring elements add to different copies of a few bins, so that none waits for the last. */
enum { BIN_PIECES = 3, BIN_COPIES = 4 };

/* What a second bin holds, which lies right after each and takes the same addition. COUNTS are its
 * upper integer. The RESIDUALS of products have a grid that is DBL_MANT_DIG bits lower. */
typedef enum { NO_TWIN, COUNTS, RESIDUALS } efp_twin;

/* An element's slot is first + id * group + its row * row + its column * column, or `nowhere` if
 * its id is `none`. */
typedef struct {
    int64_t none, nowhere, group, first, row, column;
} efp_slot_steps;

/* Elements of one slot, up to `end`. If they go nowhere, `counts` and `slot` are zero. */
typedef struct {
    int64_t slot;
    uint32_t end;
    int32_t counts; /* all ones, or zero */
} efp_run;

/* The slots of a block's elements. Only with runs may there be a `base` to add. */
typedef struct {
    const int64_t *slots;
    size_t n;
    int64_t nowhere, base;
    const efp_run *runs;
    size_t run_count;
    bool repeats; /* the runs, the weights and what is kept are those of the last block */
} efp_places;

EFP_INLINE int64_t efp_slot_at(const efp_places *places, size_t i) {
    int64_t slot = places->slots[i];
    return slot + (places->base & -(int64_t)(slot != places->nowhere));
}

typedef struct {
    double least, largest;
    size_t count;
} efp_magnitudes;

/* A request to add each summand that fits a grid to its bin, and to list the places of the rest.
 * Summands are the values, which alone can be counted, or their products, or their squares. Squares
 * take the values and their count along, in a third and a fourth bin, on a grid of half the top. */
typedef struct {
    const char *values;    /* dense doubles, or floats if `single` */
    const double *factors; /* of values that are doubles; or NULL */
    ptrdiff_t ahead;
    bool single, squares, skips_nan;
    bool is_sparse; /* the bins are too many for the cache */
    efp_twin twin;
    int precision; /* the most bits of a summand, once rounded to a double */
    const efp_places *places;
    efp_grid_scale scale;
    efp_bin *bins;
    size_t copy_pitch; /* in bins; zero if there is one copy */
    efp_bin *run_sums; /* gets what each run added, if there is no twin */
    uint32_t *misfits;
    int64_t *scratch; /* four for each value, and four vectors more */
    size_t tolerated, done, misfit_count;
} efp_scatter;

typedef struct efp_group_loops {
    /* Of dense int64. Returns false if any is below `least`, or 2**52 above it. */
    bool (*largest_id)(const char *ids, size_t n, int64_t least, double *largest);
    /* The group of each key, or groups->count for none. `scratch` holds two doubles for each. */
    void (*classify)(efp_source keys, efp_extent extent, const efp_groups *groups, int64_t *ids,
                     double *scratch);
    /* Splits each of `count` groups into `part_count`. The count stands for none throughout. */
    void (*refine)(int64_t *ids, size_t count, const int64_t *parts, size_t part_count, size_t n);
    void (*place)(const int64_t *ids, efp_extent extent, efp_slot_steps steps, int64_t *slots);
    /* Lists the runs of equal slots. Returns their number, or 0 if their mean length is below
     * `shortest`. */
    size_t (*find_runs)(const int64_t *slots, size_t n, int64_t nowhere, size_t shortest,
                        efp_run *runs);
    /* Goes on from `done`. Returns false if it stops, since it would list more than is tolerated.
     */
    bool (*scatter)(efp_scatter *request);
    /* Of the summands whose magnitudes lie strictly between `floor` and `ceiling`. */
    efp_magnitudes (*measure)(const efp_scatter *request, double floor, double ceiling);
    /* Counts the kept elements of each slot. `keep` may be NULL. */
    void (*tally)(const uint8_t *keep, const efp_places *places, int64_t *counts, size_t copy_pitch,
                  efp_bin *run_sums, int64_t *scratch);
    /* Writes sign * bins as the sum of BIN_PIECES arrays, padded(n) apart. Returns a bit for each
     * that is needed, and none only if the bins are zeros. */
    unsigned (*read_bins)(const efp_bin *bins, size_t n, efp_grid_scale scale, int sign,
                          double *pieces);
    unsigned (*read_counts)(const int64_t *counts, size_t n, double *doubles);
} efp_group_loops;

#endif
