/* The fastest way we know to look at every byte once: the limit for any sum. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint64_t line __attribute__((vector_size(64)));

uint64_t plain_read(const char *bytes, size_t size) {
    enum { CHAINS = 4, AHEAD = 4096 };
    line seen[CHAINS] = {{0}};
    for (size_t i = 0; i + sizeof seen <= size; i += sizeof seen) {
        for (size_t chain = 0; chain < CHAINS; chain++) {
            line next;
            memcpy(&next, bytes + i + chain * sizeof next, sizeof next);
            __builtin_prefetch(bytes + i + chain * sizeof next + AHEAD);
            seen[chain] |= next;
        }
    }
    line all = seen[0] | seen[1] | seen[2] | seen[3];
    return all[0] | all[1] | all[2] | all[3] | all[4] | all[5] | all[6] | all[7];
}
