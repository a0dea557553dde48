"""PyTorch's quantized_decomposed ops, conv_transpose2d, torch.fft, stft and istft."""

from functools import partial
from itertools import product
from typing import Any

import numpy as np
import torch
import torch.ao.quantization.fx._decomposed  # Registers the quantized_decomposed ops.
from comparison import (
    Array,
    Difference,
    DType,
    Entries,
    approximately,
    integer_convolution,
    near_ties,
)
from qfft_test.case import single_op
from qfft_test.dtypes import (
    BF16,
    C64,
    C128,
    F16,
    F32,
    F64,
    I8,
    I16,
    I32,
    U8,
    U16,
    cast,
    limits,
    real_type,
)
from qfft_test.samples import Samples, hamming, hann

VERSION = f"PyTorch {torch.__version__}"
DECOMPOSED = torch.ops.quantized_decomposed


def torch_type(dtype: DType) -> Any:
    return torch.bfloat16 if dtype == BF16 else getattr(torch, dtype.name)


def call(function: Any, *arguments: Any, **keywords: Any) -> Array:
    """Calls a torch function on NumPy arrays and element types."""

    def convert(value: Any) -> Any:
        if isinstance(value, np.dtype):
            return torch_type(value)
        if not isinstance(value, np.ndarray):
            return value
        if value.dtype == BF16:
            return torch.from_numpy(value.view(I16).copy()).view(torch.bfloat16)
        return torch.from_numpy(value.copy())

    result = function(*map(convert, arguments), **{k: convert(v) for k, v in keywords.items()})
    if result.dtype == torch.bfloat16:
        return np.asarray(result.view(torch.int16).numpy().view(BF16))
    return np.asarray(result.resolve_conj().numpy())


def quantize() -> Entries:
    samples = Samples(1)
    steps = samples.integers((6, 64), F64, -150, 150)
    for storage, source in product((I8, U8, I16, U16, I32), (F32, F16, BF16)):
        scale = samples.uniform((), 0.01, 0.5, F64)
        x = cast(near_ties(steps, scale), source)
        low, high = limits(storage)[0] + 1, limits(storage)[1] - 9
        expected = call(DECOMPOSED.quantize_per_tensor, x, float(scale), 5, low, high, storage)
        operands = x, scale, *np.array([5, low, high], I32)
        yield single_op("quantize", *operands, dtype=storage, reciprocal=True, expected=expected)

    options = {"dtype": I8, "reciprocal": True, "runtime": True}
    zero_point = samples.integers((6, 4), I32, -9, 9)
    for scale_type in (F32, F64):
        scale = samples.uniform(6, 0.01, 0.5, scale_type)
        x = near_ties(steps, scale[:, None])
        parameters = scale, zero_point[:, 0]
        expected = call(DECOMPOSED.quantize_per_channel, x, *parameters, 0, -128, 127, I8)
        x = x.astype(scale_type)
        yield single_op("quantize", x, *parameters, axis=0, expected=expected, **options)

    options["offset_first"] = True
    scale = samples.uniform((6, 4), 0.01, 0.5)
    x = near_ties(steps, scale[:, :1])
    expected = call(
        DECOMPOSED.quantize_per_token, x, scale[:, :1], zero_point[:, :1], -128, 127, I8
    )
    yield single_op(
        "quantize", x, scale[:, 0], zero_point[:, 0], axis=0, expected=expected, **options
    )
    x = near_ties(steps, scale.repeat(16, axis=1))
    expected = call(DECOMPOSED.quantize_per_channel_group, x, scale, zero_point, -128, 127, I8, 16)
    yield single_op(
        "quantize", x, scale, zero_point, axis=1, block_size=16, expected=expected, **options
    )


def dequantize() -> Entries:
    samples = Samples(2)
    pairs = [*product((I8, U8, I16, U16), [F32]), (I8, F16), (I8, BF16)]
    for storage, result in pairs:
        q, scale = samples.full_range(300, storage), samples.uniform((), 0.01, 0.5)
        arguments = q, float(scale), 5, *limits(storage), storage
        expected = call(DECOMPOSED.dequantize_per_tensor, *arguments, out_dtype=result)
        yield single_op("dequantize", q, scale, np.int32(5), dtype=result, expected=expected)

    q = samples.full_range((6, 64), I8)
    scale, zero_point = samples.uniform((6, 4), 0.01, 0.5), samples.integers((6, 4), I32, -9, 9)
    operands = q, scale[:, 0], zero_point[:, 0]
    expected = call(DECOMPOSED.dequantize_per_channel, *operands, 0, -128, 127, I8)
    yield single_op("dequantize", *operands, dtype=F32, axis=0, expected=expected)
    operands = q, scale, zero_point
    expected = call(DECOMPOSED.dequantize_per_channel_group, *operands, -128, 127, I8, 16, F32)
    yield single_op("dequantize", *operands, dtype=F32, axis=1, block_size=16, expected=expected)


def convolution() -> Entries:
    samples = Samples(3)
    for groups, dilation, strides in product((1, 3), ([1, 1], [2, 3]), ([2, 2], [1, 3])):
        shared: dict[str, Any] = {
            "padding": [samples.integer(0, 2), samples.integer(0, 2)],
            "output_padding": [samples.integer(0, stride - 1) for stride in strides],
            "dilation": dilation,
            "groups": groups,
        }
        reference = partial(call, torch.nn.functional.conv_transpose2d, stride=strides, **shared)
        shapes = (2, 6, 5, 9), (6, 4, 3, 4), 4 * groups
        floats = [samples.noise(shape) for shape in shapes]
        yield approximately(
            reference(*floats), "conv2d_transpose", *floats, strides=strides, **shared
        )
        data, weight = samples.noise(shapes[0], U8), samples.noise(shapes[1], I8)
        yield integer_convolution(reference, data, weight, strides=strides, **shared)


def aten_primitives() -> Entries:
    samples = Samples(4)
    aten = torch.ops.aten
    for (code, normalization), dims in product(enumerate(("none", "sqrt_n", "n")), ([2], [2, 0])):
        dtype = samples.choice([C64, C128])
        z, x = samples.noise((4, 3, 10), dtype), samples.noise((4, 3, 10), real_type(dtype))
        flag, size = code != 1, 2 * z.shape[dims[-1]] - samples.integer(1, 2)
        for name, operand, keyword, value in [
            ("fft_c2c", z, "forward", flag),
            ("fft_r2c", x, "onesided", flag),
            ("fft_c2r", z, "last_dim_size", size),
        ]:
            expected = call(getattr(aten, f"_{name}"), operand, dims, code, value)
            attributes: dict[str, Any] = {"normalization": normalization, keyword: value}
            yield approximately(expected, name, operand, dims=dims, **attributes)


def fft_functions() -> Entries:
    samples = Samples(5)
    for family in ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft"):
        x = samples.noise((5, 6, 7), F32 if family in ("rfft", "ihfft") else C64)
        forms: list[tuple[str, dict[str, Any], dict[str, Any]]] = [
            ("", {}, {}),
            ("", {"n": 17, "dim": 1, "norm": "forward"}, {"lengths": [17], "dims": [1]}),
            ("2", {"norm": "ortho"}, {"dims": [-2, -1]}),
            ("2", {"s": [9, -1]}, {"lengths": [9, -1]}),
            ("n", {}, {"dims": [0, 1, 2]}),
            ("n", {"s": [8, 3], "dim": [2, 0]}, {"lengths": [8, 3], "dims": [2, 0]}),
        ]
        for suffix, keywords, attributes in forms:
            expected = call(getattr(torch.fft, family + suffix), x, **keywords)
            yield approximately(expected, family, x, norm=keywords.get("norm"), **attributes)


def fft_helpers() -> Entries:
    samples = Samples(6)
    x = samples.noise((5, 4, 2))
    for name, dims in product(("fftshift", "ifftshift"), (None, [0])):
        yield single_op(name, x, dims=dims, expected=call(getattr(torch.fft, name), x, dims))
    for name, n, dtype in product(("fftfreq", "rfftfreq"), (5, 8), (F32, F64)):
        expected = call(getattr(torch.fft, name), n, 0.3, dtype=dtype)
        yield approximately(expected, name, n=n, d=0.3, dtype=dtype)
    z = call(torch.view_as_complex, x)
    yield single_op("view_as_complex", x, expected=z)
    yield single_op("view_as_real", z, expected=call(torch.view_as_real, z))
    signal = samples.noise((2, 50))
    expected = call(torch.Tensor.unfold, signal, -1, 12, 5)
    yield single_op("frame", signal, frame_length=12, hop=5, expected=expected)


def short_time() -> Entries:
    samples = Samples(7)
    x = samples.noise((2, 200))
    forward: list[dict[str, Any]] = [
        *({"pad_mode": mode} for mode in ("reflect", "constant", "replicate", "circular")),
        {"center": False, "normalized": True},
        {"onesided": False},
    ]
    inverse: list[dict[str, Any]] = [{}, {"normalized": True}, {"length": 61}, {"length": 97}]
    for n_fft, hop, window in ((20, None, hamming(20)), (15, 6, hamming(10))):
        framing = n_fft, hop, len(window), window
        for options in forward:
            expected = call(torch.stft, x, *framing, return_complex=True, **options).swapaxes(1, 2)
            yield approximately(expected, "stft", x, window, n_fft=n_fft, hop=hop, **options)
        spectra = samples.noise((2, 19, n_fft // 2 + 1), C64)
        for options in inverse:
            expected = call(torch.istft, spectra.swapaxes(1, 2), *framing, **options)
            yield approximately(expected, "istft", spectra, window, n_fft=n_fft, hop=hop, **options)


def result_or_refusal(function: Any, *arguments: Any, **keywords: Any) -> Array:
    try:
        return call(function, *arguments, **keywords)
    except RuntimeError:
        return np.array(np.nan)


def differences() -> Entries:
    one = np.float64(1)
    for title, value, storage, expected in [
        ("NaN gives the zero point", np.nan, I8, 5),
        ("i32 saturates", 3e9, I32, 2**31 - 1),
    ]:
        x = np.array([value], F32)
        yield Difference(
            title,
            single_op("quantize", x, one, np.int32(5), dtype=storage, expected=[expected]),
            call(DECOMPOSED.quantize_per_tensor, x, 1.0, 5, *limits(storage), storage),
        )
    q = np.array([2049], U16)
    yield Difference(
        "dequantize subtracts before it rounds",
        single_op("dequantize", q, one, np.int32(2048), dtype=F16, expected=[1.0]),
        call(DECOMPOSED.dequantize_per_tensor, q, 1.0, 2048, 0, 65535, U16, out_dtype=F16),
    )
    q, scales, zero_points = np.zeros(2, U8), np.ones(2, F32), np.full(2, 128, I32)
    yield Difference(
        "an 8-bit zero point does not wrap",
        single_op("dequantize", q, scales, zero_points, dtype=F32, axis=0, expected=[-128.0] * 2),
        call(DECOMPOSED.dequantize_per_channel, q, scales, zero_points.astype(U8), 0, 0, 255, U8),
    )
    spectra = np.zeros((4, 5), C64)
    yield Difference(
        "istft gives 0 where the envelope vanishes",
        approximately(np.zeros(14, F32), "istft", spectra, hann(8), n_fft=8, hop=2, center=False),
        result_or_refusal(torch.istft, spectra.T, 8, 2, 8, hann(8), center=False),
    )
    half = np.ones(1, F16)
    yield Difference(
        "f16 is transformed in f32",
        single_op("rfft", half, expected=[1 + 0j]),
        result_or_refusal(torch.fft.rfft, half),
    )


GROUPS = [
    quantize,
    dequantize,
    convolution,
    aten_primitives,
    fft_functions,
    fft_helpers,
    short_time,
    differences,
]
