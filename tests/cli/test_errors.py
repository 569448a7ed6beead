"""Bad input gives one line that names the cause, and leaves an existing output alone."""

import gzip
import io
import os
import pickle
import re

import numpy as np
import pytest


def saved(array, save=np.save):
    file = io.BytesIO()
    save(file, array)
    return file.getvalue()


def with_header(text):
    return b"\x93NUMPY\x01\x00" + len(text).to_bytes(2, "little") + text.encode()


def with_shape(shape):
    return with_header(f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}")


GOOD = saved(np.float32([3, 1, 2]))

BAD_FILES = {
    "empty": (b"", "empty"),
    "text": (b"3,1,2\n", "not a .npy file"),
    "npz": (saved(np.arange(3), np.savez), ".npz"),
    "gzip": (gzip.compress(GOOD), "gzip"),
    "pickle": (pickle.dumps([3, 1, 2]), "pickle"),
    "cut data": (GOOD[:-1], "promises 12 bytes of data, but 11 follow"),
    "two arrays": (GOOD + GOOD, "more data follows"),
    "version": (GOOD[:6] + b"\x04" + GOOD[7:], "version 4.0"),
    "long header": (b"\x93NUMPY\x02\x00\xff\xff\xff\xff", "header is longer"),
    "petabytes": (with_shape((2**50,)), "truncated"),
    "overflow": (with_shape((2**32, 2**32)), "too large"),
    "hidden overflow": (with_shape((0, 2**32, 2**32)), "too large"),
    "long number": (with_shape((10**30,)), "too large"),
    "negative": (with_shape((-1,)), "expected a length"),
    "rank": (with_shape((1,) * 65), "more than 64 axes"),
    "no comma": (with_shape("(1 2)"), "expected a comma"),
    "no shape": (with_header("{'descr': '<f4', 'fortran_order': False}"), "lacks 'shape'"),
    "repeated key": (with_shape("(1,), 'shape': (2,)"), "'shape' is out of place"),
    "open string": (with_header("{'descr\n"), "damaged"),
    "complex": (saved(np.complex64([1])), "complex"),
    "strings": (saved(np.array(["a"])), "strings"),
    "objects": (saved(np.array([None])), "objects"),
    "dates": (saved(np.array(["2020-01-01"], "M8[D]")), "dates"),
    "records": (saved(np.zeros(1, "i4,f4")), "structured"),
}


@pytest.mark.parametrize(("content", "cause"), BAD_FILES.values(), ids=BAD_FILES)
def test_bad_files(unisort, content, cause):
    (unisort.folder / "in.npy").write_bytes(content)
    (unisort.folder / "out.npy").write_bytes(b"precious")
    line = unisort.fail("sort", "in.npy", "-o", "out.npy")
    assert line.startswith("unisort: in.npy: ")
    assert cause in line
    assert (unisort.folder / "out.npy").read_bytes() == b"precious"
    assert unisort.files() == {"in.npy", "out.npy"}


def test_a_pipe_cut_anywhere(unisort):
    for size in range(1, len(GOOD), 3):
        assert "truncated" in unisort.fail("sort", "-", input=GOOD[:size])


def test_unreadable_inputs(unisort):
    assert "missing.npy: No such file" in unisort.fail("sort", "missing.npy")
    assert "Is a directory" in unisort.fail("sort", ".")


@pytest.mark.parametrize(
    ("offsets", "cause"),
    [
        (np.array([0, 5, 3]), "must not decrease"),
        (np.array([0, 11]), "offsets[1] is 11"),
        (np.array([11]), "offsets[0] is 11"),
        (np.int8([-1, 5]), "offsets[0] is -1"),
        (np.array([0.0, 5.0]), "integers"),
        (np.array([False, True]), "integers"),
        (np.array([[0, 5]]), "1-D"),
        (np.array([], int), "1-D"),
    ],
)
def test_bad_offsets(unisort, offsets, cause):
    keys = unisort.save(np.arange(10))
    assert cause in unisort.fail("sort", keys, "--offsets", unisort.save(offsets, "o.npy"))


def test_offsets_need_a_flat_array(unisort):
    keys, offsets = unisort.save(np.eye(3)), unisort.save([0, 2], "o.npy")
    assert "2 axes" in unisort.fail("sort", keys, "--offsets", offsets)


@pytest.mark.parametrize("keys", [[2, 1], []])
@pytest.mark.parametrize("device", ["cuda:99", "opencl:99", "abacus"])
def test_a_named_device_is_never_replaced(unisort, device, keys):
    name = unisort.save(keys)
    assert device.split(":")[0] in unisort.fail("sort", name, "--device", device).lower()
    unisort.fail("sort", name, env=os.environ | {"UNISORT_DEVICE": device})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "name a command"),
        (["shuffle"], "unknown command 'shuffle'"),
        (["sort"], "name the .npy file"),
        (["sort", "a", "b"], "with -o"),
        (["sort", "a", "--fast"], "unknown option '--fast'"),
        (["sort", "a", "-o"], "-o needs a value"),
        (["sort", "a", "-o", ""], "-o needs a value"),
        (["topk", "a"], "topk needs -k"),
        (["topk", "a", "-k", "0"], "at least 1, not '0'"),
        (["topk", "a", "-k", "-1"], "at least 1, not '-1'"),
        (["topk", "a", "-k", "2.5"], "whole number"),
        (["topk", "a", "-k", str(2**64)], "whole number"),
        (["topk", "a", "-k1", "--smallest", "--descending"], "opposites"),
        (["sort", "a", "-k", "1"], "-k is an option of topk"),
        (["topk", "a", "-k1", "--inverse", "b"], "--inverse is an option of unique"),
        (["unique", "a", "--indices", "b"], "--indices is an option of topk"),
        (["unique", "a", "--offsets", "b"], "--count-distinct"),
        (["unique", "a", "--count-distinct", "--counts", "b"], "one array"),
        (["unique", "a", "--consecutive", "--descending"], "keeps the input's order"),
        (["sort", "a", "--algorithm", "bogo"], "unknown algorithm 'bogo'"),
        (["devices", "--descending"], "no arguments"),
    ],
)
def test_usage_errors(unisort, arguments, cause):
    assert cause in unisort.fail(*arguments, status=2)


def test_help_and_version(unisort):
    assert unisort.succeed("--help").startswith(b"Usage: unisort sort")
    assert unisort.succeed("sort", "-h") == unisort.succeed("--help")
    assert re.fullmatch(rb"unisort \d+\.\d+\.\d+\n", unisort.succeed("--version"))
