/* Sharing one call's work among threads. They live only as long as the work, so a fork or a
 * concurrent call has nothing to disturb. */
#ifndef EFP_ENGINE_ITERATE_TEAM_H
#define EFP_ENGINE_ITERATE_TEAM_H

#include <pthread.h>
#include <stdatomic.h>

#include "../engine.h"

enum { MAX_THREADS = 64 };

/* A worker is one thread's state: `size` bytes, and `extra` more that start on a cache line. */
typedef struct {
    size_t size, extra;
    void (*start)(void *context, void *worker, char *extra);
    void (*release)(void *worker); /* may be NULL */
} efp_worker_kind;

typedef struct {
    const efp_engine *engine;
    int threads;
    atomic_int status; /* the first failure */
    pthread_mutex_t lock;
    void (*release)(void *worker);
    void *workers[MAX_THREADS]; /* the first is the calling thread's */
} efp_team;

/* How many threads are repaid by work that takes as long as a plain sum of `elements`. */
int efp_threads_for(const efp_engine *engine, double elements);

/* Fresh memory takes far fewer faults in large pages. Returns whether it is to get them. */
enum { LARGE_PAGE = 2 << 20 };
bool efp_use_large_pages(char *memory, size_t bytes);

/* Destroy the team even if this fails. */
efp_status efp_team_create(efp_team *team, const efp_engine *engine, int threads,
                           efp_worker_kind kind, void *context);
void efp_team_destroy(efp_team *team);

typedef efp_status efp_task(void *context, void *worker, size_t item);

/* Runs items 0 to count - 1 until one fails, in the floating-point mode that the kernels need. */
efp_status efp_team_run(efp_team *team, size_t count, efp_task *task, void *context);
/* The same on the calling thread alone, so that each item may run the team itself. */
efp_status efp_team_run_alone(efp_team *team, size_t count, efp_task *task, void *context);

/* To be called as elements are done. Returns a reason to stop, if there is one. */
efp_status efp_team_progress(efp_team *team, const void *worker, size_t elements);

/* For the calls that a worker makes of the engine. They have one thread, and stop with the team. */
typedef struct {
    efp_engine engine;
    efp_poll poll;
    efp_team *team;
    const void *worker;
} efp_worker_engine;

void efp_worker_engine_start(efp_worker_engine *own, efp_team *team, const void *worker);

/* How many pieces of up to `most` a length has. */
EFP_INLINE size_t pieces_of(size_t length, size_t most) { return (length + most - 1) / most; }

EFP_INLINE void efp_team_lock(efp_team *team) {
    if (team->threads > 1) pthread_mutex_lock(&team->lock);
}

EFP_INLINE void efp_team_unlock(efp_team *team) {
    if (team->threads > 1) pthread_mutex_unlock(&team->lock);
}

#endif
