"""Cases of one `math` or `complex` op."""

import numpy as np

from .. import checks, ir, ulps
from ..case import Case, names, types


def mapped(op, operands, dtype, flags=""):
    """A case that applies `op` to each element, and its result, whose elements are `dtype`."""
    elements = [ir.element_type(operand.dtype) for operand in operands]
    signature = ", ".join(elements) if op.endswith("powi") else elements[0]
    scalars = ", ".join(f"%x{i}" for i in range(len(operands)))
    title = f"{op} {flags} of {elements[0]}"
    return with_body(title, operands, dtype, f"%y = {op} {scalars} {flags} : {signature}")


def with_body(title, operands, dtype, body):
    """`body` reads %x0, %x1, ... and defines %y."""
    case, shape = Case(title), operands[0].shape
    inputs = [case.input(operand) for operand in operands]
    result_type = ir.tensor_type(shape, dtype)
    empty = case.define(f"tensor.empty() : {result_type}")
    element = ir.element_type(dtype)
    scalars = "".join(f"%x{i}: {ir.element_type(x.dtype)}, " for i, x in enumerate(operands))
    text = (
        f"linalg.map ins({names(inputs)} : {types(inputs)}) outs({empty.name} : {result_type})\n"
        f"({scalars}%unused: {element}) {{\n{body}\nlinalg.yield %y : {element}\n}}"
    )
    return case, case.define(text, [np.zeros(shape, dtype)])


def within_ulps(program, bound, exact, size=None):
    case, result = program
    operands = [argument.sample(0) for argument in case.arguments]
    return case.returns(
        result, lambda actual, _: ulps.find_fault(bound, operands, actual, exact, size)
    )


def exactly(program, expected):
    case, result = program
    return case.returns(result, checks.same_bits, np.asarray(expected, result.dtype))
