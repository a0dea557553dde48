"""Holds elementary functions to the errors that docs/numerics.md states.

The oracles compute in `long double`, which has at least 11 bits more than f64.
"""

import re
from pathlib import Path

import numpy as np

from .dtypes import BF16, F16, cast, real_type, widen

_PAGE = Path(__file__).parents[3] / "docs" / "numerics.md"


def documented():
    """The tables' cells, by the name of a function and then by the heading of the column."""
    rows = {}
    section = _PAGE.read_text().split("\n## Elementary functions\n")[1].split("\n## ")[0]
    for table in re.findall(r"(?:^\|.*\n)+", section, re.MULTILINE):
        heading, _, *lines = ([c.strip() for c in s.split("|")[1:-1]] for s in table.splitlines())
        for names, *cells in lines:
            row = dict(zip((h.replace("`", "") for h in heading[1:]), cells, strict=True))
            rows.update(dict.fromkeys(re.findall(r"`(.*?)`", names), row))
    return rows


def extend(array):
    array = widen(array)
    return array.astype(np.promote_types(array.dtype, np.longdouble))


def make_complex(real, imag):
    """Unlike `real + 1j * imag`, this keeps infinities and the signs of zeros."""
    z = np.empty(np.shape(real), np.promote_types(real.dtype, np.complex64))
    z.real, z.imag = real, imag
    return z


def pairs(first, second):
    return [grid.ravel() for grid in np.meshgrid(first, second)]


def landmarks(dtype):
    """The ends of the range, and the places where a function or its formula changes."""
    info = np.finfo(dtype)
    tiny, huge = info.smallest_subnormal, info.max
    values = [0, tiny, 3 * tiny, info.tiny, info.tiny**0.5 / 3, 1e-8, info.eps, 0.5, 0.6, 0.8]
    values += [1 - info.epsneg, 1, 1 + info.eps, np.pi / 2, 2, 3, np.pi, 4, 2 * np.pi, 21, 100, 1e9]
    values += [np.log(huge) + 0.25, -np.log(tiny), 1.9 * np.log(huge), 3 * huge**0.5]
    values = np.array([*values, huge / 1.5, huge, np.inf], dtype)
    return np.array([*values, *-values, np.nan], dtype)


def scattered(dtype, count, seed):
    """`count` numbers each of any size, of a moderate one, near 1, and in the range of `exp`."""
    rng, info = np.random.default_rng(seed), np.finfo(dtype)

    def between(low, high):
        return rng.choice([-1, 1], count) * np.exp2(rng.uniform(low, high, count))

    anywhere = between(info.minexp - info.nmant, info.maxexp - 1)
    near_one = between(0, 0) + between(-info.nmant, 0)
    exponents = rng.uniform(-1, 1, count) * np.log(info.smallest_subnormal)
    return rng.permutation(np.r_[anywhere, between(-6, 5), near_one, exponents]).astype(dtype)


def arguments(dtype, seed=0):
    if dtype in (F16, BF16):
        return np.arange(2**16, dtype=np.uint16).view(dtype)
    real = real_type(dtype)
    marks = landmarks(real)
    if dtype == real:
        info = np.finfo(real)
        octaves = np.ldexp(real.type(1), np.arange(info.minexp - info.nmant, info.maxexp))
        return np.r_[marks, octaves, scattered(real, 4000, seed)]
    circle = np.exp(1j * np.random.default_rng(seed).uniform(-4, 4, 200)).astype(dtype)
    plane = make_complex(scattered(real, 1500, seed), scattered(real, 1500, seed + 1))
    return np.r_[make_complex(*pairs(marks, marks)), circle, circle - 1, plane]


def argument_pairs(dtype):
    real = real_type(dtype)
    marks = pairs(landmarks(real), landmarks(real))
    with np.errstate(over="ignore"):
        return [cast(np.r_[m, scattered(real, 2000, seed)], dtype) for seed, m in enumerate(marks)]


def errors(actual, exact, size=None):
    """In ulps of `size`, by default of each part itself. A wrong NaN counts as infinitely many."""
    if actual.dtype.kind == "c":
        return np.maximum(*(errors(p(actual), p(exact), size) for p in (np.real, np.imag)))
    info = np.finfo(np.float32 if actual.dtype == BF16 else actual.dtype)
    fraction_bits = 7 if actual.dtype == BF16 else info.nmant
    # Overflow rounds to the power of two that follows the largest number.
    beyond = np.ldexp(np.longdouble(1), info.maxexp)
    mine, right = (np.clip(x, -beyond, beyond) for x in (extend(actual), exact))
    own = np.minimum(abs(right), info.max)
    size = own if size is None else np.where(np.isfinite(size), size, own)
    exponent = np.frexp(np.maximum(size, info.tiny))[1] - 1
    error = np.ldexp(abs(mine - right), fraction_bits - exponent)
    is_wrong = (np.isnan(mine) != np.isnan(right)) | (np.isinf(exact) & (mine != right))
    return np.where(is_wrong, np.inf, np.nan_to_num(error))


def wrong_signs(actual, exact):
    """Also marks a zero that is missed."""
    if actual.dtype.kind == "c":
        return wrong_signs(actual.real, exact.real) | wrong_signs(actual.imag, exact.imag)
    actual = widen(actual)
    differs = (np.signbit(actual) != np.signbit(exact)) | ((exact == 0) & (actual != 0))
    return differs & ~np.isnan(exact)


def find_fault(bound, operands, actual, exact, size=None):
    """Describes the worst error, if it exceeds `bound`."""
    if exact.dtype.kind == "c":
        # C leaves the sign of an infinity open beside a NaN.
        actual, exact = (
            np.where(np.isnan(exact), make_complex(abs(z.real), abs(z.imag)), z)
            for z in (actual, exact)
        )
    with np.errstate(all="ignore"):
        error = errors(actual, exact, size)
    if size is None:
        # C leaves some signs open for complex operands that are not finite.
        is_open = exact.dtype.kind == "c" and ~np.isfinite(list(map(extend, operands))).all(axis=0)
        error[wrong_signs(actual, exact) & np.logical_not(is_open)] = np.inf
    worst = error.argmax()
    if error[worst] <= bound:
        return None
    return (
        f"{np.count_nonzero(error > bound)} errors exceed {bound} ulps; the worst is "
        f"{error[worst]:.3f}, at {[widen(x)[worst] for x in operands]}: "
        f"got {widen(actual)[worst]!s} for {exact[worst]!s}"
    )
