"""Transposed convolution, by scattering each tap."""

import numpy as np

from ..dtypes import F64, I32, I64, cast, limits
from .layouts import layout_transform


def conv2d_transpose(data, weight, bias=None, **attributes):
    return cast(_scatter(data, weight, 0, 0, bias, **attributes), data.dtype)


def qnn_conv2d_transpose(
    data,
    weight,
    input_zero_point,
    kernel_zero_point,
    _input_scale,
    _kernel_scale,
    bias=None,
    *,
    dtype,
    **attributes,
):
    # The sums stay far below 2^53, so f64 holds them exactly.
    sums = _scatter(data, weight, input_zero_point, kernel_zero_point, bias, **attributes)
    if dtype == I32:
        assert np.abs(sums).max(initial=0) <= limits(I32)[1], "only an i16 result may wrap"
    return cast(cast(sums, I64), dtype)


def output_size(size, kernel, stride, dilation, crop, output_padding):
    return (size - 1) * stride + (kernel - 1) * dilation + 1 - crop + output_padding


def four_sides(padding):
    """Top, left, bottom and right, from one, two or four entries."""
    return list(padding) * (4 // len(padding))


def _scatter(
    data,
    weight,
    input_zero_point,
    kernel_zero_point,
    bias,
    *,
    strides=(1, 1),
    dilation=(1, 1),
    padding=(0,),
    output_padding=(0, 0),
    groups=1,
    data_layout="NCHW",
    kernel_layout="IOHW",
    out_layout=None,
    channels=None,
    kernel_size=None,
):
    x = layout_transform(cast(data, F64), src_layout=data_layout, dst_layout="NHWC")
    w = layout_transform(cast(weight, F64), src_layout=kernel_layout, dst_layout="HWIO")
    *taps, inputs, group_outputs = w.shape
    outputs = groups * group_outputs
    assert channels in (None, outputs) and list(kernel_size or taps) == taps

    x = (x - input_zero_point).reshape(*x.shape[:3], groups, inputs // groups)
    w = w.reshape(*taps, groups, inputs // groups, group_outputs)
    w = w - np.broadcast_to(kernel_zero_point, outputs).reshape(groups, 1, group_outputs)

    sides = four_sides(padding)
    crops = [sides[0] + sides[2], sides[1] + sides[3]]
    sizes = list(map(output_size, x.shape[1:3], taps, strides, dilation, crops, output_padding))

    def reach(axis, tap):
        """The input positions whose product with `tap` is kept, and where each one lands."""
        targets = np.arange(x.shape[1 + axis]) * strides[axis] + tap * dilation[axis] - sides[axis]
        kept = (targets >= 0) & (targets < sizes[axis])
        return np.flatnonzero(kept), targets[kept]

    y = np.zeros((len(x), *sizes, groups, group_outputs))
    for row_tap, column_tap in np.ndindex(*taps):
        (rows, target_rows), (columns, target_columns) = reach(0, row_tap), reach(1, column_tap)
        y[:, target_rows[:, None], target_columns] += np.einsum(
            "nhwgi,gio->nhwgo", x[:, rows[:, None], columns], w[row_tap, column_tap]
        )
    y = y.reshape(len(x), *sizes, outputs) + (0 if bias is None else bias)
    return layout_transform(y, src_layout="NHWC", dst_layout=out_layout or data_layout)
