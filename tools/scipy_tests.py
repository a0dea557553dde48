"""Runs SciPy's own tests of `scipy.fft`, with qfft as the global backend. Arguments go to pytest.

As a backend, qfft hands what it cannot do to SciPy. So that the tests cannot pass that way, the run
also fails if SciPy computed a transform that qfft has, or if qfft never computed one of its own.
"""

import collections
import sys
import traceback
from typing import Any

import numpy as np
import pytest
import qfft.fft
import scipy.fft

TRANSFORMS = {
    family + suffix
    for family in ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
    for suffix in ("", "2", "n")
}


def use_qfft() -> None:
    scipy.fft.set_global_backend(qfft.fft, only=True)


def is_inside_fht() -> bool:
    """`fht` and `ifht` are SciPy's alone, with the transforms that they call."""
    return any(frame.f_code.co_name in ("fht", "ifht") for frame, _ in traceback.walk_stack(None))


class Witness:
    """A pytest plugin that counts the tests, and the calls that each library answers."""

    def __init__(self) -> None:
        self.outcomes: collections.Counter[str] = collections.Counter()
        self.by_qfft: collections.Counter[str] = collections.Counter()
        self.handed_over: collections.Counter[str] = collections.Counter()

    def pytest_sessionstart(self) -> None:
        for name in TRANSFORMS:
            self.count(qfft.fft, name, self.by_qfft)
            self.count(scipy.fft._basic_backend, name, self.handed_over)

    def count(self, module: Any, name: str, calls: collections.Counter[str]) -> None:
        function = getattr(module, name)

        def counted(x: Any, *args: Any, **kwargs: Any) -> Any:
            result = function(x, *args, **kwargs)
            is_long = np.asarray(x).dtype.type in (np.longdouble, np.clongdouble)
            if not is_long and not is_inside_fht():
                calls[name] += 1
            return result

        setattr(module, name, counted)

    def pytest_runtest_setup(self) -> None:
        use_qfft()

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "call" or not report.passed:
            self.outcomes[report.outcome] += 1


def main(arguments: list[str]) -> int:
    witness = Witness()
    options = ["--pyargs", "scipy.fft.tests", "-q", "-p", "no:cacheprovider"]
    status = pytest.main([*options, *arguments], plugins=[witness])
    outcomes = ", ".join(f"{count} {outcome}" for outcome, count in witness.outcomes.items())
    print(f"SciPy {scipy.__version__}: {outcomes}; qfft answered {witness.by_qfft.total()} calls")
    if witness.handed_over:
        print(f"SciPy answered in qfft's place: {dict(witness.handed_over)}")
    unused = set() if arguments else TRANSFORMS - witness.by_qfft.keys()
    if unused:
        print(f"qfft never answered {', '.join(sorted(unused))}")
    return int(status) or int(bool(witness.handed_over or unused))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
# A test compares its worker processes, which import this file, with itself.
use_qfft()
