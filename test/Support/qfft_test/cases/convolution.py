"""Cases of convolutions."""

from dataclasses import dataclass, field

import numpy as np

from .. import checks, oracles
from ..case import Case
from ..dtypes import F32, F64, I8, I16, I32, I64, U8, cast, limits
from ..oracles.convolution import output_sizes

RESCALES = ("upward", "to_nearest", "double_round", "float")
FLOAT_ERROR_BOUND = 2e-6
# A wrong term changes a sum of whole numbers by at least 1, and a transform's rounding by less.
SAME_WHOLE_NUMBERS = checks.within(absolute=0.4)
NHWC = {"data_layout": "NHWC", "kernel_layout": "OHWI"}


@dataclass
class Layer:
    # (batch, height, width), perhaps with a depth, or a list of one for each call.
    size: tuple | list
    inputs: int
    outputs: int
    kernel: tuple
    attributes: dict = field(default_factory=dict)
    data: np.dtype = I8
    weight: np.dtype = I8
    accumulator: np.dtype = I32
    bias: bool = True
    per_channel: bool = True
    # Whether the kernel's zero point is anything but 0.
    asymmetric: bool = False
    runtime_weight: bool = False
    runtime_parameters: bool = False
    # The rounding of a requantize that follows, if one does.
    rescale: str | None = None
    # "noise"; "extreme", for the limits of the types; or "whole", for whole floats.
    values: str = "noise"
    is_forward: bool = False

    @property
    def _axes(self):
        return "DHW"[-len(self.kernel) :]

    @property
    def _op(self):
        return f"conv{len(self.kernel)}d{'' if self.is_forward else '_transpose'}"

    def case(self, samples):
        case = Case(f"{self.inputs} to {self.outputs} channels, {self.values} values")
        sizes = self.size if isinstance(self.size, list) else [self.size]
        images = [self._draw(samples, (n, self.inputs, *rest), self.data) for n, *rest in sizes]
        data = case.input(*(self._arrange(image, "NC", "data_layout") for image in images))

        is_float = self.data.kind == "f"
        first, second = (self.inputs, self.outputs)[:: -1 if self.is_forward else 1]
        shape = (first, second // self.attributes.get("groups", 1), *self.kernel)
        weight = self._draw(samples, shape, self.data if is_float else self.weight)
        weight = self._arrange(weight, "OI" if self.is_forward else "IO", "kernel_layout")
        weight = case.operand(weight, self.runtime_weight)
        return (self._float if is_float else self._quantized)(case, samples, data, weight)

    def _float(self, case, samples, data, weight):
        bias = [self._draw(samples, self.outputs, self.data)] if self.bias else []
        y = case.op(self._op, data, weight, *self._bind(case, bias), **self.attributes)
        exact = self.values == "whole"
        return case.returns(
            y, SAME_WHOLE_NUMBERS if exact else checks.relative_l2(FLOAT_ERROR_BOUND)
        )

    def _quantized(self, case, samples, data, weight):
        channels = (self.outputs,) if self.per_channel else ()
        input_scale = samples.uniform((), 0.01, 0.1)
        kernel_scale = samples.uniform(channels, 0.002, 0.004)
        parameters = [
            cast(self._draw(samples, (), self.data), I32),
            cast(self._draw(samples, channels, self.weight) if self.asymmetric else 0, I32),
            input_scale,
            kernel_scale,
        ]
        if self.bias:
            parameters.append(samples.integers(self.outputs, I32, -30000, 30000))
        operands = [data, weight, *self._bind(case, parameters)]
        sums = case.op(f"qnn_{self._op}", *operands, dtype=self.accumulator, **self.attributes)
        if self.rescale is None:
            return case.returns(sums)
        scale = cast(input_scale, F64) * kernel_scale
        return case.returns(self._requantize(case, samples, sums, scale))

    def _requantize(self, case, samples, sums, scale):
        layout = self.attributes.get("out_layout") or self.attributes.get("data_layout", "NCHW")
        if "c" in layout:
            # Blocked channels lie on two axes, which one `axis` cannot name.
            scale = scale.mean()
        low, high = limits(self.data)
        largest = max(np.abs(cast(sample, F64)).max(initial=1) for sample in sums.samples)
        # The largest sums saturate, and most do not.
        output_scale = cast(1.5 * largest * scale.mean() / (high - low), F64)
        zero_point = (low + high) // 2 + samples.integer(-20, 20)
        parameters = [scale, np.int32(0), output_scale, np.int32(zero_point)]
        if samples.chance(0.3):
            parameters += [np.int32(zero_point), np.int32(high - 3)]
        return case.op(
            "requantize",
            sums,
            *self._bind(case, parameters),
            dtype=self.data,
            axis=layout.index("C") if scale.ndim else None,
            rescale=self.rescale,
        )

    def _draw(self, samples, shape, dtype):
        if self.values == "extreme":
            return samples.among(shape, limits(dtype), dtype)
        if self.values == "whole":
            return samples.integers(shape, dtype, -50, 50)
        return samples.noise(shape, dtype)

    def _arrange(self, array, leading, attribute):
        default = leading + self._axes
        layout = self.attributes.get(attribute, default)
        return oracles.layout_transform(array, src_layout=default, dst_layout=layout)

    def _bind(self, case, parameters):
        return [case.operand(parameter, self.runtime_parameters) for parameter in parameters]


def geometry(stride, padding=0, **others):
    """Attributes from a stride and a padding that are each one number or a sequence."""
    strides = [stride] * 2 if isinstance(stride, int) else stride
    return {
        "strides": strides,
        "padding": [padding] if isinstance(padding, int) else padding,
        **others,
    }


def random_layer(samples, is_forward=False, rank=2, **overrides):
    """A small layer with every attribute drawn at random."""
    groups = samples.choice([1, 1, 1, 2, 3, 8])
    inputs = groups * samples.choice([1, 2, 3, 4, 8, 13])
    group_outputs = samples.choice([1, 2, 3, 4, 8, 17])
    size, kernel, attributes = _random_geometry(samples, is_forward, rank)
    in_weight = (
        (inputs // groups, groups * group_outputs) if is_forward else (inputs, group_outputs)
    )
    layouts = {
        "data_layout": _random_data_layout(samples, inputs),
        "kernel_layout": _random_kernel_layout(samples, *in_weight),
    }
    if "c" in layouts["data_layout"] or samples.chance(0.3):
        layouts["out_layout"] = _random_data_layout(samples, groups * group_outputs)
    attributes["groups"] = groups
    attributes |= {name: text.replace("H", "DH"[3 - rank :]) for name, text in layouts.items()}
    if samples.chance(0.3):
        attributes |= {"channels": groups * group_outputs, "kernel_size": kernel}
    accumulator = samples.choice([I32, I32, I32, I32, I16, I64])
    options = {
        "data": samples.choice([I8, I8, U8, U8, I16]),
        "weight": samples.choice([I8, I8, U8]),
        "accumulator": accumulator,
        "is_forward": is_forward,
        "bias": samples.chance(0.7),
        "per_channel": samples.chance(),
        "asymmetric": samples.chance(),
        "runtime_weight": samples.chance(0.3),
        "runtime_parameters": samples.chance(0.3),
        "rescale": samples.choice(RESCALES) if samples.chance(0.4) else None,
    }
    return Layer(size, inputs, groups * group_outputs, kernel, attributes, **options | overrides)


def one_of_each_kernel():
    """A few layers whose kernels differ, for running on many targets."""
    nhwc = geometry(2, 1, **NHWC)
    depthwise = geometry([1, 2], [0, 1], groups=16, **NHWC)
    yield Layer((1, 5, 7), 64, 48, (4, 4), nhwc, rescale="double_round")
    yield Layer((1, 4, 21), 19, 1, (3, 3), geometry(3, 1), U8, rescale="float")
    yield Layer((1, 3, 9), 32, 17, (3, 3), nhwc, U8, values="extreme")
    yield Layer((2, 3, 5), 7, 5, (2, 3), nhwc, I8, U8, asymmetric=True, runtime_weight=True)
    yield Layer((1, 5, 16), 16, 16, (1, 3), depthwise, rescale="upward")
    yield Layer((1, 1, 37), 24, 8, (1, 4), geometry([1, 2], [0, 1]), I16, rescale="to_nearest")
    yield Layer([(1, 3, 23), (2, 3, 2)], 20, 12, (4, 4), nhwc, F32)
    yield Layer((1, 7, 19), 24, 20, (3, 3), nhwc, U8, rescale="float", is_forward=True)
    yield Layer((1, 1, 150), 32, 32, (1, 11), geometry(1, [0, 5], **NHWC), F32, is_forward=True)


def _random_geometry(samples, is_forward, rank):
    def draw(low, high):
        return [samples.integer(low, high) for _ in range(rank)]

    while True:
        width = samples.integer(1, 40 if is_forward else 19)
        size = (samples.integer(1, 3), *draw(1, 6)[1:], width)
        window = {"kernel": draw(1, 7 - rank), "strides": draw(1, 6 - rank)}
        if is_forward and samples.chance():
            window["strides"] = [1] * rank
        window["dilation"] = draw(1, 3) if samples.chance(0.4) else [1] * rank
        count = samples.choice([1, rank, 2 * rank, 2 * rank])
        window["padding"] = [samples.integer(-2, 4) for _ in range(count)]
        window["output_padding"] = draw(0, 4 * samples.chance()) if not is_forward else None
        if min(output_sizes(is_forward, size[1:], *window.values())) >= 1:
            return size, window.pop("kernel"), window


def random_kind(samples):
    """The keywords of `random_layer` that choose the op."""
    return {"is_forward": samples.chance(0.6), "rank": samples.choice([2, 2, 2, 3])}


def _random_data_layout(samples, channels):
    blocked = [f"NCHW{block}c" for block in (2, 4, 8) if channels % block == 0]
    return samples.choice(["NCHW", "NCHW", "NHWC", "NHWC", "NHWC", "CHWN", "NWHC", *blocked])


def _random_kernel_layout(samples, inputs, group_outputs):
    layouts = ["IOHW", "OIHW", "HWIO", "HWOI", "OHWI", "OIWH"]
    if group_outputs % 4 == 0:
        layouts.append("IOHW4o")
    if group_outputs % 2 == 0 and inputs % 4 == 0:
        layouts.append("OIHW2i2o2i")
    return samples.choice(layouts)
