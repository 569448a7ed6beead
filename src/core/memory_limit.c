#include "core/memory_limit.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"

unisort_status unisort_parse_memory_limit(const char *text, uint64_t *bytes) {
    if (!text || !bytes)
        return US_INVALID("the %s is NULL", text ? "place for the limit" : "limit's text");
    static const char units[] = "KMG";
    char *end;
    errno = 0;
    uint64_t number = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    unsigned shift = unit ? 10 * (unsigned)(unit - units + 1) : 0;

    if (!isdigit((unsigned char)text[0]) || end[unit != NULL] != '\0' || number == 0)
        return US_INVALID("'%s' is not a memory limit; give a whole number above 0, of bytes or "
                          "with K, M or G, such as 512M",
                          text);
    if (errno == ERANGE || number > UINT64_MAX >> shift)
        return US_INVALID("the memory limit '%s' is 2^64 bytes or more", text);
    *bytes = number << shift;
    return UNISORT_OK;
}

unisort_status us_memory_limit(const unisort_problem *problem, uint64_t *bytes) {
    *bytes = problem->memory_limit ? problem->memory_limit : US_NO_LIMIT;
    const char *text = problem->memory_limit ? NULL : getenv("UNISORT_MEMORY_LIMIT");
    if (text && *text && unisort_parse_memory_limit(text, bytes) != UNISORT_OK)
        return US_INVALID("UNISORT_MEMORY_LIMIT: %s", unisort_last_error());
    return UNISORT_OK;
}
