/* Edge lists in delimited text. Titles and a header may come first; no row that could be an arc is
 * passed over in silence. */
#include <inttypes.h>
#include <strings.h>

#include "arrays.h"
#include "graph.h"

enum { MAX_TITLES = 32, MAX_USUAL_NAMES = 5, MAX_COLUMN_NUMBER = 100000 };

/* A row before the first arc, which would be an arc if its cost were a number. */
typedef struct Title {
    char *from, *to;
    u64 line;
} Title;

typedef struct EdgeList {
    Graph *graph;
    char *const *columns;
    bool has_places; /* else --columns waits for its header */
    size_t places[COLUMNS];
    size_t width;   /* no row has more fields; 0 if that is not known */
    int missing;    /* a column that the likeliest header lacks */
    bool has_begun; /* every further row must be an arc */
    Title titles[MAX_TITLES];
    size_t title_count;

    /* The last line of each kind, or 0. */
    u64 commented_arc, point, decimal_comma, unclear_comma;
} EdgeList;

/* By --columns, or else by one of the usual names. */
static bool names_column(const EdgeList *list, const char *text, int column) {
    static const char *const usual[COLUMNS][MAX_USUAL_NAMES + 1] = {
        [FROM] = {"from", "source", "src", "origin"},
        [TO] = {"to", "target", "dst", "dest", "destination"},
        [COST] = {"cost", "weight", "length", "distance", "time"},
    };
    if (list->columns[column]) /* numbers give the places from the start */
        return !list->has_places && strcasecmp(text, list->columns[column]) == 0;
    const char *const *name = usual[column];
    while (*name && strcasecmp(text, *name) != 0)
        name++;
    return *name != NULL;
}

/* A comma before exactly three digits may set off thousands. */
static void note_decimal_mark(EdgeList *list, const char *cost, u64 line) {
    const char *comma = strchr(cost, ',');
    if (comma && *cost != '0' && comma - cost <= 3 && strlen(comma + 1) == 3)
        list->unclear_comma = line;
    else if (comma)
        list->decimal_comma = line;
    else if (strchr(cost, '.'))
        list->point = line;
}

/* Takes the row as the header if it names all three columns. */
static bool try_header(EdgeList *list, const Row *row, Failure *failure) {
    size_t places[COLUMNS] = {0}, matches[COLUMNS] = {0};
    for (size_t place = 0; place < row->count; place++) {
        for (int column = 0; column < COLUMNS; column++) {
            if (names_column(list, row->fields[place], column)) {
                places[column] = place;
                matches[column]++;
            }
        }
    }
    for (int column = 0; column < COLUMNS; column++) {
        if (!matches[column] && (matches[FROM] || matches[TO] || matches[COST]))
            list->missing = column;
    }
    if (!matches[FROM] || !matches[TO] || !matches[COST])
        return true;
    if (matches[FROM] + matches[TO] + matches[COST] > COLUMNS)
        return FAIL(failure,
                    "line %" PRIu64
                    ": more than three columns fit; pick them with --columns, by number if need be",
                    row->line);
    memcpy(list->places, places, sizeof places);
    list->width = row->count;
    list->has_places = list->has_begun = true;
    return true;
}

static bool fail_without_arcs(const EdgeList *list, Failure *failure) {
    if (!list->has_places)
        return FAIL(failure, "no header has a column named '%s'", list->columns[list->missing]);
    if (list->columns[FROM])
        return FAIL(failure, "no row has a number in column %s", list->columns[COST]);
    return FAIL(failure, "found no rows of FROM, TO and COST; pick among more columns with "
                         "--columns FROM,TO,COST, and end the name of a DIMACS file with .gr");
}

static bool skip_title(EdgeList *list, const char *const fields[COLUMNS], u64 line,
                       Failure *failure) {
    bool is_plain = !list->columns[FROM];
    if (is_plain && *fields[COST] &&
        (names_column(list, fields[FROM], TO) || names_column(list, fields[TO], FROM) ||
         names_column(list, fields[FROM], COST) || names_column(list, fields[TO], COST)))
        return FAIL(failure,
                    "line %" PRIu64 ": the columns seem to be in another order; name them with "
                    "--columns FROM,TO,COST",
                    line);
    if (is_plain && (names_column(list, fields[COST], COST) || strcmp(fields[COST], "w") == 0))
        return true; /* a header, even if nodes are named as its other columns are */
    if (list->title_count == MAX_TITLES)
        return fail_without_arcs(list, failure);
    Title *title = &list->titles[list->title_count++];
    *title = (Title){strdup(fields[FROM]), strdup(fields[TO]), line};
    return (title->from && title->to) || NO_MEMORY(failure);
}

/* Matrix Market's and KONECT's files read as tables, but may list each edge only one way. */
static bool check_banner(const EdgeList *list, const Row *row, Failure *failure) {
    const char *kind = "";
    if (row->count > 1 && strcmp(row->fields[0], "%") == 0)
        kind = row->fields[1];
    if (row->count > 4 && strcmp(row->fields[0], "%%MatrixMarket") == 0)
        kind = row->fields[4];
    return list->graph->is_undirected || strncmp(kind, "sym", 3) != 0 ||
           FAIL(failure, "line %" PRIu64 ": the graph is symmetric; add --undirected", row->line);
}

static bool read_row(void *state, const Row *row, Failure *failure) {
    EdgeList *list = state;
    if (!list->has_begun) {
        if (!check_banner(list, row, failure) || !try_header(list, row, failure))
            return false;
        if (list->has_begun || !list->has_places)
            return true;
    }

    const char *fields[COLUMNS];
    for (int column = 0; column < COLUMNS; column++)
        fields[column] = list->places[column] < row->count ? row->fields[list->places[column]] : "";
    size_t count = row->count;
    while (count > 0 && *row->fields[count - 1] == '\0')
        count--;
    bool fits = list->width == 0 || count <= list->width;

    Decimal cost;
    if (row->is_comment) {
        if (fits && decimal_parse(fields[COST], &cost))
            list->commented_arc = row->line;
        return true;
    }
    if (!list->has_begun && !(fits && decimal_parse(fields[COST], &cost)))
        return skip_title(list, fields, row->line, failure);
    if (!fits)
        return FAIL(failure, "line %" PRIu64 ": has %zu fields, but the table has %zu columns",
                    row->line, count, list->width);
    list->has_begun = true;
    note_decimal_mark(list, fields[COST], row->line);
    return graph_add_arc(list->graph, fields, row->line, failure);
}

/* A mark for a missing value would become a node, and join roads that do not meet. NA may well be
 * a name, though, unless the other names are numbers. */
static bool check_missing_nodes(const Graph *graph, Failure *failure) {
    static const char *const marks[] = {"#N/A", "#REF!", "#VALUE!", "NA",   "N/A",  "n/a",
                                        "NaN",  "nan",   "NULL",    "null", "None", "<Null>"};
    const Names *nodes = &graph->nodes;
    u32 suspect = NONE, count = 0;
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++) {
        u32 node = names_find(nodes, marks[i]);
        count += node != NONE;
        suspect = suspect == NONE ? node : suspect;
    }
    if (count == 0 ||
        (*nodes->texts[suspect] != '#' && count + names_count_numbers(nodes) < nodes->count))
        return true;
    for (u32 arc = 0; arc < graph->arc_count; arc++) {
        if (graph->tails[arc] == suspect || graph->heads[arc] == suspect)
            return FAIL(failure,
                        "line %" PRIu64
                        ": '%s' marks a missing node; fill it in, or leave out the row",
                        graph->lines[arc], nodes->texts[suspect]);
    }
    return true;
}

/* Some doubts are settled only by the whole file. */
static bool check_doubts(const EdgeList *list, Failure *failure) {
    const Names *nodes = &list->graph->nodes;
    for (const Title *title = list->titles; title < list->titles + list->title_count; title++) {
        if (names_find(nodes, title->from) != NONE && names_find(nodes, title->to) != NONE)
            return FAIL(failure,
                        "line %" PRIu64
                        ": names two nodes, but its cost is not a number, or more fields follow",
                        title->line);
    }
    for (u32 node = 0; list->commented_arc && node < nodes->count; node++) {
        if (*nodes->texts[node] == '#' || strncmp(nodes->texts[node], "//", 2) == 0)
            return FAIL(failure,
                        "line %" PRIu64 ": may be a comment or an arc; quote names such as '%s'",
                        list->commented_arc, nodes->texts[node]);
    }
    u64 comma = list->decimal_comma ? list->decimal_comma : list->unclear_comma;
    if (comma && (list->point || !list->decimal_comma))
        return FAIL(failure,
                    "line %" PRIu64 ": the cost's comma may or may not mark decimals; write all "
                    "costs with a decimal point and no mark between thousands",
                    comma);
    return check_missing_nodes(list->graph, failure);
}

bool edge_list_read(const char *path, char *const columns[COLUMNS], Graph *graph,
                    Failure *failure) {
    EdgeList list = {.graph = graph,
                     .columns = columns,
                     .has_places = true,
                     .places = {FROM, TO, COST},
                     .width = columns[FROM] ? 0 : COLUMNS};
    for (int column = 0; column < COLUMNS && columns[column]; column++) {
        u32 number;
        list.has_places &= parse_count(columns[column], MAX_COLUMN_NUMBER, &number) && number > 0;
        list.places[column] = number - 1;
    }
    const TableReader reader = {.handle = read_row, .state = &list, .wants_comments = true};
    bool is_read = table_read(path, &reader, failure) &&
                   (list.has_begun || fail_without_arcs(&list, failure)) &&
                   check_doubts(&list, failure) && graph_finish(graph, failure);
    for (size_t i = 0; i < list.title_count; i++) {
        free(list.titles[i].from);
        free(list.titles[i].to);
    }
    return is_read;
}
