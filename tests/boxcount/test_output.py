"""The table, JSON, the plot, and runs of many files."""

import json
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from shapes import TRIANGLE, fractal

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def triangle(example):
    np.save(example.folder / "in.npy", fractal(TRIANGLE, 5))
    return "in.npy"


def test_the_table(example, triangle):
    lines = [line.split() for line in example.text(triangle).splitlines()]
    assert " ".join(lines[1]) == "foreground value = 1 (the higher of two): 243 pixels, 23.7%"
    assert ["2", "81", "1.585"] in lines
    assert " ".join(lines[12]).startswith("fit sizes 1 to 32 (automatic: a straight run)")
    assert ["2", "81", "2", "1.585"] in lines
    assert " ".join(lines[-1]) == "dimension 1.5850, standard error 0.0000, R^2 1.00000"


def test_a_bad_file_does_not_stop_the_rest(example, triangle):
    done = example.run("--json", triangle, "absent.png", triangle)
    assert done.returncode == 1
    assert [json.loads(line)["file"] for line in done.stdout.splitlines()] == [triangle] * 2
    assert "absent.png: No such file" in done.stderr
    assert "[3/3] in.npy" in done.stderr


def test_frames(example):
    frames = np.random.default_rng(1).random((3, 4, 5, 6)) < 0.5
    np.save(example.folder / "in.npy", frames)
    assert "--frame" in example.error("in.npy")
    assert "no frame 4" in example.error("in.npy", "--frame", 4)
    assert example.json("in.npy", "--frame", 2)["counts"][0] == frames[1].sum()
    results = map(json.loads, example.text("in.npy", "--frame", "each", "--json").splitlines())
    assert {r["frame"]: r["counts"][0] for r in results} == dict(
        enumerate(frames.sum((1, 2, 3)), 1)
    )


def test_time_series_can_be_stacked(example):
    tifffile = pytest.importorskip("tifffile")
    planes = np.ones((5, 8, 8), "u1")
    tifffile.imwrite(example.folder / "in.tif", planes, imagej=True, metadata={"axes": "TYX"})
    assert "--frame stack" in example.error("in.tif")
    assert example.json("in.tif", "--frame", "stack")["shape"] == [8, 8, 5]


def test_names_stay_text(example, triangle):
    name = '<a>&"é\t\udcff.npy'
    (example.folder / triangle).rename(example.folder / name)
    assert example.json(name, "--plot", "out.svg")["file"] == '<a>&"é\t?.npy'
    plot = ET.parse(example.folder / "out.svg")
    assert '<a>&"é??.npy' in [text.text for text in plot.iter(SVG + "text")]


def test_the_line_passes_through_the_fitted_marks(example, triangle):
    example.text(triangle, "--plot", "out.svg", "--fit", "2:16")
    plot = ET.parse(example.folder / "out.svg")
    marks = [f"{c.get('cx')} {c.get('cy')}" for c in plot.iter(SVG + "circle")]
    assert f"M{marks[1]}L{marks[4]}" in [path.get("d") for path in plot.iter(SVG + "path")]
    assert "No such file" in example.run(triangle, "--plot", "absent/out.svg").stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "a --generate menger",
        "--generate koch",
        "a --sizes 4",
        "a --sizes 2,-3",
        "a --shifts 1.5",
        "a --fit 8:2",
        "a --label 1 --threshold 2",
        "a --points --label 1",
        "a --plot b.png",
        "a --foreground",
        "a --colour",
    ],
)
def test_wrong_usage(example, arguments):
    assert len(example.error(*arguments.split(), status=2).splitlines()) == 1


def test_an_unknown_letter_is_named(example):
    assert "-x is no option" in example.error("a.png", "-xy", status=2)


def test_limits(example, triangle):
    assert "whole number" in example.error(triangle, "--sizes", "1.5,3")
    assert "limit" in example.error(triangle, "--shifts", 65)
