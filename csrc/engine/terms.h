/* What a reduction adds for each element, and the ways to add a panel of it, fastest first. */
#ifndef EFP_TERMS_H
#define EFP_TERMS_H

#include "panel.h"
#include "tally.h"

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
    bool has_products;
    bool can_filter; /* one plain sum of floats, and at most its count: a sweep can do the selecting
                      */
    efp_term list[MAX_TERMS];
} efp_terms;

void efp_terms_plan(efp_terms *terms, const efp_input *input, unsigned quantities);

/* Every method gives a valid bound. Later ones give a tighter one, and cost more. */
typedef enum {
    ROUGH_PRODUCTS,
    CLOSE_PRODUCTS,
    EXACT_PRODUCTS,
    DEEP /* one output, in digits; always exact */
} efp_method;

/* One thread's sums: `exact` under the DEEP method, and otherwise `tally`. */
typedef struct {
    efp_panel panel;
    efp_tally tally;
    efp_method method;
    efp_loop loop;
    bool flags_work, counts_each_nan;
    struct {
        int wait, penalty; /* panels to go before the quick sweep is tried again */
        int wide[SLOTS];
    } history[MAX_TERMS];
    efp_exact exact;
    efp_table tables[QUANTITIES];
} efp_summer;

void efp_summer_reset(efp_summer *summer, efp_method method, efp_loop loop, size_t lanes);
/* Adds the terms of the panel that was just loaded. */
void efp_summer_add(efp_summer *summer, const efp_terms *terms);
/* Completes the sums, and adds those of `other` if it is given. */
void efp_summer_close(efp_summer *summer, efp_summer *other);

#endif
