"""Proves the types and shapes of a graph's values, node by node.

ONNX Runtime lets a model declare wrong shapes for all but its inputs. So ONNX's inference is shown
one node at a time, with nothing but what is proved of its operands.
"""

import math
from collections.abc import Hashable
from typing import Any

import onnx
from onnx import TensorProto, defs, helper

from qfft._ir import Unsupported
from qfft.onnx._graph import Graph, Info, Node
from qfft.onnx._operands import Parameters
from qfft.onnx._protos import all_nodes, inner_graphs, inner_nodes
from qfft.onnx._tensors import ELEMENT_CODES

# Inference reads the values of shapes, axes and scales, which are short.
_LONGEST_PARAMETER = 64
# Through these, ONNX follows a list of sizes of which only some are static.
_SIZE_ARITHMETIC = frozenset(
    ["Add", "Cast", "Concat", "Gather", "Mul", "Shape", "Slice", "Squeeze", "Sub", "Unsqueeze"]
)
_POOLS = ("AveragePool", "LpPool", "MaxPool")
_TRANSFORMS = ("DFT", "STFT")
_SCALINGS = ("Resize", "Upsample")
_DISPUTABLE = frozenset([*_POOLS, *_TRANSFORMS, *_SCALINGS, "ConvTranspose", "Range", "Slice"])


class Shapes:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        proto = graph.model.graph
        self._declared = {v.name: Info.read(v) for v in (*proto.value_info, *proto.output)}
        self._is_stale = False

    def infer(self, node: Node) -> None:
        """Adds the node's results to the graph. Raises `Unsupported` if the node is malformed."""
        graph = self._graph
        if graph.assumed.intersection(node.reads):
            graph.assumed.update(node.proto.output)
        # ONNX Runtime does check the declared types.
        for name in filter(None, node.proto.output):
            graph.infos[name] = Info(self._declared.get(name, Info(0, None)).code, None)
        if not (opsets := self._find_opsets(node)):
            self._assume(node)
            return
        try:
            if not inner_graphs(node.proto):
                context = onnx.checker.C.CheckerContext()
                context.ir_version, context.opset_imports = onnx.IR_VERSION, opsets
                onnx.checker.check_node(node.proto, context)
            results = self._ask_onnx(node, opsets)
        except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
            self._assume(node)
            raise Unsupported(f"it is malformed ({str(error).splitlines()[0]})") from None
        for name, info in results.items():
            graph.infos[name] = Info(
                info.code or graph.infos[name].code, self._drop_disputed(node, name, info.shape)
            )
            self._is_stale |= _contradicts(self._declared.get(name), graph.infos[name])

    def _find_opsets(self, node: Node) -> dict[str, int] | None:
        """ONNX Runtime takes some ops, such as `LayerNormalization`, before ONNX had them."""
        op, domain, opsets = node.proto.op_type, node.proto.domain, self._graph.opsets
        if domain not in opsets or not defs.has(op, domain):
            return None
        version = min(max(opsets[domain], 1), defs.onnx_opset_version())
        # To ONNX Runtime, a constant is an initializer, of any type in any opset.
        if node.op == "Constant":
            version = defs.onnx_opset_version()
        while not defs.has(op, version, domain):
            version += 1
        return opsets | {domain: version}

    def _assume(self, node: Node) -> None:
        """Only the model knows these shapes. It is believed unless they seem to be out of date."""
        graph = self._graph
        is_static = all(_is_static(graph.infos[name]) for name in node.reads)
        for name in filter(None, node.proto.output):
            declared = self._declared.get(name)
            if declared and declared.shape is not None:
                is_sound = not self._is_stale and (is_static or not _is_static(declared))
                shape = declared.shape if is_sound else _labels(name, len(declared.shape))
                graph.infos[name] = Info(declared.code, shape)
                graph.assumed.add(name)

    def _ask_onnx(self, node: Node, opsets: dict[str, int]) -> dict[str, Info]:
        graph = self._graph
        nodes = self._with_size_arithmetic(node)
        made = {name for member in nodes for name in member.proto.output}
        model = onnx.ModelProto(ir_version=onnx.IR_VERSION)
        model.opset_import.extend(helper.make_opsetid(*entry) for entry in opsets.items())
        model.graph.node.extend(member.proto for member in nodes)
        for inner in all_nodes(model.graph.node):
            # ONNX Runtime also broadcasts the input to the slope.
            if inner.op_type == "PRelu" and not inner.domain and graph.opset >= 7:
                inner.op_type = "Mul"
            for body in inner_graphs(inner):
                _forget_shapes(body)

        symbols: dict[Hashable, str] = {}
        for name in dict.fromkeys(name for m in nodes for name in m.reads if name not in made):
            info = graph.infos[name]
            if graph.is_constant(name) and _is_short(info):
                model.graph.initializer.append(graph.tensor(name))
            elif info.code:
                shape = info.shape and [
                    s if isinstance(s, int) else symbols.setdefault(s, f"s{len(symbols)}")
                    for s in info.shape
                ]
                model.graph.input.append(helper.make_tensor_value_info(name, info.code, shape))
        inferred = onnx.shape_inference.infer_shapes(model, check_type=True, data_prop=True)

        labels = {symbol: label for label, symbol in symbols.items()}
        results = {}
        for value in inferred.graph.value_info:
            if value.name and value.name in node.proto.output:
                info = results[value.name] = Info.read(value)
                for axis, size in enumerate(value.type.tensor_type.shape.dim):
                    if info.shape and size.dim_param in labels:
                        info.shape[axis] = labels[size.dim_param]
        return results

    def _with_size_arithmetic(self, node: Node) -> list[Node]:
        """The node, behind those that compute a list of sizes for it."""
        graph, found = self._graph, {node.number: node}
        pending = [] if node.op in _SIZE_ARITHMETIC else list(node.reads)
        while pending and len(found) < _LONGEST_PARAMETER:
            name = pending.pop()
            source, info = graph.producers.get(name), graph.infos[name]
            if not source or source.op not in _SIZE_ARITHMETIC or source.number in found:
                continue
            is_list = info.code == TensorProto.INT64 and _is_short(info)
            if is_list and not graph.is_constant(name) and not self._disputed_axes(source):
                found[source.number] = source
                pending += source.reads if source.op != "Shape" else []
        return [found[number] for number in sorted(found)]

    def _drop_disputed(
        self, node: Node, name: str, shape: list[Hashable] | None
    ) -> list[Hashable] | None:
        if shape is None:
            return None
        if node.op == "Squeeze" and self._numbers(node, "axes", 1) == []:
            return None
        disputed = self._disputed_axes(node) or slice(0)
        shape[disputed] = _labels(name, len(shape))[disputed]
        return shape

    def _disputed_axes(self, node: Node) -> slice | None:
        """Where a release of ONNX infers another size than ONNX Runtime computes."""
        if node.op not in _DISPUTABLE:
            is_disputed = any(inner.op_type in _DISPUTABLE for inner in inner_nodes(node.proto))
            return slice(None) if is_disputed else None
        parameters = Parameters(self._graph, node)
        if node.op in (*_POOLS, "ConvTranspose"):
            is_explicit = parameters.attribute("auto_pad", "NOTSET") == "NOTSET"
            return None if is_explicit and not parameters.attribute("ceil_mode") else slice(2, None)
        if node.op in _TRANSFORMS:
            return slice(-1)
        if node.op in _SCALINGS:
            # One multiplies in f32, and the other in f64.
            scales = self._numbers(node, "scales", 2 if self._graph.opset > 10 else 1) or []
            is_disputed = any(scale * 16 % 1 for scale in scales)
        elif node.op == "Range":
            is_disputed = any(isinstance(s, float) for s in self._numbers(node, "delta", 2) or [])
        else:
            ends, steps = (
                self._numbers(node, "ends", 2) or [],
                self._numbers(node, "steps", 4) or [],
            )
            is_disputed = any(s < 0 and e >= 2**31 - 1 for e, s in zip(ends, steps, strict=False))
        return slice(None) if is_disputed else None

    def _numbers(self, node: Node, name: str, position: int) -> list[Any] | None:
        try:
            return Parameters(self._graph, node).numbers(name, position)
        except Unsupported:
            return None


def _labels(name: str, rank: int) -> list[Hashable]:
    return [(name, axis) for axis in range(rank)]


def _is_static(info: Info) -> bool:
    return info.shape is not None and all(isinstance(size, int) for size in info.shape)


def _is_short(info: Info) -> bool:
    sizes = [size for size in info.shape or [] if isinstance(size, int)]
    is_known = info.code in ELEMENT_CODES.values() and _is_static(info)
    return is_known and math.prod(sizes) <= _LONGEST_PARAMETER


def _contradicts(declared: Info | None, proved: Info) -> bool:
    if not declared or declared.shape is None or proved.shape is None:
        return False
    return len(declared.shape) != len(proved.shape) or any(
        isinstance(size, int) and size != other
        for size, other in zip(declared.shape, proved.shape, strict=True)
    )


def _forget_shapes(graph: Any) -> None:
    del graph.value_info[:]
    for value in (*graph.input, *graph.output):
        if value.type.HasField("tensor_type"):
            value.type.tensor_type.ClearField("shape")
