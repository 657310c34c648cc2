/* The sums that one thread keeps for an output block. */
#ifndef EFP_ENGINE_REDUCE_ADDERS_H
#define EFP_ENGINE_REDUCE_ADDERS_H

#include "../../kernels/reduce/interface.h"
#include "../iterate/terms.h"

/* Up to EXACT, these are in the order in which they are tried. The loops of two variables make all
 * sums at once, and the others go term by term. */
typedef enum {
    PLAIN_PAIRS,
    COMPENSATED_PAIRS,
    PAIRS_WITHOUT_PIVOTS, /* for values that started close together, and then moved apart */
    EXACT_PAIRS,
    ESTIMATE,
    CHECKED_ESTIMATE, /* one double longer, so it shows which sums are exact */
    EXACT,            /* in digits */
    RANGES,           /* no sums, but the greatest and the least kept number */
    SAMPLED_RANGES    /* of each lane's first few values */
} efp_accuracy;

EFP_INLINE bool is_of_pairs(efp_accuracy accuracy) { return accuracy <= EXACT_PAIRS; }
EFP_INLINE bool is_in_digits(efp_accuracy accuracy) {
    return accuracy == EXACT_PAIRS || accuracy == EXACT;
}

/* Estimates, and at any accuracy the counts. Each array has its own place in `arena`. */
typedef struct {
    const efp_kernel *kernel;
    double *arena;
    size_t lanes;
    unsigned quantities; /* a bit for each that is in use; the others are not initialised */
    bool is_spoiled;     /* as by overflow: a sum that is not finite may have met no poison */
    bool underflows;
    struct {
        efp_sums sums; /* without a first part until something is added */
        bool has_poison;
        double *kept;    /* a count for each lane, or NULL */
        double constant; /* a count that all lanes have */
    } of[QUANTITIES];
} efp_lane_sums;

/* Digits: `one` for a single output, and otherwise `planes`. */
typedef struct {
    char *memory;
    size_t additions; /* to any lane of the planes, since they were carried */
    efp_rows planes[PLANES];
    size_t table_minimum;
    efp_exact one;
    efp_table tables[QUANTITIES];
    efp_number scaled; /* a block's sum of tiny products, with its table */
    efp_table scaled_table;
} efp_exact_sums;

typedef struct {
    efp_loaded_block loaded;
    efp_lane_sums lane_sums;
    efp_accuracy accuracy;
    efp_loop loop;
    const efp_change *change; /* to the values before they are summed, or NULL */
    bool flags_work;
    bool is_narrow;      /* the results have at most the bits of a float */
    bool can_filter;     /* sweeps may leave elements out as they go */
    bool has_one_stream; /* of floats or doubles */
    bool weighs_stream;  /* the only sum is of one stream of values times one of weights */
    bool subtracts;      /* an estimate sweeps the squares of y - x, in place of three sums */
    bool has_wide_sums;
    bool expects_nan;  /* so sweeps that are to leave it out look for it */
    bool is_folded;    /* the rows of this block are distant parts of one */
    bool has_counts;   /* the last sweep of this block counted what it kept */
    bool is_rare_miss; /* the split has failed on this term, which it mostly takes */
    bool counts_nan;   /* this block's NaN are left out only to be counted */
    efp_status status;
    struct {
        ptrdiff_t split, checked;
    } credit[MAX_TERMS];
    efp_exact_sums exact;
} efp_thread_sums;

#endif
