"""Exact counts, on every device and with a GPU's launches."""

import numpy as np
import pytest
from example_runner import Example, environments
from shapes import CARPET, SPONGE, count_boxes, doublings, fractal, measure, measure_all

SHAPES = [(9,), (5000,), (2, 2), (7, 9), (64, 64), (65, 131), (3, 4200), (700, 5), (2, 2, 2)]
SHAPES += [(8, 8, 8), (9, 17, 33), (70, 3, 5), (3, 130, 2), (40, 110, 120)]
TINY = [(11, 70), (9, 10, 19)]


@pytest.fixture(params=list(environments()))
def device(request, tmp_path):
    return Example(tmp_path, environments()[request.param])


def random_masks(shapes, seed):
    """Dense and sparse, and with margins, so that the bounds are not the image's."""
    rng = np.random.default_rng(seed)
    masks = []
    for shape in shapes:
        mask = rng.random(shape) < rng.choice(
            [0.003, 0.05] if np.prod(shape) > 1e5 else [0.02, 0.6]
        )
        mask.flat[[0, -1]] = True
        masks.append(np.pad(mask, [rng.integers(0, 12, 2) * rng.integers(2) for _ in shape]))
    return masks


def check_grids(device, shapes, sizes, origin, shifts):
    masks = random_masks(shapes, seed=shifts + len(origin))
    options = ["--origin", origin, "--shifts", shifts]
    options += ["--sizes", ",".join(map(str, sizes))] if sizes else []
    for mask, result in zip(masks, measure_all(device, masks, *options), strict=True):
        cells = np.argwhere(mask)
        cells -= cells.min(0) if origin == "bbox" else 0
        wanted = sizes or doublings(cells.max() + 1 if origin == "bbox" else max(mask.shape))
        assert result["sizes"] == wanted
        assert result["counts"] == [count_boxes(cells, size, shifts) for size in wanted], mask.shape
        assert result["foreground_count"] == mask.sum()


@pytest.mark.parametrize(
    ("sizes", "origin", "shifts"),
    [
        (None, "zero", 1),
        (None, "bbox", 1),
        ([1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 27, 100, 10**6], "zero", 1),
        ([2, 3, 7, 8, 13, 64], "bbox", 3),
    ],
)
def test_images_of_any_shape(device, sizes, origin, shifts):
    check_grids(device, SHAPES, sizes, origin, shifts)


def contents(places, boxes):
    """For each occupied box: how many places it holds, and their range along each axis."""
    keys = np.ravel_multi_index(boxes.T, boxes.max(0) + 1)
    places = places[np.argsort(keys)]
    _, starts, counts = np.unique(np.sort(keys), return_index=True, return_counts=True)
    return counts, np.maximum.reduceat(places, starts) - np.minimum.reduceat(places, starts)


def check_marks(result, counts, sides, tolerance, pixels=0):
    """A fitted size is the geometric mean of the longest one, two or three mean sides.
    A rough shape's is the box's own size, or lies between the two."""
    assert result["fitted_counts"] == pytest.approx(counts, rel=tolerance)
    sides = -np.sort(-np.array(sides))
    means = np.cumprod(sides, 1) ** (1 / np.arange(1, sides.shape[1] + 1))
    sizes = np.maximum(means.T, (pixels / np.array(counts)) ** (1 / sides.shape[1]))
    boxes = np.array(result["fitted_boxes"])
    rough = [*sizes**0.45 * boxes**0.55, boxes] if pixels else []
    assert pytest.approx(result["fitted_sizes"], rel=tolerance) in [*sizes, *rough]


def check_halvings(device, shapes):
    masks = [*random_masks(shapes, seed=5), *random_masks(shapes, seed=6)]
    for mask in masks:  # a hole, as a texture that fills space is not fitted by its contents
        low, high = np.argwhere(mask).min(0), np.argwhere(mask).max(0) + 1
        hole = [*map(slice, (3 * low + high + 3) // 4, (low + 3 * high) // 4)]
        if mask.ndim == 3:
            hole[np.argmin(high - low)] = slice(None)
        mask[tuple(hole)] = False
    masks += [fractal(CARPET, 4)[5:, :70], fractal(SPONGE, 3)[:20, 1:]]
    results = measure_all(device, masks)
    show_contents = [result["fitted_sizes"] != result["fitted_boxes"] for result in results]
    assert np.mean(show_contents) > 0.5
    for mask, result in zip(masks, results, strict=True):
        cells = np.argwhere(np.atleast_2d(mask))
        cells -= cells.min(0)
        cells = np.where(2 * cells.mean(0) > cells.max(0), cells.max(0) - cells, cells)
        found = [contents(cells, ((cells + 0.5) // s).astype(int)) for s in result["fitted_boxes"]]
        sides = [ranges.mean(0) + 1 for _, ranges in found]
        check_marks(result, [len(counts) for counts, _ in found], sides, 1e-12, len(cells))
        assert all(
            s == 1 or np.log2((cells.max() + 1) / s) % 1 == 0 for s in result["fitted_boxes"]
        )


def test_halvings_of_images(device):
    check_halvings(device, SHAPES)


def test_tiny_images(device):
    check_halvings(device, TINY)
    check_grids(device, TINY, None, "zero", 1)
    check_grids(device, TINY, [3, 9], "bbox", 2)


def test_every_type_of_sample(device):
    values = np.random.default_rng(1).integers(-100, 100, (37, 150))
    types = ["u1", "i1", ">u2", "i2", "u4", "i4", "u8", ">i8", "f2", "f4", "f8"]
    arrays = [values.astype(name) for name in types]
    arrays += [
        np.where(values % 7 == 0, odd, values).astype("f4")
        for odd in (np.nan, -np.nan, np.inf, -np.inf, -0.0)
    ]
    for threshold, tone in [(0, "light"), (-3.5, "light"), (40, "dark")]:
        results = measure_all(device, arrays, "--threshold", threshold, "--foreground", tone)
        for array, result in zip(arrays, results, strict=True):
            cells = np.argwhere(array > threshold if tone == "light" else array <= threshold)
            assert result["counts"] == [count_boxes(cells, size) for size in result["sizes"]]


def check_points(device, count, shifts):
    rng = np.random.default_rng(count)
    clouds = [
        rng.normal(size=(count, axes)).astype(name) for axes in (2, 3) for name in ("f4", "f8")
    ]
    clouds += [clouds[3] * [1, 1e-3, 0] + [5e5, -4e6, 1e12], clouds[1] * 1e-30]
    results = measure_all(device, clouds, "--points", "--shifts", shifts)
    for cloud, result in zip(clouds, results, strict=True):
        places = cloud.astype(float) - cloud.min(0)
        cell = places.max() / 2**21
        cells = np.minimum(places // cell, 2**21 - 1).astype(int)
        assert result["sizes"][-1] == places.max()
        sizes = [round(size / cell) for size in result["sizes"]]
        assert result["counts"][-10:] == [count_boxes(cells, size, shifts) for size in sizes[-10:]]
        assert shifts > 1 or result["counts"][0] == count


@pytest.mark.parametrize(("count", "shifts"), [(20011, 1), (700, 2)])
def test_points(device, count, shifts):
    check_points(device, count, shifts)


def check_point_halvings(device, count):
    rng = np.random.default_rng(count)
    clouds = [rng.normal(size=(count, axes)) + 100 for axes in (2, 3)]
    for cloud, result in zip(clouds, measure_all(device, clouds, "--points"), strict=True):
        places = cloud - cloud.min(0)
        side = places.max()
        shifts = [side * ((grid << np.arange(cloud.shape[1])) % 5) / 5 for grid in range(1, 5)]
        means, sides = [], []
        for size in result["fitted_boxes"]:
            found = [contents(places, ((places + shift) // size).astype(int)) for shift in shifts]
            counts, ranges = map(np.concatenate, zip(*found, strict=True))
            several = counts[counts > 1, None]
            means.append(len(counts) / 4)
            sides.append((ranges[counts > 1] * (several + 1) / (several - 1)).mean(0))
        check_marks(result, means, sides, 1e-3)


def test_halvings_of_points(device):
    check_point_halvings(device, 1000)


def test_tiny_clouds(device):
    check_point_halvings(device, 40)
    check_points(device, 40, 2)


def test_points_on_the_edges_of_decimal_boxes(device):
    hundredths = np.random.default_rng(2).integers(0, 3000, (5000, 3))
    cells = hundredths - hundredths.min(0)
    cloud = (hundredths + np.array([19450686, -25923501, 0])) / 100
    result = measure(device, cloud, "--points", "--sizes", "0.7,1.1,2.5,10,1e9")
    assert result["counts"] == [count_boxes(cells, size) for size in (70, 110, 250, 1000, 10**11)]


def test_whole_coordinates_count_as_pixels(device):
    (mask,) = random_masks([(90, 70)], seed=3)
    as_points = measure(device, np.argwhere(mask) - 1000, "--points")
    assert as_points["counts"] == measure(device, mask, "--origin", "bbox")["counts"]


def test_a_volume_of_many_pieces(device):
    """Pieces of its masks end within strips, and threads share them."""
    volume = np.zeros((150, 357, 401), "u1")
    cells = np.random.default_rng(4).integers(0, volume.shape, (3000, 3))
    volume[tuple(cells.T)] = 1
    result = measure(device, volume, "--fit", "all")
    assert result["counts"] == [count_boxes(cells, size) for size in doublings(401)]


@pytest.mark.parametrize(
    ("arguments", "counts"),
    [
        ("volumes/random_cantor_3d.npy", "19401 2695 375 51 7 1"),
        ("images/pvbm_vessels_a.png", "74718 20974 6343 2160 818 340 150 64 28 9 4 1"),
        ("images/fractal_blob512_seg.ome.tif", "129573 32550 8222 2091 540 144 40 12 4 1"),
        ("images/bw_text_skeleton.npy", "7644 4341 2356 1144 458 138 39 12 4 1 1"),
        ("volumes/blobs_3d_fiji_skeleton.tif", "4003 2389 507 64 8 1"),
        ("volumes/electrode.tiff --label 170", "2510145 714577 163989 29292 4086 512 64 8 1"),
    ],
)
def test_real_files(device, data, arguments, counts):
    name, *options = arguments.split()
    assert device.json(data / name, *options)["counts"] == list(map(int, counts.split()))


def test_imagej_is_reproduced(device, data):
    options = [
        data / "images/pvbm_vessels_a.png",
        "--origin",
        "bbox",
        "--sizes",
        "2,3,4,6,8,12,16,32,64",
    ]
    result = device.json(*options)
    assert result["counts"] == [20975, 10256, 6371, 3314, 2170, 1208, 826, 331, 144]
    assert round(result["dimension"], 4) == 1.4332
    assert round(device.json(*options, "--foreground", "dark")["dimension"], 4) == 1.9768
