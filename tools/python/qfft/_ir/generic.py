"""The text of a `linalg.generic` with parallel loops."""

from collections.abc import Callable, Sequence

from qfft._ir.builder import Builder, Dim, Size, Tensor, join
from qfft._ir.scalars import Body, Scalar


def make_generic(
    b: Builder,
    element: str,
    shape: Sequence[Dim],
    inputs: Sequence[tuple[Tensor, Sequence[str]]],
    function: Callable[..., Scalar],
) -> Tensor:
    """Each input has indices in `d0`, `d1`, …; `function` takes the body, then their elements."""
    loops = [f"d{axis}" for axis in range(len(shape))]
    empty = b.define(
        f"tensor.empty({join(s for s in shape if isinstance(s, Size))}) :", element, shape
    )
    operands = [*inputs, (empty, loops)]
    maps = join(f"affine_map<({join(loops)}) -> ({join(indices)})>" for _, indices in operands)
    body = Body()
    values = [Scalar(body, f"%x{i}", tensor.element) for i, (tensor, _) in enumerate(operands)]
    result = function(body, *values[:-1])
    tensors = [tensor for tensor, _ in inputs]
    lines = [
        f"linalg.generic {{indexing_maps = [{maps}],",
        f"""iterator_types = [{join('"parallel"' for _ in loops)}]}}""",
        f"ins({join(tensors)} : {join(x.type for x in tensors)})" if tensors else "",
        f"outs({empty} : {empty.type}) {{",
        f"^bb0({join(f'{value}: {value.element}' for value in values)}):",
        *body.lines,
        f"linalg.yield {result} : {element}",
        "} ->",
    ]
    return b.define("\n    ".join(lines), element, shape)
