"""One valid program for each seed: a graph, or an op with every size and attribute drawn anew."""

import numpy as np

from .. import checks, upstream
from ..case import Case, Index, single_op
from ..dtypes import BF16, C64, C128, F16, F32, F64, FLOAT_TYPES, I8, I16, I32, I64, U8, real_type
from ..dtypes import STORAGE_TYPES as STORAGE
from ..samples import Samples, hamming
from . import quantization, ranges
from .convolution import NHWC, RESCALES, Layer, geometry, random_kind, random_layer
from .fourier import NORMALIZATIONS, error_bound, primitive, transform
from .graphs import random_graph
from .linalg import named_convolution, product, reduction
from .stacks import random_stack
from .updates import random_updates


def random_program(seed, kinds=None):
    samples = Samples([seed, 1])
    kind = samples.choice(kinds or [kind for kind, n in _WEIGHTS.items() for _ in range(n)])
    case = kind(samples)
    case.title = f"seed {seed}, {case.title}"
    return case


def _size(samples, largest):
    """Mostly small, and often next to a vector's width."""
    near_width = samples.choice([4, 8, 16, 32, 64]) + samples.integer(-1, 1)
    options = [samples.integer(1, 4), samples.integer(1, largest), near_width]
    return min(samples.choice(options), largest)


def _shape(samples, least_rank=1):
    rank = samples.integer(least_rank, 4)
    return tuple(_size(samples, {1: 300, 2: 70, 3: 20, 4: 9}[rank]) for _ in range(rank))


def _batches(samples, row):
    """One static shape, or a dynamic batch."""
    if samples.chance(0.75):
        return [(_size(samples, 20), *row)]
    return [(count, *row) for count in (samples.integer(1, 35), 0, 1)]


def _graph(samples):
    return random_graph(samples.integer(0, 2**31))


def _affine_options(samples):
    return {
        "shape": _shape(samples),
        "scale_type": samples.choice([F32, F32, F64]),
        "runtime": samples.chance(),
    }


def _quantize(samples):
    return quantization.quantize_case(
        samples,
        samples.choice([F32, *FLOAT_TYPES]),
        samples.choice(STORAGE),
        samples.choice(quantization.GRANULARITIES),
        bounded=samples.chance(0.3),
        rounding=samples.choice(["half_even", "half_away"]),
        reciprocal=samples.chance(0.3),
        offset_first=samples.chance(0.3),
        **_affine_options(samples),
    )


def _dequantize(samples):
    types = samples.choice(STORAGE), samples.choice(FLOAT_TYPES)
    kind = samples.choice(quantization.GRANULARITIES)
    return quantization.dequantize_case(samples, *types, kind, **_affine_options(samples))


def _requantize(samples):
    return quantization.requantize_case(
        samples,
        samples.choice([*STORAGE, I64]),
        samples.choice(STORAGE),
        samples.choice(["tensor", "channel"]),
        bounded=samples.chance(0.3),
        rescale=samples.choice(RESCALES),
        **_affine_options(samples),
    )


def _range(samples):
    shape, storage = _shape(samples), samples.choice(STORAGE[:4])
    axis = samples.integer(0, len(shape) - 1) if samples.chance() else None
    low, high = (
        samples.uniform(() if axis is None else shape[axis], *r) for r in ((-4, -1), (1, 4))
    )
    options = {"mode": samples.choice(ranges.MODES), "axis": axis}
    options["narrow_range"] = samples.chance(0.3)
    if samples.chance():
        options["dtype"] = storage
        case = Case("quantize_range")
        x = ranges.unaffected_by_fusing(samples.noise(shape) * 3, low, high, **options)
        bounds = [case.operand(bound, samples.chance()) for bound in (low, high)]
        for result in case.op("quantize_range", case.input(x), *bounds, **options):
            case.returns(result)
        return case
    check = ranges.dequantize_range_check(low, high, F32, options["mode"])
    q = samples.full_range(shape, storage)
    return single_op(
        "dequantize_range",
        q,
        low,
        high,
        dtype=F32,
        runtime=samples.chance(),
        check=check,
        **options,
    )


def _scale(samples):
    dtype = samples.choice([*FLOAT_TYPES, I8, U8, I32, C64, C128])
    shapes = _batches(samples, _shape(samples, 2)[1:])

    def factor():
        sizes = [size if samples.chance() else 1 for size in shapes[0][1:]]
        element = real_type(dtype) if dtype.kind == "c" and samples.chance() else dtype
        return samples.noise(sizes[samples.integer(0, len(sizes)) :], element)

    name, *factors = samples.choice([("scale", factor()), ("scale_bias", factor(), factor())])
    x = [samples.noise(shape, dtype) for shape in shapes]
    return single_op(name, x, *factors, runtime=samples.chance(), via_float=samples.chance(0.2))


def _layout(samples):
    sizes = {
        axis: samples.choice([1, 2, 3, 4, 6, 8, 12, 16]) for axis in "NCHW"[samples.integer(0, 2) :]
    }

    def draw():
        order = sorted(sizes, key=lambda _: samples.integer(0, 99))
        blocks = {
            a: b for a in sizes for b in [samples.choice([2, 3, 4, 99, 99])] if sizes[a] % b == 0
        }
        text = "".join(order) + "".join(f"{block}{a.lower()}" for a, block in blocks.items())
        return text, [*(sizes[a] // blocks.get(a, 1) for a in order), *blocks.values()]

    (source, shape), (destination, _) = draw(), draw()
    x = samples.noise(shape, samples.choice([I8, U8, I16, BF16, F32, F64, C64]))
    return single_op("layout_transform", x, src_layout=source, dst_layout=destination)


def _shift(samples):
    shape = _shape(samples)
    dims = [axis for axis in range(len(shape)) if samples.chance()] or None
    x = samples.noise(shape, samples.choice([U8, F16, F32, C64, C128]))
    return single_op(samples.choice(["fftshift", "ifftshift"]), x, dims=dims)


def _framing(samples):
    length, hop, count = _size(samples, 40), _size(samples, 40), _size(samples, 20)
    if samples.chance():
        shapes = _batches(samples, [length + hop * (count - 1) + samples.integer(0, hop - 1)])
        dtype = samples.choice([U8, I16, F32, C64])
        x = [samples.noise(shape, dtype) for shape in shapes]
        return single_op("frame", x, frame_length=length, hop=hop)
    dtype = samples.choice([F32, F64])
    x = [samples.integers(shape, dtype, -99, 99) for shape in _batches(samples, [count, length])]
    return single_op("overlap_add", x, hop=hop, check=checks.within())


def _primitive(samples):
    length = samples.integer(1, samples.choice([16, 64, 64, 300, 2000]))
    inner = [_size(samples, 20)] if length < 100 and samples.chance(0.4) else []
    dims = samples.choice([[1], [1], [1, 2], [2, 1]]) if inner else [1]
    shapes = _batches(samples, [length, *inner])
    if length <= 64 and samples.chance(0.05):
        shapes.append((2, length + 3, *inner))
    kind = samples.choice(["c2c", "r2c", "c2r"])
    options = {"normalization": samples.choice(NORMALIZATIONS)}
    options |= {"c2c": {"forward": samples.chance()}, "r2c": {"onesided": samples.chance(0.8)}}.get(
        kind, {}
    )
    return primitive(samples, kind, shapes, samples.choice([F32, F32, F64]), dims, **options)


def _family(samples):
    name = samples.choice(["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"])
    row = [samples.integer(2, 24) for _ in range(samples.integer(1, 2))]
    dims = samples.choice([[-1], [1], [1, 2][: len(row)]])
    lengths = [samples.choice([-1, samples.integer(2, 30)]) for _ in dims]
    dtypes = [I16, F16, F32, F32, F64] + ([] if name in ("rfft", "ihfft") else [C64, C64, C128])
    dtype = samples.choice(dtypes)
    x = [samples.noise(shape, dtype) for shape in _batches(samples, row)]
    norm = samples.choice(["backward", "ortho", "forward"])
    return transform(name, x, dims=dims, lengths=lengths, norm=norm)


def _short_time(samples):
    n = samples.integer(8, 48)
    precision = samples.choice([F32, F32, F64])
    window = hamming(samples.integer(n // 2, n), precision) if samples.chance(0.8) else None
    options = {"n_fft": n, "hop": samples.integer(2, n // 2), "center": samples.chance()}
    options |= {"normalized": samples.chance(0.3), "runtime": samples.chance(0.3)}
    options["check"] = checks.relative_l2(2 * error_bound(precision, [n]), [-1])
    if samples.chance():
        x = [samples.noise(s, precision) for s in _batches(samples, [samples.integer(n, 200)])]
        mode = samples.choice(["reflect", "constant", "replicate", "circular"])
        return single_op("stft", x, window, pad_mode=mode, onesided=samples.chance(0.8), **options)
    shapes = _batches(samples, [samples.integer(6, 20), n // 2 + 1])
    x = [samples.noise(shape, np.result_type(precision, C64)) for shape in shapes]
    length = samples.integer(n, 200)
    length = samples.choice([None, length, Index(*[length] * len(shapes))])
    return single_op("istft", x, window, length=length, **options)


def any_layer(samples):
    floats = {"data": samples.choice([F32, F32, F64]), "values": "whole"}
    values = samples.choice([{}, {}, {"values": "extreme"}, floats])
    layer = random_layer(samples, **random_kind(samples), **values)
    if samples.chance(0.2):
        batch, *heights, width = layer.size
        layer.size = [
            layer.size,
            (batch + 1, *(height + samples.integer(0, 1) for height in heights), width + 21),
        ]
    return layer.case(samples)


def planned_layer(samples):
    """Mostly with an even number of taps in each phase, so that sites can be paired."""
    floats = {"data": samples.choice([F32, F32, F64]), "values": "whole"}
    values = samples.choice([{}, {"values": "extreme"}, floats])
    layer = random_layer(samples, is_forward=samples.chance(0.3), **values)
    stride = layer.attributes["strides"][1]
    if layer.is_forward:
        layer.attributes["strides"][1] = samples.choice([1, stride])
    elif samples.chance(0.8):
        layer.kernel[1] = stride * samples.choice([2, 2, 4])
        layer.attributes |= {"dilation": [1, 1], "padding": [0, samples.integer(0, stride - 1)]}
    if samples.chance(0.3):
        layer.size = [layer.size, (1, layer.size[1], layer.size[2] + 21)]
    is_depthwise = layer.inputs == layer.outputs == layer.attributes["groups"]
    sites, vectors = samples.integer(1, 6), 1 if is_depthwise else samples.integer(1, 3)
    plan = (
        f"tile {sites}x{vectors}, block {samples.integer(1, 3)}x{2 * sites * samples.integer(1, 3)}"
    )
    plan += ", merged" * (samples.chance() and not is_depthwise) + ", paired" * samples.chance(0.8)
    return layer.case(samples).plan(plan)


def spectral_layer(samples):
    """A float layer whose plan has transforms."""
    is_forward, groups = samples.chance(), samples.choice([1, 1, 1, 2, 16])
    depth, width = (1, 1) if groups == 16 else (_size(samples, 20), _size(samples, 20))
    kernel, dilation = (samples.integer(1, 3), samples.integer(2, 7)), samples.choice([1, 1, 2, 3])
    attributes = geometry(
        [1, 1 if is_forward or dilation > 1 else samples.integer(1, 3)],
        [samples.integer(0, kernel[0] // 2), samples.integer(0, kernel[1] // 2)],
        dilation=[1, dilation],
        groups=groups,
        **samples.choice([{}, NHWC]),
    )
    sizes = [(samples.integer(1, 2), 3, samples.integer(19, 90)), (1, 4, 19)]
    layer = Layer(
        sizes[: samples.integer(1, 2)],
        groups * depth,
        groups * width,
        kernel,
        attributes,
        samples.choice([F32, F32, F64]),
        bias=samples.chance(),
        runtime_weight=samples.chance(0.3),
        is_forward=is_forward,
    )
    tile = f"{samples.integer(1, 6)}x{1 if groups == 16 else samples.integer(1, 2)}"
    block = f"{samples.integer(1, 3)}x{samples.integer(1, 60)}"
    length = samples.choice([10, 12, 16, 24, 32])
    return layer.case(samples).plan(f"tile {tile}, block {block}, fft {length}")


def reshaped_layer(samples):
    """A 1-D layer as the importers write it, perhaps between quantizers, with several results."""
    case = Case("1-D layer")
    depth, width, stride = _size(samples, 20), _size(samples, 20), samples.integer(1, 4)
    lengths = [_size(samples, 70) for _ in range(samples.integer(1, 2))]
    x = case.input(*(samples.integers((1, depth, n), I8, -9, 9) for n in lengths))
    is_forward = samples.chance()
    shape = (width, depth, stride | 1) if is_forward else (depth, width, stride * 2)
    weight = samples.integers(shape, I8, -9, 9)
    # Powers of two keep every sum exact, in floats and in integers alike.
    scales = samples.among(width, [0.25, 0.5, 1], F32)
    x = case.op("dequantize", x, np.float32(0.5), np.int32(1), dtype=F32)
    weight = case.op("dequantize", weight, scales, np.int32(0), dtype=F32, axis=1 - is_forward)
    bias = case.op(
        "dequantize",
        samples.integers(width, I32, -99, 99),
        scales / 2,
        np.int32(0),
        dtype=F32,
        axis=0,
    )
    operands = (upstream.add_unit_axis(case, value, 2) for value in (x, weight))
    op = "conv2d" if is_forward else "conv2d_transpose"
    y = case.op(op, *operands, bias, strides=[1, stride], padding=[0, stride // 2])
    y = upstream.drop_unit_axis(case, y, 2)
    if samples.chance():
        y = upstream.elementwise(case, "relu", y)
    if samples.chance():
        parameters = samples.among(width, [1, 2], F32), np.int32(-3)
        y = case.op("quantize", y, *parameters, dtype=I8, axis=1)
        y = case.op("dequantize", y, *parameters, dtype=F32, axis=-2)
    for kind in ["negate", "absolute", "relu"][: samples.integer(0, 3)]:
        case.returns(upstream.elementwise(case, kind, y), checks.within())
    return case.returns(y, checks.within())


def sliced_transform(samples):
    case = Case("sliced transform")
    rows, length = samples.integer(2, 20), samples.integer(8, 60)
    x = case.input(*(samples.noise(shape) for shape in _batches(samples, [rows, length])))
    y = case.op("fft_r2c", x)
    axis = samples.choice([1, 1, 2])
    y = upstream.take(
        case, y, axis, range(samples.integer(0, 1), y.shape[axis], samples.integer(1, 2))
    )
    case.returns(upstream.elementwise(case, "power", y), checks.relative_l2(2e-6))
    return case.returns(y, checks.relative_l2(2e-6)) if samples.chance() else case


def signed_scales(samples):
    """Quantizers, perhaps around a layer and a ReLU, whose run-time scales have either sign."""
    case = Case("signed scales")
    width, storage = _size(samples, 9), samples.choice([I8, U8, I16])

    def scale(magnitudes, is_per_channel):
        # Powers of two keep every sum exact, in floats and in integers alike.
        values = [*magnitudes, *(-magnitude for magnitude in magnitudes)]
        shape = (width,) if is_per_channel and samples.chance() else ()
        return case.input(*(samples.among(shape, values, F32) for _ in range(3)))

    zero_point = np.int32(samples.integer(0, 20))
    bounds = quantization.narrow_bounds(samples, storage) if samples.chance(0.3) else []
    x = case.input(samples.integers((1, width, 1, _size(samples, 20)), I8, -9, 9))
    options = {"dtype": storage, "axis": 1}
    if samples.chance(0.4):
        parameters = scale([0.3, 1, 7], True), np.int32(1), scale([0.5, 3], True), zero_point
        rescale = samples.choice(RESCALES)
        return case.returns(
            case.op("requantize", x, *parameters, *bounds, rescale=rescale, **options)
        )
    weight = samples.integers((width, width, 1, 2), I8, -9, 9)
    x = case.op("dequantize", x, scale([0.5, 1], False), np.int32(1), dtype=F32)
    weight = case.op("dequantize", weight, scale([0.25, 1], True), np.int32(0), dtype=F32, axis=1)
    y = case.op("conv2d_transpose", x, weight, strides=[1, 2])
    if samples.chance(0.8):
        y = upstream.elementwise(case, "relu", y)
    return case.returns(case.op("quantize", y, scale([1, 2], True), zero_point, *bounds, **options))


_WEIGHTS = {
    random_updates: 30,
    signed_scales: 3,
    planned_layer: 2,
    reshaped_layer: 1,
    sliced_transform: 1,
    _graph: 3,
    _quantize: 3,
    _dequantize: 2,
    _requantize: 2,
    _range: 1,
    _scale: 2,
    _layout: 1,
    _shift: 1,
    _framing: 1,
    _primitive: 3,
    _family: 1,
    _short_time: 1,
    any_layer: 5,
    spectral_layer: 2,
    random_stack: 1,
    named_convolution: 2,
    product: 2,
    reduction: 3,
}
