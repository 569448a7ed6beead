"""Large NumPy results reuse the memory of earlier ones that have been dropped.

malloc() does so for small arrays, but takes large ones fresh from the kernel, and clearing those
pages takes longer than sorting short rows. A spare block stays ours only until memory runs short.
"""

import mmap
from collections import deque
from contextlib import suppress

import numpy as np

from ._framework import Array, DType, Shape

MIN_BYTES = 16 << 20
MAX_BYTES = 256 << 20
HUGE_PAGE_BYTES = 2 << 20

# Enough for the outputs and transposes of one call. A deque needs no lock, which would not be safe
# in a finalizer or across a fork.
spare_blocks: deque[mmap.mmap] = deque(maxlen=4)


def advise(block: mmap.mmap, advice: str) -> None:
    with suppress(AttributeError, OSError):  # a hint, which old kernels do not know
        block.madvise(getattr(mmap, advice))


def take_block(size: int) -> mmap.mmap:
    with suppress(IndexError):  # another thread took the last
        for _ in range(len(spare_blocks)):
            block = spare_blocks.popleft()
            if size <= len(block) <= size + size // 4:
                return block
            spare_blocks.append(block)
    try:
        block = mmap.mmap(-1, size + -size % HUGE_PAGE_BYTES, mmap.MAP_PRIVATE)
    except OSError as error:
        raise MemoryError(f"there is no room for an array of {size} bytes") from error
    advise(block, "MADV_HUGEPAGE")
    return block


class Lease:
    """The base of an array and of all its views."""

    def __init__(self, block: mmap.mmap, size: int) -> None:
        self.block = block
        self.__array_interface__ = np.frombuffer(block, np.uint8, size).__array_interface__

    def __del__(self) -> None:
        advise(self.block, "MADV_FREE")
        spare_blocks.append(self.block)


def empty(shape: Shape, dtype: DType) -> Array:
    fresh = np.empty(shape, dtype)  # which costs next to nothing while it is untouched
    size = fresh.nbytes
    if not MIN_BYTES <= size <= MAX_BYTES:
        return fresh
    return np.asarray(Lease(take_block(size), size)).view(dtype).reshape(shape)
