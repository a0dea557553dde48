"""Runs qfft inside two other compilers, checks the results, and prints the times."""

import argparse
import ctypes
import statistics
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import iree.compiler
import iree.runtime
import numpy as np
import qfft
from numpy.typing import NDArray

EXAMPLES = Path(__file__).resolve().parent.parent / "docs" / "examples"
Shape = tuple[int, ...]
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
PLUGIN_TOSA = "qfft-to-llvm"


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


class Program(NamedTuple):
    text: str
    input: NDArray[Any]


def tensor(shape: Shape, element: str) -> str:
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


def write_function(argument: str, result: str, lines: list[str]) -> str:
    body = "\n".join(lines)
    return f"func.func @f(%x: {argument}) -> {result} {{\n{body}\nreturn %y : {result}\n}}"


def transform(op: str, shape: Shape, result: Shape, attributes: str = "") -> Program:
    """Complex numbers go in and out as pairs of floats."""
    takes_pairs, gives_pairs = op != "rfft", op != "irfft"
    outer = [
        (*sizes, 2) if pairs else sizes
        for sizes, pairs in ((shape, takes_pairs), (result, gives_pairs))
    ]
    argument, returned = (tensor(sizes, "f32") for sizes in outer)
    signal = tensor(shape, "complex<f32>") if takes_pairs else argument
    spectrum = tensor(result, "complex<f32>") if gives_pairs else returned
    lines = [f"%in = qfft.view_as_complex %x : ({argument}) -> {signal}"] * takes_pairs
    source, target = "%in" if takes_pairs else "%x", "%out" if gives_pairs else "%y"
    lines.append(f"{target} = qfft.{op} {source} {attributes} : ({signal}) -> {spectrum}")
    lines += [f"%y = qfft.view_as_real %out : ({spectrum}) -> {returned}"] * gives_pairs
    return Program(write_function(argument, returned, lines), RANDOM.random(outer[0], np.float32))


def layer(element: str, data: Shape, kernel: Shape, result: Shape, attributes: str) -> Program:
    dtype = np.int8 if element == "i8" else np.float32
    x, weights = (RANDOM.uniform(-100, 100, shape).astype(dtype) for shape in (data, kernel))
    types = [tensor(data, element), tensor(kernel, element)]
    lines = [f'%w = arith.constant dense<"0x{weights.tobytes().hex()}"> : {types[1]}']
    op, returned = "conv2d_transpose %x, %w", tensor(result, element)
    if element == "i8":
        lines.append("%z = arith.constant dense<3> : tensor<i32>")
        lines.append("%s = arith.constant dense<1.0> : tensor<f32>")
        op, returned = f"qnn_{op} zero_points %z, %z scales %s, %s", tensor(result, "i32")
        types += ["tensor<i32>"] * 2 + ["tensor<f32>"] * 2
    lines.append(f"%y = qfft.{op} {attributes} : ({', '.join(types)}) -> {returned}")
    return Program(write_function(types[0], returned, lines), x)


def make_rows() -> dict[str, Program]:
    doubling = "strides [2, 2] padding [1]"
    channels_last = f'{doubling} data_layout<"NHWC"> kernel_layout<"OHWI">'
    return {
        "rfft 100x[400]": transform("rfft", (100, 400), (100, 201)),
        "irfft 128x[512]": transform("irfft", (128, 257), (128, 512)),
        "fft 64x[1024]": transform("fft", (64, 1024), (64, 1024)),
        "fft [4096]": transform("fft", (4096,), (4096,)),
        "fft 16x[1009]": transform("fft", (16, 1009), (16, 1009)),
        "fft [256,256]": transform("fft", (256, 256), (256, 256), "dims [0, 1]"),
        "f32 32x32x64 c32 k4 s2": layer(
            "f32", (1, 64, 32, 32), (64, 32, 4, 4), (1, 32, 64, 64), doubling
        ),
        "i8 32x32x64 c32 k4 s2": layer(
            "i8", (1, 32, 32, 64), (32, 4, 4, 64), (1, 64, 64, 32), channels_last
        ),
        "f32 1x256x128 c64 k16 s8": layer(
            "f32",
            (1, 128, 1, 256),
            (128, 64, 1, 16),
            (1, 64, 1, 2048),
            "strides [1, 8] padding [0, 4]",
        ),
    }


def time_in_iree(optimizer: str, program: Program, expected: NDArray[Any]) -> float:
    portable = pipe(optimizer, "--convert-qfft-to-linalg", source=program.text.encode()).decode()
    compiled = iree.compiler.compile_str(
        portable, target_backends=["llvm-cpu"], extra_args=["--iree-llvmcpu-target-cpu=host"]
    )
    module = iree.runtime.load_vm_flatbuffer(compiled, driver="local-sync")
    if not (error := relative_error(module.f(program.input).to_host(), expected)) < 1e-6:
        sys.exit(f"error: IREE's result is off by {error:.1e}")
    return milliseconds(lambda: module.f(program.input))


def compare_iree(baseline: str | None) -> None:
    print("The portable lowering in IREE, and the tuned kernel:")
    gains = []
    for name, program in make_rows().items():
        kernel = partial(qfft.compile(program.text), program.input)
        portable = time_in_iree("qfft-opt", program, kernel())
        line = f"  {name:26}{portable:8.3f} ms{milliseconds(kernel):8.3f} ms"
        if baseline:
            gains.append(time_in_iree(baseline, program, kernel()) / portable)
            line += f"{gains[-1]:6.1f}x the baseline's speed"
        print(line, flush=True)
    if gains:
        print(f"  geometric mean {statistics.geometric_mean(gains):.2f}x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="tools/dev hosts", description=__doc__)
    parser.add_argument("llvm", type=Path)
    parser.add_argument("plugin", type=Path)
    parser.add_argument("--baseline", metavar="QFFT-OPT", help="also time another build's lowering")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        compare_tosa(options.llvm, options.plugin, Path(scratch))
    compare_iree(options.baseline)
