#include "team.h"

enum {
    ELEMENTS_PER_THREAD = 1 << 20,
    POLL_INTERVAL = 1 << 25,
    BATCHES_PER_THREAD = 16,
    LARGEST_BATCH = 64
};

int efp_threads_for(const efp_engine *engine, double elements) {
    double most = LEAST(engine->threads, MAX_THREADS);
    double share = (double)efp_piece_size(engine, ELEMENTS_PER_THREAD, 16);
    return elements < 2 * share ? 1 : (int)LEAST(most, elements / share);
}

void efp_team_start(efp_team *team, const efp_engine *engine, int threads) {
    *team = (efp_team){.engine = engine,
                       .threads = threads,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .saved = fpu_enter()};
}

efp_status efp_team_finish(efp_team *team) {
    fpu_leave(team->saved);
    return (efp_status)atomic_load(&team->status);
}

static efp_status note(efp_team *team, efp_status status) {
    if (status) atomic_compare_exchange_strong(&team->status, &(int){EFP_OK}, (int)status);
    return (efp_status)atomic_load(&team->status);
}

efp_status efp_team_progress(efp_team *team, int thread, size_t elements) {
    const efp_engine *engine = team->engine;
    if (thread != 0 || !engine->interrupted) return note(team, EFP_OK);
    team->unpolled += elements;
    if (team->unpolled < POLL_INTERVAL) return note(team, EFP_OK);
    team->unpolled = 0;
    fpu_leave(team->saved); /* a signal handler runs in the caller's mode */
    bool stop = engine->interrupted(engine->context);
    team->saved = fpu_enter();
    return note(team, stop ? EFP_INTERRUPTED : EFP_OK);
}

typedef struct {
    efp_team *team;
    efp_task *task;
    void *context;
    size_t count, batch;
    atomic_size_t next;
    atomic_int joined;
} queue;

static void drain(queue *work, int thread) {
    for (;;) {
        size_t first = atomic_fetch_add(&work->next, work->batch);
        if (first >= work->count) return;
        for (size_t item = first; item < LEAST(first + work->batch, work->count); item++) {
            if (note(work->team, work->task(work->context, thread, item))) return;
        }
    }
}

static void *help(void *shared) {
    queue *work = shared;
    fpu_enter();
    drain(work, atomic_fetch_add(&work->joined, 1) + 1);
    return NULL;
}

efp_status efp_team_run(efp_team *team, size_t count, efp_task *task, void *context) {
    if (team->threads == 1 || count < 2) {
        efp_status status = EFP_OK;
        for (size_t item = 0; item < count && !status; item++) status = task(context, 0, item);
        return note(team, status);
    }
    size_t share = count / (size_t)team->threads / BATCHES_PER_THREAD;
    queue work = {.team = team,
                  .task = task,
                  .context = context,
                  .count = count,
                  .batch = LEAST(share + 1, LARGEST_BATCH)};
    pthread_t helpers[MAX_THREADS];
    int started = 0;
    /* A thread that cannot be started leaves its share to the others. */
    while (started < team->threads - 1 && pthread_create(&helpers[started], NULL, help, &work) == 0)
        started++;
    drain(&work, 0);
    while (started > 0) pthread_join(helpers[--started], NULL);
    return note(team, EFP_OK);
}
