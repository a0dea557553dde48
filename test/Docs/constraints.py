# RUN: %python %s %root/docs/ops.md %root/test/IR
"""Each constraint CN of an op has a test @<op>_cN, which expects an error that cites CN."""

import re
import sys
from pathlib import Path

page, tests = map(Path, sys.argv[1:])
documented = {
    (re.match(r"\w+", section)[0], number)
    for section in page.read_text(encoding="utf-8").split("### `qfft.")[1:]
    for number in re.findall(r"^- \(C(\d+)\)", section, flags=re.MULTILINE)
}
tested = {
    label
    for path in tests.glob("invalid-*.mlir")
    for label in re.findall(
        r"@(\w+)_c(\d+)\([^{]*\{\s*// expected-error.*\(C\2\)", path.read_text()
    )
}
assert documented, "the page has no constraints"
assert not documented - tested, f"untested: {sorted(documented - tested)}"
assert not tested - documented, f"undocumented: {sorted(tested - documented)}"
