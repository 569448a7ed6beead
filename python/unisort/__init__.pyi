from collections.abc import Sequence
from typing import Any, Literal, Protocol, SupportsIndex, TypeAlias, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray
from typing_extensions import TypedDict, Unpack

from ._operations import Algorithm
from ._operations import Device as Device
from ._operations import devices as devices

__all__ = ["Device", "argsort", "devices", "sort", "sort_by_key", "topk", "unique"]
__version__: str

class _DLPackArray(Protocol):
    def __dlpack_device__(self) -> object: ...

_Array = TypeVar("_Array", bound=_DLPackArray)
_Values = TypeVar("_Values", bound=_DLPackArray)
_Host: TypeAlias = NDArray[Any] | Sequence[Any]
_Indices: TypeAlias = NDArray[np.int64]
_Axis: TypeAlias = SupportsIndex | None

class _Options(TypedDict, total=False):
    offsets: ArrayLike | _DLPackArray | None
    algorithm: Algorithm
    device: str | None
    memory_limit: int | str | None

@overload
def sort(
    x: _Array, axis: _Axis = -1, *, descending: bool = False, **options: Unpack[_Options]
) -> _Array: ...
@overload
def sort(
    x: ArrayLike, axis: _Axis = -1, *, descending: bool = False, **options: Unpack[_Options]
) -> NDArray[Any]: ...
@overload
def argsort(
    x: _Host, axis: _Axis = -1, *, descending: bool = False, **options: Unpack[_Options]
) -> _Indices: ...
@overload
def argsort(
    x: _Array, axis: _Axis = -1, *, descending: bool = False, **options: Unpack[_Options]
) -> _Array: ...
@overload
def sort_by_key(
    keys: _Array,
    values: _Values,
    axis: _Axis = -1,
    *,
    descending: bool = False,
    **options: Unpack[_Options],
) -> tuple[_Array, _Values]: ...
@overload
def sort_by_key(
    keys: ArrayLike,
    values: ArrayLike,
    axis: _Axis = -1,
    *,
    descending: bool = False,
    **options: Unpack[_Options],
) -> tuple[NDArray[Any], NDArray[Any]]: ...
@overload
def topk(
    x: _Host,
    k: SupportsIndex,
    axis: _Axis = -1,
    *,
    largest: bool = True,
    **options: Unpack[_Options],
) -> tuple[NDArray[Any], _Indices]: ...
@overload
def topk(
    x: _Array,
    k: SupportsIndex,
    axis: _Axis = -1,
    *,
    largest: bool = True,
    **options: Unpack[_Options],
) -> tuple[_Array, _Array]: ...
@overload
def unique(
    x: _Array,
    *,
    return_inverse: Literal[False] = False,
    return_counts: Literal[False] = False,
    algorithm: Algorithm = "auto",
    device: str | None = None,
    memory_limit: int | str | None = None,
) -> _Array: ...
@overload
def unique(
    x: ArrayLike | _DLPackArray,
    *,
    return_inverse: bool = False,
    return_counts: bool = False,
    algorithm: Algorithm = "auto",
    device: str | None = None,
    memory_limit: int | str | None = None,
) -> Any: ...
