import os
import subprocess

import numpy as np
import pytest


class Unisort:
    """The command under test, run in a scratch folder."""

    def __init__(self, folder):
        self.folder = folder
        self.program = os.environ["UNISORT_COMMAND"]

    def run(self, *arguments, **options):
        options.setdefault("stdout", subprocess.PIPE)
        command = [self.program, *map(str, arguments)]
        return subprocess.run(
            command, cwd=self.folder, stderr=subprocess.PIPE, timeout=300, check=False, **options
        )

    def succeed(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout

    def fail(self, *arguments, status=1, **options):
        """The cause that a failing run gives, which must be one line."""
        done = self.run(*arguments, **options)
        assert done.returncode == status
        (line,) = done.stderr.decode(errors="replace").splitlines()
        assert line.startswith("unisort: ")
        assert not done.stdout
        return line

    def save(self, array, name="in.npy"):
        np.save(self.folder / name, array)
        return name

    def result(self, command, array, *arguments):
        self.succeed(command, self.save(array), "-o", "out.npy", *arguments)
        return np.load(self.folder / "out.npy")

    def results(self, command, array, options, *arguments):
        """The arrays written to the files that these options name."""
        files = [part for option in options for part in (option, f"out{option}.npy")]
        self.succeed(command, self.save(array), *files, *arguments)
        return [np.load(self.folder / name) for name in files[1::2]]

    def files(self):
        return {path.name for path in self.folder.iterdir()}


@pytest.fixture
def unisort(tmp_path):
    return Unisort(tmp_path)
