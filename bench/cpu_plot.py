"""Plot the CSV of `bench-cpu sizes`: speed against size and against row length.

cpu_plot.py TABLE.csv PICTURE.svg
"""

import csv
import sys
from collections import defaultdict
from functools import partial
from pathlib import Path

from plot import Curves, Line, draw_speeds

# NumPy's two kinds of sort share a line, which shows the faster.
NUMPY = Line("NumPy", "#888888", ":")
LINES = {
    "unisort": Line("unisort", "#0072b2", "-"),
    "vqsort": Line("vqsort", "#333333", "--"),
    "numpy": NUMPY,
    "numpy-stable": NUMPY,
}


def curves_of(rows: list[dict[str, str]], operation: str, axis: str) -> Curves:
    curves: Curves = defaultdict(dict)
    for row in rows:
        if f":{operation}:" in row["case"] and (row["row_length"] == "0") == (axis == "count"):
            curve, size = curves[LINES[row["contender"]]], int(row[axis])
            curve[size] = max(curve.get(size, 0), int(row["count"]) / float(row["ms"]) / 1e6)
    return curves


def main(table: Path, picture: Path) -> None:
    with table.open(newline="") as file:
        rows = list(csv.DictReader(file))
    axis_labels = {
        "count": "keys in one array (the peers use one thread)",
        "row_length": "row length, 2²⁴ keys in all (the peers use all threads)",
    }
    draw_speeds(partial(curves_of, rows), axis_labels, picture)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
