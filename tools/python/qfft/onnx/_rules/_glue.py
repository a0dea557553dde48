"""Rules for the elementwise ops between kernels."""

import functools
import math
import operator
from collections.abc import Callable

import numpy as np

from qfft._ir import Tensor, Unsupported, elementwise, scalars, views
from qfft._ir.elementwise import compute, convert
from qfft._ir.scalars import Scalar
from qfft._types import DTYPES, is_float
from qfft.onnx._operands import Operands, Rule
from qfft.onnx._tensors import element_of

_LARGEST_BF16 = float.fromhex("0x1.fep127")
_SELU = {"alpha": 1.67326319217681884765625, "gamma": 1.05070102214813232421875}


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
    if not (node.is_constant(1) and node.is_constant(2)):
        return _clip_by_tensors(node)
    # The first Clip has its bounds in f32, and ONNX Runtime widens halves for the second.
    is_f32 = node.opset < 11 or (node.opset == 11 and x.element == "f16")
    limits = "f32" if is_f32 or not is_float(x.element) else x.element
    largest = _LARGEST_BF16 if limits == "bf16" else float(np.finfo(DTYPES[limits]).max)
    bounds = node.number("min", 1, -largest), node.number("max", 2, largest)
    low, high = (None if math.isnan(bound) else bound for bound in bounds)
    return compute(lambda value: scalars.clamp(value, low, high), x.element, x)


def _power(node: Operands) -> Tensor:
    if not node.is_constant(1) or any(size != 1 for size in node[1].shape):
        return compute(lambda x, y: x.apply("math.powf", y), node[0].element, *node.all())
    x, exponent = node[0], node.number("exponent", 1)
    x = views.reshape(x, [*[1] * (node[1].rank - x.rank), *x.shape])
    return elementwise.power(x, exponent, x.element)


def _clip_by_tensors(node: Operands) -> Tensor:
    x = node[0]
    for position, limit in (1, scalars.maximum), (2, scalars.minimum):
        if bound := node.optional(position):
            x = compute(limit, x.element, x, bound)
    return x


def _sign(x: Scalar) -> Scalar:
    return scalars.select(x.compare("one", 0), x.like(1).apply("math.copysign", x), x)


def _drop_out(node: Operands) -> Tensor:
    if node.output_count > 1 or node.number("training_mode", 2):
        raise Unsupported("it trains, or gives its mask")
    return node[0]


def _compare(predicate: str) -> Rule:
    return lambda node: elementwise.compare(predicate, node[0], node[1])


def _combine_truths(op: str) -> Rule:
    return lambda node: elementwise.combine_truths(op, *node.all())


def _is_infinite(node: Operands) -> Tensor:
    # Nothing equals a NaN.
    high, low = (
        sign * math.inf if node.attribute(f"detect_{name}", 1) else math.nan
        for sign, name in ((1, "positive"), (-1, "negative"))
    )
    return compute(
        lambda x: x.compare("oeq", high).apply("arith.ori", x.compare("oeq", low)),
        "i1",
        node[0],
        domain=node[0].element,
    )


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
        for name in ("Sqrt", "Tanh", "Sin", "Cos", "Atan", "Erf", "Floor", "Ceil")
    },
    "Exp": _map(scalars.exp),
    "Log": _map(scalars.log),
    "Sigmoid": _map(scalars.sigmoid),
    "Relu": _map(scalars.relu),
    "LeakyRelu": _map(scalars.leaky_relu, alpha=0.01),
    "Elu": _map(scalars.elu, alpha=1),
    "Gelu": lambda node: compute(
        lambda x: scalars.gelu(x, node.attribute("approximate", "none")), node[0].element, node[0]
    ),
    "Clip": _clip,
    "Pow": _power,
    "Max": _fold(scalars.maximum),
    "Min": _fold(scalars.minimum),
    "Cast": lambda node: convert(node[0], element_of(node.attribute("to"))),
    "Identity": lambda node: node[0],
    "CastLike": lambda node: convert(node[0], node[1].element),
    "Dropout": _drop_out,
    "Sum": _fold(operator.add),
    "Mean": _map(lambda *values: functools.reduce(operator.add, values) / len(values)),
    "Sign": _map(_sign),
    "Round": _map(lambda x: x.apply("math.roundeven")),
    "PRelu": _map(lambda x, slope: scalars.select(x.compare("olt", 0), x * slope, x)),
    "Celu": _map(lambda x, alpha: scalars.elu(x, alpha, x.like(1) / alpha), alpha=1.0),
    "Selu": _map(lambda x, alpha, gamma: scalars.elu(x, alpha) * gamma, **_SELU),
    "HardSigmoid": _map(scalars.hard_sigmoid, alpha=0.2, beta=0.5),
    "HardSwish": _map(scalars.hard_swish),
    "Softplus": _map(scalars.softplus),
    "Softsign": _map(scalars.softsign),
    "Mish": _map(scalars.mish),
    "Equal": _compare("eq"),
    "Less": _compare("lt"),
    "LessOrEqual": _compare("le"),
    "Greater": _compare("gt"),
    "GreaterOrEqual": _compare("ge"),
    "IsNaN": lambda node: elementwise.combine_truths(
        "xor", elementwise.compare("eq", node[0], node[0])
    ),
    "IsInf": _is_infinite,
    "Not": _combine_truths("xor"),
    **{op: _combine_truths(op.lower()) for op in ("And", "Or", "Xor")},
    "Where": lambda node: elementwise.choose(*node.all()),
}
