"""PyTorch tensors."""

from typing import Any

import torch
from torch.utils.dlpack import to_dlpack

from ._framework import Array, DType, Framework, Shape, wastes_memory

PLAIN_DISPATCH = torch.Tensor.__torch_dispatch__


class Torch(Framework):
    name = "PyTorch"
    module = torch
    contiguous = staticmethod(torch.Tensor.contiguous)
    # Unlike Tensor.__dlpack__(), this orders no streams, and takes a fraction of the time.
    export = staticmethod(to_dlpack)

    def adopt(self, x: Any) -> Array:
        if x.requires_grad and torch.is_grad_enabled():
            raise RuntimeError(
                "the tensor requires grad, but unisort has no gradients; pass tensor.detach(), "
                "and gather with the indices if gradients must flow"
            )
        is_wrapper = type(x).__torch_dispatch__ is not PLAIN_DISPATCH
        if is_wrapper or x.layout is not torch.strided or x.is_nested:
            raise TypeError("only dense tensors are supported, not sparse, masked or nested ones")
        # DLPack would drop these lazy changes of sign.
        return x.resolve_neg().resolve_conj() if x.is_neg() or x.is_conj() else x

    def gpu(self, x: Array) -> int | None:
        if x.is_cuda:
            return int(x.get_device())
        if x.is_cpu:
            return None
        raise TypeError(f"the tensor is on {x.device}; only CPU and CUDA tensors are supported")

    def stream(self, gpu: int) -> int:
        # What PyTorch's compiled kernels use. current_stream() takes as long as a launch.
        return int(torch._C._cuda_getCurrentRawStream(gpu))

    def is_capturing(self) -> bool:
        return bool(torch.cuda.is_current_stream_capturing())

    def empty(self, like: Array, shape: Shape, dtype: DType) -> Array:
        return like.new_empty(*shape, dtype=dtype)  # a tuple takes twice as long to parse

    def from_numpy(self, like: Array, x: Array) -> Array:
        return torch.tensor(x, device=like.device)

    def is_integer(self, dtype: DType) -> bool:
        return not (dtype.is_floating_point or dtype.is_complex or dtype is torch.bool)

    def cast(self, x: Array, dtype: DType) -> Array:
        return x.to(dtype)

    def head(self, x: Array, length: int) -> Array:
        return x[:length].clone() if wastes_memory(x, length) else x.resize_(length)

    def take_along_axis(self, x: Array, indices: Array, axis: int) -> Array:
        return torch.take_along_dim(x, indices, axis)
