# RUN: %python %s %t
# RUN: %if node %{ env IN_WASM=1 %python %s %t %}
"""Each `math` function meets its bound in docs/numerics.md, with the same bits on both paths."""

import ctypes
import os
from itertools import product

import numpy as np
from qfft_test import ir, ulps
from qfft_test.cases.functions import exactly, mapped, with_body, within_ulps
from qfft_test.configurations import SAME_ON_BOTH_PATHS, wasm_targets
from qfft_test.dtypes import BF16, F16, F32, F64, FLOAT_TYPES, I8, I32, I64, cast, widen
from qfft_test.runner import run

AFN = "fastmath<afn>"
BOUNDS = {name: row for name, row in ulps.documented().items() if name.startswith("math.")}
HALF_BOUND = 0.51
IN_WASM = "IN_WASM" in os.environ


class LongDouble(ctypes.c_longdouble):
    """ctypes would round the base class to a float."""


def from_libm(name):
    function = ctypes.CDLL("libm.so.6")[name]
    function.argtypes, function.restype = [LongDouble], LongDouble

    def oracle(x):
        results = (bytes(function(LongDouble.from_buffer_copy(v.tobytes()))) for v in x)
        return np.frombuffer(b"".join(results), np.longdouble)

    return oracle


ORACLES = {
    "erf": from_libm("erfl"),
    "erfc": from_libm("erfcl"),
    "fpowi": np.power,
    "powf": np.power,
    "rsqrt": lambda x: 1 / np.sqrt(x),
}


def operands_of(name, dtype):
    if name in ("atan2", "powf"):
        return ulps.argument_pairs(dtype)
    x = ulps.arguments(dtype)
    if name != "fpowi":
        return [x]
    rng = np.random.default_rng(0)
    return [x, rng.integers(-(2**31), 2**31, x.size, I32) >> rng.integers(8, 32, x.size, I32)]


def bounds():
    for (op, row), dtype in product(BOUNDS.items(), FLOAT_TYPES):
        name = op.removeprefix("math.")
        operands = operands_of(name, dtype)
        oracle = ORACLES.get(name) or getattr(np, name.replace("a", "arc", name[0] == "a"))
        exact = oracle(*map(ulps.extend, operands))
        is_half = dtype in (F16, BF16)
        bound = HALF_BOUND if is_half else float(row[ir.element_type(dtype)])
        yield within_ulps(mapped(op, operands, dtype), bound, exact)
        if row["f32 with afn"] and dtype != F64:
            bound = HALF_BOUND if is_half else float(row["f32 with afn"]) + 0.5 * IN_WASM
            yield within_ulps(mapped(op, operands, dtype, AFN), bound, exact)


def exact_powers():
    for dtype, flags in (F32, ""), (F32, AFN), (F64, ""):
        info = np.finfo(dtype)
        octaves = np.arange(info.minexp - info.nmant, info.maxexp)
        decades = np.arange(-37, 39)
        twos, tens = np.ldexp(1.0, octaves), [float(f"1e{n}") for n in decades]
        for op, x, y in (
            ("log2", twos, octaves),
            ("exp2", octaves, twos),
            ("log10", tens, decades),
            ("exp", [0, -0.0], [1, 1]),
            ("tanh", [np.inf, -np.inf, 30], [1, -1, 1]),
            ("expm1", [-np.inf, -50, 1e-30], [-1, -1, 1e-30]),
        ):
            yield exactly(mapped(f"math.{op}", [np.array(x, dtype)], dtype, flags), y)
    for dtype in F32, F64:
        x, n = ulps.pairs(np.array([-3, 2, 5, 10], dtype), np.arange(11))
        powers = x.astype(I64) ** n
        yield exactly(mapped("math.powf", [x, n.astype(dtype)], dtype), powers)
        yield exactly(mapped("math.fpowi", [x, n], dtype), powers)
        yield exactly(mapped("math.fpowi", [-np.ones(2, dtype), 2**60 + n[3:5]], dtype), [1, -1])


def constant_operands():
    """LLVM has shortcuts for these, and some lose digits."""
    for dtype in F32, F64:
        x, element = ulps.arguments(dtype), ir.element_type(dtype)
        bound, wide = float(BOUNDS["math.powf"][element]), ulps.extend(x)
        cases = [(base, "%c, %x0", base**wide) for base in (0.125, 2.0, 8.0, 10.0)]
        cases += [(n, "%x0, %c", np.power(wide, np.full_like(wide, n))) for n in (-1.0, 0.5, 2.0)]
        for constant, operands, exact in cases:
            body = f"%c = arith.constant {constant} : {element}\n"
            body += f"%y = math.powf {operands} : {element}"
            yield within_ulps(
                with_body(f"powf {operands}, {constant}", [x], dtype, body), bound, exact
            )


def compound_ops():
    for dtype in FLOAT_TYPES:
        x, element = ulps.arguments(dtype), ir.element_type(dtype)
        wide = widen(x)
        is_normal = np.isfinite(wide) & (
            abs(wide) >= np.finfo(F32 if dtype == BF16 else dtype).tiny
        )
        classes = {"nan": np.isnan(wide), "inf": np.isinf(wide), "finite": np.isfinite(wide)}
        for name, truths in (classes | {"normal": is_normal}).items():
            body = f"%is = math.is{name} %x0 : {element}\n%y = arith.extui %is : i1 to i8"
            yield exactly(with_body(f"is{name} of {element}", [x], I8, body), truths)
        for results, op in ("%y, %cos", "math.sin"), ("%sin, %y", "math.cos"):
            program = with_body("sincos", [x], dtype, f"{results} = math.sincos %x0 : {element}")
            bound = float(BOUNDS[op].get(element, HALF_BOUND))
            yield within_ulps(program, bound, getattr(np, op[-3:])(ulps.extend(x)))
        limits = [cast(np.full(x.shape, limit), dtype) for limit in (-1, 2)]
        body = f"%y = math.clampf %x0 to [%x1, %x2] : {element}"
        program = with_body("clampf", [x, *limits], dtype, body)
        yield within_ulps(program, 0, np.clip(ulps.extend(x), -1, 2))


def fused_sums():
    """Each sum is a tie but for the last bits of the product, which rounding it would lose."""
    for dtype in F32, F64:
        eps = np.finfo(dtype).eps
        signs = np.array([1, -1, 1, -1, 1], dtype)
        operands = [signs * (1 + eps), np.full(5, (1 - eps) * eps / 2, dtype), signs * (1 + eps)]
        yield exactly(mapped("math.fma", operands, dtype), signs * (1 + eps))


def hard_arguments():
    """Just short of overflow, and where tanh is furthest off."""
    for op, x in ("expm1", [88.7225]), ("sinh", [88.7225, -88.7225]), ("tanh", [5.8565717]):
        x, bound = np.array(x, F32), float(BOUNDS[f"math.{op}"]["f32"])
        bound = 7 if op == "tanh" and IN_WASM else bound
        yield within_ulps(mapped(f"math.{op}", [x], F32), bound, getattr(np, op)(ulps.extend(x)))


def extrema():
    x, y = ulps.pairs(*[np.array([np.nan, -np.inf, -1, 2, np.inf], F32)] * 2)
    oracles = {
        "minnumf": np.fmin,
        "maxnumf": np.fmax,
        "minimumf": np.minimum,
        "maximumf": np.maximum,
    }
    for op, oracle in oracles.items():
        yield within_ulps(mapped(f"arith.{op}", [x, y], F32), 0, ulps.extend(oracle(x, y)))


with np.errstate(all="ignore"):
    CASES = [
        *fused_sums(),
        *hard_arguments(),
        *extrema(),
        *bounds(),
        *exact_powers(),
        *constant_operands(),
        *compound_ops(),
    ]
run(CASES, wasm_targets() if IN_WASM else SAME_ON_BOTH_PATHS)
