/* An output that appears whole or not at all. A file is written under a temporary name and then
 * renamed. Pipes, devices and standard output are written directly. One output at a time. */
#ifndef UNISORT_CLI_OUTPUT_H
#define UNISORT_CLI_OUTPUT_H

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "failure.h"

typedef enum OutputKind {
    OUTPUT_NEW_FILE,
    OUTPUT_EXISTING_FILE,
    OUTPUT_STREAM,
    OUTPUT_STDOUT
} OutputKind;

typedef struct Output {
    OutputKind kind;
    const char *name;      /* as given; "-" is standard output */
    char target[PATH_MAX]; /* files: where the symbolic links lead */
    struct stat existing;
    bool replaces_input;
    FILE *file; /* between output_begin() and output_finish() */
} Output;

/* Finds out, before any work is done, whether `name` can be written. It changes nothing. */
bool output_prepare(Output *output, const char *name, const char *input_name, Failure *failure);

bool output_begin(Output *output, Failure *failure);

/* Puts the output in place if every write to `file` succeeded, and discards it otherwise. */
bool output_finish(Output *output, Failure *failure);

#endif
