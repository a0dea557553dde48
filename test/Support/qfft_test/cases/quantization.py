"""Cases of the affine quantization ops."""

import numpy as np

from ..case import single_op
from ..dtypes import F32, F64, I32, cast, limits
from ..oracles.quantization import spread

GRANULARITIES = ("tensor", "channel", "block")
# Odd sizes leave a tail at every vector width.
SHAPES = ((131,), (5, 67), (37, 3), (3, 7, 19), (2, 5, 3, 33))
_SPECIAL_FLOATS = (np.nan, np.inf, -np.inf, 3e9, -3e9, 0.0, -0.0, 1e-40, 3e38, -3e38)


class Granularity:
    """The attributes and the parameter shape of one granularity, along a random axis."""

    def __init__(self, samples, kind, shape):
        axis = samples.integer(-len(shape), len(shape) - 1)
        self.attributes = {} if kind == "tensor" else {"axis": axis}
        self.shape = () if kind == "tensor" else (shape[axis],)
        if kind == "block":
            block_size = self.attributes["block_size"] = samples.choice([2, 3, 16, 32])
            sizes = list(shape)
            sizes[axis] = -(-shape[axis] // block_size)
            self.shape = tuple(sizes)


def zero_points(samples, shape, storage):
    low, high = limits(storage)
    return samples.integers(shape, I32, max(low, -(2**16)), min(high, 2**16))


def scales(samples, shape, dtype=F32):
    """Some are powers of two, which make exact ties."""
    return samples.sprinkle(samples.uniform(shape, 0.01, 0.6, dtype), [0.5, 0.125, 2.0])


def narrow_bounds(samples, storage):
    low, high = limits(storage)
    quarter = (high - low) // 4
    margins = samples.integer(1, quarter), samples.integer(1, quarter)
    return [np.int32(low + margins[0]), np.int32(high - margins[1])]


def quantize_case(
    samples, source, storage, kind, scale_type=F32, bounded=False, shape=None, **options
):
    """Its input lies on and between the steps, beyond both limits, and is not always finite."""
    shape = shape or samples.choice(SHAPES)
    granularity = Granularity(samples, kind, shape)
    scale = scales(samples, granularity.shape, scale_type)
    zero_point = zero_points(samples, granularity.shape, storage)

    low, high = limits(storage)
    margin = (high - low) // 8
    steps = samples.integers(shape, F64, low - margin, high + margin)
    step, offset = (spread(p, shape, **granularity.attributes) for p in (scale, zero_point))
    steps = np.where(samples.among(shape, [0, 1], bool), steps - offset, steps % 41 - 20)
    fractions = samples.among(shape, [0, 0.5, 0.5, 0.5, 0.25, 0.499, 0.501], F64)
    with np.errstate(over="ignore"):
        x = samples.sprinkle(cast((steps + fractions) * step, source), _SPECIAL_FLOATS)

    bounds = narrow_bounds(samples, storage) if bounded else []
    options |= granularity.attributes
    return single_op("quantize", x, scale, zero_point, *bounds, dtype=storage, **options)


def dequantize_case(samples, storage, result, kind, scale_type=F32, shape=None, **options):
    shape = shape or samples.choice(SHAPES)
    granularity = Granularity(samples, kind, shape)
    operands = [
        samples.full_range(shape, storage),
        scales(samples, granularity.shape, scale_type),
        cast(samples.noise(granularity.shape, storage), I32),
    ]
    return single_op("dequantize", *operands, dtype=result, **granularity.attributes, **options)


def requantize_case(
    samples, source, storage, kind, scale_type=F32, bounded=False, shape=None, **options
):
    """Its ratio maps a little more than the output's range onto the input's."""
    shape = shape or samples.choice(SHAPES)
    granularity = Granularity(samples, kind, shape)
    low, high = (min(max(limit, -(2**38)), 2**38) for limit in limits(source))
    ratio = (limits(storage)[1] - limits(storage)[0]) / (high - low)
    operands = [
        samples.sprinkle(samples.integers(shape, source, low, high), [low, high]),
        samples.uniform(granularity.shape, 0.05 * ratio, 0.15 * ratio, scale_type),
        zero_points(samples, samples.choice([(), granularity.shape]), source),
        samples.uniform(samples.choice([(), (), granularity.shape]), 0.08, 0.12, scale_type),
        zero_points(samples, samples.choice([(), granularity.shape]), storage),
        *(narrow_bounds(samples, storage) if bounded else []),
    ]
    return single_op("requantize", *operands, dtype=storage, **granularity.attributes, **options)
