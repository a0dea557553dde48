"""The arithmetic inside an elementwise op."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

from qfft._ir.builder import Size, Unsupported, join, print_float
from qfft._types import DTYPES, is_complex, is_float, part_of, precision_of


class Body:
    def __init__(self) -> None:
        self.lines: list[str] = []

    def emit(self, text: str, element: str) -> Scalar:
        name = f"%s{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return Scalar(self, name, element)

    def number(self, value: complex | Size, element: str) -> Scalar:
        if isinstance(value, Size):
            return self.emit(f"arith.index_cast {value} : index to i64", "i64").to(element)
        if is_complex(element):
            parts = (self.number(part, part_of(element)) for part in (value.real, value.imag))
            return make_complex(*parts)
        return self.emit(f"arith.constant {print_float(value.real, element)}", element)


@dataclass(frozen=True, eq=False)
class Scalar:
    body: Body
    name: str
    element: str

    def __str__(self) -> str:
        return self.name

    def like(self, value: Scalar | complex) -> Scalar:
        return value if isinstance(value, Scalar) else self.body.number(value, self.element)

    def apply(
        self, op: str, *others: Scalar | complex, flags: str = "", result: str = ""
    ) -> Scalar:
        if is_complex(self.element) != op.startswith("complex."):
            raise Unsupported(f"{op} of {self.element}")
        operands = join([self, *map(self.like, others)])
        return self.body.emit(f"{op} {operands} {flags} : {self.element}", result or self.element)

    def _arithmetic(self, op: str, *others: Scalar | complex) -> Scalar:
        return self.apply(f"complex.{op}" if is_complex(self.element) else f"arith.{op}f", *others)

    def __add__(self, other: Scalar | complex) -> Scalar:
        return self._arithmetic("add", other)

    def __sub__(self, other: Scalar | complex) -> Scalar:
        return self._arithmetic("sub", other)

    def __mul__(self, other: Scalar | complex) -> Scalar:
        return self._arithmetic("mul", other)

    def __truediv__(self, other: Scalar | complex) -> Scalar:
        return self._arithmetic("div", other)

    def __neg__(self) -> Scalar:
        return self._arithmetic("neg")

    def __abs__(self) -> Scalar:
        op = "complex.abs" if is_complex(self.element) else "math.absf"
        return self.apply(op, result=part_of(self.element))

    def compare(self, predicate: str, other: Scalar | float) -> Scalar:
        return self.apply(f"arith.cmpf {predicate},", other, result="i1")

    @property
    def real(self) -> Scalar:
        if not is_complex(self.element):
            return self
        return self.apply("complex.re", result=part_of(self.element))

    @property
    def imag(self) -> Scalar:
        if not is_complex(self.element):
            return self.like(0)
        return self.apply("complex.im", result=part_of(self.element))

    def to(self, element: str) -> Scalar:
        """Converts as C does, but never from a float to an integer, where that may be undefined."""
        source = self.element
        if element == source:
            return self
        if is_complex(element):
            real = self.real.to(part_of(element))
            return make_complex(
                real, self.imag.to(real.element) if is_complex(source) else real.like(0)
            )
        if is_complex(source):
            return self.real.to(element)
        if is_float(source):
            if element == "i1":
                return self.to(precision_of(source)).compare("une", 0)
            if not is_float(element):
                raise Unsupported(f"a conversion from {source} to {element}")
            if _bits(source) == _bits(element):
                return self.to("f32").to(element)
            return self._cast(
                "arith.extf" if _bits(source) < _bits(element) else "arith.truncf", element
            )
        sign = "u" if source.startswith("u") or source == "i1" else "s"
        value = self._cast("builtin.unrealized_conversion_cast", source.removeprefix("u"))
        if is_float(element):
            return value._cast(f"arith.{sign}itofp", element)
        if element == "i1":
            zero = self.body.emit(f"arith.constant 0 : {value.element}", value.element)
            return value.apply("arith.cmpi ne,", zero, result="i1")
        op = f"arith.ext{sign}i" if _bits(source) < _bits(element) else "arith.trunci"
        return value._cast(op, element.removeprefix("u"))._cast(
            "builtin.unrealized_conversion_cast", element
        )

    def _cast(self, op: str, element: str) -> Scalar:
        if element == self.element:
            return self
        return self.body.emit(f"{op} {self} : {self.element} to {element}", element)


def _bits(element: str) -> int:
    return 1 if element == "i1" else 8 * DTYPES[element].itemsize


def make_complex(real: Scalar, imag: Scalar) -> Scalar:
    element = f"complex<{real.element}>"
    return real.body.emit(f"complex.create {real}, {imag} : {element}", element)


def select(condition: Scalar, chosen: Scalar, other: Scalar) -> Scalar:
    return chosen.body.emit(
        f"arith.select {condition}, {chosen}, {other} : {chosen.element}", chosen.element
    )


def conjugate(x: Scalar) -> Scalar:
    return x.apply("complex.conj") if is_complex(x.element) else x


def maximum(x: Scalar, y: Scalar | float) -> Scalar:
    return x.apply("arith.maximumf", y)


def minimum(x: Scalar, y: Scalar | float) -> Scalar:
    return x.apply("arith.minimumf", y)


def clamp(
    x: Scalar, low: Scalar | float | None = None, high: Scalar | float | None = None
) -> Scalar:
    """Keeps a NaN in any operand."""
    x = x if low is None else maximum(x, low)
    return x if high is None else minimum(x, high)


def relu(x: Scalar) -> Scalar:
    return maximum(x, 0)


def leaky_relu(x: Scalar, slope: Scalar | float) -> Scalar:
    return select(x.compare("ogt", 0), x, x * slope)


def hard_swish(x: Scalar) -> Scalar:
    return x * hard_sigmoid(x)


def mish(x: Scalar) -> Scalar:
    return x * tanh(softplus(x))


def elu(x: Scalar, alpha: Scalar, input_scale: Scalar | None = None) -> Scalar:
    scaled = x if input_scale is None else x * input_scale
    return select(x.compare("ogt", 0), x, _vectorized("math.expm1", scaled) * alpha)


def _vectorized(op: str, x: Scalar) -> Scalar:
    """In `f32`, the flag chooses qfft's polynomial over a call of the C library."""
    return x.apply(op, flags="fastmath<afn>")


def exp(x: Scalar) -> Scalar:
    return _vectorized("complex.exp" if is_complex(x.element) else "math.exp", x)


def log(x: Scalar, base: Literal[2, 10] | None = None) -> Scalar:
    return _vectorized(f"math.log{base or ''}", x)


def sigmoid(x: Scalar) -> Scalar:
    # exp(-x) would overflow before the result underflows.
    decay = exp(-abs(x))
    return select(x.compare("ogt", 0), x.like(1), decay) / (decay + 1)


def hard_sigmoid(x: Scalar, slope: Scalar | float = 1 / 6, offset: Scalar | float = 0.5) -> Scalar:
    return clamp(x * slope + offset, 0, 1)


def softplus(x: Scalar) -> Scalar:
    # The quotient gives back what rounding took from 1 + decay.
    decay = exp(-abs(x))
    rounded = decay + 1
    tail = select(rounded.compare("oeq", 1), decay, log(rounded) * (decay / (rounded - 1)))
    return relu(x) + tail


def softsign(x: Scalar) -> Scalar:
    return x / (abs(x) + 1)


def tanh(x: Scalar) -> Scalar:
    return x.apply("math.tanh")


def gelu(x: Scalar, approximate: str) -> Scalar:
    if approximate == "none":
        curve = (x * math.sqrt(0.5)).apply("math.erf")
    elif approximate == "tanh":
        curve = ((x + x * x * x * 0.044715) * math.sqrt(2 / math.pi)).apply("math.tanh")
    else:
        raise Unsupported(f"the approximation '{approximate}'")
    return x * 0.5 * (curve + 1)


def polar(magnitude: Scalar, angle: Scalar) -> Scalar:
    return make_complex(magnitude * angle.apply("math.cos"), magnitude * angle.apply("math.sin"))


def power(x: Scalar, exponent: float) -> Scalar:
    """As C's `pow`, which differs from a square root at -0 and at negative infinity."""
    return x * x if exponent == 2 else x.apply("math.powf", exponent)
