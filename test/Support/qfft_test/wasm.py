"""Calls the C ABI of a WebAssembly module under node, with none of qfft's own JavaScript."""

import base64
import functools
import json
import shutil
import subprocess
import threading
from pathlib import Path

import numpy as np

from .abi import SIZE_MAX, TIMEOUT_SECONDS, Fault, Outcome, allocate_dirty
from .dtypes import count_bytes, from_buffer, to_buffer

# A function that takes three vectors and gives their `f32x4.relaxed_madd`.
_RELAXED_MODULE = "0061736d0100000001080160037b7b7b017b030201000a0d010b00200020012002fd85020b"


@functools.cache
def find_relaxed_node():
    """The command of a node that has relaxed SIMD, or None."""
    probe = f"process.exit(!WebAssembly.validate(Buffer.from('{_RELAXED_MODULE}', 'hex')) + 0)"
    for command in (["node"], ["node", "--experimental-wasm-relaxed-simd"]):
        if shutil.which("node") and not subprocess.call([*command, "-e", probe]):
            return command
    return None


class WasmModule:
    def __init__(self, path):
        server = Path(__file__).with_name("wasm_server.mjs")
        command = [*(find_relaxed_node() or ["node"]), server, path]
        self._node = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def call(self, name, *arguments):
        """Arrays are copied in and out, and keep their place within 64 bytes.

        Gives None if the module has no such function.
        """
        values = [str(a) if isinstance(a, int) else _encode(a) for a in arguments]
        watchdog = threading.Timer(TIMEOUT_SECONDS, self._node.kill)
        watchdog.start()
        try:
            self._node.stdin.write(json.dumps({"name": name, "values": values}).encode() + b"\n")
            self._node.stdin.flush()
            reply = json.loads(self._node.stdout.readline())
        except (BrokenPipeError, json.JSONDecodeError):
            raise Fault("cannot be loaded, or timed out") from None
        finally:
            watchdog.cancel()
        if "error" in reply:
            raise Fault(reply["error"])
        if "absent" in reply:
            return None
        arrays = (a for a in arguments if not isinstance(a, int))
        for array, text in zip(arrays, reply["contents"], strict=True):
            if (contents := base64.b64decode(text)) != array.tobytes():
                array[...] = np.frombuffer(contents, array.dtype).reshape(array.shape)
        return int(reply["result"])

    def close(self):
        self._node.kill()
        self._node.wait()


def _encode(array):
    return {"bytes": base64.b64encode(array.tobytes()).decode(), "offset": array.ctypes.data % 64}


class WasmProgram:
    SUFFIX = ".wasm"

    def __init__(self, path, _calls):
        self._module = WasmModule(path)

    def execute(self, call):
        name, ask = call.function, self._module.call
        workspace_size = ask(f"{name}_workspace_size", *call.shape_arguments)
        sizes = allocate_dirty(8 * len(call.result_sizes))
        shapes_status = ask(f"{name}_result_shapes", *call.shape_arguments, sizes)

        # Buffers are aligned only to their elements.
        inputs = [allocate_dirty(len(to_buffer(array)), array.itemsize) for array in call.inputs]
        for buffer, array in zip(inputs, call.inputs, strict=True):
            buffer[:] = np.frombuffer(to_buffer(array), np.uint8)
        results = [allocate_dirty(count_bytes(s, t), t.itemsize) for s, t in call.result_types]
        buffers = iter(inputs)
        arguments = [a if isinstance(a, int) else next(buffers) for a in call.arguments]
        arguments += [*results, *call.dynamic_sizes, allocate_dirty(max(workspace_size, 0))]
        status = ask(name, *arguments)
        first = [buffer.tobytes() for buffer in results]
        ran_again = status == 0 and ask(f"{name}_again", *arguments) is not None
        if ran_again and first != [buffer.tobytes() for buffer in results]:
            raise Fault("gives other results with the tables of an earlier call")
        if any(b.tobytes() != to_buffer(a) for b, a in zip(inputs, call.inputs, strict=True)):
            raise Fault("changed an input")
        return Outcome(
            workspace_size & SIZE_MAX,
            shapes_status,
            sizes.view(np.int64).tolist(),
            status,
            [from_buffer(b, s, t) for b, (s, t) in zip(first, call.result_types, strict=True)],
        )

    def close(self):
        self._module.close()
