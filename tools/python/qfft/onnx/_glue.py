"""Rules for the elementwise ops and views between kernels."""

import functools
import operator
from collections.abc import Callable, Sequence

from qfft._ir import Dim, Tensor, Unsupported, elementwise, scalars, views
from qfft._ir.builder import minimum, product
from qfft._ir.elementwise import compute, convert
from qfft._ir.scalars import Scalar
from qfft.onnx._graph import element_of
from qfft.onnx._operands import Operands

Rule = Callable[[Operands], Tensor | Sequence[Tensor]]

# A longer sum is a reduction, which ONNX Runtime does better.
_LONGEST_SUM = 4
_PAD_MODES = {"constant": "constant", "reflect": "reflect", "edge": "replicate", "wrap": "circular"}


def _map(function: Callable[..., Scalar], **attributes: float) -> Rule:
    def rule(node: Operands) -> Tensor:
        numbers = (node.attribute(name, default) for name, default in attributes.items())
        return compute(function, node[0].element, *node.all(), *numbers)

    return rule


def _fold(function: Callable[[Scalar, Scalar], Scalar]) -> Rule:
    return _map(lambda *values: functools.reduce(function, values))


def _clip(node: Operands) -> Tensor:
    low, high = node.number("min", 1), node.number("max", 2)
    return compute(lambda x: scalars.clamp(x, low, high), node[0].element, node[0])


def _power(node: Operands) -> Tensor:
    if node[1].rank > node[0].rank:
        raise Unsupported("an exponent of a higher rank")
    return elementwise.power(node[0], node.number("exponent", 1), node[0].element)


def _reduce(function: Callable[[Sequence[Scalar]], Scalar]) -> Rule:
    def rule(node: Operands) -> Tensor:
        x, axes = node[0], node.numbers("axes", 1) or []
        size = x.shape[views.wrap_axis(axes[0], x.rank)] if len(axes) == 1 else None
        if not isinstance(size, int) or not 0 < size <= _LONGEST_SUM:
            raise Unsupported(f"a sum of more than {_LONGEST_SUM} terms, or over several axes")
        terms = (views.select(x, axes[0], i) for i in range(size))
        total = compute(lambda *values: function(values), x.element, *terms)
        return views.unsqueeze(total, axes[0]) if node.attribute("keepdims", 1) else total

    return rule


def _sum(values: Sequence[Scalar]) -> Scalar:
    return functools.reduce(operator.add, values)


def _sum_squares(values: Sequence[Scalar]) -> Scalar:
    return _sum([value * value for value in values])


def _reshape(node: Operands) -> Tensor:
    x, keeps = node[0], not node.attribute("allowzero")
    shape: list[Dim] = [
        x.shape[i] if size == 0 and keeps and i < x.rank else size
        for i, size in enumerate(node.numbers("shape", 1) or [])
    ]
    return views.reshape(x, views.fill_in_size(x, shape))


def _flatten(node: Operands) -> Tensor:
    x, axis = node[0], node.attribute("axis", 1)
    return views.reshape(x, [product(x.shape[:axis]), product(x.shape[axis:])])


def _squeeze(node: Operands) -> Tensor:
    x, axes = node[0], node.numbers("axes", 1)
    if not axes:
        axes = [i for i, size in enumerate(x.shape) if node.b.require_static(size, "a size") == 1]
    dropped = {views.wrap_axis(axis, x.rank) for axis in axes}
    x = views.cast(x, [1 if i in dropped else size for i, size in enumerate(x.shape)])
    return views.reshape(x, [size for i, size in enumerate(x.shape) if i not in dropped])


def _unsqueeze(node: Operands) -> Tensor:
    x, axes = node[0], node.numbers("axes", 1) or []
    return functools.reduce(
        views.unsqueeze, sorted(views.wrap_axis(a, x.rank + len(axes)) for a in axes), x
    )


def _transpose(node: Operands) -> Tensor:
    return views.transpose(node[0], node.attribute("perm") or range(node[0].rank)[::-1])


def _slice(node: Operands) -> Tensor:
    x, starts, ends = node[0], node.numbers("starts", 1) or [], node.numbers("ends", 2) or []
    axes, steps = (
        node.numbers("axes", 3) or range(len(starts)),
        node.numbers("steps", 4) or [1] * len(starts),
    )
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        if step < 0:
            x = views.flip(x, views.wrap_axis(axis, x.rank))
            start = ~start if start >= 0 else minimum(~start, x.shape[axis] - 1)
            end, step = ~end, -step
        x = views.slice_axis(x, axis, start, end, step)
    return x


def _split(node: Operands) -> list[Tensor]:
    x = node[0]
    axis = views.wrap_axis(node.attribute("axis", 0), x.rank)
    total = node.b.require_static(x.shape[axis], "the size to split")
    sizes = node.numbers("split", 1) or [-(-total // node.output_count)] * node.output_count
    return [
        views.slice_axis(x, axis, sum(sizes[:i]), sum(sizes[: i + 1])) for i in range(len(sizes))
    ]


def _gather(node: Operands) -> Tensor:
    axis = views.wrap_axis(node.attribute("axis", 0), node[0].rank)
    row = views.select(node[0], axis, node.number("indices", 1))
    return functools.reduce(views.unsqueeze, [axis] * node[1].rank, row)


def _concatenate(node: Operands) -> Tensor:
    return elementwise.concatenate(
        node.all(), views.wrap_axis(node.attribute("axis"), node[0].rank)
    )


def _pad(node: Operands) -> Tensor:
    x, pads = node[0], node.numbers("pads", 1) or []
    axes = node.numbers("axes", 3) or range(x.rank)
    mode = _PAD_MODES.get(node.attribute("mode", "constant"))
    if not mode or len(pads) != 2 * len(axes):
        raise Unsupported("its mode or its pads are malformed")
    for axis, before, after in zip(axes, pads, pads[len(axes) :], strict=False):
        x = views.pad(
            x, views.wrap_axis(axis, x.rank), before, after, mode, node.number("value", 2, 0)
        )
    return x


GLUE: dict[str, Rule] = {
    "Add": _map(operator.add),
    "Sub": _map(operator.sub),
    "Mul": _map(operator.mul),
    "Div": _map(operator.truediv),
    "Neg": _map(operator.neg),
    "Abs": _map(abs),
    "Reciprocal": _map(lambda x: x.like(1) / x),
    **{
        name: _map(operator.methodcaller("apply", f"math.{name.lower()}"))
        for name in ("Sqrt", "Tanh", "Sin", "Cos")
    },
    "Exp": _map(scalars.exp),
    "Log": _map(scalars.log),
    "Sigmoid": _map(scalars.sigmoid),
    "Relu": _map(lambda x: scalars.clamp(x, 0)),
    "LeakyRelu": _map(scalars.leaky_relu, alpha=0.01),
    "Elu": _map(scalars.elu, alpha=1),
    "Clip": _clip,
    "Pow": _power,
    "Max": _fold(scalars.clamp),
    "Min": _fold(lambda x, y: scalars.clamp(x, None, y)),
    "ReduceSum": _reduce(_sum),
    "ReduceSumSquare": _reduce(_sum_squares),
    "ReduceL2": _reduce(lambda values: _sum_squares(values).apply("math.sqrt")),
    "Cast": lambda node: convert(node[0], element_of(node.attribute("to"))),
    "Identity": lambda node: node[0],
    "Reshape": _reshape,
    "Flatten": _flatten,
    "Squeeze": _squeeze,
    "Unsqueeze": _unsqueeze,
    "Transpose": _transpose,
    "Slice": _slice,
    "Split": _split,
    "Gather": _gather,
    "Concat": _concatenate,
    "Pad": _pad,
}
