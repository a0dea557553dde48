"""One compiled subgraph, as the rest of the graph calls it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from qfft._native import Kernel
from qfft._types import Array
from qfft.torch._tensors import from_numpy, to_numpy

# Where each axis of a tensor lies in a kernel's array, or None if they agree.
Order = list[int] | None


@dataclass
class Variant:
    kernel: Kernel
    arguments: list[tuple[int, Order]]
    """For each of the kernel's arguments, the operand that it is."""


@dataclass
class Result:
    dtype: torch.dtype
    order: Order
    is_conj: bool
    """Whether eager mode gives a lazy conjugate, which decides what later views allow and share."""

    def wrap(self, array: Array) -> torch.Tensor:
        tensor = from_numpy(
            array if self.order is None else array.transpose(self.order), self.dtype
        )
        return tensor.conj() if self.is_conj else tensor


class SubgraphCall(torch.nn.Module):  # type: ignore[misc]
    """Parameters are compiled in, for as long as they keep the bits that they had."""

    def __init__(
        self,
        variant: Variant,
        frozen: dict[int, Array],
        thaw: Callable[[], Variant],
        results: Sequence[Result],
    ) -> None:
        super().__init__()
        # One attribute, so that another thread never sees half of a change.
        self._state = variant, {i: (array.shape, array.tobytes()) for i, array in frozen.items()}
        self._thaw = thaw
        self._results = results

    def forward(self, *operands: Any) -> list[torch.Tensor]:
        variant, frozen = self._state
        # A version counter would miss a write through `.data` or NumPy.
        if not all(_has_bits(operands[i], *kept) for i, kept in frozen.items()):
            variant = self._thaw()
            self._state = variant, {}
        arrays = variant.kernel(*[_pass(operands[i], order) for i, order in variant.arguments])
        if len(self._results) == 1:
            arrays = [arrays]
        return [result.wrap(array) for array, result in zip(arrays, self._results, strict=True)]


def _has_bits(tensor: torch.Tensor, shape: tuple[int, ...], bits: bytes) -> bool:
    array = to_numpy(tensor.contiguous())
    return array.shape == shape and array.nbytes == len(bits) and bits.startswith(array.data)


def _pass(operand: Any, order: Order) -> Any:
    if isinstance(operand, int):
        return operand
    return to_numpy((operand if order is None else operand.permute(order)).contiguous())
