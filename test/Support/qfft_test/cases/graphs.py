"""Random graphs of ops, for checking that rewrites keep their results.

Integer and elementwise ops must keep every bit. Whatever follows an FFT or a float convolution
must stay within an error bound, and a quantize there may move by one step.
"""

import math

import numpy as np

from .. import checks, upstream
from ..case import Case
from ..dtypes import C64, F32, I8, I16, I32, U8, limits
from ..samples import Samples
from .convolution import RESCALES

# Errors grow along a chain, and again when an op drops the largest values.
_CHAIN_ERROR_BOUND = 2e-5
_LARGEST_RANK = 5
_LARGEST_ROW = 4000


def random_graph(seed):
    return _Graph(seed).build()


class _Graph:
    """Each rule takes a value and returns a new one, or None if it does not apply.

    Axis 0 is the batch. It may be dynamic, and no rule changes it.
    """

    def __init__(self, seed):
        self.samples = Samples(seed)
        self.case = Case(f"graph of seed {seed}")
        self.values = []
        self.unused = []
        self.inexact = set()
        self.batches = self.samples.choice([[1], [3], [19], [2, 0, 67]])

    def build(self):
        samples = self.samples
        dtype = samples.choice([I8, U8, I16, F32, F32, C64])
        row = samples.choice([(4, 3, 8), (8, 5, 6), (6, 4, 2), (3, 40), (12, 2), (96,)])
        self.values.append(self._input(row, dtype))
        for _ in range(samples.integer(4, 8)):
            self._grow()
        interior = samples.choice(self.values[1:])
        for value in dict.fromkeys([*self.unused, *([interior] if samples.chance(0.3) else [])]):
            self.case.returns(value, self._check(value))
        return self.case

    def _grow(self):
        # Nothing bounds what follows a value that may have moved by a step.
        open_values = [v for v in self.values if v.dtype.kind in "fc" or v not in self.inexact]
        result = None
        while result is None:
            x = self.samples.choice(open_values) if self.samples.chance(0.2) else open_values[-1]
            result = self.samples.choice(self._rules(x))(x)
        self._derive(result, x)
        self.values.append(result)
        self.unused.append(result)

    def _rules(self, x):
        movements = [self._shift, self._frame, self._change_layout]
        if x.dtype == C64:
            spectral = [self._fft, self._irfft, self._irfft, self._view_as_real]
            return [*movements, *spectral, self._scale, self._unary, self._join]
        if x.dtype == F32:
            elementwise = [self._scale, self._unary, self._join, self._quantize, self._quantize]
            heavy = [self._rfft, self._convolve] * 2
            return [*movements, *elementwise, *heavy, self._pad, self._view_as_complex]
        conversions = [self._dequantize, self._dequantize, self._dequantize, self._requantize]
        heavy = [self._convolve_integers, self._convolve_between_quantizations]
        return [*movements, *conversions, *heavy, self._pad]

    def _check(self, value):
        if value not in self.inexact:
            return checks.same_bits
        if value.dtype.kind in "iu":
            return checks.within(1)
        return checks.relative_l2(_CHAIN_ERROR_BOUND, range(1, len(value.shape)))

    def _derive(self, result, source):
        if source in self.inexact:
            self.inexact.add(result)
        if source in self.unused:
            self.unused.remove(source)
        return result

    def _approximate(self, value):
        self.inexact.add(value)
        return value

    def _input(self, row, dtype):
        return self.case.input(*(self.samples.noise((n, *row), dtype) for n in self.batches))

    def _parameter(self, array):
        return self.case.operand(array, runtime=self.samples.chance(0.2))

    def _inner_axis(self, x):
        return self.samples.integer(1, len(x.shape) - 1)

    def _affine(self, x, step, storage):
        """A scale near `step`, a zero point near the middle of `storage`, and their axis."""
        axis = self._inner_axis(x) if self.samples.chance() else None
        shape = () if axis is None else x.shape[axis]
        middle = sum(limits(storage)) // 2
        scale = self.samples.uniform(shape, step, 2 * step)
        zero_point = self.samples.integers(shape, I32, middle - 20, middle + 20)
        return self._parameter(scale), self._parameter(zero_point), axis

    def _quantize(self, x):
        storage = self.samples.choice([I8, U8])
        *parameters, axis = self._affine(x, _magnitude(x) / 200, storage)
        return self.case.op("quantize", x, *parameters, dtype=storage, axis=axis)

    def _dequantize(self, x):
        *parameters, axis = self._affine(x, 2 / _magnitude(x), x.dtype)
        return self.case.op("dequantize", x, *parameters, dtype=F32, axis=axis)

    def _requantize(self, x):
        scale, zero_point, axis = self._affine(x, 100 / _magnitude(x), x.dtype)
        operands = x, scale, zero_point, np.float32(1), np.int32(-3)
        rescale = self.samples.choice(RESCALES)
        return self.case.op("requantize", *operands, dtype=I8, axis=axis, rescale=rescale)

    def _scale(self, x):
        def factor(dtype):
            shape = [size if self.samples.chance() else 1 for size in x.shape[1:]]
            return self._parameter(self.samples.noise(shape, dtype))

        if self.samples.chance():
            return self.case.op("scale", x, factor(self.samples.choice([F32, x.dtype])))
        return self.case.op("scale_bias", x, factor(x.dtype), factor(x.dtype))

    def _unary(self, x):
        kinds = ["conjugate", "power"] if x.dtype == C64 else ["negate", "absolute", "relu"]
        return upstream.elementwise(self.case, self.samples.choice(kinds), x)

    def _join(self, x):
        peers = [value for value in self.values if value.type == x.type and value is not x]
        other = self.samples.choice(peers) if peers else self._input(x.shape[1:], x.dtype)
        kind = "complex_add" if x.dtype == C64 else self.samples.choice(["add", "multiply"])
        # A sum of x and its negation would be all rounding error.
        if kind != "multiply" and {x, other} <= self.inexact:
            return None
        return self._derive(upstream.elementwise(self.case, kind, x, other), other)

    def _shift(self, x):
        name = self.samples.choice(["fftshift", "ifftshift"])
        return self.case.op(name, x, dims=[self._inner_axis(x)])

    def _frame(self, x):
        if x.shape[-1] < 6 or not _may_grow(x):
            return None
        length = self.samples.integer(2, min(x.shape[-1], 20))
        hop = self.samples.integer((length + 2) // 3, length)
        return self.case.op("frame", x, frame_length=length, hop=hop)

    def _pad(self, x):
        # arith has no unsigned scalars to pad with.
        if x.dtype == U8 or not _may_grow(x):
            return None
        low, high = ([0, *(self.samples.integer(0, 2) for _ in x.shape[1:])] for _ in range(2))
        return upstream.pad(self.case, x, low, high, self.samples.choice([0, 0, 1]))

    def _change_layout(self, x):
        pairs = {
            3: [("NCW", "NWC")],
            4: [("NCHW", "NHWC"), ("NHWC", "NCHW")],
            5: [("NCDHW", "NDHWC")],
        }.get(len(x.shape))
        if pairs is None:
            return None
        if len(x.shape) == 4 and x.shape[1] % 2 == 0:
            pairs.append(("NCHW", "NCHW2c"))
        if len(x.shape) == 5 and x.shape[-1] > 1:
            pairs.append((f"NCHW{x.shape[-1]}c", "NHWC"))
        source, destination = self.samples.choice(pairs)
        return self.case.op("layout_transform", x, src_layout=source, dst_layout=destination)

    def _view_as_complex(self, x):
        return self.case.op("view_as_complex", x) if len(x.shape) > 2 and x.shape[-1] == 2 else None

    def _view_as_real(self, x):
        return self.case.op("view_as_real", x) if len(x.shape) < _LARGEST_RANK else None

    def _transform(self, name, x):
        dim = self.samples.choice([-1, self._inner_axis(x)])
        if x.shape[dim] < 2:
            return None
        return self._approximate(self.case.op(name, x, dims=[dim], norm="ortho"))

    def _fft(self, x):
        return self._transform(self.samples.choice(["fft", "ifft"]), x)

    def _rfft(self, x):
        return self._transform("rfft", x)

    def _irfft(self, x):
        return self._transform("irfft", x)

    def _layer(self, x):
        """The weight's shape and the attributes of a convolution of `x`."""
        layout = self.samples.choice(["NCHW", "NCHW", "NHWC"])
        kernel = self.samples.integer(1, 3), self.samples.integer(2, 4)
        shape = x.shape[layout.index("C")], self.samples.choice([2, 3, 8]), *kernel
        strides = [self.samples.integer(1, 2), 2]
        return shape, {"data_layout": layout, "strides": strides, "padding": [0, 0, 0, 1]}

    def _float_layer(self, x, weight, attributes):
        bias = self.samples.noise(weight.shape[1]) if self.samples.chance() else None
        return self._approximate(self.case.op("conv2d_transpose", x, weight, bias, **attributes))

    def _convolve(self, x):
        if not _is_small_image(x):
            return None
        shape, attributes = self._layer(x)
        return self._float_layer(x, self._parameter(self.samples.noise(shape)), attributes)

    def _convolve_integers(self, x):
        if not _is_small_image(x):
            return None
        shape, attributes = self._layer(x)
        weight = self._parameter(self.samples.noise(shape, I8))
        operands = x, weight, np.int32(7), np.int32(0), np.float32(1), np.float32(1)
        return self._requantize(
            self.case.op("qnn_conv2d_transpose", *operands, dtype=I32, **attributes)
        )

    def _convolve_between_quantizations(self, x):
        if not _is_small_image(x):
            return None
        shape, attributes = self._layer(x)
        x = self.case.op("dequantize", x, np.float32(2 / _magnitude(x)), np.int32(7), dtype=F32)
        scales = self.samples.uniform(shape[1], 0.005, 0.01)
        weight = self.samples.noise(shape, I8)
        weight = self.case.op("dequantize", weight, scales, np.int32(0), dtype=F32, axis=1)
        y = self._float_layer(x, weight, attributes)
        if self.samples.chance():
            y = upstream.elementwise(self.case, "relu", y)
        step = np.float32(_magnitude(y) / 150)
        return self._approximate(self.case.op("quantize", y, step, np.int32(-9), dtype=I8))


def _magnitude(x):
    return max(np.abs(sample.astype(float)).max(initial=1e-3) for sample in x.samples)


def _may_grow(x):
    return len(x.shape) < _LARGEST_RANK and math.prod(x.shape[1:]) < _LARGEST_ROW


def _is_small_image(x):
    return len(x.shape) == 4 and _may_grow(x)
