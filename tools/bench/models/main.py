"""Runs real models with and without qfft. docs/benchmark.md describes the method."""

import argparse
import os
import sys
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
# A compile is timed.
os.environ["QFFT_CACHE_DIR"] = ""
sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from bench.harness import machine
from bench.models.comparison import HEADING, SETTINGS


def main() -> int:
    machine.configure_process(SETTINGS)
    # Each contestant is told its own count, but this caps that of compiled code.
    os.environ["OMP_NUM_THREADS"] = "2"
    # The frameworks read their environment as they load.
    from bench.models import decoders, enhancers, in_litert, in_onnx_runtime, in_python, streams

    suites = {
        "fastenhancer": in_onnx_runtime.fastenhancer,
        "enhancers": enhancers.whole,
        "piper": in_onnx_runtime.piper,
        "kokoro": in_onnx_runtime.kokoro,
        "decoders": decoders.in_floats,
        "quantized-decoders": decoders.in_integers,
        "streams": streams.derived,
        "tosa": in_litert.tosa,
        "whisper": in_python.whisper,
        "calls": in_python.calls,
    }
    parser = argparse.ArgumentParser(prog="tools/dev models", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(suites)}")
    names = parser.parse_args().names or list(suites)
    if unknown := [name for name in names if name not in suites]:
        parser.error(f"there is no model '{unknown[0]}'")
    print(machine.cpu_name(), HEADING, sep="\n\n")
    is_right = True
    for name in names:
        for row in suites[name]():
            print(row, flush=True)
            is_right &= row.decibels >= row.least_decibels
    if not is_right:
        print("error: a result is further from the framework's than it may be", file=sys.stderr)
    return 0 if is_right else 1


if __name__ == "__main__":
    sys.exit(main())
