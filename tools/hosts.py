"""Runs qfft inside two other compilers, checks the results, and prints the times."""

import ctypes
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import iree.compiler
import iree.runtime
import numpy as np
from numpy.typing import NDArray

EXAMPLES = Path(__file__).resolve().parent.parent / "docs" / "examples"
RANDOM = np.random.default_rng(0)

STOCK_TOSA = (
    "func.func(tosa-optional-decompositions,tosa-to-linalg-named,tosa-to-linalg),"
    "tosa-to-arith{include-apply-rescale},tosa-to-tensor,canonicalize,"
    "linalg-fuse-elementwise-ops,one-shot-bufferize{bufferize-function-boundaries "
    "function-boundary-type-conversion=identity-layout-map},"
    "buffer-results-to-out-params{modify-public-functions},buffer-deallocation-pipeline,"
    "convert-linalg-to-loops,expand-strided-metadata,lower-affine,convert-scf-to-cf,"
    "convert-func-to-llvm{use-bare-ptr-memref-call-conv},convert-to-llvm,"
    "reconcile-unrealized-casts"
)
PLUGIN_TOSA = "convert-tosa-to-qfft,func.func(tosa-to-linalg),tosa-to-arith,qfft-to-llvm"


def pipe(*command: str | Path, source: bytes = b"") -> bytes:
    return subprocess.run(command, input=source, stdout=subprocess.PIPE, check=True).stdout


def milliseconds(function: Callable[[], object]) -> float:
    return 1e3 * min(timeit.repeat(function, number=1, repeat=20))


def relative_error(actual: NDArray[np.float32], expected: NDArray[np.floating]) -> float:
    return float(np.linalg.norm(actual - expected) / np.linalg.norm(expected))


def run_tosa(
    llvm: Path, passes: str, flags: list[str], image: NDArray[np.uint8], library: Path
) -> tuple[NDArray[np.float32], float]:
    pipeline = f"--pass-pipeline=builtin.module({passes})"
    lowered = pipe(llvm / "bin/mlir-opt", EXAMPLES / "tosa.mlir", pipeline, *flags)
    code = pipe(llvm / "bin/mlir-translate", "--mlir-to-llvmir", source=lowered)
    compiler: list[str | Path] = [llvm / "bin/clang", "-x", "ir", "-", "-O3", "-march=native", "-w"]
    pipe(*compiler, "-shared", "-fPIC", "-lm", "-o", library, source=code)
    ctypes.CDLL(str(llvm / "lib/libmlir_c_runner_utils.so"), ctypes.RTLD_GLOBAL)
    loaded = ctypes.CDLL(str(library))
    result = np.empty((1, 64, 33), np.float32)
    spare = np.empty(64 + (loaded.spectrum_workspace_size() if flags else 0), np.uint8)
    addresses = (image.ctypes.data, result.ctypes.data, -(-spare.ctypes.data // 64) * 64)
    arguments = [ctypes.c_void_p(address) for address in addresses]
    return result, milliseconds(lambda: loaded.spectrum(*arguments))


def compare_tosa(llvm: Path, plugin: Path, folder: Path) -> None:
    image = RANDOM.integers(0, 256, (1, 32, 32, 4), np.uint8)
    stock, stock_time = run_tosa(llvm, STOCK_TOSA, [], image, folder / "stock.so")
    flags = [f"--load-dialect-plugin={plugin}"]
    ours, our_time = run_tosa(llvm, PLUGIN_TOSA, flags, image, folder / "plugin.so")
    difference = relative_error(ours, stock)
    print(f"TOSA in mlir-opt: {stock_time:.3f} ms alone, {our_time:.3f} ms with the plugin")
    print(f"  relative difference {difference:.1e}")
    if not difference < 1e-4:
        sys.exit("error: the two pipelines disagree")


def compile_for_iree(source: str, input_type: str) -> bytes:
    flags = ["--iree-llvmcpu-target-cpu=host"]
    compiled: bytes = iree.compiler.compile_str(
        source, target_backends=["llvm-cpu"], input_type=input_type, extra_args=flags
    )
    return compiled


def compare_iree() -> None:
    program = """func.func @power(%pcm: tensor<100x400xui8>) -> tensor<100x201x2xf32> {
      %step = arith.constant dense<0.0078125> : tensor<f32>
      %zero = arith.constant dense<128> : tensor<i32>
      %x = qfft.dequantize %pcm scale %step zero_point %zero
          : (tensor<100x400xui8>, tensor<f32>, tensor<i32>) -> tensor<100x400xf32>
      %y = qfft.rfft %x : (tensor<100x400xf32>) -> tensor<100x201xcomplex<f32>>
      %pairs = qfft.view_as_real %y : (tensor<100x201xcomplex<f32>>) -> tensor<100x201x2xf32>
      return %pairs : tensor<100x201x2xf32>
    }"""
    own = """func.func @f(%x: tensor<100x400xf32>) -> tensor<100x201xcomplex<f32>> {
      %y = stablehlo.fft %x, type = RFFT, length = [400]
          : (tensor<100x400xf32>) -> tensor<100x201xcomplex<f32>>
      return %y : tensor<100x201xcomplex<f32>>
    }"""
    try:
        compile_for_iree(own, "stablehlo")
        print("IREE takes a stablehlo.fft of length 400 by itself")
    except iree.compiler.CompilerToolError:
        print("IREE refuses a stablehlo.fft of length 400")

    # Only IREE's TOSA input strips the signs from integer types.
    portable = pipe("qfft-opt", "--convert-qfft-to-linalg", source=program.encode()).decode()
    module = iree.runtime.load_vm_flatbuffer(
        compile_for_iree(portable, "tosa"), driver="local-sync"
    )
    pcm = RANDOM.integers(0, 256, (100, 400), np.uint8)
    bins = np.fft.rfft((pcm - 128.0) / 128)
    error = relative_error(module.power(pcm).to_host(), np.stack([bins.real, bins.imag], -1))
    print(f"qfft's portable output in IREE: {milliseconds(lambda: module.power(pcm)):.3f} ms")
    print(f"  relative error {error:.1e}")
    if not error < 5e-7:
        sys.exit("error: the result is wrong")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        compare_tosa(Path(sys.argv[1]), Path(sys.argv[2]), Path(scratch))
    compare_iree()
