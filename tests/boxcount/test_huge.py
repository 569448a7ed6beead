"""More than 2^32 voxels."""

import os

import numpy as np
import pytest


def test_indices_past_32_bits(example):
    """A sparse file, but the program needs 5 GB to read it."""
    if os.sysconf("SC_AVPHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") < 8e9:
        pytest.skip("too little free memory")
    volume = np.lib.format.open_memmap(example.folder / "in.npy", "w+", "u1", (2323, 1360, 1360))
    volume[[0, -1, -1], -1, [0, -2, -1]] = 1
    volume.flush()
    assert example.json("in.npy")["counts"] == [3, *[2] * 11, 1]
