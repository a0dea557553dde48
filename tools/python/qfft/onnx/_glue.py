"""Rules for the elementwise ops and views between kernels."""

import functools
import math
import operator
from collections.abc import Callable

import numpy as np

from qfft._ir import Dim, Size, Tensor, Unsupported, elementwise, scalars, views
from qfft._ir.builder import maximum, minimum, product
from qfft._ir.elementwise import compute, convert
from qfft._ir.scalars import Scalar
from qfft._types import DTYPES, is_float
from qfft.onnx._operands import Operands, Rule
from qfft.onnx._tensors import element_of

_LARGEST_BF16 = float.fromhex("0x1.fep127")
# No axis is longer, and a larger step would overflow the arithmetic on sizes.
_LONGEST_STEP = 2**31 - 1
_PAD_MODES = {"constant": "constant", "reflect": "reflect", "edge": "replicate", "wrap": "circular"}


def _map(function: Callable[..., Scalar], **attributes: float) -> Rule:
    def rule(node: Operands) -> Tensor:
        numbers = (node.attribute(name, default) for name, default in attributes.items())
        return compute(function, node[0].element, *node.all(), *numbers)

    return rule


def _fold(function: Callable[[Scalar, Scalar], Scalar]) -> Rule:
    return _map(lambda *values: functools.reduce(function, values))


def _clip(node: Operands) -> Tensor:
    """A missing bound is the largest finite number, and one that is NaN bounds nothing."""
    x = node[0]
    # The first Clip has its bounds in f32, and ONNX Runtime widens halves for the second.
    is_f32 = node.opset < 11 or (node.opset == 11 and x.element == "f16")
    limits = "f32" if is_f32 or not is_float(x.element) else x.element
    largest = _LARGEST_BF16 if limits == "bf16" else float(np.finfo(DTYPES[limits]).max)
    bounds = node.number("min", 1, -largest), node.number("max", 2, largest)
    low, high = (None if math.isnan(bound) else bound for bound in bounds)
    return compute(lambda value: scalars.clamp(value, low, high), x.element, x)


def _power(node: Operands) -> Tensor:
    x, exponent = node[0], node.number("exponent", 1)
    x = views.reshape(x, [*[1] * (node[1].rank - x.rank), *x.shape])
    return elementwise.power(x, exponent, x.element)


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
    x = node[0]
    for axis, start, end, step in node.slices():
        first: Dim = start
        if step < 0:
            x = views.flip(x, views.wrap_axis(axis, x.rank))
            first = ~start if start >= 0 else minimum(~start, maximum(x.shape[axis] - 1, 0))
            end = ~end
        x = views.slice_axis(x, axis, first, end, min(abs(step), _LONGEST_STEP))
    return x


def _split(node: Operands) -> list[Tensor]:
    x, count = node[0], node.output_count
    axis = views.wrap_axis(node.attribute("axis", 0), x.rank)
    sizes = node.numbers("split", 1)
    if not sizes:
        total = node.b.require_static(x.shape[axis], "the size to split")
        share = -(-total // count)
        sizes = [*[share] * (count - 1), total - share * (count - 1)]
    if min(sizes) < 0 or (isinstance(x.shape[axis], int) and x.shape[axis] != sum(sizes)):
        raise Unsupported(f"parts of {sizes} do not make up the axis")
    x = views.cast(x, [*x.shape[:axis], sum(sizes), *x.shape[axis + 1 :]])
    return [views.narrow(x, axis, sum(sizes[:i]), size) for i, size in enumerate(sizes)]


def _gather(node: Operands) -> Tensor:
    axis = views.wrap_axis(node.attribute("axis", 0), node[0].rank)
    row = views.select(node[0], axis, node.number("indices", 1))
    return functools.reduce(views.unsqueeze, [axis] * node[1].rank, row)


def _concatenate(node: Operands) -> Tensor:
    parts = node.all()
    axis = views.wrap_axis(node.attribute("axis"), parts[0].rank)
    # Nothing broadcasts here, so the parts share the other sizes, which the compiled code checks.
    shared = []
    for i, sizes in enumerate(zip(*(x.shape for x in parts), strict=True)):
        static = {size for size in sizes if not isinstance(size, Size)}
        if i != axis and len(static) > 1:
            raise Unsupported(f"its operands differ on axis {i}")
        shared.append(static.pop() if static else sizes[0])
    return elementwise.concatenate(
        [views.cast(x, [*shared[:axis], x.shape[axis], *shared[axis + 1 :]]) for x in parts], axis
    )


def _pad(node: Operands) -> Tensor:
    x, name = node[0], node.attribute("mode", "constant")
    if name not in _PAD_MODES:
        raise Unsupported(f"the mode '{name}'")
    mode, value = _PAD_MODES[name], node.number("value", 2, 0)
    for axis, before, after in node.margins(x.rank):
        axis = views.wrap_axis(axis, x.rank)
        # One end may trim more than the input has, into the other's padding.
        if mode == "constant" and before * after < 0:
            x = views.pad(x, axis, max(before, 0), max(after, 0), mode, value)
            before, after = min(before, 0), min(after, 0)
        x = views.pad(x, axis, before, after, mode, value)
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
        for name in ("Sqrt", "Tanh", "Sin", "Cos", "Atan", "Erf")
    },
    "Exp": _map(scalars.exp),
    "Log": _map(scalars.log),
    "Sigmoid": _map(scalars.sigmoid),
    "Relu": _map(lambda x: scalars.clamp(x, 0)),
    "LeakyRelu": _map(scalars.leaky_relu, alpha=0.01),
    "Elu": _map(scalars.elu, alpha=1),
    "Gelu": lambda node: compute(
        lambda x: scalars.gelu(x, node.attribute("approximate", "none")), node[0].element, node[0]
    ),
    "Clip": _clip,
    "Pow": _power,
    "Max": _fold(scalars.clamp),
    "Min": _fold(lambda x, y: scalars.clamp(x, None, y)),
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
