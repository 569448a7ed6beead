#include "values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "npy.h"

enum { BLOCK = 4096, WHOLE_BINS = 1 << 16, REAL_BINS = 256 };

/* ---- Samples as bits ---- */

static bool is_float(const Image *image) {
    return image->type == UNISORT_F32 || image->type == UNISORT_F64;
}

static bool is_signed(const Image *image) {
    return image->type >= UNISORT_I8;
}

static uint64_t sign_bit(const Image *image) {
    return UINT64_C(1) << (8 * unisort_type_size(image->type) - 1);
}

static long double scaled(const Image *image, long double sample) {
    return sample * image->slope + image->intercept;
}

static long double value_of(const Image *image, uint64_t bits) {
    uint64_t sign = sign_bit(image);
    union {
        uint32_t narrow;
        float f32;
        uint64_t wide;
        double f64;
    } sample;
    if (image->type == UNISORT_F32) {
        sample.narrow = (uint32_t)bits;
        return scaled(image, sample.f32);
    }
    sample.wide = bits;
    if (image->type == UNISORT_F64)
        return scaled(image, sample.f64);
    return scaled(image, is_signed(image) ? (long double)(bits ^ sign) - (long double)sign
                                          : (long double)bits);
}

/* ---- The distinct values ---- */

/* One loop for each width, so that the compiler makes vectors of it. */
#define HAS_OTHERS(Sample)                                                                         \
    case sizeof(Sample): {                                                                         \
        Sample others = 0;                                                                         \
        for (const Sample *at = block, *end = at + count; at < end; at++)                          \
            others |= (Sample)((*at != (Sample)a) & (*at != (Sample)b));                           \
        return others != 0;                                                                        \
    }

static bool has_others(const void *block, size_t size, uint64_t count, uint64_t a, uint64_t b) {
    switch (size) {
        HAS_OTHERS(uint8_t)
        HAS_OTHERS(uint16_t)
        HAS_OTHERS(uint32_t)
        HAS_OTHERS(uint64_t)
    default:
        return true;
    }
}

static void add_value(Values *values, long double value) {
    size_t at = 0;
    while (at < values->count && values->listed[at] < value)
        at++;
    if (isnan(value) || values->count > MAX_LISTED_VALUES ||
        (at < values->count && values->listed[at] == value))
        return;
    memmove(&values->listed[at + 1], &values->listed[at], (values->count++ - at) * sizeof value);
    values->listed[at] = value;
}

void list_values(const Image *image, Values *values) {
    size_t size = unisort_type_size(image->type);
    uint64_t count = image_count(image), latest = item_bits(image->samples, size, 0),
             earlier = latest;
    values->count = 0;
    add_value(values, value_of(image, latest));
    for (uint64_t first = 0; first < count && values->count <= MAX_LISTED_VALUES; first += BLOCK) {
        const void *block = (const char *)image->samples + first * size;
        uint64_t length = smaller(BLOCK, count - first);
        if (!has_others(block, size, length, latest, earlier))
            continue;
        for (uint64_t i = 0; i < length; i++) {
            uint64_t bits = item_bits(block, size, i);
            if (bits != latest && bits != earlier) {
                earlier = latest;
                latest = bits;
                add_value(values, value_of(image, bits));
            }
        }
    }
}

/* ---- Otsu's threshold ---- */

typedef struct Histogram {
    double low, width; /* in samples, of the first bin */
    bool is_whole;
    size_t bins;
    uint64_t counts[WHOLE_BINS];
} Histogram;

static void fill_narrow(const Image *image, Histogram *histogram) {
    size_t size = unisort_type_size(image->type);
    uint64_t bias = is_signed(image) ? sign_bit(image) : 0;
    histogram->low = -(double)bias;
    const void *samples = image->samples;
    for (uint64_t i = 0, count = image_count(image); i < count; i++)
        histogram->counts[item_bits(samples, size == 1 ? 1 : 2, i) ^ bias]++;
}

/* Gives the finite samples of the block that starts at `first`, and their number. */
static size_t finite_samples(const Image *image, uint64_t first, double samples[BLOCK]) {
    size_t count = smaller(BLOCK, image_count(image) - first), kept = 0;
    image_samples(image, first, count, samples);
    for (size_t i = 0; i < count; i++) {
        if (isfinite(samples[i]))
            samples[kept++] = samples[i];
    }
    return kept;
}

static void fill_wide(const Image *image, Histogram *histogram) {
    double samples[BLOCK], low = INFINITY, high = -INFINITY;
    for (uint64_t first = 0; first < image_count(image); first += BLOCK) {
        for (size_t i = 0, count = finite_samples(image, first, samples); i < count; i++) {
            low = samples[i] < low ? samples[i] : low;
            high = samples[i] > high ? samples[i] : high;
        }
    }
    histogram->low = low;
    if (is_float(image) || high - low >= WHOLE_BINS) {
        histogram->is_whole = false;
        histogram->bins = REAL_BINS;
        histogram->width = high / REAL_BINS - low / REAL_BINS;
    }
    const double last = (double)histogram->bins - 1, width = histogram->width;
    for (uint64_t first = 0; first < image_count(image); first += BLOCK) {
        for (size_t i = 0, count = finite_samples(image, first, samples); i < count; i++) {
            double bin = (samples[i] - low) / width;
            histogram->counts[(int)(bin < last ? bin : last)]++;
        }
    }
}

/* The last bin of the lower class, for the cut with the most variance between the two. */
static size_t best_cut(const Histogram *histogram) {
    double total = 0, total_sum = 0;
    for (size_t bin = 0; bin < histogram->bins; bin++) {
        total += (double)histogram->counts[bin];
        total_sum += (double)histogram->counts[bin] * (double)bin;
    }
    double below = 0, sum = 0, most = -1;
    size_t best = 0;
    for (size_t bin = 0; bin < histogram->bins; bin++) {
        below += (double)histogram->counts[bin];
        sum += (double)histogram->counts[bin] * (double)bin;
        if (below == 0 || below == total)
            continue;
        double gap = sum / below - (total_sum - sum) / (total - below);
        double variance = below * (total - below) * gap * gap;
        if (variance > most) {
            most = variance;
            best = bin;
        }
    }
    return best;
}

bool otsu_threshold(const Image *image, long double *threshold, Failure *failure) {
    Histogram *histogram = calloc(1, sizeof *histogram);
    if (!histogram)
        return FAIL(failure, "not enough memory for a histogram");
    histogram->width = 1;
    histogram->is_whole = true;
    histogram->bins = WHOLE_BINS;
    (unisort_type_size(image->type) <= 2 ? fill_narrow : fill_wide)(image, histogram);
    /* Under a negative slope, the darker class starts at the next bin. */
    double place = (double)best_cut(histogram) + (histogram->is_whole ? image->slope < 0 : 0.5);
    *threshold = scaled(image, histogram->low + place * histogram->width);
    free(histogram);
    return true;
}

/* ---- From values to ranks ---- */

/* Turns a sample's bits into its rank, and back. */
static uint64_t flipped(const Image *image, uint64_t bits, uint64_t negative_flip) {
    return bits & sign_bit(image) ? bits ^ negative_flip : bits;
}

static uint64_t in_width(const Image *image, uint64_t bits) {
    return bits & (2 * sign_bit(image) - 1);
}

/* Every sample but NaNs. */
static Selection all_numbers(const Image *image) {
    uint64_t sign = sign_bit(image);
    if (!is_float(image))
        return (Selection){is_signed(image) ? sign : 0, 2 * sign - 1, 0};
    uint64_t infinity = image->type == UNISORT_F32 ? 0x7f800000 : UINT64_C(0x7ff0000000000000);
    return (Selection){in_width(image, ~infinity), 2 * infinity + 1, sign - 1};
}

/* Whether a place among all numbers lies past the value `limit`, going up the ranks. */
static bool lies_past(const Image *image, Selection all, uint64_t place, long double limit) {
    long double value =
        value_of(image, flipped(image, in_width(image, all.low + place), all.negative_flip));
    return (value > limit || limit == -INFINITY) == (image->slope > 0);
}

/* Whether any place lies past `limit`, and then the first. */
static bool first_past(const Image *image, Selection all, long double limit, uint64_t *place) {
    uint64_t high = all.span;
    for (*place = 0; *place < high;) {
        uint64_t middle = *place + (high - *place) / 2;
        if (lies_past(image, all, middle, limit))
            high = middle;
        else
            *place = middle + 1;
    }
    return lies_past(image, all, *place, limit);
}

bool select_values(const Image *image, long double low, long double high, Selection *selection) {
    const Selection all = all_numbers(image);
    uint64_t first, end;
    bool has_first = first_past(image, all, image->slope > 0 ? low : high, &first);
    bool has_end = first_past(image, all, image->slope > 0 ? high : low, &end);
    *selection = (Selection){in_width(image, all.low + first),
                             (has_end ? end - 1 : all.span) - first, all.negative_flip};
    return has_first && (!has_end || first < end);
}

bool is_selected(const Image *image, Selection selection, uint64_t index) {
    uint64_t bits = item_bits(image->samples, unisort_type_size(image->type), index);
    return in_width(image, flipped(image, bits, selection.negative_flip) - selection.low) <=
           selection.span;
}
