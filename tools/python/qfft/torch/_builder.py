"""A builder that knows torch's formulas for its sizes."""

import dataclasses
import functools
import operator
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Literal

import torch

from qfft._ir import Builder, Dim, Size, Tensor, Unsupported, views
from qfft._ir.builder import maximum, minimum

_SIZE_OPS: dict[str, Callable[[Dim, Dim], Dim]] = {
    "Add": operator.add,
    "Mul": operator.mul,
    "FloorDiv": operator.floordiv,
    **dict.fromkeys(("Mod", "PythonMod"), lambda a, b: a - a // b * b),
    "Max": maximum,
    "Min": minimum,
}


def label_of(size: Any) -> Hashable:
    """A size as a number, or else as its formula."""
    if not isinstance(size, torch.SymInt):
        return int(size)
    return int(size.node.expr) if size.node.expr.is_number else size.node.expr


class TorchBuilder(Builder):
    """`dynamic_lengths` says what becomes of a size that a tuned kernel needs to know.

    To "guard" has Dynamo compile again for each value.
    """

    def __init__(self, dynamic_lengths: Literal["guard", "keep", "refuse"]) -> None:
        super().__init__()
        self._dynamic_lengths = dynamic_lengths
        self._sizes: dict[Hashable, Size] = {}
        self.origins: dict[Size, torch.SymInt] = {}
        self.symbols: dict[Any, Size] = {}
        """The sizes that no tensor gives, which have become arguments."""

    def size(self, size: Any) -> Dim:
        dim = self._evaluate(label_of(size))
        if isinstance(dim, Size):
            self.origins[dim] = size
        return dim

    def label(self, tensor: Tensor, labels: Sequence[Hashable]) -> Tensor:
        """Torch's formulas are always right, so sizes with the same one become one value."""
        shape = (
            self._sizes.setdefault(label, size)
            if isinstance(size, Size) and not isinstance(label, int | None)
            else size
            for size, label in zip(tensor.shape, labels, strict=True)
        )
        return dataclasses.replace(tensor, shape=tuple(shape))

    def adopt(self, tensor: Tensor, fake: torch.Tensor) -> Tensor:
        """Gives `tensor` all that torch knows of its sizes."""
        labels = [label_of(size) for size in fake.shape]
        pairs = list(zip(tensor.shape, labels, strict=True))
        if any(
            isinstance(mine, int) and isinstance(theirs, int) and mine != theirs
            for mine, theirs in pairs
        ):
            raise Unsupported("its shape would differ from torch's")
        tensor = self.label(
            views.cast(tensor, [n if isinstance(n, int) else size for size, n in pairs]), labels
        )
        self.origins |= {
            d: s for d, s in zip(tensor.shape, fake.shape, strict=True) if isinstance(d, Size)
        }
        return tensor

    def prefer_static(self, size: Dim) -> Dim:
        if isinstance(size, int) or self._dynamic_lengths == "keep":
            return size
        origin = self.origins.get(size)
        if origin is None or self._dynamic_lengths == "refuse":
            raise Unsupported("a length is known only at run time")
        return int(origin)

    def spatial(self, values: Sequence[Dim], count: int, role: str) -> list[int]:
        """A constant for each of `count` axes. One value stands for them all."""
        fixed = [self.require_static(value, role) for value in values]
        return fixed * count if len(fixed) == 1 else fixed

    def unify(self, left: Dim, right: Dim) -> Dim:
        self.refuse_hidden_one(left)
        self.refuse_hidden_one(right)
        # Torch has checked that they are equal.
        return left if isinstance(left, int) else right

    def refuse_hidden_one(self, size: Dim) -> None:
        """A formula such as `n // 4` stays dynamic when it is 1, and yet torch broadcasts it."""
        if isinstance(size, Size) and size in self.origins and self.origins[size].node.hint == 1:
            raise Unsupported("a dynamic size is 1, and may broadcast")

    def _evaluate(self, formula: Any) -> Dim:
        if isinstance(formula, int) or formula.is_Integer:
            return int(formula)
        if formula in self._sizes:
            return self._sizes[formula]
        if formula.is_Symbol:
            self._sizes[formula] = self.symbols[formula] = self.index_argument()
            return self._sizes[formula]
        if type(formula).__name__ not in _SIZE_OPS:
            raise Unsupported(f"the size {formula}")
        return functools.reduce(
            _SIZE_OPS[type(formula).__name__], map(self._evaluate, formula.args)
        )
