/* Asking, during a long loop, whether the caller wants it to stop. */
#ifndef EFP_POLL_H
#define EFP_POLL_H

#include "number.h"

typedef struct {
    bool (*interrupted)(void *context);
    void *context;
    size_t unpolled; /* elements done since it was last called */
} efp_poll;

/* To be called as elements are done. A loop with NULL for `poll` cannot be interrupted. */
EFP_INLINE efp_status efp_progress(efp_poll *poll, size_t elements) {
    enum { INTERVAL = 1 << 16 }; /* a few milliseconds of the slowest elements */
    if (!poll) return EFP_OK;
    poll->unpolled += elements;
    if (poll->unpolled < INTERVAL) return EFP_OK;
    poll->unpolled = 0;
    return poll->interrupted(poll->context) ? EFP_INTERRUPTED : EFP_OK;
}

#endif
