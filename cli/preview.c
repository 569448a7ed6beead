#include "preview.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Shown at each end. */
enum { EDGE_ROWS = 3, EDGE_ITEMS = 5 };

static double half_value(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023);
    double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        size = fraction == 0 ? INFINITY : NAN;
    return bits >> 15 ? -size : size;
}

/* With few digits, but enough to tell `value` from its neighbours of `precision` bits. */
static void print_float(double value, int precision, int fewest_digits) {
    if (isnan(value)) {
        printf("nan");
        return;
    }
    int exponent = 0;
    /* Just below a power of two, floats are twice as dense. */
    bool is_power_of_two = fabs(frexp(value, &exponent)) == 0.5;
    double half_gap = ldexp(is_power_of_two ? 0.25 : 0.5, exponent - precision);
    char text[32];
    for (int digits = fewest_digits; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (fabs(strtod(text, NULL) - value) < half_gap)
            break;
    }
    printf("%s", text);
}

static void print_item(const NpyArray *array, uint64_t i) {
    NpyKind kind = array->header.kind;
    if (kind == NPY_BOOL)
        printf("%s", npy_bits(array, i) ? "True" : "False");
    else if (kind == NPY_SIGNED)
        printf("%" PRId64, npy_signed(array, i));
    else if (kind == NPY_UNSIGNED)
        printf("%" PRIu64, npy_bits(array, i));
    else if (array->header.item_size == sizeof(double))
        print_float(((const double *)array->items)[i], DBL_MANT_DIG, DBL_DIG);
    else if (array->header.item_size == sizeof(float))
        print_float(((const float *)array->items)[i], FLT_MANT_DIG, FLT_DIG);
    else
        print_float(half_value(npy_bits(array, i)), 11, 3);
}

/* The position to show after `i`, with `edge` shown at each end of `count`. */
static uint64_t next_shown(uint64_t i, uint64_t count, uint64_t edge) {
    return i + 1 == edge && count > 2 * edge ? count - edge : i + 1;
}

static void print_row(const NpyArray *array, uint64_t start, uint64_t length) {
    for (uint64_t i = 0, next = 0; i < length; i = next) {
        print_item(array, start + i);
        next = next_shown(i, length, EDGE_ITEMS);
        printf("%s", next == length ? "\n" : next == i + 1 ? " " : " ... ");
    }
}

static void print_type_and_shape(const NpyHeader *header) {
    char shape[NPY_SHAPE_TEXT_SIZE];
    npy_shape_text(header, shape);
    if (header->kind == NPY_BOOL) {
        printf("bool %s\n", shape);
        return;
    }
    const char *integer = header->kind == NPY_SIGNED ? "int" : "uint";
    printf("%s%zu %s\n", header->kind == NPY_FLOAT ? "float" : integer, 8 * header->item_size,
           shape);
}

void preview_print(const NpyArray *array) {
    print_type_and_shape(&array->header);
    uint64_t length = npy_row_length(&array->header);
    uint64_t rows = length ? npy_count(&array->header) / length : 0;
    for (uint64_t row = 0, next = 0; row < rows; row = next) {
        print_row(array, row * length, length);
        next = next_shown(row, rows, EDGE_ROWS);
        if (next != row + 1)
            printf("...\n");
    }
}
