"""A test case: one function, the calls to make to it, and the results to expect.

Building a case writes its IR and evaluates the oracles in step. An input holds one array for each
call, and a size that differs between the calls is `?` in the IR.
"""

import re
from dataclasses import dataclass

import numpy as np

from . import checks, ir, oracles

# Stands for the function's name until that is known.
_OWN_NAME = "@<case>"


class Index:
    """Stands for an attribute entry that is an `index` argument, with one value for each call."""

    def __init__(self, *values):
        self.values = values


@dataclass(eq=False)
class Value:
    """An SSA value and what it holds in each call. A single sample serves every call."""

    name: str
    samples: list

    @property
    def is_index(self):
        return isinstance(self.samples[0], int)

    @property
    def dtype(self):
        return self.samples[0].dtype

    @property
    def shape(self):
        by_axis = zip(*(sample.shape for sample in self.samples), strict=True)
        return tuple(sizes[0] if len(set(sizes)) == 1 else ir.DYNAMIC for sizes in by_axis)

    @property
    def type(self):
        return "index" if self.is_index else ir.tensor_type(self.shape, self.dtype)

    def sample(self, call):
        return self.samples[call if len(self.samples) > 1 else 0]


@dataclass
class Result:
    value: Value
    expected: Value
    check: object


class Case:
    def __init__(self, title):
        self.title = title
        self.arguments = []
        self.results = []
        self.rejected_sizes = []
        self._body = []
        self._helpers = []

    @property
    def call_count(self):
        return max((len(argument.samples) for argument in self.arguments), default=1)

    def input(self, *arrays):
        return self._argument([np.asarray(array) for array in arrays])

    def index(self, *values):
        return self._argument(list(values))

    def constant(self, array):
        array = np.asarray(array)
        type_text = ir.tensor_type(array.shape, array.dtype)
        return self.define(f"arith.constant {ir.dense(array)} : {type_text}", [array])

    def operand(self, source, runtime=False):
        """A list of arrays, one for each call, is an input. One array is one only if `runtime`."""
        if isinstance(source, Value):
            return source
        if isinstance(source, list):
            return self.input(*source)
        return self.input(source) if runtime else self.constant(source)

    def op(self, name, *operands, dtype=None, **attributes):
        """Adds `qfft.<name>`. `dtype` is the result's element type, where the op leaves it open.

        Operands and attributes that are None are left out.
        """
        operands = [self.operand(operand) for operand in operands if operand is not None]
        attributes = {key: value for key, value in attributes.items() if value is not None}
        indices = [self.index(*index.values) for index in _indices(attributes)]
        result_type = {} if dtype is None else {"dtype": dtype}

        def evaluate(call):
            arrays = [operand.sample(call) for operand in operands]
            bound = _bind(attributes, lambda index: index.values[call])
            with np.errstate(all="ignore"):
                results = getattr(oracles, name)(*arrays, **result_type, **bound)
            return results if isinstance(results, tuple) else (results,)

        all_operands = operands + indices
        by_result = zip(*map(evaluate, calls_of(all_operands)), strict=True)
        results = [
            Value(f"{self._next_name()}_{position}", [np.asarray(array) for array in arrays])
            for position, arrays in enumerate(by_result)
        ]
        written = ir.attribute_dictionary(_bind(attributes, lambda _: ir.DYNAMIC))
        self._body.append(
            f'{names(results)} = "qfft.{name}"({names(all_operands)}){written}'
            f" : ({types(all_operands)}) -> ({types(results)})"
        )
        return results if len(results) > 1 else results[0]

    def define(self, text, samples=()):
        """Adds an upstream op with one result."""
        value = Value(self._next_name(), list(samples))
        self._body.append(f"{value.name} = {text}")
        return value

    def write(self, text):
        """Adds ops whose results the caller names and evaluates."""
        self._body.append(text)

    def helper(self, text):
        """Adds a private function from the text that follows its name, and returns that name."""
        symbol = f"{_OWN_NAME}_helper{len(self._helpers)}"
        self._helpers.append(f"func.func private {symbol}{text}\n")
        return symbol

    def plan(self, text):
        """Sets the plan of the last transform or convolution, which must have attributes."""
        last = max(
            i for i, op in enumerate(self._body) if re.search(r'"qfft\.(fft_|.*conv\dd)', op)
        )
        head, signature = self._body[last].rsplit("} : (", 1)
        self._body[last] = f'{head}, qfft.plan = "{text}"}} : ({signature}'
        self.title += f", planned as {text}"
        return self

    def returns(self, value, check=checks.same_bits, expected=None):
        """Adds a result. `expected`, if given, replaces the oracles' answer."""
        answer = value if expected is None else Value(value.name, [np.asarray(expected)])
        self.results.append(Result(value, answer, check))
        return self

    def rejects(self, *sizes):
        """Adds a call that must fail. `sizes` are the dynamic sizes, then the `index` arguments."""
        self.rejected_sizes.append(sizes)
        return self

    def function(self, name):
        arguments = ", ".join(f"{argument.name}: {argument.type}" for argument in self.arguments)
        returned = [result.value for result in self.results]
        lines = [*self._body, f"return {names(returned)} : {types(returned)}"]
        body = "\n".join(lines).replace("\n", "\n  ")
        text = f"func.func {_OWN_NAME}({arguments}) -> ({types(returned)}) {{\n  {body}\n}}\n"
        return "".join([*self._helpers, text]).replace(_OWN_NAME, f"@{name}")

    def _argument(self, samples):
        self.arguments.append(Value(f"%arg{len(self.arguments)}", samples))
        return self.arguments[-1]

    def _next_name(self):
        return f"%v{len(self._body)}"


def single_op(name, *operands, runtime=False, check=checks.same_bits, expected=None, **attributes):
    """A case of one op. Its first operand is an input, and so are the others if `runtime`."""
    case = Case(name)
    values = [
        case.operand(operand, runtime or position == 0)
        for position, operand in enumerate(operands)
        if operand is not None
    ]
    return case.returns(case.op(name, *values, **attributes), check, expected)


def calls_of(values):
    return range(max((len(value.samples) for value in values), default=1))


def names(values):
    return ", ".join(value.name for value in values)


def types(values):
    return ", ".join(value.type for value in values)


def _indices(attributes):
    found = []
    _bind(attributes, found.append)
    return found


def _bind(attributes, replace_index):
    def bind(value):
        if isinstance(value, list | tuple):
            return [bind(entry) for entry in value]
        return replace_index(value) if isinstance(value, Index) else value

    return {name: bind(value) for name, value in attributes.items()}
