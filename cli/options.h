/* The command line. */
#ifndef UNISORT_CLI_OPTIONS_H
#define UNISORT_CLI_OPTIONS_H

#include <unisort/unisort.h>

#include "failure.h"

typedef enum Command {
    COMMAND_HELP,
    COMMAND_VERSION,
    COMMAND_DEVICES,
    COMMAND_SORT,
    COMMAND_ARGSORT
} Command;

/* What was not given is zero. */
typedef struct Options {
    Command command;
    const char *input;
    const char *output;
    const char *offsets;
    const char *device;
    unisort_direction direction;
    unisort_algorithm algorithm;
    bool explain;
} Options;

extern const char options_help[];

bool options_parse(int argc, char **argv, Options *options, Failure *failure);

#endif
