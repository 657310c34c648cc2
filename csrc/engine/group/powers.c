/* The estimate of a skewness or a kurtosis with no weights. Its table has one bin for all the sums
 * of a group, in place of sets and levels. */
#include <stdlib.h>

#include "table.h"

enum { RENORMALIZED_DEPTH = 8 }; /* elements of a block, for each bin, that repay a pass over all */

static bool suits_powers(const efp_input *input) {
    return efp_form_is_wide(input->form) && input->operands[VALUES].data &&
           !input->operands[WEIGHTS].data && efp_loop_is_on(LOOP_GROUP_POWERS);
}

static bool has_power_bins(const bin_table *table) {
    return table->plan->sums_powers && !table->totals;
}

/* Returns the first bin, or NULL if there is no memory. */
static double *use_power_bins(bin_table *table) {
    const size_t bytes = copy_length(table->size) * POWER_BIN * sizeof(double);
    if (!table->powers) {
        table->powers = calloc(bytes + CACHE_LINE, 1);
        if (!table->powers) return NULL;
        use_large_pages(table, (char *)first_bin(table->powers), bytes);
    }
    return first_bin(table->powers);
}

static efp_status add_to_power_bins(bin_table *table, efp_loaded_block *loaded,
                                    const efp_bin_indices *to) {
    efp_power_addition addition = {
        .bins = use_power_bins(table),
        .values = efp_loaded_doubles(loaded, VALUE_FIRST),
        .uppers =
            loaded->streams[VALUE_SECOND].data ? efp_loaded_doubles(loaded, VALUE_SECOND) : NULL,
        .counts = count_stream(loaded),
        .renormalized = RENORMALIZED_DEPTH * table->size <= to->n ? table->size : 0,
        .upcoming = table->scratch->upcoming};
    if (!addition.bins) return EFP_NO_MEMORY;
    efp_count_loop(LOOP_GROUP_POWERS);
    table->kernel->group->bins->add_powers(&addition, to);
    return EFP_OK;
}

/* A group whose first size is zero is constant, and its sums are exact (lemma "powers in bins"). */
static void summarize_powers(bin_table *table, size_t page, bool clears, int highest) {
    efp_summary *summaries = table->scratch->rounder.summaries;
    const efp_lanes lanes = bins_of_page(table, page);
    const size_t n = padded(lanes.n);
    double *bins = first_bin(table->powers) + lanes.first * POWER_BIN, *to = table->scratch->arena;
    uint64_t poison = 0;
    for (size_t i = 0; i < n; i++) {
        const double *bin = bins + i * POWER_BIN;
        const double lost = bin[POWER_SIZES] != 0 ? bin[POWER_COUNT] * UNDERFLOW_BOUND(DBL_MIN) : 0;
        for (size_t k = 0; k < POWER_PIVOT; k++) {
            const bool is_size = k >= POWER_SIZES && k < POWER_COUNT;
            to[k * n + i] = is_size ? bin[k] * UPPER_BOUND(0x1p-100) + lost : bin[k];
        }
        poison |= bits_of(bin[POWER_POISON]);
    }
    if (clears) memset(bins, 0, lanes.n * POWER_BIN * sizeof(double));
    EACH_BIT(q, 1U << WEIGHT_REAL | 1U << COUNT)
        efp_summary_add(&summaries[q], VALUE, to + POWER_COUNT * n, 1);
    if (poison) efp_summary_add(&summaries[SUM_REAL], POISON, to + POWER_POISON * n, 1);
    for (int power = 1; power <= highest; power++, to += n) {
        efp_summary *summary = &summaries[efp_place_of_power(power)];
        efp_summary_add(summary, VALUE, to, 1);
        efp_summary_add(summary, VALUE, to + POWER_LOWS * n, 1);
        efp_summary_add(summary, BOUND, to + POWER_SIZES * n, 1);
    }
}
