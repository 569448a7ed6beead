"""JAX arrays. They must never be written to, so on a GPU the work is a callback within a compiled
program, which is lent its outputs. On the host it is done on NumPy's arrays."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.buffer_callback import buffer_callback

from . import _native
from ._framework import KEYS_IN, OFFSETS, VALUES_IN, WORKSPACE, Array, DType, Framework
from ._numpy import NUMPY
from ._recipe import MAX_RECIPES, Recipe


@lru_cache(maxsize=MAX_RECIPES)
def program_for(recipe: Recipe) -> Any:
    """Takes the keys, values and offsets, and queues the recipe's plan on JAX's stream."""
    written = {place: jax.ShapeDtypeStruct(shape, dtype) for place, shape, dtype in recipe.outputs}
    if recipe.workspace_bytes:
        written[WORKSPACE] = jax.ShapeDtypeStruct((recipe.workspace_bytes,), jnp.uint8)

    def submit(context: Any, outputs: dict[int, Any], inputs: dict[int, Any]) -> None:
        arrays: list[object] = [None] * (WORKSPACE + 1)
        for place, buffer in (inputs | outputs).items():
            arrays[place] = None if buffer is None else buffer.__dlpack__()
        assert recipe.gpu is not None
        _native.run_plan(recipe.plan, arrays, recipe.gpu, context.stream)

    def program(keys: Array, values: Array, offsets: Array) -> list[Array]:
        inputs = {KEYS_IN: keys, VALUES_IN: values, OFFSETS: offsets}
        outputs = buffer_callback(submit, written)(inputs)
        return [outputs[output.place] for output in recipe.outputs]

    return jax.jit(program)


class Jax(Framework):
    name = "JAX"
    module = jnp

    def adopt(self, x: Any) -> Array:
        if isinstance(x, jax.core.Tracer):
            raise TypeError("unisort cannot be traced; call it outside jit, grad and vmap")
        if len(x.devices()) != 1:
            raise ValueError("the array is spread over several devices; put it on one")
        return x

    def gpu(self, x: Array) -> int | None:
        (device,) = x.devices()
        if device.platform == "cpu":
            return None
        if device.platform == "gpu":
            return int(device.local_hardware_id)
        raise TypeError(f"the array is on {device}; only CPU and CUDA arrays are supported")

    @contextmanager
    def scope(self, x: Array) -> Iterator[None]:
        (device,) = x.devices()
        with jax.enable_x64(True), jax.default_device(device), jax.ensure_compile_time_eval():
            yield

    def contiguous(self, x: Array) -> Array:
        return x  # the layout is JAX's business until run()

    def run(
        self, recipe: Recipe, keys: Array, values: Array, offsets: Array, in_place: bool
    ) -> list[Array]:
        results: list[Array]
        if recipe.plan is not None:
            # The wait brings an error to the call that caused it.
            results = jax.block_until_ready(program_for(recipe)(keys, values, offsets))
            return results
        if recipe.has_work:
            keys_there, values, offsets = (
                x if x is None else NUMPY.contiguous(np.asarray(x)) for x in (keys, values, offsets)
            )
            results = NUMPY.run(recipe, keys_there, values, offsets, False)
        else:
            results = [np.empty(shape, dtype) for _, shape, dtype in recipe.outputs]
        return [jax.device_put(x, keys.device if keys.committed else None) for x in results]

    def is_plain(self, dtype: DType) -> bool:
        # Not random keys, nor the types of under a byte, which a GPU packs.
        return bool(getattr(dtype, "kind", "V") != "V" or dtype == jnp.bfloat16)

    def head(self, x: Array, length: int) -> Array:
        return x[:length]
