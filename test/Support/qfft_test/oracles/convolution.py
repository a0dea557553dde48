"""Convolutions in two and three dimensions, one tap at a time."""

from functools import partial

import numpy as np

from ..dtypes import F64, I32, I64, cast, limits
from .layouts import layout_transform


def _of_floats(is_forward, data, weight, bias=None, **attributes):
    return cast(_sum(is_forward, data, weight, 0, 0, bias, **attributes), data.dtype)


def _of_integers(
    is_forward,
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
    sums = _sum(is_forward, data, weight, input_zero_point, kernel_zero_point, bias, **attributes)
    if dtype == I32:
        assert np.abs(sums).max(initial=0) <= limits(I32)[1], "only an i16 result may wrap"
    return cast(cast(sums, I64), dtype)


conv2d = conv3d = partial(_of_floats, True)
conv2d_transpose = conv3d_transpose = partial(_of_floats, False)
qnn_conv2d = qnn_conv3d = partial(_of_integers, True)
qnn_conv2d_transpose = qnn_conv3d_transpose = partial(_of_integers, False)


def output_sizes(is_forward, sizes, taps, strides, dilation, padding, output_padding):
    sides = all_sides(padding, len(sizes))
    sizes, strides = np.array(sizes), np.array(strides)
    spare = (np.array(taps) - 1) * dilation - sides[: len(sizes)] - sides[len(sizes) :]
    if is_forward:
        return (sizes - 1 - spare) // strides + 1
    return (sizes - 1) * strides + 1 + spare + output_padding


def all_sides(padding, rank):
    """The beginnings of all axes, and then their ends."""
    return list(padding) * (2 * rank // len(padding))


def _sum(
    is_forward,
    data,
    weight,
    input_zero_point,
    kernel_zero_point,
    bias,
    *,
    strides=None,
    dilation=None,
    padding=(0,),
    output_padding=0,
    groups=1,
    data_layout=None,
    kernel_layout=None,
    out_layout=None,
    channels=None,
    kernel_size=None,
):
    axes = "DHW" if ("D" in data_layout if data_layout else data.ndim == 5) else "HW"
    strides, dilation = strides or [1] * len(axes), dilation or [1] * len(axes)
    data_layout = data_layout or f"NC{axes}"
    kernel_layout = kernel_layout or ("OI" if is_forward else "IO") + axes
    x = layout_transform(cast(data, F64), src_layout=data_layout, dst_layout=f"N{axes}C")
    w = layout_transform(cast(weight, F64), src_layout=kernel_layout, dst_layout=f"{axes}IO")
    *taps, inputs, outputs = w.shape
    if is_forward:
        w = w.reshape(*taps, inputs, groups, outputs // groups).swapaxes(-2, -3)
    else:
        w, outputs = w.reshape(*taps, groups, inputs // groups, outputs), groups * outputs
    assert channels in (None, outputs) and list(kernel_size or taps) == taps

    x = (x - input_zero_point).reshape(*x.shape[:-1], *w.shape[-3:-1])
    w = w - np.broadcast_to(kernel_zero_point, outputs).reshape(groups, 1, -1)
    given = x.shape[1:-2]
    sizes = output_sizes(is_forward, given, taps, strides, dilation, padding, output_padding)
    sides = all_sides(padding, len(axes))

    def link(axis, tap):
        """The positions in the input and in the output that `tap` joins."""
        few, many = (sizes, given) if is_forward else (given, sizes)
        reached = np.arange(few[axis]) * strides[axis] + tap * dilation[axis] - sides[axis]
        kept = (reached >= 0) & (reached < many[axis])
        return [np.flatnonzero(kept), reached[kept]][:: -1 if is_forward else 1]

    y = np.zeros((len(x), *sizes, groups, outputs // groups))
    for tap in np.ndindex(*taps):
        sources, targets = zip(*map(link, range(len(axes)), tap), strict=True)
        y[:, *np.ix_(*targets)] += np.einsum("...gi,gio->...go", x[:, *np.ix_(*sources)], w[tap])
    y = y.reshape(len(x), *sizes, outputs) + (0 if bias is None else bias)
    return layout_transform(y, src_layout=f"N{axes}C", dst_layout=out_layout or data_layout)
