"""Where the result goes, and what a failed run leaves behind."""

import contextlib
import io
import os
import pty
import resource
import signal
import stat
import subprocess
from pathlib import Path

import numpy as np
import pytest

KEYS = np.float32([3, 1, 2])


def is_sorted(source):
    return np.load(io.BytesIO(source) if isinstance(source, bytes) else source).tolist() == [
        1,
        2,
        3,
    ]


def test_the_output_may_be_the_input(unisort):
    unisort.succeed("sort", unisort.save(KEYS), "-o", "in.npy")
    assert is_sorted(unisort.folder / "in.npy")
    assert unisort.files() == {"in.npy"}


def test_permissions(unisort):
    output = unisort.folder / "out.npy"
    unisort.succeed("sort", unisort.save(KEYS), "-o", output, umask=0o027)
    assert stat.S_IMODE(output.stat().st_mode) == 0o640
    output.chmod(0o604)
    unisort.succeed("sort", "in.npy", "-o", output)
    assert stat.S_IMODE(output.stat().st_mode) == 0o604


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write to any file")
def test_a_read_only_file_is_not_replaced(unisort):
    (unisort.folder / unisort.save(KEYS)).chmod(0o444)
    assert "Permission denied" in unisort.fail("sort", "in.npy", "-o", "in.npy")


@pytest.mark.parametrize("target_exists", [False, True])
def test_symbolic_links_are_followed(unisort, target_exists):
    inner = unisort.folder / "inner"
    inner.mkdir()
    (unisort.folder / "first").symlink_to("inner/second")
    (inner / "second").symlink_to("target.npy")
    if target_exists:
        (inner / "target.npy").touch()
    unisort.succeed("sort", unisort.save(KEYS), "-o", "first")
    assert (unisort.folder / "first").is_symlink()
    assert is_sorted(inner / "target.npy")


@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_standard_output_holds_only_the_array(unisort, name):
    done = unisort.run("sort", unisort.save(KEYS), "-o", name, "--explain")
    assert is_sorted(done.stdout)
    assert done.stderr.startswith(b"device: ")


def test_an_open_file_is_written_not_replaced(unisort):
    with (unisort.folder / "out.npy").open("w+b") as file:
        name = f"/dev/fd/{file.fileno()}"
        unisort.succeed("sort", unisort.save(KEYS), "-o", name, pass_fds=[file.fileno()])
        assert is_sorted(file)


def test_a_named_pipe(unisort):
    os.mkfifo(unisort.folder / "pipe")
    reader = os.open(unisort.folder / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    unisort.succeed("sort", unisort.save(KEYS), "-o", "pipe")
    assert is_sorted(os.read(reader, 1000))
    os.close(reader)


def test_a_terminal_gets_no_binary(unisort):
    ends = pty.openpty()
    assert "terminal" in unisort.fail("sort", unisort.save(KEYS), "-o", "-", stdout=ends[1])
    for end in ends:
        os.close(end)


def test_an_impossible_output_is_refused_before_the_input_is_read(unisort):
    assert "no/out.npy: cannot create" in unisort.fail("sort", "missing.npy", "-o", "no/out.npy")
    assert "Is a directory" in unisort.fail("sort", "missing.npy", "-o", ".")


def test_a_full_standard_output_is_an_error(unisort):
    with Path("/dev/full").open("wb") as full:
        assert "No space" in unisort.fail("sort", unisort.save(KEYS), stdout=full)
        assert "No space" in unisort.fail("sort", "in.npy", "-o", "-", stdout=full)


@pytest.fixture
def long_run(unisort):
    """The arguments of a run that writes 64 MB over an existing file."""
    (unisort.folder / "out.npy").write_bytes(b"precious")
    yield ["argsort", unisort.save(np.zeros(2**23, "u1")), "-o", "out.npy"]
    assert (unisort.folder / "out.npy").read_bytes() == b"precious"
    assert unisort.files() == {"in.npy", "out.npy"}


def test_a_failed_write_leaves_the_old_file(unisort, long_run):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**25, 2**25))

    assert "File too large" in unisort.fail(*long_run, preexec_fn=limit_files)


def test_an_interrupted_write_leaves_the_old_file(unisort, long_run):
    def bytes_written():
        with contextlib.suppress(FileNotFoundError):
            return sum(path.stat().st_size for path in unisort.folder.glob(".unisort-*"))

    process = subprocess.Popen([unisort.program, *long_run], cwd=unisort.folder)
    while process.poll() is None and not bytes_written():
        pass
    process.terminate()
    process.wait()
    if (unisort.folder / "out.npy").stat().st_size > 2**26:
        (unisort.folder / "out.npy").write_bytes(b"precious")
        pytest.skip("the run ended before it could be interrupted")
    assert process.returncode == -signal.SIGTERM


# Several outputs. With these keys the values take 2 MB and the indices 16.
@pytest.fixture
def two_outputs(unisort):
    """The start of a run that would replace out.npy, and must leave it as it was."""
    (unisort.folder / "out.npy").write_bytes(b"precious")
    yield ["topk", "-k", 2**21, unisort.save(np.zeros(2**21, "u1")), "-o", "out.npy", "--indices"]
    assert (unisort.folder / "out.npy").read_bytes() == b"precious"
    assert unisort.files() == {"in.npy", "out.npy"}


def test_a_failed_second_file_leaves_the_first(unisort, two_outputs):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**23, 2**23))

    assert "new.npy: cannot write" in unisort.fail(*two_outputs, "new.npy", preexec_fn=limit_files)
    assert "No space" in unisort.fail(*two_outputs, "/dev/full")


def test_a_closed_pipe_leaves_the_other_file(unisort, two_outputs):
    reader, writer = os.pipe()
    os.close(reader)
    assert unisort.run(*two_outputs, "-", stdout=writer).returncode == -signal.SIGPIPE
    os.close(writer)


@pytest.mark.parametrize("first_exists", [False, True])
def test_a_failed_rename_undoes_the_one_before(unisort, first_exists):
    first = unisort.folder / "first.npy"
    if first_exists:
        first.write_bytes(b"precious")
    os.mkfifo(unisort.folder / "pipe")
    command = [unisort.program, "topk", "-k1", "pipe", "-o", first, "--indices", "second"]
    with subprocess.Popen(command, cwd=unisort.folder, stderr=subprocess.PIPE) as process:
        # The input is opened after the outputs are checked.
        with (unisort.folder / "pipe").open("wb") as pipe:
            (unisort.folder / "second").mkdir()
            pipe.write((unisort.folder / unisort.save(KEYS)).read_bytes())
        assert b"second: cannot replace it" in process.communicate()[1]
    assert unisort.files() - {"first.npy"} == {"in.npy", "pipe", "second"}
    assert first.read_bytes() == b"precious" if first_exists else not first.exists()


def test_several_files_are_replaced(unisort):
    unisort.save([0], "out.npy")
    unisort.succeed("topk", "-k2", unisort.save(KEYS), "-o", "in.npy", "--indices", "out.npy")
    assert np.load(unisort.folder / "in.npy").tolist() == [3, 2]
    assert np.load(unisort.folder / "out.npy").tolist() == [0, 2]
    assert unisort.files() == {"in.npy", "out.npy"}


@pytest.mark.parametrize(
    "names", [("new", "./new"), ("new", "link"), ("in.npy", "./in.npy"), ("-", "/dev/stdout")]
)
def test_two_outputs_cannot_be_one_file(unisort, names):
    (unisort.folder / "link").symlink_to("new")
    cause = unisort.fail("topk", "-k1", unisort.save(KEYS), "-o", names[0], "--indices", names[1])
    assert "are one file" in cause
