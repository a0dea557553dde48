"""Writes nodes as a function, and finds those that can be written."""

from collections.abc import Hashable, Sequence

from onnx import helper

from qfft._ir import Builder, Dim, Size, Tensor, Unsupported
from qfft._ir.builder import check
from qfft.onnx._glue import GLUE
from qfft.onnx._graph import ELEMENT_CODES, Graph, Info, Node, element_of
from qfft.onnx._kernels import KERNELS, WINDOWS
from qfft.onnx._operands import Operands

_RULES = {**GLUE, **KERNELS, **WINDOWS}
# Earlier opsets broadcast by other rules.
_OLDEST_OPSET = 7


class StaticLengths(Builder):
    """Refuses what would take the portable lowering, which is no faster than ONNX Runtime."""

    def prefer_static(self, size: Dim) -> Dim:
        if isinstance(size, Size):
            raise Unsupported("a transform's length or a weight's size is dynamic; fix that size")
        return size


class Function:
    def __init__(self, graph: Graph, builder: Builder, inputs: Sequence[str]) -> None:
        self.graph = graph
        self.builder = builder
        self.tensors: dict[str, Tensor] = {}
        for name in inputs:
            info = graph.infos.get(name)
            if not info or not info.code or info.shape is None:
                raise Unsupported(f"the type or the rank of '{name}' is unknown")
            self.tensors[name] = builder.argument(element_of(info.code), info.shape)

    def add(self, node: Node) -> None:
        results = _RULES[node.op](Operands(self.graph, node, self.builder, self.get))
        for name, result in zip(
            node.proto.output, [results] if isinstance(results, Tensor) else results, strict=True
        ):
            info = self.graph.infos.get(name)
            has_labels = info and info.shape is not None and len(info.shape) == result.rank
            self.tensors[name] = (
                self.builder.label(result, info.shape or []) if info and has_labels else result
            )

    def write(self, name: str, outputs: Sequence[str]) -> str:
        return self.builder.function(name, [self.get(output) for output in outputs])

    def get(self, name: str) -> Tensor:
        if not self.graph.is_constant(name):
            return self.tensors[name]
        value = self.graph.value(name)
        return self.builder.constant(
            value, element_of(helper.np_dtype_to_tensor_dtype(value.dtype))
        )


def find_refusals(graph: Graph, make_builder: type[Builder]) -> tuple[list[Node], dict[int, str]]:
    """The nodes that are not constants, and why qfft cannot take each that it cannot.

    On the way, it adds to the graph the shapes that ONNX's own inference misses.
    """
    nodes, refusals = [], {}
    for node in graph.nodes:
        if graph.fold(node):
            continue
        nodes.append(node)
        try:
            _probe(graph, node, make_builder())
        except Unsupported as reason:
            refusals[node.number] = str(reason)
        # The checker does not look at shapes, nor at the values of attributes.
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            refusals[node.number] = f"it is malformed ({error})"
    return nodes, refusals


def _probe(graph: Graph, node: Node, builder: Builder) -> None:
    if node.op not in _RULES:
        raise Unsupported("qfft has no such op")
    if graph.opset < _OLDEST_OPSET:
        raise Unsupported(f"opset {graph.opset} is older than {_OLDEST_OPSET}")
    if node.op == "ConvTranspose":
        data, weight = (graph.infos.get(name) for name in node.reads[:2])
        if weight and weight.shape and (not data or data.shape is None):
            graph.infos[node.reads[0]] = Info(
                weight.code, [(node.reads[0], i) for i in range(len(weight.shape))]
            )
    function = Function(
        graph, builder, [name for name in dict.fromkeys(node.reads) if not graph.is_constant(name)]
    )
    function.add(node)
    if node.op in KERNELS:
        check(function.write("probe", node.proto.output), "qfft-validate")
    for name in node.proto.output:
        tensor = function.tensors[name]
        shape: list[Hashable] = [
            s if isinstance(s, int) else builder.labels.get(s, (name, i))
            for i, s in enumerate(tensor.shape)
        ]
        graph.infos[name] = Info(ELEMENT_CODES[tensor.element], shape)
