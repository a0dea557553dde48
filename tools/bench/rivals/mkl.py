"""Intel MKL's DFTI interface."""

import ctypes
from typing import Any

from bench.harness import buffers, install, native
from bench.harness.contest import Unsupported
from bench.rivals.transform import Plan, Problem

_VERSION = "2026.2.2"

# Parameters and values of mkl_dfti.h.
_NUMBER_OF_TRANSFORMS, _CONJUGATE_EVEN_STORAGE, _PLACEMENT = 7, 10, 11
_INPUT_STRIDES, _OUTPUT_STRIDES, _INPUT_DISTANCE, _OUTPUT_DISTANCE = 12, 13, 14, 15
_THREAD_LIMIT, _DESTROY_INPUT = 27, 28
_COMPLEX, _REAL, _COMPLEX_COMPLEX, _NOT_INPLACE, _ALLOW = 32, 33, 39, 44, 51


class _Version(ctypes.Structure):
    _fields_ = (
        ("numbers", ctypes.c_int * 4),
        ("status", ctypes.c_char_p),
        ("build", ctypes.c_char_p),
        ("processor", ctypes.c_char_p),
        ("platform", ctypes.c_char_p),
    )


class Mkl:
    def __init__(self) -> None:
        prefix = install.wheels(f"mkl=={_VERSION}", dependencies=False)
        # MKL's GNU threading layer expects the program to bring the OpenMP runtime.
        ctypes.CDLL("libgomp.so.1", ctypes.RTLD_GLOBAL)
        self._library = ctypes.CDLL(str(next(prefix.glob("lib/libmkl_rt.so*"))))
        self.name = "MKL"
        self.description = f"MKL {_VERSION}, {self._code_path()}"

    def _code_path(self) -> str:
        """MKL chooses by the CPU's vendor as well as by its features."""
        version = _Version()
        self._library.MKL_Get_Version(ctypes.byref(version))
        return f'code path "{version.processor.decode()}"'

    def plan(self, problem: Problem) -> Plan:
        if len(problem.batch_axes) > 1:
            raise Unsupported("takes one batch axis")
        handle = self._create_descriptor(problem)

        def configure(parameter: int, value: Any) -> None:
            word = ctypes.c_int64(native.address(value))
            self._check(self._library.DftiSetValue(handle, parameter, word))

        configure(_PLACEMENT, _NOT_INPLACE)
        configure(_THREAD_LIMIT, problem.threads)
        if problem.kind != "c2c":
            configure(_CONJUGATE_EVEN_STORAGE, _COMPLEX_COMPLEX)
        if problem.may_destroy_source:
            configure(_DESTROY_INPUT, _ALLOW)
        for array, strides_parameter, distance_parameter in (
            (problem.source, _INPUT_STRIDES, _INPUT_DISTANCE),
            (problem.target, _OUTPUT_STRIDES, _OUTPUT_DISTANCE),
        ):
            strides = buffers.element_strides(array)
            configure(strides_parameter, native.int64s([0, *(strides[a] for a in problem.axes)]))
            for axis in problem.batch_axes:
                configure(_NUMBER_OF_TRANSFORMS, array.shape[axis])
                configure(distance_parameter, strides[axis])
        self._check(self._library.DftiCommitDescriptor(handle))
        direction = "Backward" if problem.kind == "c2r" else "Forward"
        return Plan(self._library[f"DftiCompute{direction}"], handle)

    def _create_descriptor(self, problem: Problem) -> ctypes.c_void_p:
        handle = ctypes.c_void_p()
        lengths = [problem.signal.shape[axis] for axis in problem.axes]
        domain = _COMPLEX if problem.kind == "c2c" else _REAL
        name = f"DftiCreateDescriptor_{'d' if problem.is_double else 's'}"
        sizes: list[Any]
        if len(lengths) == 1:
            create, sizes = self._library[f"{name}_1d"], [ctypes.c_int64(lengths[0])]
        else:
            create = self._library[f"{name}_md"]
            sizes = [ctypes.c_int64(len(lengths)), native.int64s(lengths)]
        self._check(create(ctypes.byref(handle), domain, *sizes))
        return handle

    @staticmethod
    def _check(status: int) -> None:
        if status != 0:
            raise Unsupported(f"DFTI status {status}")
