"""What `meson install` gives, from the build under test, and moved away from its prefix."""

import os
import re
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def libdir(run, tmp_path_factory):
    root = tmp_path_factory.mktemp("root")
    run("meson", "install", "-C", os.environ["UNISORT_BUILD"], "--no-rebuild", "--destdir", root)
    (archive,) = root.rglob("libunisort.a")
    return archive.parent


@pytest.fixture(scope="module")
def prefix(libdir):
    return next(folder for folder in libdir.parents if (folder / "include").is_dir())


def test_the_shared_library_has_a_version_and_needs_no_driver(run, libdir, version):
    assert (libdir / "libunisort.so").resolve().name == f"libunisort.so.{version}"
    dynamic = run("readelf", "--dynamic", libdir / "libunisort.so")
    assert f"soname: [libunisort.so.{version.split('.')[0]}]" in dynamic
    assert not re.search("cuda|OpenCL|R(UN)?PATH", dynamic)


@pytest.mark.parametrize(("name", "table"), [("libunisort.so", "-D"), ("libunisort.a", "-g")])
def test_the_symbols_are_those_of_the_headers(run, prefix, libdir, name, table):
    headers = "".join(
        path.read_text()
        for path in (prefix / "include/unisort").iterdir()
        if "mpi" not in path.name
    )
    declared = set(re.findall(r"^UNISORT_API [^(]*?(unisort_\w+)\(", headers, re.MULTILINE))
    listing = run("nm", table, "--defined-only", libdir / name)
    assert "unisort_sort" in declared
    assert set(re.findall(r"^\w+ \w (\S+)$", listing, re.MULTILINE)) == declared


def test_the_commands(run, prefix, libdir, version):
    assert (
        run(prefix / "bin/unisort", "--version", LD_LIBRARY_PATH=libdir) == f"unisort {version}\n"
    )
    assert "program" in run(prefix / "bin/unisort-embed", "--help")


@pytest.mark.parametrize(
    ("compiler", "standard", "source", "is_static"),
    [
        ("cc", "c99", "main.c", False),
        ("c++", "c++11", "main.cpp", False),
        ("cc", "c11", "main.c", True),
    ],
)
def test_pkg_config(
    run, prefix, libdir, user, check_program, compiler, standard, source, is_static
):
    query = ["pkg-config", f"--define-variable=prefix={prefix}", "--cflags", "--libs", "unisort"]
    flags = run(*query, *["--static"] * is_static, PKG_CONFIG_PATH=libdir / "pkgconfig")
    if is_static:
        flags = flags.replace("-lunisort", "-l:libunisort.a")
    strict = [f"-std={standard}", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    run(compiler, *strict, source, *flags.split(), cwd=user)
    check_program(user / "a.out", is_static, LD_LIBRARY_PATH=libdir)


def test_cmake(run, prefix, user, version, check_programs):
    configure = ["cmake", "-G", "Ninja", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}"]
    run(*configure, f"-DWANTED={version}", cwd=user)
    run("cmake", "--build", "build", cwd=user)
    check_programs(user / "build")
    with pytest.raises(AssertionError, match="compatible"):
        run(*configure, "-DWANTED=99", cwd=user)


def test_the_manuals_project_with_a_kernel(run, prefix, libdir, tmp_path):
    page = (Path(__file__).resolve().parents[2] / "docs/kernels.md").read_text()
    blocks = re.findall(r"^```\w+\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
    for name, text in zip(["squares.cl", "main.c", "meson.build"], blocks, strict=False):
        (tmp_path / name).write_text(text)
    settings = (libdir / "pkgconfig/unisort.pc").read_text()
    (tmp_path / "unisort.pc").write_text(re.sub("^prefix=.*", f"prefix={prefix}", settings))

    path = f"{prefix}/bin:{os.environ['PATH']}"
    run("meson", "setup", "build", cwd=tmp_path, PATH=path, PKG_CONFIG_PATH=tmp_path)
    run("meson", "compile", "-C", "build", cwd=tmp_path)
    assert f"prints `{run(tmp_path / 'build/squares').strip()}`" in page
