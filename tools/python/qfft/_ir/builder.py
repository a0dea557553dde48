"""One function, op by op."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from qfft._ir import formulas
from qfft._native import CompileError, Module
from qfft._types import DYNAMIC, ELEMENTS, Array, parse_type

_DYNAMIC_ENTRY = -(2**63)
_FLAGS = ("reciprocal", "normalized")


class Unsupported(ValueError):
    """qfft cannot take an op; the message says why."""


@dataclass(frozen=True)
class Size:
    """An `index` value."""

    builder: Builder = field(repr=False)
    name: str

    def __add__(self, other: Dim) -> Dim:
        return self.builder.calculate("addi", self, other)

    def __sub__(self, other: Dim) -> Dim:
        return self.builder.calculate("subi", self, other)

    def __rsub__(self, other: int) -> Dim:
        return self.builder.calculate("subi", other, self)

    def __mul__(self, other: Dim) -> Dim:
        return self.builder.calculate("muli", self, other)

    def __floordiv__(self, other: Dim) -> Dim:
        return self.builder.calculate("floordivsi", self, other)

    def __rfloordiv__(self, other: int) -> Dim:
        return self.builder.calculate("floordivsi", other, self)

    def __str__(self) -> str:
        return self.name

    __radd__ = __add__
    __rmul__ = __mul__


Dim = int | Size


def minimum(left: Dim, right: Dim) -> Dim:
    if isinstance(left, Size):
        return left.builder.calculate("minsi", left, right)
    return minimum(right, left) if isinstance(right, Size) else min(left, right)


def maximum(left: Dim, right: Dim) -> Dim:
    if isinstance(left, Size):
        return left.builder.calculate("maxsi", left, right)
    return maximum(right, left) if isinstance(right, Size) else max(left, right)


def product(sizes: Iterable[Dim]) -> Dim:
    total: Dim = 1
    for size in sizes:
        total = total * size
    return total


def tensor_type(element: str, shape: Iterable[object]) -> str:
    sizes = "".join(f"{size}x" if isinstance(size, int) else "?x" for size in shape)
    return f"tensor<{sizes}{element}>"


def join(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


@dataclass(frozen=True, eq=False)
class Tensor:
    builder: Builder = field(repr=False)
    name: str
    element: str
    shape: tuple[Dim, ...]
    value: Array | None = None
    """The elements, if they are constant."""
    transposes: tuple[Tensor, tuple[int, ...]] | None = None
    """The tensor that this one reorders, and how."""
    magnitude_of: Tensor | None = None
    joins: tuple[int, tuple[Tensor, ...]] | None = None
    """The axis and the parts, if it is a concatenation."""
    rescale: Callable[[Array, Array], Tensor] | None = None
    """Gives the same layer with a factor and an addend for each channel folded into its weights."""

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def type(self) -> str:
        return tensor_type(self.element, self.shape)

    def __str__(self) -> str:
        return self.name


class Builder:
    """Equal ops give one value, and so do equal formulas of sizes."""

    def __init__(self) -> None:
        self._arguments: dict[str, str] = {}
        self._names: dict[str, str] = {}
        self._labels: dict[Hashable, Hashable] = {}
        self._formulas: dict[Dim, Hashable] = {}
        self._values: dict[Hashable, Size] = {}
        self.extents: set[Dim] = set()
        """Values that are not negative, whatever their formulas."""
        self._fresh = (f"%v{number}" for number in itertools.count())

    def emit(self, text: str) -> str:
        if text not in self._names:
            self._names[text] = next(self._fresh)
        return self._names[text]

    def loop(
        self,
        count: Dim,
        initial: Sequence[Tensor],
        body: Callable[[Dim, list[Tensor]], Sequence[Tensor]],
    ) -> list[Tensor]:
        """`body` takes the turn and the carried tensors, and gives their next values."""
        if count == 1:
            return list(body(0, list(initial)))
        bounds = f"{self.index(0)} to {self.index(count)} step {self.index(1)}"
        outside = self._names, self._values
        self._names, self._values = dict(self._names), dict(self._values)
        turn, name = Size(self, next(self._fresh)), next(self._fresh)
        carried = [Tensor(self, next(self._fresh), x.element, x.shape) for x in initial]
        results = body(turn, carried)
        lines = _print_ops(list(self._names.items())[len(outside[0]) :])
        self._names, self._values = outside
        starts = join(map("{} = {}".format, carried, initial))
        types = join(x.type for x in initial)
        text = f"scf.for {turn} = {bounds} iter_args({starts}) -> ({types}) {{\n{lines}"
        self._names[f"{text}  scf.yield {join(results)} : {types}\n  }}"] = f"{name}:{len(initial)}"
        return [Tensor(self, f"{name}#{i}", x.element, x.shape) for i, x in enumerate(initial)]

    def index(self, size: Dim) -> str:
        return size.name if isinstance(size, Size) else self.emit(f"arith.constant {size} : index")

    def calculate(self, op: formulas.Op, left: Dim, right: Dim) -> Dim:
        formula = formulas.apply(op, *(self._formulas.get(size, size) for size in (left, right)))
        if isinstance(formula, int | Size):
            return formula
        if formula not in self._values:
            text = f"arith.{op} {self.index(left)}, {self.index(right)} : index"
            self._values[formula] = size = Size(self, self.emit(text))
            self._formulas[size] = formula
        return self._values[formula]

    def label_of(self, size: Dim, otherwise: Hashable = None) -> Hashable:
        """The size as a formula of the framework's names, if it is one."""
        try:
            return formulas.substitute(self._formulas.get(size, size), self._labels.__getitem__)
        except KeyError:
            return self._labels.get(size, otherwise)

    def is_nonnegative(self, size: Dim) -> bool:
        label = self.label_of(size)
        return size in self.extents or (label is not None and formulas.is_nonnegative(label))

    def are_equal(self, left: Dim, right: Dim) -> bool:
        return self.label_of(left, left) == self.label_of(right, right)

    def index_argument(self) -> Size:
        return Size(self, self._declare("index"))

    def argument(self, element: str, shape: Sequence[Hashable]) -> Tensor:
        """An entry of `shape` is a number, a label, or None for an unknown size."""
        return self._wrap(self._declare(tensor_type(element, shape)), element, shape)

    def constant(self, value: Array, element: str | None = None) -> Tensor:
        element = element or ELEMENTS.get(value.dtype)
        if not element or value.size == 0:
            raise Unsupported(f"a constant of {value.size} {value.dtype}")
        data = value.tobytes()
        first = data[: value.itemsize]
        data = first if data == first * value.size else data
        literal = str(value.tolist()).lower() if element == "i1" else f'"0x{data.hex()}"'
        text = f"arith.constant dense<{literal}> : {tensor_type(element, value.shape)}"
        return Tensor(self, self.emit(text), element, value.shape, value)

    def define(self, text: str, element: str, shape: Iterable[Dim]) -> Tensor:
        """Adds an op whose text ends in its result's type."""
        shape = tuple(shape)
        return Tensor(self, self.emit(f"{text} {tensor_type(element, shape)}"), element, shape)

    def label(self, tensor: Tensor, labels: Sequence[Hashable]) -> Tensor:
        """Notes the names of the sizes. A model may be wrong, so they only allow a broadcast."""
        for size, label in zip(tensor.shape, labels, strict=True):
            if isinstance(size, Size) and not isinstance(label, int | None):
                self._labels.setdefault(size, label)
        return tensor

    def op(
        self,
        name: str,
        *operands: Tensor | None,
        element: str,
        rank: int | None = None,
        **attributes: Any,
    ) -> Tensor:
        """Adds `qfft.<name>`, less what is None. Its rank defaults to the first operand's."""
        tensors = [operand for operand in operands if operand]
        sizes: list[Size] = []
        written = join(
            _print_attribute(key, value, sizes)
            for key, value in attributes.items()
            if value is not None and (value or key not in _FLAGS)
        )
        types = (*(tensor.type for tensor in tensors), *["index"] * len(sizes))
        unknown = tensor_type(element, [None] * (tensors[0].rank if rank is None else rank))
        result = _infer(name, types, written, unknown)
        text = (
            f'"qfft.{name}"({join([*tensors, *sizes])}) {{{written}}} : ({join(types)}) -> {result}'
        )
        shape = [None if size == DYNAMIC else size for size in parse_type(result)[1]]
        return self._wrap(self.emit(text), element, shape)

    def require(self, holds: str, complaint: str) -> None:
        self._names[f'cf.assert {holds}, "{complaint}"'] = ""

    def require_at_most(self, left: Dim, right: Dim, complaint: str) -> None:
        if isinstance(left, Size) or isinstance(right, Size):
            holds = self.emit(f"arith.cmpi sle, {self.index(left)}, {self.index(right)} : index")
            self.require(holds, complaint)
        elif left > right:
            raise Unsupported(complaint)

    def prefer_static(self, size: Dim) -> Dim:
        """A hook for sizes that the tuned kernels need at compile time."""
        return size

    def require_static(self, size: Dim, role: str) -> int:
        size = self.prefer_static(size)
        if isinstance(size, Size):
            raise Unsupported(f"{role} is not constant")
        return size

    def broadcast(self, left: Dim, right: Dim) -> Dim:
        """The size that two others broadcast to, by NumPy's rule."""
        return left if right == 1 else right if left == 1 else self.unify(left, right)

    def unify(self, left: Dim, right: Dim) -> Dim:
        """The one size that two others must be, neither of them a static 1."""
        if not self.are_equal(left, right):
            raise Unsupported("its operands' sizes are not known to be equal")
        return left

    def function(self, name: str, results: Sequence[Tensor], **names: Sequence[str]) -> str:
        """Each of `names` becomes an attribute."""
        arguments = join(f"{argument}: {written}" for argument, written in self._arguments.items())
        types = join(result.type for result in results)
        attributes = join(f"{key} = [{join(map(_quote, texts))}]" for key, texts in names.items())
        head = f"func.func @{name}({arguments}) -> ({types}) attributes {{{attributes}}}"
        ending = f"return {join(results)} : {types}" if results else "return"
        return f"{head} {{\n{_print_ops(self._names.items())}  {ending}\n}}\n"

    def _declare(self, written: str) -> str:
        name = f"%arg{len(self._arguments)}"
        self._arguments[name] = written
        return name

    def _wrap(self, name: str, element: str, shape: Sequence[Hashable]) -> Tensor:
        written = tensor_type(element, shape)
        sizes = tuple(
            size
            if isinstance(size, int)
            else Size(self, self.emit(f"tensor.dim {name}, {self.index(axis)} : {written}"))
            for axis, size in enumerate(shape)
        )
        return self.label(Tensor(self, name, element, sizes), shape)


def require_identifier(name: str) -> None:
    if not (name.isascii() and name.isidentifier()):
        raise ValueError(f"the name must be an identifier, but is {name!r}")


def _print_ops(ops: Iterable[tuple[str, str]]) -> str:
    return "".join(f"  {value}{value and ' = '}{text}\n" for text, value in ops)


def _quote(text: str) -> str:
    return '"' + "".join(f"\\{byte:02X}" for byte in text.encode()) + '"'


def _print_attribute(key: str, value: Any, sizes: list[Size]) -> str:
    """Adds to `sizes` the entries that become operands."""

    def entry(size: Dim) -> int:
        if isinstance(size, Size):
            sizes.append(size)
        return _DYNAMIC_ENTRY if isinstance(size, Size) else size

    if key in _FLAGS:
        return key
    if isinstance(value, str):
        text = f'#qfft.layout<"{value}">' if key.endswith("layout") else f"#qfft.{key}<{value}>"
    elif isinstance(value, bool):
        text = str(value).lower()
    elif isinstance(value, float):
        text = print_float(value, "f64")
    elif isinstance(value, list | tuple):
        text = f"array<i64{': ' if value else ''}{join(map(entry, value))}>"
    else:
        text = f"{entry(value)} : i64"
    return f"{key} = {text}"


def print_float(value: float, element: str) -> str:
    with np.errstate(over="ignore"):
        bits = np.array(value, {"f32": ">f4", "f64": ">f8"}[element]).tobytes()
    return f"0x{bits.hex()} : {element}"


@functools.lru_cache(maxsize=4096)
def _infer(name: str, types: tuple[str, ...], attributes: str, result: str) -> str:
    names = [f"%x{position}" for position in range(len(types))]
    module = check(
        f"""func.func @f({join(map("{}: {}".format, names, types))}) -> {result} {{
          %y = "qfft.{name}"({join(names)}) {{{attributes}}} : ({join(types)}) -> {result}
          return %y : {result}
        }}""",
        "qfft-infer-shapes",
    )
    return module.public_functions()[0][2][0]


def check(text: str, passes: str = "qfft-validate,canonicalize,cse") -> Module:
    """Parses what a builder wrote and runs passes on it; by default, to make it fit to read."""
    try:
        module = Module(text.encode(), "<builder>")
        module.run(passes)
    except CompileError as error:
        raise Unsupported(str(error).splitlines()[0].split(": ", 1)[-1]) from None
    return module
