/* unisort-boxcount: fractal dimension by box counting. docs/boxcount.md is its manual. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cubic.h"
#include "options.h"
#include "report.h"
#include "result.h"
#include "stopwatch.h"

enum { EXIT_USAGE = 2 };

typedef struct Run {
    Options options;
    Counter counter;
    Failure failure;
    bool has_failed;
    bool shows_progress_line; /* which must be wiped before anything else is printed */
    size_t result_count;
    Result *plotted;
} Run;

/* ---- Showing what happens ---- */

static void show_progress(Run *run, size_t index) {
    if (run->options.file_count < 2)
        return;
    run->shows_progress_line = isatty(STDERR_FILENO);
    char *name = printable_copy(run->options.files[index]);
    fprintf(stderr, run->shows_progress_line ? "[%zu/%zu] %.60s" : "[%zu/%zu] %s\n", index + 1,
            run->options.file_count, name ? name : "");
    free(name);
}

static void wipe_progress(Run *run) {
    if (run->shows_progress_line)
        fputs("\r\033[K", stderr);
    run->shows_progress_line = false;
}

static void note_failure(Run *run) {
    wipe_progress(run);
    report_failure(&run->failure);
    run->has_failed = true;
}

/* Sizes or shifts that were asked for are fitted as they are. */
static bool wants_halvings(const Options *options) {
    return options->window.is_automatic && options->request.size_count == 0 &&
           options->request.shifts == 1;
}

static bool conclude(Run *run, Result *result, Window window) {
    if (!fit_counts(&result->counts, &result->halvings, window, &result->fit, &run->failure))
        return false;
    if (run->options.plot) {
        Result *grown = realloc(run->plotted, (run->result_count + 1) * sizeof *grown);
        if (!grown)
            return FAIL(&run->failure, "not enough memory for the plot");
        run->plotted = grown;
        grown[run->result_count] = *result;
    }
    wipe_progress(run);
    if (run->result_count++ > 0 && !run->options.wants_json)
        printf("\n");
    (run->options.wants_json ? print_json : print_table)(result);
    fflush(stdout);
    return true;
}

static Result start_result(const Run *run, const char *file) {
    const Options *options = &run->options;
    return (Result){.file = file,
                    .device = run->counter.device.info.id,
                    .are_points = options->are_points,
                    .true_dimension = options->fractal ? fractal_dimension(options->fractal) : 0,
                    .from_bounds = options->request.from_bounds || options->are_points,
                    .shifts = options->request.shifts};
}

/* ---- Points ---- */

static bool measure_points(Run *run, const char *file) {
    const Options *options = &run->options;
    Counter *counter = &run->counter;
    Result result = start_result(run, file);
    Points points;
    bool done = load_points(file, &options->columns, &points, &run->failure);
    for (Stopwatch watch = {.runs = options->timed_runs}; done && stopwatch_lap(&watch);)
        done = device_share(&counter->device, &counter->input, points.coordinates,
                            points.count * points.axes * points.coordinate_bytes) &&
               count_points(counter,
                            (Cloud){counter->input.buffer, points.count, points.axes,
                                    points.coordinate_bytes},
                            &options->request, &result.counts);
    done = done &&
           (!wants_halvings(options) || halve_points(counter, &result.counts, &result.halvings));
    /* After a failure, a kernel may still be reading. */
    unisort_wait(counter->device.context, NULL);
    free(points.coordinates);
    result.axes = points.axes;
    memcpy(result.columns, points.columns, sizeof result.columns);
    return done && conclude(run, &result, options->window);
}

/* ---- Images ---- */

static bool count_foreground(Run *run, const Image *image, Result *result) {
    const Options *options = &run->options;
    for (Stopwatch watch = {.runs = options->timed_runs}; stopwatch_lap(&watch);) {
        if (!count_image(&run->counter, image, result->foreground.selection, &options->request,
                         &result->counts))
            return false;
    }
    memcpy(result->counted_shape, image->shape, sizeof image->shape);
    result->share = (double)result->counts.occupied / (double)image_count(image);
    return check_foreground(image, options->wish, &result->foreground, result->share,
                            &run->failure) &&
           (!wants_halvings(options) ||
            halve_image(&run->counter, &result->counts, &result->halvings));
}

static bool measure_frame(Run *run, const char *file, Image image, uint64_t frame) {
    Result result = start_result(run, file);
    result.frame = image.frames > 1 ? frame + 1 : 0;
    result.axes = image.shape[Z] > 1 ? 3 : 2;
    memcpy(result.shape, image.shape, sizeof image.shape);
    memcpy(result.spacing, image.spacing, sizeof image.spacing);
    image.samples =
        (char *)image.samples + frame * image_count(&image) * unisort_type_size(image.type);
    image.frames = 1;

    Image cubic = {0};
    double stretch = 1;
    bool done = choose_foreground(&image, run->options.wish, &result.foreground, &run->failure) &&
                resample_to_cubes(&image, &cubic, &stretch, &run->failure) &&
                count_foreground(run, cubic.samples ? &cubic : &image, &result);
    result.is_resampled = cubic.samples != NULL;
    image_free(&cubic);

    /* Boxes well below a voxel's longest side see only the voxel's own shape. */
    Window window = run->options.window;
    if (window.is_automatic)
        window.least = stretch / 1.5;
    return done && conclude(run, &result, window);
}

static bool apply_options(const Options *options, Image *image, Failure *failure) {
    if (image->frames > 1 && options->frames == FRAMES_UNSTATED)
        return FAIL(failure,
                    "it holds %" PRIu64 " times or channels; give --frame N or --frame each%s",
                    image->frames, image->shape[Z] == 1 ? ", or --frame stack for one volume" : "");
    if (options->frames == FRAMES_ONE && options->frame > image->frames)
        return FAIL(failure, "there is no frame %u; it holds %" PRIu64, options->frame,
                    image->frames);
    if (options->frames == FRAMES_STACKED && image->frames > 1) {
        if (image->shape[Z] > 1)
            return FAIL(failure, "its frames are volumes, which cannot be stacked");
        image->shape[Z] = image->frames;
        image->frames = 1;
    }
    if (options->spacing[X] > 0 && options->spacing[Z] == 0 && image->shape[Z] > 1)
        return FAIL(failure, "--spacing needs three sides for a volume");
    if (options->spacing[X] > 0)
        memcpy(image->spacing, options->spacing, sizeof image->spacing);
    return true;
}

static bool load_image(Run *run, const char *file, Image *image) {
    const Fractal *fractal = run->options.fractal;
    if (fractal)
        return draw_fractal(fractal, fractal->side, image, &run->failure);
    *image = (Image){0};
    FileFormat format;
    if (!format_of(file, &format, &run->failure))
        return false;
    if (format == FORMAT_UNKNOWN)
        return FAIL(&run->failure, "this is not a PNG, TIFF, NIfTI or .npy file; convert it to "
                                   "one, or give --points for a list of points");
    return image_load(file, image, &run->failure) && image_no_data_to_nan(image, &run->failure);
}

static void measure_image(Run *run, const char *file) {
    const Options *options = &run->options;
    Image image;
    if (!load_image(run, file, &image) || !apply_options(options, &image, &run->failure)) {
        note_failure(run);
        image.frames = 0;
    }
    for (uint64_t frame = 0; frame < image.frames; frame++) {
        if ((options->frames == FRAMES_ONE && frame + 1 != options->frame) ||
            measure_frame(run, file, image, frame))
            continue;
        const Failure inner = run->failure;
        if (image.frames > 1)
            failure_set(&run->failure, "frame %" PRIu64 ": %s", frame + 1, inner.cause);
        note_failure(run);
    }
    image_free(&image);
}

/* ---- The run ---- */

static void measure_all(Run *run) {
    const Options *options = &run->options;
    for (size_t i = 0; i < (options->fractal ? 1 : options->file_count); i++) {
        const char *file = options->fractal ? options->fractal->name : options->files[i];
        run->failure.subject = file;
        show_progress(run, i);
        if (!options->are_points)
            measure_image(run, file);
        else if (!measure_points(run, file))
            note_failure(run);
    }
    if (run->plotted && !write_plot(options->plot, run->plotted, run->result_count, &run->failure))
        note_failure(run);
    free(run->plotted);
}

int main(int argc, char **argv) {
    Run run = {0};
    if (!parse_options(argc, argv, &run.options, &run.failure)) {
        note_failure(&run);
        return EXIT_USAGE;
    }
    if (run.options.wants_help)
        fputs(options_help, stdout);
    else if (run.options.wants_version)
        printf("unisort-boxcount %s\n", unisort_version());
    else if (counter_open(&run.counter, run.options.device, &run.failure))
        measure_all(&run);
    else
        note_failure(&run);
    device_close(&run.counter.device);
    if (!report_flush(&run.failure))
        note_failure(&run);
    return run.has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
