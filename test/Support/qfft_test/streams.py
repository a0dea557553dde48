"""Feeds a case's signals in random chunks to the C functions of `qfft-compile --stream`."""

import ctypes
import random
from contextlib import closing

import numpy as np

from .abi import DIRTY_BYTE, Fault, allocate_dirty
from .ir import DYNAMIC
from .runner import Failure
from .tools import run_tool
from .wasm import WasmModule

_MARGIN = 64
_CHUNKS = [1], [0, 1, 2, 3, 17], [0, 50, 130], [10_000]


def find_stream_failures(numbered_cases, configurations, scratch):
    scratch.mkdir(parents=True, exist_ok=True)
    for number, case in numbered_cases.items():
        for configuration in configurations:
            source = scratch / f"{configuration.name}-{number}.mlir"
            source.write_text(configuration.module([case.function("f")]))
            try:
                _check(case, source, configuration, random.Random(number))
            except Fault as fault:
                yield Failure("f", case.title, configuration.name, str(fault), source.read_text())


def _check(case, source, configuration, rng):
    axis = case.arguments[0].shape.index(DYNAMIC)
    path = source.with_suffix(".wasm" if configuration.is_wasm else ".so")
    run_tool("qfft-compile", source, "-o", path, "--stream", f"--axis={axis}", *configuration.flags)
    with closing((WasmModule if configuration.is_wasm else _SharedLibrary)(path)) as library:
        _feed(_Stream(library, case), case, axis, rng)


def _feed(stream, case, axis, rng):
    for call in range(case.call_count):
        signal, *others = (np.ascontiguousarray(value.sample(call)) for value in case.arguments)
        for sizes in _CHUNKS:
            pieces, done = [], 0
            while done < signal.shape[axis]:
                chunk = signal.swapaxes(0, axis)[done : (done := done + rng.choice(sizes))]
                chunk = np.ascontiguousarray(chunk.swapaxes(0, axis))
                pieces.append(stream.call("f_push", [chunk, *others], chunk.shape[axis]))
            pieces.append(stream.call("f_flush", others))
            for result, parts in zip(case.results, zip(*pieces, strict=True), strict=True):
                actual = np.concatenate(parts, result.value.shape.index(DYNAMIC))
                expected = result.expected.sample(call)
                if actual.shape != expected.shape:
                    raise Fault(f"chunks of {sizes} give {actual.shape}, not {expected.shape}")
                if problem := result.check(actual, expected):
                    raise Fault(f"in chunks of {sizes}, {problem}")


class _SharedLibrary:
    def __init__(self, path):
        self._library = ctypes.CDLL(str(path.resolve()))
        self.close = path.unlink

    def call(self, name, *arguments):
        function = getattr(self._library, name)
        function.restype = ctypes.c_int64
        return function(
            *(ctypes.c_int64(a if isinstance(a, int) else a.ctypes.data) for a in arguments)
        )


class _Stream:
    def __init__(self, library, case):
        self._ask, self._results = library.call, [result.value for result in case.results]
        self._state = _allocate(self._ask("f_state_size"))
        self._ask("f_reset", self._state)

    def call(self, name, inputs, *length):
        """Every buffer has just the size that the library asks for."""
        most = self._ask("f_max_output", sum(length))
        buffers = [
            _allocate(np.prod(_with_time(value, most)) * value.dtype.itemsize)
            for value in self._results
        ]
        counts = np.empty(len(buffers), np.int64)
        workspace = _allocate(self._ask("f_workspace_size", sum(length)))
        status = self._ask(name, self._state, *inputs, *length, *buffers, counts, workspace)
        if status := ctypes.c_int(status).value:
            raise Fault(f"{name} returns {status}")
        if any((b[-_MARGIN:] != DIRTY_BYTE).any() for b in (self._state, workspace, *buffers)):
            raise Fault(f"{name} writes beyond a buffer")
        return [
            np.ndarray(_with_time(value, count), value.dtype, buffer)
            for value, count, buffer in zip(self._results, counts, buffers, strict=True)
        ]


def _with_time(value, count):
    return [count if size == DYNAMIC else size for size in value.shape]


def _allocate(size):
    """Aligned to 64 bytes, dirty, and with a margin."""
    return allocate_dirty(size + _MARGIN)
