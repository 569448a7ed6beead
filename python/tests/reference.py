"""The right answers, from NumPy's stable sort alone."""

import itertools

import numpy as np


def order(x, axis=-1, descending=False):
    if axis is None:
        x, axis = x.ravel(), 0
    if not descending:
        return np.argsort(x, axis, kind="stable")
    return x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, kind="stable"), axis)


def segment_order(x, offsets, descending=False):
    indices = np.arange(len(x))
    for start, end in itertools.pairwise(offsets):
        indices[start:end] = start + order(x[start:end], 0, descending)
    return indices


def unique(x):
    ordered = np.sort(x, axis=None, kind="stable")
    is_new = (ordered[1:] != ordered[:-1]) & (ordered[:-1] == ordered[:-1])
    values = np.concatenate([ordered[:1], ordered[1:][is_new]]).astype(x.dtype)
    inverse = np.searchsorted(values, x.ravel()).astype(np.int64)
    return values, inverse.reshape(x.shape), np.bincount(inverse, minlength=len(values))


def assert_same(actual, expected):
    """NaNs count as equal, and so do both zeros."""
    assert type(actual) is np.ndarray
    np.testing.assert_array_equal(actual, expected, strict=True)


def random_keys(shape, dtype, seed=0):
    """Many ties, and for floats also NaNs of both signs, infinities and both zeros."""
    rng = np.random.default_rng(seed)
    dtype = np.dtype(dtype)
    size = max(int(np.prod(shape)) // 3, 1)
    if dtype.kind == "f":
        pool = np.append(rng.normal(size=size), [np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0])
    elif dtype.kind == "b":
        pool = np.array([False, True])
    else:
        pool = np.frombuffer(rng.bytes(size * dtype.itemsize), dtype)
    return rng.choice(pool, shape).astype(dtype)
