"""A node as its rule sees it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from onnx import helper

from qfft._ir import Builder, Tensor, Unsupported
from qfft.onnx._graph import Graph, Node


class Operands:
    def __init__(
        self, graph: Graph, node: Node, builder: Builder, get: Callable[[str], Tensor]
    ) -> None:
        self.b = builder
        self.opset = graph.opset
        self.output_count = len(node.proto.output)
        self._graph = graph
        self._names = dict(enumerate(node.proto.input))
        self._attributes = {a.name: helper.get_attribute_value(a) for a in node.proto.attribute}
        self._get = get

    def __getitem__(self, position: int) -> Tensor:
        return self._get(self._names[position])

    def all(self) -> list[Tensor]:
        return [self[position] for position in self._names]

    def optional(self, position: int) -> Tensor | None:
        return self[position] if self._names.get(position) else None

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
