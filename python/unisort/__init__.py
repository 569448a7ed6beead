"""Stable sort, argsort, top-k and unique for NumPy, PyTorch, CuPy and JAX arrays.

Results are arrays of the same kind on the same device, in NumPy's order: NaNs are above +inf, and
ties keep their input order. Inputs are never changed.
"""

from . import _native
from ._operations import Device, argsort, devices, sort, sort_by_key, topk, unique

__all__ = ["Device", "argsort", "devices", "sort", "sort_by_key", "topk", "unique"]
__version__ = _native.version()
