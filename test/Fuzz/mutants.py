# RUN: %python %s %t --count 400
"""Mutates valid programs. No mutant may crash or hang the verifier or, if it verifies, any pass."""

import argparse
import random
import re
import subprocess
import sys
from pathlib import Path

from qfft_test.cases.programs import random_program

SEPARATOR = "\n// -----\n"
BATCH = 50
TIMEOUT_SECONDS = 60
SIZES = ["?", "?", "?", 0, 0, 1, 1, 2, 3, 65, 2**16 + 1, 2**31 - 1, 2**31, 2**40, 2**63 - 1]
NUMBERS = [0, 1, -1, 2, -2, 3, 17, -17, 2**16, 2**31 - 1, -(2**31), 2**32, 2**63 - 1, -(2**63)]
ELEMENTS = """i1 i4 i8 ui8 si8 i16 ui16 i32 ui32 i64 index f8E5M2 f16 bf16 f32 f64
    complex<f16> complex<f32> complex<f64> complex<i32>"""
LAYOUTS = [
    "",
    "N",
    "NCHW",
    "NHWC",
    "IOHW",
    "NCHW1c",
    "NCHW4c",
    "4cNCHW",
    "NCHW2c2h",
    "NNHW",
    "OIHW9999999999o",
]
PASSES = [
    "canonicalize",
    "qfft-infer-shapes",
    "qfft-validate",
    "qfft-check-sizes",
    "qfft-decompose",
    "qfft-infer-layout",
    "qfft-fuse",
    "qfft-plan",
    "convert-qfft-to-linalg",
    "convert-qfft-to-vector",
    "qfft-backend",
]

SIZE = r"(?<=[<x])(?:\d+|\?)(?=x)"
ELEMENT = r"(?<=[<x])(?:complex<\w+>|u?i\d+|b?f\d+)(?=>)"
TYPE = r"tensor<[^ ,)]*>"
NUMBER = r"(?:(?<== )|(?<=i64: )|(?<=\d, ))-?\d+(?=[,>]| : i64)"


def mutate(text, draw):
    def replace(pattern, make, everywhere):
        matches = list(re.finditer(pattern, text))
        if not matches:
            return text
        match = draw.choice(matches)
        new = str(make(match[0]))
        if everywhere:
            return re.sub(pattern, lambda other: new if other[0] == match[0] else other[0], text)
        return text[: match.start()] + new + text[match.end() :]

    def among(values):
        return lambda _: draw.choice(values)

    def retype(written):
        return draw.choice(
            [
                re.sub(SIZE, "?", written),
                re.sub(SIZE, lambda size: str(draw.choice([size[0], *SIZES])), written, count=2),
                re.sub(ELEMENT, draw.choice(ELEMENTS.split()), written),
                re.sub(r"<(\d+|\?)x", "<", written),
                written.replace(
                    "tensor<", draw.choice(["tensor<1x", "tensor<" + "1x" * 16, "memref<"])
                ),
                re.sub(r"<((\d+|\?)x)*", "<*x", written, count=1),
            ]
        )

    return replace(
        *draw.choice(
            [
                (SIZE, among(SIZES), True),
                (SIZE, among(SIZES), True),
                (ELEMENT, among(ELEMENTS.split()), True),
                (TYPE, retype, True),
                (TYPE, retype, True),
                (NUMBER, among(NUMBERS), False),
                (NUMBER, among(NUMBERS), False),
                (
                    r"array<i64[^>]*>",
                    among(["array<i64>", "array<i64: 0, 0>", "array<i64: 1, 1, 1>", "[1]"]),
                    False,
                ),
                (r"\w+ = [^,{}]*, ", among([""]), False),
                (r'(?<=layout<")\w*', among(LAYOUTS), False),
                (r'(?<="qfft\.)\w+', among(re.findall(r"`qfft\.(\w+)`\n", OPS)), False),
                (
                    r"dense<[^>]*>",
                    among(["dense<0>", "dense<-1>", "dense<0.0>", "dense<0x7FC00000>"]),
                    False,
                ),
            ]
        )
    )


def make_mutant(seed):
    draw = random.Random(seed)
    text = random_program(seed).function("main")
    # Splats suit any shape, and unknown result sizes suit any operands.
    if draw.random() < 0.7:
        text = re.sub(
            r"dense<[^>]*>( : tensor<\S*(i\d+|f\d+)>\n)",
            lambda m: f"dense<1{'.0' * (m[2][0] == 'f')}>{m[1]}",
            text,
        )
    if draw.random() < 0.7 and (result := re.search(rf"-> \(({TYPE})\) {{", text)):
        unknown = re.sub(SIZE, "?", result[1])
        text = text.replace(f"-> ({result[1]})", f"-> ({unknown})").replace(
            f" : {result[1]}\n}}", f" : {unknown}\n}}"
        )
    for _ in range(draw.randint(1, 3)):
        text = mutate(text, draw)
    # MLIR's own printer crashes on this padding, which only --qfft-validate refuses.
    text = re.sub(rf"(tensor\.pad.*){-(2**63)}", r"\1-1", text)
    # Its parser crashes on a product of complex and real numbers.
    text = re.sub(r".*linalg\.matmul(?=.*complex)(?=.*x\w+>[,)]).*", "", text)
    return f"// seed {seed}\n{text}"


def run(path, command, mutants):
    """The output. A crash or a hang is pinned on one mutant, and printed."""
    path.write_text(SEPARATOR.join(mutants))
    try:
        process = subprocess.run(
            [*command, path],
            capture_output=True,
            text=True,
            errors="replace",
            timeout=TIMEOUT_SECONDS,
        )
        if process.returncode == 0 or (process.returncode == 1 and "error" in process.stderr):
            return process.stdout
        problem = f"status {process.returncode}\n{process.stderr[-1500:]}"
    except subprocess.TimeoutExpired:
        problem = "no answer"
    if len(mutants) == 1:
        print(f"FAIL {' '.join(map(str, command))}: {problem}\n{mutants[0][:3000]}", flush=True)
        failures.append(mutants[0])
        return ""
    return SEPARATOR.join(run(path, command, [mutant]) for mutant in mutants)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("scratch", type=Path)
parser.add_argument("--first", type=int, default=0, help="the first seed")
parser.add_argument("--count", type=int, default=20000, help="how many mutants")
options = parser.parse_args()
options.scratch.mkdir(parents=True, exist_ok=True)
source = options.scratch / "mutants.mlir"
OPS = (Path(__file__).parents[2] / "docs" / "ops.md").read_text(encoding="utf-8")

failures, valid_count, end = [], 0, options.first + options.count
for first in range(options.first, end, BATCH):
    batch = [make_mutant(seed) for seed in range(first, min(first + BATCH, end))]
    splitting = ["qfft-opt", "--split-input-file", "--mlir-elide-elementsattrs-if-larger=8"]
    printed = run(source, splitting, batch).split("// -----")
    valid = [mutant for mutant, output in zip(batch, printed, strict=True) if "module" in output]
    valid_count += len(valid)
    orders = random.Random(first)
    for passes in [
        orders.sample(PASSES, 3),
        orders.sample(PASSES, 1),
        ["qfft-to-llvm"],
        ["qfft-to-llvm=portable=1"],
    ]:
        run(source, [*splitting, *(f"--{name}" for name in passes)], valid)
    print(
        f"{first + len(batch) - options.first} mutants, {valid_count} valid, "
        f"{len(failures)} failures",
        flush=True,
    )
sys.exit(1 if failures or not valid_count else 0)
