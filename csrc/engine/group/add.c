/* Adds the terms of a block to the levels of a table, for one set of streams. */
#include <math.h>
#include <stdlib.h>

#include "table.h"

_Static_assert(PAIR_HIGH + WIDEST_BIN < POWER_BASE,
               "a loaded block has room for products and bounds");

/* A block on its way into one set of streams. */
typedef struct {
    bin_table *table;
    efp_loaded_block *loaded;
    const efp_bin_indices *to;
    int set;
    const double *streams[WIDEST_BIN]; /* NULL for zeros */
} block_terms;

static const stream_set *set_of(const block_terms *block) {
    return &block->table->plan->sets[block->set];
}

/* Judged by a few. The bins of an ordered mesh are close together, and need no prefetching. */
static bool are_scattered(const efp_bin_indices *to) {
    enum { CLOSE = 4096 };
    const int64_t *at = to->indices;
    return llabs(at[0] - at[to->n / 2]) + llabs(at[to->n / 3] - at[to->n - 1]) > CLOSE;
}

/* Adds the streams to a level, and replaces them by the errors of that. */
static efp_status add_to_level(block_terms *block, int level, efp_errors_found *found) {
    bin_table *table = block->table;
    const stream_set *set = set_of(block);
    efp_addition addition; /* set field by field, since clearing it first slows small calls */
    addition.bins = use_level(table, block->set, level);
    if (!addition.bins) return EFP_NO_MEMORY;
    addition.width = width_at(set, level);
    addition.checked = checked_at(table, set, level);
    addition.copies = table->copies;
    addition.copy_pitch = copy_length(table->size) * doubles_at(table, set, level);
    addition.spare = table->scratch->spare;
    addition.upcoming = table->scratch->upcoming;
    addition.prefetches_bins = addition.copy_pitch > CACHED_DOUBLES && are_scattered(block->to);
    /* Sums of floats and of integers seldom have errors. */
    addition.skips_zeros = addition.checked ? !table->plan->has_doubles && !set->has_product
                                            : addition.copy_pitch > CACHED_DOUBLES;
    for (int k = 0; k < WIDEST_BIN; k++) {
        addition.terms[k] = block->streams[k];
        addition.errors[k] = table->scratch->errors[level % 2][k];
    }
    *found = table->kernel->group->bins->add_to_bins(&addition, block->to);
    for (int k = 0; k < WIDEST_BIN; k++)
        block->streams[k] = found->nonzero >> k & 1 ? addition.errors[k] : NULL;
    return EFP_OK;
}

/* Adds an array to one stream of the last level, whose errors are not wanted. */
static efp_status add_unchecked(const block_terms *block, int level, int stream,
                                const double *values) {
    block_terms own = {block->table, block->loaded, block->to, block->set, {NULL}};
    own.streams[stream] = values;
    return add_to_level(&own, level, &(efp_errors_found){0});
}

/* Lists the huge terms of a stream. The rest are left where the first level does not write. */
static size_t take_huge(const block_terms *block, int stream, bool lists_infinities) {
    table_scratch *scratch = block->table->scratch;
    return block->table->kernel->group->take_huge(block->streams[stream], block->to->n,
                                                  lists_infinities, scratch->errors[1][stream],
                                                  scratch->spare, block->loaded->list);
}

/* Estimates */

/* A bin that is not finite is the sum of its poison, unless a huge term made it overflow. */
static efp_status estimate_streams(block_terms *block) {
    bin_table *table = block->table;
    const block_terms given = *block;
    efp_errors_found found = {0};
    efp_status status = add_to_level(block, 0, &found);
    EACH_BIT(k, found.not_finite) {
        table->has_poison = true;
        table->may_have_overflowed |=
            table->plan->has_doubles && given.streams[k] && take_huge(&given, k, false) > 0;
    }
    return status || !found.nonzero ? status : add_to_level(block, BOUND_LEVEL, &found);
}

/* Exact sums */

/* Returns false if the element has no group. */
static bool find_bin(const efp_bin_indices *to, size_t place, size_t *bin) {
    *bin = (size_t)(to->indices[place] + to->base);
    return to->indices[place] != to->nowhere;
}

/* Adds the terms of a stream at the first `count` listed places to the digits. */
static efp_status add_listed(const block_terms *block, int stream, size_t count) {
    const efp_term *term = set_of(block)->terms[stream];
    efp_status status = EFP_OK;
    for (size_t i = 0, bin = 0; i < count && !status; i++) {
        size_t place = block->loaded->list[i];
        double value = term->sign * element_of(block->streams[stream], place);
        if (find_bin(block->to, place, &bin))
            status = add_remainder(block->table, term->quantity, bin, value);
    }
    return status;
}

static size_t list_nonzero(const double *values, size_t n, uint32_t *list) {
    size_t count = 0;
    for (size_t i = 0; i < n; i++) {
        list[count] = (uint32_t)i;
        count += bits_of(values[i]) << 1 != 0;
    }
    return count;
}

/* Adds exactly the products that have a bound, and leaves zeros for them in the streams. */
static efp_status take_inexact(const block_terms *block, const efp_term *term,
                               const efp_products *products) {
    uint32_t *list = block->loaded->list;
    size_t count = list_nonzero(products->bounds, block->to->n, list);
    efp_status status = EFP_OK;
    for (size_t i = 0, bin = 0; i < count && !status; i++) {
        for (int k = 0; k < WIDEST_BIN; k++) products->parts[k][list[i]] = 0;
        if (!find_bin(block->to, list[i], &bin)) continue;
        double factors[3] = {0};
        for (int k = 0; k < term->count; k++)
            factors[k] = element_of(products->factors[k], list[i]);
        if (isfinite(factors[0]) && isfinite(factors[1]) && isfinite(factors[2])) {
            status = add_product(block->table, term, bin, factors);
            continue;
        }
        double poison = efp_term_poison(block->loaded, term, products->factors, list[i]);
        if (poison != 0) status = add_remainder(block->table, term->quantity, bin, poison);
    }
    return status;
}

/* Takes poison and huge terms out of a term's first stream. Its others are below 2**972, and 2**50
 * of those cannot overflow (lemma "overflow of bins"). The caller's own values are always copied,
 * since another thread could change them. */
static efp_status take_unusual(block_terms *block, int stream) {
    table_scratch *scratch = block->table->scratch;
    if (set_of(block)->terms[stream]->count > 1 &&
        block->table->kernel->group->are_below(block->streams[stream], block->to->n,
                                               OVERFLOW_BOUND(HUGE_TERM)))
        return EFP_OK;
    efp_status status = add_listed(block, stream, take_huge(block, stream, true));
    block->streams[stream] = scratch->errors[1][stream];
    if (status || !set_of(block)->terms[stream]->counts_poison ||
        are_zeros(scratch->spare, block->to->n))
        return status;
    return add_unchecked(block, NAN_LEVEL, stream, scratch->spare);
}

static efp_status add_streams_exactly(block_terms *block) {
    int checked = set_of(block)->checked;
    efp_status status = EFP_OK;
    for (int k = 0; k < checked && !status; k++) {
        if (block->streams[k] && starts_term(set_of(block), k)) status = take_unusual(block, k);
    }
    efp_errors_found found = {.nonzero = 1};
    for (int level = 0; level < NAN_LEVEL && found.nonzero && !status; level++)
        status = add_to_level(block, level, &found);
    PRECONDITION(!found.not_finite);
    for (int k = 0; k < checked && !status; k++) {
        if (!block->streams[k]) continue;
        status = add_listed(block, k,
                            list_nonzero(block->streams[k], block->to->n, block->loaded->list));
    }
    return status;
}

/* No bin takes a wide term, so it goes to the digits. Inlined, its number would be on the stack of
 * every sum. */
__attribute__((noinline)) static efp_status add_wide_term(const block_terms *block,
                                                          const efp_term *term) {
    efp_term_streams streams = efp_term_expand(block->loaded, term, false, true);
    efp_status status = EFP_OK;
    for (size_t i = 0, bin = 0; i < streams.unusual && !status; i++) {
        const size_t place = block->loaded->list[i];
        if (!find_bin(block->to, place, &bin)) continue;
        efp_number product;
        efp_number_clear(&product);
        double poison = efp_term_add_element(block->loaded, term, streams.factors, place, &product);
        if (poison != 0) status = add_remainder(block->table, term->quantity, bin, poison);
        efp_number_normalize(&product);
        for (int k = product.low; k < product.high && !status; k++)
            status = add_scaled(block->table, plane_of(term->quantity, FINITE), bin,
                                DIGIT(&product, k), k * DIGIT_BITS, 1);
    }
    return status;
}

/* Either kind */

/* Makes the factors of the wide sums, and takes the extreme values that those leave out. */
static efp_status split_squares(const block_terms *block) {
    bin_table *table = block->table;
    const efp_terms *terms = &table->plan->terms;
    efp_terms_split_squares(block->loaded);
    if (!block->loaded->has_extremes) return EFP_OK;
    table->may_have_overflowed = !table->totals; /* so that an estimate proves nothing */
    efp_status status = EFP_OK;
    for (int i = 0; i < terms->count && table->totals && !status; i++) {
        if (terms->list[i].wide) status = add_wide_term(block, &terms->list[i]);
    }
    return status;
}

static const double *count_stream(efp_loaded_block *loaded) {
    static const double ones[LONGEST_GROUP_BLOCK] = {[0 ... LONGEST_GROUP_BLOCK - 1] = 1};
    bool varies = loaded->streams[KEPT].data || efp_loaded_count(loaded);
    return varies ? efp_loaded_doubles(loaded, KEPT) : ones;
}

/* Makes the streams of a product, from `stream` on. */
static efp_status multiply_factors(block_terms *block, int stream) {
    const stream_set *set = set_of(block);
    const efp_term *term = set->terms[stream];
    efp_loaded_block *loaded = block->loaded;
    bin_table *table = block->table;
    efp_products products = {.bounds = efp_loaded_output(loaded, PAIR_HIGH + WIDEST_BIN),
                             .reads_flags = table->plan->engine->flags_work && !table->totals &&
                                            !table->had_inexact_products};
    /* Parts beyond the term's own are zeros, which any later product overwrites. */
    for (int k = stream; k < stream + WIDEST_BIN; k++)
        products.parts[k - stream] =
            k < WIDEST_BIN ? efp_loaded_output(loaded, PAIR_HIGH + k) : table->scratch->spare;
    for (int i = 0; i < term->count; i++)
        products.factors[i] = efp_loaded_doubles(loaded, term->factors[i]);
    for (int k = stream; k < set->count && set->terms[k] == term; k++)
        block->streams[k] = products.parts[k - stream];
    table->had_inexact_products = table->kernel->group->estimate_products(&products, loaded->size);
    if (!table->had_inexact_products) return EFP_OK;
    return table->totals ? take_inexact(block, term, &products)
                         : add_unchecked(block, BOUND_LEVEL, stream, products.bounds);
}

static efp_status find_streams(block_terms *block) {
    const stream_set *set = set_of(block);
    efp_status status = EFP_OK;
    for (int k = 0; k < set->count && !status; k++) {
        const efp_term *term = set->terms[k];
        if (is_count_term(term)) {
            block->streams[k] = count_stream(block->loaded);
        } else if (!starts_term(set, k) || !efp_term_is_present(block->loaded, term)) {
            continue;
        } else if (term->count == 1) {
            block->streams[k] = efp_loaded_doubles(block->loaded, term->factors[0]);
        } else {
            status = multiply_factors(block, k);
        }
    }
    return status;
}

static efp_status add_streams(block_terms *block) {
    const double *const *streams = block->streams;
    if (!(streams[0] || streams[1] || streams[2] || streams[3])) return EFP_OK;
    return block->table->totals ? add_streams_exactly(block) : estimate_streams(block);
}
