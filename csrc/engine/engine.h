/* The engine: walks arrays, feeds the kernel, and rounds or keeps the totals. */
#ifndef EFP_ENGINE_H
#define EFP_ENGINE_H

#include "../kernels/ball/interface.h"
#include "../kernels/digits/interface.h"
#include "../kernels/simd/interface.h"

typedef struct {
    const efp_kernel *kernel;
    int threads;
    bool flags_work;   /* an emulator may not model the status flags */
    bool small_pieces; /* lets tests reach every path with small inputs */
    efp_poll *poll;    /* asked on the calling thread; may be NULL */
} efp_engine;

EFP_INLINE size_t efp_piece_size(const efp_engine *engine, size_t usual, size_t small) {
    return engine->small_pieces ? small : usual;
}

/* One thread, and the kernel called `name`, or the widest for NULL. */
efp_status efp_engine_start(efp_engine *engine, const char *name);

/* Strides count bytes, but for INDEX and OUTPUT they count elements. INDEX is the position in the
 * flattened input, for blocks; for running sums it is the number of the line. */
enum { MAX_MASKS = 4, MAX_AXES = 64 };
/* COVARIATE is the second of two variables. With it, no operand is complex. */
enum {
    VALUES,
    WEIGHTS,
    COVARIATE,
    GROUP,
    FIRST_MASK,
    INDEX = FIRST_MASK + MAX_MASKS,
    OUTPUT,
    OPERANDS
};

typedef struct {
    ptrdiff_t of[OPERANDS];
} efp_offsets;

typedef struct {
    size_t length;
    efp_offsets stride;
} efp_axis;

typedef struct {
    const char *data; /* NULL for an operand that is not given */
    efp_type type;    /* of each part, if complex */
    bool swapped, is_complex;
} efp_operand;

/* A coordinate of a joint histogram. In the order of INDEX, its elements are `stride` apart. */
typedef struct {
    efp_operand operand;
    ptrdiff_t stride;
    efp_groups bins;
} efp_coordinate;

/* A sparse matrix by compressed rows. Row i has the entries from starts[i] up to starts[i + 1]. */
typedef struct {
    efp_indices starts, columns; /* of the rows and one more, and of the entries */
    size_t rows, entries;
} efp_matrix;

/* In an integral, an element is a step from its value to the next along the one reduced
 * axis, and adds the sum of both times half of its length. So the axis has one value more than its
 * length says. The WEIGHTS are real: the coordinates of those values, or one length for all steps.
 */
typedef enum { NO_STEPS, STEPS_BETWEEN_WEIGHTS, STEPS_OF_ONE_WEIGHT } efp_steps;

typedef struct {
    efp_form form; /* says what is summed for the quantities that stored totals do not have */
    efp_operand operands[FIRST_MASK];
    int mask_count;
    struct {
        const char *data;
        bool drops; /* true leaves an element out, as in numpy.ma */
    } masks[MAX_MASKS];
    const ptrdiff_t *block_edges; /* rising: the start and end of each range to keep; or NULL */
    size_t block_edge_count;
    struct {
        size_t count;
        ptrdiff_t step;                    /* from one group's output to the next's */
        const double *edges;               /* count + 1 of them, or NULL */
        const efp_coordinate *coordinates; /* whose bins, in C order, are the groups; or NULL */
        size_t coordinate_count;
        int first_id; /* that of group 0; only native int32 and int64 may count from another */
        /* The group of each of `id_count` ids and of one more, or `count` for none; or NULL. */
        const uint32_t *numbers;
        size_t id_count;
    } groups;
    efp_matrix matrix; /* for efp_sparse */
    efp_steps steps;   /* for efp_scan and efp_integrate */
    bool skip_nan, conjugate;
    efp_offsets origin;
    uint64_t reduced; /* a bit for each axis */
    int dimensions;
    efp_axis axes[MAX_AXES]; /* last, so that the unused ones need not be cleared */
} efp_input;

EFP_INLINE void efp_input_clear(efp_input *input) { memset(input, 0, offsetof(efp_input, axes)); }

/* Makes the input `n` adjacent values, on one axis that is kept. */
void efp_input_vector(efp_input *input, efp_type type, const void *values, size_t n);

/* Each function that takes a formula returns EFP_BAD_ARGUMENT for an unknown form. */

/* Sums `quantities` (a bit for each) over the reduced axes. With `totals`, which must be zeros,
 * the sums are kept there. Otherwise they are rounded into `target`. */
efp_status efp_reduce(const efp_engine *engine, const efp_input *input, unsigned quantities,
                      efp_totals *totals, const efp_formula *formula, efp_target target);

/* The same, but as a blocked matrix product if the operands broadcast against each other as the
 * rows and the columns of one. */
efp_status efp_multiply(const efp_engine *engine, const efp_input *input, unsigned quantities,
                        efp_totals *totals, const efp_formula *formula, efp_target target);

/* efp_reduce in steps. With a formula, running allocates nothing, and may be repeated once the
 * input's elements have changed. The arguments must outlive the reduction. */
typedef struct efp_reduction efp_reduction;
efp_status efp_reduction_create(const efp_engine *engine, const efp_input *input,
                                unsigned quantities, efp_totals *totals, const efp_formula *formula,
                                efp_reduction **reduction);
efp_status efp_reduction_run(efp_reduction *work, efp_target target);
void efp_reduction_destroy(efp_reduction *work); /* accepts NULL */

/* Adds sign * values[i] to total i, or else changes no value. The values are real and adjacent, and
 * there are at least two. EFP_OUT_OF_RANGE means that a total is too near the end of the range.
 * Progress is counted in digits. */
efp_status efp_add_in_place(const efp_engine *engine, efp_totals *totals, efp_operand values,
                            int sign);

/* `target` must hold zeros, so that the memory of a sparse result need not be touched. */
efp_status efp_round(const efp_engine *engine, const efp_totals *totals, const efp_formula *formula,
                     efp_target target);

/* The least and greatest kept value: both NaN if any is, and +inf and -inf if there is none. */
efp_status efp_range(const efp_engine *engine, const efp_input *input, double range[2]);

/* The least or greatest kept float or double over the reduced axes, in native byte order, with one
 * zero and one NaN. An output with no elements gets the identity: an infinity, or under `skip_nan`
 * NaN. If there are masks, `target.empty` tells which those are. The input has elements,
 * and no blocks. */
efp_status efp_extremes(const efp_engine *engine, const efp_input *input, bool is_minimum,
                        efp_target target);

/* The largest of the kept values, which are ids: -1 if there is none, and infinity if any is below
 * `least`, which is 0 or -1. One of 2**52 or more may also give that. */
efp_status efp_largest_id(const efp_engine *engine, const efp_input *input, int64_t least,
                          double *largest);

/* `edges` may be NULL, for keys that are ids. */
efp_status efp_measure_groups(size_t count, const double *edges, efp_poll *poll,
                              efp_groups *groups);
/* Writes n, from number `first` on, of the count + 1 edges that numpy.linspace works out in the
 * float `type`, which holds the range. */
void efp_even_edges(const double range[2], size_t count, efp_type type, size_t first, size_t n,
                    double *edges);

/* As efp_reduce, with an output for each group. An element's group is the bin of its GROUP operand
 * among the edges, or without edges that operand itself; one that has none is left out. The outputs
 * must fill `totals` or `target`, and `target` must hold zeros. Without VALUES, each value is one.
 */
efp_status efp_group(const efp_engine *engine, const efp_input *input, unsigned quantities,
                     efp_totals *totals, const efp_formula *formula, efp_target target);

/* As efp_group, with a group for each row of `input->matrix`. A column is an element of the reduced
 * axes, in C order. WEIGHTS has the entries, adjacent and native, and its strides are not used. An
 * entry of zero leaves its element out. `groups.count` is the number of rows, unless
 * `groups.numbers` picks one row for each group. The input has no blocks, and `target` need not
 * hold zeros.
 *
 * The matrix is checked as it is read, so some outputs may be written before EFP_BAD_ID tells of a
 * column out of range, or EFP_BAD_COUNT of starts that do not rise from the first entry to at most
 * the last. */
efp_status efp_sparse(const efp_engine *engine, const efp_input *input, unsigned quantities,
                      efp_totals *totals, const efp_formula *formula, efp_target target);

/* Splits `count` groups, whose ids are the VALUES, by one more key. It writes each id times the
 * key's number of groups, plus its group, in C order. What has no group or is masked gets their
 * number. */
efp_status efp_refine_ids(const efp_engine *engine, const efp_input *input, size_t count,
                          int64_t *ids);

/* Window i ends with element first + i, for i below `count`. It may reach past either end of the
 * line. */
typedef struct {
    size_t length, first, count;
    /* Or each has its own length, up to that one. These lie within the line, and none starts before
     * the one before it. */
    const int64_t *lengths;
    const double *weights; /* finite, one for each place; or NULL. The count is then COUNT. */
} efp_windows;

/* Doubles, or else 64-bit integers. */
typedef struct {
    const void *data;
    size_t count;
    bool are_floats;
    double window;       /* doubles in one window differ by less; it is above zero */
    uint64_t most_ticks; /* integers in one window differ by no more */
} efp_times;

typedef struct {
    size_t longest;
    bool are_valid; /* they are finite and never fall, or else the lengths mean nothing */
} efp_times_found;

/* For each element, the number of those up to it that are in its window. */
efp_status efp_window_lengths(const efp_engine *engine, efp_times times, int64_t *lengths,
                              efp_times_found *found);

/* Rounds each prefix along the reduced axes, or the `windows` along the one reduced axis. Prefixes
 * start from `start`, if given. The input has no blocks. Memory is allocated before any output is
 * written. A running integral stops with EFP_NOT_FINITE at a step whose half two doubles cannot
 * hold. */
efp_status efp_scan(const efp_engine *engine, const efp_input *input, const efp_windows *windows,
                    const efp_totals *start, const efp_formula *formula, efp_target target);

/* The whole of that integral, as efp_reduce makes it, but in new `totals` if those are wanted. The
 * input has steps, and room for two more axes. Its coordinates are dense in some order of the axes,
 * and so are the outputs. EFP_NOT_FINITE may also mean an infinite value beside a step that needs
 * two doubles. */
efp_status efp_integrate(const efp_engine *engine, const efp_input *input, unsigned quantities,
                         efp_totals **totals, const efp_formula *formula, efp_target target);

/* Rounds the prefixes of each group along the one reduced axis. Each step has an id below `groups`,
 * or else -1, and then any output. INDEX numbers the lines, and `start` has all lines of one group
 * before those of the next. The input has elements. */
efp_status efp_scan_by(const efp_engine *engine, const efp_input *input, const int64_t *ids,
                       size_t groups, const efp_totals *start, const efp_formula *formula,
                       efp_target target);

#ifdef EFP_CHECKING
/* Each makes the call that it is named after, and checks it. */
/* NOLINTBEGIN(readability-redundant-parentheses): __typeof__ needs them */
extern __typeof__(efp_reduce) efp_checked_reduce, efp_checked_multiply, efp_checked_group,
    efp_checked_sparse;
extern __typeof__(efp_scan) efp_checked_scan;
extern __typeof__(efp_round) efp_checked_round;
extern __typeof__(efp_add_in_place) efp_checked_add_in_place;
/* NOLINTEND(readability-redundant-parentheses) */
#endif

/* One thread's room for rounding, which is too large for a small stack. */
typedef struct {
    const efp_kernel *kernel;
    efp_exact exact;
    efp_summary summaries[QUANTITIES];
    uint32_t unproved[MAX_LANES];
} efp_rounder;

/* Rounds the first lanes.n lanes of `planes`, any of which may be NULL, into outputs `lanes`. */
efp_status efp_round_rows(efp_rounder *rounder, const efp_rows *const planes[PLANES],
                          const efp_formula *formula, efp_lanes lanes, efp_target target);

#endif
