/* Finds the bucket of a key. Cells divide the span of the sampled codes evenly, as a radix digit
 * would, and an index names each cell's first bucket: on even keys that is all. Where buckets end
 * inside cells, a short search among the splitters' codes follows, and where many keys equal a
 * splitter, their positions deal them out. */
#ifndef UNISORT_KERNELS_SPLITTERS_H
#define UNISORT_KERNELS_SPLITTERS_H

#include "kernels/cells.h"
#include "kernels/tiles.h"

/* A cut's splitters as one tile sees them. */
typedef struct Classifier {
    LOCAL u8 *index;
    LOCAL Key *codes; /* each once, then the highest code as far as a search can probe */
    /* For code c, [2c] is the bucket of the keys just below it, and [2c + 1] that of a key equal
     * to it at the start of the tile. */
    LOCAL u8 *buckets;
    LOCAL Position *positions; /* of each splitter */
} Classifier;

INLINE void load_splitter(Classifier classifier, GLOBAL const Splitter *splitters, u32 number,
                          Position tile_start) {
    Splitter own = splitters[number], previous = splitters[max(number, 1u) - 1];
    bool opens_code = number == 0 || own.distinct != previous.distinct;
    bool follows_passed = number > 0 && (Position)previous.position <= tile_start;
    classifier.positions[number] = (Position)own.position;
    if (opens_code) {
        classifier.codes[own.distinct] = (Key)own.code;
        classifier.buckets[2 * own.distinct] = (u8)number;
    }
    if (opens_code && follows_passed)
        classifier.buckets[2 * own.distinct - 1] = (u8)number;
    if ((opens_code || follows_passed) && (Position)own.position > tile_start)
        classifier.buckets[2 * own.distinct + 1] = (u8)number;
}

/* A barrier must follow. */
INLINE Classifier load_classifier(LOCAL u64 *memory, Level level, Arrays arrays, Cut cut,
                                  Position tile_start) {
    Layout layout = tile_layout(level);
    Classifier classifier = {IN_LOCAL(u8, memory, layout.cells),
                             IN_LOCAL(Key, memory, layout.splitter_codes),
                             IN_LOCAL(u8, memory, layout.splitter_buckets),
                             IN_LOCAL(Position, memory, layout.splitter_positions)};
    GLOBAL const Chunk *index = (GLOBAL const Chunk *)cell_index(level, arrays, cut);
    NO_UNROLL
    for (u32 i = item_id(); i < cut.buckets * CELLS_A_BUCKET / sizeof(Chunk); i += group_size())
        ((LOCAL Chunk *)classifier.index)[i] = index[i];
    if (cut.depth > 0 && item_id() < cut.buckets) {
        load_splitter(classifier, splitters_of(level, arrays, cut), item_id(), tile_start);
        classifier.codes[cut.distinct + 1 + item_id()] = ~(Key)0;
    }
    return classifier;
}

/* From the number of splitter codes below each item's own to its bucket. */
INLINE void settle_ties(Classifier classifier, const Key code[BATCH], Position position,
                        u32 *found) {
    u32 below[BATCH];
    bool ties[BATCH], passes_more = false;
    FOR_EACH (k, BATCH) {
        below[k] = found[k];
        ties[k] = code[k] == classifier.codes[below[k]];
        found[k] = classifier.buckets[2 * below[k] + ties[k]];
        passes_more |= ties[k] & (position + k * LANES >= classifier.positions[found[k]]) &
                       (found[k] < classifier.buckets[2 * below[k] + 2]);
    }
    if (!passes_more)
        return;
    FOR_EACH (k, BATCH) {
        NO_UNROLL
        while (ties[k] && position + k * LANES >= classifier.positions[found[k]] &&
               found[k] < classifier.buckets[2 * below[k] + 2])
            found[k]++;
    }
}

INLINE void look_up_cells(KeyOrder order, Classifier classifier, Cells cells,
                          const Key key[TILE_ITEMS], u32 bucket[TILE_ITEMS]) {
    Key code[TILE_ITEMS];
    carried_codes(order, key, code, TILE_ITEMS);
    FOR_EACH (k, TILE_ITEMS)
        bucket[k] = classifier.index[cell_of(cells, code[k])];
}

/* `position` is that of the caller's first item in the range. */
INLINE void classify(KeyOrder order, Classifier classifier, Cut cut, const Key key[TILE_ITEMS],
                     Position position, u32 bucket[TILE_ITEMS]) {
    /* The commonest case by far, in which the compiler drops the gap's arithmetic. */
    if (cut.depth == 0 && cut.cells.gap_end == 0) {
        cut.cells.gap_start = cut.cells.gap_end = 0;
        look_up_cells(order, classifier, cut.cells, key, bucket);
        return;
    }
    if (cut.depth == 0) {
        look_up_cells(order, classifier, cut.cells, key, bucket);
        return;
    }
    FOR_EACH (set, TILE_ITEMS / BATCH) {
        u32 first = set * BATCH, *found = bucket + first;
        Key code[BATCH];
        carried_codes(order, key + first, code, BATCH);
        FOR_EACH (k, BATCH)
            found[k] = classifier.index[cell_of(cut.cells, code[k])];
        NO_UNROLL
        for (u32 step = 1u << (cut.depth - 1); step > 0; step /= 2) {
            FOR_EACH (k, BATCH)
                found[k] += code[k] > (classifier.codes + step - 1)[found[k]] ? step : 0;
        }
        if (cut.has_ties)
            settle_ties(classifier, code, position + first * LANES, found);
    }
}

#endif
