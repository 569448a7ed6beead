#include "line.h"

#include <math.h>

Line regress(const Mark *marks, Range range) {
    const Mark origin = marks[range.first];
    double sum_x = 0, sum_y = 0, xx = 0, xy = 0, yy = 0, total = (double)length_of(range);
    for (size_t i = range.first; i <= range.last; i++) {
        double x = log(marks[i].fitted_size / origin.fitted_size);
        double y = log(marks[i].count / origin.count);
        sum_x += x;
        sum_y += y;
        xx += x * x;
        xy += x * y;
        yy += y * y;
    }
    xx -= sum_x * sum_x / total;
    xy -= sum_x * sum_y / total;
    yy -= sum_y * sum_y / total;
    double dimension = xx > 0 ? 0 - xy / xx : 0, residue = fmax(yy + dimension * xy, 0);
    return (Line){dimension, total > 2 ? sqrt(residue / (total - 2) / xx) : NAN,
                  yy > 0 ? 1 - residue / yy : 1,
                  log(origin.count) + sum_y / total +
                      dimension * (log(origin.fitted_size) + sum_x / total)};
}

double fitted_slope(const Mark *mark) {
    double fall = log(mark[-1].count / mark->count);
    return fall == 0 ? 0 : fall / log(mark->fitted_size / mark[-1].fitted_size);
}
