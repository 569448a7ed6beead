"""torch.sort as a peer, on the keys that the benchmark's own generator makes."""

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


def time_case(row: dict[str, str], generator: Path) -> float:
    """The milliseconds of the case in one of bench-gpu's rows. Torch always makes indices."""
    count, payload_size = int(row["count"]), int(row["payload_size"])
    keys = torch.empty(count, dtype=DTYPES[int(row["type"])], device="cuda")
    ctypes.CDLL(str(generator)).bench_fill_keys(
        ctypes.c_void_p(keys.data_ptr()),
        ctypes.c_int(int(row["type"])),
        ctypes.c_int(int(row["distribution"])),
        ctypes.c_uint64(int(row["seed"])),
        ctypes.c_uint64(count),
    )
    torch.cuda.synchronize()
    if int(row["row_length"]):
        keys = keys.view(-1, int(row["row_length"]))

    time_to_beat = float(row["peer_ms"]) or math.inf
    if int(row["pairs"]):
        values = torch.empty_like(keys, dtype=torch.int32 if payload_size == 4 else torch.int64)
        return median_ms(lambda: values.gather(-1, torch.sort(keys, stable=True)[1]), time_to_beat)
    return median_ms(lambda: torch.sort(keys, stable=payload_size > 0), time_to_beat)
