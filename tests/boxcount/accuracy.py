"""Shapes of known dimension as people draw them, and how near the defaults come.

    python3 accuracy.py PROGRAM [SEED]

prints the table in docs/boxcount.md. test_dimension.py checks samples of the same families.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from shapes import CARPET, SPONGE, TRIANGLE, chaos_game, fractal

EQUILATERAL = np.array([[0, 0], [1, 0], [0.5, 0.866]])
TRIANGLES = [EQUILATERAL, [[0, 0], [1, 0], [0, 1]], [[0, 0], [1, 0], [0.5, 1]]]
TETRAHEDRA = [
    [[0, 0, 0], [1, 0, 0], [0.5, 0.866, 0], [0.5, 0.289, 0.816]],
    [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]],
    [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]],
]


def between(rng, least, greatest):
    return round(least * (greatest / least) ** rng.random())


def placed(rng, mask):
    """Flipped at random, and with margins."""
    mask = np.flip(mask, tuple(np.flatnonzero(rng.integers(2, size=mask.ndim))))
    return np.pad(mask, rng.integers(40, size=(mask.ndim, 2)))


def resized(mask, side):
    nearest = ((np.arange(side) + 0.5) * len(mask) / side).astype(int)
    return mask[np.ix_(*[nearest] * mask.ndim)]


def drawn(points):
    cells = (points - points.min(0) // 1).astype(int)
    mask = np.zeros(cells.max(0) + 1, bool)
    mask[tuple(cells.T)] = True
    return mask


def exact(pattern, levels, widest):
    """The smallest details are 1 to `widest` pixels wide."""

    def draw(rng):
        mask = fractal(pattern, rng.choice(levels))
        return resized(mask, len(mask) * rng.integers(1, widest + 1))

    return draw


def scaled(pattern, level, least, greatest):
    return lambda rng: resized(fractal(pattern, level), between(rng, least, greatest))


def equilateral(rng):
    points = EQUILATERAL
    for _ in range(10):
        points = (points + EQUILATERAL[:, None]).reshape(-1, 2) / 2
    return drawn(points * between(rng, 200, 1000))


def koch(rng):
    curve = np.array([0, 1], complex)
    for _ in range(8):
        bumps = np.array([0, 1, 1.5 + 0.866j, 2]) / 3
        curve = np.append(curve[:-1, None] + np.diff(curve)[:, None] * bumps, 1)
    return drawn(np.stack([curve.real, curve.imag], 1) * between(rng, 250, 1500))


def line(least, greatest, width=1):
    def draw(rng):
        x = np.arange(between(rng, least, greatest))
        y = x * np.tan(rng.uniform(0, np.pi / 4)) + rng.random()
        return drawn(np.concatenate([np.stack([x, y + row], 1) for row in range(width)]))

    return draw


def circle(rng):
    radius = between(rng, 50, 500)
    return abs(np.hypot(*np.indices((2 * radius + 1,) * 2) - radius) - radius) < 0.5


def solid(rng):
    axes = rng.integers(2, 4)
    return np.ones([between(rng, 2, 1000 if axes == 2 else 100)] * axes, bool)


def cloud(figures, least, greatest):
    def draw(rng):
        corners = np.array(figures[rng.integers(len(figures))], float)
        if rng.random() < 0.25:
            corners = corners @ np.linalg.qr(rng.normal(size=[corners.shape[1]] * 2))[0]
        return chaos_game(corners, between(rng, least, greatest), rng)

    return draw


LOG3 = np.log(3)
# Each has a way to draw it, its dimension (None for that of its space), and the error allowed.
FAMILIES = {
    "solids": (solid, None, 0.03),
    "triangles": (exact(TRIANGLE, range(5, 9), 4), np.log2(3), 0.06),
    "carpets": (exact(CARPET, range(3, 7), 3), np.log(8) / LOG3, 0.06),
    "sponges": (exact(SPONGE, range(3, 5), 2), np.log(20) / LOG3, 0.06),
    "resized triangles": (scaled(TRIANGLE, 8, 256, 1200), np.log2(3), 0.06),
    "resized carpets": (scaled(CARPET, 5, 243, 1200), np.log(8) / LOG3, 0.06),
    "resized sponges": (scaled(SPONGE, 4, 81, 200), np.log(20) / LOG3, 0.06),
    "equilateral triangles": (equilateral, np.log2(3), 0.06),
    "Koch curves": (koch, np.log(4) / LOG3, 0.06),
    "circles": (circle, 1, 0.06),
    "long lines": (line(300, 2000), 1, 0.03),
    "medium lines": (line(100, 300), 1, 0.03),
    "short lines": (line(16, 100), 1, 0.03),
    "thick lines": (line(300, 2000, width=3), 1, 0.03),
    "triangle clouds": (cloud(TRIANGLES, 1e4, 3e5), np.log2(3), 0.06),
    "large tetrahedron clouds": (cloud(TETRAHEDRA, 1e5, 1e6), 2, 0.06),
    "small tetrahedron clouds": (cloud(TETRAHEDRA, 1e4, 1e5), 2, 0.06),
}


def errors(program, folder, family, count, seed):
    draw, truth, _ = FAMILIES[family]
    rng = np.random.default_rng(seed)
    are_points = family.endswith("clouds")
    paths = [folder / f"{index}.npy" for index in range(count)]
    truths = []
    for path in paths:
        shape = draw(rng)
        truths.append(truth or shape.ndim)
        np.save(path, shape if are_points else placed(rng, shape))
    command = [program, "--json", *paths, *["--points"] * are_points]
    lines = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    return np.array([json.loads(text)["dimension"] for text in lines]) - truths


def main(program, seed="0"):
    with tempfile.TemporaryDirectory() as folder:
        for family, (_, _, limit) in FAMILIES.items():
            misses = abs(errors(program, Path(folder), family, 50, int(seed)))
            print(f"{family:26} {np.mean(misses <= limit):4.0%} within {limit}  {misses.max():.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
