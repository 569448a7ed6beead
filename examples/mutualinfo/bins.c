#include "bins.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Axis axis_of(const Image *image) {
    Axis axis = {.bytes = (u32)unisort_type_size(image->type)};
    if (*unisort_type_name(image->type) != 'u')
        axis.sign = (u64)1 << (8 * axis.bytes - 1);
    if (image->type == UNISORT_F32)
        axis.infinity = 0x7f800000;
    if (image->type == UNISORT_F64)
        axis.infinity = 0x7ff0000000000000;
    return axis;
}

static double code_value(const Image *image, u64 code) {
    Axis axis = axis_of(image);
    u64 bits = axis.infinity && code < axis.sign ? 2 * axis.sign - code : code ^ axis.sign;
    u32 single_bits = (u32)bits;
    float single;
    memcpy(&single, &single_bits, sizeof single);
    double sample = axis.sign ? (double)(i64)(code - axis.sign) : (double)code;
    if (image->type == UNISORT_F32)
        sample = single;
    if (image->type == UNISORT_F64)
        memcpy(&sample, &bits, sizeof sample);
    sample *= image->slope; /* apart, so that it is rounded as NumPy rounds it */
    return sample + image->intercept;
}

static bool single_precision_holds(const Image images[IMAGES]) {
    bool holds = images[A].type == UNISORT_F32 || images[B].type == UNISORT_F32;
    for (const Image *image = images; image < images + IMAGES; image++)
        holds &= (image->type == UNISORT_F32 || unisort_type_size(image->type) < sizeof(float)) &&
                 image->slope == 1 && image->intercept == 0;
    return holds;
}

static double rounded(const Edges *edges, double value) {
    return edges->are_single ? (float)value : value;
}

/* False if the range is infinite. */
static bool edges_span(Edges *edges, const Image *image, u64 low, u64 high) {
    edges->low = fmin(code_value(image, low), code_value(image, high));
    edges->high = fmax(code_value(image, low), code_value(image, high));
    return isfinite(rounded(edges, edges->high - edges->low));
}

/* Where a bin starts. The outer bins are open. */
static double edge(const Edges *edges, u32 bin) {
    if (bin == 0 || bin == edges->bins)
        return bin == 0 ? -INFINITY : INFINITY;
    double width = rounded(edges, rounded(edges, edges->high - edges->low) / edges->bins);
    return rounded(edges, rounded(edges, bin * width) + edges->low);
}

static u32 bin_holding(const Edges *edges, double value) {
    u32 first = 0;
    for (u32 step = MAX_BINS / 2; step > 0; step /= 2)
        first += first + step < edges->bins && edge(edges, first + step) <= value ? step : 0;
    return first;
}

/* Values rise or fall with their codes, so the codes of a bin are contiguous. */
static u64 last_code_in_bin(const Edges *edges, const Image *image, u64 code, u64 high) {
    u32 bin = bin_holding(edges, code_value(image, code));
    double start = edge(edges, bin), end = edge(edges, bin + 1);
    while (code < high) {
        u64 middle = high - (high - code) / 2;
        double value = code_value(image, middle);
        if (start <= value && value < end)
            code = middle;
        else
            high = middle - 1;
    }
    return code;
}

static void write_guide(u64 *last_codes, u64 high, Axis *axis) {
    while ((high - axis->low) >> axis->guide_shift >> GUIDE_BITS > 0)
        axis->guide_shift++;
    u32 *guide = (u32 *)(last_codes + axis->bins), bin = 0;
    for (u64 i = 0; i < GUIDE_LENGTH; i++) {
        while (bin + 1 < axis->bins && (last_codes[bin] - axis->low) >> axis->guide_shift < i)
            bin++;
        guide[i] = bin;
    }
}

u64 *edge_table(const Comparison *comparison, int image, u64 high, Axis *axis, Edges *edges,
                Failure *failure) {
    const Image *source = &comparison->images[image];
    *edges = (Edges){.bins = comparison->bins[image],
                     .are_single = single_precision_holds(comparison->images)};
    if (!edges_span(edges, source, axis->low, high)) {
        failure_set(failure,
                    "the range of the %s image is infinite and cannot be binned; leave out those "
                    "pixels with --mask, or use --exact",
                    image == A ? "first" : "second");
        return NULL;
    }
    u64 *last_codes = malloc(edge_table_bytes(edges->bins));
    if (!last_codes) {
        failure_set(failure, "out of memory");
        return NULL;
    }
    axis->method = BY_EDGES;
    u64 last = axis->low - 1;
    axis->bins = 0;
    do {
        last = last_codes[axis->bins++] = last_code_in_bin(edges, source, last + 1, high);
    } while (last < high);
    write_guide(last_codes, high, axis);
    return last_codes;
}

bool merge_into_bins(const Comparison *comparison, const ByteTable *bytes, ByteTable *bins,
                     Edges edges[IMAGES], Failure *failure) {
    bool occurs[IMAGES][BYTE_VALUES] = {0};
    for (int a = 0; a < BYTE_VALUES; a++) {
        for (int b = 0; b < BYTE_VALUES; b++) {
            occurs[A][a] |= bytes->counts[a][b] > 0;
            occurs[B][b] |= bytes->counts[a][b] > 0;
        }
    }
    u8 bin_of[IMAGES][BYTE_VALUES] = {0};
    for (int image = A; image < IMAGES; image++) {
        Axis axis = axis_of(&comparison->images[image]);
        u64 high = BYTE_VALUES - 1;
        while (axis.low < high && !occurs[image][axis.low ^ axis.sign])
            axis.low++;
        while (axis.low < high && !occurs[image][high ^ axis.sign])
            high--;
        u64 *last_codes = edge_table(comparison, image, high, &axis, &edges[image], failure);
        if (!last_codes)
            return false;
        for (u64 code = axis.low, bin = 0; code <= high; code++) {
            bin += code > last_codes[bin];
            bin_of[image][code ^ axis.sign] = (u8)bin;
        }
        free(last_codes);
    }
    for (int a = 0; a < BYTE_VALUES; a++) {
        for (int b = 0; b < BYTE_VALUES; b++)
            bins->counts[bin_of[A][a]][bin_of[B][b]] += bytes->counts[a][b];
    }
    return true;
}
