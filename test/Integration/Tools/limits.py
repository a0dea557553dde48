# RUN: %python %s %t
"""Beyond a limit, each tool gives a located error. Within them, odd programs compile."""

import re
import subprocess
from pathlib import Path

from Inputs.command_line import enter_scratch
from qfft_test.tools import run_tool

TOOLS = [
    ["qfft-opt", "--qfft-to-llvm"],
    ["qfft-compile", "-o", "out.o"],
    ["qfft-run", "--benchmark"],
]


FRAMES = """func.func @main() -> tensor<?x?xf32> {
  %x = qfft.fftfreq 2000000000 : () -> tensor<?xf32>
  %y = qfft.frame %x frame_length 1000000000 hop 1 : (tensor<?xf32>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}"""
SLICE = "%x{1} = tensor.extract_slice %x{0}[3][4][-1] : tensor<4xf32> to tensor<4xf32>\n"


def main(body):
    return f"func.func @main() {{\n{body}\nreturn }}"


def transform(shape):
    written = f"tensor<{shape}xcomplex<f32>>"
    return main(f"%x = tensor.empty() : {written}\n%y = qfft.fft %x : ({written}) -> {written}")


def doubling_calls(depth):
    callers = (
        f"func.func private @f{i + 1}() {{ call @f{i}() : () -> () "
        f"call @f{i}() : () -> () return }}"
        for i in range(depth)
    )
    return "\n".join(
        ["func.func private @f0() { return }", *callers, main(f"call @f{depth}() : () -> ()")]
    )


enter_scratch()
source = Path("source.mlir")
for text, message in [
    (transform(2**27 + 1), "at most 134217728"),
    (transform("1x" * 16 + "1"), "above the limit of 16"),
    (transform(f"{2**31}x4"), "above the limit of 2147483647"),
    (transform(f"{2**31 - 1}x{2**31 - 1}x{2**20}"), "more elements than the limit"),
    (main(f"%c = arith.constant dense<0> : tensor<{2**28 + 1}xi8>"), "limit of 268435456"),
    (main("scf.execute_region {" * 50_000), "nest deeper than the limit of 1000"),
    ("!t = " + "tuple<" * 50_000, "nest deeper than the limit of 1000"),
    ("// \r!t = " + "tuple<" * 50_000, "nest deeper"),
    ("#map = affine_map<(i) -> (" + "- " * 50_000, "nest deeper"),
    (
        main(
            "%x0 = tensor.empty() : tensor<4xf32>\n"
            + "".join(SLICE.format(i, i + 1) for i in range(300))
        ),
        "limit of 256",
    ),
    (FRAMES, "more elements than the limit"),
    (doubling_calls(60), "above the limit of 1048576"),
]:
    source.write_text(text)
    for command in TOOLS:
        process = subprocess.run([*command, source], capture_output=True, text=True)
        assert process.returncode == 1, process
        assert re.search(rf"source.mlir:\d+:\d+: .*{message}", process.stderr), process

# Brackets in comments and strings do not nest.
source.write_text(f'// {"(" * 2000}\nmodule attributes {{a.b = "\\"{"[" * 2000}"}} {{}}')
run_tool("qfft-opt", source)

# Neither may take exponential time, or a table entry for each of millions of taps.
SHIFT = "%x{1} = qfft.fftshift %x{0} : (!t) -> !t\n"
shifts = "".join(SHIFT.format(i, i + 1) for i in range(60))
source.write_text(f"""!t = tensor<?x9xf32>
func.func @shifts(%x0: !t) -> !t {{ {shifts} return %x60 : !t }}
!w = tensor<1x1x4000x4000xf32>
func.func @taps(%x: tensor<1x1x1x1xf32>, %w: !w) -> !w {{
  %y = qfft.conv2d_transpose %x, %w : (tensor<1x1x1x1xf32>, !w) -> !w
  return %y : !w
}}""")
assert b"taps" in run_tool("qfft-compile", source, "-o", "out.o", "--header", "-")
