"""The upstream ops that programs mix with qfft's: elementwise `linalg.generic` and `tensor.pad`."""

import numpy as np

from . import ir
from .case import calls_of, names, types

# Each body reads %x0, %x1, ... and defines %y. {T} is the first operand's element type, and {R}
# is the result's.
_ELEMENTWISE = {
    "add": (np.add, ["%y = arith.addf %x0, %x1 : {T}"]),
    "multiply": (np.multiply, ["%y = arith.mulf %x0, %x1 : {T}"]),
    "negate": (np.negative, ["%y = arith.negf %x0 : {T}"]),
    "absolute": (np.abs, ["%y = math.absf %x0 : {T}"]),
    "relu": (
        lambda x: np.where(x <= 0, 0, x),
        ["%zero = arith.constant 0.0 : {T}", "%y = arith.maximumf %x0, %zero : {T}"],
    ),
    "complex_add": (np.add, ["%y = complex.add %x0, %x1 : {T}"]),
    "conjugate": (np.conj, ["%y = complex.conj %x0 : {T}"]),
    "power": (
        lambda x: x.real * x.real + x.imag * x.imag,
        [
            "%re = complex.re %x0 : {T}",
            "%im = complex.im %x0 : {T}",
            "%re2 = arith.mulf %re, %re : {R}",
            "%im2 = arith.mulf %im, %im : {R}",
            "%y = arith.addf %re2, %im2 : {R}",
        ],
    ),
}


def elementwise(case, kind, *operands):
    """Adds a `linalg.generic` over operands of one type."""
    oracle, body = _ELEMENTWISE[kind]
    samples = [oracle(*(value.sample(call) for value in operands)) for call in calls_of(operands)]
    first, dtype = operands[0], samples[0].dtype
    operand_element, result_element = ir.element_type(first.dtype), ir.element_type(dtype)
    result_type = ir.tensor_type(first.shape, dtype)

    empty = case.define(f"tensor.empty({names(_dynamic_sizes(case, first))}) : {result_type}")
    loops = ", ".join(f"d{axis}" for axis in range(len(first.shape)))
    maps = ", ".join([f"affine_map<({loops}) -> ({loops})>"] * (len(operands) + 1))
    iterators = ", ".join(['"parallel"'] * len(first.shape))
    scalars = "".join(f"%x{position}: {operand_element}, " for position in range(len(operands)))
    lines = [
        f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}}",
        f"    ins({names(operands)} : {types(operands)}) outs({empty.name} : {result_type}) {{",
        f"^bb0({scalars}%unused: {result_element}):",
        *(f"  {line.format(T=operand_element, R=result_element)}" for line in body),
        f"  linalg.yield %y : {result_element}",
        f"}} -> {result_type}",
    ]
    return case.define("\n".join(lines), samples)


def pad(case, value, low, high, fill):
    """Adds a `tensor.pad` of a float or signed integer tensor with the whole number `fill`."""
    widths = list(zip(low, high, strict=True))
    samples = [np.pad(sample, widths, constant_values=fill) for sample in value.samples]
    shape = [
        size if size == ir.DYNAMIC else size + sum(width)
        for size, width in zip(value.shape, widths, strict=True)
    ]
    element = ir.element_type(value.dtype)
    literal = float(fill) if value.dtype.kind == "f" else fill
    constant = case.define(f"arith.constant {literal} : {element}")
    indices = ", ".join(f"%i{axis}: index" for axis in range(len(shape)))
    lines = [
        f"tensor.pad {value.name} low{list(low)} high{list(high)} {{",
        f"^bb0({indices}):",
        f"  tensor.yield {constant.name} : {element}",
        f"}} : {value.type} to {ir.tensor_type(shape, value.dtype)}",
    ]
    return case.define("\n".join(lines), samples)


def _dynamic_sizes(case, value):
    axes = [
        case.define(f"arith.constant {axis} : index")
        for axis, size in enumerate(value.shape)
        if size == ir.DYNAMIC
    ]
    return [case.define(f"tensor.dim {value.name}, {axis.name} : {value.type}") for axis in axes]
