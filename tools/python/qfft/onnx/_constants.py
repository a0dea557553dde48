"""Computes the constants that exporters make shapes, axes and windows with.

`onnx.reference` would do, but its results change from release to release, and differ from ONNX
Runtime's in integer division, backward slices and negative padding.
"""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from onnx import TensorProto

from qfft._ir import Unsupported
from qfft._types import Array
from qfft.onnx import _sizes
from qfft.onnx._graph import Graph, Info, Node
from qfft.onnx._operands import Parameters
from qfft.onnx._sizes import Symbol, Undecided
from qfft.onnx._tensors import cast, decode, element_of

_MOST_ELEMENTS = 1 << 27


def fold(graph: Graph, node: Node, follows_sizes: bool) -> bool:
    """Notes the node's result in the graph if it is constant. Its type must be inferred by now.

    With `follows_sizes`, it may be a formula of dynamic sizes too.
    """
    if node.op not in FOLDABLE:
        return False
    [name], parameters = node.proto.output, Parameters(graph, node)
    info = graph.infos[name]
    if node.op == "Constant":
        [attribute] = node.proto.attribute
        if attribute.name in ("value", "sparse_value"):
            graph.set_tensor(name, parameters.attribute(attribute.name))
            return True
        value = parameters.attribute(attribute.name)
    elif node.op in ("Shape", "Size"):
        shape = graph.infos[node.reads[0]].shape
        if shape is None or node.reads[0] in graph.assumed:
            return False
        sizes = shape[parameters.attribute("start") : parameters.attribute("end")]
        value = np.array([s if isinstance(s, int) else Symbol(s, True) for s in sizes], object)
        value = value.prod() if node.op == "Size" else value
    elif graph.formulas.keys() & node.reads:
        try:
            value = _compute_sizes(graph, node)
        except Undecided:
            return False
    elif all(map(graph.is_constant, node.reads)):
        _require_small(math.prod(size for size in info.shape or [] if isinstance(size, int)))
        with np.errstate(all="ignore"):
            value = _RULES[node.op](parameters, *map(graph.value, node.reads))
    else:
        return False
    element_of(info.code)
    exact = np.asarray(value)
    if exact.dtype == object and any(isinstance(size, Symbol) for size in exact.flat):
        if follows_sizes:
            graph.formulas[name], graph.infos[name] = exact, Info(info.code, list(exact.shape))
        return follows_sizes
    result = cast(exact, info.code)
    is_rounded = exact.dtype.kind == "f" and result.dtype.kind in "iu"
    if is_rounded and not np.array_equal(result, np.trunc(exact)):
        raise Unsupported(f"its result is outside the range of {result.dtype}")
    graph.set_value(name, result, info.code)
    return True


def _compute_sizes(graph: Graph, node: Node) -> Any:
    rule, code = _SIZE_RULES.get(node.op), graph.infos[node.proto.output[0]].code
    parameters = node.reads[1:] if node.op in _MOVEMENTS else []
    if (
        not rule
        or code not in (TensorProto.INT64, TensorProto.INT32, TensorProto.BOOL)
        or (code == TensorProto.BOOL and node.op != "Equal")
        or not all(name in graph.formulas or graph.is_constant(name) for name in node.reads)
        or not all(map(graph.is_constant, parameters))
    ):
        raise Undecided
    operands = (graph.formulas[n] if n in graph.formulas else graph.value(n) for n in node.reads)
    return rule(Parameters(graph, node), *operands)


def _each(function: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    return lambda _, *operands: functools.reduce(np.frompyfunc(function, 2, 1), operands)


def _multiply_all(node: Parameters, x: Array, *_: Array) -> Any:
    return np.prod(
        x, tuple(node.reduced_axes(x.ndim)), keepdims=bool(node.attribute("keepdims", 1))
    )


def _require_small(count: float) -> None:
    if not count <= _MOST_ELEMENTS:
        raise Unsupported(f"a constant of {count} elements")


def _map(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda _, *operands: function(*operands)


def _remainder(x: Array, y: Array, is_truncated: bool) -> Any:
    if y.dtype.kind in "iu" and not y.all():
        raise Unsupported("it divides an integer by zero")
    return np.fmod(x, y) if is_truncated else np.mod(x, y)


def _divide(x: Array, y: Array) -> Any:
    return (x - _remainder(x, y, is_truncated=True)) // y if x.dtype.kind in "iu" else x / y


def _power(x: Array, y: Array) -> Any:
    # NumPy would take the square root for an exponent of 0.5, which differs at -inf and -0.
    power = np.float_power(x, y)
    if x.dtype.kind in "iu" and not (np.abs(power) <= 2**53).all():
        raise Unsupported("an integer power beyond 2^53")
    return power


def _range(start: Array, limit: Array, delta: Array) -> Array:
    first, last, step = (value.item() for value in (start, limit, delta))
    _require_small((last - first) / step)
    if isinstance(first, int):
        return np.array(range(first, last, step), start.dtype)
    count = math.ceil((last - first) / step)
    if count != math.ceil((limit - start).item() / step):
        raise Unsupported("its length depends on rounding")
    # ONNX Runtime adds the step up, with an error that grows.
    steps = np.full(max(count, 0), step, np.promote_types(start.dtype, np.float32))
    steps[:1] = first
    return np.cumsum(steps)


def _fill(node: Parameters, shape: Array) -> Array:
    value = node.attribute("value")
    scalar = np.float32(0) if value is None else decode(value).reshape(())
    return np.broadcast_to(scalar, shape.tolist())


def _expand(x: Array, shape: Array) -> Array:
    return np.broadcast_to(x, np.broadcast_shapes(x.shape, tuple(shape.ravel().tolist())))


def _reshape(node: Parameters, x: Array, shape: Array) -> Array:
    keeps = not node.attribute("allowzero")
    return x.reshape([x.shape[i] if size == 0 and keeps else size for i, size in enumerate(shape)])


def _flatten(node: Parameters, x: Array) -> Array:
    axis = node.attribute("axis", 1)
    return x.reshape(math.prod(x.shape[:axis]), math.prod(x.shape[axis:]))


def _squeeze(node: Parameters, x: Array, *_: Array) -> Array:
    axes = {range(x.ndim)[axis] for axis in node.numbers("axes", 1) or []}
    return x.squeeze(tuple(axes) or None)


def _slice(node: Parameters, x: Array, *_: Array) -> Array:
    ranges = [slice(None)] * x.ndim
    for axis, start, end, step in node.slices():
        # Unlike Python's, a backward slice that starts before the axis takes its first element.
        ranges[axis] = slice(max(start, -x.shape[axis]), end, step)
    return x[tuple(ranges)]


def _pad(node: Parameters, x: Array, *_: Array) -> Array:
    mode = node.attribute("mode", "constant")
    options = {"constant_values": node.number("value", 2, 0)} if mode == "constant" else {}
    widths, kept = [(0, 0)] * x.ndim, [slice(None)] * x.ndim
    for axis, before, after in node.margins(x.ndim):
        if mode != "constant" and min(before, after) < 0:
            raise Unsupported(f"negative {mode} padding")
        widths[axis] = max(before, 0), max(after, 0)
        kept[axis] = slice(max(-before, 0), min(after, 0) or None)
    return np.asarray(np.pad(x, widths, mode, **options)[tuple(kept)])


def find_triangle(node: Parameters, rows: int, columns: int) -> Array:
    """What `Trilu` keeps."""
    gaps, k = np.arange(columns) - np.arange(rows)[:, None], node.number("k", 1, 0)
    return np.asarray(gaps >= k if node.attribute("upper", 1) else gaps <= k)


# Each gets the node and its inputs. `fold` converts what it gives to the result's type.
_RULES: dict[str, Callable[..., Any]] = {
    "Abs": _map(np.abs),
    "Add": _map(np.add),
    "And": _map(np.logical_and),
    "Cast": _map(lambda x: x),
    "CastLike": _map(lambda x, _: x),
    "Ceil": _map(np.ceil),
    "Concat": lambda node, *parts: np.concatenate(parts, node.attribute("axis")),
    "ConstantOfShape": _fill,
    "Cos": _map(np.cos),
    "Div": _map(_divide),
    "Equal": _map(np.equal),
    "Expand": _map(_expand),
    "Flatten": _flatten,
    "Floor": _map(np.floor),
    "Gather": lambda node, x, indices: np.take(x, indices, node.attribute("axis", 0)),
    "Greater": _map(np.greater),
    "GreaterOrEqual": _map(np.greater_equal),
    "Identity": _map(lambda x: x),
    "Less": _map(np.less),
    "LessOrEqual": _map(np.less_equal),
    "Max": _map(lambda *values: functools.reduce(np.maximum, values)),
    "Min": _map(lambda *values: functools.reduce(np.minimum, values)),
    "Mod": lambda node, x, y: _remainder(x, y, bool(node.attribute("fmod"))),
    "Mul": _map(np.multiply),
    "Neg": _map(np.negative),
    "Not": _map(np.logical_not),
    "Or": _map(np.logical_or),
    "Pad": _pad,
    "Pow": _map(_power),
    "Range": _map(_range),
    "Reciprocal": _map(lambda x: 1 / x),
    "ReduceProd": _multiply_all,
    "Reshape": _reshape,
    "Sin": _map(np.sin),
    "Slice": _slice,
    "Sqrt": _map(np.sqrt),
    "Squeeze": _squeeze,
    "Sub": _map(np.subtract),
    "Tile": _map(np.tile),
    "Transpose": lambda node, x: x.transpose(node.attribute("perm") or None),
    "Trilu": lambda node, x, *_: np.where(find_triangle(node, *x.shape[-2:]), x, x.dtype.type(0)),
    "Unsqueeze": lambda node, x, *_: np.expand_dims(x, node.numbers("axes", 1)),
    "Where": _map(np.where),
}
_MOVEMENTS = ("Gather", "ReduceProd", "Reshape", "Slice", "Squeeze", "Transpose", "Unsqueeze")
_SIZE_RULES: dict[str, Callable[..., Any]] = {
    **{op: _RULES[op] for op in (*_MOVEMENTS, "Cast", "Concat", "Identity", "Neg", "Where")},
    "Add": _each(operator.add),
    "Sub": _each(operator.sub),
    "Mul": _each(operator.mul),
    "Div": _each(_sizes.divide),
    "Mod": lambda node, x, y: np.frompyfunc(_sizes.remainder, 3, 1)(x, y, node.attribute("fmod")),
    "Max": _each(functools.partial(_sizes.calculate, "maxsi")),
    "Min": _each(functools.partial(_sizes.calculate, "minsi")),
    "Equal": _each(_sizes.are_equal),
}
FOLDABLE = frozenset([*_RULES, "Constant", "Shape", "Size"])
