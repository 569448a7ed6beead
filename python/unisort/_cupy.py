"""CuPy arrays."""

from contextlib import AbstractContextManager

import cupy

from ._framework import NO_SCOPE, Array, Framework


class CuPy(Framework):
    name = "CuPy"
    module = cupy

    def gpu(self, x: Array) -> int:
        return int(x.data.device_id)

    def scope(self, x: Array) -> AbstractContextManager[object]:
        gpu = self.gpu(x)
        return NO_SCOPE if gpu == cupy.cuda.runtime.getDevice() else cupy.cuda.Device(gpu)

    def export(self, x: Array) -> object:
        # -1 asks for no ordering: the work goes on CuPy's own stream.
        return x.__dlpack__(stream=-1)

    def stream(self, gpu: int) -> int:
        return int(cupy.cuda.get_current_stream().ptr)

    def is_capturing(self) -> bool:
        return bool(cupy.cuda.get_current_stream().is_capturing())

    def contiguous(self, x: Array) -> Array:
        return x if x.flags.c_contiguous else x.copy()
