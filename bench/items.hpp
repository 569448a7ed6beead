// Reading keys and finding their segments, on the host and on the card. The order is worked out
// apart from the library's own way.
#pragma once

#include <cstdint>

#include "distributions.h"

// How `count` items are cut up.
struct Layout {
    uint64_t count;
    uint64_t segments;       // 1 for one array
    const uint64_t *offsets; // null for equal rows
};

struct Range {
    uint64_t start, end;
};

DIST_FUNCTION uint64_t load(const void *items, uint32_t size, uint64_t i) {
    if (size == 1)
        return static_cast<const uint8_t *>(items)[i];
    if (size == 2)
        return static_cast<const uint16_t *>(items)[i];
    if (size == 4)
        return static_cast<const uint32_t *>(items)[i];
    return static_cast<const uint64_t *>(items)[i];
}

DIST_FUNCTION Range segment_at(const Layout &layout, uint64_t number) {
    if (layout.offsets)
        return {layout.offsets[number], layout.offsets[number + 1]};
    const uint64_t length = layout.count / layout.segments;
    return {number * length, (number + 1) * length};
}

// Of the segment that holds item `i`.
DIST_FUNCTION uint64_t segment_number(const Layout &layout, uint64_t i) {
    if (!layout.offsets)
        return i / (layout.count / layout.segments);
    uint64_t low = 0, high = layout.segments;
    while (high - low > 1) {
        uint64_t middle = (low + high) / 2;
        if (layout.offsets[middle] <= i)
            low = middle;
        else
            high = middle;
    }
    return low;
}

DIST_FUNCTION Range segment_of(const Layout &layout, uint64_t i) {
    return segment_at(layout, segment_number(layout, i));
}

DIST_FUNCTION uint64_t index_origin(const Layout &layout, Range segment) {
    return layout.offsets ? 0 : segment.start;
}

DIST_FUNCTION uint64_t sign_bit(unisort_type type) {
    return uint64_t{1} << (dist_width(type) - 1);
}

DIST_FUNCTION bool is_nan(unisort_type type, uint64_t key) {
    return dist_is_float(type) && (key & ~sign_bit(type)) > dist_infinity(type);
}

// A number that is ordered as the key is.
DIST_FUNCTION uint64_t rank_of(unisort_type type, uint64_t key, bool zeros_tie) {
    const uint64_t sign = sign_bit(type);
    if (!dist_is_float(type))
        return dist_is_signed_integer(type) ? key ^ sign : key;
    if (is_nan(type, key))
        return UINT64_MAX;
    return key & sign ? sign - (key ^ sign) - (zeros_tie ? 0 : 1) : sign + key;
}
