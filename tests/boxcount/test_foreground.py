"""Which pixels are measured, and when the program asks."""

import numpy as np
import pytest
from shapes import CARPET, SPONGE, TRIANGLE, fractal, measure, measure_all

nibabel = pytest.importorskip("nibabel")
png = pytest.importorskip("png")
tifffile = pytest.importorskip("tifffile")

SHAPE = fractal(TRIANGLE, 6)


def save_png(example, grey):
    png.from_array(grey.astype("u1").tolist(), "L").save(example.folder / "in.png")
    return "in.png"


def otsu(values):
    """By trying every cut."""
    cuts = np.unique(values)[:-1]
    spread = [
        values[values <= cut].var() * (values <= cut).sum()
        + values[values > cut].var() * (values > cut).sum()
        for cut in cuts
    ]
    return cuts[np.argmin(spread)]


def test_the_higher_of_two_values(example):
    pairs = [(0, 1), (-7, -2), (0.25, 0.5), (np.nan, 3), (-np.inf, np.inf), (2**62, 2**62 + 1)]
    arrays = [np.where(SHAPE, high, low) for low, high in pairs]
    for result in measure_all(example, arrays):
        assert (result["foreground_count"], result["foreground_share"]) == (729, 729 / 4096)
    assert measure(example, SHAPE, "--foreground", "dark")["foreground_count"] == 4096 - 729


def test_grey_gets_otsus_threshold(example):
    grey = np.random.default_rng(1).normal(np.where(SHAPE, 70, -20), 15).round()
    arrays = [grey.astype("i1"), (grey + 900).astype("u2"), grey.astype("i8")]
    for array, result in zip(arrays, measure_all(example, arrays), strict=True):
        assert result["foreground_rule"] == f"value > {otsu(array)} (Otsu's threshold)"
        assert result["foreground_count"] == (array > otsu(array)).sum()
    grey[-1, :2] = np.nan, np.inf
    assert measure(example, grey / 7)["foreground_count"] == pytest.approx(729, abs=10)


def test_labels_are_asked_for(example):
    labels = fractal(SPONGE, 2) * np.arange(9).reshape(9, 1, 1) // 3 + 2**60
    np.save(example.folder / "in.npy", labels)
    message = example.error("in.npy")
    assert f"3 labels {2**60}, {2**60 + 1}, {2**60 + 2}; choose one with --label" in message
    assert example.json("in.npy", "--label", 2**60 + 1)["counts"][0] == (labels == 2**60 + 1).sum()
    assert "no foreground" in example.error("in.npy", "--label", 5)


def test_values_are_typed_as_they_are_printed(example):
    tenths = np.where(SHAPE, 0.2, 0.1).astype("f4")
    assert measure(example, tenths, "--label", 0.2)["counts"][0] == 729
    assert measure(example, tenths, "--threshold", 0.1)["counts"][0] == 729


@pytest.mark.parametrize("slope", [0.5, -0.5])
def test_nifti_scaling_is_applied(example, slope):
    stored = np.random.default_rng(2).integers(0, 200, (9, 8, 7)).astype("i2")
    image = nibabel.Nifti1Image(stored, np.eye(4))
    image.header.set_slope_inter(slope, 50 - 100 * slope)
    nibabel.save(image, example.folder / "in.nii")
    values = 50 + (stored - 100) * slope
    assert example.json("in.nii", "--threshold", 20)["counts"][0] == (values > 20).sum()
    assert (
        example.json("in.nii", "--label", values.flat[0])["counts"][0]
        == (values == values.flat[0]).sum()
    )
    assert example.json("in.nii")["counts"][0] == (values > otsu(values)).sum()


@pytest.mark.parametrize(
    "shape", [SHAPE, np.pad(fractal(CARPET, 4), 1), np.pad(np.ones((50, 50), bool), 3)]
)
def test_a_dark_shape_on_a_light_ground_is_asked_about(example, shape):
    name = save_png(example, 255 * ~shape)
    assert "--foreground dark" in example.error(name)
    assert example.json(name, "--foreground", "dark")["counts"][0] == shape.sum()
    assert example.json(name, "--foreground", "light")["counts"][0] == (~shape).sum()


@pytest.mark.parametrize(
    "shape", [SHAPE, fractal(CARPET, 4), np.pad(np.ones((50, 50), bool), 3), np.ones((9, 9), bool)]
)
def test_a_light_shape_is_measured_at_once(example, shape):
    assert example.json(save_png(example, 255 * shape))["counts"][0] == shape.sum()


def test_light_and_dark_are_as_the_picture_is_shown(example):
    tifffile.imwrite(example.folder / "in.tif", 255 * SHAPE.astype("u1"), photometric="miniswhite")
    for options in [(), ("--foreground", "dark"), ("--label", 255)]:
        assert example.json("in.tif", *options)["counts"][0] == 729


def test_points_are_not_taken_for_a_picture(example):
    np.save(example.folder / "in.npy", np.random.default_rng(3).random((100, 3)))
    assert "--points" in example.error("in.npy")


def test_a_blank_volume_has_no_foreground(example):
    np.save(example.folder / "in.npy", np.zeros((5, 6, 7)))
    assert "no foreground" in example.error("in.npy")
    assert "no foreground" in example.error("in.npy", "--threshold", 0)


def test_real_pictures(example, data):
    assert "--foreground dark" in example.error(data / "images/horse.png")
    assert "labels 0, 85, 170" in example.error(data / "volumes/electrode.tiff")
    grey = example.json(data / "images/microaneurysms.png", "--foreground", "dark")
    assert grey["foreground_rule"] == "value <= 93 (Otsu's threshold)"


@pytest.mark.parametrize(("kind", "no_data"), [("u1", 255), ("i2", -9999)])
def test_no_data_of_a_geotiff_is_never_foreground(example, kind, no_data):
    pixels = np.pad(SHAPE, ((0, 9), (0, 0))).astype(kind)
    pixels[-9:] = no_data
    tifffile.imwrite(example.folder / "in.tif", pixels, extratags=[(42113, "s", 0, str(no_data))])
    assert example.json("in.tif")["foreground_count"] == SHAPE.sum()
