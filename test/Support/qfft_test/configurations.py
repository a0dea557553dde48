"""The ways to compile a module."""

import platform
import shutil
from dataclasses import dataclass, replace

from .wasm import find_relaxed_node


@dataclass(frozen=True)
class Configuration:
    name: str
    flags: tuple = ()
    # The CPU that the kernels are shaped for, while they use only the host's instructions.
    emulate: str | None = None
    # Runs under QEMU.
    is_aarch64: bool = False
    # Runs under node.
    is_wasm: bool = False
    # An earlier configuration whose results must be repeated bit for bit.
    same_bits_as: str | None = None
    # Flags for a run of qfft-opt before compiling.
    passes: tuple = ()
    # Stock mlir-opt and mlir-runner take what the passes leave.
    is_stock: bool = False
    uses_openmp: bool = False

    def module(self, functions):
        target = f'attributes {{qfft.target = #qfft.target<emulate = "{self.emulate}">}} '
        return f"module {target if self.emulate else ''}{{\n{''.join(functions)}}}\n"


TUNED = Configuration("tuned")
PORTABLE = Configuration("portable", ("--portable",))
THREADS = Configuration("threads", ("--threads", "2"), same_bits_as=TUNED.name)
BASELINE_X86 = Configuration("x86-64", ("--cpu", "x86-64"))
# A host that goes on optimizing around the kernels before it bufferizes.
HOSTED = Configuration(
    "hosted",
    passes=(
        "--convert-elementwise-to-linalg",
        "--qfft-decompose",
        "--qfft-fuse",
        "--convert-qfft-to-vector",
        "--inline",
        "--loop-invariant-code-motion",
        "--cse",
        "--canonicalize",
    ),
)
TILED = Configuration("tiled", passes=("--qfft-tile-stacks=tile-bytes=1000",))
STOCK = Configuration("stock", passes=("--qfft-to-vector",), is_stock=True)
STOCK_THREADS = replace(STOCK, name="stock-threads", passes=("--qfft-to-vector=threads=2",))
STOCK_OPENMP = replace(STOCK_THREADS, name="stock-openmp", uses_openmp=True)
STOCK_ROUTES = (STOCK, STOCK_THREADS, STOCK_OPENMP)

BOTH_PATHS = (TUNED, PORTABLE)
SAME_ON_BOTH_PATHS = (TUNED, replace(PORTABLE, same_bits_as=TUNED.name))
THREADED = (TUNED, THREADS)
X86_TARGETS = (
    Configuration("znver4", emulate="znver4"),
    Configuration("haswell", emulate="haswell"),
    BASELINE_X86,
)
AARCH64_TARGETS = tuple(
    Configuration(
        f"aarch64-{cpu}", ("--triple", "aarch64-linux-gnu", "--cpu", cpu), is_aarch64=True
    )
    for cpu in ("generic", "neoverse-n1", "neoverse-v2")
)
WASM = Configuration("wasm", ("--triple", "wasm32"), is_wasm=True)
RELAXED_WASM = replace(WASM, name="relaxed-wasm", flags=(*WASM.flags, "--cpu", "relaxed-simd"))


def wasm_targets():
    """Those that this machine's node can run."""
    return [WASM] * bool(shutil.which("node")) + [RELAXED_WASM] * bool(find_relaxed_node())


def runnable_targets():
    """Every tuned configuration that this machine can run."""
    targets = [TUNED, THREADS]
    if platform.machine() == "x86_64":
        targets += X86_TARGETS
    if shutil.which("qemu-aarch64") and shutil.which("aarch64-linux-gnu-gcc"):
        targets += AARCH64_TARGETS
    return targets + wasm_targets()
