"""The public functions. __init__.pyi has their exact types."""

import operator
from typing import Any, Literal, NamedTuple, SupportsIndex, TypeAlias

from . import _native
from ._arguments import adopt, adopt_values
from ._call import solve
from ._framework import Array
from ._recipe import (
    ARGSORT,
    ARGSORT_WITH_KEYS,
    SORT,
    SORT_PAIRS,
    TOP_K,
    UNIQUE,
    WITH_COUNTS,
    WITH_INVERSE,
)

MAX_VALUE_BYTES = 16

Algorithm: TypeAlias = Literal["auto", "radix", "quicksort", "odd-even"]


class Device(NamedTuple):
    """A device that can sort. Its `id` is a name for the argument `device`."""

    id: str
    name: str
    kind: Literal["cpu", "gpu"]
    compute_units: int
    memory_bytes: int


def devices() -> list[Device]:
    """Lists the devices, best first. With none, a RuntimeError names what to install."""
    return [Device(*fields) for fields in _native.devices()]


def sort(
    x: Array,
    axis: SupportsIndex | None = -1,
    *,
    descending: bool = False,
    offsets: Any = None,
    algorithm: Algorithm = "auto",
    device: str | None = None,
    memory_limit: int | str | None = None,
) -> Array:
    """Returns a sorted copy of `x`, of the same kind and on the same device.

    Args:
        x: An array of NumPy, PyTorch, CuPy or JAX, or whatever numpy.asarray() takes. It holds
            booleans, integers, or floats of up to 64 bits.
        axis: The axis to sort along. None sorts the flattened array.
        descending: Puts the largest first, and so NaNs before all.
        offsets: S+1 non-decreasing positions in a 1-D array. Each of the S segments between them
            is sorted alone, and items outside all segments keep their place.
        algorithm: "auto", "radix", "quicksort" or "odd-even". All give the same result.
        device: Where a host array is sorted: "auto", "cpu", "cuda", "cuda:N", "opencl" or
            "opencl:N". None means the variable UNISORT_DEVICE, or else "auto", the fastest for
            its size. An array on a GPU is sorted there.
        memory_limit: The most device memory that sorting a host array may use, in bytes or as in
            "512M" or "4G". None means the variable UNISORT_MEMORY_LIMIT, or else what is free. A
            larger array goes through the device in chunks.
    """
    framework, x = adopt(x)
    with framework.scope(x):
        return solve(
            framework, x, SORT, None, axis, descending, offsets, algorithm, device, memory_limit
        )[0]


def argsort(
    x: Array,
    axis: SupportsIndex | None = -1,
    *,
    descending: bool = False,
    offsets: Any = None,
    algorithm: Algorithm = "auto",
    device: str | None = None,
    memory_limit: int | str | None = None,
) -> Array:
    """Returns the int64 indices that sort `x`. Ties keep their order, descending too.

    The arguments are those of sort(). With `offsets`, indices count from the array's start.
    """
    framework, x = adopt(x)
    if x.ndim == 0 and axis in (0, -1):  # NumPy's argsort takes a scalar as one item
        axis = None
    with framework.scope(x):
        return solve(
            framework, x, ARGSORT, None, axis, descending, offsets, algorithm, device, memory_limit
        )[0]


def sort_by_key(
    keys: Array,
    values: Array,
    axis: SupportsIndex | None = -1,
    *,
    descending: bool = False,
    offsets: Any = None,
    algorithm: Algorithm = "auto",
    device: str | None = None,
    memory_limit: int | str | None = None,
) -> tuple[Array, Array]:
    """Returns the sorted keys, and the values in their order. Ties keep their order.

    `values` is of the keys' kind and on their device, and has any dtype. Its shape is that of the
    keys, and may go on with further axes, which move as one. The other arguments are those of
    sort().
    """
    framework, keys = adopt(keys)
    values = adopt_values(framework, keys, values)
    options = (axis, descending, offsets, algorithm, device, memory_limit)
    with framework.scope(keys):
        if framework.is_plain(values.dtype) and _travel_with_keys(values, keys):
            sorted_keys, moved = solve(framework, keys, SORT_PAIRS, values.dtype, *options, values)
            return sorted_keys, moved

        sorted_keys, indices = solve(framework, keys, ARGSORT_WITH_KEYS, None, *options)
        further_axes = tuple(values.shape[keys.ndim :])
        values = values.reshape(*indices.shape, *further_axes)
        if axis is None or keys.ndim == 1:
            return sorted_keys, values[indices]
        indices = indices.reshape(*indices.shape, *(1 for _ in further_axes))
        axis = operator.index(axis) % keys.ndim
        return sorted_keys, framework.take_along_axis(values, indices, axis)


def _travel_with_keys(values: Array, keys: Array) -> bool:
    is_small = 0 < values.dtype.itemsize <= MAX_VALUE_BYTES
    return bool(is_small and values.ndim == keys.ndim)


def topk(
    x: Array,
    k: SupportsIndex,
    axis: SupportsIndex | None = -1,
    *,
    largest: bool = True,
    offsets: Any = None,
    algorithm: Algorithm = "auto",
    device: str | None = None,
    memory_limit: int | str | None = None,
) -> tuple[Array, Array]:
    """Returns the first `k` values and int64 indices of the stable sort along `axis`.

    NaNs are the largest values. With `offsets` the results have a row for each segment, and one
    that is shorter than `k` is filled up with the value 0 and the index -1. The other arguments
    are those of sort().
    """
    framework, x = adopt(x)
    k = operator.index(k)
    with framework.scope(x):
        values, indices = solve(
            framework, x, TOP_K, k, axis, largest, offsets, algorithm, device, memory_limit
        )
        return values, indices


def unique(
    x: Array,
    *,
    return_inverse: bool = False,
    return_counts: bool = False,
    algorithm: Algorithm = "auto",
    device: str | None = None,
    memory_limit: int | str | None = None,
) -> Array:
    """Returns the distinct values of the flattened `x`, in order.

    All NaNs are one value, and so are both zeros. On a GPU the call waits, to learn their number.

    Args:
        return_inverse: Also returns int64 indices of the shape of `x`, which rebuild it from the
            values.
        return_counts: Also returns, last, how often each value occurs, as int64.

    The other arguments are those of sort().
    """
    framework, x = adopt(x)
    extras = (WITH_INVERSE if return_inverse else 0) | (WITH_COUNTS if return_counts else 0)
    with framework.scope(x):
        *results, run_count = solve(
            framework, x, UNIQUE, extras, None, False, None, algorithm, device, memory_limit
        )
        length = run_count.item()
        results[0] = framework.head(results[0], length)
        if return_inverse:
            results[1] = results[1].reshape(x.shape)
        if return_counts:
            results[-1] = framework.head(results[-1], length)
        return tuple(results) if extras else results[0]
