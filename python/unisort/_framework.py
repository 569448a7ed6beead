"""What a call needs from the library that owns its arrays."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _native

if TYPE_CHECKING:
    from ._recipe import Recipe

# The frameworks are optional, and their arrays share no type.
Array: TypeAlias = Any
DType: TypeAlias = Any
Shape: TypeAlias = tuple[int, ...]

# Places in _native.Arrays.
KEYS_IN, VALUES_IN, OFFSETS, KEYS_OUT, VALUES_OUT, INDICES, COUNTS, RUN_COUNT, WORKSPACE = range(9)

NO_SCOPE = nullcontext()


def wastes_memory(x: Array, length: int) -> bool:
    """Whether a view of the first items would keep enough alive to be worth a copy."""
    return bool(length < len(x) // 2 and x.nbytes > 1 << 16)


class Framework(ABC):
    """The methods that are not abstract suit a library that follows NumPy's interface."""

    name: str
    module: Any
    """The framework's namespace of array functions and types."""

    def adopt(self, x: Any) -> Array:
        """Checks an argument, and gives it as a plain array."""
        return x

    @abstractmethod
    def gpu(self, x: Array) -> int | None:
        """CUDA's number for the array's device, or None for the host."""

    def scope(self, x: Array) -> AbstractContextManager[object]:
        """The methods below are called in this, for arrays on the device of `x`."""
        return NO_SCOPE

    def run(
        self, recipe: "Recipe", keys: Array, values: Array, offsets: Array, in_place: bool
    ) -> list[Array]:
        """Gives the recipe's outputs for inputs that have been through contiguous()."""
        empty, export = self.empty, self.export
        arrays: list[object] = [None] * (WORKSPACE + 1)
        results = []
        for place, shape, dtype in recipe.outputs:
            result = keys if in_place and place == KEYS_OUT else empty(keys, shape, dtype)
            arrays[place] = export(result)
            results.append(result)
        if not recipe.has_work:
            return results

        arrays[KEYS_IN] = export(keys)
        if values is not None:
            arrays[VALUES_IN] = export(values)
        if offsets is not None:
            arrays[OFFSETS] = export(offsets)
        gpu = recipe.gpu
        if gpu is None:
            _native.run_host(recipe.problem, arrays, recipe.device)
            return results

        # The frameworks reuse freed memory in stream order, so the workspace may go at once.
        if recipe.workspace_bytes:
            arrays[WORKSPACE] = export(empty(keys, (recipe.workspace_bytes,), self.module.uint8))
        _native.run_plan(recipe.plan, arrays, gpu, self.stream(gpu))
        return results

    def export(self, x: Array) -> object:
        """A buffer or a DLPack capsule, whose items are ready for work on `stream()`."""
        return x

    def stream(self, gpu: int) -> int:
        return 0

    def is_capturing(self) -> bool:
        """Whether the stream is recording a CUDA graph, and so cannot be waited for."""
        return False

    def empty(self, like: Array, shape: Shape, dtype: DType) -> Array:
        return self.module.empty(shape, dtype)

    @abstractmethod
    def contiguous(self, x: Array) -> Array:
        """`x` itself if it is in C order, and otherwise a copy that is."""

    def from_numpy(self, like: Array, x: Array) -> Array:
        return self.module.asarray(x)

    def is_integer(self, dtype: DType) -> bool:
        return bool(dtype.kind in "iu")

    def is_plain(self, dtype: DType) -> bool:
        """Whether an item can be moved as `itemsize` bytes."""
        return not getattr(dtype, "hasobject", False)

    def cast(self, x: Array, dtype: DType) -> Array:
        return x.astype(dtype, copy=False)

    def head(self, x: Array, length: int) -> Array:
        """The start of a 1-D output, without much memory for the rest."""
        return x[:length].copy() if wastes_memory(x, length) else x[:length]

    def take_along_axis(self, x: Array, indices: Array, axis: int) -> Array:
        return self.module.take_along_axis(x, indices, axis)
