"""Rules for the elementwise ops between kernels."""

import operator
from collections.abc import Callable
from typing import Any

import torch

from qfft._ir import Builder, Size, Tensor, Unsupported, elementwise, scalars, views
from qfft._ir.elementwise import Operand, compute, convert, map_elements
from qfft._ir.scalars import Scalar
from qfft._types import is_float, part_of
from qfft.torch._tensors import element_of

Rule = Callable[..., Tensor]


def _number(b: Builder, value: Any) -> Operand:
    return b.require_static(value, "an operand") if isinstance(value, Size) else value


def _promote(b: Builder, value: Any, element: str) -> Operand:
    """Torch rounds integers to a half type before it computes in f32."""
    if isinstance(value, Tensor) and value.rank and element in ("f16", "bf16"):
        return convert(value, element)
    return _number(b, value)


def _map(function: Callable[..., Scalar], *names: str) -> Rule:
    """Computes in the result's type. An argument that is None stays None."""

    def rule(b: Builder, element: str, **arguments: Any) -> Tensor:
        if arguments.get("rounding_mode"):
            raise Unsupported("a division that rounds")
        given = [name for name in names if arguments.get(name) is not None]

        def call(*values: Scalar) -> Scalar:
            return function(*map(dict(zip(given, values, strict=True)).get, names))

        return compute(call, element, *(_promote(b, arguments[name], element) for name in given))

    return rule


def _sum(function: Callable[[Scalar, Scalar], Scalar], first: str, second: str) -> Rule:
    plain = _map(function, first, second)
    scaled = _map(lambda u, v, alpha: function(u, v * alpha), first, second, "alpha")
    return lambda **arguments: (plain if arguments["alpha"] == 1 else scaled)(**arguments)


def _part(function: Callable[[Scalar], Scalar]) -> Rule:
    """Computes in the input's type."""
    return lambda x, element, **_: compute(function, element, x, domain=x.element)


def _compare(predicate: str) -> Rule:
    def rule(b: Builder, x: Tensor, other: Any, fakes: Any, **_: Any) -> Tensor:
        other = _number(b, other)
        common = element_of(
            torch.result_type(fakes[0], fakes[1] if isinstance(other, Tensor) else other)
        )
        if common not in ("f32", "f64"):
            raise Unsupported(f"a comparison in {common}")
        return compute(lambda u, v: u.compare(predicate, v), "i1", x, other, domain=common)

    return rule


def _where(element: str, condition: Tensor, x: Any = None, other: Any = None, **_: Any) -> Tensor:
    if not (isinstance(x, Tensor) and isinstance(other, Tensor) and is_float(part_of(element))):
        raise Unsupported("a choice between anything but two tensors of floats")
    if condition.element != "i1":
        raise Unsupported(f"a condition of {condition.element}")
    return map_elements(
        lambda c, u, v: scalars.select(c, u.to(element), v.to(element)),
        element,
        condition,
        x,
        other,
    )


def _power(x: Any, element: str, exponent: Any, **_: Any) -> Tensor:
    if not (isinstance(x, Tensor) and isinstance(exponent, int | float)):
        raise Unsupported("an exponent that is not a real constant")
    # Torch takes the root, which differs from the power at -0 and at minus infinity.
    if root := {0.5: "math.sqrt", -0.5: "math.rsqrt"}.get(exponent):
        return compute(operator.methodcaller("apply", root), element, x)
    return elementwise.power(x, exponent, element)


def _pair(function: Callable[[Scalar, Scalar], Scalar], first: str, second: str) -> Rule:
    return lambda element, **a: compute(
        function, element, a[first], a[second], domain=part_of(element)
    )


def _elu(x: Scalar, alpha: Scalar, scale: Scalar, input_scale: Scalar) -> Scalar:
    return scalars.elu(x, alpha, input_scale) * scale


def _prelu(x: Tensor, weight: Tensor, element: str, **_: Any) -> Tensor:
    slopes = views.reshape(weight, [*weight.shape, *[1] * (x.rank - 2)] if x.rank > 1 else [])
    return compute(scalars.leaky_relu, element, x, slopes)


def _softplus(x: Scalar, beta: Scalar, threshold: Scalar) -> Scalar:
    return scalars.select(
        (x * beta).compare("ogt", threshold), x, scalars.softplus(x * beta) / beta
    )


def _gate(x: Tensor, dim: int, element: str, **_: Any) -> Tensor:
    axis = views.wrap_axis(dim, x.rank)
    half = x.shape[axis] // 2
    halves = (views.narrow(x, axis, start, half) for start in (0, half))
    return compute(lambda u, v: u * scalars.sigmoid(v), element, *halves)


def _combine_truths(op: str) -> Rule:
    return lambda x, other=None, **_: elementwise.combine_truths(op, x, other)


def _convert(x: Tensor, element: str, **_: Any) -> Tensor:
    return convert(x, element)


RULES: dict[str, Rule] = {
    "add": _sum(operator.add, "x", "other"),
    "sub": _sum(operator.sub, "x", "other"),
    "rsub": _sum(operator.sub, "other", "x"),
    "mul": _map(operator.mul, "x", "other"),
    "div": _map(operator.truediv, "x", "other"),
    "maximum": _map(scalars.maximum, "x", "other"),
    "minimum": _map(scalars.minimum, "x", "other"),
    **dict.fromkeys(("clamp", "clamp_min", "clamp_max"), _map(scalars.clamp, "x", "min", "max")),
    "hardtanh": _map(scalars.clamp, "x", "min_val", "max_val"),
    "relu": _map(scalars.relu, "x"),
    "leaky_relu": _map(scalars.leaky_relu, "x", "negative_slope"),
    **dict.fromkeys(("neg", "_neg_view"), _map(operator.neg, "x")),
    "reciprocal": _map(lambda x: x.like(1) / x, "x"),
    **{
        name: _map(operator.methodcaller("apply", f"math.{name}"), "x")
        for name in ("sqrt", "rsqrt", "tanh", "sin", "cos", "log1p", "atan", "erf")
    },
    "atan2": _map(lambda y, x: y.apply("math.atan2", x), "x", "other"),
    "elu": _map(_elu, "x", "alpha", "scale", "input_scale"),
    "exp": _map(scalars.exp, "x"),
    "log": _map(scalars.log, "x"),
    "log2": _map(lambda x: scalars.log(x, 2), "x"),
    "log10": _map(lambda x: scalars.log(x, 10), "x"),
    "sigmoid": _map(scalars.sigmoid, "x"),
    "silu": _map(lambda x: x * scalars.sigmoid(x), "x"),
    "gelu": lambda x, element, approximate, **_: compute(
        lambda value: scalars.gelu(value, approximate), element, x
    ),
    "prelu": _prelu,
    "softplus": _map(_softplus, "x", "beta", "threshold"),
    "hardsigmoid": _map(scalars.hard_sigmoid, "x"),
    "hardswish": _map(scalars.hard_swish, "x"),
    "mish": _map(scalars.mish, "x"),
    "glu": _gate,
    **{f"logical_{op}": _combine_truths(op) for op in ("and", "or", "xor")},
    "logical_not": _combine_truths("xor"),
    "pow": _power,
    "abs": lambda x, **_: elementwise.absolute(x),
    "real": _part(lambda z: z.real),
    "imag": _part(lambda z: z.imag),
    **dict.fromkeys(("_conj", "_conj_physical"), _part(scalars.conjugate)),
    "angle": _part(lambda z: z.apply("complex.angle", result=part_of(z.element))),
    "complex": _pair(scalars.make_complex, "real", "imag"),
    "polar": _pair(scalars.polar, "abs", "angle"),
    **{name: _compare(f"o{name}") for name in ("lt", "le", "gt", "ge", "eq")},
    "ne": _compare("une"),
    "where": _where,
    **dict.fromkeys(
        ("alias", "clone", "contiguous", "detach", "to", "_to_copy", "resolve_conj", "resolve_neg"),
        _convert,
    ),
}
