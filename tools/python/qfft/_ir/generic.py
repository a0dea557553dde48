"""The text of a `linalg.generic`."""

from collections.abc import Callable, Sequence

from qfft._ir.builder import Builder, Dim, Size, Tensor, join, print_float
from qfft._ir.scalars import Body, Scalar
from qfft._types import is_float

Indexed = tuple[Tensor, Sequence[str]]
"""A tensor, with its indices in `d0`, `d1`, …"""


def in_memory(x: Tensor, indices: Sequence[str]) -> Indexed:
    """Looks through a transpose."""
    if not x.transposes:
        return x, indices
    source, order = x.transposes
    return source, [indices[order.index(axis)] for axis in range(x.rank)]


def make_generic(
    b: Builder,
    element: str,
    shape: Sequence[Dim],
    inputs: Sequence[Indexed],
    function: Callable[..., Scalar],
) -> Tensor:
    """Has parallel loops. `function` takes the body, then the elements of `inputs`."""
    empty = make_empty(b, element, shape)
    output = empty, [f"d{axis}" for axis in range(len(shape))]
    return _write(len(shape), inputs, output, lambda body, *values: function(body, *values[:-1]))


def make_reduction(
    loops: int, inputs: Sequence[Indexed], initial: Indexed, function: Callable[..., Scalar]
) -> Tensor:
    """Reduces the loops that `initial` lacks. `function` takes the total so far last."""
    return _write(loops, inputs, initial, lambda _, *values: function(*values))


def make_empty(b: Builder, element: str, shape: Sequence[Dim]) -> Tensor:
    sizes = join(size for size in shape if isinstance(size, Size))
    return b.define(f"tensor.empty({sizes}) :", element, shape)


def _write(
    count: int, inputs: Sequence[Indexed], output: Indexed, function: Callable[..., Scalar]
) -> Tensor:
    loops = [f"d{loop}" for loop in range(count)]
    operands, (destination, kept) = [*inputs, output], output
    maps = join(f"affine_map<({join(loops)}) -> ({join(indices)})>" for _, indices in operands)
    body = Body()
    values = [Scalar(body, f"%x{i}", tensor.element) for i, (tensor, _) in enumerate(operands)]
    result = function(body, *values)
    tensors = [tensor for tensor, _ in inputs]
    kinds = join('"parallel"' if loop in kept else '"reduction"' for loop in loops)
    lines = [
        f"linalg.generic {{indexing_maps = [{maps}],",
        f"iterator_types = [{kinds}]}}",
        f"ins({join(tensors)} : {join(x.type for x in tensors)})" if tensors else "",
        f"outs({destination} : {destination.type}) {{",
        f"^bb0({join(f'{value}: {value.element}' for value in values)}):",
        *body.lines,
        f"linalg.yield {result} : {destination.element}",
        "} ->",
    ]
    return destination.builder.define("\n    ".join(lines), destination.element, destination.shape)


def fill(b: Builder, element: str, shape: Sequence[Dim], value: float) -> Tensor:
    empty = make_empty(b, element, shape)
    text = print_float(value, element) if is_float(element) else f"{int(value)} : {element}"
    number = b.emit(f"arith.constant {text}")
    text = f"linalg.fill ins({number} : {element}) outs({empty} : {empty.type}) ->"
    return b.define(text, element, shape)
