"""Finishes `--qfft-to-vector` with stock mlir-opt, and makes the calls in stock mlir-runner."""

import math
import re
import shutil
from pathlib import Path

import numpy as np

from . import ir
from .abi import Outcome
from .tools import run_tool

FINISH = (
    "one-shot-bufferize{bufferize-function-boundaries "
    "function-boundary-type-conversion=identity-layout-map},"
    "canonicalize,buffer-deallocation-pipeline,func.func(optimize-allocation-liveness),"
    "convert-bufferization-to-memref,convert-linalg-to-loops,convert-complex-to-standard,"
    "convert-vector-to-scf,expand-strided-metadata,lower-affine,convert-scf-to-cf,"
    "convert-vector-to-llvm,convert-math-to-llvm,convert-to-llvm,reconcile-unrealized-casts"
)
FINISH_WITH_OPENMP = FINISH.replace(
    "convert-scf-to-cf,convert-vector-to-llvm",
    "scf-forall-to-parallel,convert-scf-to-openmp,convert-vector-to-llvm,finalize-memref-to-llvm,"
    "convert-scf-to-cf",
)
_DECLARATIONS = """
func.func private @read_input(memref<?xi8>)
func.func private @write_result(memref<?xi8>)
"""


class StockProgram:
    """Makes all calls at once. A leak or a use after free is a Fault."""

    def __init__(self, path, calls, openmp=False):
        calls = [call for call in calls if call.is_valid]
        module = path.read_text().rstrip()
        assert not re.search(r"[ #!@{]qfft\.", module), f"{path} still has something of qfft's"
        drivers = [_write_driver(f"call_{i}", call, module) for i, call in enumerate(calls)]
        main = "".join(f"call @call_{i}() : () -> ()\n" for i in range(len(calls)))
        added = f"{_DECLARATIONS}{''.join(drivers)}func.func @main() {{\n{main}return\n}}\n"
        lowered = run_tool(
            "mlir-opt",
            f"--pass-pipeline=builtin.module({FINISH_WITH_OPENMP if openmp else FINISH})",
            stdin=f"{module.removesuffix('}')}{added}}}".encode(),
        )
        runtime = path.with_name("stock_runtime.so")
        run_tool(
            "cc", "-shared", "-fPIC", Path(__file__).with_name("stock_runtime.c"), "-o", runtime
        )
        llvm = Path(shutil.which("mlir-runner")).resolve().parents[1] / "lib"
        source = path.with_suffix(".llvm.mlir")
        source.write_bytes(re.sub(rb"@(malloc|free)\(", rb"@checked_\1(", lowered))
        written = run_tool(
            "mlir-runner",
            source,
            "--entry-point-result=void",
            f"--shared-libs={runtime.resolve()},{llvm}/libmlir_c_runner_utils.so,{llvm}/libomp.so",
            stdin=b"".join(array.tobytes() for call in calls for array in call.inputs),
        )
        self._outcomes, offset = {}, 0
        for call in calls:
            results = []
            for shape, dtype in call.result_types:
                results.append(
                    np.frombuffer(written, dtype, math.prod(shape), offset).reshape(shape)
                )
                offset += results[-1].nbytes
            self._outcomes[call] = Outcome(0, 0, call.result_sizes, 0, results)

    def execute(self, call):
        return self._outcomes[call]

    def close(self):
        pass


def _write_driver(name, call, module):
    heading = re.search(rf"func.func @{call.function}\((.*?)\) -> (.*?) (attributes )?{{", module)
    inputs, outputs = (re.findall(r"tensor<\S*>|index", heading[group]) for group in (1, 2))
    lines = ["%zero = arith.constant 0 : index"]

    def allocate(value, shape, dtype):
        """Gives the static types of a tensor and of its buffer."""
        tensor = ir.tensor_type(shape, dtype)
        buffer = tensor.replace("tensor", "memref")
        lines.append(f"""
            {value}_size = arith.constant {math.prod(shape) * dtype.itemsize} : index
            {value}_bytes = memref.alloc({value}_size) : memref<?xi8>
            {value}_view = memref.view {value}_bytes[%zero][] : memref<?xi8> to {buffer}""")
        return tensor, buffer

    for i, (argument, written) in enumerate(zip(call.arguments, inputs, strict=True)):
        if isinstance(argument, int):
            lines.append(f"%x{i} = arith.constant {argument} : index")
            continue
        tensor, buffer = allocate(f"%x{i}", argument.shape, argument.dtype)
        lines.append(f"""
            func.call @read_input(%x{i}_bytes) : (memref<?xi8>) -> ()
            %x{i}_tensor = bufferization.to_tensor %x{i}_view restrict : {buffer} to {tensor}
            %x{i} = tensor.cast %x{i}_tensor : {tensor} to {written}""")
    lines.append(
        f"%y:{len(outputs)} = func.call @{call.function}"
        f"({', '.join(f'%x{i}' for i in range(len(inputs)))})"
        f" : ({', '.join(inputs)}) -> ({', '.join(outputs)})"
    )
    for i, ((shape, dtype), written) in enumerate(zip(call.result_types, outputs, strict=True)):
        tensor, buffer = allocate(f"%y{i}", shape, dtype)
        lines.append(f"""
            %y{i}_tensor = tensor.cast %y#{i} : {written} to {tensor}
            bufferization.materialize_in_destination %y{i}_tensor in restrict writable %y{i}_view
                : ({tensor}, {buffer}) -> ()
            func.call @write_result(%y{i}_bytes) : (memref<?xi8>) -> ()""")
    return "\n".join([f"func.func @{name}() {{", *lines, "return\n}\n"])
