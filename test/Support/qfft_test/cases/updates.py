"""Random programs that update tensors in loops, branches and calls, and go on using the old values.

A program is a list of steps, each with its text and what it does to a dictionary of values. All
tensors have one shape and hold small whole numbers, so every result is exact.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .. import checks, ir, oracles
from ..case import Case, Value
from ..dtypes import F32, I8

_COLUMNS = 4
_LARGEST_EXACT = 2**20
_DEEPEST = 2
_INDICES = range(4)


class _InexactError(Exception):
    pass


@dataclass
class _Step:
    text: str
    results: list
    run: Callable


@dataclass
class _Block:
    arguments: list
    steps: list
    yielded: list

    def run(self, values, *arguments):
        values |= zip(self.arguments, arguments, strict=True)
        for step in self.steps:
            results = step.run(values)
            if any(np.abs(result).max() > _LARGEST_EXACT for result in results):
                raise _InexactError
            values |= zip(step.results, results, strict=True)
        return [values[name] for name in self.yielded]

    def text(self, terminator):
        lines = "\n".join([*(step.text for step in self.steps), terminator])
        return "  " + lines.replace("\n", "\n  ")


def random_updates(samples):
    while True:
        try:
            return _Updates(samples).build()
        except _InexactError:
            continue


class _Updates:
    def __init__(self, samples):
        self.samples = samples
        self.case = Case("updates")
        self.rows = samples.choice([[2], [3], [4], [4], [9], [2, 5, 3]])
        self.is_static = len(self.rows) == 1
        self.shape = (self.rows[0] if self.is_static else ir.DYNAMIC, _COLUMNS)
        self.type = ir.tensor_type(self.shape, F32)
        self.names = (f"%t{number}" for number in itertools.count())
        # What is in scope, and how much of it nothing has used yet.
        self.tensors, self.counts, self.unused = [], [], set()
        self.depth = 0

    def build(self):
        samples, case = self.samples, self.case
        for _ in range(samples.integer(1, 2)):
            arrays = (self._whole((rows, _COLUMNS)) for rows in self.rows)
            self.tensors.append(case.input(*arrays).name)
        self.counts = [case.index(*(samples.choice(_INDICES) for _ in range(3))).name]
        self.factor = case.input(*(np.float32(samples.choice([-2, -1, 2])) for _ in range(3))).name
        self.matrix = case.input(samples.integers((_COLUMNS, _COLUMNS), F32, -1, 1)).name
        case.write(self._constants())

        body = self._block([], samples.integer(3, 6), samples.integer(1, 2))
        body.yielded += [
            name for step in body.steps for name in step.results if name in self.unused
        ]
        case.write("\n".join(step.text for step in body.steps))
        by_call = [
            body.run(
                {value.name: value.sample(call) for value in case.arguments}
                | {f"%c{index}": index for index in _INDICES}
            )
            for call in range(case.call_count)
        ]
        for name, arrays in zip(body.yielded, zip(*by_call, strict=True), strict=True):
            case.returns(Value(name, list(arrays)), checks.within())
        return case

    def _constants(self):
        rows = f"tensor.dim {self.tensors[0]}, %c0 : {self.type}"
        return "\n".join(
            [
                *(f"%c{index} = arith.constant {index} : index" for index in _INDICES),
                "%zero = arith.constant 0.0 : f32",
                "%zero_point = arith.constant dense<0> : tensor<i32>",
                f"%rows = {rows}",
            ]
        )

    def _whole(self, shape):
        return self.samples.integers(shape, F32, -9, 9)

    def _pick(self):
        tensors = self.tensors[-2:] if self.samples.chance() else self.tensors
        name = self.samples.choice(tensors)
        self.unused.discard(name)
        return name

    def _picks(self, count):
        return [self._pick() for _ in range(count)]

    def _fresh(self, count):
        return [next(self.names) for _ in range(count)]

    def _count(self):
        """An index from 0 to 3."""
        return self.samples.choice([*self.counts, *self.counts, "%c0", "%c1", "%c2", "%c3"])

    def _types(self, count):
        return _join([self.type] * count)

    def _block(self, arguments, length, yield_count, counts=()):
        outer = self.tensors, self.counts
        self.tensors, self.counts = [*self.tensors, *arguments], [*self.counts, *counts]
        steps = []
        for _ in range(length):
            steps.append(self.samples.choice(self._rules())())
            self.tensors += steps[-1].results
            self.unused.update(steps[-1].results)
        block = _Block([*counts, *arguments], steps, self._picks(yield_count))
        self.tensors, self.counts = outer
        return block

    def _nested(self, arguments, yield_count, counts=()):
        self.depth += 1
        block = self._block(arguments, self.samples.integer(0, 3), yield_count, counts)
        self.depth -= 1
        return block

    def _yield(self, block):
        return block.text(f"scf.yield {_join(block.yielded)} : {self._types(len(block.yielded))}")

    def _rules(self):
        kernels = [self._scale, self._scale, self._shift, self._add, self._requantize]
        updates = [self._insert, self._insert_slice, self._fill, self._matmul, self._generic]
        rules = [*kernels, *updates, *updates, self._write_row, self._transform, self._select]
        if self.is_static:
            rules += [self._constant, self._insert_through_reshape]
        if self.depth < _DEEPEST:
            rules += [self._for, self._for, self._for, self._while, self._if, self._switch]
        if self.depth == 0:
            rules += [self._call, *[self._branch_loop] * self.is_static]
        return rules

    def _step(self, lines, operands, function):
        """The last line defines the result. `$` stands for a prefix that no other step has."""
        (name,) = self._fresh(1)
        text = "\n".join([*lines[:-1], f"{name} = {lines[-1]}"]).replace("$", f"{name}_")
        return _Step(text, [name], lambda values: [function(*(values[o] for o in operands))])

    def _constant(self):
        array = self._whole(self.shape)
        return self._step([f"arith.constant {ir.dense(array)} : {self.type}"], [], lambda: array)

    def _scale(self):
        x, t = self._pick(), self.type
        line = f"qfft.scale {x}, {self.factor} : ({t}, tensor<f32>) -> {t}"
        return self._step([line], [x, self.factor], oracles.scale)

    def _shift(self):
        x, t = self._pick(), self.type
        return self._step([f"qfft.fftshift {x} : ({t}) -> {t}"], [x], np.fft.fftshift)

    def _add(self):
        x, y = self._picks(2)
        return self._step([f"arith.addf {x}, {y} : {self.type}"], [x, y], np.add)

    def _requantize(self):
        def run(x, scale):
            q = oracles.quantize(x, scale, np.int32(0), dtype=I8)
            return oracles.dequantize(q, scale, np.int32(0), dtype=F32)

        x, t, q = self._pick(), self.type, ir.tensor_type(self.shape, I8)
        parameters = f"scale {self.factor} zero_point %zero_point"
        lines = [
            f"$q = qfft.quantize {x} {parameters} : ({t}, tensor<f32>, tensor<i32>) -> {q}",
            f"qfft.dequantize $q {parameters} : ({q}, tensor<f32>, tensor<i32>) -> {t}",
        ]
        return self._step(lines, [x, self.factor], run)

    def _transform(self):
        """There and back, perhaps with the mean zeroed. Four points need no rounding."""
        x, t, is_filter = self._pick(), self.type, self.samples.chance()
        bins = ir.tensor_type((self.shape[0], _COLUMNS // 2 + 1), np.dtype(np.complex64))
        lines = [
            f"$s = qfft.fft_r2c {x} : ({t}) -> {bins}",
            "$z = complex.create %zero, %zero : complex<f32>",
            f"$u = tensor.insert $z into $s[%c0, %c0] : {bins}",
            f"$a = qfft.fft_c2r $u : ({bins}) -> {t}",
            f"$b = qfft.fft_c2r $s : ({bins}) -> {t}",
            f"arith.addf {'$a' if is_filter else '$b'}, $b : {t}",
        ]

        def run(x):
            y = 2 * _COLUMNS * x
            y[0] -= is_filter * x[0].sum()
            return y

        return self._step(lines, [x], run)

    def _select(self):
        x, y, count = *self._picks(2), self._count()
        lines = [
            f"$c = arith.cmpi slt, {count}, %c2 : index",
            f"arith.select $c, {x}, {y} : {self.type}",
        ]
        return self._step(lines, [x, y, count], lambda x, y, count: x if count < 2 else y)

    def _insert(self):
        source, destination, column = *self._picks(2), self._count()
        lines = [
            f"$e = tensor.extract {source}[%c0, %c1] : {self.type}",
            f"tensor.insert $e into {destination}[%c1, {column}] : {self.type}",
        ]
        return self._step(
            lines, [source, destination, column], lambda s, d, c: _updated(d, (1, c), s[0, 1])
        )

    def _insert_through_reshape(self):
        x, position = self._pick(), self._count()
        flat = f"tensor<{self.rows[0] * _COLUMNS}xf32>"
        lines = [
            f"$f = tensor.collapse_shape {x} [[0, 1]] : {self.type} into {flat}",
            f"$u = tensor.insert %zero into $f[{position}] : {flat}",
            f"tensor.expand_shape $u [[0, 1]] output_shape {list(self.shape)}"
            f" : {flat} into {self.type}",
        ]
        return self._step(lines, [x, position], lambda x, i: _updated(x, (0, i), 0))

    def _window(self, height, width):
        """A slice of that size, as text and for NumPy."""
        stride = self.samples.integer(1, 2) if width == 2 else 1
        top = self.samples.integer(0, min(self.rows) - height)
        left = self.samples.integer(0, _COLUMNS - 1 - stride * (width - 1))
        return (
            f"[{top}, {left}] [{height}, {width}] [1, {stride}]",
            np.s_[top : top + height, left : left + stride * width : stride],
        )

    def _insert_slice(self):
        """The part may be scaled or accumulated on its way, and may come from the same tensor."""
        size = self.samples.integer(1, 2), self.samples.integer(1, _COLUMNS)
        part, t = ir.tensor_type(size, F32), self.type
        source = self._pick()
        destination = source if self.samples.chance(0.3) else self._pick()
        taken, taken_at = self._window(*size)
        put, put_at = (taken, taken_at) if self.samples.chance(0.3) else self._window(*size)
        change, function = self.samples.choice(
            [
                (f"tensor.cast $p : {part} to {part}", lambda p, _: p),
                (f"qfft.scale $p, {self.factor} : ({part}, tensor<f32>) -> {part}", np.multiply),
                (
                    f"linalg.add ins($p, $p : {part}, {part}) outs($p : {part}) -> {part}",
                    lambda p, _: 2 * p,
                ),
            ]
        )
        lines = [
            f"$p = tensor.extract_slice {source}{taken} : {t} to {part}",
            f"$q = {change}",
            f"tensor.insert_slice $q into {destination}{put} : {part} into {t}",
        ]
        return self._step(
            lines,
            [source, destination, self.factor],
            lambda s, d, factor: _updated(d, put_at, function(s[taken_at], factor)),
        )

    def _fill(self):
        source, destination, t = *self._picks(2), self.type
        is_empty = self.samples.chance(0.3)
        lines = [
            f"$e = tensor.extract {source}[%c1, %c2] : {t}",
            f"$n = tensor.empty({'' if self.is_static else '%rows'}) : {t}",
            f"linalg.fill ins($e : f32) outs({'$n' if is_empty else destination} : {t}) -> {t}",
        ]
        return self._step(lines, [source], lambda s: np.full_like(s, s[1, 2]))

    def _matmul(self):
        x, sums, t = *self._picks(2), self.type
        matrix = ir.tensor_type((_COLUMNS, _COLUMNS), F32)
        line = f"linalg.matmul ins({x}, {self.matrix} : {t}, {matrix}) outs({sums} : {t}) -> {t}"
        return self._step([line], [x, self.matrix, sums], lambda x, m, sums: x @ m + sums)

    def _generic(self):
        """Reads one tensor, perhaps out of order, and overwrites another or subtracts from it."""
        x, destination, t = *self._picks(2), self.type
        orders = [("i, j", lambda x: x), (f"i, {_COLUMNS - 1} - j", np.fliplr)]
        orders += [("j, i", np.transpose)] * (self.shape[0] == _COLUMNS)
        order, reorder = self.samples.choice(orders)
        accumulates = self.samples.chance(0.7)
        maps = f"affine_map<(i, j) -> ({order})>, affine_map<(i, j) -> (i, j)>"
        lines = [
            f"linalg.generic {{indexing_maps = [{maps}],",
            '    iterator_types = ["parallel", "parallel"]}',
            f"    ins({x} : {t}) outs({destination} : {t}) {{",
            "^bb0($x: f32, $old: f32):",
            f"  $y = arith.subf {'$old' if accumulates else '%zero'}, $x : f32",
            "  linalg.yield $y : f32",
            f"}} -> {t}",
        ]
        return self._step(
            ["\n".join(lines)], [x, destination], lambda x, old: accumulates * old - reorder(x)
        )

    def _write_row(self):
        """Overwrites a part of a tensor with an op that does not read the rest."""
        x, destination, t = *self._picks(2), self.type
        row = ir.tensor_type((_COLUMNS,), F32)
        if self.samples.chance():
            count = self._count()
            lines = [
                f"$v = vector.transfer_read {x}[%c0, %c0], %zero : {t}, vector<{_COLUMNS}xf32>",
                f"$m = vector.create_mask {count} : vector<{_COLUMNS}xi1>",
                f"vector.transfer_write $v, {destination}[%c0, %c0], $m"
                f" : vector<{_COLUMNS}xf32>, {t}",
            ]
            return self._step(
                lines,
                [x, destination, count],
                lambda x, old, count: _updated(old, np.s_[0, :count], x[0, :count]),
            )
        generic = [
            "linalg.generic {indexing_maps = [affine_map<(j) -> (j)>, affine_map<(j) -> (1, j)>],",
            f'    iterator_types = ["parallel"]}} ins($r : {row}) outs({destination} : {t}) {{',
            "^bb0($x: f32, $old: f32):",
            "  linalg.yield $x : f32",
            f"}} -> {t}",
        ]
        lines = [
            f"$r = tensor.extract_slice {x}[0, 0] [1, {_COLUMNS}] [1, 1] : {t} to {row}",
            "\n".join(generic),
        ]
        return self._step(lines, [x, destination], lambda x, old: _updated(old, 1, x[0]))

    def _for(self):
        count = self.samples.integer(1, 3)
        initial, trips = self._picks(count), self._count()
        (turn, *carried), results = self._fresh(1 + count), self._fresh(count)
        body = self._nested(carried, count, [turn])

        def run(values):
            state = [values[name] for name in initial]
            for i in range(values[trips]):
                state = body.run(values, i, *state)
            return state

        text = (
            f"{_join(results)} = scf.for {turn} = %c0 to {trips} step %c1"
            f" iter_args({_assign(carried, initial)}) -> ({self._types(count)}) {{\n"
            f"{self._yield(body)}\n}}"
        )
        return _Step(text, results, run)

    def _two_part_loop(self):
        """The parts before and after the test of a loop, its values, and what it does."""
        count, passed_count = self.samples.integer(1, 2), self.samples.integer(1, 2)
        initial, trips = self._picks(count), self._count()
        carried, passed = self._fresh(count), self._fresh(passed_count)
        before = self._nested(carried, passed_count)
        if count == passed_count and self.samples.chance():
            before.yielded = carried
        after = self._nested(passed, count)

        def run(values):
            state = before.run(values, *(values[name] for name in initial))
            for _ in range(values[trips]):
                state = before.run(values, *after.run(values, *state))
            return state

        return before, after, initial, trips, self._fresh(passed_count), run

    def _while(self):
        before, after, initial, trips, results, run = self._two_part_loop()
        carried, passed = self._types(len(initial)), self._types(len(results))
        test = (
            f"$go = arith.cmpi slt, $i, {trips} : index\n"
            f"scf.condition($go) {_join(before.yielded)}, $i : {passed}, index"
        )
        repeat = (
            "$next = arith.addi $j, %c1 : index\n"
            f"scf.yield {_join(after.yielded)}, $next : {carried}, index"
        )
        text = (
            f"{_join(results)}, $turns = scf.while ({_assign(before.arguments, initial)},"
            f" $i = %c0) : ({carried}, index) -> ({passed}, index) {{\n{before.text(test)}\n"
            f"}} do {{\n^bb0({self._declare(after.arguments)}, $j: index):\n"
            f"{after.text(repeat)}\n}}"
        )
        return _Step(text.replace("$", f"{results[0]}_"), results, run)

    def _branch_loop(self):
        before, after, initial, trips, results, run = self._two_part_loop()
        carried, passed = self._types(len(initial)), self._types(len(results))
        label, handed = f"^{results[0][1:]}", f"{_join(before.yielded)} : {passed}"
        test = (
            f"$go = arith.cmpi slt, $i, {trips} : index\n"
            f"cf.cond_br $go, {label}_body({handed}), {label}_end({handed})"
        )
        repeat = (
            "$next = arith.addi $i, %c1 : index\n"
            f"cf.br {label}({_join(after.yielded)}, $next : {carried}, index)"
        )
        text = (
            f"cf.br {label}({_join(initial)}, %c0 : {carried}, index)\n"
            f"{label}({self._declare(before.arguments)}, $i: index):\n{before.text(test)}\n"
            f"{label}_body({self._declare(after.arguments)}):\n{after.text(repeat)}\n"
            f"{label}_end({self._declare(results)}):"
        )
        return _Step(text.replace("$", f"{results[0]}_"), results, run)

    def _if(self):
        """The data decides."""
        count, x = self.samples.integer(1, 2), self._pick()
        results = self._fresh(count)
        then, otherwise = self._nested([], count), self._nested([], count)
        text = (
            f"$e = tensor.extract {x}[%c0, {(column := self._count())}] : {self.type}\n"
            "$c = arith.cmpf ogt, $e, %zero : f32\n"
            f"{_join(results)} = scf.if $c -> ({self._types(count)}) {{\n"
            f"{self._yield(then)}\n}} else {{\n{self._yield(otherwise)}\n}}"
        )
        return _Step(
            text.replace("$", f"{results[0]}_"),
            results,
            lambda values: (then if values[x][0, values[column]] > 0 else otherwise).run(values),
        )

    def _switch(self):
        selector, results = self._count(), self._fresh(1)
        first, second, default = (self._nested([], 1) for _ in range(3))
        text = (
            f"{results[0]} = scf.index_switch {selector} -> {self.type}\n"
            f"case 0 {{\n{self._yield(first)}\n}}\ncase 2 {{\n{self._yield(second)}\n}}\n"
            f"default {{\n{self._yield(default)}\n}}"
        )
        return _Step(
            text,
            results,
            lambda values: {0: first, 2: second}.get(values[selector], default).run(values),
        )

    def _call(self):
        """Calls a new function twice, which may update or return its arguments."""
        outer, self.tensors = self.tensors, []
        body = self._nested(parameters := self._fresh(2), 2)
        self.tensors = parameters
        constants = self._constants()
        self.tensors = outer
        shared = [
            value
            for value in self.case.arguments
            if value.name in (self.counts[0], self.factor, self.matrix)
        ]
        declared = ", ".join(f"{value.name}: {value.type}" for value in shared)
        pair = self._types(2)
        callee = self.case.helper(
            f"({self._declare(parameters)}, {declared}) -> ({pair}) {{\n{constants}\n"
            f"{body.text(f'return {_join(body.yielded)} : {pair}')}\n}}"
        )
        first, middle, results = self._picks(2), self._fresh(2), self._fresh(2)
        second = [middle[1], self.samples.choice([middle[0], first[0]])]
        text = "\n".join(
            f"{_join(outputs)} = func.call {callee}({_join([*inputs, *(v.name for v in shared)])})"
            f" : ({pair}, {_join(v.type for v in shared)}) -> ({pair})"
            for inputs, outputs in ((first, middle), (second, results))
        )

        def run(values):
            values |= zip(middle, body.run(values, *(values[name] for name in first)), strict=True)
            return body.run(values, *(values[name] for name in second))

        return _Step(text, results, run)

    def _declare(self, names):
        return _join(f"{name}: {self.type}" for name in names)


def _join(texts):
    return ", ".join(texts)


def _assign(names, values):
    return _join(f"{name} = {value}" for name, value in zip(names, values, strict=True))


def _updated(array, where, part):
    result = array.copy()
    result[where] = part
    return result
