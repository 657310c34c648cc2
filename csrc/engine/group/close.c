/* Empties a table of bins, a page at a time: into totals if it is exact, or else into results. */
#include <math.h>
#include <stdlib.h>

#include "table.h"

/* One page of one copy of a level. */
typedef struct {
    const stream_set *set;
    int level, width;
    double *bins;
    size_t n, doubles; /* of each bin, whose place k belongs to stream k % width */
} bin_page;

enum { MOST_BIN_PAGES = LEVELS * BIN_COPIES }; /* of one set */

/* Lists the parts of a page that are not all zeros. So memory that was never written stays so. */
static size_t list_bin_pages(const bin_table *table, int set, size_t page, bin_page *list) {
    const stream_set *streams = &table->plan->sets[set];
    efp_lanes bins = bins_of_page(table, page);
    size_t count = 0;
    for (int level = 0; level < LEVELS; level++) {
        double *own = table->sets[set].levels[level];
        for (size_t copy = 0; own && copy < table->copies; copy++) {
            bin_page found = {streams, level,  width_at(streams, level),
                              own,     bins.n, doubles_at(table, streams, level)};
            found.bins += (copy * copy_length(table->size) + bins.first) * found.doubles;
            list[count] = found;
            count += !are_zeros(found.bins, bins.n * found.doubles);
        }
    }
    return count;
}

EFP_INLINE void unpack(const double *restrict bins, size_t n, size_t width, double *restrict to) {
    for (size_t i = 0; i < n; i++) {
        for (size_t k = 0; k < width; k++) to[k * n + i] = bins[i * width + k];
    }
}

/* Moves each stream to an array of its own, padded(n) apart, and leaves zeros if it `clears`. */
static void take_streams(bin_page page, bool clears, double *to) {
    page.doubles == 1   ? unpack(page.bins, padded(page.n), 1, to)
    : page.doubles == 2 ? unpack(page.bins, padded(page.n), 2, to)
    : page.doubles == 4 ? unpack(page.bins, padded(page.n), 4, to)
                        : unpack(page.bins, padded(page.n), (size_t)2 * WIDEST_BIN, to);
    if (clears) memset(page.bins, 0, page.n * page.doubles * sizeof(double));
}

/* Adds one plane of a page of one set to the scratch rows. */
static void deposit_set(bin_table *table, int set, size_t page, int plane) {
    table_scratch *scratch = table->scratch;
    bin_page parts[MOST_BIN_PAGES];
    for (size_t i = list_bin_pages(table, set, page, parts); i-- > 0;) {
        bin_page part = parts[i];
        for (size_t k = 0; k < part.doubles; k++) {
            const efp_term *term = part.set->terms[(int)k % part.width];
            bool counts_nan = part.level == NAN_LEVEL;
            if (!term || plane != plane_of(term->quantity, counts_nan ? NANS : FINITE)) continue;
            for (size_t lane = 0; lane < part.n; lane++) {
                scratch->arena[lane] = part.bins[lane * part.doubles + k];
                part.bins[lane * part.doubles + k] = 0;
            }
            table->kernel->digits->deposit(&scratch->rows, scratch->arena, part.n,
                                           counts_nan ? 1 : term->sign,
                                           scratch->arena + padded(part.n));
        }
    }
}

static efp_status add_table_to_totals(bin_table *table) {
    const table_plan *plan = table->plan;
    unsigned quantities = 0;
    for (int i = 0; i < plan->terms.count; i++) quantities |= 1U << plan->terms.list[i].quantity;
    efp_status status = EFP_OK;
    for (size_t page = 0; page < pages_for(table->map.count) && !status; page++) {
        EACH_BIT(plane, planes_of_all(quantities)) {
            for (int set = 0; plane % PLANES_PER_QUANTITY <= NANS && set < plan->set_count; set++)
                deposit_set(table, set, page, plane);
            status = add_page_to_totals(table, plane, page);
            if (status) return status;
        }
        status = report_progress(table, (size_t)16 * PAGE_TOTALS);
    }
    return status;
}

/* How a table that estimates is rounded, and what that leaves. */
typedef struct {
    const group_call *call;
    bool is_reused; /* the table must be left empty */
    size_t unproved;
    size_t *numbers; /* NULL until needed; counts the unproved bins from 1, and is 0 for others */
} rounding;

/* Adding up to 2**50 magnitudes loses less than half of their sum. */
#define BOUND_SCALE 2

/* Returns how many arrays of the arena it filled. `fits` is cleared if the parts are too many. The
 * bounds are doubled, since they were rounded (lemma "levels of bins"). */
static size_t summarize_page(bin_table *table, size_t page, bool clears, bool *fits) {
    efp_summary *summaries = table->scratch->rounder.summaries;
    size_t arrays = 0;
    for (int set = 0; set < table->plan->set_count; set++) {
        bin_page parts[MOST_BIN_PAGES];
        for (size_t i = 0, count = list_bin_pages(table, set, page, parts); i < count; i++) {
            bin_page part = parts[i];
            double *lanes = table->scratch->arena + arrays * padded(part.n);
            take_streams(part, clears, lanes);
            arrays += part.doubles;
            for (size_t k = 0; k < part.doubles; k++, lanes += padded(part.n)) {
                const efp_term *term = part.set->terms[(int)k % part.width];
                if (!term || are_zeros(lanes, part.n)) continue;
                efp_summary *summary = &summaries[term->quantity];
                *fits &= part.level == BOUND_LEVEL
                             ? efp_summary_add(summary, BOUND, lanes, UPPER_BOUND(BOUND_SCALE))
                             : efp_summary_add(summary, VALUE, lanes, term->sign);
                if (table->has_poison && part.level == 0 && (int)k < part.set->checked &&
                    !is_count_term(term))
                    *fits &= efp_summary_add(summary, POISON, lanes, term->sign);
            }
        }
    }
    return arrays;
}

/* Returns false unless a lane's sums are finite and have lost nothing. */
static bool read_exactly(table_scratch *scratch, size_t lane) {
    efp_exact_clear(&scratch->exact);
    for (int q = 0; q < QUANTITIES; q++) {
        const efp_summary *summary = &scratch->rounder.summaries[q];
        for (int i = 0; i < summary->count[BOUND]; i++) {
            if (summary->parts[BOUND][i].lanes[lane] != 0) return false;
        }
        for (int i = 0; i < summary->count[VALUE]; i++) {
            efp_part part = summary->parts[VALUE][i];
            if (!isfinite(part.lanes[lane])) return false;
            efp_number_add_double(&scratch->exact.finite[q], part.scale * part.lanes[lane]);
        }
    }
    return true;
}

static efp_status mark_unproved(const bin_table *table, rounding *how, size_t bin) {
    if (!how->numbers) how->numbers = calloc(table->size + 1, sizeof(size_t));
    if (how->numbers) how->numbers[bin] = ++how->unproved;
    return how->numbers ? EFP_OK : EFP_NO_MEMORY;
}

/* Sums can be exact and still cancel too much for balls. Their data need not be read again. */
static efp_status round_page(bin_table *table, rounding *how, size_t page) {
    table_scratch *scratch = table->scratch;
    const group_call *call = how->call;
    bool can_prove = !table->may_have_overflowed;
    for (int q = 0; q < QUANTITIES; q++) efp_summary_clear(&scratch->rounder.summaries[q]);
    if (table->powers) {
        summarize_powers(table, page, how->is_reused, efp_highest_power(call->input->form));
    } else if (!summarize_page(table, page, how->is_reused, &can_prove) &&
               efp_zeros_are_done(&call->formula, call->target.empty != NULL)) {
        return EFP_OK;
    }
    size_t unproved =
        can_prove ? finish_page(call, &scratch->rounder, table->map, bins_of_page(table, page))
                  : bins_of_page(table, page).n;
    efp_status status = EFP_OK;
    for (size_t i = 0; i < unproved && !status; i++) {
        size_t lane = can_prove ? scratch->rounder.unproved[i] : i, bin = page * PAGE_TOTALS + lane;
        if (can_prove && efp_loop_is_on(LOOP_GROUP_EXACT_BINS) && read_exactly(scratch, lane)) {
            efp_count_loop(LOOP_GROUP_EXACT_BINS);
            status = efp_exact_round(&scratch->exact, &call->formula, call->target,
                                     output_of(table->map, bin));
        } else {
            status = mark_unproved(table, how, bin);
        }
    }
    return status ? status : report_progress(table, unproved * EFP_DIGITS);
}

static efp_status round_table(bin_table *table, rounding *how) {
    efp_status status = EFP_OK;
    for (size_t page = 0; page < pages_for(table->map.count) && !status; page++) {
        status = round_page(table, how, page);
        if (!status) status = report_progress(table, (size_t)4 * PAGE_TOTALS);
    }
    table->has_poison = table->may_have_overflowed = false;
    return status;
}
