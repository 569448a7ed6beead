/* unisort-boxcount's points, with each kind of --columns. */
#include "boxcount/points.h"

#include <stdlib.h>

#include "harness.h"

static bool read_points(Input input, const Columns *columns) {
    Failure failure = {0};
    Points points;
    const bool is_read = load_points(input.path, columns, &points, &failure);
    if (is_read) {
        CHECK(points.count > 0 && (points.axes == 2 || points.axes == 3));
        digest_more(0, points.coordinates, points.count * points.axes * points.coordinate_bytes);
    } else {
        refusal(&failure);
    }
    free(points.coordinates);
    return is_read;
}

Verdict read_input(Input input) {
    read_points(input, &(Columns){2, {"3", "1"}});
    read_points(input, &(Columns){3, {"x", "north", "2"}});
    return (Verdict){.is_read = read_points(input, &(Columns){0})};
}
