/* Groups and scans against plain reductions, for the terms that the reference cannot hold: triple
 * products, complex numbers and 64-bit integers, with masks. Then what the engine must refuse. */
#include "tests.h"

enum { LENGTH = 60, WINDOW = 5, GROUPS = LENGTH / WINDOW };

typedef struct {
    double values[2 * LENGTH];
    bool empty[LENGTH];
} results;

static efp_target target_of(results *room) {
    return (efp_target){(char *)room->values, room->empty};
}

/* Output i must be the reduction of elements i * step onwards: WINDOW of them, or with a step of
 * zero, i + 1. */
static void check_outputs(const efp_engine *engine, efp_input input, const efp_formula *formula,
                          size_t step, size_t outputs, const results *found) {
    results wanted = {0};
    input.axes[0].stride.of[OUTPUT] = 0;
    for (size_t i = 0; i < outputs; i++) {
        for (int operand = 0; operand < OPERANDS; operand++)
            input.origin.of[operand] = input.axes[0].stride.of[operand] * (ptrdiff_t)(i * step);
        input.origin.of[OUTPUT] = (ptrdiff_t)i;
        input.axes[0].length = step ? WINDOW : i + 1;
        CHECK(efp_reduce(engine, &input, efp_quantities_for(formula, true), NULL, formula,
                         target_of(&wanted)) == EFP_OK);
    }
    CHECK(memcmp((const char *)wanted.values, (const char *)found->values,
                 outputs * efp_result_size(formula)) == 0);
    CHECK(memcmp(wanted.empty, found->empty, outputs) == 0);
}

static void check_scans(const efp_engine *engine, efp_input input, const efp_formula *formula) {
    results found = {0};
    CHECK(efp_scan(engine, &input, 0, NULL, formula, target_of(&found)) == EFP_OK);
    check_outputs(engine, input, formula, 0, LENGTH, &found);
    CHECK(efp_scan(engine, &input,
                   &(efp_windows){WINDOW, WINDOW - 1, LENGTH - WINDOW + 1, NULL, NULL}, NULL,
                   formula, target_of(&found)) == EFP_OK);
    check_outputs(engine, input, formula, 1, LENGTH - WINDOW + 1, &found);
}

static void check_routes(const efp_engine *engine, efp_input input, const efp_formula *formula) {
    input.form = formula->form;
    if (!efp_form_is_wide(formula->form)) check_scans(engine, input, formula);

    int64_t ids[LENGTH];
    for (int i = 0; i < LENGTH; i++) ids[i] = i / WINDOW;
    efp_input grouped = input;
    grouped.operands[GROUP] = (efp_operand){.data = (const char *)ids, .type = EFP_INT64};
    grouped.axes[0].stride.of[GROUP] = sizeof *ids;
    grouped.axes[0].stride.of[OUTPUT] = 0;
    grouped.reduced = 1;
    grouped.groups.count = GROUPS;
    grouped.groups.step = 1;
    results found = {0};
    unsigned quantities = efp_quantities_for(formula, true);
    CHECK(efp_group(engine, &grouped, quantities, NULL, formula, target_of(&found)) == EFP_OK);
    check_outputs(engine, input, formula, WINDOW, GROUPS, &found);
    efp_totals *totals = NULL;
    found = (results){0};
    CHECK(efp_create(GROUPS, &totals) == EFP_OK);
    CHECK(efp_group(engine, &grouped, quantities, totals, NULL, (efp_target){0}) == EFP_OK);
    CHECK(efp_round(engine, totals, formula, target_of(&found)) == EFP_OK);
    check_outputs(engine, input, formula, WINDOW, GROUPS, &found);
    efp_destroy(totals);
}

static void check_forms(const efp_engine *engine, const efp_input *input) {
    const efp_operand *weights = &input->operands[WEIGHTS];
    for (efp_form form = TOTAL; efp_form_is_known(form); form++) {
        if (efp_form_has_covariate(form)) continue;
        if (efp_form_is_real(form) && weights->is_complex) continue;
        if (efp_form_is_wide(form) && input->operands[VALUES].is_complex) continue;
        efp_formula formula = {.form = form,
                               .type = EFP_FLOAT64,
                               .is_complex =
                                   !efp_form_is_real(form) &&
                                   (input->operands[VALUES].is_complex || weights->is_complex),
                               .count = efp_count_quantity(form, weights->data)};
        check_routes(engine, *input, &formula);
        formula.min_count = 3;
        formula.ddof = 1;
        check_routes(engine, *input, &formula);
    }
}

/* The same bytes are read as each kind of operand. */
static void check_operands(const efp_engine *engine, const sample *data, bool leaves_out) {
    static const efp_operand kinds[] = {{.type = EFP_FLOAT64},
                                        {.type = EFP_FLOAT32},
                                        {.type = EFP_INT64},
                                        {.type = EFP_FLOAT64, .is_complex = true}};
    enum { KINDS = sizeof kinds / sizeof *kinds };
    char mask[LENGTH];
    for (int i = 0; i < LENGTH; i++) mask[i] = (char)(i % 4 == 0 || i / 7 == 3);
    for (int pair = 0; pair < KINDS * (KINDS + 1); pair++) {
        efp_input input = {.dimensions = 1,
                           .reduced = 1,
                           .axes = {{LENGTH, {{[OUTPUT] = 1, [FIRST_MASK] = 1}}}},
                           .masks = {{mask, true}}};
        input.mask_count = leaves_out;
        input.skip_nan = input.conjugate = leaves_out;
        for (int operand = VALUES; operand <= (pair / KINDS < KINDS ? WEIGHTS : VALUES);
             operand++) {
            efp_operand kind = kinds[operand == VALUES ? pair % KINDS : pair / KINDS];
            kind.data = operand == VALUES ? data->values : data->weights;
            input.operands[operand] = kind;
            input.axes[0].stride.of[operand] = efp_types[kind.type].size << kind.is_complex;
        }
        check_forms(engine, &input);
    }
}

static void check_refusals(const efp_engine *engine) {
    const double values[LENGTH] = {0};
    results found = {0};
    efp_target target = target_of(&found);
    efp_formula unknown = {.form = TOTAL, .type = EFP_FLOAT64, .count = COUNT};
    while (efp_form_is_known(unknown.form)) unknown.form++;
    efp_input input;
    efp_input_vector(&input, EFP_FLOAT64, values, LENGTH);
    efp_totals *totals = NULL;
    CHECK(efp_create(LENGTH, &totals) == EFP_OK);
    CHECK(efp_reduce(engine, &input, 1U << SUM_REAL, NULL, &unknown, target) == EFP_BAD_ARGUMENT);
    CHECK(efp_reduce(engine, &input, efp_quantities_of(unknown.form), totals, NULL, target) ==
          EFP_BAD_ARGUMENT);
    CHECK(efp_round(engine, totals, &unknown, target) == EFP_BAD_ARGUMENT);
    CHECK(efp_scan(engine, &input, 0, NULL, &unknown, target) == EFP_BAD_ARGUMENT);
    CHECK(efp_group(engine, &input, 1U << SUM_REAL, totals, NULL, target) == EFP_BAD_ARGUMENT);
    efp_destroy(totals);

    efp_sweep request = {.adder = CHECKED, .filter = SWAP_BYTES};
    CHECK(engine->kernel->reduce->sweep(&request) == UNLISTED_VARIANT);
    static const efp_summary nothing[QUANTITIES];
    uint32_t unproved[LENGTH];
    CHECK(engine->kernel->ball->finish(&unknown, nothing, efp_page_lanes(0, LENGTH), target,
                                       unproved) == LENGTH);
}

void test_terms(void) {
    efp_engine engine;
    CHECK(efp_engine_start(&engine, NULL) == EFP_OK);
    check_refusals(&engine);
    engine.small_pieces = true;
    for (pattern kind = ORDINARY; kind < PATTERNS; kind++) {
        sample data = make_sample(kind, false, 2, LENGTH);
        engine.threads = 1 + (int)kind % 2;
        check_operands(&engine, &data, false);
        check_operands(&engine, &data, true);
        free_sample(&data);
    }
}
