"""Finds the nodes whose rounding decides whether a later op gives NaN or infinity.

Where the true result of a transform is 0, one implementation gives 0 and another gives noise of
either sign. So this runs the graph on a few stand-in numbers, with those three cases as each
transform's result, and sees which ops meet a pole or leave their domain.
"""

import functools
from collections import ChainMap
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import TensorProto, helper

from qfft._types import Array
from qfft.onnx._graph import Graph, Node
from qfft.onnx._tensors import decode

_ROUNDING_KERNELS = ("DFT", "STFT", "Conv", "ConvTranspose")
_MOST_ROWS = 8


@dataclass(frozen=True, eq=False)
class _Value:
    rows: Array
    """One for each kind of element: its value if the transforms give just under 0, 0, and over."""
    is_rounded: bool = False
    """Whether a zero in it may be the doing of a transform."""
    is_known: bool = True
    """Whether nothing but transforms and constants went into it."""

    @property
    def has_zero(self) -> bool:
        return bool((self.rows[:, 1] == 0).any())

    @property
    def has_unsure_sign(self) -> bool:
        return bool(((self.rows[:, 1] == 0) & (self.rows.min(axis=1) < 0)).any())


def _steady(*numbers: float) -> Array:
    return np.repeat(np.array(numbers, np.float64)[:, None], 3, axis=1)


# The noise is below any epsilon, and the ordinary number cancels no likely constant.
_NOISE = np.array([[-1e-30, 0, 1e-30]])
_ORDINARY = 0.7310123
_ZERO = _Value(_steady(0))
_ANYTHING = _Value(_steady(0, _ORDINARY), is_known=False)
_POSITIVE = _Value(_steady(_ORDINARY), is_known=False)


def _ops(names: str) -> frozenset[str]:
    return frozenset(names.split())


_ELEMENTWISE: dict[str, Callable[..., Array]] = {
    **{
        op: getattr(np, op.lower())
        for op in _ops(
            "Add Sqrt Log Sin Cos Tan Sinh Tanh Sign Floor Ceil Round Reciprocal Equal Less "
            "Greater Where"
        )
    },
    **dict.fromkeys(["Abs", "ReduceL1", "ReduceL2", "ReduceSumSquare"], np.abs),
    **dict.fromkeys(["Sum", "Mean"], np.add),
    "Sub": np.subtract,
    "Mul": np.multiply,
    "Div": np.divide,
    "Pow": np.power,
    "Neg": np.negative,
    "Max": np.maximum,
    "Min": np.minimum,
    "Relu": lambda x: np.maximum(x, 0),
    "ReduceLogSum": np.log,
    "LessOrEqual": np.less_equal,
    "GreaterOrEqual": np.greater_equal,
    "Not": np.logical_not,
    "And": np.logical_and,
    "Or": np.logical_or,
}
# These keep the sign and the zeros of their first operand, or of part of it.
_LIKE_FIRST = _ops(
    "Identity Reshape Flatten Squeeze Unsqueeze Transpose Slice Split Gather GatherElements "
    "GatherND Compress Expand Tile Resize Upsample DepthToSpace SpaceToDepth Col2Im Dropout Cast "
    "CastLike QuantizeLinear DequantizeLinear ReduceSum ReduceMean ReduceMax ReduceMin ReduceProd "
    "CumSum AveragePool MaxPool GlobalAveragePool GlobalMaxPool LeakyRelu PRelu Elu Gelu Erf Atan "
    "SplitToSequence SequenceAt ConcatFromSequence"
)
_NORMALIZATIONS = {f"{kind}Normalization" for kind in _ops("Batch Group Instance Layer RMS")}
# The first operand times the second, plus the third.
_AFFINE = _NORMALIZATIONS | {"MatMul", "Gemm"}
_MEASURES = frozenset(["Shape", "Size"])
_NEVER_ZERO = _MEASURES | {"Exp", "Cosh", "Sigmoid", "Softplus", "Softmax"}


def find_fragile(graph: Graph) -> dict[int, str]:
    """The nodes that must stay, and why.

    Those before the transform stay too, since any change to its input changes its noise.
    """
    run = _Run()
    values = ChainMap(_read_initializers(graph.model.graph))
    with np.errstate(all="ignore"):
        for node in graph.nodes:
            run.add(node, values, None)

    reasons: dict[int, str] = {}
    for singular, pending in run.hazards:
        while pending:
            source = graph.producers.get(pending.pop())
            if source and source.number not in reasons and source.op not in _MEASURES:
                reasons[source.number] = (
                    f"its rounding could make {singular} give NaN or infinity, "
                    "since nothing keeps the operand away from 0"
                )
                pending += source.reads
    return _follow_transposes(graph, reasons) | reasons


def _follow_transposes(graph: Graph, fragile: Container[int]) -> dict[int, str]:
    """ONNX Runtime moves a transpose according to all that reads it, and so reorders sums."""
    moved: dict[str, Node] = {}
    reasons = {}
    for node in graph.nodes:
        source = next((moved[name] for name in node.reads if name in moved), None)
        if node.number in fragile and node.op == "Transpose":
            source = node
        if source and node.op not in {*_ROUNDING_KERNELS, *_AFFINE, *_MEASURES, "LSTM", "GRU"}:
            moved |= dict.fromkeys(node.proto.output, source)
            reasons[node.number] = f"ONNX Runtime may move {source}, which is fragile, through it"
    return reasons


def _read_constant(content: Any) -> _Value:
    try:
        numbers = np.ravel(decode(content) if isinstance(content, TensorProto) else content)
    except ValueError:
        return _ANYTHING
    if numbers.dtype.kind not in "biuf" or not numbers.size:
        return _ANYTHING
    return _Value(_steady(*{numbers.min(), numbers.max(), numbers[np.abs(numbers).argmin()]}))


def _read_initializers(graph: Any) -> dict[str, _Value]:
    return {tensor.name: _read_constant(tensor) for tensor in graph.initializer}


def _derive(rows: Array, operands: Sequence[_Value]) -> _Value:
    is_known = all(operand.is_known for operand in operands)
    # Past a guard, only a constant can bring back a zero that is a transform's doing.
    is_rounded = any(x.is_rounded and (is_known or x.has_zero) for x in operands)
    rows = np.unique(rows[~np.isnan(rows[:, 1])].astype(np.float64), axis=0)
    if len(rows) > _MOST_ROWS:
        middle = rows[:, 1]
        nearest = np.argsort(np.abs(middle), kind="stable")[: _MOST_ROWS - 2]
        rows = rows[[*nearest, middle.argmin(), middle.argmax()]]
    return _Value(rows if len(rows) else _ANYTHING.rows, is_rounded, is_known)


def _apply(function: Callable[..., Array], *operands: _Value) -> _Value:
    """On every combination of the operands' rows."""
    choices = np.indices([len(operand.rows) for operand in operands]).reshape(len(operands), -1)
    arguments = (operand.rows[rows] for operand, rows in zip(operands, choices, strict=True))
    return _derive(function(*arguments), operands)


def _either(*values: _Value) -> _Value:
    return _derive(np.concatenate([value.rows for value in values]), values)


def _mix(operands: Sequence[_Value]) -> _Value:
    """The result of an op that may do anything, such as to pass a zero on."""
    return _derive(np.concatenate([_NOISE, _ANYTHING.rows]), [*operands, _ANYTHING])


def _evaluate(node: Node, operands: dict[int, _Value], attributes: dict[str, Any]) -> _Value:
    def operand(position: int, attribute: str, default: float) -> _Value:
        return operands.get(position) or _read_constant(attributes.get(attribute, default))

    op, first, second = node.op, operands.get(0, _ANYTHING), operands.get(1, _ANYTHING)
    if op in _ROUNDING_KERNELS:
        bias = operands.get(2, _ZERO) if op.startswith("Conv") else _ZERO
        return _apply(np.add, _Value(_NOISE, is_rounded=True), bias)
    if op == "Mul" and len(set(node.reads)) == 1:
        return _apply(np.square, first)
    if op in ("Constant", "ConstantOfShape"):
        return _read_constant(next(iter(attributes.values()), 0))
    if op == "Cast" and attributes.get("to") == TensorProto.FLOAT16:
        return _apply(lambda x: x.astype(np.float16), first)
    if op in _LIKE_FIRST:
        return first
    if op in _NEVER_ZERO:
        return _POSITIVE
    if op in _AFFINE:
        return _apply(np.add, _apply(np.multiply, first, second), operands.get(2, _ZERO))
    if op == "Clip":
        return _apply(np.clip, first, operand(1, "min", -np.inf), operand(2, "max", np.inf))
    if op == "Pad":
        fills = attributes.get("mode", b"constant") == b"constant"
        return _either(first, operand(2, "value", 0)) if fills else first
    if op == "Concat" and operands:
        return _either(*operands.values())
    if op in ("Sum", "Mean", "Max", "Min") and operands:
        return functools.reduce(functools.partial(_apply, _ELEMENTWISE[op]), operands.values())
    if op in _ELEMENTWISE:
        function = _ELEMENTWISE[op]
        count = 3 if op == "Where" else getattr(function, "nin", 1)
        return _apply(function, *(operands.get(i, _ANYTHING) for i in range(count)))
    return _mix(list(operands.values()))


def _find_hazard(op: str, operands: dict[int, _Value], epsilon: Any) -> int | None:
    """The operand that rounding can put on a pole of `op`, or just outside its domain."""
    position = 1 if op in ("Div", "Mod") else 0
    x = operands.get(position, _ANYTHING)
    has_pole = op in ("Div", "Mod", "Reciprocal", "Log", "ReduceLogSum")
    has_pole |= op == "MeanVarianceNormalization"
    has_edge = op in ("Sqrt", "Log", "ReduceLogSum")
    if op == "Pow":
        exponent = operands.get(1, _ANYTHING)
        has_pole = not exponent.is_known or bool((exponent.rows < 0).any())
        has_edge = bool((exponent.rows % 1 != 0).any())
    elif op in _NORMALIZATIONS - {"BatchNormalization"}:
        has_pole = epsilon == 0
    is_singular = (has_pole and x.has_zero) or (has_edge and x.has_unsure_sign)
    return position if x.is_rounded and is_singular else None


class _Run:
    def __init__(self) -> None:
        self.hazards: list[tuple[str, list[str]]] = []
        """Each singular node, and the values of the main graph that its operand comes from."""

    def add(self, node: Node, values: ChainMap[str, _Value], outer: Node | None) -> None:
        """`outer` is the node of the main graph that holds `node`."""
        proto = node.proto
        operands = {i: values.get(name, _ANYTHING) for i, name in enumerate(proto.input) if name}
        attributes = {a.name: helper.get_attribute_value(a) for a in proto.attribute}
        position = _find_hazard(node.op, operands, attributes.get("epsilon"))
        if position is not None and outer:
            self.hazards.append((f"{node} in {outer}", list(outer.reads)))
        elif position is not None:
            self.hazards.append((str(node), [proto.input[position]]))

        if bodies := [a.g for a in proto.attribute if a.HasField("g")]:
            arguments = [operands.get(i, _ANYTHING) for i in range(len(proto.input))]
            branches = [self._enter(node, body, arguments, values, outer) for body in bodies]
            results = [_either(*choices) for choices in zip(*branches, strict=False)]
        elif node.op == "DynamicQuantizeLinear":
            # The scale is 1 if the input is all 0.
            results = [operands.get(0, _ANYTHING), _POSITIVE, _ANYTHING]
        else:
            results = [_evaluate(node, operands, attributes)] * len(proto.output)
        values.update(zip(proto.output, results, strict=False))

    def _enter(
        self,
        node: Node,
        body: Any,
        arguments: list[_Value],
        values: ChainMap[str, _Value],
        outer: Node | None,
    ) -> list[_Value]:
        """The results of a branch, or of a loop once what it carries has settled."""
        names = [value.name for value in body.input]
        given = dict(zip(reversed(names), reversed(arguments), strict=False))
        carried = []
        if node.op == "Loop":
            # The first argument counts the trips, and the first result is the condition.
            carried = names[1:]
            given |= dict.fromkeys(names[:1], _ANYTHING)
        elif node.op == "Scan":
            scanned = helper.get_node_attr_value(node.proto, "num_scan_inputs")
            carried = names[: len(names) - scanned]
        constants = _read_initializers(body)
        while True:
            scope = values.new_child(constants | given)
            for position, inner in enumerate(body.node):
                self.add(Node(inner, position, []), scope, outer or node)
            results = [scope.get(value.name, _ANYTHING) for value in body.output]
            has_grown = False
            for i, name in enumerate(carried[: len(results)]):
                old = given.get(name, _ANYTHING)
                new = _either(old, results[i])
                new = _Value(new.rows, new.is_rounded or old.is_rounded, new.is_known)
                has_grown |= new.is_rounded > old.is_rounded or new.has_zero > old.has_zero
                given[name] = results[i] = new
            if not has_grown:
                return results[1:] if node.op == "Loop" else results
