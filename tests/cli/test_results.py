"""What the command computes, against NumPy."""

import io
import os
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from arrays import TYPES, bits, keys_of, stable_argsort
from numpy.testing import assert_array_equal


def check_both(unisort, keys, descending=False):
    flags = ["--descending"] * descending
    order = stable_argsort(keys, descending)
    assert_array_equal(unisort.result("argsort", keys, *flags), order, strict=True)
    result = unisort.result("sort", keys, *flags)
    assert_array_equal(result, np.take_along_axis(keys, order, -1), strict=True)
    assert_array_equal(np.sort(bits(result)), np.sort(bits(keys)))


@pytest.mark.parametrize("dtype", TYPES)
def test_every_type(unisort, dtype):
    check_both(unisort, keys_of(dtype, (7, 300)))


@pytest.mark.parametrize("dtype", ["b1", "i4", "f4"])
def test_descending_keeps_ties_in_order(unisort, dtype):
    check_both(unisort, keys_of(dtype, (7, 300)), descending=True)


@pytest.mark.parametrize(
    ("dtype", "shape"), [(">i2", (100_001,)), (">f4", (3, 50)), (">u8", (3, 50))]
)
def test_the_other_byte_order_is_kept(unisort, dtype, shape):
    check_both(unisort, keys_of(dtype, shape))


@pytest.mark.parametrize(
    "shape", [(1,), (600_001,), (5, 1), (2, 3, 4, 5), (0,), (0, 5), (5, 0), (1,) * 29 + (9,)]
)
def test_shapes(unisort, shape):
    check_both(unisort, keys_of("f4", shape))


@pytest.mark.parametrize(
    ("dtype", "shape"),
    [
        ("u1", (33, 70)),
        ("i2", (3, 1, 4, 5, 1)),
        (">f4", (2, 3, 4, 5, 6)),
        ("f8", (65, 3, 40)),
    ],
)
def test_fortran_order(unisort, dtype, shape):
    check_both(unisort, np.asfortranarray(keys_of(dtype, shape)))


def test_an_array_without_axes_is_one_item(unisort):
    assert_array_equal(unisort.result("sort", np.float32(7)), np.float32(7), strict=True)
    assert_array_equal(unisort.result("argsort", np.float32(7)), np.int64(0), strict=True)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_format_versions(unisort, version):
    file = io.BytesIO()
    np.lib.format.write_array(file, np.float32([3, 1, 2]), version)
    assert unisort.succeed("sort", "-", input=file.getvalue()) == b"float32 (3,)\n1 2 3\n"


@pytest.mark.parametrize(
    "text",
    [
        b'{"shape":(3,),"fortran_order":False,"descr":"<f4"}',
        b"{'descr': '<f4', 'fortran_order': True, 'shape': (3L,), }    \n",
        b" { 'descr' : '<f4' ,\n'fortran_order' : False , 'shape' : ( 3 , ) }\n",
    ],
)
@pytest.mark.filterwarnings("ignore:.*Python 2")
def test_headers_of_other_writers(unisort, text):
    file = (
        b"\x93NUMPY\x01\x00" + bytes([len(text), 0]) + text + np.array([3, 1, 2], "<f4").tobytes()
    )
    assert_array_equal(np.load(io.BytesIO(file)), [3, 1, 2])
    assert unisort.succeed("sort", "-", input=file) == b"float32 (3,)\n1 2 3\n"


@pytest.mark.parametrize(
    ("offsets", "dtype"),
    [
        ([0, 3, 3, 90, 200], "i8"),
        ([10, 20, 127], "i1"),
        ([0, 150, 200], "u1"),
        ([5, 150], ">u2"),
        ([0, 1, 199], "i4"),
        ([7], "u8"),
    ],
)
def test_segments(unisort, offsets, dtype):
    keys = keys_of("i4", 200)
    order = np.arange(200)
    for start, end in pairwise(offsets):
        order[start:end] = start + stable_argsort(keys[start:end])
    flags = ["--offsets", unisort.save(np.array(offsets, dtype), "offsets.npy")]
    assert_array_equal(unisort.result("argsort", keys, *flags), order)
    assert_array_equal(unisort.result("sort", keys, *flags), keys[order])


def test_every_listed_device_gives_the_same_answer(unisort):
    names = [line.split()[0] for line in unisort.succeed("devices").decode().splitlines()]
    assert names
    keys = np.random.default_rng(2).standard_normal((64, 4096), np.float32)
    for name in names:
        result = unisort.result("argsort", keys, "--device", name, "--algorithm", "radix")
        assert_array_equal(result, stable_argsort(keys))


def test_real_files(unisort):
    folder = os.environ.get("UNISORT_TEST_DATA")
    paths = sorted(Path(folder).resolve().rglob("*.npy")) if folder else []
    if not paths:
        pytest.skip("UNISORT_TEST_DATA names no folder with .npy files")
    for path in paths:
        unisort.succeed("argsort", path, "-o", "out.npy")
        assert_array_equal(np.load(unisort.folder / "out.npy"), stable_argsort(np.load(path)))


@pytest.mark.parametrize(
    ("keys", "preview"),
    [
        (np.array([True, False]), "bool (2,)\nFalse True\n"),
        (np.int8([5, -128]), "int8 (2,)\n-128 5\n"),
        (np.uint64([2**64 - 1]), "uint64 (1,)\n18446744073709551615\n"),
        (np.float16([0.1, -np.inf, -np.nan, 2049]), "float16 (4,)\n-inf 0.1 2048 nan\n"),
        (np.float32([0.1, 2**24 - 1, -0.0]), "float32 (3,)\n-0 0.1 16777215\n"),
        (np.float64([0.1 + 0.2, 1e300]), "float64 (2,)\n0.30000000000000004 1e+300\n"),
        (np.zeros((4, 0), "i4"), "int32 (4, 0)\n"),
        (np.arange(10, dtype="i4"), "int32 (10,)\n0 1 2 3 4 5 6 7 8 9\n"),
        (np.arange(11, dtype="i4"), "int32 (11,)\n0 1 2 3 4 ... 6 7 8 9 10\n"),
        (np.arange(7, dtype="i4").reshape(7, 1), "int32 (7, 1)\n0\n1\n2\n...\n4\n5\n6\n"),
    ],
)
def test_preview(unisort, keys, preview):
    assert unisort.succeed("sort", unisort.save(keys)).decode() == preview
    assert unisort.files() == {"in.npy"}


def test_explain_names_the_device_and_the_plan(unisort):
    best = unisort.succeed("devices").split()[0]
    text = unisort.succeed("sort", unisort.save(keys_of("f4", (7, 300))), "--explain", "-o", "o")
    assert text.startswith(b"device: " + best)
    assert b"f32" in text
    assert b"2100" in text


@pytest.mark.parametrize("algorithm", ["quicksort", "odd-even"])
def test_every_algorithm_gives_the_same_bytes(unisort, algorithm):
    keys = keys_of("f4", (3, 1000))
    flags = ["--algorithm", algorithm]
    assert_array_equal(unisort.result("argsort", keys, *flags), stable_argsort(keys))
    assert_array_equal(
        bits(unisort.result("sort", keys, *flags)), bits(unisort.result("sort", keys))
    )
    assert algorithm in unisort.succeed("sort", "in.npy", "--explain", *flags).decode()


def test_odd_even_names_its_limit(unisort):
    assert "1024" in unisort.fail("sort", unisort.save(np.zeros(1025)), "--algorithm", "odd-even")
