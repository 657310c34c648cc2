/* Adds a block to a table of bins.
 *
 * If there is one stream and the groups are large, it is first summed by class of exponent. That
 * takes one addition for each element and is exact. The levels then get only those sums. */
#include <stdlib.h>

#include "table.h"

enum {
    MOST_CLASS_DOUBLES = 30000, /* with its copies; all classes then take under 32 MB */
    SETUP_DEPTH = 2048,         /* elements that repay having classes at all */
    CLASS_DEPTH = 32            /* elements for each bin that repay emptying the classes */
};

static size_t class_width(const table_plan *plan) { return plan->sets->count > 1 ? WIDEST_BIN : 2; }

/* The length of each class for a table of `size` bins, or zero if classes would not pay. */
static size_t class_doubles(const table_plan *plan, size_t size, size_t copies, size_t groups) {
    size_t doubles = copies * copy_length(size) * class_width(plan);
    bool pays =
        plan->set_count == 1 && plan->sets->checked == 1 && plan->sets->count <= 2 &&
        doubles <= MOST_CLASS_DOUBLES && efp_loop_is_on(LOOP_GROUP_EXPONENTS) &&
        plan->depth >=
            efp_piece_size(plan->engine, (CLASS_DEPTH + 8 * copies) * groups + SETUP_DEPTH, 40);
    return pays ? doubles : 0;
}

/* Adds n of a class's bins, from `first` on, to the levels. */
static efp_status add_class_bins(bin_table *table, efp_loaded_block *loaded, const double *bins,
                                 size_t first, size_t n) {
    size_t width = class_width(table->plan);
    int64_t *indices = table->scratch->class_indices;
    double *sums[] = {efp_loaded_output(loaded, PAIR_HIGH), efp_loaded_output(loaded, PAIR_LOW),
                      efp_loaded_output(loaded, KEPT)};
    for (size_t i = 0; i < n; i++) {
        indices[i] = (int64_t)(first + i);
        for (size_t k = 0; k < LEAST(width, 3); k++) sums[k][i] = bins[(first + i) * width + k];
    }
    for (size_t i = n; i < padded(n); i++) indices[i] = (int64_t)table->size;
    efp_bin_indices to = {.indices = indices, .n = n, .nowhere = (int64_t)table->size};
    block_terms upper = {table, loaded, &to, 0, {sums[0], width > 2 ? sums[2] : NULL}, 1};
    block_terms lower = {table, loaded, &to, 0, {sums[1]}, 1};
    efp_status status = add_streams(&upper);
    return status ? status : add_streams(&lower);
}

/* Moves the sums by class of exponent to the levels. It overwrites the loaded block. */
static efp_status empty_classes(bin_table *table, efp_loaded_block *loaded) {
    size_t width = class_width(table->plan);
    size_t length = table->map.count * width;
    efp_status status = EFP_OK;
    for (size_t number = EXPONENT_CLASSES; table->class_additions && number-- > 0 && !status;) {
        if (!(table->class_pairs >> number / 2 & 1)) continue;
        double *bins = table->classes + number * table->class_doubles;
        for (size_t copy = 1; copy < table->copies; copy++) {
            const double *other = bins + copy * copy_length(table->size) * width;
            for (size_t i = 0; i < length; i++) bins[i] += other[i];
        }
        for (size_t first = 0; first < table->map.count && !status; first += loaded->capacity) {
            size_t n = LEAST(table->map.count - first, loaded->capacity);
            if (!are_zeros(bins + first * width, n * width))
                status = add_class_bins(table, loaded, bins, first, n);
        }
    }
    table->class_pairs = table->class_additions = 0;
    return status;
}

/* Returns false, and adds nothing, if the block has poison or huge terms, or there is no memory. */
static bool add_to_classes(const block_terms *block) {
    bin_table *table = block->table;
    const efp_bin_loops *loops = table->kernel->group->bins;
    size_t doubles = table->class_doubles;
    if (!table->classes) table->classes = malloc(EXPONENT_CLASSES * doubles * sizeof(double));
    if (!table->classes) return false;
    efp_exponent_addition addition = {
        .bins = table->classes,
        .copies = table->copies,
        .copy_pitch = copy_length(table->size),
        .terms = block->streams[0],
        .counts = block->streams[1],
        .n = block->to->n,
        .indices = table->scratch->class_indices,
        .upcoming = {upcoming_values(block), table->scratch->upcoming_ids}};
    uint64_t pairs = loops->index_by_exponent(&addition, block->to->indices);
    if (pairs >> HUGE_CLASS_PAIR) return false;
    efp_count_loop(LOOP_GROUP_EXPONENTS);
    for (uint64_t fresh = pairs & ~table->class_pairs; fresh; fresh &= fresh - 1) {
        size_t pair = (size_t)__builtin_ctzll(fresh);
        memset(table->classes + 2 * pair * doubles, 0, 2 * doubles * sizeof(double));
    }
    table->class_pairs |= pairs;
    table->class_additions += addition.n;
    loops->add_by_exponent(&addition);
    return true;
}

/* Selects a block. Where only NaN is to be left out of one stream, one loop does it and counts. */
static void select_terms(efp_loaded_block *loaded) {
    const efp_stream *streams = loaded->streams;
    if (loaded->filter != DROP_NAN || loaded->keep || !streams[VALUE_FIRST].data ||
        streams[VALUE_SECOND].data || streams[WEIGHT_FIRST].data || streams[COVARIATE_FIRST].data ||
        !efp_loop_is_on(LOOP_GROUP_SKIPS_NAN)) {
        efp_loaded_select(loaded);
        return;
    }
    efp_count_loop(LOOP_GROUP_SKIPS_NAN);
    if (loaded->extent.rows > 1) efp_loaded_doubles(loaded, VALUE_FIRST);
    efp_stream values = streams[VALUE_FIRST];
    loaded->kernel->group->skip_nan(values, loaded->size, efp_loaded_output(loaded, VALUE_FIRST),
                                    efp_loaded_output(loaded, KEPT));
}

/* Leaves in a selected block only the elements at the first n places of its list. */
static void keep_listed(efp_loaded_block *loaded, size_t n) {
    efp_loaded_count(loaded);
    for (efp_stream_name name = VALUE_FIRST; name <= KEPT; name++) {
        if (!loaded->streams[name].data) continue;
        const double *all = efp_loaded_doubles(loaded, name);
        double *kept = efp_loaded_replace(loaded, name, false);
        for (size_t i = 0; i < n; i++) kept[i] = element_of(all, loaded->list[i]);
    }
    loaded->extent = (efp_extent){1, n};
    loaded->size = n;
}

/* If `to` has fewer elements than the block, the block's list has their places. */
static efp_status add_block(bin_table *table, efp_loaded_block *loaded, const efp_bin_indices *to) {
    efp_status status = EFP_OK;
    select_terms(loaded);
    if (to->n < loaded->size) keep_listed(loaded, to->n);
    if (to->run_count) efp_count_loop(LOOP_GROUP_RUNS);
    for (int set = 0; set < table->plan->set_count && !status; set++) {
        block_terms block = {table, loaded, to, set, {NULL}, 1};
        status = find_streams(&block);
        if (!status && (!table->class_doubles || to->run_count || !add_to_classes(&block)))
            status = add_streams(&block);
    }
    size_t most = efp_piece_size(table->plan->engine, MOST_EXACT_ADDITIONS, 100);
    bool is_full = table->class_additions + loaded->capacity > most;
    return status || !is_full ? status : empty_classes(table, loaded);
}
