/* Outputs that all appear whole, or not at all. Files are written under temporary names and then
 * renamed. Pipes, devices and standard output are written directly. One set a process. */
#ifndef UNISORT_CLI_OUTPUT_H
#define UNISORT_CLI_OUTPUT_H

#include <limits.h>
#include <sys/stat.h>

#include "npy.h"

enum { MAX_OUTPUTS = 3 };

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
    struct stat existing;  /* for a new file, its folder */
    const NpyArray *array;
} Output;

/* Starts zeroed. */
typedef struct Outputs {
    Output at[MAX_OUTPUTS];
    size_t count;
    bool take_stdout;
    bool replace_input;
} Outputs;

/* Finds out, before any work is done, whether `name` can be written. It changes nothing, and does
 * not read `array` yet. */
bool outputs_add(Outputs *outputs, const char *name, const NpyArray *array, const char *input_name,
                 Failure *failure);

/* A failure leaves every file as it was. */
bool outputs_write(const Outputs *outputs, Failure *failure);

/* The halves of outputs_write(), between which a program may fill the temporary file of an output
 * that it added with a NULL array. outputs_end() puts the files in place only if `written`. */
bool outputs_begin(const Outputs *outputs, Failure *failure);
const char *outputs_temporary(size_t i);
bool outputs_end(const Outputs *outputs, bool written, Failure *failure);

#endif
