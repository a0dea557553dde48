"""Races qfft's FFTs against PFFFT and pocketfft, all as WebAssembly under node."""

import argparse
import json
import re
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from bench.harness import install, machine, report
from bench.harness.results import Entry, RowResult
from bench.suites import fft
from bench.wasm import rivals

# The i16 row is a conversion too, which the rivals lack.
_ROWS = [name for name in fft.ROWS if "i16" not in name]


def _race(name: str, cpu: str, node: list[str], modules: dict[str, Path], out: Path) -> RowResult:
    transform = fft.parse(name)
    source, problem = fft.make_problem(transform)
    program = fft.write_program(transform)
    stem = out / re.sub(r"\W+", "-", name).strip("-")
    Path(f"{stem}.mlir").write_text(program)
    install.run("qfft-compile", f"{stem}.mlir", "-o", f"{stem}.wasm", "--cpu", cpu)
    source.tofile(f"{stem}.input")
    row = {
        "stem": str(stem),
        "entry": re.findall(r"func\.func @(\w+)", program)[0],
        "kind": ["c2c", "r2c", "c2r"].index(transform.kind),
        "isDouble": problem.is_double,
        "axisMask": sum(1 << axis for axis in transform.axes),
        "shape": transform.shape,
        "outputBytes": problem.target.nbytes,
        "qfft": {"qfft": f"{stem}.wasm"},
        "rivals": {rival: str(path) for rival, path in modules.items()},
    }
    times = json.loads(install.run(*node, Path(__file__).with_name("race.mjs"), json.dumps(row)))
    Path(f"{stem}.input").unlink()
    reference = fft.make_reference(problem)

    def judge(contestant: str) -> Entry:
        if contestant not in times:
            return Entry(contestant, mark="unsupported")
        output = Path(f"{stem}.{contestant}.output")
        actual = np.fromfile(output, problem.target.dtype)
        output.unlink()
        error, is_right = reference.judge(actual, reference.qfft_tolerance)
        return Entry(contestant, times[contestant], error, mark="" if is_right else "wrong result")

    return RowResult("wasm", name, judge("qfft"), rivals=[judge(rival) for rival in modules])


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev wasm", description=__doc__)
    parser.add_argument("rows", nargs="*", default=_ROWS, help="such as 'r2c 8x400'")
    parser.add_argument("--cpu", choices=["simd128", "relaxed-simd"], default="simd128")
    parser.add_argument("--out", type=Path, default=Path("build/bench/wasm"))
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    # Every contestant starts in the optimizing tier.
    node = ["node", "--no-liftoff"]
    relaxed = "--experimental-wasm-relaxed-simd"
    if options.cpu == "relaxed-simd" and relaxed in install.run("node", "--v8-options"):
        node.append(relaxed)
    modules = rivals.build(options.cpu == "relaxed-simd")
    results = []
    for name in options.rows:
        print(name, flush=True)
        results.append(_race(name, options.cpu, node, modules, options.out))
        print(report.describe_row(results[-1]), flush=True)
    run = f"{options.cpu}, node {install.run('node', '--version').strip()}"
    context = {"CPU": machine.cpu_name(), "Run": run, **rivals.DESCRIPTIONS}
    report.write(options.out, {"wasm": results}, context)
    print(f"\nAll rows: {report.describe_suite(results)}")
    with_pffft = [row for row in results if row.rivals[0].score]
    print(f"Those that PFFFT takes: {report.describe_suite(with_pffft)}")
    return int(any(row.has_failed for row in results))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (install.InstallError, ValueError) as error:
        sys.exit(f"error: {error}")
