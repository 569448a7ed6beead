/* The joint histogram of two images, and its entropies. All sums are integers, so every device
 * gives the same bits, and none needs double precision.
 *
 * A group takes one contiguous share of the work and its work-items take turns in it. On a GPU
 * those strided reads coalesce, and on a CPU they are one core's plain loop. */
#include <unisort/dialect.h>

#include "layout.h"

#define EVERY_BYTE 0x0101010101010101ul

/* Terms of log2_fixed()'s series; the first that is left out is below 2^-49. */
#define LOG_TERMS 14

/* Most counts of a large table are small. A CPU's one work-item tallies those below this, and
 * takes each one's logarithm once. */
#define SMALL_COUNTS 256

/* Where share `index` of `shares` starts. */
INLINE u64 share_start(u32 count, u32 index, u32 shares) {
    return (u64)count * index / shares;
}

#define FOR_ITEMS(i, count, index, shares)                                                         \
    for (u64 i = share_start(count, index, shares) + item_id(),                                    \
             i##_end = share_start(count, (index) + 1, shares);                                    \
         i < i##_end; i += group_size())

/* The sum or the maximum over a group whose size is a power of two, left in `*result`. At each
 * step the lower half of the values takes in the upper half, so neighbouring work-items touch
 * neighbouring words and no two meet in a bank. Pairing neighbours would double the stride, and
 * the conflicts with it, at every step. */
INLINE void reduce(LOCAL u64 *values, u64 value, bool is_maximum, GLOBAL u64 *result) {
    u32 active = group_size();
    do {
        if (item_id() < active)
            values[item_id()] = value;
        group_barrier();
        active /= 2;
        if (item_id() < active) {
            u64 other = values[item_id() + active];
            value = !is_maximum ? value + other : other > value ? other : value;
        }
    } while (active > 0);
    if (item_id() == 0)
        *result = value;
}

/* ---- From pixels to keys ---- */

typedef struct Pair {
    GLOBAL const u8 *samples[IMAGES], *mask;
    GLOBAL const u32 *tables[IMAGES];
} Pair;

#define PAIR_BUFFERS BUFFER(a), BUFFER(b), BUFFER(mask), BUFFER(table_a), BUFFER(table_b)
#define PAIR                                                                                       \
    pair_of(POINTER(u8, a), POINTER(u8, b), POINTER(u8, mask), POINTER(u32, table_a),              \
            POINTER(u32, table_b))

INLINE Pair pair_of(GLOBAL const u8 *a, GLOBAL const u8 *b, GLOBAL const u8 *mask,
                    GLOBAL const u32 *table_a, GLOBAL const u32 *table_b) {
    Pair pair = {{a, b}, mask, {table_a, table_b}};
    return pair;
}

/* False for a NaN. Both zeros have one code. */
INLINE bool read_code(Axis axis, GLOBAL const u8 *samples, u64 pixel, u64 *code) {
    u64 bits = axis.bytes == 1   ? samples[pixel]
               : axis.bytes == 2 ? ((GLOBAL const u16 *)samples)[pixel]
               : axis.bytes == 4 ? ((GLOBAL const u32 *)samples)[pixel]
                                 : ((GLOBAL const u64 *)samples)[pixel];
    u64 magnitude = bits & ~axis.sign;
    u64 direction = 1 - 2 * (u64)(bits > magnitude); /* a branch on it would be mispredicted */
    *code = axis.infinity ? axis.sign + direction * magnitude : bits ^ axis.sign;
    return !axis.infinity || magnitude <= axis.infinity;
}

INLINE u32 bin_of(Axis axis, GLOBAL const u32 *table, u64 pixel, u64 code) {
    if (axis.method == BY_OFFSET)
        return (u32)(code - axis.low);
    if (axis.method == BY_RANK)
        return table[pixel];
    GLOBAL const u64 *last_codes = (GLOBAL const u64 *)table;
    GLOBAL const u32 *guide = table + 2 * axis.bins + ((code - axis.low) >> axis.guide_shift);
    u32 first = guide[0];
    if (axis.guide_shift == 0)
        return first;
    first += code > last_codes[first]; /* mostly, this one step is enough */
    for (u32 last = code > last_codes[first] ? guide[1] : first; first < last;) {
        u32 middle = (first + last) / 2;
        bool is_above = code > last_codes[middle];
        first = is_above ? middle + 1 : first;
        last = is_above ? last : middle;
    }
    return first;
}

INLINE bool is_inside(const PairParams *params, Pair pair, u64 pixel) {
    return !params->has_mask || pair.mask[pixel] != 0;
}

INLINE bool read_codes(const PairParams *params, Pair pair, u64 pixel, u64 codes[IMAGES]) {
    return read_code(params->axes[A], pair.samples[A], pixel, &codes[A]) &&
           read_code(params->axes[B], pair.samples[B], pixel, &codes[B]);
}

/* False for a pixel that is left out. */
INLINE bool read_key(const PairParams *params, Pair pair, u64 pixel, u64 *key) {
    u64 codes[IMAGES];
    if (!is_inside(params, pair, pixel) || !read_codes(params, pair, pixel, codes))
        return false;
    *key = (u64)bin_of(params->axes[A], pair.tables[A], pixel, codes[A]) << params->b_bits |
           bin_of(params->axes[B], pair.tables[B], pixel, codes[B]);
    return true;
}

/* The range of each image over the pixels that count, their number, and that of the NaNs. */
KERNEL void survey(PairParams params, PAIR_BUFFERS, BUFFER(results) LOCAL_MEMORY_PARAMETER) {
    start_kernel();
    Pair pair = PAIR;
    u64 fields[SURVEY_FIELDS] = {0};
    FOR_ITEMS (pixel, params.pixels, group_id(), group_count()) {
        u64 codes[IMAGES];
        if (!is_inside(&params, pair, pixel))
            continue;
        if (!read_codes(&params, pair, pixel, codes)) {
            fields[NANS]++;
            continue;
        }
        fields[USED]++;
        UNROLL
        for (u32 image = A; image < IMAGES; image++) {
            fields[INVERTED_LOW + image] = max(fields[INVERTED_LOW + image], ~codes[image]);
            fields[HIGH + image] = max(fields[HIGH + image], codes[image]);
        }
    }
    UNROLL
    for (u32 field = 0; field < SURVEY_FIELDS; field++)
        reduce(local_memory, fields[field], field < USED,
               POINTER(u64, results) + group_id() * SURVEY_FIELDS + field);
}

/* For a table that is too large. Pixels that are left out get key 0. */
KERNEL void pack_keys(PairParams params, PAIR_BUFFERS, BUFFER(keys)) {
    start_kernel();
    Pair pair = PAIR;
    FOR_ITEMS (pixel, params.pixels, group_id(), group_count()) {
        u64 key = 0;
        read_key(&params, pair, pixel, &key);
        if (params.key_bytes == sizeof(u32))
            POINTER(u32, keys)[pixel] = (u32)key;
        else
            POINTER(u64, keys)[pixel] = key;
    }
}

/* ---- The joint table ---- */

/* The cells that a group counts in local memory. */
typedef struct Band {
    LOCAL u32 *counts;
    u32 first, cells;
} Band;

INLINE void count_in(Band band, u32 cell, u32 amount) {
    if (cell - band.first < band.cells)
        local_add(&band.counts[cell - band.first], amount);
}

INLINE bool is_flat(u64 bytes) {
    return bytes == (bytes & 0xff) * EVERY_BYTE;
}

/* Eight pixels. A flat background takes one addition, where eight would wait for each other. */
INLINE void count_bytes(Band band, u64 a, u64 b, u64 mask) {
    if (mask == 0)
        return;
    if (is_flat(a) && is_flat(b) && is_flat(mask)) {
        count_in(band, (u32)(a & 0xff) << 8 | (u32)(b & 0xff), 8);
        return;
    }
    UNROLL
    for (u32 shift = 0; shift < 64; shift += 8)
        count_in(band, (u32)(a >> shift & 0xff) << 8 | (u32)(b >> shift & 0xff),
                 (mask >> shift & 0xff) != 0);
}

/* Adds the pixels to `table`. Local memory may hold only a band of it; then each share of the
 * pixels is read by as many neighbouring groups as there are bands. */
KERNEL void count_pairs(PairParams params, PAIR_BUFFERS, BUFFER(table) LOCAL_MEMORY_PARAMETER) {
    start_kernel();
    Pair pair = PAIR;
    Band band = {(LOCAL u32 *)local_memory, group_id() % params.bands * params.band_cells,
                 params.band_cells};
    for (u32 cell = item_id(); cell < band.cells; cell += group_size())
        band.counts[cell] = 0;
    group_barrier();

    u32 share = group_id() / params.bands, shares = group_count() / params.bands;
    u32 words = params.are_bytes ? params.pixels / 8 : 0;
    if (params.has_mask) {
        FOR_ITEMS (i, words, share, shares)
            count_bytes(band, POINTER(u64, a)[i], POINTER(u64, b)[i], POINTER(u64, mask)[i]);
    } else {
        FOR_ITEMS (i, words, share, shares)
            count_bytes(band, POINTER(u64, a)[i], POINTER(u64, b)[i], EVERY_BYTE);
    }
    FOR_ITEMS (i, params.pixels - 8 * words, share, shares) {
        u64 key;
        if (read_key(&params, pair, 8 * words + i, &key))
            count_in(band, (u32)key, 1);
    }
    group_barrier();

    for (u32 cell = item_id(); cell < band.cells; cell += group_size()) {
        if (band.counts[cell] > 0)
            atomic_add(POINTER(u32, table) + band.first + cell, band.counts[cell]);
    }
}

/* ---- Entropies ---- */

/* A CPU runs sum_margins() as one group, since its atomics cost more than its other cores gain. */
INLINE void add_to_margin(GLOBAL u32 *margin, u32 amount) {
    if (IS_CPU)
        *margin += amount;
    else if (amount > 0)
        atomic_add(margin, amount);
}

/* Each image's own histogram, from the joint one. Keys ascend, so A's bin changes seldom. */
KERNEL void sum_margins(CellParams params, BUFFER(keys), BUFFER(counts), BUFFER(margin_a),
                        BUFFER(margin_b)) {
    start_kernel();
    u32 row = 0, row_sum = 0;
    FOR_ITEMS (i, params.count, group_id(), group_count()) {
        if (i == 0)
            POINTER(u32, counts)[0] -= params.surplus;
        u32 count = POINTER(u32, counts)[i];
        u64 key = params.key_bytes == 0             ? i
                  : params.key_bytes == sizeof(u32) ? POINTER(u32, keys)[i]
                                                    : POINTER(u64, keys)[i];
        if (key >> params.b_bits != row) {
            add_to_margin(POINTER(u32, margin_a) + row, row_sum);
            row = (u32)(key >> params.b_bits);
            row_sum = 0;
        }
        row_sum += count;
        if (count > 0)
            add_to_margin(POINTER(u32, margin_b) + (key ^ (u64)row << params.b_bits), count);
    }
    add_to_margin(POINTER(u32, margin_a) + row, row_sum);
}

/* log2(count), with LOG_FRACTION_BITS. With p the power of two below the count,
 * ln(count / p) = 2 (z + z^3/3 + z^5/5 + ...) for z = (count - p) / (count + p) < 1/3. */
INLINE u64 log2_fixed(u32 count) {
    u32 whole = 31 - leading_zeros(count);
    u64 above = (u64)(count - (1u << whole)) << 31, sum = (u64)count + (1u << whole);
    u64 z = (above / sum << 31 | (above % sum << 31) / sum) << 2; /* all 64 bits are fraction */
    u64 square = multiply_high_64(z, z), series = 0;
    UNROLL
    for (u32 term = LOG_TERMS - 1; term > 0; term--)
        series = multiply_high_64(square, series + ~0ul / (2 * term + 1));
    const u64 two_over_ln_2 = 0x0b8aa3b295c17f0cul; /* with LOG_FRACTION_BITS */
    return ((u64)whole << LOG_FRACTION_BITS) +
           multiply_high_64(z + multiply_high_64(z, series), two_over_ln_2);
}

/* For `cells` that each hold `count`. All counts add up to less than 2^32, so no sum overflows. */
INLINE void add_cells(u64 fields[ENTROPY_FIELDS], u32 count, u32 cells) {
    u64 pixels = (u64)count * cells, logarithm = pixels > cells ? log2_fixed(count) : 0;
    fields[LOG_HIGH] += pixels * (logarithm >> 32);
    fields[LOG_LOW] += pixels * (logarithm & 0xffffffffu);
    fields[TOTAL] += pixels;
}

KERNEL void sum_entropy(CellParams params, BUFFER(counts), BUFFER(results) LOCAL_MEMORY_PARAMETER) {
    start_kernel();
    u64 fields[ENTROPY_FIELDS] = {0};
    u32 tallies[IS_CPU ? SMALL_COUNTS : 1] = {0};
    FOR_ITEMS (i, params.count, group_id(), group_count()) {
        u32 count = POINTER(u32, counts)[i];
        if (IS_CPU && count < SMALL_COUNTS)
            tallies[count]++;
        else
            add_cells(fields, count, 1);
    }
    for (u32 count = 1; IS_CPU && count < SMALL_COUNTS; count++)
        add_cells(fields, count, tallies[count]);
    UNROLL
    for (u32 field = 0; field < ENTROPY_FIELDS; field++)
        reduce(local_memory, fields[field], false,
               POINTER(u64, results) + group_id() * ENTROPY_FIELDS + field);
}
