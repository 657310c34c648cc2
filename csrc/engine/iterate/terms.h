/* The term plan: what is added for each element, by reductions, groups and scans alike. */
#ifndef EFP_ENGINE_ITERATE_TERMS_H
#define EFP_ENGINE_ITERATE_TERMS_H

#include "loaded.h"

/* Most of a wide sum is ordinary terms, whose factors are the parts of each value's square. It also
 * has a wide term for each of its places. Those take the extreme values, which have no such parts.
 */
typedef enum { NOT_WIDE, WITHIN_RANGE, BEYOND_RANGE } efp_wide_part;

/* A quantity is a sum of terms, each the product of one to three streams. A wide term may have
 * more, and each of its factors stands for a whole operand, even one of two streams. */
typedef struct {
    efp_quantity quantity;
    int sign, count;
    efp_wide_part wide;
    efp_stream_name factors[MAX_FACTORS];
    bool subtracts;     /* its first two factors stand for the square of their difference */
    bool counts_poison; /* the halves of an integer must not count it again */
} efp_term;

enum { MAX_TERMS = 35 }; /* a correlation whose three operands are all 64-bit integers */

typedef struct {
    int count;
    bool has_products, has_triples;
    efp_term list[MAX_TERMS];
} efp_terms;

void efp_terms_plan(efp_terms *terms, const efp_input *input, unsigned quantities);

/* Makes the factors of the wide sums for a selected block, before any of its terms is added. */
void efp_terms_split_squares(efp_loaded_block *loaded);

/* The most significant bits that a stream's elements can have. */
int efp_stream_precision(const efp_loaded_block *loaded, efp_stream_name name);

/* Whether the product of the first two factors may need a second double. */
bool efp_product_has_low(const efp_loaded_block *loaded, const efp_term *term);

/* False if a factor has no data in this block, which makes the term zero. */
bool efp_term_is_present(const efp_loaded_block *loaded, const efp_term *term);

/* Whether the term is one for every element of the block. If it is a count of fewer, this fills in
 * the KEPT stream. */
EFP_INLINE bool efp_term_is_all_ones(efp_loaded_block *loaded, const efp_term *term) {
    return term->factors[0] == KEPT && !efp_loaded_count(loaded);
}

/* An element is unusual if it is poison, or if doubles cannot hold its product exactly. All that
 * a wide term takes are. `doubles` are the term's factors, from efp_loaded_doubles. */

/* The NaN or the infinity that the term is to count for an element, or zero. */
double efp_term_poison(efp_loaded_block *loaded, const efp_term *term, const double *const *doubles,
                       size_t place);
/* Returns that too. If the element is finite, it adds its product, with the term's sign, to `sum`.
 */
double efp_term_add_element(efp_loaded_block *loaded, const efp_term *term,
                            const double *const *doubles, size_t place, efp_number *sum);

enum { MAX_TERM_STREAMS = 4 };

/* A term, but for its sign, as the exact sum of `count` arrays of doubles and its unusual elements.
 * Those are zero in the arrays, and the block's `list` has their places. */
typedef struct {
    int count;
    const double *doubles[MAX_TERM_STREAMS];
    size_t unusual;
    const double *factors[MAX_FACTORS]; /* for the unusual elements */
} efp_term_streams;

/* For a selected block, once efp_term_is_all_ones has said no. The result lasts until the next
 * term's. A term of one factor is given in place, poison included, unless `lists_poison`: most
 * loops notice poison at no cost. */
efp_term_streams efp_term_expand(efp_loaded_block *loaded, const efp_term *term, bool flags_work,
                                 bool lists_poison);

#endif
