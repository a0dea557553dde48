"""Rules for convolutions and matrix products."""

import operator
from collections.abc import Callable, Sequence

import numpy as np

from qfft._ir import Dim, Tensor, Unsupported, layers, products, reductions, views
from qfft._ir.builder import maximum, product
from qfft._ir.elementwise import compute, convert, map_elements
from qfft.onnx._operands import Operands, pad_to_same


def _convolve(
    node: Operands, weight: Tensor, bias: Tensor | None, zero_points: Sequence[Tensor] = ()
) -> Tensor:
    x, count = node[0], weight.rank - 2
    strides, dilation = (node.spatial(name, 1, count) for name in ("strides", "dilations"))
    auto_pad, pads = node.padding(count)
    for i in range(count if auto_pad.startswith("SAME") else 0):
        kernel = node.b.require_static(weight.shape[2 + i], "the kernel's size")
        reach = (kernel - 1) * dilation[i] + 1
        before, after = pad_to_same(auto_pad, x.shape[2 + i], reach, strides[i])
        if isinstance(before, int) and isinstance(after, int):
            pads[i], pads[count + i] = before, after
        elif zero_points:
            raise Unsupported("SAME padding of a dynamic size with a stride")
        else:
            x = views.pad(x, 2 + i, before, after)
    return layers.convolve(
        x,
        weight,
        bias,
        strides=strides,
        before=pads[:count],
        after=pads[count:],
        dilation=dilation,
        groups=node.attribute("group", 1),
        zero_points=zero_points,
    )


def _conv_transpose(node: Operands) -> Tensor:
    x, weight = node[0], node[1]
    count, shape = weight.rank - 2, node.attribute("output_shape")
    strides, dilation = (node.spatial(name, 1, count) for name in ("strides", "dilations"))
    extra = node.spatial("output_padding", 0, count)
    auto_pad, pads = node.padding(count)
    crops = []
    for i in range(count if shape or auto_pad.startswith("SAME") else 0):
        kernel = node.b.require_static(weight.shape[2 + i], "the kernel's size")
        total: Dim = (kernel - 1) * dilation[i] + 1 + extra[i] - strides[i]
        if shape:
            total = x.shape[2 + i] * strides[i] + total - shape[i - count]
        elif isinstance(total, int) and total < 0:
            raise Unsupported("runtimes disagree on SAME padding for a kernel under the stride")
        before = maximum(total // 2 if auto_pad == "SAME_UPPER" else total - total // 2, 0)
        if isinstance(total, int) and isinstance(before, int):
            pads[i], pads[count + i] = before, total - before
            continue
        # The op's padding is static, so the result is made long enough and then cut.
        x = views.pad(x, 2 + i, 0, maximum(0 - total // strides[i], 0))
        pads[i] = pads[count + i] = 0
        crops.append((2 + i, before, shape[i - count]))
    y = layers.convolve(
        x,
        weight,
        node.optional(2),
        strides=strides,
        before=pads[:count],
        after=pads[count:],
        output_padding=extra,
        dilation=dilation,
        groups=node.attribute("group", 1),
    )
    for axis, start, size in crops:
        y = views.narrow(y, axis, start, size)
    return y


def _conv_integer(node: Operands) -> Tensor:
    zero = node.b.constant(np.zeros((), np.int32))
    return _convolve(node, node[1], None, [node.optional(i) or zero for i in (2, 3)])


def _requantize(sums: Tensor, node: Operands, weight_scale: Tensor) -> Tensor:
    """Of a `QLinear` op. ONNX Runtime multiplies by one factor in f32."""
    factor = compute(lambda x, w, y: x * w / y, "f32", node[1], weight_scale, node[6])
    one = node.b.constant(np.ones((), np.float32))
    scaled = compute(operator.mul, "f32", sums, factor)
    return layers.affine(
        "quantize", scaled, one, views.reshape(node[7], []), element=node[7].element
    )


def _linear_conv(node: Operands) -> Tensor:
    sums = _convolve(node, node[3], node.optional(8), [node[2], node[5]])
    return _requantize(sums, node, reductions.on_channels(node[4], sums))


def _center(x: Tensor, zero_point: Tensor | None) -> Tensor:
    """The difference of two bytes fits the half words that the instructions multiply."""
    if not zero_point:
        return convert(x, "i16")
    return map_elements(
        lambda v, z: v.to("i16").apply("arith.subi", z.to("i16")), "i16", x, zero_point
    )


def _multiply_integers(node: Operands, positions: Sequence[int]) -> Tensor:
    left, right = node[positions[0]], node[positions[1]]
    zeros = [node.optional(position) for position in positions[2:]]
    if zeros[0] and any(size != 1 for size in zeros[0].shape):
        raise Unsupported("a zero point for each row")
    if right.rank != 2 or right.value is None or left.rank < 2:
        return products.multiply_matrices(_center(left, zeros[0]), _center(right, zeros[1]), "i32")
    # As a layer of one tap, constant weights are packed once and stay bytes.
    rows = views.reshape(left, [1, product(left.shape[:-1]), left.shape[-1]])
    zero = node.b.constant(np.zeros((), np.int32))
    sums = layers.convolve(
        views.transpose(rows, [0, 2, 1]),
        views.unsqueeze(views.transpose(right, [1, 0]), 2),
        None,
        strides=[1],
        before=[0],
        after=[0],
        dilation=[1],
        groups=1,
        zero_points=[views.reshape(z, [product(z.shape)]) if z else zero for z in zeros],
    )
    return views.reshape(views.transpose(sums, [0, 2, 1]), [*left.shape[:-1], right.shape[1]])


def _gemm(node: Operands) -> Tensor:
    left, right = (
        views.swap_last_axes(node[i]) if node.attribute(name) else node[i]
        for i, name in enumerate(("transA", "transB"))
    )
    alpha, beta, addend = node.attribute("alpha", 1), node.attribute("beta", 1), node.optional(2)
    if alpha == beta == 1:
        return convert(products.linear(left, right, addend), left.element)
    y = products.multiply_matrices(left, right)
    if alpha != 1:
        y = compute(operator.mul, y.element, y, alpha)
    if addend and beta != 0:
        y = compute(lambda u, v: u + (v if beta == 1 else v * beta), y.element, y, addend)
    return convert(y, left.element)


LAYERS: dict[str, Callable[[Operands], Tensor]] = {
    "Conv": lambda node: _convolve(node, node[1], node.optional(2)),
    "ConvTranspose": _conv_transpose,
    "ConvInteger": _conv_integer,
    "QLinearConv": _linear_conv,
    "MatMul": lambda node: convert(products.linear(node[0], node[1]), node[0].element),
    "Gemm": _gemm,
    "Einsum": lambda node: convert(
        products.einsum(node.attribute("equation"), node.all()), node[0].element
    ),
    "MatMulInteger": lambda node: _multiply_integers(node, (0, 1, 2, 3)),
    "QLinearMatMul": lambda node: _requantize(
        _multiply_integers(node, (0, 3, 2, 5)), node, node[4]
    ),
}
