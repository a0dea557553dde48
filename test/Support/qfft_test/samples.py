"""Seeded test data."""

import numpy as np

from .dtypes import F32, NIBBLE_TYPES, cast, limits, widen


class Samples:
    def __init__(self, seed):
        self._generator = np.random.default_rng(seed)

    def choice(self, options):
        return options[self.integer(0, len(options) - 1)]

    def chance(self, probability=0.5):
        return bool(self._generator.random() < probability)

    def integer(self, low, high):
        """Both ends are included."""
        return int(self._generator.integers(low, high, endpoint=True))

    def integers(self, shape, dtype, low, high):
        return cast(self._generator.integers(low, high, shape, endpoint=True), dtype)

    def uniform(self, shape, low, high, dtype=F32):
        return cast(self._generator.uniform(low, high, shape), dtype)

    def among(self, shape, values, dtype):
        return cast(self._generator.choice(values, shape), dtype)

    def noise(self, shape, dtype=F32):
        """Gaussian floats, or integers over the type's whole range."""
        if dtype.kind in "iu" or dtype in NIBBLE_TYPES:
            return self.integers(shape, dtype, *limits(dtype))
        values = self._generator.standard_normal(shape)
        if dtype.kind == "c":
            values = values + 1j * self._generator.standard_normal(shape)
        return cast(values, dtype)

    def sprinkle(self, array, values):
        """Puts `values` in random places of a copy of `array`, leaving at least half of it."""
        result = widen(array).copy()
        count = min(len(values), result.size // 2)
        result.flat[self._generator.choice(result.size, count, replace=False)] = values[:count]
        with np.errstate(over="ignore"):
            return cast(result, array.dtype)

    def full_range(self, shape, dtype):
        """Integers that include both limits of their type."""
        return self.sprinkle(self.noise(shape, dtype), limits(dtype))


def hann(length, dtype=F32):
    """The periodic window, which starts at zero."""
    return np.hanning(length + 1)[:-1].astype(dtype)


def hamming(length, dtype=F32):
    """The periodic window, which is nowhere zero."""
    return np.hamming(length + 1)[:-1].astype(dtype)
