/* Every loop, for the WIDTH and instruction set of the file that includes this. */
#ifndef EFP_LOOPS_H
#define EFP_LOOPS_H

#include "deep.h"
#include "digits.h"
#include "extremes.h"
#include "finish.h"
#include "groups.h"
#include "load.h"
#include "multiply.h"
#include "pairs.h"
#include "round_pairs.h"
#include "running.h"
#include "section.h"
#include "shift.h"
#include "strips.h"
#include "sweep.h"

#define KERNEL(label)             \
    {.name = (label),             \
     .load = load_panel,          \
     .load_mask = load_mask,      \
     .select = select_kept,       \
     .widen_mask = widen_mask,    \
     .sweep = sweep,              \
     .sweep_pairs = sweep_pairs,  \
     .round_pairs = ROUND_PAIRS,  \
     .absorb = absorb,            \
     .take_poison = take_poison,  \
     .shift = shift_values,       \
     .multiply = multiply,        \
     .add_deep = add_deep,        \
     .add_section = add_section,  \
     .flush_table = flush_table,  \
     .deposit = deposit,          \
     .prefix_sums = prefix_sums,  \
     .running = &running_loops,   \
     .extremes = &extreme_loops,  \
     .strips = &strip_loops,      \
     .finish = finish,            \
     .widen_range = widen_range,  \
     .largest_id = largest_id,    \
     .refine = refine_ids,        \
     .classify = classify,        \
     .place = place_ids,          \
     .find_runs = find_runs,      \
     .measure = measure_summands, \
     .tally = tally,              \
     .read_bins = read_bins,      \
     .read_counts = read_counts,  \
     .scatter = scatter}

#endif
