/* Sharing one call's work among threads. They live only as long as the work, so a fork or a
 * concurrent call has nothing to disturb. */
#ifndef EFP_TEAM_H
#define EFP_TEAM_H

#include <pthread.h>
#include <stdatomic.h>

#include "engine.h"

enum { MAX_THREADS = 64 };

typedef struct {
    const efp_engine *engine;
    int threads;
    atomic_int status; /* the first failure */
    size_t unpolled;   /* elements that the calling thread has done since it last polled */
    pthread_mutex_t lock;
    fpu_state saved;
} efp_team;

/* How many threads `elements` would repay. */
int efp_threads_for(const efp_engine *engine, double elements);

/* Between these two, the floating-point mode is the one that the kernels need. */
void efp_team_start(efp_team *team, const efp_engine *engine, int threads);
efp_status efp_team_finish(efp_team *team);

/* Thread 0 is the caller. */
typedef efp_status efp_task(void *context, int thread, size_t item);

/* Runs items 0 to count - 1 until one fails, on all threads. */
efp_status efp_team_run(efp_team *team, size_t count, efp_task *task, void *context);

/* To be called as elements are done. Returns a reason to stop, if there is one. */
efp_status efp_team_progress(efp_team *team, int thread, size_t elements);

EFP_INLINE void efp_team_lock(efp_team *team) {
    if (team->threads > 1) pthread_mutex_lock(&team->lock);
}

EFP_INLINE void efp_team_unlock(efp_team *team) {
    if (team->threads > 1) pthread_mutex_unlock(&team->lock);
}

#endif
