"""Elementwise ops, as `linalg.generic`."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from qfft._ir import scalars, views
from qfft._ir.builder import Dim, Size, Tensor, Unsupported
from qfft._ir.generic import in_memory, make_generic
from qfft._ir.scalars import Body, Scalar
from qfft._types import DTYPES, complex_of, is_complex, is_float, part_of, precision_of

Operand = Tensor | Size | complex


def map_elements(function: Callable[..., Scalar], element: str, *operands: Tensor) -> Tensor:
    """Broadcasts by NumPy's rules, and walks the first full operand in the order of its memory."""
    rank = max(operand.rank for operand in operands)
    shape: list[Dim] = [1] * rank
    for operand in operands:
        for axis, size in enumerate(operand.shape, rank - operand.rank):
            shape[axis] = operand.builder.broadcast(shape[axis], size)

    leader = next((x for x in operands if x.shape == tuple(shape)), None)
    order = leader.transposes[1] if leader and leader.transposes else tuple(range(rank))
    stored = [shape[axis] for axis in views.invert(order)]
    inputs = []
    for operand in operands:
        loops = order[rank - operand.rank :]
        indices = [
            ("0" if size == 1 and stored[loop] != 1 else f"d{loop}")
            for size, loop in zip(operand.shape, loops, strict=True)
        ]
        inputs.append(in_memory(operand, indices))
    result = make_generic(
        operands[0].builder,
        element,
        stored,
        inputs,
        lambda _, *values: function(*values).to(element),
    )
    return views.transpose(result, order)


def compute(
    function: Callable[..., Scalar], element: str, *operands: Operand, domain: str = ""
) -> Tensor:
    """Gives `function` its operands in the precision of `domain`, by default the result's type."""
    domain = domain or element
    if not is_float(part_of(domain)):
        raise Unsupported(f"arithmetic on {domain}")
    domain = complex_of(domain) if is_complex(domain) else precision_of(domain)

    def call_in_domain(*values: Scalar) -> Scalar:
        body: Body = values[0].body
        tensors = iter(values)
        return function(
            *(
                next(tensors).to(domain) if isinstance(x, Tensor) else body.number(x, domain)
                for x in operands
            )
        )

    return map_elements(call_in_domain, element, *(x for x in operands if isinstance(x, Tensor)))


def convert(x: Tensor, element: str) -> Tensor:
    if x.element == element:
        return x
    # Zero points and scales must stay constant for the kernels to fold them.
    is_plain = "bf16" not in (x.element, element)
    if (
        x.value is not None
        and is_plain
        and np.can_cast(x.value.dtype, DTYPES[element], "same_kind")
    ):
        return x.builder.constant(x.value.astype(DTYPES[element]))
    return map_elements(lambda value: value, element, x)


def widen(x: Tensor) -> Tensor:
    """To the precision in which its floats are computed."""
    if not is_float(x.element):
        raise Unsupported(f"arithmetic on {x.element}")
    return convert(x, precision_of(x.element))


def choose(condition: Tensor, chosen: Tensor, other: Tensor) -> Tensor:
    return map_elements(scalars.select, chosen.element, condition, chosen, other)


def compare(predicate: str, x: Tensor, y: Tensor) -> Tensor:
    """`predicate` is "eq", "lt", "le", "gt" or "ge". The operands have one type."""
    if is_float(x.element):
        return compute(lambda u, v: u.compare(f"o{predicate}", v), "i1", x, y, domain=x.element)
    sign = "" if predicate == "eq" else "u" if x.element.startswith("u") else "s"
    op = f"arith.cmpi {sign}{predicate},"
    return map_elements(lambda u, v: u.to("i64").apply(op, v.to("i64"), result="i1"), "i1", x, y)


def combine_truths(op: str, x: Tensor, y: Tensor | None = None) -> Tensor:
    """`op` is "and", "or" or "xor". `y` defaults to true."""
    y = y or x.builder.constant(np.array(True))
    if x.element != "i1" or y.element != "i1":
        raise Unsupported(f"logic on {x.element} and {y.element}")
    return map_elements(lambda u, v: u.apply(f"arith.{op}i", v), "i1", x, y)


def absolute(x: Tensor) -> Tensor:
    return replace(compute(abs, part_of(x.element), x, domain=x.element), magnitude_of=x)


def power(x: Tensor, exponent: float, element: str) -> Tensor:
    z = x.magnitude_of
    if exponent == 2 and z and is_complex(z.element):
        return compute(lambda v: v.real * v.real + v.imag * v.imag, element, z, domain=z.element)
    return compute(lambda value: scalars.power(value, exponent), element, x)


def concatenate(tensors: Sequence[Tensor], axis: int) -> Tensor:
    first = tensors[0]
    is_pair = (
        len(tensors) == 2 and axis == first.rank - 1 and all(x.shape[-1] == 1 for x in tensors)
    )
    if not (is_pair and first.element in ("f32", "f64")):
        return views.concatenate(tensors, axis)
    # Two parts side by side are a complex number, which the kernels can fuse.
    parts = (views.reshape(x, x.shape[:-1]) for x in tensors)
    return views.as_real(map_elements(scalars.make_complex, complex_of(first.element), *parts))
