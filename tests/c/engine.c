/* Every loop of every kernel against the plain reference, in every floating-point mode. */
#include "reference.h"
#include "tests.h"

enum { GROUPS = 11, WINDOW = 3 };

typedef enum { SUM, DOT, AVERAGE, VAR, BY_ID, BY_BIN, PREFIXES, WINDOWS } operation;

typedef struct {
    const sample *data;
    operation what;
    unsigned reduced;
    size_t lines, length, outputs;
    double *expected;
    int32_t *ids;
} problem;

static const double edges[GROUPS + 1] = {-0.5, 0.5, 2, 3, 3.25, 5, 6, 7, 8, 9, 10, 12};

/* Element `step` of line `line` has this index in C order, if rows have `columns` elements. */
static size_t position(const problem *task, size_t line, size_t step, size_t columns) {
    return task->reduced == DOWN_COLUMNS ? step * columns + line : line * columns + step;
}

static void add_element(const problem *task, size_t line, size_t step, plain_sum sums[2]) {
    const sample *data = task->data;
    size_t i = position(task, line, step, data->columns);
    double value = element(data->values, data->single, i);
    plain_add(&sums[0], value, task->what == DOT ? element(data->weights, data->single, i) : 1);
    if (task->what == VAR) plain_add(&sums[1], value, value);
}

static size_t window_columns(const problem *task) {
    return task->data->columns - (task->reduced == ALONG_ROWS ? WINDOW - 1 : 0);
}

static void solve_line(const problem *task, size_t line) {
    bool single = task->data->single;
    int64_t count = (int64_t)task->length;
    plain_sum sums[2] = {0};
    for (size_t step = 0; step < task->length; step++) {
        add_element(task, line, step, sums);
        if (task->what == PREFIXES) {
            task->expected[position(task, line, step, task->data->columns)] =
                plain_quotient(sums[0], 1, single);
        } else if (task->what == WINDOWS && step + WINDOW <= task->length) {
            plain_sum window[2] = {0};
            for (size_t i = 0; i < WINDOW; i++) add_element(task, line, step + i, window);
            task->expected[position(task, line, step, window_columns(task))] =
                plain_quotient(window[0], 1, single);
        }
    }
    if (task->what > VAR) return;
    task->expected[line] = task->what == VAR
                               ? plain_variance(sums[0], sums[1], count, single)
                               : plain_quotient(sums[0], task->what == AVERAGE ? count : 1, single);
}

static void solve_groups(const problem *task) {
    plain_sum sums[GROUPS] = {0};
    for (size_t i = 0; i < task->length; i++) {
        task->ids[i] = (int32_t)(i * i / 7 % GROUPS);
        int bin = 0;
        for (int edge = 1; edge < GROUPS; edge++) bin += edges[edge] <= task->ids[i];
        int group = task->what == BY_BIN ? bin : task->ids[i];
        plain_add(&sums[group], element(task->data->values, task->data->single, i), 1);
    }
    for (int group = 0; group < GROUPS; group++)
        task->expected[group] = plain_quotient(sums[group], 1, task->data->single);
}

static efp_status compute_groups(const problem *task, const efp_engine *engine,
                                 efp_totals *totals) {
    efp_input input = input_of(task->data, WHOLE, true, false);
    input.operands[WEIGHTS].data = task->data->values;
    input.operands[VALUES] = (efp_operand){.data = (const char *)task->ids, .type = EFP_INT32};
    input.axes[0].stride.of[VALUES] = (ptrdiff_t)(task->data->columns * sizeof(int32_t));
    input.axes[1].stride.of[VALUES] = sizeof(int32_t);
    return efp_group(engine, &input, task->what == BY_BIN ? edges : NULL, totals);
}

/* With `totals`, the sums are kept there first, and rounded from there. */
static efp_status compute(const problem *task, const efp_engine *engine, efp_totals *totals,
                          efp_target target) {
    operation what = task->what;
    efp_input input = input_of(task->data, task->reduced, what == DOT, what >= PREFIXES);
    efp_formula formula = {.type = input.operands[VALUES].type, .count = COUNT};
    unsigned quantities = 1U << SUM_REAL;
    if (what == AVERAGE || what == VAR) {
        formula.form = what == AVERAGE ? MEAN : VARIANCE;
        formula.count = WEIGHT_REAL;
        quantities |= 1U << WEIGHT_REAL | (what == VAR ? 1U << SQUARES : 0);
    }
    if (what == WINDOWS) input.axes[0].stride.of[OUTPUT] = (ptrdiff_t)window_columns(task);
    if (what >= PREFIXES)
        return efp_scan(engine, &input, what == WINDOWS ? WINDOW : 0, NULL, &formula, target);
    if (!totals) return efp_reduce(engine, &input, quantities, NULL, &formula, target);
    efp_status status = what >= BY_ID
                            ? compute_groups(task, engine, totals)
                            : efp_reduce(engine, &input, quantities, totals, NULL, (efp_target){0});
    return status ? status : efp_round(engine, totals, &formula, target);
}

/* Returns the totals, if asked to keep them. */
static efp_totals *check_once(const problem *task, const efp_engine *engine, int mode, bool keeps,
                              bool digests) {
    const sample *data = task->data;
    efp_totals *totals = NULL;
    size_t size = data->single ? sizeof(float) : sizeof(double);
    char *results = calloc(task->outputs, size);
    CHECK(results && (!keeps || efp_create(task->outputs, &totals) == EFP_OK));
    enter_mode(mode);
    CHECK(compute(task, engine, totals, (efp_target){.values = results}) == EFP_OK);
    leave_mode();
    for (size_t i = 0; i < task->outputs; i++) {
        double result = element(results, data->single, i);
        if (bits_of(result) == bits_of(task->expected[i])) continue;
        (void)fprintf(stderr,
                      "%s, mode %d, flags %d, kept %d, operation %d over axes %u, pattern %d, "
                      "%zu-byte %zu x %zu: output %zu is %a, not %a\n",
                      engine->kernel->name, mode, engine->flags_work, keeps, task->what,
                      task->reduced, data->kind, size, data->rows, data->columns, i, result,
                      task->expected[i]);
        abort();
    }
    if (digests) digest_bytes(results, task->outputs * size);
    if (digests && keeps) digest_totals(totals);
    free(results);
    return totals;
}

/* Machines differ in their kernels, so one run is digested and the rest must match it. */
static void check_everywhere(const problem *task, bool keeps, int modes, int threads) {
    static const char *const kernels[] = {"generic", "avx2", "avx512"};
    efp_totals *first = NULL;
    for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++) {
        efp_engine engine;
        if (efp_engine_start(&engine, kernels[k]) == EFP_BAD_KERNEL && k > 0) continue;
        engine.threads = threads;
        for (int run = 0; run <= modes; run++) {
            if (run == modes) engine.flags_work = false; /* as under some emulators */
            bool is_first = k == 0 && run == 0;
            efp_totals *totals =
                check_once(task, &engine, MODES - 1 - run % modes, keeps, is_first);
            if (is_first) {
                first = totals;
            } else if (keeps) {
                CHECK(have_same_bytes(first, totals));
                efp_destroy(totals);
            }
        }
    }
    efp_destroy(first);
}

static void check_operation(const sample *data, operation what, unsigned reduced, int modes,
                            int threads) {
    size_t n = data->rows * data->columns;
    bool is_grouped = what == BY_ID || what == BY_BIN;
    size_t lines = reduced == ALONG_ROWS ? data->rows : data->columns;
    if (reduced == WHOLE) lines = 1;
    problem task = {data, what, reduced, lines, n / lines, .outputs = is_grouped ? GROUPS : lines};
    if (is_grouped ? reduced != WHOLE : what == WINDOWS && reduced == WHOLE) return;
    if (what >= PREFIXES) task.outputs = n - (what == WINDOWS ? lines * (WINDOW - 1) : 0);
    task.expected = calloc(task.outputs, sizeof(double));
    task.ids = calloc(n, sizeof(int32_t));
    CHECK(task.expected && task.ids);
    if (is_grouped) solve_groups(&task);
    for (size_t line = 0; line < lines && !is_grouped; line++) solve_line(&task, line);
    if (!is_grouped) check_everywhere(&task, false, modes, threads);
    if (what < PREFIXES) check_everywhere(&task, true, modes, threads);
    free(task.expected);
    free(task.ids);
}

static void check_sample(sample data, operation last, int modes, int threads) {
    for (operation what = SUM; what <= last; what++) {
        for (unsigned reduced = DOWN_COLUMNS; reduced <= WHOLE; reduced++)
            check_operation(&data, what, reduced, modes, threads);
    }
    free_sample(&data);
}

void test_engine(void) {
    for (pattern kind = ORDINARY; kind < PATTERNS; kind++) {
        for (int single = 0; single < 2; single++) {
            check_sample(make_sample(kind, single, 3, 5), WINDOWS, MODES, 1);
            check_sample(make_sample(kind, single, 19, 37), WINDOWS, MODES, 1);
            /* Several panels. */
            check_sample(make_sample(kind, single, 67, 281), BY_BIN, 1, 1);
        }
    }
    /* Enough for two threads. */
    sample large = make_sample(ORDINARY, false, 1031, 2053);
    check_operation(&large, SUM, WHOLE, 1, 2);
    check_operation(&large, SUM, DOWN_COLUMNS, 1, 2);
    free_sample(&large);
}
