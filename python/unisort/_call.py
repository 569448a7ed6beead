"""One call: its arguments become rows in C order and a problem, and its outputs get their shape."""

import importlib
import math
import operator
import sys
from functools import cache, lru_cache
from typing import Any, SupportsIndex

import numpy as np

from . import _native
from ._framework import Array, DType, Framework, Shape
from ._numpy import NumPy

# The numbers are those of unisort.h.
SORT, ARGSORT, ARGSORT_WITH_KEYS, SORT_PAIRS, TOP_K, UNIQUE = range(6)
ALGORITHMS = {"auto": 0, "radix": 1, "quicksort": 2, "odd-even": 3}
KEY_TYPES = {
    "bool": 1,
    **{"uint8": 1, "uint16": 2, "uint32": 3, "uint64": 4},
    **{"int8": 5, "int16": 6, "int32": 7, "int64": 8},
    **{"float16": 9, "bfloat16": 10, "float32": 11, "float64": 12},
}
WITH_COUNTS, WITH_INVERSE = 1, 2
MAX_VALUE_BYTES = 16

# A plan is a few kilobytes on the host, and holds no device memory.
MAX_PLANS = 256

NUMPY = NumPy()


@lru_cache(maxsize=64)
def framework_of(kind: type) -> Framework:
    """An array's framework has been imported already, so none is imported here."""
    for module, array, adapter in (
        ("torch", "Tensor", "Torch"),
        ("cupy", "ndarray", "CuPy"),
        ("jax", "Array", "Jax"),
        ("jax.core", "Tracer", "Jax"),
    ):
        if issubclass(kind, getattr(sys.modules.get(module), array, ())):
            return load_framework(adapter)
    return NUMPY


@cache
def load_framework(name: str) -> Framework:
    framework: Framework = getattr(importlib.import_module(f"unisort._{name.lower()}"), name)()
    return framework


@lru_cache(maxsize=64)
def key_type_of(dtype: DType) -> int:
    name = dtype.name if isinstance(dtype, np.dtype) else str(dtype).removeprefix("torch.")
    if name not in KEY_TYPES:
        raise TypeError(
            f"keys of type {name} are not supported; they must be booleans, integers of 8 to 64 "
            "bits, float16, bfloat16, float32 or float64"
        )
    return KEY_TYPES[name]


@cache
def context_of(gpu: int) -> object:
    return _native.open_context(f"cuda:{gpu}")


@lru_cache(maxsize=MAX_PLANS)
def plan_for(gpu: int, problem: "_native.Problem") -> tuple[object, int]:
    return _native.make_plan(context_of(gpu), problem)


def place_name(gpu: int | None) -> str:
    return "the host" if gpu is None else f"cuda:{gpu}"


class Call:
    """Use it as `with Call(...).scope`, and call arrange() first."""

    def __init__(self, x: Any, algorithm: str, device: str | None) -> None:
        self.framework = framework = framework_of(type(x))  # type: ignore[arg-type]
        self.x = x = framework.adopt(x)
        self.key_type = key_type_of(x.dtype)
        self.gpu = gpu = framework.gpu(x)
        self.scope = framework.scope(x)

        if algorithm not in ALGORITHMS:
            raise ValueError(f"algorithm is {algorithm!r}; use one of {', '.join(ALGORITHMS)}")
        self.algorithm = ALGORITHMS[algorithm]
        self.device = None if device is None else str(device)
        if gpu is not None and self.device not in (None, "auto", "cuda", f"cuda:{gpu}"):
            raise ValueError(
                f"device is {self.device!r}, but the array is on cuda:{gpu} and is sorted there"
            )

    # ---- Inputs ----

    def arrange(self, axis: SupportsIndex | None, offsets: Any = None) -> None:
        """Sets `keys` to the input in C order, with the sorted axis last."""
        x = self.x
        self.is_flattened = axis is None
        if axis is None:
            self.axis = 0
        else:
            self.axis = operator.index(axis)
            if not -x.ndim <= self.axis < x.ndim:
                raise np.exceptions.AxisError(self.axis, x.ndim)
            self.axis %= x.ndim
        self.is_moved = axis is not None and self.axis != x.ndim - 1

        self.is_swapped = self.framework is NUMPY and not x.dtype.isnative
        if self.is_swapped:
            x = x.astype(x.dtype.newbyteorder())
        self.keys, self.is_copy = self.as_rows(x)
        self.shape: Shape = tuple(self.keys.shape)
        self.count = math.prod(self.shape)
        self.offsets = None if offsets is None else self.adopt_offsets(offsets)

    def as_rows(self, x: Array) -> tuple[Array, bool]:
        """Also tells whether that took a copy."""
        if self.is_moved:
            x = self.framework.module.moveaxis(x, self.axis, -1)
        rows = self.framework.contiguous(x)
        return rows.reshape(-1) if self.is_flattened else rows, rows is not x

    def adopt_values(self, values: Any) -> Array:
        framework = framework_of(type(values))  # type: ignore[arg-type]
        values = framework.adopt(values)
        gpu = framework.gpu(values)
        if framework is not self.framework or gpu != self.gpu:
            raise TypeError(
                f"the keys are {self.framework.name}'s on {place_name(self.gpu)}, but the values "
                f"are {framework.name}'s on {place_name(gpu)}; they must be alike"
            )
        if values.shape[: self.x.ndim] != self.x.shape:
            raise ValueError(
                f"the values' shape {tuple(values.shape)} does not start with the keys' shape "
                f"{tuple(self.x.shape)}"
            )
        return values

    def adopt_offsets(self, offsets: Any) -> Array:
        """Gives them as int64 in the keys' framework, on their device."""
        if len(self.shape) != 1:
            raise ValueError("offsets need a 1-D array to sort, or axis=None")
        framework = framework_of(type(offsets))  # type: ignore[arg-type]
        offsets = framework.adopt(offsets)
        gpu = framework.gpu(offsets)
        if gpu is None:
            framework, offsets = NUMPY, np.asarray(offsets)
        elif framework is not self.framework or gpu != self.gpu:
            raise ValueError(
                f"the offsets are {framework.name}'s on {place_name(gpu)}; they must be on the "
                "host, or of the keys' kind and device"
            )
        if offsets.ndim != 1 or len(offsets) == 0:
            raise ValueError("offsets must be a 1-D array of S+1 positions for S segments")
        if not framework.is_integer(offsets.dtype):
            raise TypeError(f"offsets must be integers, not {offsets.dtype}")

        offsets = framework.contiguous(framework.cast(offsets, framework.module.int64))
        if not framework.is_capturing():
            check_offsets(offsets, self.count)
        self.segment_count = len(offsets) - 1
        if self.segment_count == 0:  # which to the library means one whole array
            offsets = framework.module.tile(offsets, (2,))
        return (
            offsets if framework is self.framework else self.framework.from_numpy(self.x, offsets)
        )

    # ---- Outputs ----

    def new_keys(self, shape: Shape) -> Array:
        return self.framework.empty(self.keys, shape, self.keys.dtype)

    def new_indices(self, shape: Shape) -> Array:
        return self.framework.empty(self.keys, shape, self.framework.module.int64)

    def room_for_sorted_keys(self) -> Array:
        return self.keys if self.is_copy else self.new_keys(self.shape)

    def restore(self, rows: Array) -> Array:
        """Puts the sorted axis back. If the input was used as it lay, the result lies likewise."""
        if not self.is_moved:
            return rows
        result = self.framework.module.moveaxis(rows, -1, self.axis)
        return self.framework.contiguous(result) if self.is_copy else result

    def restore_keys(self, rows: Array) -> Array:
        result = self.restore(rows)
        return result.astype(self.x.dtype) if self.is_swapped else result

    # ---- Running ----

    def run(
        self,
        operation: int,
        descending: bool,
        *,
        values_in: Array = None,
        keys_out: Array = None,
        values_out: Array = None,
        indices: Array = None,
        counts: Array = None,
        run_count: Array = None,
        k: int = 0,
        extras: int = 0,
    ) -> None:
        framework, gpu, offsets = self.framework, self.gpu, self.offsets
        problem = (
            operation,
            self.key_type,
            1 if descending else 0,
            self.algorithm,
            self.count,
            self.shape[-1] if offsets is None else 0,
            0 if offsets is None else len(offsets) - 1,
            0 if values_in is None else values_in.dtype.itemsize,
            k,
            extras,
        )
        workspace = None
        if gpu is not None:
            plan, workspace_bytes = plan_for(gpu, problem)
            if workspace_bytes:
                workspace = framework.empty(self.keys, (workspace_bytes,), framework.module.uint8)

        inputs = (self.keys, values_in, offsets)
        outputs = (keys_out, values_out, indices, counts, run_count, workspace)
        export = framework.export
        arrays = [None if array is None else export(array) for array in inputs + outputs]
        if gpu is None:
            _native.run_host(problem, arrays, self.device)
            return
        # The frameworks reuse freed memory in stream order, so the workspace may go at once.
        stream = framework.stream(gpu)
        _native.run_plan(plan, arrays, gpu, stream)
        if not framework.has_streams:
            _native.wait(context_of(gpu), stream)


def check_offsets(offsets: Array, count: int) -> None:
    """Good offsets on a GPU cost the read-back of one flag."""
    falls = offsets[1:] < offsets[:-1]
    if not (falls.any() | (offsets[0] < 0) | (offsets[-1] > count)):
        return
    for at in (0, len(offsets) - 1):
        if not 0 <= offsets[at] <= count:
            raise ValueError(f"offsets[{at}] is {int(offsets[at])}, outside 0 to {count}")
    at = int((falls * 1).argmax()) + 1
    raise ValueError(
        f"offsets must not decrease, but offsets[{at}] is {int(offsets[at])} after "
        f"{int(offsets[at - 1])}"
    )
