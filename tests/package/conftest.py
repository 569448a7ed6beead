import os
import shutil
import subprocess
from pathlib import Path

import pytest


def run_command(*command, cwd=None, **variables):
    """Its standard output. A tool that this machine lacks skips the test."""
    if "/" not in str(command[0]) and not shutil.which(command[0]):
        pytest.skip(f"this test needs {command[0]}")
    inherited = {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=inherited | {name: str(value) for name, value in variables.items()},
        capture_output=True,
        text=True,
        timeout=900,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="session")
def run():
    return run_command


@pytest.fixture(scope="session")
def version():
    return os.environ["UNISORT_VERSION"]


@pytest.fixture
def user(tmp_path):
    """A project outside the checkout."""
    folder = shutil.copytree(Path(__file__).parent / "user", tmp_path / "user")
    shutil.copy(folder / "main.c", folder / "main.cpp")
    return folder


@pytest.fixture
def check_program(version):
    def check(path, is_static, **variables):
        assert run_command(path, **variables) == f"{version}: -1 2.5 7\n"
        assert ("libunisort" in run_command("readelf", "--dynamic", path)) != is_static

    return check


@pytest.fixture
def check_programs(check_program):
    """Those that the user's build files make."""

    def check(folder):
        for name in ("c_shared", "cpp_shared", "c_static"):
            check_program(folder / name, is_static=name.endswith("static"))

    return check
