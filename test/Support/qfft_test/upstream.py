"""The upstream ops that programs mix with qfft's: elementwise `linalg.generic`, pads and views."""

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


def add_unit_axis(case, value, axis):
    """Adds a `tensor.expand_shape` that puts a size of 1 at `axis`, which is not the first."""
    shape = [*value.shape[:axis], 1, *value.shape[axis:]]
    dynamic = iter(_dynamic_sizes(case, value))
    sizes = ", ".join(next(dynamic).name if size == ir.DYNAMIC else str(size) for size in shape)
    return case.define(
        f"tensor.expand_shape {value.name} {_join_axis(axis, len(shape))} output_shape [{sizes}]"
        f" : {value.type} into {ir.tensor_type(shape, value.dtype)}",
        [np.expand_dims(sample, axis) for sample in value.samples],
    )


def drop_unit_axis(case, value, axis):
    shape = [*value.shape[:axis], *value.shape[axis + 1 :]]
    return case.define(
        f"tensor.collapse_shape {value.name} {_join_axis(axis, len(value.shape))}"
        f" : {value.type} into {ir.tensor_type(shape, value.dtype)}",
        [sample.squeeze(axis) for sample in value.samples],
    )


def _join_axis(axis, rank):
    return [[i, axis] if i == axis - 1 else [i] for i in range(rank) if i != axis]


def take(case, value, axis, positions):
    """Adds a `tensor.extract_slice` of the range `positions` on a static axis."""
    shape = [len(positions) if i == axis else size for i, size in enumerate(value.shape)]
    dynamic = iter(_dynamic_sizes(case, value))
    sizes = ", ".join(next(dynamic).name if size == ir.DYNAMIC else str(size) for size in shape)
    offsets = [positions.start * (i == axis) for i in range(len(shape))]
    steps = [positions.step if i == axis else 1 for i in range(len(shape))]
    return case.define(
        f"tensor.extract_slice {value.name}{offsets} [{sizes}] {steps}"
        f" : {value.type} to {ir.tensor_type(shape, value.dtype)}",
        [sample.take(positions, axis) for sample in value.samples],
    )
