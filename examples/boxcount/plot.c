/* The log-log plot, as SVG. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"
#include "result.h"

/* In pixels. */
enum { WIDTH = 720, LEFT = 80, RIGHT = 690, TOP = 20, BOTTOM = 420, LEGEND = 492, LINE = 20 };
enum { MAX_NAME_BYTES = 44 };

/* Okabe and Ito's, which the colour-blind can tell apart. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#000000"};

typedef struct Axis {
    double low, high; /* logarithms */
    double from, to;  /* pixels */
} Axis;

typedef struct Plot {
    FILE *file;
    Axis sizes, counts;
} Plot;

static double place(Axis axis, double value) {
    return axis.from + (log(value) - axis.low) / (axis.high - axis.low) * (axis.to - axis.from);
}

static void reach(Axis *axis, double value) {
    const double margin = 0.4;
    axis->low = fmin(axis->low, log(value) - margin);
    axis->high = fmax(axis->high, log(value) + margin);
}

/* A long name keeps its end, from a whole character on. */
static void write_name(FILE *file, const char *name) {
    char *copy = printable_copy(name);
    const char *at = copy ? copy : "";
    if (strlen(at) > MAX_NAME_BYTES) {
        fputs("…", file);
        for (at += strlen(at) - MAX_NAME_BYTES; (*at & 0xc0) == 0x80;)
            at++;
    }
    for (; *at; at++) {
        if (strchr("<>&", *at))
            fprintf(file, "&#%d;", *at);
        else
            fputc(*at, file);
    }
    free(copy);
}

static void write_power(FILE *file, int base, int power) {
    static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    if (base == 2 || abs(power) <= 1) {
        fprintf(file, "%g", pow(base, power));
        return;
    }
    char digits[16];
    snprintf(digits, sizeof digits, "%d", power);
    fputs("10", file);
    for (const char *digit = digits; *digit; digit++)
        fputs(*digit == '-' ? "⁻" : raised[*digit - '0'], file);
}

/* Ticks stand at powers of `base`, 12 at most. */
static void draw_ticks(const Plot *plot, Axis axis, int base, bool is_upright) {
    int first = (int)ceil(axis.low / log(base)), last = (int)floor(axis.high / log(base));
    for (int power = first; power <= last; power += (last - first) / 12 + 1) {
        double at = place(axis, pow(base, power));
        if (is_upright)
            fprintf(plot->file,
                    "<path d='M%d %.1fH%d' stroke='#e4e4e4'/>"
                    "<text x='%d' y='%.1f' text-anchor='end'>",
                    LEFT, at, RIGHT, LEFT - 8, at + 4);
        else
            fprintf(plot->file,
                    "<path d='M%.1f %dV%d' stroke='#e4e4e4'/>"
                    "<text x='%.1f' y='%d' text-anchor='middle'>",
                    at, TOP, BOTTOM, at, BOTTOM + 18);
        write_power(plot->file, base, power);
        fputs("</text>\n", plot->file);
    }
}

static void draw_frame(const Plot *plot, const char *unit) {
    /* Powers of two, where their labels are short. */
    bool is_binary = plot->sizes.low > log(0.1) && plot->sizes.high < log(1e5);
    draw_ticks(plot, plot->sizes, is_binary || plot->sizes.high - plot->sizes.low < 4 ? 2 : 10,
               false);
    draw_ticks(plot, plot->counts, plot->counts.high - plot->counts.low < 4 ? 2 : 10, true);
    fprintf(plot->file,
            "<path d='M%d %dH%dV%dH%dz' fill='none' stroke='#444'/>\n"
            "<text x='%d' y='%d' text-anchor='middle'>box size (%s)</text>\n"
            "<text transform='translate(18 %d) rotate(-90)' text-anchor='middle'>occupied "
            "boxes</text>\n"
            "<text x='%d' y='%d' text-anchor='end' fill='#555'>hollow: the table; filled: what is "
            "fitted</text>\n",
            LEFT, TOP, RIGHT, BOTTOM, LEFT, (LEFT + RIGHT) / 2, BOTTOM + 40, unit,
            (TOP + BOTTOM) / 2, RIGHT - 8, TOP + 18);
}

static void draw_mark(FILE *file, double x, double y, const char *colour, bool is_filled) {
    fprintf(file, "<circle cx='%.1f' cy='%.1f' r='4' stroke='%s' stroke-width='1.5' fill='%s'/>\n",
            x, y, colour, is_filled ? colour : "white");
}

static void draw_series(const Plot *plot, const Result *result, const char *colour) {
    const Fit *fit = &result->fit;
    const Counts *table = &result->counts;
    for (const Scale *scale = table->scales; scale < table->scales + table->length; scale++)
        draw_mark(plot->file, place(plot->sizes, scale->size),
                  place(plot->counts, (double)scale->count), colour, false);
    for (const Mark *mark = fit->marks; mark < fit->marks + fit->length; mark++)
        draw_mark(plot->file, place(plot->sizes, mark->fitted_size),
                  place(plot->counts, mark->count), colour, true);
    fprintf(plot->file, "<path stroke='%s' stroke-width='1.5' d='", colour);
    for (int end = 0; end < 2; end++) {
        double size = fit->marks[end ? fit->length - 1 : 0].fitted_size;
        double count = exp(fit->line.log_count_at_1 - fit->line.dimension * log(size));
        fprintf(plot->file, "%c%.1f %.1f", end ? 'L' : 'M', place(plot->sizes, size),
                place(plot->counts, count));
    }
    fputs("'/>\n", plot->file);
}

static void draw_legend(FILE *file, const Result *result, const char *colour, size_t y) {
    draw_mark(file, LEFT + 4, (double)y - 4, colour, true);
    fprintf(file, "<text x='%d' y='%zu'>", LEFT + 16, y);
    write_name(file, result->file);
    if (result->frame)
        fprintf(file, ", frame %" PRIu64, result->frame);
    fprintf(file, "</text><text x='%d' y='%zu' text-anchor='end'>D = %.3f", RIGHT, y,
            result->fit.line.dimension);
    if (isfinite(result->fit.line.standard_error))
        fprintf(file, " ± %.3f", result->fit.line.standard_error);
    fprintf(file, ", R² = %.4f</text>\n", result->fit.line.r_squared);
}

bool write_plot(const char *path, const Result *results, size_t count, Failure *failure) {
    failure->subject = path;
    Plot plot = {
        fopen(path, "w"), {INFINITY, -INFINITY, LEFT, RIGHT}, {INFINITY, -INFINITY, BOTTOM, TOP}};
    if (!plot.file)
        return FAIL(failure, "%s", strerror(errno));
    for (const Result *result = results; result < results + count; result++) {
        for (size_t i = 0; i < result->counts.length; i++) {
            reach(&plot.sizes, result->counts.scales[i].size);
            reach(&plot.counts, (double)result->counts.scales[i].count);
        }
        for (size_t i = 0; i < result->fit.length; i++) {
            reach(&plot.sizes, result->fit.marks[i].fitted_size);
            reach(&plot.counts, result->fit.marks[i].count);
        }
    }

    size_t height = LEGEND + count * LINE;
    fprintf(plot.file,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%zu' viewBox='0 0 %d %zu' "
            "font-family='sans-serif' font-size='13'>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n",
            WIDTH, height, WIDTH, height);
    draw_frame(&plot, results->are_points  ? "units of the coordinates"
                      : results->axes == 3 ? "voxels"
                                           : "pixels");
    for (size_t i = 0; i < count; i++) {
        const char *colour = colours[i % (sizeof colours / sizeof *colours)];
        draw_series(&plot, &results[i], colour);
        draw_legend(plot.file, &results[i], colour, LEGEND + i * LINE);
    }
    fputs("</svg>\n", plot.file);
    bool failed = ferror(plot.file);
    return (fclose(plot.file) == 0 && !failed) || FAIL(failure, "%s", strerror(errno));
}
