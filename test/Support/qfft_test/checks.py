"""Ways to compare a result with its expected value.

A check takes `(actual, expected)`, and returns None or a description of the difference.
"""

import math

import numpy as np

from .dtypes import widen

# Fewer values than this say little about a relative error.
_SHORTEST_MEASURED_ALONE = 8


def same_bits(actual, expected):
    """Tells the two zeros apart, but lets any NaN stand for any other."""
    actual, expected = _parts(widen(actual)), _parts(widen(expected))
    same = (actual == expected) & (np.signbit(actual) == np.signbit(expected))
    return _describe(same, actual, expected)


def within(absolute=0.0, relative=0.0):
    """Each element is within `absolute + relative * |expected|`."""

    def check(actual, expected):
        actual, expected = widen(actual), widen(expected)
        distance = np.abs(_exact(actual) - _exact(expected))
        return _describe(distance <= absolute + relative * np.abs(expected), actual, expected)

    return check


def relative_l2(bound, dims=None):
    """The relative L2 error over `dims`, or over everything, is at most `bound` in every row.

    A row that is expected to hold a NaN must hold one, anywhere.
    """

    def check(actual, expected):
        actual, expected = _exact(actual), _exact(expected)
        axes = None if dims is None else tuple(dims)
        if axes and math.prod(expected.shape[axis] for axis in axes) < _SHORTEST_MEASURED_ALONE:
            axes = None
        error, size = _norm(actual - expected, axes), _norm(expected, axes)
        good = np.where(np.isnan(size), np.isnan(actual).any(axis=axes), error <= bound * size)
        if good.all():
            return None
        row = _first_false(good)
        return (
            f"relative L2 error {error[row] / size[row]:.3g} exceeds {bound:.3g} in row {row}; "
            f"{np.count_nonzero(~good)} of {good.size} rows fail"
        )

    return check


def _parts(array):
    return np.stack([array.real, array.imag], axis=-1) if array.dtype.kind == "c" else array


def _exact(array):
    return array.astype(np.promote_types(array.dtype, np.float64))


def _norm(array, axes):
    return np.asarray(np.sqrt(np.sum(np.abs(array) ** 2, axis=axes)))


def _first_false(mask):
    return tuple(np.argwhere(~mask)[0].tolist())


def _describe(good, actual, expected):
    good = np.asarray(good | (np.isnan(actual) & np.isnan(expected)))
    if good.all():
        return None
    first = _first_false(good)
    return (
        f"{np.count_nonzero(~good)} of {good.size} values differ; "
        f"at {first}, got {actual[first]} but expected {expected[first]}"
    )
