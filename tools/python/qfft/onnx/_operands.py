"""A node as its rule sees it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from onnx import helper

from qfft._ir import Builder, Tensor, Unsupported
from qfft.onnx._graph import Graph, Node


class Parameters:
    """The attributes and the constant inputs."""

    def __init__(self, graph: Graph, node: Node) -> None:
        self.opset = graph.opset
        self.output_count = len(node.proto.output)
        self._graph = graph
        self._names = dict(enumerate(node.proto.input))
        self._attributes = {a.name: helper.get_attribute_value(a) for a in node.proto.attribute}

    def attribute(self, name: str, default: Any = None) -> Any:
        value = self._attributes.get(name, default)
        return value.decode() if isinstance(value, bytes) else value

    def numbers(self, name: str, position: int) -> list[Any] | None:
        """What older opsets hold in the attribute `name`, and newer ones in a constant input."""
        if name in self._attributes:
            return list(np.ravel(self._attributes[name]).tolist())
        if not (source := self._names.get(position)):
            return None
        if not self._graph.is_constant(source):
            hint = "; fix that input as a constant" if source in self._graph.inputs else ""
            raise Unsupported(f"its {name} '{source}' is not constant{hint}")
        return list(self._graph.value(source).ravel().tolist())

    def number(self, name: str, position: int, default: Any = None) -> Any:
        numbers = self.numbers(name, position)
        if numbers is not None and len(numbers) != 1:
            raise Unsupported(f"its {name} is not one number")
        return default if numbers is None else numbers[0]

    def slices(self) -> list[tuple[int, int, int, int]]:
        """The axis, start, end and step of each range of a `Slice`."""
        starts, ends = self.numbers("starts", 1) or [], self.numbers("ends", 2) or []
        axes = self.numbers("axes", 3) or range(len(starts))
        steps = self.numbers("steps", 4) or [1] * len(starts)
        return [
            # ONNX Runtime takes the largest integers for "to the end" in either direction.
            (axis, start, -(2**63) if step < 0 and end in (2**31 - 1, 2**63 - 1) else end, step)
            for axis, start, end, step in zip(axes, starts, ends, steps, strict=True)
        ]

    def margins(self, rank: int) -> list[tuple[int, int, int]]:
        """The axis and the two margins of each range of a `Pad`."""
        pads, axes = self.numbers("pads", 1) or [], self.numbers("axes", 3) or range(rank)
        return list(zip(axes, pads[: len(axes)], pads[len(axes) :], strict=True))


class Operands(Parameters):
    def __init__(
        self, graph: Graph, node: Node, builder: Builder, get: Callable[[str], Tensor]
    ) -> None:
        super().__init__(graph, node)
        self.b = builder
        self._get = get

    def __getitem__(self, position: int) -> Tensor:
        return self._get(self._names[position])

    def all(self) -> list[Tensor]:
        return [self[position] for position in self._names]

    def optional(self, position: int) -> Tensor | None:
        return self[position] if self._names.get(position) else None


Rule = Callable[[Operands], Tensor | Sequence[Tensor]]
