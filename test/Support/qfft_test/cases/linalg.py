"""Random matrix products, convolutions and reductions, as linalg's named ops."""

import numpy as np

from .. import checks, ir, oracles
from ..case import Case, calls_of, names, types
from ..dtypes import F16, F32, F64, I8, I16, I32, I64, cast
from .convolution import SAME_WHOLE_NUMBERS


def _size(samples, largest=40):
    return samples.choice([1, samples.integer(2, 7), 16, *[samples.integer(2, largest)] * 3])


def _draw(samples, shape, dtype):
    """Floats are whole and small, so that the order of a sum does not matter."""
    return samples.noise(shape, dtype) if dtype == I8 else samples.integers(shape, dtype, -4, 4)


def _draw_sizes(samples, letters):
    """For each call, the size of each letter. Some may differ between the calls."""
    first = {letter: _size(samples, 40 if len(letters) < 4 else 12) for letter in letters}
    changed = {letter: _size(samples, 12) for letter in letters if samples.chance()}
    return [first, first | changed] if samples.chance(0.4) else [first]


def _operand(case, samples, calls, letters, dtype, may_be_constant=False):
    shapes = [tuple(sizes[letter] for letter in letters) for sizes in calls]
    if may_be_constant and len(set(shapes)) == 1 and samples.chance():
        return case.constant(_draw(samples, shapes[0], dtype))
    return case.input(*(_draw(samples, shape, dtype) for shape in shapes))


def _zero_points(case, samples, is_quantized):
    values = [samples.integer(-128, 127) if is_quantized else 0 for _ in range(2)]
    scalars = [case.define(f"arith.constant {value} : i32").name for value in values]
    return (
        values,
        "".join(f", {name}" for name in scalars) * is_quantized,
        ", i32" * 2 * is_quantized,
    )


def _apply(case, op, inputs, initial, function, scalars="", scalar_types=""):
    """Adds `initial` to what `function` gives for the inputs."""
    results = [
        cast(function(*(x.sample(call) for x in inputs)) + initial.sample(call), initial.dtype)
        for call in calls_of([*inputs, initial])
    ]
    text = f"linalg.{op} ins({names(inputs)}{scalars} : {types(inputs)}{scalar_types})"
    return case.define(f"{text} outs({initial.name} : {initial.type}) -> {initial.type}", results)


def _transposed(rows, columns):
    maps = (f"affine_map<(m, n, k) -> ({', '.join(axes)})>" for axes in (rows, columns, "mn"))
    return f"matmul indexing_maps = [{', '.join(maps)}]", f"{rows},{columns},mn"


_PRODUCTS = [
    ("matmul", "mk,kn,mn"),
    ("batch_matmul", "bmk,bkn,bmn"),
    ("quantized_matmul", "mk,kn,mn"),
    ("quantized_batch_matmul", "bmk,bkn,bmn"),
    ("batch_reduce_matmul", "bmk,bkn,mn"),
    ("matvec", "mk,k,m"),
    ("vecmat", "k,kn,n"),
    ("dot", "k,k,"),
    _transposed("km", "kn"),
    _transposed("mk", "nk"),
]


def product(samples):
    op, formula = samples.choice(_PRODUCTS[:2] + _PRODUCTS)
    case, is_quantized = Case(op), op.startswith("quantized")
    pairs = [(I8, I32), (I16, I32), (I32, I64), (F16, F32), (F64, F64), *[(F32, F32)] * 4]
    narrow, wide = pairs[0] if is_quantized else samples.choice(pairs)
    left, right, out = formula.split(",")
    calls = _draw_sizes(samples, sorted(set(left + right)))
    inputs = [_operand(case, samples, calls, axes, narrow, True) for axes in (left, right)]
    initial = _operand(case, samples, calls, out, wide)
    zeros, *scalars = _zero_points(case, samples, is_quantized)

    def multiply(x, y):
        return np.einsum(f"{left},{right}->{out}", cast(x, F64) - zeros[0], cast(y, F64) - zeros[1])

    return case.returns(_apply(case, op, inputs, initial, multiply, *scalars), checks.within())


# The axes of the data, the weight and the result. `i` and `o` are the channels of the group `g`.
_CONVOLUTIONS = {
    "conv_1d_nwc_wcf": "nwi,wio,nwo",
    "conv_1d_ncw_fcw": "niw,oiw,now",
    "conv_2d_nhwc_hwcf": "nhwi,hwio,nhwo",
    "conv_2d_nhwc_fhwc": "nhwi,ohwi,nhwo",
    "conv_2d_nchw_fchw": "nihw,oihw,nohw",
    "conv_2d_nhwc_hwcf_q": "nhwi,hwio,nhwo",
    "conv_2d_nchw_fchw_q": "nihw,oihw,nohw",
    "conv_2d_ngchw_gfchw": "ngihw,goihw,ngohw",
    "conv_2d_ngchw_fgchw": "ngihw,ogihw,ngohw",
    "conv_2d_nhwgc_gfhwc": "nhwgi,gohwi,nhwgo",
    "conv_3d_ndhwc_dhwcf": "ndhwi,dhwio,ndhwo",
    "conv_3d_ndhwc_dhwcf_q": "ndhwi,dhwio,ndhwo",
    "conv_3d_ncdhw_fcdhw": "nidhw,oidhw,nodhw",
    "depthwise_conv_1d_nwc_wc": "nwg,wg,nwg",
    "depthwise_conv_2d_nhwc_hwc": "nhwg,hwg,nhwg",
    "depthwise_conv_2d_nchw_chw": "nghw,ghw,nghw",
    "depthwise_conv_2d_nhwc_hwcm": "nhwg,hwgo,nhwgo",
    "depthwise_conv_2d_nhwc_hwc_q": "nhwg,hwg,nhwg",
    "depthwise_conv_3d_ndhwc_dhwc": "ndhwg,dhwg,ndhwg",
}


def _spread(x, given, wanted):
    """With the axes `wanted`, of which those that `x` lacks have the size 1."""
    x = x.transpose([given.index(axis) for axis in wanted if axis in given])
    return np.expand_dims(x, [i for i, axis in enumerate(wanted) if axis not in given])


def named_convolution(samples):
    op = samples.choice(list(_CONVOLUTIONS))
    case, is_quantized = Case(op), op.endswith("_q")
    data, weight, out = _CONVOLUTIONS[op].split(",")
    narrow, wide = (I8, I32) if is_quantized or samples.chance(0.2) else (F32, F32)
    spatial = [axis for axis in "dhw" if axis in data]
    taps, strides, dilation = (
        {axis: samples.integer(1, most) if axis in data else 1 for axis in "dhw"}
        for most in (3, 3, 2)
    )
    channels = {axis: _size(samples, 9) if axis in weight else 1 for axis in "gio"}
    calls = [channels | {axis: samples.integer(1, 13 if axis == "w" else 3) for axis in "ndhw"}]
    if samples.chance(0.3):
        calls.append(calls[0] | {axis: samples.integer(1, 5) for axis in "nw"})
    # An input may be longer than the result needs.
    extra = {axis: (taps[axis] - 1) * dilation[axis] + samples.integer(1, 2) for axis in spatial}
    given = [c | {a: (c[a] - 1) * strides[a] + extra[a] for a in spatial} for c in calls]
    inputs = [
        _operand(case, samples, given, data, narrow),
        _operand(case, samples, [channels | taps], weight, narrow, True),
    ]
    initial = _operand(case, samples, calls, out, wide)
    zeros, *scalars = _zero_points(case, samples, is_quantized)
    shapes = iter(initial.samples)

    def convolve(x, w):
        x = _spread(cast(x, F64) - zeros[0], data, "ngidhw")
        w = _spread(cast(w, F64) - zeros[1], weight, "goidhw")
        y = oracles.conv3d(
            x.reshape(len(x), -1, *x.shape[3:]),
            w.reshape(-1, *w.shape[2:]),
            strides=list(strides.values()),
            dilation=list(dilation.values()),
            groups=len(w),
        )
        y = np.einsum(f"ngodhw->{out}", y.reshape(len(x), *w.shape[:2], *y.shape[2:]))
        return y[tuple(map(slice, next(shapes).shape))]

    attributes = ", ".join(
        f"{name} = dense<{[values[axis] for axis in spatial]}> : tensor<{len(spatial)}xi64>"
        for name, values in (("strides", strides), ("dilations", dilation))
    )
    y = _apply(case, f"{op} {{{attributes}}}", inputs, initial, convolve, *scalars)
    return case.returns(y, SAME_WHOLE_NUMBERS)


_COMBINERS = {
    "f": {"addf": np.add, "maximumf": np.maximum, "minimumf": np.minimum, "maxnumf": np.fmax},
    "i": {"addi": np.add, "muli": np.multiply, "maxsi": np.maximum, "xori": np.bitwise_xor},
}


def _softmax(samples, case, x):
    axis = samples.integer(0, len(x.shape) - 1)
    powers = [np.exp(cast(sample, F64)) for sample in x.samples]
    y = case.define(
        f"linalg.softmax dimension({axis}) ins({x.name} : {x.type})"
        f" outs({x.name} : {x.type}) -> {x.type}",
        [cast(each / each.sum(axis, keepdims=True), x.dtype) for each in powers],
    )
    # The portable path adds one term after the other.
    ulps = 8 + max(sample.shape[axis] for sample in x.samples) / 16
    return case.returns(y, checks.within(relative=ulps * np.finfo(x.dtype).eps))


def reduction(samples):
    case, dtype = Case("reduction"), samples.choice([F32, F32, F32, F64, I8, I32, I64])
    letters = "abcd"[: samples.integer(1, 4)]
    calls = _draw_sizes(samples, letters)
    if len(letters) < 3 and samples.chance():
        calls[0][samples.choice(letters)] = samples.integer(41, 3000)
    x = _operand(case, samples, calls, letters, dtype)
    if dtype.kind == "f" and samples.chance(0.3):
        return _softmax(samples, case, x)
    op, function = samples.choice(list(_COMBINERS[dtype.kind].items()))
    if dtype.kind == "f" and samples.chance(0.3):
        x.samples = [samples.sprinkle(sample, [np.nan, np.inf]) for sample in x.samples]
    axes = [i for i in range(len(letters)) if samples.chance()] or [len(letters) - 1]
    kept = [letter for i, letter in enumerate(letters) if i not in axes]
    initial = _operand(case, samples, calls, kept, dtype)
    y = case.define(
        f"linalg.reduce ins({x.name} : {x.type}) outs({initial.name} : {initial.type})"
        f" dimensions = {axes} (%a: {ir.element_type(dtype)}, %b: {ir.element_type(dtype)}) {{\n"
        f"%c = arith.{op} %a, %b : {ir.element_type(dtype)}\n"
        f"linalg.yield %c : {ir.element_type(dtype)}\n}}",
        [
            np.asarray(function(function.reduce(sample, tuple(axes), dtype), first))
            for sample, first in zip(x.samples, initial.samples, strict=True)
        ],
    )
    return case.returns(y, checks.same_bits if dtype.kind == "i" else _same_numbers)


def _same_numbers(actual, expected):
    """A maximum of zeros may have either sign."""
    return checks.same_bits(actual + 0.0, expected + 0.0)
