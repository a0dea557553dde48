"""A node as its rule sees it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from onnx import helper

from qfft._ir import Builder, Dim, Tensor, Unsupported
from qfft._ir.builder import maximum
from qfft._types import Array
from qfft.onnx._graph import Graph, Node
from qfft.onnx._sizes import evaluate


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
        value = self.array(name, position)
        return None if value is None else list(value.ravel().tolist())

    def array(self, name: str, position: int) -> Array | None:
        if not (source := self._names.get(position)):
            return None
        if not self._graph.is_constant(source):
            hint = "; fix that input as a constant" if source in self._graph.inputs else ""
            raise Unsupported(f"its {name} '{source}' is not constant{hint}")
        return self._graph.value(source)

    def sizes(self, name: str, position: int) -> list[Any] | None:
        """Like `numbers`, for a rule that takes dynamic sizes too."""
        return self.numbers(name, position)

    def is_constant(self, position: int) -> bool:
        return not (name := self._names.get(position)) or self._graph.is_constant(name)

    def spatial(self, name: str, default: int, count: int, each: int = 1) -> list[int]:
        values: list[int] = self.attribute(name) or [default] * count * each
        if len(values) != count * each:
            raise Unsupported(f"its {name} do not suit {count} spatial axes")
        return values

    def padding(self, count: int) -> tuple[str, list[int]]:
        auto_pad = self.attribute("auto_pad", "NOTSET")
        if auto_pad not in ("NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"):
            raise Unsupported(f"an auto_pad of '{auto_pad}'")
        pads = self.spatial("pads", 0, count, 2) if auto_pad == "NOTSET" else [0] * 2 * count
        return auto_pad, pads

    def number(self, name: str, position: int, default: Any = None) -> Any:
        numbers = self.numbers(name, position)
        if numbers is not None and len(numbers) != 1:
            raise Unsupported(f"its {name} is not one number")
        return default if numbers is None else numbers[0]

    def reduced_axes(self, rank: int) -> Sequence[int]:
        axes = self.numbers("axes", 1)
        return axes or range(0 if self.attribute("noop_with_empty_axes") else rank)

    def slices(self) -> list[tuple[int, Any, Any, int]]:
        """The axis, start, end and step of each range of a `Slice`."""
        starts, ends = self.sizes("starts", 1) or [], self.sizes("ends", 2) or []
        axes = self.numbers("axes", 3) or range(len(starts))
        steps = self.numbers("steps", 4) or [1] * len(starts)
        return [
            # ONNX Runtime takes the largest integers for "to the end" in either direction.
            (axis, start, -(2**63) if step < 0 and end in (2**31 - 1, 2**63 - 1) else end, step)
            for axis, start, end, step in zip(axes, starts, ends, steps, strict=True)
        ]

    def margins(self, rank: int) -> list[tuple[int, Any, Any]]:
        """The axis and the two margins of each range of a `Pad`."""
        pads, axes = self.sizes("pads", 1) or [], self.numbers("axes", 3) or range(rank)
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

    def sizes(self, name: str, position: int) -> list[Any] | None:
        formulas = self._graph.formulas.get(self._names.get(position, ""))
        if formulas is None:
            return self.numbers(name, position)
        sizes = [evaluate(formula, self._get) for formula in formulas.flat]
        # Views see that sizes agree only if they are one value.
        own = self[0].shape if position else ()
        return [next((s for s in own if self.b.are_equal(s, size)), size) for size in sizes]

    def all(self) -> list[Tensor]:
        return [self[position] for position in self._names]

    def optional(self, position: int) -> Tensor | None:
        return self[position] if self._names.get(position) else None


def pad_to_same(auto_pad: str, size: Dim, reach: int, stride: int) -> tuple[Dim, Dim]:
    total = maximum(reach - (size - (size - 1) // stride * stride), 0)
    before = total // 2 if auto_pad == "SAME_UPPER" else total - total // 2
    return before, total - before


Rule = Callable[[Operands], Tensor | Sequence[Tensor]]
