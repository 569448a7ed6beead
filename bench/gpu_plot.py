"""Speed against size and against row length, from the CSV of the `sizes` suite."""

import csv
from collections import defaultdict
from functools import partial
from pathlib import Path

from plot import Curves, Line, draw_speeds

# Colours that stay apart for colour-blind readers; the peers are grey.
LINES = {
    "cuda": Line("unisort, CUDA", "#0072b2"),
    "opencl": Line("unisort, OpenCL", "#d55e00"),
    "portable": Line("unisort, portable OpenCL", "#009e73"),
    "cub_ms": Line("CUB", "#333333", "--"),
    "torch_ms": Line("torch.sort", "#888888", ":"),
}


def curves_of(rows: list[dict[str, str]], operation: str, axis: str) -> Curves:
    curves: Curves = defaultdict(dict)
    for row in rows:
        batched = int(row["row_length"]) > 0
        if operation not in row["case"].split(":") or batched != (axis == "row_length"):
            continue
        ours = row["ms"] if row["status"].startswith("ok") else ""
        times = {row["device"]: ours, "cub_ms": row["cub_ms"], "torch_ms": row["torch_ms"]}
        for name, ms in times.items():
            if ms:
                line = LINES.get(name, Line(f"unisort, {name}"))
                curves[line][int(row[axis])] = int(row["count"]) / float(ms) / 1e6
    return curves


def draw(table: Path, picture: Path) -> None:
    with table.open(newline="") as file:
        rows = list(csv.DictReader(file))
    axis_labels = {"count": "keys in one array", "row_length": "row length, 2²⁶ keys in all"}
    draw_speeds(partial(curves_of, rows), axis_labels, picture)
