/* The command line. */
#ifndef UNISORT_BOXCOUNT_OPTIONS_H
#define UNISORT_BOXCOUNT_OPTIONS_H

#include "fit.h"
#include "foreground.h"
#include "generate.h"
#include "points.h"

typedef enum FrameChoice { FRAMES_UNSTATED, FRAMES_ONE, FRAMES_EACH, FRAMES_STACKED } FrameChoice;

typedef struct Options {
    char **files;
    size_t file_count;
    const Fractal *fractal; /* instead of files */
    Columns columns;
    FrameChoice frames;
    uint32_t frame;       /* from 1 */
    double spacing[AXES]; /* all 0 for the file's own */
    Wish wish;

    Request request;
    Window window;
    const char *device;
    const char *plot;
    uint32_t timed_runs;
    bool are_points, wants_json, wants_help, wants_version;
} Options;

extern const char options_help[];

bool parse_options(int argc, char **argv, Options *options, Failure *failure);

#endif
