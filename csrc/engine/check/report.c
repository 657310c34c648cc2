/* What the checking build prints: a failure at once, and at exit what it has checked. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "../engine.h"

/* A bit for each efp_counted_loop. */
typedef uint64_t loop_set;
_Static_assert(COUNTED_LOOPS <= 64, "a loop_set must hold every loop");

#define LOOP_NAME(name) #name,
static const char *const loop_names[] = {EACH_COUNTED_LOOP(LOOP_NAME, LOOP_NAME, LOOP_NAME)};

static const char *name_of(efp_form form) {
    static const char *const names[FORMS] = {[TOTAL] = "sum",
                                             [TRIPLE_TOTAL] = "sum of triple products",
                                             [MEAN] = "mean",
                                             [VARIANCE] = "variance",
                                             [STD] = "standard deviation",
                                             [NORM] = "norm",
                                             [COVARIANCE] = "covariance",
                                             [CORRELATION] = "correlation",
                                             [REGRESSION] = "regression",
                                             [SKEWNESS] = "skewness",
                                             [KURTOSIS] = "kurtosis",
                                             [RMSE] = "RMSE"};
    return efp_form_is_known(form) && names[form] ? names[form] : "statistic";
}

typedef struct {
    size_t results, totals, balls;
    struct {
        size_t calls, balls, exact_balls;
        double largest_ratio;
    } of[COUNTED_LOOPS];
} tally;

static pthread_mutex_t report_lock = PTHREAD_MUTEX_INITIALIZER;
static tally seen;

#define SAY(...) (void)fprintf(stderr, __VA_ARGS__)

void efp_fail_precondition(const char *condition, const char *function, const char *file,
                           int line) {
    SAY("efp: %s:%d: a precondition of %s does not hold: %s\n", file, line, function, condition);
    abort();
}

static void *allocated(void *memory) {
    PRECONDITION(memory);
    return memory;
}

static void say_loops(loop_set loops) {
    for (int loop = 0; loop < COUNTED_LOOPS; loop++) {
        if (loops >> loop & 1) SAY(" %s", loop_names[loop]);
    }
    SAY("\n");
}

static void say_ball(const efp_tested_ball *ball, loop_set loops) {
    SAY("efp: the ball %a + %a + %a, within %a and times %a * %a, from the loops", ball->parts[0],
        ball->parts[1], ball->parts[2], ball->bound, ball->factors[0], ball->factors[1]);
    say_loops(loops);
}

static void say_call(loop_set loops) {
    SAY("efp: the call ran the loops");
    say_loops(loops);
}

static void note_ball(tally *call, loop_set loops, bool is_exact, double ratio) {
    call->balls++;
    for (int loop = 0; loop < COUNTED_LOOPS; loop++) {
        if (!(loops >> loop & 1)) continue;
        call->of[loop].balls++;
        call->of[loop].exact_balls += is_exact;
        call->of[loop].largest_ratio = GREATEST(call->of[loop].largest_ratio, ratio);
    }
}

/* `loops` are those of the caller's own call. A replay in another type may run others. */
static void note_call(const tally *call, loop_set loops) {
    pthread_mutex_lock(&report_lock);
    seen.results += call->results;
    seen.totals += call->totals;
    seen.balls += call->balls;
    for (int loop = 0; loop < COUNTED_LOOPS; loop++) {
        if (!(loops >> loop & 1)) continue;
        seen.of[loop].calls++;
        seen.of[loop].balls += call->of[loop].balls;
        seen.of[loop].exact_balls += call->of[loop].exact_balls;
        seen.of[loop].largest_ratio =
            GREATEST(seen.of[loop].largest_ratio, call->of[loop].largest_ratio);
    }
    pthread_mutex_unlock(&report_lock);
}

__attribute__((destructor)) static void report(void) {
    SAY("efp: %zu results, %zu totals and %zu balls checked\n", seen.results, seen.totals,
        seen.balls);
    bool has_heading = false;
    for (int loop = 0; loop < COUNTED_LOOPS; loop++) {
        if (seen.of[loop].calls == 0) continue;
        if (!has_heading)
            SAY("%-24s %10s %10s %10s  %s\n", "efp: loop", "calls", "balls", "exact",
                "largest error / bound");
        has_heading = true;
        SAY("%-24s %10zu %10zu %10zu  %.3g\n", loop_names[loop], seen.of[loop].calls,
            seen.of[loop].balls, seen.of[loop].exact_balls, seen.of[loop].largest_ratio);
    }
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
extern efp_marked_bound __start_efp_bounds[], __stop_efp_bounds[];

__attribute__((visibility("default"))) efp_marked_bound *efp_marked_bounds(size_t *count) {
    *count =
        ((uintptr_t)__stop_efp_bounds - (uintptr_t)__start_efp_bounds) / sizeof(efp_marked_bound);
    return __start_efp_bounds;
}
