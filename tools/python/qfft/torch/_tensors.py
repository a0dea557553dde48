"""Torch's tensors, as the kernels take them."""

from typing import Any

import torch

from qfft._ir import Unsupported
from qfft._types import ELEMENTS, Array

_ELEMENTS = {getattr(torch, dtype.name): element for dtype, element in ELEMENTS.items()}
_ELEMENTS[torch.bfloat16] = "bf16"


def element_of(dtype: torch.dtype) -> str:
    if dtype not in _ELEMENTS:
        raise Unsupported(f"qfft has no type for {dtype}")
    return _ELEMENTS[dtype]


def to_numpy(tensor: torch.Tensor) -> Array:
    """Shares the tensor's memory where it can; bf16 is its bits."""
    if tensor.dtype == torch.bfloat16:
        tensor = tensor.detach().resolve_neg().view(torch.uint16)
    array: Array = tensor.numpy(force=True)
    return array


def from_numpy(array: Array, dtype: torch.dtype) -> torch.Tensor:
    tensor = torch.from_numpy(array)
    return tensor.view(dtype) if dtype == torch.bfloat16 else tensor


def memory_order(fake: torch.Tensor) -> list[int]:
    """The axes from the slowest to the fastest. Those of size 1, and broadcast ones, stay put."""

    def hint(size: Any) -> int:
        return int((size.node.hint or 0) if isinstance(size, torch.SymInt) else size)

    strides = [hint(stride) for stride in fake.stride()]
    movable = [axis for axis in range(fake.ndim) if hint(fake.shape[axis]) != 1 and strides[axis]]
    ranked = iter(sorted(movable, key=lambda axis: -strides[axis]))
    return [next(ranked) if axis in movable else axis for axis in range(fake.ndim)]
