"""Calls a shared library through ctypes, in a child process that is free to crash."""

import ctypes
import faulthandler
import multiprocessing
import signal
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

import numpy as np

from .abi import DIRTY_BYTE, SIZE_MAX, TIMEOUT_SECONDS, WORKSPACE_ALIGNMENT, Fault, Outcome
from .buffers import GuardedBuffer, Placement
from .dtypes import count_bytes, from_buffer, to_buffer

# The fills differ so that results which depend on stale memory differ too.
_FILLS = {
    Placement.AGAINST_END: DIRTY_BYTE,
    Placement.AGAINST_START: 0x7F,
    Placement.ONE_ELEMENT_IN: 0xA5,
}


class HostProgram:
    SUFFIX = ".so"

    def __init__(self, path, _calls):
        self._path = str(path.resolve())
        self._child = _new_child()

    def execute(self, call):
        try:
            return self._child.submit(_execute_in_every_placement, self._path, call).result()
        except BrokenProcessPool:
            self.close()
            self._child = _new_child()
            raise Fault("crashed or timed out") from None

    def close(self):
        self._child.shutdown()


def _new_child():
    return ProcessPoolExecutor(1, multiprocessing.get_context("fork"), faulthandler.enable)


def _execute_in_every_placement(path, call):
    try:
        library = ctypes.CDLL(path)
    except OSError as error:
        raise Fault(f"cannot be loaded: {error}") from None
    signal.alarm(TIMEOUT_SECONDS)
    try:
        first, *others = (_execute(library, call, placement) for placement in _FILLS)
    finally:
        signal.alarm(0)
    if first.status == 0 and not all(first.has_same_bits(other) for other in others):
        raise Fault("results depend on alignment or on stale memory, or are not all written")
    return first


def _execute(library, call, placement):
    def allocate(size, alignment):
        return GuardedBuffer(size, alignment, placement, _FILLS[placement])

    shape_arguments = [ctypes.c_int64(size) for size in call.shape_arguments]
    query_workspace = library[f"{call.function}_workspace_size"]
    query_workspace.restype = ctypes.c_size_t
    workspace_size = query_workspace(*shape_arguments)
    sizes = allocate(8 * len(call.result_sizes), 8)
    shapes_status = library[f"{call.function}_result_shapes"](*shape_arguments, sizes.pointer)

    inputs = [
        allocate(count_bytes(array.shape, array.dtype), array.itemsize) for array in call.inputs
    ]
    for buffer, array in zip(inputs, call.inputs, strict=True):
        buffer.bytes[:] = np.frombuffer(to_buffer(array), np.uint8)
    results = [allocate(count_bytes(s, t), t.itemsize) for s, t in call.result_types]
    workspace = allocate(0 if workspace_size == SIZE_MAX else workspace_size, WORKSPACE_ALIGNMENT)

    pointers = (buffer.pointer for buffer in inputs)
    arguments = [
        *(ctypes.c_int64(a) if isinstance(a, int) else next(pointers) for a in call.arguments),
        *(buffer.pointer for buffer in results),
        *map(ctypes.c_int64, call.dynamic_sizes),
        workspace.pointer if workspace_size else None,
    ]
    status = library[call.function](*arguments)
    # One placement's results come from tables that an earlier call has left.
    again = getattr(library, f"{call.function}_again", None)
    if again and status == 0 and placement == Placement.AGAINST_START:
        for buffer in results:
            buffer.bytes[:] = DIRTY_BYTE
        status = again(*arguments)

    sizes.check_margins("the result shapes")
    workspace.check_margins("the workspace")
    for position, (buffer, array) in enumerate(zip(inputs, call.inputs, strict=True)):
        buffer.check_margins(f"input {position}")
        if buffer.bytes.tobytes() != to_buffer(array):
            raise Fault(f"changed input {position}")
    arrays = []
    for position, (shape, dtype) in enumerate(call.result_types):
        results[position].check_margins(f"result {position}")
        arrays.append(from_buffer(results[position].bytes.tobytes(), shape, dtype))
    result_sizes = sizes.bytes.view(np.int64).tolist()
    return Outcome(workspace_size, shapes_status, result_sizes, status, arrays)
