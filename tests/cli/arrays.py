"""Test inputs, and what NumPy makes of them."""

import numpy as np

TYPES = ["b1", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"]


def keys_of(dtype, shape):
    """Any bit patterns, with many ties, and for floats the awkward values."""
    random = np.random.default_rng(1)
    dtype = np.dtype(dtype)
    pool = np.frombuffer(random.bytes(60 * dtype.itemsize), dtype).copy()
    if dtype.kind == "b":
        pool = np.array([False, True])
    if dtype.kind == "f":
        pool[:6] = [0.0, -0.0, np.inf, -np.inf, np.nan, -np.nan]
    return pool[random.integers(len(pool), size=shape)]


def stable_argsort(keys, descending=False):
    if not descending:
        return np.argsort(keys, kind="stable")
    return keys.shape[-1] - 1 - np.argsort(keys[..., ::-1], kind="stable")[..., ::-1]


def bits(array):
    return np.ascontiguousarray(array).view(f"u{array.itemsize}")
