"""The figures, against NumPy and against published ones."""

import math
import struct
import zlib

import numpy as np
import pytest

KEYS = ["entropy_a", "entropy_b", "joint_entropy", "mi_bits", "nmi_studholme", "nmi_arithmetic"]


def entropy(labels):
    shares = np.unique(labels, return_counts=True)[1] / labels.size
    return -np.sum(shares * np.log2(shares))


def bin_numbers(values, bins):
    """As numpy.histogramdd() bins, with the edges of NumPy 2."""
    if not bins:
        return np.unique(values, return_inverse=True)[1]
    kind = np.float32 if values.dtype == np.float32 else np.float64
    low, high = kind(values.min()), kind(values.max())
    edges = np.arange(bins, dtype=kind) * ((high - low) / kind(bins)) + low
    return np.searchsorted(edges, values.astype(kind), side="right")


def reference(a, b, options=(), mask=None):
    used = ~np.isnan(a) & ~np.isnan(b) & (True if mask is None else mask != 0)
    labels = []
    for image in (a, b):
        bins = 0 if "--exact" in options or image.itemsize == 1 else 256
        bins = options[1] if "--bins" in options else bins
        labels.append(
            bin_numbers(image[used].astype(np.result_type(a, b) if bins else image.dtype), bins)
        )
    first, second, joint = map(entropy, [*labels, labels[0] * (labels[1].max() + 1) + labels[1]])
    mutual = first + second - joint
    return [first, second, joint, mutual, (first + second) / joint, 2 * mutual / (first + second)]


def figures(found):
    return [found[key] for key in KEYS]


def related_pair(types, shape, spread):
    """Two noisy views of one scene, with a flat background."""
    draw = np.random.default_rng(1)
    scene = draw.normal(size=shape)
    pair = [scene * spread, (np.abs(scene) + draw.normal(size=shape) / 3) * spread]
    for image in pair:
        image.reshape(-1)[: scene.size // 5] = 0
    return [
        image.astype(kind if np.dtype(kind).kind == "f" else np.int64).astype(kind)
        for image, kind in zip(pair, types, strict=True)
    ]


@pytest.fixture
def save(tmp_path):
    def run(*arrays):
        names = [f"{i}.npy" for i in range(len(arrays))]
        for name, array in zip(names, arrays, strict=True):
            np.save(tmp_path / name, array)
        return names

    return run


@pytest.mark.parametrize(
    ("types", "spread", "options"),
    [
        ("u1 u1", 60, []),
        ("i1 u1", 20, ["--bins", 100]),
        ("u1 i1", 9, ["--bins", 1000]),
        ("u1 i2", 3000, []),
        ("u2 >i2", 50, ["--bins", 7]),
        ("f4 f4", 1, []),
        ("i2 f4", 100, ["--bins", 100]),
        ("f8 i4", 1e6, ["--bins", 65536]),
        ("u8 i8", 1e17, []),
        ("i2 i4", 3, ["--exact"]),
        ("u2 i2", 5000, ["--exact"]),
        ("u4 i8", 40, ["--exact"]),
        ("f4 f8", 1, ["--exact"]),
    ],
)
def test_figures_match_numpy(everywhere, save, types, spread, options):
    a, b = related_pair(types.split(), (23, 61, 67), spread)
    found = everywhere(*save(a, b), *options)
    assert figures(found) == pytest.approx(reference(a, b, options), abs=1e-11)
    assert (found["pixels"], found["nan_pixels"], found["unit"]) == (a.size, 0, "bits")


@pytest.mark.parametrize(
    ("kind", "options"), [("u1", []), ("u1", ["--bins", 9]), ("f4", []), ("f8", ["--exact"])]
)
def test_small_images_with_masks_and_nans(everywhere, save, kind, options):
    a, b = related_pair([kind, kind], (21, 31), 50)
    mask = (np.indices(a.shape).sum(axis=0) % 29 > 11).astype(kind) * 3
    if kind != "u1":
        a[::5, ::3], b[2::7], a[3, 20], b[3, 21] = np.nan, -np.nan, -0.0, -0.0
        a[0, 1] = np.inf  # outside the mask
    *images, mask_name = save(a, b, mask)
    found = everywhere(*images, "--mask", mask_name, *options)
    assert figures(found) == pytest.approx(reference(a, b, options, mask), abs=1e-11)
    nans = np.count_nonzero((np.isnan(a) | np.isnan(b)) & (mask != 0))
    assert (found["pixels"], found["nan_pixels"]) == (np.count_nonzero(mask) - nans, nans)


@pytest.mark.parametrize("kind", ["u1", "f4", "f8"])
def test_values_on_edges_are_binned_as_by_histogramdd(example, save, kind):
    if kind == "f4" and np.lib.NumpyVersion(np.__version__) < "2.0.0":
        pytest.skip("NumPy 1 has other edges for float32")
    steps = np.random.default_rng(2).integers(0, 201, (2, 90, 90))
    a, b = (steps * (1 if kind == "u1" else 0.1)).astype(kind)
    counts = np.histogramdd([a.ravel(), b.ravel()], bins=100)[0].astype(int).ravel()
    expected = entropy(np.repeat(np.arange(counts.size), counts))
    assert example.json(*save(a, b), "--bins", 100)["joint_entropy"] == pytest.approx(
        expected, 1e-12
    )


def test_large_counts_do_not_overflow(everywhere, save):
    index = np.arange(80_000).reshape(200, 400)
    found = everywhere(*save(index // 40_000, (index >= 20_000).astype(int)), "--exact")
    assert found["mi_bits"] * math.log(2) == pytest.approx(0.215761554, abs=1e-9)


@pytest.mark.parametrize("kind", ["u1", "f4"])
def test_constant_images(example, save, kind):
    flat, varying = save(np.full((7, 9), 5, kind), np.arange(63, dtype=kind).reshape(7, 9))
    assert figures(example.json(flat, flat)) == [0, 0, 0, 0, 2, 1]
    found = example.json(flat, varying)
    assert (found["mi_bits"], found["nmi_studholme"], found["nmi_arithmetic"]) == (0, 1, 0)


def test_floats_are_binned_and_the_bins_stated(example, save):
    a = np.linspace(-1, 3, 4096).reshape(64, 64)
    names = save(a, (a > 0).astype("u1"))
    found = example.json(*names)
    assert found["entropy_a"] == pytest.approx(8)
    assert found["bins_a"].items() >= {"rule": "range", "count": 256, "low": -1, "high": 3}.items()
    assert found["bins_b"]["rule"] == "exact"
    lines = [" ".join(line.split()) for line in example.text(*names).splitlines()]
    assert "H(A) 8.000000000 bits" in lines
    assert "Bins of A 256 from -1 to 3" in lines
    assert "Bins of B one for each value" in lines


def write_nifti(path, volume, slope, intercept):
    header = bytearray(352)
    struct.pack_into("<i36x8h", header, 0, 348, 3, *volume.shape[::-1], 1, 1, 1, 1)
    struct.pack_into("<2h2x11f", header, 70, 4, 16, *[1] * 8, 352, slope, intercept)
    header[344:347] = b"n+1"
    path.write_bytes(header + volume.astype("<i2").tobytes())


def test_axes_are_matched_or_refused(example, save):
    cube = np.arange(27, dtype="u1").reshape(3, 3, 3) % 3
    names = save(cube, np.asfortranarray(cube))
    assert example.json(*names)["mi_bits"] == pytest.approx(math.log2(3))
    write_nifti(example.folder / "a.nii", cube, 1, 0)
    assert "either order" in example.error("a.nii", names[0])


def test_nifti_slope_and_intercept(example, save):
    a, b = related_pair(["i2", "i2"], (5, 20, 30), 40)
    write_nifti(example.folder / "a.nii", a, -0.5, 7)
    found = example.json("a.nii", *save(b), "--bins", 20)
    assert figures(found) == pytest.approx(reference(7 - a / 2, b, ["--bins", 20]), abs=1e-11)
    assert found["bins_a"]["low"] == 7 - a.max() / 2


def test_colour_is_reported_and_never_taken_for_labels(example):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">2I5B", 2, 1, 8, 2, 0, 0, 0)
    chunks = [header, b"IDAT" + zlib.compress(bytes([0, 255, 0, 0, 0, 0, 255])), b"IEND"]
    (example.folder / "c.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks)))
    assert example.json("c.png", "c.png")["bins_a"]["turned_to_grey"]
    assert "has colour" in example.error("c.png", "c.png", "--exact")


@pytest.mark.parametrize(
    ("names", "expected", "with_100_bins"),
    [
        (
            ["T1Slice", "ProtonDensitySlice"],
            [6.681300006, 6.877031285, 11.723012225, 1.835319067, 1.156556952, 0.270729344],
            1.170622086,
        ),
        (
            ["T1SliceBorder20", "ProtonDensitySliceShifted13x17y"],
            [3.182938847, 3.356047345, 6.038430539, 0.500555653, 1.082894992, 0.153098856],
            1.082894992,
        ),
    ],
)
def test_brain_slices(everywhere, data, names, expected, with_100_bins):
    paths = [data / f"pairs/Brain{name}.png" for name in names]
    assert figures(everywhere(*paths)) == pytest.approx(expected, abs=1e-9)
    found = everywhere(*paths, "--bins", 100)
    assert found["nmi_studholme"] == pytest.approx(with_100_bins, abs=1e-9)


def test_bad_input(example, save):
    wide, tall, blank, nans, infinite = save(
        np.ones((2, 3), "u1"),
        np.ones((3, 2), "u1"),
        np.zeros((2, 3), bool),
        np.full((2, 3), np.nan),
        np.array([[0, 1, 2], [3, 4, np.inf]]),
    )
    assert "shape is 2 x 3, but the first image's is 3 x 2; transpose" in example.error(wide, tall)
    assert "shape" in example.error(wide, wide, "--mask", tall)
    assert "no pixel is left" in example.error(wide, wide, "--mask", blank)
    assert "no pixel is left" in example.error(wide, nans)
    assert "second image is infinite" in example.error(wide, infinite)
    assert "No such file" in example.error(wide, "absent.png")
    assert "two images" in example.error(wide, status=2)
    assert "--bins takes" in example.error(wide, wide, "--bins", 0, status=2)
    assert "not both" in example.error(wide, wide, "--bins", 9, "--exact", status=2)


@pytest.mark.parametrize(
    ("kind", "no_data"), [("u1", "255"), ("i2", "-9999"), ("f4", "-3.39999999999999996e+38")]
)
def test_no_data_of_a_geotiff_is_left_out(example, kind, no_data):
    tifffile = pytest.importorskip("tifffile")
    draw = np.random.default_rng(5)
    a, b, mask = draw.integers(0, [[[200]], [[200]], [[3]]], (3, 30, 40)).astype(kind)
    a[:4], b[:, :5], mask[-1] = (float(no_data),) * 3
    for name, pixels in {"a.tif": a, "b.tif": b, "m.tif": mask}.items():
        tifffile.imwrite(example.folder / name, pixels, extratags=[(42113, "s", 0, no_data)])
    has_data = (a != a[0, 0]) & (b != a[0, 0])
    in_mask = (mask != 0) & (mask != a[0, 0])
    for options, inside in [([], True), (["--mask", "m.tif"], in_mask)]:
        np.save(example.folder / "a.npy", a[has_data & inside][None])
        np.save(example.folder / "b.npy", b[has_data & inside][None])
        expected = example.json("a.npy", "b.npy") | {"nan_pixels": np.sum(~has_data & inside)}
        assert example.json("a.tif", "b.tif", *options) == expected
