"""Rules for `RNN`, `GRU` and `LSTM`."""

import functools
from collections.abc import Callable
from typing import Any

from qfft._ir import Tensor, Unsupported, recurrent, scalars, views
from qfft._ir.elementwise import convert
from qfft._ir.recurrent import Activation, Cell, GruCell, LstmCell
from qfft._ir.scalars import Scalar
from qfft.onnx._operands import Operands, Rule

# Each function, and the defaults of the alpha and the beta that it takes.
_ACTIVATIONS: dict[str, tuple[Callable[..., Scalar], tuple[float, ...]]] = {
    "relu": (scalars.relu, ()),
    "tanh": (scalars.tanh, ()),
    "sigmoid": (scalars.sigmoid, ()),
    "affine": (lambda x, a, b: x * a + b, (1, 0)),
    "leakyrelu": (scalars.leaky_relu, (0.01,)),
    "thresholdedrelu": (lambda x, a: scalars.select(x.compare("ogt", a), x, x.like(0)), (1,)),
    "scaledtanh": (lambda x, a, b: scalars.tanh(x * b) * a, (1, 1)),
    "hardsigmoid": (scalars.hard_sigmoid, (0.2, 0.5)),
    "elu": (lambda x, a: scalars.elu(x, x.like(a)), (1,)),
    "softsign": (scalars.softsign, ()),
    "softplus": (scalars.softplus, ()),
}
_DIRECTIONS = {"forward": [False], "reverse": [True], "bidirectional": [False, True]}


def _read_activations(node: Operands, defaults: list[str]) -> list[Activation]:
    """Only the functions that take an alpha or a beta use up one of the list."""
    lists = [iter(node.attribute(f"activation_{name}", [])) for name in ("alpha", "beta")]
    names = [name.decode() for name in node.attribute("activations", [])] or defaults
    if len(names) < len(defaults):
        raise Unsupported(f"it needs {len(defaults)} activations")

    def bind(name: str) -> Activation:
        if name.lower() not in _ACTIVATIONS:
            raise Unsupported(f"the activation '{name}'")
        function, parameters = _ACTIVATIONS[name.lower()]
        numbers = list(map(next, lists, parameters))
        return lambda x: function(x, *numbers)

    return list(map(bind, names))


def _run(kind: type[Cell], gates: str, defaults: list[str], node: Operands) -> list[Tensor]:
    directions = _DIRECTIONS[node.attribute("direction", "forward")]
    activations = _read_activations(node, defaults * len(directions))
    if any(x and x.shape[0] != len(directions) for x in map(node.optional, (1, 2, 3, 7))):
        raise Unsupported(f"its weights are not those of {len(directions)} directions")

    def make_cell(direction: int) -> Cell:
        weight, state_weight, biases, peepholes = (
            (x := node.optional(position)) and views.select(x, 0, direction)
            for position in (1, 2, 3, 7)
        )
        assert weight and state_weight
        own = activations[direction * len(defaults) :][: len(defaults)]
        # The function of an LSTM's memory has no bound.
        if (bound := node.attribute("clip")) is not None:
            own[:2] = (recurrent.clipped(function, bound) for function in own[:2])
        halves = biases and views.reshape(biases, [2, weight.shape[0]])
        options: dict[str, Any] = {}
        if kind is GruCell:
            options = {"resets_product": bool(node.attribute("linear_before_reset"))}
        elif kind is LstmCell:
            options = {"peepholes": peepholes, "couples_gates": node.attribute("input_forget")}
        return kind(
            input_weight=weight,
            state_weight=state_weight,
            input_bias=halves and views.select(halves, 0, 0),
            state_bias=halves and views.select(halves, 0, 1),
            gates=gates,
            activations=own,
            is_reversed=directions[direction],
            **options,
        )

    is_batch_first = bool(node.attribute("layout"))
    order = [1, 0, 2] if is_batch_first else [0, 1, 2]
    initial = (node.optional(position) for position in ((5, 6) if kind is LstmCell else (5,)))
    outputs, *states = recurrent.run(
        views.transpose(node[0], order),
        list(map(make_cell, range(len(directions)))),
        [state and views.transpose(state, order) for state in initial],
        node.optional(4),
    )
    outputs = views.transpose(outputs, [2, 0, 1, 3]) if is_batch_first else outputs
    results = [outputs, *(views.transpose(state, order) for state in states)]
    return [convert(result, node[0].element) for result in results]


RECURRENT: dict[str, Rule] = {
    "RNN": functools.partial(_run, Cell, "h", ["Tanh"]),
    "GRU": functools.partial(_run, GruCell, "zrh", ["Sigmoid", "Tanh"]),
    "LSTM": functools.partial(_run, LstmCell, "iofc", ["Sigmoid", "Tanh", "Tanh"]),
}
