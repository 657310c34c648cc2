/* Every loop of every kernel against the plain reference, in every floating-point mode. */
#include <math.h>

#include "reference.h"
#include "tests.h"

enum { GROUPS = 11, WINDOW = 3 };

typedef enum { SUM, DOT, AVERAGE, VAR, STATISTICS } statistic;
typedef enum { REDUCED, BY_ID, BY_BIN, PREFIXES, WINDOWS } route;

static bool is_grouped(route way) { return way == BY_ID || way == BY_BIN; }
static bool is_scan(route way) { return way == PREFIXES || way == WINDOWS; }

typedef struct {
    const sample *data;
    statistic what;
    route way;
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

static double solve(const problem *task, const plain_sum sums[2], size_t count) {
    bool single = task->data->single;
    if (count == 0 && (task->what == AVERAGE || task->what == VAR)) return NAN;
    return task->what == VAR
               ? plain_variance(sums[0], sums[1], (int64_t)count, single)
               : plain_quotient(sums[0], task->what == AVERAGE ? (int64_t)count : 1, single);
}

static void solve_line(const problem *task, size_t line) {
    plain_sum sums[2] = {0};
    for (size_t step = 0; step < task->length; step++) {
        add_element(task, line, step, sums);
        if (task->way == PREFIXES) {
            task->expected[position(task, line, step, task->data->columns)] =
                solve(task, sums, step + 1);
        } else if (task->way == WINDOWS && step + WINDOW <= task->length) {
            plain_sum window[2] = {0};
            for (size_t i = 0; i < WINDOW; i++) add_element(task, line, step + i, window);
            task->expected[position(task, line, step, window_columns(task))] =
                solve(task, window, WINDOW);
        }
    }
    if (task->way == REDUCED) task->expected[line] = solve(task, sums, task->length);
}

static void solve_groups(const problem *task) {
    plain_sum sums[GROUPS][2] = {0};
    size_t counts[GROUPS] = {0};
    for (size_t i = 0; i < task->length; i++) {
        task->ids[i] = (int32_t)(i * i / 7 % GROUPS);
        int bin = 0;
        for (int edge = 1; edge < GROUPS; edge++) bin += edges[edge] <= task->ids[i];
        int group = task->way == BY_BIN ? bin : task->ids[i];
        add_element(task, 0, i, sums[group]);
        counts[group]++;
    }
    for (int group = 0; group < GROUPS; group++)
        task->expected[group] = solve(task, sums[group], counts[group]);
}

/* With `totals`, the sums are kept there first, and rounded from there. */
static efp_status compute(const problem *task, const efp_engine *engine, efp_totals *totals,
                          efp_target target) {
    static const efp_form forms[] = {
        [SUM] = TOTAL, [DOT] = TOTAL, [AVERAGE] = MEAN, [VAR] = VARIANCE};
    route way = task->way;
    efp_form form = forms[task->what];
    efp_input input = input_of(task->data, task->reduced, task->what == DOT, is_scan(way));
    efp_formula formula = {.form = form,
                           .type = input.operands[VALUES].type,
                           .count = efp_count_quantity(form, task->what == DOT)};
    unsigned quantities = efp_quantities_of(form);
    if (way == WINDOWS) input.axes[0].stride.of[OUTPUT] = (ptrdiff_t)window_columns(task);
    efp_windows windows = {WINDOW, WINDOW - 1, task->length + 1 - WINDOW, NULL, NULL};
    if (is_scan(way))
        return efp_scan(engine, &input, way == WINDOWS ? &windows : NULL, NULL, &formula, target);
    if (!totals) return efp_reduce(engine, &input, quantities, NULL, &formula, target);
    if (is_grouped(way)) {
        input.operands[GROUP] = (efp_operand){.data = (const char *)task->ids, .type = EFP_INT32};
        input.axes[0].stride.of[GROUP] = (ptrdiff_t)(task->data->columns * sizeof(int32_t));
        input.axes[1].stride.of[GROUP] = sizeof(int32_t);
        input.axes[0].stride.of[OUTPUT] = input.axes[1].stride.of[OUTPUT] = 0;
        input.reduced = 3;
        input.groups.count = totals->count;
        input.groups.step = 1;
        input.groups.edges = way == BY_BIN ? edges : NULL;
    }
    efp_status status = (is_grouped(way) ? efp_group : efp_reduce)(engine, &input, quantities,
                                                                   totals, NULL, (efp_target){0});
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
        (void)fprintf(
            stderr,
            "%s, mode %d, flags %d, kept %d, statistic %d by route %d over axes %u, pattern %d, "
            "%zu-byte %zu x %zu: output %zu is %a, not %a\n",
            engine->kernel->name, mode, engine->flags_work, keeps, task->what, task->way,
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

static void check_operation(const sample *data, statistic what, route way, unsigned reduced,
                            int modes, int threads) {
    size_t n = data->rows * data->columns;
    size_t lines = reduced == ALONG_ROWS ? data->rows : data->columns;
    if (reduced == WHOLE) lines = 1;
    problem task = {
        data, what, way, reduced, lines, n / lines, .outputs = is_grouped(way) ? GROUPS : lines};
    if (is_grouped(way) ? reduced != WHOLE : way == WINDOWS && reduced == WHOLE) return;
    if (is_scan(way)) task.outputs = n - (way == WINDOWS ? lines * (WINDOW - 1) : 0);
    task.expected = calloc(task.outputs, sizeof(double));
    task.ids = calloc(n, sizeof(int32_t));
    CHECK(task.expected && task.ids);
    if (is_grouped(way)) solve_groups(&task);
    for (size_t line = 0; line < lines && !is_grouped(way); line++) solve_line(&task, line);
    if (!is_grouped(way)) check_everywhere(&task, false, modes, threads);
    if (!is_scan(way)) check_everywhere(&task, true, modes, threads);
    free(task.expected);
    free(task.ids);
}

static void check_sample(sample data, route last, int modes, int threads) {
    for (route way = REDUCED; way <= last; way++) {
        for (statistic what = SUM; what < STATISTICS; what++) {
            for (unsigned reduced = DOWN_COLUMNS; reduced <= WHOLE; reduced++)
                check_operation(&data, what, way, reduced, modes, threads);
        }
    }
    free_sample(&data);
}

void test_engine(void) {
    for (pattern kind = ORDINARY; kind < PATTERNS; kind++) {
        for (int single = 0; single < 2; single++) {
            check_sample(make_sample(kind, single, 3, 5), WINDOWS, MODES, 1);
            check_sample(make_sample(kind, single, 19, 37), WINDOWS, MODES, 1);
            /* Several blocks. */
            check_sample(make_sample(kind, single, 67, 281), BY_BIN, 1, 1);
        }
    }
    /* Enough for two threads. */
    sample large = make_sample(ORDINARY, false, 1031, 2053);
    check_operation(&large, SUM, REDUCED, WHOLE, 1, 2);
    check_operation(&large, SUM, REDUCED, DOWN_COLUMNS, 1, 2);
    free_sample(&large);
}
