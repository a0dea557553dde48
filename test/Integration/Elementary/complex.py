# RUN: %python %s %t
"""Each `complex` function meets its bound in docs/numerics.md, with the same bits on both paths."""

from itertools import product

import numpy as np
from numpy import inf, nan
from qfft_test import ir, ulps
from qfft_test.cases.functions import exactly, mapped, with_body, within_ulps
from qfft_test.configurations import SAME_ON_BOTH_PATHS
from qfft_test.dtypes import C64, C128, I32, real_type
from qfft_test.runner import run

BOUNDS = {name: row for name, row in ulps.documented().items() if name.startswith("complex.")}


def over(z, radius):
    return ulps.make_complex(z.real / radius, z.imag / radius)


ORACLES = {
    "atan2": lambda y, x: -1j * np.log((x + 1j * y) / np.sqrt(x * x + y * y)),
    "div": np.divide,
    "expm1": lambda z: np.where(abs(z.real) < 1, 2 * np.exp(z / 2) * np.sinh(z / 2), np.exp(z) - 1),
    "log1p": lambda z: np.where(
        abs(z) < 0.5, 2 * np.arctanh(z / (2 + z)), np.log(ulps.make_complex(z.real + 1, z.imag))
    ),
    "mul": np.multiply,
    "pow": lambda z, w: np.exp(w * np.log(z)),
    "powi": lambda z, n: np.exp(n * np.log(z)),
    "rsqrt": lambda z: over(np.sqrt(z).conj(), abs(z)),
    "sign": lambda z: np.where(z == 0, z, over(z, abs(z))),
}


def operands_of(name, dtype):
    z, rng = ulps.arguments(dtype), np.random.default_rng(0)
    finite = z[np.isfinite(z) & (z != 0)]
    moderate = rng.uniform(-4, 4, (2, finite.size, 2)).view(C128)[..., 0].astype(dtype)
    if name == "div":
        return [np.r_[finite, finite], np.r_[rng.permutation(finite), np.roll(finite, 1)]]
    if name in ("mul", "atan2"):
        reach = np.finfo(dtype).maxexp // (2 if name == "mul" else 1) - 4
        return list(moderate * np.exp2(rng.integers(-reach, reach, finite.size)).astype(dtype))
    if name == "pow":
        return [finite, np.where(rng.random(finite.size) < 0.5, moderate[0], moderate[0].real)]
    if name == "powi":
        return [finite, rng.integers(-9, 10, finite.size, I32)]
    # These oracles hold only where the argument is finite.
    return [finite if name in ("expm1", "rsqrt") else z]


def measure(unit, dtype, operands, exact):
    """The number whose ulps count, as the table words it."""
    if unit == "each part":
        return None
    if unit == "the modulus, or 1 if that is more":
        y, x = operands
        # At the poles, x^2 + y^2 cancels.
        return np.maximum(abs(exact), 1) * (abs(x) ** 2 + abs(y) ** 2) / abs(x * x + y * y)
    if unit.startswith("the modulus, in") and dtype == C128:
        z, w = operands
        return abs(exact) * (1 + abs(w) + abs(w * np.log(z)))
    assert unit.startswith("the modulus"), unit
    return abs(exact)


def bounds():
    for (op, row), dtype in product(BOUNDS.items(), (C64, C128)):
        name, real = op.removeprefix("complex."), real_type(dtype)
        operands = operands_of(name, dtype)
        wide = list(map(ulps.extend, operands))
        exact = (ORACLES.get(name) or getattr(np, name))(*wide)
        size = measure(row["Ulps of"], dtype, wide, exact)
        if len(operands) == 2:
            fits = abs(exact) < np.finfo(real).max
            operands, exact, size = [x[fits] for x in operands], exact[fits], size[fits]
        result = dtype if exact.dtype.kind == "c" else real
        for flags in ("", "fastmath<afn>") if name == "exp" else ("",):
            bound = float(row[ir.element_type(real)])
            yield within_ulps(mapped(op, operands, result, flags), bound, exact, size)


# Each entry is the operands, then the result.
EXACT = {
    "abs": [(3 + 4j, 5), (5 * 2.0**100 - 12j * 2.0**100, 13 * 2.0**100), (complex(nan, inf), inf)],
    "div": [
        (3e38 + 3e38j, 3e38 + 3e38j, 1),
        (6 + 3j, 3, 2 + 1j),
        (1 + 1j, 0, complex(inf, inf)),
        (1 + 1j, inf, 0),
    ],
    "exp": [(1000, inf), (complex(0, -0.0), complex(1, -0.0)), (-inf, 0)],
    "expm1": [(0, 0), (1e-30 + 1e-30j, 1e-30 + 1e-30j), (inf, inf), (-inf, -1)],
    "log1p": [(0, 0), (1e-30 + 1e-30j, 1e-30 + 1e-30j), (-1, -inf)],
    "pow": [(2, 10, 1024), (-4, 0.5, 2j), (0, 0, 1), (nan, 0, 1), (0, 2, 0), (inf, 2, inf)],
    "rsqrt": [(4, complex(0.5, -0.0)), (inf, complex(0, -0.0)), (0, complex(inf, nan))],
    "sqrt": [(-4, 2j), (complex(-4, -0.0), complex(0, -2)), (-3 + 4j, 1 + 2j)],
}


def exact_results():
    for (name, rows), dtype in product(EXACT.items(), (C64, C128)):
        *operands, expected = np.array(rows, dtype).T.copy()
        expected = expected.real if name == "abs" else expected
        yield exactly(mapped(f"complex.{name}", operands, expected.dtype), expected)
    operands = [np.array([1j, -2, 1 + 1j], C64), np.array([2, 3, 2], I32)]
    yield exactly(mapped("complex.powi", operands, C64), [-1, -8, 2j])


def inverses_that_do_not_cancel():
    z = [np.array([1 + 10j], C64), np.array([1e9 + 1e9j], C64)]
    body = "%t = complex.add %x0, %x1 : complex<f32>\n%y = complex.sub %t, %x1 : complex<f32>"
    yield exactly(with_body("(a + b) - b", z, C64, body), [0])
    body = "%t = complex.exp %x0 : complex<f32>\n%y = complex.log %t : complex<f32>"
    exact = np.log(np.exp(ulps.extend(z[0])))
    yield within_ulps(with_body("log(exp(z))", z[:1], C64, body), 4, exact)


with np.errstate(all="ignore"):
    CASES = [*bounds(), *exact_results(), *inverses_that_do_not_cancel()]
run(CASES, SAME_ON_BOTH_PATHS)
