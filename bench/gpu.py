#!/usr/bin/env python3
"""Times unisort beside CUB, PyTorch and Boost.Compute, checks its outputs and prints a table.

A case is written as f32:argsort:2^26:rows=256:zipf; `bench-gpu --help` lists the parts. The suites:
  table, topk, unique, quicksort   the headline targets
  cliffs, topk-cliffs, unique-cliffs   awkward inputs, worst last
  algorithms   every algorithm on the same cases
  sizes        for the plot
  host         whole calls on host arrays, beside the bare copies

A sort's peer is the faster of CUB and torch.sort, but quicksort's is CUB's merge sort. The peer of
the other operations is PyTorch, and the note gives the speed-up over CUB where it has a way.

Columns: `floor` is the time of one read and one write of the data at the speed of a copy, as a
share of ours. `memory` is inputs, outputs and workspace over those of the fastest CUB sort. On
CUDA, `target` is a speed-up; on OpenCL it is a share of the CUDA speed.
"""

import argparse
import csv
import importlib
import math
import re
import signal
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType

from gpu_suites import HEADLINES, SUITES, Suite

# From this many items up, OpenCL aims for these shares of the CUDA speed.
LARGE = 2**24
SHARE_OF_CUDA = {"opencl": 0.9, "portable": 0.6}
SPEED_UP_OVER_BOOST = 5
MEMORY_LIMIT = 1.05

SHOWN = ("case", "device", "ms", "peer", "peer_ms", "speed_up", "target", "floor", "memory", "note")


@dataclass
class Result:
    """One case on one device."""

    row: dict[str, str]  # as bench-gpu printed it
    peers: dict[str, float] = field(default_factory=dict)
    boost_ms: float | None = None

    def number(self, column: str) -> float:
        return float(self.row.get(column, 0))

    @property
    def right(self) -> bool:
        return self.row["status"].startswith("ok")

    @property
    def is_sort(self) -> bool:
        return self.row.get("operation") not in {"topk", "unique", "runs", "distinct"}

    @property
    def rival(self) -> str:
        """The peer that the target is set against."""
        if not self.is_sort and "torch" in self.peers:
            return "torch"
        return min(self.peers, key=self.peers.__getitem__, default="")

    @property
    def speed_up(self) -> float:
        return ratio(self.peers.get(self.rival, 0), self.number("ms"))


def ratio(top: float, bottom: float) -> float:
    """0 stands for a figure that was not measured."""
    return top / bottom if bottom else 0


def run_until_exit(command: list[str], notes: list[str], results: list[Result]) -> int:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        columns: list[str] = []
        for line in process.stdout:
            if line.startswith("#"):
                notes.append(line.strip())
            elif line.startswith("case,"):
                columns = line.strip().split(",")
            elif len(values := next(csv.reader([line]))) == len(columns) > 0:
                row = dict(zip(columns, values, strict=True))
                peers = {row["peer"]: float(row["peer_ms"])} if row["peer"] else {}
                results.append(Result(row, peers))
                progress = ("case", "device", "ms", "peer", "peer_ms", "status")
                print(*(row[column] for column in progress), file=sys.stderr, flush=True)
            else:
                print(line, end="", file=sys.stderr)
    if not columns:
        sys.exit(f"gpu.py: {command[0]} did not start")
    return process.returncode


def run_library(options: argparse.Namespace, cases: list[str], notes: list[str]) -> list[Result]:
    """Runs bench-gpu, and starts it again after any case that ends it."""
    command = [str(options.programs / "bench-gpu"), "--devices", options.devices]
    command += ["--limit", options.limit]
    command += ["--no-peers"] * ("cub" not in options.peers) + ["--explain"] * options.explain
    devices = options.devices.split(",")
    results: list[Result] = []
    while left := cases[len(results) // len(devices) :]:
        status = run_until_exit(command + left, notes, results)
        cause = f"ERROR: bench-gpu ended with status {status}"
        if status < 0:
            cause = f"ERROR: {signal.strsignal(-status)}"
        unfinished = len(results) < len(cases) * len(devices)
        # Status 3 follows a row that already tells of the fault.
        lost = unfinished and status != 3
        while lost or len(results) % len(devices):
            case, device = divmod(len(results), len(devices))
            results.append(
                Result({"case": cases[case], "device": devices[device], "status": cause})
            )
            cause, lost = "ERROR: not run", False
    return results


def add_torch(peer: Future[ModuleType], programs: Path, results: list[Result]) -> str:
    if peer.exception():
        return f"# PyTorch was not timed: {peer.exception()}"
    times: dict[str, float] = {}
    for result in results:
        row, case = result.row, result.row["case"]
        if not result.number("count") or {"ragged", "host", "quicksort"} & set(case.split(":")):
            continue
        if case not in times:
            to_beat = (result.is_sort and result.number("peer_ms")) or math.inf
            try:
                times[case] = peer.result().time_case(row, programs / "bench-gpu-data.so", to_beat)
            except RuntimeError as error:
                print(f"PyTorch failed on {case}: {error}", file=sys.stderr)
                continue
        result.peers["torch"] = times[case]
    return f"# {peer.result().description()}"


def add_boost(programs: Path, cases: list[str], results: list[Result]) -> None:
    command = [str(programs / "bench-gpu-boost"), *cases]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout
    times = dict(csv.reader(output.splitlines()))
    for result in results:
        if result.row["case"] in times:
            result.boost_ms = float(times[result.row["case"]])


def figure(value: float | None, form: str) -> str:
    return format(value, form) if value else ""


def judge(result: Result, aim: float | None, cuda_ms: float) -> str:
    """The row's target, and whether it is met."""
    share_aim = SHARE_OF_CUDA.get(result.row["device"].split(":")[0])
    if share_aim is None:
        met = aim and result.speed_up and ("met" if result.speed_up >= aim else "UNMET")
        return f"{aim:g}x {met}" if met else ""
    share = ratio(cuda_ms, result.number("ms"))
    if not share or not aim or result.number("count") < LARGE:
        return figure(share, ".0%")
    return f"{share:.0%} {'met' if share >= share_aim else 'UNMET'}"


def remarks(result: Result) -> str:
    found = [] if result.row["status"] == "ok" else [result.row["status"]]
    if ratio(result.number("bytes"), result.number("peer_bytes")) > MEMORY_LIMIT:
        found.append("MEMORY")
    over_cub = ratio(result.number("peer_ms"), result.number("ms"))
    if over_cub and not result.is_sort and result.rival == "torch":
        found.append(f"{over_cub:.2f}x CUB" + " UNMET" * (over_cub < 1))
    if over_boost := ratio(result.boost_ms or 0, result.number("ms")):
        found.append(f"{over_boost:.1f}x Boost" + " UNMET" * (over_boost < SPEED_UP_OVER_BOOST))
    return "; ".join(found)


def report_row(result: Result, aim: float | None, cuda_ms: float) -> dict[str, str]:
    row, peers = result.row, result.peers
    best = result.rival
    return {
        "case": row["case"],
        "device": row["device"],
        "count": row.get("count", "0"),
        "row_length": row.get("row_length", "0"),
        "ms": figure(result.number("ms"), ".4f"),
        "peer": best,
        "peer_ms": figure(peers.get(best), ".4f"),
        "cub_ms": figure(result.number("peer_ms") if "cub" in row.get("peer", "") else 0, ".4f"),
        "torch_ms": figure(peers.get("torch"), ".4f"),
        "boost_ms": figure(result.boost_ms, ".4f"),
        "speed_up": figure(result.speed_up, ".2f"),
        "target": judge(result, aim, cuda_ms) if result.right else "",
        "floor": figure(ratio(result.number("floor_ms"), result.number("ms")), ".0%"),
        "memory": figure(ratio(result.number("bytes"), result.number("peer_bytes")), ".2f"),
        "status": row["status"],
        "note": remarks(result),
    }


def report(results: list[Result], aims: Suite) -> list[dict[str, str]]:
    on_cuda = {r.row["case"]: r.number("ms") for r in results if r.row["device"].startswith("cuda")}
    return [report_row(r, aims[r.row["case"]], on_cuda.get(r.row["case"], 0)) for r in results]


def print_table(rows: list[dict[str, str]]) -> None:
    lines = [list(SHOWN), *([row[column] for column in SHOWN] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())
    wrong = sum(not row["status"].startswith("ok") for row in rows)
    unmet = sum("UNMET" in row["target"] + row["note"] for row in rows)
    print(f"# {len(rows)} rows, {wrong} wrong or failed, {unmet} short of their target")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE|SUITE")
    add("--programs", type=Path, default=Path("build/bench"), help="the folder of bench-gpu")
    add("--devices", default="cuda", help="any of cuda,opencl,portable (default: cuda)")
    add("--peers", default="cub,torch", help="none, or any of cub,torch,boost (default: cub,torch)")
    add("--only", default="", metavar="REGEX", help="keep the cases that match")
    add("--limit", default="60", metavar="S", help="seconds after which a case is given up")
    add("--explain", action="store_true", help="print each plan")
    add("--csv", type=Path, help="write the table here too")
    add("--plot", type=Path, metavar="SVG", help="draw the --csv file; needs no GPU without cases")
    options = parser.parse_args()
    options.programs = options.programs.resolve()
    options.peers = set(options.peers.split(","))
    if unknown := options.peers - {"none", "cub", "torch", "boost"}:
        parser.error(f"unknown peer: {', '.join(unknown)}")
    if options.plot and not options.csv:
        parser.error("--plot needs --csv")
    if not options.cases and not options.plot:
        parser.error("name a case or a suite")
    return options


def measure(options: argparse.Namespace) -> bool:
    aims: Suite = {}
    for name in options.cases:
        for case, aim in SUITES.get(name, {name: HEADLINES.get(name)}).items():
            if re.search(options.only, case):
                aims[case] = aims.get(case) or aim
    if not aims:
        sys.exit("gpu.py: no case matches --only")

    notes: list[str] = []
    with ThreadPoolExecutor() as background:
        # Importing torch takes seconds, and does not touch the card.
        wants_torch = "torch" in options.peers
        torch = background.submit(importlib.import_module, "gpu_torch") if wants_torch else None
        results = run_library(options, list(aims), notes)
    if torch:
        notes.append(add_torch(torch, options.programs, results))
    if "boost" in options.peers:
        add_boost(options.programs, list(aims), results)

    if any(name.endswith("cliffs") for name in options.cases):
        results.sort(key=lambda result: (not result.right, -result.speed_up))
    rows = report(results, aims)
    if options.csv:
        with options.csv.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
    print(*dict.fromkeys(notes), sep="\n")
    print_table(rows)
    return all(result.right for result in results)


def main() -> int:
    options = parse_options()
    all_right = measure(options) if options.cases else True
    if options.plot:
        importlib.import_module("gpu_plot").draw(options.csv, options.plot)
    return 0 if all_right else 1


if __name__ == "__main__":
    sys.exit(main())
