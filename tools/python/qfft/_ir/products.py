"""Matrix products. Half floats compute in `f32`, and the caller rounds the result."""

import functools
import operator
import string
from collections.abc import Callable, Sequence
from dataclasses import replace

from qfft._ir import views
from qfft._ir.builder import Dim, Tensor, Unsupported
from qfft._ir.elementwise import compute, widen
from qfft._ir.generic import Indexed, fill, in_memory, make_reduction
from qfft._ir.scalars import Scalar
from qfft._types import Array, is_float


def multiply_matrices(left: Tensor, right: Tensor, element: str = "") -> Tensor:
    """As NumPy's `matmul`. Integers need the `element` that they are summed in."""
    if not (left.rank and right.rank):
        raise Unsupported("a matrix product of a scalar")
    if not element:
        element = widen(left).element
    b = left.builder
    shape: list[Dim] = [1] * max(left.rank - 2, right.rank - 2, 0)
    batch = len(shape)
    for x in left, right:
        for axis, size in enumerate(x.shape[:-2], batch - (x.rank - 2)):
            shape[axis] = b.broadcast(shape[axis], size)
    if left.shape[-1] != (depth_size := right.shape[-2:][0]) and all(
        isinstance(size, int) for size in (left.shape[-1], depth_size)
    ):
        raise Unsupported(f"{left.type} and {right.type} do not multiply")
    shape += [*left.shape[-2:-1], *right.shape[1:][-1:]]
    loops = [f"d{loop}" for loop in range(len(shape) + 1)]

    def index(x: Tensor, inner: list[str]) -> Indexed:
        """Without the axes on which it broadcasts."""
        axes = range(batch - (x.rank - len(inner)), batch)
        kept = [i for i, axis in enumerate(axes) if x.shape[i] != 1 or shape[axis] == 1]
        x = views.reshape(x, [*(x.shape[i] for i in kept), *x.shape[-len(inner) :]])
        return in_memory(x, [*(loops[axes[i]] for i in kept), *inner])

    depth = loops[-1:]
    inputs = (
        index(left, loops[batch : batch + 1] * (left.rank > 1) + depth),
        index(right, depth + loops[-2:-1] * (right.rank > 1)),
    )
    initial = fill(b, element, shape, 0), loops[:-1]
    return make_reduction(len(loops), inputs, initial, _multiply_add(element))


def _multiply_add(element: str) -> Callable[[Scalar, Scalar, Scalar], Scalar]:
    kind = "f" if is_float(element) else "i"
    return lambda u, v, total: total.apply(
        f"arith.add{kind}", u.to(element).apply(f"arith.mul{kind}", v.to(element))
    )


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`x @ weight + bias`."""
    y = multiply_matrices(x, weight)
    y = compute(operator.add, y.element, y, bias) if bias else y
    matrix, offset = weight.value, bias.value if bias else 0
    if y.rank != 2 or weight.rank != 2 or weight.element != y.element:
        return y
    if matrix is None or offset is None:
        return y

    def rescale(factor: Array, addend: Array) -> Tensor:
        folded = (v.astype(matrix.dtype) for v in (matrix * factor, offset * factor + addend))
        return linear(x, *map(x.builder.constant, folded))

    return replace(y, rescale=rescale)


def einsum(equation: str, operands: Sequence[Tensor]) -> Tensor:
    """Of one or two operands."""
    if len(operands) > 2:
        raise Unsupported("a product of over two operands")
    b, element = operands[0].builder, widen(operands[0]).element
    given, arrow, wanted = "".join(equation.split()).partition("->")
    if not arrow:
        wanted = "..." + "".join(sorted(c for c in given if c.isalpha() and given.count(c) == 1))
    # Digits stand for the axes of an ellipsis, from the last.
    terms = [
        term.replace("...", string.digits[: x.rank - len(term.replace("...", ""))][::-1])
        for term, x in zip(given.split(","), operands, strict=True)
    ]
    wanted = wanted.replace("...", "".join(d for d in string.digits[::-1] if d in "".join(terms)))
    sizes: dict[str, Dim] = dict.fromkeys(wanted + "".join(terms), 1)
    for term, x in zip(terms, operands, strict=True):
        for letter, size in zip(term, x.shape, strict=True):
            sizes[letter] = b.broadcast(sizes[letter], size)
    loops = {letter: f"d{loop}" for loop, letter in enumerate(sizes)}
    inputs = [
        in_memory(
            x,
            [
                loops[c] if size != 1 or sizes[c] == 1 else "0"
                for c, size in zip(term, x.shape, strict=True)
            ],
        )
        for term, x in zip(terms, operands, strict=True)
    ]
    initial = fill(b, element, [sizes[c] for c in wanted], 0), [loops[c] for c in wanted]
    return make_reduction(
        len(loops),
        inputs,
        initial,
        lambda *v: v[-1] + functools.reduce(operator.mul, (u.to(element) for u in v[:-1])),
    )
