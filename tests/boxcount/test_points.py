"""Point files, as people save them."""

import json

import numpy as np
import pytest
from shapes import chaos_game, measure, measure_all

CLOUD = chaos_game([[0, 0, 0], [900, 0, 7], [0, 800, 50], [5, 5, 700]], 300, 1).round(2) - 100


def table(row="{x},{y},{z}", head="", end="\n", number="{:.2f}".format):
    rows = (
        row.format(x=number(x), y=number(y), z=number(z), i=i + 1)
        for i, (x, y, z) in enumerate(CLOUD)
    )
    return (head + "\n".join(rows) + "\n").replace("\n", end)


def comma(value):
    return f"{value:.2f}".replace(".", ",")


FORMS = {
    "plain": table(),
    "no last line end": table().rstrip(),
    "crlf": table(head="x,y,z\n", end="\r\n"),
    "cr": table(head="x,y,z\n", end="\r"),
    "blank rows": table(head="\n ,,\n", end="\n\n,,\n"),
    "tabs": table("{x}\t{y}\t{z}\t"),
    "aligned": table("  {x:>9} {y:>9}  {z:>9} "),
    "spaces and tabs": table("{x} {y}\t{z}"),
    "spaces after commas": table("{x}, {y}, {z}"),
    "bars": table("{x}|{y}|{z}"),
    "quoted": table('"{x}","{y}","{z}","a, ""b""\nc"', '"X","Y","Z","note"\n'),
    "exponents": table(number="{:+.18e}".format),
    "decimal commas": table("{x};{y};{z}", "sep=;\nx;y;z\n", number=comma),
    "decimal commas and blanks": table("{x} {y} {z}", number=comma),
    "quoted decimal commas": table('"{x}","{y}","{z}"', number=comma),
    "titles and units": table(head="Survey of 2024\n\nx,y,z\nm,m,m\n"),
    "columns out of order": table("{i},{z},7,{y},{x}", "n,Z (m),class,Y (m),X (m)\n"),
    "header in a comment": table("{i} {x} {y} {z}", '# scan 3, "of 4\n# n x y z\n') + "# end\n",
    "cloudcompare": table("{x} {y} {z} 255 0 0", "//X Y Z R G B\n300\n"),
    "molecule": table("C {x} {y} {z}", "300\nwater\n"),
    "pandas": table("{i},{x},{y},{z}", ",east,north,up\n"),
    "pandas without names": table("{i},{x},{y},{z}", ",0,1,2\n"),
    "r": table('"{i}" {x} {y} {z}', '"x" "y" "z"\n'),
    "r without names": table('"{i}" {x} {y} {z}', '"V1" "V2" "V3"\n'),
    "bom": table().encode("utf-8-sig"),
    "utf-16": table("{x}\t{y}\t{z}", "x\ty\tz\n", "\r\n").encode("utf-16"),
    "latin-1": table(head="x (µm),y (µm),z (µm)\n").encode("latin-1"),
}


def write(example, name, text):
    (example.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def test_every_form_gives_the_same_result(example):
    expected = measure(example, CLOUD, "--points")
    done = example.run("--points", "--json", *(write(example, *form) for form in FORMS.items()))
    assert done.returncode == 0, done.stderr
    for name, line in zip(FORMS, done.stdout.splitlines(), strict=True):
        result = json.loads(line)
        assert (result["points"], result["counts"]) == (300, expected["counts"]), name
        assert result["sizes"] == pytest.approx(expected["sizes"]), name


def test_arrays_of_any_layout(example):
    wide = np.hstack([CLOUD, CLOUD])
    first, *others = measure_all(
        example, [CLOUD, CLOUD.T, np.asfortranarray(CLOUD), wide], "--points"
    )
    assert all(other["counts"] == first["counts"] for other in others)


def test_columns_can_be_chosen(example):
    flat = measure(example, CLOUD[:, [2, 0]], "--points")["counts"]
    name = write(example, "in.csv", table(head="a,b,c\n"))
    assert example.json("--points", name, "--columns", "c,1")["counts"] == flat
    assert measure(example, CLOUD, "--points", "--columns", "3,1")["counts"] == flat
    assert "no column 'd'" in example.error("--points", name, "--columns", "a,d")
    named = write(example, "in.csv", table("{z},{x},{y}", "x,y,intensity\n"))
    assert example.json("--points", named)["counts"] == flat


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2\n3,nan\n5,6\n", "line 2, column 2: 'nan'"),
        ("x,y,z\n1,2,3\n\n4,,6\n", "line 4, column 2"),
        ("x,y,z\n1,2,3\n4,5\n", "line 3, column 3"),
        ("x,y,z\nNA,2,3\n4,5,6\n7,8,8\n", "line 2, column 1"),
        ("x,y,z\nNA,NA,3\n4,5,6\n7,8,8\n", "line 2, column 1"),
        ("1.2x,2,3\n4,5,6\n7,8,9\n", "lines 1 and 2"),
        ("1,2\n#DIV/0!,3\n4,5\n", "line 2, column 1: '#DIV/0!'"),
        ("1 2\n3 4 5\n", "lines 1 and 2"),
        (table(number=comma), "commas may part decimals"),
        (table(head="x,y,z\n", number=comma), "commas may part decimals"),
        ("1,234;999\n2,500;12\n", "decimals or thousands"),
        ("1,5;2.5\n3,5;4.5\n", "decimals or thousands"),
        ('1,2\n3,"4\n5,6\n', "line 2: a quote"),
        ("1,2\n1,2\n", "one place"),
        ("x,y\n", "no row"),
        ("ply\nformat ascii 1.0\n", "PLY"),
        ("1,2\n".encode("utf-16-le"), "UTF-16"),
    ],
    ids=lambda value: value[:20],
)
def test_doubtful_files_are_refused(example, text, cause):
    assert cause in example.error("--points", write(example, "in.csv", text))


def test_coordinates_must_be_finite(example):
    for odd in (np.nan, -np.inf):
        np.save(example.folder / "in.npy", np.array([[0, 1], [2, odd], [4, 5]], "f4"))
        assert "NaN or infinite" in example.error("--points", "in.npy")


def test_lidar(example, data):
    path = data / "points/autzen-bmx-largersample.txt"
    cloud = np.loadtxt(path, delimiter=",", skiprows=1)[:, :3]
    assert (
        example.json("--points", path)["counts"]
        == measure(example, cloud - cloud.min(0), "--points")["counts"]
    )


def test_many_empty_columns(example):
    (example.folder / "in.csv").write_text("1,2" + "," * 3_000_000 + "\n3,4\n")
    assert example.json("in.csv", "--points")["points"] == 2
