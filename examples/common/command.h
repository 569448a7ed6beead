/* The main() of a program that solves one problem on one device. */
#ifndef UNISORT_EXAMPLES_COMMAND_H
#define UNISORT_EXAMPLES_COMMAND_H

#include <getopt.h>
#include <stdint.h>

#include "failure.h"

/* What all such programs take from the command line. */
typedef struct Arguments {
    char **files;
    int file_count;
    const char *device;
    uint32_t timed_runs;
    bool wants_json;
} Arguments;

/* The functions get the program's own `options`. */
typedef struct Command {
    const char *help;         /* up to the shared options */
    const char *letters;      /* for getopt_long(), with "h" */
    const struct option *own; /* the same, ending with SHARED_OPTIONS */
    bool (*take)(void *options, int code, Failure *failure);
    bool (*check)(const void *options, const Arguments *arguments, Failure *failure);
    bool (*run)(const void *options, const Arguments *arguments, Failure *failure);
} Command;

// clang-format off
#define SHARED_OPTIONS                                                                             \
    {"json", no_argument, NULL, 'J'}, {"device", required_argument, NULL, 'D'},                    \
    {"time", required_argument, NULL, 'T'}, {"version", no_argument, NULL, 'V'},                   \
    {"help", no_argument, NULL, 'h'}, {0}
// clang-format on

/* Gives the exit status: 1 if the run fails, and 2 for a wrong command line. */
int command_main(const Command *command, void *options, int argc, char **argv);

/* Reads `optarg` as a number from 1 to `limit`. */
bool option_number(const char *name, uint32_t limit, uint32_t *number, Failure *failure);

#endif
