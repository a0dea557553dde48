"""Links compiled regions with `custom_ops.c` into a library for ONNX Runtime."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from qfft import _native
from qfft._ir.builder import join
from qfft._types import DYNAMIC, parse_type
from qfft.onnx._regions import Region
from qfft.onnx._tensors import ELEMENT_CODES

_HEADER = "onnxruntime_c_api.h"
_SUBFOLDERS = (
    "",
    "include",
    "include/onnxruntime",
    "include/onnxruntime/core/session",
    "onnxruntime",
    "onnxruntime/core/session",
    "core/session",
)


def find_headers(named: str | os.PathLike[str] | None) -> Path:
    named = named or os.environ.get("QFFT_ORT_INCLUDE")
    usual = [os.environ.get("CONDA_PREFIX") or sys.prefix, sys.prefix, "/usr/local", "/usr"]
    roots = [os.fspath(named)] if named else list(dict.fromkeys(usual))
    for root in roots:
        for subfolder in _SUBFOLDERS:
            if Path(root, subfolder, _HEADER).is_file():
                return Path(root, subfolder).absolute()
    raise FileNotFoundError(
        f"found no {_HEADER} under {join(roots)}; install conda-forge's "
        "onnxruntime-cpp, or name the headers' folder with --ort-include or QFFT_ORT_INCLUDE"
    )


def build_library(
    regions: list[Region], domain: str, headers: Path, cpu: str | None, threads: int
) -> bytes:
    text = "".join(region.text for region in regions)
    module = _native.Module(text.encode(), "<kernels>")
    runtime = Path(__file__).with_name("custom_ops.c")
    with tempfile.TemporaryDirectory() as folder:
        if regions:
            Path(folder, "kernels.o").write_bytes(module.emit_object(cpu or "", threads, False))
        Path(folder, "table.c").write_text(_write_table(regions, domain, threads))
        Path(folder, "exports").write_text("{ global: RegisterCustomOps; local: *; };")
        command = [
            *shlex.split(os.environ.get("CC") or "cc"),
            "-shared",
            "-fPIC",
            "-O2",
            "-o",
            "ops.so",
            "-isystem",
            str(headers),
            "-I",
            str(runtime.parent),
            str(runtime),
            str(runtime.with_name("threads.c")),
            "table.c",
            *(["kernels.o"] if regions else []),
            "-Wl,--version-script=exports,--no-undefined,--as-needed",
            "-lm",
            "-pthread",
        ]
        try:
            linker = subprocess.run(
                command, cwd=folder, capture_output=True, text=True, errors="replace"
            )
        except FileNotFoundError:
            raise FileNotFoundError(
                f"the library needs a C compiler, but PATH has no {command[0]}"
            ) from None
        if linker.returncode != 0:
            raise OSError(f"building the library failed:\n{linker.stderr}")
        return Path(folder, "ops.so").read_bytes()


def _write_table(regions: list[Region], domain: str, threads: int) -> str:
    """No name from the model gets into this C."""
    entries = "".join(f"&{region.name}_entry, " for region in regions)
    return f"""#include "custom_ops.h"
{"".join(map(_write_entry, regions))}
const size_t qfftThreads = {threads};
const char *const qfftDomain = "{domain}";
Kernel *const qfftKernels[] = {{{entries}NULL}};
"""


def _write_entry(region: Region) -> str:
    name = region.name
    types = [parse_type(text) for text in region.argument_types + region.result_types]
    count = sum(shape.count(DYNAMIC) for _, shape in types[: len(region.inputs)])
    sizes, buffers = (
        [f"sizes[{i}]" for i in range(count)],
        [f"buffers[{i}]" for i in range(len(types))],
    )
    integers = ["int64_t"] * count
    tensors = join(
        f"{{{ELEMENT_CODES[element]}, {len(shape)}, {{{join(shape) or 0}}}}}"
        for element, shape in types
    )
    return f"""
size_t {name}_workspace_size({join(integers) or "void"});
int {name}_result_shapes({join([*integers, "int64_t *"])});
int {name}({join([*["void *"] * len(types), *integers, "void *"])});
__attribute__((weak, visibility("hidden"))) __typeof__({name}) {name}_again;

static size_t {name}_measure(const int64_t *sizes, int64_t *shapes) {{
  {name}_result_shapes({join([*sizes, "shapes"])});
  return {name}_workspace_size({join(sizes)});
}}
static int {name}_run(void *const *buffers, const int64_t *sizes, void *workspace, bool again) {{
  return (again && {name}_again ? {name}_again : {name})({join([*buffers, *sizes, "workspace"])});
}}
static const Tensor {name}_tensors[] = {{{tensors}}};
static Kernel {name}_entry = {{
    .name = "{name}", .inputs = {len(region.inputs)}, .outputs = {len(region.outputs)},
    .tensors = {name}_tensors, .measure = {name}_measure, .run = {name}_run}};
"""
