"""Intel IPP. It takes one transform a call, so native/Ipp.cpp loops over the batch."""

import ctypes
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from bench.harness import buffers, install, native
from bench.harness.buffers import Array
from bench.harness.contest import Unsupported
from bench.harness.settings import Settings
from bench.rivals.transform import Plan, Problem

_VERSION = "2026.1.0"

# Values of ipptypes.h.
_NO_DIVISION, _NO_HINT = 8, 0
_FEATURES_BELOW_AVX512 = (1 << 20) - 1

_DIRECTIONS = {"c2c": "Fwd_CToC", "r2c": "Fwd_RToCCS", "c2r": "Inv_CCSToR"}


class _Size(ctypes.Structure):
    _fields_ = (("width", ctypes.c_int), ("height", ctypes.c_int))


class _Version(ctypes.Structure):
    _fields_ = (("numbers", ctypes.c_int * 4), ("processor", ctypes.c_char * 4))


def include_directory() -> Path:
    return install.wheels(f"ipp-include=={_VERSION}", dependencies=False) / "include"


def _library_directory() -> Path:
    directory = install.wheels(f"ipp=={_VERSION}", dependencies=False) / "lib"
    # IPP loads the code for each CPU by a name that its wheel lacks.
    for library in directory.glob("*.so.12"):
        with suppress(FileExistsError):
            Path(f"{library}.1").symlink_to(library.name)
    return directory


class Ipp:
    def __init__(self, settings: Settings) -> None:
        directory = _library_directory()
        sources = [native.SOURCES / name for name in ("Ipp.cpp", "Call.h", "Tiling.h")]
        flags = [f"-I{include_directory()}", f"-Wl,-rpath,{directory},--no-as-needed"]
        flags += [str(directory / f"libipp{part}.so.12") for part in ("s", "i", "vm", "core")]
        flags += ["-fopenmp"] if settings.threads > 1 else []
        self.library = native.compile_library(settings, "ipp", "clang++-22", sources, flags)
        """Has IPP's functions as well as those of native/Ipp.cpp."""
        if settings.limit_to_avx2:
            features = ctypes.c_uint64()
            self._call("ippGetCpuFeatures", ctypes.byref(features), None)
            self._call(
                "ippSetCpuFeatures", ctypes.c_uint64(features.value & _FEATURES_BELOW_AVX512)
            )
        self.library.ippsGetLibVersion.restype = ctypes.POINTER(_Version)
        code_path = self.library.ippsGetLibVersion().contents.processor.decode()
        self.name = "IPP"
        self.description = f'IPP {_VERSION}, code path "{code_path}"'

    def plan(self, problem: Problem) -> Plan:
        rank, batch = problem.source.ndim, problem.batch_axes
        is_plane = len(problem.axes) == 2
        if problem.axes[-1] != rank - 1 or len(batch) > 1:
            raise Unsupported("takes contiguous rows, and one batch axis")
        if len(problem.axes) > 2 or (is_plane and problem.signal.dtype != "c8"):
            raise Unsupported("has one N-D transform in this layout: 2-D, complex and f32")
        items = problem.source.shape[batch[0]] if batch else 1
        steps = [
            step
            for array in (problem.source, problem.target)
            for step in (array.strides[batch[0]] if batch else 0, array.strides[problem.axes[0]])
        ]
        handle = native.pointers(*self._prepare(problem), items, problem.threads, *steps)
        loop = "Planes" if is_plane else "Lines" if batch else "Line"
        return Plan(self.library[f"transform{loop}"], handle)

    def _prepare(self, problem: Problem) -> tuple[Any, Array, int]:
        """The transform's function, its tables, and the size of its work buffer."""
        *outer, length = (problem.signal.shape[axis] for axis in problem.axes)
        domain, element = "R", "64f" if problem.is_double else "32f"
        if problem.kind == "c2c":
            domain, element = "C", f"{element}c"
        size: Any
        if outer:
            family, size, layout = "ippiDFT", _Size(length, *outer), "_C1R"
        elif length.bit_count() == 1:
            family, size, layout = "ippsFFT", length.bit_length() - 1, ""
        else:
            family, size, layout = "ippsDFT", length, ""

        counts = [ctypes.c_int() for _ in range(3)]
        options = (size, _NO_DIVISION, _NO_HINT)
        self._call(f"{family}GetSize_{domain}_{element}", *options, *map(ctypes.byref, counts))
        tables, temporary = (buffers.zeros((count.value,), "u1") for count in counts[:2])
        # The FFT's tables may start anywhere in their memory, and the DFT's start at its start.
        start = ctypes.c_void_p(native.address(tables))
        found = [ctypes.byref(start)] if family == "ippsFFT" else []
        memory = (tables.ctypes, temporary.ctypes)
        self._call(f"{family}Init_{domain}_{element}", *found, *options, *memory)
        function = self.library[f"{family}{_DIRECTIONS[problem.kind]}_{element}{layout}"]
        return function, tables[native.address(start) - native.address(tables) :], counts[2].value

    def _call(self, name: str, *arguments: Any) -> None:
        # A positive status is a warning.
        if (status := self.library[name](*arguments)) < 0:
            raise Unsupported(f"{name} gave status {status}")


@cache
def load(settings: Settings) -> Ipp:
    return Ipp(settings)
