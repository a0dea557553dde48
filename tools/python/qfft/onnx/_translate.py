"""Writes nodes as a function, and finds those that can be written."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace

from onnx import defs

from qfft._ir import Builder, Dim, Size, Tensor, Unsupported, formulas
from qfft._ir.builder import check, join
from qfft.onnx._constants import FOLDABLE, fold
from qfft.onnx._functions import callee_of
from qfft.onnx._graph import Graph, Info, Node
from qfft.onnx._operands import Operands
from qfft.onnx._rules import KERNELS, RULES
from qfft.onnx._shapes import Shapes
from qfft.onnx._sizes import evaluate, find_sources
from qfft.onnx._tensors import ELEMENT_CODES, element_of, make_constant, storage_of

NO_SUCH_OP = "qfft has no such op"
# Earlier opsets broadcast by other rules.
_OLDEST_OPSET = 7
_NEWEST_OPSET = 29


class StaticLengths(Builder):
    """Refuses what would take the portable lowering, which is no faster than ONNX Runtime."""

    def prefer_static(self, size: Dim) -> Dim:
        if isinstance(size, Size):
            raise Unsupported("a frame's length or a weight's size is dynamic; fix that size")
        return size


class NamedSizes(Builder):
    """Takes sizes of one name to be equal where they meet, which the compiled code checks."""

    def __init__(self, names: Mapping[Hashable, str]) -> None:
        super().__init__()
        self._size_names = names

    def unify(self, left: Dim, right: Dim) -> Dim:
        first, second = (
            formulas.substitute(self.label_of(size, size), lambda x: self._size_names.get(x, x))
            for size in (left, right)
        )
        return left if first == second else super().unify(left, right)


class Function:
    def __init__(self, graph: Graph, builder: Builder, inputs: Sequence[str]) -> None:
        self.graph = graph
        self.builder = builder
        self.inputs = inputs
        self.tensors: dict[str, Tensor] = {}
        for name in inputs:
            info = graph.infos[name]
            if not info.code or info.shape is None:
                raise Unsupported(f"the type or the rank of '{name}' is unknown")
            self.tensors[name] = builder.argument(storage_of(info.code), info.shape)

    def add(self, node: Node) -> None:
        results = RULES[node.op](Operands(self.graph, node, self.builder, self.get))
        results = [results] if isinstance(results, Tensor) else results[: len(node.proto.output)]
        for name, result in zip(node.proto.output, results, strict=True):
            info = self.graph.infos.get(name)
            # A layer with other readers would have to run twice.
            if self.graph.use_counts[name] > 1:
                result = replace(result, rescale=None)
            has_labels = info and info.shape is not None and len(info.shape) == result.rank
            self.tensors[name] = (
                self.builder.label(result, info.shape or []) if info and has_labels else result
            )

    def write(self, name: str, outputs: Sequence[str]) -> str:
        results = [self.get(output) for output in outputs]
        return self.builder.function(name, results, input_names=self.inputs, output_names=outputs)

    def get(self, name: str) -> Tensor:
        if (sizes := self.graph.formulas.get(name)) is not None:
            b, element = self.builder, element_of(self.graph.infos[name].code)
            indices = (b.index(evaluate(size, self.get)) for size in sizes.flat)
            numbers = (b.emit(f"arith.index_cast {i} : index to {element}") for i in indices)
            return b.define(f"tensor.from_elements {join(numbers)} :", element, sizes.shape)
        if not self.graph.is_constant(name):
            return self.tensors[name]
        return make_constant(self.builder, self.graph.value(name), self.graph.infos[name].code)


def find_refusals(
    graph: Graph, make_builder: Callable[[], Builder], *, follows_sizes: bool = False
) -> tuple[list[Node], dict[int, str]]:
    """The nodes that are not constants, and why qfft cannot take each that it cannot.

    On the way, it adds to the graph each value's shape, and the constants. With `follows_sizes`,
    arithmetic on dynamic sizes folds too, and a node that takes its result reads what was measured.
    """
    nodes, refusals, shapes = [], {}, Shapes(graph)
    for node in graph.nodes:
        try:
            shapes.infer(node)
            if node.op in RULES or node.op in FOLDABLE:
                _require_opset(node.op, graph.opset)
            if fold(graph, node, follows_sizes):
                continue
            _probe(graph, node, make_builder())
        except Unsupported as reason:
            refusals[node.number] = str(reason)
        # The checker does not look at shapes, nor at the values of attributes.
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            refusals[node.number] = f"it is malformed ({error})"
        nodes.append(node)
    return nodes, refusals


def _require_opset(op: str, opset: int) -> None:
    # `Not` has never changed, so a model of it alone may name opset 1.
    if opset < _OLDEST_OPSET and op != "Not":
        raise Unsupported(f"opset {opset} is older than {_OLDEST_OPSET}")
    is_described = opset <= defs.onnx_opset_version()
    if opset > _NEWEST_OPSET and not (
        is_described and defs.get_schema(op, opset).since_version <= _NEWEST_OPSET
    ):
        raise Unsupported(f"opset {opset} is newer than {_NEWEST_OPSET}")
    if not defs.has(op, opset):
        raise Unsupported(f"opset {opset} has no such op")


def _probe(graph: Graph, node: Node, builder: Builder) -> None:
    if node.op not in RULES:
        raise Unsupported(graph.kept_functions.get(callee_of(node.proto), NO_SUCH_OP))
    if node.op not in ("QuantizeLinear", "DequantizeLinear"):
        for code in filter(None, (graph.infos[name].code for name in node.reads)):
            element_of(code)
    if node.op in ("Conv", "ConvTranspose"):
        data, weight = (graph.infos[name] for name in node.reads[:2])
        if weight.shape and data.shape is None:
            graph.infos[node.reads[0]] = Info(
                weight.code, [(node.reads[0], i) for i in range(len(weight.shape))]
            )
    reads = [name for name in node.reads if name not in graph.formulas]
    reads += [x for n in node.reads if n in graph.formulas for x in find_sources(graph.formulas[n])]
    function = Function(
        graph, builder, [name for name in dict.fromkeys(reads) if not graph.is_constant(name)]
    )
    function.add(node)
    if node.op in KERNELS:
        check(function.write("probe", list(filter(None, node.proto.output))), "qfft-validate")
    for name in filter(None, node.proto.output):
        tensor = function.tensors[name]
        shape: list[Hashable] = [builder.label_of(s, (name, i)) for i, s in enumerate(tensor.shape)]
        graph.infos[name] = Info(ELEMENT_CODES[tensor.element], shape)
    node.reads = reads
