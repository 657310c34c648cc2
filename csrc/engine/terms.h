/* What a reduction adds for each element, and the ways to add a panel of it, fastest first. */
#ifndef EFP_TERMS_H
#define EFP_TERMS_H

#include "lane_sums.h"
#include "panel.h"

/* A quantity is a sum of terms, each the product of one to three streams. */
typedef struct {
    efp_quantity quantity;
    int sign, count;
    efp_stream_name factors[3];
    bool counts_poison; /* the halves of an integer must not count it again */
} efp_term;

enum { MAX_TERMS = 15 };

typedef struct {
    int count;
    bool has_products, has_triples;
    bool can_filter; /* one plain sum of floats, and at most its count: a sweep can do the selecting
                      */
    efp_term list[MAX_TERMS];
} efp_terms;

void efp_terms_plan(efp_terms *terms, const efp_input *input, unsigned quantities);

/* Every method gives a valid bound. Later ones give a tighter one, and cost more. */
typedef enum {
    ROUGH_ESTIMATE,
    CLOSE_ESTIMATE,
    NO_ESTIMATE,
    DEEP /* one output, in digits; always exact */
} efp_method;

/* Data that defeats a sweep tends to do so again, so it is tried less and less often. */
typedef struct {
    int wait, penalty; /* in panels */
} efp_backoff;

/* What earlier panels showed about one part of a term. */
typedef struct {
    efp_backoff quick, grid;
    int top;          /* a guess at the exponent above its values */
    bool was_inexact; /* on the grid */
    int wide;         /* add_deep's own */
} efp_history;

/* One thread's sums: `exact` under the DEEP method, and otherwise `lane_sums`. */
typedef struct {
    efp_panel panel;
    efp_lane_sums lane_sums;
    efp_method method;
    efp_loop loop;
    bool flags_work, counts_each_nan;
    efp_history history[MAX_TERMS][SLOTS];
    efp_exact exact;
    efp_table tables[QUANTITIES];
} efp_thread_sums;

void efp_thread_sums_reset(efp_thread_sums *sums, efp_method method, efp_loop loop, size_t lanes);
/* Adds the terms of the panel that was just loaded. */
void efp_thread_sums_add(efp_thread_sums *sums, const efp_terms *terms);
/* Completes the sums, and adds those of `other` if it is given. */
void efp_thread_sums_close(efp_thread_sums *sums, efp_thread_sums *other);

#endif
