"""Bad arguments raise the usual exception, with the cause."""

import numpy as np
import pytest
from numpy.exceptions import AxisError

import unisort
from unisort import _native

X = np.array([3, 1, 2, 0], "f4")
CALLS = [
    unisort.sort,
    unisort.argsort,
    unisort.unique,
    lambda x, **options: unisort.topk(x, 1, **options),
    lambda x, **options: unisort.sort_by_key(x, np.zeros(np.shape(x)), **options),
]


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(
    ("x", "options", "error", "cause"),
    [
        (X.astype("c8"), {}, TypeError, "complex64"),
        (X.astype("g"), {}, TypeError, "float128"),
        (np.array([1], "M8[s]"), {}, TypeError, "datetime64"),
        (["b", "a"], {}, TypeError, "str"),
        ([2**70, 1], {}, TypeError, "object"),
        (np.ma.masked_less(X, 1), {}, TypeError, "masked"),
        (X, {"algorithm": "heap"}, ValueError, "'heap'.*quicksort"),
        (np.zeros(1025), {"algorithm": "odd-even"}, ValueError, "up to 1024"),
        (X, {"device": "gpu"}, ValueError, "not a device name"),
        (X, {"device": "opencl:999"}, RuntimeError, "opencl:999"),
    ],
)
def test_bad_keys_and_names(call, x, options, error, cause):
    with pytest.raises(error, match=cause):
        call(x, **options)


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"axis": 1}, AxisError, "axis 1 is out of bounds"),
        ({"axis": -2}, AxisError, "axis -2 is out of bounds"),
        ({"axis": 0.0}, TypeError, "integer"),
        ({"offsets": [0, 3, 2, 4]}, ValueError, r"offsets\[2\] is 2 after 3"),
        ({"offsets": [0, 5]}, ValueError, r"offsets\[1\] is 5, outside 0 to 4"),
        ({"offsets": [-1, 4]}, ValueError, r"offsets\[0\] is -1"),
        ({"offsets": [5]}, ValueError, r"offsets\[0\] is 5"),
        ({"offsets": np.array([0, 2**63], "u8")}, ValueError, r"offsets\[1\]"),
        ({"offsets": []}, ValueError, "1-D array of S"),
        ({"offsets": [[0, 4]]}, ValueError, "1-D array of S"),
        ({"offsets": [0.0, 4.0]}, TypeError, "integers, not float64"),
        ({"offsets": [False, True]}, TypeError, "integers, not bool"),
        ({"offsets": np.ma.masked_equal([0, 4], 4)}, TypeError, "masked"),
    ],
)
def test_bad_axis_and_offsets(options, error, cause):
    with pytest.raises(error, match=cause):
        unisort.argsort(X, **options)


def test_offsets_need_one_axis():
    with pytest.raises(ValueError, match="axis=None"):
        unisort.sort(X.reshape(2, 2), offsets=[0, 2])
    assert unisort.sort(X.reshape(2, 2), None, offsets=[0, 3]).tolist() == [1, 2, 3, 0]


@pytest.mark.parametrize(("k", "error"), [(-1, ValueError), (5, ValueError), (1.0, TypeError)])
def test_bad_k(k, error):
    with pytest.raises(error, match=r"k is|integer"):
        unisort.topk(X, k)


def test_bad_values():
    with pytest.raises(ValueError, match=r"\(3,\) does not start with the keys' shape \(4,\)"):
        unisort.sort_by_key(X, X[:3])
    with pytest.raises(TypeError, match="masked"):
        unisort.sort_by_key(X, np.ma.masked_less(X, 1))


def test_an_unknown_gpu_array_is_not_fetched():
    class DeviceArray:
        __cuda_array_interface__ = None

        def __array__(self, *_, **__):
            pytest.fail("the array was copied to the host")

    with pytest.raises(TypeError, match="DeviceArray on a GPU"):
        unisort.sort(DeviceArray())


def test_the_variable_names_the_default_device(monkeypatch):
    monkeypatch.setenv("UNISORT_DEVICE", "opencl:999")
    with pytest.raises(RuntimeError, match="UNISORT_DEVICE"):
        unisort.sort(X)
    assert unisort.sort(X, device="auto").tolist() == [0, 1, 2, 3]


def sort_capsules(keys_in, keys_out):
    problem = (0, 11, 0, 0, 2, 0, 0, 0, 0, 0, 0)
    _native.run_host(problem, [keys_in, None, None, keys_out, *[None] * 5], None)


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="needs DLPack 1")
def test_capsules_of_both_versions_are_checked():
    out = np.zeros(2, "f4")
    frozen = np.broadcast_to(X[2:], 2)
    sort_capsules(frozen.__dlpack__(max_version=(1, 0)), out.__dlpack__())
    assert out.tolist() == [0, 2]
    with pytest.raises(BufferError, match="read-only"):
        sort_capsules(out.__dlpack__(), frozen.__dlpack__(max_version=(1, 0)))
    with pytest.raises(BufferError, match="C order"):
        sort_capsules(X[::2].__dlpack__(), out.__dlpack__())
