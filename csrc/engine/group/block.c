/* Adds a block to a table of bins.
 *
 * If the groups are large, a sum or a variance with no weights is first made by class of exponent.
 * That needs no errors and is exact. The levels then get only those sums. */
#include <math.h>
#include <stdlib.h>

#include "table.h"

enum {
    MOST_CLASS_DOUBLES = 30000, /* with its copies; all classes then take under 32 MB */
    SETUP_DEPTH = 2048,         /* elements that repay having classes at all */
    BLOCKS_AFTER_NAN = 4,       /* that are taken to have some too */
    CLASS_DEPTH = 32            /* elements for each bin that repay emptying the classes */
};

static int class_width(const table_plan *plan) { return width_at(plan->sets, 0); }

/* Whether the streams are the values, or those, their squares and their count. */
static bool suits_classes(const table_plan *plan) {
    const stream_set *set = plan->sets;
    const efp_term *terms = plan->terms.list;
    if (plan->set_count > 1 || terms->count > 1 || terms->factors[0] != VALUE_FIRST) return false;
    if (set->checked == 1) return set->count <= 2;
    return plan->terms.count == 3 && terms[1].count == 2 && terms[1].factors[0] == VALUE_FIRST &&
           terms[1].factors[1] == VALUE_FIRST && is_count_term(&terms[2]);
}

/* The length of each class for a table of `size` bins, or zero if classes would not pay. */
static size_t class_doubles(const table_plan *plan, size_t size, size_t copies, size_t groups) {
    size_t doubles = copies * copy_length(size) * 2 * (size_t)class_width(plan);
    size_t depth =
        ((CLASS_DEPTH + 8 * copies) * groups + SETUP_DEPTH) * (plan->sets->has_product ? 3 : 1);
    bool pays = suits_classes(plan) && doubles <= MOST_CLASS_DOUBLES &&
                efp_loop_is_on(LOOP_GROUP_EXPONENTS) &&
                plan->depth >= efp_piece_size(plan->engine, depth, 40);
    return pays ? doubles : 0;
}

/* Adds the upper or the lower sums of n of a class's bins, from `first` on, to the levels. */
static efp_status add_class_sums(bin_table *table, efp_loaded_block *loaded, const double *sums,
                                 size_t first, size_t n) {
    const stream_set *set = table->plan->sets;
    size_t width = (size_t)class_width(table->plan);
    int64_t *indices = table->scratch->class_indices;
    for (size_t i = 0; i < padded(n); i++) indices[i] = (int64_t)(i < n ? first + i : table->size);
    efp_bin_indices to = {.indices = indices, .n = n, .nowhere = (int64_t)table->size};
    block_terms block = {table, loaded, &to, 0, {NULL}};
    for (int k = 0; k < set->count; k++) {
        double *stream = efp_loaded_output(loaded, PAIR_HIGH + k);
        size_t place = k < set->checked ? (size_t)k : width - 1;
        for (size_t i = 0; i < n; i++) stream[i] = sums[(first + i) * 2 * width + place];
        block.streams[k] = stream;
    }
    return add_streams(&block);
}

/* Moves the sums by class of exponent to the levels. It overwrites the loaded block. */
static efp_status empty_classes(bin_table *table, efp_loaded_block *loaded) {
    size_t width = 2 * (size_t)class_width(table->plan);
    size_t length = table->map.count * width;
    efp_status status = EFP_OK;
    for (size_t number = EXPONENT_CLASSES; table->class_additions && number-- > 0 && !status;) {
        if (!(table->class_pairs >> number / 2 & 1)) continue;
        double *bins = first_bin(table->classes) + number * table->class_doubles;
        for (size_t copy = 1; copy < table->copies; copy++) {
            const double *other = bins + copy * copy_length(table->size) * width;
            for (size_t i = 0; i < length; i++) bins[i] += other[i];
        }
        for (size_t first = 0; first < table->map.count && !status; first += loaded->capacity) {
            size_t n = LEAST(table->map.count - first, loaded->capacity);
            if (are_zeros(bins + first * width, n * width)) continue;
            status = add_class_sums(table, loaded, bins, first, n);
            if (!status) status = add_class_sums(table, loaded, bins + width / 2, first, n);
        }
    }
    table->class_pairs = table->class_additions = 0;
    return status;
}

/* Returns false, and adds nothing, if a value fits no class, or there is no memory. */
static bool add_to_classes(bin_table *table, efp_loaded_block *loaded, const efp_bin_indices *to) {
    const efp_bin_loops *loops = table->kernel->group->bins;
    size_t doubles = table->class_doubles;
    if (!table->classes)
        table->classes = malloc(EXPONENT_CLASSES * doubles * sizeof(double) + CACHE_LINE);
    if (!table->classes) return false;
    efp_exponent_addition addition = {.bins = first_bin(table->classes),
                                      .width = class_width(table->plan),
                                      .copies = table->copies,
                                      .copy_pitch = copy_length(table->size),
                                      .values = efp_loaded_doubles(loaded, VALUE_FIRST),
                                      .counts = table->plan->sets->count > 1 ? count_stream(loaded)
                                                                             : NULL,
                                      .takes_nan = table->has_poison,
                                      .n = to->n,
                                      .indices = table->scratch->class_indices,
                                      .upcoming = table->scratch->upcoming};
    uint64_t pairs = loops->index_by_exponent(&addition, to->indices);
    if (!pairs) return false;
    efp_count_loop(LOOP_GROUP_EXPONENTS);
    for (uint64_t fresh = pairs & ~table->class_pairs; fresh; fresh &= fresh - 1) {
        size_t pair = (size_t)__builtin_ctzll(fresh);
        memset(first_bin(table->classes) + 2 * pair * doubles, 0, 2 * doubles * sizeof(double));
    }
    table->class_pairs |= pairs;
    table->class_additions += addition.n;
    PRECONDITION(table->class_additions <= MOST_EXACT_ADDITIONS);
    loops->add_by_exponent(&addition);
    return true;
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

/* Most blocks have no NaN to skip, and looking is quicker than selecting and counting. */
static void look_for_nan(bin_table *table, efp_loaded_block *loaded) {
    if (loaded->filter != DROP_NAN || loaded->streams[VALUE_SECOND].data ||
        loaded->streams[COVARIATE_FIRST].data || !loaded->streams[VALUE_FIRST].data)
        return;
    if (table->blocks_unlooked > 0) {
        table->blocks_unlooked--;
    } else if (table->kernel->group->are_below(efp_loaded_doubles(loaded, VALUE_FIRST),
                                               loaded->size, INFINITY)) {
        loaded->filter = KEEP_ALL;
    } else {
        table->blocks_unlooked = BLOCKS_AFTER_NAN;
    }
}

/* If `to` has fewer elements than the block, the block's list has their places. The classes are
 * emptied before their sums could round (lemma "classes of exponents"). */
static efp_status add_block(bin_table *table, efp_loaded_block *loaded, const efp_bin_indices *to) {
    efp_status status = EFP_OK;
    look_for_nan(table, loaded);
    efp_loaded_select(loaded);
    if (to->n < loaded->size) keep_listed(loaded, to->n);
    if (has_power_bins(table)) return add_to_power_bins(table, loaded, to);
    if (table->class_doubles && !to->run_count && add_to_classes(table, loaded, to)) {
        size_t most =
            efp_piece_size(table->plan->engine, (size_t)LOWER_BOUND(MOST_EXACT_ADDITIONS), 100);
        return table->class_additions + loaded->capacity > most ? empty_classes(table, loaded)
                                                                : EFP_OK;
    }
    efp_count_loop(to->run_count ? LOOP_GROUP_RUNS : LOOP_GROUP_BINS);
    if (efp_form_is_wide(loaded->input->form) && loaded->streams[VALUE_FIRST].data)
        status = split_squares(&(block_terms){table, loaded, to, 0, {NULL}});
    for (int set = 0; set < table->plan->set_count && !status; set++) {
        block_terms block = {table, loaded, to, set, {NULL}};
        status = find_streams(&block);
        if (!status) status = add_streams(&block);
    }
    return status;
}
