"""Shapes whose dimension is known, and a counter that shares nothing with the program."""

import itertools
import json

import numpy as np

TRIANGLE = np.array([[1, 0], [1, 1]], bool)
CARPET = (np.indices((3, 3)) == 1).sum(0) < 2
SPONGE = (np.indices((3, 3, 3)) == 1).sum(0) < 2


def fractal(pattern, levels):
    shape = pattern
    for _ in range(levels - 1):
        shape = np.kron(shape, pattern)
    return shape


def chaos_game(corners, count, seed):
    rng = np.random.default_rng(seed)
    corners = np.asarray(corners, float)
    points = np.zeros((count, corners.shape[1]))
    for _ in range(30):
        points = (points + corners[rng.integers(len(corners), size=count)]) / 2
    return points


def count_boxes(cells, size, shifts=1):
    """The fewest boxes over the shifted grids, for whole coordinates from the grid's origin."""
    places = min(shifts, size)
    offsets = [place * size // places for place in range(places)]
    return min(
        len(np.unique(np.ravel_multi_index(boxes.T, boxes.max(0) + 1)))
        for offset in itertools.product(offsets, repeat=cells.shape[1])
        for boxes in [(cells + offset) // size]
    )


def doublings(side):
    return [2**level for level in range(int(side - 1).bit_length() + 1)]


def measure_all(example, arrays, *arguments):
    """One run for many arrays, which spares starting the device for each."""
    names = [f"{index}.npy" for index in range(len(arrays))]
    for name, array in zip(names, arrays, strict=True):
        np.save(example.folder / name, array)
    done = example.run(*names, *arguments, "--json")
    assert done.returncode == 0, done.stderr
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert [result["file"] for result in results] == names
    return results


def measure(example, array, *arguments):
    return measure_all(example, [array], *arguments)[0]
