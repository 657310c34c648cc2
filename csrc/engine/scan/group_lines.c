/* Where the elements of each group lie along an axis, and how to make lines of them for a scan.
 *
 * Groups that are evenly spaced are lines already. Others are copied side by side. Those of about
 * one size then make a rectangle, padded with zeros, so that there are few scans. */
#include <stdlib.h>

#include "scan.h"

enum {
    IDS_AT_ONCE = 1 << 16, /* between polls */
    SCAN_COST = 1 << 10,   /* of starting one, in elements that could be copied instead */
    OCTAVE_BITS = 2,       /* four kinds of size in each, so that padding adds under a quarter */
    SIZE_KINDS = 64 << OCTAVE_BITS
};

/* Element i of row r is at first + r * pitch + i * step. The rows are the groups from `rank` on. */
typedef struct {
    size_t rank, groups, length, first, pitch, step;
} rectangle;

typedef struct {
    efp_poll *poll;
    const int64_t *ids;
    size_t n, lines, groups;
    int64_t *sizes, *ranked; /* by id, and the ids that are `met` in the order of the rectangles */
    rectangle *rectangles;
    size_t met, count, most;
    efp_status status;
} group_lines;

/* The end of the next ids to go through, from `first` on. It is `first` once there are none. */
static size_t next_ids(group_lines *work, size_t first) {
    const size_t n = LEAST(work->n - first, IDS_AT_ONCE);
    if (!work->status) work->status = efp_progress(work->poll, n);
    return work->status ? first : first + n;
}

/* Returns false if the id is -1, or was met before under this `mark`. */
static bool meet_group(group_lines *work, int64_t id, int64_t mark) {
    if ((uint64_t)id >= work->groups || work->sizes[id] == mark) return false;
    work->sizes[id] = mark;
    work->ranked[work->met++] = id;
    return true;
}

/* Neighbouring runs of one length make a rectangle. */
static bool add_run(group_lines *work, size_t first, size_t length) {
    if (!work->count || work->rectangles[work->count - 1].length != length) {
        if (work->count == work->most) return false;
        work->rectangles[work->count++] = (rectangle){work->met, 0, length, first, length, 1};
    }
    work->rectangles[work->count - 1].groups++;
    return meet_group(work, work->ids[first], -1);
}

static bool find_runs(group_lines *work) {
    const int64_t *ids = work->ids;
    size_t first = 0;
    work->met = work->count = 0;
    for (size_t i = 1, end; (end = next_ids(work, i)) > i;) {
        for (; i < end; i++) {
            if (ids[i] == ids[i - 1]) continue;
            if (!add_run(work, first, i - first)) return false;
            first = i;
        }
    }
    return add_run(work, first, work->n - first);
}

static bool find_turns(group_lines *work) {
    const int64_t *ids = work->ids;
    work->met = work->count = 0;
    while (work->met < LEAST(work->n, IDS_AT_ONCE) && meet_group(work, ids[work->met], -2)) {
    }
    const size_t period = work->met;
    if (period == 0) return false;
    for (size_t i = period, end; (end = next_ids(work, i)) > i; i = end) {
        if (memcmp(ids + i, ids + i - period, (end - i) * sizeof *ids) != 0) return false;
    }
    const size_t length = work->n / period, longer = work->n % period;
    work->rectangles[work->count++] =
        (rectangle){longer, period - longer, length, longer, 1, period};
    if (longer) work->rectangles[work->count++] = (rectangle){0, longer, length + 1, 0, 1, period};
    return true;
}

/* A counting sort. Each element takes the place at its group's cursor in `sizes`, and advances it.
 * One with no group gets -1, as does one past the `length`, if another thread has changed the ids.
 * `places` may be NULL. */
static void place_by_ids(group_lines *work, int64_t *restrict places, int64_t length) {
    const int64_t *ids = work->ids;
    int64_t *restrict cursors = work->sizes;
    for (size_t i = 0, end; (end = next_ids(work, i)) > i;) {
        for (; i < end; i++) {
            const uint64_t id = (uint64_t)ids[i];
            const int64_t place = id < work->groups ? cursors[id]++ : -1;
            if (places) places[i] = place < length ? place : -1;
        }
    }
}

/* Counting from the largest keeps the months of a year, say, in one rectangle. The kind is the
 * start of the bits of their ratio, which is a whole number in sixteenths. */
static size_t kind_of_size(int64_t size, int64_t largest) {
    const uint64_t ratio = size == largest ? 16 : (uint64_t)largest * 16 / (uint64_t)size;
    const int octave = 63 - __builtin_clzll(ratio);
    return ((size_t)(octave - 5) << OCTAVE_BITS) + (size_t)(ratio >> (octave - OCTAVE_BITS));
}

/* Rectangles that follow each other in a copy, whose length this returns. A kind joins the one
 * before if its padding then costs less than a scan. */
static size_t place_side_by_side(group_lines *work, int64_t *places) {
    int64_t *sizes = memset(work->sizes, 0, work->groups * sizeof *sizes), largest = 1;
    place_by_ids(work, NULL, 0);
    for (size_t id = 0; id < work->groups; id++) largest = GREATEST(largest, sizes[id]);
    rectangle *kinds = work->rectangles;
    const size_t kind_count = kind_of_size(1, largest) + 1;
    memset(kinds, 0, kind_count * sizeof *kinds);
    for (size_t id = 0; id < work->groups; id++) {
        if (!sizes[id]) continue;
        rectangle *kind = &kinds[kind_of_size(sizes[id], largest)];
        kind->groups++;
        kind->length = GREATEST(kind->length, (size_t)sizes[id]);
    }
    work->met = work->count = 0;
    for (size_t k = 0; k < kind_count; work->met += kinds[k++].groups) kinds[k].rank = work->met;
    for (size_t id = 0; id < work->groups; id++) {
        if (sizes[id]) work->ranked[kinds[kind_of_size(sizes[id], largest)].rank++] = (int64_t)id;
    }
    size_t end = 0, rank = 0;
    for (size_t k = 0; k < kind_count; k++) {
        const rectangle kind = kinds[k];
        if (!kind.groups) continue;
        const size_t padding = work->count ? kinds[work->count - 1].length - kind.length : 0;
        if (!work->count || padding * kind.groups > SCAN_COST / work->lines)
            kinds[work->count++] = (rectangle){rank, 0, kind.length, end, kind.length, 1};
        rectangle *last = &kinds[work->count - 1];
        last->groups += kind.groups;
        for (size_t i = 0; i < kind.groups; i++, end += last->length)
            sizes[work->ranked[rank++]] = (int64_t)end;
    }
    place_by_ids(work, places, (int64_t)end);
    return end;
}

/* Returns false if there is no memory. Free `rectangles`. */
static bool start_group_lines(group_lines *work) {
    work->most = LEAST(work->n * work->lines / SCAN_COST + 1, work->n);
    const size_t room = GREATEST(work->most, SIZE_KINDS);
    work->rectangles = malloc(room * sizeof(rectangle) + 2 * work->groups * sizeof(int64_t));
    if (!work->rectangles) return false;
    work->sizes = memset(work->rectangles + room, 0, work->groups * sizeof(int64_t));
    work->ranked = work->sizes + work->groups;
    return true;
}
