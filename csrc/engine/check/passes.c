/* A call that rounds is made several times into outputs of its own: for its results, for each
 * output's exact value, and for its balls. An output that then differs from its result holds the
 * number of an entry in the log. */
#include <math.h>

#include "../engine.h"

/* Bounds are themselves rounded, and a ball means no more than this (lemma "ball"). */
#define LARGEST_RATIO (1 + 0x1p-16)

typedef struct {
    enum { REDUCE, MULTIPLY, GROUP_BY, SCAN, ROUND } function;
    const efp_input *input;
    unsigned quantities;
    efp_totals *kept;
    const efp_totals *given;
    const efp_windows *windows;
} engine_call;

/* A call with no polling, whose results are floats or doubles, with their parts side by side. */
typedef struct {
    efp_check check;
    engine_call call;
    const efp_engine *engine;
    efp_formula formula;
    bool marks_empty, has_no_outputs;
    ptrdiff_t first_output;
    size_t outputs, values;
} replay;

static efp_status make_call(engine_call call, const efp_engine *engine, const efp_formula *formula,
                            efp_target target) {
    if (call.function == ROUND) return efp_round(engine, call.given, formula, target);
    if (call.function == MULTIPLY)
        return efp_multiply(engine, call.input, call.quantities, call.kept, formula, target);
    if (call.function == SCAN)
        return efp_scan(engine, call.input, call.windows, call.given, formula, target);
    if (call.input->matrix.starts.data)
        return efp_sparse(engine, call.input, call.quantities, call.kept, formula, target);
    return (call.function == REDUCE ? efp_reduce : efp_group)(engine, call.input, call.quantities,
                                                              call.kept, formula, target);
}

/* Exact values rest neither on the status flags nor on an optional loop. */
static efp_engine engine_for(pass_kind pass, const efp_engine *callers) {
    efp_engine engine = *callers;
    engine.poll = NULL;
    engine.flags_work &= pass != EXACT_PASS;
    return engine;
}

static void cover_outputs(replay *work, size_t length, ptrdiff_t step, bool is_summed) {
    ptrdiff_t reach = length ? (ptrdiff_t)(length - 1) * step : 0;
    work->first_output += LEAST(reach, 0);
    work->outputs += (size_t)llabs(reach);
    work->has_no_outputs |= length == 0 && !is_summed;
}

static void find_outputs(replay *work) {
    const efp_input *input = work->call.input;
    const efp_windows *windows = work->call.windows;
    work->first_output = input ? input->origin.of[OUTPUT] : 0;
    work->outputs = input ? 1 : work->call.given->count;
    for (int axis = 0; input && axis < input->dimensions; axis++) {
        bool is_reduced = input->reduced >> axis & 1;
        cover_outputs(work, windows && is_reduced ? windows->count : input->axes[axis].length,
                      input->axes[axis].stride.of[OUTPUT],
                      is_reduced && work->call.function != SCAN);
    }
    if (work->call.function == GROUP_BY)
        cover_outputs(work, input->groups.count, input->groups.step, false);
    work->values = work->has_no_outputs ? 0 : work->outputs << work->formula.is_complex;
}

/* Returns the values, or NULL if the call fails. */
static double *run_pass(replay *work, pass_kind pass) {
    size_t size = efp_result_size(&work->formula);
    double *values = allocated(calloc(work->values + 1, sizeof *values));
    bool *empty = allocated(calloc(work->outputs + 1, sizeof *empty));
    efp_target target = {(char *)values - work->first_output * (ptrdiff_t)size,
                         work->marks_empty ? empty - work->first_output : NULL};
    work->check.pass = pass;
    work->check.ball_count = 0;
    recent_loops = 0;
    efp_engine engine = engine_for(pass, work->engine);
    efp_status status = make_call(work->call, &engine, &work->formula, target);
    for (size_t i = work->values; work->formula.type == EFP_FLOAT32 && i-- > 0;) {
        float narrow = 0;
        memcpy(&narrow, (char *)values + i * sizeof narrow, sizeof narrow);
        values[i] = narrow;
    }
    free(empty);
    if (status) free(values);
    return status ? NULL : values;
}

static bool are_same(const replay *work, double a, double b) {
    if (work->formula.type == EFP_FLOAT32) {
        a = (float)a;
        b = (float)b;
    }
    return bits_of(a) == bits_of(b) || (isnan(a) && isnan(b));
}

#define FAIL(work, value, ...)                                                                \
    (SAY("efp: value %zu of a %s: ", value, name_of((work)->formula.form)), SAY(__VA_ARGS__), \
     abort())

static void check_ball(replay *work, size_t i, const ball_entry *entry, const exact_entry *exact) {
    const efp_tested_ball *ball = &entry->ball;
    double ratio = exact->is_special ? 0 : error_over_bound(ball, &exact->value);
    bool rounds_wrong = ball->is_proved && !are_same(work, ball->result, exact->rounded);
    if (rounds_wrong || !(ratio <= LARGEST_RATIO)) say_ball(ball, entry->loops);
    if (!(ratio <= LARGEST_RATIO)) FAIL(work, i, "the error is %g times the bound\n", ratio);
    if (rounds_wrong)
        FAIL(work, i, "%a was proved, but %a is right\n", ball->result, exact->rounded);
    note_ball(&work->check.checked, entry->loops, ball->bound == 0, ratio);
}

static void check_balls(replay *work, const double *results, const double *exacts) {
    efp_check *check = &work->check;
    double *balls = run_pass(work, BALLS_PASS);
    for (size_t i = 0; balls && i < work->values; i++) {
        size_t ball = number_in(balls[i], check->ball_count);
        size_t exact = number_in(exacts[i], check->exact_count);
        bool has_ball = !are_same(work, balls[i], results[i]);
        bool has_exact = !are_same(work, exacts[i], results[i]);
        if ((has_ball && ball == SIZE_MAX) || (has_exact && exact == SIZE_MAX))
            FAIL(work, i, "it is %a, %a and %a in three passes\n", results[i], balls[i], exacts[i]);
        /* The first pass has checked the proved balls. */
        if (has_ball && exact != SIZE_MAX &&
            (check->forced < 0 || !check->balls[ball].ball.is_proved))
            check_ball(work, i, &check->balls[ball], &check->exacts[exact]);
        if (has_exact && !are_same(work, results[i], check->exacts[exact].rounded))
            FAIL(work, i, "it is %a, but %a is right\n", results[i], check->exacts[exact].rounded);
    }
    free(balls);
}

/* Returns the values of the exact pass, or NULL if the call fails. */
static double *run_passes(replay *work) {
    efp_check *check = &work->check;
    double *results = run_pass(work, RESULTS_PASS);
    double *exacts = results ? run_pass(work, EXACT_PASS) : NULL;
    for (check->forced = -1; exacts && check->forced < check->unproved_count; check->forced++)
        check_balls(work, results, exacts);
    free(check->balls);
    free(results);
    return exacts;
}
