"""Rules for recurrent layers and their cells."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from qfft._ir import Tensor, Unsupported, recurrent, scalars, views
from qfft._ir.elementwise import convert
from qfft._ir.recurrent import Cell, GruCell, LstmCell

_CELLS: dict[str, Callable[..., Cell]] = {
    "rnn_tanh": functools.partial(Cell, activations=[scalars.tanh]),
    "rnn_relu": functools.partial(Cell, activations=[scalars.relu]),
    "gru": functools.partial(GruCell, gates="rzh", activations=[scalars.sigmoid, scalars.tanh]),
    "lstm": functools.partial(
        LstmCell, gates="ifco", activations=[scalars.sigmoid, scalars.tanh, scalars.tanh]
    ),
}
_WEIGHTS = ("input_weight", "state_weight")
_BIASES = ("input_bias", "state_bias")


def _run_layers(
    make_cell: Callable[..., Cell],
    element: str,
    hx: Tensor | Sequence[Tensor],
    params: list[Tensor],
    num_layers: int,
    **a: Any,
) -> list[Tensor]:
    if "batch_sizes" in a or (a["train"] and a["dropout"]):
        raise Unsupported("its sequences are packed, or it trains")
    order, sides = [1, 0, 2] if a["batch_first"] else [0, 1, 2], 1 + a["bidirectional"]
    names = [*_WEIGHTS, *_BIASES * a["has_biases"], "projection"]
    names = names[: len(params) // (num_layers * sides)]
    x, parameters, lasts = views.transpose(a["x"], order), iter(params), []
    for layer in range(num_layers):
        cells = [
            make_cell(is_reversed=side == 1, **{name: next(parameters) for name in names})
            for side in range(sides)
        ]
        initial = [views.narrow(state, 0, layer * sides, sides) for state in _as_list(hx)]
        outputs, *last = recurrent.run(x, cells, initial)
        steps, _, batch, units = outputs.shape
        x = views.reshape(views.transpose(outputs, [0, 2, 1, 3]), [steps, batch, sides * units])
        lasts.append(last)
    states = (views.concatenate(kind, 0) for kind in zip(*lasts, strict=True))
    return [convert(y, element) for y in (views.transpose(x, order), *states)]


def _run_cell(
    make_cell: Callable[..., Cell], element: str, x: Tensor, hx: Any, **a: Any
) -> list[Tensor]:
    parameters = (a[name] for name in ("w_ih", "w_hh", "b_ih", "b_hh"))
    cell = make_cell(**dict(zip(_WEIGHTS + _BIASES, parameters, strict=True)))
    x, *initial = (views.unsqueeze(y, 0) for y in (x, *_as_list(hx)))
    return [convert(views.select(y, 0, 0), element) for y in recurrent.run(x, [cell], initial)[1:]]


def _as_list(states: Tensor | Sequence[Tensor]) -> Sequence[Tensor]:
    return [states] if isinstance(states, Tensor) else states


RULES: dict[str, Callable[..., list[Tensor]]] = {
    **{name: functools.partial(_run_layers, make) for name, make in _CELLS.items()},
    **{f"{name}_cell": functools.partial(_run_cell, make) for name, make in _CELLS.items()},
}
