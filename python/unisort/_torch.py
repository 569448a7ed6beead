"""PyTorch tensors."""

from typing import Any

import torch
from torch.utils.dlpack import to_dlpack

from ._framework import Array, DType, Framework, Shape


class Torch(Framework):
    name = "PyTorch"
    module = torch

    def adopt(self, x: Any) -> Array:
        if x.requires_grad and torch.is_grad_enabled():
            raise RuntimeError(
                "the tensor requires grad, but unisort has no gradients; pass tensor.detach(), "
                "and gather with the indices if gradients must flow"
            )
        is_wrapper = type(x).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__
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

    def export(self, x: Array) -> object:
        # Unlike Tensor.__dlpack__(), this orders no streams, and takes a fraction of the time.
        return to_dlpack(x)

    def stream(self, gpu: int) -> int:
        # What PyTorch's compiled kernels use. current_stream() takes as long as a launch.
        return int(torch._C._cuda_getCurrentRawStream(gpu))

    def is_capturing(self) -> bool:
        return bool(torch.cuda.is_current_stream_capturing())

    def empty(self, like: Array, shape: Shape, dtype: DType) -> Array:
        return like.new_empty(*shape, dtype=dtype)  # a tuple takes twice as long to parse

    def contiguous(self, x: Array) -> Array:
        return x.contiguous()

    def from_numpy(self, like: Array, x: Array) -> Array:
        return torch.tensor(x, device=like.device)

    def is_integer(self, dtype: DType) -> bool:
        return not (dtype.is_floating_point or dtype.is_complex or dtype is torch.bool)

    def cast(self, x: Array, dtype: DType) -> Array:
        return x.to(dtype)

    def head(self, x: Array, length: int) -> Array:
        return x[:length].clone()

    def take_along_axis(self, x: Array, indices: Array, axis: int) -> Array:
        return torch.take_along_dim(x, indices, axis)
