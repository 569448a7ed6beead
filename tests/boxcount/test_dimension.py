"""The fit."""

import os

import numpy as np
import pytest
from accuracy import FAMILIES, drawn, errors, line, placed
from shapes import CARPET, SPONGE, TRIANGLE, chaos_game, fractal, measure, measure_all
from textbook import CANTOR, DUST, DUST_3D, QUADRATIC_KOCH, percolation, refined


def dimensions(example, arrays, *arguments):
    return np.array([result["dimension"] for result in measure_all(example, arrays, *arguments)])


@pytest.mark.parametrize(
    ("pattern", "levels"), [(TRIANGLE, (3, 6, 10)), (CARPET, range(3, 8)), (SPONGE, (3, 4, 5))]
)
def test_fractals(example, pattern, levels):
    truth = np.log(pattern.sum()) / np.log(len(pattern))
    shapes = [fractal(pattern, level) for level in levels]
    assert dimensions(example, shapes) == pytest.approx(truth, abs=0.06)
    padded = [np.pad(shape, (5, 8)) for shape in shapes]
    assert dimensions(example, padded) == pytest.approx(truth, abs=0.06)


# docs/boxcount.md says how often these miss.
ROUGH = ["Koch curves", "dotted triangles", "short strokes"]
ROUGH += ["small resized sponges", "small turned squares", "small line clouds"]
ROUGH += ["Cantor dusts", "Vicsek crosses", "Brownian graphs", "Weierstrass graphs", "spheres"]


@pytest.mark.parametrize("family", [name for name in FAMILIES if "large" not in name])
def test_families(tmp_path, family):
    misses = abs(errors(os.environ["UNISORT_EXAMPLE"], tmp_path, family, 8, seed=1))
    assert (np.median(misses) if family in ROUGH else misses.max()) <= FAMILIES[family][2]


@pytest.mark.parametrize("family", ["Koch curves", "resized sponges"])
def test_margins_flips_and_turns_change_nothing(example, family):
    rng = np.random.default_rng(2)
    mask = FAMILIES[family][0](rng)[3:, 10:]
    moved = [placed(rng, np.rot90(mask, turns)) for turns in range(4)]
    first, *others = dimensions(example, [mask, *moved])
    assert others == pytest.approx([first] * 4, abs=1e-12)


def test_crops_of_a_real_mask_agree(example, data):
    png = pytest.importorskip("png")
    path = data / "images/pvbm_vessels_a.png"
    mask = np.array(list(png.Reader(bytes=path.read_bytes()).read()[2]))
    crops = [mask[cut:, : 1444 - 2 * cut] for cut in range(0, 80, 13)]
    found = dimensions(example, crops)
    assert found[0] == pytest.approx(1.4332, abs=0.03)  # as ImageJ measures it
    assert np.ptp(found) < 0.04
    assert "the curve bends" in example.text(path)


@pytest.mark.parametrize(
    ("name", "pattern", "levels"),
    [("sierpinski", TRIANGLE, 10), ("carpet", CARPET, 6), ("menger", SPONGE, 5)],
)
def test_generated_fractals(example, name, pattern, levels):
    assert (
        example.json("--generate", name)["counts"]
        == measure(example, fractal(pattern, levels))["counts"]
    )


def test_chaos_games(example):
    corners = [[0, 0], [1, 0], [0.5, 0.866]]
    clouds = [chaos_game(corners, count, count) for count in (3000, 20000, 100000)]
    assert dimensions(example, clouds, "--points") == pytest.approx(np.log2(3), abs=0.06)
    tetrahedron = chaos_game(
        [[0, 0, 0], [1, 0, 0], [0.5, 0.866, 0], [0.5, 0.289, 0.816]], 100000, 1
    )
    assert dimensions(example, [tetrahedron], "--points") == pytest.approx(2, abs=0.06)


@pytest.mark.parametrize("pitch", [1, 5, 0.03])
def test_points_that_are_pixels(example, pitch):
    masks = [fractal(TRIANGLE, 7), fractal(CARPET, 4), np.ones((77, 77)), np.eye(30)]
    as_points = dimensions(example, [np.argwhere(mask) * pitch - 9 for mask in masks], "--points")
    assert as_points == pytest.approx(dimensions(example, masks), abs=0.005)


def test_repeated_points_change_nothing(example):
    cloud = chaos_game([[0, 0], [1, 0], [0.5, 0.866]], 5000, 1)
    once, thrice = dimensions(example, [cloud, np.tile(cloud, (3, 1))], "--points")
    assert thrice == pytest.approx(once, abs=0.005)


def test_shifted_grids_are_fitted_as_they_are(example):
    result = measure(example, fractal(CARPET, 5), "--shifts", 4)
    assert set(result["fitted_counts"]) <= set(result["counts"])
    assert result["dimension"] == pytest.approx(np.log(8) / np.log(3), abs=0.06)
    small = [np.pad(np.ones((9, 9)), 300), np.eye(100)]
    assert dimensions(example, small, "--shifts", 4) == pytest.approx([2, 1])


def test_lines_and_squares_of_any_size(example):
    sides = [*range(2, 20), 33, 100, 101, 255, 256, 257, 300, 513, 1000]
    margins = [(0, 0), ((3, 9), (10, 1))]
    squares = [np.pad(np.ones((n, n), bool), margin) for n in sides for margin in margins]
    assert dimensions(example, squares) == pytest.approx(2, abs=1e-9)
    lines = [np.pad(np.ones((1, n), bool), margin) for n in sides for margin in margins]
    lines += [np.eye(n, dtype=bool)[::step] for n in sides for step in (1, -1)]
    lines += [drawn(np.arange(n)[:, None] * [1, 0.8]) for n in range(17, 44)]
    rng = np.random.default_rng(3)
    lines += [line(2, 200, axes)(rng) for axes in (2, 3) for _ in range(40)]
    assert dimensions(example, lines) == pytest.approx(1, abs=1e-9)


def test_the_fit_is_least_squares(example):
    result = measure(example, fractal(TRIANGLE, 3), "--fit", "all")
    assert (result["counts"], round(result["dimension"], 5)) == ([27, 9, 3, 1], 1.58496)

    for options in [("--fit", "2:64"), ()]:
        result = measure(example, fractal(CARPET, 5), *options)
        x, y = np.log(result["fitted_sizes"]), np.log(result["fitted_counts"])
        (slope, _), covariance = np.polyfit(x, y, 1, w=np.sqrt(result["fitted_weights"]), cov=True)
        assert result["dimension"] == pytest.approx(-slope)
        assert result["standard_error"] == pytest.approx(covariance[0, 0] ** 0.5)
        assert result["r_squared"] == pytest.approx(np.corrcoef(x, y)[0, 1] ** 2)
        if options:
            assert result["fitted_sizes"] == [2, 4, 8, 16, 32, 64]
            assert result["fitted_counts"] == result["counts"][1:7]


def test_saturated_sizes_are_left_out(example):
    tiled = measure(example, np.tile(fractal(TRIANGLE, 5), (32, 32)))
    assert (tiled["fit_window"], tiled["fit_is_saturated"]) == ([1, 16], False)
    assert measure(example, np.indices((64, 64)).sum(0) % 2)["fit_is_saturated"]
    dust = np.zeros((4096, 4096), bool)
    dust[::16, ::16] = fractal(TRIANGLE, 8)
    result = measure(example, dust)
    assert result["fit_window"][0] >= 16
    assert result["dimension"] == pytest.approx(np.log2(3), abs=0.06)


def test_textures_fill_space(example):
    rng = np.random.default_rng(4)
    shapes = [(512, 512), (50, 700), (64, 64, 64), (12, 70, 130)]
    noises = [rng.random(shape) < share for shape in shapes for share in (0.2, 0.5, 0.8)]
    for noise, result in zip(noises, measure_all(example, noises), strict=True):
        assert result["dimension"] == pytest.approx(noise.ndim, abs=0.01)
        assert result["fills_space"]
    assert "fills space from size 4 up" in example.text("1.npy")
    one_slice = np.pad(noises[1][None, :64, :64], 3)
    assert measure(example, one_slice)["dimension"] == pytest.approx(2, abs=0.01)
    others = measure_all(example, [np.ones((99, 99)), fractal(CARPET, 3), fractal(SPONGE, 3)])
    assert not any(result["fills_space"] for result in others)


def test_dusts_keep_their_fine_sizes(example):
    dusts = [fractal(DUST, 6), fractal(CANTOR, 7)[None], fractal(DUST_3D, 4)]
    results = measure_all(example, dusts)
    found = [result["dimension"] for result in results]
    assert found == pytest.approx(np.log([4, 2, 8]) / np.log(3), abs=0.06)
    assert all(result["fit_window"][0] < 12 for result in results)
    corners = fractal(np.outer(*[[1, 0, 0, 1]] * 2), 4)  # its count falls at every second size
    assert measure(example, corners)["dimension"] == pytest.approx(1, abs=0.04)


def test_the_outline_does_not_tilt_a_rough_shape(example):
    flat = drawn(refined([0, 1], QUADRATIC_KOCH, 7) * 600)
    square = percolation(np.random.default_rng(5), 9, 0.7)
    truths = [np.log(5) / np.log(3), 2 + np.log2(0.7)]
    assert dimensions(example, [flat, square]) == pytest.approx(truths, abs=0.05)


def test_one_pixel_and_two_sizes(example):
    dot = measure(example, np.pad([[1]], 20))
    assert (dot["dimension"], dot["r_squared"]) == (0, 1)
    assert measure(example, np.ones((8, 8)), "--sizes", "1,2")["standard_error"] is None
    assert "two sizes" in example.error("0.npy", "--fit", "3:5")


def test_unequal_voxels_are_made_cubes(example):
    cubes = np.repeat(fractal(SPONGE, 3), 4, axis=0)
    result = measure(example, fractal(SPONGE, 3), "--spacing", "0.5,0.5,2")
    assert result["resampled_shape"] == [27, 27, 108]
    assert result["fit_window"][0] > 3
    assert result["counts"] == measure(example, cubes)["counts"]
    assert "--spacing" in example.error("0.npy", "--spacing", "1,1,1e9")
    wide = measure(example, fractal(CARPET, 3), "--spacing", "3,1")
    assert wide["counts"] == measure(example, np.repeat(fractal(CARPET, 3), 3, axis=1))["counts"]
