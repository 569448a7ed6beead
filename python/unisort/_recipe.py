"""All that follows from a call's arguments without a look at the items. Calls tend to repeat, and
on a GPU working this out takes as long as a short sort, so recipes are cached."""

import math
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from . import _native
from ._framework import COUNTS, INDICES, KEYS_OUT, RUN_COUNT, VALUES_OUT, DType, Framework, Shape

# The numbers are those of unisort.h.
SORT, ARGSORT, ARGSORT_WITH_KEYS, SORT_PAIRS, TOP_K, UNIQUE = range(6)
WITH_COUNTS, WITH_INVERSE = 1, 2
ALGORITHMS = {"auto": 0, "radix": 1, "quicksort": 2, "odd-even": 3}
KEY_TYPES = {
    "bool": 1,
    **{"uint8": 1, "uint16": 2, "uint32": 3, "uint64": 4},
    **{"int8": 5, "int16": 6, "int32": 7, "int64": 8},
    **{"float16": 9, "bfloat16": 10, "float32": 11, "float64": 12},
}

# With its plan, a recipe is a few kilobytes on the host. It holds no device memory.
MAX_RECIPES = 256


class Output(NamedTuple):
    place: int
    shape: Shape
    dtype: DType


def key_type_of(dtype: DType) -> int:
    name = dtype.name if isinstance(dtype, np.dtype) else str(dtype).removeprefix("torch.")
    if name not in KEY_TYPES:
        raise TypeError(
            f"keys of type {name} are not supported; they must be booleans, integers of 8 to 64 "
            "bits, float16, bfloat16, float32 or float64"
        )
    return KEY_TYPES[name]


def rows_shape(shape: Shape, axis: int | None) -> Shape:
    """With the sorted axis last."""
    if axis is None:
        return (math.prod(shape),)
    if not -len(shape) <= axis < len(shape):
        raise np.exceptions.AxisError(axis, len(shape))
    others = list(shape)
    length = others.pop(axis)
    return (*others, length)


def check_names(algorithm: str, device: str | None, gpu: int | None) -> None:
    if algorithm not in ALGORITHMS:
        raise ValueError(f"algorithm is {algorithm!r}; use one of {', '.join(ALGORITHMS)}")
    if gpu is not None and device not in (None, "auto", "cuda", f"cuda:{gpu}"):
        raise ValueError(
            f"device is {device!r}, but the array is on cuda:{gpu} and is sorted there"
        )


def limit_in_bytes(memory_limit: str | None, gpu: int | None) -> int:
    if memory_limit is None:
        return 0
    if gpu is not None:
        raise ValueError(f"memory_limit is for host arrays, but this one is on cuda:{gpu}")
    return _native.parse_memory_limit(memory_limit)


def top_k_shape(rows: Shape, segments: int | None, k: int) -> Shape:
    if k < 0 or (segments is None and k > rows[-1]):
        raise ValueError(f"k is {k}, but the axis has {rows[-1]} items")
    return (*rows[:-1], k) if segments is None else (segments, k)


@cache
def context_of(gpu: int) -> object:
    return _native.open_context(f"cuda:{gpu}")


class Recipe:
    """`detail` is top-k's k, unique's extras or the dtype of the values in pairs."""

    def __init__(
        self,
        framework: Framework,
        gpu: int | None,
        dtype: DType,
        shape: Shape,
        operation: int,
        detail: DType,
        axis: int | None,
        descending: bool,
        segments: int | None,
        algorithm: str,
        device: str | None,
        memory_limit: str | None,
    ) -> None:
        key_type = key_type_of(dtype)
        check_names(algorithm, device, gpu)
        rows = rows_shape(shape, axis)
        if segments is not None and len(rows) != 1:
            raise ValueError("offsets need a 1-D array to sort, or axis=None")

        self.framework, self.gpu, self.device, self.axis = framework, gpu, device, axis
        self.is_moved = axis is not None and axis % len(shape) != len(shape) - 1
        self.is_swapped = not getattr(dtype, "isnative", True)
        self.key_dtype = dtype.newbyteorder() if self.is_swapped else dtype
        self.may_sort_in_place = operation not in (TOP_K, UNIQUE)
        self.result_shape = top_k_shape(rows, segments, detail) if operation == TOP_K else rows
        self.outputs = self.list_outputs(operation, detail)

        # The library has no use for a k of 0, and takes no segments to mean one whole array.
        self.has_work = operation != TOP_K or 0 not in self.result_shape
        self.problem = (
            operation,
            key_type,
            int(descending),
            ALGORITHMS[algorithm],
            math.prod(rows),
            rows[-1] if segments is None else 0,
            0 if segments is None else max(segments, 1),
            detail.itemsize if operation == SORT_PAIRS else 0,
            detail if operation == TOP_K else 0,
            detail if operation == UNIQUE else 0,
            limit_in_bytes(memory_limit, gpu),
        )
        self.plan, self.workspace_bytes = None, 0
        if gpu is not None and self.has_work:
            self.plan, self.workspace_bytes = _native.make_plan(context_of(gpu), self.problem)

    def list_outputs(self, operation: int, detail: DType) -> list[Output]:
        shape, int64 = self.result_shape, self.framework.module.int64
        extras = detail if operation == UNIQUE else 0
        outputs = [] if operation == ARGSORT else [Output(KEYS_OUT, shape, self.key_dtype)]
        if operation == SORT_PAIRS:
            outputs.append(Output(VALUES_OUT, shape, detail))
        if operation in (ARGSORT, ARGSORT_WITH_KEYS, TOP_K) or extras & WITH_INVERSE:
            outputs.append(Output(INDICES, shape, int64))
        if extras & WITH_COUNTS:
            outputs.append(Output(COUNTS, shape, int64))
        if operation == UNIQUE:
            outputs.append(Output(RUN_COUNT, (1,), int64))
        return outputs


recipe_for = lru_cache(maxsize=MAX_RECIPES)(Recipe)
