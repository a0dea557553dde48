"""ducc0's C++ FFT, compiled for this CPU."""

import ctypes
from pathlib import Path

from bench.harness import buffers, install, native
from bench.harness.settings import Settings
from bench.rivals.transform import Plan, Problem

_VERSION = "0.42.0"

# ducc0 builds with -ffast-math. These are its parts: the flag itself would also link in code
# that flushes subnormals for the whole process.
_FAST_MATH = [
    "-fassociative-math",
    "-fcx-limited-range",
    "-ffinite-math-only",
    "-fno-math-errno",
    "-fno-signed-zeros",
    "-fno-trapping-math",
    "-freciprocal-math",
]


def include_directory() -> Path:
    return install.pypi_source("ducc0", _VERSION) / "src"


class Ducc:
    def __init__(self, settings: Settings) -> None:
        root = include_directory()
        sources = [native.SOURCES / "Ducc.cpp"]
        sources += [
            root / f"ducc0/infra/{name}.cc" for name in ("mav", "string_utils", "threading")
        ]
        flags = [f"-I{root}", "-pthread", "-fvisibility=hidden", *_FAST_MATH]
        # With GCC, ducc0 gets its vectors from std::experimental::simd.
        self._library = native.compile_library(settings, "ducc0", "g++", sources, flags)
        self._library.duccPlan.restype = ctypes.c_void_p
        self.name = "ducc0"
        self.description = f"ducc0 {_VERSION}, compiled for this CPU"

    def plan(self, problem: Problem) -> Plan:
        layouts = [
            native.int64s([*array.shape, *buffers.element_strides(array)])
            for array in (problem.source, problem.target)
        ]
        axis_mask = sum(1 << axis for axis in problem.axes)
        handle = self._library.duccPlan(problem.source.ndim, *layouts, axis_mask, problem.threads)
        precision = "Double" if problem.is_double else "Float"
        return Plan(self._library[f"ducc{problem.kind.capitalize()}{precision}"], handle)
