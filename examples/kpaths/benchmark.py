#!/usr/bin/env python3
"""Times unisort-kpaths beside igraph on a road-like graph, and checks that their costs agree.

Both start from an edge list in memory. igraph's time leaves out the building of its graph.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import igraph
import numpy as np
from numpy.typing import NDArray

RUNS = 10  # the first loads the kernels, and is left out
ONE_THREAD = {"POCL_MAX_PTHREAD_COUNT": "1", "POCL_CPU_MAX_CU_COUNT": "1"}  # PoCL 3, and later


def road_network(side: int) -> NDArray[np.int64]:
    """Rows of (from, to, travel time) for a crooked grid of two-way streets. A quarter of the
    streets are missing, and every 20th line is a highway, three times as fast."""
    draw = np.random.default_rng(1)
    node = np.arange(side * side).reshape(side, side)
    places = np.stack(np.divmod(node.ravel(), side), axis=1) + draw.random((side * side, 2)) * 0.8
    streets = []
    for lines in (node, node.T):
        tails, heads = lines[:, :-1].ravel(), lines[:, 1:].ravel()
        is_highway = np.repeat(np.arange(side) % 20 == 10, side - 1)
        metres = 100 * np.linalg.norm(places[tails] - places[heads], axis=1)
        costs = (metres * np.where(is_highway, 30, 90)).astype(np.int64)
        exists = is_highway | (draw.random(tails.size) < 0.75)
        streets.append(np.stack([tails, heads, costs], axis=1)[exists])
    arcs = np.concatenate(streets)
    return np.concatenate([arcs, arcs[:, [1, 0, 2]]])


def time_example(command: list[str], environment: dict[str, str]) -> tuple[list[int], float, float]:
    """The costs, the seconds of one solution, and those of the whole command."""
    run = partial(subprocess.run, env=os.environ | environment, check=True, capture_output=True)
    timed = run([*command, f"--time={RUNS}"])
    start = time.perf_counter()
    run(command)
    whole = time.perf_counter() - start
    costs = [int(line.split()[1]) for line in timed.stdout.splitlines()[1:]]
    runs = [float(line.split()[2]) / 1000 for line in timed.stderr.splitlines()[1:]]
    return costs, statistics.median(runs), whole


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of unisort-kpaths")
    parser.add_argument("devices", nargs="*", default=["auto"])
    parser.add_argument("--side", type=int, default=317, help="the root of the number of nodes")
    parser.add_argument("-k", type=int, default=10)
    parser.add_argument("--apart", type=float, default=0.25, help="S from T, in diagonals")
    options = parser.parse_args()

    side, arcs = options.side, road_network(options.side)
    source, target = (int(side * (1 + way * options.apart) / 2) * (side + 1) for way in (-1, 1))
    graph, weights = igraph.Graph(edges=arcs[:, :2], directed=True), arcs[:, 2].tolist()
    start = time.perf_counter()
    paths = graph.get_k_shortest_paths(source, target, options.k, weights=weights, output="epath")
    peer = time.perf_counter() - start
    expected = [int(arcs[path, 2].sum()) for path in paths]
    print(f"{side * side} nodes, {len(arcs)} arcs, k = {options.k}, {len(paths[0])} arcs a path")
    print(f"igraph {igraph.__version__}: {peer:.2f} s")

    settings = {"one thread": {"UNISORT_DEVICE": "cpu"} | ONE_THREAD}
    settings |= {device: {"UNISORT_DEVICE": device} for device in options.devices}
    print("device            ms  x igraph  x one thread  whole command, s  x igraph")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "roads.csv"
        np.savetxt(file, arcs, fmt="%d", delimiter=",")
        command = [options.program, str(file), f"--from={source}", f"--to={target}"]
        alone = 0.0
        for name, environment in settings.items():
            costs, seconds, whole = time_example([*command, f"-k{options.k}"], environment)
            if costs != expected:
                raise SystemExit(f"{name} gives {costs}, but igraph {expected}")
            alone = alone or seconds
            print(
                f"{name:12}{seconds * 1000:8.2f}{peer / seconds:10.0f}{alone / seconds:14.2f}"
                f"{whole:18.2f}{peer / whole:10.0f}"
            )


if __name__ == "__main__":
    main()
