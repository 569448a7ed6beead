"""Finding an array's framework, and checking the arrays that go with the keys."""

import importlib
import math
import sys
from functools import cache, lru_cache
from typing import Any

import numpy as np

from ._framework import Array, Framework
from ._numpy import NUMPY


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


def adopt(x: Any) -> tuple[Framework, Array]:
    framework = framework_of(type(x))  # type: ignore[arg-type]
    return framework, framework.adopt(x)


def whereabouts(framework: Framework, x: Array) -> str:
    gpu = framework.gpu(x)
    return f"{framework.name}'s on {'the host' if gpu is None else f'cuda:{gpu}'}"


def adopt_values(framework: Framework, keys: Array, values: Any) -> Array:
    owner, values = adopt(values)
    if owner is not framework or owner.gpu(values) != framework.gpu(keys):
        raise TypeError(
            f"the keys are {whereabouts(framework, keys)}, but the values are "
            f"{whereabouts(owner, values)}; they must be alike"
        )
    if values.shape[: keys.ndim] != keys.shape:
        raise ValueError(
            f"the values' shape {tuple(values.shape)} does not start with the keys' shape "
            f"{tuple(keys.shape)}"
        )
    return values


def adopt_offsets(framework: Framework, keys: Array, offsets: Any) -> tuple[Array, int]:
    """Gives them as int64 on the keys' device, and the number of segments."""
    owner, offsets = adopt(offsets)
    if owner.gpu(offsets) is None:
        owner, offsets = NUMPY, np.asarray(offsets)
    elif owner is not framework or owner.gpu(offsets) != framework.gpu(keys):
        raise ValueError(
            f"the offsets are {whereabouts(owner, offsets)}; they must be on the host, or of the "
            "keys' kind and device"
        )
    if offsets.ndim != 1 or len(offsets) == 0:
        raise ValueError("offsets must be a 1-D array of S+1 positions for S segments")
    if not owner.is_integer(offsets.dtype):
        raise TypeError(f"offsets must be integers, not {offsets.dtype}")

    offsets = owner.contiguous(owner.cast(offsets, owner.module.int64))
    if not owner.is_capturing():
        check_offsets(offsets, math.prod(keys.shape))
    segments = len(offsets) - 1
    if segments == 0:  # the library needs one, which is empty
        offsets = owner.module.tile(offsets, (2,))
    return offsets if owner is framework else framework.from_numpy(keys, offsets), segments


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
