"""unisort-mpi-sort under mpirun, against NumPy."""

import io
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

LAUNCH = Path(__file__).with_name("launch.sh")
OLD = b"the output of an earlier run"


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def random_keys(dtype, count):
    keys = np.random.default_rng(count).normal(scale=40, size=count)
    if np.dtype(dtype).kind != "f":
        return keys.astype(np.int64).astype(dtype)
    keys[::7] = np.nan
    return keys.astype(dtype)


@pytest.fixture
def launch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(ranks, *arguments):
        done = subprocess.run(
            [LAUNCH, str(ranks), *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
        if done.returncode == 77:
            pytest.skip(done.stdout)
        return done

    return run


@pytest.fixture
def example():
    return os.environ["UNISORT_EXAMPLE"]


@pytest.fixture
def sort(launch, example):
    def run(ranks, keys, *options, source="in.npy", target="out.npy"):
        Path(source).write_bytes(npy(keys))
        done = launch(ranks, example, source, target, *options)
        assert (done.returncode, done.stdout) == (0, ""), done.stderr
        assert options or not done.stderr
        assert not list(Path(target).parent.glob(".*"))
        return Path(target).read_bytes(), done.stderr

    return run


@pytest.fixture
def refusal(launch, example):
    """The one message of a run that fails, and that must leave the folder as it was."""

    def run(*arguments, status=1):
        Path("out.npy").write_bytes(OLD)
        before = sorted(Path().rglob("*"))
        done = launch(3, example, *arguments)
        assert done.returncode == status, done.stderr
        assert Path("out.npy").read_bytes() == OLD
        assert sorted(Path().rglob("*")) == before
        assert done.stderr.count("unisort-mpi-sort: ") == 1
        return done.stderr

    return run


@pytest.mark.parametrize(
    ("ranks", "dtype", "count"),
    [
        (1, "<f4", 100_003),
        (2, "<f4", 100_003),
        (3, "<f4", 100_003),
        (1, ">i2", 1000),
        (2, ">u8", 4_200_001),  # each share is more than one block of the file
        (3, ">f8", 1000),
        (3, "?", 1000),
        (3, "<i4", 2),
        (2, "<i4", 0),
    ],
)
def test_the_bytes_are_numpys(sort, ranks, dtype, count):
    keys = random_keys(dtype, count)
    assert sort(ranks, keys)[0] == npy(np.sort(keys, kind="stable"))


def test_options_and_a_single_row(sort):
    keys = random_keys("<i4", 1001).reshape(1, -1)
    result, log = sort(3, keys, "--descending", "--device=cpu", "--verbose", "--time=2")
    assert result == npy(np.sort(keys)[:, ::-1].copy())
    assert "rank 2: 333 items from position 668, sorted on opencl:" in log
    assert log.count(" exchange ") == 2


def test_a_private_file_sorted_onto_itself_through_a_link(sort):
    keys = random_keys("<i4", 1000)
    Path("in.npy").touch(mode=0o600)
    Path("link.npy").symlink_to("in.npy")
    assert sort(2, keys, target="link.npy")[0] == npy(np.sort(keys))
    assert Path("link.npy").is_symlink()
    assert Path("in.npy").stat().st_mode & 0o777 == 0o600


def test_long_names_with_colons_and_blanks(sort):
    folder = Path("nfs:12:30 run" + "x" * 200, "y" * 200)
    folder.mkdir(parents=True)
    keys = random_keys("<i4", 1000)
    result, _ = sort(2, keys, source=folder / ("z" * 250), target=folder / "out.npy")
    assert result == npy(np.sort(keys))
    assert len(list(folder.iterdir())) == 2


GOOD = npy(np.arange(100))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (GOOD[:-1], "truncated: the header promises 800 bytes"),
        (GOOD + GOOD, "more data follows"),
        (b"3,1,2\n", "not a .npy file"),
        (npy(np.zeros((2, 3))), "(2, 3) has several rows"),
    ],
    ids=["truncated", "two arrays", "text", "rows"],
)
def test_bad_inputs(refusal, content, words):
    Path("in.npy").write_bytes(content)
    message = refusal("in.npy", "out.npy")
    assert "in.npy: " in message
    assert words in message


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("missing.npy out.npy", 1, "missing.npy: No such file"),
        ("pipe out.npy", 1, "pipe: this is not a regular file"),
        ("in.npy pipe", 1, "pipe: this is not a regular file"),
        ("in.npy missing/out.npy", 1, "cannot create a file in its folder"),
        ("in.npy out.npy --device opencl:99", 1, "rank 0: there is no device opencl:99"),
        ("in.npy out.npy --fast", 2, "--fast is no option"),
        ("in.npy", 2, "name IN.npy and OUT.npy"),
    ],
)
def test_bad_arguments(refusal, arguments, status, words):
    Path("in.npy").write_bytes(GOOD)
    os.mkfifo("pipe")
    assert words in refusal(*arguments.split(), status=status)


def test_a_rank_that_sees_other_files(refusal, example):
    Path("elsewhere").mkdir()
    Path("in.npy").write_bytes(GOOD)
    files = ["in.npy", "out.npy"]
    last_rank = [":", "-n", "1", "--wdir", Path("elsewhere").resolve(), example, *files]
    assert "rank 3: in.npy: cannot open it on this host" in refusal(*files, *last_rank)
    Path("elsewhere/in.npy").write_bytes(npy(np.arange(200)))
    assert "is not the one that rank 0 sees" in refusal(*files, *last_rank)
    Path("elsewhere/in.npy").write_bytes(GOOD)
    assert "rank 3: out.npy: cannot open it on this host" in refusal(*files, *last_rank)


def test_a_write_that_fails_on_one_rank(refusal, example):
    np.save("in.npy", np.zeros(16 << 20, np.uint8))
    files = ["in.npy", "out.npy"]
    last_rank = [":", "-n", "1", "prlimit", f"--fsize={14 << 20}", example, *files]
    assert "rank 3: out.npy: cannot write" in refusal(*files, *last_rank)


def test_help_is_printed_once(launch, example):
    done = launch(2, example, "--help")
    assert (done.returncode, done.stdout.count("Usage:")) == (0, 1)
