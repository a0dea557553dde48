"""Compiles the benchmark's own C++, and describes calls that it can make without Python."""

import ctypes
import hashlib
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from bench.harness import install, machine
from bench.harness.buffers import Array
from bench.harness.settings import Settings

SOURCES = Path(__file__).resolve().parent.parent / "native"
_WRAPPERS = ("Ducc.cpp", "Ipp.cpp", "Pocketfft.cpp")
"""Each needs its rival's headers."""


def address(value: Any) -> int:
    """The machine word that stands for an integer, an array or a ctypes object."""
    if isinstance(value, int):
        return value
    if isinstance(value, np.ndarray):
        return int(value.ctypes.data)
    if isinstance(value, ctypes.Structure | ctypes.Array):
        return ctypes.addressof(value)
    return ctypes.cast(value, ctypes.c_void_p).value or 0


class Call(ctypes.Structure):
    """A C function and up to six integer or pointer arguments, as in native/Call.h."""

    _fields_ = (("function", ctypes.c_void_p), ("arguments", ctypes.c_int64 * 6))

    def __init__(self, function: Any, *arguments: Any) -> None:
        super().__init__(address(function), tuple(map(address, arguments)))
        self.kept_alive = arguments

    def __call__(self) -> int:
        signature = ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_int64] * 6)
        return int(signature(self.function)(*self.arguments))


def int64s(values: Sequence[int]) -> "ctypes.Array[ctypes.c_int64]":
    return (ctypes.c_int64 * len(values))(*values)


def pointers(*values: Any) -> "ctypes.Array[ctypes.c_int64]":
    """A C array or struct of words, which keeps what they point to alive."""
    words = int64s([address(value) for value in values])
    vars(words)["kept_alive"] = values
    return words


def compile_library(
    settings: Settings, name: str, compiler: str, sources: Sequence[Path], flags: Sequence[str]
) -> ctypes.CDLL:
    """Builds a shared library for this CPU, unless the cache has it, and loads it.

    Headers among the `sources` only decide whether it is stale.
    """
    target = "haswell" if settings.limit_to_avx2 else "native"
    command = [compiler, "-std=c++17", "-O3", "-shared", "-fPIC", *flags]
    command += [f"-march={target}", "-mtune=native"]
    digest = hashlib.sha256(repr((command, machine.cpu_key())).encode())
    for path in sources:
        digest.update(path.read_bytes())
    units = [path for path in sources if path.suffix != ".h"]
    directory = install.cached(
        f"{name}-{digest.hexdigest()[:10]}",
        f"{name}, compiled for this CPU,",
        lambda directory: install.run(*command, *units, "-o", directory / "library.so"),
    )
    return ctypes.CDLL(str(directory / "library.so"))


@cache
def support(settings: Settings) -> ctypes.CDLL:
    """The timing loop, the peak loops and the glue between library calls."""
    sources = sorted(path for path in SOURCES.iterdir() if path.name not in _WRAPPERS)
    flags = ["-fno-math-errno", "-ffp-contract=fast", "-mprefer-vector-width=512"]
    flags += ["-fopenmp"] if settings.threads > 1 else []
    library = compile_library(settings, "support", "clang++-22", sources, flags)
    library.timeCall.restype = ctypes.c_double
    library.int8PeakInstructions.restype = ctypes.c_char_p
    return library


def memcpy(target: Array, source: Array) -> Call:
    return Call(ctypes.CDLL(None).memcpy, target, source, source.nbytes)


def sequence(settings: Settings, *calls: Call) -> Call:
    """One call that makes several."""
    return Call(support(settings).runCalls, pointers(*calls), len(calls))


def followed_by(
    settings: Settings, first: Callable[[], object], second: Call
) -> Callable[[], object]:
    """Runs both: in C++, unless the first is a Python function."""
    if isinstance(first, Call):
        return sequence(settings, first, second)
    run, call = support(settings).runCalls, pointers(second)
    count = ctypes.c_int64(1)
    return lambda: (first(), run(call, count))
