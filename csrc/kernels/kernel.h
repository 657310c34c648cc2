/* The loops that run per element. One source is compiled for each instruction set. */
#ifndef EFP_KERNEL_H
#define EFP_KERNEL_H

#include "../core/formula.h"

enum {
    CACHE_LINE = 64,
    MAX_LANES = 1024,    /* outputs worked on together */
    DEEP_BLOCK = 2048,   /* values that one call to add_deep takes */
    RUNNING_BLOCK = 512, /* elements that a scan takes at once */
    LOOK_AHEAD = 8192,   /* bytes that memory needs to have asked of it to run at full speed */
    TABLE_ENTRIES = 4096 /* one for each sign and exponent */
};

/* A panel of an input array. `ahead` is the distance to the bytes that are worth prefetching. */
typedef struct {
    const char *data;
    ptrdiff_t pitch, stride, ahead;
    efp_type type;
    bool swapped;
} efp_source;

/* A panel of native floats or doubles, contiguous in each row. No `data` means all zeros. If it
 * `repeats`, each row is one value throughout, and holds only REPEATS copies of it. */
enum { REPEATS = 32 };
typedef struct {
    const char *data;
    ptrdiff_t pitch, ahead;
    bool single, repeats;
} efp_stream;

typedef struct {
    size_t rows, columns;
} efp_extent;

/* Each lane's value is within `bound` of high + low, and is just that where `bound` is zero. */
typedef struct {
    double *high, *low, *bound;
} efp_balls;

/* The parts of a product differ in size by 2**53, so each size has a ball of its own. */
enum { SLOTS = 3 };

typedef struct efp_pair_sweep efp_pair_sweep;

/* What a panel is summed to: one lane, a lane for each row, or one for each column. */
typedef enum { ALONG, BY_ROW, BY_COLUMN } efp_loop;

typedef enum {
    PLAIN,   /* exact unless the inexact flag is raised; for values of up to 33 bits */
    SPLIT,   /* likewise, for doubles, in two halves */
    GRID,    /* likewise, cut at one place for all, which takes values of more sizes */
    CHECKED, /* keeps its own bound, which is zero unless the values span some 50 binades */
    ROUGH,   /* floats and their products, to about 40 bits */
    CLOSE    /* values and products, to about 85 bits */
} efp_adder;

/* SPLIT, and PLAIN for floats, can leave elements out as they go, and count the rest. Under
 * KEEP_EVEN the extent counts only the kept ones: every second, as in half a complex array.
 * SWAP_BYTES keeps them all, and reads the other byte order. */
typedef enum { KEEP_ALL, DROP_NAN, BY_MASK, KEEP_EVEN, SWAP_BYTES } efp_filter;

/* Rows that ALONG reads side by side, if a panel has just so many. */
enum { MEMORY_STREAMS = 4 };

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

/* A quantity as the rounding sees it: lists of arrays with a value for each lane. */
enum { MAX_PARTS = 64 };
typedef enum { VALUE, BOUND, NAN_COUNT, PLUS_INFINITY_COUNT, MINUS_INFINITY_COUNT, ROLES } efp_role;
typedef struct {
    const double *lanes;
    double scale;
} efp_part;
typedef struct {
    int count[ROLES];
    efp_part parts[ROLES][MAX_PARTS];
} efp_summary;

/* For a kind of plane that counts poison. */
EFP_INLINE efp_role efp_count_role(int kind) { return (efp_role)(NAN_COUNT + kind - NANS); }

EFP_INLINE void efp_summary_clear(efp_summary *summary) {
    memset(summary->count, 0, sizeof summary->count);
}

/* Passes over NULL. Returns false if the list is full. */
EFP_INLINE bool efp_summary_add(efp_summary *summary, efp_role role, const double *lanes,
                                double scale) {
    if (!lanes) return true;
    if (summary->count[role] == MAX_PARTS) return false;
    summary->parts[role][summary->count[role]++] = (efp_part){lanes, scale};
    return true;
}

/* Sums of mantissas by sign and exponent, for values of very different sizes. */
typedef struct {
    bool in_use;
    uint64_t sums[TABLE_ENTRIES];
} efp_table;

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

/* The slots of a panel's elements. Only with runs may there be a `base` to add. */
typedef struct {
    const int64_t *slots;
    size_t n;
    int64_t nowhere, base;
    const efp_run *runs;
    size_t run_count;
    bool repeats; /* the runs, the weights and what is kept are those of the last panel */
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

/* Without edges, a value is its own group. With count + 1 of them, edge i is within `tolerance`
 * of position i, where a value's position is (value - edges[0]) * scale. */
typedef struct {
    size_t count;
    const double *edges;
    double scale, tolerance;
} efp_groups;

/* A request to add x, or x * y, where a mask's byte is set. Both `y` and `mask` may lack data. */
enum { SECTION_ELEMENTS = 4096, WIDE_MASK = 4 };
typedef struct {
    efp_stream x, y, mask;
    bool mask_is_wide; /* its bytes are WIDE_MASK apart, as Fortran's are */
    efp_extent extent; /* of at most SECTION_ELEMENTS */
    int top;           /* a guess at the exponent above the terms, which each call improves */
    size_t kept;       /* a running count, unless there is a `y` */
} efp_section;

/* Buffers that kernels read or write whole are dense, and have room for a whole last vector. */
typedef struct {
    const char *name;

    /* Converts to doubles. 64-bit integers become two terms; returns whether `upper` is needed. */
    bool (*load)(efp_source source, efp_extent extent, double *lower, double *upper);
    /* Clears `keep` where the mask's truth equals `drops`. Without `combine`, it sets the rest. */
    void (*load_mask)(efp_source mask, efp_extent extent, bool drops, bool combine, uint8_t *keep);
    /* Copies `values` to `out`, with zeros where `keep` is clear. With `skip_nan`, it first clears
     * `keep` at each NaN. */
    void (*select)(efp_stream values, efp_extent extent, uint8_t *keep, bool skip_nan, void *out);
    void (*widen_mask)(const uint8_t *keep, size_t n, float *ones);

    /* Returns the status flags that it raised, and MET_NAN if a lane is not finite. An infinity
     * always raises FPU_INVALID. A request that no loop serves gets UNLISTED_VARIANT, and no sums.
     */
    unsigned (*sweep)(efp_sweep *request);
    void (*sweep_pairs)(efp_pair_sweep *request);
    /* Rounds outputs whose steps are all in the request, which has no weights, and lists the lanes
     * that it cannot prove. It is NULL on a CPU with no fused multiply-add. */
    size_t (*round_pairs)(const efp_pair_sweep *request, const efp_formula *formula,
                          efp_lanes lanes, efp_target target, uint32_t *unproved);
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
    /* Writes x * y as out[0] + out[1], or x alone, and copies z to out[2]. Where that is not
     * exact and finite, it writes zeros and lists the place. Returns the length of the list. */
    size_t (*multiply)(const double *const factors[3], size_t n, double *const out[3],
                       bool flags_work, uint32_t *unsafe);
    /* Adds sign * values, or returns false if any is not finite. `wide` is kept between calls. */
    bool (*add_deep)(efp_number *sum, efp_table *table, const double *values, size_t n, int sign,
                     int *wide, double *scratch);
    /* Adds exactly, or returns false if the terms are not finite or span over 44 binades. It needs
     * the status flags. */
    bool (*add_section)(efp_number *sum, efp_section *request);
    void (*flush_table)(efp_number *sum, efp_table *table);
    /* Adds sign * values to the first lanes of `rows`, or returns false if any is not finite. */
    bool (*deposit)(efp_rows *rows, const double *values, size_t n, int sign, double *scratch);
    void (*prefix_sums)(double *row, size_t n);
    const struct efp_running_loops *running;
    const struct efp_strip_loops *strips;
    const struct efp_extreme_loops *extremes;

    /* Stores each result whose rounding it can prove, and lists the other lanes. */
    size_t (*finish)(const efp_formula *formula, const efp_summary summaries[QUANTITIES],
                     efp_lanes lanes, efp_target target, uint32_t *unproved);

    /* Widens range[0..1] to hold the kept values; a NaN makes both NaN. */
    void (*widen_range)(const double *values, const uint8_t *keep, size_t n, double range[2]);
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
} efp_kernel;

/* The kernel called `name`, or the widest for NULL. NULL if this CPU has no such kernel. */
const efp_kernel *efp_find_kernel(const char *name);
/* Whether this CPU reads memory fastest in order, and not at several places at once. */
bool efp_one_stream_is_fastest(void);

#endif
