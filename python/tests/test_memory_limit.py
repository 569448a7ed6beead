"""Host arrays that go through the device in chunks."""

import re
import signal

import numpy as np
import pytest

import unisort

KEYS = np.random.default_rng(1).integers(0, 1000, 3_000_000).astype(np.float32)
ORDER = np.argsort(KEYS, kind="stable")


@pytest.fixture(scope="module")
def limited():
    """Twice what the library asks for, which is far less than the keys take."""
    with pytest.raises(MemoryError, match="1024 bytes is too small") as refusal:
        unisort.argsort(KEYS, device="cpu", memory_limit="1K")
    limit = 2 * 1024 * int(re.search(r"(\d+)K$", str(refusal.value))[1])
    assert limit < KEYS.nbytes
    return {"device": "cpu", "memory_limit": limit}


def test_results_are_the_same(limited):
    assert np.array_equal(unisort.sort(KEYS, **limited), KEYS[ORDER])
    assert np.array_equal(unisort.argsort(KEYS, **limited), ORDER)
    assert np.array_equal(unisort.sort_by_key(KEYS, np.arange(KEYS.size), **limited)[1], ORDER)
    _, indices = unisort.topk(KEYS, 500_000, largest=False, **limited)
    assert np.array_equal(indices, ORDER[:500_000])
    columns = KEYS.reshape(-1, 2)  # their copy is sorted in place
    assert np.array_equal(unisort.sort(columns, axis=0, **limited), np.sort(columns, axis=0))


def test_unique_must_fit(limited):
    with pytest.raises(MemoryError, match="cannot work in chunks"):
        unisort.unique(KEYS, **limited)


@pytest.mark.parametrize("limit", [0, -1, 1.5, True, "4 GB", "", 2**64])
def test_bad_limits_are_refused(limit):
    with pytest.raises(ValueError, match="memory limit"):
        unisort.sort([2, 1], memory_limit=limit)


def test_the_variable_is_the_default(monkeypatch):
    monkeypatch.setenv("UNISORT_MEMORY_LIMIT", "1K")
    with pytest.raises(MemoryError, match="too small"):
        unisort.sort(KEYS)
    assert unisort.sort(KEYS, memory_limit="1G")[0] == 0


def test_an_interrupt_ends_a_call_in_chunks(limited):
    """A handler runs more than once in one call only if the library lets it."""
    calls = []

    def interrupt(*_):
        calls.append(None)
        if len(calls) == 5:
            raise KeyboardInterrupt

    before = signal.signal(signal.SIGALRM, interrupt)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
        with pytest.raises(KeyboardInterrupt):
            unisort.argsort(KEYS, **limited)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
