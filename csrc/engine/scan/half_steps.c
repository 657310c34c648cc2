/* The weights of the trapezoid rule: half the distances between coordinates, in two doubles. */
#include "scan.h"

enum {
    STEPS_AT_ONCE = 1 << 16, /* elements between polls */
    STEPS_CONVERTED = 512,   /* at once, if the kernel cannot read them in place */
    POINT_BUFFERS = 4
};

/* The ends of `n` steps, each in the layout of `kind`. With no `from`, they start at zero. */
typedef struct {
    efp_source kind;
    const char *from, *to;
    size_t n;
} point_pairs;

static bool is_read_in_place(efp_source points) {
    return is_float_or_double(points.type) && !points.swapped &&
           points.stride == efp_types[points.type].size;
}

/* As the kernel's halve_differences. `high` and `low` may be the first two of `room`. The halves of
 * 64-bit integers have exact differences (lemma "steps"). */
static step_range halve_lengths(const efp_kernel *kernel, point_pairs ends,
                                double *const room[POINT_BUFFERS], double *high, double *low) {
    efp_source points = ends.kind;
    if (ends.from && is_read_in_place(points))
        return kernel->scan->halve_differences(ends.from, ends.to, points.type == EFP_FLOAT32,
                                               ends.n, high, low);
    double *const *upper = room, *const *lower = room + 2;
    bool has_upper[2];
    for (int end = 0; end < 2; end++) {
        points.data = end ? ends.to : ends.from;
        if (!points.data) memset(lower[end], 0, ends.n * sizeof(double));
        has_upper[end] = points.data && kernel->load->load(points, (efp_extent){1, ends.n},
                                                           lower[end], upper[end]);
    }
    if (has_upper[0] != has_upper[1]) memset(upper[has_upper[0]], 0, ends.n * sizeof(double));
    for (size_t i = 0; (has_upper[0] || has_upper[1]) && i < ends.n; i++) {
        lower[0][i] -= lower[1][i];
        lower[1][i] = upper[1][i] - upper[0][i];
    }
    return kernel->scan->halve_differences((const char *)lower[0], (const char *)lower[1], false,
                                           ends.n, high, low);
}

/* Dense coordinates, whose lines run along the middle axis of `shape`. The parts have that shape
 * too. They get half of the step from each point, or at points half of those on both its sides. */
typedef struct {
    efp_source points;
    size_t shape[3];
    bool are_at_points;
    double *parts[2], *room[POINT_BUFFERS];
} half_steps;

/* Steps `first` to `end` of the block of lines from element `block` on. Each goes from `reach[0]`
 * steps before its own to `reach[1]` after it. Widens `inexact` by those that are. */
static efp_status halve_run(const efp_engine *engine, const half_steps *work, size_t block,
                            step_range steps, const size_t reach[2], bool has_low,
                            step_range *inexact) {
    const efp_source points = work->points;
    const size_t inner = work->shape[2], size = (size_t)points.stride;
    const size_t most = is_read_in_place(points) ? STEPS_AT_ONCE : STEPS_CONVERTED;
    for (size_t i = steps.first * inner, end = steps.end * inner; i < end; i += most) {
        const size_t at = block + i;
        const point_pairs ends = {points, points.data + (at - reach[0] * inner) * size,
                                  points.data + (at + reach[1] * inner) * size,
                                  LEAST(end - i, most)};
        const step_range found =
            halve_lengths(engine->kernel, ends, work->room, work->parts[0] + at,
                          has_low ? work->parts[1] + at : NULL);
        if (found.end) widen_steps(inexact, (i + found.first) / inner);
        if (found.end) widen_steps(inexact, (i + found.end - 1) / inner);
        const efp_status status = efp_progress(engine->poll, ends.n);
        if (status) return status;
    }
    return EFP_OK;
}

static efp_status halve_steps(const efp_engine *engine, const half_steps *work, step_range wanted,
                              bool has_low, step_range *inexact) {
    const size_t n = work->shape[1], last = n - 1;
    const size_t ends[] = {0, work->are_at_points ? 1 : last, last, last + work->are_at_points};
    const size_t reaches[3][2] = {{0, 1}, {1, 1}, {1, 0}};
    efp_status status = EFP_OK;
    for (size_t block = 0; block < work->shape[0] && !status; block++) {
        for (int run = 0; run < 3 && !status; run++) {
            const step_range own = {GREATEST(ends[run], wanted.first),
                                    LEAST(ends[run + 1], wanted.end)};
            status = halve_run(engine, work, block * n * work->shape[2], own, reaches[run], has_low,
                               inexact);
        }
    }
    return status;
}
