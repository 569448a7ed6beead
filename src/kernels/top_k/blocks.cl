/* Top-k for a k too large for a group. Rows are divided into blocks of params.piece_length keys.
 * The best k keys all lie in the k blocks whose own best are best, so only those are looked at
 * again. */
#include "kernels/top_k/ranges.h"

/* From the input to out.keys. A work-item takes a block. */
KERNEL void find_block_leaders(TOP_K_PARAMETERS) {
    start_kernel();
    TopKArrays arrays = TOP_K_ARRAYS;
    u64 blocks = (params.row_length + params.piece_length - 1) / params.piece_length;
    for (u64 i = grid_item(); i < params.range_count * blocks; i += grid_size()) {
        u64 row = i / blocks, first = (i - row * blocks) * params.piece_length;
        GLOBAL const StoredKey *keys = arrays.keys + row * params.row_length + first;
        i32 length = (i32)min(params.piece_length, params.row_length - first);
        Key lowest = ~(Key)0;
        for (i32 done = 0; done < length; done += HELD) {
            Key key[HELD], code[HELD];
            u32 mask = block_mask(0, length - done);
            load_block(keys + done, mask, key);
            carried_codes(params.order, key, code, HELD);
            FOR_EACH (k, HELD)
                lowest = mask >> k & 1 ? min(lowest, code[k]) : lowest;
        }
        arrays.out.keys[i] = (StoredKey)key_of_code(params.order, lowest);
    }
}

/* The place in its row of an item of the chosen blocks, which between.indices lists in order. */
INLINE u64 place_of(TopKParams params, TopKArrays arrays, u64 row, u64 item) {
    u64 block = load_index(params, arrays.between, row * params.k + item / params.piece_length);
    return block * params.piece_length + item % params.piece_length;
}

/* From the input to out.keys. A row's last block is filled up with the last key there is. */
KERNEL void gather_blocks(TOP_K_PARAMETERS) {
    start_kernel();
    TopKArrays arrays = TOP_K_ARRAYS;
    u64 length = params.k * params.piece_length;
    for (u64 i = grid_item(); i < params.range_count * length; i += grid_size()) {
        u64 row = i / length, place = place_of(params, arrays, row, i - row * length);
        arrays.out.keys[i] = place < params.row_length
                                 ? arrays.keys[row * params.row_length + place]
                                 : last_key(params.order);
    }
}

/* Makes the output's indices count in the whole row, not in its gathered blocks. */
KERNEL void restore_indices(TOP_K_PARAMETERS) {
    start_kernel();
    TopKArrays arrays = TOP_K_ARRAYS;
    for (u64 i = grid_item(); i < params.range_count * params.k; i += grid_size())
        store_index(params, arrays.out, i,
                    place_of(params, arrays, i / params.k, load_index(params, arrays.out, i)));
}
