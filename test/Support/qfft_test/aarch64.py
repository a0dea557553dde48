"""Links an AArch64 object file with a generated C driver, and runs it under QEMU."""

import io
import struct
from pathlib import Path

import numpy as np

from .abi import DIRTY_BYTE, WORKSPACE_ALIGNMENT, Fault, Outcome
from .dtypes import count_bytes, from_buffer, to_buffer
from .tools import run_tool


class AArch64Program:
    SUFFIX = ".o"

    def __init__(self, path, calls):
        self._calls = calls
        self._executable = path.with_suffix(".elf")
        source = path.with_suffix(".c")
        source.write_text(_driver(calls))
        flags = ["-static", "-I", Path(__file__).parent, "-o", self._executable]
        run_tool("aarch64-linux-gnu-gcc", *flags, source, path, "-lm")

    def execute(self, call):
        inputs = b"".join(map(to_buffer, call.inputs))
        command = ["qemu-aarch64", "-cpu", "max", self._executable, self._calls.index(call)]
        reply = io.BytesIO(run_tool(*command, stdin=inputs))
        workspace_size, shapes_status, status = struct.unpack("<Qqq", reply.read(24))
        sizes = np.frombuffer(reply.read(8 * len(call.result_sizes)), np.int64).tolist()
        results = [
            from_buffer(reply.read(count_bytes(shape, dtype)), shape, dtype)
            for shape, dtype in call.result_types
        ]
        if reply.read() != inputs:
            raise Fault("changed an input")
        return Outcome(workspace_size, shapes_status, sizes, status, results)

    def close(self):
        self._executable.unlink()


def _driver(calls):
    return f"""#define DIRTY_BYTE {DIRTY_BYTE}
#define WORKSPACE_ALIGNMENT {WORKSPACE_ALIGNMENT}
#include "driver.h"

int main(int argc, char **argv) {{
  switch (atoi(argv[1])) {{
{"".join(_switch_case(number, call) for number, call in enumerate(calls))}
  }}
  return 1;
}}
"""


def _switch_case(number, call):
    inputs = {
        f"input{i}": count_bytes(array.shape, array.dtype) for i, array in enumerate(call.inputs)
    }
    results = {f"result{i}": count_bytes(s, t) for i, (s, t) in enumerate(call.result_types)}
    outputs = {"sizes": 8 * len(call.result_sizes), **results}
    input_names = iter(inputs)
    arguments = [a if isinstance(a, int) else next(input_names) for a in call.arguments]
    arguments += [*results, *call.dynamic_sizes, "workspace(bytes)"]
    name, sizes = call.function, call.shape_arguments
    statements = [
        *(f"void *{buffer} = receive({size});" for buffer, size in inputs.items()),
        *(f"void *{buffer} = dirty({size});" for buffer, size in outputs.items()),
        *_declare_and_call("size_t", "bytes", f"{name}_workspace_size", sizes),
        *_declare_and_call("int", "shapes_status", f"{name}_result_shapes", [*sizes, "sizes"]),
        *_declare_and_call("int", "status", name, arguments),
        *(f"reply_word({word});" for word in ("bytes", "shapes_status", "status")),
        *(f"reply({buffer}, {size});" for buffer, size in (outputs | inputs).items()),
        "return 0;",
    ]
    body = "".join(f"    {statement}\n" for statement in statements)
    return f"  case {number}: {{\n{body}  }}\n"


def _declare_and_call(result_type, variable, function, arguments):
    """An argument is an int, or the text of a pointer."""
    parameters = ", ".join("int64_t" if isinstance(a, int) else "void *" for a in arguments)
    return [
        f"extern {result_type} {function}({parameters or 'void'});",
        f"{result_type} {variable} = {function}({', '.join(map(str, arguments))});",
    ]
