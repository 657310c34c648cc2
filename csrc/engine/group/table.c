/* The layout and the memory of a table of bins. */
#include "table.h"

#include <stdlib.h>

static bool is_count_term(const efp_term *term) { return term->factors[0] == KEPT; }

static int streams_of(const efp_term *term, const efp_input *input) {
    if (term->count == 1) return 1;
    bool has_low = efp_product_has_low(&(efp_loaded_block){.input = input}, term);
    return (term->count - 1) * (1 + has_low);
}

/* A square of 64-bit integers has the product of their halves twice. One term can stand for both.
 */
static void join_equal_terms(efp_terms *terms) {
    for (int i = 1; i < terms->count; i++) {
        efp_term *term = &terms->list[i];
        if (term->count != 2 || term->factors[0] != VALUE_SECOND || term->factors[1] != VALUE_FIRST)
            continue;
        term[-1].sign *= 2;
        memmove(term, term + 1, (size_t)(--terms->count - i) * sizeof *term);
    }
}

static void plan_sets(table_plan *plan, const efp_input *input) {
    plan->has_doubles = false;
    for (int operand = 0; operand < GROUP; operand++)
        plan->has_doubles |=
            input->operands[operand].data && input->operands[operand].type == EFP_FLOAT64;
    join_equal_terms(&plan->terms);
    plan->set_count = 0;
    for (int i = 0; i < plan->terms.count; i++) {
        const efp_term *term = &plan->terms.list[i];
        if (term->wide) continue; /* which no bin takes */
        int streams = streams_of(term, input);
        stream_set *set = plan->sets;
        while (set < plan->sets + plan->set_count && set->count + streams > WIDEST_BIN) set++;
        if (set == plan->sets + plan->set_count) plan->sets[plan->set_count++] = (stream_set){0};
        while (streams-- > 0) set->terms[set->count++] = term;
        set->has_product |= term->count > 1;
        if (!is_count_term(term)) set->checked = set->count;
    }
}

static bool starts_term(const stream_set *set, int stream) {
    return stream == 0 || set->terms[stream] != set->terms[stream - 1];
}

/* Counts are exact at the first level. */
static int width_at(const stream_set *set, int level) {
    return set->count > 2 ? WIDEST_BIN : level ? set->checked : set->count;
}

/* The last level's errors are not wanted. */
static int checked_at(const bin_table *table, const stream_set *set, int level) {
    return level == (table->totals ? NAN_LEVEL : BOUND_LEVEL) ? 0 : set->checked;
}

/* Of one bin. */
static size_t doubles_at(const bin_table *table, const stream_set *set, int level) {
    return (size_t)bin_doubles(width_at(set, level), checked_at(table, set, level));
}

/* In bins. The rounding reads whole vectors. */
static size_t copy_length(size_t size) { return padded(size) + LANE_PADDING; }

static size_t pages_for(size_t bins) { return (bins + PAGE_TOTALS - 1) / PAGE_TOTALS; }

/* The odd line keeps the lists off the same cache sets. */
static size_t list_length(const table_plan *plan) {
    return padded(plan->capacity) + (size_t)3 * LANE_PADDING;
}

/* For tables of up to `size` bins. */
static size_t scratch_bytes(const table_plan *plan, size_t size) {
    size_t lanes = LEAST(size, PAGE_TOTALS);
    size_t arrays = (size_t)plan->set_count * BIN_COPIES * 3 * WIDEST_BIN; /* with the bounds */
    return ((3 * WIDEST_BIN + 1) * list_length(plan) + arrays * padded(lanes)) * sizeof(double) +
           efp_rows_bytes(lanes);
}

static void start_scratch(table_scratch *scratch, const table_plan *plan, size_t size,
                          const void *worker, double *memory) {
    size_t lanes = LEAST(size, PAGE_TOTALS);
    scratch->worker = worker;
    for (int i = 0; i < 2 * WIDEST_BIN; i++, memory += list_length(plan))
        scratch->errors[i / WIDEST_BIN][i % WIDEST_BIN] = memory;
    scratch->class_indices = (int64_t *)memory;
    scratch->spare = memory + list_length(plan);
    memory += (WIDEST_BIN + 1) * list_length(plan);
    scratch->rows = efp_rows_at(memory, lanes);
    scratch->arena = (double *)((char *)memory + efp_rows_bytes(lanes));
}

static void start_table(bin_table *table, const table_plan *plan, table_scratch *scratch,
                        size_t size, size_t copies, efp_totals *totals) {
    memset(table, 0, offsetof(bin_table, sets) + (size_t)plan->set_count * sizeof *table->sets);
    table->plan = plan;
    table->kernel = plan->engine->kernel;
    table->scratch = scratch;
    table->size = size;
    table->copies = copies;
    table->totals = totals;
}

static void release_table(bin_table *table) {
    free(table->classes);
    free(table->powers);
    for (int set = 0; set < table->plan->set_count; set++) free(table->sets[set].memory);
    for (int plane = 0; table->totals && plane < PLANES; plane++) {
        for (size_t page = 0; table->remainders[plane] && page < pages_for(table->size); page++)
            free(table->remainders[plane][page].rows.digits);
        free(table->remainders[plane]);
    }
}

static efp_status report_progress(const bin_table *table, size_t elements) {
    return efp_team_progress(table->plan->team, table->scratch->worker, elements);
}

/* Scattered writes to a large table wait mostly for the translation of addresses. A table that may
 * stay almost empty must stay untouched. Others are touched here, since one block would take all
 * their faults with no chance of an interrupt. The team remembers one. */
static void use_large_pages(const bin_table *table, char *memory, size_t bytes) {
    if (table->plan->depth < table->size / 16 || !efp_use_large_pages(memory, bytes)) return;
    for (size_t at = -(uintptr_t)memory % LARGE_PAGE;
         at < bytes && !report_progress(table, LARGE_PAGE); at += LARGE_PAGE)
        ((volatile char *)memory)[at] = 0;
}

/* So that no bin straddles two cache lines. */
static double *first_bin(double *memory) {
    return (double *)((char *)memory + -(uintptr_t)memory % CACHE_LINE);
}

static size_t level_bytes(const bin_table *table, int set, int level) {
    size_t doubles = doubles_at(table, &table->plan->sets[set], level);
    return table->copies * copy_length(table->size) * doubles * sizeof(double);
}

/* Returns the first bin of a level that is to be added to, or NULL if there is no memory.
 *
 * glibc keeps free memory up to twice the largest block that it has seen freed. With the levels
 * apart, each call would give its memory back, and take longer to fault it in than to add. */
static double *use_level(bin_table *table, int set, int level) {
    double **bins = &table->sets[set].levels[level];
    if (*bins) return *bins;
    size_t bytes = CACHE_LINE, start = 0;
    for (int other = 0; other <= (table->totals ? NAN_LEVEL : BOUND_LEVEL); other++) {
        bytes += level_bytes(table, set, other);
        if (other < level) start += level_bytes(table, set, other);
    }
    char **memory = &table->sets[set].memory;
    if (!*memory) *memory = calloc(bytes, 1);
    if (!*memory) return NULL;
    *bins = first_bin((double *)(*memory + start));
    use_large_pages(table, (char *)*bins, level_bytes(table, set, level));
    return *bins;
}

/* For n > 0. */
static bool are_zeros(const double *values, size_t n) {
    return bits_of(*values) == 0 &&
           memcmp((const char *)values, (const char *)(values + 1), (n - 1) * sizeof(double)) == 0;
}

static efp_lanes bins_of_page(const bin_table *table, size_t page) {
    return efp_page_lanes(page * PAGE_TOTALS, table->map.count);
}
