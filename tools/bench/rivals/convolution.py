"""A transposed convolution, as the convolution libraries receive it."""

from dataclasses import dataclass, replace

import numpy as np

from bench.harness.buffers import Array, Shape

Pair = tuple[int, int]
"""Along the height, and along the width."""


@dataclass(frozen=True)
class Layer:
    input_shape: Shape
    """NHWC."""
    channels: int
    kernel: Pair
    strides: Pair = (1, 1)
    padding: Pair = (0, 0)
    output_padding: Pair = (0, 0)
    dilation: Pair = (1, 1)
    groups: int = 1

    @property
    def weight_shape(self) -> Shape:
        """IOHW, where O counts one group's output channels."""
        return (self.input_shape[3], self.channels // self.groups, *self.kernel)

    @property
    def full_size(self) -> Shape:
        """The height and width that the taps reach, before padding crops them."""
        axes = zip(self.input_shape[1:3], self.strides, self.kernel, self.dilation, strict=True)
        return tuple((n - 1) * stride + (k - 1) * dilation + 1 for n, stride, k, dilation in axes)

    @property
    def output_shape(self) -> Shape:
        axes = zip(self.full_size, self.padding, self.output_padding, strict=True)
        size = [n - 2 * padding + extra for n, padding, extra in axes]
        return (self.input_shape[0], *size, self.channels)

    @property
    def uncropped_shape(self) -> Shape:
        """The least output that holds both the full size and the output's window."""
        axes = zip(self.full_size, self.padding, self.output_shape[1:3], strict=True)
        size = [max(full, padding + n) for full, padding, n in axes]
        return (self.input_shape[0], *size, self.channels)

    def crop(self, uncropped: Array) -> Array:
        (top, left), (_, height, width, _) = self.padding, self.output_shape
        return uncropped[:, top : top + height, left : left + width]


@dataclass(frozen=True)
class Quantization:
    input_scale: np.float32
    input_zero_point: int
    weight_scales: Array
    output_scale: np.float32
    output_zero_point: int

    @property
    def accumulator_scales(self) -> Array:
        return self.input_scale * self.weight_scales

    @property
    def multipliers(self) -> Array:
        return self.accumulator_scales / self.output_scale


@dataclass(frozen=True)
class Convolution:
    layer: Layer
    source: Array
    weights: Array
    bias: Array
    target: Array
    quantization: Quantization | None
    """For int8 data and weights with an i32 bias; everything is f32 without it."""

    @property
    def grouped_weights(self) -> Array:
        """The weights as [group, input channel, output channel, height, width]."""
        return self.weights.reshape(self.layer.groups, -1, *self.weights.shape[1:])

    def without_groups(self) -> "Convolution":
        """The same function as one group, whose weights are zero off the diagonal blocks."""
        selector = np.eye(self.layer.groups, dtype=self.weights.dtype)
        blocks = np.einsum("gk,giohw->gikohw", selector, self.grouped_weights)
        layer = replace(self.layer, groups=1)
        return replace(self, layer=layer, weights=blocks.reshape(layer.weight_shape))

    def scaled_constants(self, scales: Array) -> tuple[Array, Array]:
        """The weights and the bias in f32, with each output channel multiplied by its scale."""
        weights = self.grouped_weights * scales.reshape(self.layer.groups, 1, -1, 1, 1)
        return weights.reshape(self.weights.shape), (self.bias * scales).astype(np.float32)
