"""Writes the small MLIR programs that the rows compile."""

import ast
import re
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

from bench.harness.buffers import Array, Shape, aligned

_ELEMENT_TYPES = {
    "int8": "i8",
    "int16": "i16",
    "int32": "i32",
    "float32": "f32",
    "float64": "f64",
    "complex64": "complex<f32>",
    "complex128": "complex<f64>",
}


def element_type(dtype: npt.DTypeLike) -> str:
    return _ELEMENT_TYPES[np.dtype(dtype).name]


def tensor_type(shape: Shape, dtype: npt.DTypeLike, dynamic_axes: tuple[int, ...] = ()) -> str:
    sizes = ["?" if axis in dynamic_axes else str(size) for axis, size in enumerate(shape)]
    return f"tensor<{'x'.join([*sizes, element_type(dtype)])}>"


def type_of(array: Array, dynamic_axes: tuple[int, ...] = ()) -> str:
    return tensor_type(array.shape, array.dtype, dynamic_axes)


def integers(values: tuple[int, ...]) -> str:
    return f"array<i64: {', '.join(map(str, values))}>"


@dataclass(frozen=True)
class Value:
    name: str
    type: str

    def __str__(self) -> str:
        return f"{self.name} : {self.type}"


class Function:
    """A function with one result. qfft's ops are in MLIR's generic form."""

    def __init__(
        self, argument: Array, dynamic_axes: tuple[int, ...] = (), written: str | None = None
    ) -> None:
        """`written` is the argument's type, if that is not the array's."""
        self.inputs: list[Array] = []
        self._arguments: list[Value] = []
        self._lines: list[str] = []
        self.argument = self.add_argument(argument, dynamic_axes)
        if written:
            self.argument = self._arguments[0] = Value(self.argument.name, written)

    def add_argument(self, values: Array, dynamic_axes: tuple[int, ...] = ()) -> Value:
        self._arguments.append(Value(f"%input{len(self.inputs)}", type_of(values, dynamic_axes)))
        self.inputs.append(values)
        return self._arguments[-1]

    def constant(self, values: Array | np.generic) -> Value:
        array = np.asarray(values)
        literal = f"{array.item():.9e}" if array.ndim == 0 and array.dtype.kind == "f" else array
        if array.ndim > 0:
            literal = f'"0x{array.tobytes().hex().upper()}"'
        return self.define(f"arith.constant dense<{literal}> : {type_of(array)}", type_of(array))

    def op(self, name: str, operands: list[Value], result_type: str, **attributes: object) -> Value:
        names = ", ".join(operand.name for operand in operands)
        types = ", ".join(operand.type for operand in operands)
        pairs = ", ".join(f"{key} = {value}" for key, value in attributes.items())
        dictionary = f" {{{pairs}}}" if pairs else ""
        text = f'"qfft.{name}"({names}){dictionary} : ({types}) -> {result_type}'
        return self.define(text, result_type)

    def returning(self, result: Value) -> str:
        header = f"func.func @row({', '.join(map(str, self._arguments))}) -> {result.type} {{"
        body = [*self._lines, f"return {result}"]
        return "\n  ".join([header, *body]) + "\n}\n"

    def define(self, text: str, result_type: str) -> Value:
        value = Value(f"%{len(self._lines)}", result_type)
        self._lines.append(f"{value.name} = {text}")
        return value


def find_constant(program: str, shape: Shape, dtype: npt.DTypeLike) -> Array:
    """The first constant of a type in `program`. Types outlast reprinting, and names do not."""
    pattern = rf"dense<([^<>]*)> : {re.escape(tensor_type(shape, dtype))}"
    literal = re.findall(pattern, program)[0]
    if literal.startswith('"0x'):
        return aligned(np.frombuffer(bytes.fromhex(literal[3:-1]), dtype).reshape(shape))
    return aligned(np.broadcast_to(ast.literal_eval(literal), shape), dtype)
