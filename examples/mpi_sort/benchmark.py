#!/usr/bin/env python3
"""Times each phase of unisort-mpi-sort on uniform u64 keys, and checks every output."""

import argparse
import shlex
import subprocess
import tempfile
from pathlib import Path

import numpy as np

RUNS = 4  # the first starts the device, and is left out
PHASES = ["setup", "sort", "split", "exchange", "merge"]


def median_run(log: str) -> list[float]:
    """The milliseconds of each phase, from lines like "run 2: setup 0.1 sort 9.5 ... ms"."""
    lines = [line.split() for line in log.splitlines() if line.startswith("run ")][1:]
    runs = [[float(words[words.index(phase) + 1]) for phase in PHASES] for words in lines]
    return sorted(runs, key=sum)[len(runs) // 2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("example", help="the path of unisort-mpi-sort")
    parser.add_argument("--bits", type=int, default=26, help="2^BITS keys in all")
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 2, 4, 8, 16])
    parser.add_argument("--devices", nargs="+", default=["cpu"])
    parser.add_argument("--launcher", default="mpirun --bind-to none -n")
    options = parser.parse_args()

    keys = np.random.default_rng(1).integers(0, 2**64, 2**options.bits, dtype=np.uint64)
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "in.npy"), Path(folder, "out.npy")
        np.save(source, keys)
        keys.sort()
        print("device", "ranks", *PHASES, "total ms", sep="\t")
        for device in options.devices:
            for ranks in options.ranks:
                command = [*shlex.split(options.launcher), str(ranks), options.example]
                command += [str(source), str(target), f"--device={device}", f"--time={RUNS}"]
                done = subprocess.run(command, capture_output=True, text=True, check=False)
                if done.returncode or not np.array_equal(np.load(target, mmap_mode="r"), keys):
                    raise SystemExit(f"{ranks} ranks on {device} failed\n{done.stderr}")
                target.unlink()
                times = median_run(done.stderr)
                print(device, ranks, *(f"{ms:.2f}" for ms in [*times, sum(times)]), sep="\t")


if __name__ == "__main__":
    main()
