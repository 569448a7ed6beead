"""Threads, forks and imports."""

import subprocess
import sys
import textwrap
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import reference
from reference import assert_same, random_keys

import unisort


def output_of(script):
    command = [sys.executable, "-B", "-c", textwrap.dedent(script)]
    return subprocess.run(
        command, stdout=subprocess.PIPE, text=True, timeout=300, check=True
    ).stdout


def test_threads_sort_side_by_side():
    arrays = [random_keys((seed + 1, 500), "f4", seed) for seed in range(40)]
    with ThreadPoolExecutor(8) as pool:
        for x, order in zip(arrays, pool.map(unisort.argsort, arrays), strict=True):
            assert_same(order, reference.order(x))


def test_the_gil_is_released():
    """No thread is made to give way here, so the other runs only if the call lets it."""
    x = np.random.default_rng(0).random(1 << 20, "f4")
    unisort.sort(x)
    turns = 0
    done = threading.Event()

    def take_turns():
        nonlocal turns
        while not done.is_set():
            turns += 1
            time.sleep(1e-4)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    other = threading.Thread(target=take_turns)
    other.start()
    before = turns
    for _ in range(1000):
        unisort.sort(x)
        if turns > before:
            break
    after = turns
    done.set()
    other.join()
    sys.setswitchinterval(interval)
    assert after > before


FORK = """
    import multiprocessing, unisort
    {before}
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            print(pool.apply(unisort.sort, ([2, 1],)))
        except RuntimeError as error:
            print(error)
    print(unisort.sort([4, 3]))
"""


def test_a_child_forked_before_the_first_call_works():
    assert output_of(FORK.format(before="")) == "[1 2]\n[3 4]\n"


def test_a_child_forked_later_is_told_the_cure():
    child, parent = output_of(FORK.format(before="unisort.sort([2, 1])")).splitlines()
    assert "spawn" in child
    assert parent == "[3 4]"


def test_no_framework_is_imported():
    script = """
        import sys, unisort
        unisort.sort([2, 1])
        print({"torch", "cupy", "jax"} & set(sys.modules))
    """
    assert output_of(script) == "set()\n"


def test_calls_keep_no_reference():
    x = random_keys((4, 5), "f4")
    before = sys.getrefcount(x)
    unisort.sort(x)
    unisort.sort_by_key(x, x, 0)
    assert sys.getrefcount(x) == before
