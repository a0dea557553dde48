"""Recurrent layers, as loops around matrix products.

The products with the input do not depend on the state, so all steps' are made at once before the
loop. Both directions share the loop, where each hides the other's latency.
"""

import dataclasses
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from qfft._ir import elementwise, products, scalars, views
from qfft._ir.builder import Dim, Tensor, Unsupported, join, product
from qfft._ir.elementwise import compute, convert, widen
from qfft._ir.generic import fill, make_empty
from qfft._ir.scalars import Scalar
from qfft._types import precision_of

Activation = Callable[[Scalar], Scalar]


@dataclass(kw_only=True)
class Cell:
    """One direction of a layer. A weight has a row for each unit of each gate."""

    input_weight: Tensor
    state_weight: Tensor
    input_bias: Tensor | None = None
    state_bias: Tensor | None = None
    gates: str = "h"
    """A letter for each, in the order of the rows."""
    activations: Sequence[Activation]
    is_reversed: bool = False

    @property
    def units(self) -> Dim:
        return self.input_weight.shape[0] // len(self.gates)

    def list_state_sizes(self) -> list[Dim]:
        return [self.state_weight.shape[1]]

    def step(self, driven: Tensor, states: Sequence[Tensor]) -> list[Tensor]:
        """The next states, from the input's product. The first is the output."""
        [activate], fed_back = self.activations, self._feed_back(states[0])
        return [compute(lambda x, h: activate(x + h), driven.element, driven, fed_back)]

    def _feed_back(self, state: Tensor, gates: str = "") -> Tensor:
        """The state's product, for all gates or for some neighbours."""
        weight, bias = self.state_weight, self.state_bias
        if gates:
            weight, bias = self._take(weight, gates, 0), bias and self._take(bias, gates, 0)
        return products.linear(state, views.swap_last_axes(weight), bias)

    def _take(self, x: Tensor, gates: str, axis: int = 1) -> Tensor:
        return views.narrow(x, axis, self.gates.index(gates) * self.units, len(gates) * self.units)


@dataclass(kw_only=True)
class GruCell(Cell):
    """Its gates are `z` and `r` in either order, and then `h`."""

    resets_product: bool = True
    """Whether the reset gate applies to the state's product, and not to the state."""

    def step(self, driven: Tensor, states: Sequence[Tensor]) -> list[Tensor]:
        [state], (gate, activate) = states, self.activations
        fed_back = self._feed_back(state, "" if self.resets_product else self.gates[:2])
        update, reset = (
            compute(
                lambda x, h: gate(x + h),
                state.element,
                self._take(driven, name),
                self._take(fed_back, name),
            )
            for name in "zr"
        )
        kept = self._take(fed_back, "h") if self.resets_product else state
        kept = compute(lambda r, h: r * h, state.element, reset, kept)
        if not self.resets_product:
            kept = self._feed_back(kept, "h")

        def blend(z: Scalar, old: Scalar, x: Scalar, h: Scalar) -> Scalar:
            return (z.like(1) - z) * activate(x + h) + z * old

        return [compute(blend, state.element, update, state, self._take(driven, "h"), kept)]


@dataclass(kw_only=True)
class LstmCell(Cell):
    """Its gates are `i`, `o`, `f` and `c`."""

    peepholes: Tensor | None = None
    """In the order of the gates, which must end in `c`."""
    couples_gates: bool = False
    """Whether it forgets just as much as it takes in."""
    projection: Tensor | None = None

    def list_state_sizes(self) -> list[Dim]:
        return [self.state_weight.shape[1], self.units]

    def step(self, driven: Tensor, states: Sequence[Tensor]) -> list[Tensor]:
        (state, memory), (gate, activate, squash) = states, self.activations
        element = state.element
        sums = compute(lambda x, h: x + h, element, driven, self._feed_back(state))

        def open_gate(name: str, seen: Tensor) -> Tensor:
            if not self.peepholes:
                return compute(gate, element, self._take(sums, name))
            operands = self._take(sums, name), self._take(self.peepholes, name, 0), seen
            return compute(lambda x, p, c: gate(x + p * c), element, *operands)

        taken = open_gate("i", memory)
        kept = (
            compute(lambda i: i.like(1) - i, element, taken)
            if self.couples_gates
            else open_gate("f", memory)
        )
        operands = kept, memory, taken, self._take(sums, "c")
        memory = compute(lambda f, c, i, x: f * c + i * activate(x), element, *operands)
        state = compute(lambda o, c: o * squash(c), element, open_gate("o", memory), memory)
        if self.projection:
            state = products.linear(state, views.swap_last_axes(self.projection))
        return [state, memory]


def run(
    x: Tensor,
    cells: Sequence[Cell],
    initial: Sequence[Tensor | None],
    lengths: Tensor | None = None,
) -> list[Tensor]:
    """Gives the outputs as [time, direction, batch, unit], and then each kind of last state.

    `x` is [time, batch, feature], and each of `initial` is [direction, batch, unit] or else zero.
    A sequence stops after its entry of `lengths`.
    """
    b, element = x.builder, precision_of(x.element)
    if x.rank != 3:
        raise Unsupported(f"an input of rank {x.rank}")
    cells = [_prepare(cell, element) for cell in cells]
    x = views.cast(convert(x, element), [*x.shape[:2], cells[0].input_weight.shape[1]])
    (steps, batch, _), sizes = x.shape, cells[0].list_state_sizes()
    driven = [products.linear(x, views.swap_last_axes(c.input_weight), c.input_bias) for c in cells]
    starts = [
        _expect(convert(given, element), [len(cells), batch, size]) if given else None
        for given, size in zip(initial, sizes, strict=True)
    ]
    lengths = lengths and views.unsqueeze(_expect(lengths, [batch]), 1)

    def advance(turn: Dim, carried: list[Tensor]) -> list[Tensor]:
        outputs, following = carried[0], []
        for direction, cell in enumerate(cells):
            time = steps - 1 - turn if cell.is_reversed else turn
            old = carried[1 + direction * len(sizes) :][: len(sizes)]
            new = cell.step(views.select(driven[direction], 0, time), old)
            output = new[0]
            if lengths:
                is_live = compute(
                    lambda n, t: n.compare("ogt", t), "i1", lengths, time, domain="f64"
                )
                new = [elementwise.choose(is_live, *pair) for pair in zip(new, old, strict=True)]
                output = elementwise.choose(is_live, output, fill(b, element, [], 0))
            outputs = _insert(outputs, time, direction, output)
            following += new
        return [outputs, *following]

    states = [
        views.select(start, 0, direction) if start else fill(b, element, [batch, size], 0)
        for direction in range(len(cells))
        for start, size in zip(starts, sizes, strict=True)
    ]
    empty = make_empty(b, element, [steps, len(cells), batch, sizes[0]])
    outputs, *states = b.loop(steps, [empty, *states], advance)
    last = [
        views.concatenate([views.unsqueeze(state, 0) for state in states[kind :: len(sizes)]], 0)
        for kind in range(len(sizes))
    ]
    return [views.unsqueeze(last[0], 0) if steps == 1 and not lengths else outputs, *last]


def accumulate(x: Tensor, axis: int, *, is_exclusive: bool, is_reversed: bool) -> Tensor:
    """Running sums along `axis`."""
    order = [axis, *(other for other in range(x.rank) if other != axis)]
    b, rows = x.builder, views.transpose(widen(x), order)
    steps, *rest = rows.shape
    rows = views.reshape(rows, [steps, 1, product(rest)])

    def advance(turn: Dim, carried: list[Tensor]) -> list[Tensor]:
        time, (outputs, old) = steps - 1 - turn if is_reversed else turn, carried
        new = compute(operator.add, old.element, old, views.select(rows, 0, time))
        return [_insert(outputs, time, 0, old if is_exclusive else new), new]

    empty = make_empty(b, rows.element, [steps, 1, *rows.shape[1:]])
    sums, _ = b.loop(steps, [empty, fill(b, rows.element, rows.shape[1:], 0)], advance)
    sums = views.transpose(views.reshape(sums, [steps, *rest]), views.invert(order))
    return convert(sums, x.element)


def _prepare(cell: Cell, element: str) -> Cell:
    """Widens half floats, and checks the weights against each other."""
    tensors = {name: x for name, x in vars(cell).items() if isinstance(x, Tensor)}
    rows = cell.units * len(cell.gates)
    outputs = tensors["projection"].shape[0] if "projection" in tensors else cell.units
    shapes = {
        "input_weight": [rows, cell.input_weight.shape[-1]],
        "state_weight": [rows, outputs],
        "peepholes": [rows - cell.units],
        "projection": [outputs, cell.units],
    }
    changes = {n: _expect(convert(x, element), shapes.get(n, [rows])) for n, x in tensors.items()}
    return dataclasses.replace(cell, **changes)  # type: ignore[arg-type]


def _expect(x: Tensor, shape: Sequence[Dim]) -> Tensor:
    if x.rank != len(shape) or any(
        isinstance(found, int) and isinstance(wanted, int) and found != wanted
        for found, wanted in zip(x.shape, shape, strict=True)
    ):
        raise Unsupported(f"an operand of {x.type} does not suit the layer's other sizes")
    for found, wanted in zip(x.shape, shape, strict=True):
        for sizes in () if found == wanted else ((found, wanted), (wanted, found)):
            x.builder.require_at_most(*sizes, "the sizes of a recurrent layer's operands differ")
    return views.cast(x, shape)


def _insert(outputs: Tensor, time: Dim, direction: int, row: Tensor) -> Tensor:
    place = f"[{time}, {direction}, 0, 0] [1, 1, {join(row.shape)}] [1, 1, 1, 1]"
    text = f"tensor.insert_slice {row} into {outputs}{place} : {row.type} into"
    return row.builder.define(text, outputs.element, outputs.shape)


def clipped(activation: Activation, bound: float) -> Activation:
    return lambda x: activation(scalars.clamp(x, -bound, bound))
