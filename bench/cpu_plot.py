"""Plot the CSV of `bench-cpu sizes`: speed against size and against row length.

cpu_plot.py TABLE.csv PICTURE.svg
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure


class Line(NamedTuple):
    label: str
    colour: str
    dashes: str


# NumPy's two kinds of sort share a line, which shows the faster.
NUMPY = Line("NumPy", "#888888", ":")
LINES = {
    "unisort": Line("unisort", "#0072b2", "-"),
    "vqsort": Line("vqsort", "#333333", "--"),
    "numpy": NUMPY,
    "numpy-stable": NUMPY,
}


def draw_panel(panel: Axes, rows: list[dict[str, str]], axis: str) -> None:
    speeds: dict[Line, dict[int, float]] = defaultdict(dict)
    for row in rows:
        curve, size = speeds[LINES[row["contender"]]], int(row[axis])
        curve[size] = max(curve.get(size, 0), int(row["count"]) / float(row["ms"]) / 1e6)
    for line, curve in speeds.items():
        sizes = sorted(curve)
        heights = [curve[size] for size in sizes]
        panel.plot(sizes, heights, line.dashes, marker=".", color=line.colour, label=line.label)
    panel.set_xscale("log", base=2)
    panel.set_ylim(bottom=0)
    panel.grid(alpha=0.3)


def main(table: Path, picture: Path) -> None:
    with table.open(newline="") as file:
        rows = list(csv.DictReader(file))
    figure = Figure(figsize=(10, 7), layout="constrained")
    shapes = [
        ("count", "keys in one array (the peers use one thread)"),
        ("row_length", "row length, 2²⁴ keys in all (the peers use all threads)"),
    ]
    for (axis, label), panels in zip(shapes, figure.subplots(2, 2), strict=True):
        of_shape = [row for row in rows if (row["row_length"] == "0") == (axis == "count")]
        for operation, panel in zip(("sort", "argsort"), panels, strict=True):
            draw_panel(panel, [row for row in of_shape if f":{operation}:" in row["case"]], axis)
            panel.set(title=f"f32 {operation}", xlabel=label, ylabel="billion keys a second")
    figure.axes[0].legend(frameon=False)
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "unisort"}):
        figure.savefig(picture, metadata={"Date": None})


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
