#!/usr/bin/env python3
"""Times unisort-mutualinfo beside scikit-image, and checks that their results agree.

Both start from two volumes in host memory, so a GPU's time includes the transfer.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from skimage.metrics import normalized_mutual_information

RUNS = 12  # the first loads the kernels, and is left out
Volume = NDArray[Any]


def cases(side: int) -> Iterator[tuple[str, Volume, Volume, int]]:
    """Names, volumes and bins. The scene is smooth, and each view of it has its own noise."""
    draw, shape = np.random.default_rng(1), (side, side, side)
    z, y, x = (axis.astype(np.float32) / side for axis in np.indices(shape, sparse=True))
    scene = np.sin(9 * x) * np.cos(7 * y) * np.sin(5 * z + 1)
    views = [view + draw.random(shape, np.float32) / 4 for view in (scene, np.cos(3 * scene))]
    a, b = ((255.99 * (view - view.min()) / np.ptp(view)).astype(np.uint8) for view in views)
    inside = (x - 0.5) ** 2 + (y - 0.5) ** 2 + (z - 0.5) ** 2 < 0.08
    noise = draw.integers(0, 256, (2, *shape), np.uint8)
    yield "8-bit scene", a, b, 256
    yield "8-bit scene, 100 bins", a, b, 100
    yield "8-bit noise", noise[0], noise[1], 256
    yield "8-bit, 90% background", a * inside, b * inside, 256
    yield "16-bit scene", (views[0] * 900).astype(np.int16), (views[1] * 900).astype(np.int16), 256
    yield "float32 scene", views[0], views[1], 256


def time_example(command: list[str]) -> tuple[float, float]:
    """The normalised mutual information, and the seconds of one measurement."""
    done = subprocess.run([*command, f"--time={RUNS}"], check=True, capture_output=True, text=True)
    figures = dict(line.split()[:2] for line in done.stdout.splitlines())
    runs = [float(line.split()[2]) / 1000 for line in done.stderr.splitlines()[1:]]
    return float(figures["(H(A)+H(B))/H(A,B)"]), statistics.median(runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of unisort-mutualinfo")
    parser.add_argument("devices", nargs="*", default=["auto"])
    parser.add_argument("--side", type=int, default=256)
    options = parser.parse_args()

    print("case                    device      scikit-image, ms        ms     ratio")
    with tempfile.TemporaryDirectory() as folder:
        files = [str(Path(folder) / name) for name in ("a.npy", "b.npy")]
        for name, a, b, bins in cases(options.side):
            np.save(files[0], a)
            np.save(files[1], b)
            start = time.perf_counter()
            expected = normalized_mutual_information(a, b, bins=bins)
            peer = time.perf_counter() - start
            command = [options.program, *files] + [f"--bins={bins}"] * (bins != 256)
            for device in options.devices:
                found, seconds = time_example([*command, f"--device={device}"])
                if abs(found - expected) > 1e-6:
                    raise SystemExit(f"{name}: {device} gives {found}, but scikit-image {expected}")
                print(
                    f"{name:24}{device:12}{peer * 1000:16.0f}{seconds * 1000:10.2f}"
                    f"{peer / seconds:10.0f}"
                )


if __name__ == "__main__":
    main()
