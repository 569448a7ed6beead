"""The figure that both benchmarks draw: sort and argsort speed against size and row length."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import matplotlib as mpl
from matplotlib.figure import Figure


class Line(NamedTuple):
    label: str
    colour: str | None = None
    dashes: str = "-"


# Billions of keys a second at each size.
Curves = dict[Line, dict[int, float]]


def draw_speeds(
    curves_of: Callable[[str, str], Curves], axis_labels: dict[str, str], picture: Path
) -> None:
    """`curves_of` takes an operation and one of the two axes that `axis_labels` names."""
    figure = Figure(figsize=(10, 7), layout="constrained")
    for (axis, label), panels in zip(axis_labels.items(), figure.subplots(2, 2), strict=True):
        for operation, panel in zip(("sort", "argsort"), panels, strict=True):
            for line, curve in curves_of(operation, axis).items():
                sizes = sorted(curve)
                speeds = [curve[size] for size in sizes]
                panel.plot(
                    sizes, speeds, line.dashes, marker=".", color=line.colour, label=line.label
                )
            panel.set_xscale("log", base=2)
            panel.set(title=f"f32 {operation}", xlabel=label, ylabel="billion keys a second")
            panel.set_ylim(bottom=0)
            panel.grid(alpha=0.3)
    figure.axes[0].legend(frameon=False)
    # Text stays text, and the same table gives the same file.
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "unisort"}):
        figure.savefig(picture, format="svg", metadata={"Date": None})
