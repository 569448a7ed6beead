"""Speed against size and against row length, from the CSV of the `sizes` suite."""

import csv
from collections import defaultdict
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

# Colours that stay apart for colour-blind readers; the peers are grey.
STYLES = {
    "cuda": {"label": "unisort, CUDA", "color": "#0072b2"},
    "opencl": {"label": "unisort, OpenCL", "color": "#d55e00"},
    "portable": {"label": "unisort, portable OpenCL", "color": "#009e73"},
    "cub_ms": {"label": "CUB", "color": "#333333", "linestyle": "--"},
    "torch_ms": {"label": "torch.sort", "color": "#888888", "linestyle": ":"},
}

Curves = dict[str, dict[int, float]]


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
                curves[name][int(row[axis])] = int(row["count"]) / float(ms) / 1e6
    return curves


def draw(table: Path, picture: Path) -> None:
    with table.open(newline="") as file:
        rows = list(csv.DictReader(file))
    figure = Figure(figsize=(10, 7), layout="constrained")
    axes_labels = {"count": "keys in one array", "row_length": "row length, 2²⁶ keys in all"}
    for (axis, label), panels in zip(axes_labels.items(), figure.subplots(2, 2), strict=True):
        for operation, panel in zip(("sort", "argsort"), panels, strict=True):
            for name, curve in curves_of(rows, operation, axis).items():
                sizes = sorted(curve)
                style = STYLES.get(name, {"label": f"unisort, {name}"})
                panel.plot(sizes, [curve[size] for size in sizes], marker=".", **style)
            panel.set_xscale("log", base=2)
            panel.set(title=f"f32 {operation}", xlabel=label, ylabel="billion keys a second")
            panel.set_ylim(bottom=0)
            panel.grid(alpha=0.3)
    figure.axes[0].legend(frameon=False)
    # Text stays text, and the same table gives the same file.
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "unisort"}):
        figure.savefig(picture, format="svg", metadata={"Date": None})
