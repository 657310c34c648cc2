#include "team.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

enum {
    THREAD_COST = 360000, /* of starting and joining one, in elements of a plain sum */
    YIELDS = 200,         /* before a sleep, since waking takes as long as most waits */
    POLL_WORK = 1 << 20,
    BATCHES_PER_THREAD = 16,
    LARGEST_BATCH = 64,
    SECOND = 1000000000, /* in nanoseconds */
    NAP = SECOND / 100
};

/* Threads start one after another, so n of them take elements / n + n THREAD_COST. */
int efp_threads_for(const efp_engine *engine, double elements) {
    if (engine->threads < 2) return 1;
    double best = sqrt(elements / (double)efp_piece_size(engine, THREAD_COST, 8));
    return (int)GREATEST(LEAST(best, LEAST(engine->threads, MAX_THREADS)), 1);
}

bool efp_use_large_pages(char *memory, size_t bytes) {
    if (bytes < (size_t)2 * LARGE_PAGE) return false;
#ifdef MADV_HUGEPAGE
    size_t at = -(uintptr_t)memory % LARGE_PAGE;
    return !madvise(memory + at, (bytes - at) / LARGE_PAGE * LARGE_PAGE, MADV_HUGEPAGE);
#else
    (void)memory;
    return false;
#endif
}

efp_status efp_team_create(efp_team *team, const efp_engine *engine, int threads,
                           efp_worker_kind kind, void *context) {
    team->engine = engine;
    team->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    team->release = kind.release;
    atomic_init(&team->status, EFP_OK);
    /* One block, since glibc would give several back to the system after every call. */
    size_t each = (kind.size + kind.extra) / CACHE_LINE * CACHE_LINE + (size_t)2 * CACHE_LINE;
    char *memory = team->workers[0] = malloc((size_t)threads * each);
    for (team->threads = 0; memory && team->threads < threads; team->threads++, memory += each) {
        char *end = memory + kind.size;
        team->workers[team->threads] = memory;
        kind.start(context, memory, end + -(uintptr_t)end % CACHE_LINE);
    }
    return memory ? EFP_OK : EFP_NO_MEMORY;
}

void efp_team_destroy(efp_team *team) {
    for (int thread = 0; team->release && thread < team->threads; thread++)
        team->release(team->workers[thread]);
    if (team->threads > 0) free(team->workers[0]);
}

static efp_status keep_first_failure(efp_team *team, efp_status status) {
    if (status) atomic_compare_exchange_strong(&team->status, &(int){EFP_OK}, (int)status);
    return (efp_status)atomic_load(&team->status);
}

efp_status efp_team_progress(efp_team *team, const void *worker, size_t elements) {
    bool polls = worker == team->workers[0] && !atomic_load(&team->status);
    return keep_first_failure(team, polls ? efp_progress(team->engine->poll, elements) : EFP_OK);
}

static bool team_has_stopped(void *context) {
    const efp_worker_engine *own = context;
    return efp_team_progress(own->team, own->worker, POLL_WORK) != EFP_OK;
}

void efp_worker_engine_start(efp_worker_engine *own, efp_team *team, const void *worker) {
    *own = (efp_worker_engine){*team->engine, {team_has_stopped, own, 0}, team, worker};
    own->engine.threads = 1;
    own->engine.poll = &own->poll;
}

typedef struct {
    efp_team *team;
    efp_task *task;
    void *context;
    size_t count, batch;
    atomic_size_t next;
    atomic_int joined;
    atomic_int finished; /* changed under the team's lock */
    pthread_cond_t has_finished;
    IF_CHECKING(struct efp_check *check;)
} queue;

static void drain(queue *work, void *worker) {
    for (;;) {
        size_t first = atomic_fetch_add(&work->next, work->batch);
        if (first >= work->count) return;
        for (size_t item = first; item < LEAST(first + work->batch, work->count); item++) {
            if (keep_first_failure(work->team, work->task(work->context, worker, item))) return;
        }
    }
}

static void *thread_main(void *shared) {
    queue *work = shared;
    IF_CHECKING(efp_running_check = work->check);
    fpu_enter();
    drain(work, work->team->workers[atomic_fetch_add(&work->joined, 1) + 1]);
    efp_team_lock(work->team);
    work->finished++;
    pthread_cond_signal(&work->has_finished);
    efp_team_unlock(work->team);
    return NULL;
}

/* Another thread's last item may be long, and only the calling thread can poll. */
static void poll_until_finished(queue *work, int started) {
    efp_team *team = work->team;
    for (int i = 0; i < YIELDS && work->finished < started; i++) sched_yield();
    for (bool waits = work->finished < started; waits;) {
        struct timespec until;
        (void)timespec_get(&until, TIME_UTC);
        until = (struct timespec){until.tv_sec + (until.tv_nsec + NAP) / SECOND,
                                  (until.tv_nsec + NAP) % SECOND};
        efp_team_lock(team);
        /* NOLINTNEXTLINE(bugprone-spuriously-wake-up-functions,cert-con36-c,cert-con54-cpp) */
        if (work->finished < started)
            pthread_cond_timedwait(&work->has_finished, &team->lock, &until);
        waits = work->finished < started;
        efp_team_unlock(team);
        if (waits) efp_team_progress(team, team->workers[0], POLL_WORK);
    }
}

efp_status efp_team_run_alone(efp_team *team, size_t count, efp_task *task, void *context) {
    efp_status status = EFP_OK;
    fpu_state saved = fpu_enter();
    for (size_t item = 0; item < count && !status; item++)
        status = task(context, team->workers[0], item);
    fpu_leave(saved);
    return keep_first_failure(team, status);
}

efp_status efp_team_run(efp_team *team, size_t count, efp_task *task, void *context) {
    if (team->threads == 1 || count < 2) return efp_team_run_alone(team, count, task, context);
    size_t share = count / (size_t)team->threads / BATCHES_PER_THREAD;
    queue work = {.team = team,
                  .task = task,
                  .context = context,
                  .count = count,
                  .batch = LEAST(share + 1, LARGEST_BATCH),
                  .has_finished = PTHREAD_COND_INITIALIZER};
    IF_CHECKING(work.check = efp_running_check);
    pthread_t others[MAX_THREADS];
    int started = 0;
    /* A thread that cannot be started leaves its share to the others. */
    while (started < team->threads - 1 &&
           pthread_create(&others[started], NULL, thread_main, &work) == 0)
        started++;
    fpu_state saved = fpu_enter();
    drain(&work, team->workers[0]);
    poll_until_finished(&work, started);
    fpu_leave(saved);
    while (started > 0) pthread_join(others[--started], NULL);
    pthread_cond_destroy(&work.has_finished);
    return keep_first_failure(team, EFP_OK);
}
