/* The loops that run per element. Each family of them is one source, which is compiled for each
 * instruction set, and has an interface.h in its folder. */
#ifndef EFP_KERNEL_H
#define EFP_KERNEL_H

#include "../core/formula.h"
#include "../core/switches.h"

enum {
    CACHE_LINE = 64,
    MAX_LANES = 1024,    /* outputs worked on together */
    RUNNING_BLOCK = 512, /* elements that a scan takes at once */
    LOOK_AHEAD = 8192    /* bytes that memory needs to have asked of it to run at full speed */
};

/* A block of an input array. `ahead` is the distance to the bytes that are worth prefetching. */
typedef struct {
    const char *data;
    ptrdiff_t pitch, stride, ahead;
    efp_type type;
    bool swapped;
} efp_source;

/* A block of native floats or doubles, contiguous in each row. No `data` means all zeros. If it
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

/* What a loop does as it reads. It may leave elements out, and count the rest. The others keep
 * them all, and read the other byte order, both halves of each int64, or every second place. */
typedef enum {
    KEEP_ALL,
    DROP_NAN,
    BY_MASK,
    SWAP_BYTES,
    HALVE_INTEGERS,
    SKIP_GAPS,
    FILTERS
} efp_filter;

EFP_INLINE bool leaves_out(efp_filter filter) { return filter == DROP_NAN || filter == BY_MASK; }

/* Without edges, a value is its own group. With count + 1 of them, edge i is within `tolerance`
 * of position i, where a value's position is (value - edges[0]) * scale. */
typedef struct {
    size_t count;
    const double *edges;
    double scale, tolerance;
    int first_id;
} efp_groups;

/* Adjacent int32 or int64 that count from `first`, which is 0 or 1. */
typedef struct {
    const void *data;
    efp_type type;
    int first;
} efp_indices;

/* Counting from 0. A negative one is larger than any length. It is read just once, so that a check
 * holds even while another thread writes there. */
EFP_INLINE size_t efp_index_at(efp_indices of, size_t i) {
    int64_t index = of.type == EFP_INT32 ? ((const volatile int32_t *)of.data)[i]
                                         : ((const volatile int64_t *)of.data)[i];
    return (size_t)index - (size_t)of.first;
}

/* Buffers that loops read or write whole are dense, and have room for a whole last vector. */
typedef struct {
    const char *name;
    const struct efp_load_loops *load;
    const struct efp_ball_loops *ball;
    const struct efp_digit_loops *digits;
    const struct efp_reduce_loops *reduce;
    const struct efp_pair_loops *pairs;
    const struct efp_product_loops *product;
    const struct efp_scan_loops *scan;
    const struct efp_group_loops *group;
    const struct efp_sparse_loops *sparse;
    const struct efp_extreme_loops *extremes;
} efp_kernel;

/* The kernel called `name`, or the widest for NULL. NULL if this CPU has no such kernel. */
const efp_kernel *efp_find_kernel(const char *name);
/* Whether this CPU reads memory fastest in order, and not at several places at once. */
bool efp_one_stream_is_fastest(void);

#endif
