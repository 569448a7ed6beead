/* A file starts with a signature, a version, a little-endian length, and that many bytes of a
 * Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (3, 5), } */
#include "npy_header.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SIGNATURE "\x93NUMPY"
#define SUPPORTED "the types are bool, integers, float16, float32 and float64"

enum {
    SIGNATURE_SIZE = sizeof SIGNATURE - 1,
    MAX_TEXT_SIZE = 65535, /* only structured types need more */
    DATA_ALIGNMENT = 64
};

static const char native_order = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<';
static const char swapped_order = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '<' : '>';

uint64_t npy_count(const NpyHeader *header) {
    uint64_t count = 1;
    for (int axis = 0; axis < header->rank; axis++)
        count *= header->shape[axis];
    return count;
}

uint64_t npy_row_length(const NpyHeader *header) {
    return header->rank ? header->shape[header->rank - 1] : 1;
}

/* ---- The Python literal ---- */

typedef struct Parser {
    const char *at; /* in a text that ends with a NUL */
    Failure *failure;
} Parser;

static bool damaged(Parser *parser, const char *expected) {
    return FAIL(parser->failure, "the header is damaged: expected %s at \"%.16s\"", expected,
                parser->at);
}

static void skip_spaces(Parser *parser) {
    while (isspace((unsigned char)*parser->at))
        parser->at++;
}

static bool take(Parser *parser, const char *token) {
    skip_spaces(parser);
    bool found = strncmp(parser->at, token, strlen(token)) == 0;
    if (found)
        parser->at += strlen(token);
    return found;
}

static bool expect(Parser *parser, const char *token) {
    return take(parser, token) || damaged(parser, token);
}

/* After an item of a list: a comma, or the closing bracket, which is left to be taken. */
static bool end_item(Parser *parser, char closing) {
    return take(parser, ",") || *parser->at == closing || damaged(parser, "a comma");
}

static bool parse_string(Parser *parser, char *string, size_t size) {
    skip_spaces(parser);
    char quote = *parser->at;
    const char *end = quote == '\'' || quote == '"' ? strchr(parser->at + 1, quote) : NULL;
    if (!end || (size_t)(end - parser->at) > size)
        return damaged(parser, "a short string");
    snprintf(string, size, "%.*s", (int)(end - parser->at - 1), parser->at + 1);
    parser->at = end + 1;
    return true;
}

static const char *unsupported_kind_name(char kind) {
    switch (kind) {
    case 'c':
        return "complex numbers";
    case 'f':
        return "floats of this size";
    case 'M':
    case 'm':
        return "dates and durations";
    case 'O':
        return "Python objects";
    case 'S':
    case 'U':
        return "strings";
    default:
        return "items of this kind";
    }
}

static bool is_supported(const char *type) {
    static const char *const types[] = {"b1", "i1", "i2", "i4", "i8", "u1",
                                        "u2", "u4", "u8", "f2", "f4", "f8"};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        if (strcmp(type, types[i]) == 0)
            return true;
    }
    return false;
}

static bool parse_descr(Parser *parser, NpyHeader *header) {
    if (take(parser, "["))
        return FAIL(parser->failure, "structured arrays are not supported; save one field");
    char descr[32];
    if (!parse_string(parser, descr, sizeof descr))
        return false;
    const char *type = descr[0] && strchr("<>|=", descr[0]) ? descr + 1 : descr;
    if (!is_supported(type))
        return FAIL(parser->failure, "%s ('%s') are not supported; " SUPPORTED,
                    unsupported_kind_name(type[0]), descr);
    header->kind = (NpyKind)type[0];
    header->item_size = (size_t)(type[1] - '0');
    header->swapped = descr[0] == swapped_order && header->item_size > 1;
    return true;
}

static bool parse_order(Parser *parser, NpyHeader *header) {
    header->fortran_order = take(parser, "True");
    return header->fortran_order || take(parser, "False") || damaged(parser, "True or False");
}

static bool parse_shape(Parser *parser, NpyHeader *header) {
    if (!expect(parser, "("))
        return false;
    uint64_t room = PTRDIFF_MAX / sizeof(uint64_t);
    while (!take(parser, ")")) {
        if (!isdigit((unsigned char)*parser->at))
            return damaged(parser, "a length");
        if (header->rank == NPY_MAX_RANK)
            return FAIL(parser->failure, "the array has more than %d axes", NPY_MAX_RANK);
        char *end = NULL;
        uint64_t length = strtoull(parser->at, &end, 10); /* saturates */
        if (length > room)
            return FAIL(parser->failure, "the header's shape is too large for any memory");
        room /= length ? length : 1;
        header->shape[header->rank++] = length;
        parser->at = end;
        take(parser, "L"); /* Python 2's long integers */
        if (!end_item(parser, ')'))
            return false;
    }
    return true;
}

static bool parse_literal(Parser *parser, NpyHeader *header) {
    static const struct {
        const char *key;
        bool (*parse)(Parser *, NpyHeader *);
    } fields[] = {{"descr", parse_descr}, {"fortran_order", parse_order}, {"shape", parse_shape}};
    enum { FIELD_COUNT = sizeof fields / sizeof *fields };
    bool seen[FIELD_COUNT] = {false};

    if (!expect(parser, "{"))
        return false;
    while (!take(parser, "}")) {
        char key[32];
        if (!parse_string(parser, key, sizeof key))
            return false;
        int field = 0;
        while (field < FIELD_COUNT && strcmp(key, fields[field].key) != 0)
            field++;
        if (field == FIELD_COUNT || seen[field])
            return FAIL(parser->failure, "the header is damaged: '%s' is out of place", key);
        seen[field] = true;
        if (!expect(parser, ":") || !fields[field].parse(parser, header) || !end_item(parser, '}'))
            return false;
    }
    for (int field = 0; field < FIELD_COUNT; field++) {
        if (!seen[field])
            return FAIL(parser->failure, "the header is damaged: it lacks '%s'", fields[field].key);
    }
    skip_spaces(parser);
    return *parser->at == '\0' || damaged(parser, "its end");
}

/* ---- Reading ---- */

static const char *foreign_file_cause(const char *start) {
    static const struct {
        const char *signature, *cause;
    } known[] = {
        {"PK", "this is a .npz or zip archive, not a .npy file; unzip it first"},
        {"\x1f\x8b", "this is a gzip file, not a .npy file; unpack it first"},
        {"\x89HDF", "this is an HDF5 file, not a .npy file; write the array with numpy.save"},
        {"\x80", "this is a pickle, not a .npy file; write the array with numpy.save"},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (strncmp(start, known[i].signature, strlen(known[i].signature)) == 0)
            return known[i].cause;
    }
    return "this is not a .npy file; write the array with numpy.save";
}

static bool read_signature(FILE *file, Failure *failure) {
    char start[SIGNATURE_SIZE] = {0};
    size_t size = fread(start, 1, sizeof start, file);
    if (ferror(file))
        return FAIL(failure, "%s", strerror(errno));
    if (size == 0)
        return FAIL(failure, "the file is empty");
    return memcmp(start, SIGNATURE, size) == 0 || FAIL(failure, "%s", foreign_file_cause(start));
}

static bool read_part(FILE *file, void *part, size_t size, Failure *failure) {
    return fread(part, 1, size, file) == size ||
           FAIL(failure, "%s", ferror(file) ? strerror(errno) : "truncated inside the header");
}

bool npy_header_read(FILE *file, NpyHeader *header, Failure *failure) {
    uint8_t version[2];
    if (!read_signature(file, failure) || !read_part(file, version, sizeof version, failure))
        return false;
    if (version[0] < 1 || version[0] > 3 || version[1] != 0)
        return FAIL(failure, "format version %d.%d is not supported, only 1.0, 2.0 and 3.0",
                    version[0], version[1]);

    uint8_t length[4] = {0};
    if (!read_part(file, length, version[0] == 1 ? 2 : 4, failure))
        return false;
    size_t size = length[0] | length[1] << 8;
    if (length[2] || length[3])
        return FAIL(failure, "the header is longer than %d bytes, which no supported array needs",
                    MAX_TEXT_SIZE);

    char text[MAX_TEXT_SIZE + 1];
    if (!read_part(file, text, size, failure))
        return false;
    text[size] = '\0';
    if (strlen(text) < size)
        return FAIL(failure, "the header is damaged: it is not text");
    *header = (NpyHeader){0};
    return parse_literal(&(Parser){text, failure}, header);
}

/* ---- Writing ---- */

void npy_shape_text(const NpyHeader *header, char text[NPY_SHAPE_TEXT_SIZE]) {
    int length = sprintf(text, "(");
    for (int axis = 0; axis < header->rank; axis++)
        length += sprintf(text + length, "%s%" PRIu64, axis ? ", " : "", header->shape[axis]);
    sprintf(text + length, header->rank == 1 ? ",)" : ")");
}

void npy_header_write(FILE *file, const NpyHeader *header) {
    char shape[NPY_SHAPE_TEXT_SIZE];
    npy_shape_text(header, shape);
    int order = header->swapped ? swapped_order : native_order;
    char text[NPY_SHAPE_TEXT_SIZE + 64];
    int length = sprintf(text, "{'descr': '%c%c%zu', 'fortran_order': %s, 'shape': %s, }",
                         header->item_size == 1 ? '|' : order, header->kind, header->item_size,
                         header->fortran_order ? "True" : "False", shape);

    /* Spaces and a newline bring the data to its alignment. */
    const int prefix = SIGNATURE_SIZE + 4;
    int padded = (prefix + length) / DATA_ALIGNMENT * DATA_ALIGNMENT + DATA_ALIGNMENT - prefix;
    fprintf(file, SIGNATURE "%c%c%c%c%-*s\n", 1, 0, padded % 256, padded / 256, padded - 1, text);
}
