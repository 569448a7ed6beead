/* Memory limits, as UNISORT_MEMORY_LIMIT and the command take them, against wider arithmetic. */
#include <stdlib.h>
#include <string.h>
#include <unisort/unisort.h>

#include "harness.h"

/* 0 for what is not a limit. */
static uint64_t expected_limit(const char *text) {
    unsigned __int128 number = 0;
    for (; *text >= '0' && *text <= '9' && number <= UINT64_MAX; text++)
        number = 10 * number + (unsigned)(*text - '0');
    const int shift = !strcasecmp(text, "K")   ? 10
                      : !strcasecmp(text, "M") ? 20
                      : !strcasecmp(text, "G") ? 30
                                               : 0;
    return (*text && !shift) || number << shift > UINT64_MAX ? 0 : (uint64_t)number << shift;
}

Verdict read_input(Input input) {
    char *text = strndup((const char *)input.bytes, input.size);
    uint64_t limit = 0;
    const bool is_read = unisort_parse_memory_limit(text, &limit) == UNISORT_OK;
    CHECK(limit == expected_limit(text) && is_read == (limit > 0));
    CHECK(is_read || !strchr(unisort_last_error(), '\n'));
    free(text);
    return (Verdict){.is_read = is_read};
}
