/* Times box counting beside two sequential counters in C, and checks that all three agree.
 *
 *   bench_boxcount [DEVICE [SIDE [POINTS]]]
 *
 * Volumes of SIDE^3 bytes start in host memory, and points in device memory. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "baselines.h"
#include "generate.h"
#include "report.h"

enum { RUNS = 7, SLOW_RUNS = 2 };

static double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static uint64_t next_random(void) {
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + 1;
    return state >> 32;
}

static bool agree(const Counts *counts, const uint64_t *boxes, Failure *failure) {
    for (size_t level = 0; level < counts->length; level++) {
        if (counts->scales[level].count != boxes[level])
            return FAIL(failure, "the counters disagree");
    }
    return true;
}

/* The best of a few runs, or NaN if one fails or is wrong. */
static double time_baseline(Baseline *baseline, int runs, const Image *volume, const Counts *counts,
                            Failure *failure) {
    double best = INFINITY;
    uint64_t *scratch = malloc(image_count(volume) * sizeof *scratch), boxes[MAX_LEVELS] = {0};
    for (int run = 0; scratch && run < runs; run++) {
        double start = now_ms();
        baseline(volume->samples, (uint32_t)volume->shape[X], scratch, boxes);
        best = fmin(best, now_ms() - start);
    }
    bool is_right = scratch ? agree(counts, boxes, failure) : FAIL(failure, "not enough memory");
    free(scratch);
    return is_right ? best : NAN;
}

/* What an automatic fit counts afterwards: the best of a few runs, or NaN if one fails. */
static double time_halvings(Counter *counter, const Counts *table) {
    double best = INFINITY, start = now_ms();
    Counts halvings;
    for (int run = 0; run < SLOW_RUNS; run++, start = now_ms()) {
        if (!halve_image(counter, table, &halvings))
            return NAN;
        best = fmin(best, now_ms() - start);
    }
    return best;
}

static bool race(Counter *counter, const char *name, const Image *volume) {
    Failure *failure = counter->device.failure;
    Counts counts;
    double ours = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        double start = now_ms();
        if (!count_image(counter, volume, (Selection){1, UINT8_MAX - 1, 0}, &(Request){.shifts = 1},
                         &counts))
            return false;
        ours = fmin(ours, now_ms() - start);
    }
    double fit = time_halvings(counter, &counts);
    double sorting = time_baseline(count_by_sorting, SLOW_RUNS, volume, &counts, failure);
    double pyramid = time_baseline(count_by_pyramid, RUNS, volume, &counts, failure);
    printf("%-12s %9.1f%% %10.2f %10.0f %7.0fx %10.1f %7.1fx %8.1f\n", name,
           100 * (double)counts.occupied / (double)image_count(volume), ours, sorting,
           sorting / ours, pyramid, pyramid / ours, fit);
    return isfinite(fit + sorting + pyramid);
}

static void scatter(const Image *volume, double share) {
    uint8_t *cells = volume->samples;
    for (uint64_t i = 0, count = image_count(volume); i < count; i++)
        cells[i] = (double)next_random() < share * 0x1p32;
}

static bool race_volumes(Counter *counter, uint32_t side) {
    printf("%u^3 voxels\n%-12s %10s %10s %10s %8s %10s %17s\n", side, "", "foreground", "ms",
           "sort ms", "", "pyramid ms", "fit ms");
    Image volume;
    bool done = draw_fractal(find_fractal("menger"), side, &volume, counter->device.failure) &&
                race(counter, "menger", &volume);
    static const double shares[] = {0.5, 0.01};
    for (size_t i = 0; done && i < sizeof shares / sizeof *shares; i++) {
        scatter(&volume, shares[i]);
        done = race(counter, "noise", &volume);
    }
    image_free(&volume);
    return done;
}

/* The chaos game in a corner of a cube, on whole coordinates. Boxes are known to be full or empty
 * from the size on at which each of them is all but sure to be hit. */
static bool time_points(Counter *counter, uint64_t count) {
    enum { BITS = 20, SURE_LEVELS = 7 };
    Device *device = &counter->device;
    float(*points)[AXES] = malloc(count * sizeof *points);
    if (!points)
        return FAIL(device->failure, "not enough memory");
    uint32_t at[AXES] = {0};
    for (uint64_t i = 0; i < count; i++) {
        uint64_t corner = next_random() >> 30;
        for (unsigned axis = X; axis < AXES; axis++) {
            at[axis] = at[axis] >> 1 | (uint32_t)(corner == axis && i > 0) << (BITS - 1);
            points[i][axis] = (float)at[axis];
        }
    }
    bool done = device_reserve(device, &counter->input, count * sizeof *points) &&
                device_write(device, counter->input.buffer, points, count * sizeof *points);
    free(points);

    Counts counts = {0};
    double best = INFINITY;
    for (int run = 0; done && run < RUNS; run++) {
        double start = now_ms();
        done = count_points(counter, (Cloud){counter->input.buffer, count, AXES, sizeof(float)},
                            &(Request){.shifts = 1}, &counts);
        best = fmin(best, now_ms() - start);
    }
    for (int level = 0; done && level <= SURE_LEVELS; level++)
        done = counts.scales[BITS - level].count == UINT64_C(1) << 2 * level ||
               FAIL(device->failure, "the points' counts are wrong");
    if (done)
        printf("%" PRIu64 " points: %.2f ms\n", count, best);
    return done;
}

int main(int argc, char **argv) {
    uint64_t side = argc > 2 ? strtoull(argv[2], NULL, 10) : 512;
    double points = argc > 3 ? strtod(argv[3], NULL) : 1e8;
    Failure failure = {0};
    Counter counter = {0};
    bool done =
        (side >= 8 && side <= 1024 && (side & (side - 1)) == 0 && points >= 1e6 &&
         points <= 1e10) ||
        FAIL(&failure, "SIDE is a power of two from 8 to 1024, and POINTS from 1e6 to 1e10");
    done = done && counter_open(&counter, argc > 1 ? argv[1] : NULL, &failure);
    if (done)
        printf("%s: %s\n", counter.device.info.id, counter.device.info.name);
    done =
        done && race_volumes(&counter, (uint32_t)side) && time_points(&counter, (uint64_t)points);
    if (!done)
        report_failure(&failure);
    device_close(&counter.device);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
