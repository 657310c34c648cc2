/* An assertion that NDEBUG cannot remove. */
#ifndef EFP_TESTS_CHECK_H
#define EFP_TESTS_CHECK_H

#include <stdio.h>
#include <stdlib.h>

static inline _Noreturn void fail_check(const char *file, int line, const char *condition) {
    (void)fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
    abort();
}

#define CHECK(condition) ((condition) ? (void)0 : fail_check(__FILE__, __LINE__, #condition))

#endif
