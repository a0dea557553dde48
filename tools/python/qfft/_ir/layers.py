"""qfft's ops, in the forms that both frameworks have."""

from collections.abc import Sequence
from typing import Any

from qfft._ir import views
from qfft._ir.builder import Dim, Size, Tensor, Unsupported
from qfft._ir.elementwise import convert
from qfft._types import precision_of


def conv_transpose(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    *,
    strides: Sequence[int],
    before: Sequence[int],
    after: Sequence[int],
    output_padding: Sequence[int],
    dilation: Sequence[int],
    groups: int,
) -> Tensor:
    """Of 1-D or 2-D data with its channels first."""
    if weight.rank not in (3, 4):
        raise Unsupported(f"{weight.rank - 2}-D convolution")
    weight = views.make_static(weight, range(weight.rank))
    if x.rank != weight.rank:
        raise Unsupported(f"data of rank {x.rank} with a weight of rank {weight.rank}")
    if isinstance(x.shape[1], Size):
        x = views.cast(x, [x.shape[0], weight.shape[0], *x.shape[2:]])
    is_1d = weight.rank == 3
    layout, order = "NCHW", [0, 1, 2, 3]
    if x.transposes and x.transposes[1] in ((0, 2, 1), (0, 3, 1, 2)):
        layout, order = "NHWC", [0, 3, 1, 2]
        x = views.transpose(x, [0, *range(2, x.rank), 1])
    if is_1d:
        x, weight = views.unsqueeze(x, layout.index("H")), views.unsqueeze(weight, 2)

    def both(values: Sequence[int], neutral: int) -> list[int]:
        return [neutral] * is_1d + list(values)

    y = x.builder.op(
        "conv2d_transpose",
        x,
        weight,
        bias,
        element=x.element,
        strides=both(strides, 1),
        padding=both(before, 0) + both(after, 0),
        output_padding=both(output_padding, 0),
        dilation=both(dilation, 1),
        groups=groups,
        data_layout=layout,
    )
    y = views.cast(y, [x.shape[0], *y.shape[1:]])
    if is_1d:
        y = views.select(y, layout.index("H"), 0)
        order = [0, 1, 2] if layout == "NCHW" else [0, 2, 1]
    return views.transpose(y, order)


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
