"""NumPy arrays, and all that NumPy can make one of."""

from typing import Any

import numpy as np

from . import _native, _pool
from ._framework import Array, DType, Framework, Shape


class NumPy(Framework):
    name = "NumPy"
    module = np

    def adopt(self, x: Any) -> Array:
        if type(x) is np.ndarray:
            return x
        if isinstance(x, np.ndarray) and isinstance(x, np.ma.MaskedArray):
            raise TypeError("masked arrays are not supported; use filled() or compressed()")
        if hasattr(x, "__cuda_array_interface__"):
            raise TypeError(
                f"a {type(x).__name__} on a GPU is not supported; wrap it in an array of "
                "PyTorch, CuPy or JAX"
            )
        if hasattr(x, "__dlpack__") and not hasattr(x, "__array__"):
            return np.from_dlpack(x)
        return np.asarray(x)

    def gpu(self, x: Array) -> None:
        return None

    def empty(self, like: Array, shape: Shape, dtype: DType) -> Array:
        return _pool.empty(shape, dtype)

    def contiguous(self, x: Array) -> Array:
        if x.flags.c_contiguous:
            return x
        copy = _pool.empty(x.shape, x.dtype)
        _native.copy(copy, x)
        return copy

    def head(self, x: Array, length: int) -> Array:
        if not x.flags.owndata:
            return super().head(x, length)
        x.resize(length, refcheck=False)
        return x


NUMPY = NumPy()
