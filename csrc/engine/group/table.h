/* One thread's sums for the groups of a few outputs. Each group of each output has a bin index.
 *
 * Every term is the exact sum of a few streams of doubles. A stream is added to a first level of
 * bins, which hold its sum and the sum of that one's errors. What these two lose goes to the next
 * level. A table that estimates sums its magnitudes there, which bounds the loss. An exact table
 * has a second level like the first, and ends with digits. */
#ifndef EFP_ENGINE_GROUP_TABLE_H
#define EFP_ENGINE_GROUP_TABLE_H

#include "../iterate/terms.h"
#include "groups.h"

enum {
    BOUND_LEVEL = 1, /* of a table that estimates */
    NAN_LEVEL = 2,   /* of an exact one, which counts NaN after two levels of sums */
    LEVELS
};

/* Streams whose sums lie side by side in each bin. */
typedef struct {
    int count;
    int checked;                       /* the streams after so many are counts */
    const efp_term *terms[WIDEST_BIN]; /* of each stream */
    bool has_product;
} stream_set;

/* What the tables of one call share. */
typedef struct {
    const efp_engine *engine;
    efp_team *team;
    efp_terms terms;
    size_t depth;     /* the most elements that one bin can get */
    size_t capacity;  /* of a block */
    bool has_doubles; /* or else no term is huge */
    bool sums_powers; /* in bins of their own, unless the table is exact */
    int set_count;
    stream_set sets[MAX_TERMS];
} table_plan;

/* What one thread's tables share. */
typedef struct {
    const void *worker;
    double *errors[2][WIDEST_BIN]; /* each level reads one of these, and writes the other */
    efp_upcoming upcoming;
    double *spare; /* for errors on their way, or ones where a stream has NaN */
    int64_t *class_indices;
    double *arena; /* the arrays of one page */
    efp_rows rows;
    efp_exact exact;
    ptrdiff_t outputs[PAGE_TOTALS];
    page_rounder rounder;
} table_scratch;

/* The digits of what the levels have left, for one page of one plane. */
typedef struct {
    efp_rows rows;
    size_t additions;
} remainder_page;

typedef struct {
    const table_plan *plan;
    const efp_kernel *kernel;
    table_scratch *scratch;
    size_t size; /* the most bins in use; the one with this index takes what has no group */
    size_t copies;
    efp_totals *totals; /* that get the sums of an exact table; NULL for one that estimates */
    output_map map;
    size_t class_doubles; /* of each class of exponents; zero if the table has none */
    double *classes;      /* their bins, which come before the levels; NULL until needed */
    uint64_t class_pairs; /* a bit for each pair of classes that is initialised */
    size_t class_additions;
    double *powers;                       /* the bins of powers; NULL until needed */
    bool has_poison, may_have_overflowed; /* of a table that estimates */
    bool had_inexact_products;            /* in the last block */
    int blocks_unlooked;                  /* for NaN, since some was met */
    remainder_page *remainders[PLANES];   /* NULL until needed */
    /* Last, so that the unused ones need not be cleared. A set's memory has all its levels, of
     * which each is NULL until it is added to. */
    struct {
        char *memory;
        double *levels[LEVELS];
    } sets[MAX_TERMS];
} bin_table;

#endif
