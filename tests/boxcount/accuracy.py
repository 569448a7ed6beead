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
import textbook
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


def scaled(pattern, levels, least, greatest):
    return lambda rng: resized(fractal(pattern, rng.choice(levels)), between(rng, least, greatest))


def turned(rng, points):
    return points @ np.linalg.qr(rng.normal(size=[points.shape[1]] * 2))[0]


def equilateral(is_turned):
    def draw(rng):
        points = EQUILATERAL
        for _ in range(10):
            points = (points + EQUILATERAL[:, None]).reshape(-1, 2) / 2
        return drawn((turned(rng, points) if is_turned else points) * between(rng, 200, 1000))

    return draw


def dotted(rng):
    points = chaos_game(TRIANGLES[rng.integers(3)], between(rng, 5e3, 1e5), rng)
    return drawn(points * between(rng, 256, 1500))


def koch(rng):
    return drawn(textbook.refined([0, 1], textbook.KOCH, 8) * between(rng, 250, 1500))


def curve(corners, bumps, levels):
    return lambda rng: drawn(textbook.refined(corners, bumps, levels) * between(rng, 250, 1500))


def hexaflake(rng):
    return drawn(textbook.hexaflake(7) * between(rng, 200, 700))


def hilbert(rng):
    return drawn(textbook.joined(textbook.hilbert(rng.integers(5, 8)) * rng.integers(2, 9)))


def graph(heights, hurst):
    """As high as it is wide."""

    def draw(rng):
        side = between(rng, 500, 2000)
        y = heights(rng, 8 * side, hurst)
        points = np.stack([np.arange(8 * side) / 8, y * side / np.ptp(y)], 1)
        return drawn(textbook.joined(points))

    return draw


def noise(axes, least, greatest):
    return lambda rng: rng.random([between(rng, least, greatest)] * axes) < rng.uniform(0.2, 0.8)


def checkerboard(rng):
    return (np.indices([between(rng, 128, 1000)] * 2) // rng.integers(1, 9)).sum(0) % 2 == 0


def dither(rng):
    order = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]])
    side = between(rng, 64, 1000)
    return np.tile(order < rng.integers(1, 16), (250, 250))[:side, :side]


def cantor_row(rng):
    return fractal(textbook.CANTOR, rng.integers(5, 10))[None]


def cantor_bars(rng):
    row = fractal(textbook.CANTOR, rng.integers(4, 8))
    return np.tile(row, (len(row), 1))


def plane(rng):
    x, y = np.indices([between(rng, 32, 128)] * 2).reshape(2, -1)
    return drawn(np.stack([x, y, x * rng.uniform(-0.5, 0.5) + y * rng.uniform(-0.5, 0.5)], 1))


def sphere(rng):
    radius = between(rng, 20, 80)
    x, y, z = np.ogrid[(slice(-radius, radius + 1),) * 3]
    return abs(np.sqrt(x * x + y * y + z * z) - radius) < 0.5


def line(least, greatest, axes=2, width=1):
    def draw(rng):
        step = rng.normal(size=axes)
        points = np.arange(between(rng, least, greatest))[:, None] * step / abs(step).max()
        across = np.eye(axes)[abs(step).argmin()]
        start = rng.random(axes)
        return drawn(np.concatenate([start + points + row * across for row in range(width)]))

    return draw


def oblong(rng, length, width):
    """Filled, at any angle."""
    angle, reach = rng.uniform(0, np.pi / 2), (length + width) / 2
    x, y = np.ogrid[-reach:reach, -reach:reach]
    x, y, cos, sin = x + rng.random(), y + rng.random(), np.cos(angle), np.sin(angle)
    return (abs(x * cos + y * sin) < length / 2) & (abs(y * cos - x * sin) < width / 2)


def stroke(least, greatest, widest):
    return lambda rng: oblong(rng, between(rng, least, greatest), rng.integers(1, widest + 1))


def turned_square(least, greatest):
    return lambda rng: oblong(rng, *[between(rng, least, greatest)] * 2)


def disc(rng):
    radius = between(rng, 16, 300)
    return np.hypot(*np.indices((2 * radius + 2,) * 2) - radius - rng.random((2, 1, 1))) < radius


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
            corners = turned(rng, corners)
        return chaos_game(corners, between(rng, least, greatest), rng)

    return draw


def line_cloud(least, greatest):
    def draw(rng):
        count = between(rng, least, greatest)
        places = rng.random(count) if rng.random() < 0.5 else np.linspace(0, 1, count)
        return places[:, None] * rng.normal(size=rng.integers(2, 4))

    return draw


def square_cloud(rng):
    return turned(rng, rng.random((between(rng, 1e4, 1e5), 2)))


LOG3 = np.log(3)
# Each has a way to draw it, its dimension (None for that of its space), and the error allowed.
FAMILIES = {
    "solids": (solid, None, 0.03),
    "triangles": (exact(TRIANGLE, range(5, 9), 4), np.log2(3), 0.06),
    "carpets": (exact(CARPET, range(3, 7), 3), np.log(8) / LOG3, 0.06),
    "sponges": (exact(SPONGE, range(3, 5), 2), np.log(20) / LOG3, 0.06),
    "resized triangles": (scaled(TRIANGLE, range(5, 9), 256, 1200), np.log2(3), 0.06),
    "resized carpets": (scaled(CARPET, range(3, 6), 243, 1200), np.log(8) / LOG3, 0.06),
    "resized sponges": (scaled(SPONGE, [4], 81, 200), np.log(20) / LOG3, 0.06),
    "small resized sponges": (scaled(SPONGE, [3], 27, 140), np.log(20) / LOG3, 0.06),
    "equilateral triangles": (equilateral(False), np.log2(3), 0.06),
    "turned triangles": (equilateral(True), np.log2(3), 0.06),
    "dotted triangles": (dotted, np.log2(3), 0.06),
    "Koch curves": (koch, np.log(4) / LOG3, 0.06),
    "circles": (circle, 1, 0.06),
    "lines": (line(2, 2000), 1, 0.03),
    "lines in 3D": (line(2, 300, axes=3), 1, 0.03),
    "thick lines": (line(300, 2000, width=3), 1, 0.03),
    "long strokes": (stroke(300, 1500, 5), 1, 0.03),
    "short strokes": (stroke(50, 300, 3), 1, 0.03),
    "turned squares": (turned_square(64, 600), 2, 0.03),
    "small turned squares": (turned_square(16, 64), 2, 0.03),
    "discs": (disc, 2, 0.03),
    "noise": (noise(2, 64, 1000), 2, 0.03),
    "noise in 3D": (noise(3, 32, 128), 3, 0.03),
    "checkerboards": (checkerboard, 2, 0.03),
    "dithers": (dither, 2, 0.03),
    "Hilbert curves": (hilbert, 2, 0.03),
    "Cantor rows": (cantor_row, np.log(2) / LOG3, 0.06),
    "Cantor bars": (cantor_bars, np.log(6) / LOG3, 0.06),
    "Cantor dusts": (exact(textbook.DUST, range(4, 7), 2), np.log(4) / LOG3, 0.06),
    "Cantor dusts in 3D": (exact(textbook.DUST_3D, [4, 5], 1), np.log(8) / LOG3, 0.06),
    "Vicsek crosses": (exact(textbook.CROSS, range(4, 7), 2), np.log(5) / LOG3, 0.06),
    "Vicsek saltires": (exact(textbook.SALTIRE, range(4, 7), 2), np.log(5) / LOG3, 0.06),
    "hexaflakes": (hexaflake, np.log(7) / LOG3, 0.06),
    "tetrahedra": (exact(textbook.TETRAHEDRON, range(4, 7), 3), 2, 0.06),
    "snowflakes": (curve([0, 0.5 + 0.866j, 1, 0], textbook.KOCH, 7), np.log(4) / LOG3, 0.06),
    "quadratic Koch curves": (curve([0, 1], textbook.QUADRATIC_KOCH, 7), np.log(5) / LOG3, 0.06),
    "Minkowski sausages": (curve([0, 1], textbook.SAUSAGE, 6), 1.5, 0.06),
    "Brownian graphs": (graph(textbook.brownian, 0.5), 1.5, 0.1),
    "Weierstrass graphs": (graph(textbook.weierstrass, 0.5), 1.5, 0.1),
    "planes": (plane, 2, 0.06),
    "spheres": (sphere, 2, 0.06),
    "Henon clouds": (lambda rng: textbook.henon(rng, between(rng, 1e4, 3e5)), 1.26, 0.06),
    "line clouds": (line_cloud(1e3, 1e5), 1, 0.03),
    "small line clouds": (line_cloud(100, 1e3), 1, 0.03),
    "square clouds": (square_cloud, 2, 0.03),
    "triangle clouds": (cloud(TRIANGLES, 1e3, 3e5), np.log2(3), 0.06),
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
            misses = abs(errors(program, Path(folder), family, 100, int(seed)))
            print(f"{family:26} {np.mean(misses <= limit):4.0%} within {limit}  {misses.max():.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
