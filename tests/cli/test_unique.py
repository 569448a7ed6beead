"""The unique command, against NumPy."""

from itertools import groupby, pairwise

import numpy as np
import pytest
from arrays import TYPES, keys_of
from numpy.testing import assert_array_equal

ALL = ["-o", "--inverse", "--counts"]


def check(unisort, keys, descending=False):
    values, inverse, counts = unisort.results("unique", keys, ALL, *["--descending"] * descending)
    wanted, wanted_counts = np.unique(keys, return_counts=True)
    step = -1 if descending else 1
    assert_array_equal(values, wanted[::step].astype(keys.dtype), strict=True)
    assert_array_equal(counts, wanted_counts[::step], strict=True)
    assert inverse.dtype == np.int64
    assert inverse.shape == keys.shape
    assert_array_equal(values[inverse], keys)


@pytest.mark.parametrize("dtype", [*TYPES, ">i4"])
def test_every_type(unisort, dtype):
    check(unisort, keys_of(dtype, 2000))


def test_descending(unisort):
    check(unisort, keys_of("f4", 2000), descending=True)


@pytest.mark.parametrize("shape", [(4, 5, 6), (0,), (3, 0), ()])
def test_any_shape_is_one_array(unisort, shape):
    check(unisort, np.asarray(keys_of("i4", shape), order="F"))


def test_every_second_item(unisort):
    values, counts = unisort.results(
        "unique", np.int32([5, 0, 7, 0, 5, 0])[::2], ["-o", "--counts"]
    )
    assert (values.tolist(), counts.tolist()) == ([5, 7], [2, 1])


@pytest.mark.parametrize("option", ALL)
def test_each_output_alone(unisort, option):
    wanted = {"-o": [5, 7], "--inverse": [1, 0, 1, 1], "--counts": [1, 3]}
    assert unisort.results("unique", np.int32([7, 5, 7, 7]), [option])[0].tolist() == wanted[option]


def test_consecutive_runs(unisort):
    keys = keys_of("i4", 3000) % 3
    values, inverse, counts = unisort.results("unique", keys, ALL, "--consecutive")
    runs = [(key, len(list(run))) for key, run in groupby(keys)]
    assert list(zip(values, counts, strict=True)) == runs
    assert_array_equal(inverse, np.repeat(np.arange(len(runs)), counts))
    assert_array_equal(unisort.result("unique", keys, "--consecutive"), values, strict=True)


@pytest.mark.parametrize("shape", [(50,), (3, 4, 50), (3, 0), (0, 3), (0,)])
def test_distinct_keys_in_each_row(unisort, shape):
    keys = keys_of("f4", shape)
    wanted = np.zeros(shape[:-1], np.int64)
    for row in np.ndindex(wanted.shape):
        wanted[row] = len(np.unique(keys[row]))
    assert_array_equal(unisort.result("unique", keys, "--count-distinct"), wanted, strict=True)


@pytest.mark.parametrize("offsets", [[2, 4, 4, 90], [7]])
def test_distinct_keys_in_each_segment(unisort, offsets):
    keys = keys_of("i4", 100)
    flags = ["--count-distinct", "--offsets", unisort.save(offsets, "offsets.npy")]
    wanted = [len(set(keys[start:end])) for start, end in pairwise(offsets)]
    assert unisort.result("unique", keys, *flags).tolist() == wanted


def test_the_preview_shows_values_and_counts(unisort):
    text = unisort.succeed("unique", unisort.save(np.int32([7, 5, 7])))
    assert text == b"values: int32 (2,)\n5 7\ncounts: int64 (2,)\n1 2\n"
