"""Sizes as formulas, in a form in which those that are equal by linear arithmetic compare equal.

A formula is an `int`, a `Sum`, a `Call`, or any other hashable value, which stands for an unknown.
"""

import collections
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Literal

Op = Literal["addi", "subi", "muli", "floordivsi", "minsi", "maxsi"]


@dataclass(frozen=True)
class Sum:
    terms: frozenset[tuple[Hashable, int]]
    offset: int


@dataclass(frozen=True)
class Call:
    op: Op
    left: Hashable
    right: Hashable


def apply(op: Op, left: Hashable, right: Hashable, *, of_sizes: bool = False) -> Hashable:
    """`of_sizes` says that no unknown is negative."""
    if op in ("addi", "subi"):
        return _combine((left, 1), (right, 1 if op == "addi" else -1))
    if op == "muli" and isinstance(left, int):
        return _combine((right, left))
    if op == "muli" and isinstance(right, int):
        return _combine((left, right))
    if op == "floordivsi" and isinstance(right, int) and right > 0:
        terms, offset = _split(left)
        whole = _join({x: k // right for x, k in terms.items() if k % right == 0}, offset // right)
        rest = _join({x: k for x, k in terms.items() if k % right}, offset % right)
        return whole if isinstance(rest, int) else apply("addi", whole, Call(op, rest, right))
    if op in ("minsi", "maxsi"):
        for larger, smaller in (left, right), (right, left):
            gap = apply("subi", larger, smaller)
            if (of_sizes or isinstance(gap, int)) and is_nonnegative(gap):
                return larger if op == "maxsi" else smaller
    return Call(op, left, right)


def is_nonnegative(formula: Hashable) -> bool:
    """Whether that follows if no unknown is negative."""
    if isinstance(formula, Sum):
        if formula.offset >= 0 and all(k > 0 and is_nonnegative(x) for x, k in formula.terms):
            return True
        bound = _drop_rounding(formula)
        return bound is not None and is_nonnegative(bound)
    if isinstance(formula, Call):
        sides = map(is_nonnegative, (formula.left, formula.right))
        return any(sides) if formula.op == "maxsi" else all(sides)
    return not isinstance(formula, int) or formula >= 0


def _drop_rounding(formula: Sum) -> Hashable:
    """A lower bound on a multiple of `formula`, without its deepest quotient, if it has one."""
    for term, factor in sorted(formula.terms, key=lambda item: -len(repr(item[0]))):
        if not (isinstance(term, Call) and term.op == "floordivsi"):
            continue
        if isinstance(term.right, int) and term.right > 0:
            lost = max(factor, 0) * (term.right - 1)
            others = _combine((formula, 1), (term, -factor))
            return _combine((others, term.right), (term.left, factor), (lost, -1))
    return None


def find_unknowns(formula: Hashable) -> list[Hashable]:
    if isinstance(formula, Sum):
        return [unknown for term, _ in sort_terms(formula) for unknown in find_unknowns(term)]
    if isinstance(formula, Call):
        return find_unknowns(formula.left) + find_unknowns(formula.right)
    return [] if isinstance(formula, int) else [formula]


def sort_terms(formula: Sum) -> list[tuple[Hashable, int]]:
    """In an order that is the same in each process."""
    return sorted(formula.terms, key=lambda term: (repr(find_unknowns(term[0])), term[1]))


def substitute(formula: Hashable, replace: Callable[[Hashable], Hashable]) -> Hashable:
    """Replaces each unknown by a formula of sizes."""
    if isinstance(formula, Sum):
        return _combine(
            (formula.offset, 1), *((substitute(x, replace), k) for x, k in formula.terms)
        )
    if isinstance(formula, Call):
        left, right = substitute(formula.left, replace), substitute(formula.right, replace)
        return apply(formula.op, left, right, of_sizes=True)
    return formula if isinstance(formula, int) else replace(formula)


def _split(formula: Hashable) -> tuple[dict[Hashable, int], int]:
    if isinstance(formula, Sum):
        return dict(formula.terms), formula.offset
    return ({}, formula) if isinstance(formula, int) else ({formula: 1}, 0)


def _join(terms: Mapping[Hashable, int], offset: int) -> Hashable:
    kept = {x: k for x, k in terms.items() if k}
    if offset == 0 and list(kept.values()) == [1]:
        return next(iter(kept))
    return Sum(frozenset(kept.items()), offset) if kept else offset


def _combine(*multiples: tuple[Hashable, int]) -> Hashable:
    total: collections.Counter[Hashable] = collections.Counter()
    constant = 0
    for formula, factor in multiples:
        terms, offset = _split(formula)
        total.update({x: k * factor for x, k in terms.items()})
        constant += offset * factor
    return _join(total, constant)
