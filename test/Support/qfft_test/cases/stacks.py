"""Random stacks of 1-D layers, as decoders and encoders have them."""

import numpy as np

from .. import checks, upstream
from ..case import Case
from ..dtypes import F32, I8, I16, I32


def random_stack(samples, is_dynamic=False):
    case = Case("stack")
    is_last, storage = samples.chance(), samples.choice([None, None, I8, I16])
    lengths = [samples.integer(100, 300), samples.integer(1, 9), samples.integer(10, 99)]
    layout = "NHWC" if is_last else "NCHW"
    channels, batch = samples.integer(1, 12), samples.integer(1, 2)
    x = case.input(
        *(
            samples.noise(
                (batch, 1, n, channels) if is_last else (batch, channels, 1, n), storage or F32
            )
            for n in lengths[: 3 if is_dynamic else samples.choice([1, 3])]
        )
    )

    def layer(x, outputs, taps, padding, stride=1, dilation=1, is_forward=True):
        inputs = x.shape[layout.index("C")]
        shape = (outputs, inputs, 1, taps) if is_forward else (inputs, outputs, 1, taps)
        op = "conv2d" if is_forward else "conv2d_transpose"
        attributes = {"strides": [1, stride], "dilation": [1, dilation], "data_layout": layout}
        attributes["padding"] = [0, padding[0], 0, padding[1]]
        if not storage:
            weight = samples.noise(shape) / F32.type(np.sqrt(inputs * taps))
            return case.op(op, x, weight, samples.noise(outputs), **attributes)
        zero, one = np.int32(0), np.float32(1)
        parameters = np.int32(3), zero, one, one, samples.integers(outputs, I32, -999, 999)
        sums = case.op(
            f"qnn_{op}", x, samples.noise(shape, I8), *parameters, dtype=I32, **attributes
        )
        step = np.float32(70 * np.sqrt(inputs * taps))
        return case.op("requantize", sums, one, zero, step, np.int32(3), dtype=storage)

    for _ in range(samples.integer(2, 4)):
        kind, stride = samples.choice(["up", "down", "same", "same"]), samples.integer(2, 3)
        if kind == "same":
            taps, dilation = samples.integer(1, 5), samples.integer(1, 3)
            reach = (taps - 1) * dilation
            before = samples.choice([reach, reach // 2])
            y = x if storage else upstream.elementwise(case, "relu", x)
            y = layer(y, channels, taps, [before, reach - before], dilation=dilation)
            x = y if storage else upstream.elementwise(case, "add", x, y)
            continue
        channels, taps = samples.integer(1, 12), stride + samples.integer(0, 3)
        total = taps - (stride if kind == "up" else 1)
        x = layer(x, channels, taps, [total // 2, total - total // 2], stride, 1, kind == "down")
    return case.returns(x, checks.same_bits if storage else checks.within(absolute=2e-5))
