/* Tables in delimited text: CSV, TSV, or columns parted by blanks. */
#ifndef UNISORT_EXAMPLES_TABLE_H
#define UNISORT_EXAMPLES_TABLE_H

#include <stddef.h>
#include <stdint.h>

#include "failure.h"

/* Fields are unquoted and trimmed, and last until the handler returns. Rows with no text are left
 * out. UTF-16 and UTF-32 arrive as UTF-8, and any other encoding as it is. */
typedef struct Row {
    const char *const *fields;
    size_t count;
    uint64_t line;   /* where the row starts, from 1 */
    char separator;  /* ',', ';', '|', '\t', or ' ' for runs of blanks */
    bool is_comment; /* the line began with # or //, which is taken off */
} Row;

typedef struct TableReader {
    /* Returning false, after FAIL(), ends the reading. */
    bool (*handle)(void *state, const Row *row, Failure *failure);
    void *state;
    bool wants_comments; /* a header is sometimes written as one */
    bool only_blanks;    /* part the fields at blanks whatever else there is, and know no quotes */
} TableReader;

/* The separator is the one that most of the first lines have. "-" is standard input. */
bool table_read(const char *path, const TableReader *reader, Failure *failure);

#endif
