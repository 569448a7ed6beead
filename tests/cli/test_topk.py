"""The topk command, against NumPy."""

from itertools import pairwise

import numpy as np
import pytest
from arrays import TYPES, bits, keys_of, stable_argsort
from numpy.testing import assert_array_equal

BOTH = ["-o", "--indices"]


def check(unisort, keys, k, *flags):
    values, indices = unisort.results("topk", keys, BOTH, "-k", k, *flags)
    order = stable_argsort(keys, descending="--smallest" not in flags)[..., :k]
    assert_array_equal(indices, order, strict=True)
    assert values.dtype == keys.dtype
    assert_array_equal(bits(values), bits(np.take_along_axis(keys, order, -1)), strict=True)


@pytest.mark.parametrize("dtype", [*TYPES, ">f4"])
def test_every_type(unisort, dtype):
    check(unisort, keys_of(dtype, (7, 300)), 20)


@pytest.mark.parametrize("flag", ["--smallest", "--descending"])
@pytest.mark.parametrize("k", [1, 257, 5000])
def test_any_k_from_either_end(unisort, k, flag):
    check(unisort, keys_of("f4", 5000), k, flag)


@pytest.mark.parametrize("shape", [(2, 3, 40), (0, 40), (3, 0, 40)])
def test_leading_axes_are_kept(unisort, shape):
    check(unisort, keys_of("f4", shape), 4)


def test_fortran_order(unisort):
    check(unisort, np.asfortranarray(keys_of("f4", (9, 40))), 4)


@pytest.mark.parametrize("shape", [(3,), (5, 3), (5, 0), ()])
@pytest.mark.parametrize("k", [4, 10**15])
def test_k_above_the_length_is_refused(unisort, shape, k):
    cause = unisort.fail("topk", unisort.save(np.zeros(shape)), "-k", k, "-o", "out.npy")
    assert f"k is {k}, but the last axis has a length of only {shape[-1] if shape else 1}" in cause
    assert unisort.files() == {"in.npy"}


@pytest.mark.parametrize("offsets", [[2, 4, 4, 90], [7]])
def test_short_segments_are_padded(unisort, offsets):
    keys = keys_of("i4", 100)
    flags = ["-k", 3, "--offsets", unisort.save(offsets, "offsets.npy")]
    values, indices = unisort.results("topk", keys, BOTH, *flags)
    order = np.full((len(offsets) - 1, 3), -1)
    for row, (start, end) in zip(order, pairwise(offsets), strict=True):
        row[: end - start] = start + stable_argsort(keys[start:end], descending=True)[:3]
    assert_array_equal(indices, order, strict=True)
    assert_array_equal(values, np.where(order < 0, 0, keys[order]))


def test_more_places_than_any_memory_holds(unisort):
    flags = ["-k", 2**63, "--offsets", unisort.save([0, 1, 2], "offsets.npy")]
    assert "limit" in unisort.fail("topk", unisort.save([1, 2]), *flags)


def test_indices_alone(unisort):
    assert not unisort.succeed("topk", unisort.save([2, 7, 2, 7]), "-k3", "--indices", "out.npy")
    assert np.load(unisort.folder / "out.npy").tolist() == [1, 3, 0]


def test_the_preview_shows_values_and_indices(unisort):
    text = unisort.succeed("topk", unisort.save(np.float32([0.5, -1, 9, 3])), "-k2")
    assert text == b"values: float32 (2,)\n9 3\nindices: int64 (2,)\n2 3\n"
