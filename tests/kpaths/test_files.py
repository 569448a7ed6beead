"""Files as users save them, the output, and the errors."""

import gzip
import zipfile
from decimal import Decimal

import pytest

CLEAN = "1,2,0.5\n2,30,1.25\n1,30,2\n"
ENDS = ["--from", 1, "--to", 30, "-k", 3]
DIMACS = 'c a 6" pipe, say\np sp 31 3\na 1 2 0.5\nc\na 2 030 1.25\na\t1  30 2\n'


def save(example, text, name="g.csv"):
    (example.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def summary(example, *arguments):
    return [(path["cost"], path["nodes"]) for path in example.json(*arguments)["paths"]]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (CLEAN.replace(",", "\t").replace("\n", "\r\n\r\n"), None),
        (CLEAN.replace(",", "   ").replace("\n", "\r").strip(), None),
        ("von;nach;Kosten\n" + CLEAN.replace(",", ";").replace(".", ","), None),
        (
            '\ufeffRoads,,\n,,\n"u","v","w"\n"1", "2" ,5e-1,\n# 1,30,1\n2.0,30,1.250\n1,30.0,+2',
            None,
        ),
        (("from|to|cost\n" + CLEAN.replace(",", "|")).encode("utf-16"), None),
        ('Title\nKM,name,b,a\n0.5,"x,\ny",2,1\n1.25,,30,2\n2,z,30,1\n', "a,b,km"),
        (",Weight,Target,Source\n0,0.5,2,1\n1,1.25,30,2\n2,2,30,1\n", None),
        (
            'WKT,source,target,length\n"LINESTRING (0 0,1 1)",1,2.000000,0.500000\n'
            '"LINESTRING (1 1,2 0)",2,30.000000,1.250000\n'
            '"LINESTRING (0 0,2 0)",1,30.000000,2.000000\n',
            None,
        ),
        (CLEAN + "5,6,1.7976931348623157e+308\n", None),
        ("1,2e+00,0.5\n2,3.0E+01,1.25\n1e+00,30,2\n", None),
        ("# a b km\n" + CLEAN.replace(",", " "), "a,b,km"),
        ("x,0.5,1,2\ny,1.25,2,30\nz,2,1,30\n", "3,4,2"),
    ],
)
def test_tables_in_other_forms(example, text, columns):
    options = ["--columns", columns] if columns else []
    found = summary(example, save(example, text), *ENDS, *options)
    assert found == [(1.75, [1, 2, 30]), (2, [1, 30])]


def test_dimacs(example):
    name = save(example, DIMACS, "g.gr")
    assert summary(example, name, *ENDS) == [(1.75, [1, 2, 30]), (2, [1, 30])]
    assert summary(example, name, "--from", 1, "--to", 31) == []
    assert "unknown node '32'" in example.error(name, "--from", 1, "--to", 32)


def test_names_stay_text(example):
    name = save(example, '007,"São ""P"", \\",1\n"São ""P"", \\",7,1\n')
    assert summary(example, name, "--from", "007", "--to", 7) == [(2, ["007", 'São "P", \\', "7"])]


def test_names_that_look_like_something_else(example):
    name = save(example, "NA,1e5,1\n1e5,100000,1\n100000,7.50,1\n")
    assert summary(example, name, "--from", "NA", "--to", "7.50") == [
        (3, ["NA", "1e5", "100000", "7.50"])
    ]


def test_table_of_paths(example):
    name = save(example, CLEAN)
    assert example.text(name, *ENDS).splitlines() == [
        "path\tcost\tnodes",
        "1\t1.75\t1 > 2 > 30",
        "2\t2\t1 > 30",
        "There is no other loopless path.",
    ]
    assert example.text(name, "--from", 30, "--to", 1) == "There is no path.\n"


@pytest.mark.parametrize(
    ("first", "second", "total"),
    [
        ("0.1", "0.2", "0.3"),
        ("9007199254740993", "9999999999999999999", "10009007199254740992"),
        ("1e300", "2.5e299", "1.25e300"),
        ("1e-300", "0", "1e-300"),
        ("1.5", "1e-200", "1.5"),
        ("0.30000000000000004", "12345.678", "12345.97800000000000004"),
    ],
)
def test_costs_add_up_as_decimals(example, first, second, total):
    name = save(example, f"a,b,{first}\nb,c,{second}\n")
    (path,) = example.json(name, "--from", "a", "--to", "c", exact=True)["paths"]
    assert path["cost"] == Decimal(total)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("g.csv", CLEAN + "2,3,-1\n", "line 4: the cost -1 is negative"),
        ("g.csv", CLEAN + "2,3,nan\n", "line 4: the cost 'nan' is not a finite number"),
        ("g.csv", CLEAN + "2,3,1e999\n", "line 4: the cost '1e999' is not"),
        ("g.csv", CLEAN + "2,3\n", "line 4: the cost is missing"),
        ("g.csv", CLEAN + "2,3,1,5\n", "line 4: has 4 fields"),
        ("g.csv", "1,30,oops\n" + CLEAN, "line 1: names two nodes"),
        ("g.csv", CLEAN + "1,NA,0\nNA,30,0\n", "line 4: 'NA' marks a missing node"),
        ("g.csv", CLEAN + "a,#N/A,0\n", "line 4: '#N/A' marks a missing node"),
        ("g.csv", "1,2,1\n", "unknown node '30'"),
        ("g.csv", "", "found no rows"),
        ("g.csv", "id,a,b,km\n0,1,30,1\n", "--columns"),
        ("g.csv", "weight,a,b\n" + CLEAN, "another order"),
        ("g.csv", "from,to,length,time\n1,30,5,6\n", "more than three columns fit"),
        ("g.csv", "1;30;1,250\n", "line 1: the cost's comma"),
        ("g.csv", "1;30;1.250\n1;2;0,5\n", "line 2: the cost's comma"),
        ("g.csv", "1,#a,1\n#a,30,1\n" + CLEAN, "line 2: may be a comment or an arc"),
        ("g.mtx", "%%MatrixMarket matrix coordinate real symmetric\n30 1 2\n", "add --undirected"),
        ("g.txt", "% sym posweighted\n30 1 2\n", "add --undirected"),
        ("g.gr", DIMACS.replace("31 3", "31 4"), "announces 4 arcs but holds 3"),
        ("g.gr", DIMACS.replace("31 3", "29 3"), "line 5: unknown node '030'"),
        ("g.gr", DIMACS.replace("31 3", "31 4000000000"), "at most 536870912 arcs"),
        ("g.gr", "a 1 30 1\n", "line 1: an arc before"),
    ],
)
def test_bad_files(example, name, text, cause):
    assert cause in example.error(save(example, text, name), *ENDS)


def test_packed_files_are_named(example):
    (example.folder / "g.gr.gz").write_bytes(gzip.compress(DIMACS.encode()))
    with zipfile.ZipFile(example.folder / "g.xlsx", "w") as book:
        book.writestr("sheet", CLEAN)
    assert "gunzip" in example.error("g.gr.gz", *ENDS)
    assert "save the sheet as CSV" in example.error("g.xlsx", *ENDS)


def test_help_and_version(example):
    assert all(option in example.text("--help") for option in ("--undirected", "--device"))
    assert example.text("--version").startswith("unisort-kpaths ")


def test_bad_command_lines(example):
    name = save(example, "a,b,km\n" + CLEAN)
    assert "named 'miles'" in example.error(name, *ENDS, "--columns", "a,b,miles")
    assert "No such file" in example.error("absent.csv", *ENDS)
    assert "three names" in example.error(name, *ENDS, "--columns", "a,b", status=2)
    assert "-k takes" in example.error(name, *ENDS, "-k", 0, status=2)
    assert "--from and --to" in example.error(name, status=2)
