"""The lists of dynamic sizes that exporters build from `Shape`, held as formulas."""

import operator
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from qfft._ir import Dim, Size, Tensor, formulas
from qfft._ir.builder import maximum, minimum
from qfft._types import Array

_OPS: dict[str, Callable[[Dim, Dim], Dim]] = {
    "muli": operator.mul,
    "floordivsi": operator.floordiv,
    "minsi": minimum,
    "maxsi": maximum,
}


class Undecided(Exception):
    """The result is no formula, or depends on the sizes."""


@dataclass(frozen=True, eq=False)
class Symbol:
    """An element of an array, so that NumPy can compute with it. Each unknown is a value's axis."""

    formula: Hashable
    is_size: bool = False
    """Whether it is known not to be negative, whatever the formula."""

    def __add__(self, other: Any) -> Any:
        return calculate("addi", self, other)

    def __sub__(self, other: Any) -> Any:
        return calculate("subi", self, other)

    def __rsub__(self, other: Any) -> Any:
        return calculate("subi", other, self)

    def __mul__(self, other: Any) -> Any:
        return calculate("muli", self, other)

    def __neg__(self) -> Any:
        return 0 - self

    __radd__ = __add__
    __rmul__ = __mul__


def calculate(op: formulas.Op, left: Any, right: Any) -> Any:
    operands = (x.formula if isinstance(x, Symbol) else int(x) for x in (left, right))
    result = formulas.apply(op, *operands, of_sizes=True)
    is_size = op != "subi" and _is_nonnegative(left) and _is_nonnegative(right)
    return result if isinstance(result, int) else Symbol(result, is_size)


def _is_nonnegative(x: Any) -> bool:
    return x.is_size or formulas.is_nonnegative(x.formula) if isinstance(x, Symbol) else x >= 0


def divide(x: Any, y: Any) -> Any:
    """Towards zero."""
    if isinstance(y, Symbol) or y <= 0:
        raise Undecided
    if _is_nonnegative(x):
        return calculate("floordivsi", x, y)
    above, below = (calculate("floordivsi", calculate("maxsi", v, 0), y) for v in (x, -x))
    return above - below


def remainder(x: Any, y: Any, is_truncated: bool) -> Any:
    quotient = divide(x, y)
    return x - (quotient if is_truncated else calculate("floordivsi", x, y)) * y


def are_equal(x: Any, y: Any) -> bool:
    if not isinstance(gap := x - y, Symbol):
        return bool(gap == 0)
    for size, number in (x, y), (y, x):
        if not isinstance(number, Symbol) and number < 0 and _is_nonnegative(size):
            return False
    raise Undecided


def find_sources(sizes: Array) -> list[str]:
    """The values whose shapes it takes."""
    symbols = (size for size in sizes.flat if isinstance(size, Symbol))
    labels: list[Any] = [x for size in symbols for x in formulas.find_unknowns(size.formula)]
    return [name for name, _ in labels]


def evaluate(formula: Any, get: Callable[[str], Tensor]) -> Dim:
    if isinstance(formula, Symbol):
        size = evaluate(formula.formula, get)
        if formula.is_size and isinstance(size, Size):
            size.builder.extents.add(size)
        return size
    if isinstance(formula, formulas.Sum):
        total: Dim = formula.offset
        for term, factor in formulas.sort_terms(formula):
            total = total + evaluate(term, get) * factor
        return total
    if isinstance(formula, formulas.Call):
        return _OPS[formula.op](evaluate(formula.left, get), evaluate(formula.right, get))
    return get(formula[0]).shape[formula[1]] if isinstance(formula, tuple) else int(formula)
