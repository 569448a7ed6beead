#include "names.h"

#include "arrays.h"

enum { FIRST_SLOTS = 64, DIGITS_IN_A_DOUBLE = 15 };

/* The length of the integer that `text` starts with. */
static size_t integer_length(const char *text) {
    size_t length = *text == '-';
    while (text[length] >= '0' && text[length] <= '9')
        length++;
    return length;
}

static size_t name_length(const char *text) {
    size_t length = integer_length(text);
    if (length == 0 || text[length] != '.')
        return strlen(text);
    size_t zeros = strspn(text + length + 1, "0");
    return zeros > 0 && text[length + 1 + zeros] == '\0' ? length : strlen(text);
}

/* The slot that holds the name, or the empty one where it belongs. */
static u32 *slot_of(const Names *names, const char *text) {
    size_t length = name_length(text);
    u64 hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ hash >> 32 ^ (u8)text[i]) * 0x9e3779b97f4a7c15u;
    for (u64 place = hash >> 32;; place++) {
        u32 *slot = &names->slots[place & (names->slot_count - 1)];
        if (*slot == NONE ||
            (strncmp(names->texts[*slot], text, length) == 0 && !names->texts[*slot][length]))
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
    return names->count > 0 ? *slot_of(names, text) : NONE;
}

u32 names_add(Names *names, const char *text) {
    if (names->count == names->slot_count / 2 && !grow(names))
        return NONE;
    u32 *slot = slot_of(names, text);
    if (*slot == NONE) {
        names->texts[names->count] = strndup(text, name_length(text));
        if (names->texts[names->count])
            *slot = names->count++;
    }
    return *slot;
}

bool names_are_numbers(const Names *names) {
    for (u32 node = 0; node < names->count; node++) {
        const char *text = names->texts[node], *digits = text + (*text == '-');
        size_t length = integer_length(text);
        if (text[length] != '\0' || length > DIGITS_IN_A_DOUBLE || *digits == '\0' ||
            (*digits == '0' && length > 1))
            return false;
    }
    return true;
}

void names_free(Names *names) {
    for (u32 node = 0; node < names->count; node++)
        free(names->texts[node]);
    free(names->texts);
    free(names->slots);
}
