/* The radix digit of a cut, and where its parts lie in the workspace. */
#ifndef UNISORT_KERNELS_CELLS_H
#define UNISORT_KERNELS_CELLS_H

#include "kernels/items.h"

/* The top 32 bits of the code's distance into the span. */
INLINE u32 span_offset(Cells cells, Key code) {
    Key offset = min(max(code, (Key)cells.low), (Key)cells.high) - (Key)cells.low;
    return (u32)(KEY_BYTES == 8 ? offset >> cells.shift : offset);
}

INLINE u32 cell_of(Cells cells, Key code) {
    u32 offset = span_offset(cells, code);
    return multiply_high(min(offset, cells.gap_start) + max(offset, cells.gap_end) - cells.gap_end,
                         cells.scale);
}

INLINE GLOBAL u8 *cell_index(Level level, Arrays arrays, Cut cut) {
    return IN_WORKSPACE(u8, arrays, level.cells_at) + (u64)cut.first_bucket * CELLS_A_BUCKET;
}

INLINE GLOBAL Splitter *splitters_of(Level level, Arrays arrays, Cut cut) {
    return IN_WORKSPACE(Splitter, arrays, level.splitters_at) + cut.first_bucket;
}

INLINE u32 tiles_in(Level level, u64 length) {
    return (u32)((Position)(length + level.tile_length - 1) / level.tile_length);
}

#endif
