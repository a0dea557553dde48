"""TensorFlow's QuantizeV2, Dequantize, conv2d_transpose and tf.signal."""

import os

# Read at import. oneDNN's kernels give other results than TensorFlow's own.
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"
os.environ["TF_CPP_MIN_LOG_LEVEL"] = "2"

from functools import partial
from itertools import product
from typing import Any

import numpy as np
import tensorflow as tf
from comparison import Array, Difference, DType, Entries, approximately, integer_convolution
from qfft_test.case import Case, single_op
from qfft_test.cases.ranges import MODES, dequantize_range_check, unaffected_by_fusing
from qfft_test.dtypes import BF16, C64, F32, I8, I32, STORAGE_TYPES, U8
from qfft_test.samples import Samples, hann

VERSION = f"TensorFlow {tf.__version__}"
SHAPE = (3, 7, 19)
ROUND_MODES = {"half_away": "HALF_AWAY_FROM_ZERO", "half_even": "HALF_TO_EVEN"}


def quantized_type(dtype: DType) -> Any:
    return getattr(tf, f"q{dtype.name}")


def range_keywords(mode: str, axis: int | None = None, **others: Any) -> dict[str, Any]:
    return {"mode": mode.upper(), "axis": -1 if axis is None else axis, **others}


def tf_quantize(
    x: Array, low: Array, high: Array, dtype: DType, rounding: str = "half_away", **attributes: Any
) -> list[Array]:
    q, *adjusted = tf.raw_ops.QuantizeV2(
        input=x,
        min_range=low,
        max_range=high,
        T=quantized_type(dtype),
        round_mode=ROUND_MODES[rounding],
        **range_keywords(**attributes),
    )
    return [q.numpy().view(dtype), *(np.asarray(bound.numpy()) for bound in adjusted)]


def tf_dequantize(q: Array, low: Array, high: Array, dtype: DType, **attributes: Any) -> Array:
    result = tf.raw_ops.Dequantize(
        input=tf.bitcast(q, quantized_type(q.dtype)),
        min_range=low,
        max_range=high,
        dtype=tf.bfloat16 if dtype == BF16 else tf.float32,
        **range_keywords(**attributes),
    )
    return np.asarray(result.numpy().view(dtype))


def every_form(samples: Samples) -> list[tuple[DType, Array, Array, dict[str, Any]]]:
    """The storage type, the range and the attributes."""
    forms = []
    for mode, storage, per_channel in product(MODES, STORAGE_TYPES, (False, True)):
        axis = samples.integer(0, 2) if per_channel and mode != "min_first" else None
        shape = () if axis is None else SHAPE[axis]
        attributes = {"mode": mode, "axis": axis, "narrow_range": samples.chance()}
        low, high = samples.uniform(shape, -6, -2), samples.uniform(shape, 2, 6)
        forms.append((storage, low, high, attributes))
    return forms


def quantize_case(x: Array, low: Array, high: Array, **attributes: Any) -> Case:
    x = unaffected_by_fusing(x, low, high, **attributes)
    case = Case("quantize_range")
    results = case.op("quantize_range", *map(case.input, (x, low, high)), **attributes)
    for result, expected in zip(results, tf_quantize(x, low, high, **attributes), strict=True):
        case.returns(result, expected=expected)
    return case


def quantize() -> Entries:
    samples = Samples(1)
    for storage, low, high, attributes in every_form(samples):
        # i32 overflows at the upper end of the range.
        x = samples.uniform(SHAPE, -8, 1.9 if storage == I32 else 8)
        yield quantize_case(x, low, high, dtype=storage, **attributes)
    halves = np.arange(-130, 130, 0.5, dtype=F32)
    low, high = np.array(-128, F32), np.array(127, F32)
    for mode, storage in product(MODES, (I8, U8)):
        yield quantize_case(halves, low, high, dtype=storage, mode=mode)
    yield quantize_case(halves, low, high, dtype=I8, mode="scaled", rounding="half_even")
    for mode, bounds in product(MODES, np.array([[0, 0], [2, 3], [-3, -2]], F32)):
        x = samples.noise(99)
        yield quantize_case(x, *bounds, dtype=I8, mode=mode, ensure_minimum_range=0.3)


def dequantize() -> Entries:
    samples = Samples(2)
    for storage, low, high, attributes in every_form(samples):
        mode = attributes["mode"]
        result = BF16 if mode == "min_combined" and storage.kind == "u" else F32
        # The largest i32 overflows.
        q = (samples.noise if storage == I32 else samples.full_range)(SHAPE, storage)
        options = {
            "expected": tf_dequantize(q, low, high, result, **attributes),
            "check": dequantize_range_check(low, high, result, mode),
        }
        yield single_op("dequantize_range", q, low, high, dtype=result, **options, **attributes)


def tf_conv2d_transpose(data: Array, weight: Array, **keywords: Any) -> Array:
    return np.asarray(tf.nn.conv2d_transpose(data, weight, **keywords).numpy())


def convolution() -> Entries:
    samples = Samples(3)
    shapes = (2, 5, 9, 6), (3, 4, 7, 6)
    for scheme, size, padding in [
        ("VALID", (11, 20), [0]),
        ("VALID", (12, 21), [0, 0, -1, -1]),
        ("SAME", (10, 18), [0, 1, 1, 1]),
        ("SAME", (9, 17), [1, 1, 1, 2]),
    ]:
        reference = partial(
            tf_conv2d_transpose, output_shape=(2, *size, 7), strides=2, padding=scheme
        )
        attributes: dict[str, Any] = {"data_layout": "NHWC", "kernel_layout": "HWOI"}
        attributes |= {"strides": [2, 2], "padding": padding}
        floats = [samples.noise(shape) for shape in shapes]
        yield approximately(reference(*floats), "conv2d_transpose", *floats, **attributes)
        data, weight = (samples.noise(shape, I8) for shape in shapes)
        yield integer_convolution(reference, data, weight, **attributes)


def signal() -> Entries:
    samples = Samples(4)
    for name, (suffix, dims) in product(
        ("fft", "ifft", "rfft", "irfft"), (("", [-1]), ("2d", [-2, -1]), ("3d", [0, 1, 2]))
    ):
        x = samples.noise((4, 6, 10), F32 if name == "rfft" else C64)
        if name == "irfft":
            # TensorFlow leaves the result open unless the input is a real signal's spectrum.
            x = np.fft.rfftn(x.real, axes=dims).astype(C64)
        yield approximately(getattr(tf.signal, name + suffix)(x).numpy(), name, x, dims=dims)

    x = samples.noise((2, 100))
    frames = tf.signal.frame(x, 16, 6).numpy()
    yield single_op("frame", x, frame_length=16, hop=6, expected=frames)
    yield approximately(tf.signal.overlap_and_add(frames, 6).numpy(), "overlap_add", frames, hop=6)
    expected = tf.signal.stft(x, 16, 6).numpy()
    yield approximately(expected, "stft", x, hann(16), n_fft=16, hop=6, center=False)


def differences() -> Entries:
    operands = np.array([1], F32), np.array(-1, F32), np.array(1, F32)
    for mode in ("min_combined", "scaled"):
        case = Case("quantize_range")
        q, _, _ = case.op("quantize_range", *map(case.input, operands), dtype=I32, mode=mode)
        yield Difference(
            f"i32 saturates in {mode}",
            case.returns(q, expected=[2**31 - 1]),
            tf_quantize(*operands, I32, mode=mode)[0],
        )
    operands = np.array([2**31 - 1], I32), *operands[1:]
    yield Difference(
        "the largest i32 keeps its sign in scaled",
        single_op("dequantize_range", *operands, dtype=F32, mode="scaled", expected=[1.0]),
        tf_dequantize(*operands, F32, mode="scaled"),
    )


GROUPS = [quantize, dequantize, convolution, signal, differences]
