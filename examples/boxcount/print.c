/* A result as a table, or as a line of JSON. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "report.h"
#include "result.h"

static void print_shape(const uint64_t shape[AXES], uint32_t axes) {
    for (uint32_t axis = 0; axis < axes; axis++)
        printf("%s%" PRIu64, axis ? " x " : "", shape[axis]);
}

static void print_image_input(const Result *result) {
    const char *cells = result->axes == 3 ? "voxels" : "pixels";
    print_shape(result->shape, result->axes);
    printf(" %s, on %s\n", cells, result->device);
    if (result->is_resampled) {
        printf("spacing     ");
        for (uint32_t axis = 0; axis < result->axes; axis++)
            printf("%s%.5g", axis ? " x " : "", result->spacing[axis]);
        printf(", so resampled to ");
        print_shape(result->counted_shape, result->axes);
        printf(" %s of equal sides\n", cells);
    }
    printf("foreground  %s: %" PRIu64 " %s, %.3g%%\n", result->foreground.rule,
           result->counts.occupied, cells, 100 * result->share);
}

static void print_input(const Result *result) {
    char *name = printable_copy(result->file);
    printf("%s", name ? name : "");
    free(name);
    if (result->frame)
        printf(", frame %" PRIu64, result->frame);
    printf(": ");
    if (result->are_points) {
        printf("%" PRIu64 " points in columns", result->counts.occupied);
        for (uint32_t axis = 0; axis < result->axes; axis++)
            printf("%s %zu", axis ? "," : "", result->columns[axis] + 1);
        printf(", on %s\n", result->device);
    } else {
        print_image_input(result);
    }
    printf("grid        from %s", result->from_bounds ? "the bounding box" : "index 0");
    if (result->shifts > 1)
        printf(", the least count of up to %u shifts on each axis", result->shifts);
    printf("\n\n");
}

/* Pixels in full, and lengths to the digits that --fit tells apart. */
static int digits_of(double size) {
    return size == round(size) ? 10 : 6;
}

static void print_scales(const Counts *counts) {
    printf("%12s %12s %12s", "size", "count", "local slope");
    for (const Scale *scale = counts->scales; scale < counts->scales + counts->length; scale++) {
        printf("\n%12.*g %12" PRIu64, digits_of(scale->size), scale->size, scale->count);
        if (scale > counts->scales)
            printf(" %12.3f", local_slope(scale));
    }
    printf("\n\n");
}

static void print_marks(const Fit *fit) {
    printf("%12s %12s %12s %12s", "size", "count", "fitted size", "local slope");
    for (const Mark *mark = fit->marks; mark < fit->marks + fit->length; mark++) {
        printf("\n%12.*g %12.15g %12.6g", digits_of(mark->size), mark->size, mark->count,
               mark->fitted_size);
        if (mark > fit->marks)
            printf(" %12.3f", fitted_slope(mark));
    }
    printf("\n\n");
}

static void print_window(const Fit *fit) {
    static const char *const reasons[] = {[CHOICE_STRAIGHT] = "a straight run",
                                          [CHOICE_UNSATURATED] = "all unsaturated",
                                          [CHOICE_SATURATED] = "the least saturated",
                                          [CHOICE_FILLED] = "those that fill space"};
    double first = fit->marks[0].size, last = fit->marks[fit->length - 1].size;
    printf("fit         sizes %.*g to %.*g", digits_of(first), first, digits_of(last), last);
    if (fit->choice == CHOICE_GIVEN) {
        printf("\n");
        return;
    }
    printf(" (automatic: %s)\n            %s\n\n", reasons[fit->choice],
           fit->is_of_halvings
               ? "boxes halve the bounding box; the fitted size allows for partly filled ones"
               : "the fitted size is that at which as many boxes would span the bounding box");
    print_marks(fit);
}

void print_table(const Result *result) {
    const Fit *fit = &result->fit;
    print_input(result);
    print_scales(&result->counts);
    print_window(fit);
    printf("dimension   %.4f", fit->line.dimension);
    if (isfinite(fit->line.standard_error))
        printf(", standard error %.4f", fit->line.standard_error);
    printf(", R^2 %.5f\n", fit->line.r_squared);
    if (fit->choice == CHOICE_SATURATED)
        printf("note        too few sizes show the shape, so the fit takes in saturated ones\n");
    if (fit->choice == CHOICE_FILLED)
        printf("note        the foreground fills space from size %g up;\n"
               "            to measure its finer detail, give --fit MIN:MAX\n",
               fit->marks[0].size);
    double slopes[2];
    const Mark *bend = find_bend(fit, slopes);
    if (result->true_dimension > 0)
        printf("in theory   %.4f\n", result->true_dimension);
    else if (bend)
        printf("note        the curve bends, from a slope of %.2f below size %g to %.2f above%s\n",
               slopes[0], bend->size, slopes[1],
               fit->choice == CHOICE_GIVEN
                   ? ""
                   : ";\n            compare images only at the same sizes, with --fit MIN:MAX");
}

#ifdef HAVE_JSON
static void put(json_object *object, const char *key, json_object *value) {
    json_object_object_add(object, key, value);
}

static void append(json_object *object, const char *key, json_object *value) {
    if (!json_object_object_get(object, key))
        put(object, key, json_object_new_array());
    json_object_array_add(json_object_object_get(object, key), value);
}

static void put_input(json_object *object, const Result *result) {
    for (uint32_t axis = 0; axis < result->axes; axis++) {
        if (result->are_points) {
            append(object, "columns", json_object_new_uint64(result->columns[axis] + 1));
            continue;
        }
        append(object, "shape", json_object_new_uint64(result->shape[axis]));
        append(object, "spacing", json_number(result->spacing[axis]));
        if (result->is_resampled)
            append(object, "resampled_shape", json_object_new_uint64(result->counted_shape[axis]));
    }
    put(object, result->are_points ? "points" : "foreground_count",
        json_object_new_uint64(result->counts.occupied));
    if (!result->are_points) {
        put(object, "foreground_rule", json_text(result->foreground.rule));
        put(object, "foreground_share", json_number(result->share));
    }
    put(object, "origin", json_text(result->from_bounds ? "bbox" : "zero"));
    put(object, "shifts", json_object_new_uint64(result->shifts));
}

void print_json(const Result *result) {
    const Fit *fit = &result->fit;
    const Scale *scales = result->counts.scales;
    json_object *object = json_object_new_object();
    put(object, "file", json_text(result->file));
    if (result->frame)
        put(object, "frame", json_object_new_uint64(result->frame));
    put(object, "dimension", json_number(fit->line.dimension));
    put(object, "standard_error", json_number(fit->line.standard_error));
    put(object, "r_squared", json_number(fit->line.r_squared));
    for (size_t i = 0; i < result->counts.length; i++) {
        append(object, "sizes", json_number(scales[i].size));
        append(object, "counts", json_object_new_uint64(scales[i].count));
        if (i > 0)
            append(object, "local_slopes", json_number(local_slope(&scales[i])));
    }
    append(object, "fit_window", json_number(fit->marks[0].size));
    append(object, "fit_window", json_number(fit->marks[fit->length - 1].size));
    for (const Mark *mark = fit->marks; mark < fit->marks + fit->length; mark++) {
        append(object, "fitted_boxes", json_number(mark->size));
        append(object, "fitted_sizes", json_number(mark->fitted_size));
        append(object, "fitted_counts", json_number(mark->count));
        append(object, "fitted_weights", json_number(1));
    }
    put(object, "fit_is_saturated",
        json_object_new_boolean(fit->choice == CHOICE_SATURATED || fit->choice == CHOICE_FILLED));
    put(object, "fills_space", json_object_new_boolean(fit->choice == CHOICE_FILLED));
    put_input(object, result);
    json_print(object);
}
#else
void print_json(const Result *result) {
    (void)result; /* the option has been refused */
}
#endif
