"""Results for host arrays, against NumPy."""

import array
import itertools

import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from reference import assert_same, random_keys

import unisort

DTYPES = [
    "?",
    "u1",
    "i1",
    "u2",
    "i2",
    "f2",
    "u4",
    "i4",
    "f4",
    "u8",
    "i8",
    "f8",
    ">i2",
    ">f4",
    ">u8",
]
ALGORITHMS = ["auto", "radix", "quicksort", "odd-even"]


@st.composite
def arrays(draw, dtypes=DTYPES, max_dims=4):
    """Read-only views that may be empty, sliced, reversed, transposed and broadcast."""
    shape = draw(hnp.array_shapes(max_dims=max_dims, min_side=0, max_side=9))
    x = draw(hnp.arrays(draw(st.sampled_from(dtypes)), shape))
    x = x[tuple(slice(None, None, draw(st.sampled_from([1, 1, 2, -1, -3]))) for _ in shape)]
    x = x.transpose(draw(st.permutations(range(x.ndim))))
    if x.ndim < max_dims and draw(st.booleans()):
        x = np.broadcast_to(x, (3, *x.shape))
    x.flags.writeable = False
    return x


@st.composite
def arrays_and_axes(draw, dtypes=DTYPES):
    x = draw(arrays(dtypes))
    return x, draw(st.none() | st.integers(-x.ndim, x.ndim - 1))


@given(arrays_and_axes(), st.booleans())
def test_sort_and_argsort(case, descending):
    x, axis = case
    before = x.tobytes()
    order = reference.order(x, axis, descending)
    assert_same(unisort.argsort(x, axis, descending=descending), order)
    result = unisort.sort(x, axis, descending=descending)
    assert_same(result, np.take_along_axis(x, order, axis))
    assert result.flags.writeable
    assert not np.shares_memory(result, x)
    assert x.tobytes() == before


VALUE_TYPES = ["f4", ">i8", "c16", "M8[s]", "S3", "U7", "O", [("a", "u1"), ("b", "f8")]]


@given(
    arrays_and_axes(["f4", ">f4"]),
    st.booleans(),
    st.sampled_from(VALUE_TYPES),
    st.sampled_from([(), (), (3,), (2, 0)]),
)
def test_sort_by_key(case, descending, dtype, further_axes):
    keys, axis = case
    places = np.arange(keys.size).reshape(keys.shape)
    table = np.arange(keys.size * np.prod(further_axes, dtype=int)).astype(dtype)
    table = table.reshape(keys.size, *further_axes)
    values = np.asfortranarray(table[places])
    order = reference.order(keys, axis, descending)

    sorted_keys, moved = unisort.sort_by_key(keys, values, axis, descending=descending)
    assert sorted_keys.tobytes() == np.take_along_axis(keys, order, axis).tobytes()
    assert_same(moved, table[np.take_along_axis(places, order, axis)])
    assert_same(values, table[places])


@given(arrays_and_axes(["?", "f2", ">f4", "i4", "f8"]), st.booleans(), st.data())
def test_topk(case, largest, data):
    x, axis = case
    k = data.draw(st.integers(0, x.size if axis is None else x.shape[axis]))
    order = reference.order(x, axis, largest).take(np.arange(k), axis)
    values, indices = unisort.topk(x, k, axis, largest=largest)
    assert_same(indices, order)
    assert_same(values, np.take_along_axis(x, order, axis))


@given(arrays(["?", "f2", ">f4", "i4", "f8"]))
def test_unique(x):
    values, inverse, counts = reference.unique(x)
    assert_same(unisort.unique(x), values)
    for options, expected in [
        ({"return_inverse": True}, (values, inverse)),
        ({"return_counts": True}, (values, counts)),
        ({"return_inverse": True, "return_counts": True}, (values, inverse, counts)),
    ]:
        for actual, wanted in zip(unisort.unique(x, **options), expected, strict=True):
            assert_same(actual, wanted)


def test_unique_follows_numpy_on_nans_zeros_and_strides():
    x = np.array([[np.nan, 0.0, 1], [-0.0, -np.nan, 1]])
    values, inverse, counts = unisort.unique(x, return_inverse=True, return_counts=True)
    assert_same(values, np.unique(x))
    assert (inverse.tolist(), counts.tolist()) == ([[2, 0, 1], [0, 2, 1]], [2, 2, 2])
    values, counts = unisort.unique(np.array([5, 0, 7, 0, 5, 0])[::2], return_counts=True)
    assert (values.tolist(), counts.tolist()) == ([5, 7], [2, 1])


def test_unique_keeps_no_room_for_the_rest():
    values = unisort.unique(np.zeros(10_000, "i4"))
    assert (values.base, values.nbytes) == (None, 4)


@given(st.data(), st.booleans(), st.sampled_from([list, np.uint8, np.int32, ">i8", np.uint64]))
def test_segments(data, descending, offset_type):
    x = data.draw(hnp.arrays("f4", st.integers(0, 60)))
    bounds = sorted(data.draw(st.lists(st.integers(0, len(x)), min_size=1, max_size=8)))
    offsets = bounds if offset_type is list else np.repeat(bounds, 2).astype(offset_type)[::2]
    options = {"offsets": offsets, "descending": descending}
    order = reference.segment_order(x, bounds, descending)
    assert_same(unisort.argsort(x, **options), order)
    assert_same(unisort.sort(x, **options), x[order])
    assert_same(unisort.sort_by_key(x, np.arange(len(x)), **options)[1], order)

    values, indices = unisort.topk(x, 3, largest=descending, offsets=offsets)
    best = [[*order[a:b], -1, -1, -1][:3] for a, b in itertools.pairwise(bounds)]
    assert_same(indices, np.array(best, np.int64).reshape(-1, 3))
    assert_same(values, np.append(x, np.float32(0))[indices])


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_algorithms_agree(algorithm):
    x = random_keys((7, 300), "f4")
    assert_same(unisort.argsort(x, algorithm=algorithm), reference.order(x))


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", "f8"])
@pytest.mark.parametrize("shape", [(1031, 1033), (3, 300_007), (300_007, 3), (67, 129, 130)])
def test_every_axis_of_arrays_that_take_many_tiles_and_threads(shape, dtype):
    x = random_keys(shape, dtype)
    for axis in range(x.ndim - 1):
        assert_same(unisort.sort(x, axis), np.sort(x, axis, kind="stable"))
    view = x.T[::-1, 1::2]
    assert_same(unisort.sort(view), np.sort(view, kind="stable"))


def test_results_lie_as_numpys_do():
    x = random_keys((5, 6), "f4")
    assert unisort.sort(x, 0).flags.c_contiguous
    assert unisort.sort(np.asfortranarray(x), 0).flags.f_contiguous


def test_a_large_result_is_reused_only_after_its_last_view():
    x = np.tile(np.arange(255, -1, -1, dtype="f4"), (1 << 14, 1))
    view = unisort.sort(x)[-1, ::-1]
    other = unisort.sort(-x)
    assert_same(view, x[0])
    address = other.ctypes.data
    del other
    results = [unisort.sort(x) for _ in range(5)]
    assert address in {result.ctypes.data for result in results}
    assert all(np.array_equal(result, x[:, ::-1]) for result in results)


def test_misaligned_array():
    x = np.frombuffer(b"\0" + random_keys(100, "f8").tobytes(), "f8", offset=1)
    assert_same(unisort.argsort(x), reference.order(x))


def test_scalars_behave_as_in_numpy():
    assert_same(unisort.sort(np.float32(3), axis=None), np.array([3], "f4"))
    assert_same(unisort.argsort(np.array(3)), np.array([0]))
    assert_same(unisort.unique(3, return_inverse=True)[1], np.array(0))
    with pytest.raises(np.exceptions.AxisError):
        unisort.sort(np.array(3))


class OnlyDLPack:
    def __init__(self, x):
        self.x = x

    def __dlpack__(self, **options):
        return self.x.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.x.__dlpack_device__()


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        ([3, 1, 2], [1, 2, 3]),
        ([[2.5, -1], [True, 0]], [[-1, 2.5], [0, 1]]),
        ((True, False), [False, True]),
        ([], []),
        (range(3, 0, -1), [1, 2, 3]),
        (array.array("q", [2, 1]), [1, 2]),
        (np.array([2, 1]).view(np.recarray), [1, 2]),
        (OnlyDLPack(np.array([2, 9, 1])[::2]), [1, 2]),
    ],
)
def test_whatever_numpy_takes(x, expected):
    assert_same(unisort.sort(x), np.array(expected))


def test_bfloat16():
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    x = random_keys((40, 30), "f4").astype(bfloat16)
    assert_same(unisort.argsort(x, 0), reference.order(x.astype("f4"), 0))
    assert unisort.sort(x).dtype == bfloat16


def test_every_device_gives_the_same():
    x = random_keys(1000, "f4")
    devices = unisort.devices()
    assert devices
    for device in devices:
        assert device.kind in ("cpu", "gpu")
        assert min(len(device.name), device.compute_units, device.memory_bytes) > 0
        assert_same(unisort.argsort(x, device=device.id), reference.order(x))
