/* A GPU tallies keys whose codes lie close together in a table, in place of sorting them.
 *
 *     survey_keys      finds the lowest and the highest code, and how many lie in each slice
 *     choose_method    decides; the later kernels do nothing if the codes lie too far apart
 *     deal_slices      clears the table, and sorts the low bits of the codes by slice
 *     tally_slices     counts a slice at a time on chip, and adds that to the table
 *
 * Atomics on the table itself would be several times slower. Codes that one group can count at
 * once are not dealt, and are read from the input. The first three kernels have a work-item for
 * each slice. */
#ifndef UNISORT_KERNELS_RUNS_SLICES_H
#define UNISORT_KERNELS_RUNS_SLICES_H

#include "kernels/group.h"
#include "kernels/runs/layout.h"
#include "kernels/runs/marks.h"

INLINE u32 slice_of(RunParams params, Key code) {
    return (u32)code >> params.tally.slice_bits & (params.tally.slices - 1);
}

INLINE u32 bin_count(RunParams params) {
    return 1u << params.tally.slice_bits;
}

INLINE bool is_dealt(RunParams params, Choice choice) {
    return choice.span > bin_count(params);
}

/* Reads a tile of `held` keys a work-item, which is empty if it starts past the end. Returns its
 * length. */
INLINE u32 load_tile(RunParams params, RunArrays arrays, u64 tile, u32 held, Key *key) {
    u64 start = min(tile * group_size() * held, params.count);
    u32 length = (u32)min(params.count - start, (u64)group_size() * held);
    FOR_EACH (k, held)
        key[k] = 0;
    FOR_OWN (k, held, reach_of(length, held))
        key[k] = (arrays.keys + start + first_slot(held))[k * LANES];
    return length;
}

INLINE u64 tile_count(RunParams params, u32 held) {
    return (params.count - 1) / (group_size() * held) + 1;
}

#endif
