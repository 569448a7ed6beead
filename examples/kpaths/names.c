#include "names.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "arrays.h"

enum { FIRST_SLOTS = 64, DIGITS_IN_A_DOUBLE = 15, PLAIN_CHARS = 32 };

/* The length of the integer that `text` starts with. */
static size_t integer_length(const char *text) {
    size_t length = *text == '-';
    while (text[length] >= '0' && text[length] <= '9')
        length++;
    return length;
}

/* An integer that is spelt as a real number loses that spelling. Any other text stays. */
static const char *plain_name(const char *text, char plain[PLAIN_CHARS]) {
    size_t length = integer_length(text);
    const char *rest = text + length;
    if (length == 0 || length >= PLAIN_CHARS || *rest == '\0')
        return text;
    if (rest[0] == '.' && rest[1] == '0' && rest[1 + strspn(rest + 1, "0")] == '\0') {
        snprintf(plain, PLAIN_CHARS, "%.*s", (int)length, text);
        return plain;
    }
    if (!strstr(rest, "e+") && !strstr(rest, "E+"))
        return text;
    char *end;
    double value = strtod(text, &end);
    if (*end != '\0' || value != floor(value) || fabs(value) >= pow(10, DIGITS_IN_A_DOUBLE))
        return text;
    snprintf(plain, PLAIN_CHARS, "%" PRId64, (int64_t)value);
    return plain;
}

/* The slot that holds the name, or the empty one where it belongs. */
static u32 *slot_of(const Names *names, const char *text) {
    u64 hash = 0;
    for (size_t i = 0; text[i] != '\0'; i++)
        hash = (hash ^ hash >> 32 ^ (u8)text[i]) * 0x9e3779b97f4a7c15u;
    for (u64 place = hash >> 32;; place++) {
        u32 *slot = &names->slots[place & (names->slot_count - 1)];
        if (*slot == NONE || strcmp(names->texts[*slot], text) == 0)
            return slot;
    }
}

static bool grow(Names *names) {
    u64 slot_count = names->slot_count ? 2 * names->slot_count : FIRST_SLOTS;
    if (!RESIZE(names->texts, slot_count / 2) || !RESIZE(names->slots, slot_count))
        return false;
    memset(names->slots, 0xff, slot_count * sizeof *names->slots);
    names->slot_count = slot_count;
    for (u32 node = 0; node < names->count; node++)
        *slot_of(names, names->texts[node]) = node;
    return true;
}

u32 names_find(const Names *names, const char *text) {
    char plain[PLAIN_CHARS];
    return names->count > 0 ? *slot_of(names, plain_name(text, plain)) : NONE;
}

u32 names_add(Names *names, const char *text) {
    if (names->count == names->slot_count / 2 && !grow(names))
        return NONE;
    char plain[PLAIN_CHARS];
    text = plain_name(text, plain);
    u32 *slot = slot_of(names, text);
    if (*slot == NONE) {
        names->texts[names->count] = strdup(text);
        if (names->texts[names->count])
            *slot = names->count++;
    }
    return *slot;
}

u32 names_count_numbers(const Names *names) {
    u32 count = 0;
    for (u32 node = 0; node < names->count; node++) {
        const char *text = names->texts[node], *digits = text + (*text == '-');
        size_t length = integer_length(text);
        count += text[length] == '\0' && length <= DIGITS_IN_A_DOUBLE && *digits != '\0' &&
                 (*digits != '0' || length == 1);
    }
    return count;
}

void names_free(Names *names) {
    for (u32 node = 0; node < names->count; node++)
        free(names->texts[node]);
    free(names->texts);
    free(names->slots);
}
