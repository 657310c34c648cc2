/* What the checking build does in place of each call of the engine. The caller's own call comes
 * last, since its outputs may overwrite its input. */
#include "../reduce/sections.h"

static replay *start_check(engine_call call, const efp_engine *engine) {
    replay *work = allocated(calloc(1, sizeof *work));
    work->call = call;
    work->engine = engine;
    work->check.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    efp_running_check = &work->check;
    return work;
}

static void end_check(replay *work, bool is_checked) {
    efp_check *check = &work->check;
    if (is_checked) note_call(&check->checked, check->callers_loops);
    for (size_t i = 0; i < check->exact_count; i++) mpq_clear(check->exacts[i].value.rational);
    free(check->exacts);
    efp_running_check = NULL;
    free(work);
}

static double *exact_values(replay *work, const efp_formula *formula, efp_target target) {
    work->formula = *formula;
    work->formula.parts_apart = 0;
    /* The number of an entry needs a float, which stands in for a float16. A double stands in for
     * an integer. */
    bool is_narrow = formula->type == EFP_FLOAT16 || formula->type == EFP_FLOAT32;
    work->check.type = work->formula.type = is_narrow ? EFP_FLOAT32 : EFP_FLOAT64;
    work->check.callers_type = formula->type;
    work->marks_empty = target.empty;
    find_outputs(work);
    return run_passes(work);
}

static efp_status make_checked_call(engine_call call, const efp_engine *engine,
                                    const efp_formula *formula, efp_target target) {
    replay *work = start_check(call, engine);
    fpu_state saved = fpu_enter();
    efp_totals *right = call.kept ? right_totals(&work->check, call, engine) : NULL;
    double *exacts = formula && !call.kept ? exact_values(work, formula, target) : NULL;
    fpu_leave(saved);
    work->check.pass = CALLERS_PASS;
    efp_status status = make_call(call, engine, formula, target);
    saved = fpu_enter();
    if (!status && right) check_totals(&work->check, call, right);
    if (!status && exacts) check_outputs(work, exacts, formula, target);
    if (status == EFP_INTEGER_OVERFLOW && exacts) check_overflow(work);
    end_check(work, !status && (right || exacts));
    fpu_leave(saved);
    efp_destroy(right);
    free(exacts);
    return status;
}

efp_status efp_checked_reduce(const efp_engine *engine, const efp_input *input, unsigned quantities,
                              efp_totals *totals, const efp_formula *formula, efp_target target) {
    return make_checked_call((engine_call){REDUCE, input, quantities, totals, NULL, NULL}, engine,
                             formula, target);
}

efp_status efp_checked_multiply(const efp_engine *engine, const efp_input *input,
                                unsigned quantities, efp_totals *totals, const efp_formula *formula,
                                efp_target target) {
    return make_checked_call((engine_call){MULTIPLY, input, quantities, totals, NULL, NULL}, engine,
                             formula, target);
}

efp_status efp_checked_group(const efp_engine *engine, const efp_input *input, unsigned quantities,
                             efp_totals *totals, const efp_formula *formula, efp_target target) {
    return make_checked_call((engine_call){GROUP_BY, input, quantities, totals, NULL, NULL}, engine,
                             formula, target);
}

efp_status efp_checked_sparse(const efp_engine *engine, const efp_input *input, unsigned quantities,
                              efp_totals *totals, const efp_formula *formula, efp_target target) {
    return make_checked_call((engine_call){GROUP_BY, input, quantities, totals, NULL, NULL}, engine,
                             formula, target);
}

efp_status efp_checked_scan(const efp_engine *engine, const efp_input *input,
                            const efp_windows *windows, const efp_totals *start,
                            const efp_formula *formula, efp_target target) {
    return make_checked_call((engine_call){SCAN, input, 0, NULL, start, windows}, engine, formula,
                             target);
}

efp_status efp_checked_round(const efp_engine *engine, const efp_totals *totals,
                             const efp_formula *formula, efp_target target) {
    return make_checked_call((engine_call){.function = ROUND, .given = totals}, engine, formula,
                             target);
}

efp_status efp_checked_add_in_place(const efp_engine *engine, efp_totals *totals,
                                    efp_operand values, int sign) {
    efp_input input;
    efp_input_vector(&input, values.type, values.data, totals->count);
    input.operands[VALUES] = values;
    engine_call call = {REDUCE, &input, 1U << SUM_REAL, NULL, NULL, NULL};
    replay *work = start_check(call, engine);
    efp_status status = efp_create(totals->count, &call.kept);
    PRECONDITION(status == EFP_OK);
    efp_totals *terms = right_totals(&work->check, call, engine);
    efp_totals *right = NULL;
    if (terms) (void)efp_totals_combine(totals, terms, sign, &right, NULL);
    efp_destroy(terms);
    efp_destroy(call.kept);
    call.kept = totals;
    work->check.pass = CALLERS_PASS;
    status = efp_add_in_place(engine, totals, values, sign);
    fpu_state saved = fpu_enter();
    if (!status && right) check_totals(&work->check, call, right);
    end_check(work, !status && right);
    fpu_leave(saved);
    efp_destroy(right);
    return status;
}

bool efp_checked_sections_sum(efp_sections *plan, unsigned quantities, efp_exact *exact) {
    efp_engine engine = {.kernel = plan->kernel, .threads = 1};
    efp_input input = *plan->input;
    input.origin.of[OUTPUT] = 0;
    replay *work =
        start_check((engine_call){REDUCE, &input, quantities, NULL, NULL, NULL}, &engine);
    bool is_summed = efp_sections_sum(plan, quantities, exact);
    efp_totals *given = NULL;
    if (is_summed) {
        efp_status status = efp_create(1, &given);
        PRECONDITION(status == EFP_OK);
        work->call.kept = given;
        efp_totals *right = right_totals(&work->check, work->call, &engine);
        status = efp_exact_store(exact, given, 0);
        PRECONDITION(right && status == EFP_OK);
        work->check.callers_loops = (loop_set)1 << LOOP_SMALL_SECTIONS;
        check_totals(&work->check, work->call, right);
        efp_destroy(right);
    }
    efp_destroy(given);
    end_check(work, is_summed);
    return is_summed;
}
