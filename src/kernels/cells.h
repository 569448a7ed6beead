/* The radix digit of a cut. Cells divide the span of the sampled codes evenly, and an index names
 * the first bucket of each, so that most keys find their bucket in one look. */
#ifndef UNISORT_KERNELS_CELLS_H
#define UNISORT_KERNELS_CELLS_H

#include "kernels/items.h"

INLINE u32 cell_of(Cut cut, u32 cells, Key code) {
    Key above = max(code, (Key)cut.low) - (Key)cut.low;
    return (u32)min(above >> cut.shift, (Key)(cells - 1));
}

INLINE u32 tiles_in(Level level, u64 length) {
    return (u32)((Position)(length + level.tile_length - 1) / level.tile_length);
}

#endif
