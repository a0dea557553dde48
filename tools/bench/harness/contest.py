"""The terms in which suites describe rows, and rivals enter them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from bench.harness.buffers import Array
from bench.harness.settings import Settings


class Unsupported(Exception):
    """A contestant cannot run this row."""


@dataclass(frozen=True)
class Contestant:
    """One way in which qfft or a rival computes a row."""

    run: Callable[[], object]
    """Timed from C++ if it is a `native.Call`, and otherwise from Python."""
    detail: str = ""
    result: Callable[[], Array] | None = None
    """Fetches the output, if it is not in the task's buffer."""
    mark: str = ""
    """Why it is not scored."""


@dataclass(frozen=True)
class Reference:
    """The expected output, and the relative L2 error that contestants may have."""

    expected: Array
    qfft_tolerance: float
    rival_tolerance: float

    def judge(self, actual: Array, tolerance: float) -> tuple[float, bool]:
        """The error of `actual`, and whether that counts as right."""
        actual = actual.reshape(self.expected.shape)
        if np.array_equal(actual, self.expected):
            return 0.0, True
        expected = self.expected.astype(np.promote_types(self.expected.dtype, "f4"), copy=False)
        with np.errstate(all="ignore"):
            difference = np.abs(actual - expected)
            error = float(np.linalg.norm(difference) / np.linalg.norm(expected))
        # A norm would hide a few large errors among many 8-bit values.
        has_outliers = actual.itemsize == 1 and difference.max() > 1
        return error, error <= tolerance and not has_outliers


Variants = Callable[[], Iterable[Contestant]]
"""Prepares a rival's ways to compute a row. The fastest right one counts."""


def any_of(*choices: Variants) -> Iterator[Contestant]:
    """The contestants of each choice that is supported, of which there must be one."""
    refusals = []
    for choice in choices:
        try:
            yield from choice()
        except Unsupported as reason:
            refusals.append(reason)
    if len(refusals) == len(choices):
        raise refusals[0]


@dataclass(frozen=True)
class Task:
    """A row with its data."""

    program: str
    inputs: list[Array]
    output: Array
    reference: Reference
    rivals: Mapping[str, Variants]
    at_peak: Callable[[], object] | None = None
    """Does `peak_macs` multiply-adds as fast as one core can."""
    peak_macs: int = 0
    macs: int = 0
    dynamic_sizes: tuple[int, ...] = ()
    """The value of each `?` in the program's arguments."""
    tuned: "Task | None" = None
    """In a pair, the program that this one is a neighbour of."""


@dataclass(frozen=True)
class Row:
    suite: str
    name: str
    install: Callable[[Settings], dict[str, str]]
    """Installs and loads the row's rivals, and describes each."""
    prepare: Callable[[Settings], Task]
