"""Building from a checkout, a git URL and the tarballs, with Meson and with pip.

Each builds the library afresh, so they leave out what takes longest. pip fetches the build
tools, as it does for a user.
"""

import hashlib
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--no-cache-dir"]
QUICK = ["direct=disabled", "cuda=disabled"]  # pip before 23.1 passes on only the last
QUICK_BUILD = [f"--config-settings=setup-args=-D{option}" for option in QUICK]


@pytest.fixture(scope="module")
def checkout(run, tmp_path_factory):
    """A repository of the working tree as it is now."""
    folder = tmp_path_factory.mktemp("checkout")
    git = ["git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    run(*git, "init")
    run(*git, f"--work-tree={PROJECT}", "add", "--all")
    run(*git, "commit", "--no-gpg-sign", "--no-verify", "--message=Snapshot")
    run(*git, "reset", "--hard")
    return folder


# ---- As a Meson subproject ----


@pytest.fixture
def check_subproject(run, user, check_programs):
    def check(source):
        (user / "subprojects").mkdir(exist_ok=True)
        wrap = f"{source}\n[provide]\ndependency_names = unisort\n"
        (user / "subprojects/unisort.wrap").write_text(wrap)
        run(
            "meson",
            "setup",
            "build",
            "--force-fallback-for=unisort",
            *(f"-Dunisort:{option}" for option in QUICK),
            cwd=user,
        )
        run("meson", "compile", "-C", "build", cwd=user)
        shutil.rmtree(user / "subprojects")  # the programs need nothing from the sources
        check_programs(user / "build")

    return check


def test_subproject_from_a_git_url(checkout, check_subproject):
    check_subproject(f"[wrap-git]\nurl = {checkout.as_uri()}\nrevision = HEAD")


def test_subproject_from_the_dist_tarball(run, checkout, tmp_path, version, check_subproject):
    run("meson", "setup", tmp_path / "build", checkout, "-Dcuda=disabled", "-Dtests=disabled")
    run("meson", "dist", "-C", tmp_path / "build", "--no-tests", "--formats=gztar")
    tarball = tmp_path / f"build/meson-dist/unisort-{version}.tar.gz"
    check_subproject(
        f"[wrap-file]\ndirectory = unisort-{version}\nsource_url = {tarball.as_uri()}\n"
        f"source_filename = {tarball.name}\n"
        f"source_hash = {hashlib.sha256(tarball.read_bytes()).hexdigest()}"
    )


# ---- With pip ----


@pytest.fixture(scope="module")
def build_tools(run, tmp_path_factory):
    """pip's variables for a folder of the build's requirements, which is filled once."""
    tomllib = pytest.importorskip("tomllib", reason="the package needs Python 3.11")
    pytest.importorskip("pip")
    requires = tomllib.loads((PROJECT / "pyproject.toml").read_text())["build-system"]["requires"]
    folder = tmp_path_factory.mktemp("wheels")
    try:
        run(*PIP, "download", "--retries=0", "--dest", folder, *requires, "patchelf")
    except AssertionError:
        pytest.skip("pip cannot fetch the build tools")
    return {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": folder, "PIP_COMPILE": "0"}


@pytest.fixture
def check_pip(run, build_tools, tmp_path, version):
    def check(source):
        site = tmp_path / "site"
        run(*PIP, "install", "--no-deps", "--target", site, *QUICK_BUILD, source, **build_tools)
        script = "import unisort as u; print(u.__file__, u.__version__, u.argsort([2.5, -1, 7]))"
        printed = run(sys.executable, "-c", script, cwd=tmp_path, PYTHONPATH=site)
        assert printed == f"{site}/unisort/__init__.py {version} [1 0 2]\n"
        return site

    return check


def test_pip_with_a_wheel_of_the_checkout(run, checkout, build_tools, tmp_path, check_pip):
    run(*PIP, "wheel", "--no-deps", "-w", tmp_path, *QUICK_BUILD, checkout, **build_tools)
    (wheel,) = tmp_path.glob("unisort-*-abi3-*.whl")
    names = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    sources = {f"unisort/{path.name}" for path in (checkout / "python/unisort").glob("*py*")}
    assert names == sources | {"unisort/_native.abi3.so"}

    extension = check_pip(wheel) / "unisort/_native.abi3.so"
    assert run("nm", "-D", "--defined-only", "--format=posix", extension).split()[::4] == [
        "PyInit__native"
    ]


def test_pip_with_a_git_url(checkout, check_pip):
    check_pip(f"git+{checkout.as_uri()}")


def test_pip_with_an_sdist(run, checkout, build_tools, tmp_path, check_pip):
    tools = tmp_path / "tools"
    run(*PIP, "install", "--target", tools, "meson-python", **build_tools)
    script = "import mesonpy, sys; mesonpy.build_sdist(sys.argv[1], {'setup-args': sys.argv[2]})"
    meson = tools / "bin/meson"
    run(
        sys.executable,
        "-c",
        script,
        tmp_path,
        "-Dcuda=disabled",
        cwd=checkout,
        PYTHONPATH=tools,
        MESON=meson,
    )
    (sdist,) = tmp_path.glob("unisort-*.tar.gz")
    check_pip(sdist)
