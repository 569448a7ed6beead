/* Points from a text table: which rows are data, and which columns are the coordinates. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "decimal.h"
#include "points.h"
#include "table.h"

enum { MAX_NAMED_COLUMNS = 256, MAX_NAME_CHARS = 64, MAX_TITLE_ROWS = 1000 };

typedef struct Header {
    char names[MAX_NAMED_COLUMNS][MAX_NAME_CHARS];
    size_t count;
    uint64_t line;
} Header;

typedef struct Reading {
    const Columns *wanted;
    Points *points;
    uint64_t room; /* for points */
    Header header; /* the latest row before the data that could be one */
    size_t title_rows;
    size_t width; /* of the first row of data */
    uint64_t first_line;
    bool is_guessing; /* no names say where the coordinates are */
    /* What tells a decimal comma from one between thousands. */
    bool has_point, has_plain, has_sure_comma;
    uint64_t comma_line;
} Reading;

static size_t filled_width(const Row *row) {
    size_t width = row->count;
    while (width > 0 && !row->fields[width - 1][0])
        width--;
    return width;
}

static bool is_number(const char *text) {
    Decimal unused;
    return parse_decimal(text, &unused);
}

/* ---- Choosing the columns ---- */

/* "X", "x (m)" and "x_mm" are all named x. */
static bool has_name(const char *text, const char *name) {
    size_t length = strlen(name);
    return strncasecmp(text, name, length) == 0 && strchr(" _([", text[length]);
}

static bool find_name(const Header *header, const char *name, size_t *column) {
    for (int is_loose = 0; is_loose < 2; is_loose++) {
        for (*column = 0; *column < header->count; ++*column) {
            const char *text = header->names[*column];
            if (is_loose ? has_name(text, name) : strcmp(text, name) == 0)
                return true;
        }
    }
    return false;
}

static uint32_t find_axes(const Header *header, size_t columns[AXES]) {
    static const char *const names[AXES] = {"x", "y", "z"};
    uint32_t axes = 0;
    while (axes < AXES && find_name(header, names[axes], &columns[axes]))
        axes++;
    return axes;
}

static void keep_header(Header *header, const Row *row) {
    header->count = filled_width(row) < MAX_NAMED_COLUMNS ? filled_width(row) : MAX_NAMED_COLUMNS;
    header->line = row->line;
    for (size_t i = 0; i < header->count; i++)
        *stpncpy(header->names[i], row->fields[i], MAX_NAME_CHARS - 1) = '\0';
}

/* The first two or three columns of numbers, but for those that only number the rows. */
static uint32_t guess_columns(const Header *header, const Row *row, size_t columns[AXES]) {
    const bool is_named = header->count == filled_width(row);
    uint32_t axes = 0;
    for (size_t i = 0; i < row->count && axes < AXES; i++) {
        const char *name = is_named && i < header->count ? header->names[i] : "?";
        if (is_number(row->fields[i]) && *name && !has_name(name, "id") && !has_name(name, "index"))
            columns[axes++] = i;
    }
    return axes;
}

/* With commas for decimals too, 1,5,2,5 is two numbers or four. */
static bool may_be_split(const Reading *reading, const Row *row) {
    bool are_whole =
        row->separator == ',' && reading->width > AXES && reading->header.count != reading->width;
    for (size_t i = 0; are_whole && i < row->count; i++)
        are_whole = !strchr(row->fields[i], '.');
    return are_whole;
}

static bool choose_columns(Reading *reading, const Row *row, Failure *failure) {
    Header *header = &reading->header;
    Points *points = reading->points;
    reading->width = filled_width(row);
    reading->first_line = row->line;
    /* R leaves the name of its first column out. */
    if (header->count >= 2 && header->count + 1 == reading->width &&
        header->count < MAX_NAMED_COLUMNS && strcmp(row->fields[0], "1") == 0) {
        memmove(header->names[1], header->names[0], header->count++ * MAX_NAME_CHARS);
        header->names[0][0] = '\0';
    }

    for (; points->axes < reading->wanted->count; points->axes++) {
        const char *name = reading->wanted->names[points->axes];
        size_t *column = &points->columns[points->axes];
        if (!column_by_number(name, row->count, column) && !find_name(header, name, column))
            return FAIL(failure, "there is no column '%s'", name);
    }
    if (points->axes > 0)
        return true;

    points->axes = find_axes(header, points->columns);
    reading->is_guessing = points->axes < 2;
    if (may_be_split(reading, row))
        return FAIL(failure,
                    "line %" PRIu64 ": its commas may part decimals as well as columns; save it "
                    "with decimal points, or give --columns",
                    row->line);
    if (reading->is_guessing) {
        points->axes = guess_columns(header, row, points->columns);
        return points->axes >= 2 ||
               FAIL(failure, "line %" PRIu64 " has no two coordinates; give --columns", row->line);
    }
    return (header->count >= reading->width && header->count <= row->count) ||
           FAIL(failure,
                "line %" PRIu64 " names %zu columns, but line %" PRIu64
                " has %zu; give their numbers with --columns",
                header->line, header->count, row->line, reading->width);
}

/* ---- Rows ---- */

/* Two numbers, or one under x and y, make a row of data, but for the 0, 1, 2 that pandas writes
 * over unnamed columns after an index. Among titles and units, a row that names x and y stays the
 * header. */
static bool is_preamble(Reading *reading, const Row *row) {
    size_t numbers = 0, columns[AXES];
    for (size_t i = 0; i < row->count; i++)
        numbers += is_number(row->fields[i]);
    bool is_pandas = row->count >= 3 && !row->fields[0][0] && strcmp(row->fields[1], "0") == 0 &&
                     strcmp(row->fields[2], "1") == 0 && reading->header.count == 0;
    bool has_axes = find_axes(&reading->header, columns) >= 2;
    bool is_under_names = has_axes && numbers > 0 && row->count >= reading->header.count;
    if ((numbers >= 2 || is_under_names) && !row->is_comment && !is_pandas)
        return false;
    if (!has_axes || (!row->is_comment && has_name(row->fields[0], "x")))
        keep_header(&reading->header, row);
    reading->title_rows += !row->is_comment;
    return true;
}

static bool read_coordinate(Reading *reading, const Row *row, size_t column, double *value,
                            Failure *failure) {
    const char *text = column < row->count ? row->fields[column] : "";
    Decimal number;
    if (!parse_decimal(text, &number))
        return FAIL(failure, "line %" PRIu64 ", column %zu: '%.40s' is not a coordinate", row->line,
                    column + 1, text);
    reading->has_point |= number.mark == '.';
    reading->has_plain |= !number.mark;
    if (number.mark == ',') {
        reading->has_sure_comma |= !number.may_be_grouped;
        reading->comma_line = reading->comma_line ? reading->comma_line : row->line;
    }
    *value = number.value;
    return true;
}

/* A guess from a title with numbers in it, or from a damaged row, does not suit the next row. */
static bool check_layout(const Reading *reading, const Row *row, Failure *failure) {
    const Points *points = reading->points;
    size_t columns[AXES] = {0};
    bool agrees = filled_width(row) == reading->width;
    if (agrees && points->count == 1)
        agrees = guess_columns(&reading->header, row, columns) == points->axes &&
                 memcmp(columns, points->columns, points->axes * sizeof *columns) == 0;
    return agrees || FAIL(failure,
                          "lines %" PRIu64 " and %" PRIu64
                          " do not have the same columns of numbers; mend them, or give --columns",
                          reading->first_line, row->line);
}

static bool make_room(Reading *reading, Failure *failure) {
    Points *points = reading->points;
    if (points->count < reading->room)
        return true;
    reading->room = 2 * reading->room + 1024;
    void *grown = realloc(points->coordinates, reading->room * points->axes * sizeof(double));
    if (!grown)
        return FAIL(failure, "not enough memory for the points");
    points->coordinates = grown;
    return true;
}

static bool take_row(void *state, const Row *row, Failure *failure) {
    Reading *reading = state;
    Points *points = reading->points;
    if (points->count == 0 && is_preamble(reading, row))
        return reading->title_rows <= MAX_TITLE_ROWS ||
               FAIL(failure, "none of the first %d rows has two numbers", MAX_TITLE_ROWS);
    if (row->is_comment)
        return true;
    if ((points->count == 0 && !choose_columns(reading, row, failure)) ||
        !make_room(reading, failure))
        return false;
    double *point = (double *)points->coordinates + points->count * points->axes;
    for (uint32_t axis = 0; axis < points->axes; axis++) {
        if (!read_coordinate(reading, row, points->columns[axis], &point[axis], failure))
            return false;
    }
    if (reading->is_guessing && !check_layout(reading, row, failure))
        return false;
    points->count++;
    return true;
}

bool read_text_points(const char *path, const Columns *columns, Points *points, Failure *failure) {
    Reading reading = {.wanted = columns, .points = points};
    if (!table_read(path, &(TableReader){take_row, &reading, .wants_comments = true}, failure))
        return false;
    if (reading.comma_line && (reading.has_point || (reading.has_plain && !reading.has_sure_comma)))
        return FAIL(failure,
                    "line %" PRIu64 ": a comma may mark decimals or thousands; save the numbers "
                    "with decimal points and no other marks",
                    reading.comma_line);
    return points->count > 0 || FAIL(failure, "no row has two or three numbers");
}
