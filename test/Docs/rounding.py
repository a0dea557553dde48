# REQUIRES: python-package
# RUN: %preload %python %s %root/docs/numerics.md
"""Each example in the table of the frameworks' rounding is what its qfft op gives."""

import re
import sys
from pathlib import Path

import numpy as np
import qfft

FLOATS = np.array([3.5, 17.5, 45.5, -3.5], np.float32)
SUMS = np.array([1, 2, -2, 6], np.int32)
FORMS = {
    "quantize": ("%0 scale %1 zero_point %2", [FLOATS, np.float32(7), np.int32(1)]),
    "quantize_range": ("%0 range %1, %2", [FLOATS, np.float32(-889), np.float32(889)]),
    "requantize": (
        "%0 from %1, %2 to %3, %4",
        [SUMS, np.float32(1), np.int32(0), np.float32(4), np.int32(0)],
    ),
}


def run(op, attributes):
    operands, inputs = FORMS[op]
    types = [f"tensor<{'4x' * x.ndim}{x.dtype.kind}32>" for x in inputs]
    arguments = ", ".join(f"%{number}: {written}" for number, written in enumerate(types))
    results = ["tensor<4xi8>", *(types[1:] if op == "quantize_range" else [])]
    kernel = qfft.compile(f"""
        func.func @f({arguments}) -> tensor<4xi8> {{
          %y:{len(results)} = qfft.{op} {operands} {attributes}
              : ({", ".join(types)}) -> ({", ".join(results)})
          return %y#0 : tensor<4xi8>
        }}""")
    return kernel(*map(np.asarray, inputs)).tolist()


page = Path(sys.argv[1]).read_text(encoding="utf-8")
section = page.split("\n## Rounding in each framework\n")[1].split("\n## ")[0]
_heading, _rule, *rows = re.findall(r"^\|(.*)\|$", section, flags=re.MULTILINE)
for row in rows:
    *_, form, example = row.split("|")
    op, _, attributes = form.strip("` ").partition(" ")
    actual = run(op, attributes)
    assert actual == [int(number) for number in example.split(",")], f"{row} gives {actual}"
