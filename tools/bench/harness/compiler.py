"""Compiles a row with qfft-compile, and loads it through the C ABI."""

import ctypes
import re
import struct
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench.harness import buffers, isolation
from bench.harness.contest import Task, Unsupported
from bench.harness.native import Call
from bench.harness.settings import Settings

_TIME_LIMIT_SECONDS = 600


@dataclass(frozen=True)
class Kernel:
    call: Call
    compile_seconds: float
    workspace_bytes: int
    table_bytes: int


def _read_only_bytes(library: Path) -> int:
    """The size of an ELF file's read-only data sections."""
    image = library.read_bytes()
    (table,) = struct.unpack_from("<Q", image, 0x28)
    entry_size, count, names_index = struct.unpack_from("<3H", image, 0x3A)
    sections = [struct.unpack_from("<I20xQQ", image, table + i * entry_size) for i in range(count)]
    names = sections[names_index][1]
    prefixes = (b".rodata", b".lrodata", b".data.rel.ro")
    return sum(size for name, _, size in sections if image.startswith(prefixes, names + name))


def _run_compiler(command: list[str]) -> float:
    isolation.allow(_TIME_LIMIT_SECONDS)
    start = time.perf_counter()
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=_TIME_LIMIT_SECONDS)
    except FileNotFoundError:
        raise Unsupported("qfft-compile is not on PATH") from None
    except subprocess.TimeoutExpired:
        raise Unsupported("qfft-compile is over the time limit") from None
    if done.returncode != 0:
        message = done.stderr.strip().partition("\n")[0][:300]
        raise Unsupported(f"qfft-compile failed: {message or f'status {done.returncode}'}")
    return time.perf_counter() - start


def build(settings: Settings, task: Task, stem: Path, threads: int) -> Kernel:
    """Leaves `stem`.mlir and `stem`.so behind, for a look at the code."""
    source, library = stem.with_suffix(".mlir"), stem.with_suffix(".so")
    source.parent.mkdir(parents=True, exist_ok=True)
    source.write_text(task.program)
    library.unlink(missing_ok=True)
    command = ["qfft-compile", str(source), "-o", str(library)]
    command += ["--cpu", "haswell"] if settings.limit_to_avx2 else []
    command += ["--threads", str(threads)] if threads > 1 else []
    command += ["--tune"] if settings.tune else []
    seconds = _run_compiler(command)
    isolation.allow(0)

    entry = re.findall(r"func\.func @(\w+)", task.program)[0]
    try:
        module = ctypes.CDLL(str(library.resolve()))
        function, workspace_size = module[entry], module[f"{entry}_workspace_size"]
    except (OSError, AttributeError) as error:
        raise Unsupported(f"cannot load: {error}") from None
    workspace_size.restype = ctypes.c_size_t
    sizes = task.dynamic_sizes
    workspace = buffers.zeros((workspace_size(*map(ctypes.c_int64, sizes)),), np.uint8)
    arguments = (*task.inputs, task.output, *sizes, workspace if workspace.size else 0)
    if status := Call(function, *arguments)():
        raise Unsupported(f"returned status {status}")
    # Like a rival's plan, tables that the first call has made are not timed.
    call = Call(getattr(module, f"{entry}_again", function), *arguments)
    return Kernel(call, seconds, workspace.nbytes, _read_only_bytes(library))
