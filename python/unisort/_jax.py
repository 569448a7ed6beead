"""JAX arrays. JAX shows no stream, so a call waits for its inputs and for its own work."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import jax
import jax.numpy as jnp

from . import _native
from ._framework import Array, DType, Framework, Shape


class Jax(Framework):
    name = "JAX"
    module = jnp
    has_streams = False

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

    def export(self, x: Array) -> object:
        return x.block_until_ready().__dlpack__()

    def empty(self, like: Array, shape: Shape, dtype: DType) -> Array:
        # JAX has no writable arrays. But a result has a buffer of its own, and this one is filled
        # before anything has read it or could have kept a copy.
        (device,) = like.devices()
        return jnp.empty(shape, dtype, device=device if like.committed else None)

    def contiguous(self, x: Array) -> Array:
        return x if _native.is_contiguous(self.export(x)) else jnp.array(x, copy=True)

    def head(self, x: Array, length: int) -> Array:
        return x[:length]
