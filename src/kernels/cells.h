/* The radix digit of a cut. Cells divide the span of the sampled codes evenly, and an index names
 * the first bucket of each, so that most keys find their bucket in one look. */
#ifndef UNISORT_KERNELS_CELLS_H
#define UNISORT_KERNELS_CELLS_H

#include "kernels/items.h"

INLINE u32 cell_of(Cut cut, Key code) {
    Key above = max(code, (Key)cut.low) - (Key)cut.low;
    return (u32)min(above >> cut.shift, (Key)(cut.cells - 1));
}

INLINE GLOBAL u8 *cell_index(Level level, Arrays arrays, Cut cut) {
    return IN_WORKSPACE(u8, arrays, level.cells_at) + (u64)cut.first_bucket * CELL_ROOM;
}

INLINE GLOBAL Splitter *splitters_of(Level level, Arrays arrays, Cut cut) {
    return IN_WORKSPACE(Splitter, arrays, level.splitters_at) + cut.first_bucket;
}

INLINE u32 tiles_in(Level level, u64 length) {
    return (u32)((Position)(length + level.tile_length - 1) / level.tile_length);
}

#endif
