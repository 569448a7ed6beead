"""Arrays larger than the device, and the long runs that they make."""

import os
import pty
import re
import signal
import subprocess

import numpy as np
import pytest

KEYS = np.random.default_rng(1).integers(0, 1000, 3_000_000).astype("f4")
LIMITED = ("--device", "cpu", "--memory-limit")


@pytest.fixture
def limit(unisort):
    """Twice what the command asks for, which is far less than the keys take."""
    cause = unisort.fail("argsort", unisort.save(KEYS), *LIMITED, "1K")
    kib = 2 * int(re.search(r"1024 bytes is too small .* at least (\d+)K$", cause)[1])
    assert kib * 1024 < KEYS.nbytes
    return f"{kib}K"


def test_results_are_the_same_under_a_limit(unisort, limit):
    order = np.argsort(KEYS, kind="stable")
    assert np.array_equal(unisort.result("argsort", KEYS, *LIMITED, limit), order)
    assert np.array_equal(unisort.result("sort", KEYS, *LIMITED, limit), KEYS[order])
    assert "cannot work in chunks" in unisort.fail("unique", "in.npy", *LIMITED, limit)


def test_the_option_overrides_the_variable(unisort):
    line = ("sort", unisort.save(KEYS[:10]))
    env = {**os.environ, "UNISORT_MEMORY_LIMIT": "4 GB"}
    assert "UNISORT_MEMORY_LIMIT: '4 GB' is not a memory limit" in unisort.fail(*line, env=env)
    unisort.succeed(*line, "--memory-limit", "1G", env=env)
    assert "such as 512M" in unisort.fail(*line, "--memory-limit", "-1", status=2)


def start_on_a_terminal(unisort, *arguments):
    """The run waits for its input, and so is as long as the test likes."""
    screen, terminal = pty.openpty()
    command = [unisort.program, *arguments]
    process = subprocess.Popen(command, cwd=unisort.folder, stdin=subprocess.PIPE, stderr=terminal)
    os.close(terminal)
    return process, screen


def read_until(screen, pattern):
    """With no pattern, until the run ends."""
    text = b""
    try:
        while not (pattern and re.search(pattern, text)):
            text += os.read(screen, 1024)
    except OSError:
        assert not pattern
    return text


def test_a_long_run_shows_progress_and_wipes_it(unisort):
    process, screen = start_on_a_terminal(unisort, "sort", "-", "-o", "out.npy")
    text = read_until(screen, rb"unisort: reading \(1 s\)")
    process.communicate((unisort.folder / unisort.save(KEYS[:10])).read_bytes())
    text += read_until(screen, None)
    assert process.returncode == 0
    assert re.search(rb"\r +\r$", text)
    assert b"\n" not in text


def test_an_interrupt_between_chunks_leaves_no_output(unisort, limit):
    (unisort.folder / "out.npy").write_bytes(b"precious")
    process, screen = start_on_a_terminal(unisort, "argsort", "-", "-o", "out.npy", *LIMITED, limit)
    read_until(screen, rb"reading")
    process.stdin.write((unisort.folder / unisort.save(np.tile(KEYS, 10))).read_bytes())
    process.stdin.close()
    read_until(screen, rb"unisort: sorting, \d+% ")
    process.send_signal(signal.SIGINT)
    assert process.wait() == -signal.SIGINT
    assert (unisort.folder / "out.npy").read_bytes() == b"precious"
    assert unisort.files() == {"in.npy", "out.npy"}
