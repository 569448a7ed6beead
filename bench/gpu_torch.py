"""PyTorch as a peer, on the keys that the benchmark's own generator makes."""

import ctypes
import math
import statistics
from collections.abc import Callable
from pathlib import Path

import torch

# By unisort_type. Unsigned keys are sorted as signed, which costs the same.
INTEGERS = (torch.int8, torch.int16, torch.int32, torch.int64)
DTYPES = (None, *INTEGERS, *INTEGERS, torch.float16, torch.bfloat16, torch.float32, torch.float64)


def description() -> str:
    return f"PyTorch {torch.__version__}"


def median_ms(run: Callable[[], object], time_to_beat: float) -> float:
    """The method of gpu_timing.hpp."""
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)

    def time(runs: int) -> float:
        start.record()
        for _ in range(runs):
            run()
        stop.record()
        stop.synchronize()
        return float(start.elapsed_time(stop)) / runs

    time(1)
    estimate = time(1)
    if estimate > 2 * time_to_beat:
        return estimate
    runs = min(math.ceil(2 / estimate), 100)
    return statistics.median(time(runs) for _ in range(3 if estimate > 20 else 5))


def distinct_in_rows(keys: torch.Tensor) -> torch.Tensor:
    return torch.sort(keys)[0].diff().count_nonzero(-1) + 1


def work_for(row: dict[str, str], keys: torch.Tensor) -> Callable[[], object]:
    """Torch's way to do the row's operation. Its sorts always make indices."""
    operation, payload_size = row["operation"], int(row["payload_size"])
    if operation == "topk":
        return lambda: torch.topk(keys, int(row["k"]), largest=row["largest"] == "1")
    if operation in {"unique", "runs"}:
        find = torch.unique if operation == "unique" else torch.unique_consecutive
        with_counts = row["count_size"] != "0"
        return lambda: find(keys, return_inverse=payload_size > 0, return_counts=with_counts)
    if operation == "distinct":
        return lambda: distinct_in_rows(keys)
    if operation.startswith("pairs"):
        values = torch.empty_like(keys, dtype=torch.int32 if payload_size == 4 else torch.int64)
        return lambda: values.gather(-1, torch.sort(keys, stable=True)[1])
    return lambda: torch.sort(keys, stable=payload_size > 0)


def time_case(row: dict[str, str], generator: Path, time_to_beat: float) -> float:
    """The milliseconds of the case in one of bench-gpu's rows."""
    count = int(row["count"])
    keys = torch.empty(count, dtype=DTYPES[int(row["type"])], device="cuda")
    ctypes.CDLL(str(generator)).bench_fill_keys(
        ctypes.c_void_p(keys.data_ptr()),
        ctypes.c_int(int(row["type"])),
        ctypes.c_int(int(row["distribution"])),
        ctypes.c_uint64(int(row["below"])),
        ctypes.c_uint64(int(row["seed"])),
        ctypes.c_uint64(count),
    )
    torch.cuda.synchronize()
    if int(row["row_length"]):
        keys = keys.view(-1, int(row["row_length"]))
    return median_ms(work_for(row, keys), time_to_beat)
