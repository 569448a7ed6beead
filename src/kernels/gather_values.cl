/* Moves values of any size by the indices of an argsort. A value is `pieces` of KEY_BYTES each, and
 * an index is VALUE_BYTES wide. One work-item takes one piece, so that writes coalesce. */
#include "kernels/items.h"

KERNEL void gather_values(GatherParams params, BUFFER(indices), BUFFER(from), BUFFER(to)) {
    start_kernel();
    for (u64 i = grid_item(); i < params.count * params.pieces; i += grid_size()) {
        u64 item = i / params.pieces;
        u64 source = POINTER(Value, indices)[item];
        if (params.row_length != 0)
            source += item - item % params.row_length;
        StoredKey piece = POINTER(StoredKey, from)[source * params.pieces + i % params.pieces];
        if ((u64)POINTER(char, to) % KEY_BYTES == 0) {
            POINTER(StoredKey, to)[i] = piece;
        } else {
            FOR_EACH (k, KEY_BYTES)
                POINTER(u8, to)[i * KEY_BYTES + k] = ((const u8 *)&piece)[k];
        }
    }
}
