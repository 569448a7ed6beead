/* The first few items of short rows, in order, many rows to a group.
 *
 * Each work-item stages a block of a row and finds its lowest code. Then one work-item a row takes
 * the lowest of those k times over, and each time looks again at the block that it came from. The
 * first of equal codes always wins, and the work does not depend on the keys. */
#include "kernels/top_k/ranges.h"

enum { BLOCK_PITCH = HELD + 1, LOWEST = HELD };

typedef struct Blocks {
    LOCAL Key *codes;  /* [block][BLOCK_PITCH] */
    LOCAL u32 *states; /* the place of a block's lowest code, above a bit for each that is left */
} Blocks;

typedef struct Lowest {
    Key code;
    u32 place;
} Lowest;

/* Codes are offered from the last to the first. */
INLINE void offer(Lowest *lowest, Key code, u32 place, u32 left) {
    bool wins = (left >> place & 1) & (code <= lowest->code);
    lowest->code = wins ? code : lowest->code;
    lowest->place = wins ? place : lowest->place;
}

INLINE void rank_block(Blocks blocks, u32 block, const Key code[HELD], u32 left) {
    Lowest lowest = {~(Key)0, 0};
    FOR_EACH (k, HELD)
        offer(&lowest, code[HELD - 1 - k], HELD - 1 - k, left);
    blocks.codes[block * BLOCK_PITCH + LOWEST] = lowest.code;
    blocks.states[block] = lowest.place << HELD | left;
}

INLINE void stage_block(KeyOrder order, Blocks blocks, GLOBAL const StoredKey *keys, u32 mask) {
    Key key[HELD], code[HELD];
    load_block(keys, mask, key);
    carried_codes(order, key, code, HELD);
    FOR_EACH (k, HELD)
        blocks.codes[item_id() * BLOCK_PITCH + k] = code[k];
    rank_block(blocks, item_id(), code, mask);
}

/* Writes the positions of the first k items of the row that has the first `count` blocks. */
INLINE void extract(Blocks blocks, u32 count, u32 k, LOCAL u16 *positions) {
    u32 blocks_left = ~0u;
    for (u32 rank = 0; rank < k; rank++) {
        Lowest lowest = {~(Key)0, 0};
        for (u32 block = count; block-- > 0;)
            offer(&lowest, blocks.codes[block * BLOCK_PITCH + LOWEST], block, blocks_left);
        u32 block = lowest.place, state = blocks.states[block], place = state >> HELD;
        u32 left = state & block_mask(0, HELD) & ~(1u << place);
        positions[rank] = (u16)(block * HELD + place);
        blocks_left &= left == 0 ? ~(1u << block) : ~0u;

        Key code[HELD];
        FOR_EACH (i, HELD)
            code[i] = blocks.codes[block * BLOCK_PITCH + i];
        rank_block(blocks, block, code, left);
    }
}

KERNEL void extract_rows(TOP_K_PARAMETERS LOCAL_MEMORY_PARAMETER) {
    start_kernel();
    TopKArrays arrays = TOP_K_ARRAYS;
    Layout layout = extract_layout(group_size(), KEY_BYTES);
    Blocks blocks = {IN_LOCAL(Key, local_memory, layout.keys),
                     IN_LOCAL(u32, local_memory, layout.marks)};
    LOCAL u16 *positions = IN_LOCAL(u16, local_memory, layout.words);
    u32 length = (u32)params.row_length, k = (u32)params.k;
    u32 blocks_a_row = (length + HELD - 1) / HELD, batch = group_size() / blocks_a_row;
    u64 first_row = (u64)group_id() * batch;
    u32 rows = (u32)min(params.range_count - first_row, (u64)batch);
    GLOBAL const StoredKey *keys = arrays.keys + first_row * length;

    u32 row = item_id() / blocks_a_row, column = item_id() % blocks_a_row * HELD;
    if (row < rows)
        stage_block(params.order, blocks, keys + row * length + column,
                    block_mask(0, (i32)(length - column)));
    group_barrier();
    if (item_id() < rows) {
        u32 first = item_id() * blocks_a_row;
        Blocks own = {blocks.codes + first * BLOCK_PITCH, blocks.states + first};
        extract(own, blocks_a_row, k, positions + item_id() * k);
    }
    group_barrier();
    for (u32 i = item_id(); i < rows * k; i += group_size())
        store_indexed(params, arrays.out, first_row * k + i, keys[i / k * length + positions[i]],
                      positions[i]);
}
