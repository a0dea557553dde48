"""qfft's ops, in the forms that both frameworks have."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from qfft._ir import views
from qfft._ir.builder import Dim, Size, Tensor, Unsupported
from qfft._ir.elementwise import convert
from qfft._types import Array, precision_of


def convolve(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    *,
    strides: Sequence[int],
    before: Sequence[int],
    after: Sequence[int],
    dilation: Sequence[int],
    groups: int,
    output_padding: Sequence[int] | None = None,
    zero_points: Sequence[Tensor] = (),
) -> Tensor:
    """Of 1-D to 3-D data with its channels first. It is transposed if it has an `output_padding`.

    With the `zero_points` of the data and the weight, it gives `i32`.
    """
    if weight.rank not in (3, 4, 5):
        raise Unsupported(f"{weight.rank - 2}-D convolution")
    weight = views.make_static(weight, range(weight.rank))
    if x.rank != weight.rank:
        raise Unsupported(f"data of rank {x.rank} with a weight of rank {weight.rank}")
    b, rank = x.builder, x.rank
    if isinstance(x.shape[1], Size):
        inputs = weight.shape[0] if output_padding else weight.shape[1] * groups
        x = views.cast(x, [x.shape[0], inputs, *x.shape[2:]])
    shape = [x.shape[0], weight.shape[1] * groups if output_padding else weight.shape[0]]
    for i, size in enumerate(x.shape[2:]):
        spare = (weight.shape[2 + i] - 1) * dilation[i] - before[i] - after[i]
        if output_padding:
            shape.append((size - 1) * strides[i] + 1 + spare + output_padding[i])
        else:
            shape.append((size - 1 - spare) // strides[i] + 1)

    given = x, weight
    is_1d, axes = rank == 3, "DHW"[-max(rank - 2, 2) :]
    is_last = x.transposes and x.transposes[1] == (0, rank - 1, *range(1, rank - 1))
    layout = f"N{axes}C" if is_last else f"NC{axes}"
    order = [0, *range(2, rank), 1] if is_last else list(range(rank))
    x, shape = views.transpose(x, order), [shape[axis] for axis in order]
    if is_1d:
        x, weight = views.unsqueeze(x, layout.index("H")), views.unsqueeze(weight, 2)
        shape.insert(layout.index("H"), 1)

    def extend(values: Sequence[int], neutral: int) -> list[int]:
        return [neutral] * is_1d + list(values)

    scales = [b.constant(np.ones((), np.float32)) for _ in zero_points]
    y = b.op(
        f"{'qnn_' * bool(zero_points)}conv{len(axes)}d{'_transpose' * bool(output_padding)}",
        x,
        weight,
        *(convert(zero_point, "i32") for zero_point in zero_points),
        *scales,
        bias,
        element="i32" if zero_points else x.element,
        strides=extend(strides, 1),
        padding=extend(before, 0) + extend(after, 0),
        output_padding=output_padding and extend(output_padding, 0),
        dilation=extend(dilation, 1),
        groups=groups,
        data_layout=layout,
    )
    y = views.cast(y, shape)
    if is_1d:
        y = views.select(y, layout.index("H"), 0)
    y = views.transpose(y, views.invert(order))
    taps, offset = given[1].value, bias.value if bias else 0
    if taps is None or offset is None or zero_points:
        return y

    def rescale(factor: Array, addend: Array) -> Tensor:
        # A transposed layer's weight has the outputs of a group on its second axis.
        outputs = (
            factor.reshape(groups, 1, -1, 1) if output_padding else factor.reshape(-1, 1, 1, 1)
        )
        scaled = taps.reshape(len(outputs), -1, outputs.shape[2], taps[0, 0].size) * outputs
        return convolve(
            given[0],
            b.constant(scaled.reshape(taps.shape).astype(taps.dtype)),
            b.constant((offset * factor + addend).astype(taps.dtype)),
            strides=strides,
            before=before,
            after=after,
            dilation=dilation,
            groups=groups,
            output_padding=output_padding,
        )

    return replace(y, rescale=rescale)


def affine(
    name: str,
    x: Tensor,
    scale: Tensor,
    zero_point: Tensor,
    *bounds: Tensor,
    element: str,
    axis: int | None = None,
    **attributes: Any,
) -> Tensor:
    """`quantize` or `dequantize`, with parameters of any width."""
    scale, zero_point = convert(scale, precision_of(scale.element)), convert(zero_point, "i32")

    def apply(stored: Tensor, order: Sequence[int]) -> Tensor:
        along = None if axis is None else order[views.wrap_axis(axis, x.rank)]
        y = x.builder.op(
            name, stored, scale, zero_point, *bounds, element=element, axis=along, **attributes
        )
        return views.cast(y, stored.shape)

    return (
        apply(x, range(x.rank)) if attributes.get("block_size") else views.in_stored_order(x, apply)
    )


def transform(
    family: str,
    x: Tensor,
    element: str,
    dims: Sequence[int],
    lengths: Sequence[Dim] | None,
    norm: str | None = None,
) -> Tensor:
    """One of the six families."""
    return x.builder.op(family, x, element=element, dims=list(dims), lengths=lengths, norm=norm)
