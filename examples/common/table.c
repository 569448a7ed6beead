/* libcsv takes the quotes apart. It is fed a line at a time, so that rows know their lines. */
#include "table.h"

#ifdef HAVE_CSV
#include <csv.h>
#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { SAMPLED_LINES = 100 };

/* ---- The file as text ---- */

typedef struct Span {
    char *start, *end;
} Span;

typedef struct Text {
    char *bytes;
    size_t size;
    bool is_mapped;
} Text;

static void text_free(Text *text) {
    if (text->is_mapped)
        munmap(text->bytes, text->size);
    else
        free(text->bytes);
}

static bool starts_with(Span span, const char *prefix) {
    size_t size = strlen(prefix);
    return (size_t)(span.end - span.start) >= size && memcmp(span.start, prefix, size) == 0;
}

static bool load_text(FILE *file, Text *text, Failure *failure) {
    struct stat status;
    if (fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
        ftello(file) == 0) {
        void *mapped = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
        if (mapped == MAP_FAILED)
            return FAIL(failure, "%s", strerror(errno));
        *text = (Text){mapped, status.st_size, true};
        return true;
    }
    FILE *copy = open_memstream(&text->bytes, &text->size);
    if (!copy)
        return FAIL(failure, "%s", strerror(errno));
    char chunk[BUFSIZ];
    size_t size = fread(chunk, 1, sizeof chunk, file);
    while (size > 0 && fwrite(chunk, 1, size, copy) == size)
        size = fread(chunk, 1, sizeof chunk, file);
    return (fclose(copy) == 0 && size == 0 && !ferror(file)) ||
           FAIL(failure, "%s", strerror(errno));
}

/* A byte order mark names the wide encodings. */
static bool decode_text(Text *text, Failure *failure) {
    Span whole = {text->bytes, text->bytes + text->size};
    if (!starts_with(whole, "\xff\xfe") && !starts_with(whole, "\xfe\xff"))
        return true;
    const char *encoding =
        text->size >= 4 && !text->bytes[2] && !text->bytes[3] ? "UTF-32" : "UTF-16";
    size_t left = text->size, room = text->size / 2 * 3;
    char *decoded = malloc(room), *to = decoded;
    iconv_t decoder = iconv_open("UTF-8", encoding);
    bool done = decoded && iconv(decoder, &whole.start, &left, &to, &room) != (size_t)-1;
    if (!done)
        failure_set(failure, "cannot decode its %s: %s", encoding, strerror(errno));
    iconv_close(decoder);
    text_free(text);
    *text = (Text){decoded, to - decoded, false};
    return done;
}

/* Takes a line, with its LF, CR LF or CR, off the front of `rest`. */
static Span take_line(Span *rest) {
    Span line = {rest->start, rest->start};
    while (line.end < rest->end && *line.end != '\n' && *line.end != '\r')
        line.end++;
    line.end += rest->end - line.end >= 2 && line.end[0] == '\r' && line.end[1] == '\n';
    line.end += line.end < rest->end;
    rest->start = line.end;
    return line;
}

/* Such as #N/A or #DIV/0!, which must not pass for a comment and be lost. */
static bool is_spreadsheet_error(Span text) {
    const char *end = text.start + 1;
    while (end < text.end && ((*end >= 'A' && *end <= 'Z') || *end == '/' || *end == '0'))
        end++;
    return starts_with(text, "#N/A") ||
           (end > text.start + 1 && end < text.end && strchr("!?", *end));
}

/* Takes off leading blanks and a comment's mark, if the line has one. */
static bool take_comment_mark(Span *line) {
    Span rest = *line;
    while (rest.start < rest.end && (*rest.start == ' ' || *rest.start == '\t'))
        rest.start++;
    if (starts_with(rest, "#") ? is_spreadsheet_error(rest) : !starts_with(rest, "//"))
        return false;
    line->start = rest.start + (*rest.start == '#' ? 1 : 2);
    return true;
}

/* ---- The separator ---- */

/* The separator that a line suggests, or 0. Commas come late, since they may be decimal ones, and
 * blanks last, since they may be padding. But blanks between numbers outrank tabs and commas. */
static char suggested_separator(Span line) {
    static const char marks[] = ";|\t, ";
    const char *best = &marks[sizeof marks - 1], *pending = best;
    bool is_quoted = false, has_text = false, are_numbers = true, has_gap = false;
    for (const char *at = line.start; at < line.end; at++) {
        const char *mark = is_quoted ? NULL : strchr(marks, *at);
        if (mark) {
            pending = has_text && mark < pending ? mark : pending;
        } else if (*at != '\r' && *at != '\n') {
            is_quoted ^= *at == '"';
            has_text = true;
            are_numbers &= strchr("0123456789+-.eE", *at) != NULL;
            has_gap |= *pending == ' ';
            best = pending < best ? pending : best;
            pending = &marks[sizeof marks - 1];
        }
    }
    return (char)(are_numbers && has_gap && *best != ';' && *best != '|' ? ' ' : *best);
}

static char find_separator(Span rest) {
    int votes[CHAR_MAX] = {0}, lines = 0, best = ' ';
    while (rest.start < rest.end && lines < SAMPLED_LINES) {
        Span line = take_line(&rest);
        int mark = take_comment_mark(&line) ? 0 : (unsigned char)suggested_separator(line);
        lines += mark != 0;
        if (mark != 0 && ++votes[mark] >= votes[best])
            best = mark;
    }
    return (char)best;
}

/* ---- Rows ---- */

typedef struct Parser {
    struct csv_parser csv;
    const TableReader *reader;
    Failure *failure;
    bool failed;
    bool is_mid_row; /* a quoted field goes on from an earlier line */
    Row row;
    char *letters; /* the row's fields, each with its NUL */
    const char **fields;
    size_t used, room; /* of `letters`; `fields` has as many places */
} Parser;

static bool make_room(Parser *parser, size_t size) {
    if (size <= parser->room)
        return true;
    char *letters = realloc(parser->letters, 2 * size);
    if (letters)
        parser->letters = letters;
    free(parser->fields);
    parser->fields = malloc(2 * size * sizeof *parser->fields);
    parser->room = letters && parser->fields ? 2 * size : 0;
    return parser->room > 0 || FAIL(parser->failure, "not enough memory for a row");
}

static void end_field(void *text, size_t size, void *state) {
    Parser *parser = state;
    parser->failed = parser->failed || !make_room(parser, parser->used + size + 1);
    if (parser->failed || (!text && parser->row.separator == ' '))
        return;
    if (text)
        memcpy(parser->letters + parser->used, text, size);
    parser->used += size;
    parser->letters[parser->used++] = '\0';
    parser->row.count++;
}

static void end_row(int terminator, void *state) {
    (void)terminator;
    Parser *parser = state;
    Row *row = &parser->row;
    if (!parser->failed && parser->used > row->count) {
        const char *field = parser->letters;
        for (size_t i = 0; i < row->count; i++, field += strlen(field) + 1)
            parser->fields[i] = field;
        row->fields = parser->fields;
        parser->failed = !parser->reader->handle(parser->reader->state, row, parser->failure);
    }
    parser->used = row->count = 0;
    parser->is_mid_row = false;
}

static void feed(Parser *parser, const char *bytes, size_t size) {
    if (csv_parse(&parser->csv, bytes, size, end_field, end_row, parser) < size && !parser->failed)
        parser->failed = !FAIL(parser->failure, "%s", csv_strerror(csv_error(&parser->csv)));
}

static void feed_line(Parser *parser, Span line) {
    for (char *tab;
         parser->row.separator == ' ' && (tab = memchr(line.start, '\t', line.end - line.start));
         line.start = tab + 1) {
        feed(parser, line.start, tab - line.start);
        feed(parser, " ", 1);
    }
    feed(parser, line.start, line.end - line.start);
}

/* libcsv takes `"big" oak` for a field that is still open, and would swallow the next rows. A line
 * that really opens or closes one has an odd number of quotes. */
static void check_quotes(Parser *parser, Span line, bool was_mid_row) {
    bool is_odd = false;
    for (const char *at = line.start; at < line.end; at++)
        is_odd ^= *at == '"';
    if (is_odd != (was_mid_row != parser->is_mid_row) && !parser->failed)
        parser->failed = !FAIL(parser->failure,
                               "line %" PRIu64 ": a quote stands inside a field; put the whole "
                               "field in quotes, and double those within",
                               parser->row.line);
}

static bool parse_lines(Parser *parser, Span rest) {
    Row *row = &parser->row;
    for (uint64_t number = 1; rest.start < rest.end && !parser->failed; number++) {
        Span line = take_line(&rest);
        bool was_mid_row = parser->is_mid_row;
        if (!was_mid_row) {
            row->line = number;
            row->is_comment = take_comment_mark(&line);
            /* A spreadsheet's "sep=;" is no row. */
            if ((row->is_comment && !parser->reader->wants_comments) ||
                (number == 1 && starts_with(line, "sep=")))
                continue;
        }
        parser->is_mid_row = true;
        feed_line(parser, line);
        if (row->is_comment)
            csv_fini(&parser->csv, end_field, end_row, parser);
        if (rest.start == rest.end && parser->is_mid_row)
            feed(parser, "\n", 1);
        if (was_mid_row || parser->is_mid_row)
            check_quotes(parser, line, was_mid_row);
    }
    if (parser->is_mid_row && !parser->failed)
        return FAIL(parser->failure, "line %" PRIu64 ": a quote is never closed", row->line);
    return !parser->failed;
}

static bool parse_text(const Text *text, const TableReader *reader, Failure *failure) {
    Span whole = {text->bytes, text->bytes + text->size};
    if (starts_with(whole, "\x1f\x8b"))
        return FAIL(failure, "this is compressed; unpack it with gunzip");
    if (starts_with(whole, "PK\3\4"))
        return FAIL(failure, "this is a zip or .xlsx file; unzip it, or save the sheet as CSV");
    if (memchr(text->bytes, '\0', text->size))
        return FAIL(failure, "this is not text, or is UTF-16 without a mark; save it as UTF-8");
    whole.start += starts_with(whole, "\xef\xbb\xbf") ? 3 : 0;
    Parser parser = {.reader = reader, .failure = failure, .row.separator = ' '};
    csv_init(&parser.csv, CSV_REPALL_NL | CSV_EMPTY_IS_NULL);
    if (reader->only_blanks)
        csv_set_quote(&parser.csv, '\0');
    else
        parser.row.separator = find_separator(whole);
    csv_set_delim(&parser.csv, parser.row.separator);
    /* So that a long field grows in few steps. */
    csv_set_blk_size(&parser.csv, text->size / 64 + BUFSIZ);
    bool done = parse_lines(&parser, whole);
    csv_free(&parser.csv);
    free(parser.letters);
    free(parser.fields);
    return done;
}

bool table_read(const char *path, const TableReader *reader, Failure *failure) {
    bool is_stdin = strcmp(path, "-") == 0;
    FILE *file = is_stdin ? stdin : fopen(path, "rb");
    Text text = {0};
    bool done = file ? load_text(file, &text, failure) : FAIL(failure, "%s", strerror(errno));
    if (file && !is_stdin)
        fclose(file);
    done = done && decode_text(&text, failure) && parse_text(&text, reader, failure);
    text_free(&text);
    if (!done)
        failure->subject = is_stdin ? "standard input" : path;
    return done;
}
#else
bool table_read(const char *path, const TableReader *reader, Failure *failure) {
    (void)reader;
    failure->subject = path;
    return FAIL(failure, "this build cannot read text tables; install libcsv-dev and build again");
}
#endif
