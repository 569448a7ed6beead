/* Delimited text, as rows. */
#include "table.h"

#include <string.h>

#include "harness.h"

typedef struct Tally {
    uint64_t last_line;
    size_t letters;
} Tally;

static bool check_row(void *state, const Row *row, Failure *failure) {
    (void)failure;
    Tally *tally = state;
    CHECK(row->line > tally->last_line && row->separator && strchr(",;|\t ", row->separator));
    const size_t earlier = tally->letters;
    for (size_t i = 0; i < row->count; i++)
        tally->letters += strlen(row->fields[i]);
    CHECK(tally->letters > earlier);
    tally->last_line = row->line;
    return true;
}

Verdict read_input(Input input) {
    Failure failure = {0};
    Tally tally = {0};
    if (!table_read(input.path, &(TableReader){check_row, &tally, .wants_comments = true},
                    &failure))
        return refusal(&failure);
    /* Two bytes of UTF-16 can take three of UTF-8. */
    CHECK(tally.last_line <= input.size && 2 * tally.letters <= 3 * input.size);
    return (Verdict){.is_read = true};
}
