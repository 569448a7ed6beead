"""Volumes whose indices need more than 32 bits."""

import os

import numpy as np
import pytest

pytestmark = pytest.mark.skipif(
    os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") < 12e9,
    reason="the files are sparse, but reading one takes 5 GB",
)


def test_indices_past_32_bits(example):
    volume = np.lib.format.open_memmap(example.folder / "in.npy", "w+", "u1", (2323, 1360, 1360))
    volume[[0, -1, -1], -1, [0, -2, -1]] = 1
    volume.flush()
    assert example.json("in.npy")["counts"] == [3, *[2] * 11, 1]


def test_a_blank_volume_of_that_size(example):
    np.lib.format.open_memmap(example.folder / "in.npy", "w+", "u1", (2293, 1360, 1360)).flush()
    assert "no foreground" in example.error("in.npy")
