/* Takes neighbouring short ranges through the networks together. */
#ifndef UNISORT_BACKEND_OPENCL_CPU_BATCHES_H
#define UNISORT_BACKEND_OPENCL_CPU_BATCHES_H

#include "backend_opencl/cpu/leaf.h"
#include "backend_opencl/cpu/shape.h"

/* Takes as many of `most` rows as fit, if they are short. */
INLINE void batch_rows(u64 most, Batch *batch) {
    u32 length = (u32)MIN(batch->all.count, (u64)TILE_WORDS);
    batch->slot_words = slot_for(length);
    u32 room = batch->slot_words < SQUARE_WORDS ? SHORT_BATCH_WORDS : TILE_WORDS;
    batch->count = length > TILE_WORDS / 2 ? 0 : (u32)MIN(room / batch->slot_words, most);
    VECTOR_LOOP
    for (u32 r = 0; r <= batch->count; r++)
        batch->starts[r] = r * length;
    batch->all.row_inverse = (1 << 24) / length + 1;
}

/* Takes as many of `most` segments as fit. Their slots are mostly padding if their lengths differ,
 * so they get little room. */
INLINE void batch_segments(GLOBAL const u64 *offsets, u64 most, Batch *batch) {
    u32 count = 0, slot_words = LANES;
    for (batch->starts[0] = 0; count < most; count++) {
        u64 length = MIN(offsets[count + 1] - offsets[count], MAX_SQUARE_WORDS + 1UL);
        u32 wider = max(slot_words, slot_for((u32)length));
        if ((count + 1) * wider > MAX_SQUARE_WORDS)
            break;
        batch->starts[count + 1] = batch->starts[count] + (u32)length;
        slot_words = wider;
    }
    batch->count = count;
    batch->slot_words = slot_words;
}

FUNCTION void sort_ranges(Worker *worker, u64 first, u64 end) {
    while (first < end) {
        Batch batch;
        Range range = batch.all = input_range(worker, first);
        if (worker->job.row_length)
            batch_rows(end - first, &batch);
        else
            batch_segments(worker->offsets + first, end - first, &batch);
        batch.all.count = batch.starts[batch.count];
        first += MAX(batch.count, 1U);

        /* What comes next is taken to be as long again. */
        u64 length = batch.count ? batch.all.count : range.count, next = range.begin + length;
        if (length <= worker->job.leaf_items)
            expect(worker, next, MIN(length, worker->job.count - next), FROM_INPUT);
        if (batch.all.count > 0)
            sort_batch(worker, &batch);
        else if (range.count <= worker->job.shared_above)
            sort_alone(worker, range);
    }
}

#endif
