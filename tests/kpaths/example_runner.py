"""Fixtures for the tests of the example programs, loaded as a pytest plugin."""

import json
import os
import subprocess
from decimal import Decimal
from functools import cache
from pathlib import Path

import pytest

UNDER_OCLGRIND = "OCLGRIND_DATA_RACES" in os.environ


class Example:
    """The program under test, run in a scratch folder."""

    def __init__(self, folder, environment):
        self.folder = folder
        self.environment = os.environ | environment

    def run(self, *arguments):
        command = [os.environ["UNISORT_EXAMPLE"], *map(str, arguments)]
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            close_fds=False,  # Oclgrind's log is one
            timeout=900,
            check=False,
        )
        if "and build again" in done.stderr:
            pytest.skip(done.stderr)
        return done

    def text(self, *arguments):
        done = self.run(*arguments)
        assert done.returncode == 0, done.stderr
        assert UNDER_OCLGRIND or not done.stderr
        return done.stdout

    def json(self, *arguments, exact=False):
        return json.loads(self.text(*arguments, "--json"), parse_float=Decimal if exact else float)

    def error(self, *arguments, status=1):
        done = self.run(*arguments)
        assert (done.returncode, done.stdout) == (status, "")
        return done.stderr


@cache
def environments():
    """Every device, and the CPU once more with the launches of a GPU."""
    if UNDER_OCLGRIND:
        return {"oclgrind": {"UNISORT_EMULATE_GPU": "1"}}
    listing = subprocess.check_output([os.environ["UNISORT_COMMAND"], "devices"], text=True)
    names = [line.split()[0] for line in listing.splitlines() if ":" in line.split()[0]]
    found = {name: {"UNISORT_DEVICE": name} for name in names}
    if " CPU " in listing:
        found["emulated"] = {"UNISORT_DEVICE": "cpu", "UNISORT_EMULATE_GPU": "1"}
    return found


@pytest.fixture
def example(tmp_path):
    """On the default device."""
    return Example(tmp_path, {})


@pytest.fixture
def everywhere(tmp_path):
    """Runs the program on every device, and gives the JSON on which they must all agree."""

    def run(*arguments, **options):
        first, *others = (
            Example(tmp_path, environment).json(*arguments, **options)
            for environment in environments().values()
        )
        assert all(other == first for other in others)
        return first

    return run


@pytest.fixture
def data():
    if "UNISORT_TEST_DATA" not in os.environ:
        pytest.skip("UNISORT_TEST_DATA is not set")
    return Path(os.environ["UNISORT_TEST_DATA"]).resolve()
