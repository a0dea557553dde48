# RUN: %python %s %root/docs/ops.md | qfft-opt --verify-roundtrip -o %t
"""Wraps each example of the op reference in a function, whose arguments are the op's operands."""

import re
import sys
from pathlib import Path

page = Path(sys.argv[1]).read_text(encoding="utf-8")
examples = re.findall(r"```mlir\n(.*?)```", page, flags=re.DOTALL)
shown = {name for example in examples for name in re.findall(r"qfft\.(\w+) ", example)}
ops = set(re.findall(r"### `qfft\.(\w+)`", page))
assert ops and ops <= shown, f"no example of {ops - shown}"

for number, example in enumerate(examples):
    operands, signature = re.search(r"=(.*?):\s*\((.*?)\)\s*->", example, flags=re.DOTALL).groups()
    types = re.findall(r"[^,\s]+", signature)
    arguments = dict(zip(re.findall(r"%\w+", operands), types, strict=True))
    declared = ", ".join(f"{name}: {written}" for name, written in arguments.items())
    print(f"func.func @example_{number}({declared}) {{\n{example}return\n}}")
