"""Measures how far the FFT planner's first choice is from the fastest of its candidates."""

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from bench.suites import fft

# The cost model was fitted to none of these. Keep it so.
_UNSEEN = [
    "c2c 1x144",
    "c2c 1x384",
    "c2c 1x800",
    "c2c 1x2400",
    "c2c 1x12288",
    "c2c 1x20000",
    "c2c 1x196608",
    "c2c 1x521",
    "c2c 250x24",
    "c2c 90x120",
    "c2c 30x768",
    "c2c 8x3072",
    "c2c 48x67",
    "c2c [200]x320",
    "r2c 1x640",
    "r2c 1x24000",
    "r2c 400x256",
    "r2c 80x1764",
    "c2r 1x1536",
    "c2r 150x320",
    "c2c f64 1x96",
    "c2c f64 1x2048",
    "c2c f64 24x500",
    "r2c f64 50x600",
]


def _time_plans(name: str, flags: list[str]) -> dict[str, float]:
    """In the planner's order."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "row.mlir")
        source.write_text(fft.write_program(fft.parse(name)))
        command = ["qfft-compile", str(source), "-o", f"{source}.o", "--tune", "--remarks", *flags]
        done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)
    found = re.findall(r'Remark="(.*) takes ([\d.]+) us', done.stderr)
    return {plan: float(time) for plan, time in found}


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev plans", description=__doc__)
    parser.add_argument("rows", nargs="*", default=_UNSEEN, help="such as 'r2c 8x400'")
    parser.add_argument("--cpu", default="host", help="default: %(default)s")
    parser.add_argument("--candidates", default="16", help="default: %(default)s")
    options = parser.parse_args()
    print("| Row | First choice | Fastest | Slowdown |\n|---|---|---|---:|")
    ratios = []
    for name in options.rows:
        try:
            times = _time_plans(
                name, ["--cpu", options.cpu, "--tune-candidates", options.candidates]
            )
        except ValueError as error:
            parser.error(str(error))
        first, best = next(iter(times)), min(times, key=times.__getitem__)
        ratios.append(times[first] / times[best])
        print(f"| `{name}` | `{first}` | `{best}` | {ratios[-1]:.2f}x |", flush=True)
    print(f"\nGeometric mean {statistics.geometric_mean(ratios):.3f}x, worst {max(ratios):.2f}x")


if __name__ == "__main__":
    main()
