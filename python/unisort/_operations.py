"""The public functions. __init__.pyi has their exact types."""

import operator
from typing import Any, Literal, NamedTuple, SupportsIndex, TypeAlias

from . import _call, _native
from ._call import Call
from ._framework import Array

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
    """
    call = Call(x, algorithm, device)
    with call.scope:
        call.arrange(axis, offsets)
        keys = call.room_for_sorted_keys()
        call.run(_call.SORT, descending, keys_out=keys)
        return call.restore_keys(keys)


def argsort(
    x: Array,
    axis: SupportsIndex | None = -1,
    *,
    descending: bool = False,
    offsets: Any = None,
    algorithm: Algorithm = "auto",
    device: str | None = None,
) -> Array:
    """Returns the int64 indices that sort `x`. Ties keep their order, descending too.

    The arguments are those of sort(). With `offsets`, indices count from the array's start.
    """
    call = Call(x, algorithm, device)
    with call.scope:
        is_scalar = call.x.ndim == 0 and axis in (0, -1)  # NumPy's argsort takes it as one item
        call.arrange(None if is_scalar else axis, offsets)
        indices = call.new_indices(call.shape)
        call.run(_call.ARGSORT, descending, indices=indices)
        return call.restore(indices)


def sort_by_key(
    keys: Array,
    values: Array,
    axis: SupportsIndex | None = -1,
    *,
    descending: bool = False,
    offsets: Any = None,
    algorithm: Algorithm = "auto",
    device: str | None = None,
) -> tuple[Array, Array]:
    """Returns the sorted keys, and the values in their order. Ties keep their order.

    `values` is of the keys' kind and on their device, and has any dtype. Its shape is that of the
    keys, and may go on with further axes, which move as one. The other arguments are those of
    sort().
    """
    call = Call(keys, algorithm, device)
    with call.scope:
        values = call.adopt_values(values)
        call.arrange(axis, offsets)
        sorted_keys = call.room_for_sorted_keys()
        if _travel_with_keys(values, call.x):
            rows, is_copy = call.as_rows(values)
            moved = rows if is_copy else call.framework.empty(rows, call.shape, rows.dtype)
            call.run(
                _call.SORT_PAIRS, descending, values_in=rows, keys_out=sorted_keys, values_out=moved
            )
            return call.restore_keys(sorted_keys), call.restore(moved)

        indices = call.new_indices(call.shape)
        call.run(_call.ARGSORT_WITH_KEYS, descending, keys_out=sorted_keys, indices=indices)
        return call.restore_keys(sorted_keys), _gather(call, values, call.restore(indices))


def _travel_with_keys(values: Array, keys: Array) -> bool:
    is_plain = not getattr(values.dtype, "hasobject", False)
    is_small = 0 < values.dtype.itemsize <= _call.MAX_VALUE_BYTES
    return bool(is_plain and is_small and values.ndim == keys.ndim)


def _gather(call: Call, values: Array, indices: Array) -> Array:
    further_axes = tuple(values.shape[call.x.ndim :])
    values = values.reshape(*indices.shape, *further_axes)
    if indices.ndim == 1:
        return values[indices]
    indices = indices.reshape(*indices.shape, *(1 for _ in further_axes))
    return call.framework.take_along_axis(values, indices, call.axis)


def topk(
    x: Array,
    k: SupportsIndex,
    axis: SupportsIndex | None = -1,
    *,
    largest: bool = True,
    offsets: Any = None,
    algorithm: Algorithm = "auto",
    device: str | None = None,
) -> tuple[Array, Array]:
    """Returns the first `k` values and int64 indices of the stable sort along `axis`.

    NaNs are the largest values. With `offsets` the results have a row for each segment, and one
    that is shorter than `k` is filled up with the value 0 and the index -1. The other arguments
    are those of sort().
    """
    call = Call(x, algorithm, device)
    with call.scope:
        call.arrange(axis, offsets)
        k = operator.index(k)
        if k < 0 or (offsets is None and k > call.shape[-1]):
            raise ValueError(f"k is {k}, but the axis has {call.shape[-1]} items")
        shape = (*call.shape[:-1], k) if offsets is None else (call.segment_count, k)
        values, indices = call.new_keys(shape), call.new_indices(shape)
        if 0 not in shape:
            call.run(_call.TOP_K, largest, keys_out=values, indices=indices, k=k)
        return call.restore_keys(values), call.restore(indices)


def unique(
    x: Array,
    *,
    return_inverse: bool = False,
    return_counts: bool = False,
    algorithm: Algorithm = "auto",
    device: str | None = None,
) -> Array:
    """Returns the distinct values of the flattened `x`, in order.

    All NaNs are one value, and so are both zeros. On a GPU the call waits, to learn their number.

    Args:
        return_inverse: Also returns int64 indices of the shape of `x`, which rebuild it from the
            values.
        return_counts: Also returns, last, how often each value occurs, as int64.

    The other arguments are those of sort().
    """
    call = Call(x, algorithm, device)
    with call.scope:
        call.arrange(None)
        values = call.new_keys(call.shape)
        inverse = call.new_indices(call.shape) if return_inverse else None
        counts = call.new_indices(call.shape) if return_counts else None
        run_count = call.new_indices((1,))
        call.run(
            _call.UNIQUE,
            False,
            keys_out=values,
            indices=inverse,
            counts=counts,
            run_count=run_count,
            extras=(_call.WITH_INVERSE if return_inverse else 0)
            | (_call.WITH_COUNTS if return_counts else 0),
        )
        length = run_count.item()

        def found(array: Array) -> Array:
            return array if length == call.count else call.framework.head(array, length)

        results = [call.restore_keys(found(values))]
        if inverse is not None:
            results.append(inverse.reshape(call.x.shape))
        if counts is not None:
            results.append(found(counts))
        return tuple(results) if len(results) > 1 else results[0]
