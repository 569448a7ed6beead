"""Times whole calls beside those of NumPy, PyTorch and CuPy, and checks the outputs.

A case is FRAMEWORK:OPERATION:DTYPE:SHAPE[:axis=A][:k=K], such as torch:topk:float32:64x2^17:k=50.
"""

import argparse
import importlib
import math
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import unisort

SORTS = ("sort", "argsort")


def gpu_suite(framework: str) -> list[str]:
    shapes = ("1000", "2^14", "2^20", "2^24", "2^26", "2^19x32", "2^16x256", "2^12x2^12", "16x2^20")
    cases = [f"{operation}:float32:{shape}" for shape in shapes for operation in SORTS]
    cases += [f"{operation}:{t}:2^24" for t in ("int64", "float64") for operation in SORTS]
    cases += [f"{operation}:float32:2^12x2^12:axis=0" for operation in SORTS]
    if framework == "torch":
        picks = ("1000:k=10", "2^24:k=100", "128x2^17:k=50", "2^16x256:k=8", "2^12x2^12:k=64")
        cases += [f"topk:float32:{pick}" for pick in picks]
    cases += [f"unique:int64:{shape}" for shape in ("1000", "2^24")]
    return [f"{framework}:{case}" for case in cases]


SUITES = {
    "numpy": [
        f"numpy:{operation}:float32:{shape}"
        for shape in ("1000", "2^20", "2^24", "2^16x256", "2^12x2^12:axis=0", "2^20x16:axis=0")
        for operation in SORTS
    ],
    "torch": gpu_suite("torch"),
    "cupy": gpu_suite("cupy"),
}


class Case(NamedTuple):
    framework: str
    operation: str
    dtype: str
    shape: tuple[int, ...]
    axis: int = -1
    k: int = 1


def parse(text: str) -> Case:
    framework, operation, dtype, sizes, *options = text.split(":")
    shape = tuple(1 << int(n[2:]) if n.startswith("2^") else int(n) for n in sizes.split("x"))
    named = {name: int(value) for name, value in (option.split("=") for option in options)}
    return Case(framework, operation, dtype, shape, **named)


def make_keys(case: Case, module: Any) -> Any:
    """Floats are normal, and integers uniform."""
    dtype = getattr(module, case.dtype)
    if case.framework == "torch":
        module.manual_seed(0)
        keys = module.empty(case.shape, dtype=dtype, device="cuda")
        return (
            keys.normal_()
            if dtype.is_floating_point
            else keys.random_(module.iinfo(dtype).min, None)
        )
    rng = module.random.default_rng(0)
    if np.dtype(dtype).kind == "f":
        return rng.standard_normal(case.shape).astype(dtype)
    return rng.integers(0, np.iinfo(dtype).max, case.shape).astype(dtype)


def contenders(case: Case, module: Any, x: Any) -> tuple[Callable[[], Any], Callable[[], Any]]:
    """Our call, and the peer's with its defaults, which do not ask for stability."""
    ours, theirs = getattr(unisort, case.operation), getattr(module, case.operation)
    arguments = {"topk": (case.k, case.axis), "unique": ()}.get(case.operation, (case.axis,))
    return lambda: ours(x, *arguments), lambda: theirs(x, *arguments)


def is_right(case: Case, module: Any, x: Any, result: Any) -> bool:
    """Compares with the peer's stable answer."""
    is_torch = case.framework == "torch"
    if case.operation == "topk":
        wanted = module.sort(x, dim=case.axis, descending=True, stable=True)
        pairs = zip(result, wanted, strict=True)
        return all(a.equal(b.narrow(case.axis, 0, case.k)) for a, b in pairs)
    if case.operation == "unique":
        wanted = module.unique(x)
    elif is_torch:
        wanted = module.sort(x, dim=case.axis, stable=True)[SORTS.index(case.operation)]
    else:
        wanted = getattr(module, case.operation)(x, case.axis, kind="stable")
    return bool(result.shape == wanted.shape and (result == wanted).all())


def median_ms(calls: tuple[Callable[[], Any], ...], wait: Callable[[], None]) -> list[float]:
    """The calls take turns. Each is waited for, so short ones show their whole latency."""

    def once(call: Callable[[], Any]) -> float:
        start = time.perf_counter()
        call()
        wait()
        return 1e3 * (time.perf_counter() - start)

    for call in calls:
        once(call)
    rounds = min(max(math.ceil(30 / sum(map(once, calls))), 3), 200)
    samples = [[once(call) for call in calls] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def measure(text: str) -> bool:
    case = parse(text)
    module = importlib.import_module(case.framework)
    wait = {
        "numpy": lambda: None,
        "torch": lambda: module.cuda.current_stream().synchronize(),
        "cupy": lambda: module.cuda.get_current_stream().synchronize(),
    }[case.framework]
    x = make_keys(case, module)
    calls = contenders(case, module, x)
    right = is_right(case, module, x, calls[0]())
    ours, theirs = median_ms(calls, wait)
    verdict = "" if right else "  WRONG"
    print(f"{text:44} {ours:10.3f} {theirs:10.3f} {theirs / ours:8.2f}x{verdict}", flush=True)
    return right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", help=f"a case, or a suite: {', '.join(SUITES)}")
    cases = [case for name in parser.parse_args().cases for case in SUITES.get(name, [name])]
    print(f"{'case':44} {'unisort ms':>10} {'peer ms':>10} {'speed-up':>9}")
    results = [measure(case) for case in cases]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
