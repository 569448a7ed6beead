"""The installed library, used as the manual says."""

import os
import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent


def run(*command, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode == 77:
        pytest.skip(done.stdout)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def libdir(tmp_path_factory):
    root = tmp_path_factory.mktemp("root")
    run("meson", "install", "--no-rebuild", "-C", os.environ["UNISORT_BUILD"], DESTDIR=root)
    return next(root.rglob("libunisort-mpi.so")).parent


def test_only_its_own_functions_are_exported(libdir):
    listing = run("nm", "-D", "--defined-only", "--format=posix", libdir / "libunisort-mpi.so")
    assert listing.split()[::4] == [
        "unisort_mpi_last_error",
        "unisort_mpi_share_of",
        "unisort_mpi_sort",
    ]


def test_the_core_does_not_need_mpi(libdir):
    assert "mpi" not in run("readelf", "--dynamic", libdir / "libunisort.so")
    assert "mpi" not in (libdir / "pkgconfig/unisort.pc").read_text()


def test_the_program_of_the_manual(libdir, tmp_path):
    manual = (HERE / "../../docs/mpi.md").read_text()
    source, program = tmp_path / "main.c", tmp_path / "main"
    source.write_text(re.search(r"```c\n(.*?)```", manual, re.DOTALL)[1])
    prefix = next(folder for folder in libdir.parents if (folder / "include").is_dir())
    for name in ("unisort.pc", "unisort-mpi.pc"):
        text = (libdir / "pkgconfig" / name).read_text()
        (tmp_path / name).write_text(re.sub("(?m)^prefix=.*", f"prefix={prefix}", text))
    flags = run("pkg-config", "--cflags", "--libs", "unisort-mpi", PKG_CONFIG_PATH=tmp_path)
    run("cc", "-std=c99", "-Wall", "-Werror", source, "-o", program, *flags.split())
    lines = run(HERE / "launch.sh", "3", program, LD_LIBRARY_PATH=libdir).splitlines()
    assert sorted(lines) == re.findall(r"(?m)^rank \d has .*", manual)
