# RUN: %python %s %t
"""A program's own `cf.assert` fails the call if and only if it runs and does not hold."""

from pathlib import Path

import numpy as np
from Inputs.command_line import assert_same, enter_scratch, evaluate, expect_refusal

FAILED, INVALID = "a cf.assert failed", "break a size constraint"
# The messages are like those of qfft's own checks.
ELEMENT = """%v = tensor.extract %x[{}] : tensor<4xindex>
%ok = arith.cmpi sgt, %v, %c0 : index
cf.assert %ok, "tensor.first must be positive" """
ARGUMENT = """%ok = arith.cmpi ne, %n, %c1 : index
cf.assert %ok, "qfft.fft: the sizes do not agree" """
FIRST_IS_ZERO = (
    "%first = tensor.extract %x[%c0] : tensor<4xindex>\n%is = arith.cmpi eq, %first, %c0"
)
QUOTIENT = """%q = arith.divui %c1, %n : index
%ok = arith.cmpi eq, %q, %c0 : index
cf.assert %ok, "too few" """


def check(body, *calls):
    """Each call is %x, %n and what the refusal says, or None."""
    source = Path("check.mlir")
    source.write_text(f"""func.func @f(%x: tensor<4xindex>, %n: index) -> tensor<4xindex> {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      {body}
      return %x : tensor<4xindex>
    }}""")
    for x, n, message in calls:
        if message:
            expect_refusal(message, source, np.int64(x), np.int64(n))
        else:
            assert_same(evaluate(source, np.int64(x), np.int64(n)), np.int64(x))


enter_scratch()
good, bad = [1, 2, 3, 4], [0, 2, 3, 4]
check(ELEMENT.format("%c0"), (good, 0, None), (bad, 0, FAILED))
check(ARGUMENT, (good, 0, None), (good, 1, INVALID))
check(
    f"scf.for %i = %c0 to %n step %c1 {{ {ELEMENT.format('%i')} }}",
    ([1, 2, 3, -4], 3, None),
    ([1, 2, 3, -4], 4, FAILED),
)
check(f"{FIRST_IS_ZERO} : index\nscf.if %is {{ {ARGUMENT} }}", (good, 1, None), (bad, 1, FAILED))
check(
    f"%is = arith.cmpi ne, %n, %c0 : index\nscf.if %is {{ {QUOTIENT} }}",
    (good, 0, None),
    (good, 1, INVALID),
    (good, 2, None),
)
check(f"scf.forall (%i) in (4) {{ {ELEMENT.format('%i')} }}", (good, 0, "cannot return an error"))
