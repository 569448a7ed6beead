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
    COMMAND_ARGSORT,
    COMMAND_TOPK,
    COMMAND_UNIQUE,
    COMMAND_COUNT
} Command;

typedef enum Result {
    RESULT_MAIN,
    RESULT_INDICES, /* of topk, or the inverse of unique */
    RESULT_COUNTS,
    RESULT_COUNT
} Result;

/* What was not given is zero. */
typedef struct Options {
    Command command;
    const char *input;
    const char *outputs[RESULT_COUNT];
    const char *offsets;
    const char *device;
    unisort_operation operation;
    uint64_t k;
    unisort_direction direction;
    unisort_algorithm algorithm;
    uint64_t memory_limit;
    bool explain;
} Options;

extern const char options_help[];

bool options_parse(int argc, char **argv, Options *options, Failure *failure);

static inline bool options_name_an_output(const Options *options) {
    return options->outputs[RESULT_MAIN] || options->outputs[RESULT_INDICES] ||
           options->outputs[RESULT_COUNTS];
}

static inline bool finds_runs(unisort_operation operation) {
    return operation == UNISORT_UNIQUE || operation == UNISORT_RUN_LENGTHS;
}

#endif
