/* Compares the totals that a call keeps with those of an exact pass. */
#include "../engine.h"

/* Returns what the call should leave in its totals, or NULL if it fails. */
static efp_totals *right_totals(efp_check *check, engine_call call, const efp_engine *callers) {
    efp_engine engine = engine_for(EXACT_PASS, callers);
    efp_totals *right = NULL;
    efp_status status = efp_totals_combine(NULL, call.kept, 1, &right, NULL);
    PRECONDITION(status == EFP_OK);
    call.kept = right;
    check->pass = EXACT_PASS;
    if (make_call(call, &engine, NULL, (efp_target){0}) == EFP_OK) return right;
    efp_destroy(right);
    return NULL;
}

static void get_total(mpq_t to, const efp_totals *totals, int plane, size_t index) {
    efp_number number;
    efp_totals_get(totals, plane, index, &number);
    set_from_digits(to, &number);
}

/* Returns whether there are any. */
static bool say_differences(const efp_totals *given, const efp_totals *right, size_t index,
                            unsigned planes) {
    bool differs = false;
    mpq_t error, sum;
    mpq_inits(error, sum, NULL);
    EACH_BIT(plane, planes) {
        get_total(error, given, plane, index);
        get_total(sum, right, plane, index);
        mpq_sub(error, error, sum);
        if (mpq_sgn(error) == 0) continue;
        differs = true;
        SAY("efp: total %zu: a %s of about %a is off by about %a\n", index,
            is_count(plane) ? "count" : "sum", mpq_get_d(sum), mpq_get_d(error));
    }
    mpq_clears(error, sum, NULL);
    return differs;
}

static bool is_poisoned(const efp_totals *totals, size_t index) {
    bool has_poison = false;
    EACH_BIT(plane, efp_totals_planes(totals)) {
        efp_number count;
        efp_totals_get(totals, plane, index, &count);
        has_poison |= plane % PLANES_PER_QUANTITY != FINITE && efp_number_normalize(&count) != 0;
    }
    return has_poison;
}

/* Any poison makes a statistic of two variables or of wide sums NaN, so their loops keep only its
 * counts. */
static unsigned planes_that_matter(engine_call call, const efp_totals *right, size_t index) {
    const efp_operand *operands = call.input->operands;
    if (!(operands[COVARIATE].data || efp_form_is_wide(call.input->form)) ||
        !is_poisoned(call.kept, index) || !is_poisoned(right, index))
        return efp_totals_planes(call.kept) | efp_totals_planes(right);
    return 1U << plane_of(COUNT, FINITE) |
           (operands[WEIGHTS].data ? 0 : 1U << plane_of(WEIGHT_REAL, FINITE));
}

static void check_totals(efp_check *check, engine_call call, const efp_totals *right) {
    const efp_totals *given = call.kept;
    bool *same = allocated(calloc(given->count + 1, sizeof *same));
    efp_status status = efp_totals_compare(given, right, same, NULL);
    PRECONDITION(status == EFP_OK);
    for (size_t i = 0; i < given->count; i++) {
        if (same[i] || !say_differences(given, right, i, planes_that_matter(call, right, i)))
            continue;
        say_call(check->callers_loops);
        abort();
    }
    check->checked.totals += given->count;
    free(same);
}
